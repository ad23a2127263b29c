/* The man page, the completions and the manual, as `make install` laid them out. */
#include "base/path.h"
#include "tests/support/process.h"

/* A filter that leaves only the options, as they are typed. */
#define OPTIONS "tr -cs 'a-z-' '\\n' | grep -xE -e '--[a-z][a-z-]*|-[a-z]'"

static const char *installed(const char *place)
{
    const char *share = fmt("%s/../share", keep(path_parent(dgc_path())));
    if (!exists(share))
        skip_because("this dgc is not an installed one");
    return fmt("cat '%s/%s'", share, place);
}

/* What `filter` finds in the output of `source`, sorted, and never nothing. */
static const char *names(const char *source, const char *filter)
{
    return on_host(fmt("%s | %s | tr ' ' '\\n' | sort -u | grep .", source, filter));
}

static void check_names(const char *place, const char *subcommands, const char *options)
{
    const char *help = fmt("'%s' --help", dgc_path());
    assert_string_equal(names(installed(place), subcommands),
                        names(help, "sed -n 's/^  dgc \\([a-z][a-z]*\\) .*/\\1/p'"));
    assert_string_equal(names(installed(place), fmt("%s | " OPTIONS, options)),
                        names(help, "grep '^  -' | cut -c-35 | " OPTIONS));
}

TEST(the_man_page_has_what_help_has)
{
    check_names("man/man1/dgc.1", "sed -n '/^.SH COMMANDS/,/^.SH OPT/s/^[.]B //p'",
                "sed -n '/^[.]TP/{n;s/\\\\f.//g;s/\\\\-/-/g;p;}'");
}

TEST(bash_completes_what_help_has)
{
    check_names("bash-completion/completions/dgc", "sed -n 's/.*choices=\"\\([a-z ]*\\).*/\\1/p'",
                "sed -n '/^_dgc_options/,/^}/p'");
}

TEST(zsh_completes_what_help_has)
{
    check_names(
        "zsh/site-functions/_dgc", "sed -n 's/^ *\\([a-z]*\\)\\\\:.*/\\1/p'",
        "sed -n 's/([^)]*)//g; s/\\([^$ ][a-z=}\"'\\'']\\)\\[[a-z].*/\\1/p' | grep -v '[$]'");
}

TEST(fish_completes_what_help_has)
{
    check_names("fish/vendor_completions.d/dgc.fish", "sed -n 's/.*first -a \\([a-z]*\\).*/\\1/p'",
                "grep ^complete | grep -oE -e ' -[sl] [a-z-]+' | sed 's/ -s /-/; s/ -l /--/'");
}

TEST(every_page_that_the_readme_names_is_installed)
{
    const char *pages = names(installed("doc/dgc/README.md"), "grep -oE 'docs/[a-z-]+[.][a-z]+'");
    while (*pages) {
        int length = (int)strcspn(pages, "\n");
        on_host(fmt("%s >/dev/null", installed(fmt("doc/dgc/%.*s", length, pages))));
        pages += length + 1;
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(the_man_page_has_what_help_has),
        CASE(bash_completes_what_help_has),
        CASE(zsh_completes_what_help_has),
        CASE(fish_completes_what_help_has),
        CASE(every_page_that_the_readme_names_is_installed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
