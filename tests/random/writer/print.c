#include "tests/random/writer/print.h"

#include "tests/random/writer/subscripted.h"
#include "tests/random/writer/texts.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

#define EXTENT_TEXT(name, expression) #expression,
const char *const extent_texts[] = {EXTENTS(EXTENT_TEXT)};

#define TYPE_TEXTS(tag, type, value) [TYPE_##tag] = {#tag, #type, #value},
const type_texts types[] = {MAKERS(TYPE_TEXTS)};

void print_substituted(const char *text, const char *letters, const char *const *texts) {
    for (const char *c = text; *c; c++) {
        const char *letter = strchr(letters, *c);
        bool alone = (c == text || !isalpha(c[-1])) && !isalpha(c[1]);
        if (letter && alone)
            fputs(texts[letter - letters], stdout);
        else
            putchar(*c);
    }
}

/* The product of a shape's extents from `first` on, as C. */
static void print_length(const shape *shape, int first) {
    printf("(int64_t)1");
    for (int k = first; k < shape->rank; k++)
        printf(" * (%s)", extent_texts[shape->extents[k]]);
}

/* Opens a block in which `length` is the number of elements that the buffer's name stands for. */
static void print_opening(const routine *routine, const use *use, const buffer *buffer) {
    printf("    { const int64_t length = ");
    print_length(shape_in_body(buffer), use->view == ROW ? routine->loop.rank : 0);
    printf("; ");
}

/* Bodies follow hash_reads and work_at in job.h. */
static void print_read(const routine *routine, const use *use, const buffer *buffer) {
    const char *tag = types[buffer->type].tag;
    int b = use->buffer;
    if (use->mode != READ && (use->mode != UPDATE || use->view == WHOLE))
        return;
    if (use->view == ELEMENT || use->view == SINGLE) {
        printf("    hash = mix(hash, bits_%s(b%d));\n", tag, b);
        return;
    }
    print_opening(routine, use, buffer);
    if (use->view == ROW)
        printf("for (int64_t j = 0; j < length; j++) hash = mix(hash, bits_%s(b%d[j])); }\n", tag,
               b);
    else
        printf("if (length > 0) {\n"
               "        hash = mix(hash, bits_%s(b%d[(k + 1) %% length]));\n"
               "        hash = mix(hash, bits_%s(b%d[place(hash, length)])); } }\n",
               tag, b, tag, b);
}

static void print_value(const use *use, const buffer *buffer, const char *extra) {
    printf("make_%s(%smix(mix(hash, %d), %s)", types[buffer->type].tag, buffer->odds ? "toss(" : "",
           use->buffer, extra);
    if (buffer->odds)
        printf(", %d, %" PRIu64 "u, %" PRIu64 "u)", buffer->odds, buffer->rare, buffer->usual);
    printf(")");
}

static void print_write(const routine *routine, const use *use, const buffer *buffer) {
    int b = use->buffer;
    if (use->mode == READ)
        return;
    if (use->appends) {
        printf("    if (place(hash, 100) < %d) hyc_append(b%d, ", routine->percent, b);
        print_value(use, buffer, "0");
        printf(");\n");
        return;
    }
    if (use->view == ELEMENT || use->view == SINGLE) {
        /* Adding shows that it starts at zero. */
        bool adds = (use->mode == WRITE || use->mode == SUM) && buffer->type < TYPE_pixel &&
                    b % 2 && !use->arg_of;
        printf("    b%d %s ", b, adds ? "+=" : "=");
        print_value(use, buffer, "0");
        printf(";\n");
        return;
    }
    print_opening(routine, use, buffer);
    if (use->mode >= SUM || use->scatters) {
        printf(use->scatters ? "if (length > 0) hyc_atomic_add(b%d + place(mix(hash, %d), length), "
                             : "if (length > 0) hyc_fold(b%d, place(mix(hash, %d), length), ",
               b, b);
        print_value(use, buffer, "0");
        printf("); }\n");
        return;
    }
    char old[32];
    snprintf(old, sizeof old, "bits_%s(b%d[j])", types[buffer->type].tag, b);
    printf(use->view == ROW ? "for (int64_t j = 0; j < length; j++) b%d[j] = "
                            : "for (int64_t j = count - 1 - k; j < length; j += count) b%d[j] = ",
           b);
    print_value(use, buffer, use->view == WHOLE && use->mode == UPDATE ? old : "j");
    printf("; }\n");
}

