/* MCP servers as they are configured. */
#ifndef CONFIG_MCP_H
#define CONFIG_MCP_H

#include "config/reading.h"

/* An entry owns all its members, and never moves or changes while the settings live. */
struct mcp_settings {
    /* The entries that were read earlier. This one overrides any of them with the same name. */
    struct mcp_settings *next;
    char *name;
    /* A server has either a URL or a command. The URL may hold a token, so it is never shown. */
    char *url;
    /* Each header is NAME=value. */
    struct strings headers;
    char *command;
    struct strings arguments;
    /* Each variable is NAME=value. */
    struct strings variables;
    /* The names of variables whose values are in secrets.json or in dgc's environment. */
    struct strings variable_names;
    /* The timeout of a call, in seconds. 0 is no limit. */
    double timeout;
    /* A server with a URL is never confined. */
    bool confined;
    bool disabled;
    bool from_project;
};

/* Reads servers onto the front of the list whose head is the field. */
bool read_mcp_servers(const struct reading *reading);
void mcp_settings_free(struct mcp_settings *list);
/* These two return whether the text can stand in an HTTP header as it is. */
bool mcp_is_header_name(const char *name);
bool mcp_is_header_value(const char *text);

#endif
