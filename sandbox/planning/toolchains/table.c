#include "sandbox/planning/toolchains/table.h"

#define PIP_KEYS "*.{index?url,extra?index?url,trusted?host,no?index,find?links,timeout,cert}"
#define NPM_KEYS "registry @*:registry cafile offline prefer-offline ignore-scripts"
#define UV_PYTHONS "$UV_PYTHON_INSTALL_DIR|$XDG_DATA_HOME/uv/python|~/.local/share/uv/python"
#define POETRY_SETTINGS                                                                            \
    "$POETRY_CONFIG_DIR/config.toml|$XDG_CONFIG_HOME/pypoetry/config.toml|"                        \
    "~/.config/pypoetry/config.toml"
#define GO_NAMES "GO{PROXY,NOPROXY,SUMDB,NOSUMDB,PRIVATE,INSECURE,FLAGS,TOOLCHAIN}"

const struct toolchain toolchains[] = {
    /* This entry matches any prefix. It leaves out `etc`, which may hold secrets. */
    {.marker = "",
     .parts = "lib lib32 lib64 libexec include share",
     .tokens = "credentials credentials.json auth.json token .token .env .env.* .envrc .netrc "
               ".git-credentials"},

    {.programs = "cargo rustup",
     .root = "$CARGO_HOME|~/.cargo",
     .trees = "$RUSTUP_HOME|~/.rustup",
     .version_files = "rust-toolchain rust-toolchain.toml",
     .variables = "RUSTUP_TOOLCHAIN CARGO_REGISTRIES_*_INDEX CARGO_NET_OFFLINE",
     .cache = {.place = "$CARGO_HOME|~/.cargo", .parts = "registry git"},
     .settings = {.place = "$CARGO_HOME/config.toml|~/.cargo/config.toml",
                  .format = SETTINGS_TOML,
                  .keys = "source.*.{replace-with,registry,local-registry,directory,git,branch,tag,"
                          "rev} registries.*.{index,protocol} registry.default http.cainfo "
                          "net.{offline,git-fetch-with-cli}",
                  .certificates = "http.cainfo"},
     .location = "RUSTUP_HOME",
     .tokens = "credentials.toml"},

    {.programs = "go",
     .variables = GO_NAMES,
     .cache = {.place = "$GOMODCACHE|@GOMODCACHE|$GOPATH/pkg/mod|@GOPATH/pkg/mod|~/go/pkg/mod",
               .parts = "."},
     .settings = {.place = "$GOENV|$XDG_CONFIG_HOME/go/env|~/.config/go/env",
                  .format = SETTINGS_LINES,
                  .keys = GO_NAMES},
     .marker = "pkg/tool",
     .parts = "pkg src api go.env VERSION",
     .location = "GOROOT"},

    {.programs = "npm pnpm yarn bun",
     .variables = "npm_config_registry NPM_CONFIG_REGISTRY",
     .cache = {.place = "$npm_config_cache|$NPM_CONFIG_CACHE|@cache|~/.npm",
               .parts = "_cacache",
               .needs_writing = true},
     .settings = {.place = "$npm_config_userconfig|$NPM_CONFIG_USERCONFIG|~/.npmrc",
                  .format = SETTINGS_LINES,
                  .keys = NPM_KEYS " audit "
                                   "fund update-notifier legacy-peer-deps save-exact "
                                   "omit-lockfile-registry-resolved",
                  .certificates = "cafile"},
     .tokens = ".npmrc etc/npmrc"},
    /* pnpm puts its store in the project when it cannot link from there to the home. */
    {.programs = "pnpm",
     .cache = {.place = "$pnpm_config_store_dir|$npm_config_store_dir|@store-dir|$PNPM_HOME/store|"
                        "$XDG_DATA_HOME/pnpm/store|~/.local/share/pnpm/store",
               .parts = ".",
               .needs_writing = true,
               .key = "store-dir"},
     .settings = {.place = "$XDG_CONFIG_HOME/pnpm/rc|~/.config/pnpm/rc",
                  .format = SETTINGS_LINES,
                  .keys = NPM_KEYS,
                  .certificates = "cafile"}},
    {.programs = "pnpm",
     .cache = {.place = "$npm_config_cache_dir|$XDG_CACHE_HOME/pnpm|~/.cache/pnpm",
               .parts = ".",
               .needs_writing = true}},
    /* The first of these is for Yarn 1, and the second for its successors. */
    {.programs = "yarn",
     .variables = "YARN_REGISTRY",
     .cache = {.place = "$YARN_CACHE_FOLDER|$XDG_CACHE_HOME/yarn|~/.cache/yarn",
               .parts = ".",
               .needs_writing = true}},
    {.programs = "yarn",
     .variables = "YARN_NPM_REGISTRY_SERVER",
     .cache = {.place = "$YARN_GLOBAL_FOLDER|@globalFolder|$XDG_DATA_HOME/yarn/berry|~/.yarn/berry",
               .parts = "cache metadata"},
     .settings = {.place = "~/.yarnrc.yml",
                  .format = SETTINGS_YAML,
                  .keys = "npmRegistryServer httpsCaFilePath nodeLinker "
                          "enable{GlobalCache,Scripts,Telemetry}",
                  .certificates = "httpsCaFilePath"}},
    {.programs = "corepack",
     .variables = "COREPACK_{NPM_REGISTRY,DEFAULT_TO_LATEST,ENABLE_*}",
     .cache = {.place = "$COREPACK_HOME|$XDG_CACHE_HOME/node/corepack|~/.cache/node/corepack",
               .parts = ".",
               .holds_programs = true}},
    {.programs = "bun",
     .variables = "BUN_CONFIG_REGISTRY",
     .cache = {.place = "$BUN_INSTALL_CACHE_DIR|$BUN_INSTALL/install/cache|"
                        "$XDG_CACHE_HOME/.bun/install/cache|~/.bun/install/cache",
               .parts = ".",
               .needs_writing = true},
     .settings = {.place = "$XDG_CONFIG_HOME/.bunfig.toml|~/.bunfig.toml",
                  .format = SETTINGS_TOML,
                  .keys = "install.{registry,cafile,exact} install.scopes.* telemetry",
                  .certificates = "install.cafile"}},
    /* Playwright is a project's dependency, and keeps profiles with logins beside its browsers. */
    {.programs = "node python3 python playwright",
     .variables = "PLAYWRIGHT_{DOWNLOAD_HOST,SKIP_BROWSER_DOWNLOAD}",
     .cache = {.place =
                   "$PLAYWRIGHT_BROWSERS_PATH|$XDG_CACHE_HOME/ms-playwright|~/.cache/ms-playwright",
               .parts = ".",
               .holds_programs = true,
               .omitted = "mcp* cli* daemon* *profile*"}},
    {.root = "$NODENV_ROOT|~/.nodenv",
     .trees = "$NODENV_ROOT|~/.nodenv",
     .version_files = ".node-version",
     .variables = "NODENV_VERSION",
     .tokens = "versions/*/etc/npmrc"},
    {.root = "$VOLTA_HOME|~/.volta",
     .trees = "$VOLTA_HOME|~/.volta",
     .tokens = "tools/image/node/*/etc/npmrc"},

    {.programs = "python3 python",
     .variables = "PIP_{INDEX_URL,EXTRA_INDEX_URL,TRUSTED_HOST,NO_INDEX,FIND_LINKS,"
                  "DISABLE_PIP_VERSION_CHECK}",
     .cache = {.place = "$PIP_CACHE_DIR|$XDG_CACHE_HOME/pip|~/.cache/pip",
               .parts = "http http-v2",
               .needs_writing = true},
     .settings = {.place = "$PIP_CONFIG_FILE|$XDG_CONFIG_HOME/pip/pip.conf|~/.config/pip/pip.conf",
                  .format = SETTINGS_INI,
                  .keys = PIP_KEYS,
                  .certificates = "global.cert"},
     .marker = "pyvenv.cfg",
     .parts = "pyvenv.cfg",
     .location = "VIRTUAL_ENV",
     .tokens = ".pypirc"},
    /* pip reads its older file as well. */
    {.programs = "python3 python",
     .settings = {.place = "~/.pip/pip.conf",
                  .format = SETTINGS_INI,
                  .keys = PIP_KEYS,
                  .certificates = "global.cert"}},
    {.root = "$PYENV_ROOT|~/.pyenv",
     .trees = "$PYENV_ROOT|~/.pyenv",
     .shims = "$PYENV_ROOT/shims|~/.pyenv/shims",
     .version_files = ".python-version",
     .variables = "PYENV_VERSION",
     .tokens = "versions/*/{pip.conf,conda-meta/state,envs/*/conda-meta/state}"},
    {.programs = "uv",
     .trees = UV_PYTHONS,
     .version_files = ".python-version",
     .variables = "UV_{DEFAULT_INDEX,INDEX,INDEX_URL,EXTRA_INDEX_URL,OFFLINE,PYTHON,NATIVE_TLS}",
     .cache = {.place = "$UV_CACHE_DIR|$XDG_CACHE_HOME/uv|~/.cache/uv",
               .parts = ".",
               .needs_writing = true},
     .settings = {.place = "$UV_CONFIG_FILE|$XDG_CONFIG_HOME/uv/uv.toml|~/.config/uv/uv.toml",
                  .format = SETTINGS_TOML,
                  .keys = "{,pip.}{index-url,extra-index-url} index.{name,url,default,explicit} "
                          "offline native-tls python-preference"}},
    {.programs = "uv", .cache = {.place = UV_PYTHONS, .parts = ".", .holds_programs = true}},
    {.programs = "poetry",
     .trees = "$POETRY_PYTHON_INSTALLATION_DIR|$XDG_DATA_HOME/pypoetry/python|"
              "~/.local/share/pypoetry/python",
     .variables = "POETRY_VIRTUALENVS_{CREATE,IN_PROJECT} POETRY_REPOSITORIES_*_URL",
     .cache = {.place = "$POETRY_CACHE_DIR|@cache-dir|$XDG_CACHE_HOME/pypoetry|~/.cache/pypoetry",
               .parts = "artifacts cache",
               .needs_writing = true},
     .settings = {.place = POETRY_SETTINGS,
                  .format = SETTINGS_TOML,
                  .keys = "virtualenvs.{create,in-project,use-poetry-python,options.*} "
                          "repositories.*.url installer.{parallel,no-binary} keyring.enabled"}},
    {.programs = "poetry",
     .cache = {.place = "$POETRY_VIRTUALENVS_PATH|@virtualenvs.path|$POETRY_CACHE_DIR/virtualenvs|"
                        "@cache-dir/virtualenvs|$XDG_CACHE_HOME/pypoetry/virtualenvs|"
                        "~/.cache/pypoetry/virtualenvs",
               .parts = ".",
               .tokens = "*/{pip.conf,.env}"},
     .settings = {.place = POETRY_SETTINGS, .format = SETTINGS_TOML}},
    /* pre-commit may be in the project's environment. Its patches are any project's edits. */
    {.programs = "pre-commit python3 python",
     .cache = {.place = "$PRE_COMMIT_HOME|$XDG_CACHE_HOME/pre-commit|~/.cache/pre-commit",
               .parts = ".",
               .needs_writing = true,
               .omitted = "patch* *.log"}},
    /* pipx's programs are links into environments, which borrow pip from a shared one. */
    {.programs = "pipx", .trees = "~/.local/pipx/shared ~/.local/share/pipx/shared"},
    /* conda's `state` file holds the variables that the user gave an environment. */
    {.marker = "conda-meta",
     .parts = "bin conda-meta ssl etc/profile.d x86_64-conda-linux-gnu aarch64-conda-linux-gnu",
     .location = "CONDA_PREFIX",
     .tokens = "conda-meta/state"},

    {.marker = "lib/jrt-fs.jar", .parts = "conf release jmods", .location = "JAVA_HOME"},
    {.programs = "mvn",
     .cache = {.place = "@localRepository|~/.m2/repository", .parts = "."},
     .settings = {.place = "~/.m2/settings.xml",
                  .format = SETTINGS_XML,
                  .keys = "localRepository offline mirrors.mirror.{id,url,mirrorOf} "
                          "activeProfiles.activeProfile "
                          "profiles.profile.{id,activation.activeByDefault} "
                          "profiles.profile.{repositories.repository,"
                          "pluginRepositories.pluginRepository}."
                          "{id,url,releases.enabled,snapshots.enabled}"},
     .marker = "bin/m2.conf",
     .parts = "boot conf/logging"},
    /* A project's wrapper needs only Java. What is omitted is built from other projects' files. */
    {.programs = "gradle java",
     .cache = {.place = "$GRADLE_USER_HOME|~/.gradle",
               .parts = "caches wrapper jdks",
               .needs_writing = true,
               .omitted = "{0,1,2,3,4,5,6,7,8,9}* build-cache-* jars-* transforms-* journal-*"},
     .settings = {.place = "$GRADLE_USER_HOME/gradle.properties|~/.gradle/gradle.properties",
                  .format = SETTINGS_LINES,
                  .keys = "org.gradle.{caching,console,daemon,parallel,workers.max,java.home} "
                          "org.gradle.java.installations.{paths,auto-download}"}},

    /* What `direnv allow` approves inside stays inside. */
    {.programs = "direnv",
     .cache = {.place = "$XDG_DATA_HOME/direnv|~/.local/share/direnv", .parts = "allow deny"},
     .settings = {.place = "$DIRENV_CONFIG/direnv.toml|$XDG_CONFIG_HOME/direnv/direnv.toml|"
                           "~/.config/direnv/direnv.toml",
                  .format = SETTINGS_TOML,
                  .keys =
                      "whitelist.{prefix,exact} global.{load_dotenv,strict_env,hide_env_diff}"}},
    {.programs = "jj",
     .variables = "JJ_{USER,EMAIL}",
     .settings = {.place = "$JJ_CONFIG|$XDG_CONFIG_HOME/jj/config.toml|~/.config/jj/config.toml",
                  .format = SETTINGS_TOML,
                  .keys = "user.{name,email}"}},
    {.programs = "jj",
     .settings = {.place = "~/.jjconfig.toml",
                  .format = SETTINGS_TOML,
                  .keys = "user.{name,email}"}},

    {.root = "$RBENV_ROOT|~/.rbenv",
     .trees = "$RBENV_ROOT|~/.rbenv",
     .version_files = ".ruby-version",
     .variables = "RBENV_VERSION",
     .tokens = "vars versions/*/etc/gemrc"},
    {.root = "$ASDF_DATA_DIR|~/.asdf",
     .trees = "$ASDF_DATA_DIR|~/.asdf",
     .version_files = ".tool-versions",
     .variables = "ASDF_*_VERSION",
     .tokens = "installs/*/*/etc/npmrc"},
    /* mise's settings also hold variables, and so are copied and not shown. */
    {.root = "$MISE_DATA_DIR|$XDG_DATA_HOME/mise|~/.local/share/mise",
     .trees = "$MISE_DATA_DIR|$XDG_DATA_HOME/mise|~/.local/share/mise",
     .version_files = ".tool-versions",
     .variables = "MISE_*_VERSION",
     .settings = {.place = "$XDG_CONFIG_HOME/mise/config.toml|~/.config/mise/config.toml",
                  .format = SETTINGS_TOML,
                  .keys = "tools.*"}},
    /* Homebrew's `var` is left out, since it holds databases and sockets. */
    {.marker = "Cellar",
     .parts = "Cellar opt Homebrew Library etc/ca-certificates etc/openssl@3/cert.pem",
     .location = "HOMEBREW_PREFIX"},
};

const size_t toolchain_count = COUNT_OF(toolchains);

const char toolchain_cache_tokens[] =
    "credentials{,.json,.toml} auth.{json,toml} token .env .netrc .npmrc .pypirc .git-credentials";
