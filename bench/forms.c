/* hycuda as a contender: one for each spec. */
#include "contenders.h"
#include "examples/common/example.h"
#include "examples/common/matrix.h"

#include "bytes.h"
#include "cg.h"
#include "cg_replay.h"
#include "coincident.h"
#include "doubles.h"
#include "edges.h"
#include "edges_stubs.h"
#include "forty.h"
#include "heat.h"
#include "heat_stubs.h"
#include "kmeans.h"
#include "kmeans_stubs.h"
#include "loop_for.h"
#include "loop_replay.h"
#include "loop_stubs.h"
#include "matmul.h"
#include "matmul_stubs.h"
#include "overlap.h"
#include "rows.h"
#include "single.h"
#include "stream_for.h"
#include "stream_over.h"
#include "stream_stubs.h"
#include "structs.h"
#include "until_for.h"
#include "until_replay.h"
#include "until_stubs.h"
#include "vectors_for.h"
#include "vectors_stubs.h"

// NOLINTBEGIN(bugprone-macro-parentheses): P is a type's name

/* Defines P_form. `prepare` sees each new instance; `call_P` follows the macro. */
#define FORM(P, label, prepare) FORM_FOR(P, label, prepare, false)
#define FORM_FOR(P, label, prepare, gpu_only)                                                      \
    static void *open_##P(const job *work, const char *text, const hyc_options *options) {         \
        (void)work;                                                                                \
        P *self;                                                                                   \
        P##_Policy policy = {};                                                                    \
        must(P##_parse_policy(&policy, text));                                                     \
        must(P##_create(&self, nullptr, &policy, options));                                        \
        prepare(self);                                                                             \
        return self;                                                                               \
    }                                                                                              \
    static void close_##P(void *self) {                                                            \
        P##_destroy(self);                                                                         \
    }                                                                                              \
    static hyc_stats stats_##P(void *self) {                                                       \
        return P##_stats(self);                                                                    \
    }                                                                                              \
    static void call_##P(void *self, const job *work);                                             \
    const contender P##_form = {label, open_##P, call_##P, close_##P, stats_##P, gpu_only};        \
    static void call_##P(void *self, const job *work)

