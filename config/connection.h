/* Changing the endpoint, in such a way that no key ever goes to one that it was not meant for. */
#ifndef CONFIG_CONNECTION_H
#define CONFIG_CONNECTION_H

#include "config/config.h"

/* Everything is borrowed. */
struct connection {
    const char *url;
    const char *model;
    /* May be NULL. Only a new one is saved. */
    const char *key;
    bool key_is_new;
};

/* The key in use or stored for this endpoint, or NULL. The caller frees it. */
char *connection_known_key(const struct config *config, const char *url);
/* Saves it and then uses it. Erases the key from `environment`, the process's own. */
bool connection_adopt(struct config *config, const struct connection *connection,
                      char **environment, struct error *error);
/* Owns its text. */
struct endpoint {
    char *url;
    char *model;
    /* May be NULL. */
    char *key;
};

/* The main key goes along only to the main endpoint. */
struct endpoint connection_for_subagents(const struct config *config);
void endpoint_release(struct endpoint *endpoint);

#endif
