/* hycuda: reads a spec, checks it, and writes the code that runs it. */
#include "generator/generate.h"

#include <signal.h>
#include <stdlib.h>

static bool act_on_spec(arena *memory, const options *asked) {
    if (asked->action == ACTION_LIST_IMPORTS) {
        list_imports(memory, asked->spec, stdout);
        return true;
    }
    const bool stays_after_edits = asked->action == ACTION_GENERATE && !asked->depfile;
    const model *spec =
        model_load(memory, asked->spec, asked->class_name, stays_after_edits, stderr);
    if (spec && asked->action == ACTION_GENERATE)
        return generate(memory, spec, asked);
    if (spec && asked->action == ACTION_EXPLAIN)
        return explain(memory, spec, &asked->explain, stdout, stderr);
    return spec;
}

int main(int argc, char **argv) {
    /* A limit on file size then fails a write, as a full disk does, and is cleaned up after. */
    signal(SIGXFSZ, SIG_IGN);

    options asked;
    if (!parse_options(&asked, argc, argv))
        return EXIT_USAGE;
    arena memory = {};
    bool done = true;
    if (asked.action == ACTION_HELP)
        print_help();
    else if (asked.action == ACTION_VERSION)
        puts("hycuda " HYC_VERSION);
    else
        done = act_on_spec(&memory, &asked);
    hyc_arena_free(&memory);
    if (!done)
        return EXIT_FAILURE;

    if (fflush(stdout) != 0 || ferror(stdout)) {
        perror("hycuda: error: cannot write the standard output");
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
