#include "tui/arguments.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"

#define WITH_SETTINGS                                                                              \
    (SUBCOMMAND_SHELL | SUBCOMMAND_RUN | SUBCOMMAND_DOCTOR | SUBCOMMAND_REVIEW |                   \
     SUBCOMMAND_MANIFESTS)
#define EVERY_SUBCOMMAND (WITH_SETTINGS | SUBCOMMAND_CLEAN | SUBCOMMAND_STOP)
#define WITH_A_MODEL (SUBCOMMAND_SHELL | SUBCOMMAND_REVIEW)
#define LONGEST_TIMEOUT 1e9
#define BLANKS " \t\n"

enum option_id {
    OPTION_SETTING,
    OPTION_SANDBOX,
    OPTION_ENGINE,
    OPTION_THINK,
    OPTION_PROMPT,
    OPTION_OUTPUT_FORMAT,
    OPTION_KEY_VARIABLE,
    OPTION_ALLOW,
    OPTION_TRUST,
    OPTION_CONTINUE,
    OPTION_RESUME,
    OPTION_CLASSIC,
    OPTION_STAGED,
    OPTION_BASE,
    OPTION_COMMIT,
    OPTION_TIMEOUT,
    OPTION_KEEP,
    OPTION_DRY_RUN,
    OPTION_EXERCISE,
    OPTION_JSON,
    OPTION_HELP,
    OPTION_VERSION,
};

static const struct option {
    enum option_id id;
    unsigned subcommands;
    const char *name;
    /* The name of the value. It is NULL for a switch, and in brackets if the value may be left
     * out. */
    const char *value;
    const char *help;
    const char *short_name;
    /* The setting that the option sets, if it sets one. */
    const char *key;
} options[] = {
    {OPTION_SANDBOX, WITH_SETTINGS, "--sandbox", "on|off|read-only",
     .help = "confine commands and hooks"},
    {OPTION_SETTING, WITH_SETTINGS, "--network", "on|off", "let confined commands use the network",
     .key = "sandbox_network"},
    {OPTION_SETTING, WITH_A_MODEL, "--mode", "MODE", "default, acceptEdits, confined, plan or auto",
     .key = "mode"},
    {OPTION_ALLOW, WITH_A_MODEL, "--allow-tool", "RULE",
     .help = "add an allow rule, such as 'Bash(make *)'"},
    {OPTION_SETTING, WITH_A_MODEL, "--model", "NAME", "the model to ask", .key = "model"},
    {OPTION_SETTING, WITH_A_MODEL, "--base-url", "URL", "the model's endpoint", .key = "base_url"},
    {OPTION_KEY_VARIABLE, WITH_A_MODEL, "--api-key-env", "NAME",
     .help = "the variable with its key (DGC_API_KEY)"},
    {OPTION_THINK, WITH_A_MODEL, "--think", "LEVEL", EFFORT_WORDS, .key = "thinking"},
    {OPTION_ENGINE, SUBCOMMAND_SHELL, "--engine", "NAME", "hand turns to claude, codex or gemini",
     .key = "subscription_engine"},
    {OPTION_PROMPT, SUBCOMMAND_SHELL, "--prompt", "[PROMPT]",
     "run one turn; piped input is appended", .short_name = "-p"},
    {OPTION_OUTPUT_FORMAT, WITH_A_MODEL, "--output-format", "text|json",
     .help = "what -p or a review prints"},
    {OPTION_CONTINUE, SUBCOMMAND_SHELL, "--continue",
     .help = "go on with the project's last conversation", .short_name = "-c"},
    {OPTION_RESUME, SUBCOMMAND_SHELL, "--resume", "[ID]",
     .help = "go on with that one, or pick one"},
    {OPTION_CLASSIC, SUBCOMMAND_SHELL, "--classic", .help = "use line mode, not the full screen"},
    {OPTION_TRUST, WITH_A_MODEL | SUBCOMMAND_RUN, "--trust",
     .help = "trust the project's set-up as it is now"},
    {OPTION_STAGED, SUBCOMMAND_REVIEW, "--staged", .help = "for review: only what is staged"},
    {OPTION_BASE, SUBCOMMAND_REVIEW, "--base", "REF",
     .help = "for review: all since the branch left REF"},
    {OPTION_COMMIT, SUBCOMMAND_REVIEW, "--commit", "REF", .help = "for review: that commit"},
    {OPTION_TIMEOUT, SUBCOMMAND_RUN, "--timeout", "SECONDS",
     .help = "for run: end the command, and exit 124"},
    {OPTION_KEEP, SUBCOMMAND_RUN, "--keep", .help = "for run: use the project's kept boundary"},
    {OPTION_DRY_RUN, SUBCOMMAND_RUN | SUBCOMMAND_CLEAN, "--dry-run",
     .help = "run: only print the launch; clean: only list"},
    {OPTION_EXERCISE, SUBCOMMAND_DOCTOR, "--exercise",
     .help = "for doctor: try the tools, with no model"},
    {OPTION_JSON, SUBCOMMAND_DOCTOR, "--json", .help = "for doctor: report as JSON"},
    {OPTION_HELP, EVERY_SUBCOMMAND, "--help", .help = "show this", .short_name = "-h"},
    {OPTION_VERSION, EVERY_SUBCOMMAND, "--version", .help = "show the version"},
};

