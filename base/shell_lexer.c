#include "base/shell_lexer.h"

#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/text.h"

#define DIGITS "0123456789"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_" DIGITS
#define WORD_ENDS " \t\n;&|()<>"

enum {
    MAX_NESTING = 32
};

struct pending_document {
    size_t command;
    size_t redirection;
    bool literal;
    bool strip_tabs;
};

struct lexer {
    const char *at;
    struct shell_line *line;
    int depth;
    /* Here-documents whose bodies start after the next newline. */
    struct pending_document *documents;
    size_t document_count;
};

struct word_builder {
    struct buffer text;
    bool expands;
    bool quoted;
};

static void lex_list(struct lexer *lexer, bool nested);
static void lex_text(const char *text, struct shell_line *line, int depth);

static void doubt(struct lexer *lexer, const char *what)
{
    if (!lexer->line->doubt)
        lexer->line->doubt = what;
}

static bool accept(struct lexer *lexer, const char *token)
{
    const char *rest = text_after(lexer->at, token);
    if (rest)
        lexer->at = rest;
    return rest != NULL;
}

/* The commands inside parentheses are listed too, so that deny rules see them. */
static void lex_parenthesised(struct lexer *lexer, const char *what)
{
    doubt(lexer, what);
    if (lexer->depth == MAX_NESTING) {
        lexer->at += strlen(lexer->at);
        return;
    }
    lexer->depth++;
    lex_list(lexer, true);
    lexer->depth--;
}

static void lex_backticks(struct lexer *lexer)
{
    doubt(lexer, "a command substitution");
    size_t length = strcspn(lexer->at, "`");
    AUTO_FREE char *inner = xstrndup(lexer->at, length);
    lexer->at += length + (lexer->at[length] ? 1 : 0);
    lex_text(inner, lexer->line, lexer->depth + 1);
}

/* Only `$NAME`, `${NAME}` and the special parameters are sure to run nothing. */
static void lex_after_dollar(struct lexer *lexer, bool in_quotes)
{
    const char *at = lexer->at;
    if (accept(lexer, "(")) {
        lex_parenthesised(lexer, "a command substitution");
    } else if (at[0] == '{') {
        size_t length = strspn(at + 1, NAME_CHARACTERS);
        if (!length || at[length + 1] != '}')
            doubt(lexer, "a parameter expansion");
    } else if (at[0] == '[' || text_after(at, "\\\n")) {
        doubt(lexer, "an unusual expansion");
    } else if (!in_quotes && (at[0] == '\'' || at[0] == '"')) {
        doubt(lexer, "a $'...' string");
    }
}

static bool lex_expansion(struct lexer *lexer, struct word_builder *word, bool in_quotes)
{
    const char *start = lexer->at;
    if (accept(lexer, "`"))
        lex_backticks(lexer);
    else if (accept(lexer, "$"))
        lex_after_dollar(lexer, in_quotes);
    else
        return false;
    word->expands = true;
    buffer_add(&word->text, start, (size_t)(lexer->at - start));
    return true;
}

/* Reads the inside of double quotes, or with no `closer` the body of a here-document. */
static void lex_expanding_text(struct lexer *lexer, struct word_builder *word, char closer)
{
    while (*lexer->at && *lexer->at != closer) {
        if (accept(lexer, "\\\n") || lex_expansion(lexer, word, true))
            continue;
        if (lexer->at[0] == '\\' && lexer->at[1] && strchr("$`\"\\", lexer->at[1]))
            lexer->at++;
        buffer_add_char(&word->text, *lexer->at++);
    }
}

static void lex_quoted(struct lexer *lexer, struct word_builder *word)
{
    char quote = *lexer->at++;
    word->quoted = true;
    if (quote == '"') {
        lex_expanding_text(lexer, word, quote);
    } else {
        size_t length = strcspn(lexer->at, "'");
        buffer_add(&word->text, lexer->at, length);
        lexer->at += length;
    }
    if (*lexer->at)
        lexer->at++;
    else
        doubt(lexer, "a quote that is never closed");
}

static void lex_plain(struct lexer *lexer, struct word_builder *word)
{
    char character = *lexer->at++;
    if (character == '\\' && *lexer->at) {
        word->quoted = true;
        character = *lexer->at++;
    } else if (strchr("*?[{~", character)) {
        word->expands = true;
    } else if ((unsigned char)character < ' ') {
        doubt(lexer, "a control character");
    }
    buffer_add_char(&word->text, character);
}

