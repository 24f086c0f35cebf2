/* What the kernels of nests know of one, and the steps that they all share.
 *
 * The generator describes a nest as a structure with
 *     hyc_context, hyc_context_of(frame)    its Context
 *     hyc_form                              its Form
 *     hyc_range_of(Index<D>, c, p)          the range of index D, given the earlier ones in p
 *     hyc_values, hyc_terms                 a List of structures, derived from Value and from Term,
 *                                           each with hyc_address(c, p)
 *     hyc_all_terms                         the body's, of which one pass may take only some
 *     hyc_folded                            the Members of its arrays that hyc_fold reaches
 *     hyc_factors                           see tiles.cuh; mostly an empty List
 *     hyc_is_inside(c, p)                   whether p is in the interior, where subscripts made of
 *                                           indices and sizes need no check or edge rule
 *     hyc_run(c, p, doubt, values..., &terms...)  the body at one point
 *
 * Every point within the ranges has its values and terms in range. A thread that fails a check
 * ends there, so no kernel may count on a thread's reaching its end. */
#ifndef HYCUDA_NESTS_DESCRIPTION_CUH
#define HYCUDA_NESTS_DESCRIPTION_CUH

#include <hycuda/loops/failure.cuh>
#include <hycuda/loops/reduce.cuh>

#define HYC_NEST_INLINE __host__ __device__ __forceinline__

namespace hyc::nests {

using loops::combine;
using loops::warp_threads;

constexpr int warp_bits = 5, block_bits = 8, block_threads = 1 << block_bits;

/* For __launch_bounds__, which draws a warning if it asks for more threads than a multiprocessor of
 * that card holds. */
constexpr int blocks_within_reach(int blocks, int threads) {
#if __CUDA_ARCH__ == 750
    constexpr int most_threads = 1024;
#elif __CUDA_ARCH__ == 700 || __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
    constexpr int most_threads = 2048;
#else
    constexpr int most_threads = 1536;
#endif
    return blocks * threads <= most_threads ? blocks : most_threads / threads;
}

#define HYC_NEST_KERNEL(threads, blocks)                                                           \
    __global__ __launch_bounds__(threads, blocks_within_reach(blocks, threads))

/* A float sum of this many terms is within 6.2e-5 of the sum of their magnitudes. Longer ones go on
 * in double. */
constexpr int float_terms = 1024;

template <int D>
using Index = std::integral_constant<int, D>;

struct Point {
    int64_t at[HYC_MAX_INDICES];
};

struct Range {
    int64_t lower, upper;

    HYC_NEST_INLINE int64_t length() const {
        return upper > lower ? int64_t(uint64_t(upper) - uint64_t(lower)) : 0;
    }
};

template <class Scope, class Arrays>
struct Context {
    Scope scope;
    Arrays arrays;
    Range slice; /* of the first index, if that is plain */
    hyc_gpu gpu;
    bool has_elements; /* no buffer is empty */
};

enum class Method { rows, ragged, tiles, turns, windows, gangs, copies };

/* Sets of indices have bit k for index k. */
struct Form {
    Method method; /* all but `ragged` and `copies` fall back on `rows` */
    int routine, rank;
    bool any_can_fail; /* some body of the spec has an assertion */
    bool can_fail;     /* this body or its bounds have one */
    bool goes_on;      /* a thread may outlive a failure, in a function of the spec's headers */
    bool is_counted;   /* it has a list, whose count only an earlier kernel has checked */
    bool pure;         /* a point has no effect but its terms, so it may run twice */
    bool brief;        /* the body is worth unrolling */
    bool branches;     /* it divides or calls a function */
    bool guesses;      /* it may be run with a doubt in place of its checks; see HYC_GUESSED */
    unsigned reading;  /* the indices whose ranges read buffers */
    unsigned depends[HYC_MAX_INDICES];

    /* The rest is for rows and tiles. A row is one value of the first `outer` indices in `order`,
     * whose ranges depend on no index. The others run within the row. */
    int order[HYC_MAX_INDICES], outer;
    bool reduces;       /* the terms keep just the outer indices; else they keep all */
    bool along, across; /* memory is contiguous along the last inner index; the last outer one */
    bool scales;        /* it has hyc_factors, and is more than their product */
    bool mirrors;       /* their product stays the same if i and j change places */
    bool shares;        /* every row runs over the same values */
    unsigned boxed;     /* kept indices that run over a box around their ranges; see is_in_ranges */
};

/* Whether the ranges depend on sizes alone. */
constexpr bool is_box(const Form &form) {
    unsigned varying = form.reading | form.boxed;
    for (const unsigned indices : form.depends)
        varying |= indices;
    return varying == 0;
}

template <class... Elements>
struct List {};

template <auto... Pointers>
struct Members {};

/* `Contiguous` is the index whose next value is the next element in memory, or -1. */
template <class T, unsigned Indices, int Contiguous>
struct Value {
    using Type = T;
    static constexpr unsigned indices = Indices;
    static constexpr int contiguous = Contiguous;
};

/* Whether a minimum or maximum stays as it is. An arg makes the same test as its reduction, so the
 * compiler makes it once. */
template <hyc_mode Mode, class T>
__device__ __forceinline__ bool withstands(T extreme, T later) {
    return (Mode == HYC_MIN ? extreme <= later : extreme >= later) | (extreme != extreme);
}

/* With `Stores` the operand holds nothing yet, and each of its elements must be written. */
template <hyc_mode Mode, class T, unsigned Indices, bool Stores>
struct Term {
    using Type = T;
    using Wide = loops::Accumulator<Mode, T>;
    static constexpr hyc_mode mode = Mode;
    static constexpr unsigned indices = Indices;
    static constexpr bool stores = Stores;
    static constexpr auto identity = loops::identity<Mode, T>;

