/* The gang keeps the locals that it finds here and no others, so any statement before the loop that
 * might declare one unseen, as a macro might, rules the loop out. */
#include "generator/analysis/lockstep.h"

#include "base/rules.h"
#include "generator/analysis/costs.h"
#include "generator/analysis/lockstep_reader.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_CELLS = 64,
    LONGEST_BUNDLED = 200,
    MOST_UNROLLED = 32,
    MOST_TURNED = 2,
    MOST_DEFERRALS = 16,
    MOST_ACCESSES = 64
};

const char *text_of(const reader *r, int first, int end) {
    const char *text = "";
    for (int i = first; i < end; i++) {
        const c_token token = code_token(r->body, i), before = code_token(r->body, i - 1);
        const bool is_apart = i > first && before.text + before.length != token.text;
        text = arena_printf(r->a->arena, "%s%s%.*s", text, is_apart ? " " : "", (int)token.length,
                            token.text);
    }
    return text;
}

bool is_name(const reader *r, int place) {
    return code_has_name(r->body, place) && !has(r, place - 1, ". ->");
}

/* Of a decimal integer; else -1. */
static long literal_at(const reader *r, int place) {
    const c_token token = code_token(r->body, place);
    const bool plain = token.kind == C_NUMBER && token.length < 10 &&
                       strspn(token.text, "0123456789") == token.length &&
                       (token.text[0] != '0' || token.length == 1);
    return plain ? strtol(token.text, nullptr, 10) : -1;
}

int declaration_of(const reader *r, int place) {
    const c_token name = code_token(r->body, place);
    for (int i = place; i >= 0 && is_name(r, place); i--)
        if (r->declares[i] && c_tokens_match(r->body->tokens[i], name))
            return i;
    return -1;
}

static const symbol *symbol_at(const reader *r, int place) {
    const c_token name = code_token(r->body, place);
    return is_name(r, place) && !r->in_helper ? find_in_scope(r->a, name.text, name.length)
                                              : nullptr;
}

bool is_opaque(const reader *r, int place) {
    if (!is_name(r, place) || declaration_of(r, place) >= 0 ||
        has(r, place, TYPES " " DRAWS " hyc_rng_start params void break continue true false") ||
        is_known_word(code_token(r->body, place)))
        return false;
    return has(r, place + 1, "(") || (!symbol_at(r, place) && r->a->model->include_count > 0);
}

int next_of(const reader *r, int place, const char *words) {
    return next_outside_brackets(r->body, place, words);
}

/* The token after the statement that starts here, or 0 if that is uncertain. */
static int end_of_statement(const reader *r, int place) {
    if (has(r, place, "{"))
        return r->body->after[place];
    if (has(r, place, "for while if") && has(r, place + 1, "(")) {
        const int end = end_of_statement(r, r->body->after[place + 1]);
        return end && has(r, place, "if") && has(r, end, "else") ? end_of_statement(r, end + 1)
                                                                 : end;
    }
    const int end = next_of(r, place, ";");
    const bool is_plain = declaration_of(r, place) >= 0 || symbol_at(r, place) ||
                          has(r, place, EFFECTS " " DRAWS " break continue ++ -- ( ;");
    return is_plain && end < r->body->count ? end + 1 : 0;
}

/* The locals. */

/* Whether the tokens have one value for all indices; and if `whole`, an integer. */
static bool is_uniform(const reader *r, int first, int end, bool whole) {
    if (r->in_helper)
        return false;
    for (int i = first; i < end; i++) {
        const bool is_parameter = has(r, i, "params") && has(r, i + 1, ".");
        const c_token token = code_token(r->body, i += 2 * is_parameter);
        const symbol *named = token.kind == C_IDENTIFIER && declaration_of(r, i) < 0
                                  ? find_in_scope(r->a, token.text, token.length)
                                  : nullptr;
        if (named && named->kind == SYMBOL_PARAMETER) {
            const model_parameter *parameter = &r->a->parameters[named->index];
            if (parameter->form != PARAMETER_SCALAR ||
                (whole && !(parameter->type.bytes && HYC_IS_INTEGER(parameter->type.kind))))
                return false;
        } else if (named ? named->kind != SYMBOL_GIVEN && named->kind != SYMBOL_DERIVED
                         : literal_at(r, i) < 0 && !has(r, i, "+ - * ( )")) {
            return false;
        }
    }
    return first < end;
}

