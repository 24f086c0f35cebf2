/* A reduction along rows of a few elements, such as the coordinates of a point. A thread takes a
 * whole row, and so needs none of the steps with which rows.cuh shares one out and joins it. */
#ifndef HYCUDA_NESTS_SHORT_ROWS_CUH
#define HYCUDA_NESTS_SHORT_ROWS_CUH

#include <hycuda/nests/teams.cuh>

namespace hyc::nests {

template <class Nest>
__global__
__launch_bounds__(block_threads) void short_rows_kernel(const __grid_constant__ ContextOf<Nest> c) {
    constexpr int inner = index_at<Nest, Nest::hyc_form.outer>;
    if (!start_nest<Nest>(c))
        return;
    const Rows<Nest> rows(c);
    const int64_t row = int64_t{blockIdx.x} * block_threads + threadIdx.x;
    if (row >= rows.count)
        return;
    Point p = rows.point(row);
    const Range range = Nest::hyc_range_of(Index<inner>{}, c, p);
    const int last = int(range.length()) - 1;
    const auto terms_at = [&](int k) {
        p.at[inner] = range.lower + k;
        return run_point<Nest>(c, p);
    };
    /* The ends come first, so that the row's loads wait for memory only once. */
    Terms<Nest> terms = terms_at(0);
    const Terms<Nest> of_last = terms_at(last);
#pragma unroll 4
    for (int k = 1; k < last; k++)
        extend(terms, terms_at(k), false);
    extend(terms, of_last, last == 0);
    Totals<Nest> totals;
    clear(totals);
    add(totals, terms);
    put(c, p, totals);
}

template <class Nest>
struct ShortRows {
    static constexpr Form form = Nest::hyc_form;
    static constexpr bool fits = form.reduces && form.along && form.outer > 0 &&
                                 form.outer == form.rank - 1 &&
                                 is_box(form) && is_light<Nest> &&form.pure && !form.can_fail;
    static constexpr int longest =
        15; /* from 16 words on, the lanes' rows meet in the cache's banks */
    int64_t blocks, length;

    explicit ShortRows(const Lengths &lengths)
        : blocks(divide_up(product_of<Nest>(lengths, 0, form.outer), block_threads)),
          length(product_of<Nest>(lengths, form.outer, form.rank)) {}

    bool pays() const {
        return length > 0 && length <= longest && blocks > 0 && blocks <= INT32_MAX;
    }

    hyc_status launch(const Launcher &launcher, const ContextOf<Nest> &c) const {
        return launcher.launch(short_rows_kernel<Nest>, blocks, 1, block_threads, c);
    }
};

} // namespace hyc::nests

#endif
