/* A survey on change finds all that a full one would, and ordinary work brings no full one. */
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/child.h"
#include "base/text.h"
#include "config/config.h"
#include "sandbox/backends/backend.h"
#include "sandbox/git/layout.h"
#include "sandbox/plan/edit.h"
#include "sandbox/protect/controls.h"
#include "sandbox/protect/protection.h"
#include "tests/support/process.h"
#include "tests/support/seeded.h"

enum {
    PROJECTS = 4,
    ROUNDS = 40,
};

#define SUBMODULE "git -c protocol.file.allow=always submodule -q "
#define REPOSITORY "git init -q --template= "

/* The protection of a boundary, with this test in the place of its commands. */
struct subject {
    struct config config;
    struct plan plan;
    struct watcher watcher;
    struct strings notices;
    struct protection protection;
    struct loop *loop;
};

static void subject_open_unwatched(struct subject *subject)
{
    AUTO(strings) environment = {0};
    strings_extend(&environment, &scene.environment);
    const struct policy *policy = &subject->config.settings.policy;
    assert_true(config_load(&subject->config, environment.items, scene.directory,
                            &(struct config_flags){0}, NULL));
    assert_true(backend_plan(&subject->plan, &subject->config.host, policy, LANE_COMMANDS,
                             at("~/.dgc/run/launch"), NULL));
    subject->loop = loop_new();
    subject->protection = (struct protection){&subject->plan, &subject->notices, .policy = policy};
    protection_prepare(&subject->protection);
    assert_true(protection_make_copies(&subject->protection));
    protection_note_job(&subject->protection);
}

static void subject_open(struct subject *subject)
{
    subject_open_unwatched(subject);
    survey_memory_of(&subject->plan)->watcher = &subject->watcher;
    watcher_start(&subject->watcher);
    assert_true(watcher_is_on(&subject->watcher));
}

static void subject_release(struct subject *subject)
{
    protection_close(&subject->protection);
    plan_release(&subject->plan);
    watcher_release(&subject->watcher);
    strings_release(&subject->notices);
    config_release(&subject->config);
    loop_free(subject->loop);
}

static void ignore_change(void *data)
{
    (void)data;
}

/* These two return what the user would hear, and the second the controls too. */
static const char *after_command(struct subject *subject)
{
    AUTO(error) error = {0};
    strings_release(&subject->notices);
    subject->protection.has_result = true;
    subject->protection.files_set_aside = 0;
    protection_sweep(&subject->protection, &error);
    return keep(strings_join(&subject->notices, "\n"));
}

static const char *before_command(struct subject *subject)
{
    AUTO(error) error = {0};
    strings_release(&subject->notices);
    protection_refresh(&subject->protection, &error);
    const struct plan_rules *controls = &subject->plan.controls;
    for (size_t i = 0; i < controls->count; i++) {
        const struct plan_rule *rule = &controls->items[i];
        strings_format(&subject->notices, "%d %s %s", (int)rule->access, rule->path,
                       rule->source ? rule->source : "");
    }
    strings_add(&subject->notices, error.message ? error.message : "");
    return keep(strings_join(&subject->notices, "\n"));
}

typedef const char *look(struct subject *subject);

/* A watcher is off in a forked child, which therefore reads everything. */
static const char *look_in_full(struct subject *subject, look *take_look)
{
    pid_t pid = fork();
    if (pid == 0) {
        put("~/seen", take_look(subject));
        _exit(watcher_is_on(&subject->watcher));
    }
    assert_int_equal(child_wait(pid), 0);
    return get("~/seen");
}

static const char *lines_only_in(const char *text, const char *other)
{
    AUTO(strings) lines = {0};
    AUTO(strings) others = {0};
    strings_split(&lines, text, "\n");
    strings_split(&others, other, "\n");
    for (size_t i = 0; i < others.count; i++)
        strings_remove_equal(&lines, others.items[i]);
    return keep(strings_join(&lines, "\n"));
}

