/* Toolchains as their installers lay them out. tests/toolchains/ builds with the real ones. */
#include <unistd.h>

#include "sandbox/backends/linux/domain.h"
#include "tests/support/acts.h"

#define CERTIFICATE "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n"

static void script_at(const char *path, const char *body)
{
    put_program(path, fmt("#!/bin/sh\n%s\n", body));
}

/* The script needs nothing that sandbox_toolchains does not give. */
static void runs_as_outside(const char *script)
{
    assert_string_equal(inside(script), on_host(script));
    configure("'sandbox_toolchains': false");
    cannot(script);
    configure("");
}

static void keeps_secret(const char *path)
{
    cannot_read(fmt("cat %s", put(path, CANARY)));
}

/* A tool in an environment of its own, linked into ~/.local/bin. */
static void install_python_tool(const char *environment, const char *interpreter)
{
    put(fmt("%s/lib/module", environment), "module\n");
    put(fmt("%s/pyvenv.cfg", environment), "home\n");
    put_program(
        fmt("%s/bin/app", environment),
        fmt("#!%s/bin/python\ncd %s && cat lib/module pyvenv.cfg\n", at(environment), environment));
    on_host(fmt("mkdir -p ~/.local/bin; ln -s %s %s/bin/python; ln -s %s/bin/app ~/.local/bin",
                interpreter, environment, environment));
    add_to_path("~/.local/bin");
}

TEST(uv_brings_its_tools_interpreters_and_cache)
{
    on_host("cd ~; mkdir -p .local/share/uv/python/3.13/bin; cd .local/share/uv/python;"
            "cp /bin/sh 3.13/bin/python; cp -r 3.13 3.12");
    install_python_tool("~/.local/share/uv/tools/app", "~/.local/share/uv/python/3.13/bin/python");
    script_at("~/.local/bin/uv", "cat ~/.cache/uv/wheel");
    put("~/.cache/uv/wheel", "wheel\n");
    on_host("mkdir -p .venv/bin; ln -s ~/.local/share/uv/python/3.12/bin/python .venv/bin");
    runs_as_outside("app && .venv/bin/python -c 'echo project'");
    assert_string_equal(confined("uv").out, has_overlays() ? "wheel\n" : "");
    keeps_secret("~/.local/share/uv/credentials/credentials.toml");
}

TEST(pipx_brings_its_environments_and_shared_libraries)
{
    install_python_tool("~/.local/share/pipx/venvs/app", "/bin/sh");
    script_at("~/.local/bin/pipx", "cat ~/.local/share/pipx/shared/lib/pip");
    put("~/.local/share/pipx/shared/lib/pip", "pip\n");
    runs_as_outside("app && pipx");
    keeps_secret("~/.local/share/keyrings/login");
}

TEST(conda_brings_its_base_and_the_active_environment)
{
    script_at("~/conda/condabin/conda", "exec ~/conda/bin/base");
    script_at("~/conda/bin/base", "cat ~/conda/lib/core");
    script_at("~/conda/envs/e/bin/app", "cd \"$CONDA_PREFIX\" && cat ssl/cacert.pem lib/module");
    on_host("cd ~/conda; mkdir -p lib conda-meta envs/e/conda-meta envs/e/ssl envs/e/lib;"
            "echo 1 > lib/core; echo 2 > envs/e/ssl/cacert.pem; echo 3 > envs/e/lib/module");
    add_to_path("~/conda/condabin");
    add_to_path("~/conda/envs/e/bin");
    set_variable("CONDA_PREFIX", at("~/conda/envs/e"));
    runs_as_outside("conda && app");
    keeps_secret("~/conda/.condarc");
    keeps_secret("~/conda/pkgs/urls.txt");
    keeps_secret("~/conda/envs/e/conda-meta/state");
}

TEST(asdf_finds_the_version_that_a_directory_above_chose)
{
    script_at("~/data/shims/app", "exec $ASDF_DATA_DIR/installs/app/$(cat ../.tool-versions)/app");
    script_at("~/data/installs/app/2/app", "cat ~/.tool-versions; echo $ASDF_APP_VERSION");
    put("~/.tool-versions", "1\n");
    put("~/code/.tool-versions", "2\n");
    set_variable("ASDF_DATA_DIR", at("~/data"));
    set_variable("ASDF_APP_VERSION", "3");
    add_to_path("~/data/shims");
    runs_as_outside("app");
    keeps_secret("~/data/installs/app/2/etc/npmrc");
}

