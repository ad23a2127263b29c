#include "config/personal.h"

#include "base/text.h"

char *personal_directory(const struct host *host)
{
    return host_project_state(host, PERSONAL_STORE);
}

/* The other keys can hold or redirect the model's key, which only the user's main file guards. */
static bool check_keys(const struct document *file, struct error *error)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (file->root, key, value) {
        if (settings_knows(key) && !text_after(key, "sandbox") && !text_equal(key, "mode") &&
            !text_equal(key, "permissions"))
            return error_set(error,
                             "%s: \"%s\" cannot be set here; this file takes mode, permissions and "
                             "the sandbox's keys",
                             file->path, key);
    }
    return true;
}

bool personal_apply(const struct host *host, struct settings *settings, struct strings *warnings,
                    struct error *error)
{
    AUTO_FREE char *directory = personal_directory(host);
    AUTO(document) file = {0};
    return document_read(&file, directory, CONFIG_FILE, error) &&
           settings_check_file(&file, error) && check_keys(&file, error) &&
           settings_apply(settings, file.root, warnings, error);
}

void personal_read(const struct host *host, struct settings *settings)
{
    AUTO(strings) warnings = {0};
    /* A fault in the file is reported by the next launch, or by the next change to it. */
    personal_apply(host, settings, &warnings, NULL);
}
