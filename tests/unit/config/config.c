#include "config/config.h"
#include "base/sha256.h"
#include "base/variables.h"
#include "config/personal.h"
#include "tests/support/model.h"

#define CONFIG "~/.dgc/config.json"

static const char *load_with(struct config_flags flags)
{
    AUTO(config) config = {0};
    AUTO(error) error = {0};
    AUTO(strings) environment = {0};
    strings_extend(&environment, &scene.environment);
    flags.needs_key = true;
    if (!config_load(&config, environment.items, scene.directory, &flags, &error))
        return fmt("error: %s", error.message);
    const struct settings *settings = &config.settings;
    return fmt(
        "sandbox=%s network=%d env=%s mode=%s key=%s hooks=%zu allow=%zu deny=%zu notices=%s",
        sandbox_mode_name(settings->policy.mode), settings->policy.network,
        keep(strings_join(&settings->policy.env_allow, "+")), permission_mode_name(settings->mode),
        keep(xstrdup(settings->api_key)), settings->hooks.count,
        settings->rules.lists[VERDICT_ALLOW].count, settings->rules.lists[VERDICT_DENY].count,
        keep(strings_join(&config.notices, " ")));
}

static const char *load(void)
{
    return load_with((struct config_flags){0});
}

static const char *load_text(const char *text)
{
    put(CONFIG, js("%s", text));
    return load();
}

TEST(a_file_as_people_save_it_reads_like_a_clean_one)
{
    const char *clean = load_text("{'sandbox': true, 'sandbox_read_only': true, 'sandbox_network': "
                                  "true, 'sandbox_env_allow': ['A', 'B'], 'api_key': 'a//b/*c,]'}");
    assert_has(clean, "sandbox=read-only network=1 env=A+B mode=default key=a//b/*c,] ");
    assert_string_equal(
        load_text("// top\r\n{'sandbox': 'On', /* a\r\n b */ 'sandbox_read_only': 'yes', # "
                  "c\r\n\u00A0'sandbox_network': 1,\r\n"
                  "'sandbox_env_allow': ' A, B,', 'api_key': 'a//b/*c,]', 'x': [1,/**/],\r\n}"),
        clean);
    static const char *const recodings[] = {"{ printf '\\357\\273\\277'; cat; }", "iconv -t UTF-16",
                                            "iconv -t UTF-16BE"};
    on_host("cp " CONFIG " plain");
    for (size_t i = 0; i < COUNT_OF(recodings); i++) {
        on_host(fmt("%s < plain > " CONFIG, recodings[i]));
        assert_string_equal(load(), clean);
    }
}

#define SAMPLE(bytes)                                                                              \
    {                                                                                              \
        bytes, sizeof(bytes) - 1                                                                   \
    }

TEST(files_in_every_encoding_that_was_ever_read_still_load)
{
    static const struct {
        const char *bytes;
        size_t length;
    } samples[] = {
        SAMPLE("{\"api_key\": \"cl\xE9\"}"),
        SAMPLE("{\n\xA0\xA0\"api_key\": \"cl\xE9\" // \x93"
               "cp1252\x94\n}"),
        SAMPLE("// \x95\x5C\x8E\xA6 in Shift-JIS\n{\"api_key\": \"cl\\u00e9\"}"),
        SAMPLE("\xEF\xBB\xBF{\"api_key\": \"cl\xC3\xA9\"} # a stray \xFF"),
    };
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        put_bytes(CONFIG, samples[i].bytes, samples[i].length);
        assert_has(load(), "key=clé ");
    }
    static const char *const wide[] = {"UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"};
    for (size_t i = 0; i < 2 * COUNT_OF(wide); i++) {
        put("plain", fmt("%s{\"api_key\": \"clé😀\"}", i % 2 ? "\uFEFF" : ""));
        on_host(fmt("iconv -f UTF-8 -t %s plain > " CONFIG, wide[i / 2]));
        assert_has(load(), "key=clé😀 ");
    }
}

