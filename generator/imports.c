/* How generated code spells what comes from imported specs. */
#include "generator/describe.h"

#include "generator/paths.h"

#include <string.h>

void set_place(scope *item, const model *spec, int line) {
    const source_part *part = &spec->source->parts[source_part_of_line(spec->source, line)];
    set_text(item, "line", "%d", line - part->first_line + 1);
    if (part != spec->source->parts)
        set_text(item, "spec", "%s", c_string(item, path_absolute(scope_arena(item), part->path)));
}

const char *member_name(const model_parameter *parameter) {
    return parameter->import ? strrchr(parameter->name, '.') + 1 : parameter->name;
}

const char *own_name(const model *spec, int routine) {
    const model_import *import = spec->routines[routine].import;
    return import ? import->alone->algorithm.routines[routine - import->first_routine].name
                  : spec->algorithm.routines[routine].name;
}

/* No name of the user's starts with a digit, and these always follow a prefix. */
const model *with_identifiers(arena *memory, const model *spec) {
    const hyc_algorithm *stated = &spec->algorithm;
    hyc_routine *routines =
        hyc_duplicate(memory, stated->routines, stated->routine_count * sizeof *routines);
    hyc_routine *variants =
        hyc_duplicate(memory, stated->variants, stated->variant_count * sizeof *variants);
    for (int k = 0; k < stated->routine_count; k++)
        if (spec->routines[k].import)
            routines[k].name =
                arena_printf(memory, "%d_%s", spec->routines[k].import->number, own_name(spec, k));
    for (int k = 0; k < stated->variant_count; k++)
        variants[k].original = &routines[variants[k].original - stated->routines];
    model *copy = hyc_duplicate(memory, spec, sizeof *spec);
    copy->algorithm.routines = routines;
    copy->algorithm.variants = variants;
    return copy;
}

static int depth_of(const model_import *import) {
    return import ? 1 + depth_of(import->importer) : 0;
}

static void add_line(scope *owner, const char *list, const model_import *import, bool opens) {
    scope *item = add_item(owner, list);
    set_text(item, "indent", "%*s", 4 * depth_of(import), "");
    set_text(item, "brace", opens ? "struct {" : "} %s;", import->alone->class_name);
}

void cross_imports(scope *owner, const char *list, const model_import *from,
                   const model_import *to) {
    if (from == to)
        return;
    if (from && depth_of(from) >= depth_of(to)) {
        add_line(owner, list, from, false);
        cross_imports(owner, list, from->importer, to);
    } else {
        cross_imports(owner, list, from, to->importer);
        add_line(owner, list, to, true);
    }
}

scope *add_nested_member(scope *owner, const char *list, const model_import *import) {
    scope *item = add_item(owner, list);
    set_text(item, "indent", "%*s", 4 * depth_of(import) + 4, "");
    set_flag(item, "brace", false);
    return item;
}
