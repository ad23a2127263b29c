#include "sandbox/services/remotes/advertisement.h"

#include "base/text.h"
#include "sandbox/copies/fetched.h"
#include "sandbox/git/names.h"
#include "sandbox/services/remotes/packet.h"

enum {
    MAX_TIPS = 4096
};

/* On a forge anybody can put a commit under another ref, such as that of a pull request. */
static void read_line(struct advertisement *advertisement, const char *bytes, size_t length)
{
    /* A packet with a part of the pack starts with the number of its band. */
    if (!length || *bytes < '0' || advertisement->tips.count == MAX_TIPS)
        return;
    AUTO_FREE char *line = xstrndup(bytes, length);
    size_t digits = git_name_length(line);
    const char *ref = line + digits;
    if (digits && (text_after(ref, " refs/heads/") || text_after(ref, " refs/tags/") ||
                   text_after(ref, " HEAD")))
        strings_push(&advertisement->tips, xstrndup(line, digits));
}

void advertisement_read(void *data, const char *bytes, size_t length)
{
    struct advertisement *advertisement = data;
    struct buffer *pending = &advertisement->pending;
    size_t done = 0;
    if (advertisement->has_ended)
        return;
    buffer_add(pending, bytes, length);
    while (pending->length - done >= PACKET_HEADER_SIZE) {
        const char *packet = pending->data + done;
        int given = packet_length(packet);
        size_t size = given < PACKET_HEADER_SIZE ? PACKET_HEADER_SIZE : (size_t)given;
        advertisement->has_ended = given < 0;
        if (advertisement->has_ended || size > pending->length - done)
            break;
        read_line(advertisement, packet + PACKET_HEADER_SIZE, size - PACKET_HEADER_SIZE);
        if (given == PACKET_FLUSH && advertisement->tips.count) {
            /* Without the record the fetch still works, and changed hooks wait for the user. */
            fetched_record(advertisement->host, &advertisement->tips, NULL);
            strings_release(&advertisement->tips);
        }
        done += size;
    }
    buffer_drop_front(pending, done);
}

void advertisement_release(struct advertisement *advertisement)
{
    buffer_release(&advertisement->pending);
    strings_release(&advertisement->tips);
}
