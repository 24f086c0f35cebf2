#include "tools/verify/decoys.h"

/* In a type of the user's, these bytes make a member of any arithmetic type high or negative. */
enum { HIGH_BYTE = 0x7F, LOW_BYTE = 0xFE };

static void make_decoy(char *element, const char *edge, hyc_type type, hyc_decoy decoy) {
    const bool integer = HYC_IS_INTEGER(type.kind);
    if (decoy == HYC_DECOY_HIGH || decoy == HYC_DECOY_LOW) {
        const bool high = decoy == HYC_DECOY_HIGH;
        if (type.kind == HYC_OPAQUE)
            memset(element, high ? HIGH_BYTE : LOW_BYTE, type.bytes);
        else
            hyc_store(type, element, hyc_identity_of(type, high ? HYC_MIN : HYC_MAX));
    } else if (decoy == HYC_DECOY_OTHER && !integer) {
        memset(element, 0xFF, type.bytes);
    } else if (decoy == HYC_DECOY_ZERO || !edge) {
        memset(element, 0, type.bytes);
    } else if (decoy == HYC_DECOY_OTHER) {
        hyc_store(type, element, (hyc_number){.bits = hyc_load(type, edge).bits + 1});
    } else {
        memcpy(element, edge, type.bytes);
    }
}

void hyc_lay_decoys(const hyc_guarded *copy, bool after, hyc_type type, hyc_decoy decoy) {
    const size_t room = after ? copy->after - copy->end : copy->start - copy->before;
    const size_t bytes = room - room % type.bytes;
    if (bytes == 0) { /* the guard is shorter than an element */
        const char fills[HYC_DECOYS] = {1, (char)0xFF, 0, HIGH_BYTE, (char)LOW_BYTE};
        memset(after ? copy->end : copy->before, fills[decoy], room);
        return;
    }
    char *first = after ? copy->end : copy->start - bytes;
    const char *edge = copy->start == copy->end ? nullptr
                       : after                  ? copy->end - type.bytes
                                                : copy->start;
    make_decoy(first, edge, type, decoy);
    for (size_t filled = type.bytes; filled < bytes; filled *= 2)
        memcpy(first + filled, first, filled < bytes - filled ? filled : bytes - filled);
}
