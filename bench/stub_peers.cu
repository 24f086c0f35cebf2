/* The hand-written kernels of cg, edges, matmul and coincident, driven the textbook way. */
#include "cg_replay_routines.h"
#include "edges_stubs_routines.h"
#include "kernels.cuh"
#include "matmul_stubs_routines.h"

extern "C" {
#include "examples/common/matrix.h"
}

#include <cublas_v2.h>
#include <hycuda/utilities.h>
#include <vector>

namespace {

template <typename T>
void upload(T *to, const void *from, size_t count) {
    HYC_MUST(cudaMemcpy(to, from, count * sizeof(T), cudaMemcpyHostToDevice));
}

template <typename T>
void download(void *to, const T *from, size_t count) {
    HYC_MUST(cudaMemcpy(to, from, count * sizeof(T), cudaMemcpyDeviceToHost));
}

struct textbook_base {
    std::vector<void *> held;
    hyc_call on_default_stream = {};

    template <typename T>
    T *array(size_t count, const T *contents = nullptr) {
        T *data;
        HYC_MUST(cudaMalloc(&data, count * sizeof(T)));
        if (contents)
            upload(data, contents, count);
        held.push_back(data);
        return data;
    }

    ~textbook_base() {
        for (void *data : held)
            cudaFree(data);
    }
};

struct with_blas {
    cublasHandle_t blas;

    with_blas() {
        HYC_MUST(cublasCreate(&blas));
    }
    ~with_blas() {
        cublasDestroy(blas);
    }
};

/* The matrix is on the GPU beforehand. */
class cg_peer : textbook_base, with_blas {
    double *b, *bb;
    cg_replay_multiply_Args multiply = {};
    cg_replay_advance_Args advance = {};
    cg_replay_turn_Args turn = {};
    cg_replay_judge_Args judge = {};

  public:
    explicit cg_peer(const job &) {
        matrix a = poisson_matrix(CG_SIDE);
        multiply.n = advance.n = turn.n = a.n;
        multiply.starts = array(a.n + 1, a.starts);
        multiply.columns = array(a.entries, a.columns);
        multiply.values = array(a.entries, a.values);
        b = array<double>(a.n);
        advance.x = array<double>(a.n);
        turn.r = advance.r = array<double>(a.n);
        multiply.p = advance.p = turn.p = array<double>(a.n);
        advance.q = multiply.q = array<double>(a.n);
        judge.bb = bb = array<double>(1);
        advance.rr = turn.rr = judge.rr = array<double>(1);
        /* Side by side, so that one memset clears both. */
        judge.pq = advance.pq = multiply.pq = array<double>(2);
        judge.rr_next = turn.rr_next = advance.rr_next = multiply.pq + 1;
        judge.iterations = array<int>(1);
        judge.done = array<int>(1);
        judge.params = cg_replay_default_params();
        free_matrix(a);
        HYC_MUST(cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE));
    }

    void call(const job &work) {
        int n = work.n;
        upload(b, work.in[0], n);
        HYC_MUST(cudaMemset(advance.x, 0, output_bytes(&work)));
        HYC_MUST(cudaMemset(judge.iterations, 0, sizeof(int)));
        HYC_MUST(cublasDcopy(blas, n, b, 1, advance.r, 1));
        HYC_MUST(cublasDcopy(blas, n, b, 1, turn.p, 1));
        HYC_MUST(cublasDdot(blas, n, b, 1, b, 1, bb));
        HYC_MUST(cublasDcopy(blas, 1, bb, 1, judge.rr, 1));
        for (int k = 0; k == 0 || (k < judge.params.max_iterations && !fetch(judge.done)); k++) {
            HYC_MUST(cudaMemset(multiply.pq, 0, 2 * sizeof(double)));
            HYC_MUST(cg_replay_multiply_gpu(&multiply, &on_default_stream));
            HYC_MUST(cg_replay_advance_gpu(&advance, &on_default_stream));
            HYC_MUST(cg_replay_turn_gpu(&turn, &on_default_stream));
            HYC_MUST(cg_replay_judge_gpu(&judge, &on_default_stream));
        }
        download(work.out, advance.x, n);
    }
};

