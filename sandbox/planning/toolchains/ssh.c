#include "sandbox/planning/toolchains/ssh.h"

#include <glob.h>

#include "base/file.h"
#include "base/file_real.h"
#include "base/path.h"
#include "base/text.h"

#define SSH_DIRECTORY "/etc/ssh"

/* Adds the files that the Include lines of `text` name. */
static void list_includes(const struct plan *plan, const char *text, struct strings *files)
{
    AUTO(strings) lines = {0};
    strings_split(&lines, text, "\r\n");
    for (size_t i = 0; i < lines.count; i++) {
        AUTO(strings) words = {0};
        strings_split(&words, lines.items[i], " \t=\"");
        if (!words.count || !text_equal_folded(words.items[0], "include"))
            continue;
        for (size_t j = 1; j < words.count && words.items[j][0] != '#'; j++) {
            AUTO_FREE char *pattern = path_expand(words.items[j], SSH_DIRECTORY, plan->host->home);
            glob_t found = {0};
            if (glob(pattern, 0, NULL, &found) != 0)
                continue;
            for (size_t k = 0; k < found.gl_pathc; k++)
                strings_add_once(files, found.gl_pathv[k]);
            globfree(&found);
        }
    }
}

void ssh_add_includes(struct plan *plan)
{
    if (plan->host->user == 0 || plan->layout != LAYOUT_MOUNTED || !plan_may_go_online(plan))
        return;
    AUTO(strings) files = {0};
    strings_add(&files, SSH_DIRECTORY "/ssh_config");
    for (size_t i = 0; i < files.count; i++) {
        AUTO(route) route = {0};
        AUTO(buffer) text = {0};
        /* Only files that commands can read anyway, and cannot change, are copied. */
        if (!route_find(&route, files.items[i], NULL) || !plan_shows(plan, route.real) ||
            plan_route_is_steerable(plan, &route) || plan_commands_can_write(plan, route.real) ||
            !file_read_real(route.real, MIB, &text, NULL))
            continue;
        /* The first file needs no copy, since ssh does not check its owner. */
        if (i > 0)
            plan_supply_file(plan, route.real, buffer_text(&text), "the system's ssh settings");
        list_includes(plan, buffer_text(&text), &files);
    }
}
