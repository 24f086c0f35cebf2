/* How the GPU cuts a sweep's grid. A block takes a tile, of which each thread holds a patch in its
 * registers. Every round spoils a rim of the tile, so tiles overlap and keep only their middles. In
 * three dimensions the tile marches along z, and each level works a few planes behind the last. A
 * large plane may be described again as a grid of three axes with one cell along y, to march by
 * rows.
 *
 * The generator asks this to learn whether a sweep pays. The CUDA compiler asks again, since only
 * it knows the size of a user's type. Arrays have the axes z, y and x; a grid with fewer lacks the
 * first ones. */
#ifndef HYCUDA_SWEEPS_TILING_H
#define HYCUDA_SWEEPS_TILING_H

#include <hycuda/algorithm.h>

#ifdef __cplusplus
#define HYC_CONSTEXPR constexpr
#else
#define HYC_CONSTEXPR static inline
#endif

enum { HYC_Z, HYC_Y, HYC_X, HYC_AXES };

typedef struct hyc_sweep_form {
    int rank;
    bool repeats;
    bool reads_arrays;    /* along x, with loads of its own in each round */
    int reach[HYC_AXES];  /* of one round */
    int radius[HYC_AXES]; /* of any one level */
    int operations;       /* for one cell in one round */
    int widest_bytes;     /* of any field's element */
    int live_words;       /* the most registers that a cell's fields take at one time */
    int past_words;       /* those that each round keeps of earlier planes */
    int shared_bytes;     /* the most that a level reads of a cell in another row */
    int swept_bytes;      /* that one pass moves for a cell */
    int stepped_bytes;    /* that one round of the steps would move */
} hyc_sweep_form;

typedef struct hyc_tiling {
    int patch[HYC_AXES];   /* cells; along z, the planes that a march unrolls */
    int threads[HYC_AXES]; /* those along x are in one warp; one along z */
    int blocks;            /* that a multiprocessor should have registers for */
    int depth;             /* 0 if the steps are faster */
    bool spares_inside;    /* tiles away from the edges have code of their own */
} hyc_tiling;

enum {
    HYC_DEEPEST_SWEEP = 32,
    HYC_CHECKS_FACTOR = 4, /* by which they slow a tile at the edge, since each cell has branches */
    HYC_MOST_OPERATIONS = 3072 /* in a kernel's loop; more take long to compile, and gain little */
};

/* The share of a tile that is kept after so many rounds. */
HYC_CONSTEXPR double hyc_kept_share(const hyc_tiling *tiling, const hyc_sweep_form *form,
                                    int rounds) {
    double share = 1;
    for (int axis = HYC_Y; axis < HYC_AXES; axis++) {
        const int unit = axis == HYC_X ? tiling->patch[axis] : 1;
        const int length = tiling->patch[axis] * tiling->threads[axis];
        const int rim = (rounds * form->reach[axis] + unit - 1) / unit * unit;
        share *= length > 2 * rim ? (double)(length - 2 * rim) / length : 0;
    }
    return share;
}

HYC_CONSTEXPR double hyc_time_of_both(double memory, double arithmetic) {
    return memory > arithmetic ? memory + arithmetic / 3 : arithmetic + memory / 3;
}

/* What a pass takes for each cell of a tile, in units in which one byte moves or ten operations are
 * done. */
HYC_CONSTEXPR double hyc_time_of_cell(const hyc_tiling *tiling, const hyc_sweep_form *form,
                                      int rounds) {
    const double cells = tiling->patch[HYC_Y] * tiling->patch[HYC_X];
    const double weight = form->widest_bytes > 4 ? 2 : 1;
    /* Each round also pays for its barrier and its rims, and each pass for its addresses. */
    const double each_round = form->operations * weight + 24 * (1 + form->radius[HYC_Y]) / cells;
    return hyc_time_of_both(form->swept_bytes * (1 + hyc_kept_share(tiling, form, rounds)) / 2,
                            (rounds * each_round + 16) / 10);
}

/* Updates of kept cells for each unit of time, on a large grid. */
HYC_CONSTEXPR double hyc_sweep_speed(const hyc_tiling *tiling, const hyc_sweep_form *form,
                                     int rounds) {
    return rounds * hyc_kept_share(tiling, form, rounds) / hyc_time_of_cell(tiling, form, rounds);
}

/* Whether the patch would neither spill registers nor make too much code. A tile that marches has
 * its rounds unrolled, and loads a plane ahead. */
HYC_CONSTEXPR bool hyc_patch_fits(const hyc_tiling *tiling, const hyc_sweep_form *form, int rounds,
                                  int words) {
    const int cells = tiling->patch[HYC_Y] * tiling->patch[HYC_X];
    const bool marches = form->rank == 3;
    return cells * (form->live_words * (1 + marches) + form->past_words * rounds) <= words &&
           cells * form->operations * (marches ? rounds : 1) <= HYC_MOST_OPERATIONS;
}

/* The smallest patch: a row of it is one wide access. A tile that marches has a multiprocessor to
 * itself, and twice the registers for each thread if it has `few_threads`. */
HYC_CONSTEXPR hyc_tiling hyc_least_tiling(const hyc_sweep_form *form, bool few_threads) {
    const int columns = form->widest_bytes <= 4 ? 4 : form->widest_bytes <= 12 ? 2 : 1;
    const int across = few_threads && columns < 4 ? 32 : 16;
    const hyc_tiling by_rank[] = {
        {{1, 1, columns}, {1, 1, 32}, 16, 0, true},
        {{1, 1, columns}, {1, 8, 32}, 2, 0, true},
        {{1, 1, columns}, {1, (few_threads ? 256 : 512) / across, across}, 1, 0, true}};
    return by_rank[form->rank - 1];
}

