#include "tui/screen/languages.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"

enum {
    BLOCK_COMMENT = REGION_COMMENT | REGION_SPANS_LINES | REGION_RAW
};

static const struct region c_regions[] = {
    {"//", NULL, REGION_COMMENT}, {"/*", "*/", BLOCK_COMMENT}, {"\"", "\"", 0}, {"'", "'", 0}, {0},
};
static const struct region java_regions[] = {
    {"//", NULL, REGION_COMMENT},
    {"/*", "*/", BLOCK_COMMENT},
    {"\"\"\"", "\"\"\"", REGION_SPANS_LINES},
    {"\"", "\"", 0},
    {"'", "'", 0},
    {0},
};
static const struct region script_regions[] = {
    {"//", NULL, REGION_COMMENT},
    {"/*", "*/", BLOCK_COMMENT},
    {"`", "`", REGION_SPANS_LINES},
    {"\"", "\"", 0},
    {"'", "'", 0},
    {0},
};
static const struct region go_regions[] = {
    {"//", NULL, REGION_COMMENT},
    {"/*", "*/", BLOCK_COMMENT},
    {"`", "`", REGION_SPANS_LINES | REGION_RAW},
    {"\"", "\"", 0},
    {"'", "'", 0},
    {0},
};
static const struct region rust_regions[] = {
    {"//", NULL, REGION_COMMENT},
    {"/*", "*/", BLOCK_COMMENT},
    {"r#\"", "\"#", REGION_SPANS_LINES | REGION_RAW},
    {"r\"", "\"", REGION_SPANS_LINES | REGION_RAW},
    {"\"", "\"", REGION_SPANS_LINES},
    {"'", "'", REGION_CHARACTER},
    {0},
};
static const struct region python_regions[] = {
    {"#", NULL, REGION_COMMENT},
    {"\"\"\"", "\"\"\"", REGION_SPANS_LINES},
    {"'''", "'''", REGION_SPANS_LINES},
    {"\"", "\"", 0},
    {"'", "'", 0},
    {0},
};
/* A shell's quotes end with the line here, or an apostrophe in a here-document would colour all
 * that follows it. */
static const struct region shell_regions[] = {
    {"#", NULL, REGION_COMMENT | REGION_STANDS_APART},
    {"\"", "\"", 0},
    {"'", "'", REGION_RAW},
    {0},
};
static const struct region yaml_regions[] = {
    {"#", NULL, REGION_COMMENT | REGION_STANDS_APART},
    {"\"", "\"", REGION_STANDS_APART},
    {"'", "'", REGION_RAW | REGION_STANDS_APART},
    {0},
};

#define C_KEYWORDS                                                                                 \
    "#define #elif #else #endif #error #if #ifdef #ifndef #include #pragma #undef auto bool "      \
    "break case char const continue default do double else enum extern float for goto if inline "  \
    "int long register restrict return short signed sizeof static struct switch typedef union "    \
    "unsigned void volatile while"
#define JAVASCRIPT_KEYWORDS                                                                        \
    "as async await break case catch class const continue debugger default delete do else "        \
    "export extends finally for from function if import in instanceof let new of return static "   \
    "super switch this throw try typeof var void while yield"
#define JAVASCRIPT_CONSTANTS "true false null undefined NaN Infinity"

static const struct language languages[] = {
    {"c h", C_KEYWORDS, "NULL true false", c_regions, .word_characters = "#"},
    {"cpp c++ cc cxx hpp hh",
     C_KEYWORDS " catch class constexpr delete explicit friend namespace new noexcept operator "
                "override private protected public template this throw try typename using virtual",
     "NULL nullptr true false", c_regions, .word_characters = "#"},
    {"sh bash zsh ksh shell bashrc zshrc profile",
     "break case continue declare do done elif else esac eval exec exit export fi for function if "
     "in local readonly return select set shift source then trap unset until while",
     "true false", shell_regions, "-./", .has_variables = true},
    {"python python3 py pyi",
     "and as assert async await break class continue def del elif else except finally for from "
     "global if import in is lambda nonlocal not or pass raise return try while with yield",
     "True False None", python_regions, .word_characters = ""},
    {"javascript js jsx mjs cjs node", JAVASCRIPT_KEYWORDS, JAVASCRIPT_CONSTANTS, script_regions,
     .word_characters = "$"},
    {"typescript ts tsx mts cts",
     JAVASCRIPT_KEYWORDS " abstract any boolean declare enum implements interface keyof namespace "
                         "never number private protected public readonly satisfies string type "
                         "unknown",
     JAVASCRIPT_CONSTANTS, script_regions, .word_characters = "$"},
    {"go golang",
     "bool break byte case chan const continue default defer else error fallthrough float64 for "
     "func go goto if import int int64 interface map package range return rune select string "
     "struct switch type var",
     "true false nil iota", go_regions, .word_characters = ""},
    {"rust rs",
     "as async await break const continue crate dyn else enum extern fn for if impl in let loop "
     "match mod move mut pub ref return self Self static struct super trait type unsafe use where "
     "while",
     "true false None Some Ok Err", rust_regions, .word_characters = ""},
    {"java",
     "abstract assert boolean break byte case catch char class continue default do double else "
     "enum extends final finally float for if implements import instanceof int interface long new "
     "package private protected public record return short static super switch synchronized this "
     "throw throws try var void volatile while",
     "true false null", java_regions, .word_characters = "$"},
    {"json jsonc jsonl json5", "", "true false null", c_regions, "", .has_keys = true},
    {"yaml yml", "", "true false null", yaml_regions, "-./", .has_keys = true},
    {"toml", "", "true false", python_regions, .word_characters = "-"},
};

bool language_lists(const char *list, const char *word, size_t length)
{
    for (const char *at = list; length && (at = strchr(at, *word)); at++) {
        if ((at == list || at[-1] == ' ') && strncmp(at, word, length) == 0 &&
            (at[length] == ' ' || !at[length]))
            return true;
    }
    return false;
}

const struct language *language_named(const char *name)
{
    AUTO_FREE char *lowered = text_lowered(name + strspn(name, " {."));
    for (size_t i = 0; i < COUNT_OF(languages); i++) {
        if (language_lists(languages[i].names, lowered, strcspn(lowered, " \t\r,:{}")))
            return &languages[i];
    }
    return NULL;
}

const struct language *language_of_file(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && !strchr(dot, '/') ? language_named(dot + 1) : NULL;
}
