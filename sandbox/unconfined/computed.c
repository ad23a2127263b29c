#include "sandbox/unconfined/computed.h"

#include <glob.h>
#include <string.h>

#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/shell_words.h"
#include "base/text.h"

#define PIECE_ENDS " \t\n;&|()<>`=:"
/* This stands in a piece for a part whose value is unknown. */
#define UNKNOWN "\x01"

bool computed_is(const char *word)
{
    return strpbrk(word, "$`*?") || (strchr(word, '[') && strchr(word, ']')) ||
           (strchr(word, '{') && strchr(word, ','));
}

static void list_matches(const char *pattern, const char *directory, struct strings *paths)
{
    AUTO_FREE char *base = glob_escape(directory);
    AUTO(strings) choices = {0};
    /* Past the limit of alternatives, anything may be meant. */
    if (!glob_expand_braces(&choices, pattern, NULL))
        strings_add(&choices, ".");
    for (size_t i = 0; i < choices.count; i++) {
        AUTO_FREE char *full = path_expand(choices.items[i], base, NULL);
        glob_t found = {0};
        if (*choices.items[i] && glob(full, 0, NULL, &found) == 0) {
            for (size_t j = 0; j < found.gl_pathc; j++)
                strings_add(paths, found.gl_pathv[j]);
        }
        globfree(&found);
    }
}

void computed_list_matches(const char *word, const char *directory, struct strings *paths)
{
    if (!strpbrk(word, "$`") && word[strspn(word, "/*")])
        list_matches(word, directory, paths);
}

/* Moves past the parameter after a `$`. Of ${NAME:-default} the default is kept. */
static const char *take_parameter(const char *at, struct buffer *out)
{
    if (*at != '{') {
        size_t length = strspn(at, SHELL_NAME_CHARACTERS);
        buffer_add_text(out, UNKNOWN);
        return at + (length ? length : *at && strchr("@*#?$!-", *at));
    }
    const char *rest = at + 1 + strspn(at + 1, SHELL_NAME_CHARACTERS ":");
    size_t length = strcspn(rest, "}");
    if (length && strchr("-=+", *rest) && !memchr(rest, '$', length))
        buffer_add(out, rest + 1, length - 1);
    else
        buffer_add_text(out, UNKNOWN);
    return rest + length + (rest[length] != '\0');
}

/* Splits shell text into the pieces that could be paths, also within substitutions. */
static void split_pieces(const char *text, struct strings *pieces)
{
    AUTO(buffer) plain = {0};
    for (const char *at = text; *at;) {
        char character = *at++;
        if (character == '$')
            at = take_parameter(at, &plain);
        else if (character == ')' || (character == '`' && *at == '/'))
            buffer_add_text(&plain, " " UNKNOWN);
        else if (!strchr("\"'", character))
            buffer_add_char(&plain, character);
    }
    strings_split(pieces, buffer_text(&plain), PIECE_ENDS);
}

/* The caller frees the result. */
static char *to_pattern(const char *piece)
{
    char *pattern = xstrdup(piece);
    for (char *at = pattern; (at = strchr(at, *UNKNOWN));)
        *at = '*';
    return pattern;
}

/* An unknown folder may be the one given, or one above it, such as a repository's top. */
static void list_below_unknown(const struct evidence *evidence, const char *pattern,
                               const char *directory, struct strings *paths)
{
    AUTO_FREE char *folder = xstrdup(directory);
    for (; !text_equal(folder, "/") && places_touch(evidence->places, folder);
         replace_text(&folder, path_parent(folder)))
        list_matches(pattern, folder, paths);
}

static void add_piece(struct evidence *evidence, const char *piece, const char *directory,
                      const char *unknown_folder, bool takes_folders)
{
    AUTO(strings) paths = {0};
    const char *below = text_after(piece, UNKNOWN "/");
    AUTO_FREE char *pattern = to_pattern(below ? below : piece);
    /* A lone star is mostly a pattern for text, unless a program that lists files is given it. */
    if (!piece[strspn(piece, takes_folders ? UNKNOWN "/" : UNKNOWN "/*")] || *piece == '-')
        return;
    if (below)
        list_below_unknown(evidence, pattern, unknown_folder, &paths);
    else
        list_matches(pattern, directory, &paths);
    for (size_t i = 0; i < paths.count; i++) {
        if (takes_folders)
            evidence_add_tree(evidence, paths.items[i], (const char *const[]){"", NULL});
        else
            evidence_add_file(evidence, paths.items[i]);
    }
}

/* Returns true if one of the pieces is a program that turns a folder into the files in it. */
static bool lists_folders(const struct strings *pieces)
{
    static const char *const listers[] = {"ls", "find", "fd", "ls-files", "run-parts", NULL};
    for (size_t i = 0; i < pieces->count; i++) {
        if (text_in(path_name(pieces->items[i]), listers))
            return true;
    }
    return false;
}

void computed_add(struct evidence *evidence, const char *text, const char *directory,
                  const char *script)
{
    static const char *const own_names[] = {"$0", "${0", "BASH_SOURCE", NULL};
    AUTO(strings) pieces = {0};
    split_pieces(text, &pieces);
    bool is_beside_script = script && text_holds_any(text, own_names);
    AUTO_FREE char *unknown_folder = is_beside_script ? path_parent(script) : xstrdup(directory);
    bool takes_folders = lists_folders(&pieces);
    for (size_t i = 0; i < pieces.count; i++)
        add_piece(evidence, pieces.items[i], directory, unknown_folder, takes_folders);
}
