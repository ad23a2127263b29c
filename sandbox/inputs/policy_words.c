/* The functions of policy.h that turn its values into the user's words, and back. */
#include "sandbox/policy.h"

#include "base/file.h"
#include "base/text.h"

const char *sandbox_mode_name(enum sandbox_mode mode)
{
    static const char *const names[] = {"off", "on", "read-only"};
    return names[mode];
}

bool sandbox_mode_parse(const char *text, enum sandbox_mode *mode)
{
    AUTO(strings) words = {0};
    strings_split(&words, text, " \t-_");
    AUTO_FREE char *joined = strings_join(&words, "");
    bool on = false;
    if (text_equal_folded(joined, "readonly") || text_equal_folded(joined, "ro"))
        *mode = SANDBOX_READ_ONLY;
    else if (text_to_switch(text, &on))
        *mode = on ? SANDBOX_ON : SANDBOX_OFF;
    else
        return false;
    return true;
}

char *limits_describe(const struct limit_settings *wanted)
{
    AUTO(strings) parts = {0};
    double mebibytes = (double)wanted->memory / (double)MIB;
    if (wanted->processes)
        strings_format(&parts, "%llu processes and threads", (unsigned long long)wanted->processes);
    if (wanted->memory)
        strings_format(&parts, "%.4g %s of memory", mebibytes < 1024 ? mebibytes : mebibytes / 1024,
                       mebibytes < 1024 ? "MiB" : "GiB");
    return strings_join(&parts, ", and ");
}
