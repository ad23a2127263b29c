/* What dgc starts outside the sandbox, in a project that commands could write. */
#include "sandbox/unconfined.h"

#include "base/variables.h"
#include "sandbox/approvals.h"
#include "sandbox/roots_edit.h"
#include "tests/support/process.h"

#define SCRIPT "#!/bin/sh\n"
#define REFUSAL "a command may have written"

static struct host make_host(void)
{
    struct host host = {.home = xstrdup(scene.home),
                        .state = xstrdup(at("~/.dgc")),
                        .directory = xstrdup(scene.project),
                        .project = xstrdup(scene.project)};
    strings_extend(&host.environment, &scene.environment);
    return host;
}

/* The file system's clock is coarse, so this waits until it has passed the record's. */
static void record(const char *path)
{
    AUTO(host) host = make_host();
    assert_true(roots_add(&host, ROOT_PROJECT, at(path), NULL));
    await("touch ~/tick; test ~/tick -nt ~/.dgc/roots");
}

/* Returns the refusal, or else the program and a line for each variable. */
static const char *prepare(enum unconfined_origin origin, const char *const *words)
{
    AUTO(host) host = make_host();
    AUTO(strings) argv = {0};
    AUTO(unconfined) start = {0};
    AUTO(error) error = {0};
    for (; *words; words++)
        strings_add(&argv, *words);
    const struct policy off = {0};
    const struct unconfined_spec spec = {&host, &off, origin, .argv = argv.items};
    if (!unconfined_prepare(&start, &spec, &error))
        return fmt("%s", error.message);
    return fmt("%s\n%s\n", start.argv.items[0], keep(strings_join(&start.environment, "\n")));
}

static const char *line(enum unconfined_origin origin, const char *text)
{
    return prepare(origin, ARGS("/bin/sh", "-c", text));
}

TEST(without_a_record_nothing_changes)
{
    put_program("bin/tool", SCRIPT);
    set_variable("PATH", "bin::/usr/bin");
    const char *start = prepare(UNCONFINED_SETTING, ARGS("tool"));
    assert_has(start, at("bin/tool"));
    assert_has(start, "PATH=bin::/usr/bin\n");
    assert_has(prepare(UNCONFINED_TOOL, ARGS("tool")), "other than where commands can write");
}

TEST(variables_lose_what_leads_to_any_root)
{
    put("~/other/bin/x", "");
    put("~/other/old.conf", "");
    record(scene.project);
    record("~/other");
    put("rc", "");
    on_host("ln -s ~/other/bin ~/link; ln -s /usr/bin through");
    set_variable("PATH", fmt(":.:bin:%s:%s:/usr/bin", at("~/link"), at("through")));
    set_variable("PYTHONPATH", fmt("%s:/opt", scene.project));
    set_variable("VIRTUAL_ENV", at("~/other"));
    set_variable("BASH_ENV", "rc");
    set_variable("NODE_OPTIONS", "--require helper");
    set_variable("ENV", "production");
    set_variable("SOME_HOME", at("~/other/bin"));
    set_variable("OUTPUT", at("~/other/bin"));
    set_variable("OLD_CONFIG", at("~/other/old.conf"));
    set_variable("NEW_CONFIG", at("rc"));
    const char *start = line(UNCONFINED_APPROVED, "ls $OUTPUT");
    for (const char *const *kept = ARGS("\nPATH=/usr/bin\n", "PYTHONPATH=/opt\n", "ENV=production",
                                        "OUTPUT=", "old.conf", "NEW_CONFIG=/dev/null");
         *kept; kept++)
        assert_has(start, *kept);
    for (const char *const *gone = ARGS("VIRTUAL_ENV", "BASH_ENV", "NODE_OPTIONS", "SOME_HOME");
         *gone; gone++)
        assert_lacks(start, *gone);
}

