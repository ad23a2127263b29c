#include "sandbox/network/inside.h"

#include <arpa/inet.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

#include "base/address.h"
#include "base/file.h"
#include "base/os.h"
#include "base/text.h"

enum {
    ANSWER_TIMEOUT_MS = 2000,
    MAX_SERVERS = 64,
    WORD_DIGITS = 8,
};

/* Returns the descriptor that comes with the supervisor's `answer`, or -1. */
static int ask(const struct boundary *boundary, struct message question, struct message *answer)
{
    int ends[2];
    if (!os_socket_pair(ends))
        return -1;
    AUTO_CLOSE int ours = ends[0];
    AUTO_CLOSE int theirs = ends[1];
    int fds[PROTOCOL_MAX_FDS] = {-1, -1, -1, -1};
    bool asked = message_send(boundary->launcher.control, question, &theirs, 1);
    fd_close(&theirs);
    if (asked && poll(&(struct pollfd){.fd = ours, .events = POLLIN}, 1, ANSWER_TIMEOUT_MS) > 0)
        message_receive(ours, answer, fds);
    for (size_t i = 1; i < COUNT_OF(fds); i++)
        fd_close(&fds[i]);
    return fds[0];
}

int inside_socket(const struct boundary *boundary, int family)
{
    return ask(boundary, (struct message){MESSAGE_SOCKET, family}, &(struct message){0});
}

int inside_datagram_socket(const struct boundary *boundary)
{
    return ask(boundary, (struct message){MESSAGE_DATAGRAM_SOCKET, AF_INET}, &(struct message){0});
}

bool inside_redirect(struct boundary *boundary)
{
    struct message answer = {0};
    AUTO_CLOSE int unexpected = ask(boundary, (struct message){MESSAGE_REDIRECT, 0}, &answer);
    if (answer.value == 1)
        limits_exempt_process(&boundary->limits);
    return answer.value == 1;
}

/* The kernel writes an address as words of 32 bits in this machine's byte order, then the port. */
static bool parse_local_address(const char *text, struct address *address)
{
    uint32_t words[4] = {0};
    size_t digits = strcspn(text, ":");
    if (!text[digits] || (digits != WORD_DIGITS && digits != WORD_DIGITS * COUNT_OF(words)))
        return false;
    for (size_t i = 0; i < digits / WORD_DIGITS; i++) {
        AUTO_FREE char *word = xstrndup(text + i * WORD_DIGITS, WORD_DIGITS);
        words[i] = (uint32_t)strtoul(word, NULL, 16);
    }
    *address =
        (struct address){xcalloc(INET6_ADDRSTRLEN, 1), (int)strtol(text + digits + 1, NULL, 16)};
    return inet_ntop(digits == WORD_DIGITS ? AF_INET : AF_INET6, words, address->host,
                     INET6_ADDRSTRLEN) != NULL;
}

static void add_server(const char *line, struct strings *places)
{
    AUTO(strings) fields = {0};
    AUTO(address) address = {0};
    strings_split(&fields, line, " ");
    if (fields.count < 4 || !text_equal(fields.items[3], "0A") ||
        !parse_local_address(fields.items[1], &address))
        return;
    const char *mapped = text_after(address.host, "::ffff:");
    if (mapped)
        replace_text(&address.host, xstrdup(mapped));
    if (text_equal(address.host, "::"))
        strings_format(places, "[::1]:%d", address.port);
    if (text_equal(address.host, "::") || text_equal(address.host, "0.0.0.0"))
        strings_format(places, "127.0.0.1:%d", address.port);
    else
        strings_push(places, address_text(&address));
}

void inside_list_servers(const struct boundary *boundary, struct strings *places)
{
    static const char *const tables[] = {"proc/1/net/tcp", "proc/1/net/tcp6"};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        AUTO(buffer) table = {0};
        AUTO(strings) lines = {0};
        file_read_at(boundary->launcher.inside.root, tables[i], 16 * MIB, &table, NULL);
        strings_split(&lines, buffer_text(&table), "\n");
        for (size_t j = 0; j < lines.count && places->count < MAX_SERVERS; j++)
            add_server(lines.items[j], places);
    }
}
