/* A value that one block of a kernel posts for others. */
#ifndef HYCUDA_LOOPS_POST_CUH
#define HYCUDA_LOOPS_POST_CUH

#include <hycuda/loops/span.cuh>

namespace hyc::loops {

/* Each word has a round beside 32 bits of the value, so no fence is needed. Round 0 is blank. */
template <class T>
struct Post {
    static constexpr int word_count = (sizeof(T) + 3) / 4;
    volatile uint64_t words[word_count];

    __device__ __forceinline__ void write(T value, unsigned round) {
        unsigned bits[word_count] = {};
        memcpy(bits, &value, sizeof value);
        HYC_FOR_SPAN(k, word_count) {
            words[k] = uint64_t{round} << 32 | bits[k];
        }
    }

    /* False if that round's value is not all there yet. */
    __device__ __forceinline__ bool read(T &value, unsigned round) const {
        unsigned bits[word_count];
        bool is_there = true;
        HYC_FOR_SPAN(k, word_count) {
            const uint64_t word = words[k];
            is_there &= word >> 32 == round;
            bits[k] = static_cast<unsigned>(word);
        }
        memcpy(&value, bits, sizeof value);
        return is_there;
    }

    __device__ __forceinline__ T await(unsigned round) const {
        T value;
        while (!read(value, round))
            ;
        return value;
    }

    __device__ __forceinline__ void clear() {
        HYC_FOR_SPAN(k, word_count) {
            words[k] = 0;
        }
    }
};

} // namespace hyc::loops

#endif
