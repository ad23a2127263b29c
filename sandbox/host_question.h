/* Who asks the user about a host that the policy does not list. Each place is a borrowed HOST:PORT.
 */
#ifndef SANDBOX_HOST_QUESTION_H
#define SANDBOX_HOST_QUESTION_H

#include <stdbool.h>

/* The members may be NULL, and nobody is asked then. */
struct host_asker {
    /* Returns false when nobody can be asked. Otherwise the answer follows from the loop. */
    bool (*ask)(void *data, const char *place);
    /* The command that waited for the answer is gone. */
    void (*withdraw)(void *data, const char *place);
    void *data;
};

#endif