int exit_status_of(const struct job_result *result)
{
    switch (result->outcome) {
    case JOB_EXITED:
        return result->code;
    case JOB_SIGNALLED:
        return STATUS_SIGNAL_BASE + result->code;
    case JOB_TIMED_OUT:
        return STATUS_TIMED_OUT;
    case JOB_NOT_EXECUTED:
        return result->code == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_EXECUTE;
    case JOB_CANCELLED:
    case JOB_UNAVAILABLE:
    case JOB_FAILED:
        break;
    }
    return STATUS_SANDBOX_FAILED;
}

void set_sandbox_keys(json_t *settings, enum sandbox_mode mode)
{
    json_object_set_new(settings, "sandbox", json_boolean(mode != SANDBOX_OFF));
    json_object_set_new(settings, "sandbox_read_only", json_boolean(mode == SANDBOX_READ_ONLY));
}

static bool take_sandbox(struct arguments *arguments, const char *value, struct error *error)
{
    enum sandbox_mode mode = SANDBOX_ON;
    if (!sandbox_mode_parse(value, &mode))
        return error_set(error, "it must be on, off or read-only, not \"%s\"", value);
    if (mode == SANDBOX_OFF && arguments->subcommand == SUBCOMMAND_RUN)
        return error_set(
            error, "dgc run always confines; to run a command unconfined, run it without dgc");
    set_sandbox_keys(arguments->flags.settings, mode);
    return true;
}

static bool take_setting(struct arguments *arguments, const char *key, const char *value,
                         struct error *error)
{
    AUTO_JSON json_t *setting = json_pack("{so}", key, json_text(value));
    json_object_update(arguments->flags.settings, setting);
    return (*value || error_set(error, "it must not be empty")) && settings_check(setting, error);
}

static bool take_rule(struct arguments *arguments, const char *value, struct error *error)
{
    AUTO(rule) rule = {0};
    json_t *permissions = json_ensure(arguments->flags.settings, "permissions", JSON_OBJECT);
    json_array_append_new(json_ensure(permissions, "allow", JSON_ARRAY), json_text(value));
    return rule_parse(&rule, value, error);
}

static bool take_format(struct arguments *arguments, const char *value, struct error *error)
{
    arguments->json = text_equal(value, "json");

    return arguments->json || text_equal(value, "text") ||
           error_set(error, "it must be text or json, not \"%s\"", value);
}

static bool take_target(struct arguments *arguments, struct review_target target,
                        struct error *error)
{
    if (arguments->review.scope != REVIEW_UNCOMMITTED)
        return error_set(error, "a review takes only one of --staged, --base and --commit");
    arguments->review = target;
    return true;
}

/* Takes the options that cannot be wrong. */
static void take_plain(struct arguments *arguments, enum option_id id, const char *value)
{
    bool *const switches[] = {
        [OPTION_TRUST] = &arguments->flags.trust, [OPTION_CLASSIC] = &arguments->classic,
        [OPTION_DRY_RUN] = &arguments->dry_run,   [OPTION_EXERCISE] = &arguments->exercise,
        [OPTION_JSON] = &arguments->json,         [OPTION_HELP] = &arguments->help,
        [OPTION_VERSION] = &arguments->version,   [OPTION_KEEP] = &arguments->keep};
    if (id == OPTION_KEY_VARIABLE) {
        arguments->flags.api_key_variable = value;
    } else if (id == OPTION_CONTINUE || id == OPTION_RESUME) {
        arguments->resumption = id == OPTION_RESUME ? RESUME_CHOSEN : RESUME_NEWEST;
        arguments->conversation = *value ? value : NULL;
    } else {
        *switches[id] = true;
    }
}

