/* Lowers integer expressions to the table of sizes. Equal expressions get the same number. */
#include "generator/analysis/analysis.h"

#include <inttypes.h>
#include <string.h>

static int add_size(analysis *a, span at, hyc_size size, model_size details, size_facts facts) {
    int number = a->size_count, details_count = number, facts_count = number;
    if (number == MAX_EXPRESSIONS)
        report_error(a->sink, at, "too many different expressions: the limit is %d",
                     MAX_EXPRESSIONS);
    *ARENA_APPEND(a->arena, a->sizes, a->size_count) = size;
    *ARENA_APPEND(a->arena, a->size_details, details_count) = details;
    *ARENA_APPEND(a->arena, a->size_facts, facts_count) = facts;
    return number;
}

typedef struct expression_key {
    int64_t rule, left, right;
} expression_key;

static expression_key key_of(hyc_size_rule rule, int64_t left, int64_t right) {
    bool swapped = (rule == HYC_SIZE_ADD || rule == HYC_SIZE_MULTIPLY) && left > right;
    return (expression_key){rule, swapped ? right : left, swapped ? left : right};
}

/* The number of such an expression, which is size_count if it has yet to be added. */
static int number_of(analysis *a, hyc_size_rule rule, int64_t left, int64_t right) {
    const expression_key key = key_of(rule, left, right);
    return table_intern(a->arena, &a->expressions, &key, sizeof key, a->size_count);
}

int find_operation(const analysis *a, hyc_size_rule rule, int left, int right) {
    const expression_key key = key_of(rule, left, right);
    return table_find(&a->expressions, &key, sizeof key);
}

int add_operation(analysis *a, span at, hyc_size size) {
    const int number = number_of(a, size.rule, size.left, size.right);
    if (number < a->size_count)
        return number;
    const size_facts x = a->size_facts[size.left], y = a->size_facts[size.right];
    size_facts facts = {};
    facts.known = x.known && y.known && !hyc_size_apply(size.rule, x.value, y.value, &facts.value);
    size.varies = a->sizes[size.left].varies || a->sizes[size.right].varies;
    return add_size(a, at, size, (model_size){.parameter = -1}, facts);
}

static int lower_literal(analysis *a, const expression *literal) {
    int number = number_of(a, HYC_SIZE_CONSTANT, literal->value, 0);
    if (number < a->size_count)
        return number;
    const char *text = arena_printf(a->arena, "%" PRId64, literal->value);
    return add_size(a, literal->at,
                    (hyc_size){.text = text, .rule = HYC_SIZE_CONSTANT, .value = literal->value},
                    (model_size){text, false, -1},
                    (size_facts){true, literal->value, .named = true});
}

/* An operation that the spec only implies has the place of one of its operands. */
static const char *spell_operation(analysis *a, const expression *value) {
    const char *text = source_one_line(a->source, a->arena, value->at);
    const bool implied =
        value->operation == OPERATION_ADD && value->right->at.start == value->at.start;
    if (!implied)
        return text;
    return arena_printf(a->arena, value->left->operation > OPERATION_MAX ? "(%s) + 1" : "%s + 1",
                        text);
}

static int lower_operation(analysis *a, const expression *value) {
    if (value->operation == OPERATION_SUBSCRIPT) {
        report_error(a->sink, value->at, "only the bound of an index may have a subscript");
        return NOT_FOUND;
    }
    const hyc_size_rule rule = HYC_SIZE_ADD + (value->operation - OPERATION_ADD);
    int left = lower_expression(a, value->left), right = lower_expression(a, value->right);
    if (left == NOT_FOUND || right == NOT_FOUND || a->size_count > MAX_EXPRESSIONS)
        return NOT_FOUND;

    /* An unknown left side counts as 0, so that a division by zero is still reported. */
    size_facts x = a->size_facts[left], y = a->size_facts[right];
    int64_t result;
    const char *problem =
        y.known ? hyc_size_apply(rule, x.known ? x.value : 0, y.value, &result) : nullptr;
    if (problem) {
        report_error(a->sink, value->at, "this expression %s", problem);
        return NOT_FOUND;
    }
    const int number = find_operation(a, rule, left, right);
    if (number != NOT_FOUND)
        return number;
    return add_operation(a, value->at,
                         (hyc_size){spell_operation(a, value), rule, .left = left, .right = right});
}

