#include "workloads.h"

#include "centres_routines.h"
#include "grouped_routines.h"
#include "histogram_routines.h"
#include "orbit_routines.h"
#include "smooth_routines.h"
#include "squares_routines.h"

enum { MANY = MOST_FLOATS, TERMS = 20 };

/* Each also has sizes on both sides of one at which some method changes. */
// clang-format off
#define ORBITS(n) &orbit_hyc_algorithm, {               \
    {"inner loop", {0, TERMS}, {n}, {n}},               \
    {"helper", {1, TERMS}, {n}, {n}},                   \
    {"macro", {2, TERMS}, {n}, {n}},                    \
    {"helper, one more", {1, TERMS}, {(n) + 1}, {(n) + 1}}}

#define GROUPS(groups) &grouped_hyc_algorithm, {        \
    {"subscripts", {0, groups}, {MANY}, {groups, 3}},   \
    {"hyc_fold, helpers", {1, groups}, {MANY}, {groups, 3}}, \
    {"inner loop", {2, groups}, {MANY}, {groups, 3}},   \
    {"nest", {3, groups}, {MANY}, {groups, 3}},         \
    {"one more", {0, (groups) + 1}, {MANY}, {(groups) + 1, 3}}}

#define CENTRES(k, dims) &centres_hyc_algorithm, {      \
    {"two indices", {0, k}, {MANY / (dims), dims}, {k, dims}}, \
    {"inner loop", {1, k}, {MANY / (dims), dims}, {k, dims}},  \
    {"nest", {2, k}, {MANY / (dims), dims}, {k, dims}},        \
    {"one more", {0, k}, {MANY / ((dims) + 1), (dims) + 1}, {k, (dims) + 1}}}

#define HISTOGRAMS(bins) &histogram_hyc_algorithm, {    \
    {"32 bits", {0, bins}, {MANY}, {bins}},             \
    {"16 bits", {1, bins}, {MANY}, {bins}},             \
    {"8 bits", {2, bins}, {MANY}, {bins}},              \
    {"8 bits, one more", {2, (bins) + 1}, {MANY}, {(bins) + 1}}, \
    {"one more", {0, (bins) + 1}, {MANY}, {(bins) + 1}}}

#define RINGS(n) &smooth_hyc_algorithm, {               \
    {"one loop", {0, 0}, {n}, {n}},                     \
    {"nested loops", {1, 0}, {n}, {n}},                 \
    {"round and %if", {2, 0}, {n}, {n}},                \
    {"edges by hand", {3, 0}, {n}, {n}},                \
    {"remainders", {4, 0}, {n}, {n}},                   \
    {"one more", {0, 0}, {(n) + 1}, {(n) + 1}}}

const workload workloads[] = {
    {"orbit/256", ORBITS(256)},
    {"orbit/8192", ORBITS(8192)},
    {"squares", &squares_hyc_algorithm, {
        {"one row", {0, 0}, {1, MANY}, {1}},
        {"wide rows", {0, 0}, {MANY / 3072, 3072}, {1}},
        {"rows of 3", {0, 0}, {MANY / 3, 3}, {1}},
        {"rows of 1", {0, 0}, {MANY, 1}, {1}},
        {"helper", {1, 0}, {MANY / 3072, 3072}, {1}},
        {"nest", {2, 0}, {MANY / 3072, 3072}, {1}}}},
    {"groups/12", GROUPS(12)},
    {"groups/1000", GROUPS(1000)},
    {"centres/10x3", CENTRES(10, 3)},
    {"centres/64x16", CENTRES(64, 16)},
    {"centres/100x128", CENTRES(100, 128)},
    {"histogram/256", HISTOGRAMS(256)},
    {"histogram/10240", HISTOGRAMS(10240)},
    {"histogram/2^20", HISTOGRAMS(1 << 20)},
    {"ring/8192", RINGS(8192)},
    {},
};
// clang-format on
