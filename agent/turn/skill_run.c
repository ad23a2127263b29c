#include "agent/turn/skill_run.h"

#include "agent/prompt/skills.h"
#include "base/text.h"

static void run_next(struct skill_run *run);

static void end(struct skill_run *run)
{
    watch_timer(&run->ending, run->context->loop, 0, run->done, run->data);
}

static void after_command(void *data)
{
    struct skill_run *run = data;
    const struct tool_use *use = &run->call.runner.use;
    if (use->result.failed || run->cancelled || run->call.halted) {
        AUTO_FREE char *command = text_first_line(run->call.summary.subject, 200);
        error_set(&run->failure, "%s was not sent, because of its command `%s`: %s",
                  run->text.skill.file.name, command,
                  use->result.failed ? use->result.summary : "the turn was ended");
        end(run);
        return;
    }
    struct buffer output = {0};
    excerpt_write(&use->output, &output);
    while (output.length && output.data[output.length - 1] == '\n')
        buffer_resize(&output, output.length - 1);
    strings_push(&run->outputs, buffer_take(&output));
    run_next(run);
}

static void run_next(struct skill_run *run)
{
    const struct strings *commands = &run->text.filled.commands;
    if (run->outputs.count < commands->count) {
        call_start_for_skill(&run->call, run->context, commands->items[run->outputs.count],
                             after_command, run);
        return;
    }
    run->result = skill_text_join(&run->text, &run->outputs, run->context);
    end(run);
}

void skill_run_start(struct skill_run *run, const struct context *context,
                     const struct skill *skill, const char *arguments, watch_callback *done,
                     void *data)
{
    skill_run_release(run);
    *run = (struct skill_run){.context = context, .done = done, .data = data};
    if (skill_text_prepare(&run->text, skill, arguments, context, &run->failure))
        run_next(run);
    else
        end(run);
}

void skill_run_remember(const struct skill_run *run)
{
    if (run->result && !run->text.skill.is_command)
        conversation_add_skill(run->context->skills->conversation, run->text.skill.name,
                               run->result);
}

void skill_run_cancel(struct skill_run *run)
{
    run->cancelled = true;
    if (!run->result && !run->failure.message)
        call_cancel(&run->call);
}

void skill_run_release(struct skill_run *run)
{
    call_release(&run->call);
    watch_stop(&run->ending);
    skill_text_release(&run->text);
    strings_release(&run->outputs);
    error_release(&run->failure);
    free_pointer(&run->result);
}
