/* MCP servers as they are configured. */
#ifndef CONFIG_MCP_H
#define CONFIG_MCP_H

#include "config/reading.h"

/* Owns everything. It never moves or changes while the settings live. */
struct mcp_settings {
    /* Those that were read earlier. One of the same name is overridden. */
    struct mcp_settings *next;
    char *name;
    char *command;
    struct strings arguments;
    /* NAME=value. */
    struct strings variables;
    /* Of variables whose values are in secrets.json or in dgc's environment. */
    struct strings variable_names;
    /* Seconds for a call; 0 is no limit. */
    double timeout;
    bool confined;
    bool disabled;
    bool from_project;
};

/* The field is the list's head. */
bool read_mcp_servers(const struct reading *reading);
void mcp_settings_free(struct mcp_settings *list);

#endif
