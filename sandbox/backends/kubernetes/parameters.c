#include "sandbox/backends/kubernetes/parameters.h"

#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/file.h"
#include "base/random.h"
#include "base/sha256.h"
#include "base/text.h"
#include "base/variables.h"
#include "sandbox/roots.h"

static const char *choose(const char *setting, const struct strings *environment,
                          const char *variable, const char *fallback)
{
    const char *chosen =
        setting && *setting ? setting : variables_get_filled(environment, variable);
    return chosen ? chosen : fallback;
}

const char *kubernetes_namespace(const struct kubernetes_settings *settings,
                                 const struct strings *environment)
{
    return choose(settings->namespace_name, environment, "AGENT_SANDBOX_NAMESPACE", "default");
}

const char *kubernetes_warm_pool(const struct kubernetes_settings *settings,
                                 const struct strings *environment)
{
    return choose(settings->warm_pool, environment, "AGENT_SANDBOX_WARMPOOL", "dgc");
}

char *kubernetes_local_user(const char *state)
{
    struct utsname system = {0};
    uname(&system);
    AUTO_FREE char *machine = file_read_trimmed("/etc/machine-id");
    return xformat("%s\n%s\n%lu\n%s", machine ? machine : "", system.nodename,
                   (unsigned long)getuid(), state);
}

char *kubernetes_claim_name(const struct host *host, const char *conversation)
{
    AUTO_FREE char *user = kubernetes_local_user(host->state);
    AUTO_FREE char *subject =
        conversation && *conversation ? xstrdup(conversation) : random_hex(16);
    AUTO_FREE char *both = xformat("%zu %s%s", strlen(user), user, subject);
    AUTO_FREE char *digest = sha256_hex(both, strlen(both));
    return xformat("dgc-%.32s", digest);
}

json_t *kubernetes_parameters_new(const struct policy *policy, const struct host *host,
                                  const char *claim, const char *storage)
{
    const struct kubernetes_settings *settings = &policy->kubernetes;
    json_t *parameters =
        json_pack("{s:f, s:f, s:f, s:b, s:[]}", "ready_timeout", settings->ready_timeout,
                  "sandbox_timeout", settings->sandbox_timeout, "idle_timeout",
                  settings->idle_timeout, "network", policy->network, "projects");
    json_set_text(parameters, "namespace", kubernetes_namespace(settings, &host->environment));
    json_set_text(parameters, "warm_pool", kubernetes_warm_pool(settings, &host->environment));
    json_set_text(parameters, "claim", claim);
    json_set_text(parameters, "state", host->state);
    json_set_text(parameters, "storage", storage);
    if (!text_is_empty(settings->context))
        json_set_text(parameters, "context", settings->context);
    if (!text_is_empty(settings->image))
        json_set_text(parameters, "image", settings->image);
    AUTO(roots) roots = {0};
    /* A record that cannot be read has already stopped the launch. */
    roots_read(&roots, host, NULL);
    for (size_t i = 0; i < roots.count; i++)
        json_array_append_new(json_object_get(parameters, "projects"),
                              json_text(roots.items[i].path));
    for (; host; host = host->parent)
        json_array_append_new(json_object_get(parameters, "projects"), json_text(host->project));
    return parameters;
}

bool kubernetes_parameters_read(struct kubernetes_parameters *parameters, int fd,
                                struct error *error)
{
    json_error_t problem;
    json_t *projects = NULL;
    int network = 0;
    parameters->json = json_loadfd(fd, 0, &problem);
    if (!parameters->json ||
        json_unpack_ex(parameters->json, &problem, 0,
                       "{s?s, s?s, s:s, s:s, s:s, s:s, s:s, s:o, s:F, s:F, s:F, s:b}", "context",
                       &parameters->context, "image", &parameters->image, "namespace",
                       &parameters->namespace_name, "warm_pool", &parameters->warm_pool, "claim",
                       &parameters->claim, "state", &parameters->state, "storage",
                       &parameters->storage, "projects", &projects, "ready_timeout",
                       &parameters->ready_timeout, "sandbox_timeout", &parameters->sandbox_timeout,
                       "idle_timeout", &parameters->idle_timeout, "network", &network) != 0)
        return error_set(error,
                         "dgc-kubernetes cannot read its parameters: %s.\nFix: install dgc again.",
                         problem.text);
    for (size_t i = 0; i < json_array_size(projects); i++) {
        const char *project = json_string_value(json_array_get(projects, i));
        if (!project)
            return error_set(error, "dgc-kubernetes was given a project that is not a path");
        strings_add(&parameters->projects, project);
    }
    parameters->network = network;
    return true;
}

void kubernetes_parameters_release(struct kubernetes_parameters *parameters)
{
    strings_release(&parameters->projects);
    json_release(&parameters->json);
}
