/*
 * Where a path may lead by the time a command runs. Unlike a route it can have several ends, since
 * the commands before it may or may not have made and removed links.
 */
#ifndef SANDBOX_BACKENDS_GATE_PATHS_H
#define SANDBOX_BACKENDS_GATE_PATHS_H

#include "sandbox/backends/gate/state.h"

/* `text` made absolute, or GATE_UNKNOWN. The caller frees it. */
char *gate_absolute(const struct gate_call *call, const char *text);
/* Adds each real path that the absolute `path` may mean. It may take and give GATE_UNKNOWN. */
void gate_resolve(struct gate_scan *scan, const char *path, bool follows_last,
                  struct strings *reals);
/* Adds the text of `word`, which stands for all below its fixed prefix, and what it matches now. */
void gate_match(const struct gate_call *call, const char *word, struct strings *texts);
/* All three in turn. A word that cannot be seen gives GATE_UNKNOWN. */
void gate_locate(const struct gate_call *call, const char *word, bool follows_last,
                 struct strings *reals);
/* The one real directory that `word` leads to, or GATE_UNKNOWN. The caller frees it. */
char *gate_locate_directory(const struct gate_call *call, const char *word);

/* These take real paths, and copy them. */
void gate_note_link(struct gate_scan *scan, const char *path, const char *text);
void gate_note_copy(struct gate_scan *scan, const char *path, const char *source);
void gate_note_disturbed(struct gate_scan *scan, const char *path);
/* It is a directory now, and nothing on the line so far could change that. */
bool gate_is_sure_directory(struct gate_scan *scan, const char *path);

#endif
