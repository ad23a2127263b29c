#include "agent/turn/steering.h"

#include "agent/history/message.h"
#include "agent/turn/unseen.h"
#include "base/text.h"

bool steering_waits(const struct steering *steering)
{
    return steering->waiting && steering->waiting->count;
}

void steering_take(struct steering *steering)
{
    replace_text(&steering->line, xstrdup(steering->waiting->items[0]));
    strings_remove(steering->waiting, 0);
}

void steering_note_sent(struct steering *steering, const char *text)
{
    strings_push(&steering->typed, take_text(&steering->line));
    strings_add(&steering->sent, text);
}

char *steering_open_prompt(const struct steering *steering, const struct conversation *conversation,
                           const char *prompt)
{
    /* A summary keeps the last results and all that follows them as it is. */
    bool keeps_newest = unseen_start(conversation) < conversation_length(conversation);
    size_t count = keeps_newest ? steering->answered : steering->sent.count;
    struct buffer text = {0};
    buffer_add_text(&text, prompt);
    for (size_t i = 0; i < count; i++)
        buffer_format(&text, "\n\n[The user then added]\n%s", steering->sent.items[i]);
    return buffer_take(&text);
}

/* Updates to the system prompt may follow a line, and a summary may have replaced it. */
static bool ends_with_line(const struct conversation *conversation, const char *text)
{
    for (size_t i = conversation_length(conversation); i-- > 0;) {
        const json_t *message = json_array_get(conversation->messages, i);
        if (!message_is_update(message))
            return text_equal(json_get_text(message, "content"), text);
    }
    return false;
}

void steering_give_back(struct steering *steering, struct conversation *conversation)
{
    if (!steering->waiting)
        return;
    for (size_t i = steering->sent.count; i-- > steering->answered;) {
        if (ends_with_line(conversation, steering->sent.items[i]))
            conversation_retract(conversation);
    }
    struct strings lines = {0};
    for (size_t i = steering->answered; i < steering->typed.count; i++)
        strings_add(&lines, steering->typed.items[i]);
    if (steering->line)
        strings_add(&lines, steering->line);
    strings_extend(&lines, steering->waiting);
    strings_release(steering->waiting);
    *steering->waiting = lines;
    steering_release(steering);
}

void steering_release(struct steering *steering)
{
    free_pointer(&steering->line);
    strings_release(&steering->typed);
    strings_release(&steering->sent);
    steering->answered = 0;
}
