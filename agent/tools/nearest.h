/* Finds where a text comes closest to one that it lacks. */
#ifndef AGENT_TOOLS_NEAREST_H
#define AGENT_TOOLS_NEAREST_H

/* Returns advice for the model, with the nearest lines and their numbers. The caller frees it. */
char *nearest_describe(const char *text, const char *wanted);

#endif
