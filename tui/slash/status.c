/* /status: the model, what the conversation has used, and what is loaded. It asks no server. */
#include <stdint.h>
#include <string.h>

#include "agent/context/context.h"
#include "agent/history/spending.h"
#include "agent/model/wires.h"
#include "base/text.h"
#include "tui/slash/command.h"

enum {
    LABEL_WIDTH = 14,
    /* With these two, the whole answer fits a screen of 80 by 24. */
    LIST_WIDTH = 63,
    LIST_ROWS = 3,
};

static void write_row(struct buffer *out, const char *label, const char *text)
{
    buffer_format(out, "%-*s%s\n", LABEL_WIDTH, label, text);
}

/* Returns the count as in "950", "12.3k" or "1.25M". The caller frees it. */
static char *abbreviate(size_t count)
{
    if (count < 1000)
        return xformat("%zu", count);
    return count < 999950 ? xformat("%.1fk", (double)count / 1e3)
                          : xformat("%.2fM", (double)count / 1e6);
}

static void write_model(const struct shell *shell, struct buffer *out)
{
    const struct settings *settings = &shell->config->settings;
    const struct endpoint endpoint = agent_endpoint(shell->agent);
    if (settings->engine) {
        AUTO_FREE char *text = xformat("that of %s, which keeps its own counts", settings->engine);
        write_row(out, "Model", text);
        return;
    }
    AUTO_FREE char *model =
        settings->has_model
            ? xformat("%s, effort %s", endpoint.model, effort_name(settings->effort))
            : xformat("none is set, so %s is tried; /connect chooses one", endpoint.model);
    AUTO_FREE char *address = xformat("%s (%s)", endpoint.url, wires_choose(&endpoint)->name);
    write_row(out, "Model", model);
    write_row(out, "Endpoint", address);
}

static void write_context(const struct shell *shell, struct buffer *out)
{
    const struct context_use use = agent_context_use(shell->agent);
    bool is_known = use.is_served || shell->config->settings.has_context_size;
    AUTO_FREE char *used = abbreviate(use.tokens);
    AUTO_FREE char *size = abbreviate(use.size);
    AUTO_FREE char *text = xformat("%s%s of %s tokens (%d%%)%s", use.tokens ? "about " : "", used,
                                   size, (int)(100 * agent_context_share(shell->agent)),
                                   is_known ? "" : "; the size is assumed");
    write_row(out, "Context", text);
}

/* A sum over some of the requests must not pass for that of all. */
static void write_sum(struct buffer *out, const char *label, const char *sum, size_t reports,
                      size_t requests)
{
    AUTO_FREE char *partial = xformat("%s, for %zu of %zu requests", sum, reports, requests);
    if (!reports)
        write_row(out, label, requests ? "not reported by the endpoint" : "none yet");
    else
        write_row(out, label, reports < requests ? partial : sum);
}

static void write_spending(const struct spending *spending, struct buffer *out)
{
    const struct usage *usage = &spending->usage;
    AUTO_FREE char *sent = abbreviate(usage->prompt);
    AUTO_FREE char *received = abbreviate(usage->completion);
    AUTO_FREE char *tokens = usage->cached && usage->prompt
                                 ? xformat("%s in (%zu%% cached), %s out", sent,
                                           100 * usage->cached / usage->prompt, received)
                                 : xformat("%s in, %s out", sent, received);
    AUTO_FREE char *cost = usage->cost > 0 && usage->cost < 0.0001
                               ? xstrdup("under $0.0001")
                               : xformat("$%.*f", usage->cost < 1 ? 4 : 2, usage->cost);
    write_sum(out, "Tokens", tokens, spending->counted, spending->requests);
    write_sum(out, "Cost", cost, spending->priced, spending->requests);
}

/* Lists the items, several to a row if it `packs`. Unless `in_full`, what does not fit is
 * counted. */
static void write_list(struct buffer *out, const char *label, const struct strings *items,
                       bool packs, bool in_full)
{
    if (!items->count)
        write_row(out, label, "none");
    for (size_t next = 0, row = 1; next < items->count; row++) {
        size_t left = items->count - next;
        AUTO_FREE char *text =
            text_first_line(items->items[next++], in_full ? SIZE_MAX : LIST_WIDTH);
        while (packs && next < items->count &&
               strlen(text) + strlen(", ") + strlen(items->items[next]) <= LIST_WIDTH)
            replace_text(&text, xformat("%s, %s", text, items->items[next++]));
        if (!in_full && row == LIST_ROWS && next < items->count) {
            replace_text(&text, xformat("and %zu more; /status all lists them", left));
            next = items->count;
        }
        write_row(out, row == 1 ? label : "", text);
    }
}

static void write_loaded(const struct shell *shell, bool in_full, struct buffer *out)
{
    AUTO(strings) files = {0};
    AUTO(strings) names = {0};
    AUTO(strings) servers = {0};
    /* A turn keeps the skills that it began with, since a call may be using one. */
    AUTO_JSON json_t *skills = agent_list_skills(shell->agent, !agent_is_busy(shell->agent));
    for (size_t i = 0; i < json_array_size(skills); i++)
        strings_add(&names, json_get_text(json_array_get(skills, i), "name"));
    agent_list_instructions(shell->agent, &files);
    agent_list_servers(shell->agent, &servers);
    if (!files.count)
        strings_add(&files, "none; /init drafts an AGENTS.md");
    write_list(out, "Instructions", &files, true, in_full);
    write_list(out, "Skills", &names, true, in_full);
    write_list(out, "MCP servers", &servers, false, in_full);
}

static bool run(struct shell *shell, const char *words, struct buffer *out, struct error *error)
{
    if (*words && !text_equal_folded(words, "all"))
        return slash_misuse(&status_command, error);
    write_model(shell, out);
    if (!shell->config->settings.engine) {
        write_context(shell, out);
        write_spending(agent_context(shell->agent)->spending, out);
    }
    write_loaded(shell, *words != '\0', out);
    return true;
}

const struct slash_command status_command = {
    .name = "/status",
    .usage = "[all]",
    .help = "show the model, tokens, cost and what is loaded",
    .run = run,
    .choices = (const char *const[]){"all", NULL},
};
