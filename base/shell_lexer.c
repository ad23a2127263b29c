#include "base/shell_lexer.h"

#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/shell_grammar.h"
#include "base/shell_words.h"
#include "base/text.h"

#define DIGITS "0123456789"
#define WORD_ENDS " \t\n;&|()<>"
/* What bash puts in the place of a process substitution. */
#define PIPE_PATH "/dev/fd/63"

enum {
    MAX_NESTING = 32
};

struct pending_document {
    size_t command;
    size_t redirection;
    size_t token;
    bool literal;
    bool strip_tabs;
};

struct lexer {
    const char *at;
    /* The start of the whole line, or NULL while a copy of a part of it is read. */
    const char *origin;
    struct shell_line *line;
    int depth;
    bool in_arithmetic;
    bool in_document;
    struct shell_grammar grammar;
    /* Here-documents whose bodies start after the next newline. */
    struct pending_document *documents;
    size_t document_count;
};

struct word_builder {
    struct buffer text;
    struct buffer pattern;
    bool expands;
    bool quoted;
};

static void lex_list(struct lexer *lexer, bool nested);
static void lex_text(const char *text, struct shell_line *line, int depth);
static bool lex_expansion(struct lexer *lexer, struct word_builder *word, bool in_quotes);
static void lex_quoted(struct lexer *lexer, struct word_builder *word);

static void word_builder_release(struct word_builder *word)
{
    buffer_release(&word->text);
    buffer_release(&word->pattern);
}

static void word_release(struct shell_word *word)
{
    free(word->text);
    free(word->source);
}

static void add_live(struct word_builder *word, char character)
{
    buffer_add_char(&word->text, character);
    buffer_add_char(&word->pattern, character);
}

static void add_literal(struct word_builder *word, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (strchr(SHELL_SPECIAL, text[i]))
            buffer_add_char(&word->pattern, '\\');
        add_live(word, text[i]);
    }
}

static size_t offset_of(const struct lexer *lexer)
{
    return lexer->origin ? (size_t)(lexer->at - lexer->origin) : 0;
}

/* Copies `text`. The result is borrowed until the next token is added. */
static struct shell_token *add_token(struct lexer *lexer, enum shell_token_kind kind,
                                     const char *text)
{
    struct shell_line *line = lexer->line;
    line->tokens = array_grow(line->tokens, line->token_count, sizeof(*line->tokens));
    line->tokens[line->token_count] =
        (struct shell_token){.kind = kind, .text = xstrdup(text), .end = offset_of(lexer)};
    return &line->tokens[line->token_count++];
}

static void doubt(struct lexer *lexer, const char *what)
{
    if (!lexer->line->doubt)
        lexer->line->doubt = what;
}

static void miss_commands(struct lexer *lexer, const char *what)
{
    doubt(lexer, what);
    if (!lexer->line->incomplete)
        lexer->line->incomplete = what;
}

static void lose_track(struct lexer *lexer, const char *what)
{
    miss_commands(lexer, what);
    if (!lexer->line->unreadable)
        lexer->line->unreadable = what;
}

static bool accept(struct lexer *lexer, const char *token)
{
    const char *rest = text_after(lexer->at, token);
    if (rest)
        lexer->at = rest;
    return rest != NULL;
}

static bool descend(struct lexer *lexer)
{
    if (lexer->depth >= MAX_NESTING) {
        lose_track(lexer, "nesting that is too deep");
        lexer->at += strlen(lexer->at);
        return false;
    }
    lexer->depth++;
    return true;
}

/* `at` follows a parenthesis. `((a) )` is two subshells, and a quote could hide which it is. */
static bool starts_arithmetic(const char *at)
{
    if (*at != '(')
        return false;
    for (size_t open = 0; *at && !strchr("'\"\\", *at); at++) {
        if (*at == '(')
            open++;
        else if (*at == ')' && --open == 0)
            return at[1] == ')';
    }
    return false;
}

static enum shell_token_kind substitution_kind(const struct lexer *lexer)
{
    return lexer->in_document ? SHELL_LATE_SUBSTITUTION : SHELL_SUBSTITUTION;
}