static const char *read_seed(const reader *r, int initialiser) {
    const int first = initialiser + 2, comma = next_of(r, first, ", )");
    return has(r, initialiser, "hyc_rng_start") && is_uniform(r, first, comma, false)
               ? text_of(r, first, comma)
               : nullptr;
}

/* Gives the token after a declaration of numbers and arrays of numbers, or 0 for any other. */
static int read_declaration(reader *r, int place) {
    const char *type = "";
    for (; has(r, place, TYPES); place++)
        if (!has(r, place, "const"))
            type = arena_printf(r->a->arena, "%s%s%s", type, *type ? " " : "",
                                text_of(r, place, place + 1));
    while (*type && is_name(r, place) && r->declares[place]) {
        model_local local = {text_of(r, place, place + 1), type,
                             .is_rng = !strcmp(type, "hyc_rng")};
        for (int k = 0; k < r->loop.local_count; k++)
            if (strcmp(r->locals[k].name, local.name) == 0)
                return 0;
        if (has(r, ++place, "[") && has(r, place + 2, "]") && !local.is_rng) {
            if ((local.cells = (int)literal_at(r, place + 1)) < 1)
                return 0;
            place += 3;
        }
        if (!has(r, place, "= , ;"))
            return 0;
        local.bare_end = has(r, place, "=") ? 0 : place;
        local.seed = local.is_rng ? read_seed(r, place + 1) : nullptr;
        *ARENA_APPEND(r->a->arena, r->locals, r->loop.local_count) = local;
        place = next_of(r, place, ", ;") + 1;
        if (has(r, place - 1, ";"))
            return place;
    }
    return 0;
}

/* The loop. */

bool is_constant(const reader *r, int place) {
    const helper *found = find_helper(r->known, code_token(r->body, place));
    return found && !found->header && !found->is_opaque;
}

bool is_small_constant(const reader *r, int bound) {
    const symbol *named = symbol_at(r, bound);
    if (named && named->kind != SYMBOL_BUFFER && named->kind != SYMBOL_INDEX &&
        named->progress == LOWERED && r->a->size_facts[named->number].known)
        return r->a->size_facts[named->number].value <= MOST_UNROLLED;
    return is_opaque(r, bound) || (named && named->kind == SYMBOL_CONSTANT) ||
           (literal_at(r, bound) >= 0 && literal_at(r, bound) <= MOST_UNROLLED);
}

/* Whether the `for` here has a constant count that compilers unroll. */
static bool is_short_loop(const reader *r, int keyword) {
    const int bound = next_of(r, keyword + 2, "; )") + 3;
    return has(r, keyword, "for") && has(r, bound - 1, "< <=") && has(r, bound + 1, ";") &&
           is_small_constant(r, bound);
}

static bool read_heading(reader *r, int keyword) {
    model_lockstep *loop = &r->loop;
    loop->keyword = keyword;
    loop->test = keyword + 2;
    loop->step = loop->first = r->body->after[keyword + 1];
    loop->end = end_of_statement(r, loop->first);
    if (has(r, keyword, "for")) {
        loop->test = has(r, keyword + 2, ";") ? keyword + 3 : read_declaration(r, keyword + 2);
        loop->step = next_of(r, loop->test, "; )") + 1;
        if (!loop->test || loop->step >= loop->first || has_any(r, loop->step, loop->first, "["))
            return false;
    }
    return loop->end && loop->test < loop->step - 1;
}

