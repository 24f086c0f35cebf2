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

typedef struct symbol_key {
    int part;
    char name[MAX_NAME_LENGTH + 1];
} symbol_key;

/* Gives the key's length. */
static size_t make_key(symbol_key *key, int part, const char *name, size_t length) {
    length = length < sizeof key->name ? length : sizeof key->name;
    key->part = part;
    memcpy(key->name, name, length);
    return offsetof(symbol_key, name) + length;
}

static symbol *find_declared(const analysis *a, int part, const char *name, size_t length) {
    symbol_key key;
    const int number = table_find(&a->symbol_names, &key, make_key(&key, part, name, length));
    return number == NOT_FOUND ? nullptr : a->symbols[number];
}

/* All the steps that run an import share its parameters, which its importer may name too. */
static symbol *find_parameter(const analysis *a, int part, const char *name, size_t length) {
    const char *dot = memchr(name, '.', length);
    if (dot) {
        const int pattern = find_import(a, part, name, dot - name);
        return pattern == NOT_FOUND ? nullptr
                                    : find_parameter(a, pattern, dot + 1, name + length - dot - 1);
    }
    symbol *found = find_declared(a, a->whole->parts[part].pattern, name, length);
    return found && found->kind == SYMBOL_PARAMETER ? found : nullptr;
}

symbol *find_in_part(const analysis *a, int part, const char *name, size_t length) {
    symbol *found = find_declared(a, part, name, length);
    return found ? found : find_parameter(a, part, name, length);
}

symbol *find_symbol(const analysis *a, word name) {
    return find_in_part(a, source_part_at(a->source, name.at), name.text, strlen(name.text));
}

static bool is_named(const symbol *candidate, const char *name, size_t length) {
    return c_token_is((c_token){C_IDENTIFIER, name, length}, candidate->name.text);
}

static symbol *find_any(analysis *a, int part, const char *name, size_t length) {
    symbol *found = find_in_part(a, part, name, length);
    if (found)
        return found;
    for (int k = 0; k < a->index_count; k++)
        if (is_named(&a->indices[k], name, length))
            return &a->indices[k];
    for (int k = 0; k < a->round_count; k++)
        if (a->rounds[k].symbol.part == a->whole->parts[part].pattern &&
            is_named(&a->rounds[k].symbol, name, length))
            return &a->rounds[k].symbol;
    return nullptr;
}

symbol *find_word_in_scope(analysis *a, word name) {
    return find_any(a, source_part_at(a->source, name.at), name.text, strlen(name.text));
}

symbol *find_in_scope(analysis *a, const char *name, size_t length) {
    return find_any(a, a->scope, name, length);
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
    *declared = (symbol){name, kind, index, NOT_FOUND, .part = source_part_at(a->source, name.at)};
    symbol_key key;
    const size_t length = make_key(&key, declared->part, name.text, strlen(name.text));
    int number = table_intern(a->arena, &a->symbol_names, &key, length, a->symbol_count);
    if (number != a->symbol_count)
        report_redeclared(a, name, a->symbols[number]);
    else
        *ARENA_APPEND(a->arena, a->symbols, a->symbol_count) = declared;
    if (kind != SYMBOL_BUFFER && !a->whole->parts[declared->part].step_number &&
        a->scalar_count++ == MAX_SCALARS)
        report_error(a->sink, name.at, "too many sizes, constants and parameters: the limit is %d",
                     MAX_SCALARS);
    return declared;
}

static void declare_given_sizes(analysis *a, const buffer_syntax *buffer) {
    for (int k = 0; k < buffer->extents.count && k < HYC_MAX_RANK; k++) {
        const expression *extent = buffer->extents.items[k];
        const word name = {extent->name, extent->at};
        if (name.text && !strchr(name.text, '.') && !find_symbol(a, name))
            declare_symbol(a, name, SYMBOL_GIVEN, 0);
    }
}

const char *routine_label(const analysis *a, word name) {
    const char *prefix = a->whole->parts[part_at(a, name.at)->pattern].prefix;
    return *prefix ? arena_printf(a->arena, "%s%s", prefix, name.text) : name.text;
}