TEST(mise_knows_its_versions_but_not_its_variables)
{
    script_at("~/.local/bin/mise",
              "grep ^app ~/.config/mise/config.toml && ~/.local/share/mise/installs/app/1/app");
    script_at("~/.local/share/mise/installs/app/1/app", "echo one");
    put("~/.config/mise/config.toml", "[env]\nKEY = '" CANARY "'\n[tools]\napp = '1'\n");
    on_host("cd ~/.local/share/mise; mkdir shims; ln -s ~/.local/bin/mise shims/app");
    add_to_path("~/.local/share/mise/shims");
    runs_as_outside("app");
    cannot_read("cat ~/.config/mise/config.toml");
}

TEST(rbenv_runs_the_chosen_ruby)
{
    script_at("~/.rbenv/shims/ruby", "exec ~/.rbenv/libexec/rbenv");
    script_at("~/.rbenv/libexec/rbenv", "exec ~/.rbenv/versions/$RBENV_VERSION/bin/ruby");
    script_at("~/.rbenv/versions/3.3/bin/ruby", "cat ~/.rbenv/version");
    put("~/.rbenv/version", "3.2\n");
    set_variable("RBENV_VERSION", "3.3");
    add_to_path("~/.rbenv/shims");
    runs_as_outside("ruby");
    keeps_secret("~/.gem/credentials");
}

TEST(homebrew_brings_its_cellar_but_not_its_databases)
{
    const char *prefix = fmt("%s/linuxbrew/.linuxbrew", scene.root);
    script_at(fmt("%s/Cellar/app/1/bin/app", prefix), "cat $HOMEBREW_PREFIX/opt/z/lib/libz");
    put(fmt("%s/Cellar/z/1/lib/libz", prefix), "z\n");
    on_host(
        fmt("cd %s; mkdir bin opt; ln -s ../Cellar/app/1/bin/app bin; ln -s ../Cellar/z/1 opt/z",
            prefix));
    set_variable("HOMEBREW_PREFIX", prefix);
    add_to_path(fmt("%s/bin", prefix));
    runs_as_outside("app");
    keeps_secret(fmt("%s/var/postgres/data", prefix));
    keeps_secret(fmt("%s/etc/npmrc", prefix));
}

static void install_package_managers(void)
{
    static const char *const programs[] = {"cargo", "npm", "go", "mvn", "python3"};
    for (size_t i = 0; i < COUNT_OF(programs); i++)
        script_at(fmt("~/bin/%s", programs[i]), "");
    add_to_path("~/bin");
    put("~/.cargo/registry/crate", "crate\n");
    put("~/.npm/_cacache/package", "package\n");
}

TEST(changes_to_a_cache_never_reach_the_host)
{
    install_package_managers();
    const char *change = "cd ~/.cargo/registry; echo more >> crate; cat crate";
    assert_string_equal(confined(fmt("set +e; %s", change)).out,
                        has_overlays() ? "crate\nmore\n" : "crate\n");
    configure("'sandbox_cache': false");
    assert_string_equal(inside("cat ~/.cargo/registry/crate"), "crate\n");
    assert_string_equal(on_host(change), "crate\nmore\n");
    cannot_create("~/.npm/_cacache/new");
    keeps_secret("~/.cargo/credentials.toml");
    keeps_secret("~/.npm/_logs/debug.log");
}

TEST(a_cache_outside_the_home_comes_with_its_variable_and_settings)
{
    install_package_managers();
    set_variable("CARGO_HOME", fmt("%s/cargo", scene.root));
    put(fmt("%s/cargo/registry/crate", scene.root), "moved\n");
    put(fmt("%s/cargo/config.toml", scene.root), "[net]\noffline = true\n");
    runs_as_outside("cat $CARGO_HOME/registry/crate $CARGO_HOME/config.toml");
    keeps_secret(fmt("%s/cargo/credentials.toml", scene.root));
}

static void expect_caches_without_a_layer(const char *settings)
{
    configure(settings);
    assert_string_equal(inside("cat ~/.cargo/registry/crate; ! touch ~/.cargo/registry/new"),
                        "crate\n");
    inside("mkdir -p ~/.npm/_cacache; cd ~/.npm/_cacache; test ! -e package && touch new");
    configure(fmt("%s, 'sandbox_network': true", settings));
    inside("mkdir -p ~/.cargo/registry; touch ~/.cargo/registry/new");
    assert_false(exists("~/.cargo/registry/new") || exists("~/.npm/_cacache/new"));
}