/* Whether nothing but the heading may change the counter. */
static bool leaves_alone(const reader *r, const char *name) {
    for (int k = 0; k < r->source->counter_count; k++)
        if (r->source->counters[k].first == r->loop.first)
            return true;
    for (int i = r->loop.first; i < r->loop.end; i++)
        if ((is_opaque(r, i) && !find_certain_helper(r->known, code_token(r->body, i))) ||
            (has(r, i, name) && (has(r, i - 1, "++ -- & (") || has(r, i + 1, WRITING_OPERATORS)) &&
             !(has(r, i - 1, "(") && has(r, i + 1, "+ - * / < <= > >= == !="))))
            return false;
    return true;
}

/* For a heading such as `(int k = 0; k < steps; k++)`. */
static void read_counter_of(reader *r) {
    model_lockstep *loop = &r->loop;
    const int type = loop->keyword + 2, step = loop->step;
    if (loop->test != type + 5 || !has(r, type, COUNTER_TYPES) || literal_at(r, type + 3) < 0)
        return;
    const char *name = r->locals[loop->local_count - 1].name;
    if (has(r, loop->test, name) && has(r, loop->test + 1, "< <=") &&
        is_uniform(r, loop->test + 2, step - 1, true) && step + 3 == loop->first &&
        has_any(r, step, step + 2, name) && has_any(r, step, step + 2, "++") &&
        leaves_alone(r, name)) {
        loop->local_count--;
        loop->counter = name;
        loop->lower = text_of(r, type + 3, type + 4);
        loop->upper =
            arena_printf(r->a->arena, "(int64_t)(%s)%s", text_of(r, loop->test + 2, step - 1),
                         has(r, loop->test + 1, "<") ? "" : " + 1");
    }
}

/* What it reaches. */

/* The access that the name here stands for, if that is an array; else -1. */
static int array_at(const reader *r, int place) {
    const symbol *named = symbol_at(r, place);
    for (int k = 0; named && named->kind == SYMBOL_BUFFER && k < r->table->access_count; k++)
        if (r->table->accesses[k].buffer == named->index &&
            (r->table->accesses[k].view == HYC_WHOLE || r->table->accesses[k].view == HYC_ROW))
            return k;
    return -1;
}

static void note_fold(reader *r, int place) {
    const model_use *use = use_at(r->source, place);
    const bool is_call = has(r, place, "hyc_fold") && has(r, place + 3, ",");
    const int access = array_at(r, is_call ? place + 2 : place);
    if (access >= 0 && (is_call || (use && use->kind == USE_FOLD)))
        *ARENA_APPEND(r->a->arena, r->deferrals, r->loop.deferral_count) =
            (model_deferral){place, access, use};
}

/* Notes the folds that the statement here reaches through blocks and `if` alone, since a macro
 * could repeat any other. Gives a token that is not within the statement. */
static int find_deferrals(reader *r, int place) {
    if (has(r, place, "{")) {
        for (int i = place + 1; i < r->body->after[place] - 1;)
            i = find_deferrals(r, i);
        return r->body->after[place];
    }
    if (has(r, place, "if") && has(r, place + 1, "(")) {
        const int end = find_deferrals(r, r->body->after[place + 1]);
        return has(r, end, "else") ? find_deferrals(r, end + 1) : end;
    }
    note_fold(r, place);
    const int end = has(r, place, "for") ? end_of_statement(r, place) : 0;
    return end ? end : next_of(r, place, ";") + 1;
}

/* Whether the token is the `hyc_fold` or the buffer of such a fold. */
static bool is_deferred(const reader *r, int place) {
    for (int k = 0; k < r->loop.deferral_count; k++)
        if (place == r->deferrals[k].token ||
            (!r->deferrals[k].use && place == r->deferrals[k].token + 2))
            return true;
    return false;
}

/* Noting a fold costs about as much as making it, so the rest of the round must be dear. */
static bool repays_deferring(const reader *r) {
    bool dear = false;
    for (int i = r->loop.test; i < r->loop.end; i++)
        dear |= has(r, i, DRAWS " sqrt sqrtf hyc_sqrt hyc_rsqrt") ||
                is_maths_call(code_token(r->body, i));
    return dear && r->loop.deferral_count <= MOST_DEFERRALS;
}

