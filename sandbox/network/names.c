#include "sandbox/network/names.h"

#include <arpa/inet.h>
#include <stdint.h>
#include <string.h>

#include "base/address.h"
#include "base/text.h"

/* Placeholders start at 198.18.0.1, in a range that is set aside for tests and is never routed. */
#define FIRST_PLACEHOLDER 0xC6120001U

enum {
    PLACEHOLDER_COUNT = 0xFF00,
    HEADER_SIZE = 12,
    MAX_LABEL = 63,
    MAX_NAME_SIZE = 255,
    FLAG_ANSWER = 0x8000,
    MASK_OPCODE = 0x7800,
    FLAG_WANTS_RECURSION = 0x0100,
    FLAG_HAS_RECURSION = 0x0080,
    CODE_MALFORMED = 1,
    CODE_NO_SUCH_NAME = 3,
    TYPE_A = 1,
    CLASS_INTERNET = 1,
    POINTER_TO_QUESTION = 0xC000 | HEADER_SIZE,
    SECONDS_TO_LIVE = 60,
};

static unsigned read_word(const unsigned char *bytes)
{
    return (unsigned)bytes[0] << 8 | bytes[1];
}

static void add_words(struct buffer *out, const unsigned *words, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint16_t word = htons((uint16_t)words[i]);
        buffer_add(out, &word, sizeof(word));
    }
}

/*
 * Returns the size of the query's one question, or 0 if it is malformed. A byte that would change
 * how the `name` reads as text becomes a space, which no host's name has.
 */
static size_t read_question(const unsigned char *query, size_t length, struct buffer *name)
{
    size_t at = HEADER_SIZE;
    if ((read_word(query + 2) & MASK_OPCODE) || read_word(query + 4) != 1)
        return 0;
    while (at < length && query[at]) {
        size_t end = at + 1 + query[at];
        if (query[at] > MAX_LABEL || end > length || end - HEADER_SIZE >= MAX_NAME_SIZE)
            return 0;
        for (at++; at < end; at++)
            buffer_add(name, strchr(".:[", query[at]) ? (const void *)" " : query + at, 1);
        buffer_add_char(name, '.');
    }
    /* The name's final zero is followed by a type and a class. */
    size_t end = at + 1 + 2 * sizeof(uint16_t);
    return end <= length ? end - HEADER_SIZE : 0;
}

static bool is_in_domain(const char *name, const char *domain)
{
    AUTO_FREE char *suffix = xformat(".%s", domain);
    return text_equal(name, domain) || text_ends_with(name, suffix);
}

static bool can_exist(const char *name)
{
    return inet_pton(AF_INET, name, &(struct in_addr){0}) != 1 && !is_in_domain(name, "invalid") &&
           !is_in_domain(name, "arpa");
}

static uint32_t placeholder_at(const struct names *names, size_t index)
{
    return FIRST_PLACEHOLDER + (uint32_t)((names->forgotten + index) % PLACEHOLDER_COUNT);
}

static uint32_t address_for(struct names *names, const char *own_name, const char *name)
{
    if (is_in_domain(name, "localhost") || text_equal_folded(name, own_name))
        return INADDR_LOOPBACK;
    for (size_t i = 0; i < names->known.count; i++) {
        if (text_equal(names->known.items[i], name))
            return placeholder_at(names, i);
    }
    if (names->known.count == NAMES_MAX_KNOWN) {
        strings_remove(&names->known, 0);
        names->forgotten++;
    }
    strings_add(&names->known, name);
    return placeholder_at(names, names->known.count - 1);
}

static void add_record(struct buffer *out, uint32_t ip)
{
    const unsigned record[] = {POINTER_TO_QUESTION, TYPE_A,     CLASS_INTERNET, 0,
                               SECONDS_TO_LIVE,     sizeof(ip), ip >> 16,       ip & UINT16_MAX};
    add_words(out, record, COUNT_OF(record));
}

void names_answer(struct names *names, const char *own_name, const unsigned char *query,
                  size_t length, struct buffer *out)
{
    if (length < HEADER_SIZE || (read_word(query + 2) & FLAG_ANSWER))
        return;
    AUTO(buffer) name = {0};
    AUTO(address) address = {0};
    size_t size = read_question(query, length, &name);
    const unsigned char *end = query + HEADER_SIZE + size;
    bool exists = size && address_parse(&address, buffer_text(&name)) && can_exist(address.host);
    bool has_record =
        exists && read_word(end - 4) == TYPE_A && read_word(end - 2) == CLASS_INTERNET;
    unsigned flags =
        FLAG_ANSWER | FLAG_HAS_RECURSION | (read_word(query + 2) & FLAG_WANTS_RECURSION);
    if (!exists)
        flags |= size ? CODE_NO_SUCH_NAME : CODE_MALFORMED;
    const unsigned header[] = {read_word(query), flags, size > 0, has_record, 0, 0};
    add_words(out, header, COUNT_OF(header));
    buffer_add(out, query + HEADER_SIZE, size);
    if (has_record)
        add_record(out, address_for(names, own_name, address.host));
}

const char *names_find(const struct names *names, const char *ip)
{
    struct in_addr parsed;
    if (inet_pton(AF_INET, ip, &parsed) != 1)
        return NULL;
    for (size_t i = 0; i < names->known.count; i++) {
        if (placeholder_at(names, i) == ntohl(parsed.s_addr))
            return names->known.items[i];
    }
    return NULL;
}

void names_find_in_hosts(const char *hosts, const char *ip, struct strings *found)
{
    AUTO(strings) lines = {0};
    strings_split(&lines, hosts, "\r\n");
    for (size_t i = 0; i < lines.count; i++) {
        AUTO(strings) words = {0};
        lines.items[i][strcspn(lines.items[i], "#")] = '\0';
        strings_split(&words, lines.items[i], " \t");
        for (size_t j = 1; j < words.count && text_equal(words.items[0], ip); j++)
            strings_push(found, text_lowered(words.items[j]));
    }
}

void names_release(struct names *names)
{
    strings_release(&names->known);
    names->forgotten = 0;
}