static const char *label_of(const analysis *a, word name) {
    return arena_printf(a->arena, "%s%s", part_at(a, name.at)->prefix, name.text);
}

int add_stand_in(analysis *a, const symbol *size, int number) {
    return add_size(
        a, size->name.at,
        (hyc_size){label_of(a, size->name), HYC_SIZE_MAX, .left = number, .right = number},
        (model_size){.parameter = -1}, (size_facts){.named = true});
}

int add_round_size(analysis *a, word name) {
    return add_size(a, name.at,
                    (hyc_size){.text = label_of(a, name), .rule = HYC_SIZE_ROUND, .varies = true},
                    (model_size){.parameter = -1}, (size_facts){.named = true});
}

/* It goes by its capacity's name, since that is what an array's shape has. */
int add_count_size(analysis *a, int capacity, int count) {
    return add_size(a, a->spec->buffers[count].name.at,
                    (hyc_size){a->sizes[capacity].text, HYC_SIZE_COUNT, capacity, .right = count},
                    (model_size){.parameter = -1}, (size_facts){.named = true, .is_extent = true});
}

static int lower_definition(analysis *a, const symbol *size) {
    int number = NOT_FOUND;
    if (++a->definition_depth > MAX_NESTING)
        report_error(a->sink, size->name.at,
                     "more than %d sizes wait for later ones; move the definition of '%s' up",
                     MAX_NESTING, size->name.text);
    else
        number = lower_expression(a, a->whole->parts[size->part].spec->sizes[size->index].value);
    a->definition_depth--;
    if (number != NOT_FOUND && !a->size_facts[number].named && size->part == 0) {
        a->sizes[number].text = size->name.text;
        a->size_facts[number].named = true;
    }
    return number;
}

int lower_leaf(analysis *a, const symbol *leaf) {
    hyc_size size = {.text = label_of(a, leaf->name), .rule = HYC_SIZE_GIVEN};
    model_size details = {.parameter = -1};
    if (leaf->kind == SYMBOL_CONSTANT) {
        /* All the specs see the same headers. */
        const int number = table_intern(a->arena, &a->constants, leaf->name.text,
                                        strlen(leaf->name.text), a->size_count);
        if (number < a->size_count)
            return number;
        size = (hyc_size){leaf->name.text, .rule = HYC_SIZE_CONSTANT};
        details = (model_size){leaf->name.text, true, -1};
    } else if (leaf->kind == SYMBOL_PARAMETER) {
        size.rule = HYC_SIZE_PARAMETER;
        size.type = a->parameters[leaf->index].type;
        details.parameter = leaf->index;
    }
    return add_size(a, leaf->name.at, size, details, (size_facts){.named = true});
}

int lower_symbol(analysis *a, symbol *size) {
    if (size->progress == UNSEEN) {
        size->progress = LOWERING;
        size->number = size->kind == SYMBOL_DERIVED                   ? lower_definition(a, size)
                       : size->kind == SYMBOL_GIVEN && size->part > 0 ? lower_imported_size(a, size)
                                                                      : lower_leaf(a, size);
        size->progress = LOWERED;
    }
    return size->number;
}

static bool may_be_size(const analysis *a, const symbol *named) {
    if (named->kind != SYMBOL_PARAMETER)
        return named->kind != SYMBOL_BUFFER;
    const model_parameter *parameter = &a->parameters[named->index];
    return parameter->form == PARAMETER_SCALAR &&
           may_be_integer(parameter->type, parameter->type_name);
}

/* Only where it first stands, since its other uses have the same remedy. */
static void report_unknown_size(analysis *a, word name) {
    if (table_intern(a->arena, &a->unknown_sizes, name.text, strlen(name.text), name.at.start) !=
        name.at.start)
        return;
    if (strchr(name.text, '.')) {
        report_error(a->sink, name.at, "'%s' is no parameter of an import that the order runs",
                     name.text);
        return;
    }
    spelling guess = nearest_symbol(a, name, false);
    report_error(a->sink, name.at, "unknown size '%s'%s", name.text,
                 did_you_mean(a->arena, &guess));
    report_advice(a->sink,
                  "no caller's array gives it; make it a parameter with '%%parameters: { int %s; "
                  "}', define it with '%s = ...', or list it under %%constants",
                  name.text, name.text);
}

