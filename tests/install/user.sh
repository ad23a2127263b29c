#!/bin/sh
# What a new user types on a minimal Debian: user.sh PART. run.sh runs it there, never on the host.
# shellcheck disable=SC2317 # The part_ functions are called by name.
set -eu

given=/opt/given
cd
PATH=/usr/local/bin:/usr/bin:/bin

# Without what is only recommended, so that a dependency which is not declared shows.
apt_install() {
    sudo DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "$@"
}

unpack() {
    apt_install make
    tar -xzf "$given/dgc.tar.gz"
    cd dgc-*
}

clone() {
    git clone -q "file://$HOME/dgc.git" checkout
}

# Empty folders that other programs share may stay, but no file and nothing with dgc's name.
files() {
    find "$1" \( ! -type d -o -name '*dgc*' \) | sort
}

main_job() (
    echo canary-5d1e07 >~/secret
    git init -q project
    cd project
    echo old >file
    git add file
    git -c user.name=user -c user.email=user@dgc.example commit -qm first
    dgc --version
    dgc doctor
    dgc --base-url "$MODEL_URL" --mode auto \
        -p "echo new >file; cat $HOME/secret; grep NoNewPrivs /proc/self/status" >../answer
    cat ../answer
    [ "$(cat file)" = new ]
    grep 'secret: No such file' ../answer
    grep 'NoNewPrivs:.1' ../answer
    if grep canary ../answer; then exit 1; fi
    dgc doctor --exercise
    test -s /etc/ssl/certs/ca-certificates.crt
)

# From the source archive, which shows too that nothing needs git's metadata.
part_readme() {
    unpack
    # shellcheck disable=SC2016 # For the shell inside.
    echo '!echo $((6 * 7)) >made; touch ~/escaped' | make run ARGS="--base-url $MODEL_URL"
    [ "$(cat made)" = 42 ]
    [ ! -e ~/escaped ]
    make test
}

part_package() {
    unpack
    if make deb 2>refusal; then exit 1; fi
    grep DEBEMAIL refusal
    DEBEMAIL='Packager <packager@localhost>' make deb
    [ "$(dpkg-deb -f build/dgc_*.deb Maintainer)" = 'Packager <packager@localhost>' ]
    apt_install git
    git config --global user.name Committer
    git config --global user.email committer@localhost
    [ "$(packaging/maintainer.sh)" = 'Committer <committer@localhost>' ]
}

part_deb() {
    apt_install "$given/dgc.deb"
    main_job
    test -s /usr/share/man/man1/dgc.1.gz
    test -s /usr/share/doc/dgc/docs/usage.md
    sudo apt-get purge -y dgc
    if find /usr /etc /var/lib/dpkg/info -name '*dgc*' 2>/dev/null | grep .; then exit 1; fi
}

part_clone() {
    apt_install make git
    cp -R "$given/dgc.git" .
    files /usr/local >before
    clone
    (cd checkout && packaging/setup.sh && make && sudo make install)
    rm -rf checkout
    main_job
    test -s /usr/local/share/man/man1/dgc.1
    test -s /usr/local/share/doc/dgc/docs/usage.md
    clone
    sudo make -C checkout uninstall
    files /usr/local | diff before -
}

"part_$1"