/* What one look mends can give the next something to find, so it looks until two agree. */
static void compare_looks(struct subject *subject, look *take_look, const char *history)
{
    const char *last = NULL;
    const char *seen = take_look(subject);
    for (int i = 0; i < 5 && !text_equal(seen, last); i++) {
        last = seen;
        seen = take_look(subject);
    }
    const char *full = look_in_full(subject, take_look);
    HOLDS(text_equal(seen, full), "%s\non change only:\n%s\nin full only:\n%s", history,
          lines_only_in(seen, full), lines_only_in(full, seen));
}

static void begin_command(struct subject *subject)
{
    protection_begin(&subject->protection, subject->loop, ignore_change, NULL);
}

static void make_project(void)
{
    make_repository("~/library");
    put("a/b/file", "");
    put("ignored/file", "");
    put("scripts/pre-commit", "");
    put(".gitignore", "ignored\ninner\n");
    on_host("git add a .gitignore; " SUBMODULE "add ~/library module; git commit -qm more; git "
            "worktree add -q inner; git worktree add -q ~/outer; " REPOSITORY "a/nested; ln "
            "a/nested/.git/config ~/nested-config; ln ~/.gitconfig ~/user-config");
}

/* In each, $d is a folder, $g a git directory, and $n a number that is new. */
static const char *draw_change(size_t number)
{
    static const char *const folders[] = {".",        "a",      "a/b",   "a/new",      "ignored",
                                          "a/nested", "module", "inner", "module/deep"};
    static const char *const git_dirs[] = {
        ".git", ".git", ".git/modules/module", ".git/worktrees/inner", "a/nested/.git", "a/b/.git"};
    static const char *const changes[] = {
        "touch $d/file-$n",
        "mkdir -p $d/new",
        "git -C $d commit -q --allow-empty -m $n",
        "git -C $d switch -qc branch-$n",
        "git -C $d add -A",
        "git -C $d status",
        "git add -f ignored",
        "git rm -rq --cached ignored scripts",
        "git add -f scripts",
        "git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),$d/new",
        "git worktree add -q $d/tree-$n",
        "rm -rf inner; git worktree prune",
        "git init -q --template= $d",
        "git init -q --template= $d/new; git -C $d/new config core.fsmonitor run-$n",
        "git init -q --template= ~/made-$n; git -C ~/made-$n config core.pager p; mv ~/made-$n $d",
        "rm -rf $d/new",
        "mv $d/new $d/moved-$n",
        "mv a a-$n; cp -a a-$n a",
        "mv ~/code ~/code-$n; cp -a ~/code-$n ~/code",
        "echo new >> $d/.gitignore",
        "rm $d/.gitignore",
        "mkdir -p .git/info; echo a > .git/info/exclude",
        "rm .git/info/exclude",
        "git config -f $g/config core.hooksPath hooks-$n",
        "git config -f $g/config include.path ../included",
        "printf '[core]\\npager = ./pager-%s\\n' $n >> $g/config",
        "printf '[core]\\npager = ./pager-%s\\n' $n >> included",
        "printf '[core]\\npager = ./pager-%s\\n' $n >> ~/nested-config",
        "printf '[core]\\neditor = ./editor-%s\\n' $n >> ~/user-config",
        "git config --global core.hooksPath scripts",
        "mkdir -p ~/.config/git; printf '[core]\\npager = ./p-%s\\n' $n > ~/.config/git/config",
        "mkdir -p $g/hooks; cd $g/hooks; echo \"#!./sh-$n\" > pre-commit; ln -f pre-commit ~/hook",
        "chmod +x ~/hook $g/hooks/*",
        "ln -s ../../scripts/pre-commit $g/hooks/pre-push",
        "echo .. > $g/commondir",
        "echo spoiled > $g/HEAD",
        "mkdir -p $g/rebase-merge; echo \"exec run-$n\" >> $g/rebase-merge/git-rebase-todo",
        "ln -s ~/private/notes $g/logs/link-$n",
        "ln -s ~/private/notes $g/ORIG_HEAD",
        "mkdir -p $g/objects/info; echo /elsewhere > $g/objects/info/alternates",
        "printf '[submodule \"s\"]\\npath = %s/new\\n' $d >> .gitmodules",
        "mkdir -p .dgc; ln -sfn ../a/b .dgc/hooks",
        "echo $n >> .envrc",
        "mkdir -p .vscode; echo $n > .vscode/tasks.json",
        "echo $n > a/secret",
        "for f in $(find ~/.dgc -path '*/live/config'); do git config -f $f user.name $n; done",
        "for f in $(find ~/.dgc -path '*/folders-*/live'); do echo $n > $f/post-merge; done",
    };
    const char *folder = PICK(folders);
    const char *git_dir = PICK(git_dirs);
    return fmt("d=%s g=%s n=%zu; %s", folder, git_dir, number, PICK(changes));
}

