/*
 * What a caller and the keeper say to each other. A frame is a `struct message`, whose value is the
 * length of a body of words that each end in NUL.
 *
 * A connection carries one request. The keeper sends KEEP_ACCEPTED before it starts a command, so a
 * caller whose connection ends without that knows that nothing ran, and may ask another keeper.
 */
#ifndef TUI_KEEP_WIRE_H
#define TUI_KEEP_WIRE_H

#include "base/stream.h"
#include "base/strings.h"
#include "sandbox/job.h"

enum {
    KEEP_PROTOCOL_VERSION = 1,
    /* Where the keeper finds its listening socket. */
    KEEP_LISTENER_FD = 3,
};

/* The first three keep their number and meaning in every version. */
enum keep_frame {
    /* The keeper ends everything, answers with notices, and closes the connection as it exits. */
    KEEP_STOP = 1,
    KEEP_NOTICE,
    /* The answer has the same type. Its words are the project, the keeper's id, and then the
     * backend, the mode, the network and the count of jobs of each boundary. */
    KEEP_LIST,
    /* These two carry a `struct keep_call`, and the second brings the three descriptors. */
    KEEP_TERMINAL,
    KEEP_RUN,
    /* Words: an order for the reaper, and its value. */
    KEEP_ORDER,

    /* It brings the master and the slave. */
    KEEP_TERMINAL_OPENED,
    KEEP_ACCEPTED,
    /* Word: why nothing ran. */
    KEEP_REFUSED,
    /* Word: the signal. */
    KEEP_STOPPED,
    /* Words: the outcome, the code, the message, and then the notes. */
    KEEP_FINISHED,

    /* This request brings a pipe that a finished call's server still writes to, and has no answer.
     */
    KEEP_DISCARD,
};

/* One end of a connection. It starts zeroed. */
struct wire_end {
    struct watch watch;
    struct writer writer;
    bool is_open;
    int socket;
    /* The frame that is arriving, or has arrived. Its reader may take the descriptors. */
    bool has_header;
    struct message header;
    int fds[PROTOCOL_MAX_FDS];
    struct buffer body;
    struct strings words;
};

enum wire_progress {
    WIRE_INCOMPLETE,
    WIRE_FRAME,
    /* The peer has gone, or sent something that is no frame. */
    WIRE_ENDED,
};

/* Takes `socket`. */
void wire_end_open(struct wire_end *end, int socket);
/* Reads what has arrived, without waiting. A frame stays in `end` until the next call. */
enum wire_progress wire_read(struct wire_end *end);
/* Waits for a frame. WIRE_INCOMPLETE means that `limit_ms` has passed in silence. */
enum wire_progress wire_await(struct wire_end *end, int limit_ms);
/* Sends a frame with the borrowed `fds`, waiting if it must. `words` may be NULL. */
bool wire_send(const struct wire_end *end, enum keep_frame type, const struct strings *words,
               const int *fds, size_t fd_count);
/* Sends a frame, of which what must wait goes from the loop. `words` may be NULL. */
void wire_post(struct wire_end *end, struct loop *loop, enum keep_frame type,
               const struct strings *words);
/* Returns word number `index` of the frame, borrowed, or "" if there is none. */
const char *wire_word(const struct wire_end *end, size_t index);
int wire_number(const struct wire_end *end, size_t index);
void wire_end_release(struct wire_end *end);

#endif
