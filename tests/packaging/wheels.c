#include "tests/packaging/wheels.h"

#include "tests/packaging/project.h"

#include <string.h>

#define PIP "PIP_COMPILE=0 python3 -m pip -q --disable-pip-version-check --python venv/bin/python"
#define QUICKLY PLAIN UNOPTIMISED "CUDA=0 "

/* Acts out a page in a new folder, with only what the virtual environment has. */
static void follow(const char *page) {
    must_run(". venv/bin/activate && mkdir %s && cd %s && " QUICKLY "XDG_CACHE_HOME=$PWD "
             "PYTHON=python3 \"$ROOT/tests/docs/run-page\" \"$ROOT/docs/%s.md\" >said && "
             "test ! -s said",
             page, page, page);
}

const char *try_wheels(const char *source) {
    must_run("python3 -m venv --without-pip venv");
    const outcome built = run("env " AS_PIP_BUILDS " " PIP " wheel --no-deps ./%s", source);
    if (strstr(built.output, "No matching distribution"))
        return "false # pip has no index";
    ck_assert_msg(built.status == 0, "%.7000s", built.output);
    must_run(PIP " install hycuda-" HYC_VERSION "-py3-none-linux_*.whl");
    assert_contains(must_run("venv/bin/hycuda --version"), HYC_VERSION);
    follow("python");

    follow("shipping");
    must_run("mkdir bin && ln -s ../venv/bin/hycuda bin && PATH=$PWD/bin:$PATH " QUICKLY PIP
             " install ./shipping && rm -r shipping venv/lib/*/site-packages/hycuda");
    assert_contains(must_run("venv/bin/python -c 'import numpy, twice; "
                             "print(twice.Algorithm().process(numpy.ones(2, \"f4\")))'"),
                    "[2. 2.]");
    return "true";
}
