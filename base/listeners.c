#include "base/listeners.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/address.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

#define MAX_TABLE (64 * MIB)

enum {
    WORD_DIGITS = 8,
    /* The user is this field of a line, counted from the local address. */
    USER_FIELD = 6,
};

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

void listeners_list(int root, const char *folder, size_t limit, struct strings *places)
{
    static const char *const tables[] = {"tcp", "tcp6"};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        AUTO_FREE char *path = path_join(folder, tables[i]);
        AUTO(buffer) table = {0};
        AUTO(strings) lines = {0};
        file_read_at(root, path, MAX_TABLE, &table, NULL);
        strings_split(&lines, buffer_text(&table), "\n");
        for (size_t j = 0; j < lines.count && places->count < limit; j++)
            add_server(lines.items[j], places);
    }
}

bool listeners_client_is_stranger(int client)
{
    static const char path[] = "/proc/net/tcp";
    union socket_address near = {0};
    union socket_address far = {0};
    AUTO(buffer) table = {0};
    if (getsockname(client, &near.any, &(socklen_t){sizeof(near)}) != 0 ||
        getpeername(client, &far.any, &(socklen_t){sizeof(far)}) != 0)
        return true;
    if (!file_read(path, MAX_TABLE, &table, NULL))
        return file_mode(path) != 0;
    /* Only an established socket, of state 01, is sure to show its user. */
    AUTO_FREE char *ends =
        xformat(" %08X:%04X %08X:%04X 01 ", far.v4.sin_addr.s_addr, ntohs(far.v4.sin_port),
                near.v4.sin_addr.s_addr, ntohs(near.v4.sin_port));
    const char *found = strstr(buffer_text(&table), ends);
    AUTO_FREE char *line = found ? xstrndup(found, strcspn(found, "\n")) : xstrdup("");
    AUTO(strings) fields = {0};
    strings_split(&fields, line, " ");
    return fields.count <= USER_FIELD || strtoul(fields.items[USER_FIELD], NULL, 10) != geteuid();
}
