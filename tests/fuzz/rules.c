/* Permission rules: a deny rule catches whatever the same rule would allow. Nothing is run. */
#include "config/rules.h"
#include "agent/permissions/commands.h"
#include "agent/permissions/paths.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/text.h"
#include "tests/fuzz/support/fuzz.h"

static void check_written_again(const struct rule *rule)
{
    AUTO(rule) again = {0};
    AUTO_FREE char *text =
        rule->pattern ? xformat("%s( %s )", rule->tool, rule->pattern) : xstrdup(rule->tool);
    REQUIRE(*rule->tool && rules_name_tool(rule->tool, rule->tool));
    REQUIRE(rule_parse(&again, text, NULL));
    REQUIRE(text_equal(again.tool, rule->tool) && text_equal(again.pattern, rule->pattern));
}

static bool allows(const char *pattern, const char *command)
{
    AUTO(strings) patterns = {0};
    AUTO(shell_line) line = {0};
    strings_add(&patterns, pattern);
    shell_lex(command, &line);
    return commands_all_match(&patterns, command, &line);
}

static bool denies(const char *pattern, const char *command)
{
    AUTO(shell_line) line = {0};
    shell_lex(command, &line);
    return commands_any_match(pattern, command, &line);
}

static void check_command(const char *pattern, const char *command)
{
    AUTO_FREE char *trimmed = text_trimmed(command);
    AUTO_FREE char *exact = glob_escape(trimmed);
    AUTO_FREE char *after_other = xformat("other\n%s", command);
    REQUIRE(allows(exact, command) && denies(exact, command));
    REQUIRE(!allows(pattern, command) || denies(pattern, command));
    REQUIRE(!allows("ls *", after_other));
}

static void check_path(const char *pattern, const char *name)
{
    const struct host host = {
        .home = "/h", .home_as_given = "/h", .project = "/h/p", .directory = "/h/p/d"};
    AUTO_FREE char *absolute = path_expand(name, host.project, host.home);
    AUTO_FREE char *path = path_tidy(absolute);
    AUTO_FREE char *escaped = glob_escape(path);
    AUTO_FREE char *exact = xformat("/%s", escaped);
    REQUIRE(path_pattern_matches(&host, exact, path, false));
    REQUIRE(!path_pattern_matches(&host, pattern, path, false) ||
            path_pattern_matches(&host, pattern, path, true));
}

void fuzz(struct input input)
{
    AUTO_FREE char *text = input_text(&input, '\n');
    AUTO_FREE char *subject = input_text(&input, '\0');
    AUTO(rule) rule = {0};
    AUTO(error) error = {0};
    if (!rule_parse(&rule, text, &error)) {
        REQUIRE(error.message);
        return;
    }
    check_written_again(&rule);
    if (rule.pattern && rules_name_tool(rule.tool, "Bash"))
        check_command(rule.pattern, subject);
    else if (rule.pattern)
        check_path(rule.pattern, subject);
}
