/* The peers in plain CUDA. All of them take their GPU memory beforehand. */
#include "gpu.h"
#include "kernels.cuh"

#include <string.h>

static const char *card_name() {
    static cudaDeviceProp properties;
    return cudaGetDeviceProperties(&properties, 0) == cudaSuccess ? properties.name : nullptr;
}

static void *allocate(size_t bytes, memory kind) {
    void *data;
    HYC_MUST(kind == PINNED ? cudaMallocHost(&data, bytes) : cudaMalloc(&data, bytes));
    return data;
}

static void release(void *data, memory kind) {
    if (data)
        HYC_MUST(kind == PINNED ? cudaFreeHost(data) : cudaFree(data));
}

static void copy(void *to, const void *from, size_t bytes) {
    HYC_MUST(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
    HYC_MUST(cudaStreamSynchronize(nullptr));
}

const gpu_calls cuda_calls = {card_name, allocate, release, copy};

namespace {

/* A job's arrays again, on the GPU. */
struct mirror {
    job there;
    void *scratch;
    bool is_copy;

    explicit mirror(const job &work) : there(work), is_copy(work.memory != ON_GPU) {
        scratch = allocate(work.n * work.workload->scratch_bytes + SPARE_SCRATCH, ON_GPU);
        if (!is_copy)
            return;
        for (int k = 0; k < work.workload->inputs; k++)
            there.in[k] = allocate(input_bytes(&work), ON_GPU);
        there.out = allocate(output_bytes(&work), ON_GPU);
    }

    ~mirror() {
        release(scratch, ON_GPU);
        if (!is_copy)
            return;
        for (int k = 0; k < there.workload->inputs; k++)
            release(there.in[k], ON_GPU);
        release(there.out, ON_GPU);
    }

    template <typename Copy>
    void send_inputs(const job &work, Copy send) {
        there.n = work.n;
        for (int k = 0; k < work.workload->inputs; k++)
            send(there.in[k], work.in[k], input_bytes(&work));
        if (work.workload->in_place)
            send(there.out, work.out, answer_bytes(&work));
    }
};

struct own_stream {
    cudaStream_t stream;

    own_stream() {
        HYC_MUST(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    }
    ~own_stream() {
        cudaStreamDestroy(stream);
    }
    void copy(void *to, const void *from, size_t bytes, cudaMemcpyKind way) {
        if (bytes > 0)
            HYC_MUST(cudaMemcpyAsync(to, from, bytes, way, stream));
    }
    void wait() {
        HYC_MUST(cudaStreamSynchronize(stream));
    }
};

/* cudaMemcpy, launch, cudaMemcpy. */
struct textbook_peer : mirror {
    using mirror::mirror;

    void call(const job &work) {
        if (is_copy)
            send_inputs(work, [](void *to, const void *from, size_t bytes) {
                HYC_MUST(cudaMemcpy(to, from, bytes, cudaMemcpyHostToDevice));
            });
        work.workload->launch(&there, scratch, nullptr);
        HYC_MUST(is_copy
                     ? cudaMemcpy(work.out, there.out, output_bytes(&work), cudaMemcpyDeviceToHost)
                     : cudaStreamSynchronize(nullptr));
    }
};

/* Plain memory goes through a ring of pinned buffers, so memcpy and the link work side by side. */
struct pinned_peer : mirror, own_stream {
    static constexpr size_t PIECE = 1 << 20, SLOTS = 4;
    char *ring = (char *)allocate(SLOTS * PIECE, PINNED);
    cudaEvent_t copied[SLOTS];

    explicit pinned_peer(const job &work) : mirror(work) {
        for (cudaEvent_t &event : copied)
            HYC_MUST(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    }

    ~pinned_peer() {
        for (cudaEvent_t event : copied)
            cudaEventDestroy(event);
        release(ring, PINNED);
    }

    char *slot(size_t piece) {
        return ring + piece % SLOTS * PIECE;
    }

    /* A job that fits the ring needs no events. */
    void upload(const job &work) {
        size_t piece = 0, each = (input_bytes(&work) + PIECE - 1) / PIECE;
        bool wraps = work.workload->inputs * each > SLOTS;
        send_inputs(work, [&](void *to, const void *from, size_t bytes) {
            for (size_t at = 0; at < bytes; at += PIECE, piece++) {
                size_t length = hyc_min(PIECE, bytes - at);
                if (piece >= SLOTS)
                    HYC_MUST(cudaEventSynchronize(copied[piece % SLOTS]));
                memcpy(slot(piece), (const char *)from + at, length);
                copy((char *)to + at, slot(piece), length, cudaMemcpyHostToDevice);
                if (wraps)
                    HYC_MUST(cudaEventRecord(copied[piece % SLOTS], stream));
            }
        });
    }

    void download(char *to, const char *from, size_t bytes) {
        size_t pieces = (bytes + PIECE - 1) / PIECE, asked = 0;
        auto length = [=](size_t piece) { return hyc_min(PIECE, bytes - piece * PIECE); };
        for (size_t piece = 0; piece < pieces; piece++) {
            for (; asked < hyc_min(pieces, piece + SLOTS); asked++) {
                copy(slot(asked), from + asked * PIECE, length(asked), cudaMemcpyDeviceToHost);
                if (asked + 1 < pieces)
                    HYC_MUST(cudaEventRecord(copied[asked % SLOTS], stream));
            }
            HYC_MUST(piece + 1 < pieces ? cudaEventSynchronize(copied[piece % SLOTS])
                                        : cudaStreamSynchronize(stream));
            memcpy(to + piece * PIECE, slot(piece), length(piece));
        }
    }

    void call(const job &work) {
        upload(work);
        work.workload->launch(&there, scratch, stream);
        download((char *)work.out, (char *)there.out, output_bytes(&work));
    }
};

#if HAS_WHILE_NODES
HYC_KERNEL(judge_loop)(int *count, cudaGraphConditionalHandle more) {
    cudaGraphSetConditional(more, !finished(count));
}

/* With no flag to compute, the last kernel of an iteration can do the counting. */
HYC_KERNEL(smooth_and_count)
(const float *from, float *to, int64_t n, int *count, cudaGraphConditionalHandle more) {
    HYC_INDEX(i, n);
    to[i] = smoothed(from, i, n);
    if (i == 0)
        cudaGraphSetConditional(more, !finished(count));
}

/* loop or until as one graph, whose `while` node keeps the host out of the iterations. */
struct while_peer : mirror, own_stream {
    int *count = (int *)scratch + there.n;
    cudaGraphExec_t loop;

    void launch_iteration(cudaGraphConditionalHandle more) {
        float *u = (float *)there.out, *v = (float *)scratch;
        int64_t n = there.n;
        smooth(stream, u, v, n);
        smooth(stream, v, u, n);
        smooth(stream, u, v, n);
        if (there.workload == &until_work) {
            smooth(stream, v, u, n);
            judge_loop<<<1, 1, 0, stream>>>(count, more);
        } else {
            smooth_and_count<<<blocks_for(n), THREADS, 0, stream>>>(v, u, n, count, more);
        }
    }

    explicit while_peer(const job &work) : mirror(work) {
        cudaGraph_t graph, body;
        cudaGraphNode_t node;
        cudaGraphNodeParams params = {};
        HYC_MUST(cudaGraphCreate(&graph, 0));
        params.type = cudaGraphNodeTypeConditional;
        params.conditional.type = cudaGraphCondTypeWhile;
        params.conditional.size = 1;
        HYC_MUST(cudaGraphConditionalHandleCreate(&params.conditional.handle, graph, 1,
                                                  cudaGraphCondAssignDefault));
#if CUDART_VERSION >= 13000
        HYC_MUST(cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &params));
#else
        HYC_MUST(cudaGraphAddNode(&node, graph, nullptr, 0, &params));
#endif
        body = params.conditional.phGraph_out[0];
        HYC_MUST(cudaStreamBeginCaptureToGraph(stream, body, nullptr, nullptr, 0,
                                               cudaStreamCaptureModeThreadLocal));
        launch_iteration(params.conditional.handle);
        HYC_MUST(cudaStreamEndCapture(stream, &body));
        HYC_MUST(cudaGraphInstantiate(&loop, graph, 0));
        HYC_MUST(cudaGraphDestroy(graph));
    }

    ~while_peer() {
        cudaGraphExecDestroy(loop);
    }

    void call(const job &work) {
        copy(there.out, work.out, output_bytes(&work), cudaMemcpyHostToDevice);
        HYC_MUST(cudaMemsetAsync(count, 0, sizeof *count, stream));
        HYC_MUST(cudaGraphLaunch(loop, stream));
        copy(work.out, there.out, output_bytes(&work), cudaMemcpyDeviceToHost);
        wait();
    }
};
#endif

/* A job's bytes cross, both ways at once, and nothing else happens. */
struct link_peer : mirror {
    own_stream up, down;
    using mirror::mirror;

    void call(const job &work) {
        send_inputs(work, [&](void *to, const void *from, size_t bytes) {
            up.copy(to, from, bytes, cudaMemcpyHostToDevice);
        });
        down.copy(work.out, there.out, output_bytes(&work), cudaMemcpyDeviceToHost);
        up.wait();
        down.wait();
    }
};

HYC_KERNEL(nothing)() {}

struct empty_peer : own_stream {
    explicit empty_peer(const job &) {}

    void call(const job &) {
        nothing<<<1, 1, 0, stream>>>();
        wait();
    }
};

} // namespace

const contender textbook = peer<textbook_peer>("textbook");
const contender pinned_by_hand = peer<pinned_peer>("pinned by hand");
#if HAS_WHILE_NODES
const contender while_node = peer<while_peer>("while node");
#endif
const contender bare_link = peer<link_peer>("link");
const contender empty_launch = peer<empty_peer>("empty kernel");
