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

/* Catches `numbers`, which ends with 0. One that is ignored, as under nohup, stays ignored. */
bool signals_catch(struct signals *signals, struct loop *loop, const int *numbers,
                   signal_callback *callback, void *data, struct error *error);
/* Raises the signal with its default action, and catches it again if the process goes on. */
void signals_raise_default(int signal_number);
/* Does as `signals_raise_default`, but for the whole process group, as a terminal would. */
void signals_raise_default_in_group(int signal_number);
void signals_release(struct signals *signals);

#endif
