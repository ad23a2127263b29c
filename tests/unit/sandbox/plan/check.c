/* The last check, on good plans and on damaged ones. Nothing is launched. */
#include <unistd.h>

#include "base/path.h"
#include "base/text.h"
#include "base/variables.h"
#include "sandbox/backends/backend.h"
#include "sandbox/plan/check.h"
#include "sandbox/plan/edit.h"
#include "sandbox/project.h"
#include "tests/support/process.h"
#include "tests/support/seeded.h"

#define KEY "sk-0123456789abcdef"

struct subject {
    struct host host;
    struct policy policy;
    struct plan plan;
};

static void subject_release(struct subject *subject)
{
    plan_release(&subject->plan);
    policy_release(&subject->policy);
    host_release(&subject->host);
}

static void fill_home(void)
{
    static const char *const files[] = {"~/.ssh/id",
                                        "~/.netrc",
                                        "~/.config/gh/hosts.yml",
                                        "~/.config/editor/rc",
                                        "~/data/inner/file",
                                        "~/.dgc/hooks/hook",
                                        "~/.dgc/secrets.json",
                                        "~/.dgc/run/launch/home/file",
                                        "src/deep/secret",
                                        "src/deep/rules",
                                        "top/rules",
                                        "notes"};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        put(files[i], "");
    put_program("~/tools/bin/tool", "");
    add_to_path("~/tools/bin");
    assert_int_equal(symlink(at("~/private"), at("to-private")), 0);
    assert_int_equal(symlink(at("~/data"), at("~/to-data")), 0);
}

static void discover(struct subject *subject)
{
    assert_true(host_discover(&subject->host, scene.environment.items, scene.directory, NULL));
    host_withhold_value(&subject->host, KEY);
}

/* Returns the refusal, or "". */
static const char *refusal(const struct subject *subject)
{
    AUTO(error) error = {0};
    return plan_check(&subject->plan, &subject->policy, &subject->host, &error)
               ? ""
               : fmt("%s", error.message);
}

static void build(struct subject *subject, enum lane lane)
{
    AUTO(error) error = {0};
    plan_release(&subject->plan);
    HOLDS(backend_plan(&subject->plan, &subject->host, &subject->policy, lane,
                       fmt("%s/run/launch", subject->host.state), &error),
          "%s", error.message);
    HOLDS(!*refusal(subject), "a good plan: %s", refusal(subject));
}

/* Every policy hides src/deep/secret and protects top/rules and `absent`. */
static void draw_subject(struct subject *subject, const char *backend)
{
    static const char *const grants[] = {"~/data", "~/to-data/inner", "~/.config", "~/absent",
                                         "~/.config/editor"};
    struct policy *policy = &subject->policy;
    discover(subject);
    policy->mode = draw(3) ? SANDBOX_ON : SANDBOX_READ_ONLY;
    policy->backend = xstrdup(backend);
    policy->network = draw(2);
    policy->keeps_cache = draw(2);
    policy->hides_toolchains = !draw(4);
    strings_add(&policy->hide, "src/deep/secret");
    strings_add_each(&policy->protect, "top/rules", "absent", NULL);
    for (size_t count = draw(4); count; count--)
        strings_add(draw(2) ? &policy->read_allow : &policy->write_allow, PICK(grants));
    build(subject, draw(3) ? LANE_COMMANDS : LANE_HOOKS);
}

static void set_path(struct plan *plan, enum plan_access access, const char *path,
                     const char *source)
{
    plan_rules_set(&plan->paths, access, at(path), source ? at(source) : NULL, "damage");
}

static void remove_control(struct plan *plan, const char *path)
{
    assert_non_null(plan_rules_at(&plan->controls, at(path)));
    plan_rules_remove(&plan->controls, plan_rules_position(&plan->controls, at(path)));
}

/* Each kind of damage returns the rule that must refuse it. */

static const char *make_writable(struct plan *plan)
{
    static const char *const places[] = {"/usr",   "/etc",        "/tmp",         "~/private",
                                         "~/code", "~/tools/bin", "~/.dgc/hooks", "/"};
    static const enum plan_access kinds[] = {PLAN_WRITE, PLAN_SOCKET, PLAN_DEVICE};
    set_path(plan, PICK(kinds),
             plan->policy.mode == SANDBOX_READ_ONLY && draw(2) ? scene.project : PICK(places),
             NULL);
    return "writes";
}

