#include "sandbox/backends/kubernetes/locate.h"

#include <unistd.h>

#include "base/file.h"
#include "base/os.h"
#include "base/path.h"
#include "base/route.h"
#include "base/variables.h"

static bool is_trusted(const char *path, const json_t *projects)
{
    AUTO(route) route = {0};
    if (*path != '/' || !route_find(&route, path, NULL))
        return false;
    for (size_t i = 0; i < json_array_size(projects); i++) {
        const char *project = json_string_value(json_array_get(projects, i));
        if (!project || route_touches(&route, project))
            return false;
    }
    return true;
}

/* A kubeconfig names programs to run. */
static bool check_kubeconfig(const struct strings *environment, const json_t *projects,
                             struct error *error)
{
    AUTO(strings) files = {0};
    variables_split(environment, "KUBECONFIG", NULL, &files);
    for (size_t i = 0; i < files.count; i++) {
        if (!is_trusted(files.items[i], projects))
            return error_set(error,
                             "KUBECONFIG names %s, which a confined command may be able to change."
                             "\nFix: keep it outside the project, and give its absolute path.",
                             files.items[i]);
    }
    return true;
}

char *locate_kubectl(const json_t *projects, struct strings *environment, struct error *error)
{
    for (char **variable = environ; *variable; variable++)
        strings_add(environment, *variable);
    if (!check_kubeconfig(environment, projects, error))
        return NULL;
    AUTO(strings) directories = {0};
    AUTO(strings) kept = {0};
    variables_split(environment, "PATH", NULL, &directories);
    for (size_t i = 0; i < directories.count; i++) {
        if (is_trusted(directories.items[i], projects))
            strings_add(&kept, directories.items[i]);
    }
    /* Login plug-ins are found through it too. */
    AUTO_FREE char *path = strings_join(&kept, ":");
    variables_set(environment, "PATH", path);
    for (size_t i = 0; i < kept.count; i++) {
        AUTO_FREE char *program = path_join(kept.items[i], "kubectl");
        if (access(program, X_OK) == 0 && !file_is_directory(program) &&
            is_trusted(program, projects))
            return take_text(&program);
    }
    error_set(error, "kubectl is missing.\nFix: install it on PATH, outside the project.");
    return NULL;
}
