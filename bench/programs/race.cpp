#include "race.hpp"
#include "bench/kit/timing.h"

#include <hycuda/kernel.h>

#include <cmath>
#include <cuda_runtime.h>
#include <omp.h>

namespace programs {

static std::vector<Work> cleanups;

void defer(Work cleanup) {
    cleanups.push_back(std::move(cleanup));
}

void *host_bytes(size_t bytes) {
    void *memory = malloc(bytes);
    if (!memory)
        throw std::bad_alloc();
    defer([=] { free(memory); });
    return memory;
}

void *gpu_bytes(size_t bytes) {
    void *memory = nullptr;
    HYC_MUST(cudaMalloc(&memory, bytes));
    defer([=] { cudaFree(memory); });
    return memory;
}

static void copy_over_bus(void *to, const void *from, size_t bytes) {
    HYC_MUST(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
}

/* As a NaN or a -1, this shows where a contender has stored nothing. */
constexpr int POISON = 0xff;

/* On all threads. Without a source it poisons the memory. */
static void fill_on_host(void *to, const void *from, size_t bytes) {
    constexpr size_t PIECE = 1 << 20;
#pragma omp parallel for if (bytes > PIECE)
    for (size_t at = 0; at < bytes; at += PIECE) {
        if (from)
            memcpy((char *)to + at, (const char *)from + at, std::min(PIECE, bytes - at));
        else
            memset((char *)to + at, POISON, std::min(PIECE, bytes - at));
    }
}

template <class T>
double error_of(const void *found, const void *expected, size_t count) {
    double differing = 0, gap = 0, scale = 0;
#pragma omp parallel for reduction(+ : differing) reduction(max : gap, scale)
    for (size_t i = 0; i < count; i++) {
        const T x = ((const T *)found)[i], y = ((const T *)expected)[i];
        const double apart = std::abs(double(x) - double(y));
        differing += x != y;
        gap = std::max(gap, std::isnan(apart) ? INFINITY : apart);
        scale = std::max(scale, std::abs(double(y)));
    }
    return std::is_integral_v<T> ? differing / double(count) : gap / scale;
}

template double error_of<uint8_t>(const void *, const void *, size_t);
template double error_of<int>(const void *, const void *, size_t);
template double error_of<int64_t>(const void *, const void *, size_t);
template double error_of<float>(const void *, const void *, size_t);
template double error_of<double>(const void *, const void *, size_t);

Race::Race(const char *name, bool large, std::vector<Place> wanted, python_binder *python)
    : large(large), name(name), places(std::move(wanted)), python(python),
      uses_gpu(places.front() != CPU) {}

Race::~Race() {
    for (; !cleanups.empty(); cleanups.pop_back())
        cleanups.back()();
}

const Storage &Race::add(Role role, const Shape &shape, char kind, size_t item_bytes,
                         decltype(Storage::error) error) {
    size_t bytes = item_bytes;
    for (const size_t extent : shape)
        bytes *= extent;
    return arrays.emplace_back(role, shape, kind, item_bytes, bytes, error, host_bytes(bytes),
                               uses_gpu ? gpu_bytes(bytes) : nullptr);
}

void Race::set_expected(Storage &array, const void *values) {
    array.expected = host_bytes(array.bytes);
    fill_on_host(array.expected, values, array.bytes);
}

void Race::load() {
    for (Storage &array : arrays) {
        if (array.role == INPUT && uses_gpu)
            copy_over_bus(array.gpu, array.host, array.bytes);
        if (array.role != INOUT)
            continue;
        fill_on_host(array.initial_host = host_bytes(array.bytes), array.host, array.bytes);
        if (uses_gpu)
            copy_over_bus(array.initial_gpu = gpu_bytes(array.bytes), array.host, array.bytes);
    }
}

void Race::reset(Place place, bool first) {
    for (const Storage &array : arrays) {
        if (array.role == INPUT || (array.role == OUTPUT && !first))
            continue;
        if (place != GPU)
            fill_on_host(array.host, array.initial_host, array.bytes);
        else if (array.role == INOUT)
            copy_over_bus(array.gpu, array.initial_gpu, array.bytes);
        else
            HYC_MUST(cudaMemset(array.gpu, POISON, array.bytes));
    }
    if (place == GPU)
        HYC_MUST(cudaDeviceSynchronize());
}

bool Race::check(const char *contender, Place place) {
    bool right = true;
    for (Storage &array : arrays) {
        if (array.role == INPUT)
            continue;
        if (place == GPU)
            copy_over_bus(array.host, array.gpu, array.bytes);
        if (!array.expected)
            set_expected(array, array.host);
        const double error =
            array.error(array.host, array.expected, array.bytes / array.item_bytes);
        if (!(error <= tolerance)) {
            printf("%s: array %td is off by %g\n", contender, &array - arrays.data(), error);
            right = false;
        }
    }
    return right;
}

/* Longer calls get fewer turns. The first counts only if it is the only one. */
static bool has_enough(size_t calls, double seconds) {
    return seconds > (calls == 1 ? 1.0 : calls < 4 ? 0.5 : 0.04);
}

double Race::time(const char *contender, Result &result, const Work &call) {
    std::vector<double> times;
    double spent = 0;
    do {
        const double start = omp_get_wtime();
        reset(result.place, times.empty());
        times.push_back(1e-6 * microseconds(std::cref(call)));
        spent = (times.size() == 2 ? 0 : spent) + omp_get_wtime() - start;
    } while (!has_enough(times.size(), spent));
    result.right &= check(contender, result.place);
    return median({times.begin() + (times.size() > 1), times.end()});
}

void Race::time_peers(Result &result, const Peers &peers) {
    for (const Peer &peer : peers) {
        const double seconds = time(peer.name, result, [&] {
            for (const Storage &array : arrays)
                if (result.place == MALLOC && array.role != OUTPUT)
                    copy_over_bus(array.gpu, array.host, array.bytes);
            peer.launch();
            for (const Storage &array : arrays)
                if (result.place == MALLOC && array.role != INPUT)
                    copy_over_bus(array.host, array.gpu, array.bytes);
            if (result.place == GPU)
                HYC_MUST(cudaDeviceSynchronize());
        });
        if (result.place != CPU)
            HYC_MUST_LAST();
        if (!result.peer_name || seconds < result.peer) {
            result.peer = seconds;
            result.peer_name = peer.name;
        }
    }
}

static const char *policy_for(Place place) {
    return place == AUTO ? "auto" : place == CPU ? "cpu" : "gpu";
}

static size_t address_in(Place place, const Storage &array) {
    return size_t(place == GPU ? array.gpu : array.host);
}

std::string Race::describe(const Spec &spec, Place place) const {
    using std::to_string;
    std::string text = R"({"spec": ")" + std::string(name) + R"(", "policy": ")" +
                       policy_for(place) + R"(", "on_gpu": )" + to_string(int(place == GPU)) +
                       R"(, "params": [)" + to_string(size_t(spec.params)) + ", " +
                       to_string(spec.params_bytes) + R"(], "arrays": [)";
    for (const Storage &array : arrays) {
        text += (&array == arrays.data() ? "[" : ", [") + to_string(int(array.role == OUTPUT)) +
                ", " + to_string(address_in(place, array)) + ", \"" + array.kind +
                to_string(array.item_bytes) + '"';
        for (const size_t extent : array.shape)
            text += ", " + to_string(extent);
        text += "]";
    }
    return text + "]}";
}

