#include "sandbox/backends/kubernetes/template.h"

#include <errno.h>

#include "base/text.h"

#define POOLS "sandboxwarmpools.v1beta1.extensions.agents.x-k8s.io"
#define TEMPLATES "sandboxtemplates.v1beta1.extensions.agents.x-k8s.io"

static json_t *fetch(struct kubectl *kubectl, const char *kind, const char *title, const char *name,
                     struct error *error)
{
    AUTO(error) cause = {0};
    json_t *object = kubectl_get(kubectl, kind, name, &cause);
    if (!object)
        error_set(error, "cannot read the %s \"%s\": %s\nFix: %s", title, name, cause.message,
                  errno == ENOENT
                      ? "run `dgc manifests | kubectl apply -f -`, or correct "
                        "kubernetes.warm_pool and kubernetes.namespace."
                      : "check that kubectl reaches the cluster, that agent-sandbox is installed "
                        "there with its extensions, and that you may get this object.");
    return object;
}

/* Says how the template lets its pods reach the network, or returns NULL if it does not. */
static const char *describe_egress(const json_t *template)
{
    const char *management = kubectl_text(template, "spec.networkPolicyManagement");
    if (json_is_true(kubectl_field(template, "spec.podTemplate.spec.hostNetwork")))
        return "uses the node's network";
    if (management && !text_equal(management, "Managed"))
        return "leaves its network policy to others";
    if (!json_is_object(kubectl_field(template, "spec.networkPolicy")))
        return "has the default network policy, which allows the internet";
    if (json_array_size(kubectl_field(template, "spec.networkPolicy.egress")))
        return "allows egress";
    return NULL;
}

static bool has_image(const json_t *template, const char *image)
{
    const json_t *containers = kubectl_field(template, "spec.podTemplate.spec.containers");
    for (size_t i = 0; i < json_array_size(containers); i++) {
        if (text_equal(json_get_text(json_array_get(containers, i), "image"), image))
            return true;
    }
    return false;
}

bool template_check(struct kubectl *kubectl, const struct kubernetes_parameters *parameters,
                    struct strings *notices, struct error *error)
{
    AUTO_JSON json_t *pool = fetch(kubectl, POOLS, "SandboxWarmPool", parameters->warm_pool, error);
    if (!pool)
        return false;
    const char *name = kubectl_text(pool, "spec.sandboxTemplateRef.name");
    if (!name)
        return error_set(error, "the SandboxWarmPool \"%s\" names no template",
                         parameters->warm_pool);
    AUTO_JSON json_t *template = fetch(kubectl, TEMPLATES, "SandboxTemplate", name, error);
    if (!template)
        return false;
    const char *egress = describe_egress(template);
    if (egress && !parameters->network)
        return error_set(error,
                         "the network is to be off, but the SandboxTemplate \"%s\" %s.\n"
                         "Fix: use the one from `dgc manifests`, or `--network on`.",
                         name, egress);
    if (!egress && parameters->network)
        strings_format(notices, "The pod has no network: the SandboxTemplate \"%s\" allows none.",
                       name);
    if (parameters->image && !has_image(template, parameters->image))
        strings_format(notices,
                       "The pod's image is not %s. To change it, apply `dgc manifests` again.",
                       parameters->image);
    return true;
}

bool template_check_pod(const json_t *pod, const struct kubernetes_parameters *parameters,
                        struct error *error)
{
    return parameters->network || !json_is_true(kubectl_field(pod, "spec.hostNetwork")) ||
           error_set(error, "the network is to be off, but the pod uses the node's.\n"
                            "Fix: delete the pool's old pods, or use `--network on`.");
}
