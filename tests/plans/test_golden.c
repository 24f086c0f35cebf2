/* The plans of the examples, as stored in golden/. A change to the planner that loses slicing,
 * mapping, fusion or a graph shows here as a difference. UPDATE_PLANS=1 writes the files anew. */
#include "tests/support/support.h"

#include <stdlib.h>

static const struct golden {
    const char *name, *example, *options;
} goldens[] = {
    {"vectors-small", "vectors", "--policy gpu --set n=1000"},
    {"vectors-large", "vectors", "--policy gpu --set n=100000000"},
    {"vectors-pinned", "vectors", "--policy gpu --set n=100000000 a=pinned b=pinned"},
    {"heat-small", "heat", "--policy gpu --set rows=64 cols=64"},
    {"heat-large", "heat", "--policy gpu --set rows=4096 cols=4096"},
    {"heat-cpu", "heat", "--policy cpu --set rows=4096 cols=4096"},
    {"heat_mpi", "heat_mpi", "--policy gpu --set rows=4096 cols=4096"},
    {"wave", "wave", "--policy gpu --set rows=4096 cols=4096"},
    {"kmeans-gpu", "kmeans", "--policy gpu --set n=4000000 dims=8 k=16"},
    {"kmeans-cpu", "kmeans", "--policy cpu --set n=4000000 dims=8 k=16"},
    {"edges", "edges", "--policy gpu --set rows=2160 cols=3840"},
    {"matmul", "matmul", "--policy gpu --set rows=2048 inner=2048 columns=2048"},
    {"coincident", "coincident", "--policy gpu --set n=4000000 x=gpu y=gpu z=gpu"},
    {"cg", "cg", "--policy gpu --set n=100000 entries=700000"},
    {"river-mapped", nullptr, "--policy gpu --set n=1000000"},
    {"river-streamed", nullptr, "--policy gpu --set n=100000000"},
    {"river-pinned", nullptr, "--policy gpu --set n=100000000 source=pinned mouth=pinned"},
    {"river-mixed", nullptr, "--policy gpu,fall=cpu --set n=1000000"},
};

/* No example streams through the GPU in one pass, so a spec of the tests stands in for that. */
START_TEST(the_plans_are_as_stored)
{
    const struct golden *g = &goldens[_i];
    const char *spec =
        g->example ? text("examples/%s/%s", g->example, g->example) : "tests/cases/specs/river";
    const char *stored = text("\"$ROOT/tests/plans/golden/%s.txt\"", g->name);
    must_run("OMP_NUM_THREADS=4 hycuda \"$ROOT/%s.hycuda\" --explain --plan %s >plans.txt", spec,
             g->options);
    if (getenv("UPDATE_PLANS"))
        must_run("cp plans.txt %s", stored);
    must_run("diff -u %s plans.txt", stored);
}
END_TEST

TEST_GROUP(golden, NEEDS_NOTHING) {
    tcase_add_loop_test(tests, the_plans_are_as_stored, 0, sizeof goldens / sizeof *goldens);
}
