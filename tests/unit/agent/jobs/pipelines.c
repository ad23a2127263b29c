/* A wrapped script does what the plain one does, except where a reader has left. */
#include "agent/jobs/pipelines.h"
#include "tests/support/process.h"

static struct outcome run(const char *script)
{
    return finish(start(ARGS("/bin/bash", "-o", "pipefail", "-c", script)));
}

static const char *wrapped(const char *script)
{
    return keep(pipelines_excuse_writers(script));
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
        "f() { yes | head -1; }; export -f f; bash -o pipefail -c f",
        "x=\"$(yes | head -1)\" && echo $x",
        "case b in a | b) yes | head -1 ;; (c | d) ;; esac",
        "[[ a =~ (a|b) ]] && a=(1 2) && yes | head -1",
        "cat - /dev/zero <<E | head -1\ny\na | b\nE",
        ": <<E\n$(: | :)\nE\nyes | head -1",
        "python3 -c 'while 1: print(\"y\")' | head -1",
        "python3 -uc 'while 1: print(\"y\")' | head -1 && true",
        "echo y | xargs yes | head -1",
    };
    for (size_t i = 0; i < COUNT_OF(scripts); i++) {
        struct outcome outcome = run(wrapped(scripts[i]));
        assert_string_equal(fmt("%s: %d %s", scripts[i], outcome.status, outcome.out),
                            fmt("%s: 0 y\n", scripts[i]));
        assert_int_not_equal(run(scripts[i]).status, 0);
    }
}

TEST(every_other_script_behaves_as_before)
{
    static const char *const scripts[] = {
        "false | cat",
        "false | head -0 && echo no",
        "yes | head -1 | false",
        "(exit 141) | cat",
        "(exit 120) | cat",
        "(exit 3) | cat; echo ${PIPESTATUS[@]}",
        "false; echo $? | cat",
        "set -e; { false; echo no; } | cat; echo no",
        "python3 -c 'print(1); exit(\"wrong\")' | cat",
        "python3 -c 'exit(\"wrong\")' | true",
        "python3 -c 'exit(\"BrokenPipeError of a socket\")' | cat",
        "python3 -c 'import os; os.write(2, b\"no line end\")' | cat",
        "sleep 9 & jobs -p | xargs kill",
        "echo 'a | b' \"c | d\" e\\|f `echo g | cat` $((1 | 2)) ${x:-h|i} # j | k",
        "echo a >| out; cat <(cat out | cat) | cat",
        "x=$(case a in a | b) echo c | cat ;; esac); echo $x | cat",
        "function f { echo a | cat; }; f | cat",
        "set -- 1; for x do echo $x | cat; done | cat",
        "shopt -s extglob\necho @(file.txt|none) | cat",
        "((1)) | cat; [[ a ]] | cat; echo done | cat; 'if' | cat",
        "TIMEFORMAT=; time ! echo a | cat",
        "echo a | while read -r x; do echo $x | cat; done | cat",
        "x=$(cat <<E | cat\na\nE\n); echo \"$x\"",
        "echo \"$(cat <<'E' | cat && echo b; echo c\n$a\nE\necho d)\"",
        "echo \"$(python3 - <<E | cat\nprint(1)\nE\n)\"",
        "f() { cat <<E | cat\na\nE\n}; export -f f; bash -c f",
        "set -eu; declare -ri e=1 l=2; echo $(python3 -c 'exit(\"a\")' | cat)",
        "[[ $(echo ]] | cat) && a =~ a|b ]] && echo a | cat",
        "| cat",
        "",
    };
    for (size_t i = 0; i < COUNT_OF(scripts); i++) {
        struct outcome plain = run(scripts[i]);
        struct outcome outcome = run(wrapped(scripts[i]));
        assert_string_equal(fmt("%s: %d %s", scripts[i], outcome.status, outcome.all),
                            fmt("%s: %d %s", scripts[i], plain.status, plain.all));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_writer_whose_reader_has_left_is_excused_wherever_it_stands),
        CASE(every_other_script_behaves_as_before),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
