#include "sandbox/backends/bwrap/diagnosis.h"

#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/supervisor/client.h"

static char *read_fact(const char *root, const char *path)
{
    AUTO_FREE char *full = path_join(root, path + 1);
    char *content = file_read_trimmed(full);
    return content ? content : xstrdup("");
}

static bool fact_is(const char *root, const char *path, const char *value)
{
    AUTO_FREE char *content = read_fact(root, path);
    return text_equal(content, value);
}

static bool exists(const char *root, const char *path)
{
    AUTO_FREE char *full = path_join(root, path + 1);
    return file_mode(full) != 0;
}

/* WSL1's release ends in "-Microsoft", while WSL2 spells that word in lower case. */
static bool is_wsl1(const char *root)
{
    AUTO_FREE char *release = read_fact(root, "/proc/sys/kernel/osrelease");
    return text_ends_with(release, "-Microsoft");
}

static bool is_container(const char *root)
{
    return exists(root, "/.dockerenv") || exists(root, "/run/.containerenv") ||
           exists(root, "/run/systemd/container") || exists(root, "/run/secrets/kubernetes.io");
}

/* A machine's traits explain only a failure that is about permission or namespaces. */
static bool is_refusal(const char *log)
{
    static const char *const signs[] = {
        "namespace",    "uid map",    "gid map", "setgroups", "Operation not permitted",
        "make / slave", "pivot_root", NULL};
    return text_holds_any(log, signs);
}

static const char wsl1_advice[] = "this is WSL1, which has no Linux namespaces.\n"
                                  "Fix: in Windows, run `wsl --set-version DISTRIBUTION 2`.";

static const char *refusal_advice(const char *root, uid_t user, const char *log)
{
    if (exists(root, CLIENT_PROGRAM))
        return "dgc is running inside a dgc sandbox, which allows no nested one.\n"
               "Fix: start it from outside.";
    if (fact_is(root, "/proc/sys/user/max_user_namespaces", "0") || strstr(log, "ENOSPC"))
        return "user namespaces are turned off, or their limit is used up.\n"
               "Fix: run `sudo sysctl user.max_user_namespaces=15000`, and keep it in "
               "/etc/sysctl.d.";
    if (user != 0 && fact_is(root, "/proc/sys/kernel/unprivileged_userns_clone", "0"))
        return "user namespaces are turned off for ordinary users.\n"
               "Fix: run `sudo sysctl kernel.unprivileged_userns_clone=1`, and keep it in "
               "/etc/sysctl.d.";
    if (is_container(root))
        return "dgc is in a container that does not allow the namespaces.\n"
               "Fix: start the container with `--security-opt seccomp=unconfined --security-opt "
               "apparmor=unconfined --security-opt systempaths=unconfined`, or run dgc outside it.";
    if (user != 0 && fact_is(root, "/proc/sys/kernel/apparmor_restrict_unprivileged_userns", "1"))
        return "AppArmor restricts user namespaces, as on Ubuntu 23.10 and later.\n"
               "Fix: put `abi <abi/4.0>, profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, "
               "}` "
               "in /etc/apparmor.d/bwrap, then run `sudo apparmor_parser -r "
               "/etc/apparmor.d/bwrap`.";
    return "the kernel refused to make the namespaces.\n"
           "Fix: use a kernel with CONFIG_USER_NS, outside any chroot or seccomp filter.";
}

static const char *advice(const char *root, uid_t user, const char *log)
{
    if (is_wsl1(root))
        return wsl1_advice;
    if (is_refusal(log))
        return refusal_advice(root, user, log);
    if (strstr(log, "Unknown option"))
        return "this bubblewrap is too old.\nFix: install version 0.6 or later.";
    return "bubblewrap ended before the sandbox answered.\n"
           "Fix: see to what it says below, and check sandbox_bwrap_path if you set it.";
}

void diagnose_launch(const char *root, uid_t user, const char *log, struct error *error)
{
    error_set(error, "%s\nbubblewrap said: %s", advice(root, user, log), *log ? log : "nothing");
}

void diagnose_missing(const char *root, struct error *error)
{
    if (is_wsl1(root)) {
        error_set(error, "%s", wsl1_advice);
        return;
    }
    error_set(error, "bubblewrap (bwrap) is not installed.\n"
                     "Fix: install the package `bubblewrap` with apt, dnf or pacman, or set "
                     "sandbox_bwrap_path.");
}

/* Asking bubblewrap what it has would cost every launch; this costs only where it is old. */
bool diagnose_lacking(const char *log, unsigned *lacking)
{
    unsigned before = *lacking;
    /* Where /proc/sys is read-only, as in containers, the option is known but cannot work. */
    if (strstr(log, "--disable-userns") || strstr(log, "/proc/sys/user/max_user_namespaces:"))
        *lacking |= BWRAP_DISABLE_USERNS;
    if (strstr(log, "Unknown option") && strstr(log, "bind-fd"))
        *lacking |= BWRAP_BIND_FD;
    /* Overlays are unknown before 0.11, and refused when bubblewrap is set-user-ID, by old kernels
     * and on some file systems. Others, such as NFS, only cannot take an overlay's changes. */
    bool blames_disk = strstr(log, "/changes/") && !(before & BWRAP_OVERLAY_ON_DISK);
    if (strstr(log, "overlay"))
        *lacking |= blames_disk ? BWRAP_OVERLAY_ON_DISK : BWRAP_OVERLAY;
    bool host_changed_meanwhile = strstr(log, "Race condition") || strstr(log, "No such file");
    return *lacking != before || host_changed_meanwhile;
}

void diagnose_launch_here(const char *log, struct error *error)
{
    diagnose_launch("/", geteuid(), log, error);
}
