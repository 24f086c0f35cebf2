#include "generator/analysis/costs.h"

#include "generator/analysis/analysis.h"
#include "generator/analysis/helpers.h"

#include <ctype.h>

#define CHEAP_CALLS                                                                                \
    "if for while switch sizeof return else abs fabs fabsf min max fmin fmax fminf fmaxf fma "     \
    "fmaf sqrt sqrtf floor floorf hyc_abs hyc_min hyc_max hyc_sqrt hyc_rsqrt hyc_fold hyc_append " \
    "HYC_ASSERT"

/* Each takes at most some tens of nanoseconds. */
#define MATHS_CALLS                                                                                \
    "exp expf exp2 exp2f expm1 expm1f log logf log2 log2f log10 log10f log1p log1pf pow powf "     \
    "sin sinf cos cosf tan tanf asin asinf acos acosf atan atanf atan2 atan2f sinh sinhf cosh "    \
    "coshf tanh tanhf erf erff erfc erfcf cbrt cbrtf hypot hypotf ceil ceilf round roundf "        \
    "trunc truncf copysign copysignf isnan isinf isfinite"

#define ATOMIC_CALLS                                                                               \
    "hyc_atomic_add hyc_atomic_min hyc_atomic_max hyc_atomic_or hyc_atomic_and "                   \
    "hyc_atomic_exchange hyc_atomic_cas"

bool is_maths_call(c_token token) {
    return c_token_in(token, MATHS_CALLS);
}

bool is_known_word(c_token token) {
    return c_token_in(token, CHEAP_CALLS " " MATHS_CALLS);
}

static bool is_named_by_spec(const model *m, c_token token) {
    for (int k = 0; k < m->algorithm.buffer_count; k++)
        if (c_token_is(token, m->algorithm.buffers[k].name))
            return true;
    for (int k = 0; k < m->named_size_count; k++)
        if (c_token_is(token, m->named_sizes[k].name))
            return true;
    return false;
}

static bool is_call(const model *m, const code *body, int place) {
    const c_token token = body->tokens[place];
    if (token.kind != C_IDENTIFIER)
        return false;
    if (code_has(body, place + 1, "("))
        return !code_has(body, place, CHEAP_CALLS);
    return m->include_count > 0 && isupper((unsigned char)token.text[0]) &&
           !code_has(body, place - 1, ". ->") && !is_named_by_spec(m, token);
}

bool makes_calls(const model *m, int routine) {
    arena scratch = {};
    const code body = split_text(&scratch, m->routines[routine].body.text);
    bool calls = false;
    for (int place = 0; place < body.count; place++)
        calls |= is_call(m, &body, place);
    hyc_arena_free(&scratch);
    return calls;
}

/* Adds up a body, and the helpers that it calls. */
typedef struct weighing {
    const model *m;
    const helpers *known;
    int budget; /* tokens of helpers; it also ends a recursion */
    int operations;
    unsigned flags;
} weighing;

static void weigh(weighing *w, const code *text, int first, int end);

/* False unless the headers show all that the name stands for. */
static bool weigh_helper(weighing *w, c_token name) {
    const helper *found = find_helper(w->known, name);
    if (!found || found->is_opaque || (w->budget -= 1 + found->end - found->first) < 0)
        return false;
    weigh(w, found->header, found->first, found->end);
    return true;
}

static void weigh(weighing *w, const code *text, int first, int end) {
    for (int place = first; place < end && !(w->flags & HYC_MAY_LOOP); place++) {
        const bool calls = is_call(w->m, text, place);
        w->operations += code_has(text, place, "+ - * / += -= *= /= ^ >> << ?");
        if (calls && code_has(text, place, MATHS_CALLS " " ATOMIC_CALLS))
            w->flags |= HYC_COSTLY;
        else if (calls ? !weigh_helper(w, text->tokens[place])
                       : code_has(text, place, "for while do goto"))
            w->flags |= HYC_COSTLY | HYC_MAY_LOOP;
    }
}

static unsigned flags_of(const model *m, const helpers *known, int routine) {
    enum { MANY_OPERATIONS = 24, BUDGET = 4096 };
    arena scratch = {};
    const code body = split_text(&scratch, m->routines[routine].body.text);
    weighing w = {m, known, .budget = BUDGET};
    weigh(&w, &body, 0, body.count);
    hyc_arena_free(&scratch);
    return w.flags | (w.operations >= MANY_OPERATIONS ? HYC_COSTLY : 0);
}

void mark_costly_bodies(analysis *a) {
    for (int r = 0; r < a->spec->routine_count; r++)
        if (a->routines[r].flags & (HYC_CPU_BODY | HYC_GPU_BODY))
            a->routines[r].flags |= flags_of(a->model, a->helpers, r);
    for (int k = 0; k < a->binding_count; k++)
        a->variants[k].flags = a->variants[k].original->flags;
}
