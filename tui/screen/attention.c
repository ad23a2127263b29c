#include "tui/screen/attention.h"

#include "base/loop.h"
#include "tui/screen/terminal.h"

void attention_take(struct attention *attention, const struct settings *settings,
                    const struct event *event)
{
    double unattended = (double)(clock_ms() - attention->present_ms) / 1000;
    if (event->kind == EVENT_QUESTION || event->kind == EVENT_QUESTION_END) {
        attention->question_waits = attention->bell_is_due = event->kind == EVENT_QUESTION;
    } else if (event->kind == EVENT_DONE && unattended >= settings->notify_after) {
        attention->ending = event->failed ? "dgc: stopped" : "dgc: done";
        attention->bell_is_due = true;
    }
}

void attention_note_key(struct attention *attention)
{
    attention->present_ms = clock_ms();
    attention->ending = NULL;
}

void attention_show(struct attention *attention, const struct settings *settings, bool busy)
{
    if (busy)
        attention->ending = NULL;
    const char *title = attention->question_waits ? "dgc: a question waits" : attention->ending;
    terminal_set_title(settings->notify ? title : NULL);
    if (settings->notify && title && attention->bell_is_due)
        terminal_ring();
    attention->bell_is_due = false;
}
