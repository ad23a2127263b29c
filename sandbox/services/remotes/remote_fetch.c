#include "sandbox/services/remotes/remote_fetch.h"

#include "base/file.h"
#include "base/variables.h"
#include "sandbox/services/remotes/advertisement.h"
#include "sandbox/services/remotes/packet.h"

enum {
    MAX_REQUEST_SIZE = 32 << 20,
};

/* Git takes an empty line from its helper to mean that the connection stands. */
static bool relay(const struct host_git *git, struct host_program *server, struct error *error)
{
    const struct service_call *call = git->access->call;
    if (!host_program_await(server, 1, error))
        return false;
    AUTO(advertisement) advertisement = {.host = call->host};
    server->observe = advertisement_read;
    server->observer = &advertisement;
    advertisement_read(&advertisement, server->output.data, server->output.length);
    service_call_print(call, "\n");
    fd_write_all(call->output, server->output.data, server->output.length);
    buffer_resize(&server->output, 0);
    return host_program_finish(server, call->input, call->output, error);
}

/* Returns the shell command that git would run as ssh, which the caller frees, or NULL. */
static char *find_ssh_command(struct host_git *git, struct error *error)
{
    AUTO(host_program) program = {0};
    host_git_set(git, "alias.dgc-which-ssh",
                 "!printf %s \"${GIT_SSH_COMMAND:-$(git config core.sshCommand)}\"");
    if (!host_git_run(git, &program, GIT_ARGUMENTS("dgc-which-ssh"), error))
        return NULL;
    return program.output.length ? buffer_take(&program.output) : xstrdup("\"${GIT_SSH:-ssh}\"");
}

/* Git knows how to check a URL, and what each kind of ssh takes. So it is left to start a stand-in,
 * which passes on git's probe and otherwise only prints its arguments after a mark. */
static bool find_ssh_arguments(struct host_git *git, const char *ssh, struct strings *arguments,
                               struct error *error)
{
    AUTO(host_program) program = {0};
    AUTO(error) failure = {0};
    AUTO_FREE char *stand_in =
        xformat("if test \"$1\" = -G; then %s \"$@\"\nexit; fi; printf '%%s\\0' mark >&2", ssh);
    variables_set(&git->variables, "GIT_SSH_COMMAND", stand_in);
    host_git_run(git, &program, GIT_ARGUMENTS("ls-remote", HOST_GIT_REMOTE), &failure);
    variables_unset(&git->variables, "GIT_SSH_COMMAND");
    strings_split_at_nul(arguments, buffer_text(&program.errors), program.errors.length);
    if (arguments->count < 2)
        return error_set(error, "%s", failure.message ? failure.message : "git started no ssh.");
    strings_remove(arguments, 0);
    return true;
}

static bool fetch_over_ssh(struct host_git *git, struct error *error)
{
    AUTO(strings) arguments = {0};
    AUTO(strings) command = {0};
    AUTO_FREE char *ssh = find_ssh_command(git, error);
    if (!ssh || !find_ssh_arguments(git, ssh, &arguments, error))
        return false;
    AUTO_FREE char *alias = xformat("!%s", ssh);
    host_git_set(git, "alias.dgc-ssh", alias);
    variables_set(&git->variables, "GIT_PROTOCOL", "version=2");
    strings_add(&command, "dgc-ssh");
    strings_extend(&command, &arguments);
    AUTO(host_program) server = {0};
    return host_git_start(git, &server, (const char *const *)strings_vector(&command), error) &&
           relay(git, &server, error);
}

/* An HTTP server without protocol 2 cannot be relayed, so the command fetches from dgc's copy. */
static bool fetch_from_copy(struct host_git *git, struct error *error)
{
    /* A remote that is empty has no HEAD. */
    if (!host_git_update(git, true, NULL) && !host_git_update(git, false, error))
        return false;
    host_git_set(git, "uploadpack.allowFilter", "true");
    strings_add_each(&git->variables, "GIT_NAMESPACE=" HOST_GIT_NAMESPACE, "GIT_PROTOCOL=version=2",
                     NULL);
    AUTO(host_program) server = {0};
    return host_git_start(git, &server, GIT_ARGUMENTS("upload-pack", git->repository), error) &&
           relay(git, &server, error);
}

/* Passes on the helper's packets up to the mark `end`, and that too if it is a flush. */
static bool pass_response(struct host_program *helper, int end, struct error *error)
{
    struct buffer *output = &helper->output;
    AUTO(advertisement) advertisement = {.host = helper->call->host};
    for (int length = -1; length != end;) {
        if (!host_program_await(helper, PACKET_HEADER_SIZE, error))
            return false;
        length = packet_length(output->data);
        if (length < 0)
            return error_set(error, "the remote's answer is malformed.");
        size_t size = length < PACKET_HEADER_SIZE ? PACKET_HEADER_SIZE : (size_t)length;
        if (!host_program_await(helper, size, error))
            return false;
        advertisement_read(&advertisement, output->data, size);
        if (length != PACKET_RESPONSE_END &&
            !fd_write_all(helper->call->output, output->data, size))
            return error_system(error, "cannot pass on the remote's answer");
        buffer_drop_front(output, size);
    }
    return true;
}

static bool read_command(void *data, void *bytes, size_t length)
{
    const struct host_program *helper = data;
    return service_call_read(helper->call, bytes, length);
}

/* Queues the command's next request for the helper. Nothing is queued when it has no more. */
static bool take_request(struct host_program *helper, struct error *error)
{
    AUTO(buffer) packet = {0};
    struct buffer *request = &helper->input;
    for (int length = -1; length != PACKET_FLUSH; buffer_add(request, packet.data, packet.length)) {
        length = packet_read(read_command, helper, &packet);
        if (length <= PACKET_FLUSH && !request->length)
            return true;
        if (length < 0 || length == PACKET_RESPONSE_END || request->length > MAX_REQUEST_SIZE)
            return error_set(error, "the request is malformed, or over the limit of 32 MiB.");
    }
    return true;
}

/* Git's own helper for HTTP makes a POST of each request. It would take the command's bytes for
 * orders until it has agreed to that, so none is read before. */
static bool fetch_over_http(struct host_git *git, struct error *error)
{
    AUTO(host_program) helper = {0};
    buffer_add_text(&helper.input, "stateless-connect git-upload-pack\n");
    if (!host_git_start(git, &helper, GIT_ARGUMENTS("remote-http", HOST_GIT_REMOTE), error) ||
        !host_program_await(&helper, 1, error))
        return false;
    if (helper.output.data[0] != '\n') {
        host_program_release(&helper);
        return fetch_from_copy(git, error);
    }
    buffer_drop_front(&helper.output, 1);
    service_call_print(helper.call, "\n");
    for (int end = PACKET_FLUSH; pass_response(&helper, end, error); end = PACKET_RESPONSE_END) {
        if (!take_request(&helper, error))
            return false;
        if (!helper.input.length)
            return host_program_finish(&helper, -1, -1, error);
    }
    return false;
}

bool remote_fetch(struct host_git *git, struct error *error)
{
    /* The user's settings may rewrite the URL to another scheme. */
    AUTO(host_program) url = {0};
    if (!host_git_run(git, &url, GIT_ARGUMENTS("ls-remote", "--get-url", HOST_GIT_REMOTE), error))
        return false;
    return url_is_http(buffer_text(&url.output)) ? fetch_over_http(git, error)
                                                 : fetch_over_ssh(git, error);
}
