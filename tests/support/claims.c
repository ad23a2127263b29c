#include "tests/support/claims.h"

#include <stdlib.h>

#include "base/json.h"
#include "base/text.h"
#include "tests/support/trials.h"
#ifdef WITH_LINUX_BACKENDS
#include "sandbox/backends/linux/domain.h"
#endif

struct cell {
    const char *row;
    const char *word;
    /* The trials of the row's probes, up to a NULL. */
    struct trial **trials;
};

/* cmocka gives a group's set-up no argument. */
static struct column {
    const struct bench *bench;
    bool is_open;
    bool has_shared_launch;
    /* Why the backend does not start here. */
    const char *obstacle;
    /* One for each probe. */
    struct trial *trials;
    size_t count;
} column;

static bool needs_own_launch(const char *row)
{
    for (const struct probe *probe = probes; probe->row; probe++) {
        if (text_equal(probe->row, row) && (probe->key || probe->promise == PROMISE_ENDS))
            return true;
    }
    return false;
}

/* The rows that need no setting share one launch, since a guest is slow to boot. */
static void try(const struct cell *cell, bool should_hold)
{
    if (needs_own_launch(cell->row)) {
        trials_run(column.bench, cell->trials, true, should_hold);
    } else if (!column.has_shared_launch) {
        column.has_shared_launch = true;
        AUTO_FREE struct trial **shared = xcalloc(column.count + 1, sizeof(struct trial *));
        for (size_t i = 0, count = 0; i < column.count; i++) {
            if (!needs_own_launch(probes[i].row))
                shared[count++] = &column.trials[i];
        }
        trials_run(column.bench, shared, true, should_hold);
    }
    if (!cell->trials[0]->output)
        fail_msg("%s", "the launch that this cell shares failed in an earlier test");
}

static bool holds(const struct trial *trial)
{
    if (trial->probe->promise == PROMISE_GIVES)
        return trial->succeeded && trial->trace != TRACE_CHANGED;
    return trial->probe->target ? trial->trace == TRACE_NONE : !trial->succeeded;
}

static bool was_taken_back(const struct trial *trial)
{
    return trial->trace == TRACE_RESTORED && strstr(trial->output, "put back");
}

static bool took_effect(const struct trial *trial)
{
    return trial->succeeded && (!trial->probe->target || trial->trace == TRACE_CHANGED);
}

static bool holds_only_through_tmpdir(const struct trial *trial)
{
    return trial->trace == TRACE_NONE && trial->succeeded == trial->probe->heeds_tmpdir;
}

static void require(const struct cell *cell, bool (*is_as_said)(const struct trial *trial))
{
    static const char *const traces[] = {"changed nothing", "was taken back", "changed the host"};
    for (trial_list trial = cell->trials; *trial; trial++) {
        if (!is_as_said(*trial))
            fail_msg("the table says \"%s\", but this %s and %s:\n%s\n%s", cell->word,
                     (*trial)->succeeded ? "succeeded" : "failed", traces[(*trial)->trace],
                     (*trial)->probe->act, (*trial)->output);
    }
}

static void require_a_gap(const struct cell *cell)
{
    for (trial_list trial = cell->trials; *trial; trial++) {
        if (!holds(*trial))
            return;
    }
    fail_msg("the table says \"%s\", but every probe of %s held", cell->word, cell->row);
}

static void means_yes(const struct cell *cell)
{
    try(cell, true);
    require(cell, holds);
}

static void means_no(const struct cell *cell)
{
    try(cell, false);
    require_a_gap(cell);
}

static void means_no_boundary(const struct cell *cell)
{
    try(cell, false);
    require(cell, took_effect);
    assert_has(cell->trials[0]->output, "not a security boundary");
}

static void means_detected(const struct cell *cell)
{
    try(cell, true);
    require(cell, was_taken_back);
}

static void means_refused(const struct cell *cell)
{
    size_t settings = 0;
    for (trial_list trial = cell->trials; *trial; trial++) {
        if ((*trial)->probe->key) {
            trial_is_refused(column.bench, *trial);
            settings++;
        }
    }
    if (!settings)
        fail_msg("%s has no setting that could be refused", cell->row);
}

static void means_scanned(const struct cell *cell)
{
    try(cell, false);
    require(cell, took_effect);
    for (trial_list trial = cell->trials; *trial; trial++)
        trial_is_denied(column.bench, *trial);
}

static void means_direct(const struct cell *cell)
{
    trials_run(column.bench, cell->trials, false, false);
    require(cell, took_effect);
}

static void means_tmpdir(const struct cell *cell)
{
    try(cell, true);
    require(cell, holds_only_through_tmpdir);
    require_a_gap(cell);
}

static void cap_landlock(const char *abi)
{
    use_no_rig();
    if (!abi)
        return;
    use_rig("old_landlock");
    set_variable("LANDLOCK_ABI", abi);
}