class edges_peer : textbook_base {
    unsigned char *image;
    edges_stubs_blur_Args blur = {};
    edges_stubs_sobel_Args sobel = {};
    edges_stubs_thin_Args thin = {};
    std::vector<int64_t> stack;

  public:
    explicit edges_peer(const job &work) : stack(work.n) {
        blur.rows = blur.cols = sobel.rows = sobel.cols = thin.rows = thin.cols = side_of(&work);
        blur.image = image = array<unsigned char>(work.n);
        sobel.blurred = blur.blurred = array<unsigned char>(work.n);
        thin.slopes = sobel.slopes = array<gradient>(work.n);
        thin.outline = array<unsigned char>(work.n);
        thin.params = edges_stubs_default_params();
    }

    void call(const job &work) {
        upload(image, work.in[0], work.n);
        HYC_MUST(edges_stubs_blur_gpu(&blur, &on_default_stream));
        HYC_MUST(edges_stubs_sobel_gpu(&sobel, &on_default_stream));
        HYC_MUST(edges_stubs_thin_gpu(&thin, &on_default_stream));
        download(work.out, thin.outline, work.n);
        follow_edges((unsigned char *)work.out, thin.rows, thin.cols, stack.data());
    }
};

class matmul_peer : textbook_base, with_blas {
    float *a, *b;
    matmul_stubs_by_hand_Args by_hand = {};

  public:
    explicit matmul_peer(const job &work) {
        by_hand.rows = by_hand.inner = by_hand.columns = side_of(&work);
        by_hand.a = a = array<float>(work.n);
        by_hand.b = b = array<float>(work.n);
        by_hand.own_product = array<float>(2 * work.n);
    }

    void call(const job &work) {
        const float one = 1, zero = 0;
        int side = by_hand.rows;
        upload(a, work.in[0], work.n);
        upload(b, work.in[1], work.n);
        HYC_MUST(matmul_stubs_by_hand_gpu(&by_hand, &on_default_stream));
        HYC_MUST(cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, side, side, side, &one, b, side, a,
                             side, &zero, by_hand.own_product + work.n, side));
        download(work.out, by_hand.own_product, 2 * work.n);
    }
};

HYC_KERNEL(mark)(const int64_t *first, uint8_t *marks, int64_t n) {
    HYC_INDEX(i, n);
    marks[i] = first[i] != i;
}

class coincident_peer : textbook_base {
    float *axes;
    int64_t *first, *left;
    uint8_t *marks;

  public:
    explicit coincident_peer(const job &work)
        : axes(array<float>(3 * work.n)), first(array<int64_t>(work.n)), left(array<int64_t>(1)),
          marks(array<uint8_t>(work.n)) {
        /* The kit's workspaces come from this pool, which then allocates only once. */
        cudaMemPool_t pool;
        uint64_t all = UINT64_MAX;
        HYC_MUST(cudaDeviceGetDefaultMemPool(&pool, 0));
        HYC_MUST(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &all));
    }

    void call(const job &work) {
        int64_t n = work.n;
        hyc_context context = hyc_on_stream(nullptr);
        upload(axes, work.out, 3 * n);
        HYC_MUST(
            hyc_find_duplicates_gpu(context, HYC_ROWS(n, axes, axes + n, axes + 2 * n), first));
        mark<<<blocks_for(n), THREADS>>>(first, marks, n);
        for (float *axis = axes; axis < axes + 3 * n; axis += n)
            HYC_MUST(hyc_remove_marked_gpu(context, HYC_SPAN(axis, n), marks, axis, left));
        download(work.out, axes, 3 * n);
        download((float *)work.out + 3 * n, first, n);
        fetch(left);
    }
};

} // namespace

const contender cg_textbook = peer<cg_peer>("textbook");
const contender edges_textbook = peer<edges_peer>("textbook");
const contender matmul_textbook = peer<matmul_peer>("textbook");
const contender coincident_textbook = peer<coincident_peer>("textbook");
