/* Checks %for bodies against their routines' declarations. It works on tokens alone, and reports
 * only definite errors. The C compiler catches the rest, since read-only buffers are const there.
 */
#include "generator/analysis/borders.h"
#include "generator/analysis/joint_loops.h"
#include "generator/analysis/lockstep.h"
#include "generator/analysis/subscripts.h"
#include "generator/analysis/teams.h"

#include <string.h>

typedef struct local {
    symbol *hidden;
    int block_end;
} local;

typedef enum place_kind { IN_BLOCK, IN_MEMBERS, IN_EXPRESSION } place_kind;

typedef struct body {
    analysis *a;
    arena scratch;
    hyc_routine *routine;
    const model_routine *details;
    code code;
    body_uses found;
    uint64_t rounds;              /* bit k: it names round k */
    bool *declares;               /* by token: it is the name in a declaration */
    bool *searched;               /* by token: for further names, which keeps that search linear */
    place_kind *places;           /* by token */
    bool seen[HYC_MAX_ACCESSES];  /* by access: the body names the buffer itself */
    int hidden[HYC_MAX_ACCESSES]; /* by access: one more than the place of a local that hides it */
    local *locals;                /* a stack */
    int local_count;
    lookup_table reported; /* names; one error for each is enough */
} body;

static bool has(const body *b, int place, const char *words) {
    return code_has(&b->code, place, words);
}

#define ATOMICS                                                                                    \
    "hyc_atomic_add hyc_atomic_min hyc_atomic_max hyc_atomic_or hyc_atomic_and "                   \
    "hyc_atomic_exchange "                                                                         \
    "hyc_atomic_cas"
#define ATTRIBUTES "__attribute__ alignas _Alignas"
#define TYPE_WORDS "bool char short int long signed unsigned float double const volatile"

/* If `float *x`, `float (x)` or, after a comma, `*y` starts here, marks its name. */
static bool mark_declarator(body *b, int first, int least_tokens) {
    int end = first, tokens = 0, last = first;
    for (;; end++) {
        if (has(b, end, ATTRIBUTES) && has(b, end + 1, "(")) {
            end = b->code.after[end + 1] - 1;
        } else if (code_has_name(&b->code, end) || has(b, end, "* &")) {
            last = end;
            tokens++;
        } else if (!has(b, end, "(") || (tokens ? !has(b, last, TYPE_WORDS) : least_tokens > 1)) {
            break;
        }
    }
    bool found = tokens >= least_tokens && code_has_name(&b->code, last);
    if (found)
        b->declares[last] = true;
    return found;
}

static bool starts_line(const body *b, int place) {
    const char *gap = b->code.tokens[place - 1].text + b->code.tokens[place - 1].length;
    const char *line_end = memchr(gap, '\n', b->code.tokens[place].text - gap);
    return line_end && line_end[-1] != '\\';
}

/* Preprocessor lines are no statements: they become empty ones. */
static void blank_directives(body *b) {
    for (int i = 0; i < b->code.count; i++) {
        if (!has(b, i, "#"))
            continue;
        int end = i + 1;
        while (end < b->code.count && !starts_line(b, end))
            end++;
        for (; i < end; i++)
            b->code.tokens[i] = (c_token){C_PUNCTUATION, ";", 1};
        i--;
    }
}

static bool starts_statement(const body *b, int place) {
    return place == 0 || has(b, place - 1, "; { }") ||
           (has(b, place - 1, "(") && has(b, place - 2, "for"));
}

/* What the bracket here holds. `closed` is the opening partner of the latest closing bracket. */
static place_kind kind_inside(const body *b, int place, int closed) {
    if (!has(b, place, "{"))
        return has(b, place, "(") && has(b, place - 1, "for " TYPE_WORDS) ? b->places[place]
                                                                          : IN_EXPRESSION;
    if (code_opens_members(&b->code, place))
        return IN_MEMBERS;
    if (has(b, place - 1, "enum") || has(b, place - 2, "enum"))
        return b->places[place];
    const bool compound_literal = has(b, place - 1, ")") && (!code_has_name(&b->code, closed - 1) ||
                                                             has(b, closed - 1, "sizeof"));
    const bool has_statements = has(b, b->code.after[place] - 2, ";");
    return has_statements || (b->places[place] == IN_BLOCK && !has(b, place - 1, "=") &&
                              !compound_literal && has(b, b->code.after[place] - 2, "} )"))
               ? IN_BLOCK
               : IN_EXPRESSION;
}

