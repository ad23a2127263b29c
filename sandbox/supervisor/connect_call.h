/* A command's `connect`, which seccomp holds until it is answered. Only Linux has this. */
#ifndef SANDBOX_SUPERVISOR_CONNECT_CALL_H
#define SANDBOX_SUPERVISOR_CONNECT_CALL_H

#include <stdint.h>
#include <sys/types.h>

#include "base/address.h"

struct connect_call {
    int listener;
    uint64_t id;
    pid_t thread;
    /* The socket's number in the caller. */
    int number;
    /* The family is AF_UNSPEC unless the call names a whole IP address. */
    union socket_address target;
    /* These two are -1 until `connect_call_open`: the caller's process, and its socket. */
    int process;
    int socket;
};

/* Holds all later calls of this process and its descendants. Returns the listener, or -1. */
int connect_calls_hold(void);
/* Connects without being held. */
int connect_unheld(int socket, const union socket_address *address);

/* Takes the next call from the readable `listener`. Returns false if its caller has gone on. */
bool connect_call_receive(struct connect_call *call, int listener);
bool connect_call_open(struct connect_call *call);
/* Both of these end the call and close its descriptors. The first lets the kernel carry it out. */
void connect_call_pass(struct connect_call *call);
void connect_call_answer(struct connect_call *call, int error_number);

#endif
