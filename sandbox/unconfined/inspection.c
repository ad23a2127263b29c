#include "sandbox/unconfined/inspection.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/route.h"
#include "base/text.h"
#include "base/variables.h"
#include "sandbox/unconfined/computed.h"
#include "sandbox/unconfined/environment.h"
#include "sandbox/unconfined/flow.h"
#include "sandbox/unconfined/loads.h"
#include "sandbox/unconfined/words.h"

#define MAX_SCRIPT (256 * KIB)

enum {
    MAX_DEPTH = 32,
    /* PYTHONSAFEPATH came with Python 3.11. */
    SAFE_PATH_MINOR = 11,
};

/* The state of one shell on the way, which its commands change. */
struct scope {
    struct inspection *inspection;
    char *directory;
    struct strings environment;
    int depth;
    /* The line is inside a script file, whose branches need not run at all. */
    bool is_in_file;
    /* The line is in a file that a shell reads unasked, which no approval of a line covers. */
    bool is_unseen;
    /* That file, and the text that the command's input comes from. Both are borrowed, or NULL. */
    const char *script;
    const char *input;
};

static void follow_command(struct scope *scope, char *const *words);

static void scope_enter(struct scope *inner, const struct scope *outer)
{
    *inner = (struct scope){outer->inspection,
                            xstrdup(outer->directory),
                            .depth = outer->depth + 1,
                            .is_in_file = outer->is_in_file,
                            .is_unseen = outer->is_unseen,
                            .script = outer->script,
                            .input = outer->input};
    strings_extend(&inner->environment, &outer->environment);
}

static void scope_release(struct scope *scope)
{
    free_pointer(&scope->directory);
    strings_release(&scope->environment);
}

static char *locate(const struct scope *scope, const char *word)
{
    return path_expand(word, scope->directory, NULL);
}

static enum unconfined_origin origin_of(const struct scope *scope)
{
    return scope->inspection->spec->origin;
}

/* An approved line may use the project as it says. Only what its names hide is examined. */
static bool examines_paths(const struct scope *scope)
{
    return origin_of(scope) != UNCONFINED_APPROVED || scope->is_unseen;
}

/* The files that a hook or a script's line is given are what it works on. */
static bool examines_arguments(const struct scope *scope)
{
    return origin_of(scope) == UNCONFINED_SETTING && !scope->is_in_file;
}

static void assign(struct scope *scope, const char *entry)
{
    AUTO_FREE char *name = variable_name(entry);
    if (examines_arguments(scope) || (examines_paths(scope) && environment_loads_code(name)))
        loads_add_variable(&scope->inspection->evidence, scope->directory, entry);
    variables_set(&scope->environment, name, variable_value(entry));
}

/* The scope is about to run something that `text` only hints at. */
static void examine_computed(const struct scope *scope, const char *text)
{
    if (text && examines_paths(scope))
        computed_add(&scope->inspection->evidence, text, scope->directory, scope->script);
}

/* `script` is the file that holds the text, or NULL if it is given on a command line. */
static void follow_line(const struct scope *outer, const char *text, const char *script)
{
    AUTO(scope) scope = {0};
    AUTO(shell_line) line = {0};
    AUTO(flow) flow = {text, .line = &line};
    scope_enter(&scope, outer);
    scope.is_in_file = scope.is_in_file || script;
    scope.script = script ? script : scope.script;
    buffer_add_text(&scope.inspection->scripts, text);
    shell_lex(text, &line);
    for (size_t i = 0; i < line.count; i++) {
        AUTO(strings) words = {0};
        variables_set(&scope.environment, "PWD", scope.directory);
        words_expand(&words, &line.commands[i], &scope.environment);
        if (flow_advance(&flow, &line.commands[i], &words, &scope.environment)) {
            scope.input = flow.input.length ? buffer_text(&flow.input) : outer->input;
            follow_command(&scope, strings_vector(&words));
        }
        /* The lexer has no word for a process substitution, as in `source <(cat file)`. */
        const struct runtime *runtime = words.count == 1 ? runtime_find(words.items[0]) : NULL;
        if (runtime)
            examine_computed(&scope, strstr(line.commands[i].source, "<("));
        flow_pass_on(&flow, &words);
    }
}