    /* Takes the term of a point that comes after the total's others, or else `repeats` one. */
    static __device__ __forceinline__ T extend(T total, T term, [[maybe_unused]] bool repeats) {
        if constexpr (Mode == HYC_SUM)
            return combine<Mode>(total, repeats ? T(identity) : term);
        else
            return withstands<Mode>(total, term) ? total : term;
    }
};

template <class Element, class T>
struct Slot {
    T held;
};

/* One `Of<Element>` for each element of a list. */
template <template <class> class Of, class Elements>
struct Each;
template <template <class> class Of, class... Elements>
struct Each<Of, List<Elements...>> : Slot<Elements, Of<Elements>>... {};

template <class Element, class T>
HYC_NEST_INLINE T &get(Slot<Element, T> &slot) {
    return slot.held;
}

template <class Element, class T>
HYC_NEST_INLINE const T &get(const Slot<Element, T> &slot) {
    return slot.held;
}

template <class Element>
using TypeOf = typename Element::Type;
template <class Element>
using WideOf = typename Element::Wide;

template <class Nest>
using ContextOf = typename Nest::hyc_context;
template <class Nest>
using ValuesOf = Each<TypeOf, typename Nest::hyc_values>;
template <class Nest>
using Terms = Each<TypeOf, typename Nest::hyc_terms>;
template <class Nest>
using Totals = Each<WideOf, typename Nest::hyc_terms>;

template <class... Elements>
constexpr size_t bytes_of(List<Elements...>) {
    return (size_t{0} + ... + sizeof(TypeOf<Elements>));
}

/* Whether a thread has the registers for several points at once. */
template <class Nest>
constexpr bool is_light = Nest::hyc_form.brief && bytes_of(typename Nest::hyc_values{}) <= 32 &&
                          bytes_of(typename Nest::hyc_terms{}) <= 32;

/* Whether the loads of several points can be in flight at once. Those for which `may_try` holds are
 * then run as a trial: with a doubt, and again one by one if that ends up set. */
template <class Nest>
constexpr bool overlaps_points =
    Nest::hyc_form.pure &&
    (!Nest::hyc_form.can_fail || (Nest::hyc_form.guesses && Nest::hyc_form.reduces));

template <class Nest>
__device__ __forceinline__ bool may_try(const ContextOf<Nest> &c, const Point &p) {
    return (!Nest::hyc_form.can_fail || c.has_elements) & Nest::hyc_is_inside(c, p);
}

template <template <class> class Of, class... T>
__device__ __forceinline__ void clear([[maybe_unused]] Each<Of, List<T...>> &totals) {
    ((get<T>(totals) = T::identity), ...);
}

template <template <class> class Of, template <class> class From, class... T>
__device__ __forceinline__ void add([[maybe_unused]] Each<Of, List<T...>> &totals,
                                    [[maybe_unused]] const Each<From, List<T...>> &terms) {
    ((get<T>(totals) = combine<T::mode, Of<T>>(get<T>(totals), get<T>(terms))), ...);
}

template <class... T>
__device__ __forceinline__ void extend([[maybe_unused]] Each<TypeOf, List<T...>> &totals,
                                       [[maybe_unused]] const Each<TypeOf, List<T...>> &terms,
                                       [[maybe_unused]] bool repeats) {
    ((get<T>(totals) = T::extend(get<T>(totals), get<T>(terms), repeats)), ...);
}

template <class Nest, class... All, class... T, class... Values>
__device__ __forceinline__ Terms<Nest> select_terms(const ContextOf<Nest> &c, const Point &p,
                                                    bool *doubt, List<All...>, List<T...>,
                                                    const Values &...values) {
    [[maybe_unused]] Each<TypeOf, List<All...>> terms;
    Nest::hyc_run(c, p, doubt, values..., &get<All>(terms)...);
    return {{get<T>(terms)}...};
}

template <class Nest, class... Values>
__device__ __forceinline__ Terms<Nest> run_body(const ContextOf<Nest> &c, const Point &p,
                                                bool *doubt, const Values &...values) {
    return select_terms<Nest>(c, p, doubt, typename Nest::hyc_all_terms{},
                              typename Nest::hyc_terms{}, values...);
}

template <class Nest, class... V>
__device__ __forceinline__ Terms<Nest> run_point(const ContextOf<Nest> &c, const Point &p,
                                                 bool *doubt, List<V...>) {
    return run_body<Nest>(c, p, doubt, *V::hyc_address(c, p)...);
}

template <class Nest, class... V>
__device__ __forceinline__ Terms<Nest>
run_point(const ContextOf<Nest> &c, const Point &p, bool *doubt,
          [[maybe_unused]] const Each<TypeOf, List<V...>> &values) {
    return run_body<Nest>(c, p, doubt, get<V>(values)...);
}

template <class Nest>
__device__ __forceinline__ Terms<Nest> run_point(const ContextOf<Nest> &c, const Point &p,
                                                 bool *doubt = nullptr) {
    return run_point<Nest>(c, p, doubt, typename Nest::hyc_values{});
}

/* The element of an empty row may be out of range, so the identity is never folded in. */
template <class T, class C>
__device__ __forceinline__ void fold_total(const C &c, const Point &p, WideOf<T> total) {
    if (total == T::identity)
        return;
    auto *const cell = T::hyc_address(c, p);
    *cell = combine<T::mode, WideOf<T>>(*cell, total);
}

/* For the only thread that has a total for this element. */
template <class T, class C, class Total>
__device__ __forceinline__ void put_total(const C &c, const Point &p, Total total) {
    if constexpr (T::stores)
        *T::hyc_address(c, p) = total;
    else
        fold_total<T>(c, p, total);
}

template <class C, template <class> class Of, class... T>
__device__ __forceinline__ void put([[maybe_unused]] const C &c, [[maybe_unused]] const Point &p,
                                    [[maybe_unused]] const Each<Of, List<T...>> &totals) {
    (put_total<T>(c, p, get<T>(totals)), ...);
}

/* A point's terms go to the row's sums, or to memory if they keep every index. */
template <class Nest>
__device__ __forceinline__ void take_terms(const ContextOf<Nest> &c, const Point &p,
                                           Terms<Nest> &sums, const Terms<Nest> &terms) {
    if constexpr (!Nest::hyc_form.reduces)
        clear(sums);
    add(sums, terms);
    if constexpr (!Nest::hyc_form.reduces)
        put(c, p, sums);
}

template <class Nest>
__device__ __forceinline__ void visit_point(const ContextOf<Nest> &c, const Point &p,
                                            Terms<Nest> &sums, bool *doubt = nullptr) {
    take_terms<Nest>(c, p, sums, run_point<Nest>(c, p, doubt));
}

/* Every thread calls this first. It is false, for the whole block, if the call has failed. */
template <class Nest>
__device__ __forceinline__ bool start_nest(const ContextOf<Nest> &c) {
    constexpr bool can_fail = Nest::hyc_form.any_can_fail;
    loops::start_kernel<can_fail>(c.gpu);
    if constexpr (can_fail)
        return __syncthreads_and(loops::enter_body<true>(Index<Nest::hyc_form.routine>::value));
    else
        return true;
}

template <class Nest>
__device__ __forceinline__ bool has_failed() {
    return loops::has_failed<Nest::hyc_form.goes_on>();
}

template <class T>
HYC_NEST_INLINE constexpr T smaller(T a, T b) {
    return b < a ? b : a;
}

template <class T>
HYC_NEST_INLINE constexpr T larger(T a, T b) {
    return b > a ? b : a;
}

template <class... Extents>
HYC_NEST_INLINE Range box_within(Extents... extents) {
    int64_t least = INT64_MAX;
    ((least = smaller<int64_t>(least, extents)), ...);
    return {0, least};
}

/* A kept index whose range depends on other kept ones, as in a triangle, is boxed: hyc_range_of
 * gives all the values that its buffers have room for, and `hyc_unboxed` has the true range. */
template <class Nest, int D = 0>
__device__ __forceinline__ bool is_in_ranges([[maybe_unused]] const ContextOf<Nest> &c,
                                             [[maybe_unused]] const Point &p) {
    if constexpr (Nest::hyc_form.boxed >> D == 0) {
        return true;
    } else {
        if constexpr (Nest::hyc_form.boxed >> D & 1) {
            const Range range = Nest::hyc_unboxed::hyc_range_of(Index<D>{}, c, p);
            if (p.at[D] < range.lower || p.at[D] >= range.upper)
                return false;
        }
        return is_in_ranges<Nest, D + 1>(c, p);
    }
}

HYC_NEST_INLINE constexpr int64_t divide_up(int64_t count, int64_t unit) {
    return count > 0 ? (count - 1) / unit + 1 : 0;
}

} // namespace hyc::nests

#endif
