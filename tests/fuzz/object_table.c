/* What a confined git prints: whatever it is, a commit's files are looked up within bounds. */
#include "sandbox/git/object_table.h"
#include "base/text.h"
#include "sandbox/git/config.h"
#include "tests/fuzz/support/fuzz.h"

/* Returns the object's name, which the caller frees. */
static char *add(struct object_table *table, const char *kind, const struct buffer *content)
{
    AUTO(buffer) batch = {0};
    buffer_format(&batch, "forged %s %zu\n", kind, content->length);
    buffer_add(&batch, buffer_text(content), content->length);
    buffer_add_char(&batch, '\n');
    object_table_add(table, &batch);
    char *name = git_object_name(table->hash_size, kind, content);
    REQUIRE(object_table_has(table, name) && !object_table_has(table, "forged"));
    return name;
}

/* No input could guess a hash, so it also serves as a tree, and as the rest of a commit of that. */
void fuzz(struct input input)
{
    AUTO(object_table) table = {input_byte(&input) % 2 ? GIT_SHA1_SIZE : GIT_SHA256_SIZE, NULL};
    AUTO_FREE char *path = input_text(&input, '\n');
    AUTO(buffer) bytes = {0};
    AUTO(buffer) commit = {0};
    buffer_add(&bytes, input.bytes, input.length);
    object_table_add(&table, &bytes);
    AUTO_FREE char *tree = add(&table, "tree", &bytes);
    buffer_format(&commit, "tree %s\n", tree);
    buffer_add(&commit, input.bytes, input.length);
    AUTO(strings) tips = {0};
    AUTO(strings) commits = {0};
    strings_push(&tips, add(&table, "commit", &commit));
    strings_push(&tips, add(&table, "tag", &bytes));
    object_table_walk(&table, &tips, &commits);
    REQUIRE(commits.count && text_equal(commits.items[0], tips.items[0]));
    AUTO(tree_entry) entry = {0};
    if (object_table_look_up(&table, tips.items[0], path, &entry) && entry.mode != GIT_MODE_ABSENT)
        REQUIRE(strlen(entry.name) == 2 * table.hash_size);
}
