#include <unistd.h>

#include "base/text.h"
#include "base/variables.h"
#include "sandbox/backends/backend.h"
#include "sandbox/backends/bwrap/diagnosis.h"
#include "sandbox/git/config.h"
#include "sandbox/git/index.h"
#include "sandbox/planning/cleaning.h"
#include "sandbox/planning/planner.h"
#include "tests/support/planned.h"

static const char *verdict_on(const char *path)
{
    static const char *const names[PLAN_WATCHED + 1] = {
        [PLAN_READ] = "read",     [PLAN_WRITE] = "write",     [PLAN_LINK] = "link",
        [PLAN_CACHE] = "cache",   [PLAN_PINNED] = "pinned",   [PLAN_PROTECTED] = "protected",
        [PLAN_MASKED] = "masked", [PLAN_WATCHED] = "watched", [PLAN_COPIED] = "copied"};
    AUTO(planned) planned = {0};
    if (!make_plan(&planned))
        return fmt("error: %s", planned.error.message);
    const struct plan_rule *rule = plan_verdict(&planned.plan, at(path));
    return rule && names[rule->access] ? names[rule->access] : "unseen";
}

/* Inside a sandbox, or on an old kernel, dgc cannot mount a copy. */
static const char *copied(void)
{
    AUTO(planned) planned = {0};
    assert_true(make_plan(&planned));
    return planned.plan.mounts_late ? "copied" : "protected";
}

static void expect_paths(const char *verdict, const char *const *paths)
{
    for (; *paths; paths++)
        assert_string_equal(fmt("%s: %s", *paths, verdict_on(*paths)),
                            fmt("%s: %s", *paths, verdict));
}

TEST(the_root_is_an_allowlist)
{
    expect_paths("read", ARGS("/usr/bin/env", "/etc/passwd"));
    expect_paths("unseen", ARGS("/var/lib", "/run/docker.sock", "/mnt", "~/private/notes",
                                "~/.dgc/config.json", "/tmp/x"));
    expect_paths("write", ARGS("file.txt", ".git/objects/x", ".git/HEAD"));
    expect_paths("protected", ARGS(".git/config"));
    expect_paths(copied(), ARGS(".git/hooks/pre-commit"));
    expect_paths("watched", ARGS(".git/commondir", ".git/config.worktree", ".dgc/config.json"));
    configure("'sandbox': 'read-only', 'sandbox_write_allow': ['~/private']");
    expect_paths("read", ARGS("file.txt", "~/private/notes"));
}

TEST(the_project_is_the_nearest_marked_ancestor_and_never_the_home)
{
    put("a/.dgc/keep", "");
    put("a/b/keep", "");
    scene.directory = at("a/b");
    expect_paths("write", ARGS("a/x"));
    expect_paths("unseen", ARGS("file.txt"));
    on_host("git init -q ~");
    scene.directory = at("~/private");
    expect_paths("write", ARGS("~/private/notes"));
    expect_paths("unseen", ARGS("~/.gitconfig"));
    const char *const refused[][2] = {{scene.home, "is your home"},
                                      {scene.root, "holds your home"},
                                      {"/", "whole file system"},
                                      {at("~/.dgc"), "own settings"}};
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        scene.directory = refused[i][0];
        assert_has(verdict_on("x"), refused[i][1]);
    }
}

TEST(toolchains_come_with_what_they_need_and_no_token)
{
    static const char *const directories[] = {
        "~/.cargo/bin",  "~/.pyenv/shims",           "~/.nvm/v1/bin", "~/.local/bin", "~/bin",
        "~/.asdf/shims", "~/.local/share/mise/shims"};
    for (size_t i = 0; i < COUNT_OF(directories); i++) {
        put_program(fmt("%s/tool", directories[i]), "");
        add_to_path(directories[i]);
    }
    on_host("cd ~; mkdir -p .rustup .pyenv/versions .nvm/v1/lib .nvm/v1/etc .local/share/keyrings "
            ".local/share/mise/installs lib venv/bin venv/lib;"
            "touch .tool-versions .pyenv/.npmrc; cp bin/tool venv/bin/app; ln -s ~/venv/bin/app "
            ".local/bin/app; ln -s ~/private/notes bin/doc");
    add_to_path("~");
    expect_paths("read",
                 ARGS("~/.rustup/x", "~/.pyenv/versions/x", "~/.nvm/v1/lib/x", "~/venv/lib/x",
                      "~/bin/tool", "~/.tool-versions", "~/.local/share/mise/installs/x"));
    expect_paths("unseen", ARGS("~/.cargo/credentials.toml", "~/.nvm/v1/etc/npmrc",
                                "~/.local/share/keyrings/x", "~/lib/x", "~/private/notes"));
    expect_paths("masked", ARGS("~/.pyenv/.npmrc"));
}

