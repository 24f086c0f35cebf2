/* A joint loop is a body's own loop that only folds, such as one along a row. A warp lays the
 * rounds of its 32 indices end to end, and deals them to its lanes. Its loads are then neighbours,
 * and so are its cells, where lanes that each walked a row would meet in neither cache line nor
 * bank.
 *
 * In each turn a lane borrows the variables of one index, and takes a few of its rounds. Those lie
 * as far apart as an index has turns. */
#ifndef HYCUDA_LOOPS_JOINT_CUH
#define HYCUDA_LOOPS_JOINT_CUH

#include <hycuda/loops/operands.cuh>

namespace hyc::loops {

class JointLoop {
  public:
    /* They share the cost of borrowing, and of the checks that the counter has no part in. */
    static constexpr unsigned rounds_in_turn = 4;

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
        turns = (rounds + rounds_in_turn - 1) / rounds_in_turn;
        next = {lane() / turns, lane() % turns};
        step = {warp_threads / turns, warp_threads % turns};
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
                prefetch_into_l2(first + ahead);
            asm("" : "+l"(own)); /* or it is worked out again in each round */
        }
        return own;
    }

    /* Whether this turn has a k-th round, and its counter. */
    __device__ __forceinline__ bool has_round(unsigned k) const {
        return is_joint ? k == 0 || next.turn + k * turns < rounds : k == 0;
    }

    template <class T>
    __device__ __forceinline__ T counter(T own, unsigned k) const {
        return is_joint ? T(lower + (next.turn + k * turns)) : own;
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
        if (done + unsigned{fetched_bytes / (warp_threads * rounds_in_turn * sizeof(T))} < turns)
            prefetch_into_l2(
                reinterpret_cast<const char *>(row + lower + next.turn * rounds_in_turn) +
                fetched_bytes);
        return row;
    }

    __device__ __forceinline__ void end_round(bool has_passed) {
        has_failed |= !has_passed;
    }

    /* Says whether the loop goes on. A lane that others wait for does so even after a failure. */
    __device__ __forceinline__ bool end_turn() {
        next = {next.lane + step.lane, next.turn + step.turn};
        if (next.turn >= turns)
            next = {next.lane + 1, next.turn - turns};
        return is_joint ? ++done < turns : !has_failed;
    }

  private:
    static constexpr unsigned fetched_bytes = 2048;

    struct Turn {
        unsigned lane, turn;
    };

    int64_t lower, upper;
    bool is_joint = false, has_failed = false;
    unsigned rounds = 0, turns = 0, done = 0;
    Turn next = {}, step = {};

    static __device__ __forceinline__ unsigned lane() {
        return threadIdx.x % warp_threads;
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

#define HYC_JOINT_TURN {
#define HYC_JOINT_ROUND(name)                                                                      \
    _Pragma("unroll") for (unsigned hyc_k = 0; hyc_k < hyc::loops::JointLoop::rounds_in_turn;      \
                           hyc_k++) {                                                              \
        if (!hyc_joint.has_round(hyc_k))                                                           \
            break;                                                                                 \
        bool hyc_has_passed = false;                                                               \
        {                                                                                          \
            const auto hyc_round = hyc_joint.counter(name, hyc_k);                                 \
            HYC_MARKED const auto name = hyc_round;
#define HYC_END_JOINT_TURN                                                                         \
    hyc_has_passed = true;                                                                         \
    }                                                                                              \
    HYC_DONE;                                                                                      \
    hyc_joint.end_round(hyc_has_passed);                                                           \
    if (!hyc_has_passed)                                                                           \
        break;                                                                                     \
    }                                                                                              \
    if (!hyc_joint.end_turn())                                                                     \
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
