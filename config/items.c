/* Adding to, and taking from, the settings that are lists. */
#include "base/text.h"
#include "config/config.h"
#include "config/store.h"

struct item_change {
    const char *key;
    const char *item;
    bool adds;
};

/* False when the list was so already. */
static bool change_list(struct strings *list, const struct item_change *change)
{
    size_t before = list->count;
    if (change->adds)
        strings_add_once(list, change->item);
    for (size_t i = list->count; !change->adds && i-- > 0;) {
        if (text_equal(list->items[i], change->item))
            strings_remove(list, i);
    }
    return list->count != before;
}

/* Through the settings' own reader, since the file may have the list as one string. */
static bool change_saved_list(struct document *document, const struct item_change *change,
                              bool *changed, struct error *error)
{
    AUTO(settings) saved = {0};
    AUTO(strings) warnings = {0};
    settings_set_defaults(&saved);
    if (!settings_check_file(document, error) ||
        !settings_apply(&saved, document->root, &warnings, error))
        return false;
    struct strings *list = settings_list(&saved, change->key);
    *changed = change_list(list, change);
    if (*changed)
        json_object_set_new(document->root, change->key, json_from_strings(list));
    return true;
}

static bool change_file(struct document *document, const void *data, struct error *error)
{
    return change_saved_list(document, data, &(bool){false}, error);
}

static bool save(struct config *config, const struct item_change *change, struct error *error)
{
    const char *state = config->host.state_as_given;
    AUTO(document) document = {0};
    bool changes = false;
    /* Saving drops comments, so a file that would stay the same is left alone. */
    return (document_read(&document, state, CONFIG_FILE, error) &&
            change_saved_list(&document, change, &changes, error) &&
            (!changes ||
             store_update(state, CONFIG_FILE, change_file, change, &config->notices, error))) ||
           error_wrap(error, "done for this launch, but not saved");
}

bool config_add_item(struct config *config, const char *key, const char *item, bool saves,
                     struct error *error)
{
    const struct item_change change = {key, item, true};
    change_list(settings_list(&config->settings, key), &change);
    return !saves || save(config, &change, error);
}

bool config_remove_item(struct config *config, const char *key, const char *item,
                        struct error *error)
{
    const struct item_change change = {key, item, false};
    change_list(settings_list(&config->settings, key), &change);
    return save(config, &change, error);
}
