/* The seatbelt backend without a Mac: its profile as data, and its launch through a stand-in. */
#include <string.h>

#include "base/text.h"
#include "tests/support/model.h"

/* It confines nothing. It records its arguments, checks their form, and runs the program. */
static const char recorder[] =
    "#!/bin/bash\nprintf '%%s\\0' \"$@\" > %s\n[ \"$1\" = -p ] || exit 64\nshift 2\n"
    "while [[ $1 == -DP*=/* ]]; do shift; done\n[ \"$1\" = -- ] || exit 64\nshift\nexec \"$@\"\n";

static struct outcome with_stand_in(const char *program, const char *script)
{
    put_program("~/stand-in/sandbox-exec", program);
    const char *overlaid = fmt("unshare --map-current-user --keep-caps --mount sh -c 'mount -t "
                               "overlay -o lowerdir=%s:/usr/bin none /usr/bin && exec \"$@\"' sh",
                               at("~/stand-in"));
    struct outcome probe = unconfined(fmt("%s true", overlaid));
    if (probe.status != 0)
        skip_because(fmt("a stand-in cannot be laid over /usr/bin: %s", probe.err));
    return unconfined(fmt("%s %s %s", overlaid, dgc_path(), script));
}

/* The profile of a launch, with each parameter replaced by its path. */
static const char *profile_under(const char *members)
{
    configure(fmt("'sandbox_backend': 'seatbelt'%s%s", *members ? ", " : "", members));
    assert_string_equal(with_stand_in(fmt(recorder, at("~/arguments")), "run -- echo ran").out,
                        "ran\n");
    put("~/expand.py",
        "import re, sys\nwords = sys.stdin.read().split('\\0')\n"
        "paths = dict(w[2:].split('=', 1) for w in words[2:] if w.startswith('-D'))\n"
        "assert words[1].count('(') == words[1].count(')')\n"
        "print(re.sub(r'\\(param \"(\\w+)\"\\)', lambda m: paths[m[1]], words[1]))\n");
    return on_host("python3 ~/expand.py < ~/arguments");
}

/* Applies the last rule with a subpath that covers `path`, as Seatbelt does. */
static bool allows(const char *profile, const char *operation, const char *path)
{
    AUTO(strings) lines = {0};
    bool allowed = false;
    strings_split(&lines, profile, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i];
        const char *filter = strstr(line, "(subpath /");
        if (!filter || !strstr(line, operation))
            continue;
        const char *top =
            keep(xstrndup(filter + strlen("(subpath "), strlen(filter) - strlen("(subpath ))")));
        if (text_equal(at(path), top) || text_after(at(path), fmt("%s/", top)))
            allowed = text_after(line, "(allow") != NULL;
    }
    return allowed;
}

#define READS(path) allows(profile, "file-read*", path)
#define WRITES(path) allows(profile, "file-write*", path)

TEST(the_profile_denies_by_default_and_follows_the_plan)
{
    put(".env", CANARY);
    put("deep/tls.pem", CANARY);
    put_program("~/.tools/bin/tool", "");
    add_to_path("~/.tools/bin");
    set_variable("TMPDIR", scene.root);
    const char *profile =
        profile_under("'sandbox_hide': ['.env', '*.pem'], 'sandbox_protect': ['file.txt']");
    assert_non_null(text_after(profile, "(version 1)\n(deny default)\n"));
    assert_true(READS("new") && WRITES("new") && WRITES(".git/index") && WRITES("/tmp/x"));
    assert_true(READS("/usr/bin/cc") && READS("~/.tools/bin/tool") && READS(".git/config") &&
                READS("file.txt"));
    assert_false(READS("~/private/notes") || READS("~/.dgc/config.json") || READS(".env"));
    assert_false(READS("deep/tls.pem"));
    static const char *const sealed[] = {"~/.bashrc",        "~/.tools/bin/tool", "/usr/x",
                                         ".git/config",      ".git/hooks/x",      ".git/commondir",
                                         ".dgc/config.json", "file.txt"};
    for (size_t i = 0; i < COUNT_OF(sealed); i++)
        assert_false(WRITES(sealed[i]));
    assert_has(profile, fmt("(deny file-write-unlink (path-ancestors %s))", at(".git/config")));
    assert_lacks(profile, "remote ip");
    assert_lacks(profile, "mDNSResponder");

    profile = profile_under("'sandbox_read_only': true, 'sandbox_network': true");
    assert_true(READS("new") && !WRITES("new") && WRITES("/tmp/x"));
    assert_has(profile, "(remote ip");
    assert_lacks(profile, "network*");
}

TEST(other_processes_are_closed_and_the_standard_streams_are_open)
{
    const char *profile = profile_under("");
    const char *after_denial = strstr(profile, "(deny process-info*)\n");
    assert_has(after_denial, "process-info-listpids)");
    assert_has(after_denial, "process-info* (target same-sandbox))");
    assert_int_equal(count_in(profile, "process-info*"), 3);
    assert_has(profile, "(allow sysctl-read (sysctl-name-prefix \"kern.proc.pid.\"))");
    assert_has(profile, "(allow sysctl-read (sysctl-name-prefix \"kern.proc.pgrp.\"))");
    assert_int_equal(count_in(profile, "prefix \"kern"), 2);
    assert_lacks(profile, "(allow sysctl-read)");
    static const char *const streams[] = {"stdin", "stdout", "stderr"};
    for (size_t i = 0; i < COUNT_OF(streams); i++)
        assert_has(profile, fmt("(allow file-read-metadata (literal \"/dev/%s\"))", streams[i]));
}

