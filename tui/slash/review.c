/* The slash command that starts a review. */
#include <string.h>

#include "base/text.h"
#include "tui/slash/command.h"

#define BLANKS " \t\n"

/* Returns the next word, which the caller frees, and moves past it. */
static char *next_word(const char **at)
{
    char *word = xstrndup(*at, strcspn(*at, BLANKS));
    *at += strlen(word);
    *at += strspn(*at, BLANKS);
    return word;
}

static bool run(struct shell *shell, const char *words, struct buffer *out, struct error *error)
{
    static const char *const options[] = {[REVIEW_UNCOMMITTED] = "--working",
                                          [REVIEW_STAGED] = "--staged",
                                          [REVIEW_BRANCH] = "--base",
                                          [REVIEW_COMMIT] = "--commit"};
    (void)out;
    AUTO_FREE char *option =
        *words == '-' ? next_word(&words) : xstrdup(options[REVIEW_UNCOMMITTED]);
    enum review_scope scope = REVIEW_UNCOMMITTED;
    while (scope < COUNT_OF(options) && !text_equal_folded(option, options[scope]))
        scope++;
    AUTO_FREE char *reference =
        scope == REVIEW_BRANCH || scope == REVIEW_COMMIT ? next_word(&words) : NULL;
    if (scope == COUNT_OF(options) || text_equal(reference, "") || *words == '-')
        return slash_misuse(&review_command, error);
    agent_review(shell->agent, (struct review_target){scope, reference}, words);
    return true;
}

const struct slash_command review_command = {
    "/review",
    "[--staged | --base REF | --commit REF] [FOCUS]",
    "review uncommitted work, or what is named, read-only",
    run,
    (const char *const[]){"--staged", "--base", "--commit", NULL},
    true,
};
