#include "base/shell_words.h"

#include <string.h>

#include "base/buffer.h"
#include "base/strings.h"

char *shell_quote(const char *text)
{
    if (*text && !text[strspn(text, SHELL_NAME_CHARACTERS "%+,-./:=@")])
        return xstrdup(text);
    struct buffer word = {0};
    buffer_add_char(&word, '\'');
    for (; *text; text++) {
        if (*text == '\'')
            buffer_add_text(&word, "'\\''");
        else
            buffer_add_char(&word, *text);
    }
    buffer_add_char(&word, '\'');
    return buffer_take(&word);
}

char *shell_join(char *const *argv)
{
    AUTO(strings) words = {0};
    for (; *argv; argv++)
        strings_push(&words, shell_quote(*argv));
    return strings_join(&words, " ");
}
