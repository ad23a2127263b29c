#include "sandbox/backends/microvm/probe.h"

#include <string.h>

#include "base/file.h"
#include "base/file_replace.h"
#include "base/sha256.h"
#include "base/text.h"

#define WORKS "works"

enum {
    TIMEOUT_MS = 30000
};

static bool ask(const struct msb *msb, const char *word, const char *fix, struct error *error)
{
    AUTO(strings) arguments = {0};
    AUTO(error) cause = {0};
    strings_add(&arguments, word);
    return msb_run(msb,
                   &(struct msb_call){strings_vector(&arguments), -1, TIMEOUT_MS, .notice = NULL},
                   &cause) ||
           error_set(error, "`msb %s` failed: %s\nFix: %s, and start dgc again.", word,
                     cause.message, fix);
}

bool probe_check(const struct msb *msb, const char *storage, bool skips_doctor, struct error *error)
{
    AUTO_FREE char *program = sha256_hex(msb->program, strlen(msb->program));
    AUTO_FREE char *file =
        xformat("%s/%s-%s", storage, skips_doctor ? "version" : "doctor", program);
    AUTO_FREE char *kept = file_read_trimmed(file);
    if (!text_is_empty(kept))
        return text_equal(kept, WORKS) || error_set(error, "%s", kept);
    AUTO(error) cause = {0};
    bool works = ask(msb, "--version", "install microsandbox again", &cause) &&
                 (skips_doctor ||
                  ask(msb, "doctor", "give this machine KVM, or choose another backend", &cause));
    AUTO(buffer) verdict = {0};
    buffer_add_text(&verdict, works ? WORKS : cause.message);
    file_replace_private(file, &verdict, NULL);
    return works || error_set(error, "%s", cause.message);
}
