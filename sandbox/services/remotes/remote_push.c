#include "sandbox/services/remotes/remote_push.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/file_real.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/services/remotes/push_request.h"

#define MAX_PACK_OPTION "--max-input-size=2147483648"

enum {
    /* The command may compress for long before the first byte of its pack. */
    PACK_TIMEOUT_MS = 15 * 60 * 1000,
};

struct push {
    struct host_git *git;
    const struct service_call *call;
    size_t id_length;
    struct push_request request;
    /* One line for each change, the dangerous ones first, and what makes the push ask anyway. */
    char *changes;
    const char *danger;
};

static void push_release(struct push *push)
{
    push_request_release(&push->request);
    free_pointer(&push->changes);
}

static bool advertise(const struct push *push, struct error *error)
{
    AUTO(host_program) refs = {0};
    if (!host_git_run(push->git, &refs,
                      GIT_ARGUMENTS("for-each-ref", "--format=%(objectname) %(refname:lstrip=3)",
                                    HOST_GIT_REFS "refs/"),
                      error))
        return false;
    AUTO(strings) lines = {0};
    AUTO(buffer) first = {0};
    AUTO(buffer) out = {0};
    strings_split(&lines, buffer_text(&refs.output), "\n");
    if (!lines.count)
        strings_format(&lines, "%0*d capabilities^{}", (int)push->id_length, 0);
    buffer_add_with_nul(&first, lines.items[0]);
    buffer_format(&first,
                  "report-status delete-refs ofs-delta atomic push-options object-format=%s\n",
                  push->git->uses_sha256 ? "sha256" : "sha1");
    /* Git takes an empty line from its helper to mean that the connection stands. */
    buffer_add_char(&out, '\n');
    packet_add(&out, first.data, first.length);
    for (size_t i = 1; i < lines.count; i++)
        packet_format(&out, "%s\n", lines.items[i]);
    buffer_add_text(&out, PACKET_FLUSH_TEXT);
    return fd_write_all(push->call->output, out.data, out.length) ||
           error_system(error, "cannot list the remote's refs");
}

static bool read_command(void *data, void *bytes, size_t length)
{
    const struct push *push = data;
    return service_call_read(push->call, bytes, length);
}

/* The command's objects stay apart from the copy until the remote has accepted them. */
static bool receive_pack(const struct push *push, struct error *error)
{
    struct host_git *git = push->git;
    AUTO_FREE char *packs = path_join(git->scratch, "objects/pack");
    AUTO_FREE char *list = path_join(git->scratch, "objects/info");
    AUTO_FREE char *real_list = route_locate(list);
    if (!directory_make_private(packs, error) ||
        !file_create_lines(real_list, "alternates", 0600, "../../../objects", error))
        return false;
    strings_format(&git->variables, "GIT_OBJECT_DIRECTORY=%s/objects", git->scratch);
    AUTO(host_program) reader = {0};
    git->answer_limit_ms = PACK_TIMEOUT_MS;
    bool has_started = host_git_start(
        git, &reader,
        GIT_ARGUMENTS("index-pack", "--stdin", "--fix-thin", "--strict", MAX_PACK_OPTION), error);
    git->answer_limit_ms = 0;
    return (has_started && host_program_finish(&reader, push->call->input, -1, error)) ||
           error_wrap(error, "the push must be one sound pack of up to 2 GiB");
}

/* Keeping the pack spares the next push from fetching it back. Its index must come last. */
static void keep_pack(const struct host_git *git)
{
    AUTO_FREE char *packs = path_join(git->scratch, "objects/pack");
    AUTO(strings) names = {0};
    directory_list(AT_FDCWD, packs, &names);
    for (size_t i = names.count; i-- > 0;) {
        AUTO_FREE char *from = path_join(packs, names.items[i]);
        AUTO_FREE char *to = xformat("%s/objects/pack/%s", git->repository, names.items[i]);
        if (rename(from, to) != 0)
            return;
    }
}

/* Any failure counts as forced. The push's lease holds the command to the old id that it claims. */
static bool is_forced(const struct push *push, const struct ref_update *update)
{
    AUTO(host_program) program = {0};
    return text_after(update->name, "refs/tags/") ||
           !host_git_run(
               push->git, &program,
               GIT_ARGUMENTS("merge-base", "--is-ancestor", update->old_id, update->new_id), NULL);
}

static void judge(struct push *push)
{
    const struct push_request *request = &push->request;
    AUTO(strings) lines = {0};
    AUTO(strings) ordinary = {0};
    for (size_t i = 0; i < request->count; i++) {
        const struct ref_update *update = &request->updates[i];
        if (!update->new_id) {
            strings_format(&lines, "DELETE %s (was %.10s)", update->name, update->old_id);
            push->danger = "deletes a ref";
        } else if (!update->old_id) {
            strings_format(&ordinary, "create %s %.10s", update->name, update->new_id);
        } else if (is_forced(push, update)) {
            strings_format(&lines, "FORCE %s %.10s...%.10s", update->name, update->old_id,
                           update->new_id);
            push->danger = push->danger ? push->danger : "forces an update";
        } else {
            strings_format(&ordinary, "update %s %.10s..%.10s", update->name, update->old_id,
                           update->new_id);
        }
    }
    /* On some forges an option merges a request, or makes the repository public. */
    for (size_t i = 0; i < request->options.count; i++) {
        strings_format(&lines, "OPTION %s", request->options.items[i]);
        push->danger = push->danger ? push->danger : "sends the server an option";
    }
    strings_extend(&lines, &ordinary);
    push->changes = strings_join(&lines, "\n");
}