static void declare_routine(analysis *a, int routine) {
    word name = a->spec->routines[routine].name;
    const char *label = routine_label(a, name);
    int first = table_intern(a->arena, &a->routine_names, label, strlen(label), routine);
    if (first != routine) {
        report_error(a->sink, name.at, "there is already a routine named '%s'", name.text);
        report_note(a->sink, a->spec->routines[first].name.at, "it is declared here");
    }
}

static void declare_names_of(analysis *a, const part *owner) {
    const spec_syntax *spec = owner->spec;
    for (int i = 0; i < spec->constants.count; i++)
        declare_symbol(a, spec->constants.items[i], SYMBOL_CONSTANT, 0);
    for (int i = 0; i < spec->buffer_count; i++)
        declare_symbol(a, spec->buffers[i].name, SYMBOL_BUFFER, owner->buffers[i]);
    for (int i = 0; i < spec->size_count; i++)
        declare_symbol(a, spec->sizes[i].name, SYMBOL_DERIVED, i);
    for (int i = 0; i < spec->buffer_count && !spec->is_static; i++)
        if (spec->buffers[i].role.text)
            declare_given_sizes(a, &spec->buffers[i]);
}

void declare_names(analysis *a) {
    for (int i = 0; i < a->whole->part_count; i++)
        declare_names_of(a, &a->whole->parts[i]);
    for (int i = 0; i < a->spec->routine_count; i++)
        declare_routine(a, i);
}

spelling nearest_symbol(const analysis *a, word name, bool among_buffers) {
    const int part = source_part_at(a->source, name.at);
    spelling guess = {.typed = name.text};
    for (int i = 0; i < a->symbol_count && !diagnostics_full(a->sink); i++)
        if (a->symbols[i]->part == part && (a->symbols[i]->kind == SYMBOL_BUFFER) == among_buffers)
            spelling_consider(&guess, a->symbols[i]->name.text);
    return guess;
}

int resolve_buffer(analysis *a, word name) {
    const symbol *found = find_symbol(a, name);
    if (found && found->kind == SYMBOL_BUFFER)
        return found->index;
    if (found) {
        report_error(a->sink, name.at, "'%s' is %s, not a buffer", name.text,
                     describe_symbol(found));
    } else {
        spelling guess = nearest_symbol(a, name, true);
        report_error(a->sink, name.at, "unknown buffer '%s'%s", name.text,
                     did_you_mean(a->arena, &guess));
    }
    return NOT_FOUND;
}

int find_routine(const analysis *a, word name) {
    const char *label = routine_label(a, name);
    if (name.text[0] != '$')
        return table_find(&a->routine_names, label, strlen(label));
    const part *owner = part_at(a, name.at);
    const long number = strtol(name.text + 1, nullptr, 10);
    if (number < 1 || number > owner->spec->routine_count)
        return NOT_FOUND;
    return (owner->import ? owner->import->first_routine : 0) + (int)number - 1;
}

static void list_routines(analysis *a) {
    enum { LONGEST_LIST = 12 };
    const char *list = "";
    int count = a->spec->routine_count;
    for (int i = 0; i < count && i < LONGEST_LIST; i++)
        list = arena_printf(a->arena, "%s%s%s", list, i ? ", " : "",
                            routine_label(a, a->spec->routines[i].name));
    if (count)
        report_advice(a->sink, "the routines are %s%s", list, count > LONGEST_LIST ? ", ..." : "");
}

int resolve_routine(analysis *a, word name) {
    const int routine = find_routine(a, name);
    if (routine == NOT_FOUND && name.text[0] == '$') {
        report_error(a->sink, name.at, "there is no routine %s: they are numbered from 1 to %d",
                     name.text, a->whole->parts[0].spec->routine_count);
    } else if (routine == NOT_FOUND && !diagnostics_full(a->sink)) {
        spelling guess = {.typed = name.text};
        for (int i = 0; i < a->spec->routine_count; i++)
            spelling_consider(&guess, routine_label(a, a->spec->routines[i].name));
        for (int i = 0; i < a->spec->imports.count; i++)
            spelling_consider(&guess, a->whole->parts[0].file->imports[i]->model->class_name);
        report_error(a->sink, name.at, "unknown routine '%s'%s", name.text,
                     did_you_mean(a->arena, &guess));
        list_routines(a);
    }
    return routine;
}
