/* A warp multiplies a row and adds to the dot product. An iteration is one graph. */
namespace programs::nas_cg {

constexpr int STEPS = 25;

struct Dots {
    double rr[STEPS + 1], pq[STEPS], xz, zz;
};

struct Vectors {
    int n;
    double *x, *z, *r, *p, *q;
    Dots *dots;
};

static __global__ void guess(Vectors v) {
    if (const int i = thread_index(); i < v.n)
        v.x[i] = 1;
}

static __global__ void begin(Vectors v) {
    double x = 0;
    if (const int i = thread_index(); i < v.n) {
        v.z[i] = 0;
        v.r[i] = v.p[i] = x = v.x[i];
    }
    add_over_block(v.dots->rr, x * x);
}

static __global__ void multiply(Vectors v, int step, const int *__restrict__ starts,
                                const int *__restrict__ columns,
                                const double *__restrict__ values) {
    const int i = thread_index() / 32, lane = threadIdx.x % 32;
    double sum = 0, pq = 0;
    if (i < v.n) {
        for (int k = starts[i] + lane, end = starts[i + 1]; k < end; k += 32)
            sum += values[k] * __ldg(v.p + columns[k]);
        for (int gap = 16; gap > 0; gap /= 2)
            sum += __shfl_down_sync(WARP, sum, gap);
        if (lane == 0)
            pq = v.p[i] * (v.q[i] = sum);
    }
    __shared__ double terms[THREADS / 32];
    if (lane == 0)
        terms[threadIdx.x / 32] = pq;
    __syncthreads();
    if (threadIdx.x == 0)
        atomicAdd(v.dots->pq + step, cub::ThreadReduce(terms, ::cuda::std::plus()));
}

static __global__ void advance(Vectors v, int step) {
    const double alpha = v.dots->rr[step] / v.dots->pq[step];
    double r = 0;
    if (const int i = thread_index(); i < v.n) {
        r = v.r[i] - alpha * v.q[i];
        v.z[i] += alpha * v.p[i];
        v.r[i] = r;
    }
    add_over_block(v.dots->rr + step + 1, r * r);
}

static __global__ void turn(Vectors v, int step) {
    if (const int i = thread_index(); i < v.n)
        v.p[i] = v.r[i] + v.dots->rr[step + 1] / v.dots->rr[step] * v.p[i];
}

static __global__ void measure(Vectors v) {
    const int i = thread_index();
    add_over_block(&v.dots->xz, i < v.n ? v.x[i] * v.z[i] : 0);
    add_over_block(&v.dots->zz, i < v.n ? v.z[i] * v.z[i] : 0);
}

static __global__ void normalise(Vectors v, double shift, double *zeta) {
    const int i = thread_index();
    if (i < v.n)
        v.x[i] = v.z[i] * rsqrt(v.dots->zz);
    if (i == 0)
        *zeta = shift + 1 / v.dots->xz;
}

Peers cuda(int n, int iterations, double shift, const int *starts, const int *columns,
           const double *values, double *x, double *zeta) {
    const auto vector = [=] { return scratch<double>(n); };
    const Vectors v = {n, x, vector(), vector(), vector(), vector(), scratch<Dots>(1)};
    const unsigned grid = blocks_for(n);
    const Work iterate = as_graph([&](cudaStream_t stream) {
        HYC_MUST(cudaMemsetAsync(v.dots, 0, sizeof(Dots), stream));
        begin<<<grid, THREADS, 0, stream>>>(v);
        for (int step = 0; step < STEPS; step++) {
            multiply<<<blocks_for(32 * n), THREADS, 0, stream>>>(v, step, starts, columns, values);
            advance<<<grid, THREADS, 0, stream>>>(v, step);
            turn<<<grid, THREADS, 0, stream>>>(v, step);
        }
        measure<<<grid, THREADS, 0, stream>>>(v);
        normalise<<<grid, THREADS, 0, stream>>>(v, shift, zeta);
    });
    return {{"warp a row", [=] {
                 guess<<<grid, THREADS>>>(v);
                 for (int k = 0; k < iterations; k++)
                     iterate();
             }}};
}

} // namespace programs::nas_cg
