#include "base/shell_words.h"

#include "base/shell_lexer.h"
#include "base/strings.h"

char *shell_join(char *const *argv)
{
    AUTO(strings) words = {0};
    for (; *argv; argv++)
        strings_push(&words, shell_quote(*argv));
    return strings_join(&words, " ");
}
