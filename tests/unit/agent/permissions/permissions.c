#include "agent/permissions/permissions.h"
#include "agent/permissions/prefix.h"
#include "base/shell_lexer.h"
#include "base/text.h"
#include "sandbox/project.h"
#include "tests/support/process.h"

static const char *judge(const char *settings_json, struct permission_request request)
{
    AUTO(settings) settings = {0};
    AUTO(host) host = {0};
    AUTO(strings) warnings = {0};
    AUTO(decision) decision = {0};
    AUTO_JSON json_t *object = json_loads(js("{%s}", settings_json), 0, NULL);
    assert_non_null(object);
    settings_set_defaults(&settings);
    assert_true(settings_apply(&settings, object, &warnings, NULL));
    assert_true(host_discover(&host, scene.environment.items, scene.project, NULL));
    permissions_decide(&settings, &host, &request, &decision);
    if (decision.rules.count) {
        /* The rules that "always" saves must answer this very question. */
        AUTO(decision) after = {0};
        strings_extend(&settings.rules.lists[VERDICT_ALLOW], &decision.rules);
        permissions_decide(&settings, &host, &request, &after);
        assert_true(after.verdict == VERDICT_ALLOW ||
                    (request.place && !strings_equal(&after.rules, &decision.rules)));
    }
    return verdict_name(decision.verdict);
}

static void expect_commands(const char *settings, const char *verdict, const char *const *commands)
{
    for (; *commands; commands++) {
        const char *got =
            judge(settings, (struct permission_request){"Bash", ACTION_RUN, .command = *commands});
        assert_string_equal(fmt("%s: %s", *commands, got), fmt("%s: %s", *commands, verdict));
    }
}

static const char *file_verdict(const char *settings, const char *tool, const char *path,
                                enum zone zone)
{
    AUTO(place) place = {.named = xstrdup(at(path)), .path = xstrdup(at(path)), .zone = zone};
    bool reads = text_in(tool, ARGS("Read", "Grep"));
    return judge(settings, (struct permission_request){tool, reads ? ACTION_READ : ACTION_EDIT,
                                                       .place = &place});
}

static const char allowing[] = "'permissions': {'allow': ['Bash(ls *)', 'Bash(echo:*)', 'Bash(git "
                               "status)', 'Bash(cat *)', 'Bash(printf *)']}";

TEST(an_allow_rule_covers_lines_made_only_of_its_commands)
{
    expect_commands(allowing, "allow",
                    ARGS("ls", "ls -la", "ls; echo a && git status || ls | cat & ls\nls",
                         "echo 'a; rm x' \"b && c\" \\; d", "echo '$(rm x)'",
                         "echo $HOME ${HOME} *.c", "git  status 2>&1", "ls >/dev/null",
                         "ls # ; rm x", "ls \\\n -l", "cat <<'E'\n$(rm x)\nE\nls", "cat < file"));
}

TEST(one_other_command_anywhere_in_the_line_asks)
{
    expect_commands(allowing, "ask",
                    ARGS("ls; rm x", "ls && rm x", "ls || rm x", "ls | rm x", "ls |& rm x",
                         "ls & rm x", "ls\nrm x", "ls a#b; rm x", "ls # c\nrm x", "ls # c \\\nrm x",
                         "echo \\\\; rm x", "echo \"\\\\\"; rm x", "echo '\\'; rm x", "lsof",
                         "echoes", "git status --x", "X=1 ls", "ls\\ /../x", "cat <<E\na\nE\nrm x",
                         "cat <<-E\n\tE\nrm x", ""));
}

