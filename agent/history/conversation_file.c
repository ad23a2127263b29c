#include "agent/history/conversation_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "agent/history/message.h"
#include "base/directory.h"
#include "base/file.h"
#include "base/os.h"
#include "base/path.h"
#include "base/random.h"
#include "base/text.h"
#include "base/unicode.h"

#define FORMAT "dgc-conversation"
#define SUFFIX ".jsonl"
#define MAX_FILE (1024 * MIB)
#define MAX_HEADER (32 * KIB)

enum {
    FORMAT_VERSION = 2,
    TITLE_LENGTH = 200,
};

static char *project_directory(const struct host *host)
{
    return host_project_state(host, "conversations");
}

static char *file_of(const struct host *host, const char *id)
{
    AUTO_FREE char *directory = project_directory(host);
    return xformat("%s/%s" SUFFIX, directory, id);
}

void conversation_file_release(struct conversation_file *file)
{
    if (file->path)
        close(file->fd);
    free(file->path);
    free(file->id);
    buffer_release(&file->pending);
    *file = (struct conversation_file){.host = file->host, .abandoned = file->abandoned};
}

void conversation_file_begin(struct conversation_file *file)
{
    conversation_file_release(file);
    file->id = random_hex(5);
}

void conversation_file_discard(struct conversation_file *file)
{
    if (file->path)
        unlink(file->path);
    conversation_file_begin(file);
}

static void add_line(struct conversation_file *file, json_t *record)
{
    AUTO_JSON json_t *owned = record;
    AUTO_FREE char *line = json_to_line(owned);
    buffer_format(&file->pending, "%s\n", line);
}

void conversation_file_add(struct conversation_file *file, json_t *record, const char *title)
{
    if (!file->size && !file->pending.length) {
        AUTO_FREE char *start =
            xstrndup(title ? title : "", title ? utf8_prefix(title, TITLE_LENGTH) : 0);
        add_line(file,
                 json_pack("{ss si so so}", "format", FORMAT, "version", FORMAT_VERSION, "project",
                           json_text(file->host->project), "title", json_text(start)));
    }
    add_line(file, record);
    if (file->abandoned)
        buffer_release(&file->pending);
}

static bool create(struct conversation_file *file, struct error *error)
{
    AUTO_FREE char *directory = project_directory(file->host);
    AUTO_FREE char *path = file_of(file->host, file->id);
    if (!directory_make_private(directory, error))
        return false;
    file->fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0600);
    if (file->fd < 0)
        return error_system(error, "cannot make %s", path);
    flock(file->fd, LOCK_EX | LOCK_NB);
    file->path = take_text(&path);
    return true;
}

bool conversation_file_flush(struct conversation_file *file, struct error *error)
{
    const struct buffer *pending = &file->pending;
    if (!pending->length || file->abandoned)
        return true;
    if (!file->path && !create(file, error)) {
        /* A full disk can be emptied. A home that is missing or read-only will stay so. */
        file->abandoned = errno != ENOSPC && errno != EDQUOT;
        return false;
    }
    /* What a crash or a failed write left of a record is cut off first, so that the next one starts
     * a line. */
    if (ftruncate(file->fd, file->size) != 0 ||
        !fd_write_all(file->fd, pending->data, pending->length) || fsync(file->fd) != 0)
        return error_system(error, "cannot write %s", file->path);
    file->size += (off_t)pending->length;
    buffer_release(&file->pending);
    return true;
}

static json_t *parse_header(const char *text, size_t length)
{
    const char *end = memchr(text, '\n', length);
    AUTO_JSON json_t *header = end ? json_loadb(text, (size_t)(end - text), 0, NULL) : NULL;
    return text_equal(json_get_text(header, "format"), FORMAT) ? json_incref(header) : NULL;
}