static struct shell_word lex_word(struct lexer *lexer, bool *quoted)
{
    struct word_builder word = {0};
    while (*lexer->at && !strchr(WORD_ENDS, *lexer->at)) {
        if (accept(lexer, "\\\n") || lex_expansion(lexer, &word, false))
            continue;
        if (*lexer->at == '\'' || *lexer->at == '"')
            lex_quoted(lexer, &word);
        else
            lex_plain(lexer, &word);
    }
    *quoted = word.quoted;
    return (struct shell_word){buffer_take(&word.text), word.expands};
}

static void skip_blanks(struct lexer *lexer)
{
    do
        lexer->at += strspn(lexer->at, " \t");
    while (accept(lexer, "\\\n"));
}

static void read_document(struct lexer *lexer, struct pending_document document)
{
    struct shell_word *target =
        &lexer->line->commands[document.command].redirections[document.redirection].target;
    AUTO(buffer) body = {0};
    bool closed = false;
    while (*lexer->at && !closed) {
        lexer->at += document.strip_tabs ? strspn(lexer->at, "\t") : 0;
        AUTO_FREE char *text = xstrndup(lexer->at, strcspn(lexer->at, "\n"));
        lexer->at += strlen(text);
        accept(lexer, "\n");
        closed = text_equal(text, target->text);
        if (!closed)
            buffer_format(&body, "%s\n", text);
    }
    /* A continued line could join into the delimiter, or hide it. */
    if (!closed || (!document.literal && strstr(buffer_text(&body), "\\\n")))
        doubt(lexer, "a here-document whose end is unclear");
    replace_text(&target->text, xstrdup(buffer_text(&body)));
    target->expands = !document.literal && strpbrk(target->text, "$`");
    if (target->expands) {
        struct lexer inner = {.at = buffer_text(&body), .line = lexer->line, .depth = lexer->depth};
        struct word_builder ignored = {0};
        lex_expanding_text(&inner, &ignored, '\0');
        buffer_release(&ignored.text);
        free(inner.documents);
    }
}

static void read_documents(struct lexer *lexer)
{
    for (size_t i = 0; i < lexer->document_count; i++)
        read_document(lexer, lexer->documents[i]);
    lexer->document_count = 0;
}

static const struct redirection_operator {
    const char *token;
    enum shell_redirection_kind kind;
} operators[] = {
    /* Longest first. */
    {"<<<", SHELL_FEEDS_TEXT},       {"<<-", SHELL_FEEDS_TEXT}, {"&>>", SHELL_WRITES_FILE},
    {"<<", SHELL_FEEDS_TEXT},        {"&>", SHELL_WRITES_FILE}, {">>", SHELL_WRITES_FILE},
    {">|", SHELL_WRITES_FILE},       {"<>", SHELL_WRITES_FILE}, {">&", SHELL_COPIES_DESCRIPTOR},
    {"<&", SHELL_COPIES_DESCRIPTOR}, {">", SHELL_WRITES_FILE},  {"<", SHELL_READS_FILE},
};

static const struct redirection_operator *accept_operator(struct lexer *lexer)
{
    const char *start = lexer->at;
    size_t digits = strspn(start, DIGITS);
    if (start[digits] == '<' || start[digits] == '>')
        lexer->at += digits;
    for (size_t i = 0; i < COUNT_OF(operators); i++) {
        if (accept(lexer, operators[i].token))
            return &operators[i];
    }
    lexer->at = start;
    return NULL;
}

static bool names_descriptor(const char *text)
{
    const char *rest = text + strspn(text, DIGITS);
    return *text && (!*rest || text_equal(rest, "-"));
}

static void lex_redirection(struct lexer *lexer, size_t index,
                            const struct redirection_operator *op)
{
    bool quoted = false;
    skip_blanks(lexer);
    if (*lexer->at == '#')
        doubt(lexer, "a redirection without a target");
    struct shell_redirection found = {op->kind, lex_word(lexer, &quoted)};
    if (!*found.target.text && !quoted)
        doubt(lexer, "a redirection without a target");
    if (found.kind == SHELL_COPIES_DESCRIPTOR && !names_descriptor(found.target.text)) {
        /* `>&word` writes a file, and bash expands that word twice. */
        found.kind = SHELL_WRITES_FILE;
        doubt(lexer, "an unusual redirection");
    }
    struct shell_command *command = &lexer->line->commands[index];
    if (found.kind == SHELL_FEEDS_TEXT && !text_equal(op->token, "<<<")) {
        lexer->documents =
            array_grow(lexer->documents, lexer->document_count, sizeof(*lexer->documents));
        lexer->documents[lexer->document_count++] = (struct pending_document){
            index, command->redirection_count, quoted, text_equal(op->token, "<<-")};
    }
    command->redirections =
        array_grow(command->redirections, command->redirection_count, sizeof(found));
    command->redirections[command->redirection_count++] = found;
}

