#include "tui/front/doctor.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/os.h"
#include "base/path.h"
#include "base/program.h"
#include "base/route.h"
#include "base/text.h"
#include "sandbox/project.h"
#include "sandbox/report/capabilities.h"
#include "tui/keep/control.h"
#include "tui/safe_text.h"
#include "tui/status.h"

enum {
    REPORT_VERSION = 1
};

struct doctor {
    struct config config;
    struct loop *loop;
    struct sandbox *sandbox;
    /* An empty project, for when the working directory cannot be one. */
    char *scratch_project;
    struct status status;
};

static void doctor_release(struct doctor *doctor)
{
    status_release(&doctor->status);
    sandbox_free(doctor->sandbox);
    loop_free(doctor->loop);
    if (doctor->scratch_project)
        directory_remove_tree(AT_FDCWD, doctor->scratch_project);
    free(doctor->scratch_project);
    config_release(&doctor->config);
}

static void on_notice(void *data, const char *text)
{
    strings_add(data, text);
}

/* People run this from their home, and then want to hear about the machine. */
static void choose_project(struct doctor *doctor)
{
    struct host *host = &doctor->config.host;
    AUTO(error) refusal = {0};
    AUTO_FREE char *directory = path_join(host_temporary_directory(host), "dgc-doctor-XXXXXX");
    if (host_check_project(host, &refusal) || !mkdtemp(directory))
        return;
    strings_format(&doctor->config.notices, "Checked with an empty project, because here %s",
                   refusal.message);
    char *real = route_real_path(directory);
    doctor->scratch_project = take_text(&directory);
    replace_text(&host->project, real ? real : xstrdup(doctor->scratch_project));
    replace_text(&host->directory, xstrdup(host->project));
}

static void print_json(const struct status *status, const struct config *config)
{
    AUTO_JSON json_t *report = json_pack("{si ss sb}", "version", REPORT_VERSION, "dgc",
                                         DGC_VERSION, "ok", !status->failure);
    json_set_text(report, "sandbox", status->state);
    json_set_text(report, "backend", status->backend);
    json_object_set_new(report, "network", json_boolean(status->network));
    json_set_text(report, "project", status->project);
    json_object_set_new(report, "problem",
                        status->failure ? json_text(status->failure) : json_null());
    json_object_set_new(report, "guarantees", json_from_strings(&status->guarantees));
    json_object_set_new(report, "not_covered", json_from_strings(&status->limits));
    json_object_set_new(report, "security_boundary",
                        json_boolean(status->guarantees.count && !status->is_advisory));
    json_object_set_new(report, "alternative",
                        status->offers_landlock ? json_string("landlock") : json_null());
    json_object_set_new(report, "capabilities", capabilities_json(status->policy, status->host));
    json_object_set_new(report, "kept", keep_list(&config->host));
    json_object_set_new(report, "warnings", json_from_strings(&config->notices));
    AUTO_FREE char *text = json_dumps(report, JSON_INDENT(2) | JSON_ENSURE_ASCII);
    puts(text);
}

static void print_text(const struct status *status, const struct config *config)
{
    const struct strings *warnings = &config->notices;
    AUTO(buffer) out = {0};
    buffer_add_text(&out, "dgc " DGC_VERSION "\n");
    status_write_summary(status, &out);
    status_write_details(status, &out);
    AUTO_JSON json_t *kept = keep_list(&config->host);
    keep_write_list(kept, &out);
    for (size_t i = 0; i < warnings->count; i++)
        buffer_format(&out, "Note: %s\n", warnings->items[i]);
    AUTO_FREE char *safe = safe_text(out.data);
    fputs(safe, stdout);
}

static bool offer_landlock(struct config *config)
{
    if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
        return false;
    fputs("Use the weaker landlock backend from now on? [y/N] ", stdout);
    fflush(stdout);
    AUTO_FREE char *line = NULL;
    size_t size = 0;
    AUTO_FREE char *answer = text_trimmed(getline(&line, &size, stdin) > 0 ? line : "");
    if (!text_equal_folded(answer, "y") && !text_equal_folded(answer, "yes"))
        return false;
    AUTO_JSON json_t *change = json_pack("{ss}", "sandbox_backend", "landlock");
    AUTO(error) error = {0};
    if (config_save(config, change, &error))
        return puts("Saved.") >= 0;
    complain("%s", error.message);
    return false;
}

int doctor_main(const struct arguments *arguments)
{
    AUTO(doctor) doctor = {.loop = loop_new()};
    AUTO(error) error = {0};
    struct config *config = &doctor.config;
    if (!config_load(config, environ, ".", &arguments->flags, &error)) {
        if (arguments->json)
            print_json(&(struct status){.state = "unavailable", .failure = error.message}, config);
        complain("%s", error.message);
        return STATUS_USAGE;
    }
    bool turned_off = config->settings.policy.mode == SANDBOX_OFF;
    if (turned_off)
        config->settings.policy.mode = SANDBOX_ON;
    choose_project(&doctor);
    doctor.sandbox = sandbox_new(doctor.loop, &config->host, &config->settings.policy, on_notice,
                                 &config->notices);
    status_gather(&doctor.status, doctor.loop, doctor.sandbox, &config->host);
    if (turned_off && !doctor.status.failure) {
        doctor.status.state = "off";
        strings_release(&doctor.status.guarantees);
        strings_release(&doctor.status.limits);
        strings_add(&config->notices, "The sandbox works here, but your settings turn it off. Type "
                                      "/sandbox on in the shell.");
    }
    if (arguments->json)
        print_json(&doctor.status, config);
    else
        print_text(&doctor.status, config);
    if (doctor.status.offers_landlock && !arguments->json && offer_landlock(config))
        return STATUS_DONE;
    return doctor.status.failure ? STATUS_FAILED : STATUS_DONE;
}
