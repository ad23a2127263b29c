#include "tui/screen/approval.h"

#include <stdint.h>
#include <stdlib.h>

#include "base/text.h"
#include "tui/offers.h"
#include "tui/safe_text.h"
#include "tui/screen/diff.h"
#include "tui/screen/styled.h"

#define MARGIN SGR_DIM "  │ "

enum {
    /* A narrower terminal has no room for a wide character after a diff's margin. */
    MIN_WIDTH = 7,
    /* On a narrower one, naming the key for a reason would push Esc off the row. */
    ROOM_FOR_REASON = 62
};

void approval_open(struct approval *approval, const struct event *question)
{
    const struct call_summary *call = question->call;
    AUTO_FREE char *always = offers_describe_always(call);
    approval_release(approval);
    *approval = (struct approval){
        .open = true,
        .is_about_hosts = call->is_about_hosts,
        .task = call->task ? styled_one_line(call->task) : NULL,
        .title = call->title ? styled_one_line(call->title) : NULL,
        .subject = safe_text(call->subject),
        .where = xstrdup(call->where),
        .is_unconfined = offers_warning(call) != NULL,
        .explanation.keeps_newlines = true,
        .diff = xstrdup(call->diff),
        .reason = safe_text(question->text),
        .always = always ? safe_text(always) : NULL,
        .offers_confined = call->offers_confined,
    };
    if (call->choice)
        picker_open(&approval->picker, call->choice);
    if (offers_are_editable(call->rules))
        strings_extend(&approval->rules, call->rules);
}

bool approval_is_typing(const struct approval *approval)
{
    return approval->editor.rules || approval->is_explaining;
}

bool approval_scroll(struct approval *approval, const struct press *press)
{
    if (approval->picker.question)
        return picker_scroll(&approval->picker, press);
    if (approval->is_explaining && (press->kind == PRESS_HOME || press->kind == PRESS_END))
        return false;
    const struct {
        enum press_kind up;
        enum press_kind down;
        size_t rows;
    } moves[] = {
        {PRESS_UP, PRESS_DOWN, 1},
        {PRESS_WHEEL_UP, PRESS_WHEEL_DOWN, WHEEL_ROWS},
        {PRESS_PAGE_UP, PRESS_PAGE_DOWN, approval->page},
        {PRESS_HOME, PRESS_END, approval->rows.count},
    };
    for (size_t i = 0; approval->rows.count > approval->page && i < COUNT_OF(moves); i++) {
        if (press->kind == moves[i].up)
            approval->first -= approval->first < moves[i].rows ? approval->first : moves[i].rows;
        else if (press->kind == moves[i].down)
            approval->first += moves[i].rows;
        else
            continue;
        approval->confirming = NULL;
        return true;
    }
    return false;
}

/* The Enter that ends an edit is the answer, unless the user must first be told of unseen rows. */
static bool answer_by_editing(struct approval *approval, const struct press *press)
{
    if (!rule_editor_press(&approval->editor, press))
        return false;
    approval->is_edited = true;
    if (approval->unseen)
        approval->confirming = "a";
    return !approval->unseen;
}

static bool answer_by_explaining(struct approval *approval, const struct press *press)
{
    struct form *form = &approval->explanation;
    form->state = FORM_OPEN;
    form_press(form, press);
    approval->is_explaining = form->state == FORM_OPEN;
    return form->state == FORM_ACCEPTED;
}

static const char *const keys[] = {
    [ANSWER_DENY] = "n",   [ANSWER_ONCE] = "y",     [ANSWER_LAUNCH] = "l",
    [ANSWER_ALWAYS] = "a", [ANSWER_CONFINED] = "c",
};

static enum answer answer_of(const char *key)
{
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (keys[i] && text_equal_folded(key, keys[i]))
            return (enum answer)i;
    }
    return ANSWER_DENY;
}

bool approval_answer(struct approval *approval, const struct press *press, enum answer *answer)
{
    const char *confirming = approval->confirming;
    approval->confirming = NULL;
    if (approval->editor.rules) {
        *answer = ANSWER_ALWAYS;
        return answer_by_editing(approval, press);
    }
    if (approval->is_explaining) {
        *answer = ANSWER_DENY;
        return answer_by_explaining(approval, press);
    }
    if (confirming) {
        *answer = answer_of(confirming);
        if (*answer == ANSWER_ALWAYS && press->kind == PRESS_TAB && approval->rules.count)
            rule_editor_open(&approval->editor, &approval->rules);
        return press->kind == PRESS_ENTER;
    }
    if (!approval->armed || press->kind != PRESS_TEXT || !press->alone)
        return false;
    approval->is_explaining = text_equal_folded(press->text, "r");
    *answer = answer_of(press->text);
    bool allows = *answer == ANSWER_ONCE ||
                  (*answer == ANSWER_LAUNCH && approval->is_about_hosts) ||
                  (*answer == ANSWER_CONFINED && approval->offers_confined);
    if (approval->always && *answer == ANSWER_ALWAYS)
        approval->confirming = "a";
    else if (allows && (approval->unseen || !approval->seen))
        approval->confirming = keys[*answer];
    return !approval->confirming && (allows || text_equal_folded(press->text, "n"));
}

/* A row means other text at another width, so a body that was seen only in part starts anew. */
static void reset_seen(struct approval *approval)
{
    bool all_seen = approval->seen && !approval->unseen;
    size_t total = approval->rows.count;
    free(approval->seen);
    approval->seen = xcalloc(total, sizeof(*approval->seen));
    for (size_t i = 0; i < total; i++)
        approval->seen[i] = all_seen;
    approval->unseen = all_seen ? 0 : total;
    if (!all_seen)
        approval->first = 0;
}

