/* The model's keys: where they come from, and keeping them from every child process. */
#ifndef CONFIG_API_KEYS_H
#define CONFIG_API_KEYS_H

#include "config/document.h"
#include "sandbox/host.h"

#define SECRETS_FILE "secrets.json"

struct found_keys {
    /* This borrowed object receives "api_key" and "subagent_api_key". */
    json_t *settings;
    /* The files that they were read from, which are to be deleted. */
    struct strings files;
};

void found_keys_release(struct found_keys *found);
/* Withholds dgc's key variables and `extra_name`, after reading them into `found`. Both may be
 * NULL. */
bool api_keys_take_from_environment(struct host *host, const char *extra_name,
                                    struct found_keys *found, struct error *error);
/* Withholds the value of every key in a config or secrets file. */
void api_keys_withhold_stored(struct host *host, json_t *file);
/*
 * Returns the key for the setting `name`, borrowed, if it was stored for `endpoint`, else NULL. A
 * file that records no endpoint belongs to `saved_endpoint`, the one in the user's config.
 */
const char *api_keys_find_stored(const json_t *secrets, const char *name, const char *endpoint,
                                 const char *saved_endpoint);
/*
 * Stores `key` unless it is NULL or empty. Ties an older key without an endpoint to the saved one.
 */
void api_keys_store(json_t *secrets, const char *endpoint, const char *key,
                    const char *saved_endpoint);
bool api_keys_same_endpoint(const char *left, const char *right);
/* Reads the user's secrets file into the zeroed `secrets`. */
bool api_keys_read_secrets(struct document *secrets, const struct host *host, struct error *error);
bool api_keys_check_secrets(const struct document *secrets, struct error *error);
/* Erases withheld variables from this process's own environment, which /proc would show. */
void api_keys_erase(const struct host *host, char *const *environment);

#endif
