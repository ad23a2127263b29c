/* A scripted model server on loopback. Replies are queued, and requests are kept. These replies are
 * Chat Completions, and wires.h has those of the other APIs. */
#ifndef TESTS_SUPPORT_MODEL_H
#define TESTS_SUPPORT_MODEL_H

#include "tests/support/process.h"

void model_open(void);
void model_close(void);
const char *model_url(void);

/*
 * What follows is about the conversation whose first prompt starts with "NAME:". Each such
 * conversation has replies of its own, so that sub-agents can run in any order. "" is all others.
 */
void model_select(const char *name);
/* One reply with a `task` call for each name, whose prompt is "NAME: go". */
void model_starts_tasks(const char *const *names);

/* Each of these queues one reply. `arguments` is in js() form. */
void model_says(const char *text);
void model_calls(const char *tool, const char *arguments);
void model_runs(const char *command);
void model_runs_each(const char *const *commands);
/* Has the host run `script` while the model thinks about the reply that is queued next. */
void model_thinks_during(const char *script);
/* `body` is sent as it is. With `hold`, the connection then stays open and silent. */
void model_sends(int status, const char *body, bool hold);
/* The whole answer, with its status line. If it has a Content-Length, the connection is kept. */
void model_answers(const char *answer);

/* Probes for the context's size use up no reply, and count as no request or connection. They get
 * the `page`, in js() form, that was published for their path, or else status 404. */
void model_publishes(const char *path, const char *page);
#define PAGE_FAILS "(status 500)"
#define PAGE_HANGS "(no answer)"
/* The headers of all probes so far. */
const char *model_probes(void);

size_t model_connection_count(void);
size_t model_reply_count(void);
size_t model_request_count(void);
/* Counting from 0; negative from the end. */
const char *model_request(int index);
const char *model_headers(int index);
const char *model_last_message(int index);
const char *model_system_prompt(int index);

/* Forgets every reply and request. */
void model_forget(void);
/* One turn of -p with one call, under `options`. Returns the result that the model got. */
const char *tool_gives(const char *const *options, const char *tool, const char *arguments);

/* A TCP listener on loopback, which the caller closes. */
int listen_on_loopback(int *port);
size_t count_in(const char *text, const char *part);

#endif
