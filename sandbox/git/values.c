#include "sandbox/git/values.h"

#include <string.h>

#include "base/text.h"

struct editor {
    json_t *changes;
    /* The index of the last setting of each key, and of each section. */
    json_t *last_of_key;
    json_t *last_of_section;
    /* For each section, the changes of keys that the file does not have. */
    json_t *additions;
    struct buffer out;
};

static json_t *ensure(json_t *table, const char *key, json_t *(*make)(void))
{
    if (!json_object_get(table, key))
        json_object_set_new_nocheck(table, key, make());
    return json_object_get(table, key);
}

json_t *git_values_of(const struct git_config *config)
{
    json_t *values = json_object();
    for (size_t i = 0; i < config->count; i++) {
        const struct git_setting *setting = &config->settings[i];
        json_array_append_new(ensure(values, setting->key, json_array),
                              json_string_nocheck(setting->value));
    }
    return values;
}

json_t *git_values_parse(const struct buffer *text)
{
    AUTO(git_config) config = {.skips_includes = true};
    git_config_parse(&config, text, "config", NULL);
    return git_values_of(&config);
}

json_t *git_values_compare(json_t *before, json_t *after)
{
    json_t *changes = json_object();
    const char *key = NULL;
    json_t *list = NULL;
    json_object_foreach (before, key, list) {
        if (!json_object_get(after, key))
            json_object_set_new_nocheck(changes, key, json_array());
    }
    json_object_foreach (after, key, list) {
        if (!json_equal(list, json_object_get(before, key)))
            json_object_set_nocheck(changes, key, list);
    }
    return changes;
}

const char *git_values_last(const json_t *values, const char *key)
{
    const json_t *list = json_object_get(values, key);
    return json_string_value(json_array_get(list, json_array_size(list) - 1));
}

/* The caller frees the result. */
static char *section_of(const char *key)
{
    return xstrndup(key, (size_t)(strrchr(key, '.') - key));
}

static void editor_release(struct editor *editor)
{
    json_release(&editor->last_of_key);
    json_release(&editor->last_of_section);
    json_release(&editor->additions);
    buffer_release(&editor->out);
}

static void find_places(struct editor *editor, const struct git_config *config)
{
    for (size_t i = 0; i < config->count; i++) {
        const char *key = config->settings[i].key;
        AUTO_FREE char *section = section_of(key);
        json_object_set_new_nocheck(editor->last_of_key, key, json_integer((json_int_t)i));
        json_object_set_new_nocheck(editor->last_of_section, section, json_integer((json_int_t)i));
    }
    const char *key = NULL;
    json_t *list = NULL;
    json_object_foreach (editor->changes, key, list) {
        AUTO_FREE char *section = section_of(key);
        if (json_array_size(list) && !json_object_get(editor->last_of_key, key))
            json_object_set_nocheck(ensure(editor->additions, section, json_object), key, list);
    }
}

static void add_lines(struct buffer *out, const char *key, const json_t *list)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        buffer_end_line(out);
        git_config_add_line(out, key, json_string_value(json_array_get(list, i)));
    }
}

static void add_section(struct editor *editor, const char *section, bool with_header)
{
    const char *key = NULL;
    json_t *list = NULL;
    json_object_foreach (json_object_get(editor->additions, section), key, list) {
        buffer_end_line(&editor->out);
        if (with_header)
            git_config_add_header(&editor->out, key);
        with_header = false;
        add_lines(&editor->out, key, list);
    }
    json_object_del(editor->additions, section);
}

static void drop_indent(struct buffer *out)
{
    while (out->length && strchr(" \t", out->data[out->length - 1]))
        buffer_resize(out, out->length - 1);
    buffer_end_line(out);
}

/* Git too removes a section whose last key has gone, unless a comment remains in it. */
static void drop_empty_header(struct buffer *out, const char *rest)
{
    if ((*rest && *rest != '[') || !text_ends_with(buffer_text(out), "]\n"))
        return;
    size_t start = out->length - 1;
    while (start && out->data[start - 1] != '\n')
        start--;
    bool continues_a_value = start > 1 && out->data[start - 2] == '\\';
    if (out->data[start] == '[' && !continues_a_value && !strpbrk(out->data + start, "#;="))
        buffer_resize(out, start);
}

static void edit_setting(struct editor *editor, const struct git_setting *setting, size_t index,
                         const char *text)
{
    const json_t *list = json_object_get(editor->changes, setting->key);
    AUTO_FREE char *section = section_of(setting->key);
    if (list)
        drop_indent(&editor->out);
    else
        buffer_add(&editor->out, text + setting->start, setting->end - setting->start);
    if (json_get_integer(editor->last_of_key, setting->key) == (json_int_t)index)
        add_lines(&editor->out, setting->key, list);
    if (json_get_integer(editor->last_of_section, section) == (json_int_t)index)
        add_section(editor, section, false);
    if (list)
        drop_empty_header(&editor->out, text + setting->end);
}

/* A file that git would refuse may read otherwise after an edit than was meant. */
static bool has_only_changed(const struct git_config *config, json_t *changes,
                             const struct buffer *edited)
{
    AUTO_JSON json_t *expected = git_values_of(config);
    AUTO_JSON json_t *found = git_values_parse(edited);
    const char *key = NULL;
    json_t *list = NULL;
    json_object_foreach (changes, key, list) {
        if (json_array_size(list) && !git_key_is_well_formed(key))
            return false;
        if (json_array_size(list))
            json_object_set_nocheck(expected, key, list);
        else
            json_object_del(expected, key);
    }
    return json_equal(expected, found);
}

bool git_values_apply(json_t *changes, struct buffer *text, struct error *error)
{
    AUTO(git_config) config = {.skips_includes = true};
    AUTO(editor) editor = {changes, json_object(), json_object(), .additions = json_object()};
    git_config_parse(&config, text, "config", NULL);
    find_places(&editor, &config);
    const char *old = buffer_text(text);
    size_t done = 0;
    for (size_t i = 0; i < config.count; i++) {
        const struct git_setting *setting = &config.settings[i];
        if (setting->start < done)
            return error_set(error, "it has a line that git cannot read");
        buffer_add(&editor.out, old + done, setting->start - done);
        edit_setting(&editor, setting, i, old);
        done = setting->end;
    }
    buffer_add(&editor.out, old + done, text->length - done);
    while (json_object_size(editor.additions)) {
        AUTO_FREE char *section = xstrdup(json_object_iter_key(json_object_iter(editor.additions)));
        add_section(&editor, section, true);
    }
    if (!has_only_changed(&config, changes, &editor.out))
        return error_set(error, "it would have a line that git cannot read");
    buffer_resize(text, 0);
    buffer_add(text, buffer_text(&editor.out), editor.out.length);
    return true;
}
