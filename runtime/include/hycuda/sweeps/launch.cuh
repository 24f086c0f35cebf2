/* The kernel that runs a sweep, and its hyc_sweep_runner. A generated sweep is a structure with
 *     hyc_form, hyc_tile and hyc_borders, which describe it,
 *     hyc_extents, the numbers of the grid's sizes,
 *     hyc_can_fail, and
 *     hyc_run(scope, tile, operands...), which loads a tile, runs its rounds and stores it. */
#ifndef HYCUDA_SWEEPS_LAUNCH_CUH
#define HYCUDA_SWEEPS_LAUNCH_CUH

#include <hycuda/loops/ending.cuh>
#include <hycuda/sweeps/rounds.cuh>

#include <algorithm>

namespace hyc::sweeps {

/* These two serve the generated forms. */
template <class T>
constexpr size_t words = (sizeof(T) + 3) / 4;

constexpr int most(std::initializer_list<size_t> values) {
    return int(std::max(values));
}

template <class Sweep>
constexpr int least_blocks = Sweep::hyc_tile.blocks;

template <class Sweep, class Scope, class... Operands>
__global__ __launch_bounds__(Tile<Sweep>::threads, least_blocks<Sweep>) void sweep_kernel(
    const __grid_constant__ Scope scope, const __grid_constant__ typename Tile<Sweep>::Cuts cuts,
    const loops::Ending ending, Operands... operands) {
    loops::start_kernel<Sweep::hyc_can_fail, loops::Successor::once_running>(ending.gpu);
    if constexpr ((Operands::is_total || ...)) {
#pragma unroll 1
        for (unsigned tile = blockIdx.x; tile < cuts.tiles; tile += gridDim.x) {
            __syncthreads(); /* the last tile's rims have been read */
            Sweep::hyc_run(&scope, Tile<Sweep>(cuts, tile), operands...);
        }
    } else if (cuts.tiles > 0) {
        Sweep::hyc_run(&scope, Tile<Sweep>(cuts, blockIdx.x), operands...);
    }
    loops::end_kernel(ending, operands...);
}

template <class Sweep, class Scope, class... Operands>
loops::OperandList<Operands...> list_operands(void (*)(const Scope *, const Tile<Sweep> &,
                                                       Operands &...));

/* The same sweep in small tiles. They waste more on their rims, but spread a small plane over more
 * multiprocessors. */
template <class Sweep>
struct Fine : Sweep {
    static constexpr hyc_tiling hyc_tile = hyc_fine_tiling(&Sweep::hyc_tile);
};

template <class Sweep>
class Runner {
    template <class>
    friend class Runner;
    using Whole = Tile<Sweep>;
    using List = decltype(list_operands(&Sweep::template hyc_run<Whole>));

    static constexpr size_t shared_bytes = Room<Sweep>::bytes;

  public:
    static constexpr int depth = Sweep::hyc_tile.depth;

    template <class Scope>
    static hyc_status run([[maybe_unused]] const Scope &scope,
                          [[maybe_unused]] const hyc_frame *frame) {
        if constexpr (depth == 0) {
            return HYC_OK;
        } else {
            if constexpr (Whole::rank == 2 && Whole::rows > Tile<Fine<Sweep>>::rows) {
                using Small = Runner<Fine<Sweep>>;
                if (Small::suits(frame->sizes, frame->rounds) &&
                    Small::busiest_load(frame) < 0.8 * busiest_load(frame))
                    return Small::run(scope, frame);
            }
            return List::pass(frame,
                              [&](auto... operands) { return launch(scope, frame, operands...); });
        }
    }

    /* The grid may be too small for the whole depth, or the card's shared memory for any. */
    static int depth_for(const int64_t *sizes) {
        int rounds = has_shared_memory() ? depth : 0;
        while (rounds > 0 && !suits(sizes, rounds))
            rounds--;
        return rounds;
    }

