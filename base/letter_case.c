#include "base/letter_case.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "base/directory.h"
#include "base/path.h"
#include "base/text.h"

enum {
    CASE_BIT = 'a' - 'A'
};

static bool is_same_entry(const char *path, const struct stat *entry)
{
    struct stat status;
    return lstat(path, &status) == 0 && status.st_ino == entry->st_ino &&
           status.st_dev == entry->st_dev;
}

/* Returns `path` with the case of its last name's ASCII letters swapped. The caller frees it. */
static char *swap_case(const char *path)
{
    char *swapped = xstrdup(path);
    for (char *at = strrchr(swapped, '/'); *at; at++) {
        if ((*at >= 'a' && *at <= 'z') || (*at >= 'A' && *at <= 'Z'))
            *at ^= CASE_BIT;
    }
    return swapped;
}

bool letter_case_is_ignored(const char *path)
{
    AUTO_FREE char *place = xstrdup(path);
    for (; !text_equal(place, "/"); replace_text(&place, path_parent(place))) {
        AUTO_FREE char *swapped = swap_case(place);
        struct stat entry;
        if (!text_equal(swapped, place) && lstat(place, &entry) == 0)
            return is_same_entry(swapped, &entry);
    }
    return false;
}

static bool is_ascii(const char *text)
{
    while (*text && (unsigned char)*text < 0x80)
        text++;
    return !*text;
}

/* This compares files and not names, so that Unicode's folding and composition need no table. */
static char *join_as_listed(const char *directory, const char *name)
{
    AUTO_FREE char *path = path_join(directory, name);
    AUTO(strings) names = {0};
    struct stat entry;
    if (lstat(path, &entry) != 0 || (is_ascii(name) && !letter_case_is_ignored(path)) ||
        !directory_list(AT_FDCWD, directory, &names) || strings_contain(&names, name))
        return take_text(&path);
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *listed = path_join(directory, names.items[i]);
        if (is_same_entry(listed, &entry))
            return take_text(&listed);
    }
    return take_text(&path);
}

char *letter_case_respell(const char *top, const char *path)
{
    AUTO(strings) names = {0};
    strings_split(&names, path_below(path, top), "/");
    char *spelled = xstrdup(top);
    for (size_t i = 0; i < names.count; i++)
        replace_text(&spelled, join_as_listed(spelled, names.items[i]));
    return spelled;
}
