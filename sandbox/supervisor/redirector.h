/*
 * Leads a command's TCP connections through dgc's proxy, for programs that know of no proxy.
 *
 * A seccomp filter hands every `connect` to one process, the redirector. For an address beyond the
 * boundary, that connects the command's own socket to the proxy and asks for a tunnel, while the
 * call waits. It has no more rights than a command, and a call that evades it finds no network.
 */
#ifndef SANDBOX_SUPERVISOR_REDIRECTOR_H
#define SANDBOX_SUPERVISOR_REDIRECTOR_H

#include <stdbool.h>

/*
 * Makes the calling process the redirector, and returns true in a child, which goes on as the
 * supervisor. The caller must have no child yet, and must block SIGCHLD. Returns false, with
 * nothing changed, where the system cannot.
 */
bool redirector_start(void);

#endif
