#include "agent/jobs/pipelines.h"

#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/path.h"
#include "base/shell_lexer.h"
#include "base/text.h"

/*
 * 141 is death by SIGPIPE, and 120 is Python's failure to flush. `read -t 0` on the writing end of
 * a pipe succeeds once nobody reads it. A trap is used since `||` would turn `set -e` off for the
 * writer. The wrappers call no function, so that they also work in one that is exported.
 */
#define OPENING " { trap '[[ $? == @(141|120) ]] && read -t 0 -u 1 && exit 0' EXIT; { ( "
#define CLOSING " ); }; } "

/* This passes the writer's errors on, and exits as SIGPIPE would if they name a closed pipe. */
#define WATCHFUL_CLOSING                                                                           \
    " ) 2>&1 >&61 61>&- | { _e=0; while IFS= read -r _l; do printf '%s\\n' \"$_l\"; "              \
    "[[ $_l == @(BrokenPipeError*|*EPIPE*|*signal\\ 13) ]] && read -t 0 -u 61 && _e=141; done; "   \
    "printf %s \"$_l\"; exit $_e; } >&2; } 61>&1; } "

enum {
    MAX_DEPTH = 64
};

struct insertion {
    size_t offset;
    const char *text;
};

struct scan {
    const char *script;
    const struct shell_token *next;
    const struct shell_token *end;
    unsigned depth;
    struct insertion *insertions;
    size_t count;
};

/* The command that is being read, in one list of commands. */
struct stage {
    size_t start;
    bool has_begun;
    bool follows_pipe;
    /* The words are the head of a `for`, or the patterns of a `case`, where `|` is no pipe. */
    bool is_header;
    /* The first word that is not an assignment, borrowed, or NULL. */
    const char *program;
};

static bool scan_list(struct scan *scan, const char *closer, bool has_header);

static bool is_keyword(const struct shell_token *token, const char *word)
{
    return token->kind == SHELL_WORD && !token->quoted && text_equal(token->text, word);
}

static bool is_operator(const struct shell_token *token, const char *text)
{
    return token->kind == SHELL_OPERATOR && text_equal(token->text, text);
}

static bool opens_group(const struct shell_token *token)
{
    return token->kind != SHELL_WORD && token->kind != SHELL_REDIRECTION &&
           text_equal(token->text, "(");
}

/* These programs catch the closed pipe, say so, and exit as they do for any other failure. */
static bool reports_closed_pipe(const char *program)
{
    const char *name = path_name(program);
    return text_after(name, "python") || text_ends_with(name, ".py") ||
           text_in(name, (const char *const[]){"node", "ruby", "xargs", NULL});
}

/* A wrapper would change what these see of the shell. */
static bool inspects_shell(const char *program, const char *source)
{
    return text_in(program, (const char *const[]){"jobs", "trap", "times", NULL}) ||
           text_holds_any(source, (const char *const[]){"$?", "${?", "$_", "PIPESTATUS", NULL});
}

static void insert(struct scan *scan, size_t offset, const char *text)
{
    scan->insertions = array_grow(scan->insertions, scan->count, sizeof(*scan->insertions));
    size_t at = scan->count++;
    for (; at && scan->insertions[at - 1].offset > offset; at--)
        scan->insertions[at] = scan->insertions[at - 1];
    scan->insertions[at] = (struct insertion){offset, text};
}

static void wrap(struct scan *scan, const struct stage *stage, const struct shell_token *pipe)
{
    if (!pipe->end || !stage->has_begun || stage->is_header)
        return;
    size_t end = pipe->end - strlen(pipe->text);
    const char *program = stage->program ? stage->program : "";
    AUTO_FREE char *source = xstrndup(scan->script + stage->start, end - stage->start);
    if (inspects_shell(program, source))
        return;
    insert(scan, stage->start, OPENING);
    insert(scan, end, reports_closed_pipe(program) ? WATCHFUL_CLOSING : CLOSING);
}

/* Passes over a group that holds no commands of its own, such as an array or a sum. */
static bool skip_group(struct scan *scan)
{
    for (size_t open = 1; scan->next < scan->end;) {
        const struct shell_token *token = scan->next++;
        open += opens_group(token);
        if ((token->kind == SHELL_END || is_operator(token, ")")) && --open == 0)
            return true;
    }
    return false;
}

static bool skip_condition(struct scan *scan)
{
    while (scan->next < scan->end) {
        const struct shell_token *token = scan->next++;
        if (is_keyword(token, "]]"))
            return true;
        if (opens_group(token) && !skip_group(scan))
            return false;
    }
    return false;
}

static void begin_stage(struct scan *scan, struct stage *stage, bool is_header)
{
    *stage = (struct stage){scan->next[-1].end, .is_header = is_header};
}

