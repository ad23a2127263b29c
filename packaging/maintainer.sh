#!/bin/sh
# Prints "NAME <ADDRESS>" for the package's maintainer, from Debian's variables or git's identity.
set -eu

address=${DEBEMAIL:-$(git config user.email 2>/dev/null || true)}
name=${DEBFULLNAME:-}
# Debian's tools also take both parts from DEBEMAIL.
case $address in
*\<*\>)
    [ -n "$name" ] || name=$(printf %s "${address%%<*}" | sed 's/ *$//')
    address=${address#*<}
    address=${address%>}
    ;;
esac
[ -n "$name" ] || name=$(git config user.name 2>/dev/null || id -un)

case $address:$name in
*[[:cntrl:]\<\>]* | *' '*:*) ;;
?*@?*:?*)
    printf '%s <%s>\n' "$name" "$address"
    exit
    ;;
esac
echo "The package needs its maintainer's name and address. Set DEBEMAIL='NAME <ADDRESS>', or" \
    "git's user.name and user.email." >&2
exit 1
