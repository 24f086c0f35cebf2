/* Unrolls a sweep's rounds into stages, and decides where each version of a field is kept. */
#include "exec/cpu_sweeps/parts.h"

#include <stdlib.h>
#include <string.h>

typedef struct scheduler {
    sweep *s;
    sweep_version *versions;
    sweep_version **names; /* the stages' tables of versions */
    sweep_store *operands;
} scheduler;

static void copy_box(const hyc_box *box) {
    const hyc_cursor from = box->cursors[0], to = box->cursors[1];
    for (int64_t plane = 0; plane < box->counts[0]; plane++)
        for (int64_t row = 0; row < box->counts[1]; row++)
            memcpy(to.at + plane * to.strides[0] + row * to.strides[1],
                   from.at + plane * from.strides[0] + row * from.strides[1],
                   box->counts[LAST_AXIS] * to.strides[LAST_AXIS]);
}

static const hyc_level copy_level = {
    .run = copy_box,
    .taps = (const hyc_tap[]){{.field = 0}, {.field = 1, .stores = true}},
    .tap_count = 2};

static const hyc_tap *end_of_taps(const hyc_level *level) {
    return level->tap_count ? level->taps + level->tap_count : level->taps;
}

static void raise_to(int *most, int value) {
    *most = value > *most ? value : *most;
}

static sweep_version *new_version(scheduler *in, size_t bytes) {
    *in->versions = (sweep_version){.bytes = bytes};
    return in->versions++;
}

static void keep_in_operand(scheduler *in, sweep_version *version, const void *data,
                            bool unwrapped) {
    const sweep *s = in->s;
    sweep_store *store = version->store = in->operands++;
    *store = (sweep_store){.kind = unwrapped ? IN_UNWRAPPED_OPERAND : IN_OPERAND};
    for (int axis = LAST_AXIS; axis >= 0; axis--)
        store->strides[axis] = axis == LAST_AXIS ? (ptrdiff_t)version->bytes
                                                 : store->strides[axis + 1] * s->extents[axis + 1];
    store->start = (uintptr_t)data - s->frame->first * store->strides[s->first_axis];
}

static void add_stage(sweep *s, const hyc_level *level, sweep_version **versions, int round) {
    const int number = s->stage_count++;
    sweep_stage *stage = &s->stages[number];
    *stage = (sweep_stage){level, versions, .round = round};
    for (const hyc_tap *tap = stage->level->taps; tap != end_of_taps(stage->level); tap++) {
        for (int axis = 0; axis < AXES; axis++) {
            raise_to(&stage->radii[axis], abs(tap->offsets[axis]));
            s->wraps[axis] |= tap->rule == HYC_EDGE_WRAP && tap->offsets[axis];
        }
        if (tap->rule == HYC_EDGE_ZERO)
            s->zero_bytes = hyc_greater(s->zero_bytes, versions[tap->field]->bytes);
    }
    stage->lag = number ? stage[-1].lag + stage->radii[s->first_axis] : 0;
    for (const hyc_tap *tap = stage->level->taps; tap != end_of_taps(stage->level); tap++) {
        sweep_version *version = versions[tap->field];
        version->last_stage = number;
        raise_to(&version->reach, stage->lag + abs(tap->offsets[s->first_axis]));
        raise_to(&s->reach, version->reach);
    }
}

/* Gives its versions, by field. `earlier` are those of the round before, if any. */
static sweep_version **add_round(scheduler *in, sweep_version **earlier, int round) {
    const hyc_sweep_job *job = in->s->job;
    const hyc_frame *frame = in->s->frame;
    sweep_version **versions = in->names;
    in->names += job->field_count;
    for (int k = 0; k < job->field_count; k++)
        versions[k] = earlier && k < job->input_count
                          ? earlier[k < job->output_count ? job->outputs[k] : k]
                          : new_version(in, job->field_bytes[k]);
    for (int k = 0; !earlier && k < job->input_count; k++)
        keep_in_operand(in, versions[k], frame->operands[k].from, frame->unwrapped);
    for (int k = 0; k < job->level_count; k++)
        if (job->levels[k].rounds !=
            (round < frame->rounds - 1 ? HYC_LAST_ROUND : HYC_EARLIER_ROUNDS))
            add_stage(in->s, &job->levels[k], versions, round);
    return versions;
}

