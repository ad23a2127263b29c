#include "sandbox/backends/seatbelt/profile.h"

#include "base/text.h"
#include "base/variables.h"

/*
 * "/" is readable because the loader aborts in silence without it. The two fcntls are denied
 * because they write through read-only descriptors. The default does not cover process-info*,
 * which shows the environments of the user's other processes, and so the model's key in dgc's.
 */
static const char opening[] =
    "(version 1)\n"
    "(deny default)\n"
    "(deny process-info*)\n"
    "(allow process-exec process-fork process-info-listpids)\n"
    "(allow process-info* (target self))\n"
    "(allow signal process-info* (target same-sandbox))\n"
    "(allow file-read* (literal \"/\"))\n"
    "(allow ipc-posix-sem ipc-posix-shm)\n"
    "(allow iokit-open (iokit-registry-entry-class \"RootDomainUserClient\"))\n"
    "(allow sysctl-write (sysctl-name \"kern.tcsm_enable\") (sysctl-name \"kern.grade_cputype\"))\n"
    "(allow system-socket (socket-domain AF_UNIX))\n"
    "(deny system-fcntl (fcntl-command 80 110))\n";

/* The rule for terminals covers only those that a command opened itself. */
static const char devices[] =
    "(allow file-read* (literal \"/dev/random\") (literal \"/dev/urandom\"))\n"
    "(allow file-read* file-write-data file-ioctl (subpath \"/dev/fd\"))\n"
    "(allow pseudo-tty)\n"
    "(allow file-read* file-write* file-ioctl\n"
    "  (require-all (regex #\"^/dev/ttys[0-9]+$\") (extension \"com.apple.sandbox.pty\")))\n";

/* The network is allowed by address family, since `network*` would open the host's Unix sockets. */
static const char network[] =
    "(allow network-outbound (remote ip \"*:*\"))\n"
    "(allow network-bind network-inbound (local ip \"*:*\"))\n"
    "(allow network-outbound (literal \"/private/var/run/mDNSResponder\"))\n"
    "(allow system-socket (require-all (socket-domain AF_SYSTEM) (socket-protocol 2)))\n"
    "(allow sysctl-read (sysctl-name-prefix \"net.routetable\"))\n";

/*
 * The outward rule filters the remote address, since a local filter would match every connection.
 * The inward one takes any address, since "localhost" misses the sockets that serve both families.
 */
static const char localhost[] = "(allow network-outbound (remote ip \"localhost:*\"))\n"
                                "(allow network-bind network-inbound (local ip \"*:*\"))\n";

/* The three streams are links into /dev/fd, and following a link takes the right to examine it. */
static const char *const ways_to_devices[] = {"/dev", "/dev/stdin", "/dev/stdout", "/dev/stderr",
                                              NULL};

static const char *const device_files[] = {"/dev/null", "/dev/zero",         "/dev/tty",
                                           "/dev/ptmx", "/dev/dtracehelper", NULL};

/* These are listed one by one, since all of kern would show other processes' environments. */
static const char *const kernel_values[] = {
    "kern.argmax",           "kern.hostname",         "kern.maxfilesperproc", "kern.maxproc",
    "kern.ngroups",          "kern.osproductversion", "kern.osrelease",       "kern.ostype",
    "kern.osvariant_status", "kern.osversion",        "kern.secure_kernel",   "kern.usrstack64",
    "kern.version",          "sysctl.proc_cputype",   "vm.loadavg",           NULL};

/* The two of kern.proc give a process's name and state, but not its arguments or environment. */
static const char *const kernel_prefixes[] = {"hw.", "machdep.cpu.", "kern.proc.pid.",
                                              "kern.proc.pgrp.", NULL};

/* No service here may start a program or take an Apple event. */
static const char *const services[] = {"com.apple.system.opendirectoryd.libinfo",
                                       "com.apple.system.opendirectoryd.membership",
                                       "com.apple.PowerManagement.control",
                                       "com.apple.bsd.dirhelper",
                                       "com.apple.logd",
                                       "com.apple.system.logger",
                                       "com.apple.system.notification_center",
                                       NULL};

static const char *const network_services[] = {"com.apple.SystemConfiguration.DNSConfiguration",
                                               "com.apple.SystemConfiguration.configd",
                                               "com.apple.networkd",
                                               "com.apple.SecurityServer",
                                               "com.apple.trustd.agent",
                                               "com.apple.ocspd",
                                               NULL};

#define READING "file-read* file-map-executable"
#define USING_A_DEVICE "file-read* file-write-data file-ioctl"

static void allow_each(struct profile *profile, const char *operations, const char *filter,
                       const char *const *names)
{
    for (; *names; names++)
        buffer_format(&profile->text, "(allow %s (%s \"%s\"))\n", operations, filter, *names);
}

/*
 * Returns the expression that stands for `path`, adding a parameter if needed. The caller frees it.
 */
