/* What holds for all policies and plans, tried on generated ones. */
#include <stdio.h>
#include <unistd.h>

#include "base/path.h"
#include "base/text.h"
#include "sandbox/backends/backend.h"
#include "sandbox/planning/planner.h"
#include "sandbox/project.h"
#include "tests/support/seeded.h"

static const struct plan_rule *deepest_rule(const struct plan_rules *rules, const char *path)
{
    for (; !text_equal(path, "/"); path = keep(path_parent(path))) {
        for (size_t i = 0; i < rules->count; i++) {
            if (text_equal(rules->items[i].path, path))
                return &rules->items[i];
        }
    }
    return plan_rules_at(rules, "/");
}

TEST(the_deepest_rule_wins_and_of_equals_the_last)
{
    for (int round = 0; round < 100; round++) {
        AUTO(plan_rules) rules = {0};
        for (int count = 0; count < 20; count++) {
            const char *path = fmt("/%s", draw_path(true));
            const char *asked = fmt("/%s", draw_path(true));
            enum plan_access access = (enum plan_access)draw(PLAN_WATCHED + 1);
            plan_rules_set(&rules, access, path, NULL, "");
            HOLDS(plan_rules_over(&rules, path)->access == access, "%s", path);
            HOLDS(plan_rules_over(&rules, asked) == deepest_rule(&rules, asked), "%s", asked);
        }
    }
}

/* Some are refused, since they uncover the home or dgc's state, or lead there through a link. */
static const char *const grants[] = {
    "~/data",     "~/data/inner", "~/code", "~/to-data", "~/absent",  "src",        "~/../shared",
    "~/settings", "~/data/..",    "~/.dgc", "~/..",      "~/to-home", "~/.dgc/run", "to-data"};
static const char *const in_project[] = {"src", "src/deep", "src/deep/file", "file.txt",
                                         "absent/file"};

static void fill_home(void)
{
    put("~/data/inner/file", "");
    put("~/../shared/file", "");
    put("~/.dgc/run/file", "");
    put("src/deep/file", "");
    assert_int_equal(symlink(at("~/data"), at("to-data")), 0);
    assert_int_equal(symlink("data", at("~/to-data")), 0);
    assert_int_equal(symlink(".", at("~/to-home")), 0);
    /* So that a grant can lie above the state without lying above the home. */
    assert_int_equal(mkdir(at("~/settings"), 0700), 0);
    assert_int_equal(rename(at("~/.dgc"), at("~/settings/dgc")), 0);
    assert_int_equal(symlink("settings/dgc", at("~/.dgc")), 0);
}

static void change_policy(struct policy *policy)
{
    static const char *const backends[] = {NULL, "bwrap", "landlock"};
    bool *const switches[] = {&policy->network, &policy->hides_toolchains, &policy->keeps_cache,
                              &policy->worktree_commit};
    size_t kind = draw(8);
    if (kind == 0)
        replace_text(&policy->backend, xstrdup(PICK(backends)));
    else if (kind == 1)
        strings_add(&policy->network_allow, "example.test");
    else if (kind == 2)
        *PICK(switches) ^= true;
    else if (kind <= 4)
        strings_add(kind == 3 ? &policy->protect : &policy->hide, PICK(in_project));
    else
        strings_add(kind == 5 ? &policy->read_allow : &policy->write_allow, PICK(grants));
}

static const char *describe(const struct policy *policy)
{
    return fmt("%s on %s, read [%s], write [%s], protect [%s], hide [%s]",
               sandbox_mode_name(policy->mode), policy->backend ? policy->backend : "auto",
               keep(strings_join(&policy->read_allow, " ")),
               keep(strings_join(&policy->write_allow, " ")),
               keep(strings_join(&policy->protect, " ")), keep(strings_join(&policy->hide, " ")));
}

static bool has_access(const struct plan *plan, const char *path, enum plan_access access)
{
    const struct plan_rule *rule = plan_verdict(plan, path);
    return rule && rule->access == access;
}

