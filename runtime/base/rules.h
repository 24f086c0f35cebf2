/* Terms and facts about an algorithm's tables that the generator and the runtime share. */
#ifndef HYC_RULES_H
#define HYC_RULES_H

#include <hycuda/loops/steering.h>

typedef enum hyc_side { HYC_CPU_SIDE, HYC_GPU_SIDE } hyc_side;
typedef enum hyc_memory { HYC_PLAIN, HYC_PINNED, HYC_ON_GPU, HYC_MEMORIES } hyc_memory;

enum { HYC_ALIGNMENT = 256 };

/* The planner's optimisations. None changes an answer. */
enum {
    HYC_OPT_FUSE = 1 << 0,        /* run neighbouring routines index by index */
    HYC_OPT_SLICE = 1 << 1,       /* split loops among threads, or overlap them with transfers */
    HYC_OPT_MAP = 1 << 2,         /* let kernels use pinned memory in place */
    HYC_OPT_OVERLAP = 1 << 3,     /* start GPU work and transfers ahead of CPU routines */
    HYC_OPT_SHARE = 1 << 4,       /* reuse the memory of dead buffers within a block */
    HYC_OPT_GRAPHS = 1 << 5,      /* record launches as graphs */
    HYC_OPT_LOOP_KERNEL = 1 << 6, /* run a small loop as one kernel */
    HYC_OPT_SWEEP = 1 << 7,       /* run several stencils, or several rounds, in one pass */
    HYC_ALL_OPTS = (1 << 8) - 1
};

static inline hyc_side hyc_side_of(hyc_memory memory) {
    return memory == HYC_ON_GPU ? HYC_GPU_SIDE : HYC_CPU_SIDE;
}

static inline hyc_device hyc_device_of(hyc_side side) {
    return side == HYC_GPU_SIDE ? HYC_GPU : HYC_CPU;
}

static inline const char *hyc_side_name(hyc_side side) {
    return side == HYC_GPU_SIDE ? "GPU" : "CPU";
}

/* Routines and variants are numbered together, the routines first. */
static inline int hyc_form_count(const hyc_algorithm *algorithm) {
    return algorithm->routine_count + algorithm->variant_count;
}

static inline int hyc_form_number(const hyc_algorithm *algorithm, const hyc_step *step) {
    return step->variant ? algorithm->routine_count + step->variant - 1 : step->target;
}

static inline const hyc_routine *hyc_form(const hyc_algorithm *algorithm, int number) {
    return number < algorithm->routine_count
               ? &algorithm->routines[number]
               : &algorithm->variants[number - algorithm->routine_count];
}

/* The routine that a step runs, with the step's own buffers and sizes. */
static inline const hyc_routine *hyc_routine_of(const hyc_algorithm *algorithm,
                                                const hyc_step *step) {
    return step->variant ? &algorithm->variants[step->variant - 1]
                         : &algorithm->routines[step->target];
}

static inline const hyc_routine *hyc_routine_at(const hyc_algorithm *algorithm, int step) {
    return hyc_routine_of(algorithm, &algorithm->steps[step]);
}

/* Its place in a policy. */
static inline int hyc_routine_number(const hyc_algorithm *algorithm, const hyc_routine *routine) {
    return (int)((routine->original ? routine->original : routine) - algorithm->routines);
}

/* Whether it is a swap that goes both ways, and so only renames. */
static inline bool hyc_is_exchange(const hyc_step *step) {
    return step->kind == HYC_SWAP && !step->one_way;
}

static inline bool hyc_reads(hyc_mode mode) {
    return mode == HYC_READ || mode == HYC_UPDATE;
}

/* Whether the result depends on what the buffer held before. */
static inline bool hyc_needs_contents(const hyc_access *access) {
    return hyc_reads(access->mode) || access->keep;
}

/* Whether a step is a %break or %if on a buffer. */
static inline bool hyc_tests_flag(const hyc_step *step) {
    return (step->kind == HYC_BREAK || step->kind == HYC_IF) && !step->on_size;
}

static inline bool hyc_writes(hyc_mode mode) {
    return mode != HYC_READ;
}

static inline bool hyc_reduces(hyc_mode mode) {
    return mode >= HYC_SUM;
}

static inline bool hyc_is_sliced(hyc_view view) {
    return view == HYC_ELEMENT || view == HYC_ROW;
}