/* Extents and derived sizes are lowered before any round is declared. */
static bool names_round(const spec_syntax *spec, const char *name) {
    for (int i = 0; i < spec->step_count; i++)
        if (spec->steps[i].round.bound && strcmp(spec->steps[i].round.name.text, name) == 0)
            return true;
    return false;
}

static int lower_name(analysis *a, word name) {
    const spec_syntax *spec = part_at(a, name.at)->spec;
    symbol *named = find_word_in_scope(a, name);
    if (named && named->kind == SYMBOL_ROUND && a->rounds[named->index].visible)
        return named->number;
    if (named ? named->kind == SYMBOL_ROUND : names_round(spec, name.text)) {
        report_hidden_round(a, name);
        return NOT_FOUND;
    }
    if (!named && spec->is_static && !strchr(name.text, '.'))
        named = declare_symbol(a, name, SYMBOL_CONSTANT, 0);
    if (!named) {
        report_unknown_size(a, name);
    } else if (!may_be_size(a, named)) {
        report_error(a->sink, name.at, "'%s' is %s, so it cannot be a size", name.text,
                     named->kind == SYMBOL_BUFFER ? "a buffer" : "a parameter but no integer");
        report_note(a->sink, named->name.at, "it is declared here");
    } else if (named->progress == LOWERING) {
        report_error(a->sink, name.at, "'%s' is defined in terms of itself", name.text);
    } else {
        return lower_symbol(a, named);
    }
    return NOT_FOUND;
}

int lower_expression(analysis *a, const expression *value) {
    if (value->operation)
        return lower_operation(a, value);
    return value->name ? lower_name(a, (word){value->name, value->at}) : lower_literal(a, value);
}

int lower_count(analysis *a, const expression *value, const char *what) {
    int number = lower_expression(a, value);
    if (number == NOT_FOUND || !a->size_facts[number].known || a->size_facts[number].value >= 0)
        return number;
    report_error(a->sink, value->at, "%s is negative: %" PRId64, what, a->size_facts[number].value);
    return NOT_FOUND;
}

/* A parameter of a user's type may not be an integer, so it is lowered only if an expression
 * names it. */
static void lower_symbols(analysis *a, bool imported) {
    for (int i = 0; i < a->symbol_count; i++) {
        symbol *named = a->symbols[i];
        bool waits = named->kind == SYMBOL_PARAMETER && !a->parameters[named->index].type.bytes;
        if (may_be_size(a, named) && !waits && imported == (named->part > 0))
            lower_symbol(a, named);
    }
}

void lower_named_sizes(analysis *a) {
    lower_symbols(a, false);
}

/* These come after the buffers, so that an expression has the text that the spec itself gives it.
 */
void lower_imported_sizes(analysis *a) {
    lower_symbols(a, true);
}

/* An import lacks a parameter of a user's type that only its importer names as a size. */
static bool has_named_size(const model *spec, const char *name) {
    for (int k = 0; k < spec->named_size_count; k++)
        if (strcmp(spec->named_sizes[k].name, name) == 0)
            return true;
    return false;
}

void list_named_sizes(analysis *a) {
    static const size_origin origins[] = {[SYMBOL_PARAMETER] = SIZE_PARAMETER,
                                          [SYMBOL_CONSTANT] = SIZE_CONSTANT,
                                          [SYMBOL_GIVEN] = SIZE_GIVEN,
                                          [SYMBOL_DERIVED] = SIZE_DERIVED};
    model_named_size **lists = ARENA_NEW(a->arena, model_named_size *, a->whole->part_count);
    for (int i = 0; i < a->symbol_count; i++) {
        const symbol *named = a->symbols[i];
        const part *owner = &a->whole->parts[named->part];
        if (named->number == NOT_FOUND || owner->step_number)
            continue;
        if (owner->import && !has_named_size(owner->import->alone, named->name.text))
            continue;
        int *count = owner->import ? &owner->import->named_size_count : &a->model->named_size_count;
        *ARENA_APPEND(a->arena, lists[named->part], *count) =
            (model_named_size){named->name.text, named->number, origins[named->kind]};
        *(owner->import ? &owner->import->named_sizes : &a->model->named_sizes) =
            lists[named->part];
    }
}