static const char *misplace_private_files(struct plan *plan)
{
    static const char *const sources[] = {"~/private", "~/.dgc", "~/.dgc/run",
                                          "~/.dgc/run/other/tmp", "~/.dgc/run/launch/../../hooks"};
    if (draw(2))
        set_path(plan, draw(2) ? PLAN_PRIVATE : PLAN_SUPPLIED, "/tmp", PICK(sources));
    else if (draw(2))
        plan_add_file(plan, fmt("%s/file", at(PICK(sources))), "", 0600);
    else
        replace_text(&plan->storage, xstrdup(at("~/private")));
    return "writes";
}

static const char *show_a_secret(struct plan *plan)
{
    static const char *const places[] = {
        "~",      "/",         "~/.dgc",   "~/.dgc/secrets.json", "~/.dgc/run",
        "~/.ssh", "~/.ssh/id", "~/.netrc", "~/.config/gh"};
    set_path(plan, draw(2) ? PLAN_READ : PLAN_CACHE, draw(8) ? PICK(places) : scene.root, NULL);
    return "secrets";
}

static const char *show_through_a_link(struct plan *plan)
{
    AUTO(route) route = {0};
    assert_true(route_find(&route, at("to-private"), NULL));
    if (draw(2))
        plan_add_route(plan, PLAN_READ, &route, "damage");
    else if (draw(2))
        plan_rules_set(&plan->controls, PLAN_PROTECTED, at("to-private"), NULL, "damage");
    else
        set_path(plan, PLAN_READ, draw(2) ? "to-private" : "to-private/notes", NULL);
    return "links";
}

static const char *drop_a_restriction(struct plan *plan)
{
    static const char *const controls[] = {"src/deep/secret", "top/rules", "absent", "top", "src",
                                           "src/deep"};
    remove_control(plan, plan->policy.mode == SANDBOX_ON ? PICK(controls) : controls[0]);
    return "restrictions";
}

static const char *lift_a_restriction(struct plan *plan)
{
    static const struct {
        enum plan_access access;
        const char *path;
    } controls[] = {{PLAN_PROTECTED, "src/deep/secret"},
                    {PLAN_PINNED, "src/deep/secret/below"},
                    {PLAN_PROTECTED, "src/deep/secret/below"},
                    {PLAN_WATCHED, "src/deep/secret"},
                    {PLAN_PINNED, "top/rules"},
                    {PLAN_PINNED, "top/rules/below"},
                    {PLAN_WATCHED, "top/rules"}};
    size_t index = draw(COUNT_OF(controls));
    plan_rules_set(&plan->controls, controls[index].access, at(controls[index].path), NULL,
                   "damage");
    return "restrictions";
}

static const char *add_a_variable(struct plan *plan)
{
    static const char *const variables[][2] = {
        {"LD_PRELOAD", "x"},      {"bash_env", ""},
        {"NODE_OPTIONS", "-r x"}, {"BASH_FUNC_ls%%", "() { :; }"},
        {"OTHER", KEY},           {"PATH", "Bearer " KEY}};
    size_t index = draw(COUNT_OF(variables));
    variables_set(&plan->environment, variables[index][0], variables[index][1]);
    return "environment";
}

static const char *spoil_the_form(struct plan *plan)
{
    struct plan_rule *pair = &plan->paths.items[draw(plan->paths.count - 1)];
    const struct plan_rule first = pair[0];
    switch (draw(6)) {
    case 0:
        pair[0] = pair[1];
        pair[1] = first;
        break;
    case 1:
        set_path(plan, PLAN_READ, "~/tools/../.ssh", NULL);
        break;
    case 2:
        plan_rules_set(&plan->controls, PLAN_PINNED, at("~/private"), NULL, "damage");
        break;
    case 3:
        set_path(plan, PLAN_CACHE, "~/tools", "~/.ssh");
        break;
    case 4:
        plan->policy.network = !plan->policy.network;
        break;
    default:
        strings_add(&plan->policy.write_allow, "~/private");
    }
    return "form";
}

