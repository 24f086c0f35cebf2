/* Sets up the stations of a line, and moves the instance's state to them and back. */
#include "api/streams/parts.h"

/* An input that a section rewrites for a later one is first copied. */
static bool rewrites_input(const hyc_algorithm *whole, const hyc_section *section) {
    for (int b = 0; b < whole->buffer_count; b++)
        if (whole->buffers[b].role == HYC_INPUT && section->algorithm.buffers[b].role == HYC_INOUT)
            return true;
    return false;
}

/* A station for transfers stands on each side of a section that uses the GPU. */
static void lay_out(hyc_line *line, const hyc_algorithm *whole, const hyc_section *sections,
                    int count) {
    bool copies = false, uses_gpu = false;
    for (int k = 0; k < count; k++) {
        copies |= rewrites_input(whole, &sections[k]);
        uses_gpu |= sections[k].uses_gpu;
    }
    line->count = uses_gpu && line->staging.inputs;
    for (const hyc_section *section = sections; section < sections + count; section++) {
        line->count += copies || section->uses_gpu;
        for (int b = 0; b < whole->buffer_count; b++) {
            const hyc_role role = section->algorithm.buffers[b].role;
            if (role == HYC_OUTPUT || role == HYC_INOUT)
                line->last_writer[b] = line->count;
        }
        line->stations[line->count++].section = section;
        copies = section->uses_gpu;
    }
    line->count += copies + (uses_gpu && line->staging.outputs);
}

static void describe_station(hyc_line *line, hyc_station *station, const hyc_algorithm *whole) {
    hyc_arena *arena = &line->arena;
    station->algorithm =
        station->section ? station->section->algorithm : hyc_copier_for(whole, arena);
    const size_t bytes = strlen(whole->name) + sizeof ", station 99 of 99";
    char *name = hyc_take(arena, bytes);
    snprintf(name, bytes, "%s, station %d of %d", whole->name, (int)(station - line->stations) + 1,
             line->count);
    station->algorithm.name = name;
    station->arguments = hyc_new_arguments(&station->algorithm, arena);
    station->arguments.sides = line->sides;
    station->arguments.may_record = true;
    station->arguments.params = station->params = hyc_take_aligned(arena, whole->params_bytes);
}

static hyc_status design(hyc_stream_state *stream, hyc_line *line, const hyc_side *sides) {
    const hyc_algorithm *whole = stream->front->env.algorithm;
    hyc_arena *arena = &line->arena;
    jmp_buf escape;
    HYC_GUARD_ARENA(arena, &escape);
    line->stations = hyc_take_aligned(arena, (sides ? HYC_MAX_STATIONS : 1) * sizeof(hyc_station));
    if (!sides) {
        line->count = 1;
        return HYC_OK;
    }
    line->staging = stream->staging;
    line->sides = hyc_duplicate(arena, sides, whole->routine_count * sizeof *sides);
    HYC_NEW(arena, line->last_writer, whole->buffer_count);
    HYC_NEW(arena, line->holders, whole->buffer_count);
    hyc_section *sections = HYC_NEW(arena, sections, HYC_MAX_SECTIONS);
    lay_out(line, whole, sections,
            hyc_cut_order(whole, &stream->front->subject.ex->flow, sides, sections, arena));
    for (int k = 0; k < line->count; k++)
        describe_station(line, &line->stations[k], whole);
    return HYC_OK;
}

static hyc_status equip(hyc_station *station, const hyc_environment *front) {
    hyc_options options = front->options;
    options.stream = nullptr;
    if (!station->section) /* copies leave some cores to the other stations */
        options.threads -= options.threads / 4;
    hyc_open_like(&station->env, front, &station->algorithm, &options);
    station->env.inputs.bodies_assert &= station->section && station->section->asserts;
    HYC_RETURN_IF_ERROR(hyc_create_executor(&station->ex, &station->env, &station->algorithm));
    station->reporter = hyc_reporter_for(station->ex);
    return HYC_OK;
}

hyc_status hyc_build_line(hyc_stream_state *stream, hyc_line *line, const hyc_side *sides) {
    const size_t bytes = stream->front->env.algorithm->routine_count * sizeof *sides;
    if (line->count > 0 &&
        (!sides || (memcmp(line->sides, sides, bytes) == 0 &&
                    memcmp(&line->staging, &stream->staging, sizeof line->staging) == 0)))
        return HYC_OK;
    hyc_free_line(line);
    hyc_status status = design(stream, line, sides);
    for (hyc_station *station = line->stations; station && station < line->stations + line->count;
         station++) {
        station->stream = stream;
        hyc_start_counter(&station->arrived, 0);
        if (status == HYC_OK && sides)
            status = equip(station, &stream->front->env);
    }
    if (status != HYC_OK)
        hyc_free_line(line);
    return status;
}

void hyc_free_line(hyc_line *line) {
    hyc_stop_stations(line);
    for (int k = 0; k < line->count; k++) {
        hyc_station *station = &line->stations[k];
        if (station->env.gpu)
            hyc_reenter_gpu(&station->env);
        hyc_destroy_executor(station->ex);
        hyc_close_environment(&station->env);
    }
    hyc_arena_free(&line->arena);
    *line = (hyc_line){};
}

void hyc_lend_state(hyc_stream_state *stream) {
    for (int k = 0; k < stream->cut.count; k++) {
        hyc_executor *ex = stream->cut.stations[k].ex;
        for (int s = 0; s < ex->flow.states.count; s++)
            hyc_move_state(ex, stream->instance->subject.ex, ex->flow.states.items[s]);
        hyc_leave_gpu(ex->env);
    }
}

void hyc_take_back_state(hyc_stream_state *stream) {
    hyc_instance *self = stream->instance;
    for (int k = 0; k < stream->cut.count; k++) {
        hyc_executor *ex = stream->cut.stations[k].ex;
        if (k < stream->spoiled_stations)
            hyc_spoil_written_state(ex);
        for (int s = 0; s < ex->flow.states.count; s++) {
            const int b = ex->flow.states.items[s];
            memcpy(self->shapes[b], stream->front->shapes[b], sizeof self->shapes[b]);
            hyc_move_state(self->subject.ex, ex, b);
        }
    }
    self->sized = false;
    hyc_leave_gpu(&self->env);
}
