/* Times a spec that imports two others beside the same routines in one spec. */
#include "bench/kit/timing.h"
#include "composed.h"
#include "together.h"

#include <hycuda/kernel.h>

namespace {

constexpr int WARM_UP = 40, REPEATS = 41;
bool any_wrong;

/* On the GPU, or else in plain memory. */
float *copy_of(const std::vector<float> &values, bool on_gpu) {
    const size_t bytes = values.size() * sizeof(float);
    void *data = on_gpu ? nullptr : std::malloc(bytes);
    if (on_gpu)
        HYC_MUST(cudaMalloc(&data, bytes));
    HYC_MUST(cudaMemcpy(data, values.data(), bytes, cudaMemcpyDefault));
    return static_cast<float *>(data);
}

std::vector<float> take_back(float *data, size_t count, bool on_gpu) {
    std::vector<float> values(count);
    HYC_MUST(cudaMemcpy(values.data(), data, count * sizeof(float), cudaMemcpyDefault));
    if (on_gpu)
        HYC_MUST(cudaFree(data));
    else
        std::free(data);
    return values;
}

void compare(const char *policy, bool on_gpu, size_t side, int rounds) {
    std::vector<float> pixels(side * side);
    for (size_t k = 0; k < pixels.size(); k++)
        pixels[k] = k * 2654435761U % 1009 / 1009.0F;
    float *photo = copy_of(pixels, on_gpu),
          *prints[] = {copy_of(pixels, on_gpu), copy_of(pixels, on_gpu)};
    composed_cpp::Params imported;
    together_cpp::Params own;
    imported.rounds = own.rounds = rounds;
    composed_cpp::composed two(imported, composed_cpp::Policy(policy));
    together_cpp::together one(own, together_cpp::Policy(policy));
    std::vector<double> times[2];
    for (int k = 0; k < WARM_UP + REPEATS; k++) {
        times[0].push_back(microseconds(
            [&] { two.process({{photo, {side, side}}}, {{prints[0], {side, side}}}); }));
        times[1].push_back(microseconds(
            [&] { one.process({{photo, {side, side}}}, {{prints[1], {side, side}}}); }));
    }
    const double in_two = median({times[0].begin() + WARM_UP, times[0].end()}),
                 in_one = median({times[1].begin() + WARM_UP, times[1].end()});
    take_back(photo, pixels.size(), on_gpu);
    const bool same =
        take_back(prints[0], pixels.size(), on_gpu) == take_back(prints[1], pixels.size(), on_gpu);
    any_wrong |= !same;
    std::printf("%-6s %-6s %5zu %6d %9.1f %9.1f %6.2fx%s\n", policy, on_gpu ? "GPU" : "malloc",
                side, rounds, in_two, in_one, in_one / in_two, same ? "" : "  WRONG");
}

} // namespace

int main() try {
    std::printf("policy arrays  side rounds  composed  together (us)\n");
    for (const size_t side : {64, 2048}) {
        for (const int rounds : {1, 20}) {
            compare("gpu", true, side, rounds);
            compare("gpu", false, side, rounds);
            compare("cpu", false, side, rounds);
        }
    }
    return any_wrong;
} catch (const hyc::Error &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
