#include "sandbox/planning/toolchains/certificates.h"

#include <fcntl.h>
#include <string.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/file_real.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/variables.h"
#include "sandbox/planning/toolchains/places.h"

static const char reason[] = "your CA certificates";

static const char *const file_names[] = {
    "SSL_CERT_FILE",     "NIX_SSL_CERT_FILE", "CURL_CA_BUNDLE",      "REQUESTS_CA_BUNDLE",
    "PIP_CERT",          "GIT_SSL_CAINFO",    "NODE_EXTRA_CA_CERTS", "npm_config_cafile",
    "NPM_CONFIG_CAFILE", "CARGO_HTTP_CAINFO", "AWS_CA_BUNDLE",       "DENO_CERT"};
static const char *const directory_names[] = {"SSL_CERT_DIR", "GIT_SSL_CAPATH"};

static bool read_certificates(const struct plan *plan, const struct strings *concealed,
                              const char *path, struct route *route, struct buffer *text)
{
    return place_find_showable(plan, concealed, path, route) &&
           file_read_real(route->real, 4 * MIB, text, NULL) &&
           strlen(buffer_text(text)) == text->length &&
           strstr(buffer_text(text), "CERTIFICATE-----") &&
           !strstr(buffer_text(text), "PRIVATE KEY");
}

/* Returns true if the plan shows `path` already, and then repeats the links that lead to it. */
static bool link_if_shown(struct plan *plan, const char *path)
{
    AUTO(route) route = {0};
    if (path[0] != '/' || !route_find(&route, path, NULL) || !plan_shows(plan, route.real))
        return false;
    if (!plan_route_is_steerable(plan, &route))
        plan_add_links(plan, &route, reason);
    return true;
}

bool certificates_show_file(struct plan *plan, const struct strings *concealed, const char *path)
{
    AUTO(route) route = {0};
    AUTO(buffer) text = {0};
    if (link_if_shown(plan, path))
        return true;
    if (!read_certificates(plan, concealed, path, &route, &text)) {
        strings_format(&plan->warnings,
                       "%s is not shown to commands as CA certificates. It must be a PEM file "
                       "with no private key, reached through no link that commands can change.",
                       path);
        return false;
    }
    plan_add_route(plan, PLAN_READ, &route, reason);
    return true;
}

/*
 * Supplies copies of the certificates in `*directory`, which then names the copies. The directory
 * itself may hold keys too, and a mount for each file would be slow.
 */
static void copy_directory(struct plan *plan, const struct strings *concealed, const char *name,
                           char **directory)
{
    AUTO(strings) names = {0};
    AUTO_FREE char *original = **directory == '/' ? route_real_path(*directory) : NULL;
    if (original)
        directory_list(AT_FDCWD, original, &names);
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *path = path_join(original, names.items[i]);
        AUTO(route) route = {0};
        AUTO(buffer) text = {0};
        /* OpenSSL looks certificates up by their hash, so only such names are needed. */
        if (!glob_match_text("????????.[0-9]*", names.items[i]) ||
            !read_certificates(plan, concealed, path, &route, &text))
            continue;
        const struct plan_rule *rule = plan_supply_directory(plan, name, reason);
        AUTO_FREE char *copy = path_join(rule->source, names.items[i]);
        plan_add_file(plan, copy, buffer_text(&text), 0400);
        replace_text(directory, xstrdup(rule->path));
    }
}

static void add_directories(struct plan *plan, const struct strings *concealed, const char *name,
                            const char *value)
{
    AUTO(strings) directories = {0};
    strings_split(&directories, value, ":");
    for (size_t i = 0; i < directories.count; i++) {
        AUTO_FREE char *copy_name = xformat("%s-%zu", name, i);
        if (!link_if_shown(plan, directories.items[i]))
            copy_directory(plan, concealed, copy_name, &directories.items[i]);
    }
    AUTO_FREE char *joined = strings_join(&directories, ":");
    variables_set(&plan->environment, name, joined);
}

void certificates_add(struct plan *plan, const struct strings *concealed)
{
    const struct strings *environment = &plan->host->environment;
    if (!plan_may_go_online(plan))
        return;
    for (size_t i = 0; i < COUNT_OF(file_names); i++) {
        const char *value = variables_get_filled(environment, file_names[i]);
        if (value && certificates_show_file(plan, concealed, value))
            variables_set(&plan->environment, file_names[i], value);
    }
    for (size_t i = 0; i < COUNT_OF(directory_names); i++) {
        const char *value = variables_get_filled(environment, directory_names[i]);
        if (value)
            add_directories(plan, concealed, directory_names[i], value);
    }
}
