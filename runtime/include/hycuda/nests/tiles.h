/* The shapes in which the CPU computes a nest whose rows and columns share values, as a matrix
 * product's do. A block's values are packed into panels that stay in the cache, and a tile of its
 * totals stays in registers while the reduced index takes HYC_PANEL_DEPTH steps. */
#ifndef HYCUDA_NESTS_TILES_H
#define HYCUDA_NESTS_TILES_H

#include <hycuda/loops/dispatch.h>
#include <hycuda/nests/totals.h>

/* Multiples of every tile's rows and columns. */
enum { HYC_BLOCK_ROWS = 192, HYC_BLOCK_COLUMNS = 256 };

/* With this depth, a block's panels fit in the second-level cache. */
#define HYC_PANEL_DEPTH(T) (sizeof(T) > 4 ? HYC_LANE_TERMS / 2 : HYC_LANE_TERMS)

/* The vector registers of each term, given those that it has out of sixteen, and how many of them
 * make a row. Wide rows leave less work for a body that scales a row's value. */
#define HYC_TILE_REGISTERS(of_sixteen, vector_bytes) ((of_sixteen) * ((vector_bytes) < 64 ? 1 : 2))
#define HYC_TILE_VECTORS(of_sixteen, vector_bytes)                                                 \
    (HYC_TILE_REGISTERS(of_sixteen, vector_bytes) >= 12 ? 4 : 2)

/* Runs `hyc_row` and `hyc_lane` over a tile of totals, which stays in registers. */
#define HYC_FOR_TILE                                                                               \
    HYC_PRAGMA(GCC unroll 8)                                                                       \
    for (int hyc_row = 0; hyc_row < hyc_rows; hyc_row++)                                           \
        HYC_LANE_LOOP(hyc_columns)                                                                 \
    for (int hyc_lane = 0; hyc_lane < hyc_columns; hyc_lane++)

/* Of the processor that the compiler's flags have chosen. */
#if defined(__AVX512F__)
#define HYC_VECTOR_BYTES 64
#elif defined(__AVX__) || defined(__aarch64__) /* Arm has narrow registers, but twice as many */
#define HYC_VECTOR_BYTES 32
#else
#define HYC_VECTOR_BYTES 16
#endif

#endif
