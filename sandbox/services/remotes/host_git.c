#include "sandbox/services/remotes/host_git.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/sha256.h"
#include "base/text.h"
#include "base/variables.h"
#include "sandbox/planning/cleaning.h"
#include "sandbox/unconfined.h"

/* The number is the version of the directory's layout. */
#define REPOSITORIES "remotes-1"
#define SCRATCH_PREFIX "call-"

void host_git_set(struct host_git *git, const char *key, const char *value)
{
    strings_format(&git->variables, "GIT_CONFIG_KEY_%zu=%s", git->setting_count, key);
    strings_format(&git->variables, "GIT_CONFIG_VALUE_%zu=%s", git->setting_count, value);
    AUTO_FREE char *count = xformat("%zu", ++git->setting_count);
    variables_set(&git->variables, "GIT_CONFIG_COUNT", count);
}

/* The user's setting may name a script that a command has changed since. */
static bool check_program(const struct service_call *call, const struct git_setting *setting,
                          struct error *error)
{
    const char *line = setting->value;
    bool is_helper = glob_match_text("credential.*helper", setting->key);
    if (is_helper ? !*line || !strchr("!/", *line)
                  : !text_in(setting->key, GIT_ARGUMENTS("core.sshcommand", "core.askpass")))
        return true;
    AUTO(strings) argv = {0};
    AUTO(unconfined) start = {0};
    strings_add_each(&argv, "/bin/sh", "-c", line + (*line == '!'), NULL);
    const struct unconfined_spec spec = {call->host, call->policy, UNCONFINED_SETTING,
                                         strings_vector(&argv), .directory = "/"};
    return unconfined_prepare(&start, &spec, error) ||
           error_wrap(error, "git's %s", is_helper ? "credential helper" : setting->key);
}

static void pass_on(struct host_git *git, const struct git_setting *setting)
{
    const char *name = git->access->remote->name;
    AUTO_FREE char *proxy_key = name ? xformat("remote.%s.proxy", name) : NULL;
    AUTO(strings) connecting = {0};
    patterns_expand(&connecting, "core.{sshcommand,askpass} ssh.variant {http,credential,url}.*");
    if (glob_match_any(&connecting, setting->key))
        host_git_set(git, setting->key, setting->value);
    else if (text_equal(setting->key, proxy_key))
        host_git_set(git, "remote." HOST_GIT_REMOTE ".proxy", setting->value);
}

static bool never_holds(const void *data, const char *condition, const char *origin)
{
    (void)data;
    (void)condition;
    (void)origin;
    return false;
}

/* Git reads the user's files itself, but not those that they include for the project's sake. */
static bool add_users_settings(struct host_git *git, struct error *error)
{
    const struct remote_access *access = git->access;
    const struct host_config *config = &access->list.config;
    AUTO(git_config) anywhere = {config->host->home, .condition = never_holds};
    git_config_read_user(&anywhere, config->host);
    for (size_t i = 0; i < config->user.count; i++) {
        const struct git_setting *setting = &config->user.settings[i];
        if (!check_program(access->call, setting, error))
            return false;
        if (!strings_contain(&anywhere.files, setting->origin))
            pass_on(git, setting);
    }
    for (size_t i = 0; access->trusts_repository && i < config->local.count; i++) {
        const struct git_setting *setting = &config->local.settings[i];
        if (!remote_list_obeys(&access->list, setting))
            continue;
        if (!check_program(access->call, setting, error))
            return false;
        pass_on(git, setting);
    }
    return true;
}

static void add_own_settings(struct host_git *git)
{
    AUTO_FREE char *hooks = path_join(git->scratch, "hooks");
    host_git_set(git, "remote." HOST_GIT_REMOTE ".url", git->access->remote->url);
    host_git_set(git, "core.hooksPath", hooks);
    host_git_set(git, "protocol.version", "2");
    host_git_set(git, "gc.autoDetach", "false");
    host_git_set(git, "maintenance.autoDetach", "false");
    strings_format(&git->variables, "GIT_DIR=%s", git->repository);
    strings_add_each(&git->variables, "GIT_TERMINAL_PROMPT=0", "GIT_NO_REPLACE_OBJECTS=1",
                     "GIT_ALLOW_PROTOCOL=ssh:http:https", NULL);
}

static void remove_leftovers(int repository)
{
    AUTO(strings) names = {0};
    directory_list(repository, ".", &names);
    for (size_t i = 0; i < names.count; i++) {
        AUTO_CLOSE int lock = text_after(names.items[i], SCRATCH_PREFIX)
                                  ? directory_lock(repository, names.items[i])
                                  : -1;
        if (lock >= 0)
            directory_remove_tree(repository, names.items[i]);
    }
}

