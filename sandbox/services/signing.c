/*
 * The service that git calls in the place of gpg or ssh-keygen. dgc signs a commit or a tag with
 * the user's key. Anything else that git wants of those programs, such as verifying, goes back to
 * the sandbox, and so runs confined.
 */
#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/git/object.h"
#include "sandbox/report/log.h"
#include "sandbox/services/service.h"
#include "sandbox/services/signature.h"
#include "sandbox/services/signing_config.h"

#define GRANT_KEY "sandbox_git_signing"

enum {
    /* The service's name and the program's path come before git's arguments. */
    FIRST_ARGUMENT = 2,
    MAX_PUBLIC_KEY_SIZE = 16 << 10,
};

/* What git asks for. The text is the command's, borrowed from the call. */
struct signing_request {
    const struct signature_format *format;
    /* This is NULL unless a signature is asked for. */
    const char *key;
    /* The file with the payload, or NULL when that is on standard input. */
    const char *file;
};

static bool starts_with_words(const struct strings *words, const char *const *expected)
{
    for (size_t i = FIRST_ARGUMENT; *expected; i++, expected++) {
        if (i >= words->count || !text_equal(words->items[i], *expected))
            return false;
    }
    return true;
}

/* Git calls `-Y sign -n git -f KEY [-U] FILE`, or `--status-fd=2 -bsau KEY`. */
static void read_arguments(const struct strings *words, struct signing_request *request)
{
    static const char *const ssh_words[] = {"-Y", "sign", "-n", "git", "-f", NULL};
    static const char *const gpg_words[] = {"--status-fd=2", "-bsau", NULL};
    bool is_ssh = request->format->is_ssh;
    size_t key = FIRST_ARGUMENT + (is_ssh ? COUNT_OF(ssh_words) : COUNT_OF(gpg_words)) - 1;
    if (!starts_with_words(words, is_ssh ? ssh_words : gpg_words) || words->count <= key + is_ssh)
        return;
    request->key = words->items[key];
    request->file = is_ssh ? words->items[words->count - 1] : NULL;
}

static bool hand_back(const struct service_call *call, const struct signing_request *request)
{
    AUTO(strings) argv = {0};
    strings_add(&argv, request->format->program);
    for (size_t i = FIRST_ARGUMENT; i < call->words.count; i++)
        strings_add(&argv, call->words.items[i]);
    service_call_hand_back(call, strings_vector(&argv));
    return true;
}

/* Git puts the text of a public key in a temporary file. */
static bool file_holds_key(const struct service_call *call, const char *path, const char *key)
{
    AUTO_CLOSE int fd = service_call_open_file(call, path, NULL);
    AUTO(buffer) content = {0};
    if (fd < 0 || !service_call_read_rest(call, fd, MAX_PUBLIC_KEY_SIZE, &content, NULL))
        return false;
    AUTO_FREE char *text = text_trimmed(buffer_text(&content));
    return text_equal(text, key);
}

/* The answer only decides who signs, since dgc never uses the key that a request names. */
static bool wants_users_key(const struct service_call *call, const struct signing_request *request,
                            const struct signer *signer)
{
    if (request->format != signer->format)
        return false;
    switch (signer->key_kind) {
    case SIGNER_KEY_NONE:
        return false;
    case SIGNER_KEY_NAME:
    case SIGNER_KEY_IDENTITY:
        return text_equal(request->key, signer->key);
    case SIGNER_KEY_FILE:
        /* Commands can read a key in the project themselves. */
        return text_equal(request->key, signer->key) &&
               !path_within(signer->key, call->host->project);
    case SIGNER_KEY_TEXT:
        return file_holds_key(call, request->key, signer->key);
    case SIGNER_KEY_COMMAND:
        return text_equal(request->key, SIGNER_DEFAULT_KEY);
    }
    return false;
}

static bool read_payload(const struct service_call *call, const struct signing_request *request,
                         struct buffer *payload, struct git_object *object, struct error *error)
{
    AUTO_CLOSE int file = request->file ? service_call_open_file(call, request->file, error) : -1;
    if (request->file && file < 0)
        return false;
    return (service_call_read_rest(call, request->file ? file : call->input, GIT_OBJECT_MAX_SIZE,
                                   payload, error) &&
            git_object_parse(object, payload, error)) ||
           error_wrap(error, "only a commit or a tag is signed, and this is not taken for one");
}

