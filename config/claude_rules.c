#include "config/claude_rules.h"

#include <string.h>

#include "base/buffer.h"
#include "base/text.h"

/* The tools that Claude Code calls otherwise, the usual name first, and those that dgc lacks. */
static const struct {
    const char *theirs;
    const char *ours;
} tool_names[] = {
    {"Agent", "Task"},
    {"TodoWrite", "Todo"},
    {"LS", "ListDir"},
    {"KillShell", "BashKill"},
    {"KillBash", "BashKill"},
    {"TaskStop", "BashKill"},
    {"BashOutput", "BashOutput"},
    {"TaskOutput", "BashOutput"},
    {"ExitPlanMode", "PresentPlan"},
    {"AskUserQuestion", "ProposeOptions"},
    {"NotebookEdit", NULL},
    {"WebSearch", NULL},
};

void claude_add_tool_names(struct strings *names, const char *tool)
{
    for (size_t i = 0; i < COUNT_OF(tool_names); i++) {
        if (tool_names[i].ours && text_equal(tool, tool_names[i].ours))
            strings_add(names, tool_names[i].theirs);
    }
}

/* Returns dgc's name for a tool of Claude Code, or NULL if dgc has nothing like it. */
static const char *own_name(const char *tool)
{
    for (size_t i = 0; i < COUNT_OF(tool_names); i++) {
        if (text_equal_folded(tool, tool_names[i].theirs))
            return tool_names[i].ours;
    }
    return rules_know_tool(tool) ? tool : NULL;
}

static bool takes_path(const char *tool)
{
    static const char *const tools[] = {"Read", "Edit", "Write",  "MultiEdit",
                                        "Glob", "Grep", "ListDir"};
    for (size_t i = 0; i < COUNT_OF(tools); i++) {
        if (rules_name_tool(tool, tools[i]))
            return true;
    }
    return false;
}

/* Claude Code saves a command with a backslash before each parenthesis and backslash. */
static char *unescape(const char *pattern)
{
    AUTO(buffer) text = {0};
    for (const char *at = pattern; *at; at++) {
        if (at[0] == '\\' && at[1] && strchr("()\\", at[1]))
            at++;
        buffer_add(&text, at, 1);
    }
    return buffer_take(&text);
}

static void append(json_t *list, const char *tool, const char *prefix, const char *pattern)
{
    AUTO_FREE char *rule = pattern ? xformat("%s(%s%s)", tool, prefix, pattern) : xstrdup(tool);
    json_array_append_new(list, json_text(rule));
}

/* A bare name is not relative, since it holds at any depth. */
static bool is_relative(const char *pattern)
{
    const char *slash = strchr(pattern, '/');
    return slash && slash[1] && !strchr("/~", *pattern) && !text_after(pattern, "**/");
}

static void append_below(json_t *list, const char *tool, const char *base, const char *pattern)
{
    AUTO_FREE char *folder = xformat("%s/", base);
    if (text_after(pattern, "./"))
        pattern += strlen("./");
    for (; text_after(pattern, "../") && !text_equal(folder, "./"); pattern += strlen("../")) {
        folder[strlen(folder) - 1] = '\0';
        strrchr(folder, '/')[1] = '\0';
    }
    append(list, tool, folder, pattern);
}

/*
 * dgc reads /x from the project and from the root, and Claude Code from where the file belongs. A
 * restriction keeps every reading, and a grant only that one.
 */
static void append_path(json_t *list, const char *tool, const char *pattern, enum verdict verdict,
                        const char *base)
{
    bool is_anchored = pattern[0] == '/' && pattern[1] != '/';
    if (text_after(base ? base : "", "./") && is_relative(pattern)) {
        append_below(list, tool, base, pattern);
        return;
    }
    append(list, tool, is_anchored && verdict == VERDICT_ALLOW ? "." : "", pattern);
    if (is_anchored && base)
        append(list, tool, base, pattern);
}

const char *claude_rule_translate(json_t *list, const char *text, enum verdict verdict,
                                  const char *base)
{
    AUTO(rule) rule = {0};
    if (!rule_parse(&rule, text, NULL))
        return strstr(text, "\u00A0") ? "it has a no-break space" : "not a rule";
    const char *tool = own_name(rule.tool);
    if (!tool)
        return "no such tool";
    if (!rule.pattern || text_equal(rule.pattern, "*")) {
        append(list, tool, "", takes_path(tool) ? rule.pattern : NULL);
    } else if (text_equal_folded(tool, "Task")) {
        return "no named agents";
    } else if (takes_path(tool)) {
        append_path(list, tool, rule.pattern, verdict, base);
    } else {
        AUTO_FREE char *pattern = unescape(rule.pattern);
        append(list, tool, "", pattern);
    }
    return NULL;
}
