/* hycuda, installed far from the checkout and moved afterwards, serves the tutorial. */
#include "tests/docs/page.h"
#include "tests/packaging/project.h"
#include "tests/packaging/wheels.h"

#define HAS_COMMITS "test -e \"$ROOT/.git\" && git -C \"$ROOT\" rev-parse HEAD"

/* BUILD and SANITIZE may be in the environment, and are not meant for these copies. */
#define MAKE "make -s -j2 " AS_PIP_BUILDS

static const char *follow_tutorial(const char *prefix, const char *folder) {
    return run_page(
        text("%s/share/doc/hycuda/docs/tutorial.md", must_run("printf %%s \"$PWD/%s\"", prefix)),
        prefix, folder);
}

/* Building hycuda takes most of the time, so each of the two builds here is tried in several ways.
 */
START_TEST(from_the_archive_its_wheel_and_its_debian_package)
{
    skip_unless(HAS_COMMITS " && command -v dpkg-deb");
    must_run("make -s -C \"$ROOT\" dist BUILD=\"$PWD\" CUDA=0 && "
             "tar xf hycuda-" HYC_VERSION ".tar.gz && mv hycuda-" HYC_VERSION " source");
    must_run("umask 077 && " MAKE " -C source deb && mv source/build/wheel/*.deb .");
    const char *tried_wheels = try_wheels("source");
    must_run(MAKE " -C source install PREFIX=\"$PWD/first\" && rm -r source");
    must_run("! grep -r \"$PWD/first\" first");
    assert_contains(must_run("dpkg-deb -f *.deb Package Version"), "hycuda\nVersion: " HYC_VERSION);
    must_run("! dpkg-deb -c *.deb | grep -v -e '^-rw-r--r-- root/root' -e '^.rwxr-xr-x root/root'");
    must_run("dpkg-deb -x *.deb root && mv root/usr moved && test -f moved/share/man/man1/*.1.gz");
    must_run("first/bin/hycuda --version && diff -r first/include moved/include");
    skip_unless(follow_tutorial("moved", "reader"));
    skip_unless(tried_wheels);
}
END_TEST

/* The page on builds tries the reverse: built by gcc, and used by clang. */
START_TEST(from_a_clone_by_clang_for_gcc_and_away_again)
{
    skip_unless(HAS_COMMITS " && command -v clang-22 && command -v cmake && command -v pkg-config");
    const char *choices = "CC=clang-22 DESTDIR=\"$PWD/it's staged\" PREFIX=/opt/tools";
    must_run("git clone -q \"file://$ROOT\" source && " MAKE " -C source install %s", choices);
    must_run("test -z \"$(git -C source status --porcelain)\"");
    must_run("cp -r it*/opt/tools tools && echo mine >other && "
             "cp other it*/opt/tools/share/hycuda");
    must_run(MAKE " -C source uninstall %s && rm -r source", choices);
    ck_assert_str_eq(must_run("cd it*/opt/tools && find . -type f -o -name 'hycuda*' | sort"),
                     "./share/hycuda\n./share/hycuda/other\n");

    write_project_with("twice : x (r), y (w) %for (i < n) { y = 2 * x; }", "");
    static const char *const ways[] = {BY_MAKE, BY_PKG_CONFIG, BY_CMAKE " && cmake --build out"};
    for (size_t k = 0; k < sizeof ways / sizeof *ways; k++)
        assert_contains(must_run("rm -rf out && " PLAIN "CUDA=0 CC=gcc %s && out/app", ways[k]),
                        "y = 6");
}
END_TEST

TEST_GROUP(installations, NEEDS_NOTHING) {
    tcase_add_test(tests, from_the_archive_its_wheel_and_its_debian_package);
    tcase_add_test(tests, from_a_clone_by_clang_for_gcc_and_away_again);
}
