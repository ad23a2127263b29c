#include "tests/support/pod_checks.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "base/os.h"

static void check_start_failure(const struct claimant *claimant, const char *directory,
                                const char *program, int trouble, int error_number)
{
    struct pod_job job = claimant_spawn(claimant, directory, ARGS(program), -1);
    struct ending ending = pod_job_finish(&job);
    assert_int_equal(ending.trouble, trouble);
    if (error_number)
        assert_int_equal(ending.error_number, error_number);
}

static void check_streams(const struct claimant *claimant)
{
    struct pod_job job = claimant_spawn_script(claimant, "read -r a; echo \"got $a\"; wc -c");
    assert_true(fd_write_all(job.input, "one\n", 4));
    pod_job_expect(&job, "got one\n");
    AUTO_FREE char *zeros = xcalloc(5, MIB);
    assert_true(fd_write_all(job.input, zeros, 5 * MIB));
    fd_close(&job.input);
    assert_string_equal(pod_job_finish(&job).out, "5242880\n");
    assert_string_equal(claimant_run(claimant, "seq 900000").out, on_host("seq 900000"));

    job = claimant_spawn_script(claimant, "yes");
    fd_close(&job.outputs[0]);
    assert_int_equal(pod_job_finish(&job).status, 128 + SIGPIPE);
}

void check_pod_commands(const struct claimant *claimant)
{
    struct ending ending =
        claimant_run(claimant, "mkdir 'a b'; echo $GREETING $PWD $UID; echo oops >&2; exit 3");
    assert_string_equal(ending.out, "hello /workspace 1000\n");
    assert_string_equal(ending.err, "oops\n");
    assert_int_equal(ending.status, 3);
    assert_int_equal(ending.trouble, 0);

    struct pod_job job =
        claimant_spawn(claimant, "/workspace/a b",
                       ARGS("sh", "-c", "pwd; printf '[%s]' \"$@\"", "", "$(x)", ""), -1);
    assert_string_equal(pod_job_finish(&job).out, "/workspace/a b\n[$(x)][]");
    ending = claimant_run(claimant, "kill -USR1 $$");
    assert_int_equal(ending.status, 128 + SIGUSR1);
    assert_string_equal(ending.err, "");
    assert_int_equal(claimant_run(claimant, "exit 127").trouble, 0);

    check_start_failure(claimant, "/workspace", "no-such-program", REPORT_CANNOT_EXECUTE, ENOENT);
    check_start_failure(claimant, "/workspace", "/etc/passwd", REPORT_CANNOT_EXECUTE, EACCES);
    check_start_failure(claimant, "/workspace/none", "true", REPORT_BAD_DIRECTORY, ENOENT);
    check_start_failure(claimant, "/workspace", "caf\xe9", REPORT_DRIVER_FAILED, 0);
    check_streams(claimant);
}

/* It ignores TERM and holds no pipe, so only a kill of the whole group ends it. */
static struct pod_job start_stubborn_child(const struct claimant *claimant, const char *rest)
{
    struct pod_job job = claimant_spawn_script(
        claimant, fmt("(trap '' TERM; exec %s) &>/dev/null & %s", sleeper(), rest));
    await(sleeper_runs());
    return job;
}

static void check_terminal_interrupt(const struct claimant *claimant)
{
    int ends[2];
    AUTO_CLOSE int root = open("/", O_RDONLY | O_CLOEXEC);
    assert_true(os_open_terminal(root, ends));
    struct pod_job job = claimant_spawn(claimant, POD_WORKSPACE,
                                        ARGS("sh", "-c", fmt("exec %s", sleeper())), ends[1]);
    await(sleeper_runs());
    assert_true(fd_write_all(ends[0], "\003", 1));
    assert_int_equal(pod_job_finish(&job).status, 128 + SIGINT);
    close(ends[0]);
    close(ends[1]);
}

void check_pod_orders(const struct claimant *claimant)
{
    struct pod_job job = start_stubborn_child(claimant, "trap 'echo bye; exit 7' TERM; echo; wait");
    pod_job_expect(&job, "\n");
    pod_job_order(&job, ORDER_TERMINATE, 0);
    struct ending ending = pod_job_finish(&job);
    assert_string_equal(ending.out, "bye\n");
    assert_int_equal(ending.status, 7);
    await(sleeper_is_gone());

    /* Even while nobody reads what it prints. */
    job = start_stubborn_child(claimant, "yes");
    pod_job_order(&job, ORDER_KILL, 0);
    await(sleeper_is_gone());
    assert_int_equal(pod_job_finish(&job).status, -SIGKILL);

    job = start_stubborn_child(claimant, "wait");
    fd_close(&job.channel);
    await(sleeper_is_gone());

    job = claimant_spawn_script(claimant, "trap 'exit 9' HUP; echo; sleep 600 & wait");
    pod_job_expect(&job, "\n");
    pod_job_order(&job, ORDER_SIGNAL_GROUP, SIGHUP);
    assert_int_equal(pod_job_finish(&job).status, 9);
    job = claimant_spawn_script(claimant, "trap 'exit 8' ALRM; echo; sleep 600 & wait");
    pod_job_expect(&job, "\n");
    pod_job_order(&job, ORDER_SIGNAL_GROUP, SIGALRM);
    assert_int_equal(pod_job_finish(&job).status, 8);
    check_terminal_interrupt(claimant);
}

