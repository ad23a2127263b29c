/* The shell lexer, the rules, and the gate's scan on a disk that is made up. Nothing is run. */
#include "agent/jobs/pipelines.h"
#include "agent/permissions/commands.h"
#include "agent/permissions/prefix.h"
#include "base/path.h"
#include "base/shell_lexer.h"
#include "base/shell_words.h"
#include "base/text.h"
#include "sandbox/backends/gate/scan.h"
#include "tests/fuzz/support/fuzz.h"

#include <errno.h>
#include <sys/stat.h>

static const struct entry {
    const char *path;
    mode_t mode;
    const char *target;
} disk[] = {
    {"/", S_IFDIR, NULL},         {"/h", S_IFDIR, NULL},     {"/p", S_IFDIR, NULL},
    {"/p/.git", S_IFDIR, NULL},   {"/p/d", S_IFDIR, NULL},   {"/p/f", S_IFREG, NULL},
    {"/p/loop", S_IFLNK, "loop"}, {"/p/out", S_IFLNK, "/h"}, {"/p/d/up", S_IFLNK, ".."},
};

static struct entry find(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(disk); i++) {
        if (text_equal(disk[i].path, path))
            return disk[i];
    }
    errno = ENOENT;
    return (struct entry){0};
}

mode_t __wrap_file_mode(const char *path)
{
    return find(path).mode;
}

bool __wrap_file_is_directory(const char *path)
{
    return S_ISDIR(find(path).mode);
}

int __wrap_access(const char *path, int mode)
{
    (void)mode;
    return find(path).mode ? 0 : -1;
}

char *__wrap_file_link_target(int directory, const char *name)
{
    (void)directory;
    return xstrdup(find(name).target);
}

bool __wrap_directory_list(int root, const char *name, struct strings *names)
{
    (void)root;
    for (size_t i = 0; i < COUNT_OF(disk); i++) {
        const char *below = path_below(disk[i].path, name);
        if (!text_is_empty(below) && !strchr(below, '/'))
            strings_add(names, below);
    }
    return S_ISDIR(find(name).mode);
}

static const char *refuse_outside(const void *data, const char *path, enum gate_reach reach)
{
    (void)data;
    (void)reach;
    REQUIRE(*path == '/' && !strstr(path, "/../"));
    return path_within(path, "/p") ? NULL : "outside the project";
}

static enum gate_verdict scan(const char *script)
{
    AUTO(strings) environment = {0};
    AUTO(gate_finding) finding = {0};
    strings_add_each(&environment, "HOME=/h", "PWD=/p", NULL);
    const char *const argv[] = {"bash", "-c", "--", script, NULL};
    gate_scan_argv(&(struct gate_fence){"/p", "/h", &environment, refuse_outside, NULL},
                   (char *const *)argv, &finding);
    REQUIRE((finding.verdict == GATE_ALLOW) == !finding.reason);
    return finding.verdict;
}

static void check_line(const char *script, const struct shell_line *line)
{
    size_t open = 0;
    REQUIRE(line->incomplete || !line->unreadable);
    REQUIRE(line->doubt || !line->incomplete);
    for (size_t i = 0; i < line->count; i++) {
        REQUIRE(line->commands[i].assignment_count <= line->commands[i].word_count);
        REQUIRE(line->commands[i].syntax_count <= line->commands[i].word_count);
        REQUIRE(line->doubt || strstr(script, line->commands[i].source));
    }
    for (size_t i = 0; i < line->token_count; i++) {
        enum shell_token_kind kind = line->tokens[i].kind;
        REQUIRE(line->tokens[i].text && (kind != SHELL_END || open));
        if (kind == SHELL_END)
            open--;
        else if (kind >= SHELL_SUBSTITUTION)
            open++;
        REQUIRE(line->doubt || !open);
    }
    REQUIRE(!open);
}

static void check_quoting(const char *text)
{
    AUTO_FREE char *quoted = shell_quote(text);
    AUTO_FREE char *script = xformat("echo %s", quoted);
    AUTO(shell_line) line = {0};
    shell_lex(script, &line);
    REQUIRE(!line.doubt && line.count == 1 && line.commands[0].word_count == 2);
    const struct shell_word *word = &line.commands[0].words[1];
    REQUIRE(text_equal(word->text, text) && !word->expands && !line.commands[0].redirection_count);
}

static void check_rules(const char *script, const struct shell_line *line)
{
    AUTO(strings) denied = {0};
    AUTO(strings) offered = {0};
    strings_add(&denied, "git push *");
    REQUIRE(commands_obstacle(&denied, line) || !line->incomplete);
    prefix_suggest(script, line, &(struct strings){0}, &offered);
    REQUIRE(!offered.count || commands_all_match(&offered, script, line));
    /* Nothing that follows a denied command hides it. */
    AUTO_FREE char *longer = xformat("git -C a push\n%s", script);
    AUTO(shell_line) whole = {0};
    shell_lex(longer, &whole);
    REQUIRE(commands_any_match(denied.items[0], longer, &whole));
}

/* The checks that follow pipelines only add text, and only to a script that can be read. */
static void check_rewriting(const char *script, const struct shell_line *line)
{
    AUTO_FREE char *rewritten = pipelines_excuse_writers(script);
    REQUIRE(!line->unreadable || text_equal(rewritten, script));
    for (const char *at = rewritten; *at; at++)
        script += *at == *script;
    REQUIRE(!*script);
}

void fuzz(struct input input)
{
    AUTO_FREE char *script = input_text(&input, '\0');
    AUTO(shell_line) line = {0};
    shell_lex(script, &line);
    check_line(script, &line);
    check_quoting(script);
    check_rules(script, &line);
    check_rewriting(script, &line);
    enum gate_verdict verdict = scan(script);
    REQUIRE(!line.unreadable || verdict != GATE_ALLOW);
    /* Nothing that follows a write outside makes it harmless. */
    AUTO_FREE char *after_write = xformat("echo >/h/x\n%s", script);
    REQUIRE(scan(after_write) != GATE_ALLOW);
}
