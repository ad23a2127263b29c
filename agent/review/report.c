#include "agent/review/report.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

enum {
    REPORT_VERSION = 1,
    MAX_CANDIDATES = 200,
    DEFAULT_SEVERITY = 2,
};

/* The severities, gravest first, each with the words that models use for it. */
static const char *const severities[][5] = {{"critical", "blocker", "p0", NULL},
                                            {"high", "error", "major", "p1", NULL},
                                            {"medium", "warning", "p2", NULL},
                                            {"low", "minor", "info", "nit", NULL}};

const char report_answer_format[] =
    "End with one JSON object and nothing else:\n"
    "{\"summary\": \"one or two sentences\", \"findings\": [{\"file\": \"path\", \"line\": 1, "
    "\"severity\": \"critical, high, medium or low\", \"title\": \"one line\", \"detail\": \"why, "
    "and the fix\"}]}\n"
    "The line is the number in the new file. With no fault to report, \"findings\" is [].";

json_t *report_new(void)
{
    return json_pack("{si sb sn s[] s[] s[] s[]}", "version", REPORT_VERSION, "ok", true, "error",
                     "findings", "reviewed", "skipped", "notes");
}

static void append(json_t *report, const char *key, json_t *item)
{
    json_array_append_new(json_object_get(report, key), item);
}

void report_add_note(json_t *report, const char *note)
{
    if (!text_is_empty(note))
        append(report, "notes", json_text(note));
}

void report_add_reviewed(json_t *report, const char *file)
{
    const json_t *reviewed = json_object_get(report, "reviewed");
    if (!text_equal(json_string_value(json_array_get(reviewed, json_array_size(reviewed) - 1)),
                    file))
        append(report, "reviewed", json_text(file));
}

void report_add_skipped(json_t *report, const char *file, const char *reason)
{
    json_t *reviewed = json_object_get(report, "reviewed");
    const json_t *skipped = json_object_get(report, "skipped");
    /* A file that is cut into parts counts as reviewed only if all of them were. */
    if (text_equal(json_string_value(json_array_get(reviewed, json_array_size(reviewed) - 1)),
                   file))
        json_array_remove(reviewed, json_array_size(reviewed) - 1);
    if (!text_equal(json_get_text(json_array_get(skipped, json_array_size(skipped) - 1), "file"),
                    file))
        append(report, "skipped",
               json_pack("{so so}", "file", json_text(file), "reason", json_text(reason)));
}

void report_fail(json_t *report, const char *failure)
{
    json_object_set_new(report, "ok", json_false());
    if (!json_get_text(report, "error"))
        json_set_text(report, "error", failure);
}

static const char *read_severity(const char *word)
{
    AUTO_FREE char *lowered = text_lowered(word ? word : "");
    for (size_t i = 0; i < COUNT_OF(severities); i++) {
        if (text_in(lowered, severities[i]))
            return severities[i][0];
    }
    return severities[DEFAULT_SEVERITY][0];
}

static const char *first_text(const json_t *object, const char *const *keys)
{
    while (*keys && !json_get_text(object, *keys))
        keys++;
    return *keys ? json_get_text(object, *keys) : NULL;
}

/* A finding in another form is kept whole as its own title, rather than lost. */
static json_t *read_finding(const json_t *given)
{
    const json_t *line = json_object_get(given, "line");
    json_int_t number = json_is_string(line) ? strtoll(json_string_value(line), NULL, 10)
                                             : json_integer_value(line);
    const char *title = first_text(given, (const char *const[]){"title", "message", "issue", NULL});
    const char *detail =
        first_text(given, (const char *const[]){"detail", "description", "body", NULL});
    AUTO_FREE char *whole = json_to_line(given);
    return json_pack("{so sI ss so so}", "file",
                     json_text(first_text(given, (const char *const[]){"file", "path", NULL})),
                     "line", number > 0 ? number : 0, "severity",
                     read_severity(json_get_text(given, "severity")), "title",
                     json_text(title ? title : whole), "detail", json_text(detail));
}

/* Returns the last object with findings, since before it the model may quote one from the code
 * under review. The caller owns it. */
static json_t *find_answer(const char *text)
{
    json_t *found = NULL;
    const char *at = text;
    for (int tries = 0; tries < MAX_CANDIDATES && (at = strchr(at, '{')); tries++) {
        json_error_t end;
        AUTO_JSON json_t *object = json_loads(at, JSON_DISABLE_EOF_CHECK, &end);
        at += object ? end.position : 1;
        if (json_is_array(json_object_get(object, "findings"))) {
            json_release(&found);
            found = json_incref(object);
        }
    }
    return found;
}

bool report_add_answer(json_t *report, const char *answer)
{
    AUTO_JSON json_t *object = find_answer(answer);
    const json_t *findings = json_object_get(object, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++)
        append(report, "findings", read_finding(json_array_get(findings, i)));
    report_add_note(report, json_get_text(object, "summary"));
    return object != NULL;
}

void report_sort(json_t *report)
{
    const json_t *findings = json_object_get(report, "findings");
    json_t *sorted = json_array();
    for (size_t grade = 0; grade < COUNT_OF(severities); grade++) {
        for (size_t i = 0; i < json_array_size(findings); i++) {
            if (text_equal(json_get_text(json_array_get(findings, i), "severity"),
                           severities[grade][0]))
                json_array_append(sorted, json_array_get(findings, i));
        }
    }
    json_object_set_new(report, "findings", sorted);
}

static void write_finding(const json_t *finding, struct buffer *out)
{
    AUTO(strings) lines = {0};
    buffer_format(out, "%s:%" JSON_INTEGER_FORMAT ": %s: %s\n", json_get_text(finding, "file"),
                  json_get_integer(finding, "line"), json_get_text(finding, "severity"),
                  json_get_text(finding, "title"));
    strings_split(&lines, json_get_text(finding, "detail"), "\n");
    for (size_t i = 0; i < lines.count; i++)
        buffer_format(out, "    %s\n", lines.items[i]);
    buffer_add_char(out, '\n');
}

void report_write(const json_t *report, struct buffer *out)
{
    const json_t *findings = json_object_get(report, "findings");
    const json_t *notes = json_object_get(report, "notes");
    const json_t *skipped = json_object_get(report, "skipped");
    size_t reviewed = json_array_size(json_object_get(report, "reviewed"));
    for (size_t i = 0; i < json_array_size(findings); i++)
        write_finding(json_array_get(findings, i), out);
    for (size_t i = 0; i < json_array_size(notes); i++)
        buffer_format(out, "%s\n\n", json_string_value(json_array_get(notes, i)));
    for (size_t i = 0; i < json_array_size(skipped); i++)
        buffer_format(out, "Not reviewed: %s (%s)\n",
                      json_get_text(json_array_get(skipped, i), "file"),
                      json_get_text(json_array_get(skipped, i), "reason"));
    if (reviewed)
        buffer_format(out, "%zu finding%s in %zu file%s.\n", json_array_size(findings),
                      json_array_size(findings) == 1 ? "" : "s", reviewed,
                      reviewed == 1 ? "" : "s");
    else if (!json_get_text(report, "error") && !json_array_size(skipped))
        buffer_add_text(out, "There is no change to review.\n");
}