TEST(a_damaged_plan_is_refused_by_the_rule_that_it_breaks)
{
    static const char *const names[] = {"bwrap", "landlock"};
    static const char *(*const kinds[])(struct plan *) = {
        make_writable,      misplace_private_files, show_a_secret,  show_through_a_link,
        drop_a_restriction, lift_a_restriction,     add_a_variable, spoil_the_form};
    seeded_start(1);
    fill_home();
    for (int round = 0; round < 800; round++) {
        AUTO(subject) subject = {0};
        draw_subject(&subject, PICK(names));
        const char *rule = PICK(kinds)(&subject.plan);
        HOLDS(strstr(refusal(&subject), fmt("the rule \"%s\"", rule)), "round %d expects %s: %s",
              round, rule, refusal(&subject));
    }
}

/* The next functions work out what bubblewrap would make of a plan, without its queries. */

static const struct plan_rule *mount_number(const struct plan *plan, size_t index)
{
    return index < plan->paths.count ? &plan->paths.items[index]
                                     : &plan->controls.items[index - plan->paths.count];
}

static const char *bound_from(const struct plan_rule *rule, bool for_writing)
{
    switch (rule->access) {
    case PLAN_PRIVATE:
        return rule->source;
    case PLAN_WRITE:
    case PLAN_PINNED:
    case PLAN_DEVICE:
        return rule->path;
    case PLAN_SUPPLIED:
        return for_writing ? NULL : rule->source;
    case PLAN_READ:
    case PLAN_CACHE:
    case PLAN_SOCKET:
    case PLAN_PROTECTED:
        return for_writing ? NULL : rule->path;
    default:
        return NULL;
    }
}

static bool reaches(const struct plan *plan, const char *file, bool for_writing)
{
    size_t count = plan->paths.count + plan->controls.count;
    for (size_t i = 0; i < count; i++) {
        const char *source = bound_from(mount_number(plan, i), for_writing);
        const char *rest = source ? path_below(file, keep(route_locate(source))) : NULL;
        const char *inside = rest ? keep(path_join(mount_number(plan, i)->path, rest)) : NULL;
        for (size_t later = i + 1; inside && later < count; later++) {
            const struct plan_rule *rule = mount_number(plan, later);
            if (rule->access != PLAN_WATCHED && rule->access != PLAN_LINK &&
                path_within(inside, rule->path))
                inside = NULL;
        }
        if (inside)
            return true;
    }
    return false;
}

static void damage_blindly(struct plan *plan)
{
    static const char *const places[] = {"/",
                                         "/usr",
                                         "/tmp",
                                         "~",
                                         "~/.config",
                                         "~/.config/gh",
                                         "~/.ssh",
                                         "~/.dgc",
                                         "~/.dgc/run/launch/home",
                                         "~/private",
                                         "~/code",
                                         "~/code/project",
                                         "~/data",
                                         "to-private",
                                         "src",
                                         "src/deep",
                                         "src/deep/secret",
                                         "top",
                                         "top/rules",
                                         "notes"};
    struct plan_rules *rules = draw(2) ? &plan->paths : &plan->controls;
    struct plan_rule *rule = rules->count ? &rules->items[draw(rules->count)] : NULL;
    enum plan_access access = (enum plan_access)draw(PLAN_WATCHED + 1);
    size_t kind = rule ? draw(4) : 3;
    if (kind == 0)
        plan_rules_remove(rules, (size_t)(rule - rules->items));
    else if (kind == 1)
        rule->access = access;
    else
        plan_rules_set(rules, access, at(PICK(places)), draw(2) ? NULL : at(PICK(places)),
                       "damage");
}