/* The commands inside parentheses are listed too, so that deny rules see them. */
static void lex_parenthesised(struct lexer *lexer, enum shell_token_kind kind,
                              struct shell_grammar inside, const char *what)
{
    doubt(lexer, what);
    if (!descend(lexer))
        return;
    bool was_arithmetic = lexer->in_arithmetic;
    lexer->in_arithmetic = kind == SHELL_ARITHMETIC || (kind == SHELL_OPERATOR && was_arithmetic);
    const struct shell_grammar outside = lexer->grammar;
    lexer->grammar = inside;
    add_token(lexer, kind, "(");
    lex_list(lexer, true);
    lexer->grammar = outside;
    add_token(lexer, kind == SHELL_OPERATOR ? kind : SHELL_END, ")");
    lexer->in_arithmetic = was_arithmetic;
    lexer->depth--;
}

static bool lex_process_substitution(struct lexer *lexer)
{
    if (!accept(lexer, "<(") && !accept(lexer, ">("))
        return false;
    lex_parenthesised(lexer, SHELL_SUBSTITUTION, (struct shell_grammar){0},
                      "a process substitution");
    return true;
}

static void lex_backticks(struct lexer *lexer)
{
    doubt(lexer, "a command substitution");
    size_t length = strcspn(lexer->at, "`");
    AUTO_FREE char *inner = xstrndup(lexer->at, length);
    lexer->at += length + (lexer->at[length] ? 1 : 0);
    for (const char *at = inner; (at = strchr(at, '\\')); at++) {
        /* Bash removes these backslashes before it reads the command. */
        if (!at[1] || strchr("$\"\\", at[1]))
            lose_track(lexer, "a backslash between backquotes");
    }
    add_token(lexer, substitution_kind(lexer), "(");
    lex_text(inner, lexer->line, lexer->depth + 1);
    add_token(lexer, SHELL_END, ")");
}

/* Blanks and operators do not end a word inside `${...}`. */
static void lex_parameter(struct lexer *lexer, bool in_quotes)
{
    AUTO(word_builder) ignored = {0};
    doubt(lexer, "a parameter expansion");
    if (strchr(" \t\n|", lexer->at[1])) {
        lose_track(lexer, "a command substitution in braces");
        return;
    }
    if (!descend(lexer))
        return;
    while (*lexer->at && *lexer->at != '}') {
        if (text_after(lexer->at, "@P}"))
            miss_commands(lexer, "a variable that is expanded as a prompt");
        if ((in_quotes && *lexer->at == '\'') || text_after(lexer->at, "<(") ||
            text_after(lexer->at, ">(")) {
            lose_track(lexer, "an unusual expansion");
            break;
        }
        if (*lexer->at == '\'' || *lexer->at == '"')
            lex_quoted(lexer, &ignored);
        else if (!lex_expansion(lexer, &ignored, in_quotes))
            lexer->at += lexer->at[0] == '\\' && lexer->at[1] ? 2 : 1;
    }
    if (!accept(lexer, "}"))
        lose_track(lexer, "a brace that is never closed");
    lexer->depth--;
}

