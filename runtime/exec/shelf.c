/* Keeps what an executor has made for the shapes of earlier calls, in case they come again. All
 * shapes share one pool, so the shelf holds no buffer's memory. The members for the present shapes
 * lie in the executor itself, where calls that never change them pay nothing for the shelf. */
#include "exec/history.h"

#include <stdlib.h>

/* The executor's members of the same names. An entry without plans is vacant. */
typedef struct hyc_shelved {
    int shape_number;
    const hyc_algorithm *algorithm;
    hyc_arguments arguments;
    int64_t *stated_sizes;
    void *params;
    hyc_tuned_depth *tuned_depths;
    hyc_plan_cache cache;
    const hyc_plan *first_plan;
    hyc_history *history;
    uint64_t epoch, array_key;
    struct hyc_kept **kept[2];
    void **address;
    int address_capacity;

    uint64_t calls, frees; /* the executor's counts when it was shelved */
} hyc_shelved;

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define FOR_ENTRIES(entry, ex)                                                                     \
    for (hyc_shelved *entry = (ex)->shelf; entry < (ex)->shelf + (ex)->shelf_count; entry++)
/* NOLINTEND(bugprone-macro-parentheses) */

#define EXCHANGE(member)                                                                           \
    do {                                                                                           \
        typeof(entry->member) present = ex->member;                                                \
        ex->member = entry->member;                                                                \
        entry->member = present;                                                                   \
    } while (0)

static void exchange(hyc_executor *ex, hyc_shelved *entry) {
    EXCHANGE(shape_number);
    EXCHANGE(algorithm);
    EXCHANGE(arguments);
    EXCHANGE(stated_sizes);
    EXCHANGE(params);
    EXCHANGE(tuned_depths);
    EXCHANGE(cache);
    EXCHANGE(first_plan);
    EXCHANGE(history);
    EXCHANGE(epoch);
    EXCHANGE(array_key);
    EXCHANGE(kept[HYC_CPU_SIDE]);
    EXCHANGE(kept[HYC_GPU_SIDE]);
    EXCHANGE(address);
    EXCHANGE(address_capacity);
}

static hyc_shelved new_entry(hyc_executor *ex, int number) {
    hyc_arena *arena = &ex->arena;
    hyc_shelved entry = {number, ex->stated, hyc_new_arguments(ex->stated, arena), .epoch = 1};
    entry.stated_sizes = entry.arguments.sizes;
    entry.params = hyc_take(arena, ex->stated->params_bytes);
    HYC_NEW(arena, entry.tuned_depths, ex->stated->sweep_count);
    HYC_NEW(arena, entry.history, 1);
    for (hyc_side side = HYC_CPU_SIDE; side <= HYC_GPU_SIDE; side++)
        entry.kept[side] = hyc_take(arena, hyc_worker_count(ex, side) * sizeof(struct hyc_kept *));
    return entry;
}

void hyc_start_shelf(hyc_executor *ex) {
    hyc_shelved first = new_entry(ex, 0);
    HYC_NEW(&ex->arena, ex->shelf, ex->trial ? 0 : HYC_SHAPES_KEPT - 1);
    exchange(ex, &first);
}

static hyc_status add_entry(hyc_executor *ex) {
    jmp_buf escape;
    HYC_GUARD_ARENA(&ex->arena, &escape);
    ex->shelf[ex->shelf_count] = new_entry(ex, ex->shelf_count + 1);
    ex->shelf_count++;
    return HYC_OK;
}

static bool is_vacant(const hyc_shelved *entry) {
    return entry->cache.plans.count == 0;
}

static void forget_present(hyc_executor *ex) {
    hyc_drop_present_plans(ex);
    hyc_release_kept(ex);
    memset(ex->tuned_depths, 0, ex->stated->sweep_count * sizeof *ex->tuned_depths);
}

static void vacate(hyc_executor *ex, hyc_shelved *entry) {
    exchange(ex, entry);
    forget_present(ex);
    exchange(ex, entry);
}

