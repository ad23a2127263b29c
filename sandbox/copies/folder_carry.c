#include "sandbox/copies/folder_carry.h"

#include <stdlib.h>

#include "base/text.h"
#include "sandbox/copies/replaced_settings.h"

enum {
    MAX_WITHHELD = 16384
};

/* One file that differs. It owns all its members. */
struct proposal {
    char *name;
    struct folder_entry old;
    struct folder_entry entry;
    /* A known commit has the host's file, so nothing is lost with it. */
    bool is_old_committed;
    bool is_approved;
};

struct proposals {
    struct proposal *items;
    size_t count;
};

static void proposals_release(struct proposals *proposals)
{
    for (size_t i = 0; i < proposals->count; i++) {
        free(proposals->items[i].name);
        folder_entry_release(&proposals->items[i].old);
        folder_entry_release(&proposals->items[i].entry);
    }
    free_pointer(&proposals->items);
}

/* The caller frees the result. */
static char *withheld_key(const json_t *listing, const char *name)
{
    return xformat("%s %s", folder_state(listing, name), name);
}

/* A command's commit is a known one in the next launch, which must not end the wait for the user.
 */
static void withhold(struct folder_record *record, const char *name)
{
    AUTO_FREE char *key = withheld_key(record->inside, name);
    if (json_object_size(record->withheld) >= MAX_WITHHELD)
        json_object_del(record->withheld, json_object_iter_key(json_object_iter(record->withheld)));
    json_object_set_new(record->withheld, key, json_true());
}

/* Once both sides have a file alike, neither that version nor the file's removal is waiting. */
static void forget_settled(struct folder_record *record, const struct strings *hidden)
{
    const char *name = NULL;
    json_t *entry = NULL;
    json_object_foreach (record->host, name, entry) {
        if (strings_contain(hidden, name))
            continue;
        AUTO_FREE char *version = withheld_key(record->host, name);
        AUTO_FREE char *removal = withheld_key(NULL, name);
        json_object_del(record->withheld, version);
        if (json_object_get(record->inside, name))
            json_object_del(record->withheld, removal);
    }
}

/* Nearly every file is missing from some commit, so a removal must also show in the index. */
static bool is_to_be_judged(const struct folder_carry *carry, const char *name)
{
    AUTO_FREE char *key = withheld_key(carry->record->inside, name);
    if (json_object_get(carry->record->withheld, key))
        return false;
    AUTO_FREE char *prefix = xformat("%s/", name);
    const char *other = NULL;
    json_t *entry = NULL;
    json_object_foreach (carry->record->inside, other, entry) {
        if (text_equal(other, name) || text_after(other, prefix))
            return true;
    }
    return !tracked_is_indexed(carry->folder, name);
}

static void propose(const struct folder_carry *carry, struct proposals *proposals)
{
    AUTO(strings) names = {0};
    folder_compare(carry->record->host, carry->record->inside, &names);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        struct proposal proposal = {0};
        if (is_to_be_judged(carry, name) &&
            folder_read(carry->copy->place, name, &proposal.old, NULL) &&
            folder_read(carry->copy->live, name, &proposal.entry, NULL) &&
            !folder_entry_equal(&proposal.old, &proposal.entry)) {
            proposal.name = xstrdup(name);
            proposals->items = array_grow(proposals->items, proposals->count, sizeof(proposal));
            proposals->items[proposals->count++] = proposal;
            continue;
        }
        folder_entry_release(&proposal.old);
        folder_entry_release(&proposal.entry);
    }
}

/* `git stash pop` brings back what the user had, although no known commit has that. */
static bool is_users_own(const struct folder_record *record, const struct proposal *proposal)
{
    AUTO_JSON json_t *listing = json_object();
    folder_note(listing, proposal->name, &proposal->entry);
    return proposal->entry.kind != ENTRY_ABSENT &&
           text_equal(folder_state(listing, proposal->name),
                      folder_state(record->replaced, proposal->name));
}

/* A file that only the user has is never removed, and a secret one is never replaced. */
static void decide(const struct folder_carry *carry, struct proposal *proposal, bool is_committed)
{
    bool must_be_committed =
        proposal->entry.kind == ENTRY_ABSENT || strings_contain(carry->hidden, proposal->name);
    proposal->is_approved = is_users_own(carry->record, proposal) ||
                            (is_committed && (proposal->is_old_committed || !must_be_committed));
}

