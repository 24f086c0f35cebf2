/* Chooses the shape of a product's tiles, and how many blocks share each, by estimating times. */
#ifndef HYCUDA_NESTS_TILING_CUH
#define HYCUDA_NESTS_TILING_CUH

#include <hycuda/nests/tiles.cuh>

namespace hyc::nests {

template <class Nest>
class Tiling {
  public:
    Tiling(const Launcher &launcher, const ContextOf<Nest> &c, const Lengths &lengths)
        : launcher(launcher), lengths(lengths), rows(product_of<Nest>(lengths, 0, outer)),
          length(lengths.of[index_at<Nest, outer>]), mirrors(is_symmetric<Nest>(c)) {
        if (length == 0 || rows == 0 || rows < (1 << 21) / length)
            return;
        consider<Large>(1);
        if constexpr (Nest::hyc_form.brief) {
            constexpr double cost = is_tensor ? 3 : 1.5;
            consider<PlainLayout<16, 4, 4>>(cost);
            consider<PlainLayout<4, 4, 4>>(cost);
            consider<PlainLayout<64, 4, 4>>(cost);
        }
    }

    /* False for a product that is small, or would leave most of any tile empty. */
    bool pays() const {
        return kernel != nullptr;
    }

    hyc_status launch(const ContextOf<Nest> &c) const {
        const int64_t part_count = divide_up(length, part_length);
        Parts<Nest> parts = {};
        if (part_count > 1 && !parts.reserve(launcher, rows * part_count))
            return HYC_ERROR_MEMORY;
        const hyc_status status =
            launcher.with_shared(shared_bytes)
                .launch(kernel, tiles, part_count, block_threads, c, part_length, parts);
        return status == HYC_OK ? join_parts<Nest>(launcher, c, parts, rows, part_count) : status;
    }

  private:
    static constexpr int outer = Nest::hyc_form.outer;
    static constexpr size_t term_bytes = bytes_of(typename Nest::hyc_terms{});
    static constexpr bool is_tensor = bytes_of(typename Nest::hyc_factors{}) == 2 * sizeof(double);
    using Large =
        std::conditional_t<is_tensor, TensorLayout<4, 2>,
                           PlainLayout<16, term_bytes <= 8 ? 8 : 4, term_bytes <= 4 ? 8 : 4>>;

    const Launcher &launcher;
    const Lengths &lengths;
    const int64_t rows, length;
    const bool mirrors;

    /* The best so far. */
    void (*kernel)(ContextOf<Nest>, int64_t, Parts<Nest>) = nullptr;
    size_t shared_bytes = 0;
    int64_t tiles = 0, part_length = 0;
    double least_time = 0;

    /* `cost` is the time of a point, beside one in a large tile. The unit of time is one level of
     * 128 x 128 such points. */
    template <class Layout>
    void consider(double cost) {
        using Own = Tile<Nest, Layout>;
        if constexpr (Own::fits) {
            constexpr int64_t area = Own::height * Own::width;
            constexpr double to_start_tile = 32, to_launch = 32, bytes_moved = 100000;
            const int64_t count = product_of<Nest>(lengths, 0, outer - 2) *
                                  divide_up(lengths.of[Own::i], Own::height) *
                                  divide_up(lengths.of[Own::j], Own::width);
            if (length < Own::depth || count > INT32_MAX || rows < count * (area / 10))
                return;
            const int64_t squares = mirrors ? divide_up(lengths.of[Own::i], Own::side) : 1;
            const int64_t computed = count * (squares + 1) / (2 * squares);
            const int64_t multiprocessors = launcher.multiprocessors(), bytes = rows * term_bytes;
            const int64_t fewest = divide_up(length, Own::longest_part);
            for (int64_t parts = fewest;; parts += 1 + parts / 16) {
                if (parts > fewest &&
                    (parts > 3 * multiprocessors || parts * 2 * Own::depth > length ||
                     parts * bytes > most_borrowed_bytes))
                    break;
                /* Fewer blocks than a multiprocessor holds cannot keep it busy. */
                const double turns = larger<double>(divide_up(computed * parts, multiprocessors),
                                                    (Own::resident_blocks + 1) / 2.0);
                const double time =
                    turns * cost * area / (128 * 128) * (length / parts + to_start_tile) +
                    (parts > 1 ? to_launch + parts * bytes / bytes_moved : 0);
                if (kernel && time >= least_time)
                    continue;
                kernel = tiles_kernel<Nest, Layout>;
                shared_bytes = Own::shared_bytes;
                tiles = count;
                part_length = divide_up(length, parts * Own::depth) * Own::depth;
                least_time = time;
            }
        }
    }
};

} // namespace hyc::nests

#endif