TEST(what_is_not_understood_asks)
{
    expect_commands(allowing, "ask",
                    ARGS("echo $(ls)", "echo `ls`", "echo \"$(ls)\"", "echo \"`ls`\"", "cat <(ls)",
                         "ls >(cat)", "(ls)", "{ ls; }", "echo $((x))", "echo $[x]", "echo ${x@P}",
                         "echo ${x:-y}", "echo $'a'", "echo 'open", "ls )", "$X", "l? a",
                         "if ls; then ls; fi", "ls() { ls; }", "cat <<E\n`ls`\nE",
                         "cat <<E\nno end", "cat <<E\nE\\\n\nrm x\nE", "echo $\\\n(ls)", "ls >&out",
                         "ls\r", "printf -v 'a[$(rm x)]' y", "ls {a[x]}>/dev/null"));
}

TEST(an_allow_rule_does_not_cover_a_redirection_into_a_file)
{
    expect_commands(allowing, "ask",
                    ARGS("ls > a", "echo x >> a", "ls &> a", "ls 2>a", "> a", "cat <> a",
                         "cat < /dev/tcp/h/1"));
    expect_commands("'permissions': {'allow': ['Bash(ls > *.txt)']}", "allow", ARGS("ls > a.txt"));
    expect_commands("'permissions': {'allow': ['Bash(ls > *.txt)', 'Bash(ls * 2>/dev/null)']}",
                    "ask", ARGS("ls . > a.c 2>/dev/null", "ls > ../a.txt", "ls > a.c > b.txt"));
}

TEST(a_deny_rule_needs_only_one_command_and_sees_through_wrappers)
{
    const char *settings =
        "'mode': 'auto', 'permissions': {'allow': ['Bash'], 'deny': ['bash(rm *)']}";
    expect_commands(settings, "deny",
                    ARGS("rm x", "ls; rm x", "ls & rm x", "ls\nrm x", "echo $(rm x)",
                         "echo \"`rm x`\"", "(rm x)", "A=1 rm x", "/bin/rm x", "\\rm x", "'r'm x",
                         "env -i rm x", "timeout 5 rm x", "bash -c 'ls; rm x'", "eval rm x",
                         "sh <<E\nrm x\nE", "if true; then rm x; fi", "find . -exec rm {} +",
                         ">f rm x"));
    expect_commands(settings, "ask", ARGS("$CMD x"));
    expect_commands(settings, "allow", ARGS("echo rm x", "ls > a"));
    expect_commands("'mode': 'auto'", "allow", ARGS("$CMD x"));
}

static const char denying[] =
    "'mode': 'auto', 'permissions': {'deny': ['Bash(drop -f:*)', 'Bash(git push:*)']}";

/* Each form runs the command that stands for its @. */
static const char *const forms[] = {"for a in b c; do @; done",
                                    "for a\nin b\ndo @\ndone",
                                    "set b; for a do @; done",
                                    "for ((i = 0; i < 1; i++)) do @; done",
                                    "while ! [[ -n $a && ($a == b || $a < c) ]]; do a=b; @; done",
                                    "until @; do :; done",
                                    "if [[ $HOME ]] then @; fi",
                                    "if false; then :; elif (:) then @; else :; fi",
                                    "case $HOME in a | b) :;; *) @;; esac",
                                    "case a in (a) @; esac",
                                    "case a\nin\na) :;&\n$b) @\nesac",
                                    "echo \"$(case a in a) @;; esac)\"",
                                    "case a in a) case b in b) :;; esac;;& *) @;; esac",
                                    "f() { @; }; f",
                                    "function f { @; }; f",
                                    "function f () ( @ ); f",
                                    "time -p { @; }",
                                    "! @",
                                    "(cd . && @)",
                                    "{ :; } >/dev/null; @",
                                    "echo `@`",
                                    "a=$(@)",
                                    "a=(* $HOME $(@))",
                                    "a=(); @",
                                    "a[1]=b; @",
                                    "echo ${a:-$(@)}",
                                    "echo $((1 << 2 * $(@; echo 1)))",
                                    "(($RANDOM < 0)) || @",
                                    "cat <(@)",
                                    "cat <<E\nit's $(@)\nE",
                                    "cat <<'E'\n$(drop -f)\nE\n@",
                                    "echo $'a\\n'; @",
                                    "echo \"$(cat <<'E'\nIt's (so)\nE\n)\" && @",
                                    "bash -ec 'for a in b; do @; done'",
                                    "bash -o pipefail <<'E'\nf() { @; }; f\nE",
                                    "eval 'if :;' 'then @; fi'",
                                    "trap '@' EXIT",
                                    "for a in b; do timeout -s 9 5 env A=$a @; done",
                                    "for a in .; do find $a -maxdepth 0 -exec @ \\; ; done",
                                    "for a in b; do command -v bash; ~/bin/@; done",
                                    "echo b | while read -r a; do echo $a | xargs -n 1 @; done"};

