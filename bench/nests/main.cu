/* Nests beside their peers. Arrays lie on the GPU, and a call ends when the host knows that it has.
 * Each answer is compared with the peer's. Arguments keep the rows whose names start so. */
#include "across.h"
#include "along.h"
#include "along_loop.h"
#include "batched.h"
#include "bench/kit/timing.h"
#include "bench/nests/peers.cuh"
#include "both.h"
#include "column_sums.h"
#include "distances.h"
#include "double_product.h"
#include "forces.h"
#include "gram.h"
#include "lu.h"
#include "product.h"
#include "row_sums.h"
#include "softmax.h"
#include "softmax_loops.h"
#include "sparse.h"
#include "transpose.h"

#include <hycuda/kernel.h>

#include <cmath>
#include <cstdio>
#include <cublas_v2.h>
#include <cusparse.h>
#include <functional>
#include <random>
#include <string>

namespace {

constexpr int REPEATS = 9;
std::minstd_rand bits(1); // NOLINT(bugprone-random-generator-seed): every run gets the same data
std::vector<std::string> wanted;
bool any_wrong;

double uniform() {
    return (bits() + 0.5) / std::minstd_rand::modulus;
}

__device__ double noise(uint64_t number) {
    for (int round = 0; round < 2; round++) {
        number *= 0x9e3779b97f4a7c15;
        number ^= number >> 32;
    }
    return double(number >> 11) * 0x1p-53;
}

template <class T>
__global__ void scatter_noise(T *data, size_t count, uint64_t seed) {
    const size_t k = size_t{blockIdx.x} * PEER_THREADS + threadIdx.x;
    if (k < count)
        data[k] = noise(seed << 32 | k);
}

/* Each entry of a row falls at random in its own stretch of the columns, so they are in order. */
__global__ void scatter_columns(const int *starts, int *columns, int n) {
    const int first = starts[blockIdx.x], length = starts[blockIdx.x + 1] - first;
    for (int k = threadIdx.x; k < length; k += blockDim.x)
        columns[first + k] = min(int((k + noise(first + k + 1)) / length * n), n - 1);
}

template <class T>
struct gpu_array {
    T *data;
    size_t count;

    /* Random values between 0 and 1. */
    explicit gpu_array(size_t count) : count(count) {
        HYC_MUST(cudaMalloc(&data, count * sizeof(T)));
        scatter_noise<<<count / PEER_THREADS + 1, PEER_THREADS>>>(data, count, bits());
    }
    explicit gpu_array(const std::vector<T> &values) : gpu_array(values.size()) {
        HYC_MUST(cudaMemcpy(data, values.data(), count * sizeof(T), cudaMemcpyDefault));
    }
    gpu_array(const gpu_array &) = delete;
    ~gpu_array() {
        cudaFree(data);
    }

    void copy(const gpu_array &from) {
        HYC_MUST(cudaMemcpyAsync(data, from.data, count * sizeof(T), cudaMemcpyDefault));
    }