/* `k * total` declares nothing in an initialiser or in a loop's condition, and a member of a
 * structure hides nothing. */
static void find_places(body *b) {
    int *open = ARENA_NEW(&b->scratch, int, b->code.count), depth = 0, closed = 0;
    place_kind here = IN_BLOCK;
    for (int i = 0; i < b->code.count; i++) {
        b->places[i] = here;
        if (has(b, i, "( [ {")) {
            open[depth++] = i;
            here = kind_inside(b, i, closed);
        } else if (has(b, i, ") ] }") && depth > 0) {
            closed = open[--depth];
            here = b->places[closed];
        } else if (has(b, i, ";") && depth > 0 && has(b, open[depth - 1], "(")) {
            here = IN_EXPRESSION;
        }
    }
}

/* Marks the names after the first in a declaration that starts here. */
static void mark_further_declarators(body *b, int first) {
    for (int i = first; i < b->code.count && !has(b, i, "; } )"); i = b->code.after[i]) {
        if (b->searched[i])
            return;
        b->searched[i] = true;
        if (has(b, i, ","))
            mark_declarator(b, i + 1, 1);
        if (has(b, i, "{") && !has(b, i - 1, "="))
            return; /* what follows a structure's members looks like a statement of its own */
    }
}

/* In `struct {...} name`, `enum {a, b} name` and `typeof(x) name` the type ends with a bracket. */
static void mark_after_type(body *b, int keyword) {
    int open = keyword + 1 + code_has_name(&b->code, keyword + 1);
    if (!has(b, open, "{") && !(has(b, open, "(") && open == keyword + 1))
        return;
    int end = b->code.after[open];
    if (mark_declarator(b, end, 1))
        mark_further_declarators(b, end);
    for (int i = open + 1; i < end && has(b, keyword, "enum"); i = b->code.after[i])
        if (has(b, i - 1, "{ ,"))
            b->declares[i] = true;
}

static void find_declarations(body *b) {
    for (int i = 0; i < b->code.count; i++) {
        if (!code_has_name(&b->code, i) || has(b, i, "return else do case goto"))
            continue;
        if (has(b, i, "struct union enum typeof __typeof__"))
            mark_after_type(b, i);
        if (has(b, i + 1, "(") && has(b, i + 2, "*") && has(b, i + 4, ")") && has(b, i + 5, "["))
            b->declares[i + 3] = true; /* float (*rows)[3] */
        if (starts_statement(b, i) && b->places[i] != IN_EXPRESSION && mark_declarator(b, i, 2))
            mark_further_declarators(b, i);
    }
}

/* Whether the name here, or an element or member of it, is assigned, stepped or added to. */
static bool is_assigned(const body *b, int place) {
    int next = after_subscripts_of(&b->code, place);
    bool member = has(b, next, ".");
    while (has(b, next, ".") && code_has_name(&b->code, next + 1))
        next += 2;
    if (has(b, next, "[ -> (") || (member && has(b, place - 1, "*")))
        return false; /* perhaps through a pointer that it holds */
    return has(b, next, WRITING_OPERATORS) || has(b, place - 1, "++ --");
}

static bool is_target_of(const body *b, int place, const char *function) {
    int bracket = place - 1 - has(b, place - 1, "&");
    return has(b, bracket, "(") && has(b, bracket - 1, function);
}

/* Returns the place of the name if no error has been reported for it yet. */
static bool first_complaint(body *b, int place, span *at) {
    c_token name = b->code.tokens[place];
    *at = source_token_span(b->a->source, name);
    return table_intern(&b->scratch, &b->reported, name.text, name.length, place) == place;
}

#define COMPLAIN(b, place, ...)                                                                    \
    do {                                                                                           \
        span at;                                                                                   \
        if (first_complaint(b, place, &at))                                                        \
            report_error((b)->a->sink, at, __VA_ARGS__);                                           \
    } while (0)

static void check_subscripted_buffer(body *b, int place, hyc_access access) {
    const char *name = b->a->buffers[access.buffer].name;
    if (access.mode == HYC_READ && (is_assigned(b, place) || is_target_of(b, place, ATOMICS)))
        COMPLAIN(b, place, "the body writes '%s', which it may only read; list it as '%s (%s)'",
                 name, name, is_assigned(b, place) ? "rw" : "rw, whole");
}