/* Only `$NAME`, `${NAME}` and the special parameters are sure to run nothing. */
static void lex_after_dollar(struct lexer *lexer, bool in_quotes)
{
    const char *at = lexer->at;
    if (accept(lexer, "(")) {
        bool is_arithmetic = starts_arithmetic(lexer->at);
        const struct shell_grammar inside = {.expects =
                                                 is_arithmetic ? EXPECT_DATA : EXPECT_COMMAND};
        lex_parenthesised(lexer, is_arithmetic ? SHELL_ARITHMETIC : substitution_kind(lexer),
                          inside, "a command substitution");
    } else if (at[0] == '{') {
        size_t length = strspn(at + 1, SHELL_NAME_CHARACTERS);
        if (!length || at[length + 1] != '}')
            lex_parameter(lexer, in_quotes);
    } else if (at[0] == '[' || text_after(at, "\\\n")) {
        lose_track(lexer, "an unusual expansion");
    } else if (!in_quotes && (at[0] == '\'' || at[0] == '"')) {
        doubt(lexer, "a $'...' string");
        if (at[0] == '\'' && at[strcspn(at + 1, "'")] == '\\')
            lose_track(lexer, "a quote inside a $'...' string");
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
    /* As in "a$" or s/a$/b/, a dollar before anything else stands for itself. */
    bool is_live = *start == '`' ||
                   (start[1] && strchr(SHELL_NAME_CHARACTERS "({[@*#?$!-\\", start[1])) ||
                   (!in_quotes && (start[1] == '\'' || start[1] == '"'));
    if (is_live)
        add_live(word, *start++);
    add_literal(word, start, (size_t)(lexer->at - start));
    return true;
}

/* Reads the inside of double quotes, or with no `closer` the body of a here-document. */
static void lex_expanding_text(struct lexer *lexer, struct word_builder *word, char closer)
{
    while (*lexer->at && *lexer->at != closer) {
        if (accept(lexer, "\\\n") || lex_expansion(lexer, word, true))
            continue;
        if (lexer->at[0] == '\\' && lexer->at[1] &&
            strchr(closer ? "$`\"\\" : "$`\\", lexer->at[1]))
            lexer->at++;
        add_literal(word, lexer->at++, 1);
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
        add_literal(word, lexer->at, length);
        lexer->at += length;
    }
    if (*lexer->at)
        lexer->at++;
    else
        lose_track(lexer, "a quote that is never closed");
}

static void lex_plain(struct lexer *lexer, struct word_builder *word)
{
    char character = *lexer->at++;
    bool is_literal = character == '\\' || (character == '~' && word->quoted);
    if (character == '\\' && *lexer->at) {
        word->quoted = true;
        character = *lexer->at++;
    } else if (strchr("*?[{~", character)) {
        word->expands = true;
    } else if ((unsigned char)character < ' ') {
        doubt(lexer, "a control character");
    }
    if (is_literal)
        add_literal(word, &character, 1);
    else
        add_live(word, character);
}

/* Reads one word, and also adds it as a token of `kind`. */
static struct shell_word lex_word(struct lexer *lexer, enum shell_token_kind kind, bool *quoted)
{
    AUTO(word_builder) word = {0};
    const char *start = lexer->at;
    if (kind == SHELL_REDIRECTION && lex_process_substitution(lexer))
        buffer_add_text(&word.pattern, PIPE_PATH);
    while (*lexer->at && !strchr(WORD_ENDS, *lexer->at)) {
        if (accept(lexer, "\\\n") || lex_expansion(lexer, &word, false))
            continue;
        if (*lexer->at == '\'' || *lexer->at == '"')
            lex_quoted(lexer, &word);
        else
            lex_plain(lexer, &word);
    }
    *quoted = word.quoted;
    add_token(lexer, kind, buffer_text(&word.pattern))->quoted = word.quoted;
    return (struct shell_word){buffer_take(&word.text), word.expands,
                               xstrndup(start, (size_t)(lexer->at - start))};
}

static void skip_blanks(struct lexer *lexer)
{
    do
        lexer->at += strspn(lexer->at, " \t");
    while (accept(lexer, "\\\n"));
}

/* Returns a here-document's body as a token's pattern, which the caller frees. */
static char *lex_document_body(struct lexer *lexer, const struct buffer *body, bool literal)
{
    AUTO(word_builder) word = {0};
    struct lexer inner = {
        .at = buffer_text(body), .line = lexer->line, .depth = lexer->depth, .in_document = true};
    if (literal)
        add_literal(&word, inner.at, body->length);
    else
        lex_expanding_text(&inner, &word, '\0');
    free(inner.documents);
    return buffer_take(&word.pattern);
}

static void read_document(struct lexer *lexer, struct pending_document document)
{
    struct shell_word *target =
        &lexer->line->commands[document.command].redirections[document.redirection].target;
    AUTO(buffer) body = {0};
    bool closed = false;
    bool may_join = false;
    while (*lexer->at && !closed) {
        lexer->at += document.strip_tabs ? strspn(lexer->at, "\t") : 0;
        AUTO_FREE char *text = xstrndup(lexer->at, strcspn(lexer->at, "\n"));
        lexer->at += strlen(text);
        accept(lexer, "\n");
        closed = text_equal(text, target->text);
        if (closed)
            may_join = may_join || (body.length > 1 && body.data[body.length - 2] == '\\');
        else if (text_ends_with(text, "\\"))
            may_join = may_join || strncmp(text, target->text, strlen(text) - 1) == 0;
        if (!closed)
            buffer_format(&body, "%s\n", text);
    }
    /* A continued line could join into the delimiter, or hide it. */
    if (!closed || (!document.literal && may_join))
        lose_track(lexer, "a here-document whose end is unclear");
    if (!document.literal && strstr(buffer_text(&body), "\\\n"))
        doubt(lexer, "a here-document whose end is unclear");
    replace_text(&target->text, xstrdup(buffer_text(&body)));
    target->expands = !document.literal && strpbrk(target->text, "$`");
    char *pattern = lex_document_body(lexer, &body, document.literal);
    replace_text(&lexer->line->tokens[document.token].text, pattern);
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
    /* The longest come first, so that none is taken for its own prefix. */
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
                            const struct redirection_operator *op, const char *source)
{
    bool quoted = false;
    shell_grammar_take_redirection(&lexer->grammar);
    char *operator_text = xstrndup(source, (size_t)(lexer->at - source));
    skip_blanks(lexer);
    if (*lexer->at == '#')
        doubt(lexer, "a redirection without a target");
    struct shell_redirection found = {op->kind, lex_word(lexer, SHELL_REDIRECTION, &quoted),
                                      operator_text};
    if (!*found.target.text && !quoted)
        doubt(lexer, "a redirection without a target");
    if (found.kind == SHELL_COPIES_DESCRIPTOR && !names_descriptor(found.target.text)) {
        /* `>&word` writes a file, and bash expands that word twice. */
        found.kind = SHELL_WRITES_FILE;
        (quoted ? lose_track : doubt)(lexer, "an unusual redirection");
    }
    size_t token = lexer->line->token_count - 1;
    lexer->line->tokens[token].redirection = found.kind;
    lexer->line->tokens[token].redirects_input = *source == '<' || *source == '0';
    struct shell_command *command = &lexer->line->commands[index];
    if (found.kind == SHELL_FEEDS_TEXT && !text_equal(op->token, "<<<") && !lexer->in_arithmetic) {
        lexer->documents =
            array_grow(lexer->documents, lexer->document_count, sizeof(*lexer->documents));
        lexer->documents[lexer->document_count++] = (struct pending_document){
            index, command->redirection_count, token, quoted, text_equal(op->token, "<<-")};
    }
    command->redirections =
        array_grow(command->redirections, command->redirection_count, sizeof(found));
    command->redirections[command->redirection_count++] = found;
}

static bool is_assignment(const char *source)
{
    size_t length = strspn(source, SHELL_NAME_CHARACTERS);
    return length && (source[length] == '=' || text_after(source + length, "+="));
}

bool shell_is_assignment(const char *source)
{
    size_t length = strspn(source, SHELL_NAME_CHARACTERS);
    const char *close = length && source[length] == '[' ? strchr(source, ']') : NULL;
    return close ? close[1] == '=' || text_after(close, "]+=") : is_assignment(source);
}

static void lex_command_word(struct lexer *lexer, size_t index)
{
    static const char *const keywords[] = {
        "!",     "{",     "}",  "[[",   "]]",   "if",   "then",   "elif",     "else",   "fi", "for",
        "while", "until", "do", "done", "case", "esac", "select", "function", "coproc", NULL};
    const char *source = lexer->at;
    bool quoted = false;
    struct shell_word word = lex_word(lexer, SHELL_WORD, &quoted);
    struct shell_command *command = &lexer->line->commands[index];
    /* The word after `coproc` may be a program, or a name for the command that follows. */
    if (lexer->grammar.expects <= EXPECT_TIMED_COMMAND && !quoted &&
        text_equal(word.text, "coproc"))
        miss_commands(lexer, "a coprocess");
    bool is_simple = shell_grammar_take_word(&lexer->grammar, quoted ? "" : word.text);
    if (!command->word_count && !quoted && text_in(word.text, keywords)) {
        doubt(lexer, "a compound command");
        word_release(&word);
        return;
    }
    /* `{name}>file` assigns to a variable, whose subscript bash would evaluate. */
    if (*source == '{' && (*lexer->at == '<' || *lexer->at == '>'))
        lose_track(lexer, "an unusual redirection");
    if (command->word_count == command->assignment_count) {
        if (is_assignment(source))
            command->assignment_count++;
        else if (word.expands && !text_equal(word.text, "[") &&
                 (*source != '~' || strpbrk(word.text, "$`*?[{")))
            doubt(lexer, "a program name that is computed");
    }
    command->words = array_grow(command->words, command->word_count, sizeof(word));
    command->words[command->word_count++] = word;
    if (!is_simple)
        command->syntax_count = command->word_count;
}

/* Reads parentheses that no dollar leads. `is_array` says that they follow an equals sign. */
static void lex_group(struct lexer *lexer, size_t index, bool is_array)
{
    bool is_arithmetic = starts_arithmetic(lexer->at);
    bool is_empty = lexer->at[strspn(lexer->at, " \t")] == ')';
    const struct shell_grammar inside =
        shell_grammar_take_group(&lexer->grammar, is_arithmetic || is_array, is_empty);
    lex_parenthesised(lexer, is_arithmetic ? SHELL_ARITHMETIC : SHELL_OPERATOR, inside,
                      "a subshell or function");
    struct shell_command *command = &lexer->line->commands[index];
    if (lexer->grammar.expects == EXPECT_COMMAND)
        command->syntax_count = command->word_count;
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
        const char *source = lexer->at;
        if (lex_process_substitution(lexer))
            add_token(lexer, SHELL_WORD, PIPE_PATH);
        else if (accept(lexer, "("))
            lex_group(lexer, index, source > start && source[-1] == '=');
        else if ((op = accept_operator(lexer)))
            lex_redirection(lexer, index, op, source);
        else
            lex_command_word(lexer, index);
        end = lexer->at;
    }
    line->commands[index].source = xstrndup(start, (size_t)(end - start));
}

