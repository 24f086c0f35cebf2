/* Every workload, and everyone who competes on one. */
#ifndef BENCH_CONTENDERS_H
#define BENCH_CONTENDERS_H

#include "job.h"

#ifdef HYC_WITH_CUDA
#include <cuda_runtime_api.h>
#endif

#define HAS_WHILE_NODES (CUDART_VERSION >= 12040)

#ifdef __cplusplus
extern "C" {
#endif

enum {
    SHORT_ROW = 4,
    LONG_ROW = 4096,
    HEAT_WIDTH = 1024,
    HEAT_STEPS = 100,
    KMEANS_CENTRES = 16,
    KMEANS_DIMENSIONS = 8,
    KMEANS_ROUNDS = 10,
    CG_SIDE = 32
};

/* workloads.c */
extern const workload vectors_work, stream_work, loop_work, until_work;
extern const workload bytes_work, doubles_work, structs_work, single_work, forty_work;
extern const workload short_rows_work, long_rows_work;
extern const workload overlap_work, cg_work, heat_work, kmeans_work;
extern const workload edges_work, matmul_work, coincident_work;

/* forms.c: hycuda, with each way to write the routines */
extern const contender vectors_stubs_form, vectors_for_form;
extern const contender stream_stubs_form, stream_over_form, stream_for_form;
extern const contender loop_stubs_form, loop_replay_form, loop_for_form;
extern const contender until_stubs_form, until_replay_form, until_for_form;
extern const contender bytes_form, doubles_form, structs_form, single_form, forty_form, rows_form;
extern const contender overlap_form, cg_form, heat_form, kmeans_form;
extern const contender cg_replay_form, heat_stubs_form, kmeans_stubs_form, edges_stubs_form,
    matmul_stubs_form;
extern const contender edges_form, matmul_form, coincident_form;

/* cpu_peers.c */
extern const contender vectors_openmp, stream_openmp, stream_direct, one_pause;
extern const contender memcpy_one_thread, memcpy_all_threads;

/* gpu_peers.cu, cudastf.cu and stub_peers.cu */
extern const contender textbook, pinned_by_hand, while_node, cudastf;
extern const contender cg_textbook, edges_textbook, matmul_textbook, coincident_textbook;
extern const contender bare_link, empty_launch;

/* kernels.cu and example_peers.cu */
launcher launch_vectors, launch_stream, launch_loop, launch_until;
launcher launch_bytes, launch_doubles, launch_structs, launch_single, launch_forty, launch_rows;
launcher launch_heat, launch_kmeans;

#ifdef __cplusplus
}
#endif

#endif
