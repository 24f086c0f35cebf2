/* Declares names and looks them up. */
#include "generator/analysis/analysis.h"

#include <stdlib.h>
#include <string.h>

int find_keyword(const char *text, const char *const *keywords, int count) {
    for (int i = 0; i < count; i++)
        if (keywords[i] && strcasecmp(text, keywords[i]) == 0)
            return i;
    return NOT_FOUND;
}

symbol *find_symbol(const analysis *a, const char *name) {
    int number = table_find(&a->symbol_names, name, strlen(name));
    return number == NOT_FOUND ? nullptr : a->symbols[number];
}

static bool is_named(const symbol *candidate, const char *name, size_t length) {
    return c_token_is((c_token){C_IDENTIFIER, name, length}, candidate->name.text);
}

symbol *find_in_scope(analysis *a, const char *name, size_t length) {
    const int number = table_find(&a->symbol_names, name, length);
    if (number != NOT_FOUND)
        return a->symbols[number];
    for (int k = 0; k < a->index_count; k++)
        if (is_named(&a->indices[k], name, length))
            return &a->indices[k];
    for (int k = 0; k < a->round_count; k++)
        if (is_named(&a->rounds[k].symbol, name, length))
            return &a->rounds[k].symbol;
    return nullptr;
}

const char *describe_symbol(const symbol *symbol) {
    static const char *const kinds[] = {
        [SYMBOL_BUFFER] = "a buffer",     [SYMBOL_PARAMETER] = "a parameter",
        [SYMBOL_CONSTANT] = "a constant", [SYMBOL_GIVEN] = "a size",
        [SYMBOL_DERIVED] = "a size",      [SYMBOL_INDEX] = "an index",
        [SYMBOL_ROUND] = "a round"};
    return kinds[symbol->kind];
}

void report_redeclared(analysis *a, word name, const symbol *earlier) {
    report_error(a->sink, name.at, "'%s' is already the name of %s", name.text,
                 describe_symbol(earlier));
    report_note(a->sink, earlier->name.at, "it is declared here");
}

symbol *declare_symbol(analysis *a, word name, symbol_kind kind, int index) {
    symbol *declared = ARENA_NEW(a->arena, symbol, 1);
    *declared = (symbol){.name = name, .kind = kind, .index = index, .number = NOT_FOUND};
    int number =
        table_intern(a->arena, &a->symbol_names, name.text, strlen(name.text), a->symbol_count);
    if (number != a->symbol_count)
        report_redeclared(a, name, a->symbols[number]);
    else
        *ARENA_APPEND(a->arena, a->symbols, a->symbol_count) = declared;
    if (kind != SYMBOL_BUFFER && a->scalar_count++ == MAX_SCALARS)
        report_error(a->sink, name.at, "too many sizes, constants and parameters: the limit is %d",
                     MAX_SCALARS);
    return declared;
}

static void declare_given_sizes(analysis *a, const buffer_syntax *buffer) {
    for (int k = 0; k < buffer->extents.count && k < HYC_MAX_RANK; k++) {
        const expression *extent = buffer->extents.items[k];
        if (extent->name && !find_symbol(a, extent->name))
            declare_symbol(a, (word){extent->name, extent->at}, SYMBOL_GIVEN, 0);
    }
}

static void declare_routine(analysis *a, int routine) {
    word name = a->spec->routines[routine].name;
    int first = table_intern(a->arena, &a->routine_names, name.text, strlen(name.text), routine);
    if (first != routine) {
        report_error(a->sink, name.at, "there is already a routine named '%s'", name.text);
        report_note(a->sink, a->spec->routines[first].name.at, "it is declared here");
    }
}

void declare_names(analysis *a) {
    const spec_syntax *spec = a->spec;
    for (int i = 0; i < spec->constants.count; i++)
        declare_symbol(a, spec->constants.items[i], SYMBOL_CONSTANT, 0);
    for (int i = 0; i < spec->buffer_count; i++)
        declare_symbol(a, spec->buffers[i].name, SYMBOL_BUFFER, i);
    for (int i = 0; i < spec->size_count; i++)
        declare_symbol(a, spec->sizes[i].name, SYMBOL_DERIVED, i);
    for (int i = 0; i < spec->buffer_count && !spec->is_static; i++)
        if (spec->buffers[i].role.text)
            declare_given_sizes(a, &spec->buffers[i]);
    for (int i = 0; i < spec->routine_count; i++)
        declare_routine(a, i);
}

spelling nearest_symbol(const analysis *a, const char *name, bool among_buffers) {
    spelling guess = {.typed = name};
    for (int i = 0; i < a->symbol_count && !diagnostics_full(a->sink); i++)
        if ((a->symbols[i]->kind == SYMBOL_BUFFER) == among_buffers)
            spelling_consider(&guess, a->symbols[i]->name.text);
    return guess;
}

int resolve_buffer(analysis *a, word name) {
    const symbol *found = find_symbol(a, name.text);
    if (found && found->kind == SYMBOL_BUFFER)
        return found->index;
    if (found) {
        report_error(a->sink, name.at, "'%s' is %s, not a buffer", name.text,
                     describe_symbol(found));
    } else {
        spelling guess = nearest_symbol(a, name.text, true);
        report_error(a->sink, name.at, "unknown buffer '%s'%s", name.text,
                     did_you_mean(a->arena, &guess));
    }
    return NOT_FOUND;
}

int find_routine(const analysis *a, const char *name) {
    if (name[0] != '$')
        return table_find(&a->routine_names, name, strlen(name));
    const long number = strtol(name + 1, nullptr, 10);
    return number >= 1 && number <= a->spec->routine_count ? (int)number - 1 : NOT_FOUND;
}

static void list_routines(analysis *a) {
    enum { LONGEST_LIST = 12 };
    const char *list = "";
    int count = a->spec->routine_count;
    for (int i = 0; i < count && i < LONGEST_LIST; i++)
        list =
            arena_printf(a->arena, "%s%s%s", list, i ? ", " : "", a->spec->routines[i].name.text);
    if (count)
        report_advice(a->sink, "the routines are %s%s", list, count > LONGEST_LIST ? ", ..." : "");
}

int resolve_routine(analysis *a, word name) {
    const int routine = find_routine(a, name.text);
    if (routine == NOT_FOUND && name.text[0] == '$') {
        report_error(a->sink, name.at, "there is no routine %s: they are numbered from 1 to %d",
                     name.text, a->spec->routine_count);
    } else if (routine == NOT_FOUND && !diagnostics_full(a->sink)) {
        spelling guess = {.typed = name.text};
        for (int i = 0; i < a->spec->routine_count; i++)
            spelling_consider(&guess, a->spec->routines[i].name.text);
        report_error(a->sink, name.at, "unknown routine '%s'%s", name.text,
                     did_you_mean(a->arena, &guess));
        list_routines(a);
    }
    return routine;
}
