#include "tests/docs/page.h"

#include "tests/support/support.h"

#include <string.h>

const char *run_page(const char *page, const char *prefix, const char *folder) {
    char *missing =
        must_run("prefix=$(realpath \"%s\") && mkdir %s && cd %s && PATH=$prefix/bin:$PATH CUDA=0 "
                 "PKG_CONFIG_PATH=$prefix/lib/pkgconfig CUDA_VISIBLE_DEVICES= XDG_CACHE_HOME=$PWD "
                 "PYTHONPATH=$prefix/share/hycuda/python PYTHONDONTWRITEBYTECODE=1 " UNOPTIMISED
                 "PYTHON=%s \"$ROOT/tests/docs/run-page\" \"%s\"",
                 prefix, folder, folder, python_program(), page);
    missing[strcspn(missing, "\n")] = '\0';
    return *missing ? text("false # %s", missing) : "true";
}
