#include "tui/app/secrets_notice.h"

#include <fcntl.h>
#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "base/route.h"
#include "base/shell_words.h"
#include "base/text.h"
#include "sandbox/project.h"
#include "sandbox/project_record.h"
#include "sandbox/secret_names.h"
#include "sandbox/traits.h"
#include "worktree/scan.h"

#define MARK_FILE "secrets-sought-1"

enum {
    /* The search delays the launch, so it gives up in a huge project. */
    MAX_ENTRIES = 100000,
    /* Beyond this, the command has patterns in the place of paths. */
    MAX_NAMED = 8,
    MAX_LISTED = 3,
};

/* Returns true for only one launch in the project. */
static bool claim_search(const struct host *host)
{
    AUTO_CLOSE int folder = project_record_hold(host);
    AUTO_CLOSE int mark =
        folder < 0 ? -1 : openat(folder, MARK_FILE, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return mark >= 0;
}

/* People also call a virtual environment .env. */
static bool is_environment(const struct host *host, const char *path)
{
    AUTO_FREE char *marker = xformat("%s/%s/pyvenv.cfg", host->project, path);
    return file_mode(marker) != 0;
}

static void find_secrets(const struct host *host, const struct strings *hide, struct strings *paths)
{
    AUTO(manifest) tree = {0};
    scan_tree(&(struct scan){host, host->project, .limit = MAX_ENTRIES}, &tree, NULL);
    for (size_t i = 0; i < tree.count; i++) {
        const char *path = tree.entries[i].path;
        if (tree.entries[i].mode || !secret_file_pattern(path_name(path)))
            continue;
        AUTO_FREE char *absolute = path_join(host->project, path);
        AUTO_FREE char *real = route_real_path(absolute);
        const char *relative = real ? path_below(real, host->project) : NULL;
        if (!text_is_empty(relative) && !scan_is_hidden(host, hide, relative) &&
            !scan_is_hidden(host, hide, path) && !is_environment(host, path))
            strings_add(paths, path);
    }
}

/* A path is named only if it reads the same on a terminal, to a shell and to sandbox_hide. */
static char *choose_entry(const char *path, bool may_name)
{
    if (may_name && !path[strspn(path, SHELL_NAME_CHARACTERS "./-")])
        return xstrdup(path);
    const char *pattern = secret_file_pattern(path_name(path));
    return xformat("%s%s", strchr(pattern, '*') ? "" : "**/", pattern);
}

void secrets_notice_add(struct config *config)
{
    const struct host *host = &config->host;
    const struct policy *policy = &config->settings.policy;
    AUTO(strings) paths = {0};
    AUTO(strings) entries = {0};
    if (policy->mode == SANDBOX_OFF || !traits_can_hide(policy) ||
        traits_of(policy).has_own_files || !host_check_project(host, NULL) || !claim_search(host))
        return;
    find_secrets(host, &policy->hide, &paths);
    if (!paths.count)
        return;
    for (size_t i = 0; i < paths.count; i++) {
        AUTO_FREE char *entry = choose_entry(paths.items[i], paths.count <= MAX_NAMED);
        strings_add_once(&entries, entry);
    }
    AUTO_FREE char *listed = strings_summary(&entries, MAX_LISTED);
    AUTO_FREE char *words = strings_join(&entries, " ");
    strings_format(&config->notices,
                   "Commands can read ignored files that look like secrets (%s). To hide them: "
                   "/sandbox hide %s save",
                   listed, words);
}
