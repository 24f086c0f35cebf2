#include "generator/loops/gangs.h"

#include "generator/describe.h"
#include "generator/lockstep_model.h"

#include <string.h>

#define TEXT(...) scope_format(writer->names, __VA_ARGS__)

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

/* The statement that makes a fold, from what a lane has noted. */
static const char *spell_fold(const loop_writer *writer, const model_deferral *fold, int buffer) {
    const hyc_buffer *table = &writer->model->algorithm.buffers[buffer];
    if (!fold->use)
        return TEXT(
            "hyc_fold(%s, HYC_NOTED(hyc_notes->hyc_places[0]), HYC_NOTED(hyc_notes->hyc_values))",
            table->name);
    const char *subscripts[HYC_MAX_RANK];
    for (int axis = 0; axis < table->rank; axis++)
        subscripts[axis] = TEXT("HYC_CHECKED(false, %s, %s, HYC_NOTED(hyc_notes->hyc_places[%d]))",
                                name_subscript(writer, buffer, axis),
                                size_value(writer, table->extents[axis]), axis);
    return TEXT("HYC_FOLD_AT(%s, %s, HYC_NOTED(hyc_notes->hyc_values))", table->name,
                offset_in(writer, buffer, subscripts));
}

static int line_of_token(const model_routine *source, int place) {
    c_lexer lexer = {source->body.text, strchr(source->body.text, '\0')};
    c_token token = c_next_token(&lexer);
    while (place-- > 0)
        token = c_next_token(&lexer);
    int line = source->body.line;
    for (const char *at = source->body.text; at < token.text; at++)
        line += *at == '\n';
    return line;
}

static void describe_deferrals(const loop_writer *writer, scope *item, int routine) {
    const model_routine *source = &writer->model->routines[routine];
    const hyc_routine *table = &writer->model->algorithm.routines[routine];
    set_list(item, "deferrals");
    for (int k = 0; k < source->lockstep->deferral_count; k++) {
        const model_deferral *fold = &source->lockstep->deferrals[k];
        const hyc_access *access = &table->accesses[fold->access];
        scope *each = add_item(item, "deferrals");
        describe_access(writer, each, access, table->rank);
        set_text(each, "number", "%d", k);
        set_text(each, "places", "%d",
                 fold->use ? writer->model->algorithm.buffers[access->buffer].rank : 1);
        set_text(each, "statement", "%s", spell_fold(writer, fold, access->buffer));
        set_place(each, writer->model, line_of_token(source, fold->token));
    }
}

/* `rounds` is null for the phase that enters the loop. */
static void add_phase(const loop_writer *writer, scope *gang, int routine, const char *list,
                      const char *rounds) {
    scope *item = add_item(gang, list);
    set_flag(item, "enters", !rounds);
    set_text(item, "phase", rounds ? "HYC_LOOPING" : "HYC_ENTERING");
    set_text(item, "rounds", "%s", rounds ? rounds : "0");
    set_list(item, "deferrals");
    if (rounds)
        describe_deferrals(writer, item, routine);
}

