/* What the processes below the test hold. It looks at no other process. */
#ifndef TESTS_STRESS_WATCHING_H
#define TESTS_STRESS_WATCHING_H

#include "tests/support/model.h"

/* First in main. Whatever dgc orphans then becomes the test's child, and so cannot be missed. */
void watching_begin(int argc, char **argv);
/* Asserts that there is one with this name. */
pid_t descendant_called(pid_t ancestor, const char *name);
/* For it and each descendant: the name, and how many descriptors and mounts it has. */
const char *holdings(pid_t pid);
/* It must still be running. */
void assert_memory_stayed_bounded(pid_t pid);
/* Waits for that. The model server does not count. */
void assert_no_process_remains(void);
/* `count` times `text`. */
const char *repeated(const char *text, size_t count);

#endif
