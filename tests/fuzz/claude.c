/*
 * A stranger's .claude/settings.json, ^, its local form, ^, and .mcp.json: they never stop dgc from
 * starting, and they loosen nothing before trust. Nothing is run.
 */
#include <errno.h>

#include "base/text.h"
#include "base/variables.h"
#include "config/project.h"
#include "tests/fuzz/support/fuzz.h"

#define PROJECT "/made-up/project"

static struct input stored;

bool __wrap_file_read(const char *path, size_t limit, struct buffer *out, struct error *error)
{
    static const char *const paths[] = {PROJECT "/.claude/settings.json",
                                        PROJECT "/.claude/settings.local.json",
                                        PROJECT "/.mcp.json"};
    (void)limit;
    /* The folder below the top has the same first file. */
    if (text_equal(path, PROJECT "/web/.claude/settings.json"))
        path = paths[0];
    struct input rest = stored;
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        AUTO_FREE char *text = input_text(&rest, '^');
        if (text_equal(path, paths[i])) {
            buffer_add_text(out, text);
            return true;
        }
    }
    errno = ENOENT;
    return error_system(error, "cannot read %s", path);
}

char *__wrap_route_locate(const char *path)
{
    return xstrdup(path);
}

static void check_untrusted(const struct settings *settings)
{
    AUTO(settings) defaults = {0};
    settings_set_defaults(&defaults);
    REQUIRE(policy_equal(&settings->policy, &defaults.policy));
    REQUIRE(settings->mode <= defaults.mode && !settings->rules.lists[VERDICT_ALLOW].count);
    REQUIRE(!settings->hooks.count && !settings->mcp_servers && !settings->variables.count);
}

static void check_trusted(const struct settings *settings)
{
    REQUIRE(settings->policy.mode != SANDBOX_OFF && !settings->policy.network);
    REQUIRE(!variables_get(&settings->variables, "PATH"));
    REQUIRE(!variables_get(&settings->variables, "LD_PRELOAD"));
    for (size_t i = 0; i < settings->hooks.count; i++)
        REQUIRE(settings->hooks.items[i].from_project);
    for (const struct mcp_settings *server = settings->mcp_servers; server; server = server->next) {
        REQUIRE(server->from_project && !(server->url && server->command));
        for (size_t i = 0; i < server->headers.count; i++)
            REQUIRE(!strpbrk(server->headers.items[i], "\r\n"));
    }
}

void fuzz(struct input input)
{
    AUTO(host) host = {.home = xstrdup("/made-up"),
                       .state = xstrdup("/made-up/.dgc"),
                       .project = xstrdup(PROJECT),
                       .directory = xstrdup(PROJECT "/web")};
    AUTO(settings) settings = {0};
    AUTO(project_settings) project = {0};
    AUTO(strings) warnings = {0};
    stored = input;
    strings_add_each(&host.environment, "TOKEN=a\r\nb", "EMPTY=", "RAW=\xff", NULL);
    settings_set_defaults(&settings);
    REQUIRE(project_settings_read(&project, PROJECT "/.dgc", &settings, &warnings, NULL));
    REQUIRE(project_settings_read_others(&project, PROJECT, &host, &settings, &warnings, NULL));
    check_untrusted(&settings);
    if (project.refusal.message)
        return;
    REQUIRE(project_settings_accept(&project, &host, &settings, &warnings, NULL));
    check_trusted(&settings);
}
