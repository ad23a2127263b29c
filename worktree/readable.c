#include "worktree/readable.h"

#include <string.h>

#include "base/encoding.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "base/unicode.h"

/* Above this size only the content decides, since a video may end in .ts too. */
#define MAX_NAMED_SOURCE (8 * MIB)

enum {
    /* In text, at most one byte in this many is unprintable. */
    TEXT_RATIO = 10
};

/* Filling a comment with random bytes must not turn a file that tools run into a binary. */
static bool is_named_as_source(const char *path)
{
    static const char *const endings[] = {
        "bash",  "bat",  "c",    "cc",   "cfg",      "cjs",        "cmake",   "conf",     "cpp",
        "cs",    "css",  "cts",  "cxx",  "dart",     "el",         "env",     "envrc",    "ex",
        "exs",   "fish", "go",   "h",    "hpp",      "gradle",     "hs",      "htm",      "html",
        "ini",   "java", "js",   "json", "jsx",      "kt",         "kts",     "lua",      "m",
        "md",    "mjs",  "mk",   "mts",  "nix",      "php",        "pl",      "pm",       "ps1",
        "py",    "r",    "rb",   "rs",   "scala",    "sh",         "sql",     "svg",      "svelte",
        "swift", "tf",   "toml", "ts",   "tsx",      "txt",        "vim",     "vue",      "xml",
        "yaml",  "yml",  "zig",  "zsh",  "makefile", "dockerfile", "gemfile", "rakefile", NULL};
    AUTO_FREE char *name = text_lowered(path_name(path));
    const char *dot = strrchr(name, '.');
    return text_in(dot ? dot + 1 : name, endings);
}

static bool has_nul(const struct buffer *bytes)
{
    return strlen(buffer_text(bytes)) != bytes->length;
}

static size_t count_unprintable(const struct buffer *bytes)
{
    size_t count = 0;
    for (size_t at = 0; at < bytes->length;) {
        uint32_t code = 0;
        size_t size = utf8_decode(bytes->data + at, bytes->length - at, &code);
        count += !size || (code < ' ' && code != '\t' && code != '\n' && code != '\r');
        at += size ? size : 1;
    }
    return count;
}

bool readable_is_text(const char *path, const struct buffer *bytes)
{
    if (!has_nul(bytes))
        return true;
    if (bytes->length <= MAX_NAMED_SOURCE &&
        (is_named_as_source(path) || text_after(bytes->data, "#!")))
        return true;
    return count_unprintable(bytes) <= bytes->length / TEXT_RATIO;
}

void readable_add_marked(struct buffer *out, const struct buffer *bytes)
{
    for (size_t at = 0; at < bytes->length;) {
        buffer_add_text(out, bytes->data + at);
        at += strlen(bytes->data + at);
        size_t run = 0;
        for (; at < bytes->length && !bytes->data[at]; at++)
            run++;
        if (run)
            buffer_add_text(out, "␀");
        if (run > 1)
            buffer_format(out, "×%zu ", run);
    }
}

/*
 * Two bytes at the start make a file UTF-16, in which its lines of ASCII would read as Chinese. So
 * wide text must have many NULs.
 */
static bool has_false_mark(const struct buffer *bytes)
{
    return encoding_of(bytes).name &&
           (!has_nul(bytes) || count_unprintable(bytes) <= bytes->length / TEXT_RATIO);
}

bool readable_decode(const char *path, const struct buffer *bytes, struct buffer *text)
{
    AUTO(buffer) decoded = {0};
    if (!has_false_mark(bytes) && encoding_show(bytes, &decoded, NULL, NULL)) {
        buffer_add_text(text, buffer_text(&decoded));
        return true;
    }
    if (!readable_is_text(path, bytes))
        return false;
    readable_add_marked(text, bytes);
    return true;
}
