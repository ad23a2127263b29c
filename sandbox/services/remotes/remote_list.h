/* The remotes that dgc knows: those of the host's config, and the URLs that the user granted. */
#ifndef SANDBOX_SERVICES_REMOTES_REMOTE_LIST_H
#define SANDBOX_SERVICES_REMOTES_REMOTE_LIST_H

#include "base/address.h"
#include "sandbox/git/host_config.h"
#include "sandbox/policy.h"

/* One URL of one remote. It owns its text. */
struct listed_remote {
    /* NULL for a submodule's URL, and for one that only a grant names. */
    char *name;
    char *url;
    /* The URL without an HTTP user and password, which is how the user reads and grants it. */
    char *shown_url;
    bool fetches;
    bool pushes;
};

/* It owns its members, and must not move once it has been read. */
struct remote_list {
    struct host_config config;
    /* These have only SSH and HTTP URLs. */
    struct listed_remote *items;
    size_t count;
};

/* `list` starts zeroed. */
void remote_list_read(struct remote_list *list, const struct host *host,
                      const struct policy *policy);
/* Returns true when `setting`, one of the repository's, is not from a file of the working tree. */
bool remote_list_obeys(const struct remote_list *list, const struct git_setting *setting);
/* Returns true when git, given the remote's URL and the repository's rewriting, asks for `url`. */
bool remote_list_leads_to(const struct remote_list *list, const struct listed_remote *remote,
                          const char *url);
void remote_list_release(struct remote_list *list);

bool url_is_http(const char *url);
/* Finds the host and port of a URL that has a scheme. `address` starts zeroed. */
bool url_find_address(const char *url, struct address *address);

#endif
