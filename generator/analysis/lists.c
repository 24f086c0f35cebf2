/* Lists and their counts. A list's first extent becomes a size that stands for its count, so bare
 * names, proofs and checks follow as for any extent. The count itself stays an ordinary buffer,
 * which is added to every routine and every swap that has one of its lists. */
#include "generator/analysis/analysis.h"

#include <string.h>

int capacity_of(const analysis *a, int size) {
    return a->sizes[size].rule == HYC_SIZE_COUNT ? a->sizes[size].left : size;
}

int count_of(const analysis *a, int buffer) {
    if (buffer == NOT_FOUND || a->buffers[buffer].rank == 0)
        return NOT_FOUND;
    const hyc_size *first = &a->sizes[a->buffers[buffer].extents[0]];
    return first->rule == HYC_SIZE_COUNT ? first->right : NOT_FOUND;
}

/* Contents that come from outside the call need a count that does. */
static const char *find_fault_of_count(const analysis *a, int list, int count) {
    const hyc_role role = a->buffers[list].role, own = a->buffers[count].role;
    const char *type = a->buffer_details[count].type_name;
    if (!is_single(a, count) || !may_be_integer(a->buffers[count].type, type) ||
        strcmp(type, "bool") == 0)
        return "a count is one integer, as in 'count : int64_t, 1'";
    if (role == HYC_STATE && own != HYC_STATE)
        return "the count of a list that is state must be state too";
    if ((role == HYC_INPUT || role == HYC_INOUT) && (own == HYC_SCRATCH || own == HYC_OUTPUT))
        return "the caller gives this list, so its count needs the role (i) or (io)";
    if (a->buffers[count].is_count &&
        capacity_of(a, a->buffers[count].counted) != a->buffers[list].extents[0])
        return "lists that share a count need one capacity";
    return nullptr;
}

static void give_count(analysis *a, int list) {
    const word name = a->spec->buffers[list].extents.counter;
    const int count = name.text ? resolve_buffer(a, name) : NOT_FOUND;
    if (count == NOT_FOUND || a->buffers[list].rank == 0)
        return;
    const char *fault = find_fault_of_count(a, list, count);
    if (fault) {
        report_error(a->sink, name.at, "%s", fault);
        report_note(a->sink, a->spec->buffers[count].name.at, "it is declared here");
        a->buffers[list].rank = 0;
        return;
    }
    if (!a->buffers[count].is_count)
        a->buffers[count].counted = add_count_size(a, a->buffers[list].extents[0], count);
    a->buffers[count].is_count = true;
    a->buffers[list].extents[0] = a->buffers[count].counted;
}

static int buffer_named(const analysis *a, word name) {
    const symbol *named = find_symbol(a, name);
    return named && named->kind == SYMBOL_BUFFER ? named->index : NOT_FOUND;
}

/* What the spec that names a list here calls its count. An importer may call both otherwise. */
static word count_named_by(const analysis *a, word list) {
    const part *owner = part_at(a, list.at);
    const int own = table_find(&owner->buffer_names, list.text, strlen(list.text));
    return (word){owner->spec->buffers[own].extents.counter.text, list.at};
}

static bool has_word(const access_syntax *access, const char *text) {
    for (int k = 0; k < access->modes.count; k++)
        if (strcasecmp(access->modes.items[k].text, text) == 0)
            return true;
    return false;
}

static bool lists_buffer(const analysis *a, const routine_syntax *routine, int buffer) {
    for (int k = 0; k < routine->access_count; k++)
        if (buffer_named(a, routine->accesses[k].buffer) == buffer)
            return true;
    return false;
}

/* A count is appended to along with its list, and otherwise read. */
static void add_counts_to_routine(analysis *a, routine_syntax *routine) {
    const routine_syntax stated = *routine;
    routine->accesses = nullptr;
    routine->access_count = 0;
    for (int k = 0; k < stated.access_count; k++)
        *ARENA_APPEND(a->arena, routine->accesses, routine->access_count) = stated.accesses[k];
    for (int k = 0; k < stated.access_count; k++) {
        const access_syntax *list = &stated.accesses[k];
        const int count = count_of(a, buffer_named(a, list->buffer));
        if (count == NOT_FOUND || lists_buffer(a, routine, count))
            continue;
        word *read = ARENA_NEW(a->arena, word, 1);
        *read = (word){"r", list->buffer.at};
        *ARENA_APPEND(a->arena, routine->accesses, routine->access_count) = (access_syntax){
            count_named_by(a, list->buffer),
            has_word(list, "append") ? list->modes : (word_list){read, 1}, .implied = true};
    }
}