static void change_at_random(const char **history, const char *who)
{
    const char *script = "";
    for (size_t more = draw(3); more; more--)
        script = fmt("%s%s\n", script, draw_change(draw(1000000)));
    if (*script)
        unconfined(script);
    *history = fmt("%s# %s\n%s", *history, who, script);
}

static void play_one_project(void)
{
    const char *history = "";
    AUTO(subject) subject = {0};
    configure("'sandbox_hide': ['a/secret']");
    make_project();
    subject_open(&subject);
    for (int round = 0; round < ROUNDS; round++) {
        compare_looks(&subject, before_command, history);
        begin_command(&subject);
        /* A survey has made every step due, which would hide one that misses the change. */
        after_command(&subject);
        change_at_random(&history, "a command");
        compare_looks(&subject, after_command, history);
        protection_end(&subject.protection);
        if (!draw(3))
            change_at_random(&history, "the user");
    }
    assert_true(watcher_is_on(&subject.watcher));
}

TEST(after_random_changes_a_full_survey_finds_nothing_more)
{
    seeded_start(1);
    for (int project = 0; project < PROJECTS; project++) {
        play_one_project();
        assert_int_equal(scene_close(NULL), 0);
        assert_int_equal(scene_open(NULL), 0);
    }
}

static size_t count_surveys(struct subject *subject, const char *script)
{
    size_t before = subject->plan.memory->surveys;
    begin_command(subject);
    on_host(script);
    after_command(subject);
    protection_end(&subject->protection);
    before_command(subject);
    return subject->plan.memory->surveys - before;
}

TEST(ordinary_work_brings_no_survey)
{
    AUTO(subject) subject = {0};
    make_project();
    on_host("git config core.hooksPath scripts; git config core.pager ./pager; touch pager");
    subject_open(&subject);
    before_command(&subject);
    assert_int_equal(count_surveys(&subject, "true"), 0);
    assert_int_equal(count_surveys(&subject, "touch x a/b/y; mkdir -p c/d ignored/e"), 0);
    assert_int_equal(count_surveys(&subject, "git add x c; git commit -qm x; git status"), 0);
    assert_int_equal(count_surveys(&subject, "git -C module commit -q --allow-empty -m x"), 0);
    assert_int_equal(count_surveys(&subject, "git worktree add -q second"), 1);
    assert_int_equal(count_surveys(&subject, "git add pager"), 1);
    assert_int_equal(subject.plan.warnings.count, 1);
}

/* Returns whether a whole survey followed the command, as it would at the end of `dgc run`. */
static bool is_surveyed_after(struct subject *subject, const char *script)
{
    before_command(subject);
    size_t before = subject->plan.memory->surveys;
    begin_command(subject);
    on_host(script);
    after_command(subject);
    protection_end(&subject->protection);
    protection_catch_up(&subject->protection);
    assert_false(subject->protection.unsurveyed);
    return subject->plan.memory->surveys > before;
}

