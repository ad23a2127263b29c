/* What tools install in the private home, and add to the host's caches, between launches. */
#include <signal.h>

#include "sandbox/backends/linux/domain.h"
#include "tests/support/acts.h"
#include "tests/support/tasks.h"

#define FOLDERS ".local/share/app .local/state .local/bin .gradle/caches .m2/repository go/pkg/mod"
#define INSTALL "cd; for d in " FOLDERS "; do mkdir -p $d; echo kept >> $d/file; done"
#define COUNT "cd; for d in " FOLDERS "; do cat $d/file 2>/dev/null || :; done | wc -l"
#define REGISTRY "cd ~/.cargo/registry; "

static struct process *start_waiting(const char *before, const char *after)
{
    const char *script = fmt("%s; echo ready; cat; %s", before, after);
    struct process *process = start(dgc_argv(ARGS("run", "--", "sh", "-ec", script)));
    expect(process, "ready");
    return process;
}

static void crash_after(const char *script)
{
    struct process *crashing = start_waiting(script, ":");
    kill(crashing->pid, SIGKILL);
    finish(crashing);
}

static void install(const char *programs)
{
    on_host(fmt("mkdir -p ~/bin; for name in %s; do ln -s /bin/true ~/bin/$name; done", programs));
    add_to_path("~/bin");
}

static void need_overlays(void)
{
    if (!has_overlays())
        skip_because("this bubblewrap or kernel has no overlays");
}

static void install_cargo(void)
{
    install("cargo");
    put("~/.cargo/registry/index", "host\n");
    put("~/.cargo/registry/src/crate", "host\n");
}

/* Stands for a bubblewrap that fails with `message` when it gets an option matching `pattern`. */
static void use_bwrap_without(const char *pattern, const char *message)
{
    put_program("~/old/bwrap", fmt("#!/bin/sh\nfor a; do case $a in %s) echo \"bwrap: %s\" >&2; "
                                   "exit 1;; esac; done; exec /usr/bin/bwrap \"$@\"\n",
                                   pattern, message));
    configure("'sandbox_bwrap_path': '~/old/bwrap'");
}

TEST(installs_outlive_a_crash_but_start_up_files_do_not)
{
    crash_after(INSTALL "; mkdir .gradle/init.d; echo x | tee .profile .gradle/init.d/a.gradle");
    assert_string_equal(inside(COUNT "; test ! -e .profile -a ! -e .gradle/init.d"), "6\n");
    inside(INSTALL "; chmod 500 go/pkg/mod; chmod 0 .local/share");
    assert_string_equal(inside(COUNT), "12\n");
    assert_string_equal(on_host(COUNT), "0\n");
    inside("mkdir ~/go/bin; ln -s /bin/true ~/go/bin/program");
    inside("~/go/bin/program");
}

TEST(another_project_saves_a_crashed_launch_and_gets_none_of_it)
{
    crash_after(INSTALL);
    make_repository("~/code/other");
    scene.directory = at("~/code/other");
    assert_string_equal(inside(COUNT), "0\n");
    scene.directory = scene.project;
    assert_string_equal(inside(COUNT), "6\n");
}

TEST(false_read_only_hooks_and_sub_agents_stay_out)
{
    inside(INSTALL);
    configure("'sandbox_cache': false");
    assert_string_equal(inside(INSTALL "; " COUNT), "6\n");
    configure("'sandbox_read_only': true");
    assert_string_equal(inside(INSTALL "; " COUNT), "6\n");
    configure("'hooks': {'UserPromptSubmit': [{'command': 'ls ~/.local >seen 2>&1; true'}]}");
    run_task(INSTALL "; echo lines=$(" COUNT ")");
    assert_has(task_saw("one"), "lines=6");
    assert_has(get("seen"), "No such file");
    assert_string_equal(inside(COUNT), "6\n");
}

TEST(a_link_that_a_command_left_leads_nowhere)
{
    inside("cd; mkdir .local; ln -s ~/private .local/share; ln -s ~/private .gradle");
    inside("mkdir -p ~/.local/state; cd ~/.local/state; echo x > file; ln -s ~/private link");
    inside("test ! -e ~/.local/share -a ! -e ~/.local/state/link/notes");
    assert_string_equal(on_host("ls -A ~/.dgc/tools-1/*; cat ~/private/notes"),
                        fmt(".local%%state\n%s", get("~/private/notes")));
}

