#include "plan/flow.h"

#include <limits.h>
#include <string.h>

static bool is_control(const hyc_step *step) {
    return step->kind != HYC_RUN && step->kind != HYC_SWAP;
}

static hyc_turn turn_of(const hyc_algorithm *algorithm, const hyc_step *step, int depth) {
    const bool repeats = step->kind == HYC_REPEAT, has_size = repeats || step->on_size;
    return (hyc_turn){.kind = step->kind,
                      .depth = (int8_t)(repeats ? depth : -1),
                      .negate = step->negate,
                      .varies = (has_size && algorithm->sizes[step->target].varies) ||
                                (step->names_round && algorithm->sizes[step->other].varies),
                      .size = has_size ? step->target : -1,
                      .round = step->names_round ? step->round : -1,
                      .first = step->names_round ? step->other : -1};
}

static void find_blocks(hyc_flow *flow, const hyc_algorithm *algorithm, hyc_arena *arena) {
    int count = 1;
    for (int s = 0; s < algorithm->step_count; s++)
        count += is_control(&algorithm->steps[s]);
    hyc_block *blocks = HYC_NEW(arena, flow->blocks, count);
    flow->block_count = count;

    /* The constructs not yet ended, each with the loop around it. */
    struct {
        int block, outer_loop;
    } *open = nullptr;
    HYC_NEW(arena, open, count);
    int depth = 0, loop = -1;
    for (int b = 0, s = 0; b < count; b++, s++) {
        blocks[b] = (hyc_block){
            .first = s, .next = {b + 1 < count ? b + 1 : -1, -1}, .loop = -1, .within = loop};
        while (s < algorithm->step_count && !is_control(&algorithm->steps[s]))
            s++;
        blocks[b].end = s;
        if (s == algorithm->step_count)
            break;
        hyc_step_kind kind = algorithm->steps[s].kind;
        blocks[b].turn = turn_of(algorithm, &algorithm->steps[s], depth);
        if (kind == HYC_ELSE || kind == HYC_END) {
            int opener = open[--depth].block;
            blocks[opener].next[1] = b + 1;
            loop = open[depth].outer_loop;
            if (blocks[opener].loop == opener) {
                blocks[b].loop = opener;
                blocks[b].next[1] = opener + 1;
                blocks[b].turn.depth = blocks[opener].turn.depth;
                blocks[b].turn.round = blocks[opener].turn.round;
            }
        }
        if (kind == HYC_REPEAT || kind == HYC_IF || kind == HYC_ELSE) {
            open[depth].block = b;
            open[depth++].outer_loop = loop;
        }
        if (kind == HYC_REPEAT)
            loop = b;
        if (kind == HYC_REPEAT || kind == HYC_BREAK)
            blocks[b].loop = loop;
        if (kind == HYC_ELSE)
            blocks[b].next[0] = -1;
    }
    for (int b = 0; b + 1 < count; b++)
        if (algorithm->steps[blocks[b].end].kind == HYC_BREAK)
            blocks[b].next[1] = blocks[blocks[b].loop].next[1];
}

int hyc_next_unconditional(const hyc_flow *flow, int block) {
    if (flow->blocks[block].turn.kind != HYC_IF)
        return block + 1;
    const hyc_block *last = &flow->blocks[flow->blocks[block].next[1] - 1];
    return last->turn.kind == HYC_ELSE ? last->next[1] : flow->blocks[block].next[1];
}

static void set_live(hyc_block *block, int buffer, bool live) {
    uint64_t bit = (uint64_t)1 << (buffer % 64);
    block->live[buffer / 64] = (block->live[buffer / 64] & ~bit) | (live ? bit : 0);
}

/* Without its count, a list cannot be moved. */
static void keep_counts_live(const hyc_flow *flow, const hyc_algorithm *algorithm,
                             hyc_block *block) {
    for (int k = 0; k < flow->lists.count; k++)
        if (hyc_is_live(block, flow->lists.items[k]))
            set_live(block, hyc_count_of(algorithm, flow->lists.items[k]), true);
}

static void step_back(const hyc_algorithm *algorithm, const hyc_step *step, hyc_block *block) {
    if (step->kind == HYC_RUN) {
        const hyc_routine *routine = hyc_routine_of(algorithm, step);
        for (int a = 0; a < routine->access_count; a++)
            set_live(block, routine->accesses[a].buffer, hyc_needs_contents(&routine->accesses[a]));
    } else if (step->one_way) {
        if (hyc_is_live(block, step->target))
            set_live(block, step->other, true);
        set_live(block, step->target, false);
    } else if (step->kind == HYC_SWAP) {
        bool target = hyc_is_live(block, step->target);
        set_live(block, step->target, hyc_is_live(block, step->other));
        set_live(block, step->other, target);
    } else if (hyc_tests_flag(step)) {
        set_live(block, step->target, true);
    }
}

static size_t live_words(const hyc_algorithm *algorithm) {
    return (size_t)algorithm->buffer_count / 64 + 1;
}