TEST(without_a_watcher_only_something_new_to_adopt_brings_a_survey_after_commands)
{
    AUTO(subject) subject = {0};
    make_project();
    subject_open_unwatched(&subject);
    assert_false(is_surveyed_after(&subject, "true"));
    assert_false(is_surveyed_after(&subject, "touch x; git add x; git commit -qm x"));
    assert_true(is_surveyed_after(&subject, "git worktree add -q second"));
    assert_true(is_surveyed_after(&subject, "rm second/.git"));
    assert_true(is_surveyed_after(&subject, REPOSITORY "--bare .git/modules/module/dgc/a/b"));
    assert_has(keep(strings_join(&subject.notices, "\n")), "dgc/a/b is a new repository");
    assert_true(is_surveyed_after(&subject, "git config core.pager ./pager; touch pager"));
    assert_true(is_surveyed_after(&subject, "git add pager"));
    assert_int_equal(subject.plan.warnings.count, 1);
}

TEST(a_sealed_worktree_that_a_command_can_bring_into_the_project_is_looked_for)
{
    AUTO(subject) subject = {0};
    put(".gitignore", "ignored\n");
    for (int i = 0; i <= GIT_MANY_WORKTREES; i++) {
        put(fmt(".git/worktrees/%d/commondir", i), "../..\n");
        put(fmt(".git/worktrees/%d/gitdir", i), put(fmt("~/trees/%d/.git", i), ""));
    }
    subject_open_unwatched(&subject);
    assert_false(is_surveyed_after(&subject, "true"));
    put(".git/worktrees/0/gitdir", at("ignored/.git"));
    assert_false(is_surveyed_after(&subject, "true"));
    assert_true(is_surveyed_after(
        &subject, "mkdir ignored; echo \"gitdir: $PWD/.git/worktrees/0\" > ignored/.git"));
}

TEST(a_write_through_a_mapping_that_stays_open_is_seen)
{
    AUTO(subject) subject = {0};
    const char *text = "#core]\nhooksPath = mapped\n";
    AUTO_CLOSE int fd = open(put("~/.gitconfig", text), O_RDWR | O_CLOEXEC);
    char *mapping = mmap(NULL, strlen(text), PROT_WRITE, MAP_SHARED, fd, 0);
    fd_close(&fd);
    subject_open(&subject);
    before_command(&subject);
    assert_lacks(before_command(&subject), "mapped");
    *mapping = '[';
    assert_has(before_command(&subject), at("mapped"));
    munmap(mapping, strlen(text));
}

/* The shell watches from its second command on. */
static struct process *start_watching_shell(void)
{
    struct process *shell = start(dgc_argv(NO_ARGS));
    type(shell, "!true\n!true\n!true\n!echo re''ady\n");
    expect(shell, "ready");
    return shell;
}

TEST(a_lost_mount_is_back_for_the_next_command)
{
    put("guarded", "old");
    configure("'sandbox_protect': ['guarded']");
    struct process *shell = start_watching_shell();
    on_host("echo new > other; mv other guarded");
    type(shell, "!echo changed > guarded; echo do''ne\n");
    assert_has(expect(shell, "done"), "Read-only");
    finish(shell);
    assert_string_equal(get("guarded"), "new\n");
}

TEST(a_config_that_changes_in_place_protects_its_program_from_a_running_job)
{
    const char *job = "echo st''arted; while test -w pager; do sleep 0.01; done; echo gu''arded";
    put_program("pager", "");
    struct process *run = start(dgc_argv(ARGS("run", "sh", "-c", job)));
    expect(run, "started");
    on_host("printf '[core]\\npager = ./pager\\n' >> .git/config");
    expect(run, "guarded");
    assert_int_equal(finish(run).status, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(after_random_changes_a_full_survey_finds_nothing_more),
        CONFINED(ordinary_work_brings_no_survey),
        CONFINED(without_a_watcher_only_something_new_to_adopt_brings_a_survey_after_commands),
        CONFINED(a_sealed_worktree_that_a_command_can_bring_into_the_project_is_looked_for),
        CONFINED(a_write_through_a_mapping_that_stays_open_is_seen),
        CONFINED(a_lost_mount_is_back_for_the_next_command),
        CONFINED(a_config_that_changes_in_place_protects_its_program_from_a_running_job),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