/* The `level` tells a body's arrays and macros from those of its helper. */
static void describe_locals(scope *item, const model_lockstep *loop, const char *level) {
    set_text(item, "level", "%s", level);
    set_text(item, "counter", "%s", loop->counter ? loop->counter : "");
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

void describe_gang(const loop_writer *writer, scope *item, int routine) {
    const model_lockstep *loop = writer->model->routines[routine].lockstep;
    set_text(item, "routine", "%s", writer->model->algorithm.routines[routine].name);
    set_text(item, "pure", "%s", loop->is_pure ? "true" : "false");
    set_text(item, "lower", "%s", loop->upper ? loop->lower : "0");
    set_text(item, "upper", "%s", loop->upper ? loop->upper : "INT64_MAX");
    set_flag(item, "nest", writer->model->routines[routine].nest);
    set_flag(item, "kept", loop->lanes_are_kept);
    set_text(item, "for_lanes", loop->turned ? "HYC_FOR_ALL_LANES" : "HYC_FOR_LANES");
    set_text(item, "repeats", loop->turned ? "true" : loop->is_pure ? "hyc_maths" : "false");
    set_text(item, "most_rounds", loop->in_bundles ? "HYC_ROUNDS_IN_BUNDLE" : "1");
    describe_deferrals(writer, item, routine);
    add_phase(writer, item, routine, "entering", nullptr);
    add_phase(writer, item, routine, "round", "1");
    set_list(item, "bundle");
    if (loop->in_bundles)
        add_phase(writer, item, routine, "bundle", "HYC_ROUNDS_IN_BUNDLE");
    describe_turned(writer, item, routine);
    describe_locals(item, loop, "local");
}

/* Before the loop, each local gets a value and loses its `const`. */
static void loosen_locals(const loop_writer *writer, token_edit *edits, const code *body,
                          const model_lockstep *loop) {
    const int end = has_heading(loop) ? loop->test : loop->first;
    for (int i = 0; i < end; i = i == loop->keyword + 1 ? i + 1 : body->after[i])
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

/* Either spelling becomes `HYC_DEFER(fold, (HYC_PLACE(fold, 0, subscript), ...), value)`. */
static void defer_fold(const loop_writer *writer, token_edit *edits, const code *body,
                       const model_deferral *fold, int number) {
    const char *noted = TEXT("hyc_gang->hyc_fold_%d", number);
    int open = fold->token + 1;
    edits[fold->token].instead = TEXT("HYC_DEFER(%s, (", noted);
    if (!fold->use) {
        int comma = next_outside_brackets(body, open + 3, ", )");
        edits[open].instead = TEXT("HYC_PLACE(%s, 0, (int64_t)(", noted);
        edits[open + 1].instead = edits[open + 2].instead = "";
        edits[comma].instead = "))),";
    }
    for (int axis = 0; code_has(body, open, "["); axis++, open = body->after[open]) {
        edits[open].instead = TEXT("HYC_PLACE(%s, %d, ", noted, axis);
        edits[body->after[open] - 1].instead =
            code_has(body, body->after[open], "[") ? "), " : "))";
    }
}

/* `for (start; test; step) statement` becomes
 * `{ start; RESUME for (; more rounds; step) if (!(test)) break; else statement SUSPEND }`. */
static void rewrite_loop(const loop_writer *writer, token_edit *edits, const code *body,
                         const model_lockstep *loop, const char *level, const char *name) {
    const char *step = "";
    for (int i = loop->step; i < loop->first - 1; i++)
        step = TEXT("%s %.*s", step, (int)body->tokens[i].length, body->tokens[i].text);
    for (int i = loop->step - 1; i < loop->first - 1; i++)
        edits[i].instead = "";
    edits[loop->keyword].instead = "{";
    edits[loop->keyword + 1].instead = "";
    surround(writer, edits, body, loop->test - 1, "",
             TEXT(" hyc_resume_%s_%s HYC_FOR_ROUNDS(%s) if (%s!(", level, name,
                  *step ? step : "(void)0", loop->counter ? "false && " : ""));
    surround(writer, edits, body, loop->first - 1, ")) break; else if (true", "");
    surround(writer, edits, body, loop->end - 1, "", TEXT(" hyc_suspend_%s_%s }", level, name));
}

/* Moves a read from the loop to the declaration of its local, before the loop. */
static void read_early(loop_writer *writer, token_edit *edits, const code *body,
                       const model_lockstep *loop, const model_local *local) {
    const int first = local->early->token;
    int last = after_subscripts_of(body, first) - 1;
    surround(writer, edits, body, loop->keyword, "",
             TEXT(" %s %s = %s%s;", local->type, local->name,
                  edit_text(writer, body, edits, body->tokens[first].text, first, last),
                  edits[last].instead));
    for (int i = first; i <= last; i++)
        edits[i].instead = i == first ? local->name : "";
}

/* The statement is resumed, and left again at the call in all phases but the last. */
static void rewrite_call(const loop_writer *writer, token_edit *edits, const code *body,
                         const model_lockstep *loop, const char *name) {
    const int call = loop->callee->call;
    edits[call].instead =
        TEXT("__extension__({ const %s hyc_value = hyc_callee_%s", loop->callee->type, name);
    edits[call + 1].instead = "(hyc_gang, hyc_visit, &hyc_round, ";
    surround(writer, edits, body, body->after[call + 1] - 1, "",
             TEXT("; hyc_suspend_local_%s hyc_value; })", name));
    surround(writer, edits, body, loop->first, TEXT("hyc_resume_local_%s ", name), "");
}

void describe_callee(loop_writer *writer, scope *gang, int routine) {
    const model_callee *callee = writer->model->routines[routine].lockstep->callee;
    set_list(gang, "callee");
    if (!callee)
        return;
    const code text = split_text(&writer->arena, callee->text);
    token_edit *edits = ARENA_NEW(&writer->arena, token_edit, text.count + 1);
    for (int i = 0; i < text.count; i++) {
        int end = i;
        while (code_has(&text, i, "return") && end < text.count - 1 && !code_has(&text, end, ";"))
            end = text.after[end];
        if (end > i) {
            edits[i].instead = "{ hyc_value = (";
            edits[end].instead = "); goto hyc_returned; }";
        }
    }
    loosen_locals(writer, edits, &text, &callee->loop);
    rewrite_loop(writer, edits, &text, &callee->loop, "inner",
                 writer->model->algorithm.routines[routine].name);
    scope *item = add_item(gang, "callee");
    describe_locals(item, &callee->loop, "inner");
    set_text(item, "returned", "%s", callee->type);
    set_text(item, "parameters", "%s", callee->parameters);
    set_text(item, "text", "%s", edit_text(writer, &text, edits, callee->text, 0, text.count));
}

/* The tokens before the macro are the same in both texts. */
static void rewrite_macro(loop_writer *writer, token_edit *edits, const code *body,
                          const model_lockstep *loop, const char *name) {
    const model_expansion *macro = loop->expansion;
    const code text = split_text(&writer->arena, macro->text);
    const int end = macro->end + 1 + text.count - body->count;
    token_edit *wide = ARENA_NEW(&writer->arena, token_edit, text.count + 1);
    memcpy(wide, edits, macro->first * sizeof *wide);
    loosen_locals(writer, wide, &text, loop);
    rewrite_loop(writer, wide, &text, loop, "local", name);
    memcpy(edits, wide, macro->first * sizeof *wide);
    for (int i = macro->first; i < macro->end; i++)
        edits[i].instead = "";
    edits[macro->end].instead =
        edit_text(writer, &text, wide, text.tokens[macro->first].text, macro->first, end);
}

token_edit *rewrite_for_gang(loop_writer *writer, int routine, const code *body) {
    const model_lockstep *loop = writer->model->routines[routine].lockstep;
    const char *name = writer->model->algorithm.routines[routine].name;
    token_edit *edits = rewrite_subscripts(writer, routine, body);
    if (loop->expansion) {
        rewrite_macro(writer, edits, body, loop, name);
        return edits;
    }
    loosen_locals(writer, edits, body, loop);
    read_turned(writer, edits, body, routine);
    for (int k = 0; k < loop->deferral_count; k++)
        defer_fold(writer, edits, body, &loop->deferrals[k], k);
    if (has_heading(loop)) {
        rewrite_loop(writer, edits, body, loop, "local", name);
        for (int k = 0; k < loop->local_count; k++)
            if (loop->locals[k].early)
                read_early(writer, edits, body, loop, &loop->locals[k]);
    } else if (loop->callee) {
        rewrite_call(writer, edits, body, loop, name);
    } else {
        surround(writer, edits, body, 0,
                 TEXT("hyc_resume_local_%s HYC_FOR_ROUNDS((void)0) { ", name), "");
        surround(writer, edits, body, loop->end - 1, "", TEXT(" } hyc_suspend_local_%s", name));
    }
    return edits;
}
