/* The kernel that runs a sweep, and its hyc_sweep_runner. A generated sweep is a structure with
 *     hyc_form, hyc_tile and hyc_borders, which describe it,
 *     hyc_extents, the numbers of the grid's sizes, or -1 for an axis of one cell,
 *     hyc_can_fail, and hyc_has_checks if one of its own bodies may, and
 *     hyc_run(scope, tile, operands...), which loads a tile, runs its rounds and stores it. */
#ifndef HYCUDA_SWEEPS_LAUNCH_CUH
#define HYCUDA_SWEEPS_LAUNCH_CUH

#include <hycuda/loops/ending.cuh>
#include <hycuda/sweeps/rounds.cuh>

#include <algorithm>
#include <cmath>

namespace hyc::sweeps {

/* These two serve the generated forms. */
template <class T>
constexpr size_t words = (sizeof(T) + 3) / 4;

constexpr int most(std::initializer_list<size_t> values) {
    return int(std::max(values));
}

/* Most cards hold only 16 blocks in a multiprocessor, and nvcc warns if it is asked for more. */
template <class Sweep>
constexpr int least_blocks =
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
    Sweep::hyc_tile.blocks;
#else
    std::min(Sweep::hyc_tile.blocks, 16);
#endif

template <class Sweep, class Scope, class... Operands>
HYC_SWEEP_INLINE void run_tile(const Scope &scope, const Tile<Sweep> &tile, Operands &...operands) {
    if constexpr (March<Sweep>::by_rows) {
        if (tile.z.is_clear())
            return Sweep::hyc_run(&scope, ClearTile<Sweep>{tile}, operands...);
    }
    Sweep::hyc_run(&scope, tile, operands...);
}

template <class Sweep, class Scope, class... Operands>
__global__ __launch_bounds__(Tile<Sweep>::threads, least_blocks<Sweep>) void sweep_kernel(
    const __grid_constant__ Scope scope, const __grid_constant__ typename Tile<Sweep>::Cuts cuts,
    const loops::Ending ending, Operands... operands) {
    loops::start_kernel<Sweep::hyc_can_fail, loops::Successor::once_running>(ending.gpu);
    if constexpr ((Operands::is_total || ...)) {
#pragma unroll 1
        for (unsigned tile = blockIdx.x; tile < cuts.tiles; tile += gridDim.x) {
            __syncthreads(); /* the last tile's rims have been read */
            run_tile(scope, Tile<Sweep>(cuts, tile), operands...);
        }
    } else if (cuts.tiles > 0) {
        run_tile(scope, Tile<Sweep>(cuts, blockIdx.x), operands...);
    }
    loops::end_kernel(ending, operands...);
}

template <class Sweep, class Scope, class... Operands>
loops::OperandList<Operands...> list_operands(void (*)(const Scope *, const Tile<Sweep> &,
                                                       Operands &...));

/* Of the current GPU; 0 if CUDA fails. */
inline int attribute(cudaDeviceAttr which) {
    int device = 0, value = 0;
    return cudaGetDevice(&device) || cudaDeviceGetAttribute(&value, which, device) ? 0 : value;
}

/* Some rounds over a range of the grid's first axis. */
struct Pass {
    const int64_t *sizes;
    int64_t first, count;
    int rounds;
    bool unwrapped;
    int multiprocessors;
};

/* A sweep in one kind of tile. */
template <class Sweep>
class Tiled {
    using Whole = Tile<Sweep>;
    using List = decltype(list_operands(&Sweep::template hyc_run<Whole>));

    static constexpr size_t shared_bytes = Room<Sweep>::bytes;

