/* The subscripts of a body: finding and reading them, and deciding from them how it reaches each of
 * its buffers. */
#ifndef GENERATOR_ANALYSIS_SUBSCRIPTS_H
#define GENERATOR_ANALYSIS_SUBSCRIPTS_H

#include "generator/analysis/reading.h"

/* What the first subscripts of one buffer say of its rows. */
typedef struct row_reading {
    hyc_window window;
    bool unknown;
    bool leaves, may_be_empty; /* some subscript may be out of range; the extent may be 0 */
} row_reading;

typedef struct body_uses {
    analysis *a;
    int routine;
    const code *code;
    counter_list counters;
    model_use *uses;
    int count;
    int bare[HYC_MAX_ACCESSES];        /* one more than the first place of its name alone */
    bool sees_round[HYC_MAX_ACCESSES]; /* in a subscript */
    row_reading rows[HYC_MAX_ACCESSES];
} body_uses;

/* subscripts.c. Notes a use of the buffer whose name is at `place`, with the locals that are in
 * scope there, and says whether it has all its subscripts. */
bool read_use(body_uses *found, int place, int access);

/* Makes it a USE_FOLD, or reports that its statement cannot be one. The second use in
 * `m[k] = min(m[k], v)` gets the access NOT_FOUND. */
void read_fold(body_uses *found, model_use *use);

/* Warns if the first use of a reduction's variable, which is at the identity there, reads as if it
 * carried on another operation from index to index. */
void warn_of_other_operation(const body_uses *found, const model_use *use);

span use_span(const body_uses *found, const model_use *use);

/* moduli.c. Notes a model_wrap if the name at `place`, with the locals that are in scope there, is
 * the modulus of one. */
void read_modulus(const body_uses *found, int place);

/* footprints.c, after the last use. It completes the routine's model. */
void settle_accesses(body_uses *found);
bool appends(const body_uses *found);

/* Whether each use of a reduction into an array is a term. */
bool has_only_terms(const body_uses *found, int access);

/* args.c. Whether the body's uses of an `arg` and of its reduction are terms that match. */
bool check_arg(const body_uses *found, int where);

/* nests.c: the parts of that for a nest. Rooms come first, as they decide which ranges are plain.
 */
bool transposes(const body_uses *found);
void require_rooms(body_uses *found, int access);
void form_nest(body_uses *found);

/* windows.c. The first notes a first subscript, and the second comes once the views are settled. */
void note_rows(body_uses *found, int access, form least, form most, const model_subscript *facts);
void settle_windows(body_uses *found);

/* Whether `test` holds of each use of an access. */
typedef bool use_test(const model_use *use, int rank, int index_count);
bool all_uses(const body_uses *found, int access, use_test *test);

#endif
