#include "agent/jobs/pipelines.h"

#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/path.h"
#include "base/shell_lexer.h"
#include "base/text.h"

/*
 * The check succeeds if the last command did and each other one ended with 0, 141 (SIGPIPE) or 120
 * (Python could not flush). Otherwise it repeats the status. As a subshell it changes no variable,
 * and its redirection keeps it out of `set -x`.
 */
#define CHECK                                                                                      \
    "(set -- \"$?\" \"${PIPESTATUS[@]}\"; IFS=,; "                                                 \
    "[[ $* =~ ^[0-9]+(,0|,141|,120)+,0$ ]] || exit \"$1\") 2>/dev/null; } "

enum {
    MAX_DEPTH = 64
};

enum mark {
    MARK_START,
    MARK_END_OF_PROGRAMS,
    MARK_END_OF_SHELL_CODE,
};

struct insertion {
    size_t offset;
    enum mark mark;
};

struct scan {
    const char *script;
    const struct shell_token *next;
    const struct shell_token *end;
    unsigned depth;
    /* How many compound commands, and uses of `set`, have been read. */
    size_t shell_code;
    /* How many here-documents and here-strings have been read. */
    size_t documents;
    /* Any word may be the name of a function. */
    bool has_functions;
    struct insertion *insertions;
    size_t count;
};

/* The command that is being read. */
struct stage {
    bool has_begun;
    bool is_compound;
    /* The first word that is not an assignment, borrowed, or NULL. */
    const char *program;
};

