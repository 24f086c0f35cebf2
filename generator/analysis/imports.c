/* What the analysis adds to a composition: the sizes that steps give their imports, and the checks
 * that reach across files. */
#include "generator/analysis/analysis.h"

#include "generator/paths.h"

#include <string.h>
#include <unistd.h>

const part *part_at(const analysis *a, span at) {
    return &a->whole->parts[source_part_at(a->source, at)];
}

int find_import(const analysis *a, int importer, const char *name, size_t length) {
    return table_find(&a->whole->parts[a->whole->parts[importer].pattern].imports, name, length);
}

/* Sizes. */

/* The first argument that has the size as an extent decides it. Null if only state has it. */
static const expression *extent_given_for(const analysis *a, const part *step, const char *size) {
    for (int k = 0; k < step->spec->buffer_count; k++) {
        const expression_list extents = step->spec->buffers[k].extents;
        for (int axis = 0; step->arguments[k].buffer != NOT_FOUND && axis < extents.count; axis++)
            if (extents.items[axis]->name && strcmp(extents.items[axis]->name, size) == 0)
                return a->spec->buffers[step->arguments[k].buffer].extents.items[axis];
    }
    return nullptr;
}

static int lower_size_of_step(analysis *a, const symbol *size) {
    const part *step = &a->whole->parts[size->part];
    const expression *given = extent_given_for(a, step, size->name.text);
    if (given)
        return lower_expression(a, given);
    if (a->spec->is_static)
        report_error(a->sink, size->name.at,
                     "only written state gives the size '%s', and the importing spec is %%static",
                     size->name.text);
    return lower_leaf(a, size);
}

int size_in_step(analysis *a, int step, const symbol *size) {
    return lower_symbol(a, find_in_part(a, step, size->name.text, strlen(size->name.text)));
}

static bool replaces_sizes(const hyc_algorithm *algorithm) {
    for (int k = 0; k < algorithm->variant_count; k++)
        if (algorithm->variants[k].replacement_count)
            return true;
    return false;
}

/* Whether an order could replace this size of a pattern without changing another of them. */
static bool is_independent(analysis *a, const symbol *size, int number) {
    const int step = a->whole->parts[size->part].next_step;
    for (int k = 0; k < a->symbol_count; k++) {
        const symbol *other = a->symbols[k];
        if (other->part != size->part || other->kind != SYMBOL_GIVEN)
            continue;
        const int others = size_in_step(a, step, other);
        if (others == NOT_FOUND || a->sizes[others].rule != HYC_SIZE_GIVEN ||
            (others == number && other != size))
            return false;
    }
    return true;
}

/* Where it can, the routines get the importer's own size, so that they fuse with the importer's.
 * Otherwise they get one that nothing else is made of, and each step replaces it. */
static int lower_size_of_pattern(analysis *a, const symbol *size) {
    const part *pattern = &a->whole->parts[size->part];
    const int first = size_in_step(a, pattern->next_step, size);
    if (first == NOT_FOUND)
        return first;
    bool shared =
        !replaces_sizes(&pattern->import->alone->algorithm) || is_independent(a, size, first);
    for (int step = pattern->next_step; step; step = a->whole->parts[step].next_step)
        shared &= size_in_step(a, step, size) == first;
    return shared ? first : add_stand_in(a, size, first);
}

int lower_imported_size(analysis *a, const symbol *size) {
    return a->whole->parts[size->part].step_number ? lower_size_of_step(a, size)
                                                   : lower_size_of_pattern(a, size);
}

/* Checks. */

