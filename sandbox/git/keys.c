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

static bool is_switch(const char *value)
{
    bool meaning = false;
    return text_to_switch(value, &meaning);
}

static bool is_zero(const char *value)
{
    return text_equal(value, "0");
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

/* The first row decides whose pattern fits, and whose check or list of words takes the value. */
static const struct {
    const char *patterns;
    enum git_key_kind kind;
    bool (*accepts)(const char *value);
    const char *words;
} rows[] = {
    {"core.repositoryformatversion core.filemode core.bare core.logallrefupdates core.symlinks "
     "core.ignorecase core.precomposeunicode core.sharedrepository extensions.objectformat "
     "extensions.worktreeconfig extensions.relativeworktrees receive.denynonfastforwards",
     GIT_KEY_FORMAT, is_word, ""},
    {"extensions.refstorage", GIT_KEY_FORMAT, NULL, "files reftable"},
    {"user.name user.email branch.*.description", GIT_KEY_PREFERENCE, is_text, ""},
    {"core.quotepath core.longpaths core.sparsecheckout core.sparsecheckoutcone core.splitindex "
     "core.untrackedcache index.sparse fetch.prune push.autosetupremote rebase.autostash "
     "rebase.autosquash rerere.enabled diff.renames advice.*",
     GIT_KEY_PREFERENCE, is_switch, ""},
    {"core.autocrlf", GIT_KEY_PREFERENCE, is_switch, "input"},
    {"core.safecrlf", GIT_KEY_PREFERENCE, is_switch, "warn"},
    {"core.eol", GIT_KEY_PREFERENCE, NULL, "lf crlf native"},
    {"pull.rebase branch.*.rebase", GIT_KEY_PREFERENCE, is_switch, "merges interactive"},
    {"pull.ff merge.ff", GIT_KEY_PREFERENCE, is_switch, "only"},
    {"merge.conflictstyle", GIT_KEY_PREFERENCE, NULL, "merge diff3 zdiff3"},
    {"diff.algorithm", GIT_KEY_PREFERENCE, NULL, "default myers minimal patience histogram"},
    {"color.ui", GIT_KEY_PREFERENCE, is_switch, "auto always never"},
    {"lfs.repositoryformatversion", GIT_KEY_PREFERENCE, is_zero, ""},
    {"lfs.*.access", GIT_KEY_PREFERENCE, NULL, "basic none"},
    {"init.defaultbranch", GIT_KEY_PREFERENCE, is_reference, ""},
    {"core.abbrev core.untrackedcache index.version diff.renames push.default commit.gpgsign "
     "tag.gpgsign gc.auto maintenance.auto lfs.*.access lfs.*.locksverify",
     GIT_KEY_INERT, is_word, ""},
    {"branch.*.remote branch.*.pushremote remote.pushdefault", GIT_KEY_REMOTE, is_remote_name, ""},
    {"branch.*.merge remote.*.fetch submodule.*.branch submodule.active", GIT_KEY_REMOTE,
     is_reference, ""},
    {"remote.*.prune submodule.*.active", GIT_KEY_REMOTE, is_switch, ""},
    {"remote.*.tagopt", GIT_KEY_REMOTE, NULL, "--tags --no-tags"},
    {"submodule.*.update", GIT_KEY_REMOTE, NULL, "checkout rebase merge none"},
    {"remote.*.url remote.*.pushurl submodule.*.url", GIT_KEY_REMOTE, is_network_url, ""},
    {"remote.*.url remote.*.pushurl submodule.*.url", GIT_KEY_LOCAL_URL, is_local_url, ""},
    {"remote.*.promisor remote.*.partialclonefilter", GIT_KEY_PROMISOR, is_reference, ""},
};

static bool matches_any(const char *patterns, const char *text)
{
    AUTO_FREE char *list = xstrdup(patterns);
    for (char *rest = list; rest && *rest;) {
        if (glob_match_text(strsep(&rest, " "), text))
            return true;
    }
    return false;
}

enum git_key_kind git_key_classify(const char *key, const char *value)
{
    const char *remote = text_after(key, "remote.");
    if (!git_key_is_well_formed(key) || !is_text(key) || !is_text(value) ||
        (remote && !is_remote_name(remote)))
        return GIT_KEY_UNLISTED;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        bool takes_value =
            (rows[i].accepts && rows[i].accepts(value)) || matches_any(rows[i].words, value);
        if (takes_value && matches_any(rows[i].patterns, key))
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
