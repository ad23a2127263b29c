/*
 * Random sequences of the user's edits, turns, /undo and /redo in two dgcs, and SIGKILL. The model
 * is the list of versions that the user wrote and did not overwrite. Each of them must be on disk
 * in the end, or be brought there by a command.
 */
#include <signal.h>

#include "base/text.h"
#include "tests/support/model.h"
#include "tests/support/seeded.h"

enum {
    EPISODES = 3,
    /* No episode adds as many turns as would prune the first. */
    ACTS = 16,
    SHELLS = 2,
    MOST_CALLS = 3,
    /* A crash is set for one of the first so many steps of a command. */
    CRASH_STEPS = 16,
};

/* The last is ignored, and so is safe only from the editing tools. */
static const char *const files[] = {"a", "b", "sub/c", "sub/deep/d", "keys.local"};
static const char *const commands[] = {"/undo",       "/undo", "/undo keep", "/undo force",
                                       "/undo force", "/redo", "/redo keep", "/redo force"};

struct world {
    struct process *shells[SHELLS];
    /* The user's versions are "user 1." up to this number. */
    unsigned versions;
    unsigned writes;
    struct buffer history;
};

static void world_release(struct world *world)
{
    buffer_release(&world->history);
}

/* Gives each file's path and content. */
static const char *picture(void)
{
    return on_host("grep -r --exclude-dir=.git --exclude='.dgc-*' '' . | sort");
}

static const char *noted(struct world *world, const char *what)
{
    buffer_format(&world->history, "\n%s", what);
    return what;
}

/* What users overwrite themselves, they have given up. */
static const char *user_writes(struct world *world, const char *file)
{
    return noted(world, fmt("cat %s >> ~/given-up; mkdir -p sub/deep; echo 'user %u.' > %s", file,
                            ++world->versions, file));
}

static const char *draw_script(struct world *world)
{
    const char *file = files[draw(COUNT_OF(files) - 1)];
    const char *other = files[draw(COUNT_OF(files) - 1)];
    const char *scripts[] = {fmt("mkdir -p sub/deep; echo 'turn %u' > %s", ++world->writes, file),
                             fmt("echo 'turn %u' >> %s", world->writes, file),
                             fmt("rm -f %s", file), fmt("mv %s %s", file, other), "rm -rf sub"};
    return noted(world, PICK(scripts));
}

static void queue_call(struct world *world)
{
    if (draw(3)) {
        model_runs(fmt("%s; true", draw_script(world)));
        return;
    }
    const char *file = PICK(files);
    model_calls("write_file",
                noted(world, fmt("{'path': '%s', 'content': 'turn %u'}", file, ++world->writes)));
}

static void act_edit(struct world *world, size_t shell)
{
    (void)shell;
    unconfined(user_writes(world, PICK(files)));
}

/* A turn that nobody disturbs is undone and redone exactly. */
static void act_quiet_turn(struct world *world, size_t shell)
{
    const char *before = picture();
    for (size_t calls = 1 + draw(MOST_CALLS); calls; calls--)
        queue_call(world);
    model_says("finished");
    converse(world->shells[shell], "go");
    const char *after = picture();
    if (text_equal(before, after) || draw(2))
        return;
    converse(world->shells[shell], noted(world, "/undo force"));
    HOLDS(text_equal(picture(), before), "%s", world->history.data);
    converse(world->shells[shell], noted(world, "/redo"));
    HOLDS(text_equal(picture(), after), "%s", world->history.data);
}

/* What the user writes after the turn's last call stays through an /undo that is not forced. */
static void act_shared_turn(struct world *world, size_t shell)
{
    model_runs(fmt("echo %u > mark", ++world->writes));
    for (size_t calls = 1 + draw(MOST_CALLS); calls; calls--) {
        if (draw(2))
            model_thinks_during(user_writes(world, PICK(files)));
        queue_call(world);
    }
    model_thinks_during(user_writes(world, PICK(files)));
    model_says("finished");
    converse(world->shells[shell], "go");
    if (draw(2))
        return;
    converse(world->shells[shell], noted(world, "/undo keep"));
    HOLDS(strstr(picture(), fmt("user %u.", world->versions)), "%s", world->history.data);
}

static void act_command(struct world *world, size_t shell)
{
    converse(world->shells[shell], noted(world, PICK(commands)));
}

