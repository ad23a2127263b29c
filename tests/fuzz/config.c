/* Configuration, dgc's own and that of other programs. The first byte says whose. */
#include "sandbox/git/config.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "config/settings.h"
#include "sandbox/git/index.h"
#include "sandbox/git/values.h"
#include "sandbox/planning/cleaning.h"
#include "tests/fuzz/support/fuzz.h"

#include <errno.h>

#define GIT_DIRECTORY "/made-up"

/* What the only two files hold. */
static struct input stored;

bool __wrap_file_read(const char *path, size_t limit, struct buffer *out, struct error *error)
{
    (void)limit;
    errno = ENOENT;
    if (!text_equal(path, GIT_DIRECTORY "/config") && !text_equal(path, GIT_DIRECTORY "/index"))
        return error_system(error, "cannot read %s", path);
    buffer_add(out, stored.bytes, stored.length);
    return true;
}

static void check_settings(json_t *root)
{
    AUTO(settings) settings = {0};
    AUTO(strings) warnings = {0};
    AUTO(error) error = {0};
    settings_set_defaults(&settings);
    if (!settings_apply(&settings, root, &warnings, &error)) {
        REQUIRE(error.message);
        return;
    }
    REQUIRE(settings.policy.mode != SANDBOX_OFF || json_object_get(root, "sandbox"));
    REQUIRE(!settings.policy.network || json_object_get(root, "sandbox_network"));
    REQUIRE(settings.context_size >= 256 && settings.bash_timeout >= 0);
    REQUIRE(settings.subagent.max_parallel >= 1 && settings.mode < MODE_COUNT);
    AUTO(policy) copy = {0};
    policy_copy(&copy, &settings.policy);
    REQUIRE(policy_equal(&copy, &settings.policy));
}

/* The clean-up leaves strict JSON as it is. */
static void check_document(void)
{
    AUTO(document) document = {0};
    AUTO(error) error = {0};
    AUTO_JSON json_t *strict =
        json_loadb(stored.bytes, stored.length, JSON_REJECT_DUPLICATES, NULL);
    if (!document_read(&document, GIT_DIRECTORY, "config", &error)) {
        REQUIRE(text_after(error.message, document.path));
        REQUIRE(!json_is_object(strict) || strstr(error.message, "nested deeper"));
        return;
    }
    REQUIRE(!strict || (json_equal(strict, document.root) && !document.has_comments));
    check_settings(document.root);
}

/* Whatever a command wrote, merging its keys keeps the host's others or is refused. */
static void check_git_merge(void)
{
    const struct buffer inside = {.data = (char *)stored.bytes, .length = stored.length};
    AUTO_JSON json_t *changes = git_values_parse(&inside);
    AUTO(buffer) host = {0};
    buffer_add_text(&host, "[user]\n\tname = a # b\n[kept \"one\"]\n\tkey = 1\n");
    json_object_del(changes, "kept.one.key");
    git_values_apply(changes, &host, NULL);
    AUTO_JSON json_t *merged = git_values_parse(&host);
    REQUIRE(text_equal(git_values_last(merged, "kept.one.key"), "1"));
    AUTO(buffer) edited = {0};
    buffer_add(&edited, buffer_text(&inside), inside.length);
    git_values_apply(merged, &edited, NULL);
}

/* A value that dgc writes for git stays that one value. */
static void check_git_config(const char *text)
{
    AUTO(git_config) config = {.home = "/home"};
    AUTO(error) error = {0};
    REQUIRE(git_config_read(&config, GIT_DIRECTORY "/config", &error) || error.message);

    check_git_merge();

    AUTO(git_config) again = {.home = "/home"};
    AUTO(buffer) written = {0};
    git_config_add_text(&written, "user.name", text);
    stored = (struct input){written.data, written.length};
    REQUIRE(git_config_read(&again, GIT_DIRECTORY "/config", NULL));
    stored = (struct input){0};
    REQUIRE(again.count == 1 && text_equal(again.settings[0].value, text));
}

static void check_git_index(size_t hash_size)
{
    AUTO(git_links) links = {0};
    bool is_read = git_index_find_links(GIT_DIRECTORY, hash_size, &links) == GIT_INDEX_READ;
    git_index_tracks(GIT_DIRECTORY, hash_size, links.paths.count ? links.paths.items[0] : "a");
    for (size_t i = 0; is_read && i < links.gitlinks.count; i++)
        REQUIRE(path_is_plain(links.gitlinks.items[i]));
}

static void check_cleaning(const char *text, enum settings_format format)
{
    AUTO(cleaned) nothing = {0};
    AUTO(cleaned) cleaned = {0};
    cleaned_build(&nothing, text, format, NULL);
    cleaned_build(&cleaned, text, format, "registry global.index-url tools.* mirrors.mirror.url");
    REQUIRE(!nothing.text.length);
    REQUIRE(!strstr(buffer_text(&cleaned.text), "://user:secret@"));
}

void fuzz(struct input input)
{
    unsigned kind = input_byte(&input);
    stored = input;
    AUTO_FREE char *text = input_text(&input, '\0');
    if (kind == 'g')
        check_git_config(text);
    else if (kind == 'i' || kind == 'I')
        check_git_index(kind == 'i' ? GIT_SHA1_SIZE : GIT_SHA256_SIZE);
    else if (kind >= '0' && kind <= '0' + SETTINGS_XML)
        check_cleaning(text, (enum settings_format)(kind - '0'));
    else
        check_document();
}
