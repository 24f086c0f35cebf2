/* A team is 4 to 32 neighbouring lanes that run a body for one index. They deal out the rounds of
 * its long loops, so that their loads are neighbours, and all run the rest of it alike.
 *
 * A round only yields its terms and its cells, so those of a batch load at once. A floating-point
 * sum then takes its terms in the loop's own order, and is as accurate as the CPU's. */
#ifndef HYCUDA_LOOPS_TEAM_CUH
#define HYCUDA_LOOPS_TEAM_CUH

#include <hycuda/loops/failure.cuh>
#include <hycuda/loops/operands.cuh>

#include <algorithm>

namespace hyc::loops {

constexpr int team_block_threads = 256, most_steps = 8;

/* Those of a loop's statement. See HYC_GUESSED for the last. */
enum class Checks { none, made, guessed };

struct Team {
    int bits;
    unsigned lane, ones, mask; /* `ones` has a bit for each lane, and `mask` has those in place */
    unsigned leaders;          /* the first lanes of all the warp's teams */

    /* Every lane of a warp makes one. */
    __device__ __forceinline__ explicit Team(int bits)
        : bits(bits), lane(threadIdx.x & (lanes() - 1)),
          ones(whole_warp >> (warp_threads - lanes())),
          mask(ones << (threadIdx.x % warp_threads - lane)),
          leaders(__ballot_sync(whole_warp, lane == 0)) {}

    __device__ __forceinline__ int lanes() const {
        return 1 << bits;
    }

    /* Of a lane's step, in a batch. */
    __device__ __forceinline__ int place(int step) const {
        return (step << bits) + lane;
    }

    /* Calls `meet` with a mask for the team. An instruction takes far longer if its lanes have
     * different masks, so where only whole teams are here, they give the same. */
    template <class Meet>
    __device__ __forceinline__ void together(Meet meet) const {
        const unsigned here = __activemask();
        if ((here & leaders) * ones == here)
            meet(here);
        else
            meet(mask);
    }

    __device__ __forceinline__ void sync() const {
        together([](unsigned lanes) { __syncwarp(lanes); });
    }

    template <class T>
    __device__ __forceinline__ T from_first_lane(T own) const {
        together([&](unsigned all) { own = __shfl_sync(all, own, 0, lanes()); });
        return own;
    }

    __device__ __forceinline__ bool any(bool holds) const {
        together([&](unsigned all) { holds = __ballot_sync(all, holds) & mask; });
        return holds;
    }

    template <class T, class Combine>
    __device__ __forceinline__ T reduce(T own, Combine combine) const {
#pragma unroll 1
        for (int distance = lanes() / 2; distance > 0; distance /= 2)
            together(
                [&](unsigned all) { own = combine(own, __shfl_xor_sync(all, own, distance)); });
        return from_first_lane(own);
    }

    template <class T>
    __device__ __forceinline__ void clear(T *row, int64_t length) const {
        sync();
        for (int64_t k = lane; k < length; k += lanes())
            row[k] = T{};
        sync();
    }

    /* Each lane changes a copy of the element, and one stores it at the end of the statement. */
    template <class T>
    struct Store {
        const Team &team;
        T &element, value;

        __device__ __forceinline__ T &copy() {
            return value;
        }

        __device__ __forceinline__ ~Store() {
            team.sync();
            if (team.lane == 0)
                element = value;
            team.sync();
        }
    };

    template <class T>
    __device__ __forceinline__ Store<T> store(T &element) const {
        return {*this, element, element};
    }

    /* Runs `count` rounds from `first`, and says whether they have passed their checks. */
    template <Checks Checking, int Tokens, class Counter, class Round, class... Carried>
    __device__ __forceinline__ bool share(Counter first, int64_t count, Round round,
                                          Carried... carried) const {
        constexpr int steps = Tokens <= 96 ? most_steps : 2, last_steps = steps > 2 ? 4 : 1;
        const auto skip = [&](int rounds) {
            first = Counter(uint64_t(first) + rounds);
            count -= rounds;
        };
        bool passed = true;
        sync();
#pragma unroll 1
        for (; passed && count >= steps << bits; skip(steps << bits))
            passed = run_batch<Checking, steps, false>(first, steps << bits, round, carried...);
#pragma unroll 1
        for (; passed && count > 0; skip(last_steps << bits))
            passed = run_batch<Checking, last_steps, true>(first, count, round, carried...);
        (carried.end(*this), ...);
        sync();
        return passed;
    }

