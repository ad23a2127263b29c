#include "sandbox/git/excludes.h"

#include "base/file.h"
#include "base/file_real.h"
#include "base/path.h"

#define EXCLUDES_KEY "core.excludesfile"

static bool read_through_links(const void *source, const char *path, size_t limit,
                               struct buffer *out)
{
    (void)source;
    return file_read(path, limit, out, NULL);
}

static bool read_real(const void *source, const char *path, size_t limit, struct buffer *out)
{
    (void)source;
    return file_read_real(path, limit, out, NULL);
}

/* Loads the file that `setting` names, relative to `base`, or git's default if it is NULL. */
static void load_configured(struct ignore *ignore, const struct host *host,
                            const struct git_setting *setting, const char *base)
{
    AUTO_FREE char *file =
        setting ? path_expand(setting->value, base, host->home) : git_user_file(host, "ignore");
    ignore_load_file(ignore, file, read_through_links, NULL);
}

void git_excludes_load(struct ignore *ignore, const struct host *host,
                       const struct git_config *user_config, const struct git_config *config,
                       const char *common_dir)
{
    const struct git_setting *setting = git_config_find(config, EXCLUDES_KEY);
    if (!setting)
        setting = git_config_find(user_config, EXCLUDES_KEY);
    load_configured(ignore, host, setting, ignore->directory);
    if (common_dir) {
        AUTO_FREE char *file = path_join(common_dir, "info/exclude");
        ignore_load_file(ignore, file, read_through_links, NULL);
    }
}

void git_excludes_load_project(struct ignore *ignore, const struct host *host)
{
    AUTO(git_config) user_config = {.home = host->home};
    git_config_read_user(&user_config, host);
    load_configured(ignore, host, git_config_find(&user_config, EXCLUDES_KEY), host->home);
    AUTO_FREE char *file = path_join(host->project, ".git/info/exclude");
    ignore_load_file(ignore, file, read_real, NULL);
}
