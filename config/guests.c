#include "config/guests.h"

#include "base/text.h"
#include "sandbox/policy.h"

#define IN_MICROVM(member) .offset = offsetof(struct microvm_settings, member)
#define IN_KUBERNETES(member) .offset = offsetof(struct kubernetes_settings, member)

/* A name becomes an argument of msb or kubectl, so it must not look like an option. */
static bool read_name(const struct reading *reading)
{
    char *const *name = reading->field;
    return read_text(reading) &&
           (!*name || **name != '-' || read_expected(reading, "a name that starts with no dash"));
}

static bool read_size(const struct reading *reading)
{
    replace_text(reading->field, read_as_word(reading->value));
    const char *size = *(char *const *)reading->field;
    return (*size >= '1' && *size <= '9') ||
           read_expected(reading, "a size such as \"512M\" or \"2G\"");
}

static bool read_probe(const struct reading *reading)
{
    AUTO_FREE char *word = read_as_word(reading->value);
    bool *skips_doctor = reading->field;
    *skips_doctor = text_equal_folded(word, "version");
    return *skips_doctor || text_equal_folded(word, "doctor") ||
           read_expected(reading, "\"doctor\" or \"version\"");
}

bool read_microvm(const struct reading *reading)
{
    static const struct key keys[] = {
        {"image", read_name, IN_MICROVM(image)},
        {"memory", read_size, IN_MICROVM(memory)},
        {"msb_path", read_text, IN_MICROVM(msb_path)},
        {"timeout", read_number, IN_MICROVM(timeout), 0, 1e9},
        {"extra_flags", read_arguments, IN_MICROVM(extra_flags)},
        {"probe", read_probe, IN_MICROVM(skips_doctor)},
        {"reuse", read_switch, IN_MICROVM(reuse)},
        {0},
    };
    return read_group(reading, keys);
}

bool read_kubernetes(const struct reading *reading)
{
    static const struct key keys[] = {
        {"context", read_name, IN_KUBERNETES(context)},
        {"namespace", read_name, IN_KUBERNETES(namespace_name)},
        {"warm_pool", read_name, IN_KUBERNETES(warm_pool)},
        {"image", read_name, IN_KUBERNETES(image)},
        {"ready_timeout", read_number, IN_KUBERNETES(ready_timeout), 1, 1e6},
        {"sandbox_timeout", read_number, IN_KUBERNETES(sandbox_timeout), 3, 1e7},
        {"command_timeout", read_number, IN_KUBERNETES(command_timeout), 0, 1e9},
        {"idle_timeout", read_number, IN_KUBERNETES(idle_timeout), 0, 1e9},
        {0},
    };
    return read_group(reading, keys);
}
