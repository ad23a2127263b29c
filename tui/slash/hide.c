#include "tui/slash/hide.h"

#include "base/file.h"
#include "base/path.h"
#include "base/shell_lexer.h"
#include "base/text.h"
#include "config/hidden_sets.h"
#include "sandbox/hidden_files.h"
#include "sandbox/report/preview.h"

#define KEY "sandbox_hide"

/* The words may be quoted as for a shell, and nothing in them is expanded. */
static bool read_entries(const char *words, struct strings *entries, bool *saves)
{
    AUTO(shell_line) line = {0};
    /* The leading word keeps the first entry from being read as a keyword or an assignment. */
    AUTO_FREE char *command = xformat("hide %s", words);
    shell_lex(command, &line);
    if (line.doubt || line.count != 1 || line.commands[0].redirection_count)
        return false;
    const struct shell_word *word = line.commands[0].words;
    size_t count = line.commands[0].word_count;
    *saves = slash_is_save(word[count - 1].source);
    for (size_t i = 1; i < count - *saves; i++)
        strings_add(entries, word[i].text);
    return entries->count && !strings_contain(entries, "");
}

/* An entry that would leave the sandbox unavailable is not added. */
static bool try_entries(const struct config *config, const struct strings *entries,
                        struct error *error)
{
    AUTO(policy) trial = {0};
    AUTO(plan) plan = {0};
    policy_copy(&trial, &config->settings.policy);
    strings_extend(&trial.hide, entries);
    hidden_sets_add_patterns(&config->host, &trial.hide);
    return preview_plan(&plan, &config->host, &trial, error);
}

/* A mistyped entry would otherwise pass for a protection. */
static void tell_if_idle(const struct host *host, const char *entry, struct buffer *out)
{
    AUTO(strings) alone = {0};
    AUTO(hidden_files) matched = {0};
    AUTO_FREE char *path = path_expand(entry, host->project, host->home);
    strings_add(&alone, entry);
    hidden_sets_add_patterns(host, &alone);
    hidden_files_renew(&matched, host, &alone, NULL);
    if (!matched.paths.count && !file_mode(path))
        buffer_format(out, "Nothing in the project matches %s at present.\n", entry);
}

bool hide_run(struct shell *shell, const char *words, struct buffer *out, struct error *error)
{
    struct config *config = shell->config;
    AUTO(strings) entries = {0};
    bool saves = false;
    if (!read_entries(words, &entries, &saves))
        return error_set(error, "Usage: /sandbox hide PATH|PATTERN... [save]. Paths start at the "
                                "top of the project.");
    if (!try_entries(config, &entries, error))
        return error_wrap(error, "Nothing was hidden");
    bool saved = true;
    /* A review loads its own settings, and gets from this launch only the overrides. */
    json_t *overridden = json_ensure(config->overrides, KEY, JSON_ARRAY);
    for (size_t i = 0; i < entries.count; i++) {
        bool is_added = saves ? config_add_project_item(config, KEY, entries.items[i], error)
                              : config_add_item(config, KEY, entries.items[i], false, error);
        saved = saved && is_added;
        json_array_append_new(overridden, json_text(entries.items[i]));
    }
    hidden_sets_add_patterns(&config->host, &config->settings.policy.hide);
    agent_apply_policy(shell->agent);
    AUTO_FREE char *listed = strings_join(&entries, ", ");
    buffer_format(out, "Hid %s, %s.\n", listed,
                  saves && saved ? "and saved that for this project" : "for this launch");
    for (size_t i = 0; i < entries.count; i++)
        tell_if_idle(&config->host, entries.items[i], out);
    if (config->settings.policy.mode == SANDBOX_OFF)
        buffer_add_text(out, "That has no effect while the sandbox is off.\n");
    return saved;
}

/* An entry such as key[0-9] has brought a second one along, which is a pattern by its form. */
static bool remove_entry(struct config *config, const char *entry, struct error *error)
{
    AUTO(strings) forms = {0};
    strings_add(&forms, entry);
    hidden_sets_add_patterns(&config->host, &forms);
    json_list_remove_text(json_object_get(config->overrides, KEY), entry);
    for (size_t i = 1; i < forms.count; i++)
        strings_remove_equal(&config->settings.policy.hide, forms.items[i]);
    return config_remove_project_item(config, KEY, entry, error);
}

bool hide_undo(struct shell *shell, const char *words, struct buffer *out, struct error *error)
{
    struct config *config = shell->config;
    const struct strings *hidden = &config->settings.policy.hide;
    AUTO(strings) entries = {0};
    AUTO_FREE char *present = strings_join(hidden, " ");
    bool saves = false;
    if (!read_entries(words, &entries, &saves) || !strings_include(hidden, &entries))
        return error_set(error, "Usage: /sandbox unhide ENTRY... These are hidden: %s",
                         hidden->count ? present : "none");
    bool saved = true;
    for (size_t i = 0; i < entries.count; i++)
        saved = remove_entry(config, entries.items[i], error) && saved;
    agent_apply_policy(shell->agent);
    AUTO_FREE char *listed = strings_join(&entries, ", ");
    buffer_format(
        out, "No longer hiding %s. What a config.json lists returns at the next launch.\n", listed);
    return saved;
}
