#include "tools/verify/compare.h"

#include <float.h>

enum {
    NEIGHBOURS = 16, /* on each side */
    NOISE_MARGIN = 8,
    FEW_TERMS = 10000, /* a longer sum may drift further */
};

/* Doubles are often sums of what was worked out in float. */
double hyc_default_tolerance(hyc_type type, double terms) {
    double tolerance = type.bytes == sizeof(float) ? 1e-4 : 1e-6;
    return type.bytes == sizeof(float) && terms > FEW_TERMS ? tolerance * sqrt(terms / FEW_TERMS)
                                                            : tolerance;
}

static double number_at(hyc_type type, const char *data, size_t k) {
    hyc_number n = hyc_load(type, data + k * type.bytes);
    return type.kind == HYC_FLOATING ? n.real
           : type.kind == HYC_SIGNED ? (double)(int64_t)n.bits
                                     : (double)n.bits;
}

/* An element that cancels to almost nothing has the rounding error of those around it. Half of them
 * must be that large, so that one huge value hides nothing. */
static bool is_small_here(const hyc_comparison *c, const char *data, size_t k, double distance) {
    size_t first = k > NEIGHBOURS ? k - NEIGHBOURS : 0;
    size_t end = c->count - k > NEIGHBOURS ? k + NEIGHBOURS + 1 : c->count, large = 0;
    for (size_t j = first; j < end; j++) {
        double size = fabs(number_at(c->buffer->type, data, j));
        large += isfinite(size) && distance <= c->tolerance * size;
    }
    return 2 * large > end - first;
}

static bool numbers_agree(const hyc_comparison *c, const char *expected, const char *actual,
                          size_t k) {
    hyc_type type = c->buffer->type;
    double a = number_at(type, expected, k), b = number_at(type, actual, k), distance = fabs(a - b);
    if (!isfinite(a) || !isfinite(b))
        return isnan(a) && isnan(b);
    if (c->noise && c->noise[k] > 0 && distance <= NOISE_MARGIN * c->noise[k])
        return true;
    return type.kind == HYC_FLOATING &&
           (distance <= c->tolerance * fmax(fabs(a), fabs(b)) ||
            distance < (type.bytes == sizeof(float) ? FLT_MIN : DBL_MIN) ||
            is_small_here(c, expected, k, distance));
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
        double distance = fabs(number_at(c->buffer->type, a, k) - number_at(c->buffer->type, b, k));
        if (isfinite(distance) && distance > noise[k])
            noise[k] = distance;
    }
}
