#include "tests/support/tasks.h"

#include <stdlib.h>

#include "base/text.h"

void task_will_run(const char *name, const char *script)
{
    model_select(name);
    model_runs(script);
    model_says(fmt("%s is done", name));
    model_select("");
}

const char *run_tasks(const char *const *names)
{
    model_starts_tasks(names);
    model_says("finished");
    assert_has(dgc("", ARGS("--mode", "auto", "-p", "go")).all, "finished");
    return model_last_message(-1);
}

const char *run_task(const char *script)
{
    model_forget();
    task_will_run("one", script);
    return run_tasks(ARGS("one"));
}

const char *task_saw(const char *name)
{
    model_select(name);
    const char *result = model_last_message(-1);
    model_select("");
    return result;
}

const char *kept_id(void)
{
    return keep(text_trimmed(on_host("ls ~/.dgc/worktrees/*")));
}

void assert_no_task_is_left(void)
{
    assert_string_equal(unconfined("find ~/.dgc/worktrees -mindepth 2 -maxdepth 2").out, "");
}

long stored_object_count(void)
{
    return strtol(
        on_host("python3 -c 'import sqlite3, sys; ask = sqlite3.connect(sys.argv[1]).execute\n"
                "assert ask(\"PRAGMA integrity_check\").fetchone() == (\"ok\",)\n"
                "print(*ask(\"SELECT count(*) FROM objects\").fetchone())' "
                "~/.dgc/checkpoints/*/objects.db"),
        NULL, 10);
}

const char *fingerprint(const char *directory)
{
    const char *find =
        "find . ! \\( -empty \\( -name dgc -o -name hooks -o -name config.worktree \\) \\)";
    return on_host(fmt("cd '%s'; { %s -printf '%%p %%M %%l\\n' | sort; %s -type f -print0 "
                       "| sort -z | xargs -0r cksum; } | cksum",
                       at(directory), find, find));
}