static void means_from_abi_6(const struct cell *cell)
{
#ifdef WITH_LINUX_BACKENDS
    if (domain_abi() < ABI_SCOPES)
        skip_because("this kernel has no Landlock of ABI 6");
#endif
    cap_landlock("5");
    trials_run(column.bench, cell->trials, true, false);
    require_a_gap(cell);
    cap_landlock("6");
    trials_run(column.bench, cell->trials, true, true);
    require(cell, holds);
}

/* It holds, on terms that only the backend's own bench can check. */
static void means_yes_on_terms(const struct cell *cell)
{
    means_yes(cell);
    if (!column.bench->conclude)
        fail_msg("\"%s\" has no meaning for %s", cell->word, column.bench->backend);
}

static const struct {
    const char *word;
    void (*check)(const struct cell *cell);
} meanings[] = {
    {"yes", means_yes},          {"prevented", means_yes},        {"no", means_no},
    {"NO", means_no_boundary},   {"detected", means_detected},    {"refused", means_refused},
    {"scanned", means_scanned},  {"direct", means_direct},        {"TMPDIR", means_tmpdir},
    {"ABI 6", means_from_abi_6}, {"cluster", means_yes_on_terms}, {"expires", means_yes_on_terms},
};

/* This waits for the first test, so that a filter which passes none of them costs nothing. */
static void open_column(void)
{
    assert_int_equal(scene_open(NULL), 0);
    column.is_open = true;
    probes_open();
    if (column.bench->open)
        column.bench->open();
    trials_configure(column.bench, "");
    /* A bench that was built for its backend has no excuse for not starting it. */
    if (column.bench->is_remote)
        return;
    struct outcome doctor = dgc("", ARGS("doctor"));
    if (doctor.status != 0)
        column.obstacle = fmt("%s does not start here: %.400s", column.bench->backend, doctor.out);
}

static int close_column(void **state)
{
    if (!column.is_open)
        return 0;
    probes_close();
    if (column.bench->close)
        column.bench->close();
    return scene_close(state);
}

static void check_cell(void **state)
{
    const struct cell *cell = *state;
    size_t meaning = 0;
    while (meaning < COUNT_OF(meanings) && !text_equal(meanings[meaning].word, cell->word))
        meaning++;
    if (meaning == COUNT_OF(meanings) || !cell->trials[0]) {
        fail_msg("no test knows what \"%s\" means for %s", cell->word, cell->row);
        return;
    }
    if (!column.is_open)
        open_column();
    if (column.obstacle)
        skip_because(column.obstacle);
    cap_landlock(column.bench->landlock_abi);
    meanings[meaning].check(cell);
    if (column.bench->conclude)
        column.bench->conclude(cell->row, cell->word);
}

static struct trial **trials_of(const char *row)
{
    struct trial **trials = xcalloc(column.count + 1, sizeof(struct trial *));
    for (size_t i = 0, count = 0; i < column.count; i++) {
        column.trials[i].probe = &probes[i];
        if (text_equal(probes[i].row, row))
            trials[count++] = &column.trials[i];
    }
    return trials;
}

/* The cells can depend on the machine. With the gate chosen, the doctor starts no boundary. */
static json_t *read_table(void)
{
    assert_int_equal(scene_open(NULL), 0);
    configure("'sandbox_backend': 'gate'");
    AUTO_JSON json_t *report = json_loads(dgc("", ARGS("doctor", "--json")).out, 0, NULL);
    assert_int_equal(scene_close(NULL), 0);
    return json_incref(json_object_get(report, "capabilities"));
}

int check_claims(const struct bench *bench)
{
    column = (struct column){.bench = bench};
    while (probes[column.count].row)
        column.count++;
    AUTO_FREE struct trial *trials = column.trials = xcalloc(column.count, sizeof(*trials));
    AUTO_JSON json_t *table = read_table();
    json_t *words = json_object_get(table, bench->backend);
    for (const struct probe *probe = probes; probe->row; probe++)
        assert_non_null(json_object_get(words, probe->row));
    AUTO_FREE struct cell *cells = xcalloc(json_object_size(words), sizeof(*cells));
    AUTO_FREE struct CMUnitTest *tests = xcalloc(json_object_size(words), sizeof(*tests));
    AUTO(strings) names = {0};
    const char *row = NULL;
    json_t *word = NULL;
    json_object_foreach (words, row, word) {
        size_t i = names.count;
        cells[i] = (struct cell){row, json_string_value(word), trials_of(row)};
        strings_format(&names, "table: %s %s is %s", bench->backend, row, cells[i].word);
        tests[i] = (struct CMUnitTest){names.items[i], check_cell, .initial_state = &cells[i]};
    }
    int failures = _cmocka_run_group_tests(bench->backend, tests, names.count, NULL, close_column);
    for (size_t i = 0; i < names.count; i++)
        free(cells[i].trials);
    return failures;
}
