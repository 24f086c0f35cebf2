/* A macro could hide any effect, so every name must be known. */
#include "generator/analysis/teams.h"

#include "base/rules.h"
#include "generator/analysis/costs.h"
#include "generator/analysis/helpers.h"

#include <string.h>

enum { LONGEST_BODY = 1024, MOST_UNROLLED = 32, DEEPEST_HELPER = 4 };

#define PLAIN_WORDS                                                                                \
    "const bool char short int long signed unsigned float double int8_t int16_t int32_t int64_t "  \
    "uint8_t uint16_t uint32_t uint64_t size_t params break continue true false INFINITY NAN "     \
    "HUGE_VALF FLT_MAX DBL_MAX INT_MAX M_PI"
#define REFUSED_WORDS                                                                              \
    "do goto switch static extern typedef struct union enum asm __asm__ hyc_fold hyc_append ->"

int after_statement(const code *body, int place) {
    if (code_has(body, place, "{"))
        return body->after[place];
    if (!code_has(body, place, "for while if") || !code_has(body, place + 1, "("))
        return next_outside_brackets(body, place, ";") + 1;
    const int end = after_statement(body, body->after[place + 1]);
    return code_has(body, place, "if") && code_has(body, end, "else")
               ? after_statement(body, end + 1)
               : end;
}

bool is_statement_start(const code *body, int place) {
    return place == 0 || code_has(body, place - 1, "; { } ) else");
}

bool is_written_row(const team_reader *r, int place) {
    const int access = r->meanings[place].access;
    return access >= 0 && r->table->accesses[access].view == HYC_ROW &&
           hyc_writes(r->table->accesses[access].mode);
}

bool is_long_loop(const team_reader *r, int place) {
    if (!code_has(r->body, place, "for while") || !code_has(r->body, place + 1, "("))
        return false;
    const counter_list *counters = &r->found->counters;
    for (const counter *c = counters->items; c < counters->items + counters->count; c++)
        if (c->loop.first == r->body->after[place + 1])
            return c->loop.span <= 0 || c->loop.span > MOST_UNROLLED;
    return true;
}

static bool is_variable_name(const code *body, int place) {
    return code_has_name(body, place) && !code_has(body, place - 1, ".");
}

static int end_of_scope(const code *body, int declaration) {
    for (int open = declaration; open >= 0; open--) {
        if (body->after[open] <= declaration)
            continue;
        if (code_has(body, open, "{"))
            return body->after[open];
        if (code_has(body, open, "(") && code_has(body, open - 1, "for"))
            return after_statement(body, open - 1);
    }
    return body->count;
}

static meaning meaning_of(const team_reader *r, const bool *declares, int place) {
    const c_token name = r->body->tokens[place];
    meaning found = {-1, .access = -1};
    if (!is_variable_name(r->body, place))
        return found;
    for (int i = place; i >= 0; i--)
        if (declares[i] && c_tokens_match(r->body->tokens[i], name) &&
            place < end_of_scope(r->body, i))
            return (meaning){i, .access = -1};
    found.named = find_in_scope(r->found->a, name.text, name.length);
    for (int k = 0; found.named && k < r->table->access_count; k++)
        if (found.named->kind == SYMBOL_BUFFER &&
            r->table->accesses[k].buffer == found.named->index)
            found.access = k;
    return found;
}

/* A function of numbers, with no loop and no effect. */
static bool is_formula(const helpers *all, c_token name, int depth) {
    const helper *found = find_certain_helper(all, name);
    if (!found || depth > DEEPEST_HELPER)
        return false;
    const code *text = found->header;
    for (int i = found->name + 1; i < found->end; i++) {
        const bool calls = code_has_name(text, i) && code_has(text, i + 1, "(");
        if (code_has(text, i, i < found->first ? "* [ &" : "for while " REFUSED_WORDS) ||
            (calls && !is_known_word(text->tokens[i]) &&
             !is_formula(all, text->tokens[i], depth + 1)))
            return false;
    }
    return true;
}

static bool is_understood(const team_reader *r, int place) {
    const analysis *a = r->found->a;
    const c_token name = r->body->tokens[place];
    const meaning own = r->meanings[place];
    if (own.declaration >= 0 || code_has(r->body, place, PLAIN_WORDS) || is_known_word(name))
        return true;
    if (code_has(r->body, place + 1, "("))
        return is_formula(a->helpers, name, 0);
    const helper *constant = find_helper(a->helpers, name);
    const bool is_type =
        place + 1 < r->body->count && r->meanings[place + 1].declaration == place + 1;
    return own.named || a->model->include_count == 0 || (constant ? !constant->is_opaque : is_type);
}