static bool make_scratch(struct host_git *git, struct error *error)
{
    AUTO_FREE char *calls = path_join(git->repository, "calls");
    AUTO_CLOSE int parent = directory_await_lock(calls, error);
    if (parent < 0)
        return false;
    remove_leftovers(parent);
    AUTO_FREE char *name = NULL;
    git->scratch_lock = directory_claim(parent, SCRATCH_PREFIX, &name);
    if (git->scratch_lock < 0)
        return error_system(error, "cannot make a directory in %s", calls);
    git->scratch = path_join(calls, name);
    return true;
}

static bool make_repository(const struct host_git *git, struct error *error)
{
    /* Git makes this last. */
    AUTO_FREE char *last_part = path_join(git->repository, "objects/info");
    if (file_mode(last_part))
        return true;
    AUTO_CLOSE int lock = directory_await_lock(git->repository, error);
    AUTO(host_program) program = {0};
    const char *format = git->uses_sha256 ? "--object-format=sha256" : "--object-format=sha1";
    return lock >= 0 && host_git_run(git, &program,
                                     GIT_ARGUMENTS("init", "--bare", "--template=", format), error);
}

bool host_git_open(struct host_git *git, const struct remote_access *access, struct error *error)
{
    const struct host *host = access->call->host;
    const char *url = access->remote->shown_url;
    const char *count = variables_get(&host->environment, "GIT_CONFIG_COUNT");
    *git = (struct host_git){access, .setting_count = count ? strtoul(count, NULL, 10) : 0};
    git->uses_sha256 = git_config_hash_size(&access->list.config.local) == GIT_SHA256_SIZE;
    AUTO_FREE char *place = host_project_state(host, REPOSITORIES);
    AUTO_FREE char *hash = sha256_hex(url, strlen(url));
    git->repository = xformat("%s/%.16s%s.git", place, hash, git->uses_sha256 ? "-sha256" : "");
    if (!make_scratch(git, error) || !add_users_settings(git, error))
        return false;
    add_own_settings(git);
    return make_repository(git, error);
}

bool host_git_start(const struct host_git *git, struct host_program *program,
                    const char *const *arguments, struct error *error)
{
    AUTO(strings) argv = {0};
    strings_add(&argv, "git");
    for (; *arguments; arguments++)
        strings_add(&argv, *arguments);
    const struct host_program_spec spec = {UNCONFINED_TOOL, strings_vector(&argv), git->scratch,
                                           &git->variables,
                                           .answer_limit_ms = git->answer_limit_ms};
    return host_program_start(program, git->access->call, &spec, error);
}

bool host_git_run(const struct host_git *git, struct host_program *program,
                  const char *const *arguments, struct error *error)
{
    return host_git_start(git, program, arguments, error) &&
           host_program_finish(program, -1, -1, error);
}

/* A git that was killed leaves its locks. With dgc's own lock held, no other can be at work. */
static void remove_stale_locks(int parent, const char *name)
{
    AUTO(strings) names = {0};
    AUTO(strings) folders = {0};
    AUTO_CLOSE int directory = directory_open_below(parent, name);
    directory_list_kinds(directory, ".", &names, &folders);
    for (size_t i = 0; i < names.count; i++) {
        if (text_ends_with(names.items[i], ".lock"))
            unlinkat(directory, names.items[i], 0);
    }
    for (size_t i = 0; i < folders.count; i++) {
        if (!text_equal(folders.items[i], "calls"))
            remove_stale_locks(directory, folders.items[i]);
    }
}

bool host_git_update(const struct host_git *git, bool with_head, struct error *error)
{
    static const char all_refs[] = "+refs/*:" HOST_GIT_REFS "refs/*";
    static const char head[] = "+HEAD:" HOST_GIT_REFS "HEAD";
    AUTO_CLOSE int lock = directory_await_lock(git->repository, error);
    if (lock < 0)
        return false;
    AUTO_FREE char *folder = path_parent(git->repository);
    AUTO_CLOSE int parent = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    remove_stale_locks(parent, path_name(git->repository));
    AUTO(host_program) program = {0};
    /* Progress shows that it is alive. The refs left out are a forge's own, and can be very many.
     */
    return host_git_run(
        git, &program,
        GIT_ARGUMENTS("fetch", "--progress", "--prune", "--no-tags", "--no-recurse-submodules",
                      "--no-write-fetch-head", HOST_GIT_REMOTE, all_refs, "^refs/pull/*",
                      "^refs/merge-requests/*", "^refs/changes/*", with_head ? head : NULL),
        error);
}

void host_git_release(struct host_git *git)
{
    if (git->scratch) {
        directory_remove_tree(AT_FDCWD, git->scratch);
        fd_close(&git->scratch_lock);
    }
    free_pointer(&git->scratch);
    free_pointer(&git->repository);
    strings_release(&git->variables);
}