static bool judge(const struct folder_carry *carry, struct proposals *proposals,
                  struct error *error)
{
    AUTO(git_versions) versions = {0};
    for (size_t i = 0; i < proposals->count; i++) {
        const struct proposal *proposal = &proposals->items[i];
        tracked_add_version(carry->folder, proposal->name, &proposal->entry, &versions);
        tracked_add_version(carry->folder, proposal->name, &proposal->old, &versions);
        versions.items[versions.count - 1].is_found = proposal->old.kind == ENTRY_ABSENT;
    }
    if (!tracked_find_versions(carry->folder, carry->sync->plan, &versions, error))
        return false;
    for (size_t i = 0; i < proposals->count; i++) {
        proposals->items[i].is_old_committed = versions.items[2 * i + 1].is_found;
        decide(carry, &proposals->items[i], versions.items[2 * i].is_found);
    }
    return true;
}

static bool note_replaced_settings(const struct folder_carry *carry,
                                   const struct proposals *proposals, struct error *error)
{
    const struct host *host = carry->sync->plan->host;
    if (!replaced_settings_concern(host, carry->copy->place))
        return true;
    AUTO_JSON json_t *before = folder_scan(carry->copy->place, carry->record->host, true, error);
    AUTO_JSON json_t *after = json_copy(before);
    for (size_t i = 0; before && i < proposals->count; i++) {
        if (proposals->items[i].is_approved)
            folder_note(after, proposals->items[i].name, &proposals->items[i].entry);
    }
    return before && replaced_settings_note(host, before, after, error);
}

static bool apply(const struct folder_carry *carry, const struct proposal *proposal,
                  struct error *error)
{
    const struct copy *copy = carry->copy;
    const char *name = proposal->name;
    AUTO(folder_entry) now = {0};
    if (!folder_read(copy->place, name, &now, error))
        return false;
    if (!folder_entry_equal(&now, &proposal->old))
        return error_set(error, "%s has just changed outside the sandbox", name);
    if ((proposal->entry.kind != ENTRY_ABSENT &&
         !folder_record_check_way(carry->record, copy, name, error)) ||
        (!proposal->is_old_committed &&
         !copy_save_replaced(copy, name, &now.content, carry->sync->notices, error)) ||
        !folder_write(copy->place, name, &proposal->entry, error))
        return false;
    folder_record_note(carry->record, name, &proposal->entry);
    if (!proposal->is_old_committed)
        folder_note(carry->record->replaced, name, &now);
    return true;
}

/* Removals come first, since they make room where a file and a folder change places. */
static void apply_approved(const struct folder_carry *carry, const struct proposals *proposals,
                           struct strings *done, struct error *error)
{
    for (int removes = 1; removes >= 0; removes--) {
        for (size_t i = 0; i < proposals->count; i++) {
            const struct proposal *proposal = &proposals->items[i];
            if (proposal->is_approved && removes == (proposal->entry.kind == ENTRY_ABSENT) &&
                apply(carry, proposal, error))
                strings_add(done, proposal->name);
        }
    }
    strings_sort(done);
}

void folder_carry(const struct folder_carry *carry)
{
    AUTO(proposals) proposals = {0};
    AUTO(strings) done = {0};
    AUTO(error) error = {0};
    if (json_object_size(carry->record->withheld))
        forget_settled(carry->record, carry->hidden);
    propose(carry, &proposals);
    if (!proposals.count)
        return;
    if (judge(carry, &proposals, &error) && note_replaced_settings(carry, &proposals, &error))
        apply_approved(carry, &proposals, &done, &error);
    tracked_announce(carry->folder, carry->sync->plan->host, &done, carry->sync->notices);
    if (error.message)
        strings_format(carry->sync->notices, "A change in %s could not leave the sandbox: %s.",
                       carry->copy->place, error.message);
    for (size_t i = 0; i < proposals.count; i++) {
        const char *name = proposals.items[i].name;
        if (strings_contain(&done, name))
            continue;
        withhold(carry->record, name);
        if (strings_contain(carry->hidden, name))
            strings_format(carry->sync->notices,
                           "%s/%s is hidden from commands, so yours stays, and one's change to it "
                           "was dropped unless git has it.",
                           carry->copy->place, name);
    }
}
