/* hycuda: reads a spec, checks it, and writes the code that runs it. */
#include "generator/generate.h"

#include <signal.h>
#include <stdlib.h>

static bool act_on_spec(const options *asked) {
    arena memory = {};
    const model *spec = model_load(&memory, asked->spec, asked->class_name, stderr);
    bool done = spec != nullptr;
    if (done && asked->action == ACTION_GENERATE)
        done = generate(&memory, spec, asked);
    if (done && asked->action == ACTION_EXPLAIN)
        done = explain(&memory, spec, &asked->explain, stdout, stderr);
    hyc_arena_free(&memory);
    return done;
}

int main(int argc, char **argv) {
    /* A limit on file size then fails a write, as a full disk does, and is cleaned up after. */
    signal(SIGXFSZ, SIG_IGN);

    options asked;
    if (!parse_options(&asked, argc, argv))
        return EXIT_USAGE;
    if (asked.action == ACTION_HELP)
        print_help();
    else if (asked.action == ACTION_VERSION)
        puts("hycuda " HYC_VERSION);
    else if (!act_on_spec(&asked))
        return EXIT_FAILURE;

    if (fflush(stdout) != 0 || ferror(stdout)) {
        perror("hycuda: error: cannot write the standard output");
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
