/* Filters, scans, sorts and args beside their peers. Each answer is compared with the peer's.
 * Usage: sorts [cpu|gpu|both] [filter|scan|sort|arg]... */
#include "bench/kit/timing.h"
#include "bench/sorts/peers.h"
#include "filter.h"
#include "peak.h"
#include "prefix.h"
#include "real_prefix.h"
#include "refilter.h"
#include "row_peaks.h"
#include "sort_keys.h"
#include "sort_pairs.h"
#include "sort_reals.h"

#include <hycuda/kit/checked.h>

#include <bit>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <set>
#include <string>

namespace {

bool on_gpu, any_wrong;

const peers &peer() {
    return on_gpu ? gpu_peers : cpu_peers;
}

uint64_t noise(uint64_t number) {
    for (int round = 0; round < 3; round++) {
        number = (number + 1) * 0x9e3779b97f4a7c15;
        number ^= number >> 32;
    }
    return number;
}

float uniform(uint64_t number) {
    return float(noise(number) >> 40) * 0x1p-24F;
}

/* In the memory of the device that is being timed. */
template <class T>
struct array {
    T *data;
    size_t count;

    explicit array(size_t count) : count(count) {
        if (on_gpu)
            HYC_MUST(cudaMalloc(reinterpret_cast<void **>(&data), count * sizeof(T)));
        else
            data = new T[count];
    }
    template <class Make>
    array(size_t count, Make make) : array(count) {
        std::vector<T> values(count);
#pragma omp parallel for
        for (size_t k = 0; k < count; k++)
            values[k] = T(make(k));
        copy(data, values.data());
    }
    array(const array &) = delete;
    ~array() {
        if (on_gpu)
            cudaFree(data);
        else
            delete[] data;
    }

    void copy(T *to, const T *from) const {
        if (on_gpu) {
            HYC_MUST(cudaMemcpy(to, from, count * sizeof(T), cudaMemcpyDefault));
            HYC_MUST(cudaDeviceSynchronize());
            return;
        }
#pragma omp parallel for
        for (size_t k = 0; k < count; k++)
            to[k] = from[k];
    }

