/* A request to the proxy: the server is asked for the very host that was checked. */
#include "base/text.h"
#include "sandbox/network/proxy_request.h"
#include "tests/fuzz/support/fuzz.h"

static bool same_address(const struct address *left, const struct address *right)
{
    return text_equal(left->host, right->host) && left->port == right->port;
}

static void check_address(const struct address *address)
{
    AUTO_FREE char *text = address_text(address);
    AUTO(address) again = {0};
    REQUIRE(*address->host && !strpbrk(address->host, " \t\r\n/@?#%\\*[]"));
    REQUIRE(address->port >= 0 && address->port <= UINT16_MAX);
    REQUIRE(address_parse(&again, text) && same_address(address, &again));
    REQUIRE(address_matches(address, text));
}

static size_t count_parts(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strcasestr(text, part)); text++)
        count++;
    return count;
}

static void check_passed_on(const struct proxy_request *request)
{
    AUTO(buffer) head = {0};
    AUTO(proxy_request) again = {0};
    proxy_request_write(request, "", &head);
    REQUIRE(proxy_head_length(&head) == head.length);
    REQUIRE(count_parts(head.data, "\nHost:") == 1);
    REQUIRE(count_parts(head.data, "\nContent-Length:") <= 1);
    REQUIRE(count_parts(head.data, "\nProxy-Authorization:") == 0);
    REQUIRE(count_parts(head.data, "\n") == count_parts(head.data, "\r\n"));
    REQUIRE(proxy_request_parse(&again, head.data, head.length, NULL));
    REQUIRE(same_address(&request->address, &again.address));
    REQUIRE(text_equal(request->method, again.method) && text_equal(request->path, again.path));
    REQUIRE(!request->path ||
            (request->body_length == again.body_length && request->chunked == again.chunked));
}

void fuzz(struct input input)
{
    AUTO(buffer) bytes = {0};
    AUTO(address) address = {0};
    buffer_add(&bytes, input.bytes, input.length);
    if (address_parse(&address, buffer_text(&bytes)))
        check_address(&address);

    AUTO(proxy_request) request = {0};
    AUTO(error) error = {0};
    size_t length = proxy_head_length(&bytes);
    if (!length)
        return;
    if (!proxy_request_parse(&request, input.bytes, length, &error)) {
        REQUIRE(error.message);
        return;
    }
    REQUIRE(request.address.port);
    check_address(&request.address);
    check_passed_on(&request);
}
