/* The files that a set-up file names as @path. Code spans, code blocks and comments name none. */
#ifndef AGENT_PROMPT_IMPORTS_H
#define AGENT_PROMPT_IMPORTS_H

#include "agent/prompt/setup_file.h"

/* Adds each word after an @ in the Markdown `text`, as it stands in the source, with the
 * punctuation that follows it. Returns false when there were too many to add all. */
bool imports_scan(const char *text, struct strings *words);
/*
 * Finds the files that `text`, which comes from the file `from`, imports, each once, and reads
 * none. A relative path starts at the folder `base`. What is refused gets a notice, and so does
 * what looks like a file's name and is missing.
 */
void imports_find(const struct context *context, const struct setup_file *from, const char *text,
                  const char *base, struct setup_files *found);
/* Finds those files, and appends each one's name and text, for a prompt. It does not scan them. */
void imports_attach(const struct context *context, const struct setup_file *from, const char *text,
                    const char *base, struct buffer *out);

#endif
