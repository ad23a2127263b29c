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

/* The imports of one file. It starts zeroed but for its first two members, which it borrows. */
struct imports {
    const struct context *context;
    const struct setup_file *from;
    struct setup_files found;
    struct strings missing;
};

/* Finds the file that one `word` names, with the rights of `origin`, unless it was found before. */
void imports_add_word(struct imports *imports, const char *word, const char *base,
                      enum setup_origin origin);
/* Appends each found file's name and text, for a prompt. It does not scan them. */
void imports_attach(struct imports *imports, struct buffer *out);
void imports_release(struct imports *imports);

#endif
