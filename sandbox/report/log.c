#include "sandbox/report/log.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/backends/backend.h"
#include "sandbox/report/masking.h"
#include "sandbox/traits.h"

#define NAME "sandbox.jsonl"
#define OLDER_NAME "sandbox.1.jsonl"
/* The log is rotated at this size, and one older file is kept. */
#define MAX_FILE MIB

enum {
    FORMAT_VERSION = 1,
    SHOWN_COMMAND = 100,
};

static void mask_keys(const struct host *host, json_t *entry)
{
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (entry, name, value) {
        AUTO_FREE char *masked =
            json_is_string(value) ? masking_keys(host, json_string_value(value)) : NULL;
        if (masked)
            json_set_text(entry, name, masked);
    }
}

void log_event(const struct host *host, const char *event, json_t *members)
{
    const int flags = O_WRONLY | O_CREAT | O_APPEND | O_NONBLOCK | O_CLOEXEC;
    AUTO_JSON json_t *entry =
        json_pack("{si sI so ss}", "version", FORMAT_VERSION, "time", (json_int_t)time(NULL),
                  "project", json_text(host->project), "event", event);
    json_object_update_new(entry, members);
    mask_keys(host, entry);
    AUTO_FREE char *record = json_to_line(entry);
    AUTO_FREE char *line = xformat("%s\n", record);
    AUTO_FREE char *path = path_join(host->state, NAME);
    AUTO_CLOSE int fd = open(path, flags, 0600);
    if (fd < 0 && errno == ENOENT && directory_make_private(host->state, NULL))
        fd = open(path, flags, 0600);
    /* A line is one write in append mode, so that two processes never mix their lines. */
    if (fd < 0 || !fd_write_all(fd, line, strlen(line)) || lseek(fd, 0, SEEK_CUR) < (off_t)MAX_FILE)
        return;
    AUTO_FREE char *older = path_join(host->state, OLDER_NAME);
    rename(path, older);
}

void log_command(const struct host *host, const struct policy *policy, const struct job_spec *spec,
                 const struct job_result *result)
{
    static const char *const outcomes[] = {[JOB_EXITED] = "exited",
                                           [JOB_SIGNALLED] = "signalled",
                                           [JOB_TIMED_OUT] = "timed_out",
                                           [JOB_CANCELLED] = "cancelled",
                                           [JOB_NOT_EXECUTED] = "not_executed",
                                           [JOB_UNAVAILABLE] = "unavailable",
                                           [JOB_FAILED] = "failed"};
    enum sandbox_mode mode = spec->lane == LANE_OUTSIDE ? SANDBOX_OFF : policy->mode;
    AUTO_FREE char *command = masking_command(host, spec->label);
    bool network = mode == SANDBOX_OFF || policy->network || traits_of(policy).is_advisory;
    log_event(host, spec->lane == LANE_HOOKS ? "hook" : "command",
              json_pack("{so ss ss? sb ss si}", "command", json_text(command), "sandbox",
                        sandbox_mode_name(mode), "backend",
                        mode == SANDBOX_OFF ? NULL : backend_name(policy), "network", network,
                        "outcome", outcomes[result->outcome], "code", result->code));
}

void log_refused_host(const struct host *host, const struct address *address)
{
    AUTO_FREE char *place = address_text(address);
    log_event(host, "refused_host", json_pack("{so}", "host", json_text(place)));
}

void log_grant(const struct host *host, bool granted, const char *key, const char *value)
{
    log_event(host, granted ? "grant" : "revocation",
              json_pack("{ss so}", "key", key, "value", json_text(value)));
}

static const char *member(const json_t *entry, const char *key)
{
    return json_get_text(entry, key) ? json_get_text(entry, key) : "none";
}

/* Says how a command ended, with its code only where that means something. */
static char *describe_outcome(const json_t *entry)
{
    const char *outcome = member(entry, "outcome");
    int code = (int)json_get_integer(entry, "code");
    if (text_equal(outcome, "not_executed"))
        return xformat("not executed (%s)", strerror(code));
    if (text_equal(outcome, "exited") || text_equal(outcome, "signalled"))
        return xformat("%s %d", outcome, code);
    return xstrdup(text_equal(outcome, "timed_out") ? "timed out" : outcome);
}

static char *describe(const json_t *entry)
{
    if (json_get_text(entry, "host"))
        return xformat("refused %s", member(entry, "host"));
    if (json_get_text(entry, "signing_key"))
        return xformat("signed %s: %s", member(entry, "object"), member(entry, "title"));
    if (json_get_text(entry, "remote"))
        return xformat("%s %s %s: %s", member(entry, "event"), member(entry, "remote"),
                       member(entry, "outcome"),
                       member(entry, json_get_text(entry, "changes") ? "changes" : "url"));
    if (json_get_text(entry, "key"))
        return xformat("%s %s %s", member(entry, "event"), member(entry, "key"),
                       member(entry, "value"));
    AUTO_FREE char *command = text_first_line(member(entry, "command"), SHOWN_COMMAND);
    AUTO_FREE char *outcome = describe_outcome(entry);
    return xformat("%s [%s, %s, network %s] %s: %s", member(entry, "event"),
                   member(entry, "sandbox"), member(entry, "backend"),
                   json_is_true(json_object_get(entry, "network")) ? "on" : "off", outcome,
                   command);
}

static void read_entries(const struct host *host, const char *name, struct strings *shown)
{
    AUTO_FREE char *path = path_join(host->state, name);
    AUTO(buffer) content = {0};
    AUTO(strings) lines = {0};
    AUTO_FREE char *project = masking_keys(host, host->project);
    file_read(path, 16 * MAX_FILE, &content, NULL);
    strings_split(&lines, buffer_text(&content), "\n");
    for (size_t i = 0; i < lines.count; i++) {
        AUTO_JSON json_t *entry = json_loads(lines.items[i], 0, NULL);
        if (json_get_integer(entry, "version") != FORMAT_VERSION ||
            !text_equal(json_get_text(entry, "project"), project))
            continue;
        time_t seconds = (time_t)json_get_integer(entry, "time");
        struct tm when = {0};
        localtime_r(&seconds, &when);
        AUTO_FREE char *text = describe(entry);
        strings_format(shown, "%02d-%02d %02d:%02d:%02d %s", when.tm_mon + 1, when.tm_mday,
                       when.tm_hour, when.tm_min, when.tm_sec, text);
    }
}

void log_write_recent(const struct host *host, size_t count, struct buffer *out)
{
    AUTO(strings) shown = {0};
    read_entries(host, OLDER_NAME, &shown);
    read_entries(host, NAME, &shown);
    for (size_t i = shown.count > count ? shown.count - count : 0; i < shown.count; i++)
        buffer_format(out, "%s\n", shown.items[i]);
    buffer_format(out, "%s is in %s/" NAME ".\n",
                  shown.count ? "The log" : "Nothing of this project", host->state_as_given);
}