  public:
    /* For comparing passes over one grid; infinite if the tiles cannot be placed. The busiest
     * multiprocessor decides. */
    static double time_of(const Pass &pass) {
        constexpr double launch = 50000; /* about 2 us, in the units of one multiprocessor */
        if (!has_shared_memory() || count_cells(pass) == 0)
            return HUGE_VAL;
        const unsigned tiles =
            (cuts_for(pass).tiles + pass.multiprocessors - 1) / pass.multiprocessors +
            (Sweep::hyc_has_checks ? HYC_CHECKS_FACTOR - 1 : 0);
        return launch + double(tiles) * Whole::Y::length * Whole::X::length *
                            hyc_time_of_cell(&Sweep::hyc_tile, &Sweep::hyc_form, pass.rounds);
    }

    /* For each round. Also infinite on a grid so long and thin that most of a tile would be idle.
     */
    static double time_of_round(const Pass &pass) {
        constexpr double few_cells = 1 << 21;
        const int rounds = std::min(pass.rounds, int{Sweep::hyc_tile.depth});
        double usual = 1 / hyc_kept_share(&Sweep::hyc_tile, &Sweep::hyc_form, rounds);
        for (int axis = 0; axis < HYC_AXES; axis++)
            usual *= extent(pass.sizes, axis);
        return count_cells(pass) > std::max(few_cells, 2 * usual) ? HUGE_VAL
                                                                  : time_of(pass) / pass.rounds;
    }

    /* For tiles that march by rows: whether they are long beside their halos, and mostly busy. */
    static bool pays(const Pass &pass) {
        return count_cells(pass) > 0 && extent(pass.sizes, HYC_X) >= 4 * Whole::X::length &&
               cuts_for(pass).z.step >= 4 * Whole::Z::reach + 8;
    }

    template <class Scope>
    static hyc_status run(const Scope &scope, const Pass &pass, const hyc_frame *frame) {
        return List::pass(frame, [&](auto... operands) {
            return launch(scope, cuts_for(pass), frame, operands...);
        });
    }

  private:
    static bool has_shared_memory() {
        constexpr size_t static_bytes = 8 * 1024;
        return shared_bytes <= loops::default_shared_bytes ||
               shared_bytes + static_bytes <=
                   size_t(attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin));
    }

    static int64_t extent(const int64_t *sizes, int axis) {
        const int number = axis - (HYC_AXES - Whole::rank);
        return number < 0 || Sweep::hyc_extents[number] < 0 ? 1 : sizes[Sweep::hyc_extents[number]];
    }

    /* The cells of the tiles along an axis, for any range of it; 0 if they cannot be placed. */
    template <class Along>
    static double covered(int64_t cells, int rounds) {
        if (!Along::exists)
            return 1;
        const int step = Along::step_of(cells, Whole::rank == 1, rounds);
        if (step <= 0 || (Whole::rank > 1 && cells > 1 << 30))
            return 0;
        return double((cells + step - 1) / step) * Along::length;
    }

    /* Likewise, of all tiles. */
    static double count_cells(const Pass &pass) {
        const int64_t planes = extent(pass.sizes, HYC_Z);
        if (!Whole::Z::suits(planes, pass.rounds) || planes > 1 << 30)
            return 0;
        return planes * covered<typename Whole::Y>(extent(pass.sizes, HYC_Y), pass.rounds) *
               covered<typename Whole::X>(extent(pass.sizes, HYC_X), pass.rounds);
    }

    template <class Along>
    static auto cut(const Pass &pass, int axis) {
        const int64_t cells = extent(pass.sizes, axis);
        if (axis != HYC_AXES - Whole::rank)
            return Along::cut(cells, 0, cells, pass.rounds, false);
        return Along::cut(cells, pass.first, pass.first + pass.count, pass.rounds, pass.unwrapped);
    }

    static typename Whole::Cuts cuts_for(const Pass &pass) {
        typename Whole::Cuts cuts = {{},
                                     cut<typename Whole::Y>(pass, HYC_Y),
                                     cut<typename Whole::X>(pass, HYC_X),
                                     0,
                                     pass.rounds};
        cuts.tiles = cuts.y.tiles * cuts.x.tiles;
        if constexpr (Whole::Z::exists) {
            cuts.z = Whole::Z::cut(extent(pass.sizes, HYC_Z), pass.first, pass.first + pass.count,
                                   pass.rounds, pass.unwrapped, cuts.tiles,
                                   Sweep::hyc_tile.blocks * pass.multiprocessors);
            cuts.tiles *= cuts.z.tiles;
        }
        return cuts;
    }