TEST(a_fault_names_the_file_the_place_and_the_cause)
{
    static const char *const faults[][2] = {
        {"{\n'a': 1\n'b': 2}", "line 3"},
        {"{'sandbox': true,\n/* x\n*/ 'sandbox': false}",
         "line 3, column 12: duplicate object key near '\"sandbox\"'"},
        {"{\n/* open", "line 2: this comment is never closed"},
        {"{'a': [,]}", "line 1"},
        {"", "the file is empty"},
        {"[]", "must be an object"},
        {"{'sandbox': 'maybe'}",
         "\"sandbox\": it must be true, false or \"read-only\", not \"maybe\""},
        {"{'sandbox': null}", "\"sandbox\": it must be"},
        {"{'sandbox_network': []}", "\"sandbox_network\": it must be true or false"},
        {"{'sandbox_env_allow': ['AWS_*']}", "whole variable names"},
        {"{'sandbox_hide': '.env, .npmrc'}", "a list of strings"},
        {"{'sandbox_netwrok': true}", "did you mean \"sandbox_network\""},
        {"{'sandboxReadOnly': true}", "did you mean \"sandbox_read_only\""},
        {"{'sandox': true}", "did you mean \"sandbox\""},
        {"{'sandbox_backend': 'brap'}", "\"sandbox_backend\""},
        {"{'bash_timeout': -1}", "\"bash_timeout\": it must be a number"},
        {"{'base_url': 'localhost:1'}", "must be a URL"},
        {"{'permissions': {'deny': ['Bash(rm']}}", "is not a rule"},
        {"{'permissions': {'Deny': []}}", "did you mean \"deny\""},
        {"{'hooks': {'PreTooluse': []}}", "did you mean \"PreToolUse\""},
        {"{'hooks': {'Stop': [{'cmd': 'x'}]}}", "Stop, entry 1"},
        {"{'hooks': {'Stop': [{'matcher': '(', 'hooks': []}]}}", "regular expression"},
        {"{'sandbox_protect': ['*.pem']}", "not patterns"},
        {"{'Mode': 'plan'}", "did you mean \"mode\""},
        {"{'deny': []}", "belongs inside"},
        {"{'permissions': {'deny': ['Bash(rm\u00A0*)']}}", "no-break space"},
        {"{'hooks': {'Stop': [{'hooks': [{'command': 'x', 'args': 'y'}]}]}}", "must be a list"},
        {"{'config_version': 2}", "Upgrade dgc"},
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        const char *result = load_text(faults[i][0]);
        assert_has(result, fmt("error: %s", at(CONFIG)));
        assert_has(result, faults[i][1]);
    }
    assert_lacks(load_text("{'a': 1 'sk-0123456789abc'}"), "sk-0");
}