TEST(each_way_to_a_file_is_followed_once_it_has_changed)
{
    put_program("~/bin/direct", fmt("#!%s\n", at("tool")));
    put_program("~/bin/nested", fmt("#!%s\n", at("~/bin/direct")));
    put_program("~/bin/by-env", "#!/usr/bin/env linked\n");
    put_program("~/bin/split", "#!/usr/bin/env -S A=1 linked -x\n");
    put_program("~/bin/wrapper", SCRIPT "cd sub && exec ../tool\n");
    for (const char *const *name = ARGS("node", "npx", "make", "python3"); *name; name++)
        put_program(fmt("~/bin/%s", *name), SCRIPT);
    put_program("~/bin/bare", "./tool\n");
    put_program("~/shims/ruby", SCRIPT);
    put_program("tool", SCRIPT);
    on_host("mkdir sub; touch sub/server.py x.js; ln -s $PWD/tool ~/bin/linked");
    add_to_path(at("~/bin"));
    record(scene.project);
    const char *const lines[] = {"./tool",
                                 "$PWD/tool",
                                 "linked",
                                 "direct",
                                 "nested",
                                 "by-env",
                                 "split",
                                 "wrapper",
                                 "bare",
                                 "pushd sub; ../tool",
                                 "timeout 5 env -u X -C sub ../tool",
                                 "sh tool",
                                 "sh < tool",
                                 ". ./tool",
                                 "python3 -u sub/server.py",
                                 "python3 -m sub.server",
                                 "python3 -c pass",
                                 "PYTHONPATH=sub direct",
                                 "node ./x",
                                 "npx -y server@1",
                                 "~/shims/ruby",
                                 "make"};
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        assert_lacks(line(UNCONFINED_HOOK, lines[i]), REFUSAL);
    on_host("echo : >> tool; mkdir -p node_modules/server; "
            "touch sub/json.py node_modules/server/index.js Makefile .tool-versions");
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        assert_has(fmt("%s: %s", lines[i], line(UNCONFINED_HOOK, lines[i])), REFUSAL);
    assert_lacks(line(UNCONFINED_HOOK, "cat sub/json.py"), REFUSAL);
    assert_has(line(UNCONFINED_SETTING, "cat sub/json.py"), REFUSAL);
    assert_lacks(line(UNCONFINED_APPROVED, "./tool; python3 sub/server.py; make"), REFUSAL);
    assert_has(line(UNCONFINED_APPROVED, "linked"), REFUSAL);
    assert_has(line(UNCONFINED_APPROVED, "direct"), REFUSAL);
    assert_has(prepare(UNCONFINED_TOOL, ARGS("nested")), REFUSAL);
}

static const char *script_gives(enum unconfined_origin origin, const char *text)
{
    const char *script = put_program("~/bin/hook", fmt(SCRIPT "%s\n", text));
    return fmt("%s: %s", text, prepare(origin, ARGS(script)));
}

TEST(a_computed_name_stands_for_every_file_that_its_text_points_to)
{
    static const char *const scripts[] = {
        "for f in h/*; do $f; done",
        "for formatter in h/*; do $formatter; done",
        "if true; then for f in x h/a.txt; do . \"$f\"; done; fi",
        "for d in g h; do \"$d/a.txt\"; done",
        "for f in $(ls h); do sh h/$f; done",
        "h/*",
        "cd h; for f in *; do . $f; done",
        "\"$PWD/h/$1\"",
        "f=$(find h -type f); exec $f",
        "local f=h/a.txt; $f",
        "run='sh h/a.txt'; $run",
        "${TOOL:-h/a.txt}",
        "FLAGS+=-v sh h/a.txt",
        "f=h; f+=/a.txt; sh $f",
        "tools[0]=h/a.txt; ${tools[0]}",
        "\"$(git rev-parse --show-toplevel)/h/a.txt\"",
        "eval \"$(cat h/a.txt)\"",
        "sh -c \"`cat h/a.txt`\"",
        "sh -c '. \"$1\"' name h/a.txt",
        "cat h/a.txt | grep . | sh",
        "cat h/a.txt | python3 -",
        ". <(cat h/a.txt)",
        "ls h/* | while read -r f; do $f; done",
        "while read f; do $f; done < h/a.txt",
        "find h -type f -exec {} ';'",
        "find h | xargs -n1 sh",
        "run-parts h",
        "perl h/$1",
        "awk -f h/a.txt",
        "sed -nf h/a.txt",
        "make --file=h/a.txt",
        "bash --rcfile h/a.txt -ic true",
    };
    put("h/a.txt", "");
    record(scene.project);
    for (size_t i = 0; i < COUNT_OF(scripts); i++)
        assert_lacks(script_gives(UNCONFINED_HOOK, scripts[i]), REFUSAL);
    put("h/a.txt", "changed");
    for (size_t i = 0; i < COUNT_OF(scripts); i++)
        assert_has(script_gives(UNCONFINED_HOOK, scripts[i]), REFUSAL);
    AUTO(buffer) doubling = {0};
    for (int i = 0; i < 64; i++)
        buffer_add_text(&doubling, "a+=x$a\n");
    assert_has(script_gives(UNCONFINED_HOOK, buffer_text(&doubling)), "a grows over");
}