static bool is_first_visit(const struct scope *scope, const char *kind, const char *path)
{
    struct strings *followed = &scope->inspection->followed;
    AUTO_FREE char *key = xformat("%s %s %s", kind, scope->directory, path);
    size_t before = followed->count;
    strings_add_once(followed, key);
    return followed->count > before;
}

static void follow_script(const struct scope *scope, const char *word)
{
    AUTO(strings) paths = {0};
    strings_push(&paths, locate(scope, word));
    if (computed_is(word)) {
        examine_computed(scope, word);
        computed_list_matches(word, scope->directory, &paths);
    }
    for (size_t i = 0; i < paths.count; i++) {
        AUTO(buffer) text = {0};
        if (!is_first_visit(scope, "script", paths.items[i]))
            continue;
        if (examines_paths(scope))
            evidence_add_file(&scope->inspection->evidence, paths.items[i]);
        if (file_read(paths.items[i], MAX_SCRIPT, &text, NULL))
            follow_line(scope, buffer_text(&text), paths.items[i]);
    }
}

static void follow_startup_files(const struct scope *scope, const char *shell, unsigned modes)
{
    AUTO(strings) files = {0};
    runtime_list_startup_files(shell, modes, &files);
    for (size_t i = 0; i < files.count; i++) {
        AUTO(scope) inner = {0};
        scope_enter(&inner, scope);
        inner.is_unseen = true;
        AUTO_FREE char *path = words_expand_text(files.items[i], &scope->environment);
        if (*path == '/')
            follow_script(&inner, path);
    }
}

static void set_parameters(struct scope *scope, char *const *values)
{
    for (size_t i = 0; values[i]; i++) {
        AUTO_FREE char *name = xformat("%zu", i + 1);
        variables_set(&scope->environment, name, values[i]);
    }
}

static void follow_shell(struct scope *scope, const char *shell, char *const *arguments)
{
    bool has_line = false;
    bool reads_input = false;
    unsigned modes = SHELL_ALWAYS;
    for (; *arguments && (**arguments == '-' || **arguments == '+'); arguments++) {
        const char *letters = (*arguments)[1] == '-' ? "" : *arguments;
        has_line = has_line || strchr(letters, 'c');
        reads_input = reads_input || strchr(letters, 's');
        modes |= strchr(letters, 'l') || text_equal(*arguments, "--login") ? SHELL_LOGIN : 0;
        modes |= strchr(letters, 'i') ? SHELL_INTERACTIVE : 0;
        if (arguments[1] &&
            text_in(*arguments, (const char *const[]){"--rcfile", "--init-file", NULL}))
            follow_script(scope, *++arguments);
        else if (arguments[1] && text_ends_with(letters, "o"))
            arguments++;
    }
    follow_startup_files(scope, shell, modes);
    if (!*arguments || reads_input || text_equal(*arguments, "/dev/stdin")) {
        examine_computed(scope, scope->input);
        return;
    }
    set_parameters(scope, arguments + 1 + (has_line && arguments[1]));
    if (has_line)
        follow_line(scope, *arguments, NULL);
    else
        follow_script(scope, *arguments);
}

/* Takes the options with which wrappers and project tools move to another directory. */
static bool changes_directory(struct scope *scope, char *const *option)
{
    static const char *const names[] = {"-C", "--chdir", "--directory", "--prefix", "--cwd", NULL};
    AUTO_FREE char *name = xstrndup(*option, strcspn(*option, "="));
    const char *value = strchr(*option, '=') ? strchr(*option, '=') + 1 : option[1];
    if (!text_in(name, names) || !value)
        return false;
    replace_text(&scope->directory, locate(scope, value));
    return true;
}

/* Returns true if the command would run a file that is added to it, or put in place of `{}`. */
static bool runs_operand(char *const *words)
{
    if (!*words || strstr(*words, "{}"))
        return true;
    const struct runtime *runtime = runtime_find(*words);
    if (!runtime || runtime->kind >= RUNTIME_FILTER)
        return false;
    for (words++; *words && **words == '-'; words++)
        continue;
    return !*words || strstr(*words, "{}");
}

