#include "sandbox/backends/microvm/arguments.h"

#include <string.h>

#include "base/directory.h"
#include "base/file_real.h"
#include "base/json.h"
#include "base/path.h"
#include "base/shell_words.h"
#include "base/text.h"
#include "sandbox/planning/git_identity.h"

/* Where the guest finds the first content of its home. */
#define SEED "/run/dgc/home"

static const char *const mount_flags[] = {"-v",     "--volume", "--mount-", "--fs-conf",
                                          "--conf", "--vsock",  NULL};
static const char *const network_flags[] = {"-p", "--port", "--net", NULL};

static bool starts_with_any(const char *flag, const char *const *prefixes)
{
    /* -q is the one short flag that another can follow in the same word. */
    AUTO_FREE char *plain = text_after(flag, "-q") ? xformat("-%s", flag + 2) : xstrdup(flag);
    while (*prefixes && !text_after(plain, *prefixes))
        prefixes++;
    return *prefixes != NULL;
}

static bool check_settings(const struct policy *policy, struct error *error)
{
    const struct microvm_settings *settings = &policy->microvm;
    if (text_is_empty(settings->image) || strchr("./~", *settings->image))
        return error_set(
            error, "microvm.image must name an image: msb would let commands change a "
                   "path.\nFix: name one such as \"debian\", or import yours with `msb load`.");
    for (size_t i = 0; i < settings->extra_flags.count; i++) {
        const char *flag = settings->extra_flags.items[i];
        if (starts_with_any(flag, mount_flags))
            return error_set(error,
                             "microvm.extra_flags cannot hold %s, which opens the host behind "
                             "the sandbox's back.\nFix: use /sandbox allow read|write PATH.",
                             flag);
        if (!policy->network && starts_with_any(flag, network_flags))
            return error_set(error,
                             "microvm.extra_flags cannot hold %s while the network is off.\n"
                             "Fix: drop it, or type /sandbox network on.",
                             flag);
    }
    return true;
}

static bool add_mount(struct strings *arguments, const char *source, const char *target,
                      bool writable, struct error *error)
{
    AUTO_JSON json_t *as_utf8 = json_string(source);
    if (!as_utf8 || strpbrk(source, ",:;"))
        return error_set(error,
                         "msb cannot mount %s: a path must be UTF-8, without a comma, colon or "
                         "semicolon.\nFix: rename it, or use another backend.",
                         source);
    /*
     * Without nodev, a masked file would pass for an empty one. Without stat-virt=off, the host
     * would get new files as 0600, and links as plain files.
     */
    strings_add(arguments, "--volume");
    strings_format(arguments, "%s:%s:%snodev,stat-virt=off", source, target, writable ? "" : "ro,");
    return true;
}

/* A mount over part of another holds only while the guest's root leaves it there. */
static bool needs_covering(const struct plan *plan, const struct plan_rule *rule)
{
    const struct plan_rule *outer = plan_rules_above(&plan->paths, rule->path);
    if (rule->access == PLAN_HIDDEN || rule->access == PLAN_MASKED)
        return true;
    return outer && outer->access == PLAN_WRITE &&
           (rule->access == PLAN_READ || text_equal(rule->path, plan->host->project));
}

/* A volume inside the project would keep what it had before a control was mounted over it. */
static bool is_left_to_view(const struct plan *plan, const struct plan_rule *rule)
{
    /* The driver cannot do without its storage. */
    if (plan->policy.microvm.view != VIEW_WORKS ||
        (rule->access == PLAN_MASKED && path_within(plan->storage, rule->path)))
        return false;
    return rule->access >= PLAN_PINNED ||
           (!text_is_empty(path_below(rule->path, plan->host->project)) &&
            !needs_covering(plan, rule));
}

static bool add_rules(const struct plan *plan, const struct plan_rules *rules,
                      struct strings *arguments, struct error *error)
{
    for (size_t i = 0; i < rules->count; i++) {
        const struct plan_rule *rule = &rules->items[i];
        bool writable = rule->access == PLAN_WRITE || rule->access == PLAN_PINNED;
        bool mounted = writable || rule->access == PLAN_READ || rule->access == PLAN_PROTECTED;
        AUTO_FREE char *target = plan_guest_path(plan, rule->path);
        if (is_left_to_view(plan, rule))
            continue;
        if (needs_covering(plan, rule))
            return error_set(error,
                             "microvm cannot shield %s (%s) inside a directory that the guest "
                             "has.\nFix: narrow the grant that holds it, or use another backend.",
                             rule->path, rule->reason);
        if (mounted && !add_mount(arguments, rule->path, target, writable, error))
            return false;
    }
    return true;
}

bool arguments_add(const struct plan *plan, struct strings *arguments, struct error *error)
{
    const struct microvm_settings *settings = &plan->policy.microvm;
    if (!check_settings(&plan->policy, error))
        return false;
    /* The restricted profile keeps the guest's root from mounting and unmounting. */
    strings_add_each(arguments, "--quiet", "--memory", settings->memory, "--security", "restricted",
                     NULL);
    if (plan->policy.network)
        strings_add_each(arguments, "--net", "public,private", NULL);
    else
        strings_add(arguments, "--no-net");
    if (!add_rules(plan, &plan->paths, arguments, error) ||
        !add_rules(plan, &plan->controls, arguments, error) ||
        !add_mount(arguments, plan->supplies, SEED, false, error))
        return false;
    strings_extend(arguments, &settings->extra_flags);
    strings_add_each(arguments, "--", settings->image, NULL);
    return true;
}

/*
 * The files are made anew, since another backend's commands may have written in the private home.
 */
bool arguments_supply(const struct plan *plan, struct error *error)
{
    /* git must trust every repository, since the files belong to the user and commands are root. */
    AUTO(buffer) trust = {0};
    buffer_add_text(&trust, "[safe]\n\tdirectory = *\n");
    AUTO_FREE char *file = path_join(plan->supplies, ".config/git/config");
    if (!file_create_real(file, 0600, &trust, error))
        return false;
    AUTO_CLOSE int home = directory_open_real(plan->supplies);
    return git_identity_install(plan->host, &plan->policy.hide, home, error);
}

static void add_link(struct buffer *out, const char *link, const char *target)
{
    AUTO_FREE char *parent = path_parent(link);
    AUTO_FREE char *quoted_parent = shell_quote(parent);
    AUTO_FREE char *quoted_link = shell_quote(link);
    AUTO_FREE char *quoted_target = shell_quote(target);
    buffer_format(out, "[ -e %s ] || { mkdir -p %s && ln -s -- %s %s; } 2>/dev/null || :\n",
                  quoted_link, quoted_parent, quoted_target, quoted_link);
}

char *arguments_provisioning(const struct plan *plan)
{
    struct buffer out = {0};
    buffer_add_text(&out, "mkdir -p " MICROVM_HOME "\ncp -R " SEED "/. " MICROVM_HOME "\n");
    for (size_t i = 0; i < plan->paths.count; i++) {
        const struct plan_rule *rule = &plan->paths.items[i];
        const char *in_home = path_below(rule->path, plan->host->home);
        if (path_within(rule->path, plan->host->project))
            continue;
        if (rule->access == PLAN_LINK)
            add_link(&out, rule->path, rule->source);
        /*
         * Link it into the guest's home, so that ~/.dgc/hooks and grants below ~ keep their names.
         */
        AUTO_FREE char *alias = in_home ? path_join(MICROVM_HOME, in_home) : NULL;
        if (alias)
            add_link(&out, alias, rule->path);
    }
    return buffer_take(&out);
}
