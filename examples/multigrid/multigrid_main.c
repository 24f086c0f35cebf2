/* Recovers a known surface from its discrete Laplacian. */
#include "../common/example.h"
#include "multigrid.h"

#include <math.h>

enum { SIDE = 127 };

static double surface(int y, int x) {
    const double down = (y + 1.0) / (SIDE + 1), across = (x + 1.0) / (SIDE + 1);
    return 16 * down * (1 - down) * across * (1 - across) * cos(9 * down * across);
}

int main(int argc, char **argv) {
    const char *policy_text = take_policy(&argc, &argv, "");
    static double f[SIDE][SIDE], u[SIDE][SIDE];
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            f[y][x] = 4 * surface(y, x) - surface(y - 1, x) - surface(y + 1, x) -
                      surface(y, x - 1) - surface(y, x + 1);

    multigrid_Policy policy = {};
    if (policy_text)
        must(multigrid_parse_policy(&policy, policy_text));
    multigrid *solver;
    must(multigrid_create(&solver, nullptr, &policy, nullptr));
    int cycles;
    multigrid_Input in = {.f = {*f, {SIDE, SIDE}}};
    multigrid_Output out = {.u = {*u, {SIDE, SIDE}}, .cycles = {&cycles, 1}};
    must(multigrid_process(solver, &in, &out));
    multigrid_destroy(solver);

    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            if (!(fabs(u[y][x] - surface(y, x)) < 1e-5))
                die("wrong: u[%d][%d] is %g, not %g", y, x, u[y][x], surface(y, x));
    printf("correct: %d by %d cells, in %d cycles\n", SIDE, SIDE, cycles);
    return 0;
}
