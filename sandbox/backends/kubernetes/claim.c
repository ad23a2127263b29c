#include "sandbox/backends/kubernetes/claim.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/directory.h"
#include "base/path.h"
#include "base/sha256.h"
#include "base/text.h"
#include "sandbox/backends/kubernetes/template.h"
#include "sandbox/supervisor/protocol.h"

#define CLAIMS "sandboxclaims.v1beta1.extensions.agents.x-k8s.io"
#define SANDBOXES "sandboxes.v1beta1.agents.x-k8s.io"
#define OWNER_KEY "dgc-owner"

enum {
    FIRST_POLL_MS = 50,
    SLOWEST_POLL_MS = 1000,
    FIRST_NOTICE_MS = 1000,
    NOTICE_INTERVAL_MS = 10000,
};

/* These reasons mean that the claim will never get a pod. */
static const char *const final_reasons[] = {"TemplateNotFound",
                                            "WarmPoolNotFound",
                                            "InvalidMetadata",
                                            "EnvVarsInjectionRejected",
                                            "VolumeClaimTemplatesError",
                                            "ClaimExpired",
                                            "SandboxExpired",
                                            "PodFailed",
                                            "PodSucceeded",
                                            NULL};

/* Each claim's name locks one byte of a shared file, so that a crash leaves nothing behind. */
static bool lock_name(struct claim *claim, struct error *error)
{
    const struct kubernetes_parameters *parameters = claim->parameters;
    AUTO_FREE char *file = path_join(parameters->state, "claims.lock");
    AUTO_FREE char *digest = sha256_hex(parameters->claim, strlen(parameters->claim));
    digest[2 * sizeof(off_t) - 1] = '\0';
    struct flock range = {.l_type = F_WRLCK,
                          .l_whence = SEEK_SET,
                          .l_start = (off_t)strtoll(digest, NULL, 16),
                          .l_len = 1};
    if (!directory_make_private(parameters->state, error))
        return false;
    claim->lock = open(file, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (claim->lock >= 0 && fcntl(claim->lock, F_SETLK, &range) == 0)
        return true;
    if (claim->lock < 0 || (errno != EAGAIN && errno != EACCES))
        return error_system(error, "cannot lock %s", file);
    return error_set(error,
                     "another dgc on this machine is using the claim %s.\n"
                     "Fix: leave that one, or start a new conversation.",
                     parameters->claim);
}

/*
 * Returns a digest of the local account and, if the cluster can tell, its user. The caller frees
 * it.
 */
static char *owner_digest(struct claim *claim)
{
    AUTO(buffer) answer = {0};
    kubectl_run(claim->kubectl, KUBECTL_ARGUMENTS("auth", "whoami", "--output=json"), &answer,
                NULL);
    AUTO_JSON json_t *review = json_loads(buffer_text(&answer), 0, NULL);
    const char *remote = kubectl_text(review, "status.userInfo.username");
    AUTO_FREE char *local = kubernetes_local_user(claim->parameters->state);
    AUTO_FREE char *both = xformat("%zu %s%s", strlen(local), local, remote ? remote : "");
    return sha256_hex(both, strlen(both));
}

/* Returns a lifecycle with a new expiry, which the caller owns, and schedules the next renewal. */
static json_t *new_lifecycle(struct claim *claim)
{
    double timeout = claim->parameters->sandbox_timeout;
    time_t expiry = time(NULL) + (time_t)timeout + 1;
    struct tm parts = {0};
    gmtime_r(&expiry, &parts);
    AUTO_FREE char *text =
        xformat("%04d-%02d-%02dT%02d:%02d:%02dZ", parts.tm_year + 1900, parts.tm_mon + 1,
                parts.tm_mday, parts.tm_hour, parts.tm_min, parts.tm_sec);
    claim->renewal_due = clock_ms() + (int64_t)(timeout * 1000 / 4);
    return json_pack("{s:s, s:s}", "shutdownPolicy", "Delete", "shutdownTime", text);
}

static bool create(struct claim *claim, const char *owner, struct error *error)
{
    AUTO_JSON json_t *object =
        json_pack("{s:s, s:s, s:{s:s, s:{s:s}, s:{s:s}}, s:{s:{s:s}, s:o}}", "apiVersion",
                  "extensions.agents.x-k8s.io/v1beta1", "kind", "SandboxClaim", "metadata", "name",
                  claim->parameters->claim, "labels", "app.kubernetes.io/managed-by", "dgc",
                  "annotations", OWNER_KEY, owner, "spec", "warmPoolRef", "name",
                  claim->parameters->warm_pool, "lifecycle", new_lifecycle(claim));
    AUTO_FREE char *text = json_to_line(object);
    AUTO(error) cause = {0};
    /* The request is never cancelled, or it might reach the server after the deletion. */
    bool created = kubectl_run_to_end(
        claim->kubectl, KUBECTL_ARGUMENTS("create", "--validate=false", "--filename=-"), text,
        &cause);
    /* After any other failure the claim may exist, since only the answer may have been lost. */
    claim->held = created || !(strstr(cause.message, "(AlreadyExists)") ||
                               strstr(cause.message, "(Forbidden)"));
    return created ||
           error_set(error,
                     "cannot make the claim %s: %s\nFix: check that you may create sandboxclaims "
                     "in the namespace %s.",
                     claim->parameters->claim, cause.message, claim->parameters->namespace_name);
}

/*
 * A takeover needs the same local account, cluster user and pool. The lock on the name has already
 * shown that no other dgc on this machine holds the claim.
 */
static bool take_over(struct claim *claim, const json_t *present, const char *owner,
                      struct error *error)
{
    const struct kubernetes_parameters *parameters = claim->parameters;
    const char *obstacle = NULL;
    if (!text_equal(kubectl_text(present, "metadata.annotations." OWNER_KEY), owner))
        obstacle = "is another user's";
    else if (!text_equal(kubectl_text(present, "spec.warmPoolRef.name"), parameters->warm_pool))
        obstacle = "is from another pool";
    else if (kubectl_field(present, "metadata.deletionTimestamp"))
        obstacle = "is still being deleted";
    if (obstacle)
        return error_set(error,
                         "the claim %s %s.\nFix: start a new conversation, or wait until it "
                         "expires.",
                         parameters->claim, obstacle);
    claim->held = claim->resumed = true;
    return claim_renew(claim, error);
}

bool claim_take(struct claim *claim, struct error *error)
{
    if (!lock_name(claim, error))
        return false;
    AUTO_FREE char *owner = owner_digest(claim);
    AUTO_JSON json_t *present =
        kubectl_get(claim->kubectl, CLAIMS, claim->parameters->claim, error);
    if (present)
        return take_over(claim, present, owner, error);
    if (errno != ENOENT)
        return error_wrap(error, "cannot look for the claim %s", claim->parameters->claim);
    return create(claim, owner, error);
}

static bool report_gone(struct claim *claim, struct error *error)
{
    claim->held = false;
    return error_set(error, "the claim %s has expired or was deleted, and its pod with it",
                     claim->parameters->claim);
}

bool claim_renew(struct claim *claim, struct error *error)
{
    if (clock_ms() < claim->renewal_due)
        return true;
    AUTO_JSON json_t *patch = json_pack("{s:{s:o}}", "spec", "lifecycle", new_lifecycle(claim));
    AUTO_FREE char *text = json_to_line(patch);
    AUTO(error) cause = {0};
    if (kubectl_run(claim->kubectl,
                    KUBECTL_ARGUMENTS("patch", "--type=merge", "--patch", text, "--", CLAIMS,
                                      claim->parameters->claim),
                    NULL, &cause)) {
        error_release(&claim->renewal);
        return true;
    }
    if (errno == ENOENT)
        return report_gone(claim, error);
    error_set(&claim->renewal, "%s", cause.message);
    claim->renewal_due = clock_ms() + (int64_t)(claim->parameters->sandbox_timeout * 1000 / 50);
    return true;
}

static const json_t *ready_condition(const json_t *object)
{
    const json_t *conditions = kubectl_field(object, "status.conditions");
    for (size_t i = 0; i < json_array_size(conditions); i++) {
        if (text_equal(json_get_text(json_array_get(conditions, i), "type"), "Ready"))
            return json_array_get(conditions, i);
    }
    return NULL;
}

static char *describe(const json_t *condition)
{
    const char *reason = json_get_text(condition, "reason");
    const char *message = json_get_text(condition, "message");
    return reason ? xformat("%s: %s", reason, message ? message : "")
                  : xstrdup("the controller has not answered");
}

/* Reads the claim's `status`, and `sandbox` once it is ready. Fails if it never will be. */
static bool poll_claim(struct claim *claim, char **sandbox, char **status, struct error *error)
{
    AUTO(error) cause = {0};
    AUTO_JSON json_t *object =
        kubectl_get(claim->kubectl, CLAIMS, claim->parameters->claim, &cause);
    if (!object && errno == ENOENT)
        return report_gone(claim, error);
    const json_t *condition = ready_condition(object);
    const char *reason = json_get_text(condition, "reason");
    replace_text(status, object ? describe(condition) : xstrdup(cause.message));
    if (text_equal(json_get_text(condition, "status"), "True"))
        *sandbox = xstrdup(kubectl_text(object, "status.sandbox.name"));
    return !reason || !text_in(reason, final_reasons) ||
           error_set(error,
                     "the cluster gives no pod (%s).\nFix: check the pool %s and its template.",
                     *status, claim->parameters->warm_pool);
}

static char *await_sandbox(struct claim *claim, struct error *error)
{
    int64_t start = clock_ms();
    int64_t notice_due = FIRST_NOTICE_MS;
    AUTO_FREE char *status = NULL;
    char *sandbox = NULL;
    while (claim_renew(claim, error) && poll_claim(claim, &sandbox, &status, error) && !sandbox) {
        int64_t waited = clock_ms() - start;
        if ((double)waited > claim->parameters->ready_timeout * 1000) {
            error_set(error,
                      "no pod was ready within %g seconds (%s).\nFix: look at `kubectl get events "
                      "-n %s`, or raise kubernetes.ready_timeout.",
                      claim->parameters->ready_timeout, status, claim->parameters->namespace_name);
            break;
        }
        if (waited >= notice_due) {
            AUTO_FREE char *notice =
                xformat("Waiting for a pod, %d s so far (%s).", (int)(waited / 1000), status);
            message_send_text(PROTOCOL_CONTROL_FD, MESSAGE_NOTICE, notice);
            notice_due = waited + NOTICE_INTERVAL_MS;
        }
        int64_t pause = FIRST_POLL_MS + waited / 4;
        if (!kubectl_pause(claim->kubectl, pause < SLOWEST_POLL_MS ? pause : SLOWEST_POLL_MS))
            break;
    }
    return sandbox;
}

bool claim_await_pod(struct claim *claim, struct error *error)
{
    AUTO_FREE char *name = await_sandbox(claim, error);
    if (!name)
        return false;
    AUTO_JSON json_t *sandbox = kubectl_get(claim->kubectl, SANDBOXES, name, error);
    if (!sandbox)
        return error_wrap(error, "cannot read the Sandbox %s", name);
    const char *pod_name =
        json_get_text(kubectl_field(sandbox, "metadata.annotations"), "agents.x-k8s.io/pod-name");
    claim->pod = xstrdup(pod_name ? pod_name : name);
    AUTO_JSON json_t *pod = kubectl_get(claim->kubectl, "pods", claim->pod, error);
    if (!pod)
        return error_wrap(error, "cannot read the pod %s", claim->pod);
    claim->pod_uid = xstrdup(kubectl_text(pod, "metadata.uid"));
    return template_check_pod(pod, claim->parameters, error);
}

bool claim_check_pod(struct claim *claim, struct error *error)
{
    AUTO_JSON json_t *pod = kubectl_get(claim->kubectl, "pods", claim->pod, error);
    if (!pod && errno != ENOENT)
        return false;
    /* A pod that its node evicted stays in the API, as one that has failed. */
    const char *phase = kubectl_text(pod, "status.phase");
    bool same = pod && text_equal(kubectl_text(pod, "metadata.uid"), claim->pod_uid) &&
                !text_equal(phase, "Failed") && !text_equal(phase, "Succeeded");
    errno = ENOENT;
    return same || error_set(error, "the pod %s is gone, and its files with it", claim->pod);
}

bool claim_delete(struct claim *claim, struct error *error)
{
    const struct kubernetes_parameters *parameters = claim->parameters;
    AUTO(error) cause = {0};
    for (int attempt = 0; claim->held && attempt < 2; attempt++)
        claim->held =
            !kubectl_run_to_end(claim->kubectl,
                                KUBECTL_ARGUMENTS("delete", "--ignore-not-found", "--wait=false",
                                                  "--", CLAIMS, parameters->claim),
                                NULL, &cause);
    return !claim->held ||
           error_set(error,
                     "cannot delete the claim %s: %s\nIt expires within %g seconds. To end it "
                     "sooner: kubectl delete sandboxclaim -n %s %s",
                     parameters->claim, cause.message, parameters->sandbox_timeout,
                     parameters->namespace_name, parameters->claim);
}

void claim_release(struct claim *claim)
{
    fd_close(&claim->lock);
    error_release(&claim->renewal);
    free_pointer(&claim->pod);
    free_pointer(&claim->pod_uid);
}
