/* One pass a step, into a second set of fields: a thread also works out its neighbours' ex and ey.
 */
namespace programs::fdtd {

struct Fields {
    double *ex, *ey, *hz;
};

static __global__ void step(int rows, int cols, const double *source, Fields from, Fields to) {
    const int x = thread_index(), y = blockIdx.y * blockDim.y + threadIdx.y, i = y * cols + x;
    if (x >= cols || y >= rows)
        return;
    const auto updated = [&](const double *e, int at, int back) {
        return __ldg(e + at) - 0.5 * (__ldg(from.hz + at) - __ldg(from.hz + at - back));
    };
    const double ex = updated(from.ex, i, x > 0), ey = y > 0 ? updated(from.ey, i, cols) : *source;
    double hz = from.hz[i];
    if (x < cols - 1 && y < rows - 1)
        hz -= 0.7 * (updated(from.ex, i + 1, 1) - ex + updated(from.ey, i + cols, cols) - ey);
    to.ex[i] = ex;
    to.ey[i] = ey;
    to.hz[i] = hz;
}

Peers cuda(int rows, int cols, int steps, const double *source, double *ex, double *ey,
           double *hz) {
    const auto field = [=] { return scratch<double>(rows * cols); };
    Fields from = {ex, ey, hz}, to = {field(), field(), field()};
    const dim3 block(64, 4), grid(blocks_for(cols, 64), blocks_for(rows, 4));
    return {{"fused", as_graph([&](cudaStream_t stream) {
                 for (int t = 0; t < steps; t++, std::swap(from, to))
                     step<<<grid, block, 0, stream>>>(rows, cols, source + t, from, to);
             })}};
}

} // namespace programs::fdtd