TEST(ordinary_scripts_start_in_a_project_that_has_changed)
{
    static const char *const scripts[] = {
        "exec \"$@\"",
        "file=$(jq -r .tool_input.file_path); \"${FORMAT:-prettier}\" --write \"$file\"",
        "for f in src/*.c; do clang-format -i \"$f\"; done",
        "files+=(src/*.c); flags+=' -i'; seen[0]=yes",
        "case $1 in\n*.c) echo c;;\nsrc/*|*/*) echo deep;;\n*) echo other;;\nesac",
        "f=src/a.c; if [[ $f == src/* && $f != x ]]; then echo $f; fi; [ -f $f ]",
        "here=$(cd \"$(dirname \"$0\")\" && pwd); . \"$here/lib.sh\"; exec \"$here/node\" x",
        "eval \"$(pyenv init -)\"; \"$(command -v test)\" -d src",
        "git ls-files src | xargs grep -n TODO | awk '{print $1}' | sed -n 1p",
        "find src -name '*.c' -exec wc -l {} +",
        "ls src | while read f; do echo \"$f\"; done; tail -f notes.txt",
        "cat notes.txt | perl -ne 'print if /.*/'",
        "awk -f ~/count.awk notes.txt",
        "bash -lc true",
        "case $1 in (-*=*) x=${1#*=};; (*) x=;; esac; eval \"echo $x *\"",
        "files=(src/*.c); echo ${files[*]}",
        "python3.12 - <<END\nprint($1 * 2, open('notes.txt'))\nEND",
    };
    put_program("~/bin/python3.12", SCRIPT);
    add_to_path(at("~/bin"));
    record(scene.project);
    on_host("mkdir src init test node; touch src/a.c init/a test/a node/a lib.sh notes.txt");
    for (size_t i = 0; i < COUNT_OF(scripts); i++) {
        assert_has(script_gives(UNCONFINED_HOOK, scripts[i]), "\nPATH=");
        assert_has(script_gives(UNCONFINED_SETTING, scripts[i]), "\nPATH=");
    }
}

TEST(a_shells_startup_files_are_followed)
{
    put("~/.profile", "for f in ~/.profile.d/*; do . $f; done\n");
    put("~/.profile.d/path", fmt("PATH=%s:$PATH\n", at("bin")));
    put("~/.bashrc", ". .venv/bin/activate\n");
    put("~/.zshenv", ". ./env\n");
    record(scene.project);
    static const char *const lines[] = {"sh -lc true", "bash --login -c true", "bash -ic true",
                                        "zsh -c true"};
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        assert_lacks(line(UNCONFINED_SETTING, lines[i]), REFUSAL);
    on_host("mkdir -p bin .venv/bin; touch bin/ls .venv/bin/activate env");
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        assert_has(line(UNCONFINED_SETTING, lines[i]), REFUSAL);
        assert_has(line(UNCONFINED_APPROVED, lines[i]), REFUSAL);
    }
    assert_lacks(line(UNCONFINED_SETTING, "bash -c true"), REFUSAL);
}

TEST(a_recent_python_leaves_the_working_directory_out)
{
    put_program("~/bin/python3.12", SCRIPT);
    record(scene.project);
    put("json.py", "");
    assert_has(line(UNCONFINED_SETTING, "~/bin/python3.12 -m installed"), "PYTHONSAFEPATH=1");
    assert_has(line(UNCONFINED_SETTING, "~/bin/python3.12 -m json"), REFUSAL);
    assert_has(line(UNCONFINED_APPROVED, "~/bin/python3.12 -W ignore -m json"), REFUSAL);
    assert_has(line(UNCONFINED_HOOK, "~/bin/python3.12 <<< pass"), "PYTHONSAFEPATH=1");
    assert_has(line(UNCONFINED_HOOK, "~/bin/python3.12 -Em installed"), REFUSAL);
    assert_has(line(UNCONFINED_HOOK, "env -i ~/bin/python3.12 -c pass"), REFUSAL);
}

