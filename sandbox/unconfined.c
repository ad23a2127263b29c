#include "sandbox/unconfined.h"

#include <errno.h>
#include <string.h>

#include "base/path.h"
#include "base/shell_words.h"
#include "base/text.h"
#include "base/variables.h"
#include "sandbox/approvals.h"
#include "sandbox/unconfined/environment.h"
#include "sandbox/unconfined/inspection.h"

enum {
    SHOWN_COMMAND = 200,
};

static bool is_untouched(const struct inspection *model, const char *program)
{
    AUTO(inspection) trial = {model->spec, model->places, .evidence.places = model->places};
    AUTO(strings) argv = {0};
    strings_add(&argv, program);
    inspection_run(&trial, &argv);
    return !trial.evidence.changed.count && !trial.evidence.failure.message;
}

/*
 * The user's PATH decides while its choice is untouched. After that a program elsewhere comes
 * first, and one that exists only where commands could write is left for the user to approve.
 */
static char *choose_program(const struct inspection *inspection, struct strings *left_out)
{
    const struct unconfined_spec *spec = inspection->spec;
    const char *name = spec->argv[0];
    if (strchr(name, '/'))
        return path_expand(name, spec->directory, NULL);
    const char *list = environment_search_path(&spec->host->environment);
    AUTO_FREE char *installed = places_find_installed(inspection->places, list, name);
    if (spec->origin == UNCONFINED_TOOL)
        return take_text(&installed);
    AUTO_FREE char *usual = places_find_any(list, name, spec->directory);
    if (!installed || !usual || text_equal(usual, installed) || is_untouched(inspection, usual))
        return take_text(&usual);
    strings_add(left_out, usual);
    return take_text(&installed);
}

static bool check_approval(struct unconfined *start, const struct inspection *inspection,
                           struct error *error)
{
    const struct evidence *evidence = &inspection->evidence;
    if (evidence->failure.message)
        return error_set(error,
                         "dgc cannot tell whether a command has changed what it runs: %s.\n"
                         "Fix: keep the program outside the folders that /sandbox forget lists.",
                         evidence->failure.message);
    if (!evidence->changed.count)
        return true;
    AUTO_FREE char *command = shell_join(strings_vector(&start->argv));
    AUTO_FREE char *files = evidence_summary(evidence);
    AUTO_FREE char *digest = evidence_digest(evidence);
    AUTO_FREE char *name = approvals_name(inspection->spec->directory, command);
    AUTO_FREE char *shown = text_first_line(command, SHOWN_COMMAND);
    const struct approval approval = {name, shown, files, digest};
    if (!approvals_request(inspection->spec->host, &approval, &start->request, error))
        return false;
    if (!start->request)
        return true;
    start->doubt = xformat("a command may have written %s", files);
    return error_set(error,
                     "not started outside the sandbox, because %s.\n"
                     "Fix: check that, and type /sandbox approve %s in dgc's shell.",
                     start->doubt, start->request);
}

bool unconfined_prepare(struct unconfined *start, const struct unconfined_spec *given,
                        struct error *error)
{
    struct unconfined_spec spec = *given;
    spec.directory = spec.directory ? spec.directory : spec.host->directory;
    AUTO(places) places = {0};
    AUTO(strings) left_out = {0};
    AUTO(inspection) inspection = {&spec, &places, .evidence.places = &places};
    if (!places_read(&places, &spec, error))
        return false;
    char *program = choose_program(&inspection, &left_out);
    if (!program) {
        errno = ENOENT;
        return error_set(error, "%s is not on PATH%s", spec.argv[0],
                         spec.origin == UNCONFINED_TOOL ? ", other than where commands can write"
                                                        : "");
    }
    strings_push(&start->argv, program);
    for (char *const *argument = spec.argv + 1; *argument; argument++)
        strings_add(&start->argv, *argument);
    inspection_run(&inspection, &start->argv);

    strings_extend(&start->environment, &spec.host->environment);
    environment_clean(&start->environment, &places, buffer_text(&inspection.scripts), &left_out);
    if (spec.variables)
        variables_set_all(&start->environment, spec.variables);
    variables_set_all(&start->environment, &inspection.variables);
    AUTO_FREE char *names = strings_join(&left_out, ", ");
    if (left_out.count)
        start->note =
            xformat("Outside the sandbox it goes without %s, where commands could write.", names);
    bool is_cleared = check_approval(start, &inspection, error);
    errno = EPERM;
    return is_cleared;
}

void unconfined_release(struct unconfined *start)
{
    strings_release(&start->argv);
    strings_release(&start->environment);
    free_pointer(&start->note);
    free_pointer(&start->request);
    free_pointer(&start->doubt);
}
