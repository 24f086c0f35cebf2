/* Nests beside their peers. Arrays lie on the GPU, and a call ends when the host knows that it has.
 * Each answer is compared with the peer's. An argument keeps the rows whose names start with it. */
#include "across.h"
#include "along.h"
#include "bench/kit/timing.h"
#include "bench/nests/peers.cuh"
#include "distances.h"
#include "forces.h"
#include "lu.h"
#include "product.h"
#include "sparse.h"

#include <hycuda/kernel.h>

#include <cmath>
#include <cstdio>
#include <cublas_v2.h>
#include <cusparse.h>
#include <random>
#include <string>

namespace {

constexpr int REPEATS = 9;
std::minstd_rand bits(1); // NOLINT(bugprone-random-generator-seed): every run gets the same data
std::string wanted;
bool any_wrong;

double uniform() {
    return (bits() + 0.5) / std::minstd_rand::modulus;
}

template <class T>
std::vector<T> random_values(size_t count) {
    std::vector<T> values(count);
    std::generate(values.begin(), values.end(), uniform);
    return values;
}

template <class T>
struct gpu_array {
    T *data;
    size_t count;

    explicit gpu_array(size_t count) : count(count) {
        HYC_MUST(cudaMalloc(&data, count * sizeof(T)));
    }
    explicit gpu_array(const std::vector<T> &values) : gpu_array(values.size()) {
        HYC_MUST(cudaMemcpy(data, values.data(), count * sizeof(T), cudaMemcpyDefault));
    }
    gpu_array(const gpu_array &) = delete;
    ~gpu_array() {
        cudaFree(data);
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
            HYC_MUST(
                cudaMemcpy(result.data, start->data, result.count * sizeof(T), cudaMemcpyDefault));
        HYC_MUST(cudaDeviceSynchronize());
        times.push_back(microseconds(work));
    }
    return median(times);
}

template <class T, class Own, class Peer>
void compare(const std::string &name, const char *peer_name, gpu_array<T> &result, Own own,
             Peer peer, const gpu_array<T> *start = nullptr) {
    const double own_time = time_calls(result, start, own);
    const std::vector<T> got = result.read();
    const double peer_time = time_calls(result, start, [&] {
        peer();
        HYC_MUST(cudaDeviceSynchronize());
    });
    const bool right = agree(got, result.read());
    any_wrong |= !right;
    printf("%-32s %10.1f %10.1f %6.2fx  %s%s\n", name.c_str(), own_time, peer_time,
           peer_time / own_time, peer_name, right ? "" : "  WRONG");
}

bool is_wanted(const std::string &name) {
    return name.compare(0, wanted.size(), wanted) == 0;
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
    gpu_array<float> a(random_values<float>(m * l)), b(random_values<float>(l * n)), c(m * n);
    const product_Input in = {{a.data, {m, l}}, {b.data, {l, n}}};
    const product_Output out = {{c.data, {m, n}}};
    COMPARE(product, name, "cuBLAS", c, [&] {
        HYC_MUST(cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, n, m, l, &one, b.data, n, a.data, l,
                             &zero, c.data, n));
    });
}

void time_distances(size_t n) {
    const std::string name = shaped("distances", {n, n, n});
    if (!is_wanted(name))
        return;
    gpu_array<float> a(random_values<float>(n * n)), b(random_values<float>(n * n)), c(n * n);
    const distances_Input in = {{a.data, {n, n}}, {b.data, {n, n}}};
    const distances_Output out = {{c.data, {n, n}}};
    COMPARE(distances, name, "a thread to an element", c,
            [&] { plain_distances<<<peer_grid(n, n), dim3(32, 8)>>>(a.data, b.data, c.data, n); });
}

void time_vectors(cublasHandle_t blas, size_t m, size_t n) {
    if (!is_wanted(shaped("vector", {m, n})))
        return;
    gpu_array<float> a(random_values<float>(m * n)), x(random_values<float>(std::max(m, n)));
    gpu_array<float> by_row(m), by_column(n);
    const auto gemv = [&](cublasOperation_t operation, float *y) {
        HYC_MUST(cublasSgemv(blas, operation, n, m, &one, a.data, n, x.data, 1, &zero, y, 1));
    };
    {
        const along_Input in = {{a.data, {m, n}}, {x.data, n}};
        const along_Output out = {{by_row.data, m}};
        COMPARE(along, shaped("vector", {m, n}) + ", A x", "cuBLAS", by_row,
                [&] { gemv(CUBLAS_OP_T, by_row.data); });
    }
    const across_Input in = {{a.data, {m, n}}, {x.data, m}};
    const across_Output out = {{by_column.data, n}};
    COMPARE(across, shaped("vector", {m, n}) + ", A' x", "cuBLAS", by_column,
            [&] { gemv(CUBLAS_OP_N, by_column.data); });
}

void time_sparse(const char *name, size_t n, int (*draw_length)()) {
    if (!is_wanted(name))
        return;
    std::vector<int> row_starts = {0}, places;
    for (size_t row = 0; row < n; row++) {
        std::generate_n(std::back_inserter(places), draw_length(), [=] { return bits() % n; });
        std::sort(places.begin() + row_starts.back(), places.end());
        row_starts.push_back(places.size());
    }
    const size_t entries = places.size();
    gpu_array<int> starts(row_starts), columns(places);
    gpu_array<double> values(random_values<double>(entries)), x(random_values<double>(n)), y(n);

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
    gpu_array<float> bodies(random_values<float>(4 * n)), pull(3 * n);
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
    std::vector<double> matrix = random_values<double>(n * n);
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
    wanted = argc > 1 ? argv[1] : "";
    cublasHandle_t blas;
    HYC_MUST(cublasCreate(&blas));
    printf("%-32s %10s %10s %7s  %s\n", "work", "hycuda, us", "peer, us", "speed", "peer");
    time_product(blas, 2048, 2048, 2048);
    time_product(blas, 2047, 2049, 2045);
    time_product(blas, 1000, 1000, 1000);
    time_product(blas, 100, 100, 100000);
    time_product(blas, 4096, 4096, 32);
    time_distances(2048);
    time_vectors(blas, 8192, 8192);
    time_vectors(blas, 1 << 22, 16);
    time_vectors(blas, 16, 1 << 22);
    time_sparse("sparse, 7 a row", 1 << 21, [] { return 7; });
    time_sparse("sparse, 180 a row", 75000, [] { return 120 + int(120 * uniform()); });
    time_sparse("sparse, power law", 1 << 20,
                [] { return int(std::min(5e4, 4 * std::pow(uniform(), -1 / 1.3))); });
    time_forces(1 << 14);
    time_forces(1 << 17);
    time_lu(512);
    time_lu(2048);
    cublasDestroy(blas);
    return any_wrong;
}
