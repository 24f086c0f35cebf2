/* transform of radio.hycuda on the CPU: Cooley and Tukey's FFT. */
#include "radio_routines.h"

#include <complex.h>
#include <math.h>

/* Transforms n samples that lie `step` apart. */
static void transform(double complex *out, const float *in, int64_t n, int64_t step) {
    if (n == 1) {
        *out = *in;
        return;
    }
    transform(out, in, n / 2, 2 * step);
    transform(out + n / 2, in + step, n / 2, 2 * step);
    const double complex turn = cexp(-2 * acos(-1) * I / (double)n);
    double complex twiddle = 1;
    for (int64_t k = 0; k < n / 2; k++, twiddle *= turn) {
        const double complex odd = twiddle * out[k + n / 2];
        out[k + n / 2] = out[k] - odd;
        out[k] += odd;
    }
}

hyc_status radio_transform_cpu(const radio_transform_Args *a, hyc_call *call) {
    if (a->n == 0 || (a->n & (a->n - 1)) != 0)
        return hyc_fail(call, "%lld samples are no power of two", (long long)a->n);
    double complex *all = hyc_scratch(call, a->n * sizeof *all);
    if (!all)
        return HYC_ERROR_MEMORY;
    transform(all, a->filtered, a->n, 1);
    for (int64_t k = 0; k < a->bins; k++) {
        a->spectrum[2 * k] = (float)creal(all[k]);
        a->spectrum[2 * k + 1] = (float)cimag(all[k]);
    }
    return HYC_OK;
}
