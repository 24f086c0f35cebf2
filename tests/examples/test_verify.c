/* Verify lets the examples pass. */
#include "tests/support/support.h"

#include <glob.h>
#include <libgen.h>
#include <string.h>

START_TEST(no_example_raises_an_alarm)
{
    glob_t specs;
    ck_assert_int_eq(glob(text("%s/examples/*/*.hycuda", project_root()), 0, nullptr, &specs), 0);
    int verified = 0;
    for (size_t k = 0; k < specs.gl_pathc; k++) {
        char *program =
            text("%s/examples/%s", build_folder(), basename(dirname(specs.gl_pathv[k])));
        if (run("test -x '%s'", program).status != 0 || strstr(program, "_mpi"))
            continue;
        assert_contains(must_run("HYCUDA_VERIFY=1 '%s' --policy cpu", program), "correct");
        verified++;
    }
    globfree(&specs);
    ck_assert_int_ge(verified, 5);
}
END_TEST

TEST_GROUP(verify_examples, NEEDS_DEVICE) {
    tcase_add_test(tests, no_example_raises_an_alarm);
}