  private:
    static bool has_shared_memory() {
        constexpr size_t static_bytes = 8 * 1024;
        int device = 0, limit = 0;
        return shared_bytes <= loops::default_shared_bytes ||
               (!cudaGetDevice(&device) &&
                !cudaDeviceGetAttribute(&limit, cudaDevAttrMaxSharedMemoryPerBlockOptin, device) &&
                shared_bytes + static_bytes <= size_t(limit));
    }

    static int64_t extent(const int64_t *sizes, int axis) {
        const int number = axis - (HYC_AXES - Whole::rank);
        return number < 0 ? 1 : sizes[Sweep::hyc_extents[number]];
    }

    /* The cells of the tiles along an axis, for any range of it; 0 if they cannot be placed. */
    template <class Along>
    static double covered(int64_t cells, int rounds) {
        const int step = Along::step_of(cells, Whole::rank == 1, rounds);
        if (step <= 0 || (Whole::rank > 1 && cells > 1 << 30))
            return 0;
        return double((cells + step - 1) / step) * Along::length;
    }

    /* On a grid that is long and thin, most of each tile would be idle. */
    static bool suits(const int64_t *sizes, int rounds) {
        constexpr double few_cells = 1 << 21;
        const int64_t z = extent(sizes, HYC_Z), y = extent(sizes, HYC_Y), x = extent(sizes, HYC_X);
        const double cells =
            z * covered<typename Whole::Y>(y, rounds) * covered<typename Whole::X>(x, rounds);
        const double usual = z * y * x / hyc_kept_share(&Sweep::hyc_tile, &Sweep::hyc_form, rounds);
        return Whole::Z::suits(z, rounds) && z <= 1 << 30 && cells > 0 &&
               cells <= std::max(few_cells, 2 * usual);
    }

    template <class Along>
    static auto cut(const hyc_frame *frame, int axis) {
        const int64_t cells = extent(frame->sizes, axis);
        if (axis != HYC_AXES - Whole::rank)
            return Along::cut(cells, 0, cells, frame->rounds, false);
        return Along::cut(cells, frame->first, frame->first + frame->count, frame->rounds,
                          frame->unwrapped);
    }

    static typename Whole::Cuts cuts_for(const hyc_frame *frame) {
        typename Whole::Cuts cuts = {{},
                                     cut<typename Whole::Y>(frame, HYC_Y),
                                     cut<typename Whole::X>(frame, HYC_X),
                                     0,
                                     frame->rounds};
        cuts.tiles = cuts.y.tiles * cuts.x.tiles;
        if constexpr (Whole::Z::exists) {
            cuts.z = Whole::Z::cut(extent(frame->sizes, HYC_Z), frame->first,
                                   frame->first + frame->count, frame->rounds, frame->unwrapped,
                                   cuts.tiles, least_blocks<Sweep> * frame->gpu->multiprocessors);
            cuts.tiles *= cuts.z.tiles;
        }
        return cuts;
    }

    /* The cells of all the tiles that one multiprocessor gets. */
    static double busiest_load(const hyc_frame *frame) {
        const unsigned each = frame->gpu->multiprocessors;
        return double((cuts_for(frame).tiles + each - 1) / each) * Whole::Y::length *
               Whole::X::length;
    }

    template <class Scope, class... Operands>
    static hyc_status launch(const Scope &scope, const hyc_frame *frame, Operands... operands) {
        const typename Whole::Cuts cuts = cuts_for(frame);
        auto *const kernel = sweep_kernel<Sweep, Scope, Operands...>;
        if (shared_bytes > loops::default_shared_bytes)
            cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes);
        /* With totals each block's end has a cost, so a block takes several tiles. */
        const unsigned limit =
            (Operands::is_total || ...) ? 12 * frame->gpu->multiprocessors : cuts.tiles;
        const loops::Grid grid = {loops::limit_blocks<Operands...>(cuts.tiles, limit),
                                  Whole::threads, shared_bytes};
        const loops::Ending ending =
            loops::ending_of(loops::reserve(frame, grid.blocks, operands...));
        return loops::launch(kernel, grid, frame->gpu, frame->queue,
                             frame->recording && loops::awaits_turn(kernel), scope, cuts, ending,
                             operands...);
    }
};

} // namespace hyc::sweeps

#endif
