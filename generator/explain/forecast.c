#include "generator/explain/forecast.h"

#include "generator/loops/appends.h"
#include "plan/sizes.h"

#include <hycuda/loops/program.h>

#include <errno.h>
#include <inttypes.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { ASSUMED_SIZE = 1000, ASSUMED_ELEMENT_BYTES = 8 };

/* What the settings change. */
typedef struct guesses {
    hyc_size *sizes;
    hyc_buffer *buffers;
    bool *is_set;       /* by size */
    const char **place; /* by buffer, or null */
} guesses;

static bool parse_integer(const char *text, int64_t *value) {
    char *end;
    errno = 0;
    *value = strtoll(text, &end, strcasestr(text, "0x") ? 16 : 10);
    return end > text && errno == 0 && end[strspn(end, "uUlL \t\n")] == '\0';
}

static hyc_status set_size(guesses *g, const model_named_size *named, const char *value) {
    hyc_size *size = &g->sizes[named->number];
    if (named->origin == SIZE_DERIVED)
        return hyc_error(HYC_ERROR_ARGUMENT, "'%s' is worked out from other sizes; set those",
                         named->name);
    if (!parse_integer(value, &size->value))
        return hyc_error(HYC_ERROR_ARGUMENT, "'%s' is not an integer", value);
    g->is_set[named->number] = true;
    return HYC_OK;
}

static hyc_status set_place(guesses *g, int buffer, const char *value) {
    const hyc_buffer *b = &g->buffers[buffer];
    bool state = b->role == HYC_STATE;
    if (b->role == HYC_SCRATCH)
        return hyc_error(HYC_ERROR_ARGUMENT, "'%s' is scratch, so the planner places it", b->name);
    if (strcasecmp(value, "plain") != 0 && strcasecmp(value, "gpu") != 0 &&
        strcasecmp(value, state ? "zeros" : "pinned") != 0)
        return hyc_error(HYC_ERROR_ARGUMENT, "'%s' can be plain, %s or gpu", b->name,
                         state ? "zeros" : "pinned");
    g->place[buffer] = value;
    return HYC_OK;
}

static hyc_status apply_setting(const forecast *f, guesses *g, const char *setting) {
    const model *m = f->model;
    const char *equals = strchr(setting, '=');
    if (!equals)
        return hyc_error(HYC_ERROR_ARGUMENT, "it should be NAME=VALUE");
    const char *name = arena_copy(f->arena, setting, equals - setting), *value = equals + 1;
    for (int k = 0; k < m->named_size_count; k++)
        if (strcmp(name, m->named_sizes[k].name) == 0)
            return set_size(g, &m->named_sizes[k], value);
    for (int k = 0; k < m->algorithm.size_count; k++) /* the leaves of imports */
        if (strcmp(name, g->sizes[k].text) == 0 && g->sizes[k].rule < HYC_SIZE_ROUND &&
            (g->sizes[k].rule != HYC_SIZE_CONSTANT || m->sizes[k].from_header))
            return set_size(g, &(model_named_size){name, .number = k}, value);
    bool found = false;
    for (int b = 0; b < m->algorithm.buffer_count; b++) {
        if (strcmp(name, g->buffers[b].name) == 0)
            return set_place(g, b, value);
        if (strcmp(name, arena_printf(f->arena, "sizeof(%s)", m->buffers[b].type_name)) != 0)
            continue;
        int64_t bytes;
        if (!parse_integer(value, &bytes) || bytes < 1)
            return hyc_error(HYC_ERROR_ARGUMENT, "'%s' is not a number of bytes", value);
        g->buffers[b].type.bytes = (size_t)bytes;
        found = true;
    }
    if (found)
        return HYC_OK;
    hyc_set_error("'%s' is no size, buffer or sizeof(type) of this spec", name);
    for (int k = 0; k < m->named_size_count && k < HYC_MESSAGE_BYTES; k++)
        hyc_append_error("%s %s", k ? "," : "; its sizes are", m->named_sizes[k].name);
    return HYC_ERROR_ARGUMENT;
}

static void assume(forecast *f, const char *assumption) {
    *ARENA_APPEND(f->arena, f->assumptions, f->assumption_count) = assumption;
}