static void lex_separator(struct lexer *lexer)
{
    /* The longest come first, so that none is taken for its own prefix. */
    static const char *const separators[] = {";;&", ";;", ";&", "&&", "||", "|&", ";", "&", "|"};
    for (size_t i = 0; i < COUNT_OF(separators); i++) {
        if (accept(lexer, separators[i])) {
            add_token(lexer, SHELL_OPERATOR, separators[i]);
            shell_grammar_take_separator(&lexer->grammar, separators[i]);
            return;
        }
    }
}

static void lex_list(struct lexer *lexer, bool nested)
{
    bool is_closed = false;
    for (skip_blanks(lexer); *lexer->at; skip_blanks(lexer)) {
        if (accept(lexer, "\n")) {
            size_t newline = lexer->line->token_count;
            add_token(lexer, SHELL_OPERATOR, "\n");
            shell_grammar_take_separator(&lexer->grammar, "\n");
            read_documents(lexer);
            lexer->line->tokens[newline].end = offset_of(lexer);
        } else if (*lexer->at == '#') {
            lexer->at += strcspn(lexer->at, "\n");
        } else if (accept(lexer, ")")) {
            bool ends_patterns = shell_grammar_end_patterns(&lexer->grammar);
            is_closed = nested && !ends_patterns;
            if (is_closed)
                break;
            (ends_patterns ? doubt : miss_commands)(lexer, "an unmatched parenthesis");
            add_token(lexer, SHELL_OPERATOR, ")");
        } else if (at_command_end(lexer)) {
            lex_separator(lexer);
        } else {
            lex_command(lexer);
        }
    }
    if (nested && !is_closed)
        lose_track(lexer, "an unmatched parenthesis");
    if (!shell_grammar_is_complete(&lexer->grammar))
        miss_commands(lexer, "a compound command that is never closed");
}