TEST(what_a_hook_cannot_do_is_named_once_and_the_others_stay)
{
    static const char *const cases[][2] = {
        {"{'type': 'prompt'}, {'type': 'prompt'}, {'command': 'x'}", "is \"prompt\" never runs"},
        {"{'command': 'y', 'shell': 'powershell'}, {'command': 'x'}", "\"powershell\" never runs"},
        {"{'command': 'x', 'timeout': 120000}", "counts seconds, and is cut"},
        {"{'command': 'x', 'once': true}", "\"once\" has no effect"},
        {"{'command': 'x', 'onFailure': 'deny'}", "is taken as \"block\""},
        {"{'command': 'x', 'async': 'yes'}", "is taken as false"},
        {"{'command': 'x', 'async': true, 'onFailure': 'block'}", "an async hook cannot block"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *result =
            load_text(fmt("{'hooks': {'PreToolUse': [{'hooks': [%s]}]}}", cases[i][0]));
        assert_has(result, "hooks=1 ");
        assert_has(result, cases[i][1]);
        assert_lacks(strstr(result, cases[i][1]) + 1, cases[i][1]);
    }
    assert_has(load_text("{'hooks': {'PreToolUse': [{'matcher': 'Bash(git *)', 'hooks': []}]}}"),
               "Put a rule in");
    assert_has(load_text("{'hooks': {'PreToolUse': [{'matcher': 'Edit(*.ts)', 'hooks': []}]}}"),
               "Put a rule in");
    assert_lacks(load_text("{'hooks': {'PreToolUse': [{'matcher': 'Web(?:A|B)', 'hooks': []}]}}"),
                 "matcher");
    assert_has(load_text("{'hooks': {'SessionStart': [{'matcher': 'clear', 'hooks': []}]}}"),
               "\"clear\" never matches");
}

static const char *load_stop_hooks(const char *entry, size_t count)
{
    AUTO(strings) entries = {0};
    while (entries.count < count)
        strings_add(&entries, entry);
    return load_text(fmt("{'hooks': {'Stop': [%s]}}", keep(strings_join(&entries, ", "))));
}

TEST(an_event_takes_more_nested_hooks_than_flat_ones)
{
    assert_has(load_stop_hooks("{'command': 'x'}", 32), "hooks=32 ");
    assert_has(load_stop_hooks("{'command': 'x'}", 33), "limit of 32 hooks");
    assert_has(load_stop_hooks("{'hooks': [{'command': 'x'}]}", 256), "hooks=256 ");
    assert_has(load_stop_hooks("{'hooks': [{'command': 'x'}]}", 257), "limit of 256 hooks");
}

TEST(what_can_have_no_effect_is_announced)
{
    assert_has(load_text("{'permissions': {'deny': ['Shell(rm *)']}}"), "no tool is called Shell");
    assert_has(load_text("{'hooks': {'Setup': []}}"), "hooks.Setup never runs");
    assert_has(load_text("{'hooks': {'PreToolUse': [{'matcher': 'edit', 'command': 'x'}]}}"),
               "never matches");
    assert_has(load_text("// caf\xE9\n{'api_key': 'é'}"), "key=é ");
    assert_has(in_shell("/permissions deny rm\n"), "write Bash(rm *)");
    put(".dgc/permissions.json", js("{'permissions': {'deny': ['Read'], 'other': 1}}"));
    assert_has(load(), "deny=1 notices=permissions.other has no effect");
    assert_has(in_shell("/permissions remove Read\n"), "for this launch only");
}

TEST(size_and_depth_are_limited)
{
    assert_has(load_text(fmt("{}%*s", 4 << 20, "")), "limit of 4 MiB");
    const char *open = on_host("printf '[%.0s' $(seq 63)");
    const char *close = on_host("printf ']%.0s' $(seq 63)");
    assert_has(load_text(fmt("{'a': %s%s}", open, close)), "sandbox=on");
    assert_has(load_text(fmt("{'a': [%s%s]}", open, close)), "limit of 64 levels");
}

TEST(a_broken_file_stops_every_command_and_is_left_alone)
{
    put(CONFIG, "{broken");
    assert_int_equal(dgc("/sandbox off\n!touch ran\n", NO_ARGS).status, 2);
    assert_int_equal(dgc("", ARGS("run", "touch", "ran")).status, 125);
    assert_int_equal(dgc("", ARGS("doctor")).status, 2);
    assert_false(exists("ran"));
    assert_string_equal(get(CONFIG), "{broken");

    configure("");
    struct process *shell = start(dgc_argv(NO_ARGS));
    type(shell, "/mode\n");
    expect(shell, "Mode:");
    put(CONFIG, "{broken");
    type(shell, "/sandbox off\n");
    assert_has(finish(shell).all, "not saved");
    assert_string_equal(get(CONFIG), "{broken");
}

TEST(saving_keeps_unknown_keys_the_link_and_a_copy_of_the_comments)
{
    const char *original =
        js("// mine\n{'theme': {'x': [0.85, 0.30000000000000004]}, 'sandbox_network': 'on'}");
    on_host(fmt("ln -sf %s " CONFIG, put("~/dotfiles/dgc.json", original)));
    put(CONFIG ".bak", "older");
    assert_has(in_shell("/sandbox off\n"), "config.json.bak2");
    assert_true(S_ISLNK(file_mode(at(CONFIG))));
    assert_int_equal(file_mode(at("~/dotfiles/dgc.json")) & 0777, 0600);
    assert_has(get(CONFIG), "0.30000000000000004");
    assert_has(load(), "sandbox=off network=1");
    assert_string_equal(get(CONFIG ".bak"), "older");
    assert_string_equal(get(CONFIG ".bak2"), original);
}

TEST(processes_that_save_at_once_lose_nothing)
{
    on_host(fmt(
        "for n in $(seq 12); do echo \"/permissions deny Read($n)\" | %s >/dev/null & done; wait",
        dgc_path()));
    assert_has(load(), "deny=12");
}

TEST(the_original_dgcs_files_load_and_a_key_stays_with_its_endpoint)
{
    put(CONFIG, js("{'base_url': 'https://Api.example.org/v1/', 'temperature': '', 'thinking': "
                   "'off', 'sandbox': false, 'subagent_model': '',"
                   "'mcp_servers': {}, 'hooks': {}, 'permissions': {'allow': "
                   "['WebFetch(domain:a)'], 'ask': [], 'deny': []}}"));
    const char *endpoint = "https://api.example.org/v1";
    const char *bound = js("{'api_key': 'stored', 'provider_identity': {'api_key': '%s'}}",
                           keep(sha256_hex(endpoint, strlen(endpoint))));
    AUTO_JSON json_t *elsewhere = json_pack("{ss}", "base_url", "https://other.example.org/v1");
    const char *const files[] = {bound, js("{'api_key': 'stored'}")};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        put("~/.dgc/secrets.json", files[i]);
        assert_string_equal(
            load(),
            "sandbox=off network=0 env= mode=default key=stored hooks=0 allow=1 deny=0 notices=");
        assert_has(load_with((struct config_flags){.settings = elsewhere}), "key=(null)");
    }
    set_variable("DGC_API_KEY_FILE", put("~/key", "from-file\n"));
    assert_has(load(), "key=from-file ");
    assert_false(exists("~/key"));
}

