/* Gives the planned areas their memory. Allocations outlive plans, so new sizes rarely allocate. */
#include "exec/history.h"

#include <stdlib.h>

void hyc_free_pool(hyc_executor *ex) {
    while (ex->pool_count > 0)
        hyc_free(&ex->allocator, &ex->pool[--ex->pool_count]);
    free(ex->pool);
    ex->pool = nullptr;
    ex->pool_capacity = 0;
}

/* Gives a table room for `count` items, of which the new ones are zeros. */
static bool grow(void *table, int *capacity, int count, size_t item_bytes) {
    void **items = table;
    if (count < *capacity)
        return true;
    count += count / 2 + 1;
    char *larger = realloc(*items, count * item_bytes);
    if (!larger)
        return false;
    memset(larger + *capacity * item_bytes, 0, (count - *capacity) * item_bytes);
    *items = larger;
    *capacity = count;
    return true;
}

static bool grow_tables(hyc_executor *ex) {
    hyc_history *h = ex->history;
    int areas = ex->cache.areas.count, fresh = areas - ex->cache.sealed;
    return grow(&ex->address, &ex->address_capacity, areas, sizeof *ex->address) &&
           grow(&ex->pool, &ex->pool_capacity, ex->pool_count + fresh, sizeof *ex->pool) &&
           grow(&h->plans, &h->plan_capacity, ex->cache.plans.count, sizeof *h->plans) &&
           grow(&h->loops, &h->loop_capacity, ex->cache.inputs.flow->block_count,
                sizeof *h->loops) &&
           grow(&h->nests, &h->nest_capacity, hyc_form_count(ex->algorithm), sizeof *h->nests) &&
           grow(&h->ops, &h->op_capacity, ex->cache.op_count, sizeof *h->ops);
}

void hyc_forget_addresses(hyc_executor *ex) {
    for (int a = 0; a < ex->address_capacity; a++)
        ex->address[a] = nullptr;
    ex->epoch++;
}

/* Puts the tightest spare that fits, or else an empty allocation, in the pool's place `k`. An area
 * that is back from the shelf takes its `former` memory, which its graphs have. */
static void take_spare(hyc_executor *ex, int k, const hyc_area *area, const void *former) {
    hyc_allocation *pool = ex->pool, *best = nullptr;
    for (hyc_allocation *spare = pool + k; spare < pool + ex->pool_count; spare++) {
        if (spare->memory == area->memory && spare->bytes >= area->bytes &&
            (former ? spare->data == former : !best || spare->bytes < best->bytes))
            best = spare;
        if (best && (former || best->bytes == area->bytes))
            break;
    }
    if (!best)
        *(best = &pool[ex->pool_count++]) = (hyc_allocation){};
    hyc_allocation taken = *best;
    *best = pool[k];
    pool[k] = taken;
}

/* Frees the spares of a kind that has been outgrown, and says whether there were any. */
static bool free_spares(hyc_executor *ex, hyc_memory memory) {
    bool any = false;
    for (int k = ex->pool_count - 1;
         !ex->is_captured && k >= ex->cache.areas.count - hyc_first_pool_area(ex->algorithm); k--) {
        if (ex->pool[k].memory == memory) {
            hyc_free(&ex->allocator, &ex->pool[k]);
            ex->pool[k] = ex->pool[--ex->pool_count];
            any = true;
        }
    }
    return any;
}

static hyc_status allocate_for(hyc_executor *ex, const hyc_area *area, size_t bytes,
                               hyc_allocation *result) {
    hyc_status status = hyc_allocate(&ex->allocator, area->memory, bytes, result);
    ex->epoch++;
    return status == HYC_OK
               ? HYC_OK
               : hyc_prefix_error(status, "buffer '%s'", ex->algorithm->buffers[area->buffer].name);
}