static void check_bare_buffer(body *b, int place, hyc_access access) {
    const hyc_buffer *buffer = &b->a->buffers[access.buffer];
    const char *name = buffer->name;
    bool assigned = is_assigned(b, place), folded = is_target_of(b, place, "hyc_fold");
    bool takes_fold = hyc_reduces(access.mode) && access.view == HYC_WHOLE;
    bool one_value = access.view == HYC_ELEMENT || access.view == HYC_SINGLE;
    if (one_value && buffer->type.bytes && has(b, place + 1, "["))
        COMPLAIN(b, place,
                 "here '%s' is one element, not an array; drop the subscript, give it all %d, or "
                 "list it with "
                 "'whole' after its mode",
                 name, buffer->rank);
    else if (folded && !takes_fold)
        COMPLAIN(b, place, "hyc_fold is for an array that is listed with (+), (min) or (max); %s",
                 hyc_reduces(access.mode) ? "assign to a one-element reduction"
                                          : "give this one such a mode");
    else if (takes_fold && !folded)
        COMPLAIN(b, place,
                 "all indices reduce into '%s' at once; give it all its subscripts, or use "
                 "'hyc_fold(%s, k, value)'",
                 name, name);
    else if (access.mode == HYC_READ && (assigned || is_target_of(b, place, ATOMICS)))
        COMPLAIN(b, place, "the body writes '%s', which it may only read; list it as '%s (%s)'",
                 name, name,
                 access.view == HYC_WHOLE                        ? "rw, whole"
                 : access.view == HYC_SINGLE && b->routine->rank ? "+"
                                                                 : "rw");
}

/* Says whether this is an append's use of the buffer, or ought to be. */
static bool check_append(body *b, int place, hyc_access access) {
    const hyc_buffer *buffer = &b->a->buffers[access.buffer];
    const bool appended = is_target_of(b, place, "hyc_append");
    if (appended && !access.appends)
        COMPLAIN(b, place, "hyc_append is for a list that the routine has as '%s (append)'",
                 buffer->name);
    else if (access.appends && (buffer->is_count || !appended || !has(b, place + 1, ",")))
        COMPLAIN(b, place,
                 "a body that appends cannot read that list or its count, and has only "
                 "'hyc_append(list, value)'");
    return appended || access.appends;
}

static void check_buffer(body *b, int place, int buffer) {
    for (int i = 0; i < b->routine->access_count; i++) {
        if (b->routine->accesses[i].buffer == buffer) {
            b->seen[i] = true;
            if (check_append(b, place, b->routine->accesses[i]))
                return;
            if (read_use(&b->found, place, i))
                check_subscripted_buffer(b, place, b->routine->accesses[i]);
            else if (!b->a->loops[b->found.routine].unsound) /* or the buffer has no view */
                check_bare_buffer(b, place, b->routine->accesses[i]);
            return;
        }
        if (b->routine->accesses[i].buffer == NOT_FOUND)
            return; /* it may be this one, misspelt */
    }
    const char *name = b->a->buffers[buffer].name;
    if (!has(b, place + 1, "("))
        COMPLAIN(b, place, "'%s' does not list the buffer '%s'; add '%s (%s)' to it",
                 b->routine->name, name, name, is_assigned(b, place) ? "rw" : "r");
}

static symbol *symbol_at(const body *b, int place) {
    c_token name = code_token(&b->code, place);
    return find_in_scope(b->a, name.text, name.length);
}

static bool is_on_both_devices(const body *b) {
    return b->routine->flags & HYC_CPU_BODY && b->routine->flags & HYC_GPU_BODY;
}

static void check_params(body *b, int place) {
    const symbol *member = has(b, place + 1, ".") ? symbol_at(b, place + 2) : nullptr;
    if (is_assigned(b, place))
        COMPLAIN(b, place, "a body cannot change the parameters; keep the value in a buffer");
    else if (member && member->kind == SYMBOL_PARAMETER && is_on_both_devices(b) &&
             b->a->parameters[member->index].form == PARAMETER_POINTER)
        COMPLAIN(b, place + 2,
                 "the pointer '%s' is good on one device only; pass the data as a buffer, or mark "
                 "the routine %%cpu or %%gpu",
                 member->name.text);
}

static void check_round(body *b, int place, const symbol *named) {
    span at;
    if (b->a->rounds[named->index].visible)
        b->rounds |= UINT64_C(1) << named->index;
    else if (!has(b, place + 1, "(") && first_complaint(b, place, &at))
        report_hidden_round(b->a, (word){named->name.text, at});
}

