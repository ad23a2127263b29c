#include "agent/mcp/statuses.h"

#include <string.h>

#include "agent/mcp/rpc.h"
#include "base/text.h"

enum {
    SHOWN_BODY = 200
};

char *mcp_redirect_target(const char *url, const char *location)
{
    const char *authority = strstr(url, "://") + strlen("://");
    size_t length = (size_t)(authority - url) + strcspn(authority, "/?#");
    const char *path = strncmp(location, url, length) == 0 ? location + length : location;
    if (path[0] != '/' || path[1] == '/')
        return NULL;
    return xformat("%.*s%s", (int)length, url, path);
}

/* The status should be 404, but many servers answer 400 once they have been restarted. */
bool mcp_is_unknown_session(long status, const char *body)
{
    static const char *const words[] = {"session", "Session", NULL};
    return status == 404 || (status == 400 && text_holds_any(body, words));
}

static const char *advice_for(long status, const struct strings *headers)
{
    AUTO_FREE char *sent = strings_join(headers, "\n");
    if (status == 401 && strstr(sent, "${"))
        return "A ${VARIABLE} in its \"headers\" was sent as written. Only .mcp.json takes "
               "those, and only one that is set when dgc starts";
    if (status == 401 && headers->count)
        return "The token is missing or refused. Correct it in the server's \"headers\", and "
               "restart dgc";
    if (status == 401)
        return "It wants a token, and dgc does not sign in with OAuth. Give the server "
               "\"headers\": {\"Authorization\": \"Bearer TOKEN\"}, and restart dgc";
    if (status == 403)
        return "Check that the token in the server's \"headers\" has the rights for this";
    if (status / 100 == 3)
        return "dgc follows a few redirects, and none to another host or port. Put the final "
               "address in the server's \"url\"";
    if (status == 404 || status == 405 || status / 100 == 2)
        return "Check that the server's \"url\" is for Streamable HTTP, and not for the older SSE";
    return NULL;
}

json_t *mcp_status_fault(long status, const json_t *body, const struct strings *headers)
{
    json_t *given = json_object_get(body, "error");
    bool is_shut_out = status == 401 || status == 403 || status / 100 == 3;
    if (!is_shut_out && json_get_text(given, "message"))
        return json_incref(given);
    const char *said = json_is_string(body)    ? json_string_value(body)
                       : json_is_string(given) ? json_string_value(given)
                                               : json_get_text(given, "message");
    AUTO_FREE char *quote = text_first_line(said && *said != '<' ? said : "", SHOWN_BODY);
    const char *advice = advice_for(status, headers);
    AUTO_FREE char *message = xformat(
        "it %s HTTP %ld%s%s%s%s%s", status / 100 == 2 ? "sent no answer after" : "answered", status,
        *quote ? " (" : "", quote, *quote ? ")" : "", advice ? ". " : "", advice ? advice : "");
    return json_pack("{si so}", "code", is_shut_out ? RPC_NO_ACCESS : 0, "message",
                     json_text(message));
}
