/* /init: a turn in which the model drafts the project's instructions, or improves them. */
#include "base/file.h"
#include "base/path.h"
#include "tui/slash/command.h"

static const char guide[] =
    "The file is read by coding agents at the start of each conversation, so keep it under about "
    "60 lines. First read the README, the build files, the CI setup and any rules for other "
    "agents, such as .cursor/rules or .github/copilot-instructions.md. Give the commands that "
    "build, test (one test too) and lint, the layout as far as names do not show it, and the "
    "conventions and traps that are particular to this project. State only what you found, with "
    "no general advice and no secrets. Change no other file.";

/* Returns the name of the instruction file that the project's root has, or NULL. */
static const char *find_existing(const char *project)
{
    static const char *const names[] = {"AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", "DGC.md"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        AUTO_FREE char *path = path_join(project, names[i]);
        if (file_mode(path))
            return names[i];
    }
    return NULL;
}

/* Says why the file cannot be written and what to type, or returns NULL if it can. */
static const char *find_obstacle(const struct settings *settings)
{
    if (settings->policy.mode == SANDBOX_READ_ONLY)
        return "The sandbox is read-only, so the draft is only shown. To save it, type /sandbox "
               "on, and ask for that.";
    if (settings->mode == MODE_PLAN)
        return "In plan mode the draft is only shown. To save it, type /mode default, and ask for "
               "that.";
    return NULL;
}

static bool run(struct shell *shell, const char *words, struct buffer *out, struct error *error)
{
    (void)out;
    (void)error;
    const char *project = shell->config->host.project;
    const char *existing = find_existing(project);
    const char *obstacle = find_obstacle(&shell->config->settings);
    AUTO_FREE char *path = path_join(project, existing ? existing : "AGENTS.md");
    AUTO(buffer) how = {0};
    buffer_format(&how, "The file is %s. %s", path, guide);
    if (existing)
        buffer_add_text(&how, " It exists: read it first, keep its author's rules and words, and "
                              "make small edits where it is wrong or lacks something. Do not "
                              "replace it.");
    if (obstacle) {
        buffer_add_text(&how, " Nothing can be written now, so give the text in your reply.");
        shell_notice(shell, obstacle);
    }
    /* The guide goes as a remark, so that the transcript shows a prompt of one line. */
    agent_remark(shell->agent, "If this prompt asks for the project's instruction file", how.data);
    AUTO_FREE char *prompt =
        xformat("%s %s for this project.%s%s", existing ? "Improve" : "Draft",
                existing ? existing : "an AGENTS.md", *words ? " " : "", words);
    agent_prompt(shell->agent, prompt, true);
    return true;
}

const struct slash_command init_command = {
    .name = "/init",
    .usage = "[WISHES]",
    .help = "draft an AGENTS.md, or improve the one that is there",
    .run = run,
    .needs_idle_agent = true,
};
