#include "sandbox/supervisor/serving.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/os.h"
#include "sandbox/supervisor/redirector.h"

static void command_request_release(struct command_request *request)
{
    free_pointer(&request->directory);
    strings_release(&request->arguments);
    strings_release(&request->variables);
}

static bool read_request(int channel, struct command_request *command)
{
    struct request request;
    if (!fd_read_all(channel, &request, sizeof(request)) || request.size > PROTOCOL_MAX_REQUEST)
        return false;
    char *text = xcalloc(request.size + 1, 1);
    command->directory = text;
    command->terminal_use = (enum terminal_use)request.terminal_use;
    if (request.umask & PROTOCOL_SETS_UMASK)
        umask(request.umask & 0777);
    if (!fd_read_all(channel, text, request.size))
        return false;
    for (const char *at = text + strlen(text) + 1; at < text + request.size; at += strlen(at) + 1) {
        bool is_argument = command->arguments.count < request.argument_count;
        strings_add(is_argument ? &command->arguments : &command->variables, at);
    }
    return command->arguments.count > 0;
}

static bool read_limits(int channel, struct command_request *command)
{
    struct message message;
    if (!message_receive(channel, &message, command->cgroups) || message.type != MESSAGE_LIMITS)
        return false;
    while (command->cgroup_count < PROTOCOL_MAX_FDS && command->cgroups[command->cgroup_count] >= 0)
        command->cgroup_count++;
    command->process_limit = message.value;
    /* The kernel drops descriptors that it has no room for. */
    return command->cgroup_count || command->process_limit;
}

bool serving_say_hello(void)
{
    AUTO_CLOSE int root = os_open_handle(AT_FDCWD, "/", O_DIRECTORY);
    AUTO_CLOSE int mounts = open("/proc/self/ns/mnt", O_RDONLY | O_CLOEXEC);
    const int fds[] = {root, mounts};
    return root >= 0 && os_forbid_inspection() &&
           message_send(PROTOCOL_CONTROL_FD, (struct message){MESSAGE_HELLO, PROTOCOL_VERSION}, fds,
                        mounts < 0 ? 1 : 2);
}

/* Takes `fds`. Returns whether the process is as it was, which a controlling terminal changes. */
static bool serve_command(const struct serving *serving, struct message spawn,
                          const int fds[PROTOCOL_MAX_FDS])
{
    /* The channel takes the control socket's place, so no reaper or command has that. */
    for (int target = 0; target < PROTOCOL_MAX_FDS; target++) {
        if (dup2(fds[target], target) < 0)
            _exit(1);
        close(fds[target]);
    }
    fcntl(PROTOCOL_CONTROL_FD, F_SETFD, FD_CLOEXEC);
    AUTO(command_request) request = {0};
    if ((spawn.value && !read_limits(PROTOCOL_CONTROL_FD, &request)) ||
        !read_request(PROTOCOL_CONTROL_FD, &request))
        return false;
    serving->server(serving->data, &request, PROTOCOL_CONTROL_FD);
    return request.terminal_use == TERMINAL_NONE;
}

/* Tells the supervisor that this reaper is free, and waits for its next spawn. */
static bool await_spawn(int supervisor, struct message *spawn, int fds[PROTOCOL_MAX_FDS])
{
    /* This ends the channel, and keeps the next descriptors off the numbers that they move to. */
    for (int target = 0; target < PROTOCOL_MAX_FDS; target++) {
        if (dup2(supervisor, target) < 0)
            return false;
    }
    return message_send(supervisor, (struct message){REPORT_ALONE, 0}, NULL, 0) &&
           message_receive(supervisor, spawn, fds);
}

/* Without a socket to the `supervisor`, the reaper serves one command. */
static _Noreturn void become_reaper(const struct serving *serving, int supervisor,
                                    struct message spawn, int fds[PROTOCOL_MAX_FDS])
{
    const mode_t mask = umask(0);
    umask(mask);
    while (serve_command(serving, spawn, fds) && supervisor >= 0 &&
           await_spawn(supervisor, &spawn, fds))
        umask(mask);
    _exit(0);
}

void serving_dismiss_spare(struct serving *serving)
{
    if (serving->has_spare)
        fd_close(&serving->spare);
    serving->has_spare = false;
}

/* A fork and an exit take about as long as all else that dgc does for a command. */
static bool pass_to_spare(const struct serving *serving, struct message spawn,
                          const int fds[PROTOCOL_MAX_FDS])
{
    struct message report;
    return serving->has_spare &&
           recv(serving->spare, &report, sizeof(report), MSG_DONTWAIT) == sizeof(report) &&
           message_send(serving->spare, spawn, fds, PROTOCOL_MAX_FDS);
}

/*
 * The first reaper does not stay, since many a boundary runs one command and would wait for it. Nor
 * does one under limits, where it would take a process from the commands.
 */
static void fork_reaper(struct serving *serving, struct message spawn, int fds[PROTOCOL_MAX_FDS])
{
    int ends[2] = {-1, -1};
    serving_dismiss_spare(serving);
    const bool stays = serving->reuses_reapers && serving->has_served && !spawn.value;
    serving->has_spare = stays && os_socket_pair(ends);
    serving->has_served = true;
    serving->spare = ends[0];
    AUTO_CLOSE int theirs = ends[1];
    pid_t pid = fork();
    if (pid == 0) {
        serving_dismiss_spare(serving);
        become_reaper(serving, theirs, spawn, fds);
    }
    if (pid < 0)
        message_report_no_start(fds[PROTOCOL_MAX_FDS - 1], errno);
}

/* Takes the socket `asker`, and answers on it. */
static void serve_network(struct message message, int asker)
{
    AUTO_CLOSE int answer = asker;
    AUTO_CLOSE int fd = -1;
    if (message.type == MESSAGE_REDIRECT)
        message.value = redirector_start();
    else
        fd = socket(message.value, message.type == MESSAGE_SOCKET ? SOCK_STREAM : SOCK_DGRAM, 0);
    message_send(answer, message, &fd, fd < 0 ? 0 : 1);
}

bool serving_take_message(struct serving *serving)
{
    struct message message;
    int fds[PROTOCOL_MAX_FDS];
    if (!message_receive(PROTOCOL_CONTROL_FD, &message, fds))
        return false;
    if (message.type == MESSAGE_SOCKET || message.type == MESSAGE_DATAGRAM_SOCKET ||
        message.type == MESSAGE_REDIRECT) {
        serve_network(message, fds[0]);
        return true;
    }
    if (message.type != MESSAGE_SPAWN || fds[PROTOCOL_MAX_FDS - 1] < 0)
        return false;
    message_send(fds[PROTOCOL_MAX_FDS - 1], (struct message){REPORT_TAKEN, 0}, NULL, 0);
    if (!pass_to_spare(serving, message, fds))
        fork_reaper(serving, message, fds);
    for (size_t i = 0; i < PROTOCOL_MAX_FDS; i++)
        close(fds[i]);
    return true;
}

bool serving_check_reapers(void)
{
    int status = 0;
    while (waitpid(-1, &status, WNOHANG | WUNTRACED) > 0) {
        if (!WIFEXITED(status) || WEXITSTATUS(status) != 0)
            return false;
    }
    return true;
}