    template <class Scope, class... Operands>
    static hyc_status launch(const Scope &scope, const typename Whole::Cuts &cuts,
                             const hyc_frame *frame, Operands... operands) {
        auto *const kernel = sweep_kernel<Sweep, Scope, Operands...>;
        if (shared_bytes > loops::default_shared_bytes)
            cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes);
        /* With totals each block's end has a cost, so a block takes several tiles. */
        const unsigned limit =
            (Operands::is_total || ...) ? 48 * frame->gpu->multiprocessors : cuts.tiles;
        const loops::Grid grid = {loops::limit_blocks<Operands...>(cuts.tiles, limit),
                                  Whole::threads, shared_bytes};
        const loops::Ending ending =
            loops::ending_of(loops::reserve(frame, grid.blocks, operands...));
        return loops::launch(kernel, grid, frame->gpu, frame->queue,
                             frame->recording && loops::awaits_turn(kernel), scope, cuts, ending,
                             operands...);
    }
};

/* The same sweep in small tiles. They waste more on their rims, but spread a small plane over more
 * multiprocessors. */
template <class Sweep>
struct Fine : Sweep {
    static constexpr hyc_tiling hyc_tile =
        hyc_fine_tiling(&Sweep::hyc_tile, &Sweep::hyc_form, Sweep::hyc_has_checks);
};

/* Chooses the tiles and the depth for a grid. `Rows` may be the same sweep, marching by rows. */
template <class Sweep, class Rows = Sweep>
class Runner {
    static constexpr int depth = Sweep::hyc_tile.depth, rank = Sweep::hyc_form.rank;
    static constexpr bool has_fine =
        rank == 2 && Fine<Sweep>::hyc_tile.patch[HYC_Y] < Sweep::hyc_tile.patch[HYC_Y];
    using Small = Tiled<std::conditional_t<has_fine, Fine<Sweep>, Sweep>>;
    using Usual = Tiled<Sweep>;

  public:
    template <class Scope>
    static hyc_status run([[maybe_unused]] const Scope &scope,
                          [[maybe_unused]] const hyc_frame *frame) {
        if constexpr (depth == 0) {
            return HYC_OK;
        } else {
            const Pass pass = {frame->sizes,  frame->first,     frame->count,
                               frame->rounds, frame->unwrapped, frame->gpu->multiprocessors};
            if constexpr (March<Rows>::by_rows && !Sweep::hyc_has_checks) {
                if (Tiled<Rows>::pays(pass))
                    return Tiled<Rows>::run(scope, pass, frame);
            }
            return Small::time_of(pass) < Usual::time_of(pass) ? Small::run(scope, pass, frame)
                                                               : Usual::run(scope, pass, frame);
        }
    }

    /* On a small grid a launch costs more than a wide rim does, so passes may be deeper than on a
     * large one. But a tile that marches has registers only for its own depth. */
    static int depth_for(const int64_t *sizes) {
        const int deepest =
            Sweep::hyc_form.repeats && rank < 3 && depth > 0 ? HYC_DEEPEST_SWEEP : depth;
        Pass pass = {sizes, 0,     sizes[Sweep::hyc_extents[0]],
                     1,     false, std::max(1, attribute(cudaDevAttrMultiProcessorCount))};
        int best = 0;
        for (double to_beat = HUGE_VAL; pass.rounds <= deepest; pass.rounds++) {
            const double time = std::min(Small::time_of_round(pass), Usual::time_of_round(pass));
            if (time < to_beat) {
                best = pass.rounds;
                to_beat = rank < 3 ? time / 1.02 : HUGE_VAL;
            }
        }
        return best;
    }
};

} // namespace hyc::sweeps

#endif