static void check_argument(analysis *a, const part *step, int number) {
    const argument given = step->arguments[number];
    const buffer_syntax *declared = &step->spec->buffers[number];
    const hyc_buffer *buffer = &a->buffers[given.buffer];
    const char *class_name = step->import->alone->class_name;
    const char *type = step->import->alone->buffers[number].type_name;
    int needed[HYC_MAX_RANK] = {};
    for (int axis = 0; axis < declared->extents.count; axis++)
        if ((needed[axis] = lower_expression(a, declared->extents.items[axis])) == NOT_FOUND)
            return;
    if (buffer->rank && count_of(a, given.buffer) != NOT_FOUND &&
        capacity_of(a, buffer->extents[0]) == needed[0])
        needed[0] = buffer->extents[0]; /* the composition has matched the counts */
    if (strcmp(type, a->buffer_details[given.buffer].type_name) != 0)
        report_error(a->sink, given.value.at, "'%s' holds %s, but '%s' of '%s' holds %s",
                     given.value.text, a->buffer_details[given.buffer].type_name,
                     declared->name.text, class_name, type);
    else if (buffer->rank && memcmp(needed, buffer->extents, sizeof needed) != 0)
        report_error(a->sink, given.value.at,
                     "in this step '%s' needs the shape %s for '%s', but '%s' is %s", class_name,
                     describe_shape(a, needed, buffer->rank), declared->name.text, given.value.text,
                     describe_shape(a, buffer->extents, buffer->rank));
    else
        return;
    report_note(a->sink, declared->name.at, "it is declared here");
}

static span origin_of(const analysis *a, const part *imported) {
    return a->source->parts[imported - a->whole->parts].origin;
}

/* An import's name is a step, and a member of the parameters and of the policy. */
static void check_name(analysis *a, const part *pattern) {
    const word name = {pattern->import->label, origin_of(a, pattern)};
    const symbol *other = find_symbol(a, name);
    const int routine = find_routine(a, name);
    if (routine == NOT_FOUND && !(other && other->kind == SYMBOL_PARAMETER))
        return;
    report_error(a->sink, name.at, "the imported class '%s' has the name of a %s", name.text,
                 routine == NOT_FOUND ? "parameter" : "routine");
    report_note(a->sink, routine == NOT_FOUND ? other->name.at : a->spec->routines[routine].name.at,
                "it is declared here");
}

/* The headers of all of them are written to one folder. */
static void check_stem(analysis *a, const part *pattern, lookup_table *stems) {
    const model *imported = pattern->import->alone;
    const int first =
        table_intern(a->arena, stems, imported->stem, strlen(imported->stem), pattern->pattern);
    if (a->whole->parts[first].file != pattern->file)
        report_error(
            a->sink, origin_of(a, pattern),
            "the files of both %s and %s would be named after '%s'; change one %%class-name",
            a->whole->parts[first].file->path, imported->path, imported->stem);
}

/* The compiler looks in the folders of all the specs, and would give both the first that it finds.
 */
static void check_headers(analysis *a) {
    const model_include *includes = a->model->includes;
    lookup_table names = {};
    for (int k = 0; k < a->model->include_count; k++) {
        const char *name = includes[k].path, *path = includes[k].beside_spec;
        if (!includes[k].quoted || access(path, F_OK) != 0)
            continue;
        const char *first =
            includes[table_intern(a->arena, &names, name, strlen(name), k)].beside_spec;
        if (!same_file(first, path))
            report_error(a->sink, a->spec->includes.items[k].at,
                         "\"%s\" would be both %s and %s; rename one", name, first, path);
    }
}

void check_imports(analysis *a) {
    lookup_table stems = {};
    table_intern(a->arena, &stems, a->model->stem, strlen(a->model->stem), 0);
    for (const part *each = a->whole->parts + 1; each < a->whole->parts + a->whole->part_count;
         each++) {
        for (int k = 0; each->step_number && k < each->spec->buffer_count; k++)
            if (each->arguments[k].buffer != NOT_FOUND)
                check_argument(a, each, k);
        if (!each->step_number)
            check_stem(a, each, &stems);
        if (!each->step_number && !each->import->importer)
            check_name(a, each);
    }
    if (a->whole->import_count)
        check_headers(a);
}
