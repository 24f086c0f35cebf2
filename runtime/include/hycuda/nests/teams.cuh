/* Rows, the teams of threads that take them, and rows that are split among blocks. */
#ifndef HYCUDA_NESTS_TEAMS_CUH
#define HYCUDA_NESTS_TEAMS_CUH

#include <hycuda/nests/folding.cuh>

namespace hyc::nests {

/* The index at this place of the form's order. */
template <class Nest, int Place>
constexpr int index_at = Nest::hyc_form.order[Place];

/* The rows, numbered with the last outer index running fastest. */
template <class Nest>
struct Rows {
    static constexpr int outer = Nest::hyc_form.outer;
    int64_t lower[HYC_MAX_INDICES], length[HYC_MAX_INDICES]; /* by place */
    int64_t count = 1;

    __device__ __forceinline__ explicit Rows(const ContextOf<Nest> &c) {
        measure<0>(c);
    }

    template <int Place = outer - 1>
    __device__ __forceinline__ Point point(uint64_t row, Point p = {}) const {
        if constexpr (Place > 0) {
            const uint64_t above = row / length[Place];
            p.at[index_at<Nest, Place>] = lower[Place] + (row - above * length[Place]);
            return point<Place - 1>(above, p);
        } else {
            if constexpr (Place == 0)
                p.at[index_at<Nest, 0>] = lower[0] + row;
            return p;
        }
    }

  private:
    template <int Place>
    __device__ __forceinline__ void measure([[maybe_unused]] const ContextOf<Nest> &c) {
        if constexpr (Place < outer) {
            Range range = {0, 0};
            if (count > 0) /* or its checks might fail for a loop that never gets there */
                range = Nest::hyc_range_of(Index<index_at<Nest, Place>>{}, c, Point{});
            lower[Place] = range.lower;
            length[Place] = range.length();
            count *= length[Place];
            measure<Place + 1>(c);
        }
    }
};

/* The lengths of the indices at places [first, end) of the order, multiplied. */
template <class Nest>
int64_t product_of(const Lengths &lengths, int first, int end) {
    constexpr Form form = Nest::hyc_form;
    int64_t product = 1;
    for (int place = first; place < end; place++)
        if (__builtin_mul_overflow(product, lengths.of[form.order[place]], &product))
            product = INT64_MAX;
    return product;
}

/* Every lane of a warp calls this, and folds in the total of the lane at that distance. */
template <hyc_mode Mode, class T>
__device__ __forceinline__ void exchange(T &total, unsigned distance) {
    total =
        combine<Mode>(total, static_cast<T>(__shfl_xor_sync(loops::whole_warp, +total, distance)));
}

/* A block is divided into teams of 2^bits lanes. A team's lanes are neighbouring threads, or with
 * `across`, the same lanes of neighbouring teams are. */
struct Teams {
    int bits;
    bool across;

    HYC_NEST_INLINE unsigned lanes() const {
        return 1u << bits;
    }
    HYC_NEST_INLINE unsigned count() const {
        return block_threads >> bits;
    }
    __device__ __forceinline__ unsigned lane() const {
        return across ? threadIdx.x >> (block_bits - bits) : threadIdx.x & (lanes() - 1);
    }
    __device__ __forceinline__ unsigned team() const {
        return across ? threadIdx.x & (count() - 1) : threadIdx.x >> bits;
    }

    /* Every thread of the block calls this; each team's lane 0 gets its totals. */
    template <class... T>
    __device__ __forceinline__ void reduce(Each<WideOf, List<T...>> &totals) const {
        const unsigned near = across ? count() : 1, far = near << bits;
#pragma unroll 1
        for (unsigned distance = near; distance < smaller(far, +warp_threads); distance *= 2)
            (exchange<T::mode>(get<T>(totals), distance), ...);
        const unsigned step = larger(near, +warp_threads);
        if (far > step)
            (join_warps<T::mode>(get<T>(totals), step, far), ...);
    }

  private:
    template <hyc_mode Mode, class Wide>
    __device__ __forceinline__ void join_warps(Wide &total, unsigned step, unsigned far) const {
        __shared__ Wide by_thread[block_threads];
        by_thread[threadIdx.x] = total;
        __syncthreads();
        if (lane() == 0) {
#pragma unroll 1
            for (unsigned distance = step; distance < far; distance += step)
                total = combine<Mode>(total, by_thread[threadIdx.x + distance]);
        }
        __syncthreads();
    }
};

/* When rows are few, each is split into parts for different blocks. These leave their totals here,
 * by part and then by row, and a second kernel joins them in a fixed order. */
template <class Nest, template <class> class Of = TypeOf, class = typename Nest::hyc_terms>
struct Parts;

template <class Nest, template <class> class Of, class... T>
struct Parts<Nest, Of, List<T...>> {
    template <class Term>
    using Array = Of<Term> *;
    Each<Array, List<T...>> arrays;

    void deal([[maybe_unused]] Dealer &dealer, [[maybe_unused]] int64_t count) {
        (dealer.deal(get<T>(arrays), count), ...);
    }

    bool reserve(const Launcher &launcher, int64_t count) {
        return launcher.lend([&](Dealer &dealer) { deal(dealer, count); });
    }

    template <class Given>
    __device__ __forceinline__ void store(int64_t place, const Given &totals) const {
        ((get<T>(arrays)[place] = get<T>(totals)), ...);
    }

    __device__ __forceinline__ Each<Of, List<T...>> load(int64_t place) const {
        return {{get<T>(arrays)[place]}...};
    }
};

template <class Nest>
__global__
__launch_bounds__(block_threads) void join_parts_kernel(const __grid_constant__ ContextOf<Nest> c,
                                                        const Teams teams, const Parts<Nest> parts,
                                                        const unsigned part_count) {
    if (!start_nest<Nest>(c))
        return;
    const Rows<Nest> rows(c);
    const int64_t row = int64_t{blockIdx.x} * teams.count() + teams.team();
    Totals<Nest> totals;
    clear(totals);
    if (row < rows.count) {
#pragma unroll 4
        for (unsigned part = teams.lane(); part < part_count; part += teams.lanes())
            add(totals, parts.load(part * rows.count + row));
    }
    teams.reduce(totals);
    if (row < rows.count && teams.lane() == 0)
        put(c, rows.point(row), totals);
}

/* Teams for rows that lie side by side in memory, each of `length` steps. A block has at least the
 * `fewest` teams if there are as many rows. */
inline Teams teams_across(const Launcher &launcher, int64_t rows, int64_t length, unsigned fewest) {
    Teams teams = {larger(block_bits - bits_for(rows), 0), true};
    while (teams.count() > fewest && length >= 8 * teams.lanes() &&
           divide_up(rows, teams.count()) < launcher.wave() / 2)
        teams.bits++;
    return teams;
}

/* With a single part, the totals are already in their places. */
template <class Nest>
hyc_status join_parts(const Launcher &launcher, const ContextOf<Nest> &c, const Parts<Nest> &parts,
                      int64_t rows, int64_t part_count) {
    if (part_count == 1)
        return HYC_OK;
    const Teams teams = teams_across(launcher, rows, part_count, 1);
    return launcher.follow(join_parts_kernel<Nest>, divide_up(rows, teams.count()), block_threads,
                           c, teams, parts, unsigned(part_count));
}

} // namespace hyc::nests

#endif
