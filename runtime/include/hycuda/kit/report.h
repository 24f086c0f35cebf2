/* How a kernel tells the host of a false assertion; only assertion.h and the runtime use this.
 * The kernel copies printf's arguments to mapped host memory, and the host formats them. */
#ifndef HYCUDA_KIT_REPORT_H
#define HYCUDA_KIT_REPORT_H

#include <hycuda/kit/assertion.h>
#include <hycuda/kit/report_slot.h>

/* Where a failure is to be reported, and whose it is. */
typedef struct hyc_report_target {
    hyc_report_slot *slot;
    int64_t routine;
} hyc_report_target;

/* A hand-written kernel has no argument that names its call. So each GPU has one of these, whose
 * `owner` is set for as long as a routine's kernels run. */
typedef struct hyc_report_board {
    hyc_report_target owner;
    hyc_report_slot unowned;
} hyc_report_board;

/* A CUDA source file with an assertion in a hand-written kernel. It has its own pointer to the
 * board on each GPU. */
typedef struct hyc_report_unit {
    int (*set_link)(hyc_report_board *board, hyc_stream stream); /* gives a cudaError_t */
    uint64_t linked;                                             /* a bit for each GPU */
    struct hyc_report_unit *next;
} hyc_report_unit;

#ifdef __cplusplus
extern "C" {
#endif

void hyc_add_report_unit(hyc_report_unit *unit);
void hyc_remove_report_unit(hyc_report_unit *unit);

#ifdef __cplusplus
}
#endif

#ifdef __CUDACC__
#ifdef HYC_BODY_KERNELS

/* The kernels of %for bodies know their call, and leave it here for the assertions. */
struct hyc_block_state {
    enum { FAILED = 0xFFFF };
    hyc_report_slot *slot;
    unsigned *failed;       /* in GPU memory, for the call's later kernels */
    uint16_t routine[1024]; /* by thread: the one that it runs, or FAILED */
};

static __device__ __forceinline__ hyc_block_state &hyc_this_block() {
    __shared__ hyc_block_state state;
    return state;
}

template <class>
static __device__ hyc_report_target hyc_note_failure_on_device() {
    hyc_block_state &block = hyc_this_block();
    const hyc_report_target target = {block.slot, block.routine[threadIdx.x]};
    block.routine[threadIdx.x] = hyc_block_state::FAILED;
    *block.failed = 1;
    return target;
}

#else

/* These templates are instantiated only if the file has an assertion. nvcc then makes
 * the host's copy of hyc_link, whose type brings in the unit that registers the file. */
namespace {

template <class Tag>
struct hyc_unit : hyc_report_unit {
    static hyc_unit only;
    hyc_unit();
    ~hyc_unit() {
        hyc_remove_report_unit(this);
    }
};

template <class Tag>
struct hyc_link_type {
    hyc_report_board *board;
    static constexpr hyc_unit<Tag> *unit = &hyc_unit<Tag>::only;
    static_assert(sizeof(char[1 + (unit == unit)]) > 0, "instantiates the unit");
};

template <class Tag>
__device__ hyc_link_type<Tag> hyc_link;

template <class Tag>
int hyc_set_link(hyc_report_board *board, hyc_stream stream) {
    return cudaMemcpyToSymbolAsync(hyc_link<Tag>, &board, sizeof(void *), 0, cudaMemcpyHostToDevice,
                                   stream);
}

template <class Tag>
hyc_unit<Tag>::hyc_unit() : hyc_report_unit{hyc_set_link<Tag>, 0, nullptr} {
    hyc_add_report_unit(this);
}

/* Before the program's own constructors, which may launch kernels. Clang has no such priority for
 * a member of a template. */
template <class Tag>
hyc_unit<Tag> hyc_unit<Tag>::only
#ifndef __clang__
    __attribute__((init_priority(1000)))
#endif
    ;

} // namespace

template <class Tag>
static __device__ hyc_report_target hyc_note_failure_on_device() {
    hyc_report_board *board = hyc_link<Tag>.board;
    if (!board)
        return {};
    const volatile hyc_report_target &owner = board->owner;
    hyc_report_slot *slot = owner.slot;
    return {slot ? slot : &board->unowned, owner.routine};
}

#endif

struct hyc_report_writer {
    hyc_report_slot *slot;
    unsigned value_count, text_bytes;

    template <typename T>
    __device__ void add(T integer) {
        // NOLINTNEXTLINE(bugprone-signed-char-misuse): printf keeps the sign too
        slot->values[value_count++].integer = (long long)integer;
    }
    __device__ void add(double real) {
        slot->values[value_count++].real = real;
    }
    __device__ void add(float real) {
        add((double)real);
    }
    __device__ void add(char *string) {
        add((const char *)string);
    }
    __device__ void add(const char *string) {
        add(text_bytes);
#pragma unroll 1
        for (; string && *string && text_bytes < HYC_REPORT_BYTES - 1; string++)
            slot->text[text_bytes++] = *string;
        slot->text[text_bytes] = 0;
        text_bytes += text_bytes < HYC_REPORT_BYTES - 1;
    }
};

/* Out of line, so that the kernel keeps its registers for its own work. */
template <int level, class Tag = void, typename... T>
static __device__ __noinline__ bool hyc_raise_on_device(const char *format, T... values) {
    static_assert(sizeof...(T) < HYC_REPORT_VALUES, "a message takes at most 20 values");
    const hyc_report_target target = hyc_note_failure_on_device<Tag>();
    if (!target.slot) {
        printf(format, values...);
        __trap();
    }
    /* Only one thread of a warp reports, since every access below crosses the bus. */
    unsigned warp = __activemask(), warp_lane;
    asm("mov.u32 %0, %%laneid;" : "=r"(warp_lane));
    volatile unsigned *state = &target.slot->state;
    if (warp_lane == __ffs(warp) - 1u) {
        if (*state == HYC_REPORT_FREE && atomicCAS(&target.slot->state, HYC_REPORT_FREE,
                                                   HYC_REPORT_CLAIMED) == HYC_REPORT_FREE) {
            hyc_report_writer writer = {target.slot, 0, 0};
            int in_order[] = {(writer.add(format), 0), (writer.add(values), 0)...};
            target.slot->value_count = sizeof in_order / sizeof *in_order;
            target.slot->routine = (int)target.routine;
            __threadfence_system();
            *state = HYC_REPORT_WRITTEN;
        }
        /* A trap would cut the message short. */
        while (level == HYC_TERMINATING && *state == HYC_REPORT_CLAIMED)
            ;
        __threadfence_system();
    }
    __syncwarp(warp);
    return false;
}

#endif

#endif
