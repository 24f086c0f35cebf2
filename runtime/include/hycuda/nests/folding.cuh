/* Lets the kernels of a nest fold in shared memory, through <hycuda/loops/cells.cuh>. A kernel that
 * does not use this folds straight into the arrays. */
#ifndef HYCUDA_NESTS_FOLDING_CUH
#define HYCUDA_NESTS_FOLDING_CUH

#include <hycuda/loops/cells.cuh>
#include <hycuda/nests/launcher.cuh>

namespace hyc::nests {

template <class Nest>
constexpr bool folds = !std::is_same_v<typename Nest::hyc_folded, Members<>>;

/* The launcher and the context for one kernel. */
template <class Nest, class = typename Nest::hyc_folded>
struct Folding;

template <class Nest, auto... Array>
struct Folding<Nest, Members<Array...>> {
    Launcher launcher;
    ContextOf<Nest> c;
    int64_t most_blocks = INT64_MAX; /* each has its cells to clear and to gather */

    /* `points` may be a guess. */
    template <class Kernel>
    Folding(const Launcher &plain, const ContextOf<Nest> &context, [[maybe_unused]] Kernel *kernel,
            [[maybe_unused]] unsigned threads, [[maybe_unused]] int64_t points)
        : launcher(plain), c(context) {
        if constexpr (folds<Nest>) {
            const int64_t blocks = smaller(divide_up(larger<int64_t>(points, 1), threads),
                                           launcher.wave() * block_threads / threads);
            const loops::Resources resources = loops::reserve_with_cells(
                kernel, launcher.frame, {unsigned(blocks), threads}, points, sizeof...(Array),
                [&](loops::Resources &all) { (loops::reserve_cells(c.arrays.*Array, all), ...); });
            launcher.shared_bytes = resources.shared_bytes;
            most_blocks = larger<int64_t>(resources.blocks, launcher.multiprocessors());
        }
    }

    /* Every thread of the kernel calls this before its first point, and `close` after its last. */
    static __device__ __forceinline__ void open([[maybe_unused]] const ContextOf<Nest> &c) {
        (loops::open_cells(c.arrays.*Array), ...);
    }

    static __device__ __forceinline__ void close([[maybe_unused]] const ContextOf<Nest> &c) {
        (loops::close_cells(c.arrays.*Array), ...);
    }
};

} // namespace hyc::nests

#endif