static const char *fill(const char *form, const char *command)
{
    const char *mark = strchr(form, '@');
    return fmt("%.*s%s%s", (int)(mark - form), form, command, mark + 1);
}

TEST(a_deny_rule_looks_inside_whatever_the_real_bash_runs)
{
    put_program("~/bin/drop", "#!/bin/sh\necho \"$1\" > ~/ran\n");
    add_to_path("~/bin");
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        put("~/ran", "");
        put("~/form", fill(forms[i], "drop -f x"));
        assert_string_equal(on_host("bash ~/form >/dev/null || true; cat ~/form ~/ran"),
                            fmt("%s-f\n", get("~/form")));
        expect_commands(denying, "deny", ARGS(fill(forms[i], "drop -f x")));
        expect_commands(denying, "allow", ARGS(fill(forms[i], "drop -n x")));
    }
    expect_commands(
        "'mode': 'auto', 'permissions': {'deny': ['Bash(rm *)', 'Bash(*--force*)']}", "allow",
        ARGS("for rm in a; do echo $rm; done", "case a in\nrm) :;; esac", "echo $(date)",
             "bash build.sh \"$A\" \"it's\"", "bash --version", "sh < build.sh", ". ./env"));
}

TEST(a_command_that_cannot_be_known_asks_while_there_is_a_deny_rule)
{
    expect_commands(denying, "ask",
                    ARGS("for c in a; do $c; done", "$(echo drop) -f", "`echo drop` -f", "dro? -f",
                         "{drop,-f}", "$'drop' -f", "f() { \"$@\"; }; f drop", "sudo -u a $C",
                         "timeout 5 $C", "find . -exec $C {} +", "eval \"$(cat a)\"",
                         "sh -c \"$C\"", "cat a | sh", "cat a | bash -s b", "bash <(cat a)",
                         ". <(cat a)", "sh < <(cat a)", "git $(echo push)", "git \"`echo push`\"",
                         "for a in -f; do env /bin/drop $a; done", "git -C . `echo push`",
                         "git -c alias.p=push p", "echo ${a@P}", "coproc a { b; }", "echo 'open",
                         "case a in\nb", "[[ a\nb", "a )", "eval eval eval eval eval a"));
}

TEST(an_expansion_asks_only_where_it_could_well_be_the_denied_command)
{
    expect_commands(denying, "allow",
                    ARGS("for f in *.tmp; do drop \"$f\"; done", "d=$(mktemp -d); drop $d/x",
                         "drop $(git ls-files -o)", "v=log; git $v", "$HOME/bin/tool -f",
                         "\"$(git rev-parse --show-toplevel)/run.sh\"", "$(npm bin)/jest"));
    expect_commands(denying, "ask",
                    ARGS("o=-f; drop $o x", "v='push -q'; git -C . $v", "drop $(echo -f)",
                         "$(echo /bin/drop) -f", "${a:-/bin/drop} -f", "/bin/$a -f",
                         "$A/git $(cat verb)"));
    expect_commands(denying, "deny", ARGS("$HOME/bin/drop -f x", "\"$(pwd)/git\" push"));
}

