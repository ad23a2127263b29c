/* The gate's verdicts. No command here is run. In each, @ stands for a folder outside the fence. */
#include <stdio.h>

#include "base/buffer.h"
#include "base/loop.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/backends/gate/scan.h"
#include "sandbox/backends/gate/words.h"
#include "tests/support/process.h"

static const char *const verdict_names[] = {"allow", "ask", "deny"};

static const char *refuse(const void *data, const char *path, enum gate_reach reach)
{
    const bool *is_read_only = data;
    AUTO_FREE char *temporary = path_join(scene.root, "tmp");
    AUTO_FREE char *config = path_join(scene.project, ".git/config");
    if (path_within(path, temporary))
        return NULL;
    if (!path_within(path, scene.project))
        return "outside the project";
    if (*is_read_only)
        return "in a read-only project";
    return (reach != GATE_PATH_ALONE ? path_within(config, path) : text_equal(config, path))
               ? "protected"
               : NULL;
}

static int populate(void **state)
{
    if (scene_open(state) != 0)
        return -1;
    put("a", "a");
    put("sub/deep/b", "b");
    put("~/outside/file", "file");
    put("~/outside/dir/c", "c");
    on_host("mkdir ../../../tmp; ln -s ~/outside door; ln -s ~/outside/file alias.lnk; "
            "ln -s ../../../outside/dir sub/hatch; ln -s sub/deep shortcut; ln -s loop loop; "
            "ln -s \"$PWD\" ~/outside/back");
    return 0;
}

static struct gate_fence fence_of(const bool *is_read_only)
{
    return (struct gate_fence){scene.project, scene.home, &scene.environment, refuse, is_read_only};
}

/* "verdict: reason". %T stands for the temporary folder. */
static const char *judge(const char *command, bool is_read_only)
{
    const struct gate_fence fence = fence_of(&is_read_only);
    AUTO(gate_finding) finding = {0};
    const char *script = keep(text_replaced(command, "@", at("~/outside")));
    script = keep(text_replaced(script, "%T", fmt("%s/tmp", scene.root)));
    gate_scan_argv(&fence, (char *const *)ARGS("bash", "-c", "--", script), &finding);
    assert_true((finding.verdict == GATE_ALLOW) == !finding.reason);
    return fmt("%s: %s", verdict_names[finding.verdict], finding.reason ? finding.reason : "");
}

static void expect_under(bool is_read_only, enum gate_verdict verdict, const char *const *commands)
{
    size_t wrong = 0;
    for (; *commands; commands++) {
        const char *got = judge(*commands, is_read_only);
        if (!text_after(got, verdict_names[verdict])) {
            fprintf(stderr, "%s\n    should %s, but got %s\n", *commands, verdict_names[verdict],
                    got);
            wrong++;
        }
    }
    assert_int_equal(wrong, 0);
}

#define ALLOWS(...) expect_under(false, GATE_ALLOW, ARGS(__VA_ARGS__))
#define ASKS(...) expect_under(false, GATE_ASK, ARGS(__VA_ARGS__))
#define DENIES(...) expect_under(false, GATE_DENY, ARGS(__VA_ARGS__))

TEST(ordinary_work_is_allowed)
{
    ALLOWS("", "make", "make -j4 test 2>&1 | tail", "ls $HOME", "echo $(date) > out", "git status",
           "python3 script.py", "python3 -m pytest -c x", "cat @/file", "grep -r x @ > found",
           "for f in *.c; do wc -l \"$f\"; done", "while read -r l; do echo $l; done < a",
           "if [ -f a ]; then rm a; else touch a; fi", "[[ $a > @/x && -n $b ]] && echo",
           "case $x in a|b) echo;; (c) ls;; *) touch y;; esac", "echo $((1 << 2))\nls",
           "(( a > 3 )) || echo", "for ((i = 0; i < 3; i++)); do echo $i; done", "x=(rm @/x); ls",
           "echo ${x:-a b} ${#x} \"${y%%.*}\"", "f() { echo \"$1\"; }; f a", "echo 'rm @/x'",
           "ls # > @/x", "diff <(ls) <(ls @)", "ls > >(tee log)", "cat <<E > out\n$HOME\nrm @/x\nE",
           "cat <<E > out\na \\\nb\nc\nE", "git commit -m \"$(cat <<'E'\nit's (done)\nE\n)\"",
           "printf $'a\\n'", "\"$HOME/bin/tool\" x", "cd \"$d\" && make", "command -v rm",
           "ls | xargs grep x", "awk '$1 > 2 {print $1}' a", "sed -n '/we/p;s/w/e/g' @/file",
           "trap 'rm -f x' EXIT", "bash script.sh", "bash --version", "echo {1..99999}",
           "for t in *.py; do python3 $t; done", "npm install", "x=$(mktemp)");
}