bool has_checks(const reader *r, int first, int end) {
    const model_routine *source = r->source;
    for (const model_use *use = source->uses; use < source->uses + source->use_count; use++) {
        const int rank = r->a->buffers[r->table->accesses[use->access].buffer].rank;
        const bool has_rule = source->accesses[use->access].edge != HYC_EDGE_FAIL;
        for (int axis = 0; use->token >= first && use->token < end && axis < rank; axis++) {
            const model_subscript *each = &use->subscripts[axis];
            if (each->promised ||
                !((each->never_below && each->never_above) || is_deferred(r, use->token) ||
                  (each->has_margins && source->has_margins) || (has_rule && each->has_elements)))
                return true;
        }
    }
    return false;
}

static bool is_inner_counter(const reader *r, int place) {
    const int declared = declaration_of(r, place);
    return declared > r->loop.first && has(r, declared - 3, "for");
}

/* Whether neighbouring indices read one element here, or neighbouring ones. */
static bool reads_side_by_side(const reader *r, int name, int first_open) {
    for (int open = first_open; has(r, open, "["); open = r->body->after[open]) {
        const int close = r->body->after[open] - 1;
        for (int i = open + 1; i < close; i++) {
            const symbol *named = declaration_of(r, i) < 0 ? symbol_at(r, i) : nullptr;
            if (named && named->kind == SYMBOL_INDEX && named->index == r->loop.lane_index
                    ? has(r, close + 1, "[") || has(r, i - 1, "*") || has(r, i + 1, "*") ||
                          (has(r, i + 1, ")") && has(r, i + 2, "*"))
                : named ? named->kind == SYMBOL_BUFFER
                        : declaration_of(r, i) >= 0 && !is_inner_counter(r, i) &&
                              !(r->loop.counter && has(r, i, r->loop.counter)))
                return false;
        }
    }
    return has(r, name + 1, "[");
}

/* Whether a local array's subscript becomes a constant once the short loops are unrolled. */
static bool stays_in_registers(const reader *r, int name) {
    for (int i = name + 2; i < r->body->after[name + 1]; i++)
        if (is_name(r, i) && !is_inner_counter(r, i))
            return false;
    return true;
}

/* Whether the use here is such as `points[i][d]`, with nothing to check or convert. */
static bool may_turn(const reader *r, int place) {
    const model_use *use = use_at(r->source, place);
    if (!use || !r->loop.lanes_are_kept)
        return false;
    const hyc_buffer *buffer = &r->a->buffers[r->table->accesses[use->access].buffer];
    return buffer->rank == 2 && buffer->type.bytes >= sizeof(float) &&
           buffer->type.bytes <= sizeof(double) && reads_lanes_row(&r->loop, use) &&
           use->subscripts[0].never_above && use->subscripts[1].never_below &&
           use->subscripts[1].never_above;
}

/* Whether the use here is a variable of a nest's body. A value is loaded anew for each round. */
static bool is_variable(const reader *r, int place) {
    const model_use *use = use_at(r->source, place);
    return use && r->source->nest && !r->loop.lanes_are_kept &&
           (use->kind == USE_TERM || use->kind == USE_VARIABLE ||
            (use->kind == USE_VALUE && !has_heading(&r->loop)));
}

/* Whether the use here is of the lane's own column of a buffer that it writes. */
static bool is_own_column(const reader *r, int place, int access) {
    const model_access *details = &r->source->accesses[access];
    const hyc_access *table = &r->table->accesses[access];
    return use_at(r->source, place) && hyc_writes(table->mode) && !hyc_reduces(table->mode) &&
           !details->whole && r->loop.counter &&
           details->index_of_axis[r->a->buffers[table->buffer].rank - 1] == r->loop.lane_index;
}

static bool may_reach(reader *r, int place, int access) {
    const hyc_access *table = &r->table->accesses[access];
    const bool turns = may_turn(r, place);
    r->loop.turned |= (uint64_t)turns << access;
    return (table->mode == HYC_READ || is_own_column(r, place, access)) &&
           (table->view == HYC_WHOLE || r->source->nest) &&
           reads_side_by_side(r, place, turns ? r->body->after[place + 1] : place + 1);
}

