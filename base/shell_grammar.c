#include "base/shell_grammar.h"

#include "base/memory.h"
#include "base/text.h"

static const struct keyword {
    const char *word;
    enum shell_expectation next;
} keywords[] = {
    {"!", EXPECT_COMMAND},     {"{", EXPECT_COMMAND},          {"}", EXPECT_COMMAND},
    {"if", EXPECT_COMMAND},    {"then", EXPECT_COMMAND},       {"elif", EXPECT_COMMAND},
    {"else", EXPECT_COMMAND},  {"fi", EXPECT_COMMAND},         {"while", EXPECT_COMMAND},
    {"until", EXPECT_COMMAND}, {"do", EXPECT_COMMAND},         {"done", EXPECT_COMMAND},
    {"esac", EXPECT_COMMAND},  {"time", EXPECT_TIMED_COMMAND}, {"function", EXPECT_FUNCTION_NAME},
    {"for", EXPECT_LOOP_NAME}, {"select", EXPECT_LOOP_NAME},   {"case", EXPECT_CASE_SUBJECT},
    {"[[", EXPECT_CONDITION},
};

static bool take_first_word(struct shell_grammar *grammar, const char *word)
{
    if (text_equal(word, "case"))
        grammar->open_cases++;
    else if (text_equal(word, "esac") && grammar->open_cases)
        grammar->open_cases--;
    for (size_t i = 0; i < COUNT_OF(keywords); i++) {
        if (text_equal(keywords[i].word, word)) {
            grammar->expects = keywords[i].next;
            return false;
        }
    }
    grammar->expects = EXPECT_ARGUMENT;
    return true;
}

bool shell_grammar_take_word(struct shell_grammar *grammar, const char *word)
{
    switch (grammar->expects) {
    case EXPECT_TIMED_COMMAND:
        return *word != '-' && take_first_word(grammar, word);
    case EXPECT_COMMAND:
        return take_first_word(grammar, word);
    case EXPECT_ARGUMENT:
        return true;
    case EXPECT_FUNCTION_NAME:
        grammar->expects = EXPECT_COMMAND;
        break;
    case EXPECT_LOOP_NAME:
        grammar->expects = EXPECT_LOOP_IN;
        break;
    case EXPECT_LOOP_IN:
        if (!text_equal(word, "in"))
            return take_first_word(grammar, word);
        grammar->expects = EXPECT_LOOP_ITEM;
        break;
    case EXPECT_CASE_SUBJECT:
        grammar->expects = EXPECT_CASE_IN;
        break;
    case EXPECT_CASE_IN:
        grammar->expects = EXPECT_FIRST_PATTERN;
        break;
    case EXPECT_FIRST_PATTERN:
        if (text_equal(word, "esac"))
            return take_first_word(grammar, word);
        grammar->expects = EXPECT_PATTERN;
        break;
    case EXPECT_CONDITION:
        if (text_equal(word, "]]"))
            grammar->expects = EXPECT_COMMAND;
        break;
    case EXPECT_LOOP_ITEM:
    case EXPECT_PATTERN:
    case EXPECT_DATA:
        break;
    }
    return false;
}

/* No word after a redirection is a keyword. */
void shell_grammar_take_redirection(struct shell_grammar *grammar)
{
    if (grammar->expects <= EXPECT_TIMED_COMMAND)
        grammar->expects = EXPECT_ARGUMENT;
}

void shell_grammar_take_separator(struct shell_grammar *grammar, const char *separator)
{
    bool awaits_in = grammar->expects == EXPECT_LOOP_IN && *separator == '\n';
    if (awaits_in || grammar->expects >= EXPECT_CASE_SUBJECT)
        return;
    bool ends_clause = separator[0] == ';' && separator[1] && grammar->open_cases;
    grammar->expects = ends_clause ? EXPECT_FIRST_PATTERN : EXPECT_COMMAND;
}

bool shell_grammar_end_patterns(struct shell_grammar *grammar)
{
    if (grammar->expects != EXPECT_PATTERN)
        return false;
    grammar->expects = EXPECT_COMMAND;
    return true;
}

struct shell_grammar shell_grammar_take_group(struct shell_grammar *grammar, bool holds_data,
                                              bool is_empty)
{
    enum shell_expectation before = grammar->expects;
    /* These are a function's parentheses, the head of `for ((`, and a pattern between its own. */
    if ((before == EXPECT_ARGUMENT && is_empty && !holds_data) || before == EXPECT_LOOP_NAME ||
        before == EXPECT_FIRST_PATTERN)
        grammar->expects = EXPECT_COMMAND;
    bool has_commands = !holds_data && before <= EXPECT_ARGUMENT;
    return (struct shell_grammar){.expects = has_commands ? EXPECT_COMMAND : EXPECT_DATA};
}

bool shell_grammar_is_complete(const struct shell_grammar *grammar)
{
    return !grammar->open_cases && grammar->expects != EXPECT_CONDITION;
}