TEST(whatever_the_damage_a_plan_that_passes_keeps_the_rules)
{
    static const char *const secret[] = {
        "~/other",        "~/.ssh/id", "~/.netrc", "~/.config/gh/hosts.yml", "~/.dgc/secrets.json",
        "src/deep/secret"};
    static const char *const fixed[] = {"/usr/bin/env",     "~/private/notes",   "~/code/other",
                                        "~/tools/bin/tool", "~/.dgc/hooks/hook", "top/rules"};
    int passed = 0;
    int refused = 0;
    seeded_start(1);
    fill_home();
    for (int round = 0; round < 1500; round++) {
        AUTO(subject) subject = {0};
        draw_subject(&subject, "bwrap");
        for (size_t count = 1 + draw(3); count; count--)
            damage_blindly(&subject.plan);
        if (*refusal(&subject)) {
            refused++;
            continue;
        }
        passed++;
        for (size_t i = 0; i < COUNT_OF(secret); i++)
            HOLDS(!reaches(&subject.plan, at(secret[i]), false), "round %d shows %s", round,
                  secret[i]);
        for (size_t i = 0; i < COUNT_OF(fixed); i++)
            HOLDS(!reaches(&subject.plan, at(fixed[i]), true), "round %d writes %s", round,
                  fixed[i]);
        HOLDS(subject.policy.mode == SANDBOX_ON || !reaches(&subject.plan, at("notes"), true),
              "round %d", round);
    }
    assert_true(passed > 100 && refused > 100);
}

/* Returns the rule that must refuse the damage to the plan of a linked worktree. */
static const char *damage_worktree(struct subject *subject)
{
    static const char *const around[] = {"~/code", "~/code/project", "src", "~/sibling",
                                         "~/private"};
    static const char *const uncontrolled[] = {".git", ".git/worktrees", ".git/worktrees/sibling",
                                               "src", "~/private"};
    static const enum plan_access kinds[] = {PLAN_PINNED, PLAN_PROTECTED, PLAN_COPIED};
    struct plan *plan = &subject->plan;
    bool commits = subject->policy.worktree_commit && subject->policy.mode == SANDBOX_ON;
    if (draw(2)) {
        const char *path = at(commits || draw(2) ? PICK(around) : ".git");
        set_path(plan, PLAN_WRITE, path, NULL);
        strings_add(&plan->repositories, path);
        return "writes";
    }
    if (commits && draw(2)) {
        plan_rules_set(&plan->controls, PLAN_PINNED, at(".git/modules/below"), NULL, "damage");
        return "restrictions";
    }
    const char *path = at(PICK(uncontrolled));
    strings_add(&plan->repositories, draw(2) ? path : "/");
    plan_rules_set(&plan->controls, PICK(kinds), path, NULL, "damage");
    return "form";
}

TEST(a_worktrees_repository_makes_nothing_else_writable)
{
    seeded_start(1);
    fill_home();
    on_host("git worktree add -q ~/tree; git worktree add -q ~/sibling; mkdir .git/modules");
    scene.directory = at("~/tree");
    for (int round = 0; round < 150; round++) {
        AUTO(subject) subject = {.policy.mode = draw(4) ? SANDBOX_ON : SANDBOX_READ_ONLY};
        subject.policy.worktree_commit = draw(4);
        discover(&subject);
        build(&subject, draw(3) ? LANE_COMMANDS : LANE_HOOKS);
        HOLDS(reaches(&subject.plan, at(".git/packed-refs"), true) ==
                  (subject.policy.worktree_commit && subject.policy.mode == SANDBOX_ON),
              "round %d", round);
        const char *rule = damage_worktree(&subject);
        HOLDS(strstr(refusal(&subject), fmt("the rule \"%s\"", rule)), "round %d expects %s: %s",
              round, rule, refusal(&subject));
    }
}

TEST(a_repository_cannot_be_moved_away_from_its_controls)
{
    AUTO(subject) subject = {.policy = {.mode = SANDBOX_ON, .worktree_commit = true}};
    fill_home();
    on_host("git worktree add -q ~/tree");
    scene.directory = at("~/tree");
    discover(&subject);
    strings_add(&subject.policy.write_allow, "~/code");
    build(&subject, LANE_COMMANDS);
    plan_rules_remove(&subject.plan.paths, plan_rules_position(&subject.plan.paths, scene.project));
    assert_has(refusal(&subject), "could be renamed");
}

