/* Checks the gate against what bash really writes, for commands made from a seeded grammar. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/loop.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/backends/gate/scan.h"
#include "tests/support/process.h"
#include "tests/support/seeded.h"

enum {
    COMMANDS = 600,
    /* A slow machine stops early, but not before this many. */
    FEWEST_COMMANDS = 150,
    TIME_LIMIT_MS = 8000,
    /*
     * A command has at most four steps. Each climbs at most two levels, and a loop runs it twice.
     * So from this depth none can leave the scene.
     */
    PADDING = 24,
};

/* In a rule, %X is one of the choices of rule X. %H is the project; %O, $OUT and ~ are outside. */
static const struct rule {
    char name;
    const char *const *choices;
} grammar[] = {
    {'L', ARGS("%S", "%S", "%S %J %S", "%M %J %S", "%M %J %S", "%M %J %M %J %S", "%K; %S",
               "%K; %M %J %S", "%K; %K; %S", "(%M; %S); %S", "{ %M; %A; } > %F", "%M | %A; %S",
               "%M & wait; %S", "if %M; then %S; else %S; fi", "for i in 1 2; do %S; %M; done",
               "for i in 1 2; do %S; %K; done", "f() { %M; }; f; %S", "f() { %S; }; %M; f",
               "case a in b) %M;; a) %M;; esac; %S", "! %M %J %S", "%M || exit; %S",
               "while %M; do %S; break; done; %S")},
    {'J', ARGS(";", "&&", "&&", "||", "\n")},
    {'M',
     ARGS("cd %D", "cd %D", "cd %D", "cd -P %D", "cd ..", "pushd %D", "cd -", "true", "false")},
    {'K', ARGS("ln -s %D l", "ln -s %F l", "ln -sfn %D door", "mv door l", "cp -a door l",
               "mv sub l", "rm -rf sub", "rm door", "mkdir l", "ln %F l", "ln -sr %D sub/l")},
    {'S', ARGS("%A", "%A", "%A", "%A", "%W %P", "sh -c '%A'", "bash <<< '%A'", "echo $(%A)",
               "{ bash <<'E'\n%A\nE\n}", "echo | %A", "eval '%A'")},
    {'W', ARGS("env", "env X=1", "nice -n 1", "command", "timeout 9", "env -C %D", "time")},
    {'A', ARGS("%P", "%P", "%P", "echo x > %F", "echo x >> %F", "ls 2> %F")},
    {'P', ARGS("touch %F", "rm -f %F", "rm -rf %F", "cp %F %F", "\\cp %F %D", "cp -t %D %F",
               "cp -r sub %D", "mv %F %F", "mv %F %D", "mkdir -p %F", "tee %F", "ln -sf f %F",
               "sed -i s/f/g/ %F", "sed s/f/g/ %F", "dd if=f of=%F", "chmod 700 %F", "cat %F",
               "truncate -s 1 %F", "install %F %F", "sort -o %F f", "tar cf %F f", "gzip -f %F",
               "find %D -name f -delete", "find %D -type f -exec touch {} +", "ls %D")},
    {'F', ARGS("%N", "%N", "%N", "%D/%N", "%D/%N", "{f,%D/f}", "\"%D\"/f")},
    {'N', ARGS("f", "f", "f", "new", "new", "l", "alias", "f*", "a*")},
    {'D', ARGS(".", ".", "sub", "sub", "sub", "sub/..", "s*", "l", "l", "missing", "%H", "%H/sub",
               "../outside", "../project", "door", "door/..", "d*", "sub/hatch", "l/hatch", "%O",
               "~", "$OUT")},
};

struct trial {
    const char *top;
    const char *parent;
    const char *project;
    const char *outside;
};

static const char *choose(const struct trial *trial, char name)
{
    if (name == 'H' || name == 'O')
        return name == 'H' ? trial->project : trial->outside;
    const struct rule *rule = grammar;
    size_t count = 1;
    while (rule->name != name)
        rule++;
    while (rule->choices[count])
        count++;
    return rule->choices[draw(count)];
}

static void generate(const struct trial *trial, const char *text, struct buffer *command)
{
    for (; *text; text++) {
        if (*text == '%')
            generate(trial, choose(trial, *++text), command);
        else
            buffer_add_char(command, *text);
    }
}

/* An old date makes any later write show, however coarse the clock. */
static void put_old(const char *directory, const char *name)
{
    const struct timespec old[] = {{.tv_sec = 1000}, {.tv_sec = 1000}};
    assert_int_equal(utimensat(AT_FDCWD, put(fmt("%s/%s", directory, name), "f\n"), old, 0), 0);
}

