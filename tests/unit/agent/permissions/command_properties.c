/* Generated lines that the rules allow are run by the real bash, among programs that only log. */
#include "agent/permissions/commands.h"
#include "tests/support/process.h"
#include "tests/support/seeded.h"

enum {
    LINES = 1500
};

static const char *const patterns[] = {"echo:*", "printf *",  "test *",         "export *", "ls:*",
                                       "py*",    "CI=* make", "drop '\\*.log'", "git * -n"};

static const char *const starts[] = {
    "echo",        "echo",         "printf",   "test",       "export", "ls",
    "ls:/../mark", "py",           "py=1",     "py/../mark", "CI=1",   "CI=1 make",
    "drop",        "drop '*.log'", "git push", "git a -n",   "mark",   "echo -v"};

static const char *const words[] = {"mark",
                                    "make",
                                    "-n",
                                    "-v",
                                    "%n",
                                    "PATH",
                                    "PATH=.",
                                    "RANDOM=_",
                                    "\"$_\"",
                                    "$_",
                                    "$X",
                                    "-${X}v",
                                    "'a[$(mark)]'",
                                    "'$(mark)'",
                                    "'a[_]'",
                                    "'-va[$(mark)]'",
                                    "*",
                                    "*.log",
                                    "'*.log'",
                                    "-*",
                                    "{-v,a}",
                                    "{$,}{_@P}",
                                    "{Z..a}'$(mark)'",
                                    "a\\ -n",
                                    "1<f",
                                    "2<f",
                                    "<f",
                                    "1\\\n<f",
                                    ">&0",
                                    "1<&0",
                                    "2>&1",
                                    ">/dev/stdout",
                                    "2>/dev/stderr",
                                    ">/dev/null",
                                    "<<< -n",
                                    ">f",
                                    "<>f"};

static const char *const fragments[] = {
    "mark", " ", " ", ";", "&",    "|", "\n", "'",  "\"",  "\\",    "`", "$",
    "(",    ")", "{", "}", "#",    ",", "_",  "..", "<<E", "<<'E'", "E", "\nE\n",
    "<",    ">", "1", "f", "\\\n", "=", "[",  "]",  "\t",  "-",     "!", "~"};

static const char *const separators[] = {"; ", " && ", " | ", "\n"};

static void draw_line(struct buffer *line)
{
    for (size_t commands = 1 + draw(3); commands; commands--) {
        buffer_add_text(line, PICK(starts));
        for (size_t count = draw(4); count; count--) {
            buffer_format(line, " %s", draw(4) ? PICK(words) : "");
            for (size_t noise = draw(3) ? 0 : draw(7); noise; noise--)
                buffer_add_text(line, PICK(fragments));
        }
        buffer_add_text(line, commands > 1 ? PICK(separators) : "");
    }
}

/* Each program says so when it is run in a way that no rule allows. */
static void set_stage(void)
{
    static const char *const programs[][2] = {
        {"~/bin/mark", "false"},
        {"mark", "false"},
        {"ls", "false"},
        {"0/ls", "false"},
        {"~/bin/ls", "true"},
        {"~/bin/py", "true"},
        {"~/bin/make", "[ $# = 0 ]"},
        {"~/bin/drop", "[ \"$*\" = '*.log' ]"},
        {"~/bin/git", "for last; do :; done; [ \"$last\" = -n ]"}};
    for (size_t i = 0; i < COUNT_OF(programs); i++)
        put_program(programs[i][0],
                    fmt("#!/bin/sh\n%s || echo ran >> %s\n", programs[i][1], at("~/ran")));
    add_to_path("~/bin");
    put("ls:/a", "");
    put("py/a", "");
    put("-va[$(mark)]", "");
    put("a.log", "");
    put("f", "kept\n");
}

/* Runs the lines, each of which ends with a NUL. Returns those that ran or wrote what they must
 * not. */
static const char *offenders(const struct buffer *lines)
{
    put_bytes("~/lines", lines->data, lines->length);
    put("~/run", "before=$(echo * */*)\n"
                 "while IFS= read -rd '' line; do\n"
                 "  output=$(bash -c \"$line\" </dev/null 2>&1)\n"
                 "  read -r content < f; names=(* */*)\n"
                 "  if [[ -s ~/ran || $content != kept || ${names[*]} != \"$before\" ]]; then\n"
                 "    printf '%s\\n' \"$line\"; : > ~/ran; echo kept > f; before=${names[*]}\n"
                 "  fi\n"
                 "done < ~/lines 2>/dev/null\n");
    return on_host("bash ~/run");
}

TEST(bash_runs_only_allowed_programs_and_writes_no_file)
{
    AUTO(strings) rules = {0};
    AUTO(buffer) lines = {0};
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        strings_add(&rules, patterns[i]);
    set_stage();
    unsigned long long seed = seeded_start(1);
    for (int allowed = 0; allowed < LINES;) {
        AUTO(buffer) text = {0};
        AUTO(shell_line) line = {0};
        draw_line(&text);
        shell_lex(text.data, &line);
        /* Most short lines are a bare program, which shows nothing. */
        if (text.length > 16 && commands_all_match(&rules, text.data, &line)) {
            buffer_add(&lines, text.data, text.length + 1);
            allowed++;
        }
    }
    assert_string_equal(fmt("seed %llu: %s", seed, offenders(&lines)), fmt("seed %llu: ", seed));
}

TEST(the_stage_shows_each_way_to_overstep)
{
    static const char *const overstepping[] = {"echo X 1<f >/dev/stdout",
                                               "echo '-va[$(mark)]'; printf \"$_\" a",
                                               "py=1 mark",
                                               "ls:/../mark",
                                               "drop *.log",
                                               "git push <<< -n",
                                               "export PATH=.; ls",
                                               "printf %n PATH; ls",
                                               "echo > new"};
    AUTO(buffer) lines = {0};
    AUTO(buffer) expected = {0};
    set_stage();
    for (size_t i = 0; i < COUNT_OF(overstepping); i++) {
        buffer_add(&lines, overstepping[i], strlen(overstepping[i]) + 1);
        buffer_format(&expected, "%s\n", overstepping[i]);
    }
    assert_string_equal(offenders(&lines), expected.data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(bash_runs_only_allowed_programs_and_writes_no_file),
        CASE(the_stage_shows_each_way_to_overstep),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
