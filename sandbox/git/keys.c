#include "sandbox/git/keys.h"

#include <string.h>

#include "base/glob.h"
#include "base/text.h"

#define LETTERS_AND_DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

enum {
    MAX_LENGTH = 1024
};

static bool is_text(const char *text)
{
    for (const char *at = text; *at; at++) {
        if ((unsigned char)*at < ' ' || *at == 0x7F)
            return false;
    }
    return strlen(text) <= MAX_LENGTH;
}

/* A word is a switch, a number or one of a key's choices. Git itself refuses a wrong one. */
static bool is_word(const char *value)
{
    return !value[strspn(value, LETTERS_AND_DIGITS "-:,")];
}

/* Git takes a name with a slash or a colon for a URL. */
static bool is_remote_name(const char *value)
{
    return *value && *value != '-' && !strpbrk(value, "/:");
}

static bool is_reference(const char *value)
{
    return *value != '-' && !strstr(value, "..") && !strpbrk(value, " \\");
}

static bool is_update_mode(const char *value)
{
    static const char *const modes[] = {"checkout", "rebase", "merge", "none", NULL};
    return text_in(value, modes);
}

static bool is_ref_format(const char *value)
{
    return text_equal(value, "files") || text_equal(value, "reftable");
}

static bool is_local_url(const char *value)
{
    return text_after(value, "file://") || (*value != '-' && value[strcspn(value, ":/")] != ':');
}

/* Another scheme, or `NAME::`, starts a helper, and ssh would read a leading dash as an option. */
static bool is_network_url(const char *value)
{
    static const char *const schemes[] = {"https://", "http://", "ssh://", "git://"};
    const char *place = strstr(value, "://") || is_local_url(value) ? NULL : value;
    for (size_t i = 0; !place && i < COUNT_OF(schemes); i++)
        place = text_after(value, schemes[i]);
    if (!place || text_holds_any(place, (const char *const[]){"::", "@-", ":-", NULL}))
        return false;
    return *place && strchr(LETTERS_AND_DIGITS, *place) &&
           !place[strspn(place, LETTERS_AND_DIGITS "-._~@:/+%")];
}

/* The first row whose pattern and check both fit decides. */
static const struct {
    const char *patterns;
    bool (*accepts)(const char *value);
    enum git_key_kind kind;
} rows[] = {
    {"core.repositoryformatversion core.filemode core.bare core.logallrefupdates core.symlinks "
     "core.ignorecase core.precomposeunicode core.sharedrepository extensions.objectformat "
     "extensions.worktreeconfig extensions.relativeworktrees receive.denynonfastforwards",
     is_word, GIT_KEY_FORMAT},
    {"extensions.refstorage", is_ref_format, GIT_KEY_FORMAT},
    {"user.name user.email branch.*.description", is_text, GIT_KEY_PREFERENCE},
    {"core.autocrlf core.eol core.safecrlf core.quotepath core.longpaths core.abbrev "
     "core.sparsecheckout core.sparsecheckoutcone core.splitindex core.untrackedcache index.sparse "
     "index.version pull.rebase pull.ff merge.ff merge.conflictstyle fetch.prune push.default "
     "push.autosetupremote rebase.autostash rebase.autosquash rerere.enabled diff.renames "
     "diff.algorithm commit.gpgsign tag.gpgsign gc.auto maintenance.auto color.ui advice.* "
     "branch.*.rebase lfs.repositoryformatversion lfs.*.access lfs.*.locksverify",
     is_word, GIT_KEY_PREFERENCE},
    {"init.defaultbranch", is_reference, GIT_KEY_PREFERENCE},
    {"branch.*.remote branch.*.pushremote remote.pushdefault", is_remote_name, GIT_KEY_REMOTE},
    {"branch.*.merge remote.*.fetch submodule.*.branch submodule.active", is_reference,
     GIT_KEY_REMOTE},
    {"remote.*.tagopt remote.*.prune submodule.*.active", is_word, GIT_KEY_REMOTE},
    {"submodule.*.update", is_update_mode, GIT_KEY_REMOTE},
    {"remote.*.url remote.*.pushurl submodule.*.url", is_network_url, GIT_KEY_REMOTE},
    {"remote.*.url remote.*.pushurl submodule.*.url", is_local_url, GIT_KEY_LOCAL_URL},
    {"remote.*.promisor remote.*.partialclonefilter", is_reference, GIT_KEY_PROMISOR},
};

static bool matches_any(const char *patterns, const char *key)
{
    AUTO(strings) list = {0};
    strings_split(&list, patterns, " ");
    for (size_t i = 0; i < list.count; i++) {
        if (glob_match_text(list.items[i], key))
            return true;
    }
    return false;
}

enum git_key_kind git_key_classify(const char *key, const char *value)
{
    const char *remote = text_after(key, "remote.");
    if (!is_text(key) || !is_text(value) || (remote && !is_remote_name(remote)))
        return GIT_KEY_UNLISTED;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if (rows[i].accepts(value) && matches_any(rows[i].patterns, key))
            return rows[i].kind;
    }
    return GIT_KEY_UNLISTED;
}

/* Without a URL git takes the remote's name for a path, and obeys the repository there. */
static bool has_only_network_urls(const struct git_config *config, const char *remote_key)
{
    AUTO_FREE char *key =
        xformat("%.*s.url", (int)(strrchr(remote_key, '.') - remote_key), remote_key);
    for (size_t i = 0; i < config->count; i++) {
        const struct git_setting *setting = &config->settings[i];
        if (text_equal(setting->key, key) &&
            git_key_classify(key, setting->value) != GIT_KEY_REMOTE)
            return false;
    }
    return git_config_find(config, key) != NULL;
}

bool git_key_is_harmless(const struct git_config *config, const struct git_setting *setting)
{
    enum git_key_kind kind = git_key_classify(setting->key, setting->value);
    return kind == GIT_KEY_PROMISOR ? has_only_network_urls(config, setting->key)
                                    : kind != GIT_KEY_UNLISTED;
}