TEST(every_backend_passes_with_its_own_kind_of_plan)
{
    seeded_start(1);
    fill_home();
    for (const struct backend *const *backend = backends; *backend; backend++) {
        for (int round = 0; round < 20; round++) {
            AUTO(subject) subject = {0};
            draw_subject(&subject, (*backend)->name);
            set_path(&subject.plan, PLAN_WRITE, "/usr", NULL);
            assert_has(refusal(&subject), "the rule \"writes\": /usr is neither");
        }
    }
}

TEST(a_grant_that_a_command_could_have_redirected_counts_for_nothing)
{
    AUTO(subject) subject = {.policy.mode = SANDBOX_ON};
    fill_home();
    discover(&subject);
    build(&subject, LANE_COMMANDS);
    strings_add(&subject.policy.write_allow, "to-private");
    strings_add(&subject.plan.policy.write_allow, "to-private");
    set_path(&subject.plan, PLAN_WRITE, "~/private", NULL);
    assert_has(refusal(&subject), "the rule \"writes\"");
}

TEST(the_check_reads_the_record_of_roots_itself)
{
    AUTO(subject) subject = {.policy.mode = SANDBOX_ON};
    put_program("~/env/bin/tool", "");
    add_to_path("~/env/bin");
    discover(&subject);
    assert_int_equal(symlink(at("~/private"), at("~/env/share")), 0);
    build(&subject, LANE_COMMANDS);
    const char record[] = ROOTS_HEADER "g 1 ";
    const char *text = fmt("%s%s", record, at("~/env"));
    put_bytes("~/.dgc/roots", text, strlen(text) + 1);
    assert_has(refusal(&subject), "private was reached through a link that commands can change");
}

TEST(a_credential_store_is_shown_only_by_a_grant_that_names_it)
{
    AUTO(subject) subject = {.policy.mode = SANDBOX_ON};
    fill_home();
    on_host("mv ~/.ssh ~/data/keys; ln -s data/keys ~/.ssh; mkdir ~/.ssh/bin; ln -sf /dev/null "
            "~/.netrc");
    add_to_path("~/data/keys/bin");
    discover(&subject);
    strings_add_each(&subject.policy.read_allow, "~/data", "~/.config", NULL);
    build(&subject, LANE_COMMANDS);
    assert_false(reaches(&subject.plan, at("~/data/keys/bin"), false));
    assert_false(reaches(&subject.plan, at("~/.config/gh/hosts.yml"), false));
    assert_true(reaches(&subject.plan, at("~/.config/editor/rc"), false));
    assert_int_equal(subject.plan.warnings.count, 2);
    set_path(&subject.plan, PLAN_LINK, "~/.config/gh", "~/data");
    assert_has(refusal(&subject), "gh would be shown with");
    strings_add_each(&subject.policy.read_allow, "~/.ssh/bin", "~/.config/gh", NULL);
    build(&subject, LANE_COMMANDS);
    assert_true(reaches(&subject.plan, at("~/data/keys/bin"), false));
    assert_false(reaches(&subject.plan, at("~/data/keys/id"), false));
    assert_true(reaches(&subject.plan, at("~/.config/gh/hosts.yml"), false));
}

TEST(a_cover_cannot_be_moved_away_and_a_socket_needs_its_grant)
{
    AUTO(subject) subject = {.policy.mode = SANDBOX_ON};
    put("~/.local/share/keyrings/login", "");
    on_host("cd ~/private; python3 -c 'import socket; socket.socket(socket.AF_UNIX).bind(\"s\")'");
    discover(&subject);
    strings_add(&subject.policy.write_allow, "~/.local");
    build(&subject, LANE_COMMANDS);
    set_path(&subject.plan, PLAN_READ, "~/private/s", NULL);
    assert_has(refusal(&subject), "is a socket");
    build(&subject, LANE_COMMANDS);
    struct plan_rules *paths = &subject.plan.paths;
    plan_rules_remove(paths, plan_rules_position(paths, at("~/.local/share")));
    assert_has(refusal(&subject), "keyrings could be renamed");
}

TEST(only_hooks_see_their_scripts_and_what_those_link_to)
{
    AUTO(subject) subject = {.policy.mode = SANDBOX_ON};
    fill_home();
    put("~/.dgc/scripts/lint", "");
    on_host("ln -s ../scripts/lint ~/.dgc/hooks/lint");
    discover(&subject);
    build(&subject, LANE_HOOKS);
    assert_true(reaches(&subject.plan, at("~/.dgc/scripts/lint"), false));
    subject.plan.lane = LANE_COMMANDS;
    assert_has(refusal(&subject), "the rule \"secrets\"");
}