TEST(redirections)
{
    DENIES("echo > @/x", "echo >> @/x", "echo 2>@/x", "echo &> @/x", "echo &>> @/x", "echo >| @/x",
           "cat <> @/x", "> @/x", "echo >& @/x", "exec 3> @/x", "echo > ../x", "echo > ~/x",
           "{ ls; } > @/x", "(ls) > @/x", "for i in 1; do ls; done > @/x", "echo > '@'/\"x\"",
           "cat <<E > @/x\nE", "echo $(ls > @/x)", "echo `ls > @/x`", "echo \"${x:-$(ls > @/x)}\"",
           "cat <<E\n$(rm @/x)\nE", "cat <(rm @/x)", "echo $(( $(rm @/x) ))", "echo > .git/config",
           "echo $((1 << 2))\nrm @/x\n2", "echo ${x:-a #}; rm @/x", "((rm @/x) )",
           "echo > /dev/sda", "cp a @/x > >(cat)", "[[ $(rm @/x) ]]");
    ALLOWS("echo > x", "echo > %T/x", "ls >/dev/null 2>&1", "echo >/dev/stderr",
           "echo >/dev/stdout", "echo >/dev/tty", "echo >/dev/fd/3", "echo >&2", "ls 2>&-",
           "cat < @/file", "echo > '~'/x", "echo > \\~", "echo > '$x'", "echo > sub/../x",
           "tee /dev/null", "cp a /dev/null", "cp a /dev/stdout", "dd if=a of=/dev/null");
}

TEST(operands_of_programs_that_change_files)
{
    DENIES("rm @/x", "rm -rf -- a @", "rmdir @/dir", "mkdir -p @/x", "mkdir -p @/new/../back/x",
           "touch a @/x", "tee -a @/x", "truncate -s0 @/file", "chmod 600 @/file",
           "chmod -x @/file", "chmod --reference=a @/file", "chown me @/file", "dd of=@/x",
           "dd of=~/x", "unlink @/file", "sed -i s/a/b/ @/file", "sed -ni.bak -e p @/file",
           "sed s/a/b/ @/file --in-pl", "sed -n 'w @/x' a", "sed 's/a/b/w @/x' a",
           "perl -pi -e s/a/b/ @/file", "sort -o @/x a", "sort -uo@/x a", "sort --out=@/x a",
           "uniq a @/x", "split a @/x", "mktemp -p @", "gawk -i inplace 1 @/file", "patch @/file p",
           "patch -d @ -p1", "rm -rf .", "rm -r .git", "rm /dev/null", "shred @/file", "mkfifo @/x",
           "clang-format -i @/file");
    ALLOWS("rm -rf sub a", "touch -r @/file a", "chmod --reference @/file a", "dd if=@/file of=x",
           "sed s/a/b/ @/file", "sed -i /x/d a", "sed -i '' /x/d a", "sed -i -f @/file a",
           "sort @/file -o x", "truncate -r @/file a", "mkdir -m 700 x", "uniq @/file", "rm -- -r",
           "patch -p1 -i @/file", "sed -i \"s/$a/b/\" a", "chmod $mode a", "uniq \"$f\"");
}

