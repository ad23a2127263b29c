/* A skill's or a command's file: its front matter, and the commands and imports of its body. */
#include "agent/prompt/front_matter.h"
#include "agent/prompt/imports.h"
#include "agent/prompt/template.h"
#include "base/text.h"
#include "base/unicode.h"
#include "tests/fuzz/support/fuzz.h"

static void check_lists(const struct front_matter *front)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (front->members, key, value) {
        AUTO(strings) items = {0};
        AUTO(error) error = {0};
        REQUIRE(json_is_string(value) || json_is_array(value) || json_is_object(value));
        REQUIRE(front_matter_list(front, key, ", ", &items, &error) == !error.message);
        for (size_t i = 0; i < items.count; i++) {
            size_t length = strlen(items.items[i]);
            REQUIRE(utf8_valid_length(items.items[i], length) == length);
        }
    }
}

/* Each command stands in the body, and a text without placeholders stays as it is. */
static void check_body(const char *body)
{
    AUTO(template) template = {0};
    AUTO(strings) words = {0};
    AUTO(strings) names = {0};
    AUTO(strings) imports = {0};
    struct template_values values = {"it's \"a b\" $1", &words, &names, &(struct strings){0},
                                     .counts_from_one = template_counts_from_one(body)};
    template_split_words(values.arguments, &words);
    strings_add(&names, "name");
    template_parse(&template, body);
    REQUIRE(template.texts.count == template.commands.count + 1);
    for (size_t i = 0; i < template.commands.count; i++) {
        AUTO(buffer) filled = {0};
        AUTO(error) error = {0};
        const char *command = template.commands.items[i];
        REQUIRE(*command && strstr(body, command));
        REQUIRE(template_fill_command(&filled, command, &values, &error) == !error.message);
    }
    AUTO(buffer) text = {0};
    template_fill(&text, body, &values);
    REQUIRE(strpbrk(body, "${") || text_equal(buffer_text(&text), body));
    template_split_words(body, &words);
    imports_scan(body, &imports);
}

void fuzz(struct input input)
{
    AUTO(buffer) file = {0};
    AUTO(front_matter) front = {0};
    AUTO(error) error = {0};
    utf8_add_repaired(&file, input.bytes, input.length);
    const char *text = buffer_text(&file);
    if (!front_matter_parse(&front, text, &error)) {
        REQUIRE(text_after(error.message, "its front matter "));
        return;
    }
    REQUIRE(json_is_object(front.members) && text_ends_with(text, front.body));
    REQUIRE(front.body != text || !json_object_size(front.members));
    check_lists(&front);
    check_body(front.body);
}
