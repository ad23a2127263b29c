#include "config/claude_personal.h"

#include "base/directory.h"
#include "base/path.h"
#include "base/text.h"
#include "config/claude_settings.h"

enum {
    NOTICE_VERSION = 1
};

/* The file is right for Claude Code, so the user has nothing to mend and is not told again. */
static bool is_news(const struct host *host, const char *notice)
{
    AUTO_FREE char *path = path_join(host->state, "claude-notice.json");
    AUTO_JSON json_t *past = json_load_versioned(path, NOTICE_VERSION, NULL);
    AUTO_JSON json_t *record =
        json_pack("{siso}", "version", NOTICE_VERSION, "notice", json_text(notice));
    if (json_equal(past, record))
        return false;
    if (directory_make_private(host->state, NULL))
        json_save_private(record, path, NULL);
    return true;
}

bool claude_personal_apply(const struct host *host, struct settings *settings,
                           struct strings *notices, struct error *error)
{
    AUTO(claude_settings) claude = {0};
    AUTO(strings) unshown = {0};
    AUTO_FREE char *folder = path_join(host->home, ".claude");
    if (!file_is_directory(folder))
        return true;
    claude_settings_add_personal(&claude, host->home, notices ? notices : &unshown);
    if (notices && claude.unused.count && is_news(host, claude.unused.items[0]))
        strings_format(notices, "Not used: %s. Only its deny and ask rules count.",
                       claude.unused.items[0]);
    return !claude.translation || settings_apply(settings, claude.translation, &unshown, error);
}
