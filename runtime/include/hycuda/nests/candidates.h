/* `where (arg peak)` is a reduction of its own, whose terms are candidates: the body's term of
 * `peak`, what it left in `where`, and the point's place in row-major order. Candidates are in a
 * strict order, so they may be combined in any. Only the winner's label reaches memory. */
#ifndef HYCUDA_NESTS_CANDIDATES_H
#define HYCUDA_NESTS_CANDIDATES_H

#include <hycuda/body.h>

/* Compilers would warn of an integer's comparison with itself. */
HYC_MAYBE_UNUSED static inline HYC_CALLABLE bool hyc_is_nan(double x) {
    return x != x;
}

/* Of two values, where `op` is MIN or MAX. */
#define HYC_BEATS_MIN(a, b) ((a) < (b))
#define HYC_BEATS_MAX(a, b) ((a) > (b))
#define HYC_VALUE_BEATS(op, a, b) (HYC_BEATS_##op(a, b) | (hyc_is_nan(a) & !hyc_is_nan(b)))

/* Defines the structure `Name`, Name_none(), which loses to all others, and Name_beats(a, b). A
 * place has `depth` numbers. */
#define HYC_DEFINE_CANDIDATE(Name, op, Value, Label, depth)                                        \
    typedef struct Name {                                                                          \
        Value hyc_value;                                                                           \
        Label hyc_label;                                                                           \
        int64_t hyc_place[depth];                                                                  \
    } Name;                                                                                        \
    HYC_MAYBE_UNUSED static inline HYC_CALLABLE Name Name##_none(void) {                           \
        const Name hyc_none = {HYC_IDENTITY(op, Value), (Label) - 1, {INT64_MAX}};                 \
        return hyc_none;                                                                           \
    }                                                                                              \
    HYC_MAYBE_UNUSED static inline HYC_CALLABLE bool Name##_beats(Name hyc_a, Name hyc_b) {        \
        if (!HYC_ON_DEVICE &&                                                                      \
            __builtin_expect(HYC_BEATS_##op(hyc_b.hyc_value, hyc_a.hyc_value), 1))                 \
            return false; /* the usual case, in one branch */                                      \
        bool hyc_earlier = false;                                                                  \
        for (int hyc_k = (depth) - 1; hyc_k >= 0; hyc_k--)                                         \
            hyc_earlier = (hyc_a.hyc_place[hyc_k] < hyc_b.hyc_place[hyc_k]) |                      \
                          ((hyc_a.hyc_place[hyc_k] == hyc_b.hyc_place[hyc_k]) & hyc_earlier);      \
        return !HYC_VALUE_BEATS(op, hyc_b.hyc_value, hyc_a.hyc_value) &&                           \
               (HYC_VALUE_BEATS(op, hyc_a.hyc_value, hyc_b.hyc_value) | hyc_earlier);              \
    }

/* The CPU's lanes for candidates are separate arrays, so that they vectorise. A lane's points come
 * in order, so of its place it needs only how many steps the loop had taken. */
#define HYC_CANDIDATE_LANES(Value, Label, width)                                                   \
    struct {                                                                                       \
        Value hyc_values[width];                                                                   \
        Label hyc_labels[width];                                                                   \
        int hyc_steps[width];                                                                      \
    }

/* With a conditional, GCC would branch round the store where no lane changes, and mispredict. */
#define HYC_REPLACE_IF(condition, held, value)                                                     \
    do {                                                                                           \
        typedef __typeof__(__builtin_choose_expr(sizeof(held) > 4, (int64_t)0, 0)) hyc_word;       \
        union {                                                                                    \
            __typeof__(+(held)) number;                                                            \
            hyc_word bits;                                                                         \
        } hyc_old = {held}, hyc_new = {value};                                                     \
        if (sizeof hyc_old == sizeof(hyc_word))                                                    \
            hyc_old.bits = HYC_SELECT(hyc_word, condition, hyc_new.bits, hyc_old.bits);            \
        else if (condition)                                                                        \
            hyc_old = hyc_new;                                                                     \
        (held) = hyc_old.number;                                                                   \
    } while (0)

#define HYC_OFFER_TO_LANE(op, lanes, lane, step, term)                                             \
    do {                                                                                           \
        const int hyc_step = (int)(step);                                                          \
        const bool hyc_wins =                                                                      \
            (hyc_step == 0) | HYC_VALUE_BEATS(op, (term).hyc_value, (lanes).hyc_values[lane]);     \
        HYC_REPLACE_IF(hyc_wins, (lanes).hyc_values[lane], (term).hyc_value);                      \
        HYC_REPLACE_IF(hyc_wins, (lanes).hyc_labels[lane], (term).hyc_label);                      \
        HYC_REPLACE_IF(hyc_wins, (lanes).hyc_steps[lane], hyc_step);                               \
    } while (0)

#endif
