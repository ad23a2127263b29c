/*
 * Under pipefail, `seq 100000 | head -1` fails, because the writer dies when the reader leaves.
 * Bash has no option that excuses just that, and `&&` acts on the status long before dgc sees it.
 * So each writer gets a wrapper that turns this one failure into success.
 */
#ifndef AGENT_JOBS_PIPELINES_H
#define AGENT_JOBS_PIPELINES_H

/* Returns the script with its writers wrapped, which the caller frees. A script whose structure is
 * in any doubt comes back unchanged. */
char *pipelines_excuse_writers(const char *script);

#endif