static void print_body(const spec *spec, int index) {
    const routine *routine = &spec->routines[index];
    const shape *loop = &routine->loop;
    printf("%s %%for (", routine->unordered ? " %unordered" : "");
    for (int k = 0; k < loop->rank; k++) {
        printf("%si%d < ", k ? ", " : "", k);
        if (loop->extents[k] == LIVE)
            printf("b%d", routine->count);
        else
            printf("%s", k > 0 && routine->ragged ? "i0 % 4" : extent_texts[loop->extents[k]]);
    }
    printf(") {\n");
    if (routine->count)
        printf("    const int64_t live = b%d;\n    (void)live;\n", routine->count);
    printf("    const int64_t count = ");
    print_length(loop, 0);
    printf(", k = 0");
    for (int k = 0; k < loop->rank; k++) {
        printf(" + i%d * ", k);
        print_length(loop, k + 1);
    }
    printf(";\n    uint64_t hash = mix(mix(params.salt + %d, k), count);\n", index);
    const use *end = routine->uses + routine->use_count;
    for (const use *use = routine->uses; use < end; use++)
        print_read(routine, use, &spec->buffers[use->buffer]);
    if (routine->skips)
        printf("    if (hash %% 4 == 0) return;\n");
    for (const use *use = routine->uses; use < end; use++)
        print_write(routine, use, &spec->buffers[use->buffer]);
    printf("}");
}

static bool needs_whole(const routine *routine, const use *use, const buffer *buffer) {
    return routine->form != SUBSCRIPTED && use->view == WHOLE && !use->appends &&
           (natural_view(routine, shape_in_body(buffer)) != WHOLE ||
            (routine->form == BODY && use->mode < SUM));
}

static void print_routine(const spec *spec, int index) {
    static const char *const modes[] = {"r", "w", "rw", "+", "min", "max"};
    const routine *routine = &spec->routines[index];
    printf("f%d :", index);
    for (int k = 0; k < routine->use_count; k++) {
        const use *use = &routine->uses[k];
        printf("%s b%d (", k ? "," : "", use->buffer);
        if (use->arg_of)
            printf("arg b%d", routine->uses[use->arg_of - 1].buffer);
        printf("%s%s%s",
               use->arg_of    ? ""
               : use->scans   ? "scan"
               : use->appends ? "append"
                              : modes[use->mode],
               needs_whole(routine, use, &spec->buffers[use->buffer]) ? ", whole" : "",
               use->keeps ? ", keep" : "");
        if (use->halo)
            printf(", halo %d", use->halo);
        print_words(&routine->patterns[k]);
        printf(")");
    }
    printf("%s%s", routine->cpu_only ? " %cpu" : "", routine->replay ? " %replay" : "");
    if (routine->form == SORT)
        printf(" %%sort");
    if (routine->form == OVER)
        printf(" %%over %s", extent_texts[routine->loop.extents[0]]);
    if (routine->form == BODY) {
        printf("%s%s", routine->cpu_stub ? " %stub cpu" : "",
               routine->gpu_stub ? " %stub gpu" : "");
        print_body(spec, index);
    }
    if (routine->form == SUBSCRIPTED)
        print_subscripted(spec, index);
    printf("\n");
}

static void print_steps(const spec *spec, int first, int end, int indent);

static void print_block(const spec *spec, int first, int end, int indent) {
    printf(" {\n");
    print_steps(spec, first, end, indent + 4);
    printf("%*s}", indent, "");
}

static void print_count(const step *loop) {
    if (loop->first.variable == ROUND)
        printf("t%d + ", loop->round - 1);
    if (loop->first.variable == ROUND || loop->first.offset)
        printf("%d <= ", loop->first.offset);
    if (loop->round)
        printf("t%d < ", loop->round);
    printf("%s", extent_texts[loop->target]);
}

static void print_test(const char *keyword, const step *test) {
    static const char *const on_sizes[] = {ORDER_TESTS(TEST_TEXT)};
    static const char *const on_rounds[] = {ROUND_TESTS(TEST_TEXT)};
    const char round[] = {'t', (char)('0' + test->round), 0};
    printf("%%%s (", keyword);
    if (test->on_expression)
        print_substituted((test->round ? on_rounds : on_sizes)[test->target], "t",
                          (const char *[]){round});
    else
        printf("%sb%d", test->negate ? "!" : "", test->target);
    printf(")");
}

