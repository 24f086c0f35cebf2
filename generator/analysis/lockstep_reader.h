/* What lockstep.c, callees.c and macros.c share: a reader of the tokens of a body, or of a helper.
 */
#ifndef GENERATOR_ANALYSIS_LOCKSTEP_READER_H
#define GENERATOR_ANALYSIS_LOCKSTEP_READER_H

#include "generator/analysis/helpers.h"
#include "generator/lockstep_model.h"

enum { LONGEST_BODY = 2048 }; /* tokens */

#define COUNTER_TYPES "int long unsigned int32_t int64_t uint32_t uint64_t size_t"
#define TYPES                                                                                      \
    COUNTER_TYPES                                                                                  \
    " const bool char short signed float double int8_t int16_t uint8_t uint16_t hyc_rng"
#define DRAWS                                                                                      \
    "hyc_rng_bits hyc_rng_uniform hyc_rng_uniform_double hyc_rng_normal hyc_rng_normal_double"
#define EFFECTS "return hyc_fold HYC_ASSERT"

typedef struct reader {
    analysis *a;
    const hyc_routine *table;
    const model_routine *source;
    const code *body;
    const bool *declares;
    const helpers *known;
    bool in_helper; /* it then sees none of the spec's names */
    model_lockstep loop;
    model_local *locals;
    model_deferral *deferrals;
} reader;

static inline bool has(const reader *r, int place, const char *words) {
    return code_has(r->body, place, words);
}

static inline bool has_any(const reader *r, int first, int end, const char *words) {
    while (first < end && !has(r, first, words))
        first++;
    return first < end;
}

const char *text_of(const reader *r, int first, int end);

/* An identifier that is not a member's. */
bool is_name(const reader *r, int place);

/* The place of the latest declaration of this name, up to here; or -1. */
int declaration_of(const reader *r, int place);

/* Whether it may be a helper or a macro, and so do anything. */
bool is_opaque(const reader *r, int place);

/* The first of these words from here on, outside brackets; or the end. */
int next_of(const reader *r, int place, const char *words);

/* Whether the name is one that a header defines as a number. */
bool is_constant(const reader *r, int place);

/* Whether compilers unroll a loop with this bound. One from a header is taken to be small. */
bool is_small_constant(const reader *r, int bound);

/* Gives the next statement's first token, or 0 if this one might declare a local unseen. */
int pass_statement(reader *r, int place);

/* Reads the locals up to the first long loop, and its heading. False if there is none. */
bool read_long_loop(reader *r);

/* Whether a subscript in the tokens [first, end) keeps its check away from the edges. */
bool has_checks(const reader *r, int first, int end);

bool may_vectorise(reader *r);

/* Each phase starts the body's function afresh, and only its variables are carried over. */
bool can_resume(const reader *r);

/* callees.c. Whether some statement calls a helper whose loop can run in lockstep. */
bool read_loop_in_helper(reader *r);

/* macros.c. The same for a statement that is a macro. The reader then has the expanded body. */
bool read_loop_in_macro(reader *r);

#endif
