#include "sandbox/services/services.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/child.h"
#include "base/directory.h"
#include "base/file.h"
#include "base/json.h"
#include "base/lines.h"
#include "base/os.h"
#include "base/stream.h"
#include "base/text.h"
#include "sandbox/services/service.h"
#include "sandbox/supervisor/protocol.h"

static const struct service *const table[] = {&remote_service, &lfs_service, &signing_service,
                                              NULL};

enum {
    /* Further calls wait in the kernel's queue. */
    MAX_WORKERS = 16,
    PAUSE_MS = 50,
    /* Where a worker finds its two sockets. */
    CONNECTION_FD = 3,
    CONTROL_FD,
};

struct service_worker {
    struct service_worker *next;
    struct services *services;
    unsigned id;
    pid_t pid;
    /* The worker's questions come as lines of JSON, and each gets one byte in answer. */
    struct reader questions;
    struct buffer line;
    bool is_asking;
};

static bool serve(struct service_call *call, struct error *error)
{
    if (!service_call_receive(call, error))
        return false;
    if (call->policy->mode != SANDBOX_ON)
        return error_set(error, "dgc does nothing for commands while the sandbox is %s",
                         sandbox_mode_name(call->policy->mode));
    for (const struct service *const *service = table; *service; service++) {
        if (text_equal((*service)->name, call->words.items[0]))
            return (*service)->serve(call, error);
    }
    return error_set(error, "there is no such service");
}

static _Noreturn void work(const struct services *services)
{
    struct service_call call = {services->host, services->policy, CONNECTION_FD,
                                .control = CONTROL_FD};
    AUTO(error) error = {0};
    os_die_with_parent();
    signal(SIGPIPE, SIG_IGN);
    bool is_done = serve(&call, &error);
    AUTO_FREE char *complaint = error.message ? xformat("dgc: %s\n", error.message) : NULL;
    if (!is_done && complaint)
        service_call_print_error(&call, complaint);
    service_call_release(&call);
    message_send(CONNECTION_FD, (struct message){CLIENT_ORDER_EXIT, !is_done}, NULL, 0);
    _exit(0);
}

static void remove_worker(struct services *services, struct service_worker *worker)
{
    struct service_worker **link = &services->workers;
    while (*link != worker)
        link = &(*link)->next;
    *link = worker->next;
    services->worker_count--;
    if (worker->is_asking)
        services->asker.withdraw(services->asker.data, worker->id);
    kill(worker->pid, SIGTERM);
    child_wait(worker->pid);
    reader_release(&worker->questions);
    buffer_release(&worker->line);
    free(worker);
}

static void answer_worker(struct service_worker *worker, enum service_answer answer)
{
    worker->is_asking = false;
    fd_write_all(worker->questions.watch.fd, &(unsigned char){(unsigned char)answer}, 1);
}

static void on_question(void *data, const char *line, size_t length)
{
    struct service_worker *worker = data;
    const struct service_asker *asker = &worker->services->asker;
    AUTO_JSON json_t *object = json_loadb(line, length, 0, NULL);
    const struct service_question question = {
        json_get_text(object, "act"),    json_get_text(object, "subject"),
        json_get_text(object, "reason"), json_get_text(object, "key"),
        json_get_text(object, "item"),   json_get_text(object, "rule")};
    worker->is_asking = object && asker->ask && asker->ask(asker->data, worker->id, &question);
    if (!worker->is_asking)
        answer_worker(worker, SERVICE_NOBODY_TO_ASK);
}

static void on_worker_bytes(void *data, const char *bytes, size_t length)
{
    struct service_worker *worker = data;
    if (!length || !lines_feed(&worker->line, bytes, length, MIB, on_question, worker))
        remove_worker(worker->services, worker);
}