/* A pointer to a variable or to a written row would escape the rules for those. */
static bool may_take_address(const team_reader *r, int place) {
    if (is_written_row(r, place))
        return !code_has(r->body, place + 1, "[");
    if (!code_has(r->body, place, "&") || code_has(r->body, place - 1, "]") ||
        code_token(r->body, place - 1).kind != C_PUNCTUATION || place + 1 == r->body->count)
        return false;
    const int access = r->meanings[place + 1].access;
    return r->body->tokens[place + 1].kind != C_NUMBER &&
           (access < 0 || r->table->accesses[access].mode != HYC_READ);
}

/* The name of what an operator assigns, or -1 if that is more than a name, subscripts and members.
 */
static int target_of(const code *body, int place) {
    if (code_has(body, place, "++ --") && !code_has_name(body, place - 1) &&
        !code_has(body, place - 1, "]"))
        return code_has_name(body, place + 1) && !code_has(body, place + 2, "[ . (") ? place + 1
                                                                                     : -1;
    for (int name = place - 1; name >= 0; name--) {
        int end = after_subscripts_of(body, name);
        while (code_has(body, end, "."))
            end += 2;
        if (is_variable_name(body, name) && end == place)
            return name;
    }
    return -1;
}

/* False if the operator may write through a pointer. */
static bool note_assignment(team_reader *r, int place) {
    const int name = target_of(r->body, place);
    if (name < 0)
        return false;
    meaning *target = &r->meanings[name];
    if (target->declaration == name)
        return true;
    target->is_assigned = true;
    if (code_has(r->body, name - 1, "*"))
        return false;
    return target->declaration < 0 ? target->access >= 0
                                   : !code_has(r->body, name + 1, "[") ||
                                         (code_has(r->body, target->declaration + 1, "[") &&
                                          !code_has(r->body, target->declaration - 1, "*"));
}

static bool read_tokens_of_body(team_reader *r, const bool *declares) {
    for (int i = 0; i < r->body->count; i++)
        r->meanings[i] = meaning_of(r, declares, i);
    for (int i = 0; i < r->body->count; i++)
        if (code_has(r->body, i, REFUSED_WORDS) || may_take_address(r, i) ||
            (is_variable_name(r->body, i) && !is_understood(r, i)) ||
            (code_has(r->body, i, WRITING_OPERATORS) && !note_assignment(r, i)))
            return false;
    return true;
}

/* Each index must have all that it writes to itself, as variables or as rows of numbers. */
static bool writes_only_its_own(const team_reader *r) {
    for (int k = 0; k < r->table->access_count; k++) {
        const hyc_access *access = &r->table->accesses[k];
        const hyc_type type = r->found->a->buffers[access->buffer].type;
        if (strchr(r->found->a->buffer_details[access->buffer].type_name, '*') ||
            (hyc_writes(access->mode) &&
             (access->view == HYC_WHOLE ||
              (access->view == HYC_ROW && (!type.bytes || hyc_is_narrow(type))))))
            return false;
    }
    return true;
}

/* One lane stores at the end of the statement, so nothing else in it may depend on that. */
static bool note_store(team_reader *r, int place) {
    const int sign = after_subscripts_of(r->body, place);
    *ARENA_APPEND(r->found->a->arena, r->team.stores, r->team.store_count) = place;
    return is_statement_start(r->body, place) && code_has(r->body, sign, WRITING_OPERATORS) &&
           code_has(r->body, next_outside_brackets(r->body, sign, "; , )"), ";");
}

static bool has_long_loop_inside(const team_reader *r, int keyword) {
    const int end = after_statement(r->body, keyword);
    for (int i = keyword + 1; i < end; i++)
        if (is_long_loop(r, i))
            return true;
    return false;
}

/* The innermost long loops must all be shared, or the lanes would repeat much work. */
static bool read_statements(team_reader *r) {
    for (int i = 0; i < r->body->count; i++) {
        if (is_long_loop(r, i) && !has_long_loop_inside(r, i)) {
            if (!share_loop(r, i))
                return false;
            i = after_statement(r->body, i) - 1;
        } else if (is_written_row(r, i) && r->meanings[i].is_assigned && !note_store(r, i)) {
            return false;
        }
    }
    return r->team.loop_count > 0;
}

const model_team *find_team(const body_uses *found, const bool *declares) {
    analysis *a = found->a;
    team_reader r = {found, found->code, &a->routines[found->routine],
                     .source = &a->routine_details[found->routine]};
    const unsigned flags = r.table->flags & (HYC_GPU_BODY | HYC_HEAVY | HYC_NEST | HYC_LISTS);
    if (flags != (HYC_GPU_BODY | HYC_HEAVY) || a->sink->errors > 0 ||
        r.body->count > LONGEST_BODY || strchr(r.source->body.text, '#'))
        return nullptr;
    r.meanings = ARENA_NEW(a->arena, meaning, r.body->count + 1);
    r.team.is_filled = ARENA_NEW(a->arena, bool, r.table->access_count + 1);
    return writes_only_its_own(&r) && read_tokens_of_body(&r, declares) && read_statements(&r)
               ? hyc_duplicate(a->arena, &r.team, sizeof r.team)
               : nullptr;
}
