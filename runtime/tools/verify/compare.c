#include "tools/verify/compare.h"

#include <complex.h>
#include <float.h>

enum {
    NEIGHBOURS = 16, /* on each side */
    NOISE_MARGIN = 8,
    FEW_TERMS = 10000, /* a longer sum may drift further */
};

/* Doubles are often sums of what was worked out in float. */
double hyc_default_tolerance(hyc_type type, double terms) {
    const double for_float = 1e-4 * sqrt(fmax(terms / FEW_TERMS, 1));
    return type.kind == HYC_HALF                        ? fmax(0x1p-9, for_float) /* 2 ulp */
           : type.kind == HYC_BFLOAT16                  ? fmax(0x1p-6, for_float)
           : hyc_part_type(type).bytes == sizeof(float) ? for_float
                                                        : 1e-6;
}

/* Smaller differences come from underflow. */
static double least_difference(hyc_type type) {
    return type.kind == HYC_HALF                         ? 0x1p-23
           : hyc_part_type(type).bytes == sizeof(double) ? DBL_MIN
                                                         : FLT_MIN;
}

static double complex number_at(hyc_type type, const char *data, size_t k) {
    hyc_number n = hyc_load(type, data + k * type.bytes);
    return !HYC_IS_INTEGER(type.kind) ? __builtin_complex(n.real, n.imaginary)
           : type.kind == HYC_SIGNED  ? (double)(int64_t)n.bits
                                      : (double)n.bits;
}

/* An element that cancels to almost nothing has the rounding error of those around it. Half of them
 * must be that large, so that one huge value hides nothing. */
static bool is_small_here(const hyc_comparison *c, const char *data, size_t k, double distance) {
    size_t first = k > NEIGHBOURS ? k - NEIGHBOURS : 0;
    size_t end = c->count - k > NEIGHBOURS ? k + NEIGHBOURS + 1 : c->count, large = 0;
    for (size_t j = first; j < end; j++) {
        double size = cabs(number_at(c->buffer->type, data, j));
        large += isfinite(size) && distance <= c->tolerance * size;
    }
    return 2 * large > end - first;
}

static bool are_alike(double a, double b) {
    return a == b || (isnan(a) && isnan(b));
}

static bool numbers_agree(const hyc_comparison *c, const char *expected, const char *actual,
                          size_t k) {
    hyc_type type = c->buffer->type;
    double complex a = number_at(type, expected, k), b = number_at(type, actual, k);
    double distance = cabs(a - b);
    if (!isfinite(distance))
        return are_alike(creal(a), creal(b)) && are_alike(cimag(a), cimag(b));
    if (c->noise && c->noise[k] > 0 && distance <= NOISE_MARGIN * c->noise[k])
        return true;
    return !HYC_IS_INTEGER(type.kind) &&
           (distance <= c->tolerance * fmax(cabs(a), cabs(b)) ||
            distance < least_difference(type) || is_small_here(c, expected, k, distance));
}

static bool objects_agree(const hyc_comparison *c, const char *expected, const char *actual) {
    if (c->options->compare)
        return c->options->compare(c->buffer->name, expected, actual, c->options->user);
    for (size_t k = 0; k < c->buffer->type.bytes; k++)
        if (expected[k] != actual[k] && !c->padding[k])
            return false;
    return true;
}

size_t hyc_first_difference(const hyc_comparison *c, const char *expected, const char *actual,
                            size_t from) {
    enum { STRETCH = 256 };
    size_t bytes = c->buffer->type.bytes;
    bool opaque = c->buffer->type.kind == HYC_OPAQUE, asks = opaque && c->options->compare;
    for (size_t first = from; first < c->count; first += STRETCH) {
        size_t end = c->count - first > STRETCH ? first + STRETCH : c->count;
        if (!asks &&
            memcmp(expected + first * bytes, actual + first * bytes, (end - first) * bytes) == 0)
            continue;
        for (size_t k = first; k < end; k++) {
            const char *a = expected + k * bytes, *b = actual + k * bytes;
            if (opaque ? !objects_agree(c, a, b)
                       : memcmp(a, b, bytes) != 0 && !numbers_agree(c, expected, actual, k))
                return k;
        }
    }
    return c->count;
}

/* An array of whole numbers is taken to be exact: they may be counts or indices. */
void hyc_add_noise(const hyc_comparison *c, double *noise, const char *a, const char *b) {
    for (size_t k = 0; k < c->count; k++) {
        double distance = cabs(number_at(c->buffer->type, a, k) - number_at(c->buffer->type, b, k));
        if (isfinite(distance) && distance > noise[k])
            noise[k] = distance;
    }
}
