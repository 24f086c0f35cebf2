#include "tests/packaging/wheels.h"

#include "tests/packaging/project.h"

#define PIP "python3 -m pip -q --disable-pip-version-check --python venv/bin/python"
#define QUICKLY PLAIN UNOPTIMISED "CUDA=0 PIP_COMPILE=0 "

/* Acts out a page in a new folder, with only what the virtual environment has. */
static void follow(const char *page) {
    must_run(". venv/bin/activate && mkdir %s && cd %s && " QUICKLY "XDG_CACHE_HOME=$PWD "
             "PYTHON=python3 \"$ROOT/tests/docs/run-page\" \"$ROOT/docs/%s.md\" >said && "
             "test ! -s said",
             page, page, page);
}

const char *try_wheels(const char *source) {
    if (run("python3 -m venv --without-pip venv && " QUICKLY PIP " install numpy").status != 0)
        return "false # pip cannot install numpy";
    must_run("env " AS_PIP_BUILDS " PIP_COMPILE=0 " PIP " wheel --no-deps ./%s", source);
    must_run(QUICKLY PIP " install --no-index hycuda-" HYC_VERSION "-py3-none-linux_*.whl");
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
