/* Keys that stand for several numbers. */
#ifndef HYC_HASH_H
#define HYC_HASH_H

#include <stdint.h>

static inline uint64_t hyc_mix(uint64_t key, uint64_t value) {
    key = (key ^ value) * 0x9e3779b97f4a7c15;
    return key ^ key >> 32;
}

#endif
