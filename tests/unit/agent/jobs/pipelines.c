/* A rewritten script does what the plain one does, except where a reader has left. */
#include "agent/jobs/pipelines.h"
#include "base/text.h"
#include "tests/support/process.h"

static struct outcome run(const char *script)
{
    return finish(start(ARGS("/bin/bash", "-o", "pipefail", "-c", script)));
}

static const char *rewritten(const char *script)
{
    return keep(pipelines_excuse_writers(script));
}

static void assert_unchanged(const char *script)
{
    struct outcome plain = run(script);
    struct outcome outcome = run(rewritten(script));
    assert_string_equal(fmt("%s: %d %s", script, outcome.status, outcome.all),
                        fmt("%s: %d %s", script, plain.status, plain.all));
}

TEST(a_writer_whose_reader_has_left_is_excused_wherever_it_stands)
{
    static const char *const scripts[] = {
        "yes | head -1",
        "true && yes|head -1 && true",
        "set -e; yes | head -1; true",
        "yes | cat |\n # why\n cat |& head -1",
        "A=1 2>&1 yes | head -1",
        "while :; do echo y; done | head -1",
        "{ yes; } | (head -1)",
        "(yes | head -1)",
        "if yes | grep -q y; then echo y; else false; fi",
        "! ! yes | head -1",
        "for i in 1; do yes | head -1; done",
        "for ((i = 0; i < (1 | 1); i++)); do yes | head -1; done",
        "f() { yes | head -1; }; f",
        "x=\"$(yes | head -1)\" && echo $x",
        "case b in a | b) yes | head -1 ;; (c | d) ;; esac",
        "[[ a =~ (a|b) ]] && a=(1 2) && yes | head -1",
        "cat - /dev/zero <<E | head -1\ny\na | b\nE",
        ": <<E\n$(: | :)\nE\nyes | head -1",
        "(echo y; exit 120) | head -1",
        "set -euo pipefail; IFS=4; yes $(echo y) | head -$((1)) # why",
        "yes \\\n  | head -1 \\\n  && true",
        "yes 2>/dev/null | sh -c 'read a; echo $a'",
        "(case a in a) yes | head -1 ;; esac)",
        "source /dev/null; yes | head -1",
    };
    for (size_t i = 0; i < COUNT_OF(scripts); i++) {
        struct outcome outcome = run(rewritten(scripts[i]));
        assert_string_equal(fmt("%s: %d %s", scripts[i], outcome.status, outcome.out),
                            fmt("%s: 0 y\n", scripts[i]));
        assert_int_not_equal(run(scripts[i]).status, 0);
    }
}

TEST(every_other_script_behaves_as_before)
{
    static const char *const scripts[] = {
        "false | head",
        "false | head -0 && echo no",
        "yes | head -1 | false",
        "(exit 141) | tail -1",
        "(exit 120) | tee | sort",
        "true | (exit 141)",
        "false | yes | head -1",
        "(exit 3) | head; echo ${PIPESTATUS[@]}",
        "false; echo $? | head",
        "set -e; { false; echo no; } | head; echo no",
        "python3 -c 'print(1); exit(\"wrong\")' | head",
        "python3 -c 'exit(\"wrong\")' | true",
        "python3 -c 'exit(\"BrokenPipeError of a socket\")' | head",
        "python3 -c 'import os; os.write(2, b\"no line end\")' | head",
        "sleep 9 & jobs -p | xargs kill",
        "echo 'a | b' \"c | d\" e\\|f `echo g | head` $((1 | 2)) ${x:-h|i} # j | k",
        "echo a >| out; cat <(cat out | head) | head",
        "x=$(case a in a | b) echo c | head ;; esac); echo $x | head",
        "function f { echo a | head; }; f | head",
        "set -- 1; for x do echo $x | head; done | head",
        "shopt -s extglob\necho @(file.txt|none) | head",
        "((1)) | head; [[ a ]] | head; echo done | head; 'if' | head",
        "TIMEFORMAT=; time ! echo a | head",
        "echo a | while read -r x; do echo $x | head; done | head",
        "x=$(cat <<E | head\na\nE\n); echo \"$x\"",
        "echo \"$(cat <<'E' | head && echo b; echo c\n$a\nE\necho d)\"",
        "echo \"$(python3 - <<E | head\nprint(1)\nE\n)\"",
        "f() { cat <<E | head\na\nE\n}; export -f f; bash -c f",
        "set -eu; declare -ri e=1 l=2; echo $(python3 -c 'exit(\"a\")' | head)",
        "[[ $(echo ]] | head) && a =~ a|b ]] && echo a | head",
        "echo a(b) | head",
        "echo a | head \\",
        "if echo a | (cat) then echo b; fi",
        "f() { echo a; } | head; f",
        "set -x; { :; } 2>/dev/null | head",
        "set -e; f() { false; echo no; }; f | head; echo no",
        "echo 'f() { false; echo no; }; set -e' >lib; . ./lib; f | head; echo no",
        "echo $(set -e; false; echo no) | head",
        "trap 'echo $BASH_COMMAND' ERR; false | head",
        "set +o pipefail; false | head && true | false",
        "echo $BASH_SUBSHELL | head; sh -c 'echo $PPID' | head | grep -cx $$",
        "{ sh -c 'kill -SEGV $$' | head; } 2>err; echo $?; tr -d '0-9 ' <err",
        "sleep 9 | head & kill %1; wait; echo ended",
        "true | sh -c 'echo $$ >pid' & wait; [ $! = $(<pid) ]",
        "python3 -c 'import os; os.write(2, b\"a\\0b\\n\")' 2>err | head; od -c err",
        "true\nmissing \\\n a |\n cat\nmissing",
        "f() { yes | head -1; }; declare -f f",
        "| head",
        "",
    };
    for (size_t i = 0; i < COUNT_OF(scripts); i++)
        assert_unchanged(scripts[i]);
    const char *reprinted = "cat <(yes | head; cat <<E | head; echo a\nE\n)";
    assert_string_equal(rewritten(reprinted), reprinted);
}

