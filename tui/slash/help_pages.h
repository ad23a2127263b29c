/* What /help says of each built-in command. */
#ifndef TUI_SLASH_HELP_PAGES_H
#define TUI_SLASH_HELP_PAGES_H

#include <stddef.h>

struct help_page {
    const char *name;
    /* The heading that it is listed under. The pages of a group stand together. */
    const char *group;
    /* Every form of the command with its effect, and then what else to know, in 78 columns. */
    const char *text;
};

/* The pages are in the order of /help, up to one whose name is NULL. */
extern const struct help_page help_pages[];

/* `name` has its slash. Returns NULL when there is no such page. */
const struct help_page *help_page_find(const char *name);

#endif