TEST(sources_and_destinations)
{
    DENIES("cp a @", "cp a @/x", "cp -t @ a", "cp -t@ a", "cp -vt @ a", "cp a --target-directory=@",
           "cp --target @ a", "cp a @/x -S b", "cp -- a @/x", "cp @/file .git/config",
           "cp config .git", "mv a @", "mv @/file .", "mv a /dev/null", "mv .git x", "ln -s a @/x",
           "ln @/file x", "cp -l @/file x", "install -m 755 a @/x", "install -d x @/x",
           "install --strip a @/x", "rsync -a sub @", "rsync -at sub @ --exclude x",
           "rsync --remove-source-files @/file .", "rsync -a --delete sub/ .", "scp h:x @",
           "cp \"$f\" @", "cp --parents ../x sub/..");
    ALLOWS("cp @/file .", "cp -r @/dir sub", "cp -r @/dir/. .", "cp -t sub @/file", "mv a sub",
           "mv sub/deep .", "ln -s @/file", "ln -s @ x", "install @/file x", "rsync -a @/dir/ .",
           "rsync -a sub host:/x", "rsync -n a @", "cp \"$f\" sub/", "cp a %T");
}

TEST(archives_downloads_and_builds)
{
    DENIES("tar -xf a -C @", "tar xf a -C@", "tar xfC a @", "tar --extract --directory=@",
           "tar czf @/x sub", "tar -cf@/x sub", "tar -c --file @/x sub", "tar -x -C sub -C ../..",
           "tar cf x --remove-files @/dir", "unzip a -d @", "zip -r @/x sub", "gzip @/file",
           "gunzip -k @/file", "zstd a -o @/x", "ar rcs @/x a", "curl -o @/x u", "curl -sSLo@/x u",
           "curl --head --output @/x u", "curl --output-dir @ -O u", "wget -O @/x u", "wget -P @ u",
           "cc -o @/x a.c", "gcc-14 a.c -o@/x", "cc -MF @/x -c a.c", "make -C @", "cmake -B @",
           "make install PREFIX=@", "pip install --target @ x", "python3 -m venv @/x",
           "python3 -m pip install -t @ x", "npm --prefix @ install");
    ALLOWS("tar xf @/file", "tar -tf @/file -C @", "tar czf x -C @ dir", "tar cf - @",
           "unzip @/file", "gzip -c @/file", "curl -o - u", "curl -H -o@ u", "curl -O u",
           "wget -qO- u", "cc -I@ -o x @/file", "make -n -C @",
           "make install PREFIX=/usr DESTDIR=stage");
    ASKS("tar xPf a", "npm install -g x");
}

TEST(find_and_xargs)
{
    DENIES("find @ -delete", "find @ -name x -exec rm {} +", "find @ -exec sed -i p '{}' ';'",
           "find . -exec cp {} @ \\;", "find . -fprint @/x", "find @ -execdir touch x \\;",
           "find . -delete", "find @ -exec sh -c 'rm {}' \\;", "ls | xargs cp -t @",
           "ls | xargs -I{} cp {} @", "find -L door -name x -delete");
    ALLOWS("find @ -name x", "find . -name '*.o' -delete", "find @ -exec grep x {} +",
           "find sub -exec rm {} \\;", "find @ -exec cp {} sub \\;", "find @ -name -delete");
    ASKS("ls | xargs rm", "xargs -0 -n1 touch", "xargs -I% mv % x", "xargs sed -i p", "xargs sh -c",
         "xargs -I{} sh -c 'echo {}'", "xargs env", "find $d -delete", "find -L sub -delete",
         "find . -exec sh -c 'rm \"$1\"' _ {} \\;", "parallel rm");
}

TEST(git_subcommands)
{
    DENIES("git -C @ commit", "git -C @ checkout x", "cd @ && git add .", "git clone u @/x",
           "git clone --depth 1 u ../x", "git init @", "git config --global a.b c",
           "git config a.b c", "cd sub; git config --unset a.b", "git config -f @/x a.b c",
           "git --git-dir=@ commit", "git --work-tree @ checkout .", "GIT_DIR=@ git gc",
           "env GIT_DIR=@ git gc", "git worktree add -b x ../x", "git diff --output=@/x",
           "git archive -o @/x HEAD", "git -C @ stash", "git -C @ branch x");
    ALLOWS("git -C @ status", "git -C @ log -p", "git -C @ branch -a", "git -C @ stash list",
           "git commit -m @/x", "git clone @ x", "git config --global a.b", "git config -l",
           "git checkout -b x", "git --git-dir=@ log; git add .", "git add \"$f\"");
    ASKS("git $x", "git -c alias.x='!rm y' x", "export GIT_DIR=@; git gc", "git -C $d commit");
}

