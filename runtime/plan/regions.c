#include "plan/regions.h"

#include <stdckdint.h>

static int64_t between(int64_t value, int64_t least, int64_t most) {
    return value < least ? least : value > most ? most : value;
}

/* Any reach of `most` rows or more takes in the whole buffer. */
static int64_t rows_of(const hyc_plan_inputs *in, hyc_reach reach, int64_t most) {
    int64_t size = reach.factor ? in->sizes[reach.size] : 0, rows;
    bool overflows = ckd_mul(&rows, size < 0 ? -reach.factor : reach.factor, size) ||
                     ckd_add(&rows, rows, reach.rows);
    return overflows ? most : between(rows, 0, most);
}

/* The buffer of a trial has the total only in its last slice. */
hyc_footprint hyc_footprint_of_scan(const hyc_plan_inputs *in, const hyc_routine *routine,
                                    int buffer) {
    hyc_footprint footprint = hyc_whole_footprint(in, buffer);
    const size_t indices = hyc_planned_indices(in, routine);
    if (indices > 0 && footprint.bytes > 0) {
        footprint.per_index = in->algorithm->buffers[buffer].type.bytes;
        footprint.has_total = footprint.bytes > indices * footprint.per_index;
    }
    return footprint;
}

hyc_footprint hyc_row_footprint(const hyc_plan_inputs *in, const hyc_routine *routine,
                                const hyc_access *access) {
    if (access->scans)
        return hyc_footprint_of_scan(in, routine, access->buffer);
    const hyc_window *window = &access->window;
    hyc_footprint footprint = hyc_whole_footprint(in, access->buffer);
    if (footprint.bytes == 0 || !(hyc_is_sliced(access->view) || window->scale))
        return footprint;
    int64_t rows = in->sizes[in->algorithm->buffers[access->buffer].extents[0]];
    footprint.per_index = footprint.bytes / rows;
    if (!window->scale)
        return footprint;
    if (window->scale != window->divisor) {
        footprint.scale = window->scale;
        footprint.divisor = window->divisor;
    }
    hyc_halo *halo = &footprint.halo;
    halo->before = rows_of(in, window->before, rows);
    halo->after = rows_of(in, window->after, rows);
    halo->wraps = window->wraps && hyc_has_halo(*halo);
    /* An index whose own row is past the end reads what an edge rule finds, up to as far inside. */
    int64_t last = in->sizes[routine->bounds[0]] - 1;
    if (ckd_mul(&last, last, window->scale))
        return hyc_whole_footprint(in, access->buffer);
    halo->before += 2 * between(last / window->divisor - (rows - 1), 0, rows);
    bool all = halo->before + halo->after >= rows && !hyc_is_sliced(access->view);
    return all ? hyc_whole_footprint(in, access->buffer) : footprint;
}

static int64_t rows_for(const hyc_footprint *footprint, int64_t indices) {
    return footprint->scale ? (int64_t)hyc_divide_up(indices * footprint->scale, footprint->divisor)
                            : indices;
}

hyc_footprint hyc_widen(hyc_footprint footprint, hyc_halo halo) {
    if (footprint.per_index) {
        footprint.halo.before += rows_for(&footprint, halo.before);
        footprint.halo.after += rows_for(&footprint, halo.after);
        footprint.halo.wraps |= halo.wraps;
    }
    return footprint;
}

hyc_halo hyc_halo_to_cover(hyc_footprint footprint, int64_t indices) {
    int64_t rest = (int64_t)footprint.bytes - hyc_row_offset(&footprint, indices - 1);
    int64_t rows = between(rest / (int64_t)footprint.per_index, rows_for(&footprint, 1), INT64_MAX);
    return (hyc_halo){.after = rows - 1 - footprint.has_total};
}

hyc_indices hyc_widen_indices(hyc_indices indices, hyc_halo halo, int64_t total) {
    int64_t first = between(indices.first - halo.before, 0, total);
    return (hyc_indices){first,
                         between(indices.first + indices.count + halo.after, first, total) - first};
}

hyc_region hyc_region_of(hyc_footprint footprint, int64_t first, int64_t count) {
    if (!footprint.per_index)
        return (hyc_region){0, footprint.bytes};
    int64_t row = (int64_t)footprint.per_index, all = (int64_t)footprint.bytes;
    int64_t start = hyc_row_offset(&footprint, first) - footprint.halo.before * row;
    int64_t end = hyc_row_offset(&footprint, first + count - 1) + (1 + footprint.halo.after) * row;
    if (footprint.has_total && end == all - row)
        end = all;
    start = between(start, 0, all);
    return (hyc_region){start, count > 0 ? between(end, start, all) - start : 0};
}

size_t hyc_bytes_before(hyc_footprint footprint) {
    return footprint.halo.before * footprint.per_index;
}

size_t hyc_bytes_from(hyc_footprint footprint, int64_t count) {
    if (!footprint.per_index)
        return footprint.bytes;
    int64_t rows = footprint.scale ? rows_for(&footprint, count - 1) + 1 : count;
    size_t bytes = (rows + footprint.halo.after + footprint.has_total) * footprint.per_index;
    return footprint.halo.wraps ? bytes : hyc_clamp(bytes, 0, footprint.bytes);
}