static bool send_on(const struct push *push, struct host_program *sender, struct error *error)
{
    const struct push_request *request = &push->request;
    AUTO(strings) arguments = {0};
    /* The user's settings must add nothing to what was shown. */
    host_git_set(push->git, "push.pushOption", "");
    host_git_set(push->git, "push.useForceIfIncludes", "false");
    strings_add_each(&arguments, "push", "--porcelain", "--progress", "--no-verify", "--no-signed",
                     "--no-follow-tags", "--recurse-submodules=no", NULL);
    if (request->is_atomic)
        strings_add(&arguments, "--atomic");
    for (size_t i = 0; i < request->options.count; i++)
        strings_format(&arguments, "--push-option=%s", request->options.items[i]);
    strings_add(&arguments, HOST_GIT_REMOTE);
    for (size_t i = 0; i < request->count; i++) {
        const struct ref_update *update = &request->updates[i];
        strings_format(&arguments, "--force-with-lease=%s:%s", update->name,
                       update->old_id ? update->old_id : "");
        strings_format(&arguments, "%s:%s", update->new_id ? update->new_id : "", update->name);
    }
    return host_git_run(push->git, sender, (const char *const *)strings_vector(&arguments), error);
}

/* Returns why the ref was not pushed, which the caller frees, or NULL if it was. Each of git's
 * `results` is FLAG, FROM:TO and SUMMARY, with tabs between. */
static char *find_refusal(const struct strings *results, const char *name)
{
    AUTO_FREE char *target = xformat(":%s\t", name);
    for (size_t i = 0; i < results->count; i++) {
        const char *found = strstr(results->items[i], target);
        if (!found)
            continue;
        const char *summary = found + strlen(target);
        const char *reason = strchr(summary, '(');
        if (results->items[i][0] != '!')
            return NULL;
        return reason && text_ends_with(reason, ")") ? xstrndup(reason + 1, strlen(reason) - 2)
                                                     : xstrdup(summary);
    }
    return xstrdup("not pushed by dgc");
}

static void report(const struct push *push, const struct strings *results)
{
    AUTO(buffer) out = {0};
    packet_format(&out, "unpack ok\n");
    for (size_t i = 0; i < push->request.count; i++) {
        const char *name = push->request.updates[i].name;
        AUTO_FREE char *refusal = find_refusal(results, name);
        if (refusal)
            packet_format(&out, "ng %s %s\n", name, refusal);
        else
            packet_format(&out, "ok %s\n", name);
    }
    buffer_add_text(&out, PACKET_FLUSH_TEXT);
    fd_write_all(push->call->output, out.data, out.length);
}

static void pass_remote_messages(const struct push *push, const struct host_program *sender)
{
    AUTO_FREE char *errors = host_program_errors(sender);
    AUTO(strings) lines = {0};
    strings_split(&lines, errors, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        AUTO_FREE char *line = xformat("%s\n", lines.items[i]);
        if (text_after(line, "remote:"))
            service_call_print_error(push->call, line);
    }
}

/* Adds git's line for each ref to `results`. Without any, the error says why. */
static void carry_out(const struct push *push, struct strings *results, struct error *error)
{
    const struct remote_access *access = push->git->access;
    if (!remote_access_check_push(access, push->changes, push->danger, error))
        return;
    AUTO(host_program) sender = {0};
    bool is_done = send_on(push, &sender, error);
    remote_access_log(access, "push", is_done ? "done" : "failed", push->changes);
    if (is_done)
        keep_pack(push->git);
    if (!strchr(buffer_text(&sender.output), '\t'))
        return;
    strings_split(results, buffer_text(&sender.output), "\n");
    pass_remote_messages(push, &sender);
    error_release(error);
}

bool remote_push(struct host_git *git, struct error *error)
{
    AUTO(push) push = {git, git->access->call,
                       .id_length =
                           2 * (size_t)(git->uses_sha256 ? GIT_SHA256_SIZE : GIT_SHA1_SIZE)};
    if (!host_git_update(git, false, error) || !advertise(&push, error) ||
        !push_request_read(&push.request, push.id_length, read_command, &push, error))
        return false;
    if (!push.request.count)
        return true;
    if (push_request_has_pack(&push.request) && !receive_pack(&push, error))
        return false;
    judge(&push);
    AUTO(strings) results = {0};
    AUTO(error) refusal = {0};
    carry_out(&push, &results, &refusal);
    AUTO_FREE char *message = refusal.message ? xformat("dgc: %s\n", refusal.message) : NULL;
    if (message)
        service_call_print_error(push.call, message);
    report(&push, &results);
    /* Git fails if its helper has gone before it hangs up. */
    service_call_read(push.call, &(char){0}, 1);
    return true;
}