static void check_name(body *b, int place, const symbol *named) {
    const char *name = named->name.text;
    if (named->kind == SYMBOL_ROUND)
        check_round(b, place, named);
    if (named->kind == SYMBOL_BUFFER)
        check_buffer(b, place, named->index);
    else if (named->kind == SYMBOL_PARAMETER && named->progress == UNSEEN &&
             !has(b, place + 1, "("))
        COMPLAIN(b, place, "'%s' is a parameter; write 'params.%s'", name, name);
    else if (is_assigned(b, place))
        COMPLAIN(b, place, "'%s' is %s, which a body cannot change; copy it to a variable", name,
                 describe_symbol(named));
}

static bool is_use(const body *b, int place) {
    bool label = has(b, place + 1, ":") && starts_statement(b, place);
    return !label && !has(b, place - 1, ". -> :: goto struct union enum");
}

/* In `float x = 2 * x` the second x is already the new one, which has no value yet. */
static bool initialises_itself(const body *b, int place) {
    enum { FURTHEST = 256 }; /* tokens; this keeps the time linear */
    const c_token name = b->code.tokens[place];
    if (!has(b, place + 1, "="))
        return false;
    int end = place + 2;
    while (end < b->code.count && end < place + FURTHEST && !has(b, end, ", ; ) }"))
        end = b->code.after[end];
    for (int i = place + 2; i < end && i < place + FURTHEST; i++) {
        const c_token other = b->code.tokens[i];
        if (has(b, i, "sizeof") && has(b, i + 1, "("))
            i = b->code.after[i + 1] - 1;
        else if (c_tokens_match(other, name) && !has(b, i - 1, ". -> sizeof"))
            return true;
    }
    return false;
}

/* What is assigned to a local that hides a written buffer is lost. A local may hide a name that is
 * only read, as in any C, unless the body evidently means the hidden one. */
static void check_local(body *b, int place, const symbol *named) {
    const c_token name = b->code.tokens[place];
    const bool is_buffer = named && named->kind == SYMBOL_BUFFER;
    if (b->places[place] != IN_BLOCK || !named)
        return;
    for (int i = 0; is_buffer && i < b->routine->access_count; i++) {
        if (b->routine->accesses[i].buffer != named->index ||
            b->a->spec->routines[b->found.routine].accesses[i].implied)
            continue;
        if (hyc_writes(b->routine->accesses[i].mode))
            COMPLAIN(b, place,
                     "the local '%s' hides the buffer of that name, which would not get what is "
                     "assigned to it; drop the type to assign to the buffer, or rename the local",
                     named->name.text);
        else if (!b->hidden[i])
            b->hidden[i] = place + 1;
    }
    if (initialises_itself(b, place))
        COMPLAIN(b, place,
                 "the local '%.*s' hides %s even in its own initialiser, where it has no value "
                 "yet; rename the local",
                 (int)name.length, name.text, describe_symbol(named));
}

static void check_hidden_inputs(body *b) {
    for (int i = 0; i < b->routine->access_count; i++)
        if (b->hidden[i] && !b->seen[i] && !b->details->accesses[i].subscripted)
            COMPLAIN(b, b->hidden[i] - 1,
                     "the local '%s' hides the buffer of that name, so the body never reads the "
                     "buffer; rename the local",
                     b->a->buffers[b->routine->accesses[i].buffer].name);
}

static void check_sizeof(body *b, int place) {
    const int operand = place + 1 + has(b, place + 1, "(");
    const c_token token = code_token(&b->code, operand);
    if (is_on_both_devices(b) && token.kind == C_LITERAL && token.text[0] == '\'' &&
        (operand == place + 1 || has(b, operand + 1, ")")))
        COMPLAIN(
            b, operand,
            "a character constant is an int in C and a char in CUDA C++; give sizeof the type");
}

static void leave_blocks(body *b, int place) {
    while (b->local_count > 0 && b->locals[b->local_count - 1].block_end <= place)
        b->locals[--b->local_count].hidden->shadows--;
}