static hyc_status provide_pool(hyc_executor *ex) {
    const hyc_plan_cache *cache = &ex->cache;
    int start = hyc_first_pool_area(ex->algorithm),
        first = cache->sealed > start ? cache->sealed : start;
    for (int a = first; a < cache->areas.count; a++)
        take_spare(ex, a - start, &cache->areas.items[a], ex->address[a]);
    bool outgrown[HYC_MEMORIES] = {false};
    for (int a = first; a < cache->areas.count; a++) {
        const hyc_area *area = &cache->areas.items[a];
        hyc_allocation *allocation = &ex->pool[a - start];
        if (!allocation->data) {
            /* Sizes that grew once tend to grow again. */
            outgrown[area->memory] |= free_spares(ex, area->memory);
            size_t headroom = hyc_clamp(area->bytes / 2, 0, cache->inputs.limits.headroom);
            HYC_RETURN_IF_ERROR(allocate_for(
                ex, area, area->bytes + outgrown[area->memory] * headroom, allocation));
        }
        ex->address[a] = allocation->data;
    }
    return HYC_OK;
}

static hyc_status provide_state(hyc_executor *ex) {
    for (int k = 0; k < ex->flow.states.count; k++) {
        for (int side = 0, b = ex->flow.states.items[k]; side < 2; side++) {
            const hyc_area *area = &ex->cache.areas.items[hyc_home(b, side)];
            hyc_allocation *home = &ex->state[b].home[side];
            if (area->used && (!home->data || home->bytes < area->bytes)) {
                hyc_free(&ex->allocator, home);
                HYC_RETURN_IF_ERROR(allocate_for(ex, area, area->bytes, home));
            }
            ex->address[hyc_home(b, side)] = home->data;
        }
    }
    return HYC_OK;
}

hyc_status hyc_provide(hyc_executor *ex) {
    if (!grow_tables(ex))
        return hyc_no_memory();
    HYC_RETURN_IF_ERROR(provide_pool(ex));
    ex->cache.sealed = ex->cache.areas.count;
    return provide_state(ex);
}

hyc_status hyc_plan_for(hyc_executor *ex, hyc_plan_cache *cache, const hyc_plan_inputs *in,
                        const hyc_residency *state) {
    for (int k = 0; k < ex->stated->sweep_count; k++) /* its depth may depend on the card */
        if (hyc_side_of_sweep(in, &ex->stated->sweeps[k]) == HYC_GPU_SIDE)
            HYC_RETURN_IF_ERROR(hyc_enter_gpu(ex->env));
    return hyc_cache_start(cache, in, state);
}

static hyc_status plan(hyc_executor *ex, size_t budget, unsigned disabled) {
    hyc_drop_present_plans(ex);
    hyc_plan_inputs in = hyc_inputs_for(ex, &ex->arguments);
    in.budget = budget;
    in.options.disabled |= disabled;
    HYC_RETURN_IF_ERROR(hyc_plan_for(ex, &ex->cache, &in, ex->state_at));
    ex->algorithm = ex->cache.inputs.algorithm;
    if (ex->cache.rewriting)
        ex->arguments.sizes = ex->cache.rewriting->sizes;
    return HYC_OK;
}

static bool fits(const hyc_executor *ex, size_t room) {
    return hyc_cache_bytes(&ex->cache, HYC_ON_GPU) <= room;
}

/* Each stage keeps to its budget, but not to what other buffers leave of it. */
static hyc_status stream_within(hyc_executor *ex, size_t room, unsigned disabled) {
    enum { ATTEMPTS = 4 };
    size_t budget = hyc_clamp(room, 1, SIZE_MAX);
    for (int k = 0; k < ATTEMPTS && !fits(ex, room); k++) {
        size_t excess = hyc_cache_bytes(&ex->cache, HYC_ON_GPU) - room;
        budget -= k > 0 ? hyc_clamp(2 * excess, budget / 8, budget / 2) : 0;
        HYC_RETURN_IF_ERROR(plan(ex, budget, disabled));
    }
    return HYC_OK;
}