/* The pairs of one %swap. */
typedef struct swap {
    const step_syntax *pairs;
    int count;
} swap;

static int partner_in(const analysis *a, swap step, int buffer) {
    for (const step_syntax *pair = step.pairs; pair < step.pairs + step.count; pair++) {
        if (buffer_named(a, pair->target) == buffer)
            return buffer_named(a, pair->other);
        if (buffer_named(a, pair->other) == buffer)
            return buffer_named(a, pair->target);
    }
    return NOT_FOUND;
}

/* Whether every list of one count changes places with a list of the other. */
static bool check_all_swap(analysis *a, swap step, int count, int other) {
    for (int b = 0; b < a->spec->buffer_count; b++) {
        if (count_of(a, b) != count || count_of(a, partner_in(a, step, b)) == other)
            continue;
        report_error(
            a->sink, step.pairs->at,
            "this swaps the counts '%s' and '%s', so '%s' must swap with a list of '%s' too",
            a->buffers[count].name, a->buffers[other].name, a->buffers[b].name,
            a->buffers[other].name);
        report_advice(a->sink,
                      "lists that share a count swap in one step: '%%swap (x, x2, y, y2)'");
        return false;
    }
    return true;
}

static void check_named_once(analysis *a, swap step, int pair) {
    const word names[] = {step.pairs[pair].target, step.pairs[pair].other};
    for (size_t k = 0; k < COUNT_OF(names); k++) {
        const int buffer = buffer_named(a, names[k]);
        if (buffer != NOT_FOUND && partner_in(a, (swap){step.pairs, pair}, buffer) != NOT_FOUND)
            report_error(a->sink, names[k].at, "'%s' is in this swap twice", names[k].text);
        else if (buffer != NOT_FOUND && a->buffers[buffer].is_count)
            report_error(a->sink, names[k].at, "'%s' is a count, which swaps along with its lists",
                         names[k].text);
        else
            continue;
        return;
    }
}

static void add_counts_to_swap(analysis *a, spec_syntax *spec, swap step) {
    const int first_added = spec->step_count;
    for (int k = 0; k < step.count; k++) {
        check_named_once(a, step, k);
        step_syntax pair = step.pairs[k];
        const int count = count_of(a, buffer_named(a, pair.target));
        const int other = count_of(a, buffer_named(a, pair.other));
        const swap added = {spec->steps + first_added, spec->step_count - first_added};
        if ((count == NOT_FOUND) != (other == NOT_FOUND))
            report_error(a->sink, pair.at, "a list swaps only with another list");
        if (count == NOT_FOUND || other == NOT_FOUND || count == other ||
            partner_in(a, added, count) != NOT_FOUND)
            continue;
        if (!check_all_swap(a, step, count, other) || !check_all_swap(a, step, other, count))
            return;
        pair.target = count_named_by(a, pair.target);
        pair.other = count_named_by(a, pair.other);
        *ARENA_APPEND(a->arena, spec->steps, spec->step_count) = pair;
    }
}

static void add_counts_to_order(analysis *a, spec_syntax *spec) {
    const step_syntax *stated = spec->steps;
    const int count = spec->step_count;
    spec->steps = nullptr;
    spec->step_count = 0;
    for (int s = 0, first = 0; s < count; s++) {
        *ARENA_APPEND(a->arena, spec->steps, spec->step_count) = stated[s];
        first = stated[s].joined ? first : s;
        if (stated[s].keyword == STEP_SWAP && (s + 1 == count || !stated[s + 1].joined))
            add_counts_to_swap(a, spec, (swap){&stated[first], s + 1 - first});
    }
}

