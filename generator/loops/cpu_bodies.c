#include "generator/loops/cpu_bodies.h"

#include "generator/analysis/code.h"
#include "generator/analysis/costs.h"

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

const char *uses_vector_maths(arena *arena, const model *m, int routine) {
    return arena_printf(arena, "HYC_USES_MATHS(%s, %s)", m->algorithm.routines[routine].name,
                        makes_calls(m, routine) ? "true" : "false");
}

static void add_version(scope *item, const char *name, const char *features, const char *bytes) {
    scope *version = add_item(item, "versions");
    set_text(version, "version", "%s", name);
    set_text(version, "features", "%s", features);
    set_text(version, "vector_bytes", "%s", bytes ? bytes : "HYC_VECTOR_BYTES");
    set_flag(version, "dispatched", bytes);
}

void describe_versions(scope *item, loop_weight weight) {
    const bool wide = weight == WIDE_LOOP;
    set_text(item, "best_version", weight == LIGHT_LOOP ? "HYC_UP_TO_AVX2" : "HYC_BEST_VERSION");
    if (weight != LIGHT_LOOP)
        add_version(item, "avx512", wide ? "WIDE_AVX512" : "AVX512", "64");
    add_version(item, "avx2", "AVX2", "32");
    add_version(item, "plain", wide ? "WIDE_PLAIN" : "PLAIN", nullptr);
}
