#include "agent/turn/call_title.h"

#include "base/path.h"
#include "base/text.h"

enum {
    /* The question shows the whole path below its title. */
    MAX_NAME = 40
};

/* The words for each tool, by its name in rules. Those for a tool with a place precede its name. */
static const struct {
    const char *rule_name;
    const char *words;
} wordings[] = {
    {"Read", "Read"},
    {"ListDir", "List"},
    {"Glob", "Look for files in"},
    {"Grep", "Search"},
    {"DownloadFile", "Download"},
    {"Bash", "Run this command"},
    {"BashOutput", "Read this job's output"},
    {"BashKill", "Stop this job"},
    {"Python", "Run this Python code"},
    {"WebFetch", "Fetch this page"},
    {"Task", "Start a sub-agent on this task"},
    {"Skill", "Load this skill"},
    {"Todo", "Update the to-do list"},
    {"ProposeOptions", "Let the model ask you a question"},
    {"PresentPlan", "Let the model present its plan"},
};

/* Returns static text, or NULL for a tool that has no words of its own. */
static const char *words_for(const struct tool_use *use)
{
    if (use->tool->action == ACTION_EDIT && use->result.removes_file)
        return "Delete";
    if (use->tool->action == ACTION_EDIT && !use->place.exists)
        return "Create";
    if (use->tool->action == ACTION_EDIT)
        return text_equal(use->tool->rule_name, "Write") ? "Overwrite" : "Edit";
    for (size_t i = 0; i < COUNT_OF(wordings); i++) {
        if (text_equal(use->tool->rule_name, wordings[i].rule_name))
            return wordings[i].words;
    }
    return NULL;
}

char *call_title(const struct tool_use *use)
{
    const struct tool *tool = use->tool;
    if (tool->server) {
        AUTO_FREE char *name = text_first_line(tool->server_tool, MAX_NAME);
        return xformat("Call %s of the MCP server %s?", name, tool->server->name);
    }
    const char *words = words_for(use);
    if (!words)
        return xformat("Use the tool %s?", tool->name);
    if (!use->place.path)
        return xformat("%s?", words);
    const char *last = path_name(use->place.path);
    AUTO_FREE char *name = text_first_line(*last ? last : "/", MAX_NAME);
    return xformat("%s %s%s?", words, name,
                   use->place.zone == ZONE_OUTSIDE ? ", outside the project" : "");
}