TEST(a_grant_outranks_it_and_a_linked_folder_is_kept)
{
    inside(INSTALL);
    put("~/.local/state/file", "mine\n");
    configure("'sandbox_read_allow': ['~/.local/state']");
    assert_string_equal(inside("cat ~/.local/state/file"), "mine\n");
    configure("");
    on_host("cd; mkdir -p disk .local/tools; mv .local disk/local; ln -s disk/local .local");
    add_to_path("~/.local/tools");
    assert_string_equal(inside("cat ~/.local/state/file"), "kept\n");
}

TEST(a_cache_has_the_hosts_downloads_and_those_of_each_launch)
{
    need_overlays();
    install_cargo();
    struct process *other = start_waiting(REGISTRY "echo a > src/a", "echo c > src/c");
    crash_after(REGISTRY "echo b > src/b; mkdir -p new/old; echo d > new/old/d; chmod 500 new/old");
    inside("true");
    assert_int_equal(finish(other).status, 0);
    assert_string_equal(inside(REGISTRY "cat src/* new/old/d"), "a\nb\nc\nhost\nd\n");
    inside(REGISTRY "chmod -R u+w new; rm -r new src/a src/crate; mkdir new; echo e > new/e");
    assert_string_equal(inside(REGISTRY "echo src/* new/*"), "src/b src/c src/crate new/e\n");
    assert_string_equal(on_host(REGISTRY "echo * src/*"), "index src src/crate\n");
}

TEST(of_two_versions_of_a_file_the_newer_counts)
{
    need_overlays();
    install_cargo();
    on_host(REGISTRY "touch -d yesterday index");
    inside(REGISTRY "echo inside >> index");
    assert_string_equal(inside(REGISTRY "cat index"), "host\ninside\n");
    put("~/.cargo/registry/index", "later\n");
    assert_string_equal(inside(REGISTRY "cat index"), "later\n");
}

TEST(what_was_kept_stays_when_the_host_gains_or_loses_a_cache)
{
    need_overlays();
    install("pre-commit");
    inside("mkdir ~/.cache/pre-commit; echo ours > ~/.cache/pre-commit/patch1");
    put("~/.cache/pre-commit/patch2", CANARY);
    put("~/.cache/pre-commit/repo/hook", "hook\n");
    assert_string_equal(inside("cd ~/.cache/pre-commit; cat patch* repo/hook"), "ours\nhook\n");
    on_host("rm -r ~/.cache");
    assert_string_equal(inside("cat ~/.cache/pre-commit/*"), "ours\n");
}

TEST(no_layer_is_kept_above_another_rule)
{
    need_overlays();
    install_cargo();
    inside(REGISTRY "rm -r src; ln -s /etc src");
    inside(REGISTRY "test -L src");
    configure("'sandbox_write_allow': ['~/.cargo/registry/src/crate']");
    assert_string_equal(inside(REGISTRY "test ! -L src; cat src/crate"), "host\n");
}

TEST(without_an_overlay_on_disk_what_was_kept_is_still_there)
{
    need_overlays();
    install_cargo();
    inside(REGISTRY "echo a > a");
    use_bwrap_without("*/changes/*", "Can't make overlay mount with options upperdir=$a");
    assert_string_equal(inside(REGISTRY "cat a index; touch b"), "a\nhost\n");
}

TEST(without_overlays_downloads_are_kept_and_omitted_names_stay_hidden)
{
    install("npm node");
    use_bwrap_without("--*overlay*", "Unknown option $a");
    inside("mkdir -p ~/.npm/_cacache; echo inside > ~/.npm/_cacache/index");
    put("~/.npm/_cacache/index", "host\n");
    put("~/.cache/ms-playwright/chromium-1/chrome", "browser\n");
    assert_string_equal(inside("cat ~/.npm/_cacache/index ~/.cache/ms-playwright/*/chrome"),
                        "inside\nbrowser\n");
    put("~/.cache/ms-playwright/mcp-chrome/Cookies", CANARY);
    inside("test ! -e ~/.cache/ms-playwright/mcp-chrome");
}

