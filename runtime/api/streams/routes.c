/* Decides where a call has each buffer between the stations, and so what the stations for transfers
 * copy. A section reaches small buffers wherever they are, which is sooner than another thread
 * could bring them. */
#include "api/streams/parts.h"

typedef struct router {
    hyc_line *line;
    const hyc_algorithm *algorithm;
    hyc_submission *call;
    const hyc_limits *limits;
} router;

static bool is_result(const router *r, int buffer) {
    return hyc_is_result(r->algorithm->buffers[buffer].role);
}

static bool has(const router *r, int buffer, hyc_site site) {
    return r->line->holders[buffer] >> site & 1;
}

/* The first section after this station that takes or gives the buffer, or null. */
static const hyc_section *next_user(const router *r, int station, int b) {
    while (++station < r->line->count) {
        const hyc_section *section = r->line->stations[station].section;
        if (section && section->algorithm.buffers[b].role != HYC_SCRATCH)
            return section;
    }
    return nullptr;
}

static bool wants_on_gpu(const router *r, int station, int b) {
    const hyc_section *section = r->line->stations[station].section;
    const hyc_arguments *given = &r->call->arguments;
    /* Only a section knows how much of a list is to cross. */
    if (section->sides[b] != HYC_GPU_SIDE || hyc_is_list(r->algorithm, b))
        return false;
    if (section->algorithm.buffers[b].role != HYC_OUTPUT)
        return has(r, b, HYC_OWN_GPU) || given->bytes[b] >= r->limits->handed_over;
    const bool is_pinned = !is_result(r, b) || given->memory[b] == HYC_PINNED;
    const hyc_section *next = next_user(r, station, b);
    /* A kernel stores a small one across the bus by itself. */
    return (next && next->sides[b] == HYC_GPU_SIDE) ||
           given->bytes[b] >= (is_pinned ? r->limits->small : r->limits->handed_over);
}

static hyc_site choose_site(const router *r, int station, int b) {
    const hyc_section *section = r->line->stations[station].section;
    const hyc_arguments *given = &r->call->arguments;
    const bool wants_gpu = wants_on_gpu(r, station, b);
    const bool may_use_callers =
        is_result(r, b) ||
        (section->algorithm.buffers[b].role == HYC_INPUT && has(r, b, HYC_CALLERS));
    if (may_use_callers &&
        (!wants_gpu || (given->memory[b] == HYC_ON_GPU && given->layouts[b].rank == 0)))
        return HYC_CALLERS;
    return wants_gpu ? HYC_OWN_GPU : HYC_OWN_HOST;
}

/* Has a station for transfers copy the buffer to this site, unless it is there. */
static void bring(const router *r, int b, hyc_site site, int station) {
    if (has(r, b, site))
        return;
    hyc_site *sites = r->call->sites[station];
    sites[b] = site;
    sites[r->algorithm->buffer_count + b] = (hyc_site)__builtin_ctz(r->line->holders[b]);
    r->line->holders[b] |= 1 << site;
}

static bool is_staged(const hyc_arguments *given, const hyc_limits *limits, int b) {
    return given->memory[b] == HYC_PLAIN && given->bytes[b] >= limits->handed_over &&
           given->bytes[b] <= limits->pinned;
}

bool hyc_want_staging(hyc_stream_state *stream, const hyc_submission *call) {
    const hyc_executor *ex = stream->front->subject.ex;
    hyc_staging wanted = stream->staging;
    for (int k = 0; ex->env->backend && k < ex->flow.callers.count; k++) {
        const int b = ex->flow.callers.items[k];
        if (is_staged(&call->arguments, &ex->env->inputs.limits, b)) {
            wanted.inputs |= ex->stated->buffers[b].role != HYC_OUTPUT;
            wanted.outputs |= ex->stated->buffers[b].role != HYC_INPUT;
        }
    }
    return hyc_update(&stream->staging, &wanted, sizeof wanted);
}

/* The line's first station can stage only what no section has written. */
static void fetch(const router *r, int b, hyc_site site, int station) {
    if (site == HYC_OWN_GPU && r->line->holders[b] == 1 << HYC_CALLERS && r->line->staging.inputs &&
        is_staged(&r->call->arguments, r->limits, b) && (station == 1 || !is_result(r, b)))
        bring(r, b, HYC_OWN_HOST, 0);
    bring(r, b, site, station);
}

/* Its last can stage only what no later section reads. */
static void deliver(const router *r, int b, int station) {
    if (r->line->holders[b] == 1 << HYC_OWN_GPU && r->line->staging.outputs &&
        is_staged(&r->call->arguments, r->limits, b) && !next_user(r, station, b)) {
        bring(r, b, HYC_OWN_HOST, station);
        station = r->line->count - 1;
    }
    bring(r, b, HYC_CALLERS, station);
}