TEST(tokens_are_masked_where_a_toolchain_is_visible_anyway)
{
    put_program("~/opt/cargo/bin/token", "");
    put_program("~/opt/cargo/bin/.env", "");
    put("~/opt/cargo/credentials.toml", "");
    put("~/.asdf/installs/node/20/etc/npmrc", "");
    put("~/.asdf/shims/node", "");
    add_to_path("~/opt/cargo/bin");
    add_to_path("~/.asdf/shims");
    configure("'sandbox_read_allow': ['~/opt']");
    expect_paths("masked", ARGS("~/opt/cargo/bin/.env", "~/opt/cargo/credentials.toml",
                                "~/.asdf/installs/node/20/etc/npmrc"));
    expect_paths("read", ARGS("~/opt/cargo/bin/token"));
}

TEST(go_a_jdk_and_a_linked_package_get_their_own_parts)
{
    on_host("cd ~; mkdir -p go/bin go/pkg/tool go/src jdk/bin jdk/lib jdk/conf gopath/bin "
            "gopath/src bin app/dist; touch jdk/lib/jrt-fs.jar app/package.json;"
            "cp /bin/true app/dist/cli; ln -s ../app/dist/cli bin/cli");
    set_variable("PATH", "~/go/bin:~/jdk/bin:~/gopath/bin:~/bin");
    expect_paths("read", ARGS("~/go/src/fmt", "~/jdk/conf/security", "~/app/dist/other.js"));
    expect_paths("unseen", ARGS("~/gopath/src/mine"));
}

TEST(a_cache_is_shown_only_with_its_program_and_from_where_it_is)
{
    on_host("cd ~; mkdir -p .cargo/registry go/pkg/mod .cache/go-build other/pkg/mod chosen");
    set_variable("PATH", "~/bin");
    expect_paths("unseen", ARGS("~/.cargo/registry/x", "~/go/pkg/mod/x"));
    put_program("~/bin/cargo", "");
    put_program("~/bin/go", "");
    expect_paths("cache", ARGS("~/.cargo/registry/x", "~/go/pkg/mod/x"));
    expect_paths("unseen", ARGS("~/.cache/go-build/x", "~/.cargo/config.toml"));
    put("~/.config/go/env", fmt("GOPATH=%s:/elsewhere\n", at("~/other")));
    expect_paths("cache", ARGS("~/other/pkg/mod/x"));
    expect_paths("unseen", ARGS("~/go/pkg/mod/x"));
    set_variable("GOMODCACHE", at("~/chosen"));
    expect_paths("cache", ARGS("~/chosen/x"));
    set_variable("GOMODCACHE", scene.home);
    expect_paths("unseen", ARGS("~/private/notes"));
    configure("'sandbox_write_allow': ['~/.cargo']");
    expect_paths("write", ARGS("~/.cargo/registry/x"));
}

TEST(hidden_toolchains_leave_their_tokens_masked)
{
    put_program("~/opt/cargo/bin/cargo", "");
    put("~/opt/cargo/credentials.toml", "");
    on_host("mkdir -p ~/.rustup ~/.cargo/registry");
    add_to_path("~/opt/cargo/bin");
    configure("'sandbox_toolchains': false, 'sandbox_read_allow': ['~/opt']");
    expect_paths("masked", ARGS("~/opt/cargo/credentials.toml"));
    expect_paths("unseen", ARGS("~/.rustup/x", "~/.cargo/registry/x"));
}

static const char *planned_in(const struct host *host, const struct policy *policy, enum lane lane)
{
    AUTO(plan) plan = {0};
    AUTO(buffer) text = {0};
    assert_true(backend_plan(&plan, host, policy, lane, at("~/.dgc/run/launch"), NULL));
    for (size_t i = 0; i < plan.paths.count; i++)
        buffer_format(&text, "%s\n", plan.paths.items[i].reason);
    for (size_t i = 0; i < plan.file_count; i++)
        buffer_add_text(&text, plan.files[i].text);
    return keep(buffer_take(&text));
}