void lower_lists(analysis *a) {
    for (int b = 0; b < a->spec->buffer_count; b++)
        give_count(a, b);
    spec_syntax *spec = ARENA_NEW(a->arena, spec_syntax, 1);
    *spec = *a->spec;
    spec->routines = ARENA_NEW(a->arena, routine_syntax, spec->routine_count);
    for (int r = 0; r < spec->routine_count; r++) {
        spec->routines[r] = a->spec->routines[r];
        add_counts_to_routine(a, &spec->routines[r]);
    }
    add_counts_to_order(a, spec);
    a->spec = spec;
}

static int find_access(const analysis *a, int routine, int buffer) {
    for (int k = 0; buffer != NOT_FOUND && k < a->routines[routine].access_count; k++)
        if (a->routines[routine].accesses[k].buffer == buffer)
            return k;
    return NOT_FOUND;
}

bool sets_count_of(const analysis *a, int routine, int buffer) {
    const int count = find_access(a, routine, count_of(a, buffer));
    return count != NOT_FOUND && hyc_writes(a->routines[routine].accesses[count].mode);
}

/* What is wrong with how a routine has a list, given how it has the count. */
static const char *find_fault_of_list(const analysis *a, int routine, int access, int count) {
    const routine_syntax *syntax = &a->spec->routines[routine];
    const hyc_access *table = a->loops[routine].table, *list = &table[access];
    if (!syntax->loop.text)
        return list->appends && !hyc_writes(table[count].mode)
                   ? "a hand-written routine that appends also sets the count; list that as (w)"
                   : nullptr;
    for (int k = 0; list->appends && k < syntax->access_count; k++)
        if (syntax->accesses[k].arg_of.text)
            return "a body that appends cannot have an 'arg'; find that in a routine of its own";
    if (list->appends && syntax->stubs.count > 0)
        return "a body that appends cannot have a %stub; write both devices by hand, or neither";
    if (list->appends ? !syntax->accesses[count].implied || !table[count].appends
                      : table[count].appends)
        return "a body that appends cannot otherwise use that count, or its other lists";
    if (list->appends && list->mode != table[count].mode)
        return "lists that share a count all keep their items, or none does";
    return nullptr;
}

static const char *find_fault(const analysis *a, int routine, int access) {
    const hyc_access *own = &a->loops[routine].table[access];
    const model_access *details = &a->loops[routine].accesses[access];
    const int count = find_access(a, routine, count_of(a, own->buffer));
    if (own->appends && (count == NOT_FOUND || a->buffers[own->buffer].rank > 1))
        return "'append' takes a list of one extent, such as 'found : int, count <= room'";
    if (own->appends && details->whole)
        return "'append' does not go with 'whole'";
    if (count == NOT_FOUND)
        return nullptr;
    if (hyc_reduces(own->mode) && sets_count_of(a, routine, own->buffer))
        return "a routine that sets a count cannot reduce into its list";
    return find_fault_of_list(a, routine, access, count);
}

void check_list_accesses(analysis *a, int routine) {
    const routine_syntax *syntax = &a->spec->routines[routine];
    loop_facts *loop = &a->loops[routine];
    const int count = a->routines[routine].access_count;
    for (int k = 0; k < count; k++) {
        if (!loop->sound[k])
            continue;
        const int buffer = loop->table[k].buffer;
        const char *fault = syntax->accesses[k].implied ? nullptr : find_fault(a, routine, k);
        if (fault) {
            report_error(a->sink, syntax->accesses[k].buffer.at, "%s", fault);
            loop->unsound = true;
            break;
        }
        if (a->buffers[buffer].is_count)
            a->routines[routine].flags |= HYC_LISTS;
    }
    for (int k = 0; k < count; k++) {
        hyc_access *access = &loop->table[k];
        access->appends &= syntax->loop.text != nullptr; /* by hand, it is a plain write */
        /* One index that makes a list has all its room, and nothing says how much to clear. */
        loop->accesses[k].whole |= syntax->loop.text && syntax->index_count == 0 &&
                                   !access->appends && sets_count_of(a, routine, access->buffer);
    }
}