/* Returns the output, and expects `error_number`, which is 0 for a run to its end. */
static const char *run_script(const struct pod *pod, const char *script, double timeout,
                              int error_number)
{
    AUTO(pod_result) result = {0};
    const struct buffer input = {(char *)"in", 2, 0};
    const struct pod_command command = {(char *const *)ARGS("bash", "-c", script), .input = &input,
                                        .limit = 1000, .timeout = timeout};
    assert_int_equal(pod_run(pod, &command, &result, NULL) ? 0 : errno, error_number);
    return fmt("%s|%s|%d", buffer_text(&result.output), result.errors, result.status);
}

void check_pod_client(const struct pod *pod)
{
    assert_string_equal(run_script(pod, "cat; printf 'a\\033b' >&2; exit 2", 0, 0), "in|a b|2");
    assert_int_equal(strlen(run_script(pod, "yes", 0, EFBIG)), 1000 + strlen("||0"));
    run_script(pod, fmt("%s & wait", sleeper()), 0.2, ETIMEDOUT);
    await(sleeper_is_gone());
}

static int get_errno(const struct pod *pod, const char *path, size_t limit)
{
    AUTO(buffer) content = {0};
    return pod_get_file(pod, path, limit, &content, NULL) ? 0 : errno;
}

void check_pod_files(const struct pod *pod)
{
    const struct buffer content = {(char *)"a\0\xff\n", 4, 0};
    AUTO(buffer) back = {0};
    assert_true(pod_put_file(pod, "/outputs/new/it's $x", &content, 0750, NULL));
    run_script(pod, "cd /outputs/new; ln -s it* link; mkfifo -m 600 fifo; mkdir -m 755 dir", 0, 0);
    assert_true(pod_get_file(pod, "/outputs/new/link", 4, &back, NULL));
    assert_int_equal(back.length, 4);
    assert_memory_equal(back.data, content.data, 4);
    assert_string_equal(run_script(pod, "stat -L -c %a /outputs/new/link", 0, 0), "750\n||0");
    assert_int_equal(get_errno(pod, "/outputs/new/link", 3), EFBIG);
    assert_int_equal(get_errno(pod, "/outputs/new/none", 9), ENOENT);
    assert_int_equal(get_errno(pod, "/outputs/new/dir", 9), EISDIR);
    assert_int_equal(get_errno(pod, "/outputs/new/fifo", 9), EINVAL);
    assert_true(pod_put_file(pod, "/outputs/new/link", &(struct buffer){0}, 0600, NULL));
    assert_false(pod_put_file(pod, "/usr/file", &content, 0600, NULL));

    AUTO(pod_listing) listing = {0};
    assert_true(pod_list(pod, "/outputs/new", &listing, NULL));
    const char *seen = "";
    for (size_t i = 0; i < listing.count; i++)
        seen = fmt("%s%s %o,", seen, listing.items[i].name, (unsigned)listing.items[i].mode);
    assert_string_equal(seen, "dir 40755,fifo 10600,it's $x 100600,link 120777,");
    assert_string_equal(run_script(pod, "stat -c %s /outputs/new/it*", 0, 0), "0\n||0");
}

static const char *
try_transfer(const struct pod *pod, const char *host_directory, const char *const *paths,
             bool (*move)(const struct pod *, const struct pod_transfer *, struct error *))
{
    AUTO(strings) list = {0};
    AUTO(error) error = {0};
    for (; *paths; paths++)
        strings_add(&list, *paths);
    mkdir(at(host_directory), 0700);
    const struct pod_transfer transfer = {at(host_directory), POD_WORKSPACE, &list, 8 * MIB, 120};
    return move(pod, &transfer, &error) ? "" : keep(take_text(&error.message));
}

const char *try_send(const struct pod *pod, const char *host_directory, const char *const *paths)
{
    return try_transfer(pod, host_directory, paths, pod_send);
}

const char *try_fetch(const struct pod *pod, const char *host_directory, const char *const *paths)
{
    return try_transfer(pod, host_directory, paths, pod_fetch);
}

void check_pod_transfers(const struct pod *pod)
{
    const char *deep = fmt("d/%0200d", 1);
    const char *odd = "-caf\xe9 \\n\n";
    put(fmt("~/from/%s", deep), "deep");
    put(fmt("~/from/%s", odd), "odd");
    put("~/from/d/unlisted", CANARY);
    on_host("cd ~/from; seq 800000 >big; echo >run; chmod 751 run; ln run twin; mkdir -m 750 empty;"
            "ln -s ~/private out; mkfifo fifo");
    const char *const *paths = ARGS("big", "run", "twin", "empty", "out", "d", deep, odd, "run");
    assert_string_equal(try_send(pod, "~/from", paths), "");
    assert_has(run_script(pod, "ls d; ln -f run twin; chmod u+s run", 0, 0), "001\n||0");
    assert_string_equal(try_fetch(pod, "~/to", paths), "");

    assert_has(try_send(pod, "~/from", ARGS("out/notes")), "cannot read out/notes");
    assert_has(try_send(pod, "~/from", ARGS("fifo")), "fifo is not a file");
    assert_has(try_send(pod, "~/from", ARGS("../private/notes")), "not a plain relative path");
    assert_has(try_fetch(pod, "~/to", paths), "not empty");
    assert_string_equal(try_fetch(pod, "~/other", ARGS("run", "none")), "");
    assert_string_equal(on_host("ls ~/other"), "run\n");

    const char *inventory = "find . -mindepth 1 -printf '%p %y %m %l\\n' | LC_ALL=C sort";
    on_host("cd ~/from; rm fifo d/unlisted; diff -r --no-dereference . ~/to");
    assert_string_equal(on_host(fmt("cd ~/to; %s", inventory)),
                        on_host(fmt("cd ~/from; %s", inventory)));
}