/* Returns the length of the whole lines. A last one without its newline was never finished. */
static size_t parse_records(const struct buffer *content, json_t *records, size_t *damaged)
{
    const char *at = (const char *)memchr(buffer_text(content), '\n', content->length) + 1;
    const char *end = NULL;
    while ((end = memchr(at, '\n', content->length - (size_t)(at - content->data)))) {
        AUTO_JSON json_t *record = json_loadb(at, (size_t)(end - at), JSON_ALLOW_NUL, NULL);
        message_upgrade(json_object_get(record, "message"));
        if (json_is_object(record))
            json_array_append(records, record);
        else
            (*damaged)++;
        at = end + 1;
    }
    return (size_t)(at - content->data);
}

static bool read_locked(int fd, const char *path, struct buffer *content, struct error *error)
{
    if (flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return error_set(error, "that conversation is open in another dgc. Leave it there first");
    if (!file_read(path, MAX_FILE, content, error))
        return false;
    AUTO_JSON json_t *header = parse_header(buffer_text(content), content->length);
    if (!header)
        return error_set(error, "%s is not a conversation of dgc", path);
    json_int_t version = json_get_integer(header, "version");
    return (version >= 1 && version <= FORMAT_VERSION) ||
           error_set(error, "%s is in a format that this dgc does not know. Upgrade dgc", path);
}

json_t *conversation_file_reopen(struct conversation_file *file, const char *id, size_t *damaged,
                                 struct error *error)
{
    AUTO_FREE char *path = file_of(file->host, id);
    AUTO_CLOSE int fd = strchr(id, '/') ? -1 : open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    AUTO(buffer) content = {0};
    if (file->path && text_equal(id, file->id))
        error_set(error, "that is the conversation that you are in");
    else if (fd < 0 && (strchr(id, '/') || errno == ENOENT))
        error_set(error, "this project has no conversation \"%s\"; /resume lists them", id);
    else if (fd < 0)
        error_system(error, "cannot open %s", path);
    else if (read_locked(fd, path, &content, error)) {
        json_t *records = json_array();
        size_t size = parse_records(&content, records, damaged);
        conversation_file_release(file);
        *file = (struct conversation_file){file->host, xstrdup(id), take_text(&path), take_fd(&fd),
                                           .size = (off_t)size};
        return records;
    }
    return NULL;
}

static void add_saved(struct saved_conversations *list, const char *directory, const char *name)
{
    AUTO_FREE char *path = path_join(directory, name);
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    AUTO_FREE char *start = xcalloc(MAX_HEADER, 1);
    struct stat status;
    ssize_t length = fd >= 0 && fstat(fd, &status) == 0 ? read(fd, start, MAX_HEADER) : -1;
    AUTO_JSON json_t *header = length > 0 ? parse_header(start, (size_t)length) : NULL;
    if (!header)
        return;
    const char *title = json_get_text(header, "title");
    list->items = array_grow(list->items, list->count, sizeof(*list->items));
    list->items[list->count++] =
        (struct saved_conversation){xstrndup(name, strlen(name) - strlen(SUFFIX)),
                                    xstrdup(title ? title : ""), os_modified(&status)};
}

static int newest_first(const void *left, const void *right)
{
    struct timespec first = ((const struct saved_conversation *)left)->changed;
    struct timespec second = ((const struct saved_conversation *)right)->changed;
    if (first.tv_sec != second.tv_sec)
        return first.tv_sec < second.tv_sec ? 1 : -1;
    return (first.tv_nsec < second.tv_nsec) - (first.tv_nsec > second.tv_nsec);
}

void saved_conversations_list(struct saved_conversations *list, const struct host *host)
{
    AUTO_FREE char *directory = project_directory(host);
    AUTO(strings) names = {0};
    directory_list(AT_FDCWD, directory, &names);
    for (size_t i = 0; i < names.count; i++) {
        if (text_ends_with(names.items[i], SUFFIX))
            add_saved(list, directory, names.items[i]);
    }
    if (list->count)
        qsort(list->items, list->count, sizeof(*list->items), newest_first);
}

void saved_conversations_release(struct saved_conversations *list)
{
    for (size_t i = 0; i < list->count; i++) {
        free(list->items[i].id);
        free(list->items[i].title);
    }
    free_pointer(&list->items);
    list->count = 0;
}
