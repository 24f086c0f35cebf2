/* For OpenMP stencils: a row's inner cells run in vectors, with no test for the edge. */
#ifndef BENCH_PROGRAMS_ROWS_HPP
#define BENCH_PROGRAMS_ROWS_HPP

#include <algorithm>

namespace programs {

inline auto clamp_to(long n) {
    return [n](long i) { return std::clamp(i, 0L, n - 1); };
}

/* For indices that are at most n outside. */
inline auto wrap_to(long n) {
    return [n](long i) { return i < 0 ? i + n : i >= n ? i - n : i; };
}

/* Calls cell(x, at) for each x < n. The cell finds a neighbour up to `reach` away as at(x + d). */
template <class Edge, class Cell>
[[gnu::flatten]] void along_row(long n, long reach, Edge edge, Cell cell) {
    for (long x = 0; x < reach; x++) {
        cell(x, edge);
        cell(n - 1 - x, edge);
    }
#pragma GCC ivdep
    for (long x = reach; x < n - reach; x++)
        cell(x, [](long i) { return i; });
}

/* Copies a row, with its first and last value repeated `reach` times beside it. */
inline void pad_row(const float *row, long n, long reach, float *padded) {
    std::fill_n(padded, reach, row[0]);
    std::fill_n(std::copy_n(row, n, padded + reach), reach, row[n - 1]);
}

} // namespace programs

#endif
