/* The video and radio examples in hand-written CUDA. Each call in flight has a stream, and an event
 * orders the kernels that share state. */
#ifndef BENCH_STREAMS_PEERS_CUH
#define BENCH_STREAMS_PEERS_CUH

#include "examples/video/blobs.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cufft.h>
#include <vector>

constexpr int DEPTH = 3, BLOCK = 256;

inline void check(bool succeeded, const char *what) {
    if (!succeeded) {
        std::fprintf(stderr, "%s failed\n", what);
        std::exit(1);
    }
}

#define CHECK(call) check((call) == 0, #call)

template <typename T>
T *on_gpu(size_t count) {
    T *data;
    CHECK(cudaMalloc(&data, count * sizeof(T)));
    CHECK(cudaMemset(data, 0, count * sizeof(T)));
    return data;
}

template <typename T>
T *pinned(size_t count) {
    T *data;
    CHECK(cudaMallocHost(&data, count * sizeof(T)));
    return data;
}

struct Lanes {
    cudaStream_t streams[DEPTH];
    cudaEvent_t state_is_free;

    Lanes() {
        for (cudaStream_t &stream : streams)
            CHECK(cudaStreamCreate(&stream));
        CHECK(cudaEventCreateWithFlags(&state_is_free, cudaEventDisableTiming));
    }
};

/* Pixels of three bytes, in rows that lie `pitch` apart. */
struct Picture {
    const unsigned char *pixels;
    int rows, cols;
    size_t pitch;
};

__global__ void mix(const unsigned char *frame, unsigned char *grey, int count) {
    const int k = blockIdx.x * BLOCK + threadIdx.x;
    if (k < count)
        grey[k] = (frame[3 * k] + frame[3 * k + 1] + frame[3 * k + 2]) / 3;
}

__global__ void blur_and_subtract(const unsigned char *grey, float *background,
                                  unsigned char *moving, int rows, int cols) {
    const int x = blockIdx.x * BLOCK + threadIdx.x, y = blockIdx.y;
    if (x >= cols)
        return;
    int sum = 0;
    for (int i = -1; i <= 1; i++)
        for (int j = -1; j <= 1; j++)
            sum += grey[min(max(y + i, 0), rows - 1) * cols + min(max(x + j, 0), cols - 1)];
    const int smooth = sum / 9;
    const float level = smooth + 1, known = background[y * cols + x], old = known ? known : level;
    moving[y * cols + x] = fabsf(level - old) > 30;
    background[y * cols + x] = old + 0.02F * (level - old);
}

/* A thread takes one column of a cell. */
__global__ void erode_and_count(const unsigned char *moving, unsigned char *cells, int rows,
                                int cols) {
    const int column = blockIdx.x * BLOCK + threadIdx.x, x = min(column, cols - 1);
    int sum = 0;
    for (int y = CELL * blockIdx.y; y < CELL * (blockIdx.y + 1); y++) {
        const unsigned char *row = moving + y * cols;
        sum += row[x] & row[max(x - 1, 0)] & row[min(x + 1, cols - 1)] & row[y > 0 ? x - cols : x] &
               row[y + 1 < rows ? x + cols : x];
    }
    for (int apart = CELL / 2; apart > 0; apart /= 2)
        sum += __shfl_down_sync(~0U, sum, apart);
    if (column % CELL == 0 && column / CELL < cols / CELL)
        cells[blockIdx.y * (cols / CELL) + column / CELL] = sum;
}

class VideoPeer : Lanes {
  public:
    scene known{};

    /* With `stages`, threads first copy each frame to pinned memory. */
    VideoPeer(int rows, int cols, bool stages)
        : rows(rows), cols(cols), stages(stages), background(on_gpu<float>(rows * cols)),
          stack(rows * cols / 16) {
        for (Slot &slot : slots)
            slot = {
                pinned<unsigned char>(3 * rows * cols),  on_gpu<unsigned char>(3 * rows * cols),
                on_gpu<unsigned char>(rows * cols),      on_gpu<unsigned char>(rows * cols),
                on_gpu<unsigned char>(rows * cols / 64), pinned<unsigned char>(rows * cols / 64)};
    }

