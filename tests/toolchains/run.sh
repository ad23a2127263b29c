#!/bin/sh
# Fetches each project's dependencies into a scratch home, then builds and tests it under `dgc run`
# with the network off: tests/toolchains/run.sh DGC [NAME...]
# shellcheck disable=SC2317 # The test_ functions are called by name.
set -eu

dgc=$1
shift
[ $# -gt 0 ] || set -- c rust go python node maven hooks gradle pnpm yarn berry corepack bun \
    poetry uv precommit playwright direnv jj tasks
here=$(cd "$(dirname "$0")" && pwd)
token='token-5d1e07'

# Not /tmp, which the sandbox replaces whole.
if [ -w /srv ]; then parent=/srv; else parent=$(dirname "$dgc"); fi
work=$(mktemp -d "$parent/dgc-toolchains-XXXXXX")
trap 'chmod -R u+rwX "$work"; rm -rf "$work"' EXIT
trap 'exit 130' INT TERM

# The installed compilers are borrowed. Everything that they write goes to the scratch home.
export RUSTUP_HOME="${RUSTUP_HOME:-$HOME/.rustup}" PYENV_ROOT="${PYENV_ROOT:-$HOME/.pyenv}"
unset DGC_HOME CARGO_HOME GOPATH GOMODCACHE GOCACHE GOENV PIP_CACHE_DIR npm_config_cache \
    NPM_CONFIG_CACHE XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME MAKEFLAGS PNPM_HOME BUN_INSTALL \
    COREPACK_HOME GRADLE_USER_HOME PLAYWRIGHT_BROWSERS_PATH PRE_COMMIT_HOME UV_CACHE_DIR JJ_CONFIG \
    JJ_USER JJ_EMAIL VIRTUAL_ENV

needs() {
    for program; do
        command -v "$program" >/dev/null || {
            echo "$program" >"$work/missing"
            exit 1
        }
    done
}

inside() {
    "$dgc" run --network off -- sh -exc "$1"
}

fingerprint() {
    find "$HOME/$1" -printf '%p %m %s %T@\n' | sort | cksum
}

# builds CACHE SECRET_FILE LINE SCRIPT: the script passes, the cache stays, and the token is hidden.
builds() {
    mkdir -p "$(dirname "$HOME/$2")"
    printf '%s\n' "$3" >"$HOME/$2"
    before=$(fingerprint "$1")
    inside "$4"
    inside "touch ~/$1/planted || true"
    [ "$(fingerprint "$1")" = "$before" ] || {
        echo "the host's ~/$1 changed"
        exit 1
    }
    grep -q "$token" "$HOME/$2"
    inside "if grep -rqs $token ~; then exit 1; fi"
}

# installs SCRIPT: it fetches from $site, a server of our own for ~/site, only once that is listed.
installs() {
    serve python3 -u -m http.server -b 127.0.0.1 -d ~/site 0
    place=${site#http://}
    [ ! -f ~/site/served ] || sed -i "s/PLACE/$place/" ~/site/served
    if inside "site=http://$place; $1"; then exit 1; fi
    mkdir -p ~/.dgc
    echo "{\"sandbox_network_allow\": [\"$place\"]}" >~/.dgc/config.json
    inside "site=http://$place; $1"
}

test_c() {
    needs cc make cmake gdb
    inside 'make check'
    inside 'cmake -B out && cmake --build out && cd out && ctest'
    inside 'make -B check CFLAGS="-g -fsanitize=address,undefined"'
    inside 'make -B CFLAGS=-g && gdb -batch -ex "break main" -ex run -ex bt ./count | grep "^#0 *main"'
}

test_rust() {
    needs rustup cargo
    cargo fetch
    [ "$(inside 'rustc --version')" = "$(rustc --version)" ]
    builds .cargo/registry .cargo/credentials.toml "registry.token = '$token'" 'cargo test'
}

test_go() {
    needs go
    go mod tidy
    builds go/pkg/mod .netrc "machine example.test password $token" 'go vet && go test'
}

test_python() {
    needs pyenv
    python3 -m venv .venv
    .venv/bin/pip install -r requirements.txt
    mkdir -p ~/.cache/pip/http
    version='python3 -c "import sys; print(sys.prefix, sys.version)"'
    [ "$(inside "$version")" = "$(sh -c "$version")" ]
    builds .cache/pip/http .pypirc "password = $token" \
        '. .venv/bin/activate && pytest && python -m venv /tmp/another'
    .venv/bin/pip download -d ~/site/six six
    .venv/bin/pip download -d wheels six
    inside 'pip install --user --no-index --ignore-installed wheels/six*'
    inside 'python3 -c "import six; print(six.__file__)"' | grep "^$HOME/.local/"
    # shellcheck disable=SC2016 # For the shell inside.
    installs '.venv/bin/pip install --isolated --retries 0 -i $site -t got six && ls got/six.py'
}

test_node() {
    needs node npm
    prefix=$HOME/.nvm/versions/node/$(node --version)
    mkdir -p "$prefix/bin" "$prefix/lib/node_modules"
    cp "$(node -p process.execPath)" "$prefix/bin/node"
    cp -RL "$(dirname "$(realpath "$(command -v npm)")")/.." "$prefix/lib/node_modules/npm"
    ln -s ../lib/node_modules/npm/bin/npm-cli.js "$prefix/bin/npm"
    PATH=$prefix/bin:$PATH
    npm install --no-audit
    builds .npm/_cacache .npmrc "//example.test/:_authToken=$token" \
        'npm test && npm pack && test -s sample-1.0.0.tgz && npm ci --offline && npm test'
    mkdir ~/site ~/package
    echo '{"name": "served", "version": "1.0.0"}' >~/package/package.json
    tar -C ~ -czf ~/site/served.tgz package
    echo '{"name": "served", "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": {"name": "served",
        "version": "1.0.0", "dist": {"tarball": "http://PLACE/served.tgz"}}}}' >~/site/served
    # shellcheck disable=SC2016 # For the shell inside.
    installs 'cd /tmp && npm install --no-audit --fetch-retries 0 --registry $site served &&
        ls node_modules/served'
}

