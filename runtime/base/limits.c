#include "base/limits.h"

#include "base/testing.h"

#define KIB ((size_t)1024)
#define MIB (1024 * KIB)

hyc_test_knobs hyc_testing;

hyc_limits hyc_default_limits(bool tiny) {
    return (hyc_limits){.small = tiny ? 128 : 256 * KIB,
                        .slice_min = tiny ? 128 : 512 * KIB,
                        .slice_max = tiny ? 512 : 8 * MIB,
                        .mapped = tiny ? 2048 : 24 * MIB,
                        .pinned = tiny ? 1024 : 64 * MIB,
                        .cached = tiny ? 1024 : 16 * MIB,
                        .handed_over = tiny ? 96 : 64 * KIB,
                        .piece = tiny ? 48 : 32 * KIB,
                        .aimed_slices = 8,
                        .caching_threads = 8,
                        .halo_share = tiny ? 4 : 16,
                        .halo_slice = tiny ? 4096 : 128 * MIB,
                        .work_for_transfer = 128,
                        .strip = tiny ? 256 : 128 * KIB,
                        .partial_strips = 32,
                        .fold_index = 32,
                        .costly_folds = tiny ? 4 * KIB : 256 * MIB,
                        .threaded_terms = tiny ? 4096 : 16384,
                        .brief_seconds = 8e-6,
                        .slice_seconds = tiny ? 2e-6 : 100e-6,
                        .slice_indices = tiny ? 2 : 64,
                        .costly_indices = tiny ? 8 : 1024,
                        .patience_seconds = tiny ? 1e-3 : 25e-3,
                        .snapshot = 64 * MIB,
                        .stop_slices = 256,
                        .stop_indices = 8,
                        .sweep_cache = tiny ? 4 * KIB : 768 * KIB,
                        .sweep_row = tiny ? 160 : 4 * KIB,
                        .sweep_batch = tiny ? 320 : 64 * KIB,
                        .sweep_work = tiny ? 256 : 512 * KIB,
                        .resting_areas = 64,
                        .headroom = 16 * MIB,
                        .shelved = tiny ? 64 * KIB : 1024 * MIB,
                        .group_steps = 64,
                        .streamed_steps = 512,
                        .plans_ahead = 192,
                        .plans_kept = 4096,
                        .plans_for_block = 8,
                        .graph_launches = 4,
                        .graph_repeats = tiny ? 1 : 32,
                        .short_graphs = 256,
                        .graph_min = tiny ? 2 : 128,
                        .graph_max = tiny ? 12 : 200,
                        .series_max = 32768,
                        .graph_seconds = 10e-3,
                        .loop_steps = 1024,
                        .loop_period = 12,
                        .unrolled_steps = 128,
                        .kernel_indices = tiny ? 200 : 8192,
                        .unwatched_rounds = 1024,
                        .pace_seconds = 4e-3,
                        .pace_rounds = 63};
}