    void start(int lane, Picture picture) {
        const Slot &s = slots[lane];
        cudaStream_t stream = streams[lane];
        if (stages)
            picture = stage(picture, s.staged);
        const size_t row = 3 * cols;
        CHECK(picture.pitch == row
                  ? cudaMemcpyAsync(s.frame, picture.pixels, row * rows, cudaMemcpyDefault, stream)
                  : cudaMemcpy2DAsync(s.frame, row, picture.pixels, picture.pitch, row, rows,
                                      cudaMemcpyDefault, stream));
        const unsigned across = (cols + BLOCK - 1) / BLOCK;
        mix<<<(rows * cols + BLOCK - 1) / BLOCK, BLOCK, 0, stream>>>(s.frame, s.grey, rows * cols);
        CHECK(cudaStreamWaitEvent(stream, state_is_free));
        blur_and_subtract<<<dim3(across, rows), BLOCK, 0, stream>>>(s.grey, background, s.moving,
                                                                    rows, cols);
        CHECK(cudaEventRecord(state_is_free, stream));
        erode_and_count<<<dim3(across, rows / CELL), BLOCK, 0, stream>>>(s.moving, s.cells, rows,
                                                                         cols);
        CHECK(cudaMemcpyAsync(s.host_cells, s.cells, rows * cols / 64, cudaMemcpyDefault, stream));
    }

    void finish(int lane) {
        CHECK(cudaStreamSynchronize(streams[lane]));
        follow_blobs(&known, slots[lane].host_cells, rows / CELL, cols / CELL, stack.data());
    }

  private:
    Picture stage(Picture picture, unsigned char *to) const {
        const size_t row = 3 * cols;
#pragma omp parallel for
        for (int y = 0; y < rows; y++)
            std::memcpy(to + y * row, picture.pixels + y * picture.pitch, row);
        return {to, rows, cols, row};
    }

    struct Slot {
        unsigned char *staged, *frame, *grey, *moving, *cells, *host_cells;
    } slots[DEPTH];
    int rows, cols;
    bool stages;
    float *background;
    std::vector<int> stack;
};

constexpr int SAMPLES = 65536, BINS = SAMPLES / 2 + 1, TAPS = 64;

/* It also saves the end of the block, in the other of two histories. */
__global__ void filter(const float *signal, const float *history, float *next_history,
                       const float *taps, float *filtered) {
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    float sum = 0;
    for (int k = 0; k < TAPS; k++)
        sum += taps[k] * (k <= i ? signal[i - k] : history[TAPS + i - k]);
    filtered[i] = sum * (0.5F - 0.5F * cosf(6.2831853F * i / SAMPLES));
    if (i < TAPS)
        next_history[i] = signal[SAMPLES - TAPS + i];
}

__global__ void measure(const cufftComplex *spectrum, float *power) {
    const int k = blockIdx.x * BLOCK + threadIdx.x;
    if (k < BINS)
        power[k] = spectrum[k].x * spectrum[k].x + spectrum[k].y * spectrum[k].y;
}

class RadioPeer : Lanes {
  public:
    explicit RadioPeer(const float *host_taps) {
        CHECK(cudaMemcpy(taps, host_taps, TAPS * sizeof(float), cudaMemcpyDefault));
        for (int lane = 0; lane < DEPTH; lane++) {
            CHECK(cufftPlan1d(&slots[lane].plan, SAMPLES, CUFFT_R2C, 1));
            CHECK(cufftSetStream(slots[lane].plan, streams[lane]));
        }
    }

    /* Both arrays are pinned. */
    void start(int lane, const float *signal, float *power) {
        const Slot &s = slots[lane];
        cudaStream_t stream = streams[lane];
        CHECK(
            cudaMemcpyAsync(s.signal, signal, SAMPLES * sizeof(float), cudaMemcpyDefault, stream));
        CHECK(cudaStreamWaitEvent(stream, state_is_free));
        filter<<<SAMPLES / BLOCK, BLOCK, 0, stream>>>(s.signal, history, next_history, taps,
                                                      s.filtered);
        CHECK(cudaEventRecord(state_is_free, stream));
        std::swap(history, next_history);
        CHECK(cufftExecR2C(s.plan, s.filtered, s.spectrum));
        measure<<<BINS / BLOCK + 1, BLOCK, 0, stream>>>(s.spectrum, power);
    }

    void finish(int lane) {
        CHECK(cudaStreamSynchronize(streams[lane]));
    }

  private:
    struct Slot {
        float *signal = on_gpu<float>(SAMPLES), *filtered = on_gpu<float>(SAMPLES);
        cufftComplex *spectrum = on_gpu<cufftComplex>(BINS);
        cufftHandle plan = 0;
    } slots[DEPTH];
    float *taps = on_gpu<float>(TAPS), *history = on_gpu<float>(TAPS),
          *next_history = on_gpu<float>(TAPS);
};

#endif
