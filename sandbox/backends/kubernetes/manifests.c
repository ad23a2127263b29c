#include "sandbox/backends/kubernetes/manifests.h"

#include "base/buffer.h"
#include "base/text.h"
#include "base/variables.h"
#include "sandbox/backends/kubernetes/parameters.h"

/* The default image has bash, git and the GNU tools. */
#define DEFAULT_IMAGE "buildpack-deps:bookworm-scm"
#define DEFAULT_SANDBOXD_IMAGE "sandboxd:v0.5.6"

static const char no_network[] = "  networkPolicy:\n"
                                 "    ingress: []\n"
                                 "    egress: []\n";

static const char public_network[] =
    "  # With no networkPolicy the controller allows the internet, but no private address.\n";

static const char pod_settings[] = "  podTemplate:\n"
                                   "    spec:\n"
                                   "      automountServiceAccountToken: false\n"
                                   "      enableServiceLinks: false\n"
                                   "      # sandboxd reaps no orphans; the pause container does.\n"
                                   "      shareProcessNamespace: true\n"
                                   "      terminationGracePeriodSeconds: 5\n"
                                   "      securityContext:\n"
                                   "        runAsNonRoot: true\n"
                                   "        runAsUser: 1000\n"
                                   "        runAsGroup: 1000\n"
                                   "        fsGroup: 1000\n"
                                   "        seccompProfile: {type: RuntimeDefault}\n"
                                   "      volumes:\n"
                                   "        - {name: sandboxd, emptyDir: {}}\n"
                                   "        - {name: workspace, emptyDir: {}}\n"
                                   "        - {name: uploads, emptyDir: {}}\n"
                                   "        - {name: outputs, emptyDir: {}}\n"
                                   "        - {name: home, emptyDir: {}}\n"
                                   "        - {name: tmp, emptyDir: {}}\n";

/*
 * An init container copies sandboxd into a volume of the pod, so that the user's image need not
 * have it.
 */
static const char injector[] =
    "          command: [cp, /usr/local/bin/sandboxd, /opt/dgc/sandboxd]\n"
    "          volumeMounts:\n"
    "            - {name: sandboxd, mountPath: /opt/dgc}\n";

static const char daemon_settings[] =
    "          # It has no authentication. v0.5.6 listens on loopback only, where a forward "
    "arrives.\n"
    "          command: [/opt/dgc/sandboxd, --root-dir=/workspace, --grpc-port=9090,\n"
    "                    --rest-port=9091, --stream-chunk-size=65536]\n"
    "          env:\n"
    "            - {name: HOME, value: /home/dgc}\n"
    "          readinessProbe:\n"
    "            exec:\n"
    "              command: [bash, -c, \": </dev/tcp/127.0.0.1/9090\"]\n"
    "            periodSeconds: 2\n"
    "          resources:\n"
    "            requests: {cpu: 250m, memory: 512Mi}\n"
    "          volumeMounts:\n"
    "            - {name: sandboxd, mountPath: /opt/dgc, readOnly: true}\n"
    "            - {name: workspace, mountPath: /workspace}\n"
    "            - {name: uploads, mountPath: /uploads}\n"
    "            - {name: outputs, mountPath: /outputs}\n"
    "            - {name: home, mountPath: /home/dgc}\n"
    "            - {name: tmp, mountPath: /tmp}\n";

/* A JSON string in ASCII is a YAML string too, whatever it holds. */
static void add_quoted(struct buffer *out, const char *key, const char *text)
{
    AUTO_JSON json_t *value = json_text(text);
    AUTO_FREE char *quoted = json_dumps(value, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    buffer_format(out, "%s: %s\n", key, quoted);
}

static void add_head(struct buffer *out, const char *kind, const char *name, const char *space)
{
    buffer_format(out, "apiVersion: extensions.agents.x-k8s.io/v1beta1\nkind: %s\nmetadata:\n",
                  kind);
    add_quoted(out, "  name", name);
    add_quoted(out, "  namespace", space);
    buffer_add_text(out, "spec:\n");
}

static void add_container(struct buffer *out, const char *name, const char *image, const char *rest)
{
    buffer_format(out, "        - name: %s\n", name);
    add_quoted(out, "          image", image);
    buffer_add_text(out, "          securityContext:\n"
                         "            allowPrivilegeEscalation: false\n"
                         "            readOnlyRootFilesystem: true\n"
                         "            capabilities: {drop: [ALL]}\n");
    buffer_add_text(out, rest);
}

char *manifests_text(const struct policy *policy, const struct strings *environment)
{
    const struct kubernetes_settings *settings = &policy->kubernetes;
    const char *name = kubernetes_warm_pool(settings, environment);
    const char *space = kubernetes_namespace(settings, environment);
    const char *sandboxd = variables_get_filled(environment, "DGC_SANDBOXD_IMAGE");
    struct buffer out = {0};
    add_head(&out, "SandboxTemplate", name, space);
    buffer_add_text(&out, "  networkPolicyManagement: Managed\n");
    buffer_add_text(&out, policy->network ? public_network : no_network);
    buffer_add_text(&out, pod_settings);
    buffer_add_text(&out,
                    "      initContainers:\n"
                    "        # Its image is from agent-sandbox's packages/sandboxd/Dockerfile;"
                    " DGC_SANDBOXD_IMAGE names it.\n");
    add_container(&out, "sandboxd", sandboxd ? sandboxd : DEFAULT_SANDBOXD_IMAGE, injector);
    buffer_add_text(&out, "      containers:\n");
    add_container(&out, "sandbox", text_is_empty(settings->image) ? DEFAULT_IMAGE : settings->image,
                  daemon_settings);
    buffer_add_text(&out, "---\n");
    add_head(&out, "SandboxWarmPool", name, space);
    buffer_add_text(&out, "  replicas: 2\n"
                          "  updateStrategy: {type: Recreate}\n"
                          "  sandboxTemplateRef:\n");
    add_quoted(&out, "    name", name);
    return buffer_take(&out);
}
