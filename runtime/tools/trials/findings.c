#include "tools/trials/findings.h"

#include <inttypes.h>
#include <stdarg.h>

/* Appends " [row][column]" and so on, for an element within a buffer of several extents. */
static void add_indices(const hyc_finding *f) {
    const hyc_buffer *buffer = &f->algorithm->buffers[f->buffer];
    int64_t elements = (int64_t)(f->arguments->bytes[f->buffer] / buffer->type.bytes);
    if (buffer->rank < 2 || f->element < 0 || f->element >= elements)
        return;
    for (int k = 0; k < buffer->rank; k++) {
        int64_t extent = f->arguments->sizes[buffer->extents[k]];
        elements /= extent;
        hyc_append_error("%s[%" PRId64 "]", k ? "" : " ", f->element / elements % extent);
    }
}

hyc_status hyc_report_finding(const hyc_finding *f, const char *format, ...) {
    char what[HYC_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(what, sizeof what, format, arguments);
    va_end(arguments);
    hyc_set_error("%s%s%sbuffer '%s', element %" PRId64, f->routine ? "routine '" : "",
                  f->routine ? f->routine->name : "", f->routine ? "', " : "",
                  f->algorithm->buffers[f->buffer].name, f->element);
    add_indices(f);
    hyc_append_error(": %s", what);
    hyc_thread_error()->routine = f->routine ? hyc_routine_number(f->algorithm, f->routine) : -1;
    hyc_thread_error()->buffer = f->buffer;
    return HYC_ERROR_VERIFY;
}

hyc_value_text hyc_value_as_text(hyc_type type, const void *element) {
    enum { BYTES_SHOWN = 32 };
    hyc_value_text v;
    int digits = hyc_part_type(type).bytes == sizeof(double) ? 17 : 9;
    if (type.kind == HYC_COMPLEX) {
        hyc_number z = hyc_load(type, element);
        snprintf(v.text, sizeof v.text, "%.*g%+.*gi", digits, z.real, digits, z.imaginary);
    } else if (type.kind != HYC_OPAQUE && !HYC_IS_INTEGER(type.kind)) {
        snprintf(v.text, sizeof v.text, "%.*g", digits, hyc_load(type, element).real);
    } else if (type.kind != HYC_OPAQUE) {
        snprintf(v.text, sizeof v.text, type.kind == HYC_SIGNED ? "%" PRId64 : "%" PRIu64,
                 hyc_load(type, element).bits);
    } else {
        char *end = stpcpy(v.text, "bytes");
        for (size_t k = 0; k < type.bytes && k < BYTES_SHOWN; k++)
            end += sprintf(end, k % 4 ? "%02x" : " %02x", ((const unsigned char *)element)[k]);
        strcpy(end, type.bytes > BYTES_SHOWN ? " ..." : "");
    }
    return v;
}

hyc_status hyc_check_unwritten(hyc_finding f, hyc_side side, const char *before, const char *after,
                               hyc_region region) {
    hyc_type type = f.algorithm->buffers[f.buffer].type;
    if (region.bytes == 0 || memcmp(before, after, region.bytes) == 0)
        return HYC_OK;
    size_t k = 0;
    while (memcmp(before + k, after + k, type.bytes) == 0)
        k += type.bytes;
    f.element = (int64_t)((region.offset + k) / type.bytes);
    return hyc_report_finding(
        &f, "it is declared r, but is written on the %s: %s became %s; declare it rw",
        hyc_side_name(side), hyc_value_as_text(type, before + k).text,
        hyc_value_as_text(type, after + k).text);
}
