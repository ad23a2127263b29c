/* Signals as events on the loop. A process has one of these at a time. */
#ifndef BASE_SIGNALS_H
#define BASE_SIGNALS_H

#include "base/error.h"
#include "base/stream.h"

typedef void signal_callback(void *data, int signal_number);

struct signals {
    struct reader reader;
    signal_callback *callback;
    void *data;
};

/* `numbers` ends with 0. A signal that was ignored at start, as under nohup, stays ignored. */
bool signals_catch(struct signals *signals, struct loop *loop, const int *numbers,
                   signal_callback *callback, void *data, struct error *error);
/* Gives this process the signal's default effect, then catches it again. */
void signals_suffer(int signal_number);
/* The same, sent to the whole process group as a terminal would. */
void signals_suffer_with_group(int signal_number);
void signals_release(struct signals *signals);

#endif
