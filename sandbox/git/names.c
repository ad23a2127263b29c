#include "sandbox/git/names.h"

#include <string.h>

#include "base/text.h"
#include "sandbox/git/config.h"

size_t git_name_length(const char *text)
{
    size_t digits = strspn(text, "0123456789abcdef");
    bool fits = digits == 2 * (size_t)GIT_SHA1_SIZE || digits == 2 * (size_t)GIT_SHA256_SIZE;
    return fits ? digits : 0;
}

/* These are git's own rules, which also keep a name from being more than a name in a refspec. */
bool git_is_ref_name(const char *name, bool is_pattern)
{
    static const char *const faults[] = {"..", "@{", "//", "/.", ".lock/", NULL};
    for (const char *at = name; *at; at++) {
        if ((unsigned char)*at <= ' ' || strchr("\177~^:?[\\", *at))
            return false;
    }
    AUTO_FREE char *closed = xformat("%s/", name);
    const char *star = strchr(name, '*');
    return text_after(name, "refs/") && !text_holds_any(closed, faults) &&
           !text_ends_with(name, ".") && star == strrchr(name, '*') && (star != NULL) == is_pattern;
}