/* The pipeline that is being read, in one list of commands. */
struct pipeline {
    size_t start;
    size_t end;
    /* This is the scan's count at the start. */
    size_t shell_code;
    /* The words are the head of a `for`, or the patterns of a `case`, where `|` is no pipe. */
    bool is_header;
    /* The first command is the body of a function that is being defined. */
    bool is_definition;
    bool has_pipe;
    bool reader_may_leave;
    struct stage stage;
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

static bool reads_to_the_end(const struct stage *stage)
{
    static const char *const programs[] = {"cat",  "cut", "jq",   "nl", "sort", "tac",
                                           "tail", "tee", "uniq", "tr", "wc",   NULL};
    return stage->program && text_in(path_name(stage->program), programs);
}

static void insert(struct scan *scan, size_t offset, enum mark mark)
{
    scan->insertions = array_grow(scan->insertions, scan->count, sizeof(*scan->insertions));
    size_t at = scan->count++;
    for (; at && scan->insertions[at - 1].offset > offset; at--)
        scan->insertions[at] = scan->insertions[at - 1];
    scan->insertions[at] = (struct insertion){offset, mark};
}

static void end_stage(struct pipeline *pipeline)
{
    if (pipeline->has_pipe && !reads_to_the_end(&pipeline->stage))
        pipeline->reader_may_leave = true;
    pipeline->stage = (struct stage){0};
}

static void add_check(struct scan *scan, struct pipeline *pipeline)
{
    if (!pipeline->stage.has_begun || pipeline->is_header || pipeline->is_definition ||
        !pipeline->end)
        return;
    end_stage(pipeline);
    if (!pipeline->reader_may_leave)
        return;
    insert(scan, pipeline->start, MARK_START);
    insert(scan, pipeline->end,
           scan->shell_code > pipeline->shell_code ? MARK_END_OF_SHELL_CODE : MARK_END_OF_PROGRAMS);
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

static void begin_pipeline(const struct scan *scan, struct pipeline *pipeline, bool is_header)
{
    *pipeline = (struct pipeline){scan->depth ? scan->next[-1].end : 0,
                                  .shell_code = scan->shell_code, .is_header = is_header};
}

static void begin_compound(struct scan *scan, struct pipeline *pipeline)
{
    pipeline->stage = (struct stage){.has_begun = true, .is_compound = !pipeline->is_header};
    scan->shell_code++;
}

static bool take_parenthesis(struct scan *scan, struct pipeline *pipeline)
{
    if (!pipeline->stage.has_begun && !pipeline->is_header) {
        begin_compound(scan, pipeline);
        return scan_list(scan, ")", false);
    }
    const struct shell_token *before = scan->next - 2;
    bool is_array = text_ends_with(before->text, "=");
    bool is_empty = scan->next < scan->end && is_operator(scan->next, ")");
    if (!skip_group(scan))
        return false;
    if (is_array || !is_empty)
        return is_array || pipeline->is_header;
    if (pipeline->has_pipe)
        return false;
    begin_pipeline(scan, pipeline, false);
    pipeline->is_definition = scan->has_functions = true;
    return true;
}

static bool take_operator(struct scan *scan, struct pipeline *pipeline, const char *text)
{
    if (text_equal(text, "("))
        return take_parenthesis(scan, pipeline);
    if (text_equal(text, ")") && !pipeline->is_header)
        return false;
    if (!pipeline->stage.has_begun && (pipeline->has_pipe || pipeline->is_definition))
        return text_equal(text, "\n");
    if (text_equal(text, "|") || text_equal(text, "|&")) {
        bool has_writer = pipeline->stage.has_begun;
        end_stage(pipeline);
        pipeline->has_pipe = true;
        return has_writer;
    }
    /* In braces, a job would be another process to `$!` and `kill`. */
    if (!text_equal(text, "&"))
        add_check(scan, pipeline);
    bool ends_branch = text_after(text, ";;") || text_equal(text, ";&");
    begin_pipeline(scan, pipeline, ends_branch || (pipeline->is_header && !text_equal(text, ")")));
    return true;
}

static void take_program(struct scan *scan, struct stage *stage, const char *word)
{
    if (stage->program || strchr(word, '='))
        return;
    stage->program = word;
    scan->shell_code += text_equal(word, "set");
    if (text_in(word, (const char *const[]){".", "source", "eval", "shopt", "builtin", NULL}))
        scan->has_functions = true;
}

/* Takes a word that stands where bash knows its keywords. */
static bool take_first_word(struct scan *scan, struct pipeline *pipeline, const char *word)
{
    static const struct {
        const char *opener;
        const char *closer;
        bool has_header;
    } compounds[] = {{"{", "}", false},        {"if", "fi", false},   {"while", "done", false},
                     {"until", "done", false}, {"for", "done", true}, {"select", "done", true},
                     {"case", "esac", true}};
    if (text_in(word, (const char *const[]){"then", "elif", "else", "do", NULL}) ||
        (!pipeline->has_pipe && text_in(word, (const char *const[]){"!", "time", "-p", NULL}))) {
        begin_pipeline(scan, pipeline, false);
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(compounds); i++) {
        if (text_equal(word, compounds[i].opener)) {
            begin_compound(scan, pipeline);
            return scan_list(scan, compounds[i].closer, compounds[i].has_header);
        }
    }
    if (text_equal(word, "[[")) {
        begin_compound(scan, pipeline);
        return skip_condition(scan);
    }
    pipeline->stage.has_begun = true;
    take_program(scan, &pipeline->stage, word);
    return !text_in(
        word, (const char *const[]){"}", "fi", "done", "esac", "coproc", "function", "--", NULL});
}

static bool take_word(struct scan *scan, struct pipeline *pipeline, const struct shell_token *token)
{
    struct stage *stage = &pipeline->stage;
    if (!stage->has_begun && !token->quoted && (!pipeline->is_header || is_keyword(token, "do")))
        return take_first_word(scan, pipeline, token->text);
    stage->has_begun = true;
    take_program(scan, stage, token->text);
    /* After a compound command, a word is a keyword that has no separator before it. */
    return !stage->is_compound;
}

/* Bash 5.2 runs a substitution from a reprint of it, which garbles what follows a here-document.
 * Any added text would garble it in another way, so such a substitution gets no checks. */
static bool take_substitution(struct scan *scan)
{
    size_t count = scan->count;
    size_t documents = scan->documents;
    bool is_understood = scan_list(scan, NULL, false);
    if (scan->documents > documents)
        scan->count = count;
    return is_understood;
}

/* The token is the first parenthesis of `((`, which is a command, or of `$((`, in a word. */
static bool follows_dollar(const struct scan *scan, const struct shell_token *token)
{
    return token->end > 1 && scan->script[token->end - 2] == '$';
}

static bool take_token(struct scan *scan, struct pipeline *pipeline,
                       const struct shell_token *token)
{
    switch (token->kind) {
    case SHELL_OPERATOR:
        return take_operator(scan, pipeline, token->text);
    case SHELL_SUBSTITUTION:
    case SHELL_LATE_SUBSTITUTION:
        return take_substitution(scan);
    case SHELL_ARITHMETIC:
        if (token->end && !pipeline->stage.has_begun && !follows_dollar(scan, token))
            begin_compound(scan, pipeline);
        return skip_group(scan);
    case SHELL_WORD:
        return take_word(scan, pipeline, token);
    case SHELL_REDIRECTION:
        scan->documents += token->redirection == SHELL_FEEDS_TEXT;
        pipeline->stage.has_begun = true;
        return true;
    case SHELL_END:
        break;
    }
    return false;
}

/* Reads up to `closer`, or with NULL to the end of a substitution or of the script. Returns false
 * for a structure that it cannot follow. */
static bool scan_list(struct scan *scan, const char *closer, bool has_header)
{
    struct pipeline pipeline;
    begin_pipeline(scan, &pipeline, has_header);
    if (++scan->depth > MAX_DEPTH)
        return false;
    while (scan->next < scan->end) {
        const struct shell_token *token = scan->next++;
        bool closes = closer ? is_operator(token, closer) ||
                                   (!pipeline.stage.has_begun && is_keyword(token, closer))
                             : token->kind == SHELL_END;
        if (closes && !(pipeline.is_header && is_operator(token, ")"))) {
            add_check(scan, &pipeline);
            return --scan->depth > 0;
        }
        if (!take_token(scan, &pipeline, token))
            return false;
        if (pipeline.stage.has_begun)
            pipeline.end = scan->next[-1].end;
    }
    add_check(scan, &pipeline);
    return scan->depth == 1;
}

/* These scripts would see the check, have bash reprint it, or join it to their last word. */
static bool would_notice(const char *script)
{
    return text_holds_any(script,
                          (const char *const[]){"PIPESTATUS", "export -f", "declare -f", NULL}) ||
           text_ends_with(script, "\\") ||
           (strstr(script, "trap ") &&
            text_holds_any(script, (const char *const[]){"ERR", "DEBUG", "CHLD", NULL}));
}

/* Only `||` keeps `set -e` from ending the script before the check. It also turns `set -e` off
 * inside the pipeline, and so it cannot follow one that runs code of this shell. */
static const char *text_of(const struct scan *scan, enum mark mark)
{
    if (mark == MARK_START)
        return " { ";
    return mark == MARK_END_OF_PROGRAMS && !scan->has_functions ? " || " CHECK : "; " CHECK;
}

char *pipelines_excuse_writers(const char *script)
{
    AUTO(shell_line) line = {0};
    shell_lex(script, &line);
    if (line.unreadable || !line.token_count || would_notice(script))
        return xstrdup(script);
    struct scan scan = {script, line.tokens, .end = line.tokens + line.token_count};
    bool is_understood = scan_list(&scan, NULL, false);
    struct buffer out = {0};
    size_t copied = 0;
    for (size_t i = 0; is_understood && i < scan.count; i++) {
        buffer_add(&out, script + copied, scan.insertions[i].offset - copied);
        buffer_add_text(&out, text_of(&scan, scan.insertions[i].mark));
        copied = scan.insertions[i].offset;
    }
    buffer_add_text(&out, script + copied);
    free(scan.insertions);
    return buffer_take(&out);
}
