/* What the CPU's function for one level of a sweep is written with. `hyc_cells` is its hyc_box. */
#ifndef HYCUDA_SWEEPS_BOXES_H
#define HYCUDA_SWEEPS_BOXES_H

#include <hycuda/loops/vector_math.h>
#include <hycuda/nests/totals.h>
#include <hycuda/sweeps/job.h>

/* Where a tap that begins at `start` is in plane `hyc_plane` of the box. */
#define HYC_TAP_IN_PLANE(tap, start) ((void *)((start) + hyc_plane * hyc_cursors[tap].strides[0]))
#define HYC_TO_NEXT_ROW(tap)                                                                       \
    hyc_tap_##tap = (void *)((char *)hyc_tap_##tap + hyc_cursors[tap].strides[1])

/* A chunk fills whole vectors of each element; `sizes` has the bits of all their sizes. */
#define HYC_CHUNK_CELLS(sizes) ((sizes) & 1 ? 64 : (sizes) & 2 ? 32 : (sizes) & 4 ? 16 : 8)

/* A row is covered by up to three pieces of whole chunks, so that no cell is left to scalar code.
 * The middle one stores to aligned addresses, and the others overlap it. */
typedef struct hyc_piece {
    int64_t start, length;
    int64_t done, next; /* the cells before these are done, without this piece and with it */
    int64_t lead;       /* the cells before the first aligned one */
} hyc_piece;

HYC_INLINE hyc_piece hyc_piece_after(int64_t done, int64_t lead, int64_t width, int64_t chunk) {
    const int64_t length = (done < lead ? chunk : hyc_greater(width - done, chunk)) & -chunk;
    return (hyc_piece){hyc_lesser(done, width - chunk), length, done,
                       done < lead ? lead : done + length, lead};
}

#define HYC_FOR_PIECES(piece, stored)                                                              \
    for (hyc_piece piece = hyc_piece_after(                                                        \
             0, (0 - (uintptr_t)(stored) / sizeof *(stored)) % hyc_chunk, hyc_width, hyc_chunk);   \
         (piece).done < hyc_width;                                                                 \
         (piece) = hyc_piece_after((piece).next, (piece).lead, hyc_width, hyc_chunk))

/* Where taps wrap round the first axis, even one tile has a rim. It should not outgrow the grid. */
static inline int hyc_depth_on_torus(int depth, int64_t rows, int halo) {
    return (int)hyc_lesser(depth, 2 + rows / halo / 2);
}

#endif