/* Whatever a section lacks was there by the time of the latest station for transfers. */
static void route_section(const router *r, int station, int latest_transfers) {
    const hyc_section *section = r->line->stations[station].section;
    const hyc_numbers *callers = &r->line->stations[station].ex->flow.callers;
    for (int k = 0; k < callers->count; k++) {
        const int b = callers->items[k];
        const hyc_role role = section->algorithm.buffers[b].role;
        const hyc_site site = r->call->sites[station][b] = choose_site(r, station, b);
        if (role != HYC_OUTPUT)
            fetch(r, b, site, latest_transfers);
        if (role != HYC_INPUT)
            r->line->holders[b] = 1 << site;
        if (role != HYC_INPUT && is_result(r, b) && r->line->last_writer[b] == station)
            deliver(r, b, station + 1);
    }
}

static void choose_sites(const router *r) {
    const int buffers = r->algorithm->buffer_count;
    memset(r->line->holders, 1 << HYC_CALLERS, buffers);
    for (int k = 0; k < r->line->count; k++)
        memset(r->call->sites[k], HYC_NO_SITE, 2 * (size_t)buffers);
    for (int k = 0, latest_transfers = -1; k < r->line->count; k++) {
        if (r->line->stations[k].section)
            route_section(r, k, latest_transfers);
        else
            latest_transfers = k;
    }
}

static hyc_status provide(hyc_stream_state *stream, hyc_allocation *own, hyc_side side,
                          size_t bytes) {
    hyc_allocator *allocator = &stream->front->subject.ex->allocator;
    hyc_environment *env = allocator->env;
    if (own->data && own->bytes >= bytes)
        return HYC_OK;
    bytes += own->data ? hyc_clamp(bytes / 2, 0, env->inputs.limits.headroom) : 0;
    hyc_free(allocator, own);
    if (side == HYC_CPU_SIDE)
        return hyc_allocate(allocator,
                            env->gpu && bytes <= env->inputs.limits.pinned ? HYC_PINNED : HYC_PLAIN,
                            bytes, own);
    /* The other calls in flight and the sections need room too. */
    HYC_RETURN_IF_ERROR(hyc_enter_gpu(env));
    if (bytes > env->backend->available(env->gpu) / 2 / stream->depth)
        return hyc_error(HYC_ERROR_MEMORY, "the GPU's memory is too small for calls in flight");
    return hyc_allocate(allocator, HYC_ON_GPU, bytes, own);
}

static hyc_status provide_sites(hyc_stream_state *stream, const router *r) {
    for (int k = 0; k < r->line->count; k++) {
        for (int b = 0; b < r->algorithm->buffer_count; b++) {
            const hyc_site site = r->call->sites[k][b];
            if (site < HYC_CALLERS)
                HYC_RETURN_IF_ERROR(provide(stream, &r->call->own[b][site], (hyc_side)site,
                                            r->call->arguments.bytes[b]));
        }
    }
    return HYC_OK;
}

/* The latest call in flight that has some of this array's bytes, where either writes them; or 0. */
static hyc_ticket latest_conflict(const hyc_stream_state *stream, const router *r, int b) {
    const hyc_numbers *callers = &stream->front->subject.ex->flow.callers;
    const hyc_strided_array array = hyc_array_of(&r->call->arguments, b);
    for (hyc_ticket t = stream->submitted, over = stream->finished.value; t > over; t--) {
        const hyc_arguments *earlier = &hyc_submission_of(stream, t)->arguments;
        for (int k = 0; k < callers->count; k++)
            if ((is_result(r, b) || is_result(r, callers->items[k])) &&
                hyc_arrays_overlap(array, hyc_array_of(earlier, callers->items[k])))
                return t;
    }
    return 0;
}

/* A call waits only at the first station that has the array, so it overlaps until then. */
static void follow_conflicts(const hyc_stream_state *stream, const router *r) {
    const hyc_numbers *callers = &stream->front->subject.ex->flow.callers;
    hyc_submission *call = r->call;
    for (int k = 0; k < callers->count; k++) {
        const int b = callers->items[k];
        const hyc_ticket earlier = latest_conflict(stream, r, b);
        for (int s = 0; earlier && s < r->line->count; s++)
            if (earlier > call->follows[s] &&
                (call->sites[s][b] == HYC_CALLERS ||
                 call->sites[s][r->algorithm->buffer_count + b] == HYC_CALLERS))
                call->follows[s] = earlier;
    }
}

hyc_status hyc_route(hyc_stream_state *stream, hyc_submission *call) {
    const hyc_environment *env = &stream->front->env;
    const router r = {&stream->cut, env->algorithm, call, &env->inputs.limits};
    choose_sites(&r);
    follow_conflicts(stream, &r);
    return provide_sites(stream, &r);
}

void hyc_free_sites(hyc_stream_state *stream) {
    hyc_executor *ex = stream->front->subject.ex;
    for (int k = 0; k < stream->depth; k++)
        for (int b = 0; b < ex->stated->buffer_count; b++)
            for (int side = 0; side < 2; side++)
                hyc_free(&ex->allocator, &stream->submissions[k].own[b][side]);
}
