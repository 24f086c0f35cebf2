/* Hashes what a spec means. Comments, spacing, defaults and the policy play no part. */
#include "generator/analysis/analysis.h"

#include <string.h>

static void add_numbers(uint64_t *hash, const int *numbers, size_t count) {
    *hash = extend_hash(*hash, numbers, count * sizeof *numbers);
}

#define ADD(hash, ...) add_numbers(hash, (int[]){__VA_ARGS__}, COUNT_OF(((int[]){__VA_ARGS__})))

static void add_code(uint64_t *hash, const char *text) {
    c_lexer lexer = {text, text ? text + strlen(text) : nullptr};
    for (c_token token; (token = c_next_token(&lexer)).kind != C_END;)
        *hash = extend_hash(extend_hash(*hash, token.text, token.length), " ", 1);
    *hash = extend_hash(*hash, "", 1);
}

/* What a spec does not use adds nothing, so that its tuning files outlast new features. */
static void add_options(uint64_t *hash, const hyc_routine *routine, const model_routine *details) {
    for (int k = 0; details->nest && k < details->index_count; k++)
        add_code(hash, details->ranges[k].text);
    for (int k = 0; k < routine->access_count; k++)
        if (routine->accesses[k].keep || details->accesses[k].edge != HYC_EDGE_FAIL)
            ADD(hash, k, routine->accesses[k].keep, details->accesses[k].edge);
    for (int k = 0; k < routine->access_count; k++)
        if (details->accesses[k].has_halo)
            ADD(hash, -1, k, details->accesses[k].halo);
    for (int k = 0; k < routine->access_count; k++)
        if (details->accesses[k].arg_of)
            ADD(hash, -2, k, details->accesses[k].arg_of);
    for (int k = 0; k < routine->access_count; k++)
        if (routine->accesses[k].scans)
            ADD(hash, -3, k);
    for (int k = 0; k < routine->access_count; k++)
        if (routine->accesses[k].appends)
            ADD(hash, -3, k);
}

/* A rule's number in the hash, which must not change when hyc_size_rule gains a member. */
static int rule_code(hyc_size_rule rule) {
    enum { FIRST_OPERATION = 3 };
    return rule == HYC_SIZE_ROUND ? -1
           : rule < HYC_SIZE_ADD  ? (int)rule
                                  : FIRST_OPERATION + (int)(rule - HYC_SIZE_ADD);
}

static void add_routine(uint64_t *hash, const hyc_routine *routine, const model_routine *details) {
    add_code(hash, routine->name);
    ADD(hash, (int)routine->flags, routine->rank, routine->access_count);
    add_numbers(hash, routine->bounds, routine->rank);
    for (int k = 0; k < routine->rank; k++)
        add_code(hash, details->indices[k]);
    for (int k = 0; k < routine->access_count; k++)
        ADD(hash, routine->accesses[k].buffer, routine->accesses[k].mode,
            routine->accesses[k].view);
    add_code(hash, details->body.text);
    add_options(hash, routine, details);
}

void take_fingerprint(analysis *a) {
    uint64_t hash = EMPTY_HASH;
    add_code(&hash, a->model->prefix);
    for (int i = 0; i < a->parameter_count; i++)
        add_code(&hash, a->parameters[i].declaration);
    for (int i = 0; i < a->model->import_count; i++)
        hash = extend_hash(hash, &a->model->imports[i]->alone->algorithm.fingerprint, sizeof hash);
    for (int i = 0; i < a->size_count; i++) {
        add_code(&hash, a->sizes[i].rule < HYC_SIZE_ADD ? a->sizes[i].text : nullptr);
        ADD(&hash, rule_code(a->sizes[i].rule), a->sizes[i].left, a->sizes[i].right);
    }
    for (int i = 0; i < a->model->named_size_count; i++) {
        add_code(&hash, a->model->named_sizes[i].name);
        ADD(&hash, a->model->named_sizes[i].number);
    }
    for (int i = 0; i < a->spec->buffer_count; i++) {
        add_code(&hash, a->buffers[i].name);
        add_code(&hash, a->buffer_details[i].type_name);
        ADD(&hash, a->buffers[i].role, a->buffers[i].rank);
        add_numbers(&hash, a->buffers[i].extents, a->buffers[i].rank);
    }
    for (int i = 0; i < a->spec->routine_count; i++)
        add_routine(&hash, &a->routines[i], &a->routine_details[i]);
    for (int i = 0; i < a->step_count; i++) {
        const hyc_step *step = &a->steps[i];
        ADD(&hash, step->kind, step->target, step->other, step->negate);
        if (step->on_size || step->names_round)
            ADD(&hash, -1, step->round);
        if (step->one_way)
            ADD(&hash, -2);
        const hyc_routine *variant = step->variant ? routine_run_by(a, step) : nullptr;
        for (int k = 0; variant && k < variant->access_count; k++)
            ADD(&hash, variant->accesses[k].buffer);
    }
    a->model->algorithm.fingerprint = hash;
}
