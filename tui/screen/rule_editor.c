#include "tui/screen/rule_editor.h"

#include "tui/offers.h"

static void open_form(struct rule_editor *editor)
{
    AUTO_FREE char *pattern = offers_pattern(editor->rules, editor->index);
    replace_text(&editor->title, offers_title(editor->rules, editor->index));
    form_release(&editor->form);
    editor->form = (struct form){.title = editor->title};
    buffer_add_text(&editor->form.typed, pattern);
}

void rule_editor_open(struct rule_editor *editor, struct strings *rules)
{
    editor->rules = rules;
    open_form(editor);
}

bool rule_editor_press(struct rule_editor *editor, const struct press *press)
{
    form_press(&editor->form, press);
    if (editor->form.state == FORM_CANCELLED)
        rule_editor_release(editor);
    if (editor->form.state != FORM_ACCEPTED)
        return false;
    offers_add_edited(&editor->edited, editor->rules, editor->index,
                      buffer_text(&editor->form.typed));
    if (++editor->index < editor->rules->count) {
        open_form(editor);
        return false;
    }
    strings_release(editor->rules);
    strings_extend(editor->rules, &editor->edited);
    rule_editor_release(editor);
    return true;
}

void rule_editor_release(struct rule_editor *editor)
{
    strings_release(&editor->edited);
    free_pointer(&editor->title);
    form_release(&editor->form);
    *editor = (struct rule_editor){0};
}
