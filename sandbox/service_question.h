/* What a service asks the user before it acts for a command. */
#ifndef SANDBOX_SERVICE_QUESTION_H
#define SANDBOX_SERVICE_QUESTION_H

#include <stdbool.h>

/* Everything is borrowed. */
struct service_question {
    /* The kind of act, such as "git push", what it is done to, and why the user is asked. */
    const char *act;
    const char *subject;
    const char *reason;
    /* With a `key`, a yes grants it for this launch: `item` joins that list, or without an item the
     * switch goes on. "Always" also saves that. */
    const char *key;
    const char *item;
    /* Without a key, a yes is for this one act. "Always" saves this allow rule, if there is one. */
    const char *rule;
};

/* Who puts such questions to the user. The members may be NULL, and nobody is asked then. */
struct service_asker {
    /* Returns false when nobody can be asked. Otherwise the answer to `id` follows from the loop.
     */
    bool (*ask)(void *data, unsigned id, const struct service_question *question);
    /* The command that waited for the answer is gone. */
    void (*withdraw)(void *data, unsigned id);
    void *data;
};

enum service_answer {
    SERVICE_NOBODY_TO_ASK,
    SERVICE_DENIED,
    SERVICE_ALLOWED,
};

#endif
