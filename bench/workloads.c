#include "arithmetic.h"
#include "contenders.h"

#define FLOATS(count) ((count) * sizeof(float))

/* Name, inputs, and bytes for each item: of an input, of the output and of scratch. */
// clang-format off
const workload vectors_work = {"vectors", 2, FLOATS(1), 0, FLOATS(3), .out_head = FLOATS(1),
    .tolerance = 1e-4, .reference = &vectors_openmp, .launch = WITH_CUDA(launch_vectors)};
const workload stream_work = {"stream", 1, FLOATS(1), FLOATS(1), FLOATS(1),
    .tolerance = 1e-6, .reference = &stream_openmp, .launch = WITH_CUDA(launch_stream)};
const workload loop_work = {"loop", 0, 0, FLOATS(1), FLOATS(1), .in_place = true,
    .tolerance = 1e-5, .reference = &loop_stubs_form, .launch = WITH_CUDA(launch_loop)};
const workload until_work = {"until", 0, 0, FLOATS(1), FLOATS(1), .in_place = true,
    .tolerance = 1e-5, .reference = &loop_stubs_form, .launch = WITH_CUDA(launch_until)};

const workload bytes_work = {"bytes", 1, 1, 1,
    .reference = &bytes_form, .launch = WITH_CUDA(launch_bytes)};
const workload doubles_work = {"doubles", 1, sizeof(double), sizeof(double),
    .reference = &doubles_form, .launch = WITH_CUDA(launch_doubles)};
const workload structs_work = {"structs", 1, sizeof(triple), sizeof(triple),
    .reference = &structs_form, .launch = WITH_CUDA(launch_structs)};
const workload single_work = {"1-buffer", 0, 0, FLOATS(1), .in_place = true,
    .reference = &single_form, .launch = WITH_CUDA(launch_single)};
const workload forty_work = {"40-buffers", MOST_INPUTS, FLOATS(1), FLOATS(1),
    .reference = &forty_form, .launch = WITH_CUDA(launch_forty)};
const workload short_rows_work = {"short-rows", 1, FLOATS(SHORT_ROW), FLOATS(1),
    .reference = &rows_form, .launch = WITH_CUDA(launch_rows)};
const workload long_rows_work = {"long-rows", 1, FLOATS(LONG_ROW), FLOATS(1),
    .reference = &rows_form, .launch = WITH_CUDA(launch_rows)};

const workload overlap_work = {"overlap", 0, 0, FLOATS(1), .reference = &one_pause};

const workload cg_work = {"cg", 1, sizeof(double), sizeof(double), .doubles = true,
    .tolerance = 1e-6, .reference = &cg_replay_form};

const workload heat_work = {"heat", 0, 0, FLOATS(1), FLOATS(1), .in_place = true,
    .tolerance = 1e-5, .reference = &heat_form, .launch = WITH_CUDA(launch_heat)};

/* The output is the centres, then the labels. Rounding may send a point to the other of two
 * equally near centres, hence the tolerance. */
const workload kmeans_work = {"kmeans", 1, FLOATS(KMEANS_DIMENSIONS), sizeof(int),
    .out_head = FLOATS(KMEANS_CENTRES * KMEANS_DIMENSIONS), .in_place = true,
    .tolerance = 2e-2, .reference = &kmeans_form, .launch = WITH_CUDA(launch_kmeans)};

const workload edges_work = {"edges", 1, 1, 1, .reference = &edges_stubs_form};

/* The output is both products. */
const workload matmul_work = {"matmul", 2, FLOATS(1), FLOATS(2),
    .tolerance = 1e-4, .reference = &matmul_stubs_form};

/* The output is x, y, z and the first at each place. */
const workload coincident_work = {"coincident", 0, 0, FLOATS(3) + sizeof(int64_t), .in_place = true,
    .reference = &coincident_form};
// clang-format on