static void lex_text(const char *text, struct shell_line *line, int depth)
{
    struct lexer lexer = {.at = text, .origin = depth ? NULL : text, .line = line, .depth = depth};
    if (depth > MAX_NESTING)
        lose_track(&lexer, "nesting that is too deep");
    else
        lex_list(&lexer, false);
    if (lexer.document_count)
        lose_track(&lexer, "a here-document whose end is unclear");
    free(lexer.documents);
}

void shell_lex(const char *text, struct shell_line *line)
{
    lex_text(text, line, 0);
}

struct shell_command shell_simple_command(const struct shell_command *command)
{
    struct shell_command simple = *command;
    if (!simple.word_count)
        return simple;
    simple.words += simple.syntax_count;
    simple.word_count -= simple.syntax_count;
    simple.syntax_count = simple.assignment_count = 0;
    while (simple.assignment_count < simple.word_count &&
           shell_is_assignment(simple.words[simple.assignment_count].source))
        simple.assignment_count++;
    return simple;
}

void shell_line_release(struct shell_line *line)
{
    for (size_t i = 0; i < line->count; i++) {
        struct shell_command *command = &line->commands[i];
        for (size_t word = 0; word < command->word_count; word++)
            word_release(&command->words[word]);
        for (size_t redirection = 0; redirection < command->redirection_count; redirection++) {
            word_release(&command->redirections[redirection].target);
            free(command->redirections[redirection].operator_text);
        }
        free(command->source);
        free(command->words);
        free(command->redirections);
    }
    for (size_t i = 0; i < line->token_count; i++)
        free(line->tokens[i].text);
    free(line->tokens);
    free(line->commands);
    *line = (struct shell_line){0};
}