static char *parameter_for(struct profile *profile, const char *path)
{
    size_t index = 0;
    while (index < profile->parameters.count &&
           !text_equal(variable_value(profile->parameters.items[index]), path))
        index++;
    if (index == profile->parameters.count)
        strings_format(&profile->parameters, "P%zu=%s", index, path);
    return xformat("(param \"P%zu\")", index);
}

static void add(struct profile *profile, const char *verdict, const char *filter, const char *path)
{
    AUTO_FREE char *parameter = parameter_for(profile, path);
    buffer_format(&profile->text, "(%s (%s %s))\n", verdict, filter, parameter);
}

/* Allows a command's own Unix sockets, below a `path` that the host does not share with it. */
static void allow_sockets(struct profile *profile, const char *path)
{
    AUTO_FREE char *parameter = parameter_for(profile, path);
    buffer_format(&profile->text,
                  "(allow network-bind network-inbound (local unix-socket (subpath %s)))\n(allow "
                  "network-outbound (remote unix-socket (subpath %s)))\n",
                  parameter, parameter);
}

static void add_rule(struct profile *profile, const struct plan_rule *rule)
{
    switch (rule->access) {
    case PLAN_READ:
    case PLAN_CACHE:
    case PLAN_SUPPLIED:
        add(profile, "allow " READING, "subpath", rule->path);
        add(profile, "deny file-write*", "subpath", rule->path);
        break;
    case PLAN_WRITE:
    case PLAN_PRIVATE:
        add(profile, "allow " READING " file-write*", "subpath", rule->path);
        break;
    case PLAN_HIDDEN:
    case PLAN_MASKED:
        add(profile, "deny " READING " file-write*", "subpath", rule->path);
        break;
    case PLAN_COPIED:
    case PLAN_PROTECTED:
    case PLAN_WATCHED:
        add(profile, "deny file-write*", "subpath", rule->path);
        break;
    case PLAN_LINK:
        add(profile, "allow file-read-metadata", "literal", rule->path);
        break;
    case PLAN_SOCKET:
        add(profile, "allow network-outbound file-read-metadata", "literal", rule->path);
        break;
    case PLAN_DEVICE:
    case PLAN_PINNED:
    case PLAN_DEVICES:
    case PLAN_PROCESSES:
        break;
    }
}

static bool is_reachable(const struct plan_rule *rule)
{
    return rule->access == PLAN_READ || rule->access == PLAN_WRITE ||
           rule->access == PLAN_PRIVATE || rule->access == PLAN_LINK ||
           rule->access == PLAN_SUPPLIED;
}

/* Rules go by path, so renaming a directory above one would take its files out of it. */
static void pin_ancestors(struct profile *profile, const struct plan_rules *rules)
{
    for (size_t i = 0; i < rules->count; i++) {
        const struct plan_rule *rule = &rules->items[i];
        add(profile, "deny file-write-unlink", "path-ancestors", rule->path);
        add(profile, "deny file-write-unlink", "literal", rule->path);
    }
}

static void add_paths(struct profile *profile, const struct plan *plan)
{
    for (size_t i = 0; i < plan->paths.count; i++) {
        const struct plan_rule *rule = &plan->paths.items[i];
        add_rule(profile, rule);
        if (rule->access == PLAN_PRIVATE ||
            (rule->access == PLAN_WRITE && text_equal(rule->path, plan->host->project)))
            allow_sockets(profile, rule->path);
    }
    for (size_t i = 0; i < plan->controls.count; i++)
        add_rule(profile, &plan->controls.items[i]);
    /* These come after the denials, since git and realpath look at every directory on the way. */
    for (size_t i = 0; i < plan->paths.count; i++) {
        if (is_reachable(&plan->paths.items[i]))
            add(profile, "allow file-read-metadata", "path-ancestors", plan->paths.items[i].path);
    }
}

static void add_network(struct profile *profile, const struct policy *policy)
{
    if (policy->network) {
        buffer_add_text(&profile->text, network);
        allow_each(profile, "mach-lookup", "global-name", network_services);
    } else if (policy->localhost) {
        buffer_add_text(&profile->text, localhost);
    }
}

void profile_build(struct profile *profile, const struct plan *plan, const char *supervisor)
{
    buffer_format(&profile->text, "%s%s", opening, devices);
    allow_each(profile, "file-read-metadata", "literal", ways_to_devices);
    allow_each(profile, USING_A_DEVICE, "literal", device_files);
    allow_each(profile, "sysctl-read", "sysctl-name", kernel_values);
    allow_each(profile, "sysctl-read", "sysctl-name-prefix", kernel_prefixes);
    allow_each(profile, "mach-lookup", "global-name", services);
    add_network(profile, &plan->policy);
    if (plan->host->terminal)
        add(profile, "allow " USING_A_DEVICE, "literal", plan->host->terminal);
    add_paths(profile, plan);
    add(profile, "allow " READING, "literal", supervisor);
    pin_ancestors(profile, &plan->paths);
    pin_ancestors(profile, &plan->controls);
}

void profile_release(struct profile *profile)
{
    buffer_release(&profile->text);
    strings_release(&profile->parameters);
}