static bool take(struct arguments *arguments, const struct option *option, const char *value,
                 struct error *error)
{
    switch (option->id) {
    case OPTION_SETTING:
        return take_setting(arguments, option->key, value, error);
    case OPTION_ENGINE:
        return text_in(value, (const char *const[]){"claude", "codex", "gemini", "dgc", NULL})
                   ? take_setting(arguments, option->key, value, error)
                   : error_set(error, "it must be claude, codex, gemini or dgc, not \"%s\"", value);
    case OPTION_THINK:
        return effort_parse(value, &(enum effort){0})
                   ? take_setting(arguments, option->key, value, error)
                   : error_set(error, "it must be " EFFORT_WORDS ", not \"%s\"", value);
    case OPTION_SANDBOX:
        return take_sandbox(arguments, value, error);
    case OPTION_ALLOW:
        return take_rule(arguments, value, error);
    case OPTION_PROMPT:
        if (*value && arguments->prompt && !arguments->one_turn)
            return error_set(error, "there is a prompt before it already");
        arguments->one_turn = true;
        if (*value)
            arguments->prompt = value;
        return true;
    case OPTION_OUTPUT_FORMAT:
        return take_format(arguments, value, error);
    case OPTION_STAGED:
        return take_target(arguments, (struct review_target){REVIEW_STAGED, NULL}, error);
    case OPTION_BASE:
        return take_target(arguments, (struct review_target){REVIEW_BRANCH, value}, error);
    case OPTION_COMMIT:
        return take_target(arguments, (struct review_target){REVIEW_COMMIT, value}, error);
    case OPTION_TIMEOUT:
        arguments->has_timeout = true;
        return (text_to_number(value, &arguments->timeout) && arguments->timeout >= 0 &&
                arguments->timeout <= LONGEST_TIMEOUT) ||
               error_set(error, "it must be a number of seconds, not \"%s\"", value);
    default:
        take_plain(arguments, option->id, value);
        return true;
    }
}

/* Names are never abbreviated, so that a later option cannot change what a script means. */
static const struct option *find_option(const char *name, enum subcommand subcommand)
{
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        if ((options[i].subcommands & subcommand) &&
            (text_equal(name, options[i].name) || text_equal(name, options[i].short_name)))
            return &options[i];
    }
    return NULL;
}

/* Returns whether `word` may be an option's value that can be left out. A prompt may well start
 * with a dash, so after -p only a known name, alone or with its =VALUE, is an option. */
static bool is_value(const struct option *option, const char *word)
{
    if (!word || option->id != OPTION_PROMPT)
        return word && *word != '-';
    AUTO_FREE char *name = xstrndup(word, strcspn(word, "="));
    const struct option *next = find_option(name, SUBCOMMAND_SHELL);
    bool is_option = next && !strpbrk(word, BLANKS) && (next->value || !strchr(word, '='));
    return !is_option && !text_equal(word, "--");
}

/* Moves `*argv` past the option and its value. */
static bool parse_option(struct arguments *arguments, char ***argv, struct error *error)
{
    const char *word = *(*argv)++;
    const char *equals = strchr(word, '=');
    AUTO_FREE char *name = xstrndup(word, strcspn(word, "="));
    const struct option *option = find_option(name, arguments->subcommand);
    if (!option)
        return error_set(error, "%s is not an option here", name);
    if (!option->value)
        return equals ? error_set(error, "%s takes no value", name)
                      : take(arguments, option, "", error);
    if (!equals && option->value[0] == '[' && !is_value(option, **argv))
        return take(arguments, option, "", error);
    if (!equals && !**argv)
        return error_set(error, "%s needs a value: %s", name, option->value);
    return take(arguments, option, equals ? equals + 1 : *(*argv)++, error) ||
           error_wrap(error, "%s", name);
}

static enum subcommand find_subcommand(const char *word)
{
    if (text_equal(word, "run"))
        return SUBCOMMAND_RUN;
    if (text_equal(word, "manifests"))
        return SUBCOMMAND_MANIFESTS;
    if (text_equal(word, "clean"))
        return SUBCOMMAND_CLEAN;
    if (text_equal(word, "stop"))
        return SUBCOMMAND_STOP;
    if (text_equal(word, "review"))
        return SUBCOMMAND_REVIEW;
    return text_equal(word, "doctor") ? SUBCOMMAND_DOCTOR : SUBCOMMAND_SHELL;
}

/* One word alone is more likely a mistyped subcommand than a prompt, unless -p or -- is before it.
 */
