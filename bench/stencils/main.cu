/* Stencils beside their peers, in billions of cell updates a second. A call ends when the host
 * knows that it has. Each answer is compared with textbook CUDA's. An argument keeps the rows whose
 * names start with it. */
#include "bench/kit/timing.h"
#include "bench/stencils/cpu_peer.h"
#include "bench/stencils/peers.cuh"
#include "five.h"
#include "five_double.h"
#include "flat.h"
#include "nine.h"
#include "settle.h"
#include "seven.h"
#include "seven_double.h"

#include <hycuda/kernel.h>

#include <cstdio>
#include <memory>
#include <string>

namespace {

constexpr int ROUNDS = 48, REPEATS = 5;
constexpr int CALLS = 15; /* of an instance on the GPU, whose first few record graphs */
constexpr float RATE = 0.125F;
std::string wanted;
bool any_wrong;

__device__ __forceinline__ size_t this_cell() {
    return size_t(blockIdx.x) * blockDim.x + threadIdx.x;
}

template <class T>
__global__ void fill_with_noise(T *u, size_t cells) {
    const size_t k = this_cell();
    if (k < cells)
        u[k] = (unsigned(k * 2654435761U ^ k >> 7) * 2246822519U >> 8) / T(1 << 24);
}

template <class T>
__global__ void find_difference(const T *got, const T *expected, size_t cells, T *differs) {
    const size_t k = this_cell();
    if (k < cells && !(fabs(got[k] - expected[k]) < (sizeof(T) == sizeof(float) ? 1e-5 : 1e-13)))
        *differs = 1;
}

template <class Work>
double median_microseconds(int repeats, Work work) {
    std::vector<double> times(repeats);
    for (double &time : times)
        time = microseconds([&] {
            work();
            HYC_MUST(cudaDeviceSynchronize());
        });
    return median(times);
}

/* A square or cube on the GPU. `u` starts as noise, and `expected` is what that should become. */
template <Points Shape, class T>
struct Problem {
    static constexpr int rank = Shape == Points::seven ? 3 : 2;
    using Array = std::unique_ptr<T, decltype(&cudaFree)>;

    const size_t side;
    const int rounds;
    const size_t cells = side * side * (rank == 3 ? side : 1), bytes = cells * sizeof(T);
    const unsigned blocks = (cells + 255) / 256;
    const Array u = noise(), expected = noise(), spare = noise();

    Problem(size_t side, int rounds) : side(side), rounds(rounds) {
        run_textbook(expected.get());
        HYC_MUST(cudaDeviceSynchronize());
    }

    Array noise() const {
        T *data;
        HYC_MUST(cudaMalloc(&data, bytes));
        fill_with_noise<<<blocks, 256>>>(data, cells);
        return {data, cudaFree};
    }

    void run_textbook(T *grid) const {
        diffuse_with_cuda<Shape, T>(grid, spare.get(), side, rounds, RATE);
    }

