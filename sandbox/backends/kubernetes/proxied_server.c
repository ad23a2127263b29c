#include "sandbox/backends/kubernetes/proxied_server.h"

#include <curl/curl.h>

#include "base/no_proxy.h"
#include "base/text.h"
#include "base/variables.h"

/* The caller frees the result. */
static char *url_part(CURLU *url, CURLUPart part)
{
    char *text = NULL;
    curl_url_get(url, part, &text, CURLU_DEFAULT_PORT);
    char *copy = xstrdup(text ? text : "");
    curl_free(text);
    return copy;
}

static bool parse_url(struct proxied_server *server, const char *text)
{
    CURLU *url = curl_url();
    bool is_url = curl_url_set(url, CURLUPART_URL, text, CURLU_DEFAULT_SCHEME) == CURLUE_OK;
    AUTO_FREE char *scheme = url_part(url, CURLUPART_SCHEME);
    AUTO_FREE char *host = url_part(url, CURLUPART_HOST);
    AUTO_FREE char *port = url_part(url, CURLUPART_PORT);
    AUTO_FREE char *authority = xformat("%s:%s", host, port);
    server->has_tls = text_equal(scheme, "https");
    server->path = url_part(url, CURLUPART_PATH);
    curl_url_cleanup(url);
    return is_url && address_parse(&server->address, authority);
}

/* Unlike most programs, kubectl prefers the name in upper case. */
static const char *find_variable(const struct strings *environment, const char *name)
{
    AUTO_FREE char *lowered = text_lowered(name);
    const char *value = variables_get_filled(environment, name);
    return value ? value : variables_get_filled(environment, lowered);
}

static const char *choose_proxy(const struct proxied_server *server,
                                const struct strings *environment)
{
    const char *configured = json_get_text(server->cluster, "proxy-url");
    if (!text_is_empty(configured))
        return configured;
    if (text_equal(server->address.host, "localhost") || address_is_loopback(&server->address) ||
        no_proxy_exempts(find_variable(environment, "NO_PROXY"), &server->address))
        return NULL;
    return find_variable(environment, server->has_tls ? "HTTPS_PROXY" : "HTTP_PROXY");
}

bool proxied_server_find(struct proxied_server *server, struct kubectl *kubectl)
{
    AUTO(buffer) entry = {0};
    /* This fails inside a cluster, where there is no kubeconfig. */
    kubectl_run(kubectl,
                KUBECTL_ARGUMENTS("config", "view", "--minify", "--flatten",
                                  "--output=jsonpath={.clusters[0].cluster}"),
                &entry, NULL);
    server->cluster = json_loads(buffer_text(&entry), 0, NULL);
    const char *url = json_get_text(server->cluster, "server");
    if (url && parse_url(server, url))
        server->proxy = xstrdup(choose_proxy(server, &kubectl->environment));
    return server->proxy != NULL;
}

bool proxied_server_write_config(const struct proxied_server *server, const char *name, int port,
                                 const char *file, struct error *error)
{
    json_t *cluster = json_copy(server->cluster);
    AUTO_FREE char *url =
        xformat("%s://127.0.0.1:%d%s", server->has_tls ? "https" : "http", port, server->path);
    json_set_text(cluster, "server", url);
    json_object_del(cluster, "proxy-url");
    if (text_is_empty(json_get_text(cluster, "tls-server-name")))
        json_set_text(cluster, "tls-server-name", server->address.host);
    AUTO_JSON json_t *config = json_pack("{s:s, s:s, s:[{s:s, s:o}]}", "apiVersion", "v1", "kind",
                                         "Config", "clusters", "name", name, "cluster", cluster);
    return json_save_private(config, file, error);
}

void proxied_server_release(struct proxied_server *server)
{
    json_release(&server->cluster);
    address_release(&server->address);
    free_pointer(&server->path);
    free_pointer(&server->proxy);
}