static unsigned pick(unsigned *seed, size_t count)
{
    *seed = *seed * 1103515245 + 12345;
    return (*seed >> 16) % (unsigned)count;
}

/* In a shape, `@` stands for any script and `%` for a reader. Each reader takes all of its input,
 * so no writer is ever excused. */
static const char *const leaves[] = {"echo a | %",
                                     "false | %",
                                     "(exit 3)|%",
                                     "echo $? $LINENO | %",
                                     "echo b |& % | %",
                                     "echo c |\n\n %",
                                     "echo d \\\n | %",
                                     "echo 'e | f' | %",
                                     "v=$(echo g | %)",
                                     "echo $v ${#v}",
                                     "a=(1 2)",
                                     "false",
                                     "set -e",
                                     "set +o pipefail",
                                     "! echo h | %",
                                     "((1 | 2)) | %",
                                     "[[ a =~ a|b ]] | %",
                                     "missing 2>&1 | %",
                                     "echo `echo i | %`",
                                     "echo j | # k | l\n %",
                                     "v=$((1 | 2)) : | %",
                                     "cat <<<m | %",
                                     "{ % <<E | %\n$(echo n | %) |\nE\n}",
                                     "{ % <<'E' |\no |\nE\n%; }",
                                     "{ % <<E | % && echo p; echo q\nr\nE\n}"};
static const char *const shapes[] = {"@; @",
                                     "@\n@",
                                     "@ && @",
                                     "@ || @",
                                     "@ # a | b\n@",
                                     "( @ )",
                                     "{ @; } | %",
                                     "( @ ) 2>&1 | %",
                                     "if @; then @; else @; fi",
                                     "for i in 1 2; do @; done | %",
                                     "while @; do break; done",
                                     "case a in b | a) @ ;; esac",
                                     "case a in\n(b) ;;\n(a) @\nesac",
                                     "f$() { @; }; f$ | %",
                                     "echo \"$( @ )\" | %",
                                     "% < <( @ )",
                                     "{ @ & wait $!; }",
                                     "@; echo $?"};
static const char *const readers[] = {
    "sed s/^/x/", "grep -v a", "cat", "awk 1 2>&1", "{ cat; false; echo s; }", "(cat)"};

static const char *invent(unsigned *seed, unsigned depth)
{
    const char *shape =
        depth ? shapes[pick(seed, COUNT_OF(shapes))] : leaves[pick(seed, COUNT_OF(leaves))];
    const char *script = "";
    for (const char *at = shape; *at; at++) {
        const char *part = fmt("%c", *at);
        if (*at == '@')
            part = invent(seed, pick(seed, depth));
        else if (*at == '%')
            part = readers[pick(seed, COUNT_OF(readers))];
        else if (*at == '$' && at > shape && at[-1] == 'f')
            part = fmt("%u", depth);
        script = fmt("%s%s", script, part);
    }
    /* Bash 5.2 garbles these, so that a reader may leave early after all. */
    if (depth && text_holds_any(shape, ARGS("$( ", "<( ")) && strstr(script, "<<E"))
        return invent(seed, depth);
    return script;
}

TEST(invented_scripts_behave_as_before)
{
    enum {
        COUNT = 150
    };
    unsigned seed = 1;
    size_t changed = 0;
    for (size_t i = 0; i < COUNT; i++) {
        const char *script = fmt("exec 2>/dev/null </dev/null; %s", invent(&seed, 3));
        changed += !text_equal(script, rewritten(script));
        assert_unchanged(script);
    }
    assert_true(changed > COUNT / 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_writer_whose_reader_has_left_is_excused_wherever_it_stands),
        CASE(every_other_script_behaves_as_before),
        CASE(invented_scripts_behave_as_before),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
