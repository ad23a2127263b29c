#include "sandbox/boundary/cache_trim.h"

#include <poll.h>
#include <unistd.h>

#include "sandbox/boundary/cache_lock.h"
#include "sandbox/project_record.h"
#include "tests/support/process.h"

#define ALL_IS_OLD (time(NULL) + 10)

static struct host host_of_scene(void)
{
    return (struct host){.state = (char *)at("~/.dgc"), .project = (char *)scene.project};
}

/* Runs the script in the cache, as a launch would have. */
static const char *in_cache(const char *script)
{
    const struct host host = host_of_scene();
    const char *cache = keep(host_project_state(&host, "cache"));
    AUTO_CLOSE int record = project_record_hold(&host);
    AUTO_CLOSE int lock = cache_lock_share(&host);
    assert_true(record >= 0 && lock >= 0);
    return on_host(fmt("mkdir -p %s && cd %s && %s", cache, cache, script));
}

static const char *trim(size_t mebibytes, time_t safe_since)
{
    const struct host host = host_of_scene();
    AUTO(strings) report = {0};
    return cache_trim(&host, mebibytes * MIB, safe_since, &report)
               ? keep(strings_join(&report, "\n"))
               : "(unfinished)";
}

/* Returns a time that all changes so far lie before, and all later ones after. */
static time_t next_second(void)
{
    time_t start = time(NULL);
    while (time(NULL) == start)
        poll(NULL, 0, 10);
    return start + 1;
}

TEST(the_oldest_go_whole_until_it_fits_and_no_link_is_followed)
{
    on_host("mkdir ~/outside; truncate -s 9M ~/outside/file");
    in_cache("for name in c a b; do mkdir $name; truncate -s 2M $name/file; ln $name/file "
             "$name/same; ln -s ~/outside $name/link; chmod 500 $name; sleep 0.02; done; ln -s "
             "~/outside link");
    assert_string_equal(trim(7, ALL_IS_OLD), "");
    assert_has(trim(3, ALL_IS_OLD), "went: c, a.");
    assert_string_equal(in_cache("ls; ls .. | wc -l"), "b\nlink\n1\n");
    assert_has(trim(0, ALL_IS_OLD), "went: b, link.");
    assert_true(exists("~/outside/file"));
}

TEST(what_is_new_stays_and_only_a_folder_that_is_too_large_is_thinned)
{
    on_host("mkdir ~/aside; echo mine > ~/aside/file");
    in_cache("mkdir linter big; echo > linter/db; truncate -s 4M big/old; ln -s ~/aside big/link");
    on_host("mkdir ~/moved; echo mine > ~/moved/file");
    time_t safe_since = next_second();
    in_cache("echo > linter/patch; truncate -s 2M big/new; mv ~/moved big/");
    assert_has(trim(3, safe_since), "big was over 3.0 MiB, so its old files went");
    assert_string_equal(in_cache("echo */* big/moved/*"),
                        "big/moved big/new linter/db linter/patch big/moved/file\n");
    assert_true(exists("~/aside/file"));
    assert_has(trim(1, safe_since), "/big, which you can delete");
    in_cache("test -e big/new");
}

TEST(a_launch_keeps_a_trim_off_and_ends_one_that_has_begun)
{
    const struct host host = host_of_scene();
    in_cache("truncate -s 2M file");
    int launch = cache_lock_share(&host);
    assert_string_equal(trim(1, ALL_IS_OLD), "(unfinished)");
    close(launch);
    AUTO_CLOSE int lock = cache_lock_open(&host);
    AUTO(buffer) visit = {0};
    for (int step = 0; step < 2; step++) {
        assert_true(cache_lock_enter(lock, &visit));
        cache_lock_leave(lock);
    }
    in_cache("test -e file");
    assert_false(cache_lock_enter(lock, &visit));
    assert_has(trim(1, ALL_IS_OLD), "went: file.");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(the_oldest_go_whole_until_it_fits_and_no_link_is_followed),
        CASE(what_is_new_stays_and_only_a_folder_that_is_too_large_is_thinned),
        CASE(a_launch_keeps_a_trim_off_and_ends_one_that_has_begun),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
