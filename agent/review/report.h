/* What a review found, as the JSON that `dgc review` prints, and as text. */
#ifndef AGENT_REVIEW_REPORT_H
#define AGENT_REVIEW_REPORT_H

#include "base/buffer.h"
#include "base/json.h"

/* What to tell the model, so that `report_add_answer` can read its answer. */
extern const char report_answer_format[];

/* The caller owns the result. */
json_t *report_new(void);
/* Adds the findings and the summary. Returns false, with nothing added, when the answer has no such
 * form. */
bool report_add_answer(json_t *report, const char *answer);
void report_add_note(json_t *report, const char *note);
void report_add_reviewed(json_t *report, const char *file);
void report_add_skipped(json_t *report, const char *file, const char *reason);
/* Marks the report as failed. Only the first failure is kept. */
void report_fail(json_t *report, const char *failure);
/* Puts the gravest findings first. */
void report_sort(json_t *report);
void report_write(const json_t *report, struct buffer *out);

#endif
