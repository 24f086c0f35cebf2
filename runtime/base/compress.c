/* Keeps the flagged items of a segment with AVX-512, a vector at a time. */
#include <hycuda/algorithm.h>

#ifdef __x86_64__
#include <immintrin.h>

enum { WORD = 4, WORDS_IN_VECTOR = 16 };

/* An item has `words` words, which each get its flag. */
[[gnu::target("avx512f,bmi2,popcnt")]] static inline int64_t
compress(char *to, const char *items, int words, const unsigned char *flags, int64_t length) {
    const char *const start = to;
    const int lanes = WORDS_IN_VECTOR / words;
    for (int64_t k = 0; k < length; k += lanes, items += sizeof(__m512i)) {
        const __m128i some =
            words == 1 ? _mm_loadu_si128((const void *)(flags + k)) : _mm_loadu_si64(flags + k);
        unsigned kept = _mm_movemask_epi8(_mm_slli_epi16(some, 7));
        if (length - k < lanes)
            kept = _bzhi_u32(kept, length - k);
        if (words == 2)
            kept = 3 * _pdep_u32(kept, 0x5555);
        const unsigned count = __builtin_popcount(kept);
        const __m512i loaded = _mm512_maskz_loadu_epi32(kept, items); /* none past the end */
        _mm512_mask_storeu_epi32(to, _bzhi_u32(~0U, count),
                                 _mm512_maskz_compress_epi32(kept, loaded));
        to += (size_t)count * WORD;
    }
    return (to - start) / WORD / words;
}

[[gnu::target("avx512f,bmi2,popcnt"), gnu::flatten]] static void
compress_into(hyc_sink *sink, const void *items, size_t bytes, const unsigned char *flags,
              int64_t length) {
    char *to = sink->items + sink->count * bytes;
    sink->count += bytes == WORD ? compress(to, items, 1, flags, length)
                                 : compress(to, items, 2, flags, length);
}

bool hyc_compress(hyc_sink *sink, const void *items, size_t bytes, const unsigned char *flags,
                  int64_t length) {
    if (sink->room - sink->count < length || !__builtin_cpu_supports("avx512f"))
        return false;
    compress_into(sink, items, bytes, flags, length);
    return true;
}
#else
bool hyc_compress(hyc_sink *, const void *, size_t, const unsigned char *, int64_t) {
    return false;
}
#endif
