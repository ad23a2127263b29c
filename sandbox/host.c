#include "sandbox/host.h"

#include <pwd.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/route.h"
#include "base/sha256.h"
#include "base/text.h"
#include "base/variables.h"
#include "sandbox/git/layout.h"

/* Shorter keys are placeholders such as "lm-studio", which may well be part of PATH. */
enum {
    SHORTEST_REAL_KEY = 16
};

static bool is_shared_directory(const char *path)
{
    static const char *const shared[] = {
        "/tmp",         "/var",         "/var/tmp",         "/run", "/dev", "/dev/shm",
        "/private/tmp", "/private/var", "/private/var/tmp", NULL};
    return text_in(path, shared) || path_within(path, "/proc") || path_within(path, "/sys");
}

static bool find_home(struct host *host, struct error *error)
{
    const char *home = variables_get_filled(&host->environment, "HOME");
    const struct passwd *account = home ? NULL : getpwuid(host->user);
    if (account)
        home = account->pw_dir;
    if (!home || home[0] != '/')
        return error_set(error,
                         "cannot tell where the home directory is. Set HOME to its full path");
    host->home_as_given = path_tidy(home);
    host->home = route_locate(home);

    const char *other = variables_get_filled(&host->environment, "DGC_HOME");
    AUTO_FREE char *base = path_expand(other ? other : home, host->directory, host->home);
    host->state_as_given = path_join(base, ".dgc");
    host->state = route_locate(host->state_as_given);
    return true;
}

static bool marks_project(const struct host *host, const char *directory)
{
    AUTO_FREE char *git = path_join(directory, ".git");
    AUTO_FREE char *settings = path_join(directory, ".dgc");
    return file_mode(git) || (file_is_directory(settings) && !text_equal(settings, host->state));
}

/* A repository of dotfiles in the home, or a stranger's /tmp/.git, must not widen the project. */
static char *find_project(const struct host *host)
{
    AUTO_FREE char *candidate = xstrdup(host->directory);
    while (!path_within(host->home, candidate) && !is_shared_directory(candidate)) {
        if (marks_project(host, candidate))
            return take_text(&candidate);
        replace_text(&candidate, path_parent(candidate));
    }
    return xstrdup(host->directory);
}

bool host_discover(struct host *host, char *const *environment, const char *directory,
                   struct error *error)
{
    host->user = geteuid();
    for (; *environment; environment++) {
        if (strchr(*environment, '='))
            strings_add(&host->environment, *environment);
    }
    host->directory = route_real_path(directory);
    if (!host->directory)
        return error_system(error, "cannot find the working directory");
    if (!find_home(host, error))
        return false;
    host->project = find_project(host);
    /* Only now, before any command of this launch could have written the list. */
    git_find_alternates(host->project, &host->shared_paths);
    return true;
}

void host_copy(struct host *copy, const struct host *host)
{
    *copy = (struct host){
        .user = host->user,
        .home_as_given = xstrdup(host->home_as_given),
        .home = xstrdup(host->home),
        .state_as_given = xstrdup(host->state_as_given),
        .state = xstrdup(host->state),
        .directory = xstrdup(host->directory),
        .project = xstrdup(host->project),
        .parent = host->parent,
        .scratch = xstrdup(host->scratch),
    };
    strings_extend(&copy->environment, &host->environment);
    strings_extend(&copy->secret_names, &host->secret_names);
    strings_extend(&copy->shared_paths, &host->shared_paths);
}

char *host_project_directory(const struct host *host, const char *base)
{
    AUTO_FREE char *digest = sha256_hex(host->project, strlen(host->project));
    return xformat("%s/%.16s", base, digest);
}

char *host_project_state(const struct host *host, const char *kind)
{
    AUTO_FREE char *base = path_join(host->state, kind);
    return host_project_directory(host, base);
}

const char *host_temporary_directory(const struct host *host)
{
    const char *chosen = variables_get_filled(&host->environment, "TMPDIR");
    return chosen && chosen[0] == '/' ? chosen : "/tmp";
}

void host_withhold(struct host *host, const char *name)
{
    strings_add_once(&host->secret_names, name);
    variables_unset(&host->environment, name);
}

void host_withhold_value(struct host *host, const char *secret)
{
    /* A local server takes any word as its key, and that word may be the user's name. */
    static const char *const never_keys[] = {"USER", "LOGNAME", "HOME", "PATH", "TERM", NULL};
    AUTO(strings) holders = {0};
    for (size_t i = 0; *secret && i < host->environment.count; i++) {
        const char *entry = host->environment.items[i];
        AUTO_FREE char *name = variable_name(entry);
        bool holds = strlen(secret) >= SHORTEST_REAL_KEY
                         ? strstr(variable_value(entry), secret) != NULL
                         : text_equal(variable_value(entry), secret) && !text_in(name, never_keys);
        if (holds)
            strings_add(&holders, name);
    }
    for (size_t i = 0; i < holders.count; i++)
        host_withhold(host, holders.items[i]);
}

bool host_check_project(const struct host *host, struct error *error)
{
    const char *reason = NULL;
    if (text_equal(host->project, "/"))
        reason = "is the whole file system";
    else if (text_equal(host->project, host->home))
        reason = "is your home directory";
    else if (path_within(host->home, host->project))
        reason = "holds your home directory";
    else if (is_shared_directory(host->project))
        reason = "is shared with every other program";
    else if (text_equal(host->project, host->state))
        reason = "holds dgc's own settings";
    else
        return true;
    return error_set(error,
                     "the project would be %s, which %s, and commands could read and change all of "
                     "it.\nFix: start dgc in a project's own directory.",
                     host->project, reason);
}

void host_release(struct host *host)
{
    free_pointer(&host->home_as_given);
    free_pointer(&host->home);
    free_pointer(&host->state_as_given);
    free_pointer(&host->state);
    free_pointer(&host->directory);
    free_pointer(&host->project);
    strings_release(&host->environment);
    strings_release(&host->secret_names);
    strings_release(&host->shared_paths);
    free_pointer(&host->scratch);
    free_pointer(&host->terminal);
}