/* Counts are not named, since their lists take them along. */
static void print_swap(const spec *spec, const step *swap) {
    const int lists = spec->buffers[swap->target].lists;
    printf("%%swap (");
    for (int k = lists > 0; k <= lists; k++)
        printf("b%d, b%d%s", swap->target + k, swap->other + k, k < lists ? ", " : ")");
}

static void print_steps(const spec *spec, int first, int end, int indent) {
    for (int s = first; s < end; s = spec->steps[s].end) {
        const step *step = &spec->steps[s];
        printf("%*s", indent, "");
        switch (step->kind) {
        case RUN:
            printf(s % 7 ? "f%d" : "$%d", step->target + (s % 7 == 0));
            break;
        case SWAP:
            print_swap(spec, step);
            break;
        case REPEAT:
            printf("%%repeat (");
            print_count(step);
            printf(")");
            print_block(spec, s + 1, step->end, indent);
            break;
        case BREAK:
            print_test("break", step);
            break;
        case IF:
            print_test("if", step);
            print_block(spec, s + 1, step->middle, indent);
            if (step->middle < step->end) {
                printf(" %%else");
                print_block(spec, step->middle, step->end, indent);
            }
            break;
        }
        printf(step->end < end ? ",\n" : "\n");
    }
}

void print_spec(const spec *spec) {
    static const char *const roles[] = {"", " (i)", " (o)", " (io)", " (s)"};
    printf("%%class-name: r%d\n"
           "%%include: <tests/random/arithmetic.h>\n"
           "%%constants: BINS, SPAN\n"
           "%%parameters: Params { %s }\n"
           "%%policy: gpu",
           spec->seed, EXPANDED_TEXT_OF(PARAMETERS));
    for (int r = 0; r < spec->routine_count; r++)
        if (!spec->routines[r].spec_says_gpu && !spec->routines[r].cpu_only)
            printf(", f%d = cpu", r);
    printf("\n\n%%%%\nmid = %s\n", EXPANDED_TEXT_OF(MID_EXPRESSION));
    for (int b = 0; b < spec->buffer_count; b++) {
        const buffer *buffer = &spec->buffers[b];
        printf("b%d%s : %s", b, roles[buffer->role], types[buffer->type].name);
        if (buffer->count)
            printf(", b%d <= %s", buffer->count, extent_texts[ROOM]);
        for (int k = buffer->count != 0; k < buffer->shape.rank; k++)
            printf(", %s", extent_texts[buffer->shape.extents[k]]);
        printf("\n");
    }
    printf("\n%%%%\n");
    for (int r = 0; r < spec->routine_count; r++)
        print_routine(spec, r);
    printf("\n%%%%\n%%order:\n");
    print_steps(spec, 0, spec->step_count, 4);
}

static void print_stub(const spec *spec, int index, const char *suffix, const char *device) {
    const routine *routine = &spec->routines[index];
    bool over = routine->form == OVER;
    printf("hyc_status r%d_f%d_%s(const r%d_f%d_Args *a, hyc_call *call) {\n", spec->seed, index,
           suffix, spec->seed, index);
    printf("    sizes sizes = {.n = %s, .m = a->m};\n",
           over && routine->loop.extents[0] == N ? "call->total" : "a->n");
    printf("    memcpy(&sizes.params, &a->params, sizeof sizes.params);\n    void *data[] = {");
    for (int k = 0; k < routine->use_count; k++)
        printf("(void *)a->b%d, ", routine->uses[k].buffer);
    printf("};\n    return run_stub(%s, %d, data, sizes, %s%s, call);\n}\n", device, index,
           over ? "a->" : "", over ? extent_texts[routine->loop.extents[0]] : "0");
}

void print_stubs(const spec *spec) {
    printf("\n#include \"r%d_routines.h\"\nextern const hyc_algorithm r%d_hyc_algorithm;\n",
           spec->seed, spec->seed);
    for (int r = 0; r < spec->routine_count; r++) {
        if (spec->routines[r].cpu_stub)
            print_stub(spec, r, "cpu", "HYC_CPU");
        if (spec->routines[r].gpu_stub)
            print_stub(spec, r, "gpu", "HYC_GPU");
    }
}