void hyc_clear_shelf(hyc_executor *ex) {
    FOR_ENTRIES(entry, ex)
    if (!is_vacant(entry))
        vacate(ex, entry);
}

static hyc_shelved *find(const hyc_executor *ex, const hyc_arguments *arguments) {
    FOR_ENTRIES(entry, ex)
    if (!is_vacant(entry) && hyc_has_same_shapes(ex, &entry->arguments, arguments))
        return entry;
    return nullptr;
}

const hyc_side *hyc_shelved_sides(const hyc_executor *ex, const hyc_arguments *arguments) {
    const hyc_shelved *entry = find(ex, arguments);
    return entry ? entry->arguments.sides : nullptr;
}

static hyc_shelved *oldest(const hyc_executor *ex) {
    hyc_shelved *found = nullptr;
    FOR_ENTRIES(entry, ex)
    if (!is_vacant(entry) && (!found || entry->calls < found->calls))
        found = entry;
    return found;
}

/* Null if there is no entry, and none can be made. */
static hyc_shelved *choose_entry(hyc_executor *ex) {
    FOR_ENTRIES(entry, ex)
    if (is_vacant(entry))
        return entry;
    if (!ex->trial && ex->shelf_count < HYC_SHAPES_KEPT - 1 && add_entry(ex) == HYC_OK)
        return &ex->shelf[ex->shelf_count - 1];
    return oldest(ex);
}

/* What a handle holds is hidden, but it tends to grow with the buffers. */
static double weight_of(const hyc_executor *ex, const hyc_arguments *arguments) {
    double bytes = 0;
    for (int b = 0; b < ex->stated->buffer_count; b++)
        bytes += (double)arguments->bytes[b];
    return bytes;
}

static bool is_overloaded(const hyc_executor *ex) {
    double bytes = 0;
    FOR_ENTRIES(entry, ex)
    bytes += is_vacant(entry) ? 0 : weight_of(ex, &entry->arguments);
    return bytes > (double)ex->env->inputs.limits.shelved;
}

/* Calls with other shapes may have moved the state, and plans that expect no GPU cannot fetch it
 * from there. */
static bool reaches_state(const hyc_executor *ex) {
    for (int k = 0; k < ex->flow.states.count; k++) {
        int b = ex->flow.states.items[k];
        if (ex->state_at[b].area[HYC_GPU_SIDE] != HYC_NOWHERE && !ex->cache.on_gpu[b])
            return false;
    }
    return true;
}

/* Graphs die with any memory that they use. If none was freed, each area gets its old place. */
static void resume(hyc_executor *ex, bool any_freed) {
    if (any_freed)
        hyc_forget_addresses(ex);
    if (ex->flow.states.count > 0)
        ex->first_plan = nullptr;
    ex->cache.sealed = 0;
    if (!reaches_state(ex))
        hyc_drop_present_plans(ex);
    else if (hyc_provide(ex) != HYC_OK)
        hyc_drop_plans_and_pool(ex);
}

void hyc_change_shapes(hyc_executor *ex, const hyc_arguments *arguments) {
    const bool keeps = ex->cache.plans.count > 0 &&
                       weight_of(ex, &ex->arguments) <= (double)ex->env->inputs.limits.shelved;
    if (!keeps)
        forget_present(ex);
    hyc_shelved *found = find(ex, arguments);
    hyc_shelved *entry = found ? found : keeps ? choose_entry(ex) : nullptr;
    const bool any_freed = found && found->frees != ex->allocator.frees;
    if (entry) {
        exchange(ex, entry);
        entry->calls = ex->calls;
        entry->frees = ex->allocator.frees;
    }
    if (found)
        resume(ex, any_freed);
    else
        forget_present(ex);
    while (is_overloaded(ex))
        vacate(ex, oldest(ex));
}

void hyc_free_shelf(hyc_executor *ex) {
    hyc_clear_shelf(ex);
    FOR_ENTRIES(entry, ex)
    free(entry->address);
    free(ex->address);
}