/* Versions are most at risk where the user, a turn and a command meet in one file. */
static void act_collision(struct world *world, size_t shell)
{
    const char *file = files[draw(COUNT_OF(files) - 1)];
    unconfined(user_writes(world, file));
    model_runs(noted(world, fmt("echo 'turn %u' > %s", ++world->writes, file)));
    model_says("finished");
    converse(world->shells[shell], "go");
    for (size_t i = 0; i < 2; i++) {
        static const char *const forms[][2] = {{"/undo keep", "/undo force"},
                                               {"/redo keep", "/redo force"}};
        unconfined(user_writes(world, file));
        converse(world->shells[shell], noted(world, PICK(forms[i])));
        if (draw(2))
            break;
    }
}

static void open_shell(struct world *world, size_t shell)
{
    world->shells[shell] = start(dgc_argv(AUTO_MODE));
    converse(world->shells[shell], "");
}

static void kill_shell(struct world *world, size_t shell)
{
    noted(world, "SIGKILL");
    kill(world->shells[shell]->pid, SIGKILL);
    finish(world->shells[shell]);
}

static void act_kill_in_turn(struct world *world, size_t shell)
{
    queue_call(world);
    model_runs(fmt("%s; echo is-$((6 * 7)); %s", draw_script(world), sleeper()));
    type(world->shells[shell], "go\n");
    expect(world->shells[shell], "is-42");
    kill_shell(world, shell);
    open_shell(world, shell);
}

static void act_kill_in_command(struct world *world, size_t shell)
{
    kill_shell(world, shell);
    set_variable("STEPS", put("~/steps", ""));
    set_variable("KILL_AT", noted(world, fmt("%zu", 2 + draw(CRASH_STEPS))));
    use_rig("crash");
    dgc(fmt("%s\n", noted(world, PICK(commands))), NO_ARGS);
    use_no_rig();
    open_shell(world, shell);
}

/* Goes back through every turn and then through all that is saved, and returns all that it saw. */
static const char *explore(void)
{
    AUTO(buffer) seen = {0};
    AUTO(strings) lines = {0};
    struct process *shell = start(dgc_argv(NO_ARGS));
    converse(shell, "");
    buffer_add_text(&seen, picture());
    for (bool moved = true; moved;) {
        moved = strchr(converse(shell, "/undo force"), '"') != NULL;
        buffer_add_text(&seen, picture());
    }
    strings_split(&lines, converse(shell, "/redo list"), "\n");
    for (size_t i = 0; i < lines.count; i++) {
        if (!strchr(lines.items[i], '"'))
            continue;
        converse(shell, fmt("/redo %.8s force", lines.items[i]));
        buffer_add_text(&seen, picture());
    }
    finish(shell);
    return keep(buffer_take(&seen));
}

/* Returns how many of the user's versions only a command brought back. */
static unsigned play_episode(void)
{
    static void (*const acts[])(struct world *, size_t) = {
        act_edit,        act_quiet_turn, act_quiet_turn,   act_shared_turn,
        act_shared_turn, act_collision,  act_collision,    act_collision,
        act_command,     act_command,    act_kill_in_turn, act_kill_in_command,
    };
    AUTO(world) world = {0};
    on_host("git clean -fdqx; rm -rf ~/.dgc/checkpoints; : > ~/given-up");
    for (size_t i = 0; i < COUNT_OF(files); i++)
        unconfined(user_writes(&world, files[i]));
    for (size_t shell = 0; shell < SHELLS; shell++)
        open_shell(&world, shell);
    for (int i = 0; i < ACTS; i++) {
        size_t shell = draw(SHELLS);
        model_forget();
        noted(&world, fmt("-- dgc %zu", shell));
        PICK(acts)(&world, shell);
    }
    for (size_t shell = 0; shell < SHELLS; shell++)
        finish(world.shells[shell]);

    const char *accounted = fmt("%s%s", picture(), get("~/given-up"));
    const char *seen = explore();
    unsigned recovered = 0;
    for (unsigned version = 1; version <= world.versions; version++) {
        const char *text = fmt("user %u.", version);
        HOLDS(strstr(accounted, text) || strstr(seen, text), "\"%s\" after %s", text,
              world.history.data);
        recovered += !strstr(accounted, text);
    }
    return recovered;
}

TEST(every_version_that_the_user_wrote_is_on_disk_or_can_be_brought_back)
{
    seeded_setup(NULL);
    on_host("echo '*.local' > .gitignore; git add .; git commit -qm rules");
    unsigned recovered = 0;
    for (int i = 0; i < EPISODES; i++)
        recovered += play_episode();
    assert_true(recovered > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFINED(every_version_that_the_user_wrote_is_on_disk_or_can_be_brought_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
