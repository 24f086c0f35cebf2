#include "generator/loops/gangs.h"

#include "generator/lockstep_model.h"

#define TEXT(...) scope_format(writer->names, __VA_ARGS__)

void describe_gang(const loop_writer *writer, scope *item, int routine) {
    const model_lockstep *loop = writer->model->routines[routine].lockstep;
    set_text(item, "routine", "%s", writer->model->algorithm.routines[routine].name);
    set_text(item, "pure", "%s", loop->is_pure ? "true" : "false");
    set_text(item, "counter", "%s", loop->counter ? loop->counter : "");
    set_text(item, "lower", "%s", loop->counter ? loop->lower : "0");
    set_text(item, "upper", "%s", loop->counter ? loop->upper : "INT64_MAX");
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

/* `for (start; test; step) statement` becomes
 * `{ start; RESUME for (; more rounds; step) if (!(test)) break; else statement SUSPEND }`. */
token_edit *rewrite_for_gang(loop_writer *writer, int routine, const code *body) {
    const model_lockstep *loop = writer->model->routines[routine].lockstep;
    const char *name = writer->model->algorithm.routines[routine].name;
    token_edit *edits = rewrite_subscripts(writer, routine, body);
    loosen_locals(writer, edits, body, loop);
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
