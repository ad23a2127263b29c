# shellcheck shell=sh disable=SC2016,SC2154,SC2317 # run.sh sets the variables and calls the tests.
# Package managers and other tools, each installed in the scratch home. A tool gets one thing on the
# host and another inside, and must find both in a later launch with the network off.

online() {
    "$dgc" run --network on -- sh -exc "$1"
}

from_npm() {
    needs node npm
    npm install --no-audit --global --prefix ~/tools "$@"
    PATH=$HOME/tools/bin:$PATH
}

from_pypi() {
    needs python3
    python3 -m venv ~/tools
    ~/tools/bin/pip install -q "$1"
    mkdir -p ~/bin
    ln -s ~/tools/bin/"$1" ~/bin
    PATH=$HOME/bin:$PATH
}

# from_conda PROGRAM ARGUMENT...: installs the program, unless it is there or micromamba is not.
from_conda() {
    wanted=$1
    shift
    if ! command -v "$wanted" && command -v micromamba; then
        micromamba create -qy -r ~/mamba -p ~/tools -c conda-forge "$@"
        PATH=$PATH:$HOME/tools/bin
    fi
    needs "$wanted"
}

# serve COMMAND...: starts a server that prints its port, and sets $site.
serve() {
    "$@" >~/server.log 2>&1 &
    # shellcheck disable=SC2064 # The id is wanted now.
    trap "kill $!" EXIT
    until port=$(grep -om1 'port [0-9]*' ~/server.log); do sleep 0.1; done
    site=http://127.0.0.1:${port#port }
}

# finds_both CACHE SECRET_FILE LINE ADD USE: ADD runs with the network, and USE later without.
finds_both() {
    untouched=$(fingerprint "$1")
    online "$4"
    [ "$(fingerprint "$1")" = "$untouched" ]
    builds "$1" "$2" "$3" "$5"
}

start_repository() {
    git config --global user.name Tester
    git config --global user.email tester@example.org
    git init -q
    git add .
    git commit -qm first --allow-empty
}

npm_token="//example.test/:_authToken=$token"
both_packages='-e "require(\"is-number\"); require(\"ms\")"'

test_gradle() {
    needs java javac
    from_conda gradle --no-deps 'gradle<9'
    # Java takes its home from the account, and not from HOME.
    export GRADLE_USER_HOME="$HOME/.gradle"
    mkdir -p src/main/java
    echo 'class Sample { org.slf4j.Logger logger; }' >src/main/java/Sample.java
    echo org.slf4j:slf4j-api:2.0.9 >libraries
    gradle --no-daemon build
    echo 'class Other { org.hamcrest.Description text; }' >src/main/java/Other.java
    echo org.hamcrest:hamcrest:2.2 >>libraries
    finds_both .gradle/caches .gradle/gradle.properties "repoPassword=$token" \
        'gradle --no-daemon build' 'rm -r build .gradle; gradle --no-daemon --offline build'
}

test_pnpm() {
    from_npm pnpm@10
    echo '{}' >package.json
    pnpm add is-number
    finds_both .local/share/pnpm/store .npmrc "$npm_token" 'pnpm add ms' \
        "rm -r node_modules; pnpm install --offline; node $both_packages; test ! -e .pnpm-store"
}

test_yarn() {
    from_npm yarn@1
    echo '{}' >package.json
    YARN_REGISTRY=$(npm config get registry)
    # For root, Yarn would choose a folder in /usr/local.
    export YARN_REGISTRY YARN_CACHE_FOLDER="$HOME/.cache/yarn"
    yarn add is-number
    finds_both .cache/yarn .npmrc "$npm_token" 'yarn add ms' \
        "rm -r node_modules; yarn install --offline; node $both_packages"
}

test_berry() {
    from_npm @yarnpkg/cli-dist@4
    echo '{}' >package.json
    settings="npmRegistryServer: $(npm config get registry)"
    echo "$settings" >~/.yarnrc.yml
    yarn add is-number
    finds_both .yarn/berry/cache .yarnrc.yml "$(printf '%s\n' "$settings" "npmAuthToken: $token")" \
        'yarn add ms' "rm -r .pnp.cjs .yarn; yarn install; yarn node $both_packages"
}

test_corepack() {
    needs corepack
    export COREPACK_ENABLE_DOWNLOAD_PROMPT=0 COREPACK_DEFAULT_TO_LATEST=0
    # A pinned hash needs no signature, which a mirror may not have.
    for manager in pnpm@9.15.0 pnpm@8.15.9; do
        echo "$manager+sha1.$(npm view "$manager" dist.shasum)" >"$manager"
    done
    corepack "$(cat pnpm@9.15.0)" --version
    finds_both .cache/node/corepack .npmrc "$npm_token" 'corepack $(cat pnpm@8.15.9) --version' \
        'for manager in pnpm@*; do corepack $(cat $manager) --version | grep ${manager#*@}; done'
}

