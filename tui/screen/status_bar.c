#include "tui/screen/status_bar.h"

#include "sandbox/traits.h"
#include "tui/screen/styled.h"

/* An alarm has capitals, marks and reverse video, so that it shows without colour too. */
#define ALARM SGR_BOLD SGR_RED SGR_REVERSE
#define SEPARATOR SGR_RESET SGR_DIM " · " SGR_RESET

enum {
    SEPARATOR_WIDTH = 3,
    /* What the rest of the second row needs on a narrow screen. */
    BESIDE_MODEL = 22,
    NEARLY_FULL = 80,
};

static void add_sandbox(const struct shell *shell, struct strings *parts)
{
    const struct sandbox *sandbox = agent_sandbox(shell->agent);
    const struct policy *policy = sandbox_policy(sandbox);
    enum sandbox_health health = sandbox_health(sandbox);
    if (policy->mode == SANDBOX_OFF) {
        strings_add_each(parts, ALARM " !! SANDBOX OFF !! ", SGR_BOLD "net open", NULL);
        return;
    }
    if (health == SANDBOX_UNAVAILABLE) {
        strings_add(parts, ALARM " !! SANDBOX UNAVAILABLE !! ");
        return;
    }
    if (traits_of(policy).is_advisory) {
        strings_format(parts, SGR_BOLD SGR_REVERSE " %s%s: not a security boundary ",
                       traits_of(policy).backend, policy->mode == SANDBOX_READ_ONLY ? " (ro)" : "");
        strings_add(parts, SGR_BOLD "reads and net open");
        return;
    }
    if (health == SANDBOX_WORKING)
        strings_format(parts, SGR_GREEN "sandbox %s (%s)", sandbox_mode_name(policy->mode),
                       traits_of(policy).backend);
    else
        strings_format(parts, "sandbox starting (%s)", traits_of(policy).backend);
    bool has_exceptions =
        policy->network_allow.count || policy->port_allow.count || policy->localhost;
    if (policy->network || has_exceptions)
        strings_format(parts, SGR_BOLD SGR_MAGENTA "net %s", policy->network ? "on" : "listed");
    else
        strings_add(parts, "net off");
}

static void add_session(const struct shell *shell, int width, struct strings *parts)
{
    const struct settings *settings = &shell->config->settings;
    strings_format(parts, "%s%s", settings->mode == MODE_DEFAULT ? "" : SGR_BOLD,
                   permission_mode_name(settings->mode));
    if (settings->engine && settings->mode == MODE_CONFINED)
        strings_add(parts, SGR_BOLD "as acceptEdits");
    if (settings->engine)
        return;
    const char *gap = agent_boundary_gap(shell->agent);
    if (gap)
        strings_format(parts, SGR_BOLD "commands ask: %s", gap);
    AUTO_FREE char *model = styled_one_line(settings->has_model ? settings->model : "no model");
    strings_push(parts, styled_fit(model, width > BESIDE_MODEL + 8 ? width - BESIDE_MODEL : 8));
    int used = (int)(100 * agent_context_share(shell->agent));
    strings_format(parts, "%sctx %d%%", used >= NEARLY_FULL ? SGR_BOLD : "", used);
}

void status_bar_render(const struct shell *shell, int width, struct strings *rows)
{
    AUTO(strings) parts = {0};
    AUTO_FREE char *engine =
        shell->config->settings.engine ? styled_one_line(shell->config->settings.engine) : NULL;
    if (engine)
        strings_format(&parts, ALARM " !! %s: NOT WRAPPED !! ", engine);
    add_sandbox(shell, &parts);
    add_session(shell, width, &parts);
    size_t jobs = agent_running_jobs(shell->agent);
    if (jobs)
        strings_format(&parts, SGR_BOLD "%zu job%s", jobs, jobs == 1 ? "" : "s");
    strings_add(rows, parts.items[0]);
    for (size_t i = 1; i < parts.count; i++) {
        char **row = &rows->items[rows->count - 1];
        if (styled_width(*row) + SEPARATOR_WIDTH + styled_width(parts.items[i]) <= width)
            replace_text(row, xformat("%s" SEPARATOR "%s", *row, parts.items[i]));
        else
            strings_add(rows, parts.items[i]);
    }
}