static void settle_sizes(forecast *f, guesses *g) {
    const model *m = f->model;
    for (int s = 0; s < m->algorithm.size_count; s++) {
        hyc_size *size = &g->sizes[s];
        int p = m->sizes[s].parameter;
        if (size->rule != HYC_SIZE_GIVEN && p < 0 && !m->sizes[s].from_header)
            continue;
        size->rule = HYC_SIZE_CONSTANT;
        const char *initial = p < 0 ? nullptr : m->parameters[p].initial.text;
        if (g->is_set[s] || (initial && parse_integer(initial, &size->value)))
            continue;
        size->value = ASSUMED_SIZE;
        assume(f, arena_printf(f->arena, "%s=%d", size->text, ASSUMED_SIZE));
    }
    for (int b = 0; b < m->algorithm.buffer_count; b++) {
        if (g->buffers[b].role == HYC_STATE && !g->place[b])
            assume(f, arena_printf(f->arena, "%s=plain", g->buffers[b].name));
        if (g->buffers[b].type.bytes > 0)
            continue;
        assume(f, arena_printf(f->arena, "sizeof(%s)=%d", m->buffers[b].type_name,
                               ASSUMED_ELEMENT_BYTES));
        for (int same = b; same < m->algorithm.buffer_count; same++)
            if (strcmp(m->buffers[same].type_name, m->buffers[b].type_name) == 0)
                g->buffers[same].type.bytes = ASSUMED_ELEMENT_BYTES;
    }
}

static hyc_status never_called(const hyc_frame *frame, hyc_call *call) {
    (void)frame, (void)call;
    abort();
}

/* The planner asks whether a chain has a fused CPU function. */
static void stand_in_for_code(forecast *f) {
    const model *m = f->model;
    hyc_algorithm *a = &f->stated;
    const int count = m->chain_count + m->bound_chain_count;
    hyc_chain *chains = hyc_duplicate(f->arena, m->chains, count * sizeof *chains);
    hyc_step *steps = hyc_duplicate(f->arena, a->steps, a->step_count * sizeof *steps);
    for (int c = 0; c < count; c++)
        chains[c].cpu = m->chain_members[c].fused_on_cpu ? never_called : nullptr;
    for (int s = 0; s < a->step_count; s++)
        steps[s].chain = steps[s].chain ? chains + (steps[s].chain - m->chains) : nullptr;
    a->steps = steps;
}

static void place_arrays(const forecast *f, const guesses *g, hyc_memory *memory,
                         hyc_residency *state) {
    for (int b = 0; b < f->stated.buffer_count; b++) {
        const char *place = g->place[b] ? g->place[b] : "plain";
        hyc_side side = strcasecmp(place, "gpu") == 0 ? HYC_GPU_SIDE : HYC_CPU_SIDE;
        state[b] = HYC_UNWRITTEN;
        if (g->buffers[b].role != HYC_STATE) {
            memory[b] = side == HYC_GPU_SIDE               ? HYC_ON_GPU
                        : strcasecmp(place, "pinned") == 0 ? HYC_PINNED
                                                           : HYC_PLAIN;
        } else if (strcasecmp(place, "zeros") != 0) {
            state[b].area[side] = hyc_home(b, side);
            state[b].written = true;
        }
    }
}

static hyc_status plan(forecast *f, const guesses *g, const char *policy_text) {
    const hyc_algorithm *a = &f->stated;
    hyc_sizing sizing = {a, nullptr, ARENA_NEW(f->arena, const size_t *, a->buffer_count),
                         ARENA_NEW(f->arena, int64_t, a->size_count),
                         ARENA_NEW(f->arena, const char *, a->size_count)};
    size_t *bytes = HYC_NEW(f->arena, bytes, a->buffer_count);
    hyc_evaluate_sizes(&sizing);
    HYC_RETURN_IF_ERROR(hyc_check_sizes(&sizing, bytes));
    hyc_device *asked = HYC_NEW(f->arena, asked, a->routine_count);
    HYC_RETURN_IF_ERROR(hyc_parse_policy(a, asked, policy_text ? policy_text : ""));
    HYC_RETURN_IF_ERROR(
        hyc_resolve_policy(a, asked, HYC_NEW(f->arena, f->policy, a->routine_count)));
    hyc_side *sides = HYC_NEW(f->arena, sides, a->routine_count);
    for (int r = 0; r < a->routine_count; r++)
        sides[r] = f->policy[r] == HYC_GPU ? HYC_GPU_SIDE : HYC_CPU_SIDE;
    hyc_memory *memory = HYC_NEW(f->arena, memory, a->buffer_count);
    hyc_residency *state = HYC_NEW(f->arena, state, a->buffer_count);
    place_arrays(f, g, memory, state);
    hyc_flow *flow = HYC_NEW(f->arena, flow, 1);
    hyc_flow_analyse(flow, a, f->arena);
    f->stated_inputs = (hyc_plan_inputs){a,
                                         flow,
                                         sizing.sizes,
                                         bytes,
                                         memory,
                                         sides,
                                         omp_get_max_threads(),
                                         .options.fixes_counts = true,
                                         .limits = hyc_default_limits(false)};
    HYC_RETURN_IF_ERROR(hyc_cache_start(&f->cache, &f->stated_inputs, state));
    f->algorithm = *f->cache.inputs.algorithm;
    f->flow = *f->cache.inputs.flow;
    return HYC_OK;
}