static void start_worker(struct services *services, int connection)
{
    int ends[2];
    if (!os_socket_pair(ends))
        return;
    AUTO_CLOSE int ours = ends[0];
    AUTO_CLOSE int theirs = ends[1];
    const int fds[] = {-1, -1, -1, [CONNECTION_FD] = connection, [CONTROL_FD] = theirs};
    pid_t pid = child_fork(fds, COUNT_OF(fds), NULL);
    if (pid == 0)
        work(services);
    if (pid < 0)
        return;
    struct service_worker *worker = xcalloc(1, sizeof(*worker));
    *worker = (struct service_worker){services->workers, services, ++services->last_id, .pid = pid};
    services->workers = worker;
    services->worker_count++;
    reader_open(&worker->questions, services->loop, take_fd(&ours), on_worker_bytes, worker);
}

static void on_connection(void *data);

static void await_connection(void *data)
{
    struct services *services = data;
    watch_readable(&services->accepting, services->loop, services->listener, on_connection,
                   services);
}

static void on_connection(void *data)
{
    struct services *services = data;
    AUTO_CLOSE int connection =
        services->worker_count < MAX_WORKERS ? accept(services->listener, NULL, NULL) : -1;
    if (connection < 0)
        watch_timer(&services->accepting, services->loop, PAUSE_MS, await_connection, services);
    else
        start_worker(services, connection);
}

static bool listen_in(struct services *services, int directory, struct error *error)
{
    /* The directory's own path may be too long for a socket's address. */
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof(address.sun_path), "/proc/self/fd/%d/" CLIENT_SOCKET,
             directory);
    AUTO_CLOSE int fd = socket(AF_UNIX, SOCK_STREAM, 0);
    if (fd < 0 || bind(fd, (const struct sockaddr *)&address, sizeof(address)) != 0 ||
        listen(fd, SOMAXCONN) != 0)
        return error_system(error, "cannot make a socket");
    fd_set_nonblocking(fd);
    services->listener = take_fd(&fd);
    services->is_listening = true;
    await_connection(services);
    return true;
}

bool services_prepare(struct services *services, const struct plan *plan, struct error *error)
{
    const struct plan_rule *rule = plan_rules_at(&plan->paths, CLIENT_DIRECTORY);
    if (!services->are_offered || !rule || rule->access != PLAN_SUPPLIED ||
        !watcher_begin(services->watcher, &services->reads))
        return true;
    AUTO(service_files) files = {services->host, .policy = services->policy};
    for (const struct service *const *service = table; *service; service++) {
        if ((*service)->configure)
            (*service)->configure(&files);
    }
    watcher_end(services->watcher);
    if (service_files_equal(&files, &services->files))
        return true;
    AUTO_CLOSE int directory = directory_open_real(rule->source);
    if (!service_files_write(&files, directory, error) ||
        !(services->is_listening || listen_in(services, directory, error))) {
        read_set_expire(&services->reads);
        return error_wrap(error, "git cannot use dgc's services, in %s", rule->source);
    }
    const struct service_files before = services->files;
    services->files = files;
    files = before;
    return true;
}

static void end_calls(struct services *services)
{
    while (services->workers)
        remove_worker(services, services->workers);
}

void services_change_policy(struct services *services, const struct policy *next)
{
    const struct policy *now = services->policy;
    read_set_expire(&services->reads);
    if (next->mode != now->mode || next->git_signing < now->git_signing ||
        !strings_include(&next->git_remotes, &now->git_remotes) ||
        !strings_include(&next->git_push_allow, &now->git_push_allow) ||
        !strings_include(&now->git_push_ask, &next->git_push_ask) ||
        !strings_include(&now->git_push_deny, &next->git_push_deny))
        end_calls(services);
}

void services_answer(struct services *services, unsigned id, enum service_answer answer)
{
    for (struct service_worker *worker = services->workers; worker; worker = worker->next) {
        if (worker->id == id && worker->is_asking)
            answer_worker(worker, answer);
    }
}

void services_release(struct services *services)
{
    end_calls(services);
    watch_stop(&services->accepting);
    if (services->is_listening)
        fd_close(&services->listener);
    service_files_release(&services->files);
    read_set_release(&services->reads);
}