TEST(tools_find_their_downloads_and_settings_but_no_token)
{
    need_overlays();
    install("gradle pnpm yarn corepack bun poetry node direnv jj");
    static const char *const folders =
        ".gradle/caches/modules-2 .gradle/wrapper/dists .local/share/pnpm/store .cache/yarn "
        ".yarn/berry/cache .cache/node/corepack .bun/install/cache .cache/pypoetry/virtualenvs "
        ".cache/ms-playwright/chromium-1 .local/share/direnv/allow";
    on_host(fmt("cd; for d in %s; do mkdir -p $d; echo > $d/file; done", folders));
    put("~/.yarnrc.yml", "npmRegistryServer: https://a.test\nnpmAuthToken: " CANARY
                         "\nnpmScopes:\n  b:\n\n    npmRegistryServer: https://b.test\n");
    put("~/.config/jj/config.toml", "[user]\nname = 'Jay'\n[signing]\nkey = '" CANARY "'\n");
    put("~/.bunfig.toml", "[install.scopes]\na = {token = '" CANARY "'}\n");
    put("~/.config/pnpm/rc", "//a.test/:_authToken=" CANARY "\n");
    on_host("cd; mkdir -p .config/pypoetry .gradle/caches/8.5 .cache/ms-playwright/mcp-chrome; "
            "echo password=" CANARY " | tee .config/pypoetry/auth.toml .gradle/gradle.properties "
            ".gradle/caches/8.5/script .cache/ms-playwright/mcp-chrome/Cookies");
    inside(fmt("cd; for d in %s; do cat $d/file; done; mkdir .gradle/caches/8.5", folders));
    assert_string_equal(inside("cd; cat .yarnrc.yml .config/jj/config.toml .config/pnpm/rc"),
                        fmt("npmRegistryServer: https://a.test\n[user]\nname = 'Jay'\n"
                            "store-dir=%s\n",
                            at("~/.local/share/pnpm/store")));
    assert_string_equal(inside("grep -rl " CANARY " ~/.[a-z]* || :"), "");
}

TEST(a_token_file_in_a_cache_is_left_out_and_a_package_of_that_name_is_not)
{
    need_overlays();
    install("poetry bun");
    put("~/.bun/install/cache/.npmrc", CANARY);
    put("~/.bun/install/cache/token/index", "package\n");
    put("~/.cache/pypoetry/virtualenvs/app/pip.conf", CANARY);
    put("~/.cache/pypoetry/virtualenvs/app/pyvenv.cfg", "environment\n");
    const char *script = "cd; cat .bun/install/cache/token/* .cache/pypoetry/virtualenvs/app/*; "
                         "grep -rl " CANARY " .bun .cache || :";
    assert_has(on_host(script), ".npmrc");
    assert_string_equal(inside(script), "package\nenvironment\n");
    inside("echo x > ~/.bun/install/cache/added");
    inside("test -e ~/.bun/install/cache/added");
}

TEST(a_file_of_the_hosts_that_is_left_out_outdates_no_kept_one)
{
    need_overlays();
    install("gradle");
    put("~/.gradle/caches/modules-2/index", "host\n");
    inside("cd ~/.gradle/caches; mkdir 8.5; echo ours > 8.5/metadata");
    put("~/.gradle/caches/8.5/metadata", CANARY);
    assert_string_equal(inside("cat ~/.gradle/caches/8.5/metadata"), "ours\n");
}

TEST(a_launch_does_not_compare_files_that_are_named_for_their_content)
{
    need_overlays();
    install("npm");
    on_host("mkdir -p ~/.npm/_cacache");
    const char *fill = "cd ~/.npm/_cacache; for d in content-v2 index-v5 a@1 @scope; do "
                       "mkdir $d; echo $who > $d/a; done";
    inside(fmt("who=ours; %s", fill));
    on_host(fmt("who=host; %s", fill));
    assert_string_equal(inside("cd ~/.npm/_cacache; cat content-v2/a a@1/a index-v5/a @scope/a"),
                        "ours\nours\nhost\nhost\n");
}

TEST(xdg_variables_are_followed_and_what_they_name_is_kept)
{
    install("direnv");
    put("~/data/direnv/allow/project", "allowed\n");
    set_variable("XDG_DATA_HOME", at("~/data"));
    set_variable("XDG_STATE_HOME", at("~/state"));
    set_variable("XDG_CACHE_HOME", at("~/cache"));
    const char *read = "cat ${XDG_DATA_HOME:-~/.local/share}/direnv/allow/project";
    assert_string_equal(inside(read), "allowed\n");
    configure("'sandbox_env_allow': ['XDG_DATA_HOME', 'XDG_STATE_HOME', 'XDG_CACHE_HOME']");
    assert_string_equal(inside(read), "allowed\n");
    inside("cd; for d in data state cache; do mkdir -p $d; echo $d > $d/file; done");
    assert_string_equal(inside("cd; cat data/file state/file cache/file"), "data\nstate\ncache\n");
    on_host("cd; test ! -e data/file -a ! -e state -a ! -e cache");
}