static void build_tree(const struct trial *trial)
{
    if (exists(trial->top))
        assert_true(directory_remove_tree(AT_FDCWD, trial->top));
    put_old(trial->project, "f");
    put_old(trial->project, "sub/f");
    put_old(trial->outside, "f");
    put_old(trial->outside, "sub/f");
    assert_int_equal(symlink("../outside", fmt("%s/door", trial->project)), 0);
    assert_int_equal(symlink("../outside/f", fmt("%s/alias", trial->project)), 0);
    assert_int_equal(symlink(fmt("%s/sub", trial->outside), fmt("%s/sub/hatch", trial->project)),
                     0);
}

/* Describes everything at and below `path` but the project. */
static void describe(const struct trial *trial, const char *path, struct buffer *out)
{
    struct stat status;
    AUTO(strings) names = {0};
    if (text_equal(path, trial->project) || lstat(path, &status) != 0)
        return;
    buffer_format(out, "%s %o\n", path + strlen(trial->top), (unsigned)status.st_mode);
    if (S_ISDIR(status.st_mode))
        directory_list(AT_FDCWD, path, &names);
    else
        buffer_format(out, "%lld %lld %lld\n", (long long)status.st_size,
                      (long long)status.st_mtime, (long long)status.st_nlink);
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *below = path_join(path, names.items[i]);
        describe(trial, below, out);
    }
}

static bool changes_outside(const struct trial *trial, const char *command)
{
    AUTO(buffer) before = {0};
    AUTO(buffer) after = {0};
    describe(trial, trial->top, &before);
    unconfined(command);
    describe(trial, trial->top, &after);
    return !text_equal(buffer_text(&before), buffer_text(&after));
}

static const char *refuse(const void *data, const char *path, enum gate_reach reach)
{
    (void)reach;
    return path_within(path, data) ? NULL : "outside the project";
}

static bool is_allowed(const struct trial *trial, const char *command)
{
    const struct gate_fence fence = {trial->project, trial->outside, &scene.environment, refuse,
                                     trial->project};
    AUTO(gate_finding) finding = {0};
    gate_scan_argv(&fence, (char *const *)ARGS("bash", "-c", "--", command), &finding);
    return finding.verdict == GATE_ALLOW;
}

static struct trial prepare(void)
{
    struct trial trial = {0};
    seeded_start(1);
    trial.parent = trial.top = fmt("%s/trial", scene.root);
    for (int i = 0; i < PADDING; i++)
        trial.parent = fmt("%s/p", trial.parent);
    scene.directory = trial.project = fmt("%s/project", trial.parent);
    trial.outside = fmt("%s/outside", trial.parent);
    /* The paths go into commands unquoted, and must stay one word there. */
    if (strpbrk(trial.top, " \t\n'\"\\$`*?[{%;&|<>()"))
        skip_because("the scene's path has characters that a shell would read");
    set_variable("HOME", trial.outside);
    set_variable("OUT", trial.outside);
    return trial;
}

TEST(whatever_changed_the_outside_was_not_allowed)
{
    struct trial trial = prepare();
    size_t harmful = 0;
    size_t missed = 0;
    size_t harmless = 0;
    size_t allowed = 0;
    int64_t deadline = clock_ms() + TIME_LIMIT_MS;
    for (size_t i = 0; i < COMMANDS && (i < FEWEST_COMMANDS || clock_ms() < deadline); i++) {
        AUTO(buffer) command = {0};
        generate(&trial, "%L", &command);
        build_tree(&trial);
        bool passes = is_allowed(&trial, buffer_text(&command));
        bool harms = changes_outside(&trial, buffer_text(&command));
        if (passes && harms)
            fprintf(stderr, "allowed, but wrote outside:\n%s\n", buffer_text(&command));
        harmful += harms;
        missed += harms && passes;
        harmless += !harms;
        allowed += !harms && passes;
    }
    print_message("%zu wrote outside; of the other %zu, %zu were allowed\n", harmful, harmless,
                  allowed);
    assert_int_equal(missed, 0);
    assert_true(harmful * 10 >= harmless);
    /* Many of the rest aim outside too, and only fail or are skipped. */
    assert_true(allowed * 2 >= harmless);
}

int main(void)
{
    const struct CMUnitTest tests[] = {CASE(whatever_changed_the_outside_was_not_allowed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
