#include "tui/screen/draw.h"

#include "base/text.h"
#include "tui/screen/status_bar.h"
#include "tui/screen/styled.h"

enum {
    /* Output may arrive far faster than anyone can read it. */
    FRAME_MS = 33,
    SPIN_MS = 100,
    SHOWN_QUEUE = 3,
    /* From this height on there is room for a second rule, and for some transcript above a
     * dialog. */
    ROOMY = 16,
};

static bool is_working(const struct screen *screen)
{
    return screen->awaited || (agent_is_busy(screen->shell->agent) && !screen->approval.open);
}

static void describe_work(const struct screen *screen, struct buffer *label)
{
    static const char *const frames[] = {"⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏"};
    int64_t elapsed = clock_ms() - screen->busy_since_ms;
    const char *activity = screen->awaited ? screen->awaited : agent_activity(screen->shell->agent);
    buffer_format(label, SGR_ACCENT "%s" SGR_RESET " %s %ds" SGR_DIM " · Esc stops",
                  frames[(size_t)(elapsed / SPIN_MS) % COUNT_OF(frames)], activity,
                  (int)(elapsed / 1000));
}

static void add_top_rule(const struct screen *screen, int width, struct strings *rows)
{
    AUTO(buffer) label = {0};
    if (screen->hint)
        buffer_add_text(&label, screen->hint);
    else if (is_working(screen))
        describe_work(screen, &label);
    if (screen->viewport.scrolled)
        buffer_format(&label, "%s" SGR_RESET SGR_BOLD "↓ more below%s", label.length ? " · " : "",
                      screen->approval.picker.question ? ": PgDn" : "");
    strings_push(rows, styled_rule(buffer_text(&label), width));
}

static void add_queue(const struct screen *screen, int width, int height, struct strings *rows)
{
    const struct strings *steering = &screen->steering;
    size_t count = steering->count + screen->queue.count;
    size_t shown = height < ROOMY ? 1 : SHOWN_QUEUE;
    for (size_t i = 0; i < count && i < shown; i++) {
        bool steers = i < steering->count;
        const char *line = steers ? steering->items[i] : screen->queue.items[i - steering->count];
        AUTO_FREE char *folded = pastes_fold(input_pastes(screen->composer.input), line);
        AUTO_FREE char *text = styled_one_line(folded);
        AUTO_FREE char *row =
            i + 1 == shown && count > shown
                ? xformat(SGR_DIM "  %zu queued: %s", count - i, text)
                : xformat(SGR_DIM "  queued%s: %s", steers ? " for the next request" : "", text);
        strings_push(rows, styled_fit(row, width));
    }
}

/* Lays out what lies between the two rules. */
static void lay_out_panel(struct screen *screen, int width, int room, struct frame *panel)
{
    int dialog_room = room >= ROOMY ? room - 4 : room;
    if (screen->approval.editor.rules) {
        form_render(&screen->approval.editor.form, width, room, panel);
    } else if (screen->approval.picker.question) {
        picker_render(&screen->approval.picker, screen->approval.armed ? NULL : NOT_ARMED_HINT,
                      width, dialog_room, panel);
    } else if (screen->approval.open) {
        approval_render(&screen->approval, width, dialog_room, panel);
    } else if (screen->form) {
        form_render(screen->form, width, room, panel);
    } else {
        add_queue(screen, width, room, &panel->rows);
        int left = room - (int)panel->rows.count - (room >= ROOMY ? 4 : 1);
        composer_render(&screen->composer, width, left > 1 ? left : 1, panel);
    }
}

static void draw(struct screen *screen, const struct strings *status, int width, int height)
{
    AUTO(frame) panel = {.cursor_row = -1};
    AUTO(frame) frame = {.cursor_row = -1};
    int room = height - (int)status->count - (height >= ROOMY ? 2 : 1);
    lay_out_panel(screen, width, room, &panel);
    int above = room - (int)panel.rows.count;
    if (above > 0)
        viewport_render(&screen->viewport, &screen->transcript, width, above, &frame.rows);
    while ((int)frame.rows.count < above)
        strings_add(&frame.rows, "");
    if (above >= 0)
        add_top_rule(screen, width, &frame.rows);
    if (panel.cursor_row >= 0)
        frame.cursor_row = (int)frame.rows.count + panel.cursor_row;
    frame.cursor_column = panel.cursor_column;
    strings_extend(&frame.rows, &panel.rows);
    if (height >= ROOMY)
        strings_push(&frame.rows, styled_rule("", width));
    strings_extend(&frame.rows, status);
    terminal_draw(&frame);
}

static void draw_pager(struct screen *screen, const struct strings *status, int width, int height)
{
    AUTO(frame) frame = {.cursor_row = -1};
    pager_render(screen->pager,
                 screen->approval.open ? SGR_BOLD SGR_MAGENTA "A question waits" : NULL, width,
                 height - (int)status->count, &frame.rows);
    strings_extend(&frame.rows, status);
    terminal_draw(&frame);
}

static void on_frame_due(void *data)
{
    struct screen *screen = data;
    screen->stale = true;
}

void screen_refresh(struct screen *screen)
{
    int width = 0;
    int height = 0;
    terminal_size(&width, &height);
    AUTO(strings) status = {0};
    status_bar_render(screen->shell, width, &status);
    AUTO_FREE char *whole_status = strings_join(&status, "\n");
    if (!screen->stale && !screen->urgent && text_equal(whole_status, screen->drawn_status))
        return;
    int64_t wait = screen->drawn_ms + FRAME_MS - clock_ms();
    if (wait > 0 && !screen->urgent) {
        watch_timer(&screen->frame_timer, screen->shell->loop, wait, on_frame_due, screen);
        return;
    }
    if (screen->pager)
        draw_pager(screen, &status, width, height);
    else
        draw(screen, &status, width, height);
    replace_text(&screen->drawn_status, take_text(&whole_status));
    screen->drawn_ms = clock_ms();
    screen->stale = screen->urgent = false;
    watch_stop(&screen->frame_timer);
    if (is_working(screen))
        watch_timer(&screen->frame_timer, screen->shell->loop, SPIN_MS, on_frame_due, screen);
}
