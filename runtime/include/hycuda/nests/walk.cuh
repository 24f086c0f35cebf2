/* How a thread runs its share of a row's points. */
#ifndef HYCUDA_NESTS_WALK_CUH
#define HYCUDA_NESTS_WALK_CUH

#include <hycuda/nests/teams.cuh>

namespace hyc::nests {

/* One thread's share of a row, among `count` threads. With several inner indices, 2^width_bits
 * threads go along the last, and the rest divide the first. */
struct Share {
    unsigned number, count;
    int width_bits;
};

template <class Nest, bool TakesSeveralRows = true>
struct RowWalk {
    static constexpr int rank = Nest::hyc_form.rank, outer = Nest::hyc_form.outer;
    static constexpr int last = index_at<Nest, rank - 1>;
    static constexpr bool reduces = Nest::hyc_form.reduces;
    static constexpr bool is_free = Nest::hyc_form.pure && !Nest::hyc_form.can_fail;
    static constexpr size_t term_bytes = bytes_of(typename Nest::hyc_terms{});
    static constexpr size_t value_bytes = bytes_of(typename Nest::hyc_values{});

    /* A thread takes several rows if they share their values, and then loads each once for all. */
    static constexpr bool is_stacked =
        TakesSeveralRows && is_free && Nest::hyc_form.shares && term_bytes <= 32;

    /* It takes two rows if they need few registers, which doubles the loads that it has in flight.
     */
    static constexpr bool is_paired = TakesSeveralRows && is_free && is_light<Nest> &&
                                      is_box(Nest::hyc_form) && reduces && outer > 0 &&
                                      !is_stacked && term_bytes <= 4 && value_bytes > 0 &&
                                      value_bytes <= 2 * term_bytes;
    static constexpr int height = is_paired ? 2 : !is_stacked ? 1 : term_bytes > 16 ? 2 : 4;

    /* The steps of a trial. Ragged rows mostly gather, which takes more registers for each. */
    static constexpr int brief_steps = Nest::hyc_form.method == Method::ragged ? 6 : 8;
    static constexpr int unrolling = !overlaps_points<Nest> ? 1
                                     : is_stacked           ? 4
                                     : Nest::hyc_form.brief ? brief_steps
                                                            : 2;

    /* Whether a last trial may run past the end of the range. It then repeats the last point, and
     * drops those terms, so that the end of a row does not wait for memory step by step. */
    static constexpr bool overruns = unrolling > 1 && reduces && !is_stacked && is_light<Nest>;

    /* The compiler moves no load above a fold, so the values of so many points are loaded first. */
    static constexpr int ahead = folds<Nest> && value_bytes > 0 && value_bytes <= 32 ? 4 : 1;

    /* Steps that wait for memory one by one need more threads to hide that. */
    static constexpr int resident_blocks = !Nest::hyc_form.brief || term_bytes > 32 || is_stacked
                                               ? 2
                                           : unrolling > 1 || folds<Nest> ? 4
                                                                          : 8;

    Point points[height];
    Totals<Nest> totals[height];

    __device__ __forceinline__ RowWalk() {
#pragma unroll
        for (int r = 0; r < height; r++)
            clear(totals[r]);
    }

    template <int Place>
    __device__ __forceinline__ Range range(const ContextOf<Nest> &c) const {
        return Nest::hyc_range_of(Index<index_at<Nest, Place>>{}, c, points[0]);
    }

    template <int Place = outer>
    __device__ __forceinline__ void walk(const ContextOf<Nest> &c, Range here, Share share) {
        if constexpr (Place < rank - 1) {
            const unsigned start = Place == outer ? share.number >> share.width_bits : 0;
            const unsigned step = Place == outer ? share.count >> share.width_bits : 1;
            const uint64_t length = here.length();
#pragma unroll 1
            for (uint64_t k = start; k < length && !has_failed<Nest>(); k += step) {
#pragma unroll
                for (int r = 0; r < height; r++)
                    points[r].at[index_at<Nest, Place>] = here.lower + k;
                walk<Place + 1>(c, range<Place + 1>(c), share);
            }
        } else {
            const unsigned step = Place == outer ? share.count : 1u << share.width_bits;
            walk_last(c, here, Place == outer ? share.number : share.number & (step - 1), step);
        }
    }

  private:
    /* Of the values that change from step to step. */
    template <class... V>
    static HYC_NEST_INLINE constexpr size_t stepping_bytes(List<V...>) {
        return (size_t{0} + ... + (V::indices >> last & 1 ? sizeof(TypeOf<V>) : 0));
    }

    /* In stretches, which 32 bits can count and a float can sum. */
    __device__ __forceinline__ void walk_last(const ContextOf<Nest> &c, Range here, unsigned start,
                                              int step) {
        const uint64_t length = here.length();
        const int stretch = step * float_terms;
#pragma unroll 1
        for (uint64_t done = start; done < length && !has_failed<Nest>(); done += stretch) {
            int left = smaller<uint64_t>(length - done, stretch);
            int64_t index = here.lower + done;
            Terms<Nest> sums[height];
#pragma unroll
            for (int r = 0; r < height; r++)
                clear(sums[r]);
            if constexpr (unrolling > 1) {
                /* With an overrun to follow, all the threads of a row stop at the same trial. */
                const int least = overruns ? unrolling * step - start : (unrolling - 1) * step + 1;
#pragma unroll 1
                for (; left >= least && try_steps<false>(c, index, step, left, sums);
                     left -= unrolling * step)
                    index += unrolling * step;
            } else if constexpr (ahead > 1) {
#pragma unroll 1
                for (; left > 0 && !has_failed<Nest>(); left -= ahead * step, index += ahead * step)
                    take_steps(c, index, step, left, sums[0]);
                left = 0;
            }
            if constexpr (overruns) {
                if (left > 0 && left <= unrolling * step &&
                    try_steps<true>(c, index, step, left, sums))
                    left = 0;
            }
#pragma unroll 1
            for (; left > 0; left -= step, index += step) {
                visit(c, index, sums);
                if (has_failed<Nest>())
                    break;
            }
#pragma unroll
            for (int r = 0; r < height; r++)
                add(totals[r], sums[r]);
        }
    }