#define VECTORS(P, label)                                                                          \
    FORM(P, label, (void)) {                                                                       \
        P##_Input in = {{work->in[0], work->n}, {work->in[1], work->n}};                           \
        must(P##_process(self, &in, &(P##_Output){{work->out, 1}}));                               \
    }

#define ONE_TO_ONE(P, label)                                                                       \
    FORM(P, label, (void)) {                                                                       \
        P##_Input in = {{work->in[0], work->n}};                                                   \
        must(P##_process(self, &in, &(P##_Output){{work->out, work->n}}));                         \
    }

#define IN_PLACE(P, label)                                                                         \
    FORM(P, label, (void)) {                                                                       \
        must(P##_process(self, nullptr, &(P##_Output){{work->out, work->n}}));                     \
    }

// NOLINTEND(bugprone-macro-parentheses)

VECTORS(vectors_stubs, "stubs")
VECTORS(vectors_for, "%for")
ONE_TO_ONE(stream_stubs, "stubs")
ONE_TO_ONE(stream_over, "%over")
ONE_TO_ONE(stream_for, "%for")
IN_PLACE(loop_stubs, "stubs")
IN_PLACE(loop_replay, "%replay")
IN_PLACE(loop_for, "%for")
IN_PLACE(until_stubs, "stubs")
IN_PLACE(until_replay, "%replay")
IN_PLACE(until_for, "%for")
ONE_TO_ONE(bytes, "%for")
ONE_TO_ONE(doubles, "%for")
ONE_TO_ONE(structs, "%for")
IN_PLACE(single, "%for")

FORM(forty, "%for", (void)) {
    union {
        forty_Input by_name;
        struct {
            const float *data;
            size_t count;
        } by_number[MOST_INPUTS];
    } in;
    for (int k = 0; k < MOST_INPUTS; k++) {
        in.by_number[k].data = work->in[k];
        in.by_number[k].count = work->n;
    }
    must(forty_process(self, &in.by_name, &(forty_Output){{work->out, work->n}}));
}

FORM(rows, "%for", (void)) {
    rows_Input in = {{work->in[0], {work->n, work->workload->in_bytes / sizeof(float)}}};
    must(rows_process(self, &in, &(rows_Output){{work->out, work->n}}));
}

FORM(overlap, "stubs", (void)) {
    float *out = work->out;
    must(overlap_process(self, nullptr, &(overlap_Output){{out, 1}, {out + 1, 1}}));
}

// NOLINTBEGIN(bugprone-macro-parentheses): P is a type's name

#define CG(P, label)                                                                               \
    static void load_##P(P *self) {                                                                \
        matrix a = poisson_matrix(CG_SIDE);                                                        \
        must(P##_write_starts(self, a.starts, a.n + 1));                                           \
        must(P##_write_columns(self, a.columns, a.entries));                                       \
        must(P##_write_values(self, a.values, a.entries));                                         \
        free_matrix(a);                                                                            \
    }                                                                                              \
    FORM(P, label, load_##P) {                                                                     \
        int iterations;                                                                            \
        P##_Output out = {.x = {work->out, work->n}, .iterations = {&iterations, 1}};              \
        must(P##_process(self, &(P##_Input){{work->in[0], work->n}}, &out));                       \
    }

#define HEAT(P, label, gpu_only)                                                                   \
    static void limit_##P(P *self) {                                                               \
        P##_Params params = P##_default_params();                                                  \
        params.max_steps = HEAT_STEPS;                                                             \
        must(P##_set_params(self, &params));                                                       \
    }                                                                                              \
    FORM_FOR(P, label, limit_##P, gpu_only) {                                                      \
        int steps;                                                                                 \
        P##_Output out = {.u = {work->out, {work->n / HEAT_WIDTH, HEAT_WIDTH}},                    \
                          .steps = {&steps, 1}};                                                   \
        must(P##_process(self, nullptr, &out));                                                    \
    }

#define KMEANS(P, label, gpu_only)                                                                 \
    static void limit_##P(P *self) {                                                               \
        must(P##_set_params(self, &(P##_Params){.max_rounds = KMEANS_ROUNDS}));                    \
    }                                                                                              \
    FORM_FOR(P, label, limit_##P, gpu_only) {                                                      \
        int rounds;                                                                                \
        P##_Output out = {.centres = {work->out, {KMEANS_CENTRES, KMEANS_DIMENSIONS}},             \
                          .labels = {(int *)((char *)work->out + answer_bytes(work)), work->n},    \
                          .rounds = {&rounds, 1}};                                                 \
        must(P##_process(self, &(P##_Input){{work->in[0], {work->n, KMEANS_DIMENSIONS}}}, &out));  \
    }

#define EDGES(P, label)                                                                            \
    FORM(P, label, (void)) {                                                                       \
        size_t side = side_of(work);                                                               \
        P##_Input in = {{work->in[0], {side, side}}};                                              \
        must(P##_process(self, &in, &(P##_Output){{work->out, {side, side}}}));                    \
    }

#define MATMUL(P, label)                                                                           \
    FORM(P, label, (void)) {                                                                       \
        size_t side = side_of(work);                                                               \
        float *products = work->out;                                                               \
        P##_Input in = {{work->in[0], {side, side}}, {work->in[1], {side, side}}};                 \
        P##_Output out = {{products, {side, side}}, {products + work->n, {side, side}}};           \
        must(P##_process(self, &in, &out));                                                        \
    }

// NOLINTEND(bugprone-macro-parentheses)

CG(cg, "%for")
CG(cg_replay, "%replay")
HEAT(heat, "%for", false)
HEAT(heat_stubs, "stubs", true)
KMEANS(kmeans, "%for", false)
KMEANS(kmeans_stubs, "stubs", true)
EDGES(edges, "%for")
EDGES(edges_stubs, "stubs")
MATMUL(matmul, "%for")
MATMUL(matmul_stubs, "stubs")

FORM(coincident, "stubs", (void)) {
    size_t n = work->n;
    float *x = work->out;
    int64_t left, *first = (int64_t *)(x + 3 * n);
    coincident_Output out = {{x, n}, {x + n, n}, {x + 2 * n, n}, {first, n}, {&left, 1}};
    must(coincident_process(self, nullptr, &out));
}