/* Sets the liveness on entry from that of the blocks that follow. */
static void walk_back(const hyc_flow *flow, const hyc_algorithm *algorithm, hyc_block *block) {
    memset(block->live, 0, live_words(algorithm) * sizeof(uint64_t));
    for (int way = 0; way < 2; way++)
        for (size_t w = 0; block->next[way] >= 0 && w < live_words(algorithm); w++)
            block->live[w] |= flow->blocks[block->next[way]].live[w];
    if (block->end < algorithm->step_count)
        step_back(algorithm, &algorithm->steps[block->end], block);
    else
        for (int k = 0; k < algorithm->buffer_count; k++)
            set_live(block, k, hyc_is_result(algorithm->buffers[k].role));
    keep_counts_live(flow, algorithm, block);
    for (int s = block->end - 1; s >= block->first; s--) {
        step_back(algorithm, &algorithm->steps[s], block);
        if (!hyc_is_within_swap(algorithm, s))
            keep_counts_live(flow, algorithm, block);
    }
}

static void find_liveness(hyc_flow *flow, const hyc_algorithm *algorithm, hyc_arena *arena) {
    size_t bytes = live_words(algorithm) * sizeof(uint64_t);
    uint64_t *fresh = hyc_take(arena, bytes);
    for (int b = 0; b < flow->block_count; b++)
        flow->blocks[b].live = hyc_take(arena, bytes);
    for (bool changed = true; changed;) {
        changed = false;
        for (int b = flow->block_count - 1; b >= 0; b--) {
            hyc_block now = flow->blocks[b];
            now.live = fresh;
            walk_back(flow, algorithm, &now);
            changed |= memcmp(flow->blocks[b].live, fresh, bytes) != 0;
            memcpy(flow->blocks[b].live, fresh, bytes);
        }
    }
}

hyc_block hyc_flow_before(const hyc_flow *flow, const hyc_algorithm *algorithm, int step,
                          hyc_arena *arena) {
    const hyc_block *block = flow->blocks;
    while (block->end < step)
        block++;
    hyc_block rest = *block;
    rest.first = step;
    HYC_NEW(arena, rest.live, live_words(algorithm));
    walk_back(flow, algorithm, &rest);
    return rest;
}

static int root(int *family, int buffer) {
    while (family[buffer] != buffer)
        buffer = family[buffer] = family[family[buffer]];
    return buffer;
}

static void find_writes(hyc_flow *flow, const hyc_algorithm *algorithm, hyc_arena *arena) {
    int *family = HYC_NEW(arena, family, algorithm->buffer_count);
    int *swap_class = HYC_NEW(arena, flow->swap_class, algorithm->buffer_count);
    int *first_write = HYC_NEW(arena, flow->first_write, algorithm->buffer_count);
    for (int b = 0; b < algorithm->buffer_count; b++) {
        family[b] = swap_class[b] = b;
        first_write[b] = INT_MAX;
    }
    for (int s = algorithm->step_count - 1; s >= 0; s--) {
        const hyc_step *step = &algorithm->steps[s];
        if (step->kind == HYC_SWAP) {
            int other = root(family, step->other);
            family[root(family, step->target)] = other;
            first_write[step->target] = first_write[step->other] = s;
        } else if (step->kind == HYC_RUN) {
            const hyc_routine *routine = hyc_routine_of(algorithm, step);
            for (int a = 0; a < routine->access_count; a++)
                if (hyc_writes(routine->accesses[a].mode))
                    first_write[routine->accesses[a].buffer] = s;
        }
    }
    for (int b = 0; b < algorithm->buffer_count; b++) {
        int head = root(family, b);
        if (head != b) {
            swap_class[b] = swap_class[head];
            swap_class[head] = b;
        }
    }
}

static void list_roles_and_shapes(hyc_flow *flow, const hyc_algorithm *algorithm,
                                  hyc_arena *arena) {
    bool *is_shape = HYC_NEW(arena, is_shape, algorithm->size_count);
    for (int b = 0; b < algorithm->buffer_count; b++) {
        const hyc_buffer *buffer = &algorithm->buffers[b];
        if (hyc_is_callers(buffer->role))
            HYC_APPEND(arena, flow->callers, b);
        else if (buffer->role == HYC_STATE)
            HYC_APPEND(arena, flow->states, b);
        if (hyc_is_list(algorithm, b))
            HYC_APPEND(arena, flow->lists, b);
        for (int k = 0; k < buffer->rank; k++)
            is_shape[buffer->extents[k]] = true;
    }
    for (int r = 0; r < hyc_form_count(algorithm); r++) {
        const hyc_routine *routine = hyc_form(algorithm, r);
        for (int k = 0; k < routine->rank; k++)
            is_shape[routine->bounds[k]] = true;
        for (int a = 0; a < routine->access_count; a++) {
            const hyc_window *window = &routine->accesses[a].window;
            if (window->before.factor)
                is_shape[window->before.size] = true;
            if (window->after.factor)
                is_shape[window->after.size] = true;
        }
    }
    for (int s = 0; s < algorithm->size_count; s++) {
        if (is_shape[s])
            HYC_APPEND(arena, flow->shape_sizes, s);
        if (algorithm->sizes[s].varies)
            HYC_APPEND(arena, flow->varying_sizes, s);
        if (algorithm->sizes[s].rule == HYC_SIZE_ROUND)
            HYC_APPEND(arena, flow->rounds, s);
    }
}

bool hyc_test_jumps(const hyc_step *test, const void *flag, size_t bytes) {
    return (hyc_is_set(flag, bytes) != test->negate) == (test->kind == HYC_BREAK);
}

void hyc_flow_analyse(hyc_flow *flow, const hyc_algorithm *algorithm, hyc_arena *arena) {
    *flow = (hyc_flow){};
    find_blocks(flow, algorithm, arena);
    list_roles_and_shapes(flow, algorithm, arena);
    find_liveness(flow, algorithm, arena);
    find_writes(flow, algorithm, arena);
}
