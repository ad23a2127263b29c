#include "tui/lines/piped_prompt.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "base/unicode.h"
#include "tui/safe_text.h"

#define MAX_PIPED (2 * MIB)

enum {
    QUIET_MS = 3000
};

static bool read_input(struct buffer *input, struct error *error)
{
    struct pollfd ready = {.fd = STDIN_FILENO, .events = POLLIN};
    if (!isatty(STDIN_FILENO) && poll(&ready, 1, QUIET_MS) == 0)
        complain(
            "waiting for the end of standard input; if there is none, redirect it from /dev/null");
    while (input->length <= MAX_PIPED) {
        poll(&ready, 1, -1);
        ssize_t got = read(STDIN_FILENO, buffer_reserve(input, 64 * KIB), 64 * KIB);
        if (got == 0)
            return true;
        if (got < 0 && errno != EINTR && errno != EAGAIN)
            return error_system(error, "cannot read standard input");
        buffer_resize(input, input->length + (got > 0 ? (size_t)got : 0));
    }
    return error_set(error, "standard input is over the limit of 2 MiB; save it in a file, and "
                            "name that in the prompt");
}

char *piped_prompt_read(const char *given, struct error *error)
{
    struct stat status = {0};
    bool alone = text_equal(given, "-");
    AUTO(buffer) input = {0};
    AUTO(buffer) prompt = {0};
    fstat(STDIN_FILENO, &status);
    if ((alone || S_ISFIFO(status.st_mode) || S_ISREG(status.st_mode)) &&
        !read_input(&input, error))
        return NULL;
    if (!alone)
        buffer_format(&prompt, "%s%s", given, *given && input.length ? "\n\n" : "");
    utf8_add_repaired(&prompt, input.data, input.length);
    if (strspn(buffer_text(&prompt), " \t\r\n") < prompt.length)
        return buffer_take(&prompt);
    error_set(error, "the prompt is empty");
    return NULL;
}