    std::vector<T> read() const {
        std::vector<T> values(count);
        copy(values.data(), data);
        return values;
    }
};

template <class Prepare, class Work>
double time_calls(size_t count, Prepare prepare, Work work) {
    std::vector<double> times;
    for (int k = 0; k < (count <= 1 << 20 ? 41 : 5); k++) {
        prepare();
        times.push_back(microseconds(work));
    }
    return median(times);
}

void report(const std::string &name, size_t count, double own, double other, bool right) {
    printf("%-22s %10zu %11.1f %11.1f %6.2fx  %s%s\n", name.c_str(), count, own, other, other / own,
           peer().name, right ? "" : "  WRONG");
    fflush(stdout);
    any_wrong |= !right;
}

/* An instance of a spec, on the device that is being timed. */
#define START(P)                                                                                   \
    P##_Policy policy = {};                                                                        \
    HYC_MUST(P##_parse_policy(&policy, on_gpu ? "gpu" : "cpu"));                                   \
    P##_cpp::P instance(P##_default_params(), policy)

template <class Key, class Make, class Own, class Peer>
void time_sort(const char *name, int n, Make make, Own own, Peer other) {
    const array<Key> given(n, make), keys(n), spare(n);
    const array<unsigned> numbers(n, [](size_t k) { return k; }), values(n), spare_values(n);
    const auto prepare = [&] {
        keys.copy(keys.data, given.data);
        if (sizeof(Key) == 8)
            values.copy(values.data, numbers.data);
    };
    const double own_time = time_calls(n, prepare, [&] { own(keys.data, values.data); });
    const auto got = keys.read();
    const auto got_values = sizeof(Key) == 8 ? values.read() : std::vector<unsigned>();
    bool moved = false;
    const double peer_time = time_calls(
        n, prepare, [&] { moved = other(keys.data, values.data, spare.data, spare_values.data); });
    report(name, n, own_time, peer_time,
           got == (moved ? spare : keys).read() &&
               (got_values.empty() || got_values == (moved ? spare_values : values).read()));
}

void time_keys(int n) {
    START(sort_keys);
    time_sort<unsigned>(
        "sort 32-bit keys", n, noise,
        [&](unsigned *keys, unsigned *) { instance.process({}, {{keys, size_t(n)}}); },
        [&](unsigned *keys, unsigned *, unsigned *spare, unsigned *) {
            return peer().sort_keys(keys, spare, n);
        });
}

void time_reals(int n) {
    START(sort_reals);
    time_sort<float>(
        "sort floats", n, [](size_t k) { return uniform(2 * k) - uniform(2 * k + 1); },
        [&](float *keys, unsigned *) { instance.process({}, {{keys, size_t(n)}}); },
        [&](float *keys, unsigned *, float *spare, unsigned *) {
            return peer().sort_reals(keys, spare, n);
        });
}

void time_pairs(int n) {
    START(sort_pairs);
    time_sort<uint64_t>(
        "sort 64-bit pairs", n, noise,
        [&](uint64_t *keys, unsigned *values) {
            instance.process({}, {{keys, size_t(n)}, {values, size_t(n)}});
        },
        [&](auto... arrays) { return peer().sort_pairs(arrays..., n); });
}

/* Results agree within `slack`. */
template <class T, class Own, class Peer>
void compare(const std::string &name, size_t count, const array<T> &result, Own own, Peer other,
             double slack = 0) {
    const double own_time = time_calls(count, [] {}, own);
    const auto got = result.read();
    const double peer_time = time_calls(count, [] {}, other);
    report(name, count, own_time, peer_time, std::ranges::equal(got, result.read(), [=](T x, T y) {
               return std::abs(double(x) - double(y)) <= slack;
           }));
}

/* Which of a filter's arrays are in plain memory. The peer calls cudaMemcpy for those. */
enum class on_host { none, results, all };

/* Keeps `percent` of the elements. */
void time_filter(int n, int percent, on_host which) {
    START(filter);
    filter_Params params = {};
    params.limit = percent;
    instance.set_params(params);
    const bool from_host = which == on_host::all, to_host = which != on_host::none;
    const array<int> x(n, [](size_t k) { return noise(k) % 100; }),
        kept(n, [](size_t) { return 0; });
    const array<int64_t> count(1);
    std::vector<int> host_x = x.read(), host_kept(n);
    int64_t host_count = 0;
    const auto items = [&] {
        std::vector<int> all = to_host ? host_kept : kept.read();
        all.resize(to_host ? host_count : count.read()[0]);
        return all;
    };
    const double own_time = time_calls(
        n, [] {},
        [&] {
            instance.process({{from_host ? host_x.data() : x.data, x.count}},
                             {{to_host ? &host_count : count.data, 1},
                              {to_host ? host_kept.data() : kept.data, x.count}});
        });
    const std::vector<int> got = items();
    const double peer_time = time_calls(
        n, [] {},
        [&] {
            if (from_host)
                HYC_MUST(
                    cudaMemcpy(x.data, host_x.data(), n * sizeof(int), cudaMemcpyHostToDevice));
            peer().filter(x.data, kept.data, count.data, n, percent);
            if (to_host) {
                HYC_MUST(
                    cudaMemcpy(&host_count, count.data, sizeof host_count, cudaMemcpyDeviceToHost));
                HYC_MUST(cudaMemcpy(host_kept.data(), kept.data, host_count * sizeof(int),
                                    cudaMemcpyDeviceToHost));
            }
        });
    const char *const labels[] = {"%", "%, to host", "%, malloc"};
    report("filter " + std::to_string(percent) + labels[int(which)], n, own_time, peer_time,
           got == items());
}

/* The peer is told the length, and hycuda only the capacity. */
void time_short_list(int length, size_t capacity) {
    START(refilter);
    const array<int> x(capacity, [](size_t k) { return noise(k) % 100; }), kept(capacity);
    const array<int> known(1, [=](size_t) { return length; });
    const array<int64_t> count(1);
    compare(
        "filter, room for 2^" + std::to_string(std::countr_zero(capacity)), length, count,
        [&] {
            instance.process({{known.data, 1}, {x.data, capacity}},
                             {{count.data, 1}, {kept.data, capacity}});
        },
        [&] { peer().filter(x.data, kept.data, count.data, length, 50); });
}

void time_prefix(int n) {
    START(prefix);
    const array<int> x(n, [](size_t k) { return noise(k) % 16; }), below(n);
    compare(
        "scan ints", n, below,
        [&] { instance.process({{x.data, x.count}}, {{below.data, below.count}}); },
        [&] { peer().prefix(x.data, below.data, n); });
}

void time_real_prefix(int n) {
    START(real_prefix);
    const array<float> x(n, uniform), below(n);
    compare(
        "scan floats", n, below,
        [&] { instance.process({{x.data, x.count}}, {{below.data, below.count}}); },
        [&] { peer().real_prefix(x.data, below.data, n); }, 1e-4 * n);
}

void time_peak(int n) {
    START(peak);
    const array<float> x(n, uniform);
    const array<int64_t> where(1);
    compare(
        "arg", n, where, [&] { instance.process({{x.data, x.count}}, {{where.data, 1}}); },
        [&] { peer().peak(x.data, where.data, n); });
}

void time_row_peaks(size_t m, size_t n) {
    START(row_peaks);
    const array<float> x(m * n, uniform);
    const array<int> where(m);
    compare(
        "arg of rows of " + std::to_string(n), m * n, where,
        [&] { instance.process({{x.data, {m, n}}}, {{where.data, m}}); },
        [&] { peer().row_peaks(x.data, where.data, int(m), int(n)); });
}

void time_filters(int n) {
    for (const int percent : {2, 50}) {
        for (const on_host which : {on_host::none, on_host::results, on_host::all})
            if (on_gpu || which == on_host::none)
                time_filter(n, percent, which);
    }
}

void time_all(const std::set<std::string> &groups) {
    const auto wants = [&](const char *group) { return groups.empty() || groups.contains(group); };
    for (const int n : {1 << 12, 1 << 20, 1 << 26}) {
        if (wants("filter"))
            time_filters(n);
        if (wants("scan")) {
            time_prefix(n);
            time_real_prefix(n);
        }
        if (wants("sort")) {
            time_keys(n);
            time_reals(n);
            time_pairs(n / 2);
        }
        if (wants("arg"))
            time_peak(n);
    }
    if (wants("filter"))
        time_short_list(1 << 12, 1 << 26);
    if (wants("arg")) {
        time_row_peaks(1 << 16, 1000);
        time_row_peaks(1 << 22, 10);
    }
}

} // namespace

int main(int argc, char **argv) try {
    printf("%-22s %10s %11s %11s %7s  %s\n", "work", "elements", "hycuda, us", "peer, us", "speed",
           "peer");
    for (const char *device : {"gpu", "cpu"}) {
        on_gpu = device[0] == 'g';
        if (argc == 1 || strcmp(argv[1], "both") == 0 || strcmp(argv[1], device) == 0)
            time_all({argv + std::min(argc, 2), argv + argc});
    }
    return any_wrong;
} catch (const std::exception &error) {
    fprintf(stderr, "%s\n", error.what());
    return 1;
}
