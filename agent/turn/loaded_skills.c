#include "agent/turn/loaded_skills.h"

#include <string.h>

#include "agent/history/tokens.h"

static bool is_kept(const char *text, const char *prompt, const json_t *kept)
{
    for (size_t i = 0; i < json_array_size(kept); i++) {
        if (strstr(json_get_text(json_array_get(kept, i), "content"), text))
            return true;
    }
    return prompt && strstr(prompt, text);
}

void loaded_skills_write(struct buffer *out, const struct conversation *conversation,
                         const char *prompt, const json_t *kept, size_t tokens)
{
    AUTO(strings) seen = {0};
    for (size_t i = json_array_size(conversation->skills); i-- > 0;) {
        const json_t *skill = json_array_get(conversation->skills, i);
        const char *name = json_get_text(skill, "name");
        const char *text = json_get_text(skill, "text");
        if (!name || !text || strings_contain(&seen, name))
            continue;
        strings_add(&seen, name);
        size_t size = tokens_in_text(text);
        if (is_kept(text, prompt, kept))
            continue;
        if (size > tokens) {
            buffer_format(out, "\n\n[The skill %s was loaded. Load it again if you need it.]",
                          name);
            continue;
        }
        buffer_format(out, "\n\n[This skill was loaded earlier.]\n%s", text);
        tokens -= size;
    }
}
