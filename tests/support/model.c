#include "tests/support/model.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/child.h"
#include "base/directory.h"
#include "base/json.h"
#include "base/os.h"
#include "base/unicode.h"
#include "tests/support/wire_rules.h"

enum {
    LISTENER = 3
};

static struct {
    pid_t pid;
    int port;
    const char *selected;
} server;

int listen_on_loopback(int *port)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof(address);
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    fcntl(fd, F_SETFD, FD_CLOEXEC);
    assert_int_equal(bind(fd, (struct sockaddr *)&address, size), 0);
    assert_int_equal(listen(fd, 16), 0);
    assert_int_equal(getsockname(fd, (struct sockaddr *)&address, &size), 0);
    *port = ntohs(address.sin_port);
    return fd;
}

static const char *file_of(const char *kind, int index)
{
    return fmt("%s/model/%s/%s-%d", scene.root, server.selected, kind, index);
}

static int count_of(const char *kind)
{
    int count = 0;
    while (exists(file_of(kind, count)))
        count++;
    return count;
}

void model_select(const char *name)
{
    server.selected = name;
}

static void select_for(const char *body)
{
    AUTO_JSON json_t *request = json_loads(body, 0, NULL);
    const char *prompt =
        json_get_text(json_array_get(json_object_get(request, "messages"), 1), "content");
    size_t length = prompt ? strspn(prompt, "abcdefghijklmnopqrstuvwxyz0123456789") : 0;
    model_select(length && prompt[length] == ':' ? keep(xstrndup(prompt, length)) : "");
    if (!count_of("reply"))
        model_select("");
}

static const char *page_file(const char *path)
{
    return fmt("%s/model/pages%s.page", scene.root, path);
}

void model_publishes(const char *path, const char *page)
{
    put(page_file(path), js("%s", page));
}

const char *model_probes(void)
{
    return exists(page_file("/log")) ? get(page_file("/log")) : "";
}

static void answer_probe(int connection, const char *headers)
{
    const char *path = strchr(headers, ' ') + 1;
    const char *file = page_file(keep(xstrndup(path, strcspn(path, " ?"))));
    put(page_file("/log"), fmt("%s%s", model_probes(), headers));
    const char *answer = fmt("HTTP/1.1 %d X\r\n\r\n%s", exists(file) ? 200 : 404, get(file));
    if (strstr(answer, PAGE_FAILS))
        answer = "HTTP/1.1 500 X\r\n\r\n";
    if (strstr(answer, PAGE_HANGS) && read(connection, &(char){0}, 1) <= 0)
        return;
    fd_write_all(connection, answer, strlen(answer));
}

/* Returns its number, or -1 for a probe, which is answered at once. */
static int record_request(int connection)
{
    AUTO(buffer) headers = {0};
    char byte = 0;
    while (!strstr(buffer_text(&headers), "\r\n\r\n") && read(connection, &byte, 1) == 1)
        buffer_add_char(&headers, byte);
    const char *declared = strcasestr(buffer_text(&headers), "Content-Length:");
    size_t length = declared ? strtoul(declared + strlen("Content-Length:"), NULL, 10) : 0;
    AUTO_FREE char *body = xcalloc(length + 1, 1);
    fd_read_all(connection, body, length);
    if (strstr(buffer_text(&headers), "Accept: application/json\r\n")) {
        answer_probe(connection, buffer_text(&headers));
        return -1;
    }
    /* A probe that was interrupted leaves a connection with nothing on it. */
    if (!headers.length)
        return -1;
    select_for(body);
    int index = count_of("request");
    put(file_of("headers", index), buffer_text(&headers));
    put(file_of("request", index), body);
    return index;
}

static _Noreturn void serve(void)
{
    os_die_with_parent();
    signal(SIGPIPE, SIG_IGN);
    for (int connection = -1;;) {
        bool is_new = connection < 0 || recv(connection, &(char){0}, 1, MSG_PEEK) != 1;
        if (is_new)
            connection = accept(LISTENER, NULL, NULL);
        int index = record_request(connection);
        if (index < 0) {
            fd_close(&connection);
            continue;
        }
        if (is_new)
            put(file_of("connection", count_of("connection")), "");
        if (exists(file_of("meanwhile", index)))
            unconfined(get(file_of("meanwhile", index)));
        const char *reply = exists(file_of("reply", index))
                                ? get(file_of("reply", index))
                                : "HTTP/1.1 418 X\r\n\r\nthe script has ended";
        const char *objection = wire_objection(index);
        if (objection)
            reply = fmt("HTTP/1.1 400 X\r\n\r\n%s", objection);
        fd_write_all(connection, reply, strlen(reply));
        if (exists(file_of("hold", index)))
            connection = -1;
        else if (!strstr(reply, "Content-Length:"))
            fd_close(&connection);
    }
}

void model_open(void)
{
    AUTO_CLOSE int listener = listen_on_loopback(&server.port);
    model_select("");
    server.pid = child_fork((int[]){-1, -1, STDERR_FILENO, listener}, 4, NULL);
    if (server.pid == 0)
        serve();
    assert_true(server.pid > 0);
}

