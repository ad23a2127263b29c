/* History is a convenience: where it cannot be read or saved, the shell goes on without. */
#include "tui/editing/history.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/file_replace.h"
#include "base/json.h"
#include "base/path.h"
#include "base/text.h"

#define MAX_SAVED_ENTRY (32 * KIB)
/* When the file outgrows this, its older half is dropped. */
#define MAX_FILE (2 * MIB)

enum {
    FORMAT_VERSION = 1
};

static char *file_of(const struct history *history)
{
    return path_join(history->directory, "history.jsonl");
}

static void remember(struct history *history, const char *text)
{
    const struct strings *entries = &history->entries;
    if (!entries->count || !text_equal(entries->items[entries->count - 1], text))
        strings_add(&history->entries, text);
}

/* Reads only the newer entries, whatever the size of the file, and keeps only those. */
static void read_and_shorten(const char *path, struct buffer *content)
{
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    buffer_release(content);
    if (fd < 0 || lseek(fd, -(off_t)(MAX_FILE / 2), SEEK_END) < 0 ||
        !fd_read_all(fd, buffer_reserve(content, MAX_FILE / 2), MAX_FILE / 2)) {
        buffer_release(content);
        return;
    }
    buffer_resize(content, MAX_FILE / 2);
    const char *cut = memchr(content->data, '\n', content->length);
    buffer_drop_front(content, cut ? (size_t)(cut + 1 - content->data) : content->length);
    file_replace_private(path, content, NULL);
}

const struct strings *history_entries(struct history *history)
{
    if (history->loaded)
        return &history->entries;
    history->loaded = true;
    AUTO_FREE char *path = file_of(history);
    AUTO(buffer) content = {0};
    AUTO(strings) lines = {0};
    if (!file_read(path, MAX_FILE, &content, NULL) && errno == EFBIG)
        read_and_shorten(path, &content);
    strings_split(&lines, buffer_text(&content), "\n");
    for (size_t i = 0; i < lines.count; i++) {
        AUTO_JSON json_t *entry = json_loads(lines.items[i], 0, NULL);
        if (json_get_integer(entry, "version") == FORMAT_VERSION && json_get_text(entry, "text"))
            remember(history, json_get_text(entry, "text"));
    }
    return &history->entries;
}

static void append_to_file(const struct history *history, const char *text)
{
    AUTO_FREE char *path = file_of(history);
    AUTO_JSON json_t *entry =
        json_pack("{si so}", "version", FORMAT_VERSION, "text", json_text(text));
    AUTO_FREE char *record = json_to_line(entry);
    AUTO_FREE char *line = xformat("%s\n", record);
    directory_make_private(history->directory, NULL);
    /* The line is one write in append mode, so that two shells never mix their lines. */
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (fd >= 0)
        fd_write_all(fd, line, strlen(line));
}

void history_add(struct history *history, const char *text, bool save)
{
    AUTO_FREE char *trimmed = text_trimmed(text);
    if (!*trimmed)
        return;
    history_entries(history);
    remember(history, trimmed);
    if (save && text[0] != ' ' && strlen(trimmed) <= MAX_SAVED_ENTRY)
        append_to_file(history, trimmed);
}

void history_release(struct history *history)
{
    strings_release(&history->entries);
}