TEST(the_directory_is_followed)
{
    DENIES("cd @ && touch x", "cd @; touch x", "cd ..\ntouch x", "cd; touch x", "cd ~ && > x",
           "cd sub && touch ../../x", "(cd @; touch x)", "{ cd @; }; touch x", "pushd @; touch x",
           "cd @ || exit; touch x", "cd door; touch x", "cd -P door; cd ..; touch x",
           "(cd sub); touch ../x", "cd sub | cat; touch ../x", "cd sub & touch ../x",
           "env cd sub; touch ../x", "command cd @; touch x", "time cd @; touch x",
           "{ cd sub; } > ../x", "if cd @; then touch x; fi", "cd $d; touch @/x",
           "f() { touch x; }; cd @; f", "env -C @ touch x", "cd nowhere || touch ../x",
           "! cd nowhere && touch ../x", "cd sub || rm @/x", "cd shortcut; touch ../../../x");
    ALLOWS("cd sub && touch ../x", "cd sub; touch ../x", "(cd @; ls); touch x",
           "cd @ | cat; touch x", "cd @ & touch x", "echo $(cd @) > x",
           "cd @ && ls; cd ~/code/project; touch x", "mkdir b && cd b && touch ../x",
           "cd new || exit 1; touch ../x", "cd %T && touch x", "cd door; cd ..; touch x",
           "{ cd @; ls; } > x", "sh -c 'cd @'; touch x",
           "for i in 1 2; do cd sub; touch x; cd ..; done", "pushd sub; popd; touch x",
           "cd shortcut && touch ../../x");
    ASKS("cd $d && touch x", "cd new; touch ../x", "test -f a && cd @; touch x",
         "rm -r sub; cd sub; touch ../x", "cd @; cd sub; cd -; touch x",
         "CDPATH=@ cd dir && touch x", "f() { cd @; }; f; touch x",
         "while :; do cd @; break; cd back; done; touch x", "cd sub < nothing; touch ../x",
         "case $x in a) cd @;; esac; touch x", "echo \"$(case $x in a) cd @;; esac; touch x)\"",
         "trap 'rm x' EXIT; cd @", "HOME=@; cd; touch x", "set -P; cd door; cd ..; touch x",
         "cd sub/deep; for i in 1 2 3; do cd ..; touch x; done");
}

TEST(links_are_followed_as_the_program_would)
{
    DENIES("touch door/x", "echo > alias.lnk", "cp a alias.lnk", "chmod 600 alias.lnk",
           "rm -r door/", "rm door/file", "mv a door", "touch door/../x", "ln -sf a door",
           "sed -i --follow-symlinks p alias.lnk", "ln -s @ l; touch l/x", "ln -s @/file && > file",
           "ln -s ../.. sub/up && touch sub/up/x", "ln -s @ l; ln -s l m; cd m && touch x",
           "mv door d; touch d/x", "cp -a door d; touch d/x", "mv sub s; touch s/hatch/x",
           "ln -s @ l; touch ?/x", "for i in 1 2; do touch l/x; ln -sn @ l; done",
           "ln -sr .. sub/up; touch sub/up/x", "cp -s @/file l; > l", "rm @/back");
    ALLOWS("rm door", "rm -rf door", "rm alias.lnk", "mv a alias.lnk", "mv door d",
           "ln -sfn a door", "ln -sf a alias.lnk", "touch -h alias.lnk", "sed -i p alias.lnk",
           "touch @/back/x", "ln -s sub l; touch l/x", "ln -s @ l; rm l",
           "cp alias.lnk x; echo > x", "ln -s $x l");
    ASKS("ln -s $x l; touch l/y", "touch loop/x");
}

