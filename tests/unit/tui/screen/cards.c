/* How calls and a turn's changes read in the transcript, also once they have left memory. */
#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <sys/resource.h>

#include "base/directory.h"
#include "tests/support/scene.h"
#include "tui/screen/styled.h"
#include "tui/screen/transcript.h"

static void tell(struct transcript *transcript, enum event_kind kind,
                 const struct call_summary *call, const char *text, bool failed)
{
    transcript_take(transcript,
                    &(struct event){kind, text, strlen(text), .call = call, .failed = failed});
}

static void add_call(struct transcript *transcript, struct call_summary call, const char *ending,
                     bool failed)
{
    tell(transcript, EVENT_CALL_START, &call, "", false);
    tell(transcript, EVENT_CALL_END, &call, ending, failed);
}

static void add_read(struct transcript *transcript, const char *path)
{
    add_call(transcript, (struct call_summary){.tool = "read_file", .subject = path},
             "3 of 3 lines", false);
}

static const char *shown(const struct transcript *transcript, int width, bool with_styles)
{
    AUTO(strings) rows = {0};
    struct buffer text = {0};
    setlocale(LC_CTYPE, "C.UTF-8");
    for (size_t i = 0; i < transcript_length(transcript); i++)
        transcript_render(transcript, i, width, &rows);
    for (size_t i = 0; i < rows.count; i++) {
        assert_true(styled_width(rows.items[i]) <= width);
        for (const char *at = rows.items[i]; *at; at += styled_token(at).length) {
            if (with_styles || !styled_token(at).is_sequence)
                buffer_add(&text, at, styled_token(at).length);
        }
        buffer_add_char(&text, '\n');
    }
    return keep(buffer_take(&text));
}

TEST(a_run_of_reads_folds_around_a_failure)
{
    AUTO(transcript) transcript = {0};
    add_read(&transcript, "src/first.py");
    add_call(&transcript, (struct call_summary){.tool = "grep", .subject = "main"}, "2 found",
             false);
    add_read(&transcript, "src/second.py");
    add_read(&transcript, "src/first.py");
    add_call(&transcript, (struct call_summary){.tool = "read_file", .subject = "gone"},
             "no such file", true);
    add_read(&transcript, "last");
    const char *rest = "✗ Read gone\n  └ no such file\n● Read last · 3 lines\n";
    assert_string_equal(
        shown(&transcript, 80, false),
        fmt("● Read src/first.py, src/second.py · Search for main (Ctrl-O)\n%s", rest));
    assert_string_equal(shown(&transcript, 50, false),
                        fmt("● Read 2 files · Search for 1 pattern (Ctrl-O)\n%s", rest));
    transcript.expanded = true;
    assert_string_equal(shown(&transcript, 80, false),
                        fmt("● Read src/first.py · 3 lines\n● Search for main · 2 found\n"
                            "● Read src/second.py · 3 lines\n● Read src/first.py · 3 lines\n%s",
                            rest));
}

