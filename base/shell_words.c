#include "base/shell_words.h"

#include <string.h>

#include "base/strings.h"
#include "base/text.h"

char *shell_quote(const char *text)
{
    if (*text && !text[strspn(text, SHELL_NAME_CHARACTERS "%+,-./:=@")])
        return xstrdup(text);
    AUTO_FREE char *inside = text_replaced(text, "'", "'\\''");
    return xformat("'%s'", inside);
}

char *shell_join(char *const *argv)
{
    AUTO(strings) words = {0};
    for (; *argv; argv++)
        strings_push(&words, shell_quote(*argv));
    return strings_join(&words, " ");
}