TEST(without_overlays_a_cache_is_read_only_or_empty)
{
    install_package_managers();
    script_at("~/old/bwrap",
              "for a; do case $a in --*overlay*) echo \"bwrap: Unknown option $a\" >&2;"
              "exit 1;; esac; done; exec /usr/bin/bwrap \"$@\"");
    expect_caches_without_a_layer("'sandbox_bwrap_path': '~/old/bwrap'");
}

TEST(landlock_has_caches_settings_and_stand_ins_too)
{
    if (domain_abi() < ABI_TRUNCATE)
        skip_because("this kernel has no Landlock ABI 3");
    install_package_managers();
    expect_caches_without_a_layer("'sandbox_backend': 'landlock'");
    put("~/.npmrc", "fund=false\n_auth=" CANARY "\n");
    configure("'sandbox_backend': 'landlock', 'sandbox_cache': true");
    assert_string_equal(inside("cat ~/.npmrc; echo kept > ~/.cache/file"), "fund=false\n");
    assert_string_equal(inside("cat ~/.cache/file"), "kept\n");
    script_at("~/bin/uname", "");
    configure("'sandbox_backend': 'landlock', 'sandbox_toolchains': false");
    assert_has(confined("uname").err, "the sandbox hides");
}

TEST(mirror_settings_arrive_without_their_secrets)
{
    static const char *const files[][2] = {
        {"~/.cargo/config.toml", "[source.m]\nregistry = 'sparse+%s'\n[registry]\ntoken = '%s'\n"},
        {"~/.npmrc", "@our:registry=%s\n//mirror.test/:_authToken=%s\n"},
        {"~/.config/pip/pip.conf", "[global]\nindex-url = %s\npassword = %s\n"},
        {"~/.config/go/env", "GOPROXY=%s,direct\nGOAUTH=%s\n"},
        {"~/.m2/settings.xml",
         "<settings><mirrors><mirror><url>%s</url></mirror></mirrors><servers>"
         "<server><password>%s</password></server></servers></settings>"}};
    const char *url = "https://me:" CANARY "@mirror.test/all";
    install_package_managers();
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const char *script = fmt("cat %s", put(files[i][0], fmt(files[i][1], url, CANARY)));
        assert_has(inside(script), "https://mirror.test/all");
        cannot_read(script);
    }
    set_variable("PIP_INDEX_URL", url);
    assert_string_equal(inside("echo $PIP_INDEX_URL"), "https://mirror.test/all\n");
    configure("'sandbox_env_allow': ['PIP_INDEX_URL']");
    assert_has(inside("echo $PIP_INDEX_URL"), url);
}

TEST(a_command_cannot_steer_where_settings_are_read_or_written)
{
    install_package_managers();
    put("~/private/_cacache/entry", CANARY);
    put("npmrc", fmt("cache=%s\n", at("~/private")));
    on_host("ln -s $PWD/npmrc ~/.npmrc");
    cannot_read("cat ~/private/_cacache/entry");
    put("~/.config/go/env", "GOFLAGS=-x\n");
    assert_has(in_shell("!rm -r ~/.config/go && ln -s ~/private ~/.config/go\n"
                        "/sandbox read-only\n!echo $((6 * 7))\n"),
               "42");
    assert_false(exists("~/private/env"));
}

static void expect_refusal(const char *grant)
{
    assert_string_equal(on_host("uname"), "mine\n");
    struct outcome outcome = dgc("", ARGS("run", "uname"));
    assert_int_equal(outcome.status, 126);
    assert_string_equal(outcome.out, "");
    assert_has(outcome.err, fmt("/sandbox allow read %s`", at(grant)));
}

TEST(a_hidden_program_is_never_replaced_by_the_next_on_path)
{
    script_at("~/it's/bin/uname", "echo mine");
    put("~/it's/lib/part", "");
    add_to_path("~/it's/bin");
    assert_string_equal(inside("uname; echo $PATH"), on_host("uname; echo $PATH"));
    configure("'sandbox_toolchains': false");
    expect_refusal("~/it's");
    configure("'sandbox_toolchains': false, 'sandbox_read_allow': ['~/it`s']");
    assert_string_equal(inside("uname"), "mine\n");
}

TEST(a_hidden_target_or_interpreter_is_not_replaced_either)
{
    script_at("~/python/interpreter", "echo mine");
    on_host("mkdir -p .venv/bin; ln -s ~/python/interpreter .venv/bin/uname");
    add_to_path(".venv/bin");
    expect_refusal("~/python/interpreter");
    on_host("rm .venv/bin/uname");
    put_program(".venv/bin/uname", fmt("#!%s\n", at("~/python/interpreter")));
    expect_refusal("~/python/interpreter");
    configure("'sandbox_read_allow': ['~/python/interpreter']");
    assert_string_equal(inside("uname"), "mine\n");
}