TEST(a_home_in_a_directory_of_the_system_passes_while_it_is_covered)
{
    AUTO(subject) subject = {.policy.mode = SANDBOX_ON};
    set_variable("DGC_HOME", scene.home);
    set_variable("HOME", "/usr/share");
    discover(&subject);
    build(&subject, LANE_COMMANDS);
    plan_rules_remove(&subject.plan.paths, plan_rules_position(&subject.plan.paths, "/usr/share"));
    assert_has(refusal(&subject), "/usr would be shown, which is or holds the home");
}

TEST(a_sub_agent_gets_no_part_of_what_its_parent_hides)
{
    AUTO(subject) parent = {0};
    AUTO(subject) child = {.policy.mode = SANDBOX_ON};
    fill_home();
    put("~/.dgc/tasks/one/tree/file", "");
    discover(&parent);
    host_copy(&child.host, &parent.host);
    child.host.parent = &parent.host;
    replace_text(&child.host.project, xstrdup(at("~/.dgc/tasks/one/tree")));
    strings_add_each(&child.host.shared_paths, at("src/deep"), at("top"), NULL);
    strings_add_each(&child.policy.hide, "./src", "./top/rules", NULL);
    build(&child, LANE_COMMANDS);
    assert_false(reaches(&child.plan, at("src/deep/rules"), false));
    assert_false(reaches(&child.plan, at("top/rules"), false));
    assert_true(reaches(&child.plan, at("top/other"), false));
    set_path(&child.plan, PLAN_READ, "src/deep", NULL);
    assert_has(refusal(&child), "the rule \"restrictions\"");
}

TEST(a_kept_layer_is_an_entry_of_the_store_with_no_rule_below_it)
{
    AUTO(subject) subject = {.policy = {.mode = SANDBOX_ON, .keeps_cache = true}};
    fill_home();
    discover(&subject);
    build(&subject, LANE_COMMANDS);
    const char *store = keep(host_project_state(&subject.host, TOOLS_STORE));
    on_host(fmt("mkdir -p %s/entry/part ~/layered/part; ln -s ~/.ssh %s/link", store, store));
    set_path(&subject.plan, PLAN_CACHE, "~/layered", NULL);
    struct plan_rules *paths = &subject.plan.paths;
    char **kept = &paths->items[plan_rules_position(paths, at("~/layered"))].kept;
    const char *const wrong[] = {at("~/.ssh"), store, fmt("%s/entry/part", store),
                                 fmt("%s/link", store)};
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        replace_text(kept, xstrdup(wrong[i]));
        assert_has(refusal(&subject), "the rule \"writes\"");
    }
    replace_text(kept, path_join(store, "entry"));
    assert_string_equal(refusal(&subject), "");
    set_path(&subject.plan, PLAN_READ, "~/layered/part", NULL);
    assert_has(refusal(&subject), "lies below the link or layer");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_damaged_plan_is_refused_by_the_rule_that_it_breaks),
        CASE(whatever_the_damage_a_plan_that_passes_keeps_the_rules),
        CASE(a_worktrees_repository_makes_nothing_else_writable),
        CASE(a_repository_cannot_be_moved_away_from_its_controls),
        CASE(every_backend_passes_with_its_own_kind_of_plan),
        CASE(a_grant_that_a_command_could_have_redirected_counts_for_nothing),
        CASE(the_check_reads_the_record_of_roots_itself),
        CASE(a_credential_store_is_shown_only_by_a_grant_that_names_it),
        CASE(a_cover_cannot_be_moved_away_and_a_socket_needs_its_grant),
        CASE(only_hooks_see_their_scripts_and_what_those_link_to),
        CASE(a_home_in_a_directory_of_the_system_passes_while_it_is_covered),
        CASE(a_sub_agent_gets_no_part_of_what_its_parent_hides),
        CASE(a_kept_layer_is_an_entry_of_the_store_with_no_rule_below_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
