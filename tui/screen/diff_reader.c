#include "tui/screen/diff_reader.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/unicode.h"
#include "tui/safe_text.h"

enum {
    /* A longer line is cut into pieces without colours, so that each is cheap to draw. */
    MAX_PIECE = 4096,
    /* How many lines are tried as the partner of one. */
    MAX_CANDIDATES = 8,
    /* Further into a diff, each line is coloured on its own, so that reading it needs no lexer. */
    MAX_FOLLOWED_BYTES = 1024 * 1024,
};

struct reader {
    struct diff diff;
    size_t limit;
    bool in_hunk;
    /* The numbers of the next line in the old file and in the new one, and the state there. */
    size_t old_number;
    size_t new_number;
    struct syntax syntax;
    /* The index of the current file's first line. */
    size_t file_start;
};

static void add_pieces(struct reader *reader, struct diff_line line, const char *text)
{
    struct diff *diff = &reader->diff;
    do {
        size_t length = utf8_prefix(text, MAX_PIECE);
        AUTO_FREE char *piece = xstrndup(text, length);
        text += length;
        line.text = safe_text(piece);
        diff->lines = array_grow(diff->lines, diff->count, sizeof(*diff->lines));
        diff->lines[diff->count++] = line;
        line.continues = true;
        line.ends_in_return = false;
    } while (*text && diff->count < reader->limit);
}

static bool is_change(const struct diff_line *line)
{
    return line->kind == DIFF_REMOVED || line->kind == DIFF_ADDED;
}

/* Returns how many bytes two lines share at their two ends. */
static size_t likeness(const char *left, const char *right)
{
    size_t shared = 0;
    left += strspn(left, " \t");
    right += strspn(right, " \t");
    for (; *left && *left == *right; left++, right++)
        shared++;
    for (size_t i = strlen(left), j = strlen(right); i && j && left[i - 1] == right[j - 1];
         i--, j--)
        shared++;
    return shared;
}

struct run {
    struct diff_line *lines;
    size_t count;
};

/* Gives each line of the shorter run a partner in the longer one, keeping their order. */
static void pair_runs(struct run few, struct run many)
{
    for (size_t i = 0, next = 0; i < few.count; i++) {
        struct diff_line *line = &few.lines[i];
        size_t last = many.count - (few.count - i);
        size_t best = next;
        for (size_t j = next + 1; j <= last && j < next + MAX_CANDIDATES; j++) {
            if (likeness(line->text, many.lines[j].text) >
                likeness(line->text, many.lines[best].text))
                best = j;
        }
        line->partner = many.lines[best].text;
        many.lines[best].partner = line->text;
        next = best + 1;
    }
}

static struct run take_run(const struct diff *diff, size_t *at, enum diff_kind kind)
{
    struct run run = {diff->lines + *at, 0};
    for (; *at < diff->count && diff->lines[*at].kind == kind; (*at)++)
        run.count++;
    return run;
}

static void pair_lines(const struct diff *diff)
{
    for (size_t at = 0; at < diff->count;) {
        struct run removed = take_run(diff, &at, DIFF_REMOVED);
        if (!removed.count) {
            at++;
            continue;
        }
        take_run(diff, &at, DIFF_NOTE);
        struct run added = take_run(diff, &at, DIFF_ADDED);
        if (removed.count < added.count)
            pair_runs(removed, added);
        else
            pair_runs(added, removed);
    }
}

/* A carriage return is shown only where the endings differ, since then it may be the change. */
static bool has_mixed_endings(struct run file)
{
    bool seen[2] = {false, false};
    for (size_t i = 0; i < file.count; i++) {
        const struct diff_line *line = &file.lines[i];
        bool lacks_ending = i + 1 < file.count && line[1].kind == DIFF_NOTE;
        if (line->kind >= DIFF_CONTEXT && !line->continues && !lacks_ending)
            seen[line->ends_in_return] = true;
    }
    return seen[false] && seen[true];
}

static void show_return(struct run file, size_t index)
{
    while (index + 1 < file.count && file.lines[index + 1].continues)
        index++;
    replace_text(&file.lines[index].text, xformat("%s^M", file.lines[index].text));
}

static void end_file(struct reader *reader)
{
    if (reader->file_start == reader->diff.count)
        return;
    struct run file = {reader->diff.lines + reader->file_start,
                       reader->diff.count - reader->file_start};
    bool shows_returns = has_mixed_endings(file);
    size_t highest = 0;
    for (size_t i = 0; i < file.count; i++)
        highest = file.lines[i].number > highest ? file.lines[i].number : highest;
    int digits = 1;
    while (highest /= 10)
        digits++;
    for (size_t i = 0; i < file.count; i++) {
        file.lines[i].digits = digits;
        if (shows_returns && file.lines[i].ends_in_return && is_change(&file.lines[i]))
            show_return(file, i);
    }
    reader->file_start = reader->diff.count;
    reader->in_hunk = false;
}

