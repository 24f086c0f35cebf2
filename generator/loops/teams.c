#include "generator/loops/teams.h"

#include "base/rules.h"
#include "generator/analysis/teams.h"
#include "generator/loops/appends.h"
#include "generator/loops/nests.h"

#include <string.h>

#define TEXT(...) scope_format(writer->names, __VA_ARGS__)

static bool may_be_repeated(const model *m, int routine) {
    const hyc_routine *table = &m->algorithm.routines[routine];
    for (int k = 0; k < table->access_count; k++) {
        const operand_kind kind = kind_of(&table->accesses[k]);
        if (hyc_writes(table->accesses[k].mode) && kind != ELEMENT && kind != TOTAL)
            return false;
    }
    return !(table->flags & (HYC_MAY_LOOP | HYC_LISTS));
}

bool has_teams(const model *m, int chain) {
    const loop loop = chain_loop(m, chain);
    bool any = false;
    for (int member = 0; member < loop.member_count; member++) {
        const int routine = loop.members->routines[member];
        if (!m->routines[routine].team && !may_be_repeated(m, routine))
            return false;
        any |= m->routines[routine].team != nullptr;
    }
    return any && !has_scans(m, &loop) && !can_reside(m, chain);
}

static const char *text_of(loop_writer *writer, const code *body, int first, int end) {
    const char *text = "";
    for (int i = first; i < end; i++)
        text = TEXT("%s%s%.*s", text, i > first ? " " : "", (int)body->tokens[i].length,
                    body->tokens[i].text);
    return text;
}

/* Takes the tokens out, and gives them as they were edited. */
static const char *cut(loop_writer *writer, const code *body, token_edit *edits, int first,
                       int end) {
    const char *text = "";
    for (int i = first; i < end; i++) {
        text = TEXT("%s %s", text,
                    edits[i].instead ? edits[i].instead : text_of(writer, body, i, i + 1));
        edits[i].instead = "";
    }
    return text;
}

/* Each use of the cell becomes its copy. Gives the statements that load that. Where it is
 * just assigned, the compiler drops the load. */
static const char *rewrite_cell(loop_writer *writer, const code *body, token_edit *edits,
                                const model_shared_loop *loop, int place) {
    const int length = after_subscripts_of(body, place) - place;
    const char *element = "";
    bool is_first = true;
    for (int i = loop->first; i + length <= loop->end; i++) {
        if (code_has(body, i - 1, ".") || !code_has_same_tokens(body, i, place, length))
            continue;
        is_first &= i >= place;
        element = cut(writer, body, edits, i, i + length);
        edits[i].instead = TEXT("hyc_cell_%d.value", place);
    }
    const char *load = TEXT(" hyc_cell_%d.load(%s);", place, element);
    return is_first && code_has(body, place + length, "=")
               ? load
               : TEXT("%s hyc::loops::pin(hyc_cell_%d.value);", load, place);
}

/* The loops around it may end at the same token, and the blocks of their frozen counters must be
 * closed last. */
static void end_loop(loop_writer *writer, const code *body, token_edit *edits,
                     const model_routine *source, const model_shared_loop *loop,
                     const char *ending) {
    surround(writer, edits, body, loop->end - 1, "", "");
    const char *text = edits[loop->end - 1].instead;
    int own = (int)strlen(text);
    for (int k = 0; k < source->counter_count; k++)
        if (source->counters[k].end == loop->end && source->counters[k].first <= loop->keyword)
            own -= (int)strlen(" }}");
    edits[loop->end - 1].instead = TEXT("%.*s%s%s", own, text, ending, text + own);
}

static void rewrite_loop(loop_writer *writer, const code *body, token_edit *edits,
                         const model_routine *source, const model_shared_loop *loop) {
    static const char *const kinds[] = {[CARRIED_SUM] = "SUM",   [CARRIED_MIN] = "MIN",
                                        [CARRIED_MAX] = "MAX",   [CARRIED_FMIN] = "FMIN",
                                        [CARRIED_FMAX] = "FMAX", [CARRIED_CELL] = "CELLS",
                                        [CARRIED_READ] = "READS"};
    const char *parameters = "", *arguments = "", *loads = "";
    for (const model_carried *c = loop->carried; c < loop->carried + loop->carried_count; c++) {
        const bool is_element = c->kind == CARRIED_CELL || c->kind == CARRIED_READ;
        const char *name = text_of(writer, body, c->place, c->place + 1);
        const char *carried =
            TEXT("HYC_SHARED_%s(%s)", kinds[c->kind], is_element ? c->type : name);
        arguments = TEXT("%s, %s", arguments, carried);
        if (is_element) {
            parameters = TEXT("%s, decltype(%s)::Cell &hyc_cell_%d", parameters, carried, c->place);
            loads = TEXT("%s%s", loads, rewrite_cell(writer, body, edits, loop, c->place));
        } else {
            parameters = TEXT("%s, __typeof__(%s) &%s", parameters, name, name);
        }
    }
    const char *type = text_of(writer, body, loop->keyword + 2, loop->keyword + 3);
    const char *name = text_of(writer, body, loop->test, loop->test + 1);
    const char *lower = cut(writer, body, edits, loop->keyword + 5, loop->test - 1);
    const char *upper = cut(writer, body, edits, loop->test + 2, loop->step - 1);
    const char *freezing = edits[loop->first - 1].instead; /* it starts with the bracket */
    cut(writer, body, edits, loop->keyword, loop->first);
    edits[loop->keyword].instead =
        TEXT("HYC_SHARE(%s, %s, (%s), %s, (%s)%s) if (hyc_loads) {%s } else do { %s", type, name,
             lower, code_has(body, loop->test + 1, "<") ? "false" : "true", upper, parameters,
             loads, freezing ? freezing + 1 : "");
    const char *checks = !loop->is_checked ? "none" : loop->may_guess ? "guessed" : "made";
    end_loop(writer, body, edits, source, loop,
             TEXT(" } while (false); HYC_END_SHARE(%s, %d%s)", checks, loop->end - loop->first,
                  arguments));
}

