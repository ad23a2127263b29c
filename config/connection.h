/* Changing the endpoint, in such a way that no key ever goes to one that it was not meant for. */
#ifndef CONFIG_CONNECTION_H
#define CONFIG_CONNECTION_H

#include "config/config.h"

/* Everything is borrowed. */
struct connection {
    const char *url;
    const char *model;
    /* The key may be NULL, and is saved only if it is new. */
    const char *key;
    bool key_is_new;
    enum api_mode api_mode;
};

/* Returns the key in use or stored for this endpoint, or NULL. The caller frees it. */
char *connection_known_key(const struct config *config, const char *url);
/* Saves the connection and switches to it. Erases the key from the process's own `environment`. */
bool connection_adopt(struct config *config, const struct connection *connection,
                      char **environment, struct error *error);

/* An endpoint owns its text. */
struct endpoint {
    char *url;
    char *model;
    /* The key is NULL if there is none. */
    char *key;
    enum api_mode api_mode;
    /* The mode was chosen for another address, so this one may not serve it. */
    bool api_mode_is_carried;
};

/* Returns the main endpoint, whose text is borrowed from the settings. */
struct endpoint connection_main(const struct settings *settings);
/* Returns the sub-agents' endpoint, which gets the main key only if it is the main endpoint. */
struct endpoint connection_for_subagents(const struct config *config);
void endpoint_release(struct endpoint *endpoint);

#endif