/* Whether a slice of the loop touches nothing of the buffer but its own part. */
static inline bool hyc_stays_in_slice(const hyc_access *access) {
    return hyc_is_sliced(access->view) && !access->window.scale;
}

/* Whether each value of the loop's first index touches only the row with its own number. */
static inline bool hyc_keeps_to_row(const hyc_access *access) {
    const hyc_window *w = &access->window;
    return w->scale ? w->scale == w->divisor && !w->wraps && !w->before.rows && !w->before.factor &&
                          !w->after.rows && !w->after.factor
                    : hyc_is_sliced(access->view);
}

/* Whether it is one of the 16-bit floats, which are only for storage. */
static inline bool hyc_is_narrow(hyc_type type) {
    return type.kind == HYC_HALF || type.kind == HYC_BFLOAT16;
}

/* The type in which a reduction is accumulated before its result is stored. */
static inline hyc_type hyc_partial_type(hyc_type type, const hyc_access *access, bool by_body) {
    if (by_body && hyc_reduces(access->mode) && hyc_is_narrow(type))
        type = (hyc_type){sizeof(float), HYC_FLOATING};
    if (!by_body || access->mode != HYC_SUM || access->view != HYC_WHOLE)
        return type;
    return type.kind == HYC_FLOATING  ? (hyc_type){sizeof(double), HYC_FLOATING}
           : type.kind == HYC_COMPLEX ? (hyc_type){2 * sizeof(double), HYC_COMPLEX}
                                      : type;
}

static inline bool hyc_is_count_size(const hyc_algorithm *algorithm, int size) {
    return algorithm->sizes[size].rule == HYC_SIZE_COUNT;
}

/* The size that an array's shape has for this extent. */
static inline int hyc_capacity_of(const hyc_algorithm *algorithm, int size) {
    return hyc_is_count_size(algorithm, size) ? algorithm->sizes[size].left : size;
}

/* The buffer that is a list's count, or -1 for a buffer that is no list. */
static inline int hyc_count_of(const hyc_algorithm *algorithm, int buffer) {
    const hyc_buffer *list = &algorithm->buffers[buffer];
    return list->rank > 0 && hyc_is_count_size(algorithm, list->extents[0])
               ? algorithm->sizes[list->extents[0]].right
               : -1;
}

static inline bool hyc_is_list(const hyc_algorithm *algorithm, int buffer) {
    return hyc_count_of(algorithm, buffer) >= 0;
}

/* Whether a routine's first index runs over a list's count. */
static inline bool hyc_is_counted(const hyc_algorithm *algorithm, const hyc_routine *routine) {
    return routine->rank > 0 && hyc_is_count_size(algorithm, routine->bounds[0]);
}

/* Whether an access leaves a count that nothing has checked. An append checks its own. */
static inline bool hyc_needs_check(const hyc_algorithm *algorithm, const hyc_access *access) {
    return algorithm->buffers[access->buffer].is_count && hyc_writes(access->mode) &&
           !access->appends;
}

/* The first list that a routine appends to, or -1. */
int hyc_appended_list(const hyc_routine *routine);

static inline bool hyc_is_callers(hyc_role role) {
    return role == HYC_INPUT || role == HYC_OUTPUT || role == HYC_INOUT;
}

/* Whether a routine writes no buffer, so that it is there for its side effects alone. */
bool hyc_writes_nothing(const hyc_routine *routine);

/* The operand of a chain that serves this access of one of its members. */
int hyc_operand_of(const hyc_chain *chain, const hyc_routine *member, int access);

/* Whether the functions of two routines get the same sizes, as one function for both needs. */
bool hyc_have_same_sizes(const hyc_routine *first, const hyc_routine *second);

/* Fills `resolved` from the program's policy, which may be null, the environment and the spec. */
hyc_status hyc_resolve_policy(const hyc_algorithm *algorithm, const hyc_device *policy,
                              hyc_device *resolved);

enum { HYC_NO_OBSTACLE = -1, HYC_OTHER_LOOP = -2 };

/* What keeps two routines from running index by index together: HYC_OTHER_LOOP, or a buffer that
 * one of them writes and that is not the same element or row in both. Nothing joins an append or a
 * scan. */
int hyc_obstacle(const hyc_routine *first, const hyc_routine *second);

#endif