/* Tries each depth with ever larger patches, and puts in `best` what beats it. A change must gain a
 * little, since a larger patch takes longer to compile and a deeper halo suits fewer grids. */
HYC_CONSTEXPR void hyc_try_patches(const hyc_sweep_form *form, bool few_threads, hyc_tiling *best,
                                   double *to_beat) {
    const int grown = form->rank == 1 ? HYC_X : HYC_Y;
    const int words = form->rank < 3 ? 72 : few_threads ? 176 : 88;
    const int deepest = form->repeats ? HYC_DEEPEST_SWEEP : 1;
    /* Along a line, a long patch would spread a warp's loads from an array over many lines. */
    const int longest = form->rank == 1 && form->reads_arrays ? 4 : 16;
    for (hyc_tiling tiling = hyc_least_tiling(form, few_threads); tiling.patch[grown] <= longest;
         tiling.patch[grown] +=
         grown == HYC_X ? tiling.patch[grown] : 1 + tiling.patch[grown] / 4) {
        for (tiling.depth = 1; tiling.depth <= deepest; tiling.depth++) {
            const double speed = hyc_sweep_speed(&tiling, form, tiling.depth);
            if (speed > *to_beat && hyc_patch_fits(&tiling, form, tiling.depth, words)) {
                *best = tiling;
                *to_beat = 1.02 * speed;
            }
        }
    }
}

/* A pass of one round has little work between its loads and its stores, and hides their latency
 * only with many warps. So its patch shrinks for twice the blocks, unless the rim then takes over.
 */
HYC_CONSTEXPR hyc_tiling hyc_lighten(hyc_tiling tiling, const hyc_sweep_form *form) {
    enum { WORDS = 32 };
    const int room = WORDS / (tiling.patch[HYC_X] * form->live_words) - 2 * form->radius[HYC_Y];
    const int rows = room < tiling.patch[HYC_Y] ? room : tiling.patch[HYC_Y];
    for (int across = 32; across >= 16 && rows > 0; across /= 2) {
        const hyc_tiling light = {
            {1, rows, tiling.patch[HYC_X]}, {1, 256 / across, across}, 4, 1, true};
        if (hyc_kept_share(&light, form, 1) >= 0.75)
            return light;
    }
    return tiling;
}

HYC_CONSTEXPR hyc_tiling hyc_choose_tiling(const hyc_sweep_form *form) {
    hyc_tiling best = hyc_least_tiling(form, false);
    double to_beat = 0.8 / (form->stepped_bytes + form->operations / 4.0);
    hyc_try_patches(form, false, &best, &to_beat);
    if (form->rank == 3)
        hyc_try_patches(form, true, &best, &to_beat);
    return form->rank == 2 && best.depth == 1 && form->live_words > 0 ? hyc_lighten(best, form)
                                                                      : best;
}

/* For a plane that marches by rows: a warp holds a piece of one row, and so has no rim along the
 * march and no barrier. Unrolled rows hand their past on with fewer moves. */
HYC_CONSTEXPR hyc_tiling hyc_row_tiling(const hyc_sweep_form *form) {
    enum { OPERATIONS = 1536, OTHER_WORDS = 40, MOST_WORDS = 232, WORDS_OF_FOUR_WARPS = 512 };
    const int least = hyc_least_tiling(form, false).patch[HYC_X];
    for (int columns = form->reach[HYC_X] > least ? 2 * least : least; columns >= least;
         columns /= 2) {
        const int fit = OPERATIONS / (columns * form->operations), rows = fit < 3 ? fit : 3;
        const int words = columns * (form->past_words + form->live_words + rows) + OTHER_WORDS;
        const int blocks = 4 * (WORDS_OF_FOUR_WARPS / words);
        const hyc_tiling tiling = {
            {rows, 1, columns}, {1, 1, 32}, blocks < 24 ? blocks : 24, 1, false};
        if (rows > 1 && words <= MOST_WORDS)
            return tiling;
    }
    return hyc_least_tiling(form, false);
}

/* For a plane with too few of those tiles to occupy the GPU. The time is then that of one thread
 * of a tile at the edge, so a patch has little work, and tiles inside have no code of their own. */
HYC_CONSTEXPR hyc_tiling hyc_fine_tiling(const hyc_tiling *usual, const hyc_sweep_form *form,
                                         bool has_checks) {
    enum { OPERATIONS = 320, MOST_ROWS = 4 };
    const int columns = usual->patch[HYC_X];
    const int each_row = columns * form->operations * (form->widest_bytes > 4 ? 2 : 1) *
                         (has_checks ? HYC_CHECKS_FACTOR : 1);
    const int reach = form->reach[HYC_Y];
    int rows = 1;
    while (rows < MOST_ROWS && 2 * rows < usual->patch[HYC_Y] &&
           (2 * rows * each_row <= OPERATIONS || 4 * rows < reach))
        rows *= 2;
    const bool is_tall = form->repeats && rows < 2 * reach; /* for the rim of several rounds */
    const hyc_tiling fine = {{1, rows, columns},
                             {1, is_tall ? 32 : 16, 16},
                             (rows == 1 ? 4 : 2) / (is_tall ? 2 : 1),
                             usual->depth,
                             false};
    return fine;
}

#endif
