/*
 * Under pipefail, `seq 100000 | head -1` fails, because the writer dies when the reader leaves.
 * Bash has no option that excuses just that, and `&&` acts on the status long before dgc sees it.
 * So a check of the statuses is put after the pipeline. The pipeline's own text stays whole, and so
 * its processes, descriptors and signals are what they would have been.
 */
#ifndef AGENT_JOBS_PIPELINES_H
#define AGENT_JOBS_PIPELINES_H

/* Returns the script with those checks, which the caller frees. A script whose structure is in any
 * doubt comes back unchanged. */
char *pipelines_excuse_writers(const char *script);

#endif