TEST(localhost_is_a_grant_of_its_own)
{
    put(".dgc/config.json", js("{'sandbox_localhost': true}"));
    assert_lacks(profile_under(""), " ip ");
    put("~/lines", "/sandbox explain localhost:80\n"
                   "!echo 'Failed to connect to localhost'; false\n"
                   "/sandbox allow localhost\n!true\n/sandbox\n/sandbox explain localhost:80\n");
    const char *said = with_stand_in(fmt(recorder, at("~/arguments")), "< ~/lines").all;
    assert_has(said, "To allow it: /sandbox allow localhost");
    assert_has(said, "To allow that alone: /sandbox allow localhost");
    assert_has(said, "With localhost allowed, commands reach every server");
    assert_has(said, "can be reached: localhost is allowed");
    assert_has(on_host("tr '\\0' ' ' < ~/arguments"), "(remote ip \"localhost:*\")");
    put("~/lines", "/sandbox allow localhost\n!true\n/sandbox revoke localhost\n!true\n");
    with_stand_in(fmt(recorder, at("~/arguments")), "< ~/lines");
    assert_lacks(on_host("tr '\\0' ' ' < ~/arguments"), " ip ");

    const char *profile = profile_under("'sandbox_localhost': true");
    assert_has(profile, "(allow network-outbound (remote ip \"localhost:*\"))");
    assert_has(profile, "(allow network-bind network-inbound (local ip \"*:*\"))");
    assert_int_equal(count_in(profile, " ip "), 2);
    assert_lacks(profile, "mDNSResponder");
}

TEST(the_other_backends_refuse_the_grant_of_localhost)
{
    assert_has(in_shell("/sandbox allow localhost\n"), "only the seatbelt backend");
    configure("'sandbox_localhost': true");
    assert_has(dgc("", ARGS("run", "touch", "made")).err, "bwrap cannot enforce sandbox_localhost");
    assert_false(exists("made"));
}

TEST(a_worktree_gets_its_repository_and_both_chains_of_ancestors)
{
    on_host("git worktree add -q --detach ~/trees/one");
    scene.directory = at("~/trees/one");
    const char *profile = profile_under("'sandbox_read_allow': ['~/code']");
    assert_true(READS(".git/HEAD") && WRITES("~/trees/one/file.txt"));
    assert_false(WRITES(".git/HEAD") || READS("file.txt") || WRITES("~/trees/one/.git"));
    assert_has(profile, fmt("(allow file-read-metadata (path-ancestors %s))", at(".git")));
    assert_has(profile, fmt("(allow file-read-metadata (path-ancestors %s))", at("~/trees/one")));
}

TEST(a_path_is_never_profile_text_and_the_environment_is_the_allowlist)
{
    put("~/odd\")(allow default)\n/.dgc/x", "");
    scene.directory = at("~/odd\")(allow default)\n");
    set_variable("DATABASE_URL", CANARY);
    profile_under("");
    const char *text = on_host("head -z -n 2 ~/arguments | tr '\\0' ' '");
    assert_has(text, "(deny default)");
    assert_lacks(text, "allow default");
    assert_lacks(text, scene.root);
    const char *variables = with_stand_in(fmt(recorder, at("~/arguments")), "run env").out;
    assert_has(variables, "HOME=");
    assert_lacks(variables, CANARY);
}

TEST(a_launch_that_fails_says_why_and_runs_nothing)
{
    static const char *const failures[][2] = {
        {"echo 'sandbox-exec: sandbox_apply: Operation not permitted' >&2; exit 71",
         "already inside a sandbox"},
        {"echo 'sandbox-exec: unbound variable' >&2; exit 65", "did not take dgc's profile"},
        {"exit 134", "keeps its libraries from it"},
    };
    configure("'sandbox_backend': 'seatbelt'");
    for (size_t i = 0; i < COUNT_OF(failures); i++) {
        struct outcome outcome =
            with_stand_in(fmt("#!/bin/sh\n%s\n", failures[i][0]), "run touch made");
        assert_int_equal(outcome.status, 125);
        assert_has(outcome.err, failures[i][1]);
    }
    assert_false(exists("made"));
    assert_has(with_stand_in(fmt(recorder, at("~/arguments")), "doctor").out,
               "Temporary files and processes are not private");
}

TEST(new_controls_get_a_new_profile_and_jobs_go_on)
{
    configure("'sandbox_backend': 'seatbelt'");
    on_host("rm -rf .git");
    put("~/lines", fmt("!%s & git init -q\n!%s && echo alive\n", sleeper(), sleeper_runs()));
    assert_has(with_stand_in(fmt(recorder, at("~/arguments")), "< ~/lines").out, "alive");
    assert_has(on_host("tr '\\0' ' ' < ~/arguments"), at(".git/config"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(the_profile_denies_by_default_and_follows_the_plan),
        CONFINED(other_processes_are_closed_and_the_standard_streams_are_open),
        CONFINED(localhost_is_a_grant_of_its_own),
        CONFINED(the_other_backends_refuse_the_grant_of_localhost),
        CONFINED(a_worktree_gets_its_repository_and_both_chains_of_ancestors),
        CONFINED(a_path_is_never_profile_text_and_the_environment_is_the_allowlist),
        CONFINED(a_launch_that_fails_says_why_and_runs_nothing),
        CONFINED(new_controls_get_a_new_profile_and_jobs_go_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
