/* Any bytes are either refused with an error, or lowered to tables that the runtime can trust. */
#include "base/rules.h"
#include "generator/model.h"
#include "parser/c_tokens.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

static bool within(int index, int count) {
    return index >= 0 && index < count;
}

static void check_declarations(const hyc_algorithm *a) {
    for (int i = 0; i < a->size_count; i++)
        assert(a->sizes[i].rule < HYC_SIZE_ADD ||
               (within(a->sizes[i].left, i) && within(a->sizes[i].right, i)));
    for (int i = 0; i < a->buffer_count; i++) {
        const hyc_buffer *buffer = &a->buffers[i];
        assert(within(buffer->rank - 1, HYC_MAX_RANK));
        for (int k = 0; k < buffer->rank; k++)
            assert(within(buffer->extents[k], a->size_count));
    }
    for (int i = 0; i < hyc_form_count(a); i++) {
        const hyc_routine *routine = hyc_form(a, i);
        assert(a->policy[hyc_routine_number(a, routine)] != HYC_DEFAULT);
        for (int k = 0; k < routine->replacement_count; k++)
            assert(within(routine->replacements[k].size, a->size_count) &&
                   within(routine->replacements[k].by, a->size_count));
        for (int k = 0; k < routine->rank; k++)
            assert(within(routine->bounds[k], a->size_count));
        for (int k = 0; k < routine->access_count; k++)
            assert(within(routine->accesses[k].buffer, a->buffer_count));
    }
}

static void check_run(const hyc_algorithm *a, const hyc_step *step) {
    assert(within(step->target, a->routine_count));
    const hyc_routine *routine = hyc_routine_of(a, step);
    assert(!step->chain == !(routine->flags & (HYC_CPU_BODY | HYC_GPU_BODY)));
    for (const hyc_step *earlier = step - step->member; earlier < step; earlier++) {
        assert(earlier->chain == step->chain);
        assert(hyc_obstacle(hyc_routine_of(a, earlier), routine) == HYC_NO_OBSTACLE);
        assert(hyc_have_same_sizes(hyc_routine_of(a, earlier), routine));
    }
    for (int k = 0; step->chain && k < routine->access_count; k++)
        assert(step->chain->operands[hyc_operand_of(step->chain, routine, k)].buffer ==
               routine->accesses[k].buffer);
}

static void check_order(const hyc_algorithm *a) {
    int depth = 0;
    for (const hyc_step *step = a->steps; step < a->steps + a->step_count; step++) {
        depth += (step->kind == HYC_REPEAT || step->kind == HYC_IF) - (step->kind == HYC_END);
        assert(depth >= 0);
        if (step->kind == HYC_RUN)
            check_run(a, step);
        else if (step->kind == HYC_REPEAT || step->on_size)
            assert(within(step->target, a->size_count));
        else if (step->kind != HYC_ELSE && step->kind != HYC_END)
            assert(within(step->target, a->buffer_count) && within(step->other, a->buffer_count));
    }
    assert(depth == 0);
}

/* Form feeds part the input into the spec, and the files "a", "b" and "c" that it can import. */
static const model *load_files(arena *memory, const char *text, size_t length, FILE *messages) {
    spec_text files[] = {{.path = "spec"}, {.path = "a"}, {.path = "b"}, {.path = "c"}};
    int count = 0;
    for (size_t start = 0; start <= length && count < (int)COUNT_OF(files); count++) {
        const char *end = memchr(text + start, '\f', length - start);
        files[count].text = text + start;
        files[count].length = end ? (size_t)(end - text) - start : length - start;
        start += files[count].length + 1;
    }
    return model_from_texts(memory, files, count, messages);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    char *messages;
    size_t message_bytes;
    FILE *stream = open_memstream(&messages, &message_bytes);
    arena memory = {};
    const model *model = load_files(&memory, (const char *)bytes, length, stream);
    fclose(stream);
    assert(message_bytes < 256 * 1024);
    if (model) {
        check_declarations(&model->algorithm);
        check_order(&model->algorithm);
    } else {
        assert(strstr(messages, ": error: "));
    }
    hyc_arena_free(&memory);
    free(messages);
    return 0;
}

/* A token from anywhere in the text, of the same kind as `like` unless that is C_END. */
static c_token pick_token(const char *text, size_t length, c_token_kind like, unsigned *seed) {
    c_token picked = {C_END, text, 0};
    c_lexer lexer = {text, text + length};
    int seen = 0;
    for (c_token token; (token = c_next_token(&lexer)).kind != C_END;)
        if ((like == C_END || token.kind == like) && rand_r(seed) % ++seen == 0)
            picked = token;
    return picked;
}

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t length, size_t capacity);

/* Changed bytes seldom get past the grammar, so half the time one token replaces another. */
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t length, size_t capacity, unsigned seed) {
    char *text = (char *)bytes, copy[64];
    c_token old = pick_token(text, length, C_END, &seed);
    c_token new = pick_token(text, length, old.kind, &seed);
    size_t start = old.text - text, changed = length - old.length + new.length;
    if (rand_r(&seed) % 2 || new.length > sizeof copy || changed > capacity)
        return LLVMFuzzerMutate(bytes, length, capacity);
    memcpy(copy, new.text, new.length);
    memmove(text + start + new.length, old.text + old.length, length - start - old.length);
    memcpy(text + start, copy, new.length);
    return changed;
}
