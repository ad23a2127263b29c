#include "agent/tools/python.h"

#include <signal.h>
#include <string.h>

#include "agent/jobs/background.h"

enum {
    GRACE_MS = 1000
};

/* This program reads one piece of code from each line, and answers on what was its standard error.
 * Its own modules never come from the project. */
static const char repl_source[] =
    "import sys\n"
    "here = sys.path.pop(0)\n"
    "import ast, json, linecache, os, signal, tokenize, traceback\n"
    "sys.path.insert(0, here)\n"
    "requests, answers, names = os.fdopen(os.dup(0)), os.dup(2), {'__name__': '__main__'}\n"
    "os.dup2(os.open(os.devnull, os.O_RDONLY), 0)\n"
    "os.dup2(1, 2)\n"
    "for line in requests:\n"
    "    answer = b'\\0'\n"
    "    try:\n"
    "        signal.signal(signal.SIGINT, signal.default_int_handler)\n"
    "        body = ast.parse(json.loads(line), '<code>').body\n"
    "        last = [body.pop()] if body and isinstance(body[-1], ast.Expr) else []\n"
    "        exec(compile(ast.Module(body, []), '<code>', 'exec'), names)\n"
    "        last and exec(compile(ast.Interactive(last), '<code>', 'single'), names)\n"
    "    except BaseException as error:\n"
    "        answer = b'\\1'\n"
    "        traceback.print_exception(type(error), error, error.__traceback__.tb_next)\n"
    "    signal.signal(signal.SIGINT, signal.SIG_IGN)\n"
    "    os.write(answers, answer)\n";

void interpreter_release(struct interpreter *interpreter)
{
    command_cancel(&interpreter->command);
    command_release(&interpreter->command);
    watch_stop(&interpreter->timer);
}

static void end_call(struct interpreter *interpreter, bool failed, const char *ending)
{
    struct tool_use *use = interpreter->use;
    if (!use)
        return;
    interpreter->use = NULL;
    watch_stop(&interpreter->timer);
    use->result.failed = failed;
    use->result.summary = xstrdup(ending);
    excerpt_write(&use->output, &use->result.text);
    buffer_end_line(&use->result.text);
    buffer_format(&use->result.text, "[%s]", ending);
    watch_timer(&use->timer, use->context->loop, 0, use->finished, use->data);
}

static void on_output(void *data, const char *bytes, size_t length)
{
    const struct interpreter *interpreter = data;
    if (interpreter->use)
        tool_add_output(interpreter->use, bytes, length);
}

/* Anything but an answer was written before the program above began, and counts as output. */
static void on_answer(void *data, const char *bytes, size_t length)
{
    struct interpreter *interpreter = data;
    if (!length || (unsigned char)bytes[length - 1] > 1) {
        on_output(data, bytes, length);
        return;
    }
    bool raised = bytes[length - 1];
    reader_catch_up(&interpreter->command.output);
    const char *failure =
        interpreter->interruption ? interpreter->interruption : "raised an exception";
    end_call(interpreter, raised, raised ? failure : "done");
}

static void on_end(void *data, const struct job_result *result)
{
    struct interpreter *interpreter = data;
    AUTO_FREE char *how =
        interpreter->interruption ? xstrdup(interpreter->interruption) : command_describe(result);
    AUTO_FREE char *ending = xformat("%s; the interpreter ended, and its variables are gone", how);
    interpreter_release(interpreter);
    end_call(interpreter, true, ending);
}

static void end_by_force(void *data)
{
    command_cancel(&((struct interpreter *)data)->command);
}

/* The interpreter gets SIGINT first, as from Ctrl-C, which keeps its variables. */
static void interrupt(struct interpreter *interpreter, const char *why)
{
    const struct command *command = &interpreter->command;
    if (!interpreter->use || interpreter->interruption)
        return;
    interpreter->interruption = why;
    sandbox_order(command->sandbox, command->job, ORDER_SIGNAL_GROUP, SIGINT);
    watch_timer(&interpreter->timer, command->loop, GRACE_MS, end_by_force, interpreter);
}

static void on_timeout(void *data)
{
    interrupt(data, "timed out");
}

static void cancel(void *state)
{
    interrupt(state, "interrupted");
}

static void release(void *state)
{
    struct interpreter *interpreter = state;
    if (interpreter->use)
        interpreter_release(interpreter);
    interpreter->use = NULL;
}

/* The interpreter's boundary closes whenever the policy is tightened, and so when the sandbox is
 * turned on. */
static bool launch(struct interpreter *interpreter, const struct context *context,
                   struct error *error)
{
    AUTO(unconfined) start = {0};
    if (!command_find_unconfined(&start, context, "python3", UNCONFINED_SETTING, error))
        return false;
    if (start.note)
        context_notice(context, "%s", start.note);
    strings_add_each(&start.argv, "-u", "-c", repl_source, NULL);
    const struct command_spec spec = {
        .script = "the python tool's interpreter",
        .unconfined = &start,
        .lane = LANE_OUTSIDE,
        .directory = context->host->directory,
        .input = "",
        .keeps_input = true,
        .output = on_output,
        .errors = on_answer,
        .finished = on_end,
        .data = interpreter,
    };
    return command_start(&interpreter->command, context, &spec, error);
}

static enum tool_progress start(struct tool_use *use, struct error *error)
{
    const struct context *context = use->context;
    struct interpreter *interpreter = context->interpreter;
    double timeout = tool_number(use, "timeout", context->config->settings.bash_timeout);
    if (json_is_true(json_object_get(use->arguments, "reset")))
        interpreter_release(interpreter);
    if (!interpreter->command.job && !launch(interpreter, context, error))
        return TOOL_FAILED;
    AUTO_FREE char *code =
        json_dumps(json_object_get(use->arguments, "code"), JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    command_send(&interpreter->command, code);
    command_send(&interpreter->command, "\n");
    interpreter->use = use;
    interpreter->interruption = NULL;
    use->state = interpreter;
    use->output.limit = MAX_TOOL_OUTPUT;
    if (timeout > 0)
        watch_timer(&interpreter->timer, context->loop, (int64_t)(timeout * 1000), on_timeout,
                    interpreter);
    return TOOL_WAITING;
}

static bool is_offered(const struct context *context)
{
    return context->interpreter && context->config->settings.code_action;
}

/* While the sandbox is on there is no refusal here, since the sandbox's own denial says more. */
static const char *refusal(const struct context *context)
{
    const struct settings *settings = &context->config->settings;
    if (settings->policy.mode != SANDBOX_OFF)
        return NULL;
    if (!context->interpreter)
        return "only the main agent has the python tool; use bash";
    return settings->code_action ? NULL
                                 : "the python tool is off; the setting code_action turns it on";
}

static void fill_request(const struct tool_use *use, struct permission_request *request)
{
    request->code = json_get_text(use->arguments, "code");
}

const struct tool python_tool = {
    .name = "python",
    .rule_name = "Python",
    .action = ACTION_RUN,
    .description = "Run Python in an interpreter that keeps its variables between calls. Returns "
                   "what it prints, and the value of a last expression.",
    .parameters =
        (const struct parameter[]){
            {"code", JSON_STRING, true, .description = "The statements."},
            {"reset", JSON_TRUE, false, .description = "Start a new interpreter first."},
            {"timeout", JSON_REAL, false, .description = "Seconds after which it is interrupted."},
            {0},
        },
    .start = start,
    .cancel = cancel,
    .release = release,
    .is_offered = is_offered,
    .refusal = refusal,
    .fill_request = fill_request,
};
