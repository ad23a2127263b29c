#include "sandbox/unconfined/evidence.h"

#include <fcntl.h>
#include <string.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/os.h"
#include "base/path.h"
#include "base/route.h"
#include "base/sha256.h"
#include "base/text.h"

#define MAX_HASHED (16 * MIB)

enum {
    MAX_ENTRIES = 200000,
    SHOWN_FILES = 4,
};

static const char *const data_suffixes[] = {
    ".md",     ".txt",     ".rst", ".log", ".csv", ".tsv", ".jsonl", ".db",  ".db-wal", ".db-shm",
    ".sqlite", ".sqlite3", ".png", ".jpg", ".gif", ".svg", ".pdf",   ".pid", NULL};

static bool has_suffix(const char *path, const char *const *suffixes)
{
    while (*suffixes && !text_ends_with(path, *suffixes))
        suffixes++;
    return *suffixes != NULL;
}

bool evidence_is_data(const char *path)
{
    return has_suffix(path, data_suffixes);
}

void evidence_add_file(struct evidence *evidence, const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISDIR(status.st_mode) &&
        places_have_changed(evidence->places, path))
        strings_add(&evidence->changed, path);
}

static void walk(struct evidence *evidence, const char *directory, const char *const *suffixes)
{
    AUTO(strings) names = {0};
    AUTO(strings) others = {0};
    AUTO_FREE char *inside = path_join(directory, ".");
    if (!directory_list_kinds(AT_FDCWD, inside, &names, &others))
        error_system(&evidence->failure, "cannot list %s", directory);
    for (size_t i = 0; i < names.count && !evidence->failure.message; i++) {
        const char *name = names.items[i];
        AUTO_FREE char *path = path_join(directory, name);
        mode_t mode = strings_contain(&others, name) ? file_mode(path) : S_IFREG;
        if (++evidence->entries > MAX_ENTRIES)
            error_set(&evidence->failure, "it could load over 200,000 files, as in %s", directory);
        else if (S_ISDIR(mode) && !text_equal(name, ".git"))
            walk(evidence, path, suffixes);
        else if (S_ISLNK(mode) && file_is_directory(path))
            evidence_add_tree(evidence, path, suffixes);
        else if (suffixes ? has_suffix(name, suffixes) : !evidence_is_data(name))
            evidence_add_file(evidence, path);
    }
}

void evidence_add_tree(struct evidence *evidence, const char *path, const char *const *suffixes)
{
    if (!places_touch(evidence->places, path))
        return;
    if (!file_is_directory(path)) {
        evidence_add_file(evidence, path);
        return;
    }
    AUTO_FREE char *real = route_locate(path);
    AUTO_FREE char *key = xformat("%s %s", suffixes ? *suffixes : "", real);
    /* A link to a directory is evidence itself, and what lies outside the places is the user's. */
    if (S_ISLNK(file_mode(path)) && places_have_changed(evidence->places, path))
        strings_add(&evidence->changed, path);
    if (!places_touch(evidence->places, real) || strings_contain(&evidence->walked, key))
        return;
    strings_add(&evidence->walked, key);
    walk(evidence, real, suffixes);
}

char *evidence_summary(const struct evidence *evidence)
{
    AUTO(strings) sorted = {0};
    for (size_t i = 0; i < evidence->changed.count; i++)
        strings_push(&sorted, path_tidy(evidence->changed.items[i]));
    strings_sort_unique(&sorted);
    return strings_summary(&sorted, SHOWN_FILES);
}

/* Past the limit a file is known by its change time, which no command can set back. */
char *evidence_digest(const struct evidence *evidence)
{
    AUTO(buffer) listing = {0};
    size_t left = MAX_HASHED;
    for (size_t i = 0; i < evidence->changed.count; i++) {
        AUTO_FREE char *real = route_locate(evidence->changed.items[i]);
        AUTO(buffer) content = {0};
        struct stat status = {0};
        buffer_add_with_nul(&listing, evidence->changed.items[i]);
        buffer_add_with_nul(&listing, real);
        if (stat(real, &status) != 0 || S_ISDIR(status.st_mode))
            continue;
        if ((size_t)status.st_size <= left && file_read(real, left, &content, NULL)) {
            AUTO_FREE char *digest = sha256_hex(buffer_text(&content), content.length);
            buffer_add_with_nul(&listing, digest);
            left -= content.length;
        } else {
            buffer_format(&listing, "%llu %lld %ld\n", (unsigned long long)status.st_ino,
                          (long long)os_changed(&status).tv_sec, os_changed(&status).tv_nsec);
        }
    }
    return sha256_hex(listing.data, listing.length);
}

void evidence_release(struct evidence *evidence)
{
    strings_release(&evidence->changed);
    strings_release(&evidence->walked);
    error_release(&evidence->failure);
}
