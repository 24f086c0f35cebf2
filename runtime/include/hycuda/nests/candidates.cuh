/* Lets the kernels of nests reduce the candidates of <hycuda/nests/candidates.h>. To them a
 * candidate is a number, of which they take the minimum. */
#ifndef HYCUDA_NESTS_CANDIDATES_CUH
#define HYCUDA_NESTS_CANDIDATES_CUH

#include <hycuda/nests/launch.cuh>

namespace hyc::nests {

/* A constant of a structure's type cannot be used in a kernel, so this stands for the identity. */
enum class None { candidate };

/* `Rules` has the generated structure as hyc_plain, its functions hyc_none and hyc_beats, and
 * hyc_peak_mode. */
template <class Rules>
struct Candidate : Rules::hyc_plain {
    using Plain = typename Rules::hyc_plain;

    Candidate() = default;
    HYC_NEST_INLINE Candidate(None) : Plain(Rules::hyc_none()) {}

    __device__ __forceinline__ bool operator==(None) const {
        return this->hyc_place[0] == INT64_MAX;
    }
    __device__ __forceinline__ bool operator<(const Candidate &other) const {
        return Rules::hyc_beats(*this, other);
    }
    __device__ __forceinline__ bool operator>(const Candidate &other) const {
        return Rules::hyc_beats(other, *this);
    }
    /* It only ever asks whether a term is NaN, which hyc_beats has seen to. */
    __device__ __forceinline__ bool operator!=(const Candidate &) const {
        return false;
    }
    __device__ __forceinline__ Candidate operator+() const {
        return *this;
    }

    template <class Shuffle>
    __device__ __forceinline__ Candidate shuffled(Shuffle shuffle) const {
        Candidate other;
        other.hyc_value = static_cast<decltype(other.hyc_value)>(shuffle(+this->hyc_value));
        other.hyc_label = static_cast<decltype(other.hyc_label)>(shuffle(+this->hyc_label));
#pragma unroll
        for (size_t k = 0; k < sizeof other.hyc_place / sizeof(int64_t); k++)
            other.hyc_place[k] = shuffle(this->hyc_place[k]);
        return other;
    }
    friend __device__ __forceinline__ Candidate __shfl_xor_sync(unsigned mask, Candidate own,
                                                                unsigned distance) {
        return own.shuffled([=](auto part) { return ::__shfl_xor_sync(mask, part, distance); });
    }
    friend __device__ __forceinline__ Candidate __shfl_down_sync(unsigned mask, Candidate own,
                                                                 unsigned distance) {
        return own.shuffled([=](auto part) { return ::__shfl_down_sync(mask, part, distance); });
    }
};

/* An element of the buffer itself, for a winner that one thread knows. */
template <class Rules>
struct LabelCell {
    decltype(Rules::hyc_plain::hyc_label) label;

    __device__ __forceinline__ void operator=(const Candidate<Rules> &winner) {
        label = winner.hyc_label;
    }
};

/* Without `Stores`, the nest's pointer to the buffer leads to a Ballot's candidates instead. */
template <class Rules, unsigned Indices, bool Stores>
struct ArgTerm {
    using Type = Candidate<Rules>;
    using Wide = Type;
    using Cell = std::conditional_t<Stores, LabelCell<Rules>, Type>;
    static constexpr hyc_mode mode = HYC_MIN;
    static constexpr unsigned indices = Indices;
    static constexpr bool stores = Stores;
    static constexpr None identity = None::candidate;

    /* A later point wins only by its value. */
    static __device__ __forceinline__ Type extend(Type total, Type term, bool) {
        return withstands<Rules::hyc_peak_mode::value>(total.hyc_value, term.hyc_value) ? total
                                                                                        : term;
    }

    static HYC_NEST_INLINE Cell *hyc_cells(void *pointer) {
        return static_cast<Cell *>(pointer);
    }
};

/* The elements of an operand. A list's extent is a `Count` that only the GPU may know. */
template <class Count>
struct OperandRows {
    int64_t first, planned; /* rows */
    int64_t extent;         /* as in a frame's sizes */
    int64_t length;         /* of a row */

    __device__ __forceinline__ int64_t live_elements() const {
        const int64_t end =
            extent < 0 ? int64_t(*reinterpret_cast<const Count *>(-extent)) : extent;
        return smaller(end - first, planned) * length;
    }
};

/* Before the loops it clears the candidates, and after them it stores their labels. */
template <class Rules, class Count, class Label>
__global__ __launch_bounds__(block_threads) void ballot_kernel(Candidate<Rules> *const candidates,
                                                               const OperandRows<Count> rows,
                                                               Label *const labels) {
    loops::await_turn();
    const int64_t threads = int64_t{gridDim.x} * block_threads, count = rows.live_elements();
    for (int64_t k = int64_t{blockIdx.x} * block_threads + threadIdx.x; k < count; k += threads) {
        if (labels)
            labels[k] = candidates[k].hyc_label;
        else
            candidates[k] = None::candidate;
    }
}

/* A candidate for each element of an operand that gets several totals, or maybe none. */
template <class Rules, class Count>
struct Ballot {
    using Label = decltype(Rules::hyc_plain::hyc_label);

    Label *&pointer; /* the nest's, at the start of the whole buffer */
    OperandRows<Count> rows;
    Label *labels = nullptr;
    Candidate<Rules> *candidates = nullptr;

    hyc_status open(const Launcher &launcher) {
        const int64_t first = rows.first * rows.length, count = rows.planned * rows.length;
        if (count == 0)
            return HYC_OK;
        labels = pointer + first;
        candidates =
            static_cast<Candidate<Rules> *>(hyc_scratch(launcher.call, count * sizeof *candidates));
        pointer = reinterpret_cast<Label *>(uintptr_t(candidates) - first * sizeof *candidates);
        return candidates ? launch(launcher, nullptr) : HYC_ERROR_MEMORY;
    }

    hyc_status close(const Launcher &launcher) const {
        return candidates ? launch(launcher, labels) : HYC_OK;
    }

    hyc_status launch(const Launcher &launcher, Label *to) const {
        const int64_t blocks = divide_up(rows.planned * rows.length, block_threads);
        return launcher.launch(ballot_kernel<Rules, Count, Label>, smaller(blocks, launcher.wave()),
                               1, block_threads, candidates, rows, to);
    }
};

/* `run` launches the nest for a frame. The ticket waits for the labels. */
template <class Run, class... Ballots>
hyc_status with_ballots(const hyc_frame *frame, hyc_call *call, Run run, Ballots... ballots) {
    hyc_frame quiet = *frame;
    quiet.ticket = 0;
    const Launcher launcher = {frame, call};
    hyc_status status = HYC_OK;
    ((status = status == HYC_OK ? ballots.open(launcher) : status), ...);
    status = status == HYC_OK ? run(&quiet) : status;
    ((status = status == HYC_OK ? ballots.close(launcher) : status), ...);
    return status == HYC_OK ? send_ticket(launcher) : status;
}

} // namespace hyc::nests

namespace hyc::loops {

template <hyc_mode Mode, class Rules>
constexpr nests::None identity<Mode, nests::Candidate<Rules>> = nests::None::candidate;

} // namespace hyc::loops

#endif
