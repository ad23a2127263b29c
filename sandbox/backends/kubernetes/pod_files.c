/*
 * Reads, writes and lists files by running commands, since sandboxd's own file routes reach neither
 * /tmp nor /outputs.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "sandbox/backends/kubernetes/pod.h"

enum {
    TIMEOUT_S = 300,
    MAX_LISTING = 16 << 20,
    FIRST_ERROR_STATUS = 70,
};

/* The errors that the scripts report by their exit statuses, from FIRST_ERROR_STATUS on. */
static const int status_errors[] = {ENOENT, EISDIR, ENOTDIR, EACCES, EINVAL, EFBIG};

static const char get_script[] = "[ -e \"$1\" ] || exit 70\n"
                                 "[ ! -d \"$1\" ] || exit 71\n"
                                 "[ -f \"$1\" ] || exit 74\n"
                                 "[ -r \"$1\" ] || exit 73\n"
                                 "[ \"$(stat -L -c %s \"$1\")\" -le \"$2\" ] || exit 75\n"
                                 "exec cat \"$1\"\n";

/* The script checks the size, to tell a whole file from one whose connection was lost. */
static const char put_script[] =
    "file=$1\n"
    "[ ! -L \"$file\" ] || file=$(realpath -m \"$file\") || exit\n"
    "[ ! -d \"$file\" ] || exit 71\n"
    "[ -f \"$file\" ] || [ ! -e \"$file\" ] || exit 74\n"
    "mkdir -p \"${file%/*}/\" || exit\n"
    "new=$(mktemp -p \"${file%/*}/\" .dgc-XXXXXX) || exit\n"
    "cat >\"$new\" && [ \"$(stat -c %s \"$new\")\" = \"$2\" ] && chmod \"$3\" \"$new\" &&\n"
    "    mv -f \"$new\" \"$file\" || { rm -f \"$new\"; exit 1; }\n";

static const char list_script[] =
    "[ -e \"$1\" ] || exit 70\n"
    "[ -d \"$1\" ] || exit 72\n"
    "[ -r \"$1\" ] || exit 73\n"
    "exec find \"$1/\" -mindepth 1 -maxdepth 1 -printf '%y %m %f\\0'\n";

struct file_job {
    const char *verb;
    const char *script;
    const char *path;
    size_t size;
    mode_t mode;
    const struct buffer *input;
    size_t limit;
};

static bool refuse(const struct file_job *job, int error_number, struct error *error)
{
    errno = error_number;
    if (error_number == EINVAL)
        return error_set(error, "%s is not a regular file", job->path);
    if (error_number == EFBIG)
        return error_set(error, "%s is larger than the limit of %zu bytes", job->path, job->size);
    return error_system(error, "cannot %s %s", job->verb, job->path);
}

static bool run_job(const struct pod *pod, const struct file_job *job, struct pod_result *result,
                    struct error *error)
{
    if (*job->path != '/') {
        errno = EINVAL;
        return error_set(error, "%s is not an absolute path", job->path);
    }
    AUTO(strings) argv = {0};
    strings_add_each(&argv, "/bin/sh", "-c", job->script, "sh", job->path, NULL);
    strings_format(&argv, "%zu", job->size);
    strings_format(&argv, "%o", (unsigned)job->mode & 0777);
    const struct pod_command command = {strings_vector(&argv), "/", .input = job->input,
                                        .limit = job->limit, .timeout = TIMEOUT_S};
    if (!pod_run(pod, &command, result, error))
        return errno == EFBIG ? refuse(job, EFBIG, error)
                              : error_wrap(error, "cannot %s %s", job->verb, job->path);
    size_t index = (size_t)(result->status - FIRST_ERROR_STATUS);
    if (index < COUNT_OF(status_errors))
        return refuse(job, status_errors[index], error);
    errno = EIO;
    return !result->status || error_set(error, "cannot %s %s: %s (status %d)", job->verb, job->path,
                                        result->errors, result->status);
}

bool pod_get_file(const struct pod *pod, const char *path, size_t limit, struct buffer *content,
                  struct error *error)
{
    AUTO(pod_result) result = {0};
    const struct file_job job = {"read", get_script, path, limit, .limit = limit};
    if (!run_job(pod, &job, &result, error))
        return false;
    buffer_add(content, buffer_text(&result.output), result.output.length);
    return true;
}

bool pod_put_file(const struct pod *pod, const char *path, const struct buffer *content,
                  mode_t mode, struct error *error)
{
    AUTO(pod_result) result = {0};
    const struct file_job job = {"write", put_script, path, content->length, mode, content, KIB};
    return run_job(pod, &job, &result, error);
}

static mode_t type_of(char letter)
{
    static const char letters[] = "fdlpscb";
    static const mode_t types[] = {S_IFREG, S_IFDIR, S_IFLNK, S_IFIFO, S_IFSOCK, S_IFCHR, S_IFBLK};
    const char *found = letter ? strchr(letters, letter) : NULL;
    return found ? types[found - letters] : 0;
}

static bool add_entry(struct pod_listing *listing, const char *record)
{
    mode_t type = type_of(*record);
    if (!type)
        return false;
    char *rest = NULL;
    mode_t permissions = (mode_t)(strtoul(record + 1, &rest, 8) & 0777);
    const char *name = text_after(rest, " ");
    if (!name || !*name || strchr(name, '/') || text_equal(name, ".") || text_equal(name, ".."))
        return false;
    listing->items = array_grow(listing->items, listing->count, sizeof(*listing->items));
    listing->items[listing->count++] = (struct pod_entry){xstrdup(name), type | permissions};
    return true;
}

static int compare_entries(const void *left, const void *right)
{
    return strcmp(((const struct pod_entry *)left)->name, ((const struct pod_entry *)right)->name);
}

bool pod_list(const struct pod *pod, const char *path, struct pod_listing *listing,
              struct error *error)
{
    AUTO(pod_result) result = {0};
    AUTO(strings) records = {0};
    const struct file_job job = {"list", list_script, path, MAX_LISTING, .limit = MAX_LISTING};
    if (!run_job(pod, &job, &result, error))
        return false;
    strings_split_at_nul(&records, buffer_text(&result.output), result.output.length);
    for (size_t i = 0; i < records.count; i++) {
        if (!add_entry(listing, records.items[i]))
            return refuse(&job, EIO, error);
    }
    if (listing->count)
        qsort(listing->items, listing->count, sizeof(*listing->items), compare_entries);
    return true;
}

void pod_listing_release(struct pod_listing *listing)
{
    for (size_t i = 0; i < listing->count; i++)
        free(listing->items[i].name);
    free(listing->items);
    *listing = (struct pod_listing){0};
}