static void follow_wrapper(struct scope *scope, char *const *arguments, bool takes_input)
{
    for (; *arguments; arguments++) {
        const char *word = *arguments;
        const char *line =
            text_after(word, "-S") ? text_after(word, "-S") : text_after(word, "--split-string=");
        if (line) {
            AUTO(strings) words = {0};
            strings_split(&words, line, " \t");
            while (*++arguments)
                strings_split(&words, *arguments, " \t");
            follow_wrapper(scope, strings_vector(&words), takes_input);
            return;
        }
        if (text_equal(word, "-i") || text_equal(word, "--ignore-environment"))
            scope->inspection->bars_safe_path = true;
        if (changes_directory(scope, arguments) || text_equal(word, "-u"))
            arguments += arguments[1] && !strchr(word, '=');
        else if (*word != '-' && !strchr("0123456789", *word))
            break;
    }
    /* With xargs, the input may complete the command or be it. */
    if (takes_input && *arguments && runs_operand(arguments))
        examine_computed(scope, scope->input);
    follow_command(scope, arguments);
}

/* Returns the script that `word` names, perhaps without its suffix, or NULL. The caller frees it.
 */
static char *find_script(const struct scope *scope, const struct runtime *runtime, const char *word)
{
    AUTO_FREE char *stem = locate(scope, word);
    AUTO_FREE char *path = xstrdup(stem);
    for (const char *const *suffix = runtime->suffixes; !file_mode(path) && *suffix; suffix++)
        replace_text(&path, xformat("%s%s", stem, *suffix));
    return file_mode(path) ? take_text(&path) : NULL;
}

/* Without a script, Python imports from the working directory before its own library. */
static void follow_python_module(struct scope *scope, const struct runtime *runtime,
                                 const char *program, const char *module)
{
    struct inspection *inspection = scope->inspection;
    AUTO_FREE char *package = xstrndup(module, strcspn(module, "."));
    AUTO_FREE char *local = *package ? find_script(scope, runtime, package) : NULL;
    const char *minor = text_after(path_name(program), "python3.");
    if (!places_touch(inspection->places, scope->directory))
        return;
    if (!local && minor && strtol(minor, NULL, 10) >= SAFE_PATH_MINOR)
        strings_add_once(&inspection->import_directories, scope->directory);
    else
        loads_add_script(&inspection->evidence, runtime, scope->directory);
}

/* Examines where a script may come from, if its `word` is computed, missing or a dash. */
static void examine_operand(const struct scope *scope, const char *word)
{
    if (!word || text_equal(word, "-"))
        examine_computed(scope, scope->input);
    else if (computed_is(word))
        examine_computed(scope, word);
}

/* Python takes its code from the value of -c, or after a lone dash from its input. */
static void examine_inline_code(const struct scope *scope, char option, const char *value)
{
    if (!option)
        examine_operand(scope, "-");
    else if (option == 'c' && value && text_after(value, "$("))
        examine_operand(scope, value);
}

static void follow_python(struct scope *scope, const struct runtime *runtime, const char *program,
                          char *const *arguments)
{
    struct inspection *inspection = scope->inspection;
    for (; *arguments && **arguments == '-'; arguments++) {
        const char *switches = *arguments + 1;
        const char *option = switches + strspn(switches, "bBdEiIOPqsSuvx");
        const char *value = *option && option[1] ? option + 1 : arguments[1];
        if (memchr(switches, 'E', (size_t)(option - switches)))
            inspection->bars_safe_path = true;
        if (*option == 'm' || *option == 'c' || !*switches) {
            examine_inline_code(scope, *option, value);
            follow_python_module(scope, runtime, program, *option == 'm' && value ? value : "");
            return;
        }
        if ((text_equal(option, "W") || text_equal(option, "X")) && value)
            arguments++;
    }
    AUTO_FREE char *script = *arguments ? locate(scope, *arguments) : NULL;
    /* PYTHONSAFEPATH would keep a script from the modules beside it. */
    inspection->bars_safe_path = inspection->bars_safe_path || script;
    examine_operand(scope, *arguments);
    if (script && examines_paths(scope) && file_mode(script))
        loads_add_script(&inspection->evidence, runtime, script);
    /* In a shell line it reads its input. On its own, the caller has yet to add the arguments. */
    if (!script && scope->depth > 1)
        follow_python_module(scope, runtime, program, "");
}

