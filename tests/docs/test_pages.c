/* The complete programs of the README and the docs compile, run and print what the pages say. */
#include "tests/docs/page.h"
#include "tests/support/support.h"

#include <glob.h>
#include <string.h>

static glob_t pages;

START_TEST(a_page_does_what_it_says)
{
    skip_unless(READERS_CAN_LINK);
    const char *page = text("%s/%s", project_root(), pages.gl_pathv[_i]);
    skip_unless(run_page(page, build_folder(), "reader"));
}
END_TEST

START_TEST(links_lead_to_files)
{
    must_run("cd \"$ROOT\" && page=%s && for link in $(grep -o '](\\([^):#]*\\)[)#]' $page | "
             "tr -d '])(#'); do ls -d \"$(dirname $page)/$link\" || exit; done",
             pages.gl_pathv[_i]);
}
END_TEST

START_TEST(a_wrong_page_is_caught)
{
    static const char *const wrong[] = {
        "```sh run\nfalse\ntrue\n```\n",
        "```sh run\necho one; echo two\n```\n```text output\ntwo\none\n```\n",
        "```sh run\necho one\n```\n```text output\no...x\n```\n",
        "```text file=bad.hycuda\n%%\n```\n",
        "```sh rnu\n```\n",
        "```sh run\n",
    };
    for (size_t k = 0; k < sizeof wrong / sizeof *wrong; k++) {
        write_file("page.md", wrong[k]);
        outcome result = run("\"$ROOT/tests/docs/run-page\" page.md");
        ck_assert_int_eq(result.status, 1);
        assert_contains(result.output, "page.md:");
    }
}
END_TEST

START_TEST(the_man_page_has_every_option)
{
    must_run("sed 's/\\\\-/-/g' \"$BUILD/share/man/man1/hycuda.1\" >page && for option in "
             "$(hycuda --help | grep -o -e '--[a-z_-]*'); do echo $option; "
             "grep -qw -e $option page || exit; done");
}
END_TEST

static bool has_marks(const char *path) {
    FILE *file = fopen(path, "r");
    bool found = false;
    for (char line[256]; file && !found && fgets(line, sizeof line, file);)
        found = strncmp(line, "```", 3) == 0 && strchr(line, ' ');
    return file && fclose(file) == 0 && found;
}

TEST_GROUP(pages, NEEDS_NOTHING) {
    tcase_add_unchecked_fixture(tests, choose_python, nullptr);
    glob("{README,docs/*}.md", GLOB_BRACE, nullptr, &pages);
    for (int k = 0; k < (int)pages.gl_pathc; k++)
        if (has_marks(pages.gl_pathv[k]))
            tcase_add_loop_test(tests, a_page_does_what_it_says, k, k + 1);
    tcase_add_loop_test(tests, links_lead_to_files, 0, (int)pages.gl_pathc);
    tcase_add_test(tests, a_wrong_page_is_caught);
    tcase_add_test(tests, the_man_page_has_every_option);
}
