/*
 * Works out where a path may lead by the time a command runs. There can be several answers, since
 * the commands before it may or may not have made and removed links.
 */
#ifndef SANDBOX_BACKENDS_GATE_PATHS_H
#define SANDBOX_BACKENDS_GATE_PATHS_H

#include "sandbox/backends/gate/state.h"

/* Returns `text` as an absolute path, or GATE_UNKNOWN. The caller frees it. */
char *gate_absolute(const struct gate_call *call, const char *text);
/* Adds each real path that the absolute `path` may mean. GATE_UNKNOWN may go in and come out. */
void gate_resolve(struct gate_scan *scan, const char *path, bool follows_last,
                  struct strings *reals);
/*
 * Adds the names that the wildcards in `word` match now. It also adds the word's own text, which
 * stands for any later match below its fixed prefix.
 */
void gate_match(const struct gate_call *call, const char *word, struct strings *texts);
/* Adds each real path that `word` may mean, or GATE_UNKNOWN if the scan cannot see the word. */
void gate_locate(const struct gate_call *call, const char *word, bool follows_last,
                 struct strings *reals);
/* Returns the one real path that `word` leads to, or GATE_UNKNOWN. The caller frees it. */
char *gate_locate_directory(const struct gate_call *call, const char *word);

/* These record what a command may have done at the real `path`, for later ones. They copy it. */
void gate_note_link(struct gate_scan *scan, const char *path, const char *text);
void gate_note_copy(struct gate_scan *scan, const char *path, const char *source);
void gate_note_disturbed(struct gate_scan *scan, const char *path);
/* Returns true if `path` is a directory now, and no command so far could have changed that. */
bool gate_is_sure_directory(struct gate_scan *scan, const char *path);

#endif