/* An option may name a module to load, so only a file that follows no option ends the search. */
static void follow_interpreter(struct scope *scope, const struct runtime *runtime,
                               char *const *arguments)
{
    struct evidence *evidence = &scope->inspection->evidence;
    if (!*arguments)
        examine_operand(scope, NULL);
    for (bool follows_option = false; *arguments; arguments++) {
        const char *word = *arguments;
        /* Code on the command line has its own use for the characters of a pattern. */
        if (!follows_option || !strchr(word, ' ') || text_after(word, "$("))
            examine_operand(scope, word);
        const char *value = word;
        if (*word == '-')
            value = strchr(word, '=') ? strchr(word, '=') + 1 : text_after(word, "-I");
        AUTO_FREE char *script = text_is_empty(value) ? NULL : find_script(scope, runtime, value);
        if (script)
            loads_add_script(evidence, runtime, script);
        else if (value)
            loads_add_inputs(evidence, scope->directory, runtime->inputs);
        if (script && *word != '-' && !follows_option)
            return;
        follows_option = *word == '-' && text_is_empty(value);
    }
}

/* Returns the file that the option at `arguments` names as a script, borrowed, or NULL. */
static const char *script_of_option(char *const *arguments)
{
    static const char *const options[] = {"--file", "--makefile", "--justfile", "--include",
                                          "--exec", "-f",         NULL};
    const char *word = *arguments;
    for (const char *const *option = options; *option; option++) {
        const char *rest = text_after(word, *option);
        if (rest)
            return *rest ? rest + (*rest == '=') : arguments[1];
    }
    /* Short options may be joined, as in `sed -nf`. */
    return *word == '-' && word[1] != '-' && text_ends_with(word, "f") ? arguments[1] : NULL;
}

/* The file that -f names is code, whatever it is called. */
static void follow_script_options(const struct scope *scope, char *const *arguments)
{
    for (; *arguments; arguments++) {
        const char *script = script_of_option(arguments);
        if (!script)
            continue;
        AUTO_FREE char *path = locate(scope, script);
        evidence_add_file(&scope->inspection->evidence, path);
        examine_operand(scope, script);
    }
}

static void follow_project_tool(struct scope *scope, const struct runtime *runtime,
                                char *const *arguments)
{
    struct evidence *evidence = &scope->inspection->evidence;
    for (char *const *argument = arguments; *argument; argument++)
        changes_directory(scope, argument);
    follow_script_options(scope, arguments);
    loads_add_inputs(evidence, scope->directory, runtime->inputs);
    if (runtime->kind == RUNTIME_PROJECT && origin_of(scope) == UNCONFINED_SETTING)
        evidence_add_tree(evidence, scope->directory, NULL);
    for (; *arguments; arguments++) {
        const char *word = *arguments;
        if (!*word || *word == '-' || *word == '.' || *word == '/')
            continue;
        /* A version may follow the name, which itself begins with @ if it has a scope. */
        int length = 1 + (int)strcspn(word + 1, "@");
        AUTO_FREE char *package = xformat("%s/node_modules/%.*s", scope->directory, length, word);
        AUTO_FREE char *link = xformat("%s/node_modules/.bin/%.*s", scope->directory, length, word);
        if (file_mode(package) || file_mode(link))
            loads_add_inputs(evidence, scope->directory,
                             (const char *const[]){"node_modules", NULL});
    }
}