TEST(a_deny_rule_sees_past_the_options_of_git_but_an_allow_rule_does_not)
{
    expect_commands(denying, "deny",
                    ARGS("git -C a push", "git -c a=b push -f", "git --no-pager -C 'a b' -p push",
                         "git --git-dir a --work-tree=b push", "env /usr/bin/git -C \"$A\" push"));
    expect_commands(denying, "allow",
                    ARGS("git -C push log", "git log push", "git -C", "git --version",
                         "for a in *; do git -C \"$a\" status; done"));
    expect_commands(allowing, "ask", ARGS("git -c core.fsmonitor=a status"));
}

TEST(a_deny_rule_catches_each_spelling_that_it_would_allow)
{
    static const char rules[] =
        "'mode': 'auto', 'permissions': {'deny': ['Bash(rm `a b`)', 'Bash(A=1 make)']}";
    expect_commands(rules, "deny",
                    ARGS("rm 'a b'", "rm \"a b\"", "rm a\\ b", "env /bin/rm  'a b'", "A=1  make",
                         "A='1' make"));
    expect_commands(rules, "allow", ARGS("rm a b", "A=2 make", "A=/rm 'a b'"));
}

static const char *allow(const char *const *patterns)
{
    AUTO(strings) rules = {0};
    for (; *patterns; patterns++)
        strings_format(&rules, "'Bash(%s)'", *patterns);
    return fmt("'permissions': {'allow': [%s]}", keep(strings_join(&rules, ", ")));
}

TEST(everyday_lines_do_not_ask)
{
    expect_commands(
        allow(ARGS("make *", "tail:*", "pytest tests/*.py", "git log:*", "echo:*", "npm run test:*",
                   "CI=* cargo *", "./scripts/*", "printf *", "[ *", "export:*", "set -e", "cd *",
                   "git commit -m `:*", "source .venv/bin/activate", "~/bin/tool *", "grep *")),
        "allow",
        ARGS("make test 2>&1 | tail", "make >/dev/null 2>&1", "make &>/dev/null; echo $?",
             "echo no >&2", "git log HEAD@{2}..HEAD@{1}", "echo no >/dev/stderr",
             "pytest tests/*.py", "pytest tests/{a,b}.py",
             "git log --format='%h $x' HEAD~3 @{u}.. -- \"$PWD/a b\"", "npm run test:unit -- -w",
             "CI=1 cargo test", "./scripts/ci/run.sh -v", "printf '%s\\n' \"$HOME\" *.c",
             "[ -f a ] && echo {1..3}", "export CI=1; set -e; cd src && make -j4",
             "git commit -m 'a b' -q", "source .venv/bin/activate && make", "~/bin/tool ~/a",
             "grep -E \"^a$|b$\" src/*.[ch] <in", "make \\\n  all"));
}

TEST(no_redirection_turns_a_file_into_the_output)
{
    expect_commands(allowing, "ask",
                    ARGS("echo X 1<f >/dev/stdout", "echo X 2<f 2>/dev/stderr",
                         "echo X <f >&0 >/dev/stdout", "echo X 3<f 1<&3 >/dev/stdout",
                         "echo X 1\\\n<f >/dev/stdout", "echo X <f >/dev/stdin", "ls 2>&-"));
    const char *rules = allow(ARGS("ls * >> log", "psql < a.sql", "cat > */out"));
    expect_commands(rules, "allow", ARGS("ls a >>log 2>&1", "psql <a.sql", "cat > a/out"));
    expect_commands(rules, "ask",
                    ARGS("ls > log >> log", "ls a >> log 2>/dev/stdout", "psql", "psql < b.sql",
                         "psql < a.sql <<< drop", "cat > ../out"));
}

