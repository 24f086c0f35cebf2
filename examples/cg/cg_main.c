/* Solves one sparse system for several right-hand sides. */
#include "../common/example.h"
#include "../common/matrix.h"
#include "cg.h"

#include <math.h>

enum { SOLVES = 3 };

/* |b - A x| / |b| */
static double residual(matrix a, const double *b, const double *x) {
    double rr = 0, bb = 0;
    for (int i = 0; i < a.n; i++) {
        double r = b[i];
        for (int k = a.starts[i]; k < a.starts[i + 1]; k++)
            r -= a.values[k] * x[a.columns[k]];
        rr += r * r;
        bb += b[i] * b[i];
    }
    return sqrt(rr / bb);
}

int main(int argc, char **argv) {
    const char *policy_text = take_policy(&argc, &argv, "[MATRIX.mtx]");
    matrix a = argc > 1 ? read_matrix(argv[1]) : poisson_matrix(32);
    size_t n = a.n;

    cg_Policy policy = {};
    if (policy_text)
        must(cg_parse_policy(&policy, policy_text));
    cg *solver;
    must(cg_create(&solver, nullptr, &policy, nullptr));
    must(cg_write_starts(solver, a.starts, n + 1));
    must(cg_write_columns(solver, a.columns, a.entries));
    must(cg_write_values(solver, a.values, a.entries));

    double *b = allocate(n, sizeof *b), *x = allocate(n, sizeof *x);
    int iterations;
    cg_Input in = {.b = {b, n}};
    cg_Output out = {.x = {x, n}, .iterations = {&iterations, 1}};
    for (int solve = 1; solve <= SOLVES; solve++) {
        for (size_t i = 0; i < n; i++)
            b[i] = random_unit();
        must(cg_process(solver, &in, &out));
        double error = residual(a, b, x);
        printf("solve %d: %d iterations, residual %.1e, %llu bytes to the GPU\n", solve, iterations,
               error, (unsigned long long)cg_stats(solver).bytes_to_gpu);
        if (!(error <= 1e-6))
            die("wrong: no convergence; is the matrix symmetric and positive definite?");
    }
    printf("correct: %d solves of %d unknowns with %d entries; the last x[0] is %.6g\n", SOLVES,
           a.n, a.entries, x[0]);

    cg_destroy(solver);
    free(b);
    free(x);
    free_matrix(a);
    return 0;
}