static hyc_status choose_plans(forecast *f) {
    f->plans = ARENA_NEW(f->arena, const hyc_plan *, f->flow.block_count);
    /* The earliest, but within loops one that has been through them, as a call usually has. */
    const hyc_plan *p = f->cache.plans.items[0];
    for (int b = 0; b < f->flow.block_count; b++) {
        const hyc_plan *earliest = f->cache.of_block[b];
        while (earliest && earliest->sibling)
            earliest = earliest->sibling;
        const hyc_plan *chosen = p && p->block == &f->flow.blocks[b] ? p : earliest;
        f->plans[b] = chosen;
        /* A huge order is not all planned ahead. */
        for (int way = 0; chosen && way < 2; way++)
            if (!chosen->next[way] && chosen->block->next[way] > b)
                HYC_RETURN_IF_ERROR(hyc_next_plan(&f->cache, chosen, way));
        p = chosen ? chosen->next[0] : nullptr;
    }
    return HYC_OK;
}

static hyc_status decide_loops(forecast *f) {
    for (int k = 0; k < f->cache.plans.count; k++) {
        int before = (int)(f->cache.plans.items[k]->block - f->flow.blocks) - 1;
        if (before >= 0 && f->flow.blocks[before].loop == before)
            HYC_RETURN_IF_ERROR(hyc_plan_loop(&f->cache, f->cache.plans.items[k]));
    }
    return HYC_OK;
}

const hyc_loop_plan *loop_on_gpu(const forecast *f, int opener) {
    const hyc_loop_plan *earliest = nullptr;
    for (const hyc_plan *p = f->cache.of_block[opener + 1]; p; p = p->sibling)
        if (p->loop && p->loop->method != HYC_HOST_LOOP)
            earliest = p->loop;
    return earliest;
}

/* The forecast's chains are copies of the model's, or made up for sweeps. */
static bool has_resident_code(const model *m, const hyc_chain *chain) {
    for (int k = 0; chain && k < m->chain_count + m->bound_chain_count; k++)
        if (m->chains[k].operands == chain->operands)
            return can_reside(m, m->chain_members[k].code);
    return false;
}

static bool is_task(const forecast *f, const hyc_op *op) {
    if (op->kind != HYC_OP_RUN || !has_resident_code(f->model, op->run.chain))
        return false;
    const hyc_routine *routine = hyc_routine_at(&f->algorithm, op->step);
    return op->run.indices <= HYC_MOST_RESIDENT_INDICES || routine->flags & HYC_NEST ||
           hyc_is_counted(&f->algorithm, routine);
}

bool is_resident(const forecast *f, int opener) {
    for (int b = opener + 1; hyc_is_within(&f->flow, b, opener); b++)
        for (const hyc_plan *plan = f->cache.of_block[b]; plan; plan = plan->sibling)
            HYC_FOR_OPS(op, plan)
                if (!plan->needs.host && !hyc_is_for_host(op) && op->kind != HYC_OP_TEST &&
                    op->kind != HYC_OP_ENTER && !is_task(f, op))
                    return false;
    return true;
}

hyc_status make_forecast(forecast *f, const explain_request *request) {
    hyc_algorithm *a = &f->stated;
    *a = f->model->algorithm;
    guesses g = {hyc_duplicate(f->arena, a->sizes, a->size_count * sizeof *a->sizes),
                 hyc_duplicate(f->arena, a->buffers, a->buffer_count * sizeof *a->buffers),
                 ARENA_NEW(f->arena, bool, a->size_count),
                 ARENA_NEW(f->arena, const char *, a->buffer_count)};
    a->sizes = g.sizes;
    a->buffers = g.buffers;
    for (int k = 0; k < request->setting_count; k++)
        if (apply_setting(f, &g, request->settings[k]) != HYC_OK)
            return hyc_prefix_error(HYC_ERROR_ARGUMENT, "--set %s", request->settings[k]);
    settle_sizes(f, &g);
    stand_in_for_code(f);
    HYC_RETURN_IF_ERROR(plan(f, &g, request->policy));
    HYC_RETURN_IF_ERROR(choose_plans(f));
    return decide_loops(f);
}