TEST(other_toolchains_folders_and_an_empty_file_are_kept_without_settings)
{
    inside("cd; mkdir -p .rustup .nuget/packages .gem/ruby .local/state; "
           "touch .rustup/a .nuget/packages/a .gem/ruby/a .local/state/a .gem/credentials");
    inside("cd; ls .rustup/a .nuget/packages/a .gem/ruby/a .local/state/a; "
           "test ! -e .gem/credentials");
}

TEST(pyenv_can_rewrite_its_shims_and_that_is_not_kept)
{
    need_overlays();
    put_program("~/.pyenv/shims/pip", "#!/bin/sh\necho host\n");
    put("~/.pyenv/versions/3/file", "");
    add_to_path("~/.pyenv/shims");
    inside("cd ~/.pyenv; echo 'echo changed' >> shims/pip; ! touch versions/3/new");
    assert_string_equal(inside("pip"), "host\n");
    assert_string_equal(on_host("~/.pyenv/shims/pip"), "host\n");
}

TEST(landlock_keeps_them_beside_a_cache_of_the_hosts)
{
    if (domain_abi() < ABI_TRUNCATE)
        skip_because("this kernel has no Landlock ABI 3");
    install("corepack");
    put("~/.cache/node/corepack/file", "host\n");
    configure("'sandbox_backend': 'landlock'");
    inside(INSTALL);
    assert_string_equal(inside(COUNT "; cat $COREPACK_HOME/file"), "6\nhost\n");
    assert_has(in_shell("!true\n/sandbox read-only\n!" INSTALL "; echo [$(" COUNT ")]\n"), "[6]");
}

TEST(the_limit_and_dgc_clean_count_them)
{
    use_rig("later");
    inside("mkdir ~/.npm; truncate -s 3G ~/.npm/old");
    inside("truncate -s 3G ~/.cache/new");
    await("test -e ~/.dgc/projects-1/*/cache-trimmed");
    assert_has(confined("test ! -e ~/.npm").err, "its oldest parts went: ~/.npm.");
    make_repository("~/code/other");
    scene.directory = at("~/code/other");
    inside(INSTALL);
    scene.directory = scene.project;
    on_host("rm -rf ~/code/other");
    assert_has(dgc("", ARGS("clean")).out, "installed tools");
    assert_string_equal(on_host("find ~/.dgc/tools-1 -name file"), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(installs_outlive_a_crash_but_start_up_files_do_not),
        CONFINED(another_project_saves_a_crashed_launch_and_gets_none_of_it),
        CONFINED(false_read_only_hooks_and_sub_agents_stay_out),
        CONFINED(a_link_that_a_command_left_leads_nowhere),
        CONFINED(a_grant_outranks_it_and_a_linked_folder_is_kept),
        CONFINED(a_cache_has_the_hosts_downloads_and_those_of_each_launch),
        CONFINED(of_two_versions_of_a_file_the_newer_counts),
        CONFINED(what_was_kept_stays_when_the_host_gains_or_loses_a_cache),
        CONFINED(no_layer_is_kept_above_another_rule),
        CONFINED(without_an_overlay_on_disk_what_was_kept_is_still_there),
        CONFINED(without_overlays_downloads_are_kept_and_omitted_names_stay_hidden),
        CONFINED(tools_find_their_downloads_and_settings_but_no_token),
        CONFINED(a_token_file_in_a_cache_is_left_out_and_a_package_of_that_name_is_not),
        CONFINED(a_file_of_the_hosts_that_is_left_out_outdates_no_kept_one),
        CONFINED(a_launch_does_not_compare_files_that_are_named_for_their_content),
        CONFINED(xdg_variables_are_followed_and_what_they_name_is_kept),
        CONFINED(other_toolchains_folders_and_an_empty_file_are_kept_without_settings),
        CONFINED(pyenv_can_rewrite_its_shims_and_that_is_not_kept),
        CONFINED(landlock_keeps_them_beside_a_cache_of_the_hosts),
        CONFINED(the_limit_and_dgc_clean_count_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