TEST(hooks_get_no_kept_cache_and_sub_agents_no_other_program)
{
    put_program(".venv/bin/uname", "");
    put("~/tasks/one/tree/file", "");
    add_to_path(".venv/bin");
    configure("'sandbox_cache': true");
    AUTO(planned) planned = {0};
    assert_true(make_plan(&planned));
    const struct host *host = &planned.config.host;
    assert_has(planned_in(host, &planned.plan.policy, LANE_COMMANDS), "sandbox_cache");
    assert_lacks(planned_in(host, &planned.plan.policy, LANE_HOOKS), "sandbox_cache");
    for (size_t i = 0; i < planned.plan.file_count; i++)
        assert_has(planned.plan.files[i].text, "nameserver");
    AUTO(host) child = {0};
    host_copy(&child, host);
    child.parent = host;
    replace_text(&child.project, xstrdup(at("~/tasks/one/tree")));
    assert_has(planned_in(&child, &planned.plan.policy, LANE_COMMANDS), "A sub-agent cannot see");
}

TEST(urls_lose_their_credentials_and_nothing_else)
{
    static const char *const cases[][2] = {
        {"https://u:p@a.test/x", "https://a.test/x"},
        {"https://u:p@ss@a.test:8/f@b", "https://a.test:8/f@b"},
        {"https://u:p/w'd@a.test/", "https://a.test/"},
        {"https://a.test:8/@scope", "https://a.test:8/@scope"},
        {"https://a.test:8,https://t@b.test|direct", "https://a.test:8,https://b.test|direct"},
        {"['https://a.test/?token=t', 'b?']", "['https://a.test/', 'b?']"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(keep(cleaned_urls(cases[i][0])), cases[i][1]);
}

TEST(settings_keep_only_listed_keys_however_they_are_cut_off)
{
    static const struct {
        enum settings_format format;
        const char *text;
        const char *kept;
    } cases[] = {
        {SETTINGS_LINES, "url=x ; SECRET\n  token=SECRET\nurl=${SECRET}\n", "url=x\n"},
        {SETTINGS_INI, "[a]\n url: x\n   y\n token = z\n   url = SECRET\n", "[a]\nurl: x\n   y\n"},
        {SETTINGS_TOML,
         "[a]\nnote = \"\"\"\nurl = 'SECRET'\n\"\"\"\nurl = [ # SECRET\n'#x']\n[b]\nurl = "
         "'SECRET'\n"
         "[[a]]\nurl = {token = 'SECRET'}",
         "[a]\nurl = [ \n'#x']\n"},
        {SETTINGS_XML,
         "<?xml?><s k='SECRET'><!-- <url>SECRET</url> --><a>SECRET<url>x</url><t>SECRET</t><e/></a>"
         "<b><url>SECRET</url></b></s>",
         "<s><a><url>x</url>\n</a>\n</s>\n"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        for (size_t length = 0; length <= strlen(cases[i].text); length++) {
            AUTO(cleaned) cleaned = {0};
            cleaned_build(&cleaned, keep(xstrndup(cases[i].text, length)), cases[i].format,
                          "{,a.}url");
            assert_lacks(buffer_text(&cleaned.text), "SECRET");
            if (!cases[i].text[length])
                assert_string_equal(buffer_text(&cleaned.text), cases[i].kept);
        }
    }
}

TEST(a_link_in_the_project_cannot_steer_what_is_shown)
{
    put_program("~/private/bin/tool", "");
    on_host("ln -s ~/private/bin bin; mkdir tools; ln -s ~/private/bin/tool tools/tool; ln -s "
            "~/private data");
    add_to_path("bin");
    add_to_path("tools");
    expect_paths("unseen", ARGS("~/private/bin/tool"));
    configure("'sandbox_read_allow': ['data']");
    assert_has(verdict_on("x"), "a link that commands can change");
}

TEST(a_grant_never_uncovers_the_home_or_the_settings)
{
    configure("'sandbox_read_allow': ['~']");
    assert_has(verdict_on("x"), "whole home");
    configure("'sandbox_write_allow': ['~/.dgc']");
    assert_has(verdict_on("x"), "own settings");
    set_variable("DGC_HOME", at("~/private"));
    put("~/private/.dgc/config.json", js("{'sandbox_write_allow': '~/private'}"));
    expect_paths("write", ARGS("~/private/notes"));
    expect_paths("unseen", ARGS("~/private/.dgc/config.json"));
}

TEST(only_allowed_variables_pass_and_refusals_are_announced)
{
    static const char *const names[] = {"LISTED",   "OTHER",      "LC_ALL",
                                        "LC_TOKEN", "ld_preload", "NODE_OPTIONS"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        set_variable(names[i], "value");
    set_variable("COPY", "Bearer sk-0123456789abcdef");
    set_variable("DGC_API_KEY", "another");
    configure("'api_key': 'sk-0123456789abcdef', 'sandbox_env_allow': 'LISTED, "
              "ld_preload,NODE_OPTIONS, COPY, DGC_API_KEY'");
    AUTO(planned) planned = {0};
    assert_true(make_plan(&planned));
    strings_sort(&planned.plan.environment);
    assert_string_equal(keep(strings_join(&planned.plan.environment, " ")),
                        fmt("HOME=%s LANG=C.UTF-8 LC_ALL=value LISTED=value PATH=/usr/bin:/bin "
                            "TMPDIR=/tmp XDG_RUNTIME_DIR=/run/user/%d",
                            scene.home, (int)geteuid()));
    assert_int_equal(planned.plan.warnings.count, 4);
}

TEST(targets_of_the_configuration_are_protected_or_copied)
{
    on_host(
        "mkdir -p .husky/_ tracked; touch .husky/_/h tracked/h local.cfg script; git add tracked;"
        "git config core.hooksPath .husky/_; git config includeIf.onbranch:other.path ../local.cfg;"
        "git config -f local.cfg core.hooksPath tracked; git config -f local.cfg include.path "
        "absent.cfg;"
        "git config --global core.hooksPath global-hooks; ln -s ../../script .git/hooks/pre-push");
    expect_paths("protected", ARGS("local.cfg", "script"));
    expect_paths(copied(), ARGS(".husky/_/h"));
    expect_paths(strcmp(copied(), "copied") == 0 ? "copied" : "write",
                 ARGS(".husky/other", "tracked/h"));
    expect_paths("watched", ARGS("absent.cfg", "global-hooks/pre-commit"));
}

TEST(settings_kept_in_a_repository_of_dotfiles_are_protected)
{
    on_host(
        "mv ~/.dgc/config.json dgc.json; ln -s $PWD/dgc.json ~/.dgc/config.json; git add dgc.json;"
        "echo {} > keys.json; ln -s $PWD/keys.json ~/.dgc/secrets.json");
    expect_paths("protected", ARGS("dgc.json"));
    expect_paths("masked", ARGS("keys.json"));
}

TEST(a_pointer_is_followed_only_when_the_repository_points_back)
{
    on_host("git worktree add -q --detach ~/tree; mkdir ~/forged ~/forged2 ~/fake; cp ~/tree/.git "
            "~/forged;"
            "echo 'gitdir: ../fake' > ~/forged2/.git; echo ~/forged2/.git > ~/fake/gitdir; echo "
            "$PWD/.git > ~/fake/commondir");
    put_program("bin/tool", "");
    add_to_path("bin");
    scene.directory = at("~/tree");
    expect_paths("read", ARGS(".git/objects/x"));
    expect_paths("unseen", ARGS("file.txt", "bin/tool"));
    expect_paths("protected", ARGS("~/tree/.git"));
    configure("'sandbox_write_allow': ['~/code/project/.git']");
    assert_has(verdict_on("x"), "make git run code");
    configure("");
    scene.directory = at("~/forged");
    expect_paths("unseen", ARGS(".git/objects/x"));
    scene.directory = at("~/forged2");
    expect_paths("unseen", ARGS(".git/objects/x", "~/fake/gitdir"));
}

TEST(git_configuration_is_read_as_git_reads_it)
{
    put("odd.cfg", "\xEF\xBB\xBF# c\r\n[Core] HooksPath = \" a\\\"b \" c\\\r\n d ; comment\r\n[a "
                   "\"B.\\\"c\"]\n\tflag\n\tx=1\\t#2\n[a.OLD]\ny =\n");
    AUTO(git_config) config = {.home = scene.home};
    assert_true(git_config_read(&config, at("odd.cfg"), NULL));
    assert_int_equal(config.count, 4);
    for (size_t i = 0; i < config.count; i++) {
        const struct git_setting *setting = &config.settings[i];
        const char *type = text_ends_with(setting->key, "flag") ? "--bool" : "";
        assert_string_equal(on_host(fmt("git config -f odd.cfg %s '%s'", type, setting->key)),
                            fmt("%s\n", setting->value));
    }
}

TEST(the_index_is_read_in_each_version_and_hash)
{
    static const char *const variants[] = {"true", "touch n; git add -N n",
                                           "git update-index --index-version 4"};
    on_host("mkdir -p dir/sub; touch dir/a dir/sub/long-name dirt; git add .");
    for (size_t i = 0; i < COUNT_OF(variants); i++) {
        on_host(variants[i]);
        assert_true(git_index_tracks(at(".git"), 20, "dir/sub"));
        assert_true(git_index_tracks(at(".git"), 20, "file.txt"));
        assert_false(git_index_tracks(at(".git"), 20, "dir/su"));
    }
    on_host("truncate -s 90 .git/index; git init -q --object-format=sha256 new; cd new; touch a b; "
            "git add .");
    assert_false(git_index_tracks(at(".git"), 20, "file.txt"));
    assert_true(git_index_tracks(at("new/.git"), 32, "b"));
}

TEST(each_kind_of_machine_gets_its_own_cause_and_fix)
{
    static const char *const machines[][4] = {
        {"proc/sys/kernel/osrelease", "4.4.0-19041-Microsoft", "WSL1", "wsl --set-version"},
        {"proc/sys/user/max_user_namespaces", "0", "user namespaces are turned off",
         "user.max_user_namespaces="},
        {"proc/sys/kernel/unprivileged_userns_clone", "0", "user namespaces are turned off",
         "unprivileged_userns_clone=1"},
        {"proc/sys/kernel/apparmor_restrict_unprivileged_userns", "1", "AppArmor",
         "apparmor_parser"},
        {".dockerenv", "", "container", "--security-opt"},
        {"proc/sys/kernel/osrelease", "5.15.1-microsoft-standard-WSL2", "kernel refused",
         "CONFIG_USER_NS"},
    };
    AUTO(error) error = {0};
    for (size_t i = 0; i < COUNT_OF(machines); i++) {
        put(fmt("machine%zu/%s", i, machines[i][0]), machines[i][1]);
        diagnose_launch(at(fmt("machine%zu", i)), 1000,
                        "bwrap: setting up uid map: Permission denied", &error);
        assert_has(error.message, machines[i][2]);
        assert_has(error.message, machines[i][3]);
    }
    diagnose_launch(at("machine4"), 1000, "bwrap: Can't mkdir /x: Read-only file system", &error);
    assert_lacks(error.message, "container");
    diagnose_missing(at("machine4"), &error);
    assert_has(error.message, "not installed");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(the_root_is_an_allowlist),
        CASE(the_project_is_the_nearest_marked_ancestor_and_never_the_home),
        CASE(toolchains_come_with_what_they_need_and_no_token),
        CASE(tokens_are_masked_where_a_toolchain_is_visible_anyway),
        CASE(go_a_jdk_and_a_linked_package_get_their_own_parts),
        CASE(a_cache_is_shown_only_with_its_program_and_from_where_it_is),
        CASE(hidden_toolchains_leave_their_tokens_masked),
        CASE(hooks_get_no_kept_cache_and_sub_agents_no_other_program),
        CASE(urls_lose_their_credentials_and_nothing_else),
        CASE(settings_keep_only_listed_keys_however_they_are_cut_off),
        CASE(a_link_in_the_project_cannot_steer_what_is_shown),
        CASE(a_grant_never_uncovers_the_home_or_the_settings),
        CASE(only_allowed_variables_pass_and_refusals_are_announced),
        CASE(targets_of_the_configuration_are_protected_or_copied),
        CASE(settings_kept_in_a_repository_of_dotfiles_are_protected),
        CASE(a_pointer_is_followed_only_when_the_repository_points_back),
        CASE(git_configuration_is_read_as_git_reads_it),
        CASE(the_index_is_read_in_each_version_and_hash),
        CASE(each_kind_of_machine_gets_its_own_cause_and_fix),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