static bool take_parenthesis(struct scan *scan, struct stage *stage)
{
    bool is_subshell = !stage->has_begun && !stage->is_header;
    bool defines_function = scan->next < scan->end && is_operator(scan->next, ")");
    stage->has_begun = true;
    if (!(is_subshell ? scan_list(scan, ")", false) : skip_group(scan)))
        return false;
    if (defines_function)
        begin_stage(scan, stage, false);
    return true;
}

static bool take_operator(struct scan *scan, struct stage *stage, const struct shell_token *token)
{
    const char *text = token->text;
    if (text_equal(text, "("))
        return take_parenthesis(scan, stage);
    if (text_equal(text, ")") && !stage->is_header)
        return false;
    bool is_pipe = text_equal(text, "|") || text_equal(text, "|&");
    bool continues_pipeline = stage->follows_pipe && !stage->has_begun;
    if (is_pipe)
        wrap(scan, stage, token);
    bool ends_branch = text_after(text, ";;") || text_equal(text, ";&");
    begin_stage(scan, stage, ends_branch || (stage->is_header && !text_equal(text, ")")));
    stage->follows_pipe = is_pipe || continues_pipeline;
    return true;
}

/* Takes a word that stands where bash knows its keywords. */
static bool take_first_word(struct scan *scan, struct stage *stage, const char *word)
{
    static const struct {
        const char *opener;
        const char *closer;
        bool has_header;
    } compounds[] = {{"{", "}", false},        {"if", "fi", false},   {"while", "done", false},
                     {"until", "done", false}, {"for", "done", true}, {"select", "done", true},
                     {"case", "esac", true}};
    if (text_in(word, (const char *const[]){"then", "elif", "else", "do", NULL}) ||
        (!stage->follows_pipe && text_in(word, (const char *const[]){"!", "time", "-p", NULL}))) {
        begin_stage(scan, stage, false);
        return true;
    }
    stage->has_begun = true;
    for (size_t i = 0; i < COUNT_OF(compounds); i++) {
        if (text_equal(word, compounds[i].opener))
            return scan_list(scan, compounds[i].closer, compounds[i].has_header);
    }
    if (text_equal(word, "[["))
        return skip_condition(scan);
    return !text_in(word, (const char *const[]){"}", "fi", "done", "esac", "coproc", "--", NULL});
}

static bool take_token(struct scan *scan, struct stage *stage, const struct shell_token *token)
{
    switch (token->kind) {
    case SHELL_OPERATOR:
        return take_operator(scan, stage, token);
    case SHELL_SUBSTITUTION:
    case SHELL_LATE_SUBSTITUTION:
        return scan_list(scan, NULL, false);
    case SHELL_ARITHMETIC:
        stage->has_begun = stage->has_begun || token->end;
        return skip_group(scan);
    case SHELL_WORD:
        if (!stage->program && !strchr(token->text, '='))
            stage->program = token->text;
        if (!stage->has_begun && !token->quoted && (!stage->is_header || is_keyword(token, "do")))
            return take_first_word(scan, stage, token->text);
        break;
    case SHELL_REDIRECTION:
        break;
    case SHELL_END:
        return false;
    }
    stage->has_begun = true;
    return true;
}

/* Reads up to `closer`, or with NULL to the end of a substitution. Returns false for a structure
 * that it cannot follow. */
static bool scan_list(struct scan *scan, const char *closer, bool has_header)
{
    struct stage stage = {scan->depth ? scan->next[-1].end : 0, .is_header = has_header};
    if (++scan->depth > MAX_DEPTH)
        return false;
    while (scan->next < scan->end) {
        const struct shell_token *token = scan->next++;
        bool closes =
            closer ? is_operator(token, closer) || (!stage.has_begun && is_keyword(token, closer))
                   : token->kind == SHELL_END;
        if (closes)
            return --scan->depth > 0;
        if (!take_token(scan, &stage, token))
            return false;
    }
    return scan->depth == 1;
}

char *pipelines_excuse_writers(const char *script)
{
    AUTO(shell_line) line = {0};
    shell_lex(script, &line);
    if (line.unreadable || !line.token_count)
        return xstrdup(script);
    struct scan scan = {script, line.tokens, .end = line.tokens + line.token_count};
    bool is_understood = scan_list(&scan, NULL, false);
    struct buffer out = {0};
    size_t copied = 0;
    for (size_t i = 0; is_understood && i < scan.count; i++) {
        buffer_add(&out, script + copied, scan.insertions[i].offset - copied);
        buffer_add_text(&out, scan.insertions[i].text);
        copied = scan.insertions[i].offset;
    }
    buffer_add_text(&out, script + copied);
    free(scan.insertions);
    return buffer_take(&out);
}
