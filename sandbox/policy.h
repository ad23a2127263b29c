/* What the user asks of the sandbox. A plan turns it into rules for one host. */
#ifndef SANDBOX_POLICY_H
#define SANDBOX_POLICY_H

#include <stdint.h>

#include "sandbox/guest_settings.h"

/* The modes are in order, from the loosest to the tightest. */
enum sandbox_mode {
    SANDBOX_OFF,
    SANDBOX_ON,
    SANDBOX_READ_ONLY,
};

/* A kind of job. Each lane has its own boundary and private directories, so that a command cannot
 * reach a hook. */
enum lane {
    LANE_COMMANDS,
    LANE_HOOKS,
    /* This lane is unconfined, for a command that the user has let out. */
    LANE_OUTSIDE,
    LANE_COUNT,
};

/* The limits hold for the commands of one boundary together. Memory is in bytes, and 0 is none. */
struct limit_settings {
    uint64_t processes;
    uint64_t memory;
};

/* A policy owns its text. In its paths `~` is the home, and relative ones are in the project. */
struct policy {
    enum sandbox_mode mode;
    bool network;
    /* NULL picks the system's usual one. */
    char *backend;
    char *bwrap_path;
    struct strings env_allow;
    struct strings read_allow;
    struct strings write_allow;
    struct strings protect;
    struct strings hide;
    struct strings socket_allow;
    /* Each device is a path, or "gpu". */
    struct strings device_allow;
    bool hides_toolchains;
    bool keeps_cache;
    /* The user asked for the cache, so a launch that cannot keep it is refused. */
    bool requires_cache;
    bool worktree_commit;
    bool localhost;
    struct limit_settings limits;

    /* dgc itself serves these eight, so they change without a new boundary, whose copy is stale. */
    struct strings network_allow;
    struct strings port_allow;
    struct strings port_publish;
    bool git_signing;
    /* Each remote is a name or a URL. The other three hold the patterns of the GitPush rules. */
    struct strings git_remotes;
    struct strings git_push_allow;
    struct strings git_push_ask;
    struct strings git_push_deny;
    struct microvm_settings microvm;
    struct kubernetes_settings kubernetes;
};

const char *sandbox_mode_name(enum sandbox_mode mode);
/* Takes every spelling that users know, in any letter case. */
bool sandbox_mode_parse(const char *text, enum sandbox_mode *mode);

bool limits_are_set(const struct limit_settings *wanted);
/* Returns text such as "64 processes and threads, and 2 GiB of memory". The caller frees it. */
char *limits_describe(const struct limit_settings *wanted);

/* `copy` starts zeroed. */
void policy_copy(struct policy *copy, const struct policy *policy);
/* Returns true when the policy grants "gpu", and the absolute path `device` is part of one. */
bool policy_grants_gpu(const struct policy *policy, const char *device);
/* Takes away what dgc does for commands with the user's credentials: remotes and signing. */
void policy_drop_services(struct policy *policy);
/* Takes away every way to the network, to the host's services and devices, and to its repository.
 */
void policy_isolate(struct policy *policy);
/* These two return true when `policy` allows everything that `other` does, in all or in its limits.
 */
bool policy_covers(const struct policy *policy, const struct policy *other);
bool policy_limits_cover(const struct policy *policy, const struct policy *other);
bool policy_equal(const struct policy *left, const struct policy *right);
void policy_release(struct policy *policy);

#endif