Work Race::open(const Spec &spec, Place place) const {
    Shape in, out;
    for (const Storage &array : arrays) {
        Shape &words = array.role == INPUT ? in : out;
        words.push_back(address_in(place, array));
        words.append_range(array.shape);
    }
    return spec.open(policy_for(place), in, out);
}

void Race::time_spec(Result &result, const Spec &spec) {
    result.hycuda = time("hycuda", result, open(spec, result.place));
    if (python)
        result.python = time("Python", result, python(describe(spec, result.place).c_str()));
}

/* From the third call, since `time` leaves out one more. */
void Race::time_auto(Result &result, const Spec &spec) {
    const Result &copied = results.end()[-2], &on_cpu = results.back();
    const Result &better = copied.hycuda < on_cpu.hycuda ? copied : on_cpu;
    result.peer = better.hycuda;
    result.peer_name = policy_for(better.place);
    const Work call = open(spec, AUTO);
    reset(AUTO, true);
    call();
    result.hycuda = time("auto", result, call);
}

void Race::run(const Spec &spec, const std::function<Peers()> &cuda, const Work &openmp) {
    load();
    const Peers on_gpu = uses_gpu ? cuda() : Peers(), on_cpu = {{"OpenMP", openmp}};
    for (const Place place : places) {
        Result result = {place, 0, 0, 0, nullptr, true};
        if (place == AUTO) {
            time_auto(result, spec);
        } else {
            time_peers(result, place == CPU ? on_cpu : on_gpu);
            time_spec(result, spec);
        }
        results.push_back(result);
    }
}

} // namespace programs