/* Sweeps may need a second copy of a buffer that their steps update in place. So the data stays on
 * the GPU if it fits either with them or without, and otherwise it streams through. */
static hyc_status plan_within(hyc_executor *ex, size_t room) {
    if (!fits(ex, room) && ex->cache.rewriting)
        HYC_RETURN_IF_ERROR(plan(ex, 0, HYC_OPT_SWEEP));
    HYC_RETURN_IF_ERROR(stream_within(ex, room, 0));
    return ex->cache.rewriting ? stream_within(ex, room, HYC_OPT_SWEEP) : HYC_OK;
}

static hyc_status refuse(const hyc_executor *ex, size_t needed, size_t room) {
    enum { NAMED = 3 };
    hyc_set_error("the GPU's memory is too small: %zu bytes are needed and %zu are free%s; the "
                  "largest buffers are",
                  needed, room, ex->env->options.gpu_memory ? " under the cap" : "");
    int named[NAMED] = {-1, -1, -1};
    for (int k = 0; k < NAMED; k++) {
        int largest = -1;
        for (int b = 0; b < ex->stated->buffer_count; b++)
            if (ex->cache.on_gpu[b] && b != named[0] && b != named[1] &&
                (largest < 0 || ex->arguments.bytes[b] > ex->arguments.bytes[largest]))
                largest = b;
        if ((named[k] = largest) >= 0)
            hyc_append_error("%s '%s' (%zu)", k ? "," : "", ex->algorithm->buffers[largest].name,
                             ex->arguments.bytes[largest]);
    }
    return HYC_ERROR_MEMORY;
}

/* Starts again with nothing to spare, and streams the data through if it cannot stay. */
static hyc_status fit_gpu(hyc_executor *ex) {
    enum { DRIVERS_SHARE = 16 };
    hyc_free_pool(ex);
    hyc_forget_addresses(ex);
    ex->cache.sealed = 0;
    HYC_RETURN_IF_ERROR(hyc_enter_gpu(ex->env));
    size_t cap = ex->env->options.gpu_memory;
    if (!cap || ex->env->backend->available(ex->env->gpu) < cap)
        hyc_clear_shelf(ex); /* its handles and graphs take room, but not under the cap */
    size_t room = ex->env->backend->available(ex->env->gpu);
    room -= room / DRIVERS_SHARE;
    if (cap && cap - ex->allocator.held[HYC_ON_GPU] < room)
        room = cap - ex->allocator.held[HYC_ON_GPU];
    for (int k = 0; k < ex->flow.states.count; k++)
        if (ex->cache.areas.items[hyc_home(ex->flow.states.items[k], HYC_GPU_SIDE)].used)
            room += ex->state[ex->flow.states.items[k]].home[HYC_GPU_SIDE].bytes;
    HYC_RETURN_IF_ERROR(plan_within(ex, room));
    size_t needed = hyc_cache_bytes(&ex->cache, HYC_ON_GPU);
    return needed > room ? refuse(ex, needed, room) : hyc_provide(ex);
}

hyc_status hyc_prepare(hyc_executor *ex, const hyc_arguments *arguments) {
    if (hyc_adopt_arguments(ex, arguments))
        return HYC_OK;
    hyc_status status = plan(ex, 0, 0);
    if (status == HYC_OK) {
        size_t cap = ex->env->options.gpu_memory;
        bool over_cap = cap && hyc_cache_bytes(&ex->cache, HYC_ON_GPU) > cap;
        status = over_cap ? HYC_ERROR_MEMORY : hyc_provide(ex);
        if (status == HYC_ERROR_MEMORY && ex->cache.uses_gpu)
            status = fit_gpu(ex);
    }
    if (status == HYC_OK)
        ex->first_plan = ex->cache.plans.items[0];
    else
        hyc_drop_plans_and_pool(ex);
    return status;
}
