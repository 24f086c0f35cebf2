#include "generator/loops/gangs.h"

#include "generator/lockstep_model.h"

#define TEXT(...) scope_format(writer->names, __VA_ARGS__)

static void add_phase(scope *gang, const char *list, const char *phase, const char *rounds) {
    scope *item = add_item(gang, list);
    set_text(item, "phase", "%s", phase);
    set_text(item, "rounds", "%s", rounds);
}

static void describe_phases(scope *item, const model_lockstep *loop) {
    add_phase(item, "entering", "HYC_ENTERING", "0, 0");
    add_phase(item, "round", "HYC_LOOPING", "1, hyc_left.lower");
    set_list(item, "bundle");
    if (loop->in_bundles)
        add_phase(item, "bundle", "HYC_LOOPING", "HYC_ROUNDS_IN_BUNDLE, hyc_left.lower");
}

static void describe_turned(const loop_writer *writer, scope *item, int routine) {
    const model *m = writer->model;
    const hyc_routine *table = &m->algorithm.routines[routine];
    set_list(item, "turned");
    for (int k = 0; k < table->access_count; k++) {
        if (!(m->routines[routine].lockstep->turned >> k & 1))
            continue;
        const int buffer = table->accesses[k].buffer;
        scope *matrix = add_item(item, "turned");
        set_text(matrix, "name", "%s", m->algorithm.buffers[buffer].name);
        set_text(matrix, "type", "%s", m->buffers[buffer].type_name);
        set_text(matrix, "extent", "%s",
                 size_value(writer, m->algorithm.buffers[buffer].extents[1]));
    }
}

void describe_gang(const loop_writer *writer, scope *item, int routine) {
    const model_lockstep *loop = writer->model->routines[routine].lockstep;
    set_text(item, "routine", "%s", writer->model->algorithm.routines[routine].name);
    set_text(item, "pure", "%s", loop->is_pure ? "true" : "false");
    set_text(item, "counter", "%s", loop->counter ? loop->counter : "");
    set_text(item, "lower", "%s", loop->counter ? loop->lower : "0");
    set_text(item, "upper", "%s", loop->counter ? loop->upper : "INT64_MAX");
    describe_phases(item, loop);
    describe_turned(writer, item, routine);
    set_list(item, "locals");
    set_list(item, "streams");
    for (int k = 0; k < loop->local_count; k++) {
        const model_local *local = &loop->locals[k];
        scope *variable = add_item(item, local->is_rng ? "streams" : "locals");
        set_text(variable, "name", "%s", local->name);
        set_text(variable, "type", "%s", local->type);
        set_text(variable, "count", "%.0d", local->cells);
        set_text(variable, "seed", "%s", local->seed ? local->seed : "");
    }
}

/* Before the loop, each local gets a value and loses its `const`. */
static void loosen_locals(const loop_writer *writer, token_edit *edits, const code *body,
                          const model_lockstep *loop) {
    for (int i = 0; i < loop->test; i = i == loop->keyword + 1 ? i + 1 : body->after[i])
        if (code_has(body, i, "const"))
            edits[i].instead = "";
    for (int k = 0; k < loop->local_count; k++)
        if (loop->locals[k].bare_end)
            surround(writer, edits, body, loop->locals[k].bare_end, " = {0}", "");
}

/* `points[i][d]` becomes the lane's cell in row `d` of the gang's copy. */
static void read_turned(const loop_writer *writer, token_edit *edits, const code *body,
                        int routine) {
    const model_routine *source = &writer->model->routines[routine];
    for (const model_use *use = source->uses; use < source->uses + source->use_count; use++) {
        if (!(source->lockstep->turned >> use->access & 1) ||
            !reads_lanes_row(source->lockstep, use))
            continue;
        const c_token name = body->tokens[use->token];
        const int open = body->after[use->token + 1];
        for (int i = use->token; i < open; i++)
            edits[i].instead = "";
        edits[open].instead = TEXT("hyc_gang->hyc_turned_%.*s[", (int)name.length, name.text);
        edits[body->after[open] - 1].instead = "][hyc_visit.lane]";
    }
}

/* `for (start; test; step) statement` becomes
 * `{ start; RESUME for (; more rounds; step) if (!(test)) break; else statement SUSPEND }`. */
token_edit *rewrite_for_gang(loop_writer *writer, int routine, const code *body) {
    const model_lockstep *loop = writer->model->routines[routine].lockstep;
    const char *name = writer->model->algorithm.routines[routine].name;
    token_edit *edits = rewrite_subscripts(writer, routine, body);
    loosen_locals(writer, edits, body, loop);
    read_turned(writer, edits, body, routine);
    const char *step = "";
    for (int i = loop->step; i < loop->first - 1; i++)
        step = TEXT("%s %.*s", step, (int)body->tokens[i].length, body->tokens[i].text);
    for (int i = loop->step - 1; i < loop->first - 1; i++)
        edits[i].instead = "";
    edits[loop->keyword].instead = "{";
    edits[loop->keyword + 1].instead = "";
    surround(writer, edits, body, loop->test - 1, "",
             TEXT(" HYC_RESUME_%s HYC_FOR_ROUNDS(%s) if (%s!(", name, *step ? step : "(void)0",
                  loop->counter ? "false && " : ""));
    surround(writer, edits, body, loop->first - 1, ")) break; else if (true", "");
    surround(writer, edits, body, loop->end - 1, "", TEXT(" HYC_SUSPEND_%s }", name));
    return edits;
}