test_maven() {
    needs mvn javac
    # Java takes its home from the account, and not from HOME.
    mkdir .mvn
    echo "-Duser.home=$HOME" >.mvn/jvm.config
    mvn -B -q package
    rm -r target
    builds .m2/repository .m2/settings.xml \
        "<settings><servers><server><id>a</id><password>$token</password></server></servers></settings>" \
        'mvn -B package && grep "Tests run: 1, Failures: 0" target/surefire-reports/*.txt'
}

# The real husky and pre-commit install inside, and run outside only once they are accepted.
test_hooks() {
    needs node npm python3 git
    git config --global user.name Tester
    git config --global user.email tester@example.org
    git init -q
    npm install --no-audit --ignore-scripts
    python3 -m venv .venv
    .venv/bin/pip install pre-commit
    git add .
    git commit -qm first
    commit='git commit --allow-empty -m more 2>&1'
    inside ".venv/bin/pre-commit install && $commit | grep 'pre-commit ran.*Passed'"
    inside "npm run prepare && $commit | grep 'husky ran'"
    if sh -c "$commit" | grep ' ran'; then exit 1; fi
    echo '/git accept' | "$dgc"
    inside "npm run prepare && $commit | grep 'husky ran'"
    sh -c "$commit" | grep 'husky ran'
    git config --unset core.hooksPath
    sh -c "$commit" | grep 'pre-commit ran.*Passed'
}

# shellcheck source=tests/toolchains/managers.sh
. "$here/managers.sh"

failed=0
for name; do
    export HOME="$work/$name"
    mkdir -p "$HOME/project"
    [ ! -d "$here/$name" ] || cp -R "$here/$name/." "$HOME/project"
    rm -f "$work/missing"
    # In the background, since as the condition of an `if` it would run without `set -e`.
    (cd "$HOME/project" && "test_$name") >"$work/log" 2>&1 &
    if wait $!; then
        echo "ok    $name"
    elif [ -e "$work/missing" ]; then
        echo "SKIPPED: $name was NOT tested, because $(cat "$work/missing") is not on PATH"
        [ -z "${DGC_TEST_NO_SKIP:-}" ] || failed=1
    else
        echo "FAIL  $name"
        tail -n 40 "$work/log"
        failed=1
    fi
done
exit "$failed"