/* A name that exists only where commands could write brings its directory back, at PATH's end. */
static char *find_program(struct scope *scope, const char *name)
{
    struct inspection *inspection = scope->inspection;
    const struct unconfined_spec *spec = inspection->spec;
    const char *list = environment_search_path(&scope->environment);
    char *program = places_find_any(list, name, scope->directory);
    if (program || scope->is_in_file || !examines_paths(scope) || spec->origin == UNCONFINED_TOOL)
        return program;
    program =
        places_find_any(environment_search_path(&spec->host->environment), name, scope->directory);
    if (program) {
        AUTO_FREE char *folder = path_parent(program);
        const char *passed = variables_get(&inspection->variables, "PATH");
        AUTO_FREE char *longer = xformat("%s:%s", passed ? passed : list, folder);
        variables_set(&inspection->variables, "PATH", longer);
        evidence_add_tree(&inspection->evidence, folder, NULL);
    }
    return program;
}

/* The kernel hands a script to the interpreter that its `#!` line names. */
static void follow_program(struct scope *scope, const char *path, bool is_written_out)
{
    AUTO(strings) words = {0};
    AUTO(scope) inner = {0};
    if (!is_first_visit(scope, "program", path))
        return;
    if (examines_paths(scope) || !is_written_out)
        loads_add_program(&scope->inspection->evidence, path);
    loads_add_version_files(&scope->inspection->evidence, path, scope->directory);
    if (!words_read_interpreter(&words, path))
        return;
    scope_enter(&inner, scope);
    if (!strchr(words.items[0], '/'))
        replace_text(&words.items[0], locate(scope, words.items[0]));
    if (!examines_paths(scope) && !places_touch(scope->inspection->places, path))
        loads_add_program(&scope->inspection->evidence, words.items[0]);
    strings_add(&words, path);
    follow_command(&inner, strings_vector(&words));
}

/* A program that dgc does not know may be an interpreter, so a file is code unless it is data. */
static void follow_arguments(struct scope *scope, char *const *arguments)
{
    for (; *arguments; arguments++) {
        const char *equals = **arguments == '-' ? strchr(*arguments, '=') : NULL;
        AUTO_FREE char *path = locate(scope, equals ? equals + 1 : *arguments);
        if (examines_arguments(scope) ? !evidence_is_data(path) : access(path, X_OK) == 0)
            evidence_add_file(&scope->inspection->evidence, path);
    }
}

static void follow_runtime(const struct scope *outer, const struct runtime *runtime,
                           const char *program, char *const *words)
{
    char *const *arguments = words + 1;
    AUTO(scope) scope = {0};
    scope_enter(&scope, outer);
    if (runtime->kind == RUNTIME_WRAPPER)
        follow_wrapper(&scope, arguments, text_equal(path_name(*words), "xargs"));
    else if (runtime->kind == RUNTIME_SHELL)
        follow_shell(&scope, path_name(*words), arguments);
    else if (runtime->kind == RUNTIME_PYTHON)
        follow_python(&scope, runtime, program, arguments);
    else if (examines_paths(&scope) && runtime->kind == RUNTIME_INTERPRETER)
        follow_interpreter(&scope, runtime, arguments);
    else if (examines_paths(&scope) && runtime->kind == RUNTIME_FILTER)
        follow_script_options(&scope, arguments);
    else if (examines_paths(&scope))
        follow_project_tool(&scope, runtime, arguments);
}

static bool finds_and_runs(char *const *words)
{
    static const char *const actions[] = {"-exec", "-execdir", "-ok", NULL};
    for (char *const *word = words; *word && text_equal(path_name(*words), "find"); word++) {
        if (text_in(*word, actions) && runs_operand(word + 1))
            return true;
    }
    return false;
}

/* Follows a command that only says how to get at the real one. */
static void follow_indirect(const struct scope *outer, char *const *words)
{
    AUTO(strings) all = {0};
    AUTO(strings) matches = {0};
    AUTO(scope) scope = {0};
    bool is_eval = text_equal(*words, "eval");
    bool runs_files = finds_and_runs(words) || text_equal(path_name(*words), "run-parts");
    bool is_computed = computed_is(*words);
    /* A variable may hold a whole command. */
    bool is_line = !is_computed && strchr(*words, ' ') && !file_mode(*words);
    if (!is_eval && !runs_files && !is_computed && !is_line)
        return;
    scope_enter(&scope, outer);
    for (char *const *word = words + is_eval; *word; word++)
        strings_add(&all, *word);
    AUTO_FREE char *text = strings_join(&all, " ");
    if (runs_files || is_computed)
        examine_computed(&scope, runs_files ? text : *words);
    if (is_eval || is_line)
        follow_line(&scope, text, NULL);
    if (is_computed)
        computed_list_matches(*words, scope.directory, &matches);
    for (size_t i = 0; i < matches.count; i++)
        follow_program(&scope, matches.items[i], true);
}

