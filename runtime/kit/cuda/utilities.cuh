/* The steps that the GPU's array utilities are made of. Marks pass between them as one bit for each
 * entry, which keeps them in the cache. */
#ifndef HYC_UTILITIES_CUH
#define HYC_UTILITIES_CUH

#include "kit/arguments.h"
#include "kit/keys.h"

#include <hycuda/kit/atomics.h>
#include <hycuda/kit/checked.h>
#include <hycuda/kit/index.h>
#include <hycuda/kit/launch.h>
#include <hycuda/kit/maths.h>

namespace hyc_kit {

constexpr int WARP = 32;
constexpr unsigned WHOLE_WARP = ~0u;

/* The blocks that a launch bound may ask of a multiprocessor. The cards before Hopper share their
 * PTX with sm_75, which holds only 1024 threads. */
constexpr HYC_CALLABLE int resident_blocks([[maybe_unused]] int threads, int wanted) {
#if __CUDA_ARCH__ >= 900
    return wanted;
#else
    return threads * wanted <= 1024 ? wanted : 1024 / threads;
#endif
}

inline HYC_CALLABLE int64_t pieces(int64_t total, int64_t piece) {
    return (total + piece - 1) / piece;
}

/* A word with its `count` lowest bits set, or all; `count` is positive. */
inline __device__ unsigned low_bits(int64_t count) {
    return ~0u >> (WARP - hyc_min(count, WARP));
}

/* One call of a utility: its name, its stream, and the GPU memory that it borrows. */
class job {
  public:
    const char *const name;
    const hyc_stream stream;

    job(const char *name, hyc_context context)
        : name(name), stream(context.stream), call(context.call) {}
    job(const job &) = delete;
    ~job() {
        while (held > 0)
            cudaFreeAsync(loans[--held], stream);
    }

    template <typename T>
    hyc_status borrow(T **memory, int64_t count) {
        size_t bytes = hyc_max(count, 1) * sizeof(T);
        if (call) {
            *memory = (T *)hyc_scratch(call, bytes);
            return *memory ? HYC_OK : HYC_ERROR_MEMORY;
        }
        HYC_TRY(cudaMallocAsync((void **)memory, bytes, stream));
        loans[held++] = *memory;
        return HYC_OK;
    }

    template <typename T>
    hyc_status borrow_zeros(T **memory, int64_t count) {
        HYC_TRY(borrow(memory, count));
        return HYC_CHECK(cudaMemsetAsync(*memory, 0, count * sizeof(T), stream));
    }

    /* A copy to ordinary host memory returns only when it is done. */
    hyc_status copy(void *to, const void *from, size_t bytes) {
        return HYC_CHECK(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream));
    }

  private:
    hyc_call *const call;
    void *loans[16]; /* more than any utility takes */
    int held = 0;
};

/* As hyc_gather_gpu, with the arguments checked. */
hyc_status gather(job &work, hyc_span from, hyc_span indices, void *to, int64_t *bad);

/* Gives a bit for each entry, set if it equals an earlier one. Unless `links` is NULL, it gets for
 * each such entry the number of an earlier, equal one, and for the others their own. */
hyc_status search(job &work, hyc_rows rows, unsigned **bits, int64_t *links);

/* Copies the elements whose bit is clear, in order; `to` may be from.data. */
hyc_status compact(job &work, hyc_span from, const unsigned *bits, void *to, int64_t *length);

} // namespace hyc_kit

#endif