TEST(globs_braces_wrappers_and_names)
{
    DENIES("rm @/*", "rm ../*.c", "rm @/d*/c", "touch d*/x", "tee *.lnk", "rm */../../x",
           "rm -r .g*", "rm {a,@/file}", "touch {.,..}/x", "cp {a,@/x}", "{rm,@/x}", "rm @/{1..9}",
           "touch {a,{b,~/c}}", "cp a @/x {,}", "\\cp a @", "/bin/cp a @", "c'p' a @", "X=1 rm @/x",
           "env -i X=1 rm @/x", "sudo -u me rm @/x", "nice -n 5 nohup rm @/x", "time -p rm @/x",
           "timeout -s KILL 5 rm @/x", "command rm @/x", "exec rm @/x", "busybox rm @/x",
           "stdbuf -oL tee @/x", "/usr/bin/time -o @/x ls", "flock l -c 'rm @/x'", "! rm @/x",
           "env -S 'rm @/x'", "watch rm @/x");
    ALLOWS("rm *.o", "rm -rf *", "rm -r sub/*", "touch 'd*'/x", "touch '{a,..}'/x", "touch x{1..3}",
           "mkdir -p sub/{a,b}", "mv a{,.bak}", "env X=@ ls", "timeout 5 make", "sudo ls @");
}

TEST(text_for_a_shell_is_read)
{
    DENIES("sh -c 'rm @/x'", "bash -ec 'cd @; > x'", "bash -o pipefail -c 'rm @/x'",
           "bash +x -c -- 'rm @/x'", "sh -c \"sh -c 'rm @/x'\"", "sudo sh -c 'echo > @/x'",
           "sh <<E\nrm @/x\nE", "bash -s a <<'E'\nrm @/x\nE", "sh <<-E\n\trm @/x\n\tE",
           "bash <<< 'rm @/x'", "busybox sh -c 'rm @/x'", "cd @; sh -c 'touch x'", "eval rm @/x",
           "trap 'rm @/x' EXIT", "function f { rm @/x; }", "eval $x; rm @/x");
    ALLOWS("sh -c 'touch x'", "sh -c 'ls $HOME'", "sh <<'E'\necho $x > y\nE", "bash <<< ls",
           "bash -n -c 'rm @/x'");
}

TEST(what_cannot_be_seen_asks)
{
    ASKS("rm $x", "rm \"$HOME/x\"", "echo > $f", "echo > \"$(pwd)/x\"", "touch `ls`",
         "cp a ${d:-x}", "cp $both", "dd of=$f", "dd $x", "sort -o $f", "touch ~root/x",
         "touch $'\\x2f'x", "$x a", "$(which /bin/rm) a", "/bin/r? a", "eval ls", "source x",
         ". ./x", "echo ls | sh", "cat x | sudo bash", "bash <(ls)", "sh < x", "ls | sh 3<<< ls",
         "sh -c \"$x\"", "sh <<E\necho $x\nE", "python -c 1", "python3.12 -Bc 1",
         "python3 - <<E\nE", "ls | python3", "perl -le 1", "node -e 1", "ruby -e 1", "php -r 1",
         "awk '{print > \"x\"}'", "awk 'BEGIN {system(\"ls\")}'", "sed 1e a", "alias x=rm",
         "echo 'open", "if ls", "ls )", "echo `echo \\`ls\\``", "rm !(x)", "echo $'\\''; ls #'",
         "cat <<E\nE\\\n\nls\nE");
}

TEST(a_read_only_project_refuses_default_outputs_too)
{
    expect_under(true, GATE_DENY,
                 ARGS("echo > x", "rm a", "tar xf a", "unzip a", "curl -O u", "wget u", "cc a.c",
                      "patch -p1", "git commit", "git clone u", "git init", "git stash", "make",
                      "split a", "gzip a", "ln -s @/file", "find . -name x -delete", "mv a %T",
                      "mktemp x.XXX", "npm ci"));
    expect_under(true, GATE_ALLOW,
                 ARGS("ls", "git status", "git reflog -n 3", "git reflog main",
                      "git symbolic-ref --short HEAD", "git lfs ls-files", "git diff", "git branch",
                      "tar tf a", "unzip -l a", "tar xf a -C %T", "curl u", "wget -O- u",
                      "cc -E a.c", "cc -o %T/x a.c", "cp a %T", "cd %T; touch x",
                      "git clone u %T/x", "sed p a", "cc --version", "patch --dry-run", "mktemp",
                      "ls | gzip > %T/x"));
}

