#include "generator/loops/cpu_bodies.h"

#include "generator/analysis/code.h"
#include "generator/analysis/costs.h"
#include "generator/loops/nests.h"

#include <string.h>

bool is_costly(const model *m, int routine) {
    return m->algorithm.routines[routine].flags & HYC_COSTLY;
}

bool computes_with_indices(const model *m, int routine) {
    const model_routine *source = &m->routines[routine];
    arena scratch = {};
    const code body = split_text(&scratch, source->body.text);
    int count = 0;
    for (int place = 0; place < body.count; place++)
        for (int k = 0; k < source->index_count; k++)
            count += c_token_is(body.tokens[place], source->indices[k]);
    hyc_arena_free(&scratch);
    for (const model_use *use = source->uses; use < source->uses + source->use_count; use++)
        count -= use->kind == USE_VARIABLE ? use->name_count : 0;
    return count > 0;
}

bool only_folds(const model *m, int routine) {
    const hyc_routine *table = &m->algorithm.routines[routine];
    bool folds = false;
    for (int k = 0; k < table->access_count; k++)
        folds |= kind_of(&table->accesses[k]) == CELLS && !has_terms(&m->routines[routine], k);
    return folds && !m->routines[routine].lockstep && !makes_calls(m, routine);
}

const char *uses_vector_maths(arena *arena, const model *m, int routine) {
    return arena_printf(arena, "HYC_USES_MATHS(%s, %s)", m->algorithm.routines[routine].name,
                        makes_calls(m, routine) ? "true" : "false");
}

const char *spell_product(const loop_writer *writer, const int *sizes, int count) {
    const char *text = "(uint64_t)";
    for (int k = 0; k < count; k++) {
        const hyc_size *size = &writer->model->algorithm.sizes[sizes[k]];
        text = scope_format(writer->names, "%s%shyc_run->sizes[%d]", text, k ? " * " : "",
                            size->rule == HYC_SIZE_COUNT ? size->left : sizes[k]);
    }
    return text;
}

scope *add_version(scope *item, const char *name, const char *features, const char *bytes) {
    scope *version = add_item(item, "versions");
    set_text(version, "version", "%s", name);
    set_text(version, "features", "%s", features);
    set_text(version, "vector_bytes", "%s", bytes ? bytes : "HYC_VECTOR_BYTES");
    set_text(version, "has_gathers", "%s",
             bytes ? strcmp(features, "GATHERS") == 0 ? "true" : "false" : "HYC_PLAIN_GATHERS");
    set_flag(version, "dispatched", bytes);
    return version;
}

void describe_versions(scope *item, loop_weight weight) {
    static const struct {
        const char *best, *avx512, *plain;
    } by_weight[] = {[BRIEF_BODY] = {"HYC_PLAIN_VERSION", nullptr, "PLAIN"},
                     [LIGHT_LOOP] = {"HYC_UP_TO_AVX2", nullptr, "PLAIN"},
                     [NARROW_LOOP] = {"HYC_BEST_VERSION", "AVX512", "PLAIN"},
                     [WIDE_LOOP] = {"HYC_BEST_VERSION", "WIDE_AVX512", "WIDE_PLAIN"},
                     [GATHERING_LOOP] = {"HYC_WITH_GATHERS", "GATHERS", "WIDE_PLAIN"}};
    set_text(item, "best_version", "%s", by_weight[weight].best);
    if (by_weight[weight].avx512)
        add_version(item, "avx512", by_weight[weight].avx512, "64");
    if (weight != BRIEF_BODY)
        add_version(item, "avx2", "AVX2", "32");
    add_version(item, "plain", by_weight[weight].plain, nullptr);
}