    std::vector<T> read() const {
        std::vector<T> values(count);
        HYC_MUST(cudaMemcpy(values.data(), data, count * sizeof(T), cudaMemcpyDefault));
        return values;
    }
};

/* Within a thousandth of the largest element, which allows for the peers' long float sums. */
template <class T>
bool agree(const std::vector<T> &got, const std::vector<T> &expected) {
    T largest = 0;
    for (const T value : expected)
        largest = std::max(largest, std::abs(value));
    const double slack = largest * (sizeof(T) == sizeof(float) ? 1e-3 : 1e-12);
    return std::equal(got.begin(), got.end(), expected.begin(),
                      [=](T x, T y) { return std::abs(x - y) <= slack; });
}

/* `start`, if given, is copied to the result before each call. */
template <class T, class Work>
double time_calls(gpu_array<T> &result, const gpu_array<T> *start, Work work) {
    std::vector<double> times;
    for (int k = 0; k < REPEATS; k++) {
        HYC_MUST(cudaMemset(result.data, 0xff, result.count * sizeof(T)));
        if (start)
            result.copy(*start);
        HYC_MUST(cudaDeviceSynchronize());
        times.push_back(microseconds(work));
    }
    return median(times);
}

/* `answer` is for a peer that does not itself give the result. */
template <class T, class Own, class Peer>
void compare(
    const std::string &name, const char *peer_name, gpu_array<T> &result, Own own, Peer peer,
    const std::type_identity_t<gpu_array<T>> *start = nullptr,
    const std::function<void()> &answer = [] {}) {
    const double own_time = time_calls(result, start, own);
    const std::vector<T> got = result.read();
    const double peer_time = time_calls(result, start, [&] {
        peer();
        HYC_MUST(cudaDeviceSynchronize());
    });
    answer();
    const bool right = agree(got, result.read());
    any_wrong |= !right;
    printf("%-40s %10.1f %10.1f %6.2fx  %s%s\n", name.c_str(), own_time, peer_time,
           peer_time / own_time, peer_name, right ? "" : "  WRONG");
}

bool is_wanted(const std::string &name) {
    return wanted.empty() || std::ranges::any_of(wanted, [&](const std::string &start) {
               return name.starts_with(start);
           });
}

std::string shaped(std::string name, std::initializer_list<size_t> extents) {
    const char *separator = " ";
    for (const size_t extent : extents) {
        name += separator + std::to_string(extent);
        separator = " x ";
    }
    return name;
}

/* Compares an instance of P, with this input and output, with the peer. */
#define COMPARE(P, name, peer_name, result, ...)                                                   \
    do {                                                                                           \
        P *self;                                                                                   \
        P##_Policy policy = {};                                                                    \
        HYC_MUST(P##_parse_policy(&policy, "gpu"));                                                \
        HYC_MUST(P##_create(&self, nullptr, &policy, nullptr));                                    \
        compare(                                                                                   \
            name, peer_name, result, [&] { HYC_MUST(P##_process(self, &in, &out)); },              \
            __VA_ARGS__);                                                                          \
        P##_destroy(self);                                                                         \
    } while (0)

const float one = 1, zero = 0;

void time_product(cublasHandle_t blas, size_t m, size_t n, size_t l) {
    const std::string name = shaped("product", {m, n, l});
    if (!is_wanted(name))
        return;
    gpu_array<float> a(m * l), b(l * n), c(m * n);
    const product_Input in = {{a.data, {m, l}}, {b.data, {l, n}}};
    const product_Output out = {{c.data, {m, n}}};
    COMPARE(product, name, "cuBLAS", c, [&] {
        HYC_MUST(cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, n, m, l, &one, b.data, n, a.data, l,
                             &zero, c.data, n));
    });
}

void time_doubles(cublasHandle_t blas, size_t m, size_t n, size_t l) {
    const std::string name = shaped("product", {m, n, l}) + ", double";
    if (!is_wanted(name))
        return;
    gpu_array<double> a(m * l), b(l * n), c(m * n);
    const double_product_Input in = {{a.data, {m, l}}, {b.data, {l, n}}};
    const double_product_Output out = {{c.data, {m, n}}};
    const double alpha = 1, beta = 0;
    COMPARE(double_product, name, "cuBLAS", c, [&] {
        HYC_MUST(cublasDgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, n, m, l, &alpha, b.data, n, a.data, l,
                             &beta, c.data, n));
    });
}

void time_batches(cublasHandle_t blas, size_t count, size_t n) {
    const std::string name = shaped("products, " + std::to_string(count) + " of", {n, n, n});
    if (!is_wanted(name))
        return;
    gpu_array<float> a(count * n * n), b(count * n * n), c(count * n * n);
    const batched_Input in = {{a.data, {count, n, n}}, {b.data, {count, n, n}}};
    const batched_Output out = {{c.data, {count, n, n}}};
    COMPARE(batched, name, "cuBLAS", c, [&] {
        HYC_MUST(cublasSgemmStridedBatched(blas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, b.data, n,
                                           n * n, a.data, n, n * n, &zero, c.data, n, n * n,
                                           count));
    });
}

void time_triangle(cublasHandle_t blas, size_t n, size_t m) {
    const std::string name = shaped("triangle", {n, n, m});
    if (!is_wanted(name))
        return;
    gpu_array<float> a(n * m), c(n * n);
    const gram_Input in = {{a.data, {n, m}}};
    const gram_Output out = {{c.data, {n, n}}};
    COMPARE(gram, name, "cuBLAS", c, [&] {
        HYC_MUST(cudaMemsetAsync(c.data, 0, c.count * sizeof(float)));
        HYC_MUST(cublasSsyrk(blas, CUBLAS_FILL_MODE_UPPER, CUBLAS_OP_T, n, m, &one, a.data, m,
                             &zero, c.data, n));
    });
}

void time_distances(size_t n) {
    const std::string name = shaped("distances", {n, n, n});
    if (!is_wanted(name))
        return;
    gpu_array<float> a(n * n), b(n * n), c(n * n);
    const distances_Input in = {{a.data, {n, n}}, {b.data, {n, n}}};
    const distances_Output out = {{c.data, {n, n}}};
    COMPARE(distances, name, "a thread to an element", c,
            [&] { plain_distances<<<peer_grid(n, n), dim3(32, 8)>>>(a.data, b.data, c.data, n); });
}

/* Matrix times vector, each way and both ways at once. */
void time_vectors(cublasHandle_t blas, size_t m, size_t n) {
    const std::string name = shaped("vector", {m, n});
    if (!is_wanted(name))
        return;
    gpu_array<float> a(m * n), x(std::max(m, n)), by_row(m), by_column(n);
    const auto gemv = [&](cublasOperation_t operation, float *y) {
        HYC_MUST(cublasSgemv(blas, operation, n, m, &one, a.data, n, x.data, 1, &zero, y, 1));
    };
    const auto along_rows = [&] { gemv(CUBLAS_OP_T, by_row.data); };
    const auto across_rows = [&] { gemv(CUBLAS_OP_N, by_column.data); };
    {
        const along_Input in = {{a.data, {m, n}}, {x.data, n}};
        const along_Output out = {{by_row.data, m}};
        COMPARE(along, name + ", A x", "cuBLAS", by_row, along_rows);
    }
    if (n <= 1 << 16) { /* a longer sum in the loop's own order drifts, as it does in C */
        const along_loop_Input in = {{a.data, {m, n}}, {x.data, n}};
        const along_loop_Output out = {{by_row.data, m}};
        COMPARE(along_loop, name + ", A x in a loop", "cuBLAS", by_row, along_rows);
    }
    {
        const across_Input in = {{a.data, {m, n}}, {x.data, m}};
        const across_Output out = {{by_column.data, n}};
        COMPARE(across, name + ", A' x", "cuBLAS", by_column, across_rows);
    }
    const both_Input in = {{a.data, {m, n}}, {x.data, n}, {x.data, m}};
    const both_Output out = {{by_row.data, m}, {by_column.data, n}};
    COMPARE(both, name + ", both", "cuBLAS, twice", by_column,
            [&] { along_rows(), across_rows(); });
}

/* The time is that of a copy which moves as many bytes, and the answer is cuBLAS's. */
void time_sums(cublasHandle_t blas, size_t m, size_t n) {
    const std::string name = shaped("sums", {m, n});
    if (!is_wanted(name))
        return;
    gpu_array<float> a(m * n), spare(m * n / 2), by_row(m), by_column(n);
    const gpu_array<float> ones(std::vector<float>(std::max(m, n), 1));
    const auto copy = [&] { spare.copy(a); };
    const auto gemv = [&](cublasOperation_t operation, float *y) {
        HYC_MUST(cublasSgemv(blas, operation, n, m, &one, a.data, n, ones.data, 1, &zero, y, 1));
    };
    {
        const row_sums_Input in = {{a.data, {m, n}}};
        const row_sums_Output out = {{by_row.data, m}};
        COMPARE(row_sums, name + ", rows", "a copy", by_row, copy, nullptr,
                [&] { gemv(CUBLAS_OP_T, by_row.data); });
    }
    const column_sums_Input in = {{a.data, {m, n}}};
    const column_sums_Output out = {{by_column.data, n}};
    COMPARE(column_sums, name + ", columns", "a copy", by_column, copy, nullptr,
            [&] { gemv(CUBLAS_OP_N, by_column.data); });
}

template <int Threads>
void time_softmax(size_t m, size_t n) {
    const std::string name = shaped("softmax", {m, n});
    if (!is_wanted(name))
        return;
    gpu_array<float> a(m * n), p(m * n);
    const auto peer = [&] { block_softmax<Threads><<<m, Threads>>>(a.data, p.data, n); };
    {
        const softmax_Input in = {{a.data, {m, n}}};
        const softmax_Output out = {{p.data, {m, n}}};
        COMPARE(softmax, name, "a row in registers", p, peer);
    }
    const softmax_loops_Input in = {{a.data, {m, n}}};
    const softmax_loops_Output out = {{p.data, {m, n}}};
    COMPARE(softmax_loops, name + ", in loops", "a row in registers", p, peer);
}

void time_transpose(cublasHandle_t blas, size_t m, size_t n) {
    const std::string name = shaped("transpose", {m, n});
    if (!is_wanted(name))
        return;
    gpu_array<float> a(m * n), b(m * n);
    const transpose_Input in = {{a.data, {m, n}}};
    const transpose_Output out = {{b.data, {n, m}}};
    const auto geam = [&] {
        HYC_MUST(cublasSgeam(blas, CUBLAS_OP_T, CUBLAS_OP_N, m, n, &one, a.data, n, &zero, b.data,
                             m, b.data, m));
    };
    COMPARE(transpose, name, "a copy", b, [&] { b.copy(a); }, nullptr, geam);
}

/* The length that this share of the rows exceeds. */
int power_law(double share) {
    return int(std::min(5e4, 4 * std::pow(share, -1 / 1.3)));
}

void time_sparse(const char *name, size_t n, int (*draw_length)(size_t row)) {
    if (!is_wanted(name))
        return;
    std::vector<int> row_starts = {0};
    for (size_t row = 0; row < n; row++)
        row_starts.push_back(row_starts.back() + draw_length(row));
    const size_t entries = row_starts.back();
    gpu_array<int> starts(row_starts), columns(entries);
    scatter_columns<<<n, 32>>>(starts.data, columns.data, n);
    gpu_array<double> values(entries), x(n), y(n);

    cusparseHandle_t library;
    cusparseSpMatDescr_t matrix;
    cusparseDnVecDescr_t from, to;
    const double alpha = 1, beta = 0;
    size_t bytes;
    HYC_MUST(cusparseCreate(&library));
    HYC_MUST(cusparseCreateCsr(&matrix, n, n, entries, starts.data, columns.data, values.data,
                               CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO,
                               CUDA_R_64F));
    HYC_MUST(cusparseCreateDnVec(&from, n, x.data, CUDA_R_64F));
    HYC_MUST(cusparseCreateDnVec(&to, n, y.data, CUDA_R_64F));
    HYC_MUST(cusparseSpMV_bufferSize(library, CUSPARSE_OPERATION_NON_TRANSPOSE, &alpha, matrix,
                                     from, &beta, to, CUDA_R_64F, CUSPARSE_SPMV_ALG_DEFAULT,
                                     &bytes));
    gpu_array<char> workspace(bytes + 1);

    const sparse_Input in = {
        {starts.data, n + 1}, {columns.data, entries}, {values.data, entries}, {x.data, n}};
    const sparse_Output out = {{y.data, n}};
    COMPARE(sparse, name, "cuSPARSE", y, [&] {
        HYC_MUST(cusparseSpMV(library, CUSPARSE_OPERATION_NON_TRANSPOSE, &alpha, matrix, from,
                              &beta, to, CUDA_R_64F, CUSPARSE_SPMV_ALG_DEFAULT, workspace.data));
    });
    cusparseDestroyDnVec(to);
    cusparseDestroyDnVec(from);
    cusparseDestroySpMat(matrix);
    cusparseDestroy(library);
}

void time_forces(size_t n) {
    const std::string name = shaped("forces", {n});
    if (!is_wanted(name))
        return;
    gpu_array<float> bodies(4 * n), pull(3 * n);
    const forces_Input in = {{bodies.data, {n, 4}}};
    const forces_Output out = {{pull.data, {n, 3}}};
    COMPARE(forces, name, "staged in shared memory", pull, [&] {
        staged_forces<<<n / PEER_THREADS, PEER_THREADS>>>(reinterpret_cast<float4 *>(bodies.data),
                                                          reinterpret_cast<float3 *>(pull.data), n);
    });
}

void time_lu(size_t n) {
    const std::string name = shaped("lu", {n, n});
    if (!is_wanted(name))
        return;
    std::vector<double> matrix = gpu_array<double>(n * n).read();
    for (size_t k = 0; k < n; k++)
        matrix[k * n + k] += n;
    gpu_array<double> start(matrix), a(n * n);
    const lu_Input in = {};
    const lu_Output out = {{a.data, {n, n}}};
    const auto eliminate = [&] {
        for (int k = 0, left = n - 1; left > 0; k++, left--) {
            lu_column<<<(left + PEER_THREADS - 1) / PEER_THREADS, PEER_THREADS>>>(a.data, n, k);
            lu_update<<<peer_grid(left, left), dim3(32, 8)>>>(a.data, n, k);
        }
    };
    COMPARE(lu, name, "two kernels a round", a, eliminate, &start);
}

} // namespace

int main(int argc, char **argv) {
    wanted.assign(argv + 1, argv + argc);
    cublasHandle_t blas;
    HYC_MUST(cublasCreate(&blas));
    printf("%-40s %10s %10s %7s  %s\n", "work", "hycuda, us", "peer, us", "speed", "peer");
    time_product(blas, 2048, 2048, 2048);
    time_product(blas, 2047, 2049, 2045);
    time_product(blas, 1000, 1000, 1000);
    time_product(blas, 100, 100, 100000);
    time_product(blas, 4096, 4096, 32);
    time_product(blas, 65536, 16, 1024);
    time_product(blas, 32, 65536, 1024);
    time_product(blas, 8192, 64, 8192);
    time_product(blas, 256, 256, 256);
    time_doubles(blas, 2048, 2048, 2048);
    time_doubles(blas, 1000, 1100, 1200);
    time_doubles(blas, 65536, 16, 1024);
    time_batches(blas, 1024, 64);
    time_batches(blas, 16384, 20);
    time_triangle(blas, 3000, 2000);
    time_triangle(blas, 300, 20000);
    time_distances(2048);
    time_vectors(blas, 8192, 8192);
    time_vectors(blas, 1 << 22, 16);
    time_vectors(blas, 16, 1 << 22);
    time_sums(blas, 8192, 8192);
    time_sums(blas, 1 << 20, 63);
    time_softmax<256>(4096, 4096);
    time_softmax<64>(32768, 1000);
    time_transpose(blas, 8192, 8192);
    time_transpose(blas, 4001, 5003);
    time_sparse("sparse, 7 a row", 1 << 21, [](size_t) { return 7; });
    time_sparse("sparse, 40 a row", 1 << 19, [](size_t) { return 20 + int(40 * uniform()); });
    time_sparse("sparse, 180 a row", 75000, [](size_t) { return 120 + int(120 * uniform()); });
    time_sparse("sparse, 2,000 a row", 8192, [](size_t) { return 1000 + int(2000 * uniform()); });
    time_sparse("sparse, power law, sorted", 1 << 20,
                [](size_t row) { return power_law(double(row + 1) / (1 << 20)); });
    time_forces(1 << 14);
    time_forces(1 << 17);
    time_lu(512);
    time_lu(2048);
    cublasDestroy(blas);
    return any_wrong;
}