  private:
    /* A step past the loop's end repeats its last round, so that no branch parts the loads. A doubt
     * means that a check will fail, so the steps are run again only to report that. */
    template <Checks Checking, int Steps, bool MayEnd, class Counter, class Round, class... Carried>
    __device__ __forceinline__ bool run_batch(Counter first, int left, Round &round,
                                              Carried &...carried) const {
        const auto counter = [&](int step) {
            return Counter(first + (MayEnd && place(step) >= left ? left - 1 : place(step)));
        };
        constexpr bool guesses = Checking == Checks::guessed;
        bool doubt = false;
        int passed = 0;
        HYC_FOR_SPAN(step, Steps) {
            round(counter(step), true, nullptr, passed, carried.start(step)...);
        }
        passed = 0;
        HYC_FOR_SPAN(step, Steps) {
            if (passed == step)
                round(counter(step), false, guesses ? &doubt : nullptr, passed,
                      carried.start(step)...);
        }
        if (guesses && doubt) {
            passed = 0;
#pragma unroll 1
            for (int step = 0; step < Steps && passed == step; step++) {
                int loaded = 0;
                round(counter(step), true, nullptr, loaded, carried.start(0)...);
                round(counter(step), false, nullptr, passed, carried.start(0)...);
            }
        }
        if (Checking != Checks::none && any(passed < Steps))
            return false;
        (carried.template take<Steps>(*this, MayEnd ? left : INT32_MAX), ...);
        return true;
    }
};

/* The classes for what a loop carries. `start` gives the variable that a step is to change, and
 * `take` follows a batch, whose places from `left` on are past the end. */
template <class T>
struct SharedSum {
    static constexpr bool is_real = std::is_floating_point_v<T>;
    static constexpr T nothing = is_real ? T(-0.0) : T(0); /* adding it changes no bit */
    T &total;
    T terms[most_steps] = {}, own = 0;

    __device__ __forceinline__ T &start(int step) {
        return terms[step] = nothing;
    }

    template <int Steps>
    __device__ __forceinline__ void take(const Team &team, int left) {
        HYC_FOR_SPAN(step, Steps) {
            terms[step] = left == INT32_MAX || team.place(step) < left ? terms[step] : nothing;
            own = add(own, terms[step]);
        }
        if constexpr (is_real)
            add_in_order<Steps>(team);
    }

    __device__ __forceinline__ void end(const Team &team) {
        total = is_real ? team.from_first_lane(total) : add(total, team.reduce(own, add));
    }

  private:
    struct alignas(HYC_WIDEST_ACCESS) Run {
        T at[4];
    };

    /* A lane's own sum of integers may overflow where the loop's does not. */
    static __device__ __forceinline__ T add(T x, T y) {
        return is_real ? x + y : T(uint64_t(x) + uint64_t(y));
    }

    /* The padding puts a warp's teams in different banks. */
    static __device__ __forceinline__ Run *runs_of(const Team &team) {
        __shared__ Run runs[team_block_threads / 4 * (most_steps + 1)];
        return runs + (threadIdx.x - team.lane) / 4 * (most_steps + 1);
    }

    template <int Steps>
    __device__ __forceinline__ void add_in_order(const Team &team) {
        Run *runs = runs_of(team);
        HYC_FOR_SPAN(step, Steps) {
            reinterpret_cast<T *>(runs)[team.place(step)] = terms[step];
        }
        team.sync();
#pragma unroll 1
        for (int lanes = team.lane == 0 ? team.lanes() : 0; lanes > 0; lanes -= 4, runs += Steps) {
            HYC_FOR_SPAN(step, Steps) {
                const Run run = runs[step];
                total = total + run.at[0] + run.at[1] + run.at[2] + run.at[3];
            }
        }
        team.sync();
    }
};

/* Each lane goes on from the variable's value by itself. */
template <hyc_mode Mode, bool SkipsNan, class T>
struct SharedExtreme {
    T &extreme;

    __device__ __forceinline__ T &start(int) {
        return extreme;
    }

    template <int Steps>
    __device__ __forceinline__ void take(const Team &, int) {}

    __device__ __forceinline__ void end(const Team &team) {
        extreme = team.reduce(extreme, [](T x, T y) {
            return !SkipsNan ? combine<Mode>(x, y) : Mode == HYC_MIN ? ::fmin(x, y) : ::fmax(x, y);
        });
    }
};

/* Keeps the compiler from moving the value's load down to where it is used. */
template <class T>
__device__ __forceinline__ void pin([[maybe_unused]] T value) {
    if constexpr (std::is_same_v<T, float>)
        asm volatile("" : : "f"(value));
    if constexpr (std::is_same_v<T, double>)
        asm volatile("" : : "d"(value));
}

template <class T>
struct SharedCells {
    struct Cell {
        T *element, value;

        __device__ __forceinline__ void load(T &in_row) {
            element = &in_row;
            value = in_row;
        }
    } cells[most_steps] = {};

    __device__ __forceinline__ Cell &start(int step) {
        return cells[step];
    }

    template <int Steps>
    __device__ __forceinline__ void take(const Team &team, int left) {
        HYC_FOR_SPAN(step, Steps) {
            if (left == INT32_MAX || team.place(step) < left)
                *cells[step].element = cells[step].value;
        }
    }

    __device__ __forceinline__ void end(const Team &) {}
};

template <class T>
struct SharedReads {
    struct Cell {
        T value;

        __device__ __forceinline__ void load(T element) {
            value = element;
        }
    } cells[most_steps] = {};

    __device__ __forceinline__ Cell &start(int step) {
        return cells[step];
    }

    template <int Steps>
    __device__ __forceinline__ void take(const Team &, int) {}