test_bun() {
    from_npm --allow-scripts=bun bun
    echo '{}' >package.json
    bun add is-number
    finds_both .bun/install/cache .bunfig.toml "install.scopes.a = {token = '$token'}" 'bun add ms' \
        "rm -r node_modules; bun install; bun --no-install $both_packages"
}

test_poetry() {
    from_pypi poetry
    poetry init -n
    poetry add six
    finds_both .cache/pypoetry/virtualenvs .config/pypoetry/auth.toml "pypi-token.pypi = '$token'" \
        'poetry add idna' 'poetry run python -c "import six, idna"'
}

test_uv() {
    from_pypi uv
    uv init --bare
    uv add six
    finds_both .cache/uv .local/share/uv/credentials/credentials.toml "password = '$token'" \
        'uv add idna; uv tool install pyflakes' \
        'rm -r .venv; uv run --offline python -c "import six, idna"; ~/.local/bin/pyflakes --version'
}

# add_hook NAME: makes a repository with a hook that needs an environment, and uses it.
add_hook() {
    mkdir "$1"
    echo "- {id: $1, name: $1, entry: python -V, language: python, always_run: true}" \
        >"$1/.pre-commit-hooks.yaml"
    echo "import setuptools; setuptools.setup(name='$1')" >"$1/setup.py"
    (cd "$1" && start_repository)
    echo "- {repo: $PWD/$1, rev: '$(git -C "$1" rev-parse HEAD)', hooks: [{id: $1}]}" \
        >>.pre-commit-config.yaml
}

test_precommit() {
    from_pypi pre-commit
    echo repos: >.pre-commit-config.yaml
    start_repository
    add_hook first
    pre-commit install-hooks
    add_hook second
    finds_both .cache/pre-commit .cache/pre-commit/patch1-1 "+$token" 'pre-commit install-hooks' \
        'rm -rf first second; test $(pre-commit run -a | grep -c Passed) = 2'
}

# The real installer fetches stand-ins for the browsers, from a server of our own.
test_playwright() {
    needs node npm python3
    echo '{}' >package.json
    npm install --no-audit playwright-core@1.49
    serve python3 -u -m http.server -b 127.0.0.1 -d ~/site 0
    export PLAYWRIGHT_DOWNLOAD_HOST="$site"
    mkdir firefox chrome-linux
    printf '#!/bin/sh\necho browser\n' | tee firefox/firefox ffmpeg-linux >chrome-linux/chrome
    for url in $(npx playwright-core install --dry-run chromium firefox | grep -o "$site/.*"); do
        archive=$HOME/site/${url#"$site"/}
        mkdir -p "$(dirname "$archive")"
        python3 -m zipfile -c "$archive" firefox chrome-linux ffmpeg-linux
    done
    npx playwright-core install firefox
    finds_both .cache/ms-playwright .cache/ms-playwright/mcp-chrome/Cookies "$token" \
        'npx playwright-core install --no-shell chromium' \
        'for name in firefox chromium; do
            "$(node -p "require(\"playwright-core\").$name.executablePath()")" | grep browser
        done'
}

test_direnv() {
    from_conda direnv direnv
    mkdir inner
    echo 'export PLACE=outer' >.envrc
    echo 'export PLACE=inner' >inner/.envrc
    direnv allow .
    finds_both .local/share/direnv .config/direnv/direnvrc "export TOKEN=$token" \
        'direnv allow inner' \
        'direnv exec . printenv PLACE | grep outer; direnv exec inner printenv PLACE | grep inner'
    if direnv exec inner true; then exit 1; fi
}

test_jj() {
    from_conda jj jujutsu
    jj config set --user user.name 'Jay Tester'
    jj config set --user user.email jay@example.org
    jj config set --user signing.key "$token"
    jj git init
    inside 'jj new -m made; jj log -r @ -T author | grep "Jay Tester <jay@example.org>"'
    inside "if grep -rqs $token ~; then exit 1; fi"
}

# A sub-agent runs the real pytest and Vitest on an editable install and a workspace.
test_tasks() {
    needs node npm git
    from_pypi uv
    uv sync
    npm install --no-audit
    start_repository
    if .venv/bin/pytest || npm test; then exit 1; fi
    serve python3 model.py
    mkdir -p ~/.dgc
    echo "{\"base_url\": \"$site/v1\", \"model\": \"scripted\", \"api_key\": \"none\"}" \
        >~/.dgc/config.json
    "$dgc" --mode auto -p check | tee ~/answer
    grep 'all 42 passed' ~/answer
}