void model_close(void)
{
    if (server.pid > 0) {
        kill(server.pid, SIGKILL);
        child_wait(server.pid);
    }
    server.pid = 0;
}

void model_forget(void)
{
    assert_true(directory_remove_tree(AT_FDCWD, fmt("%s/model", scene.root)));
}

const char *model_url(void)
{
    return fmt("http://127.0.0.1:%d/v1", server.port);
}

void model_answers(const char *answer)
{
    put(file_of("reply", count_of("reply")), answer);
}

size_t model_connection_count(void)
{
    return (size_t)count_of("connection");
}

void model_thinks_during(const char *script)
{
    put(file_of("meanwhile", count_of("reply")), script);
}

void model_sends(int status, const char *body, bool hold)
{
    if (hold)
        put(file_of("hold", count_of("reply")), "");
    model_answers(
        fmt("HTTP/1.1 %d X\r\nContent-Type: text/event-stream\r\nConnection: close\r\n\r\n%s",
            status, body));
}

static void add_event(struct buffer *body, json_t *delta, const char *finish_reason)
{
    AUTO_JSON json_t *chunk =
        json_pack("{s[{so ss?}]}", "choices", "delta", delta, "finish_reason", finish_reason);
    buffer_format(body, "data: %s\n\n", keep(json_to_line(chunk)));
}

static void send_events(struct buffer *body, const char *finish_reason)
{
    add_event(body, json_object(), finish_reason);
    model_sends(200, fmt("%sdata: [DONE]\n\n", body->data), false);
}

void model_says(const char *text)
{
    AUTO(buffer) body = {0};
    size_t half = utf8_prefix(text, strlen(text) / 2);
    add_event(&body, json_pack("{ss%}", "content", text, half), NULL);
    add_event(&body, json_pack("{ss}", "content", text + half), NULL);
    send_events(&body, "stop");
}

static void send_call(const char *tool, const char *arguments)
{
    AUTO(buffer) body = {0};
    size_t half = utf8_prefix(arguments, strlen(arguments) / 2);
    add_event(&body,
              json_pack("{s[{si ss s{ss ss%}}]}", "tool_calls", "index", 0, "id",
                        fmt("call-%d", count_of("reply")), "function", "name", tool, "arguments",
                        arguments, half),
              NULL);
    add_event(&body,
              json_pack("{s[{si s{ss}}]}", "tool_calls", "index", 0, "function", "arguments",
                        arguments + half),
              NULL);
    send_events(&body, "tool_calls");
}

void model_calls(const char *tool, const char *arguments)
{
    send_call(tool, js("%s", arguments));
}

void model_runs(const char *command)
{
    AUTO_JSON json_t *arguments = json_pack("{ss}", "command", command);
    send_call("bash", keep(json_to_line(arguments)));
}

void model_runs_each(const char *const *commands)
{
    AUTO(buffer) body = {0};
    for (int i = 0; commands[i]; i++)
        add_event(&body,
                  json_pack("{s[{si ss s{ss ss}}]}", "tool_calls", "index", i, "id",
                            fmt("run%d", i), "function", "name", "bash", "arguments",
                            js("{'command': '%s'}", commands[i])),
                  NULL);
    send_events(&body, "tool_calls");
}

void model_starts_tasks(const char *const *names)
{
    AUTO(buffer) body = {0};
    for (int i = 0; names[i]; i++)
        add_event(&body,
                  json_pack("{s[{si ss s{ss ss}}]}", "tool_calls", "index", i, "id", names[i],
                            "function", "name", "task", "arguments",
                            js("{'description': '%s', 'prompt': '%s: go'}", names[i], names[i])),
                  NULL);
    send_events(&body, "tool_calls");
}

size_t model_reply_count(void)
{
    return (size_t)count_of("reply");
}

size_t model_request_count(void)
{
    return (size_t)count_of("request");
}

static const char *recorded(const char *kind, int index)
{
    return get(file_of(kind, index < 0 ? (int)model_request_count() + index : index));
}

const char *model_request(int index)
{
    return recorded("request", index);
}

const char *model_headers(int index)
{
    return recorded("headers", index);
}

static const char *message_of(int index, bool last)
{
    AUTO_JSON json_t *request = json_loads(model_request(index), 0, NULL);
    const json_t *messages = json_object_get(request, "messages");
    return keep(xstrdup(json_get_text(
        json_array_get(messages, last ? json_array_size(messages) - 1 : 0), "content")));
}

const char *model_last_message(int index)
{
    return message_of(index, true);
}

const char *model_system_prompt(int index)
{
    return message_of(index, false);
}

const char *tool_gives(const char *const *options, const char *tool, const char *arguments)
{
    AUTO(strings) words = {0};
    strings_add_each(&words, "-p", "go", NULL);
    for (; *options; options++)
        strings_add(&words, *options);
    model_calls(tool, arguments);
    model_says("finished");
    struct outcome outcome = dgc("", (const char *const *)words.items);
    assert_has(outcome.all, "finished");
    assert_int_equal(outcome.status, 0);
    return model_last_message(-1);
}

size_t count_in(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}
