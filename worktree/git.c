#include "worktree/git.h"

#include <errno.h>
#include <string.h>

#include "base/child.h"
#include "base/excerpt.h"
#include "base/file.h"
#include "base/path.h"
#include "base/stream.h"
#include "base/text.h"
#include "base/variables.h"
#include "sandbox/git/config.h"
#include "sandbox/traits.h"
#include "sandbox/unconfined.h"

#define MAX_OUTPUT (512 * MIB)

static const char *const fixed_settings[][2] = {
    {"core.hooksPath", "/dev/null"},
    {"core.fsmonitor", "false"},
    {"gc.auto", "0"},
    {"maintenance.auto", "false"},
    {"protocol.allow", "never"},
    {"submodule.recurse", "false"},
    /* With these, git streams a large file out of a pack, and maps only a part of that at a time.
     */
    {"core.bigFileThreshold", "16m"},
    {"core.packedGitWindowSize", "8m"},
    {"core.packedGitLimit", "64m"},
};

void git_forget_repository(struct strings *environment)
{
    static const char *const names[] = {
        "GIT_DIR",    "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY",
        "GIT_PREFIX", "PWD",           "OLDPWD"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        variables_unset(environment, names[i]);
}

/* A command's `git` would have all the user's rights with the sandbox off, and could lie with it
 * on. */
static void find_program(struct git *git, const struct policy *policy)
{
    AUTO(unconfined) start = {0};
    const struct unconfined_spec spec = {&git->host, policy, UNCONFINED_TOOL,
                                         .argv = (char *const[]){(char[]){"git"}, NULL}};
    if (unconfined_prepare(&start, &spec, &git->refusal)) {
        git->program = xstrdup(start.argv.items[0]);
        strings_release(&git->host.environment);
        strings_extend(&git->host.environment, &start.environment);
    } else if (errno == ENOENT) {
        error_set(&git->refusal, "git is not on PATH. Install it");
    }
}

static void add_setting(struct git *git, size_t *count, const char *key, const char *value)
{
    strings_format(&git->variables, "GIT_CONFIG_KEY_%zu=%s", *count, key);
    strings_format(&git->variables, "GIT_CONFIG_VALUE_%zu=%s", (*count)++, value);
}

/* The private home lacks the user's filters, and git would silently do without them. */
static void add_settings(struct git *git)
{
    AUTO(git_config) user = {.home = git->host.home};
    size_t count = 0;
    git_config_read_user(&user, &git->host);
    for (size_t i = 0; i < user.count; i++) {
        if (text_after(user.settings[i].key, "filter."))
            add_setting(git, &count, user.settings[i].key, user.settings[i].value);
    }
    for (size_t i = 0; i < COUNT_OF(fixed_settings); i++)
        add_setting(git, &count, fixed_settings[i][0], fixed_settings[i][1]);
    /* Even `git status` makes LFS write, and the repository is read-only. */
    const struct plan *plan = sandbox_plan(git->sandbox, NULL);
    AUTO_FREE char *storage = plan && plan->policy.mode != SANDBOX_OFF
                                  ? path_join(variables_get(&plan->environment, "TMPDIR"), "lfs")
                                  : NULL;
    if (storage)
        add_setting(git, &count, "lfs.storage", storage);
    strings_format(&git->variables, "GIT_CONFIG_COUNT=%zu", count);
    strings_add_each(&git->variables, "LC_ALL=C", "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0",
                     "GIT_NO_LAZY_FETCH=1", NULL);
}

void git_open(struct git *git, const struct host *host, const struct policy *policy,
              const char *scratch)
{
    AUTO(policy) own = {0};
    policy_copy(&own, policy);
    own.mode = policy->mode == SANDBOX_OFF ? SANDBOX_OFF : SANDBOX_READ_ONLY;
    policy_isolate(&own);
    /* It is given the host's paths, and must be the user's git, which an image need not have. */
    if (traits_of(&own).guest_project)
        free_pointer(&own.backend);
    host_copy(&git->host, host);
    git->host.scratch = xstrdup(scratch);
    git_forget_repository(&git->host.environment);
    find_program(git, policy);
    git->loop = loop_new();
    git->sandbox = sandbox_new(git->loop, &git->host, &own, sandbox_ignore_notice, NULL);
}

struct run {
    struct buffer *output;
    bool overflowed;
    struct excerpt errors;
    struct reader output_reader;
    struct reader errors_reader;
    struct writer input;
    int input_fd;
    bool finished;
    /* Why the run failed, for when git itself prints nothing. */
    struct error failure;
};

static void close_input(void *data)
{
    struct run *run = data;
    writer_release(&run->input);
    fd_close(&run->input_fd);
}

static void run_release(struct run *run)
{
    close_input(run);
    reader_release(&run->output_reader);
    reader_release(&run->errors_reader);
    excerpt_release(&run->errors);
    error_release(&run->failure);
}

static void on_output(void *data, const char *bytes, size_t length)
{
    struct run *run = data;
    run->overflowed = run->overflowed || (run->output && run->output->length + length > MAX_OUTPUT);
    if (run->output && !run->overflowed)
        buffer_add(run->output, bytes, length);
}

static void on_errors(void *data, const char *bytes, size_t length)
{
    struct run *run = data;
    excerpt_add(&run->errors, bytes, length);
}

static void on_finished(void *data, const struct job_result *result)
{
    struct run *run = data;
    run->finished = true;
    reader_catch_up(&run->output_reader);
    reader_catch_up(&run->errors_reader);
    if (result->outcome == JOB_UNAVAILABLE)
        error_set(&run->failure,
                  "sandbox unavailable for dgc's own git, which runs on this machine: %s",
                  result->message);
    else if (result->message)
        error_set(&run->failure, "%s", result->message);
    else if (result->outcome != JOB_EXITED || result->code)
        error_set(&run->failure, "git failed with status %d", result->code);
}

static bool open_pipes(struct git *git, struct run *run, const struct buffer *input, int theirs[3])
{
    int ours[3];
    if (!child_open_pipes(theirs, ours))
        return false;
    run->input_fd = ours[0];
    reader_open(&run->output_reader, git->loop, ours[1], on_output, run);
    reader_open(&run->errors_reader, git->loop, ours[2], on_errors, run);
    fd_set_nonblocking(run->input_fd);
    run->input = (struct writer){.drained = close_input, .data = run};
    if (input)
        writer_send(&run->input, git->loop, run->input_fd, input->data, input->length);
    if (writer_is_idle(&run->input))
        close_input(run);
    return true;
}

static bool check_result(const struct run *run, struct error *error)
{
    AUTO(buffer) text = {0};
    excerpt_write(&run->errors, &text);
    AUTO_FREE char *errors = text_trimmed(buffer_text(&text));
    /* Git goes on without a filter that is not marked as required, and writes the wrong content. */
    if (strstr(errors, "external filter") || strstr(errors, "subprocess '"))
        return error_set(error, "a git filter of this repository does not work here: %s", errors);
    if (run->failure.message)
        return error_set(error, "%s", *errors ? errors : run->failure.message);
    return !run->overflowed || error_set(error, "git printed over 512 MiB");
}

bool git_pipe(struct git *git, const char *directory, const char *const *arguments,
              const struct buffer *input, struct buffer *output, struct error *error)
{
    AUTO(run) run = {.output = output, .errors.limit = 2 * KIB, .input_fd = -1};
    AUTO(strings) argv = {0};
    if (!git->program)
        return error_set(error, "%s", git->refusal.message);
    strings_add(&argv, git->program);
    for (; *arguments; arguments++)
        strings_add(&argv, *arguments);
    if (!git->variables.count)
        add_settings(git);
    struct job_spec job = {.argv = argv.items,
                           .directory = directory,
                           .variables = &git->variables,
                           .overrules = OBJECTION_DENY,
                           .finished = on_finished,
                           .data = &run};
    bool started = open_pipes(git, &run, input, job.fds)
                       ? sandbox_spawn(git->sandbox, &job) != 0
                       : error_system(error, "cannot make a pipe for git");
    for (size_t i = 0; i < COUNT_OF(job.fds); i++)
        fd_close(&job.fds[i]);
    while (started && !run.finished)
        loop_step(git->loop);
    return started && check_result(&run, error);
}

bool git_run(struct git *git, const char *directory, const char *const *arguments,
             struct buffer *output, struct error *error)
{
    return git_pipe(git, directory, arguments, NULL, output, error);
}

bool git_run_with_input(struct git *git, const char *directory, const char *const *arguments,
                        const struct buffer *input, struct error *error)
{
    return git_pipe(git, directory, arguments, input, NULL, error);
}

bool git_list(struct git *git, const char *directory, const char *const *arguments,
              struct strings *items, struct error *error)
{
    AUTO(buffer) output = {0};
    if (!git_run(git, directory, arguments, &output, error))
        return false;
    strings_split_at_nul(items, buffer_text(&output), output.length);
    return true;
}

void git_set_variable(struct git *git, const char *name, const char *value)
{
    if (!git->variables.count)
        add_settings(git);
    if (value)
        variables_set(&git->variables, name, value);
    else
        variables_unset(&git->variables, name);
}

char *git_ask(struct git *git, const char *directory, const char *const *arguments,
              struct error *error)
{
    AUTO(buffer) output = {0};
    return git_run(git, directory, arguments, &output, error) ? text_trimmed(buffer_text(&output))
                                                              : NULL;
}

void git_release(struct git *git)
{
    if (!git->loop)
        return;
    sandbox_free(git->sandbox);
    loop_free(git->loop);
    host_release(&git->host);
    strings_release(&git->variables);
    free_pointer(&git->program);
    error_release(&git->refusal);
    *git = (struct git){0};
}

static bool run_once(const struct git_call *call, struct buffer *output, struct error *error)
{
    AUTO(git) git = {0};
    git_open(&git, call->host, call->policy, NULL);
    return git_pipe(&git, call->directory, call->arguments, call->input, output, error);
}

const struct git_runner confined_git = {run_once};
