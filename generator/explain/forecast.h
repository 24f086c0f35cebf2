/* The plans of a call that is never made, and what the text and the graph both say of them. */
#ifndef GENERATOR_FORECAST_H
#define GENERATOR_FORECAST_H

#include "generator/explain/explain.h"
#include "plan/loops.h"

typedef struct forecast {
    arena *arena;
    const model *model;
    hyc_algorithm stated; /* the model's, with every size a constant */
    hyc_plan_inputs stated_inputs;
    hyc_algorithm algorithm; /* that the plans are for: the same, but for sweeps */
    hyc_flow flow;
    hyc_device *policy; /* by routine */
    hyc_plan_cache cache;
    const hyc_plan **plans; /* by block: the first that a call can meet, or null */
    const char **assumptions;
    int assumption_count;
} forecast;

/* On failure the message is hyc_last_error(). The cache is the caller's to free either way.
 */
hyc_status make_forecast(forecast *f, const explain_request *request);

/* How the GPU runs the loop that a block opens, once its plans repeat; null if the host does. */
const hyc_loop_plan *loop_on_gpu(const forecast *f, int opener);

/* Whether that loop has only tasks. The back end then runs its graph as the resident kernel. */
bool is_resident(const forecast *f, int opener);

/* The step that a crossing is for: a run, a test, or step_count for the return.
 * `buffer` gets the name that swaps have given the contents by then. */
int reader_of(const forecast *f, const hyc_plan *plan, const hyc_crossing *crossing, int *buffer);

/* The last step that `op`, a run or a stage of work, covers. */
int last_step_of(const hyc_op *op);

/* "%repeat (n)", "%swap (a, b)", "scale + add" for steps up to `last`. */
const char *steps_text(const forecast *f, int first, int last);

/* sweeps.c. The first gives null unless the step is a pass of a sweep: ", as a sweep of 8 rounds".
 * The second says why a stencil's step or loop is in no sweep, or in no longer one; or gives null.
 */
const char *describe_pass(const forecast *f, int step);
const char *explain_no_sweep(const forecast *f, int step);

void print_text(const forecast *f, FILE *out);
void print_footprints(const forecast *f, FILE *out);
void print_dot(const forecast *f, FILE *out);

#endif
