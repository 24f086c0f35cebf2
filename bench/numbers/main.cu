/* Random, complex and 16-bit numbers beside hand-written CUDA and OpenMP. Each answer is compared
 * with the peer's, and the draws with cuRAND's. The argument "cpu" leaves out the GPU. */
#include "asian.h"
#include "bench/kit/timing.h"
#include "bench/numbers/cpu_peers.h"
#include "bench/numbers/gpu_peers.cuh"
#include "blend.h"
#include "darts.h"
#include "european.h"
#include "mixer.h"

#include <hycuda/kernel.h>

#include <cstring>

namespace {

constexpr int REPEATS = 7;
bool any_wrong;

/* The two take turns. Each gives a number that depends on all its work. */
template <class Ours, class Peer>
void compare(const char *name, const char *peer_name, Ours ours, Peer peer) {
    std::vector<double> our_times, peer_times;
    double answer = ours(), expected = peer();
    for (int k = 0; k < REPEATS; k++) {
        our_times.push_back(microseconds([&] { answer = ours(); }));
        peer_times.push_back(microseconds([&] { expected = peer(); }));
    }
    const bool right = fabs(answer - expected) <= 1e-4 * fabs(expected);
    any_wrong |= !right;
    printf("%-9s %-15s %9.0f %9.0f %6.2fx%s\n", name, peer_name, median(our_times),
           median(peer_times), median(peer_times) / median(our_times), right ? "" : "  WRONG");
    fflush(stdout);
}

__host__ __device__ bool draws_like_curand(uint64_t stream) {
    const uint64_t seed = 0x9E3779B97F4A7C15 * stream;
    hyc_rng g = hyc_rng_start(seed, ~stream << stream % 40);
    philox theirs;
    curand_init(seed, g.stream, 0, &theirs);
    bool same = true;
    for (int k = 0; k < 4; k++)
        same &= fabs(hyc_rng_normal_double(&g) - curand_normal_double(&theirs)) < 1e-13;
    for (int k = 0; k < 9; k++) {
        same &= hyc_rng_bits(&g) == curand(&theirs);
        same &= hyc_rng_uniform(&g) == curand_uniform(&theirs);
        same &= fabsf(hyc_rng_normal(&g) - curand_normal(&theirs)) < 2e-5F;
    }
    return same;
}

__global__ void count_other_draws(int *count) {
    if (!draws_like_curand(blockIdx.x * PEER_THREADS + threadIdx.x))
        atomicAdd(count, 1);
}

template <class T>
T *on_gpu(const std::vector<T> &values) {
    T *data;
    HYC_MUST(cudaMalloc(&data, values.size() * sizeof(T)));
    HYC_MUST(cudaMemcpy(data, values.data(), values.size() * sizeof(T), cudaMemcpyDefault));
    return data;
}

template <class T>
T fetch(const T *address) {
    T value;
    HYC_MUST(cudaMemcpy(&value, address, sizeof value, cudaMemcpyDefault));
    return value;
}

void check_draws(bool gpu) {
    constexpr int STREAMS = 1 << 16;
    int others = 0;
    if (gpu) {
        int *count = on_gpu(std::vector<int>(1));
        count_other_draws<<<STREAMS / PEER_THREADS, PEER_THREADS>>>(count);
        others = fetch(count);
        cudaFree(count);
    }
    for (int stream = 0; !gpu && stream < STREAMS; stream++)
        others += !draws_like_curand(stream);
    any_wrong |= others > 0;
    printf("on the %s, %d of %d streams differ from cuRAND's\n", gpu ? "GPU" : "CPU", others,
           STREAMS);
}

template <class Trial>
auto by_curand(int64_t n, Trial trial) {
    return [=] {
        static double *const total = on_gpu(std::vector<double>(1));
        HYC_MUST(cudaMemsetAsync(total, 0, sizeof *total));
        sum_trials<<<4096, PEER_THREADS>>>(n, 1, trial, total);
        return fetch(total);
    };
}

/* A call of a spec whose only output is one T. */
template <class T, class Algorithm>
auto total_of(Algorithm &algorithm) {
    return [&] {
        T total;
        algorithm.process({}, {{&total, 1}});
        return double(total);
    };
}

template <class Algorithm>
Algorithm make(bool gpu, typename Algorithm::Params params = {}) {
    return Algorithm(params, typename Algorithm::Policy(gpu ? "gpu" : "cpu"));
}

void time_draws(bool gpu) {
    const int64_t n = gpu ? 1 << 28 : 1 << 24;
    european_cpp::Params e;
    asian_cpp::Params a;
    darts_cpp::Params d;
    e.n = d.n = n;
    a.n = n / 64;
    auto ends = make<european_cpp::european>(gpu, e);
    auto paths = make<asian_cpp::asian>(gpu, a);
    auto board = make<darts_cpp::darts>(gpu, d);
    if (gpu) {
        compare("european", "curand_normal4", total_of<float>(ends),
                by_curand(n, end_peer{e.drift, e.spread}));
        compare("darts", "curand_uniform", total_of<int64_t>(board), by_curand(n, dart_peer{}));
        compare("asian", "curand_normal", total_of<float>(paths),
                by_curand(a.n, path_peer<false>{a.drift, a.spread, a.steps}));
        compare("asian", "curand_normal4", total_of<float>(paths),
                by_curand(a.n, path_peer<true>{a.drift, a.spread, a.steps}));
    } else {
        compare("european", "OpenMP", total_of<float>(ends),
                [&] { return european_by_openmp(n, 1, e.drift, e.spread); });
        compare("darts", "OpenMP", total_of<int64_t>(board),
                [&] { return double(darts_by_openmp(n, 1)); });
        compare("asian", "OpenMP", total_of<float>(paths),
                [&] { return asian_by_openmp(a.n, 1, a.drift, a.spread, a.steps); });
    }
}

/* y = f(a, b) over arrays of T. Only a sample of y is compared, so as not to time the check. */
template <class Algorithm, class T, class Word>
void time_elements(const char *name, bool gpu, void (*kernel)(const Word *, const Word *, Word *),
                   void (*loop)(int64_t, const void *, const void *, void *)) {
    const size_t n = (size_t{1} << 28) / sizeof(T);
    std::vector<T> host[4] = {std::vector<T>(n, 1.5F), std::vector<T>(n, 3), std::vector<T>(n),
                              std::vector<T>(n)};
    T *at[4];
    for (int k = 0; k < 4; k++)
        at[k] = gpu ? on_gpu(host[k]) : host[k].data();
    const auto last = [&](int k) {
        return double(float(gpu ? fetch(at[k] + n - 1) : at[k][n - 1]));
    };
    const auto words = [&](int k) { return reinterpret_cast<Word *>(at[k]); };
    auto algorithm = make<Algorithm>(gpu);
    const auto ours = [&] {
        algorithm.process({{at[0], n}, {at[1], n}}, {{at[2], n}});
        return last(2);
    };
    compare(name, gpu ? "a kernel" : "OpenMP", ours, [&] {
        if (gpu)
            kernel<<<n * sizeof(T) / sizeof(Word) / PEER_THREADS, PEER_THREADS>>>(
                words(0), words(1), words(3));
        else
            loop(n, at[0], at[1], at[3]);
        return last(3);
    });
    for (int k = 0; gpu && k < 4; k++)
        cudaFree(at[k]);
}

} // namespace

int main(int argc, char **argv) try {
    for (const bool gpu : {true, false}) {
        if (gpu && argc > 1 && strcmp(argv[1], "cpu") == 0)
            continue;
        check_draws(gpu);
        printf("%-9s %-15s %9s %9s %7s\n", "spec", "peer", "ours, us", "peer, us", "speed");
        time_draws(gpu);
        time_elements<mixer_cpp::mixer, hyc_cfloat>("mixer", gpu, mix_pairs, mix_by_openmp);
        time_elements<blend_cpp::blend, hyc_half>("blend", gpu, blend_eights, blend_by_openmp);
    }
    return any_wrong;
} catch (const std::exception &error) {
    fprintf(stderr, "%s\n", error.what());
    return 1;
}