TEST(a_reason_names_the_program_the_real_target_and_the_refusal)
{
    assert_string_equal(
        judge("sudo /bin/rm door/file", false),
        fmt("deny: rm would write %s, which is outside the project", at("~/outside/file")));
    assert_has(judge("git config a.b c", false), "git config would write ");
    assert_has(judge("echo > .git/config", false), "/.git/config, which is protected");
    assert_has(judge("rm \"$x\"/y", false), "rm would write $x/y, and the scan cannot see");
}

static enum gate_verdict judge_argv(const char *const *argv)
{
    const struct gate_fence fence = fence_of(&(bool){false});
    AUTO(gate_finding) finding = {0};
    gate_scan_argv(&fence, (char *const *)argv, &finding);
    return finding.verdict;
}

TEST(words_that_no_shell_reads_are_not_expanded)
{
    assert_int_equal(judge_argv(NO_ARGS), GATE_ALLOW);
    assert_int_equal(judge_argv(ARGS("touch", "~/x", "$x", "d*/x", ">", "{a,..}/x")), GATE_ALLOW);
    assert_int_equal(judge_argv(ARGS("touch", "../x")), GATE_DENY);
    assert_int_equal(judge_argv(ARGS("bash", "-c", "touch ~/x")), GATE_DENY);
    assert_int_equal(judge_argv(ARGS("python3", "-c", "1")), GATE_ASK);
}

TEST(huge_and_deep_commands_end_soon_and_are_not_allowed)
{
    /* A start, and a piece that is repeated after it. */
    static const char *const cases[][2] = {
        {"", "("},
        {"", "$("},
        {"", "{ "},
        {"echo ", "${x:-\""},
        {"", "env "},
        {"", "eval "},
        {"", "while "},
        {"touch ", "{a,b}"},
        {"touch ", "{"},
        {"touch ", "*/"},
        {"", "cd a||"},
        {"", "f(){ f;f; };f;"},
        {"", "cat <<E\n$("},
        {"", "mv sub sub/x;"},
        {"", "ln -s . l; touch l/l/l/x;"},
        {"find ", "-exec find "},
        {"mkdir ", "x/../"},
        {"", "(("},
        {"", "trap 'trap a b' c;("},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(buffer) script = {0};
        buffer_add_text(&script, cases[i][0]);
        while (script.length < 100 * KIB)
            buffer_add_text(&script, cases[i][1]);
        buffer_add_text(&script, "\nrm ../x");
        int64_t started = clock_ms();
        assert_lacks(fmt("%s %s", cases[i][1], judge(buffer_text(&script), false)), " allow: ");
        assert_in_range(clock_ms() - started, 0, 10000);
    }
}

#define POPULATED(name) cmocka_unit_test_setup_teardown(name, populate, scene_close)

int main(void)
{
    const struct CMUnitTest tests[] = {
        POPULATED(ordinary_work_is_allowed),
        POPULATED(redirections),
        POPULATED(operands_of_programs_that_change_files),
        POPULATED(sources_and_destinations),
        POPULATED(archives_downloads_and_builds),
        POPULATED(find_and_xargs),
        POPULATED(git_subcommands),
        POPULATED(the_directory_is_followed),
        POPULATED(links_are_followed_as_the_program_would),
        POPULATED(globs_braces_wrappers_and_names),
        POPULATED(text_for_a_shell_is_read),
        POPULATED(what_cannot_be_seen_asks),
        POPULATED(a_read_only_project_refuses_default_outputs_too),
        POPULATED(a_reason_names_the_program_the_real_target_and_the_refusal),
        POPULATED(words_that_no_shell_reads_are_not_expanded),
        POPULATED(huge_and_deep_commands_end_soon_and_are_not_allowed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