static bool may_vectorise_at(reader *r, int place) {
    const int array = array_at(r, place);
    if (is_deferred(r, place) || is_variable(r, place))
        return true;
    if (array >= 0)
        return may_reach(r, place, array);
    if (has(r, place + 1, "[") && declaration_of(r, place) >= 0)
        return stays_in_registers(r, place);
    if (has(r, place, "% %="))
        return literal_at(r, place + 1) > 0;
    return has(r, place, "for") ? is_short_loop(r, place)
                                : !has(r, place, "while do switch hyc_fold HYC_ASSERT printf");
}

bool may_vectorise(reader *r) {
    int cells = 0;
    for (int k = 0; k < r->loop.local_count; k++)
        cells += r->locals[k].cells ? r->locals[k].cells : 1;
    if (cells > MOST_CELLS || r->loop.callee) /* the rounds use only the helper's locals */
        return cells <= MOST_CELLS;
    for (int i = r->loop.test; i < r->loop.end; i++)
        if (!may_vectorise_at(r, i))
            return false;
    return !has_checks(r, r->loop.test, r->loop.end);
}

static bool is_pure(const reader *r) {
    for (int i = 0; i < r->loop.end; i++)
        if (!is_deferred(r, i) && !is_variable(r, i) &&
            (is_opaque(r, i) || has(r, i, EFFECTS " break") ||
             (array_at(r, i) >= 0 && r->table->accesses[array_at(r, i)].mode != HYC_READ)))
            return false;
    return r->loop.upper && !has_checks(r, 0, r->loop.end);
}

/* Whether the stream is only drawn from, and as often by each index that is still in the loop. */
static bool is_steady(const reader *r, const char *name) {
    for (int i = 0; i < r->loop.end; i++) {
        if (is_opaque(r, i) && has(r, i + 1, "(") && has_any(r, i, r->body->after[i + 1], name))
            return false;
        if (has(r, i, name) && !r->declares[i] && !(has(r, i - 1, "&") && has(r, i - 3, DRAWS)))
            return false;
        if (i == r->loop.keyword)
            i = r->loop.first - 1;
        if (!has(r, i, "if else ? && || while for do switch") || is_short_loop(r, i))
            continue;
        const int last = next_of(r, i, "; {");
        const int end = last < r->body->count ? r->body->after[last] : last;
        if (has_any(r, i, end, name) || has_any(r, i, end, "continue"))
            return false;
    }
    return !has_any(r, r->loop.keyword, r->loop.first, name);
}

/* A bundle of draws takes whole blocks of a stream, and so saves most of their cost. But GCC does
 * not vectorise one that has a way out of each round. */
static void choose_bundles(reader *r) {
    r->loop.in_bundles = r->loop.counter && r->loop.end - r->loop.first <= LONGEST_BUNDLED &&
                         !has_any(r, r->loop.first, r->loop.end, "break return");
    for (model_local *local = r->locals; local < r->locals + r->loop.local_count; local++) {
        const bool steady = local->is_rng && r->loop.counter && is_steady(r, local->name);
        r->loop.in_bundles &= !local->is_rng || steady;
        local->seed = steady && r->loop.is_pure ? local->seed : nullptr;
    }
}

bool can_resume(const reader *r) {
    for (int k = 0; k < r->table->access_count; k++)
        if (r->table->accesses[k].appends || r->table->accesses[k].scans)
            return false;
    for (int i = 0; i < r->loop.end; i++)
        if (array_at(r, i) >= 0 && r->source->accesses[array_at(r, i)].start == START_STAGED)
            return false;
    return !has_any(r, 0, r->body->count, "goto static") && !strchr(r->source->body.text, '#');
}

/* Of a nest that has two plain ranges, and writes only terms that all keep one of them; else -1. */
static int find_kept_index(const model_nest *nest) {
    if (!nest || nest->index_count != 2 || !nest->ranges[0].plain || !nest->ranges[1].plain ||
        nest->stores || nest->term_count == 0)
        return -1;
    const unsigned kept = nest->terms[0].indices;
    for (int k = 0; k < nest->term_count; k++)
        if (nest->terms[k].indices != kept)
            return -1;
    return kept == 1 ? 0 : kept == 2 ? 1 : -1;
}

