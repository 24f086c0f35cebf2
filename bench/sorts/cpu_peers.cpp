/* The OpenMP peers: a radix sort by bytes, a filter and a scan in two passes, and plain loops. */
#include "bench/sorts/peers.h"

#include <array>
#include <bit>
#include <numeric>
#include <omp.h>
#include <utility>
#include <vector>

namespace {

template <class Key>
auto ordered(Key key) {
    if constexpr (std::is_floating_point_v<Key>) {
        const auto bits = std::bit_cast<uint32_t>(key);
        return bits ^ (-(bits >> 31) | 1U << 31);
    } else {
        return key;
    }
}

std::pair<int, int> own_range(int64_t n) {
    const int thread = omp_get_thread_num(), threads = omp_get_num_threads();
    return {n * thread / threads, n * (thread + 1) / threads};
}

/* `values` may be null. */
template <class Key>
bool radix_sort(Key *keys, unsigned *values, Key *spare, unsigned *spare_values, int n) {
    std::vector<std::array<int, 256>> counts(omp_get_max_threads());
#pragma omp parallel firstprivate(keys, values, spare, spare_values)
    for (unsigned shift = 0; shift < 8 * sizeof(Key); shift += 8) {
        const auto [first, end] = own_range(n);
        std::array<int, 256> places = {};
        for (int k = first; k < end; k++)
            places[ordered(keys[k]) >> shift & 255]++;
        counts[omp_get_thread_num()] = places;
#pragma omp barrier
        for (int digit = 0, place = 0; digit < 256; digit++) {
            for (int thread = 0; thread < omp_get_num_threads(); thread++) {
                if (thread == omp_get_thread_num())
                    places[digit] = place;
                place += counts[thread][digit];
            }
        }
        for (int k = first; k < end; k++) {
            const int place = places[ordered(keys[k]) >> shift & 255]++;
            spare[place] = keys[k];
            if (values)
                spare_values[place] = values[k];
        }
        std::swap(keys, spare);
        std::swap(values, spare_values);
#pragma omp barrier
    }
    return false;
}

template <class Key>
bool sort_alone(Key *keys, Key *spare, int n) {
    return radix_sort(keys, nullptr, spare, nullptr, n);
}

/* The second pass has no branch. It stops at its last item, so as not to store beyond that. */
void filter(const int *x, int *kept, int64_t *count, int n, int limit) {
    std::vector<int> counts(omp_get_max_threads());
#pragma omp parallel
    {
        const auto [first, end] = own_range(n);
        int own = 0;
#pragma omp simd reduction(+ : own)
        for (int k = first; k < end; k++)
            own += x[k] < limit;
        counts[omp_get_thread_num()] = own;
#pragma omp barrier
        int place = std::reduce(counts.begin(), counts.begin() + omp_get_thread_num());
        for (int k = first, beyond = place + own; place < beyond; k++) {
            kept[place] = x[k];
            place += x[k] < limit;
        }
    }
    *count = std::reduce(counts.begin(), counts.end());
}

template <class T, class Sum>
void prefix(const T *x, T *below, int n) {
    std::vector<Sum> totals(omp_get_max_threads());
#pragma omp parallel
    {
        const auto [first, end] = own_range(n);
        Sum sum = 0;
#pragma omp simd reduction(+ : sum)
        for (int k = first; k < end; k++)
            sum += x[k];
        totals[omp_get_thread_num()] = sum;
#pragma omp barrier
        sum = 0;
        for (int thread = 0; thread < omp_get_thread_num(); thread++)
            sum += totals[thread];
#pragma omp simd reduction(inscan, + : sum)
        for (int k = first; k < end; k++) {
            below[k] = T(sum);
#pragma omp scan exclusive(sum)
            sum += x[k];
        }
    }
}

int first_peak(const float *x, int first, int end) {
    int best = first;
    float top = x[first];
    for (int k = first + 1; k < end; k++) {
        if (x[k] > top) {
            top = x[k];
            best = k;
        }
    }
    return best;
}

void peak(const float *x, int64_t *where, int n) {
    std::vector<int> bests(omp_get_max_threads());
#pragma omp parallel
    {
        const auto [first, end] = own_range(n);
        bests[omp_get_thread_num()] = first_peak(x, first, end);
    }
    *where = 0;
    for (const int best : bests)
        *where = x[best] > x[*where] ? best : *where;
}

void row_peaks(const float *x, int *where, int m, int n) {
#pragma omp parallel for
    for (int64_t i = 0; i < m; i++)
        where[i] = first_peak(x + i * n, 0, n);
}

} // namespace

const peers cpu_peers = {
    "OpenMP", sort_alone<unsigned>, sort_alone<float>,     radix_sort<uint64_t>,
    filter,   prefix<int, int>,     prefix<float, double>, peak,
    row_peaks};