/* Takes in what this tap reads for the cells of `from`. A mirror turns it round at the edge. */
static void widen(sweep_rim *rim, sweep_rim from, const hyc_tap *tap, int axis) {
    const int offset = tap->offsets[axis], turned = tap->rule == HYC_EDGE_MIRROR ? abs(offset) : 0;
    raise_to(&rim->before, from.before + (offset < 0 ? -offset : turned));
    raise_to(&rim->after, from.after + (offset > 0 ? offset : turned));
}

/* Going backwards, each stage computes what its readers need, and needs its taps round that. */
static void find_rims(sweep *s, int axis) {
    for (int number = s->stage_count - 1; number >= 0; number--) {
        sweep_stage *stage = &s->stages[number];
        for (const hyc_tap *tap = stage->level->taps; tap != end_of_taps(stage->level); tap++)
            if (tap->stores)
                widen(&stage->rim[axis], stage->versions[tap->field]->rim[axis], tap, axis);
        for (const hyc_tap *tap = stage->level->taps; tap != end_of_taps(stage->level); tap++)
            widen(&stage->versions[tap->field]->rim[axis], stage->rim[axis], tap, axis);
        raise_to(&s->rim[axis], stage->rim[axis].before);
        raise_to(&s->rim[axis], stage->rim[axis].after);
    }
}

/* A version that is computed beyond its tile would overwrite other threads' cells in an output. */
static void place_output(scheduler *in, sweep_version *version, void *data) {
    bool has_rim = false;
    for (int axis = 0; axis < AXES; axis++)
        has_rim |= version->rim[axis].before || version->rim[axis].after;
    if (version->store || has_rim) {
        sweep_version **ends = in->names;
        in->names += 2;
        ends[0] = version;
        ends[1] = version = new_version(in, version->bytes);
        add_stage(in->s, &copy_level, ends, 0);
    }
    keep_in_operand(in, version, data, false);
}

/* A stage may write over a version whose readers are all ahead of it. For a plain swap that leaves
 * two rings at any depth, and stores go to rows that have just been read. */
static void keep_in_ring(sweep *s, sweep_version *version, int stage) {
    sweep_store *ring = s->rings;
    while (ring < s->rings + s->ring_count &&
           (ring->strides[LAST_AXIS] != (ptrdiff_t)version->bytes || ring->free_from > stage ||
            ring->free_lag > s->stages[stage].lag))
        ring++;
    s->ring_count += ring == s->rings + s->ring_count;
    *ring = (sweep_store){.kind = IN_RING,
                          .strides[LAST_AXIS] = (ptrdiff_t)version->bytes,
                          .free_from = version->last_stage + 1,
                          .free_lag = version->reach};
    version->store = ring;
}

static void *take(char **memory, size_t bytes) {
    return (*memory += bytes) - bytes;
}

hyc_status hyc_schedule_sweep(sweep *s, hyc_call *call) {
    const hyc_sweep_job *job = s->job;
    const size_t rounds = s->frame->rounds;
    const size_t stages = rounds * job->level_count + job->output_count;
    const size_t versions = rounds * job->field_count + 2 * (size_t)job->output_count;
    const size_t each = sizeof(sweep_version) + sizeof(sweep_version *) + 2 * sizeof(sweep_store);
    char *memory = hyc_scratch(call, stages * sizeof(sweep_stage) + versions * each);
    if (!memory)
        return HYC_ERROR_MEMORY;
    scheduler in = {.s = s};
    s->stages = take(&memory, stages * sizeof(sweep_stage));
    s->rings = take(&memory, versions * sizeof(sweep_store));
    in.operands = take(&memory, versions * sizeof(sweep_store));
    in.versions = take(&memory, versions * sizeof(sweep_version));
    in.names = take(&memory, versions * sizeof(sweep_version *));

    sweep_version **last = add_round(&in, nullptr, 0);
    for (int round = 1; round < s->frame->rounds; round++)
        last = add_round(&in, last, round);
    for (int axis = s->first_axis; axis < AXES; axis++)
        find_rims(s, axis);
    for (int k = 0; k < job->output_count; k++)
        place_output(&in, last[job->outputs[k]], s->frame->operands[job->first_output + k].to);
    for (int number = 0; number < s->stage_count; number++) {
        const sweep_stage *stage = &s->stages[number];
        for (const hyc_tap *tap = stage->level->taps; tap != end_of_taps(stage->level); tap++)
            if (!stage->versions[tap->field]->store)
                keep_in_ring(s, stage->versions[tap->field], number);
    }
    return HYC_OK;
}