static bool suits_kept_lanes(const reader *r) {
    for (int k = 0; k < r->loop.local_count; k++)
        if (r->locals[k].is_rng)
            return false;
    return r->loop.is_pure && has_heading(&r->loop) && !r->loop.expansion &&
           __builtin_popcountll(r->loop.turned) <= MOST_TURNED;
}

int pass_statement(reader *r, int place) {
    return has(r, place, TYPES) ? read_declaration(r, place) : end_of_statement(r, place);
}

bool read_long_loop(reader *r) {
    int place = 0;
    while (!has(r, place, "for while") || is_short_loop(r, place))
        if ((place = pass_statement(r, place)) == 0)
            return false;
    if (!has(r, place + 1, "(") || !read_heading(r, place))
        return false;
    read_counter_of(r);
    find_deferrals(r, r->loop.first);
    return true;
}

static bool read_as_one_round(reader *r) {
    r->loop = (model_lockstep){.end = r->body->count, .lower = "0", .upper = "1"};
    r->locals = nullptr;
    for (int place = 0; place < r->body->count;)
        place = find_deferrals(r, place);
    return r->loop.deferral_count > 0;
}

static bool is_same_in_all_rounds(const reader *r, const model_use *use) {
    const hyc_access *access = &r->table->accesses[use->access];
    const hyc_buffer *buffer = &r->a->buffers[access->buffer];
    bool same = use->kind == USE_MEMORY && access->mode == HYC_READ &&
                (HYC_IS_INTEGER(buffer->type.kind) || buffer->type.kind == HYC_FLOATING);
    for (const model_subscript *each = use->subscripts; each < use->subscripts + buffer->rank;
         each++)
        same &= each->direct && each->never_below && each->never_above;
    return same;
}

static void read_early(reader *r) {
    const model_routine *source = r->source;
    for (const model_use *use = source->uses; use < source->uses + source->use_count; use++) {
        if (use->token < r->loop.test || use->token >= r->loop.end ||
            !is_same_in_all_rounds(r, use))
            continue;
        *ARENA_APPEND(r->a->arena, r->locals, r->loop.local_count) = (model_local){
            arena_printf(r->a->arena, "hyc_early_%d", use->token),
            r->a->buffer_details[r->table->accesses[use->access].buffer].type_name, .early = use};
    }
}

static const model_lockstep *try_lanes(reader r, int index, bool kept) {
    r.loop.lane_index = index;
    r.loop.lanes_are_kept = kept;
    if (index < 0 || !may_vectorise(&r))
        return nullptr;
    r.loop.is_pure = is_pure(&r);
    if (kept && !suits_kept_lanes(&r))
        return nullptr;
    choose_bundles(&r);
    if (!r.loop.is_pure && has_heading(&r.loop))
        read_early(&r);
    r.loop.locals = r.locals;
    r.loop.deferrals = r.deferrals;
    return hyc_duplicate(r.a->arena, &r.loop, sizeof r.loop);
}

const model_lockstep *find_lockstep(analysis *a, int routine, const code *body,
                                    const bool *declares) {
    reader r = {a,        &a->routines[routine], &a->routine_details[routine], body,
                declares, .known = a->helpers};
    if (!(r.table->flags & HYC_CPU_BODY) || body->count > LONGEST_BODY ||
        r.table->access_count > MOST_ACCESSES || a->sink->errors > 0 ||
        !(read_long_loop(&r) || read_loop_in_helper(&r) || read_loop_in_macro(&r) ||
          read_as_one_round(&r)) ||
        !can_resume(&r) || (r.loop.deferral_count > 0 && !repays_deferring(&r)))
        return nullptr;
    const model_lockstep *kept = try_lanes(r, find_kept_index(r.source->nest), true);
    return kept ? kept : try_lanes(r, r.source->index_count - 1, false);
}
