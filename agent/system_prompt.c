#include "agent/system_prompt.h"

#include "agent/permissions/permissions.h"
#include "base/encoding.h"
#include "base/excerpt.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

#define MAX_INSTRUCTIONS (64 * KIB)

static void add_sandbox(struct buffer *out, const struct context *context)
{
    const struct policy *policy = sandbox_policy(context->sandbox);
    if (policy->mode == SANDBOX_OFF) {
        buffer_add_text(
            out, "The sandbox is off. Commands run with all the user's rights, so take care.\n");
        return;
    }
    if (sandbox_health(context->sandbox) == SANDBOX_UNAVAILABLE) {
        buffer_format(out, "The sandbox is unavailable, so no command can run: %s\n",
                      sandbox_failure(context->sandbox));
        return;
    }
    buffer_format(out, "The sandbox is %s, and the network is %s.\n",
                  sandbox_mode_name(policy->mode), policy->network ? "on" : "off");
    if (policy->mode == SANDBOX_READ_ONLY)
        buffer_add_text(out, "- The project cannot be changed, by commands or by tools.\n");
    else
        buffer_add_text(out, "- Commands can change the project, except git's config and hooks, "
                             "and .dgc/. In a linked worktree they cannot commit.\n");
    buffer_add_text(
        out, "- The home and /tmp are private and writable, and are discarded when dgc exits.\n");
    if (!policy->network)
        buffer_add_text(out, "- Nothing can be downloaded. A server that a command starts is "
                             "reachable on localhost by later commands, and not by the user.\n");
    buffer_add_text(
        out, "- Commands see only the project, the system and the toolchains on PATH, and few "
             "environment variables. Hidden is not missing: a file, variable or credential "
             "that you cannot see may well exist outside. Do not recreate it, reinstall it or "
             "report it as absent, and do not try to get round the sandbox. Tell the user what "
             "is needed; they can change the sandbox with /sandbox.\n");
}

/* A command could have made the file a link to something that the model must not see. */
static bool may_show(const struct config *config, const struct place *place)
{
    const struct permission_request request = {"Read", ACTION_READ, NULL, place};
    AUTO(decision) decision = {0};
    permissions_decide(&config->settings, &config->host, &request, &decision);
    return (place->zone == ZONE_PROJECT || place->zone == ZONE_PROTECTED) &&
           decision.verdict != VERDICT_DENY;
}

static void add_instructions(struct buffer *out, const struct context *context,
                             const char *directory, const char *name, struct strings *seen)
{
    struct workspace *workspace = context->workspace;
    AUTO_FREE char *path = path_join(directory, name);
    AUTO(place) place = {0};
    AUTO(buffer) bytes = {0};
    AUTO(buffer) text = {0};
    struct encoding encoding;
    if (!file_mode(path) || !workspace->resolve(workspace, path, &place, NULL) ||
        !may_show(context->config, &place) || strings_contain(seen, place.path) ||
        !workspace->read(workspace, &place, 16 * MIB, &bytes, NULL) ||
        !encoding_decode(&bytes, &encoding, &text, NULL))
        return;
    strings_add(seen, place.path);
    AUTO(excerpt) excerpt = {.limit = MAX_INSTRUCTIONS};
    excerpt_add(&excerpt, buffer_text(&text), text.length);
    buffer_format(out, "\nThe project's instructions, from %s:\n\n", path);
    excerpt_write(&excerpt, out);
    buffer_end_line(out);
}

char *system_prompt(const struct context *context)
{
    static const char *const names[] = {"AGENTS.md", "DGC.md"};
    const struct host *host = &context->config->host;
    struct buffer out = {0};
    buffer_add_text(
        &out, "You are dgc, a coding agent in the user's terminal. Use the tools to do what is "
              "asked. Read before you edit, check your work by running it, and answer briefly. "
              "When a call is denied, do not look for another way to do the same.\n\n");
    buffer_format(&out, "The project is %s, and the working directory is %s.\n", host->project,
                  host->directory);
    if (context->config->settings.mode == MODE_PLAN)
        buffer_add_text(&out, "This is plan mode: read the project and propose a plan. Commands "
                              "and edits are denied.\n");
    add_sandbox(&out, context);
    AUTO(strings) seen = {0};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        add_instructions(&out, context, host->project, names[i], &seen);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        add_instructions(&out, context, host->directory, names[i], &seen);
    return buffer_take(&out);
}