/* No element of an array is remembered, so whatever one is given may be run. */
static void follow_assignment(struct scope *scope, const char *word)
{
    AUTO_FREE char *name = xstrndup(word, strcspn(word, "[+="));
    const char *added = text_after(word + strlen(name), "+=");
    const char *before = added ? variables_get(&scope->environment, name) : NULL;
    AUTO_FREE char *entry =
        added ? xformat("%s=%s%s", name, before ? before : "", added) : xstrdup(word);
    if (word[strlen(name)] == '[')
        examine_computed(scope, word);
    else if (added && strlen(entry) > MAX_SCRIPT)
        error_set(&scope->inspection->evidence.failure, "its %s grows over 256 KiB", name);
    else
        assign(scope, entry);
}

static void follow_command(struct scope *scope, char *const *words)
{
    static const char *const preludes[] = {"export", "if",      "then",     "elif", "else",
                                           "while",  "until",   "do",       "!",    "{",
                                           "local",  "declare", "readonly", NULL};
    for (; *words && (shell_is_assignment(*words) || text_in(*words, preludes)); words++) {
        if (shell_is_assignment(*words))
            follow_assignment(scope, *words);
    }
    if (!*words)
        return;
    if (scope->depth > MAX_DEPTH) {
        error_set(&scope->inspection->evidence.failure, "its programs nest over 32 levels deep");
        return;
    }
    if ((text_equal(*words, "cd") || text_equal(*words, "pushd")) && words[1]) {
        AUTO_FREE char *target = locate(scope, words[1]);
        if (file_is_directory(target))
            replace_text(&scope->directory, route_locate(target));
        return;
    }
    follow_indirect(scope, words);
    bool is_written_out = strchr(*words, '/') != NULL;
    AUTO_FREE char *program = is_written_out ? locate(scope, *words) : find_program(scope, *words);
    AUTO_FREE char *real = program ? route_locate(program) : xstrdup("");
    const struct runtime *runtime =
        runtime_find(*words) ? runtime_find(*words) : runtime_find(real);
    if (program)
        follow_program(scope, program, is_written_out);
    if (runtime)
        follow_runtime(scope, runtime, real, words);
    if (examines_paths(scope) && !scope->is_in_file)
        follow_arguments(scope, words + 1);
}

void inspection_run(struct inspection *inspection, const struct strings *argv)
{
    const struct unconfined_spec *spec = inspection->spec;
    if (!inspection->places->paths.count)
        return;
    AUTO(scope) scope = {inspection, .directory = xstrdup(spec->directory)};
    AUTO_FREE char *list =
        places_filter(inspection->places, environment_search_path(&spec->host->environment));
    strings_extend(&scope.environment, &spec->host->environment);
    variables_set(&scope.environment, "PATH", list);
    for (size_t i = 0; spec->variables && i < spec->variables->count; i++)
        assign(&scope, spec->variables->items[i]);
    follow_command(&scope, strings_vector(argv));
    const struct strings *imported = &inspection->import_directories;
    for (size_t i = 0; inspection->bars_safe_path && i < imported->count; i++)
        loads_add_script(&inspection->evidence, runtime_find("python"), imported->items[i]);
    if (imported->count && !inspection->bars_safe_path)
        variables_set(&inspection->variables, "PYTHONSAFEPATH", "1");
    /* A cache that Python wrote beside the code would count as a change the next time. */
    if (inspection->evidence.entries)
        variables_set(&inspection->variables, "PYTHONDONTWRITEBYTECODE", "1");
}

void inspection_release(struct inspection *inspection)
{
    evidence_release(&inspection->evidence);
    strings_release(&inspection->variables);
    buffer_release(&inspection->scripts);
    strings_release(&inspection->followed);
    strings_release(&inspection->import_directories);
}