static void check_plan(const struct plan *plan)
{
    const struct policy *policy = &plan->policy;
    const char *example = describe(policy);
    HOLDS(!plan_shows(plan, scene.home) && !plan_shows(plan, at("~/private/notes")), "%s", example);
    HOLDS(!plan_shows(plan, fmt("%s/config.json", plan->host->state)), "%s", example);
    HOLDS(!has_access(plan, at(".git/config"), PLAN_WRITE), "%s", example);
    for (size_t i = 0; i < plan->paths.count; i++) {
        const struct plan_rule *rule = &plan->paths.items[i];
        HOLDS(policy->mode != SANDBOX_READ_ONLY || rule->access != PLAN_WRITE, "%s", example);
        HOLDS(!path_within(rule->path, plan->host->state) || !plan_shows(plan, rule->path), "%s",
              example);
        HOLDS(plan_rules_over(&plan->paths, fmt("%s/x", rule->path)) == rule ||
                  text_equal(rule->path, "/"),
              "%s", example);
    }
    for (size_t i = 0; i < policy->protect.count; i++)
        HOLDS(!has_access(plan, at(policy->protect.items[i]), PLAN_WRITE), "%s", example);
    for (size_t i = 0; i < policy->hide.count; i++) {
        const char *path = at(policy->hide.items[i]);
        HOLDS(!exists(path) || has_access(plan, path, PLAN_MASKED), "%s", example);
    }
}

TEST(no_policy_shows_the_home_or_the_state_or_writes_when_read_only)
{
    AUTO(host) host = {0};
    fill_home();
    assert_true(host_discover(&host, scene.environment.items, scene.project, NULL));
    int built = 0;
    for (int round = 0; round < 200; round++) {
        AUTO(policy) policy = {.mode = draw(2) ? SANDBOX_ON : SANDBOX_READ_ONLY};
        AUTO(plan) plan = {0};
        AUTO(error) error = {0};
        for (size_t changes = draw(8); changes; changes--)
            change_policy(&policy);
        if (backend_plan(&plan, &host, &policy, draw(2) ? LANE_COMMANDS : LANE_HOOKS,
                         fmt("%s/run/launch", host.state), &error)) {
            check_plan(&plan);
            built++;
        } else {
            HOLDS(strstr(error.message, "cannot hold"), "%s: %s", describe(&policy), error.message);
        }
    }
    assert_true(built > 50);
}

static void check_covering(const struct policy *policies, size_t count)
{
    for (size_t triple = 0; triple < count * count * count; triple++) {
        const struct policy *first = &policies[triple % count];
        const struct policy *second = &policies[triple / count % count];
        const struct policy *third = &policies[triple / count / count];
        HOLDS(!policy_covers(first, second) || !policy_covers(second, third) ||
                  policy_covers(first, third),
              "%s; %s; %s", describe(first), describe(second), describe(third));
    }
}

/* Each is a small change to an earlier one, since strangers hardly ever cover each other. */
TEST(covering_is_a_preorder)
{
    const size_t size = 10;
    for (int round = 0; round < 200; round++) {
        AUTO_FREE struct policy *family = xcalloc(size, sizeof(*family));
        family[0].mode = SANDBOX_ON;
        for (size_t i = 1; i < size; i++) {
            policy_copy(&family[i], &family[draw(i)]);
            change_policy(&family[i]);
            if (!draw(4))
                family[i].mode = (enum sandbox_mode)draw(SANDBOX_READ_ONLY + 1);
            HOLDS(policy_covers(&family[i], &family[i]), "%s", describe(&family[i]));
        }
        check_covering(family, size);
        for (size_t i = 0; i < size; i++)
            policy_release(&family[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROPERTY(the_deepest_rule_wins_and_of_equals_the_last),
        PROPERTY(no_policy_shows_the_home_or_the_state_or_writes_when_read_only),
        PROPERTY(covering_is_a_preorder),
    };
    /* One scene serves all, since making one takes longer than most of these. */
    return cmocka_run_group_tests(tests, scene_open, scene_close);
}
