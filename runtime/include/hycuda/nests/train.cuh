/* A train is some neighbouring nests and chains, its cars, that go along the same rows. A team
 * takes each row through all of them, so only the first has to fetch it from memory. Their results
 * pass through their buffers as always. */
#ifndef HYCUDA_NESTS_TRAIN_CUH
#define HYCUDA_NESTS_TRAIN_CUH

#include <hycuda/nests/launch.cuh>

namespace hyc::nests {

/* A car has
 *     fits                     whether the kernel can take it
 *     length                   of its rows, or a guess
 *     begin()                  for each thread, before its first row
 *     run(teams, row, is_live) for every thread of the block */
template <class Nest>
struct NestCar {
    static constexpr Form form = Nest::hyc_form;
    static constexpr bool fits = form.method == Method::rows && !form.can_fail && form.outer == 1 &&
                                 form.order[0] == 0 && !form.across;
    ContextOf<Nest> c;
    int64_t length;

    explicit NestCar(const hyc_frame *frame) : c(Nest::hyc_context_of(frame)) {
        Lengths lengths = {};
        guess_lengths<Nest>(c, {}, lengths);
        length = lengths.of[1];
    }

    __device__ __forceinline__ void begin() {}

    __device__ __forceinline__ void run(Teams teams, int64_t row, bool is_live) const {
        RowWalk<Nest, false> walk;
        walk.points[0] = {{row}};
        if (is_live)
            walk.walk(c, walk.template range<1>(c), {teams.lane(), teams.lanes(), 0});
        if constexpr (decltype(walk)::reduces) {
            teams.reduce(walk.totals[0]);
            if (is_live && teams.lane() == 0)
                put(c, walk.points[0], walk.totals[0]);
        }
    }
};

/* A lane's elements of one row, as a span of <hycuda/loops/span.cuh>. */
template <int Length>
struct RowSpan {
    static constexpr int length = Length;
    static constexpr bool consecutive = false, inside = false, narrow = false;
    int64_t row, row_start;
    int column, stride;

    __device__ __forceinline__ int64_t offset(int k) const {
        return row_start + (column + k * stride);
    }

    template <class... Bounds>
    __device__ __forceinline__ auto indices(Bounds...) const {
        loops::Pack<loops::Indices<2>, Length> pack;
        HYC_FOR_SPAN(k, Length) {
            pack.at[k] = {{row, column + k * stride}};
        }
        return pack;
    }
};

template <class Chain, class Scope, bool CanFail, class = loops::OperandsOf<Chain>,
          class = typename loops::OperandsOf<Chain>::Numbers>
struct ChainCar;

template <class Chain, class Scope, bool CanFail, class... Operands, size_t... K>
struct ChainCar<Chain, Scope, CanFail, loops::OperandList<Operands...>, std::index_sequence<K...>>
    : Slot<Index<K>, Operands>... {
    static constexpr bool fits = !CanFail;
    Scope scope;
    int64_t length;
    uint32_t members;

    ChainCar(const hyc_frame *frame, const Scope &scope, int64_t length)
        : Slot<Index<K>, Operands>{{loops::place_at(frame->operands[K].from),
                                    loops::place_at(frame->operands[K].to)}}...,
          scope(scope), length(length), members(frame->members) {}

    __device__ __forceinline__ void begin() {
        (get<Index<K>>(*this).begin(), ...);
    }

    __device__ __forceinline__ void run(Teams teams, int64_t row, bool is_live) {
        constexpr int steps = Chain::hyc_is_grid ? smaller(Chain::hyc_span_length, 4) : 1;
        const int end = is_live ? int(length) : 0, stride = teams.lanes();
        int column = teams.lane();
#pragma unroll 1
        for (; steps > 1 && column + (steps - 1) * stride < end; column += steps * stride)
            run_span(RowSpan<steps>{row, row * length, column, stride});
#pragma unroll 1
        for (; column < end; column += stride)
            run_span(RowSpan<1>{row, row * length, column, stride});
    }

  private:
    template <class At>
    __device__ __forceinline__ void run_span(At at) {
        Chain::hyc_run(&scope, members, at, get<Index<K>>(*this)...);
    }
};

/* Lets the team see its stores. */
__device__ __forceinline__ void sync_team(Teams teams) {
    if (teams.bits > warp_bits)
        __syncthreads();
    else
        __syncwarp();
}

template <bool AnyCanFail, class... Cars>
HYC_NEST_KERNEL(block_threads, 4)
void train_kernel(const hyc_gpu gpu, const int bits, const int64_t rows, Cars... cars) {
    loops::start_kernel<AnyCanFail>(gpu);
    if (AnyCanFail && loops::block_has_failed<AnyCanFail>())
        return;
    const Teams teams = {bits, false};
    const int64_t row = int64_t{blockIdx.x} * teams.count() + teams.team();
    (cars.begin(), ...);
    ((cars.run(teams, row, row < rows), sync_team(teams)), ...);
}

/* The train's frame has the operands of all cars in turn, and counts rows. A car's has `inner`
 * indices for each of those. */
inline hyc_frame frame_of_car(const hyc_frame *train, int first_operand, int steps, int64_t inner) {
    hyc_frame frame = *train;
    frame.operands += first_operand;
    frame.members = uint32_t((uint64_t{1} << steps) - 1);
    frame.count *= inner;
    frame.ticket = 0;
    return frame;
}

/* Each car starts and ends its row, so a lane takes about 32 elements. Short rows still get the
 * lanes to fill a sector, and few rows enough to keep the GPU busy. */
inline Teams teams_for_train(const Launcher &launcher, int64_t rows, int64_t length) {
    const int spanning = bits_for(length), most = smaller(larger(spanning - 2, 0), +block_bits);
    Teams teams = {smaller(larger(spanning - 5, smaller(spanning - 3, 3)), most), false};
    teams.bits = larger(teams.bits, 0);
    while (teams.bits < most && divide_up(rows, teams.count()) < launcher.multiprocessors())
        teams.bits++;
    return teams;
}

/* Few long rows are better split among blocks, so then each car is launched `alone`. */
template <bool AnyCanFail, class... Cars>
hyc_status launch_train(const hyc_frame *frame, hyc_call *call,
                        std::initializer_list<std::pair<hyc_function *, hyc_frame>> alone,
                        const Cars &...cars) {
    const Launcher launcher = {frame, call};
    const int64_t rows = frame->count, length = std::max({cars.length...});
    if constexpr ((Cars::fits && ...) && (sizeof(Cars) + ...) <= 3072) {
        const Teams teams = teams_for_train(launcher, rows, length);
        const int64_t blocks = divide_up(rows, teams.count());
        if (blocks > 0 && blocks <= INT32_MAX &&
            length <= (rows >= 2 * launcher.multiprocessors() ? 1 << 20 : 1 << 13)) {
            const hyc_status status =
                launcher.launch(train_kernel<AnyCanFail, Cars...>, blocks, 1, block_threads,
                                *frame->gpu, teams.bits, rows, cars...);
            return status == HYC_OK ? send_ticket(launcher) : status;
        }
    }
    for (const auto &[function, own] : alone)
        if (const hyc_status status = function(&own, call); status != HYC_OK)
            return status;
    return send_ticket(launcher);
}

} // namespace hyc::nests

#endif