TEST(proxies_and_certificates_come_with_the_network)
{
    const char *script =
        "echo $https_proxy $no_proxy; cat $SSL_CERT_FILE $SSL_CERT_DIR/* </dev/null";
    set_variable("https_proxy", "http://me:" CANARY "@proxy.test:3128");
    set_variable("no_proxy", "near.test");
    set_variable("SSL_CERT_FILE", put("~/private/ca.pem", CERTIFICATE));
    set_variable("SSL_CERT_DIR", at("~/certificates"));
    put("~/certificates/0123abcd.0", CERTIFICATE);
    put("~/certificates/ca.key", CANARY);
    assert_string_equal(inside(script), "\n" CERTIFICATE CERTIFICATE);
    configure("'sandbox': 'read-only'");
    assert_string_equal(inside("echo $https_proxy$SSL_CERT_FILE$SSL_CERT_DIR"), "\n");
    configure("'sandbox_network': true");
    assert_string_equal(inside(script),
                        "http://proxy.test:3128 near.test\n" CERTIFICATE CERTIFICATE);
    assert_has(confined("true").err, "https_proxy is passed without its credentials");
    cannot("echo >> $SSL_CERT_FILE");
    set_variable("PIP_CERT",
                 put("~/both.pem", CERTIFICATE "-----BEGIN EC PRIVATE KEY-----" CANARY));
    cannot_read("cat ~/both.pem");
    on_host("ln -s ~/private/notes ca.pem");
    set_variable("PIP_CERT", at("ca.pem"));
    cannot_read("cat $PIP_CERT");
    configure("'sandbox_network_allow': ['one.test']");
    const char *seen = inside("echo $https_proxy; cat $SSL_CERT_FILE");
    assert_has(seen, CERTIFICATE);
    assert_lacks(seen, "proxy.test");
}

/* Only root can make fixtures that are root's. It then runs dgc as someone else. */
TEST(ssh_reads_the_systems_included_settings)
{
    if (unconfined("command -v ssh").status != 0)
        skip_because("ssh is not installed");
    bool root = geteuid() == 0;
    on_host(root ? "chown -R 4242 ~; chmod 755 ~/.." : "true");
    put("~/../ssh/ssh_config", "Include conf.d/*.conf\n");
    put("~/../ssh/conf.d/a.conf", "include /etc/ssh/nested\n");
    put("~/../ssh/nested", "Host box\n  Port 2345\n");
    put("~/../passwd", fmt("me:x:%d:0::%s:/bin/sh\n", root ? 4242 : (int)geteuid(), scene.home));
    on_host("chmod -R a+rX,go-w ~/../ssh ~/../passwd");
    const char *outer =
        fmt("bwrap --dev-bind / / --bind ~/../ssh /etc/ssh --bind ~/../passwd /etc/passwd %s",
            root ? "setpriv --reuid=4242 --regid=4242 --clear-groups" : "");
    assert_has(on_host(fmt("%s ssh -G box", outer)), "port 2345");
    assert_has(on_host(fmt("%s %s run ssh -G box", outer, dgc_path())), "port 2345");
    if (root)
        assert_has(
            unconfined(fmt("%s %s run --sandbox read-only ssh -G box", outer, dgc_path())).err,
            "Bad owner");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(uv_brings_its_tools_interpreters_and_cache),
        CONFINED(pipx_brings_its_environments_and_shared_libraries),
        CONFINED(conda_brings_its_base_and_the_active_environment),
        CONFINED(asdf_finds_the_version_that_a_directory_above_chose),
        CONFINED(mise_knows_its_versions_but_not_its_variables),
        CONFINED(rbenv_runs_the_chosen_ruby),
        CONFINED(homebrew_brings_its_cellar_but_not_its_databases),
        CONFINED(changes_to_a_cache_never_reach_the_host),
        CONFINED(a_cache_outside_the_home_comes_with_its_variable_and_settings),
        CONFINED(without_overlays_a_cache_is_read_only_or_empty),
        CONFINED(landlock_has_caches_settings_and_stand_ins_too),
        CONFINED(mirror_settings_arrive_without_their_secrets),
        CONFINED(a_command_cannot_steer_where_settings_are_read_or_written),
        CONFINED(a_hidden_program_is_never_replaced_by_the_next_on_path),
        CONFINED(a_hidden_target_or_interpreter_is_not_replaced_either),
        CONFINED(proxies_and_certificates_come_with_the_network),
        CONFINED(ssh_reads_the_systems_included_settings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
