/* The method for a nest of a kept index i and a reduced one j, whose body has a loop of its own, as
 * in a search for the nearest centre. A thread takes that loop for a gang of points in lockstep,
 * while the block stages what the loop reads, as for a matrix product with the counter as k.
 *
 * The nest has
 *     hyc_reads                             a List of what is staged, like its values
 *     hyc_locals                            what a point keeps from phase to phase
 *     hyc_visit                             {locals, phase, round, reads...}
 *     hyc_rounds(c)                         the counter's range
 *     hyc_run_phase(c, p, visit, values..., &terms...) */
#ifndef HYCUDA_NESTS_GANGS_CUH
#define HYCUDA_NESTS_GANGS_CUH

#include <hycuda/nests/phase.cuh>
#include <hycuda/nests/stages.cuh>

namespace hyc::nests {

/* Lets run_body call a phase, with the visit as its first value. */
template <class Nest>
struct InPhases : Nest {
    template <class... Arguments>
    static __device__ __forceinline__ void hyc_run(const ContextOf<Nest> &c, const Point &p, bool *,
                                                   const Arguments &...arguments) {
        Nest::hyc_run_phase(c, p, arguments...);
    }
};

/* A thread has a row to itself, and `Width` values of j at a time. */
template <int Width>
struct GangLayout {
    static constexpr int height = block_threads, width = Width;

    static __device__ __forceinline__ int place_i(int) {
        return threadIdx.x;
    }
    static __device__ __forceinline__ int place_j(int b) {
        return b;
    }
};

template <class Nest, int Width, class = typename Nest::hyc_reads,
          class = typename Nest::hyc_values>
struct Gang;

template <class Nest, int Width, class... R, class... V>
struct Gang<Nest, Width, List<R...>, List<V...>>
    : Stages<Nest, GangLayout<Width>, index_at<Nest, 0>, index_at<Nest, 1>, 2, R...> {
    using Locals = typename Nest::hyc_locals;
    static constexpr bool fits = Gang::has_room && !Nest::hyc_form.can_fail &&
                                 Width * sizeof(Locals) <= (Width > 8 ? 128 : 256);

    Locals locals[Width] = {};

    __device__ __forceinline__ Terms<Nest> visit(const ContextOf<Nest> &c, int b, hyc_phase phase,
                                                 int64_t round, TypeOf<R>... reads) {
        const Point p = this->point(0, b);
        return run_body<InPhases<Nest>>(c, p, nullptr,
                                        typename Nest::hyc_visit{locals[b], phase, round, reads...},
                                        *V::hyc_address(c, p)...);
    }

    template <int Unrolling>
    __device__ __forceinline__ void run_stage(const ContextOf<Nest> &c, Index<Unrolling>,
                                              int64_t first, int which, int levels) {
#pragma unroll Unrolling
        for (int level = 0; level < levels; level++)
#pragma unroll
            for (int b = 0; b < Width; b++)
                visit(c, b, hyc_looping, first + level,
                      this->template staged<R>(which, level, 0, b)...);
    }

    /* Every thread of the block calls this, and gets the totals of its gang. */
    __device__ __forceinline__ Terms<Nest> run(const ContextOf<Nest> &c) {
#pragma unroll
        for (int b = 0; b < Width; b++)
            visit(c, b, hyc_entering, 0, TypeOf<R>{}...);
        const Range rounds = Nest::hyc_rounds(c);
        this->template run_stages<4>(
            c, rounds.lower, rounds.length(), [](auto...) {},
            [&](auto... stage) { run_stage(c, stage...); });
        Terms<Nest> terms = visit(c, 0, hyc_leaving, 0, TypeOf<R>{}...);
#pragma unroll
        for (int b = 1; b < Width; b++)
            extend(terms, visit(c, b, hyc_leaving, 0, TypeOf<R>{}...), b > this->last_j);
        return terms;
    }
};

/* The grid's x counts blocks of rows, and its y the parts of a row. */
template <class Nest, int Width>
HYC_NEST_KERNEL(block_threads, 3)
void gangs_kernel(const __grid_constant__ ContextOf<Nest> c, const Parts<Nest> parts) {
    using Own = Gang<Nest, Width>;
    if (!start_nest<Nest>(c))
        return;
    const Rows<Nest> rows(c);
    const Range range = Nest::hyc_range_of(Index<Own::j>{}, c, Point{});
    const int64_t top = int64_t{blockIdx.x} * Own::height, row = top + threadIdx.x;
    Totals<Nest> totals;
    clear(totals);
#pragma unroll 1
    for (int64_t left = blockIdx.y * Width; left < range.length(); left += gridDim.y * Width) {
        Own gang;
        gang.corner = rows.point(top);
        gang.corner.at[Own::j] = range.lower + left;
        gang.last_i = smaller<int64_t>(rows.count - top, Own::height) - 1;
        gang.last_j = smaller<int64_t>(range.length() - left, Width) - 1;
        add(totals, gang.run(c));
    }
    if (row >= rows.count)
        return;
    if (gridDim.y > 1)
        parts.store(blockIdx.y * rows.count + row, totals);
    else
        put(c, rows.point(row), totals);
}

/* How a call's points are divided into gangs. */
template <class Nest>
struct Gangs {
    static constexpr int narrow = 8, wide = Gang<Nest, 32>::fits ? 32 : narrow;
    static constexpr bool fits = Gang<Nest, narrow>::fits;
    int64_t rows, length, blocks;

    explicit Gangs(const Lengths &lengths)
        : rows(lengths.of[index_at<Nest, 0>]), length(lengths.of[index_at<Nest, 1>]),
          blocks(divide_up(rows, block_threads)) {}

    bool pays() const {
        return rows >= warp_threads && length > 1 && blocks <= INT32_MAX;
    }

    hyc_status launch(const Launcher &launcher, const ContextOf<Nest> &c) const {
        /* A point takes longer in a narrow gang, so that must save a third of the padded points. */
        const bool is_wide = 2 * wide * divide_up(length, wide) <= 3 * length + 3 * (narrow - 1);
        const int64_t part_count = larger<int64_t>(
            smaller(launcher.wave() / 2 / blocks, length / (is_wide ? wide : narrow)), 1);
        Parts<Nest> parts = {};
        if (part_count > 1 && !parts.reserve(launcher, rows * part_count))
            return HYC_ERROR_MEMORY;
        const size_t bytes =
            is_wide ? Gang<Nest, wide>::shared_bytes : Gang<Nest, narrow>::shared_bytes;
        const hyc_status status = launcher.with_shared(bytes).launch(
            is_wide ? gangs_kernel<Nest, wide> : gangs_kernel<Nest, narrow>, blocks, part_count,
            block_threads, c, parts);
        return status == HYC_OK ? join_parts<Nest>(launcher, c, parts, rows, part_count) : status;
    }
};

} // namespace hyc::nests

#endif