static bool take_prompt(struct arguments *arguments, const char *word, bool follows_dashes,
                        struct error *error)
{
    if (arguments->prompt)
        return error_set(error, "\"%s\" is not expected here; put the whole prompt in quotes",
                         word);
    if (!arguments->one_turn && !follows_dashes && !strpbrk(word, BLANKS))
        return find_subcommand(word) != SUBCOMMAND_SHELL
                   ? error_set(error, "the subcommand %s must come before the options", word)
                   : error_set(error,
                               "\"%s\" is not a subcommand; put a prompt in quotes, and one "
                               "of a single word after --",
                               word);
    arguments->prompt = word;
    return true;
}

/* Takes the options, and the shell's prompt wherever it stands among them. */
static bool parse_words(struct arguments *arguments, char **argv, struct error *error)
{
    bool takes_prompt = arguments->subcommand == SUBCOMMAND_SHELL;
    while (*argv && !text_equal(*argv, "--") && (**argv == '-' || takes_prompt)) {
        bool is_option = **argv == '-';
        if (!is_option && (arguments->help || arguments->version))
            break;
        if (!(is_option ? parse_option(arguments, &argv, error)
                        : take_prompt(arguments, *argv++, false, error)))
            return false;
    }
    argv += text_equal(*argv, "--");
    while (*argv && takes_prompt && !arguments->help && !arguments->version) {
        if (!take_prompt(arguments, *argv++, true, error))
            return false;
    }
    if (arguments->one_turn && !arguments->prompt)
        arguments->prompt = "";
    arguments->command = argv;
    return true;
}

bool arguments_parse(struct arguments *arguments, char **argv, struct error *error)
{
    argv += *argv != NULL;
    arguments->subcommand = find_subcommand(*argv);
    argv += arguments->subcommand != SUBCOMMAND_SHELL;
    arguments->flags =
        (struct config_flags){.settings = json_object(),
                              .needs_key = arguments->subcommand & WITH_A_MODEL,
                              .for_review = arguments->subcommand == SUBCOMMAND_REVIEW};
    if (!parse_words(arguments, argv, error))
        return false;
    if (arguments->help || arguments->version)
        return true;
    if (arguments->json && arguments->subcommand == SUBCOMMAND_SHELL && !arguments->one_turn)
        return error_set(error, "--output-format json needs -p");
    /* What is piped in beside a prompt is data, whose lines the shell would obey as commands. */
    if (arguments->prompt && !isatty(STDIN_FILENO))
        arguments->one_turn = true;
    if (arguments->one_turn && arguments->resumption == RESUME_CHOSEN && !arguments->conversation)
        return error_set(error, "with -p, --resume needs an id; -c takes the last conversation");
    if (arguments->json && arguments->exercise)
        return error_set(error, "--exercise prints only text");
    if (arguments->subcommand == SUBCOMMAND_RUN)
        return *arguments->command || error_set(error, "run needs a command: dgc run -- COMMAND");
    return !*arguments->command ||
           error_set(error, "\"%s\" is not expected here", *arguments->command);
}

char *arguments_help(void)
{
    struct buffer out = {0};
    buffer_add_text(
        &out,
        "dgc is a coding-agent shell that runs commands and hooks in a sandbox.\n\n"
        "  dgc [OPTION...] ['A PROMPT']     the shell; /help lists its commands\n"
        "  dgc -p [PROMPT] [OPTION...]      one turn\n"
        "  dgc review [OPTION...]           a read-only review; by default of uncommitted work\n"
        "  dgc run [OPTION...] -- ARGV...   one command, confined\n"
        "  dgc stop                         end what dgc run --keep has kept for the project\n"
        "  dgc doctor [--json|--exercise]   check that the sandbox works\n"
        "  dgc clean [--dry-run]            list what is stored; free that of gone projects\n"
        "  dgc manifests                    print what the kubernetes backend needs on a "
        "cluster\n"
        "  dgc-sh [BASH-ARGUMENT...]        bash through dgc run --keep, for other programs\n\n"
        "Settings given as options last for one launch. The file is ~/.dgc/config.json.\n\n");
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        const struct option *option = &options[i];
        AUTO_FREE char *usage = xformat("%s%s%s %s", option->short_name ? option->short_name : "",
                                        option->short_name ? ", " : "", option->name,
                                        option->value ? option->value : "");
        buffer_format(&out, "  %-32s %s\n", usage, option->help);
    }
    return buffer_take(&out);
}

void arguments_release(struct arguments *arguments)
{
    json_release(&arguments->flags.settings);
}