token_edit *rewrite_for_team(loop_writer *writer, int routine, const code *body) {
    const model_team *team = writer->model->routines[routine].team;
    token_edit *edits = rewrite_subscripts(writer, routine, body);
    for (const int *store = team->stores; store < team->stores + team->store_count; store++) {
        surround(writer, edits, body, *store, "hyc_team.store(", "");
        surround(writer, edits, body, after_subscripts_of(body, *store) - 1, "", ").copy()");
    }
    for (int k = team->loop_count - 1; k >= 0; k--)
        rewrite_loop(writer, body, edits, &writer->model->routines[routine], &team->loops[k]);
    return edits;
}

static bool is_in_other_loop(const code *body, int keyword) {
    for (int i = 0; i < keyword; i++)
        if (code_has(body, i, "for while") && after_statement(body, i) > keyword)
            return true;
    return false;
}

/* A loop whose bounds are data is taken to span the index's row, or to take its share of an array
 * with one extent. Within another loop it is more likely a short window. */
static const char *guess_rounds(loop_writer *writer, int routine, const code *body,
                                const model_shared_loop *loop) {
    if (loop->is_sized)
        return TEXT("(int64_t)(%s) - (int64_t)(%s)",
                    text_of(writer, body, loop->test + 2, loop->step - 1),
                    text_of(writer, body, loop->keyword + 5, loop->test - 1));
    const hyc_algorithm *algorithm = &writer->model->algorithm;
    const hyc_routine *table = &algorithm->routines[routine];
    const char *rounds = "0";
    for (int k = 0; k < table->access_count && !is_in_other_loop(body, loop->keyword); k++) {
        const hyc_buffer *buffer = &algorithm->buffers[table->accesses[k].buffer];
        const bool is_row = table->accesses[k].view == HYC_ROW;
        bool is_used = false;
        for (int i = loop->first; i < loop->end; i++)
            is_used |= code_has(body, i, buffer->name) && code_has(body, i + 1, "[");
        if (is_used && (is_row || buffer->rank == 1))
            rounds = TEXT("hyc_greater(%s, %s%s)", rounds,
                          size_value(writer, buffer->extents[buffer->rank - 1]),
                          is_row ? "" : " / hyc_indices");
    }
    return rounds;
}

static void describe_accesses(loop_writer *writer, scope *item, int routine) {
    const hyc_algorithm *algorithm = &writer->model->algorithm;
    const hyc_routine *table = &algorithm->routines[routine];
    const model_team *team = writer->model->routines[routine].team;
    set_list(item, "cleared");
    set_text(item, "extents", "1");
    for (int k = 0; k < table->access_count; k++) {
        const hyc_access *access = &table->accesses[k];
        const hyc_buffer *buffer = &algorithm->buffers[access->buffer];
        if (kind_of(access) == ROW && access->mode == HYC_WRITE && !team->is_filled[k])
            describe_access(writer, add_item(item, "cleared"), access, table->rank);
        for (int axis = 0; axis < buffer->rank && access->view != HYC_SINGLE; axis++)
            append_text(item, "extents", ", ", "%s", size_value(writer, buffer->extents[axis]));
    }
}

void describe_team(loop_writer *writer, scope *item, int routine) {
    const model_routine *source = &writer->model->routines[routine];
    const hyc_routine *table = &writer->model->algorithm.routines[routine];
    const code body = split_text(&writer->arena, source->body.text);
    describe_accesses(writer, item, routine);
    set_list(item, "middles");
    for (int k = 0; k < source->index_count; k++) {
        scope *middle = add_item(item, "middles");
        set_text(middle, "name", "%s", source->indices[k]);
        set_text(middle, "bound", "%s", size_value(writer, table->bounds[k]));
    }
    for (int k = 0; k < source->team->loop_count; k++) {
        const model_shared_loop *loop = &source->team->loops[k];
        scope *added = add_item(item, "shared_loops");
        set_text(added, "rounds", "%s", guess_rounds(writer, routine, &body, loop));
        bool only_reads = loop->is_sized;
        for (int c = 0; c < loop->carried_count; c++)
            only_reads &= loop->carried[c].kind != CARRIED_CELL;
        set_text(added, "only_reads", "%s", only_reads ? "true" : "false");
        set_text(added, "is_strided", "%s", loop->is_strided ? "true" : "false");
    }
}
