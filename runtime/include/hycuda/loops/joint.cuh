/* A joint loop is a body's own loop that only folds, such as one along a row. A warp lays the
 * rounds of its 32 indices end to end, and takes them 32 at a time. Its loads are then neighbours,
 * and so are its cells, where lanes that each walked a row would meet in neither cache line nor
 * bank.
 *
 * Every lane still makes as many rounds as the heading says. In each it borrows the variables of
 * the lane whose round it is. */
#ifndef HYCUDA_LOOPS_JOINT_CUH
#define HYCUDA_LOOPS_JOINT_CUH

#include <hycuda/loops/fold.cuh>

namespace hyc::loops {

class JointLoop {
  public:
    /* Anything but a number might point into its thread's own memory. */
    template <class... Types>
    static constexpr bool can_borrow = (std::is_arithmetic_v<Types> && ...);

    __device__ __forceinline__ JointLoop(int64_t lower, int64_t upper)
        : lower(lower), upper(upper) {}

    /* Calls `loop` with the lanes joined, if all are here and it is long enough to gain. Says
     * whether it has passed all its checks. */
    template <class Loop>
    __device__ __forceinline__ bool run(bool may_join, Loop loop) {
        constexpr int64_t fewest_rounds = 12, most_rounds = 1 << 24;
        if (!may_join || upper < lower + fewest_rounds || upper > lower + most_rounds ||
            __activemask() != whole_warp) {
            loop();
            return !has_failed;
        }
        is_joint = true;
        rounds = unsigned(upper - lower);
        next = {lane() / rounds, lane() % rounds};
        step = {warp_threads / rounds, warp_threads % rounds};
        __syncwarp(); /* other members of the chain may write the rows */
        loop();
        __syncwarp();
        return !__any_sync(whole_warp, has_failed);
    }

    /* No load moves above a fold, so rows are sent for ahead: here the first stretch of them. */
    template <class T>
    __device__ __forceinline__ const T *lend_row(const T *own) const {
        if (is_joint) {
            const unsigned ahead = lane() * (fetched_bytes / warp_threads);
            const char *first =
                reinterpret_cast<const char *>(own) - uint64_t{lane()} * rounds * sizeof(T);
            if (ahead < rounds * warp_threads * sizeof(T))
                prefetch(first + ahead);
            asm("" : "+l"(own)); /* or it is worked out again in each round */
        }
        return own;
    }

    template <class T>
    __device__ __forceinline__ T counter(T own) const {
        return is_joint ? T(lower + next.round) : own;
    }

    template <class T>
    __device__ __forceinline__ std::conditional_t<can_borrow<T>, T, const T &>
    borrow(const T &own) const {
        if constexpr (can_borrow<T>)
            return is_joint ? T(__shfl_sync(whole_warp, +own, next.lane)) : own;
        else
            return own;
    }

    template <class T>
    __device__ __forceinline__ const T *borrow_row(const T *own) const {
        if (!is_joint)
            return own;
        const auto *row =
            static_cast<const T *>(__cvta_global_to_generic(borrow(__cvta_generic_to_global(own))));
        if (done + unsigned{fetched_bytes / (warp_threads * sizeof(T))} < rounds)
            prefetch(reinterpret_cast<const char *>(row + counter(0)) + fetched_bytes);
        return row;
    }

    /* Says whether the loop goes on. A lane that others wait for does so even after a failure. */
    __device__ __forceinline__ bool end_round(bool has_passed) {
        has_failed |= !has_passed;
        next = {next.lane + step.lane, next.round + step.round};
        if (next.round >= rounds)
            next = {next.lane + 1, next.round - rounds};
        done++;
        return is_joint || has_passed;
    }

  private:
    static constexpr unsigned fetched_bytes = 2048;

    struct Round {
        unsigned lane, round;
    };

    int64_t lower, upper;
    bool is_joint = false, has_failed = false;
    unsigned rounds = 0, done = 0;
    Round next = {}, step = {};

    static __device__ __forceinline__ unsigned lane() {
        return threadIdx.x % warp_threads;
    }

    static __device__ __forceinline__ void prefetch(const char *address) {
        asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
    }
};

} // namespace hyc::loops

/* The generator puts these round the loop and round its statement. A failed check goes to the
 * nearest `hyc_done`. Where checks only print, each must end just its own index. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define HYC_JOIN(lower, upper, ...)                                                                \
    {                                                                                              \
        hyc::loops::JointLoop hyc_joint(lower, upper);                                             \
        constexpr bool hyc_may_join =                                                              \
            HYC_SAFETY != HYC_SAFETY_PRINT && hyc::loops::JointLoop::can_borrow<__VA_ARGS__>;      \
        const auto hyc_loop = HYC_INLINED_LAMBDA {
#define HYC_END_JOIN                                                                               \
    }                                                                                              \
    ;                                                                                              \
    if (!hyc_joint.run(hyc_may_join, hyc_loop))                                                    \
        goto hyc_done;                                                                             \
    }

#define HYC_JOINT_ROUND(name)                                                                      \
    {                                                                                              \
        bool hyc_has_passed = false;                                                               \
        {                                                                                          \
            const auto hyc_round = hyc_joint.counter(name);                                        \
            HYC_MARKED const auto name = hyc_round;
#define HYC_END_JOINT_ROUND                                                                        \
    hyc_has_passed = true;                                                                         \
    }                                                                                              \
    HYC_DONE;                                                                                      \
    if (!hyc_joint.end_round(hyc_has_passed))                                                      \
        break;                                                                                     \
    }

#define HYC_LEND_ROW(name) const auto *const hyc_row_##name = hyc_joint.lend_row(name);
#define HYC_BORROW_ROW(name) const auto *const name = hyc_joint.borrow_row(hyc_row_##name);
#define HYC_BORROW_VALUE(name)                                                                     \
    const auto &hyc_lent_##name = hyc_joint.borrow(name);                                          \
    const auto &name = hyc_lent_##name;
#define HYC_BORROW_INDEX(name)                                                                     \
    const int64_t hyc_lent_##name = hyc_joint.borrow(name);                                        \
    HYC_MARKED const int64_t name = hyc_lent_##name;
// NOLINTEND(bugprone-macro-parentheses)

#endif