TEST(a_project_tightens_at_once_and_loosens_only_while_trusted)
{
    configure("'sandbox': false, 'sandbox_network': true, 'mode': 'acceptEdits'");
    put(".dgc/config.json",
        js("{'sandbox_read_only': true, 'sandbox_network': false, 'mode': 'plan'}"));
    put(".dgc/permissions.json", js("{'deny': ['Bash(rm *)']}"));
    assert_string_equal(
        load(),
        "sandbox=read-only network=0 env= mode=plan key=(null) hooks=0 allow=0 deny=1 notices=");

    /* The first settings would otherwise stay in force. */
    on_host("rm ~/.dgc/restrictions.json");
    configure("");
    put(".dgc/config.json",
        js("{'sandbox': false, 'sandbox_network': true, 'mode': 'auto', 'sandbox_env_allow': "
           "['A'], 'hooks': {'Stop': [{'command': 'x'}]}}"));
    put(".dgc/permissions.json", js("{'allow': ['Bash'], 'deny': ['Read']}"));
    put(".dgc/hooks/script", "one");
    const char *waiting =
        "sandbox=on network=0 env= mode=default key=(null) hooks=0 allow=0 deny=1";
    const char *trusted = "sandbox=off network=1 env=A mode=auto key=(null) hooks=1 allow=1 deny=1";
    assert_has(load(), waiting);
    assert_has(load(), "is not trusted");
    assert_has(load_with((struct config_flags){.trust = true}), trusted);
    assert_has(load(), trusted);
    put(".dgc/hooks/script", "two");
    assert_has(load(), waiting);
    assert_has(in_shell("/trust\n"), "\"sandbox_env_allow\"");
    assert_has(load(), waiting);
    assert_has(in_shell("/trust yes\n/mode\n"), "Mode: auto");
    assert_has(load(), trusted);
    on_host("cp -a . ../copy");
    scene.directory = at("../copy");
    assert_has(load(), waiting);
}

