#include "sandbox/unconfined/loads.h"

#include <fcntl.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "base/route.h"
#include "base/text.h"
#include "base/variables.h"
#include "sandbox/unconfined/environment.h"

/* Python reads pyvenv.cfg from beside the name that it was started by, or from one level above. */
static void add_installation(struct evidence *evidence, const char *path)
{
    static const char *const libraries[] = {".so", ".dylib", NULL};
    AUTO_FREE char *folder = path_parent(path);
    AUTO_FREE char *prefix = path_parent(folder);
    AUTO_FREE char *near = path_join(folder, "pyvenv.cfg");
    AUTO_FREE char *far = path_join(prefix, "pyvenv.cfg");
    AUTO_FREE char *lib = path_join(prefix, "lib");
    if (file_mode(near) || file_mode(far))
        evidence_add_tree(evidence, file_mode(near) ? folder : prefix, NULL);
    else if (text_equal(path_name(folder), "bin"))
        evidence_add_tree(evidence, lib, libraries);
}

/* An editable install names its source in a .pth file, or in quotes in a module of setuptools'. */
static void add_editable_sources(struct evidence *evidence, const char *packages)
{
    AUTO(strings) names = {0};
    directory_list(AT_FDCWD, packages, &names);
    for (size_t i = 0; i < names.count; i++) {
        if (!text_ends_with(names.items[i], ".pth") && !text_after(names.items[i], "__editable__"))
            continue;
        AUTO_FREE char *file = path_join(packages, names.items[i]);
        AUTO(buffer) content = {0};
        AUTO(strings) words = {0};
        file_read(file, MIB, &content, NULL);
        strings_split(&words, buffer_text(&content), "\r\n'\"");
        for (size_t j = 0; j < words.count; j++) {
            AUTO_FREE char *module = xformat("%s.py", words.items[j]);
            if (*module != '/')
                continue;
            evidence_add_tree(evidence, words.items[j], runtime_find("python")->suffixes);
            evidence_add_file(evidence, module);
        }
    }
}

/* A virtual environment that no command can change may still load its packages from a project. */
static void add_editable_installs(struct evidence *evidence, const char *program)
{
    AUTO_FREE char *folder = path_parent(program);
    AUTO_FREE char *settings = path_join(folder, "../pyvenv.cfg");
    AUTO_FREE char *lib = path_join(folder, "../lib");
    AUTO(strings) versions = {0};
    if (file_mode(settings))
        directory_list(AT_FDCWD, lib, &versions);
    for (size_t i = 0; i < versions.count; i++) {
        AUTO_FREE char *packages = xformat("%s/%s/site-packages", lib, versions.items[i]);
        add_editable_sources(evidence, packages);
    }
}

void loads_add_program(struct evidence *evidence, const char *path)
{
    AUTO(route) route = {0};
    add_editable_installs(evidence, path);
    if (!places_touch(evidence->places, path))
        return;
    evidence_add_file(evidence, path);
    add_installation(evidence, path);
    if (!route_find(&route, path, NULL))
        return;
    strings_add(&route.links, route.real);
    for (size_t i = 0; i < route.links.count; i++)
        add_installation(evidence, route.links.items[i]);
}

/* Such a file can give a path in place of a version. */
void loads_add_version_files(struct evidence *evidence, const char *path, const char *directory)
{
    static const char *const names[] = {".tool-versions",
                                        ".python-version",
                                        ".ruby-version",
                                        ".node-version",
                                        "mise.toml",
                                        ".mise.toml",
                                        NULL};
    AUTO_FREE char *folder = path_parent(path);
    if (text_equal(path_name(folder), "shims"))
        loads_add_inputs(evidence, directory, names);
}

void loads_add_script(struct evidence *evidence, const struct runtime *runtime, const char *path)
{
    if (!places_touch(evidence->places, path))
        return;
    AUTO_FREE char *real = route_locate(path);
    AUTO_FREE char *folder = file_is_directory(real) ? xstrdup(real) : path_parent(real);
    evidence_add_tree(evidence, path, runtime->suffixes);
    if (runtime->suffixes)
        evidence_add_tree(evidence, folder, runtime->suffixes);
    loads_add_inputs(evidence, folder, runtime->inputs);
}

void loads_add_inputs(struct evidence *evidence, const char *directory, const char *const *names)
{
    AUTO_FREE char *folder = route_locate(directory);
    for (; names && !text_equal(folder, "/"); replace_text(&folder, path_parent(folder))) {
        for (const char *const *name = names; *name; name++) {
            AUTO_FREE char *path = path_join(folder, *name);
            evidence_add_tree(evidence, path, NULL);
        }
    }
}

void loads_add_variable(struct evidence *evidence, const char *directory, const char *entry)
{
    AUTO_FREE char *name = variable_name(entry);
    AUTO(strings) words = {0};
    bool is_code = environment_loads_code(name);
    strings_split(&words, variable_value(entry), is_code ? ENVIRONMENT_SEPARATORS : "");
    for (size_t i = 0; i < words.count; i++) {
        AUTO_FREE char *path = path_expand(words.items[i], directory, NULL);
        if (is_code)
            evidence_add_tree(evidence, path, NULL);
        else if (!evidence_is_data(path))
            evidence_add_file(evidence, path);
    }
}