    void copy(T *to, const T *from) const {
        HYC_MUST(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
        HYC_MUST(cudaDeviceSynchronize());
    }

    /* Work that updates `grid`, wherever that is. Its first run is checked, and not timed. */
    template <class Work>
    double checked_speed(T *grid, int repeats, Work work) const {
        fill_with_noise<<<blocks, 256>>>(u.get(), cells);
        copy(grid, u.get());
        work();
        copy(u.get(), grid);
        T differs;
        HYC_MUST(cudaMemset(spare.get(), 0, sizeof differs));
        find_difference<<<blocks, 256>>>(u.get(), expected.get(), cells, spare.get());
        HYC_MUST(cudaMemcpy(&differs, spare.get(), sizeof differs, cudaMemcpyDefault));
        if (differs != 0)
            puts("WRONG:");
        any_wrong |= differs != 0;
        return speed(median_microseconds(repeats, work));
    }

    double speed(double time) const {
        return double(cells) * rounds / time / 1e3;
    }
};

/* Declares `own`, the speed of an instance of P on the problem. */
#define TIME_SPEC(P, problem, grid, device, memory, repeats)                                       \
    P *self;                                                                                       \
    P##_Policy policy = {};                                                                        \
    const P##_Params params = {(problem).rounds, RATE};                                            \
    const hyc_options options = {.gpu_memory = (memory)};                                          \
    const P##_Input in = {};                                                                       \
    P##_Output out = {{grid}};                                                                     \
    std::ranges::fill(out.u.shape, (problem).side);                                                \
    HYC_MUST(P##_parse_policy(&policy, device));                                                   \
    HYC_MUST(P##_create(&self, &params, &policy, &options));                                       \
    const double own =                                                                             \
        (problem).checked_speed(grid, repeats, [&] { HYC_MUST(P##_process(self, &in, &out)); });   \
    P##_destroy(self)

bool is_wanted(const std::string &name) {
    return name.starts_with(wanted);
}

/* The best of several forms. */
template <Points Shape, class T, int... Lengths>
double tuned_speed(const Problem<Shape, T> &problem, bool settles) {
    constexpr int wide = 16 / sizeof(T);
    unsigned *changes = nullptr;
    if (settles)
        HYC_MUST(cudaMalloc(&changes, ROUNDS * sizeof *changes));
    const auto time = [&](auto *diffuse) {
        return problem.checked_speed(problem.u.get(), REPEATS, [&] {
            if (settles)
                HYC_MUST(cudaMemsetAsync(changes, 0, ROUNDS * sizeof *changes));
            diffuse(problem.u.get(), problem.spare.get(), problem.side, ROUNDS, RATE, changes);
        });
    };
    const double best = std::max(
        {time(problem.side % wide == 0 ? diffuse_with_tuned_cuda<Shape, T, wide, Lengths>
                                       : diffuse_with_tuned_cuda<Shape, T, 1, Lengths>)...});
    cudaFree(changes);
    return best;
}

template <Points Shape, class T>
void report_on_gpu(const std::string &name, const Problem<Shape, T> &problem, double own) {
    const double copy = problem.speed(median_microseconds(REPEATS, [&] {
        for (int round = 0; round < problem.rounds; round++)
            HYC_MUST(cudaMemcpyAsync(problem.spare.get(), problem.u.get(), problem.bytes,
                                     cudaMemcpyDefault));
    }));
    const double textbook =
        problem.speed(median_microseconds(REPEATS, [&] { problem.run_textbook(problem.u.get()); }));
    printf("%-22s %8.0f %8.0f %8.0f %7.2fx", name.c_str(), own, copy, textbook, own / copy);
    if constexpr (Shape != Points::nine) {
        const double tuned = tuned_speed<Shape, T, 2, 4, 8>(problem, name.starts_with("settle"));
        printf(" %8.0f %7.2fx", tuned, own / tuned);
    }
    puts("");
}

#define COMPARE(P, shape, T, ...)                                                                  \
    for (const size_t side : {__VA_ARGS__}) {                                                      \
        const std::string name = #P " " + std::to_string(side);                                    \
        if (!is_wanted(name))                                                                      \
            continue;                                                                              \
        const Problem<Points::shape, T> problem(side, ROUNDS);                                     \
        TIME_SPEC(P, problem, problem.u.get(), "gpu", 0, CALLS);                                   \
        report_on_gpu(name, problem, own);                                                         \
    }

void compare_on_cpu(size_t side) {
    const Problem<Points::five, float> problem(side, ROUNDS);
    const auto u = std::make_unique_for_overwrite<float[]>(problem.cells);
    const auto spare = std::make_unique_for_overwrite<float[]>(problem.cells);
    TIME_SPEC(five, problem, u.get(), "cpu", 0, 3);
    const double loop = problem.checked_speed(u.get(), 3, [&] {
        for (int round = 0; round < ROUNDS; round += 2) {
            diffuse_with_openmp(u.get(), spare.get(), side, RATE);
            diffuse_with_openmp(spare.get(), u.get(), side, RATE);
        }
    });
    printf("cpu: five %zu makes %.1f, and an OpenMP loop %.1f: %.2fx\n", side, own, loop,
           own / loop);
}

/* The peer only moves the grid, in both directions at once, as each round would have to. */
void compare_capped(size_t side, size_t cap) {
    const Problem<Points::five, float> problem(side, 64);
    float *u;
    HYC_MUST(cudaMallocHost(&u, problem.bytes));
    TIME_SPEC(five, problem, u, "gpu", cap, 1);
    cudaStream_t other;
    HYC_MUST(cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking));
    const size_t half = problem.cells / 2;
    const double crossing =
        2 * median_microseconds(3, [&] {
            HYC_MUST(cudaMemcpyAsync(problem.u.get(), u, half * sizeof *u, cudaMemcpyDefault));
            HYC_MUST(cudaMemcpyAsync(u + half, problem.spare.get(), half * sizeof *u,
                                     cudaMemcpyDefault, other));
        });
    const double bus = problem.speed(crossing * problem.rounds);
    printf("capped: five %zu in %zu MiB makes %.0f, and the bus allows %.1f: %.1fx\n", side,
           cap >> 20, own, bus, own / bus);
    cudaStreamDestroy(other);
    cudaFreeHost(u);
}

void compare_on_gpu() {
    printf("%-22s %8s %8s %8s %8s %8s %8s\n", "spec and side", "hycuda", "copy", "textbook",
           "to copy", "tuned", "to tuned");
    COMPARE(five, five, float, 8192, 8191, 2048, 2047)
    COMPARE(five_double, five, double, 8192, 8191)
    COMPARE(nine, nine, float, 8192, 8191)
    COMPARE(seven, seven, float, 512, 511)
    COMPARE(seven_double, seven, double, 512, 511)
    COMPARE(settle, five, float, 8192, 8191)
    COMPARE(flat, seven, double, 512, 511)
}

} // namespace

int main(int argc, char **argv) {
    wanted = argc > 1 ? argv[1] : "";
    compare_on_gpu();
    if (is_wanted("cpu"))
        compare_on_cpu(8192);
    if (is_wanted("capped"))
        compare_capped(32768, size_t{256} << 20);
    return any_wrong;
}