TEST(an_expansion_cannot_become_what_no_rule_allows)
{
    expect_commands(
        allow(ARGS("echo *", "printf *", "test *", "export *", "let *", "hash *")), "ask",
        ARGS("echo -v; printf \"$_\" a b", "printf * a", "printf {-v,a} b", "test *",
             "printf %n PATH", "test -v 'a[_]'", "echo {$,}{_@P}", "echo ${_}",
             "echo {Z..a}'$(ls)'", "echo $BASH_COMMAND", "export PATH=.", "export RANDOM=_",
             "export -n a", "let _", "hash -p ./x echo", fmt("echo %0140000d", 0)));
    const char *rules = "'permissions': {'allow': ['Bash(git *)'], 'deny': ['Bash(git push -f*)']}";
    expect_commands(rules, "ask", ARGS("git push -{f,q}", "git push -?", "git $X push -f"));
    expect_commands(rules, "allow", ARGS("git add *.c", "git push origin \"$BRANCH\""));
}

TEST(a_rule_is_matched_word_by_word)
{
    expect_commands(allow(ARGS("pytest*", "ls:*", "g++:*", "./scripts/*", "CI=* make", "*.sh",
                               "git * --dry-run", "for *", "do:*", "say `*`")),
                    "ask",
                    ARGS("pytest=1 touch x", "pytest\\\n=1 touch x", "pytest/../x", "ls:/../x",
                         "ls:x", "g++x", "./scripts/../x", "CI=1 touch make", "CI=1 PATH=. make",
                         "rm a.sh", "git push <<< --dry-run", "git push a\\ --dry-run", "rm x",
                         "say 'a' 'b'", "say *"));
}

TEST(an_exact_rule_tells_text_from_an_expansion)
{
    const char *rules = allow(
        ARGS("drop `\\\\*.log`", "drop `$A`", "drop `~`", "wipe \\\\*.o", "wipe \\\"$AB\\\"/x"));
    expect_commands(
        rules, "allow",
        ARGS("drop '*.log'", "drop \"*.log\" 2>&1", "drop \\$A; wipe *.o", "wipe \"$AB/x\""));
    expect_commands(rules, "ask",
                    ARGS("drop *.log", "drop $A", "drop \"$A\"", "drop ~", "wipe a.o", "wipe $AB/x",
                         "wipe \"$A\"B/x"));
}

TEST(the_lexer_gives_words_and_redirections)
{
    AUTO(shell_line) line = {0};
    shell_lex("A=1 cp 'a b' \"c\"d $e 2> log <<E\nbody\nE\n", &line);
    const struct shell_command *command = &line.commands[0];
    assert_null(line.doubt);
    assert_int_equal(command->assignment_count, 1);
    assert_string_equal(command->words[2].text, "a b");
    assert_string_equal(command->words[3].text, "cd");
    assert_true(command->words[4].expands);
    assert_int_equal(command->redirections[0].kind, SHELL_WRITES_FILE);
    assert_string_equal(command->redirections[1].target.text, "body\n");
}

static const char *offered(const char *command)
{
    AUTO(shell_line) line = {0};
    AUTO(strings) allowed = {0};
    AUTO(strings) patterns = {0};
    strings_add(&allowed, "ls *");
    shell_lex(command, &line);
    prefix_suggest(command, &line, &allowed, &patterns);
    return keep(strings_join(&patterns, " + "));
}

