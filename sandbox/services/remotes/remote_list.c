#include "sandbox/services/remotes/remote_list.h"

#include <stdlib.h>
#include <string.h>

#include "base/path.h"
#include "base/text.h"

enum {
    MAX_URL_LENGTH = 2048,
    SSH_PORT = 22,
    HTTP_PORT = 80,
    HTTPS_PORT = 443,
};

bool url_is_http(const char *url)
{
    return text_after(url, "https://") || text_after(url, "http://");
}

bool url_find_address(const char *url, struct address *address)
{
    if (!address_parse_url(address, url))
        return false;
    if (!address->port && url_is_http(url))
        address->port = text_after(url, "https:") ? HTTPS_PORT : HTTP_PORT;
    else if (!address->port)
        address->port = SSH_PORT;
    return true;
}

static bool is_served(const char *url)
{
    for (const char *at = url; *at; at++) {
        if ((unsigned char)*at < ' ' || *at == '\\' || at - url == MAX_URL_LENGTH)
            return false;
    }
    if (url_is_http(url))
        return !strpbrk(url, "?#");
    if (strstr(url, "://"))
        return text_after(url, "ssh://") || text_after(url, "git+ssh://");
    /* To git, a colon before any slash makes host:path, and two of them name a helper. */
    const char *colon = url + strcspn(url, ":/");
    return *url != '-' && colon > url && colon[0] == ':' && colon[1] != ':';
}

static char *without_user(const char *url)
{
    if (!url_is_http(url))
        return xstrdup(url);
    return xformat("%.*s://%s", (int)strcspn(url, ":"), url, address_in_url(url));
}

static void add(struct remote_list *list, const char *name, const char *url, bool fetches,
                bool pushes)
{
    if (!is_served(url))
        return;
    list->items = array_grow(list->items, list->count, sizeof(*list->items));
    list->items[list->count++] =
        (struct listed_remote){xstrdup(name), xstrdup(url), without_user(url), fetches, pushes};
}

/* Returns NAME if `key` is `prefix`, NAME and `suffix`, or else NULL. The caller frees it. */
static char *name_in_key(const char *key, const char *prefix, const char *suffix)
{
    const char *rest = text_after(key, prefix);
    return rest && text_ends_with(rest, suffix) ? xstrndup(rest, strlen(rest) - strlen(suffix))
                                                : NULL;
}

static void add_remote(struct remote_list *list, const struct git_setting *setting)
{
    AUTO_FREE char *fetched = name_in_key(setting->key, "remote.", ".url");
    AUTO_FREE char *pushed = name_in_key(setting->key, "remote.", ".pushurl");
    const char *name = fetched ? fetched : pushed;
    /* A remote that is named like a URL would take that URL's grant. */
    if (!name || strchr(name, ':'))
        return;
    AUTO_FREE char *push_key = xformat("remote.%s.pushurl", name);
    add(list, name, setting->value, fetched != NULL,
        pushed || !git_config_find(&list->config.local, push_key));
}

static void add_unnamed(struct remote_list *list, const char *url)
{
    for (size_t i = 0; i < list->count; i++) {
        if (text_equal(list->items[i].url, url) || text_equal(list->items[i].shown_url, url))
            return;
    }
    add(list, NULL, url, true, true);
}

bool remote_list_obeys(const struct remote_list *list, const struct git_setting *setting)
{
    AUTO_FREE char *origin = path_tidy(setting->origin);
    return path_within(origin, list->config.layout.common_dir) ||
           !path_within(origin, list->config.host->project);
}

void remote_list_read(struct remote_list *list, const struct host *host,
                      const struct policy *policy)
{
    const struct git_config *local = &list->config.local;
    host_config_read(&list->config, host, NULL);
    for (size_t i = 0; i < local->count; i++) {
        if (remote_list_obeys(list, &local->settings[i]))
            add_remote(list, &local->settings[i]);
    }
    for (size_t i = 0; i < local->count; i++) {
        AUTO_FREE char *submodule = name_in_key(local->settings[i].key, "submodule.", ".url");
        if (submodule && remote_list_obeys(list, &local->settings[i]))
            add_unnamed(list, local->settings[i].value);
    }
    for (size_t i = 0; i < policy->git_remotes.count; i++)
        add_unnamed(list, policy->git_remotes.items[i]);
}

bool remote_list_leads_to(const struct remote_list *list, const struct listed_remote *remote,
                          const char *url)
{
    for (size_t i = 0; i < list->config.local.count; i++) {
        const struct git_setting *setting = &list->config.local.settings[i];
        AUTO_FREE char *base = name_in_key(setting->key, "url.", ".insteadof");
        if (!base)
            base = name_in_key(setting->key, "url.", ".pushinsteadof");
        const char *rest = base ? text_after(remote->url, setting->value) : NULL;
        if (rest && text_equal(text_after(url, base), rest))
            return true;
    }
    return text_equal(remote->url, url);
}

void remote_list_release(struct remote_list *list)
{
    host_config_release(&list->config);
    for (size_t i = 0; i < list->count; i++) {
        free(list->items[i].name);
        free(list->items[i].url);
        free(list->items[i].shown_url);
    }
    free_pointer(&list->items);
    list->count = 0;
}