static bool is_assignment(const char *source)
{
    size_t length = strspn(source, NAME_CHARACTERS);
    return length && (source[length] == '=' || text_after(source + length, "+="));
}

static void lex_command_word(struct lexer *lexer, size_t index)
{
    static const char *const keywords[] = {
        "!",     "{",     "}",  "[[",   "]]",   "if",   "then",   "elif",     "else",   "fi", "for",
        "while", "until", "do", "done", "case", "esac", "select", "function", "coproc", NULL};
    const char *source = lexer->at;
    bool quoted = false;
    struct shell_word word = lex_word(lexer, &quoted);
    struct shell_command *command = &lexer->line->commands[index];
    if (!command->word_count && !quoted && text_in(word.text, keywords)) {
        doubt(lexer, "a compound command");
        free(word.text);
        return;
    }
    /* `{name}>file` assigns to a variable, whose subscript bash would evaluate. */
    if (*source == '{' && (*lexer->at == '<' || *lexer->at == '>'))
        doubt(lexer, "an unusual redirection");
    if (command->word_count == command->assignment_count) {
        if (is_assignment(source))
            command->assignment_count++;
        else if (word.expands && !text_equal(word.text, "[") &&
                 (*source != '~' || strpbrk(word.text, "$`*?[{")))
            doubt(lexer, "a program name that is computed");
    }
    command->words = array_grow(command->words, command->word_count, sizeof(word));
    command->words[command->word_count++] = word;
}

static bool at_command_end(const struct lexer *lexer)
{
    return !*lexer->at || (strchr("\n;&|)#", *lexer->at) && !text_after(lexer->at, "&>"));
}

/* Commands are addressed by index, since a nested one may move the array. */
static void lex_command(struct lexer *lexer)
{
    struct shell_line *line = lexer->line;
    size_t index = line->count;
    line->commands = array_grow(line->commands, line->count++, sizeof(*line->commands));
    const char *start = lexer->at;
    const char *end = start;
    for (; !at_command_end(lexer); skip_blanks(lexer)) {
        const struct redirection_operator *op = NULL;
        if (accept(lexer, "<(") || accept(lexer, ">("))
            lex_parenthesised(lexer, "a process substitution");
        else if (accept(lexer, "("))
            lex_parenthesised(lexer, "a subshell or function");
        else if ((op = accept_operator(lexer)))
            lex_redirection(lexer, index, op);
        else
            lex_command_word(lexer, index);
        end = lexer->at;
    }
    line->commands[index].source = xstrndup(start, (size_t)(end - start));
}

static void lex_list(struct lexer *lexer, bool nested)
{
    for (skip_blanks(lexer); *lexer->at; skip_blanks(lexer)) {
        if (accept(lexer, "\n")) {
            read_documents(lexer);
        } else if (*lexer->at == '#') {
            lexer->at += strcspn(lexer->at, "\n");
        } else if (accept(lexer, ")")) {
            if (nested)
                return;
            doubt(lexer, "an unmatched parenthesis");
        } else if (at_command_end(lexer)) {
            lexer->at++;
        } else {
            lex_command(lexer);
        }
    }
}

static void lex_text(const char *text, struct shell_line *line, int depth)
{
    struct lexer lexer = {.at = text, .line = line, .depth = depth};
    if (depth > MAX_NESTING)
        return;
    lex_list(&lexer, false);
    if (lexer.document_count)
        doubt(&lexer, "a here-document whose end is unclear");
    free(lexer.documents);
}

void shell_lex(const char *text, struct shell_line *line)
{
    lex_text(text, line, 0);
}

void shell_line_release(struct shell_line *line)
{
    for (size_t i = 0; i < line->count; i++) {
        struct shell_command *command = &line->commands[i];
        for (size_t word = 0; word < command->word_count; word++)
            free(command->words[word].text);
        for (size_t redirection = 0; redirection < command->redirection_count; redirection++)
            free(command->redirections[redirection].target.text);
        free(command->source);
        free(command->words);
        free(command->redirections);
    }
    free(line->commands);
    *line = (struct shell_line){0};
}

char *shell_quote(const char *text)
{
    if (*text && !text[strspn(text, NAME_CHARACTERS "%+,-./:=@")])
        return xstrdup(text);
    struct buffer word = {0};
    buffer_add_char(&word, '\'');
    for (; *text; text++) {
        if (*text == '\'')
            buffer_add_text(&word, "'\\''");
        else
            buffer_add_char(&word, *text);
    }
    buffer_add_char(&word, '\'');
    return buffer_take(&word);
}