TEST(always_offers_a_prefix_for_each_command_that_lacks_a_rule)
{
    static const char *const cases[][2] = {
        {"pytest -q tests/a.py", "pytest *"},
        {".venv/bin/pytest", ".venv/bin/pytest *"},
        {"git diff HEAD~1", "git diff *"},
        {"./gradlew test --info", "./gradlew test *"},
        {"npm run test:unit -- -w", "npm run test:unit *"},
        {"uv run pytest -x", "uv run pytest *"},
        {"ls; cd a && cargo test 2>&1 | tail -3; cd b", "cd * + cargo test * + tail *"},
        {"rm *.o && make test", "rm \\*.o + make test *"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(offered(cases[i][0]), cases[i][1]);
}

TEST(always_offers_no_prefix_of_what_runs_or_destroys_its_arguments)
{
    static const char *const exact[] = {"python3 a.py",
                                        "python3.12 -m pytest",
                                        "bash test",
                                        "sh -c ls",
                                        "node test",
                                        "env pytest",
                                        "timeout 5 pytest",
                                        "sudo make test",
                                        "xargs cat",
                                        "npx jest",
                                        "uv run python a.py",
                                        "yarn run sh",
                                        "find . -name a",
                                        "sed -n 1p a",
                                        "awk 1",
                                        "docker run a",
                                        "git push",
                                        "git -C a diff",
                                        "git rebase main",
                                        "rm -r build",
                                        "unheard-of test",
                                        "A=1 pytest",
                                        "pytest > log",
                                        "echo $(date)",
                                        "cat a; head a; tail a; wc a; du a; df a"};
    for (size_t i = 0; i < COUNT_OF(exact); i++)
        assert_string_equal(offered(exact[i]), exact[i]);
}

TEST(confined_mode_runs_only_what_a_real_boundary_holds)
{
    static const char *const gaps[] = {"'sandbox': false", "'sandbox_backend': 'gate'",
                                       "'sandbox_backend': 'kubernetes'", "'sandbox_network': true",
                                       "'sandbox_socket_allow': ['/s']"};
    struct permission_request server = {"mcp__a__b", ACTION_RUN, .server = "a", .server_tool = "b"};
    const char *mode = "'mode': 'confined'";
    expect_commands(mode, "allow", ARGS("$CMD x", "echo $(date) > a"));
    expect_commands(fmt("%s, 'sandbox_network_allow': ['a.test']", mode), "allow", ARGS("ls"));
    assert_string_equal(judge(mode, server), "ask");
    server.server_is_confined = true;
    assert_string_equal(judge(mode, server), "allow");
    assert_string_equal(judge(mode, (struct permission_request){"Bash", ACTION_RUN, .command = "ls",
                                                                .outside_reason = "a"}),
                        "ask");
    assert_string_equal(file_verdict(mode, "Write", ".git/config", ZONE_PROTECTED), "ask");
    for (size_t i = 0; i < COUNT_OF(gaps); i++) {
        const char *settings = fmt("%s, %s", mode, gaps[i]);
        expect_commands(settings, "ask", ARGS("ls"));
        assert_string_equal(judge(settings, server), "ask");
        assert_string_equal(file_verdict(settings, "Write", "a", ZONE_PROJECT), "allow");
    }
    const struct permission_request python = {"Python", ACTION_RUN, .code = "1"};
    assert_string_equal(judge(mode, python), "deny");
    assert_string_equal(judge(fmt("%s, %s", mode, gaps[0]), python), "ask");
}

TEST(the_modes)
{
    static const char *const expected[][4] = {{"plan", "allow", "deny", "deny"},
                                              {"default", "allow", "ask", "ask"},
                                              {"acceptEdits", "allow", "allow", "ask"},
                                              {"confined", "allow", "allow", "allow"},
                                              {"auto", "allow", "allow", "allow"}};
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        const char *settings = fmt("'mode': '%s'", expected[i][0]);
        assert_string_equal(file_verdict(settings, "Read", "a", ZONE_PROJECT), expected[i][1]);
        assert_string_equal(file_verdict(settings, "Write", "a", ZONE_PROJECT), expected[i][2]);
        expect_commands(settings, expected[i][3], ARGS("ls *[a]"));
    }
}

TEST(deny_comes_before_plan_before_ask_before_allow)
{
    expect_commands("'permissions': {'allow': ['Bash'], 'ask': ['Bash(git push:*)']}", "ask",
                    ARGS("ls && git push -f"));
    expect_commands("'mode': 'plan', 'permissions': {'allow': ['Bash'], 'ask': ['Bash']}", "deny",
                    ARGS("ls"));
    expect_commands("'permissions': {'ask': ['Bash'], 'deny': ['Bash(ls)']}", "deny", ARGS("ls"));
}

TEST(outside_and_protected_paths_always_ask_while_the_sandbox_is_on)
{
    const char *rules = "'permissions': {'allow': ['Edit', 'Read', 'ExternalDirectory(~/shared)']}";
    assert_string_equal(
        file_verdict(fmt("'mode': 'auto', %s", rules), "Read", "~/shared/a", ZONE_OUTSIDE), "ask");
    assert_string_equal(
        file_verdict(fmt("'mode': 'auto', %s", rules), "Edit", ".git/config", ZONE_PROTECTED),
        "ask");
    assert_string_equal(
        file_verdict(fmt("'sandbox': false, %s", rules), "Read", "~/shared/a", ZONE_OUTSIDE),
        "allow");
    assert_string_equal(
        file_verdict(fmt("'sandbox': false, %s", rules), "Read", "~/other", ZONE_OUTSIDE), "ask");
    assert_string_equal(
        file_verdict("'sandbox': false, 'mode': 'auto'", "Write", "~/other", ZONE_OUTSIDE),
        "allow");
    assert_string_equal(file_verdict("'mode': 'plan'", "Read", "~/other", ZONE_OUTSIDE), "deny");
}

TEST(path_rules_read_as_in_both_dialects)
{
    static const char *const cases[][3] = {
        {".env", "a/b/.env", "deny"},     {"./.env", "a/.env", "allow"},
        {"./.env", ".env", "deny"},       {"*.pem", "a/k.pem", "deny"},
        {"/keys", "keys/a", "deny"},      {"keys/", "x/keys/a", "deny"},
        {"src/*.c", "src/a/b.c", "deny"}, {"src/**", "lib/a", "allow"},
        {"~/code/**", "a", "deny"},       {"//**/project/a", "a", "deny"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *settings = fmt("'permissions': {'deny': ['Read(%s)']}", cases[i][0]);
        assert_string_equal(file_verdict(settings, "Grep", cases[i][1], ZONE_PROJECT), cases[i][2]);
    }
    const char *grant = "'permissions': {'allow': ['Edit(src/*.c)']}";
    assert_string_equal(file_verdict(grant, "Write", "src/a.c", ZONE_PROJECT), "allow");
    assert_string_equal(file_verdict(grant, "Write", "src/a/b.c", ZONE_PROJECT), "ask");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(an_allow_rule_covers_lines_made_only_of_its_commands),
        CASE(one_other_command_anywhere_in_the_line_asks),
        CASE(what_is_not_understood_asks),
        CASE(an_allow_rule_does_not_cover_a_redirection_into_a_file),
        CASE(a_deny_rule_needs_only_one_command_and_sees_through_wrappers),
        CASE(a_deny_rule_looks_inside_whatever_the_real_bash_runs),
        CASE(a_command_that_cannot_be_known_asks_while_there_is_a_deny_rule),
        CASE(an_expansion_asks_only_where_it_could_well_be_the_denied_command),
        CASE(a_deny_rule_sees_past_the_options_of_git_but_an_allow_rule_does_not),
        CASE(a_deny_rule_catches_each_spelling_that_it_would_allow),
        CASE(everyday_lines_do_not_ask),
        CASE(no_redirection_turns_a_file_into_the_output),
        CASE(an_expansion_cannot_become_what_no_rule_allows),
        CASE(a_rule_is_matched_word_by_word),
        CASE(an_exact_rule_tells_text_from_an_expansion),
        CASE(the_lexer_gives_words_and_redirections),
        CASE(always_offers_a_prefix_for_each_command_that_lacks_a_rule),
        CASE(always_offers_no_prefix_of_what_runs_or_destroys_its_arguments),
        CASE(confined_mode_runs_only_what_a_real_boundary_holds),
        CASE(the_modes),
        CASE(deny_comes_before_plan_before_ask_before_allow),
        CASE(outside_and_protected_paths_always_ask_while_the_sandbox_is_on),
        CASE(path_rules_read_as_in_both_dialects),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