TEST(a_removed_rule_of_an_option_stays_away_when_the_project_is_trusted)
{
    put(".dgc/config.json", js("{'permissions': {'allow': ['Bash(ls)']}}"));
    AUTO_JSON json_t *options = json_pack("{s{s[s]}}", "permissions", "allow", "Bash(rm *)");
    AUTO(config) config = {0};
    AUTO(strings) environment = {0};
    strings_extend(&environment, &scene.environment);
    assert_true(config_load(&config, environment.items, scene.directory,
                            &(struct config_flags){.settings = options}, NULL));
    assert_true(config_remove_rule(&config, "Bash(rm *)", NULL));
    assert_true(config_trust_project(&config, NULL));
    assert_string_equal(keep(strings_join(&config.settings.rules.lists[VERDICT_ALLOW], " ")),
                        "Bash(ls)");
}

TEST(settings_for_one_project_stay_outside_it_and_can_be_removed)
{
    AUTO(config) config = {0};
    AUTO(strings) environment = {0};
    strings_extend(&environment, &scene.environment);
    assert_true(
        config_load(&config, environment.items, scene.directory, &(struct config_flags){0}, NULL));
    assert_true(config_add_project_rule(&config, VERDICT_ALLOW, "Bash(make *)", NULL));
    assert_true(config_add_project_item(&config, "sandbox_env_allow", "CI", NULL));
    assert_has(load(), "env=CI mode=default key=(null) hooks=0 allow=1");
    const char *file = fmt("%s/config.json", keep(personal_directory(&config.host)));
    assert_has(get(file), "\"config_version\": 1");
    assert_has(dgc("/permissions\n", ARGS("--sandbox", "on")).out,
               "allow Bash(make *) (in this project)");
    assert_has(dgc("/sandbox revoke\n", ARGS("--sandbox", "on")).out, "env CI (in this project)");

    on_host("mkdir -p ../other/.git");
    scene.directory = at("../other");
    assert_has(load(), "env= mode=default key=(null) hooks=0 allow=0");
    scene.directory = scene.project;

    assert_true(config_remove_rule(&config, "Bash(make *)", NULL));
    assert_true(config_remove_item(&config, "sandbox_env_allow", "CI", NULL));
    assert_int_equal(config.notices.count, 0);
    assert_has(load(), "env= mode=default key=(null) hooks=0 allow=0");
    put(file, js("{'config_version': 2}"));
    assert_has(load(), "Upgrade dgc");
    put(file, js("{'base_url': 'http://127.0.0.1:1/v1'}"));
    assert_has(load(), "\"base_url\" cannot be set here");
}

TEST(a_bad_command_line_is_a_usage_error)
{
    assert_int_equal(dgc("", ARGS("--sandbox", "maybe")).status, 2);
    assert_int_equal(dgc("", ARGS("--mode")).status, 2);
    assert_int_equal(dgc("", ARGS("--sand=on")).status, 2);
    assert_int_equal(dgc("", ARGS("-p", "")).status, 2);
    assert_int_equal(dgc("", ARGS("run")).status, 125);
    assert_has(dgc("", ARGS("run", "--sandbox", "off", "true")).err, "always confines");
    assert_has(dgc("", ARGS("--help")).out, "--network on|off");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_file_as_people_save_it_reads_like_a_clean_one),
        CASE(files_in_every_encoding_that_was_ever_read_still_load),
        CASE(a_fault_names_the_file_the_place_and_the_cause),
        CASE(what_a_hook_cannot_do_is_named_once_and_the_others_stay),
        CASE(an_event_takes_more_nested_hooks_than_flat_ones),
        CASE(what_can_have_no_effect_is_announced),
        CASE(size_and_depth_are_limited),
        CASE(a_broken_file_stops_every_command_and_is_left_alone),
        CASE(saving_keeps_unknown_keys_the_link_and_a_copy_of_the_comments),
        CASE(processes_that_save_at_once_lose_nothing),
        CASE(the_original_dgcs_files_load_and_a_key_stays_with_its_endpoint),
        CASE(a_project_tightens_at_once_and_loosens_only_while_trusted),
        CASE(a_removed_rule_of_an_option_stays_away_when_the_project_is_trusted),
        CASE(settings_for_one_project_stay_outside_it_and_can_be_removed),
        CASE(a_bad_command_line_is_a_usage_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