    /* Takes `unrolling` steps, or none if a check is in doubt. */
    template <bool Overruns>
    __device__ __forceinline__ bool try_steps(const ContextOf<Nest> &c, int64_t index, int step,
                                              int left, Terms<Nest> (&sums)[height]) {
        const auto distance = [&](int u) {
            return unsigned(Overruns && u > 0 ? smaller(u * step, left - 1) : u * step);
        };
        bool doubt = false;
        Terms<Nest> trial[height];
#pragma unroll
        for (int r = 0; r < height; r++) {
            doubt |= !may_try<Nest>(c, point(r, index)) |
                     !may_try<Nest>(c, point(r, index + distance(unrolling - 1)));
            trial[r] = sums[r];
        }
        if (doubt)
            return false;
        if constexpr (overruns) {
            /* No load moves above a branch, such as a division has, so few values go first. */
            const auto load = [&](int r, int u) {
                return values_at(c, point(r, index), distance(u), typename Nest::hyc_values{});
            };
            constexpr bool loads_first = Nest::hyc_form.branches &&
                                         stepping_bytes(typename Nest::hyc_values{}) * height <= 8;
            ValuesOf<Nest> values[height][unrolling];
#pragma unroll
            for (int n = 0; loads_first && n < height * unrolling; n++)
                values[n / unrolling][n % unrolling] = load(n / unrolling, n % unrolling);
#pragma unroll
            for (int r = 0; r < height; r++) {
                const auto run = [&](int u) {
                    return run_point<Nest>(c, point(r, index + distance(u)), &doubt,
                                           loads_first ? values[r][u] : load(r, u));
                };
                Terms<Nest> terms = run(0);
#pragma unroll
                for (int u = 1; u < unrolling; u++)
                    extend(terms, run(u), Overruns && u * step >= left);
                add(trial[r], terms);
            }
        } else {
#pragma unroll
            for (int u = 0; u < unrolling; u++)
                visit(c, index + int64_t{u} * step, trial, &doubt);
        }
#pragma unroll
        for (int r = 0; r < height && !doubt; r++)
            sums[r] = trial[r];
        return !doubt;
    }

    /* The value at that distance from `p`, found in one or two instructions. The compiler would
     * work out each address anew, in seven, and then lack the registers to load them all at once.
     */
    template <class V>
    static __device__ __forceinline__ TypeOf<V> value_at(const ContextOf<Nest> &c, const Point &p,
                                                         [[maybe_unused]] unsigned distance) {
        auto *element = V::hyc_address(c, p);
        if constexpr (V::contiguous == last) {
            asm("mad.wide.u32 %0, %1, %2, %0;"
                : "+l"(element)
                : "r"(distance), "n"(sizeof *element));
        } else if constexpr (V::indices >> last & 1) {
            Point next = {};
            next.at[last] = 1;
            const uint64_t stride =
                uintptr_t(V::hyc_address(c, next)) - uintptr_t(V::hyc_address(c, Point{}));
            asm("mad.lo.u64 %0, %1, %2, %0;"
                : "+l"(element)
                : "l"(uint64_t{distance}), "l"(stride));
        }
        __builtin_assume(__isGlobal(element));
        return *element;
    }

    template <class... V>
    static __device__ __forceinline__ ValuesOf<Nest>
    values_at([[maybe_unused]] const ContextOf<Nest> &c, [[maybe_unused]] const Point &p,
              [[maybe_unused]] unsigned distance, List<V...>) {
        return {{value_at<V>(c, p, distance)}...};
    }

    /* Takes `ahead` steps, or those that are left, with one copy of the body. */
    __device__ __forceinline__ void take_steps(const ContextOf<Nest> &c, int64_t index, int step,
                                               int left, Terms<Nest> &sums) {
        ValuesOf<Nest> values[ahead] = {};
#pragma unroll
        for (int u = 0; u < ahead; u++)
            if (u * step < left)
                values[u] = values_at(c, point(0, index), u * step, typename Nest::hyc_values{});
        left = smaller(left, ahead * step);
#pragma unroll 1
        for (; left > 0 && !has_failed<Nest>(); left -= step, index += step) {
            const Point p = point(0, index);
            take_terms<Nest>(c, p, sums, run_point<Nest>(c, p, nullptr, values[0]));
#pragma unroll
            for (int u = 1; u < ahead; u++)
                values[u - 1] = values[u];
        }
    }

    __device__ __forceinline__ void visit(const ContextOf<Nest> &c, int64_t index,
                                          Terms<Nest> (&sums)[height], bool *doubt = nullptr) {
#pragma unroll
        for (int r = 0; r < height; r++)
            visit_point<Nest>(c, point(r, index), sums[r], doubt);
    }

    __device__ __forceinline__ Point point(int r, int64_t index) const {
        Point p = points[r];
        p.at[last] = index;
        return p;
    }
};

} // namespace hyc::nests

#endif