TEST(a_card_says_what_a_user_needs_and_no_more)
{
    static const struct {
        struct call_summary call;
        const char *ending;
        const char *wanted;
    } cases[] = {
        {{.tool = "bash", "make", "sandboxed"}, "exit code 0", "● $ make\n  └ done · sandboxed\n"},
        {{.tool = "bash", "make", "OUTSIDE THE SANDBOX"}, "exit code 0", "done · OUTSIDE THE"},
        {{.tool = "claude:Read", "a", "NOT WRAPPED"}, "done", "  └ done · NOT WRAPPED\n"},
        {{.tool = "bash_output", "1"}, "job 1: exit code 0", "● Check job 1\n  └ job 1: done\n"},
        {{.tool = "mcp__db__query", "{}", "NOT SANDBOXED"}, "done", "● db: query {}\n"},
        {{.tool = "write_file", "a", .diff = "@@ -0,0 +1 @@\n+x\n"}, "created", "● Create a"},
        {{.tool = "edit_file", "a", .diff = "@@ -1 +1 @@\n-x\n+y\n"},
         "changed; its owner or group could not be kept",
         "could not be kept\n"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(transcript) transcript = {0};
        struct call_summary call = cases[i].call;
        call.replayed = true;
        add_call(&transcript, call, cases[i].ending, false);
        assert_has(shown(&transcript, 80, false), cases[i].wanted);
    }
}

TEST(a_card_waits_for_a_grant_and_that_time_is_not_counted)
{
    AUTO(transcript) transcript = {0};
    const struct call_summary call = {.tool = "bash", "cat ~/notes", "sandboxed"};
    const struct call_summary grant = {.tool = "reading", "~/notes", .is_grant = true};
    tell(&transcript, EVENT_CALL_START, &call, "", false);
    tell(&transcript, EVENT_QUESTION, &grant, "", false);
    assert_has(shown(&transcript, 80, false), "└ waiting for your answer · sandboxed\n");
    /* The call ran for two minutes, and the question has been up for ten. */
    transcript.open_cards->started_ms -= 720000;
    transcript.open_cards->ended_ms -= 600000;
    tell(&transcript, EVENT_QUESTION_END, &grant, "", false);
    assert_has(shown(&transcript, 80, false), "└ running · sandboxed · 2m ");
}

TEST(the_card_of_a_plan_follows_the_plan)
{
    AUTO(transcript) transcript = {0};
    const struct call_summary call = {.tool = "present_plan", ""};
    transcript_say(&transcript, "", "before");
    tell(&transcript, EVENT_CALL_START, &call, "", false);
    tell(&transcript, EVENT_PLAN, NULL, "- one\n- two", false);
    tell(&transcript, EVENT_CALL_END, &call, "accepted", false);
    assert_string_equal(shown(&transcript, 80, false),
                        "before\n\n• one\n• two\n\n● Plan \n  └ accepted\n");
}

static void tell_changes(struct transcript *transcript, enum event_kind kind,
                         struct turn_changes changes)
{
    transcript_take(transcript, &(struct event){kind, "", .changes = &changes});
}

/* Adds every kind of item. The first command and the first count end after all the others. */
static void fill(struct transcript *transcript)
{
    const struct call_summary slow = {.tool = "task", "slow", .replayed = true};
    const struct call_summary call = {.tool = "bash", "seq", "NOT SANDBOXED", .replayed = true};
    tell(transcript, EVENT_CALL_START, &slow, "", false);
    tell_changes(transcript, EVENT_DONE, (struct turn_changes){.files = 2});
    for (int i = 0; i < 60; i++) {
        tell(transcript, EVENT_TEXT, NULL, "- **a**\n\n|a|b|\n|-|-|\n|c|d|\n---\n```c\nint\n```",
             false);
        add_read(transcript, "a");
        add_read(transcript, fmt("b%d", i));
        add_call(transcript,
                 (struct call_summary){.tool = "edit_file", "a.c", .diff = "@@ -1 +1 @@\n-x\n+y\n"},
                 "changed", false);
        tell(transcript, EVENT_CALL_START, &call, "", false);
        tell(transcript, EVENT_CALL_OUTPUT, &call, fmt("1\n2\n3\n4\n5\n\xff %d\n", i), false);
        tell(transcript, EVENT_CALL_END, &call, "exit code 1", true);
        if (i != 20)
            continue;
        tell(transcript, EVENT_CALL_END, &slow, "applied", false);
        tell_changes(transcript, EVENT_LINES_COUNTED, (struct turn_changes){2, .added = 7});
    }
}

static void assert_nothing_is_lost(struct transcript *archived)
{
    AUTO(transcript) in_memory = {0};
    fill(&in_memory);
    assert_has(shown(archived, 80, false), "● Task slow\n  └ applied\n\nChanged 2 files +7 -0 · ");
    assert_string_equal(shown(archived, 80, true), shown(&in_memory, 80, true));
    archived->expanded = in_memory.expanded = true;
    assert_string_equal(shown(archived, 30, true), shown(&in_memory, 30, true));
}

TEST(old_items_leave_memory_for_files_without_a_name)
{
    AUTO(transcript) transcript = {.directory = at("~/state")};
    AUTO(strings) names = {0};
    fill(&transcript);
    assert_in_range(transcript.count, 1, 64);
    assert_nothing_is_lost(&transcript);
    assert_true(directory_list(AT_FDCWD, transcript.directory, &names));
    assert_int_equal(names.count, 0);
}

TEST(what_the_disk_does_not_take_stays_in_memory)
{
    AUTO(transcript) transcript = {.directory = at("~/state")};
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){3000, before.rlim_max});
    fill(&transcript);
    setrlimit(RLIMIT_FSIZE, &before);
    assert_true(transcript.archive.count > 0 && transcript.count > 64);
    assert_nothing_is_lost(&transcript);
    for (int i = 0; i < 32; i++)
        transcript_say(&transcript, "", "there is room again");
    assert_in_range(transcript.count, 1, 64);

    AUTO(transcript) homeless = {.directory = put("~/a-file", "")};
    fill(&homeless);
    assert_nothing_is_lost(&homeless);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_run_of_reads_folds_around_a_failure),
        CASE(a_card_says_what_a_user_needs_and_no_more),
        CASE(a_card_waits_for_a_grant_and_that_time_is_not_counted),
        CASE(the_card_of_a_plan_follows_the_plan),
        CASE(old_items_leave_memory_for_files_without_a_name),
        CASE(what_the_disk_does_not_take_stays_in_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
