#include "sandbox/unconfined/words.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/shell_words.h"
#include "base/text.h"
#include "base/variables.h"

enum {
    /* No kernel reads more of a `#!` line. */
    MAX_INTERPRETER_LINE = 512,
    MAX_EXPANDED = 64 * 1024,
};

char *words_expand_text(const char *word, const struct strings *environment)
{
    struct buffer out = {0};
    const char *home = variables_get(environment, "HOME");
    if (home && text_after(word, "~/")) {
        buffer_add_text(&out, home);
        word++;
    }
    while (*word) {
        bool is_braced = text_after(word, "${") != NULL;
        const char *start = word + 1 + is_braced;
        AUTO_FREE char *name =
            xstrndup(start, *word == '$' ? strspn(start, SHELL_NAME_CHARACTERS) : 0);
        const char *value = *name ? variables_get(environment, name) : NULL;
        /* A variable that is doubled on each line would otherwise fill the memory. */
        if (value && out.length < MAX_EXPANDED && (!is_braced || start[strlen(name)] == '}')) {
            buffer_add_text(&out, value);
            word = start + strlen(name) + is_braced;
        } else {
            buffer_add_char(&out, *word++);
        }
    }
    return buffer_take(&out);
}

void words_expand(struct strings *words, const struct shell_command *command,
                  const struct strings *environment)
{
    for (size_t i = 0; i < command->word_count; i++) {
        const struct shell_word *word = &command->words[i];
        strings_push(words, word->expands ? words_expand_text(word->text, environment)
                                          : xstrdup(word->text));
    }
}

bool words_read_interpreter(struct strings *words, const char *path)
{
    char head[MAX_INTERPRETER_LINE + 1] = {0};
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    ssize_t length = fd < 0 ? 0 : read(fd, head, MAX_INTERPRETER_LINE);
    if (!text_after(head, "#!")) {
        /* A shell, and execvp too, takes other text for a shell script. */
        if (length > 0 && strlen(head) == (size_t)length)
            strings_add(words, "/bin/sh");
        return words->count > 0;
    }
    head[strcspn(head, "\n")] = '\0';
    strings_split(words, head + strlen("#!"), " \t\"'");
    return words->count > 0;
}