    __device__ __forceinline__ void end(const Team &) {}
};

/* The index of a team. Its first lane stores the elements, once all have loaded theirs. */
struct TeamElement : OneElement {
    Team team;
};

template <class At>
constexpr bool is_team = std::is_same_v<At, TeamElement>;

template <class T>
__device__ __forceinline__ void store_pack(T *slice, TeamElement at, const Pack<T, 1> &pack) {
    at.team.sync();
    if (at.team.lane == 0)
        store_pack(slice, OneElement(at), pack);
}

/* Chooses how many lanes a team has: 2^bits, where 0 leaves each index to a thread. That depends on
 * the sizes and the GPU alone, so bits repeat whatever the slices. */
class TeamSizer {
  public:
    explicit TeamSizer(const hyc_gpu &gpu) : multiprocessors(gpu.multiprocessors) {}

    /* A guessed subscript needs an element to go to, and 32 bits. */
    void admit_extents(std::initializer_list<int64_t> extents) {
        is_possible &= std::min(extents) > 0 && std::max(extents) <= INT32_MAX;
    }

    /* Where rows are short, the cache serves a thread well enough, unless it stores or gathers.
     * Eight lanes fill a sector. More take longer to add up their terms, so they mainly serve to
     * keep the GPU busy. */
    void add_loop(int64_t indices, int64_t rounds, bool is_strided, bool only_reads) {
        int wanted = !is_strided || rounds < (only_reads ? 48 : 6) ? 0
                     : rounds < (only_reads ? 128 : 40)            ? 2
                     : rounds < 256 || only_reads                  ? 3
                                                                   : 4;
        const int64_t threads = multiprocessors * (only_reads ? 512 : 1024);
        for (int more = std::max(wanted + 1, 2);
             more <= 5 && indices <= threads >> more && rounds >= 4 << more; more++)
            wanted = more;
        most = std::max(most, wanted);
    }

    int bits() const {
        return is_possible ? most : 0;
    }

  private:
    int64_t multiprocessors;
    int most = 0;
    bool is_possible = HYC_SAFETY != HYC_SAFETY_PRINT; /* every lane would print */
};

template <class Counter, class Bound>
__device__ __forceinline__ int64_t count_rounds(Counter first, Bound upper, bool includes_upper) {
    const std::common_type_t<Counter, Bound> from = first, to = upper;
    return from <= to ? int64_t(uint64_t(to) - uint64_t(from)) + includes_upper : 0;
}

/* The whole team leaves after a failed check, or the rest would wait for that lane. */
__device__ __forceinline__ void fail_with_team() {
    hyc_this_block().routine[threadIdx.x] = hyc_block_state::FAILED;
}

} // namespace hyc::loops

/* These take the place of a loop's heading, and follow its statement. A round is called once to
 * load its cells, and again to run. Its parameters hide the variables that it carries, and a failed
 * check goes to the nearest `hyc_done`. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define HYC_SHARE(Counter, name, lower, includes_upper, upper, ...)                                \
    {                                                                                              \
        const Counter hyc_first = lower;                                                           \
        const int64_t hyc_count = hyc::loops::count_rounds(hyc_first, upper, includes_upper);      \
        const auto hyc_round = [&](Counter hyc_now, bool hyc_loads,                                \
                                   HYC_MAYBE_UNUSED bool *hyc_doubt, int &hyc_passed,              \
                                   ##__VA_ARGS__) __attribute__((always_inline)) { \
            {                                                                                      \
                HYC_MARKED const Counter name = hyc_now;
#define HYC_END_SHARE(checks, tokens, ...)                                                         \
    hyc_passed++;                                                                                  \
    }                                                                                              \
    HYC_DONE;                                                                                      \
    }                                                                                              \
    ;                                                                                              \
    if (!hyc_team.share<hyc::loops::Checks::checks, tokens>(hyc_first, hyc_count, hyc_round,       \
                                                            ##__VA_ARGS__)) {                      \
        hyc::loops::fail_with_team();                                                              \
        goto hyc_done;                                                                             \
    }                                                                                              \
    }

#define HYC_SHARED_SUM(name)                                                                       \
    hyc::loops::SharedSum<__typeof__(name)> {                                                      \
        name                                                                                       \
    }
#define HYC_SHARED_EXTREME(mode, skips_nan, name)                                                  \
    (hyc::loops::SharedExtreme<mode, skips_nan, __typeof__(name)>{name})
#define HYC_SHARED_MIN(name) HYC_SHARED_EXTREME(HYC_MIN, false, name)
#define HYC_SHARED_MAX(name) HYC_SHARED_EXTREME(HYC_MAX, false, name)
#define HYC_SHARED_FMIN(name) HYC_SHARED_EXTREME(HYC_MIN, true, name)
#define HYC_SHARED_FMAX(name) HYC_SHARED_EXTREME(HYC_MAX, true, name)
#define HYC_SHARED_CELLS(T) hyc::loops::SharedCells<T>()
#define HYC_SHARED_READS(T) hyc::loops::SharedReads<T>()
// NOLINTEND(bugprone-macro-parentheses)

#endif
