/* How the GPU runs a nest: the method that suits its form, and the order of its indices that suits
 * their places in subscripts. */
#ifndef GENERATOR_LOOPS_NEST_MAPPING_H
#define GENERATOR_LOOPS_NEST_MAPPING_H

#include "generator/loops/phases.h"
#include "parser/arena.h"

typedef enum gpu_method {
    BY_ROWS,
    BY_RAGGED,
    BY_TILES,
    BY_TURNS,
    BY_WINDOWS,
    BY_GANGS,
    BY_COPIES
} gpu_method;

/* One pass over a nest's loops. <hycuda/nests/description.cuh> explains the members. */
typedef struct mapping {
    const model *model;
    const model_nest *nest;
    const model_access *accesses;
    const hyc_routine *routine;
    const model_element **terms; /* those that this pass folds */
    int term_count;
    int rank;     /* a nest with no index gets one, with a single value */
    unsigned all; /* its indices, as a set */
    gpu_method method;
    int order[HYC_MAX_INDICES], outer;
    unsigned boxed;
    read_list reads; /* for BY_GANGS */
    bool reduces, along, across, shares;
} mapping;

typedef struct pass_list {
    mapping *items;
    int count;
} pass_list;

/* There is one pass, unless terms that keep different indices or may meet can be taken apart. */
pass_list map_nest(arena *memory, const model *m, int routine);

static inline bool has(unsigned set, int index) {
    return index >= 0 && set >> index & 1;
}

static inline int routine_of(const mapping *map) {
    return (int)(map->routine - map->model->algorithm.routines);
}

static inline bool is_pure(const mapping *map) {
    return !map->nest->stores && !map->nest->scatters;
}

static inline const hyc_buffer *buffer_of(const mapping *map, int access) {
    return &map->model->algorithm.buffers[map->routine->accesses[access].buffer];
}

/* The indices that the ranges of those in `set` depend on. A boxed one depends on none. */
unsigned needs_of(const mapping *map, unsigned set);

/* The index whose next value is the very next element, or -1. */
int contiguous_index(const mapping *map, const model_element *element);

#endif
