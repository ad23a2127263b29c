#include "base/error.h"

#include <errno.h>
#include <string.h>

__attribute__((format(printf, 3, 0))) static void compose(struct error *error, const char *cause,
                                                          const char *format, va_list arguments)
{
    if (!error)
        return;
    int saved = errno;
    AUTO_FREE char *text = xvformat(format, arguments);
    replace_text(&error->message, cause ? xformat("%s: %s", text, cause) : take_text(&text));
    errno = saved;
}

bool error_set(struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    compose(error, NULL, format, arguments);
    va_end(arguments);
    return false;
}

bool error_system(struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    compose(error, strerror(errno), format, arguments);
    va_end(arguments);
    return false;
}

bool error_wrap(struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    compose(error, error ? error->message : NULL, format, arguments);
    va_end(arguments);
    return false;
}

void error_release(struct error *error)
{
    free_pointer(&error->message);
}
