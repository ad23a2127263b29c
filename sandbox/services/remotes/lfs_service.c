/*
 * The service "lfs", which Git LFS runs as a transfer agent: `lfs NAME URL PUSH_URL TEMPORARY`.
 * They exchange lines of JSON, and the user's own Git LFS moves each object.
 */
#include <string.h>

#include "base/json.h"
#include "base/random.h"
#include "base/text.h"
#include "sandbox/services/remotes/host_git.h"
#include "sandbox/services/service.h"

enum {
    WORD_NAME = 1,
    WORD_URL,
    WORD_PUSH_URL,
    WORD_TEMPORARY,
    WORD_COUNT,

    MAX_EVENT_LENGTH = 8192,
    OID_LENGTH = 64,
    /* Git LFS is silent during a transfer, and gives up by itself on one that stalls. */
    TRANSFER_TIMEOUT_MS = 60 * 60 * 1000,
};

#define CHANGES "upload files of Git LFS"

struct transfers {
    struct remote_access access;
    struct host_git git;
    bool uploads;
    size_t done;
    size_t failed;
};

static void transfers_release(struct transfers *transfers)
{
    host_git_release(&transfers->git);
    remote_access_release(&transfers->access);
}

/* Returns the next event, which the caller owns, or NULL. */
static json_t *read_event(const struct service_call *call, struct error *error)
{
    AUTO_FREE char *line = service_call_read_line(call, MAX_EVENT_LENGTH, error);
    return line ? json_loads(line, 0, NULL) : NULL;
}

/* Sends `answer`, with the failure if there is one. */
static void send_answer(const struct service_call *call, json_t *answer, const char *failure)
{
    AUTO_FREE char *message = failure ? xformat("dgc: %s", failure) : NULL;
    if (failure)
        json_object_set_new(answer, "error",
                            json_pack("{si so}", "code", 1, "message", json_text(message)));
    AUTO_FREE char *text = json_to_line(answer);
    AUTO_FREE char *line = xformat("%s\n", text);
    service_call_print(call, line);
}

static bool begin(struct transfers *transfers, struct error *error)
{
    struct remote_access *access = &transfers->access;
    struct host_git *git = &transfers->git;
    char *const *words = access->call->words.items;
    bool uploads = transfers->uploads;
    const char *url = uploads && *words[WORD_PUSH_URL] ? words[WORD_PUSH_URL] : words[WORD_URL];
    if (!remote_access_find(access, words[WORD_NAME], url, uploads, error) ||
        (uploads && !remote_access_check_denial(access, error)) ||
        !remote_access_check_grant(access, error) ||
        (uploads && !remote_access_check_push(access, CHANGES, NULL, error)) ||
        !host_git_open(git, access, error))
        return false;
    host_git_set(git, "lfs.storage", git->scratch);
    host_git_set(git, "remote.lfsdefault", HOST_GIT_REMOTE);
    /* The command has chosen its objects already, so the user's filters must not skip them. */
    host_git_set(git, "lfs.fetchinclude", "");
    host_git_set(git, "lfs.fetchexclude", "");
    host_git_set(git, "lfs.skipdownloaderrors", "false");
    strings_add_each(&git->variables, "GIT_LFS_SKIP_SMUDGE=0", "GIT_LFS_SKIP_DOWNLOAD_ERRORS=0",
                     NULL);
    git->answer_limit_ms = TRANSFER_TIMEOUT_MS;
    return true;
}

static bool download(const struct host_git *git, const char *oid, json_int_t size, json_t *answer,
                     struct error *error)
{
    const struct service_call *call = git->access->call;
    AUTO_FREE char *suffix = random_hex(4);
    AUTO_FREE char *path = xformat("%s/%s-%s", call->words.items[WORD_TEMPORARY], oid, suffix);
    AUTO_CLOSE int file = service_call_create_file(call, path, error);
    AUTO(host_program) smudge = {0};
    buffer_format(&smudge.input,
                  "version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize %lld\n", oid,
                  (long long)size);
    json_set_text(answer, "path", path);
    return file >= 0 && host_git_start(git, &smudge, GIT_ARGUMENTS("lfs", "smudge"), error) &&
           host_program_finish(&smudge, -1, file, error);
}

/* The host stores the file under the id that it computes, so one that lies is not found. */
static bool upload(const struct host_git *git, const char *oid, const char *path,
                   struct error *error)
{
    AUTO_CLOSE int file = service_call_open_file(git->access->call, path ? path : "", error);
    AUTO(host_program) clean = {0};
    AUTO(host_program) push = {0};
    return file >= 0 && host_git_start(git, &clean, GIT_ARGUMENTS("lfs", "clean"), error) &&
           host_program_finish(&clean, file, -1, error) &&
           host_git_run(git, &push,
                        GIT_ARGUMENTS("lfs", "push", "--object-id", HOST_GIT_REMOTE, oid), error);
}

static bool transfer(struct transfers *transfers, const json_t *event, struct error *error)
{
    const char *oid = json_get_text(event, "oid");
    json_int_t size = json_get_integer(event, "size");
    if (!text_equal(json_get_text(event, "event"), transfers->uploads ? "upload" : "download") ||
        !oid || strspn(oid, "0123456789abcdef") != OID_LENGTH || oid[OID_LENGTH] || size < 0)
        return error_set(error, "the request of Git LFS is malformed.");
    AUTO_JSON json_t *answer = json_pack("{ss ss}", "event", "complete", "oid", oid);
    AUTO(error) failure = {0};
    bool is_done = transfers->uploads
                       ? upload(&transfers->git, oid, json_get_text(event, "path"), &failure)
                       : download(&transfers->git, oid, size, answer, &failure);
    transfers->done += is_done;
    transfers->failed += !is_done;
    send_answer(transfers->access.call, answer, failure.message);
    return true;
}

static bool transfer_all(struct transfers *transfers, struct error *error)
{
    for (;;) {
        AUTO_JSON json_t *event = read_event(transfers->access.call, error);
        if (!event || text_equal(json_get_text(event, "event"), "terminate"))
            return event != NULL;
        if (!transfer(transfers, event, error))
            return false;
    }
}

static bool serve(struct service_call *call, struct error *error)
{
    AUTO_JSON json_t *init = call->words.count == WORD_COUNT ? read_event(call, error) : NULL;
    if (!text_equal(json_get_text(init, "event"), "init"))
        return error_set(error, "the service is for Git LFS, which starts with \"init\".");
    AUTO(transfers) transfers = {.access.call = call,
                                 .uploads = text_equal(json_get_text(init, "operation"), "upload")};
    AUTO_JSON json_t *answer = json_object();
    AUTO(error) refusal = {0};
    bool has_begun = begin(&transfers, &refusal);
    send_answer(call, answer, refusal.message);
    if (!has_begun)
        return false;
    bool is_complete = transfer_all(&transfers, error);
    AUTO_FREE char *changes = xformat("files of Git LFS: %zu", transfers.done);
    remote_access_log(&transfers.access, transfers.uploads ? "push" : "fetch",
                      is_complete && !transfers.failed ? "done" : "failed", changes);
    return is_complete;
}

const struct service lfs_service = {"lfs", NULL, serve};