static bool title_names_the_file(const struct approval *approval)
{
    AUTO_FREE char *end = xformat(" %s?", approval->subject);
    return approval->diff && *approval->diff && approval->title &&
           text_ends_with(approval->title, end);
}

/* Every row of the subject has the margin, so that none can pass for the dialog's own words. */
static void lay_out(struct approval *approval, int width)
{
    struct strings *rows = &approval->rows;
    strings_release(rows);
    approval->width = width;
    AUTO_FREE char *asker =
        approval->task ? xformat(SGR_MAGENTA "For the task \"%s\"", approval->task) : NULL;
    if (asker)
        styled_wrap(rows, asker, (struct wrapping){width, "  ", "  ", true});
    AUTO_FREE char *subject = xformat(SGR_BOLD "%s", approval->subject);
    if (!title_names_the_file(approval))
        styled_wrap(rows, subject, (struct wrapping){width, MARGIN, MARGIN, false});
    if (approval->diff)
        diff_render(approval->diff, approval->subject, SIZE_MAX, width, MARGIN, rows);
    AUTO(buffer) note = {0};
    buffer_format(&note, SGR_DIM "Why: %s.", approval->reason);
    if (approval->always)
        buffer_format(&note, "\n%s", approval->always);
    if (approval->offers_confined)
        buffer_add_text(&note, "\n" CONFINED_OFFER);
    styled_wrap(rows, note.data, (struct wrapping){width, "  ", "  ", true});
    reset_seen(approval);
}

static void render_title(const struct approval *approval, int width, struct strings *rows)
{
    AUTO(buffer) title = {0};
    if (approval->is_unconfined)
        buffer_format(&title, SGR_BOLD SGR_RED SGR_REVERSE " %s " SGR_RESET " ", approval->where);
    buffer_format(&title, SGR_BOLD "%s" SGR_RESET, approval->title);
    if (approval->where && !approval->is_unconfined)
        buffer_format(&title, " " SGR_GREEN "It will run %s", approval->where);
    styled_wrap(rows, title.data, (struct wrapping){width, NULL, NULL, true});
}

static void render_choices(const struct approval *approval, int width, struct strings *rows)
{
    AUTO(buffer) choices = {0};
    if (approval->is_explaining)
        buffer_add_text(&choices,
                        KEY_HINT("Enter", "no, with this reason") "  " KEY_HINT("Esc", "back"));
    else if (!approval->confirming)
        buffer_format(
            &choices,
            KEY_HINT("y", "yes") "  %s%s" KEY_HINT("n", "no") "  %s" KEY_HINT("Esc", "stop") "%s",
            approval->is_about_hosts ? KEY_HINT("l", "this launch") "  " : "",
            approval->always ? KEY_HINT("a", "always") "  " : "",
            width >= ROOM_FOR_REASON ? KEY_HINT("r", "no, say why") "  " : "",
            approval->offers_confined ? "  " KEY_HINT("c", "confined mode") : "");
    else if (approval->unseen)
        buffer_format(&choices, KEY_HINT("Enter", "allow with %zu row%s unseen"), approval->unseen,
                      approval->unseen == 1 ? "" : "s");
    else
        buffer_add_text(&choices, KEY_HINT("Enter", "allow"));
    if (text_equal(approval->confirming, "a"))
        buffer_format(&choices, ", and save the rule%s",
                      approval->rules.count ? "  " KEY_HINT("Tab", "edit it") : "");
    else if (text_equal(approval->confirming, "c"))
        buffer_add_text(&choices, ", in confined mode");
    bool takes_keys = approval->armed || approval->is_explaining;
    strings_push(rows, styled_fit(takes_keys ? choices.data : NOT_ARMED_HINT, width));
}

void approval_render(struct approval *approval, int width, int height, struct frame *frame)
{
    struct strings *rows = &frame->rows;
    size_t before = rows->count;
    if (approval->width != width)
        lay_out(approval, width);
    render_title(approval, width, rows);
    size_t total = approval->rows.count;
    int room = height - (int)(rows->count - before) - 1 - approval->is_explaining;
    bool scrolls = room < 0 || total > (size_t)room;
    approval->page = total;
    if (scrolls)
        approval->page = room > 2 ? (size_t)room - 1 : 1;
    if (approval->first + approval->page > total)
        approval->first = total - approval->page;
    size_t end = approval->first + approval->page;
    for (size_t i = approval->first; i < end; i++) {
        bool is_visible = width >= MIN_WIDTH && (int)(rows->count - before) < height;
        approval->unseen -= is_visible && !approval->seen[i];
        approval->seen[i] = approval->seen[i] || is_visible;
        strings_add(rows, approval->rows.items[i]);
    }
    AUTO_FREE char *unseen = xformat(", %zu unseen", approval->unseen);
    if (scrolls)
        strings_format(rows, SGR_REVERSE " %s rows %zu-%zu of %zu%s ",
                       end < total ? "↓ MORE BELOW:" : "↑", approval->first + 1, end, total,
                       approval->unseen ? unseen : "");
    if (approval->is_explaining)
        form_render_line(&approval->explanation, width, frame);
    render_choices(approval, width, rows);
}

void approval_release(struct approval *approval)
{
    free_pointer(&approval->task);
    free_pointer(&approval->title);
    free_pointer(&approval->subject);
    free_pointer(&approval->where);
    free_pointer(&approval->diff);
    free_pointer(&approval->reason);
    free_pointer(&approval->always);
    picker_release(&approval->picker);
    rule_editor_release(&approval->editor);
    form_release(&approval->explanation);
    strings_release(&approval->rules);
    free(approval->seen);
    strings_release(&approval->rows);
    *approval = (struct approval){0};
}