static bool is_granted(const struct service_call *call, const struct host_config *config,
                       const struct git_object *object, struct error *error)
{
    if (call->policy->git_signing)
        return true;
    AUTO_FREE char *subject = xformat("%s: %s", object->kind, object->title);
    const struct service_question question = {
        "sign", subject, "a yes lets commands sign commits and tags with your key, through dgc",
        .key = GRANT_KEY};
    if (service_call_ask(call, &question) == SERVICE_ALLOWED)
        return true;
    AUTO_FREE char *key = xformat("%s.gpgsign", object->kind);
    AUTO_FREE char *demand =
        xformat("this repository's own config demands it (%s.gpgSign), but ", object->kind);
    return error_set(error,
                     "the %s is not signed: %sthe user's keys stay outside the sandbox.\nFix: the "
                     "user types `/sandbox allow signing`.",
                     object->kind, host_config_is_on(&config->local, key) ? demand : "");
}

static bool deliver(const struct service_call *call, const struct signing_request *request,
                    const struct buffer *signature, struct error *error)
{
    if (!request->file) {
        /* Git wants a newline before this line. */
        service_call_print_error(call, "\n[GNUPG:] SIG_CREATED \n");
        service_call_print(call, buffer_text(signature));
        return true;
    }
    AUTO_FREE char *path = xformat("%s.sig", request->file);
    AUTO_CLOSE int fd = service_call_create_file(call, path, error);
    return fd >= 0 && (fd_write_all(fd, signature->data, signature->length) ||
                       error_system(error, "cannot write %s", path));
}

static bool sign(const struct service_call *call, const struct signing_request *request,
                 struct error *error)
{
    AUTO(host_config) config = {0};
    AUTO(signer) signer = {0};
    if (!host_config_read(&config, call->host, error) || !signer_find(&signer, &config, error))
        return false;
    if (!wants_users_key(call, request, &signer)) {
        /* Git shows this only if the program then fails. */
        service_call_print_error(call, "dgc: that is not the key that user.signingKey names on the "
                                       "host, so it must be in the sandbox.\n");
        return hand_back(call, request);
    }
    AUTO(buffer) payload = {0};
    AUTO(buffer) signature = {0};
    AUTO(git_object) object = {0};
    if (!read_payload(call, request, &payload, &object, error))
        return false;
    if (signer.doubt.message)
        return error_set(error, "the %s is not signed: %s", object.kind, signer.doubt.message);
    if (!is_granted(call, &config, &object, error) ||
        !signature_make(call, &signer, &payload, &signature, error))
        return false;
    log_event(call->host, "signature",
              json_pack("{ss ss so ss so}", "object", object.kind, "target", object.target, "title",
                        json_text(object.title), "format", signer.format->name, "signing_key",
                        json_text(signer.key)));
    return deliver(call, request, &signature, error);
}

/* Older gits drop what gpg says, so the cause goes straight to where git's own errors go. */
static void complain_past_git(const struct service_call *call, const struct error *error)
{
    static const char script[] = "to=/proc/$PPID/fd/2; { [ -p $to ] || [ -c $to ]; } && "
                                 "printf '%s\\n' \"$0\" 2>/dev/null >$to || "
                                 "printf '%s\\n' \"$0\" >&2; exit 1";
    AUTO(strings) argv = {0};
    strings_add_each(&argv, "/bin/sh", "-c", script, NULL);
    strings_format(&argv, "dgc: %.*s", CLIENT_MAX_WORDS_SIZE / 2, error->message);
    service_call_hand_back(call, strings_vector(&argv));
}

static bool serve(struct service_call *call, struct error *error)
{
    const char *program = call->words.count >= FIRST_ARGUMENT ? call->words.items[1] : "";
    struct signing_request request = {
        .format = signature_format_find(text_after(path_name(program), SIGNING_PROGRAM_PREFIX))};
    if (!request.format)
        return error_set(error, "the request names no format of signature");
    read_arguments(&call->words, &request);
    if (!request.key)
        return hand_back(call, &request);
    if (request.format->is_ssh)
        return sign(call, &request, error);
    AUTO(error) cause = {0};
    if (!sign(call, &request, &cause))
        complain_past_git(call, &cause);
    return true;
}

const struct service signing_service = {SIGNING_SERVICE, signing_configure, serve};
