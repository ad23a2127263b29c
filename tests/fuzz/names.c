/* A command's DNS query: the answer is small, and only a plain name is remembered. */
#include "sandbox/network/names.h"

#include "base/address.h"
#include "base/text.h"
#include "tests/fuzz/support/fuzz.h"

enum {
    RECORD_SIZE = 16
};

void fuzz(struct input input)
{
    AUTO(names) names = {0};
    AUTO(buffer) answer = {0};
    names_answer(&names, "mine", (const unsigned char *)input.bytes, input.length, &answer);
    REQUIRE(answer.length <= input.length + RECORD_SIZE && answer.length <= NAMES_MAX_QUERY);
    if (!names.known.count)
        return;
    const unsigned char *end = (const unsigned char *)answer.data + answer.length;
    AUTO_FREE char *ip = xformat("%d.%d.%d.%d", end[-4], end[-3], end[-2], end[-1]);
    const char *name = names_find(&names, ip);
    AUTO(address) address = {0};
    REQUIRE(name && address_parse(&address, name));
    REQUIRE(text_equal(address.host, name) && !address.port && !address_is_loopback(&address));
}