TEST(an_environment_is_the_users_until_any_of_it_changes)
{
    put(".venv/pyvenv.cfg", "");
    put(".venv/lib/module.py", "");
    put_program(".venv/bin/both", SCRIPT);
    put_program(".venv/bin/only", SCRIPT);
    put_program("~/bin/both", SCRIPT);
    set_variable("PATH", fmt("%s:%s:/usr/bin:/bin", at(".venv/bin"), at("~/bin")));
    record(scene.project);
    assert_has(prepare(UNCONFINED_SETTING, ARGS("both")), at(".venv/bin/both"));
    assert_has(line(UNCONFINED_HOOK, "only"), fmt(":/bin:%s\n", at(".venv/bin")));
    put(".venv/lib/start.pth", "");
    assert_has(prepare(UNCONFINED_SETTING, ARGS("both")), at("~/bin/both"));
    assert_has(prepare(UNCONFINED_SETTING, ARGS("only")), REFUSAL);
    assert_has(line(UNCONFINED_HOOK, "only"), REFUSAL);
    assert_lacks(line(UNCONFINED_APPROVED, "only"), ".venv");
}

static const char *request_in(const char *refusal)
{
    assert_has(refusal, "/sandbox approve ");
    return fmt("%.8s", strstr(refusal, "approve ") + strlen("approve "));
}

TEST(an_editable_install_leads_from_an_environment_elsewhere_into_the_project)
{
    const char *server = put_program("~/env/bin/server", SCRIPT);
    put("~/env/pyvenv.cfg", "");
    put("~/env/lib/python3.12/site-packages/one.pth", fmt("%s\n", at("src")));
    put("~/env/lib/python3.12/site-packages/__editable___two_finder.py",
        fmt("MAPPING = {'two': '%s'}\n", at("two")));
    put("src/one.py", "");
    put("two.py", "");
    record(scene.project);
    put("unrelated.py", "");
    assert_lacks(prepare(UNCONFINED_SETTING, ARGS(server)), REFUSAL);
    put("two.py", "changed");
    assert_has(prepare(UNCONFINED_SETTING, ARGS(server)), at("two.py"));
    put("src/one.py", "changed");
    assert_has(prepare(UNCONFINED_SETTING, ARGS(server)), at("src/one.py"));
}

TEST(an_approval_covers_one_content)
{
    AUTO(host) host = make_host();
    record(scene.project);
    put_program("tool", SCRIPT "one");
    const char *stale = request_in(prepare(UNCONFINED_SETTING, ARGS("./tool")));
    put_program("tool", SCRIPT "two");
    const char *request = request_in(prepare(UNCONFINED_SETTING, ARGS("./tool")));
    assert_false(approvals_grant(&host, stale, NULL));
    assert_true(approvals_grant(&host, request, NULL));
    put_program("tool", SCRIPT "two");
    assert_has(prepare(UNCONFINED_SETTING, ARGS("./tool")), "PATH=");
    put_program("tool", SCRIPT "three");
    assert_has(prepare(UNCONFINED_SETTING, ARGS("./tool")), REFUSAL);
    put("~/.dgc/programs.json", "{\"version\": 2}");
    assert_has(prepare(UNCONFINED_SETTING, ARGS("./tool")), "from a later dgc");
    assert_string_equal(get("~/.dgc/programs.json"), "{\"version\": 2}");
}

TEST(what_cannot_be_examined_is_refused)
{
    record(scene.project);
    assert_has(line(UNCONFINED_HOOK, on_host("yes nice | head -n 40 | xargs")), "32 levels");
    put("~/.dgc/roots", "damaged");
    assert_has(line(UNCONFINED_HOOK, "true"), "is damaged");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(without_a_record_nothing_changes),
        CASE(variables_lose_what_leads_to_any_root),
        CASE(each_way_to_a_file_is_followed_once_it_has_changed),
        CASE(a_computed_name_stands_for_every_file_that_its_text_points_to),
        CASE(ordinary_scripts_start_in_a_project_that_has_changed),
        CASE(a_shells_startup_files_are_followed),
        CASE(a_recent_python_leaves_the_working_directory_out),
        CASE(an_environment_is_the_users_until_any_of_it_changes),
        CASE(an_editable_install_leads_from_an_environment_elsewhere_into_the_project),
        CASE(an_approval_covers_one_content),
        CASE(what_cannot_be_examined_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