/* A local hides a name to the end of the braces around it, even if a `for` declared it. */
static void check_uses(body *b) {
    int *block_ends = ARENA_NEW(&b->scratch, int, b->code.count + 1), depth = 0;
    block_ends[0] = b->code.count;
    for (int i = 0; i < b->code.count; i++) {
        leave_blocks(b, i);
        bool enumerators = has(b, i - 1, "enum") || has(b, i - 2, "enum"); /* outlive the braces */
        if (has(b, i, "{")) {
            block_ends[depth + 1] = enumerators ? block_ends[depth] : b->code.after[i];
            depth++;
        } else if (has(b, i, "}") && depth > 0)
            depth--;
        if (!code_has_name(&b->code, i) || !is_use(b, i))
            continue;
        symbol *named = symbol_at(b, i);
        if (b->declares[i])
            check_local(b, i, named);
        if (has(b, i, "sizeof")) {
            check_sizeof(b, i);
        } else if (has(b, i, "for while do goto")) {
            b->routine->flags |= HYC_HEAVY;
            if (has(b, i, "for"))
                read_counter(b->a, &b->code, &b->found.counters, i, b->declares);
        } else if (has(b, i, "params")) {
            check_params(b, i);
        } else if (named && b->declares[i]) {
            b->locals[b->local_count++] = (local){named, block_ends[depth]};
            named->shadows++;
        } else if (named && !named->shadows) {
            check_name(b, i, named);
            read_modulus(&b->found, i);
        }
    }
    leave_blocks(b, b->code.count);
}

/* A body is given only the rounds that it names, as each has a cost on the GPU. */
static void list_rounds(body *b, model_routine *details) {
    model_round *rounds = nullptr;
    for (int k = 0; k < b->a->round_count; k++) {
        const symbol *round = &b->a->rounds[k].symbol;
        if (b->rounds >> k & 1) {
            *ARENA_APPEND(b->a->arena, rounds, details->body_round_count) =
                (model_round){round->name.text, round->number};
            b->routine->flags |= HYC_SEES_ROUND;
        }
    }
    details->body_rounds = rounds;
    if (b->routine->held_rounds)
        b->routine->held_rounds |= b->rounds;
}

/* The CPU runs the points that are away from the borders in a loop of their own. That pays if
 * the rows may be long, and a test changes along them. */
static void find_borders_of_rows(body *b, model_routine *details) {
    enum { SHORT_ROW = 64 };
    analysis *a = b->a;
    const loop_facts *loop = &a->loops[b->found.routine];
    const int last = details->index_count - 1;
    if (details->nest || details->lockstep || last < 0 || a->sink->errors > 0 ||
        (a->size_facts[loop->uppers[last]].known &&
         a->size_facts[loop->uppers[last]].value < SHORT_ROW))
        return;
    for (int i = 0; i < b->code.count; i++)
        if (has(b, i, "HYC_ASSERT")) /* its message quotes its condition */
            return;
    const model_borders found =
        find_borders(a, b->found.routine, &b->code, &b->found.counters, loop->uppers);
    if (found.margins[last].start > 0 || found.margins[last].end > 0)
        details->borders = found;
}

const bool *find_declared_names(analysis *a, const code *text) {
    body b = {.a = a, .code = *text};
    b.declares = ARENA_NEW(a->arena, bool, text->count + 1);
    b.searched = ARENA_NEW(&b.scratch, bool, text->count + 1);
    b.places = ARENA_NEW(&b.scratch, place_kind, text->count + 1);
    find_places(&b);
    find_declarations(&b);
    hyc_arena_free(&b.scratch);
    return b.declares;
}

void check_bodies(analysis *a) {
    for (int i = 0; i < a->spec->routine_count; i++) {
        if (!a->routine_details[i].body.text)
            continue;
        body b = {.a = a, .routine = &a->routines[i], .details = &a->routine_details[i]};
        b.code = split_code(a->source, &b.scratch, a->spec->routines[i].body);
        b.declares = ARENA_NEW(&b.scratch, bool, b.code.count);
        b.searched = ARENA_NEW(&b.scratch, bool, b.code.count);
        b.places = ARENA_NEW(&b.scratch, place_kind, b.code.count);
        b.locals = ARENA_NEW(&b.scratch, local, b.code.count);
        b.found = (body_uses){.a = a, .routine = i, .code = &b.code};
        enter_routine(a, i);
        blank_directives(&b);
        find_places(&b);
        find_declarations(&b);
        check_uses(&b);
        check_hidden_inputs(&b);
        settle_accesses(&b.found);
        list_rounds(&b, &a->routine_details[i]);
        a->routine_details[i].lockstep = find_lockstep(a, i, &b.code, b.declares);
        find_joint_loops(&b.found, b.declares);
        a->routine_details[i].team = find_team(&b.found, b.declares);
        find_borders_of_rows(&b, &a->routine_details[i]);
        leave_routine(a);
        hyc_arena_free(&b.scratch);
    }
}