static bool reads(const hyc_routine *routine, int buffer) {
    for (int a = 0; a < routine->access_count; a++)
        if (routine->accesses[a].buffer == buffer)
            return hyc_needs_contents(&routine->accesses[a]);
    return false;
}

int reader_of(const forecast *f, const hyc_plan *plan, const hyc_crossing *crossing, int *buffer) {
    const hyc_algorithm *a = &f->algorithm;
    *buffer = crossing->buffer;
    for (int s = crossing->step; s < plan->block->end; s++) {
        const hyc_step *step = &a->steps[s];
        if (step->one_way)
            continue;
        if (step->kind == HYC_SWAP)
            *buffer = *buffer == step->target  ? step->other
                      : *buffer == step->other ? step->target
                                               : *buffer;
        else if (f->cache.inputs.sides[step->target] == crossing->to &&
                 reads(hyc_routine_of(a, step), *buffer))
            return s;
    }
    return plan->block->end;
}

int last_step_of(const hyc_op *op) {
    return op->kind == HYC_OP_RUN ? op->step + op->run.steps - 1 : op->last_step;
}

const char *steps_text(const forecast *f, int first, int last) {
    const hyc_algorithm *a = &f->algorithm;
    const hyc_step *step = &a->steps[first];
    const char *keyword = step->kind == HYC_REPEAT ? "%repeat"
                          : step->kind == HYC_IF   ? "%if"
                                                   : "%break";
    const int origin = hyc_origin_of(f->cache.rewriting, first).first;
    if (step->kind == HYC_REPEAT && step->target >= f->stated.size_count)
        return a->sizes[step->target].varies ? "%repeat (passes)"
                                             : arena_printf(f->arena, "%%repeat (%" PRId64 ")",
                                                            f->cache.inputs.sizes[step->target]);
    if (step->kind == f->stated.steps[origin].kind && f->model->headings[origin])
        return arena_printf(f->arena, "%s %s", keyword, f->model->headings[origin]);
    switch (step->kind) {
    case HYC_RUN: {
        const char *name = hyc_routine_of(a, step)->name;
        return first == last
                   ? name
                   : arena_printf(f->arena, "%s + %s", name, steps_text(f, first + 1, last));
    }
    case HYC_SWAP:
        if (step->one_way)
            return arena_printf(f->arena, "%s starts as %s%s", a->buffers[step->target].name,
                                step->other == step->target ? "zeros" : "a copy of ",
                                step->other == step->target ? "" : a->buffers[step->other].name);
        return arena_printf(f->arena, "%%swap (%s, %s)", a->buffers[step->target].name,
                            a->buffers[step->other].name);
    case HYC_REPEAT:
        return arena_printf(f->arena, "%%repeat (%s)", a->sizes[step->target].text);
    case HYC_BREAK:
    case HYC_IF:
        return arena_printf(f->arena, "%s (%s%s)", keyword, step->negate ? "!" : "",
                            a->buffers[step->target].name);
    default:
        return step->kind == HYC_ELSE ? "%else" : "end";
    }
}

static void print_plans(const forecast *f, FILE *out) {
    bool *resident = ARENA_NEW(f->arena, bool, f->flow.block_count);
    for (int b = 0; b < f->flow.block_count; b++)
        resident[b] = f->flow.blocks[b].turn.kind == HYC_REPEAT && is_resident(f, b);
    hyc_print_plans(out, &f->cache, resident);
}

bool explain(arena *arena, const model *m, const explain_request *request, FILE *out,
             FILE *messages) {
    forecast f = {.arena = arena, .model = m};
    hyc_status status = make_forecast(&f, request);
    if (status != HYC_OK)
        fprintf(messages, "hycuda: error: %s\n", hyc_last_error());
    else if (request->dot)
        print_dot(&f, out);
    else if (request->plan)
        print_plans(&f, out);
    else
        print_text(&f, out);
    for (int k = 0; status != HYC_OK && k < f.assumption_count; k++)
        fprintf(messages, "hycuda: note: %s was assumed; --set changes it\n", f.assumptions[k]);
    hyc_cache_free(&f.cache);
    return status == HYC_OK;
}
