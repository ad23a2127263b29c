#include "tui/keep/unheard.h"

#include <unistd.h>

#include "base/json.h"

#define FILE_NAME "%s.notices.json"

enum {
    FORMAT_VERSION = 1
};

void unheard_save(const char *socket, const struct strings *notices)
{
    if (!notices->count)
        return;
    AUTO(strings) all = {0};
    unheard_take(socket, &all);
    strings_extend(&all, notices);
    AUTO_FREE char *file = xformat(FILE_NAME, socket);
    AUTO_JSON json_t *stored =
        json_pack("{si so}", "version", FORMAT_VERSION, "notices", json_from_strings(&all));
    json_save_private(stored, file, NULL);
}

void unheard_take(const char *socket, struct strings *notices)
{
    AUTO_FREE char *file = xformat(FILE_NAME, socket);
    AUTO_JSON json_t *stored = json_load_versioned(file, FORMAT_VERSION, NULL);
    size_t index = 0;
    json_t *notice = NULL;
    json_array_foreach (json_object_get(stored, "notices"), index, notice)
        strings_push(notices, json_as_text(notice));
    if (stored)
        unlink(file);
}
