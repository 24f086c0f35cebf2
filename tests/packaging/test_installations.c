/* hycuda, installed far from the checkout and moved afterwards, serves a user's projects. */
#include "tests/docs/page.h"
#include "tests/packaging/project.h"
#include "tests/packaging/wheels.h"

#define HAS_COMMITS "test -e \"$ROOT/.git\" && git -C \"$ROOT\" rev-parse HEAD"

/* BUILD and SANITIZE may be in the environment, and are not meant for these copies. */
#define MAKE "make -s -j2 " AS_PIP_BUILDS

static void build_debian_package() {
    must_run("umask 077 && DPKG_DEB_COMPRESSOR_TYPE=none " MAKE
             " -C source deb && mv source/build/wheel/*.deb .");
    assert_contains(must_run("dpkg-deb -f *.deb Package Version"), "hycuda\nVersion: " HYC_VERSION);
    must_run("! dpkg-deb -c *.deb | grep -v -e '^-rw-r--r-- root/root' -e '^.rwxr-xr-x root/root'");
    must_run("dpkg-deb -x *.deb root && mv root/usr moved && test -f moved/share/man/man1/*.1.gz");
}

/* The archive is the whole commit, and a build adds only what git ignores. */
static void compare_with_commit() {
    must_run("git clone -qn \"$ROOT\" clone && mv clone/.git source && git -C source reset -q");
    ck_assert_str_eq(must_run("git -C source status --porcelain"), "");
}

/* Leaves a copy in `tools`. */
static void install_and_uninstall() {
    const char *choices = "DESTDIR=\"$PWD/it's staged\" PREFIX=/opt/elsewhere";
    must_run(MAKE " -C source install %s && cp -r it*/opt/elsewhere tools", choices);
    must_run("! grep -r /opt/elsewhere tools && diff -r tools/include moved/include");
    must_run("echo mine >other && cp other it*/opt/elsewhere/share/hycuda");
    must_run(MAKE " -C source uninstall %s", choices);
    ck_assert_str_eq(must_run("cd it*/opt/elsewhere && find . -type f -o -name 'hycuda*' | sort"),
                     "./share/hycuda\n./share/hycuda/other\n");
}

static void build_a_project_with_gcc() {
    static const char *const ways[] = {BY_MAKE, BY_PKG_CONFIG,
                                       BY_CMAKE " && cmake --build out --target app"};
    write_project_with("twice : x (r), y (w) %for (i < n) { y = 2 * x; }", "");
    for (size_t k = 0; k < sizeof ways / sizeof *ways; k++)
        assert_contains(
            must_run("rm -rf out && " PLAIN UNOPTIMISED "CUDA=0 CC=gcc %s && out/app", ways[k]),
            "y = 6");
}

/* Building hycuda takes most of the time, so one build is tried in every way. It is clang's, and
 * gcc uses it; the page on builds tries the reverse. */
START_TEST(from_the_archive_by_make_pip_and_dpkg)
{
    skip_unless(HAS_COMMITS " && for tool in clang-22 cmake pkg-config dpkg-deb; do "
                            "command -v $tool || exit; done");
    must_run("make -s -C \"$ROOT\" dist BUILD=\"$PWD\" CUDA=0 && "
             "tar xf hycuda-" HYC_VERSION ".tar.gz && mv hycuda-" HYC_VERSION " source");
    build_debian_package();
    const char *tried_wheels = try_wheels("source");
    install_and_uninstall();
    compare_with_commit();
    must_run("rm -r source");
    build_a_project_with_gcc();
    skip_unless(run_page("$PWD/../moved/share/doc/hycuda/README.md", "moved", "reader"));
    skip_unless(tried_wheels);
}
END_TEST

TEST_GROUP(installations, NEEDS_NOTHING) {
    tcase_add_test(tests, from_the_archive_by_make_pip_and_dpkg);
}