static const struct language *language_of_title(const char *title)
{
    AUTO_FREE char *name = xstrdup(title);
    char *remark = strstr(name, ", moved ");
    if (!remark && text_ends_with(name, ")"))
        remark = strrchr(name, '(');
    if (remark)
        *remark = '\0';
    return language_of_file(name);
}

static void read_heading(struct reader *reader, struct diff_line line, const char *text)
{
    struct diff *diff = &reader->diff;
    line.kind = DIFF_WARNING;
    if (language_lists("changed added deleted", text, strcspn(text, " "))) {
        end_file(reader);
        line.kind = DIFF_TITLE;
        reader->syntax.language = language_of_title(text);
        diff->files = array_grow(diff->files, diff->file_count, sizeof(*diff->files));
        diff->files[diff->file_count++].title = diff->count;
    }
    add_pieces(reader, line, text);
}

/* What came before a hunk is not known, so it is taken to start outside any string or comment. */
static void read_hunk_start(struct reader *reader, struct diff_line line, const char *numbers)
{
    const char *plus = strchr(numbers, '+');
    reader->old_number = strtoul(numbers, NULL, 10);
    reader->new_number = plus ? strtoul(plus, NULL, 10) : 0;
    reader->syntax.open = NULL;
    line.kind = DIFF_GAP;
    if (reader->in_hunk)
        add_pieces(reader, line, "");
    reader->in_hunk = true;
}

static void read_code(struct reader *reader, struct diff_line line, char sign, const char *code)
{
    struct diff *diff = &reader->diff;
    line.kind = sign == ' ' ? DIFF_CONTEXT : sign == '-' ? DIFF_REMOVED : DIFF_ADDED;
    line.number = sign == '-' ? reader->old_number : reader->new_number;
    reader->old_number += sign != '+';
    reader->new_number += sign != '-';
    /* A removed line is all red, so that it cannot be taken for code that stays. */
    if (sign != '-' && strlen(code) <= MAX_PIECE) {
        line.syntax = reader->syntax;
        if (line.offset < MAX_FOLLOWED_BYTES)
            syntax_pass(&reader->syntax, code);
        else
            reader->syntax.open = NULL;
    }
    if (diff->file_count) {
        diff->files[diff->file_count - 1].added += sign == '+';
        diff->files[diff->file_count - 1].removed += sign == '-';
    }
    add_pieces(reader, line, code);
}

static void read_line(struct reader *reader, struct diff_line line, const char *text)
{
    if (text_after(text, "=== ")) {
        read_heading(reader, line, text_after(text, "=== "));
    } else if (text_after(text, "@@ -")) {
        read_hunk_start(reader, line, text_after(text, "@@ -"));
    } else if (reader->in_hunk && *text && strchr(" +-", *text)) {
        read_code(reader, line, *text, text + 1);
    } else {
        const char *note = text_after(text, "\\ ");
        line.kind = note ? DIFF_NOTE : DIFF_TEXT;
        add_pieces(reader, line, note ? note : text);
    }
}

/* At the end of a name, or of a file, a carriage return is a character like any other. */
static bool ends_in_return(const char *line, size_t length)
{
    return length && line[length - 1] == '\r' && !text_after(line, "=== ") &&
           !text_after(line + length, "\n\\ No newline");
}

struct diff diff_read(const char *text, const char *path, size_t limit)
{
    struct reader reader = {.limit = limit,
                            .syntax.language = path ? language_of_file(path) : NULL};
    for (const char *at = text; *at && reader.diff.count < limit; at += *at == '\n') {
        size_t length = strcspn(at, "\n");
        const struct diff_line line = {.offset = (size_t)(at - text),
                                       .ends_in_return = ends_in_return(at, length)};
        AUTO_FREE char *whole = xstrndup(at, length - line.ends_in_return);
        read_line(&reader, line, whole);
        at += length;
    }
    end_file(&reader);
    pair_lines(&reader.diff);
    return reader.diff;
}

void diff_release(struct diff *diff)
{
    for (size_t i = 0; i < diff->count; i++)
        free(diff->lines[i].text);
    free(diff->lines);
    free(diff->files);
    *diff = (struct diff){0};
}
