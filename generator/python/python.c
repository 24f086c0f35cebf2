#include "generator/python/python.h"

#include "base/rules.h"
#include "generator/analysis/names.h"
#include "parser/c_tokens.h"

#include <inttypes.h>
#include <string.h>

typedef struct binding {
    const model *spec;
    scope *names;
    scope **classes; /* of parameters: the spec's, and then by import */
    int type_count;  /* entries of hyc_python_types so far */
} binding;

static bool is_among(const char *name, const char *words) {
    return c_token_in((c_token){C_IDENTIFIER, name, strlen(name)}, words);
}

static bool is_keyword(const char *name) {
    return is_among(name, "False None True and as assert async await break class continue def del "
                          "elif else except finally for from global if import in is lambda "
                          "nonlocal not or pass raise return try while with yield");
}

bool python_can_import(const model *spec) {
    return !is_keyword(spec->stem) &&
           !is_among(spec->stem, "collections contextlib ctypes dataclasses html hycuda numpy os "
                                 "struct sys threading typing weakref");
}

static bool is_declared(const model *spec, const char *name) {
    for (int k = 0; k < spec->import_count; k++)
        if (strcmp(spec->imports[k]->alone->class_name, name) == 0)
            return true;
    for (int k = 0; k < spec->algorithm.buffer_count; k++)
        if (!spec->buffers[k].imported && strcmp(spec->algorithm.buffers[k].name, name) == 0)
            return true;
    for (int k = 0; k < spec->parameter_count; k++)
        if (strcmp(member_name(&spec->parameters[k]), name) == 0)
            return true;
    return false;
}

static const char *unused_name(const binding *self, const char *name) {
    while (is_declared(self->spec, name))
        name = scope_format(self->names, "%s_", name);
    return name;
}

/* A name of the spec gains underscores if it is a keyword, or one of these that it would hide. */
static const char *python_name(const binding *self, const char *name, const char *hidden) {
    return is_keyword(name) || is_among(name, hidden) ? unused_name(self, name) : name;
}

static const char *annotation_of(const binding *self, const model_parameter *parameter) {
    const char *element = parameter->type.kind == HYC_COMPLEX            ? "complex"
                          : !HYC_IS_INTEGER(parameter->type.kind)        ? "float"
                          : is_among(parameter->type_name, "bool _Bool") ? "bool"
                                                                         : "int";
    if (parameter->form == PARAMETER_POINTER)
        return strchr(parameter->declaration, '[') ? "Any" : "int";
    if (parameter->type.kind == HYC_OPAQUE) /* perhaps a typedef of a number */
        return "Any";
    return parameter->form == PARAMETER_ARRAY ? scope_format(self->names, "Sequence[%s]", element)
                                              : element;
}

/* Adds an entry to hyc_python_types. */
static void describe_type(binding *self, scope *item, const char *name, bool sampled) {
    set_text(item, "type", "%s", name);
    set_text(item, "sample", "%s",
             sampled ? scope_format(item, "&hyc_sample_%d", self->type_count) : "NULL");
    set_text(item, "type_index", "%d", self->type_count++);
    if (sampled)
        add_view(self->names, "sampled", item);
}

#define HIDDEN_BY_PARAMETERS "Any Sequence bytes"

/* "blur.radius", as Python spells each of its names. */
static const char *attribute_path(const binding *self, const model_import *import,
                                  const char *name) {
    name = python_name(self, name, HIDDEN_BY_PARAMETERS);
    return import ? scope_format(self->names, "%s.%s",
                                 attribute_path(self, import->importer, import->alone->class_name),
                                 name)
                  : name;
}

/* A class for the parameters of each import, each before that of its importer, and then the
 * spec's. */
static void describe_classes(binding *self) {
    const model *spec = self->spec;
    self->classes = ARENA_NEW(scope_arena(self->names), scope *, spec->import_count + 1);
    for (int k = spec->import_count; k >= 0; k--) {
        scope *item = self->classes[k] = add_item(self->names, "classes");
        set_text(item, "name", k ? "hyc_Params%d" : "Params", k);
        set_text(item, "label", "%s", k ? spec->imports[k - 1]->label : "");
        set_list(item, "own_members");
        set_list(item, "nested");
    }
    for (int k = 0; k < spec->import_count; k++) {
        const model_import *import = spec->imports[k];
        scope *item =
            add_item(self->classes[import->importer ? import->importer->number : 0], "nested");
        set_text(item, "attribute", "%s", attribute_path(self, nullptr, import->alone->class_name));
        set_text(item, "number", "%d", import->number);
    }
}

static void describe_parameter(binding *self, const model_parameter *parameter) {
    static const char *const forms[] = {[PARAMETER_SCALAR] = "scalar",
                                        [PARAMETER_ARRAY] = "array",
                                        [PARAMETER_POINTER] = "pointer"};
    bool text = parameter->form == PARAMETER_ARRAY && strcmp(parameter->type_name, "char") == 0;
    scope *item = add_item(self->names, "members");
    set_text(item, "parameter", "%s", parameter->name);
    const char *name = member_name(parameter);
    add_view(self->classes[parameter->import ? parameter->import->number : 0], "own_members", item);
    set_text(item, "attribute", "%s", attribute_path(self, nullptr, name));
    set_text(item, "path", "%s", attribute_path(self, parameter->import, name));
    if (parameter->form == PARAMETER_POINTER)
        describe_type(self, item, "uintptr_t", false);
    else
        describe_type(self, item, parameter->type_name, parameter->type.kind == HYC_OPAQUE);
    set_text(item, "form", "%s", text ? "text" : forms[parameter->form]);
    set_text(item, "annotation", "%s", text ? "bytes" : annotation_of(self, parameter));
}

static void describe_buffer(binding *self, int number) {
    static const char *const roles[] = {
        [HYC_INPUT] = "i", [HYC_OUTPUT] = "o", [HYC_INOUT] = "io", [HYC_STATE] = "s"};
    const hyc_buffer *buffer = &self->spec->algorithm.buffers[number];
    scope *item = add_item(self->names, buffer->role == HYC_STATE ? "states" : "fields");
    const char *shape = "";
    for (int k = 0; k < buffer->rank; k++) {
        int size = buffer->extents[k];
        shape = scope_format(item, "%s[%s]", shape, self->spec->algorithm.sizes[size].text);
        append_text(item, "size_numbers", ", ", "%d", size);
    }
    set_text(item, "shape", "%s", shape);
    set_text(item, "buffer", "%s", buffer->name);
    set_text(item, "method", "%s", identifier_for(scope_arena(item), buffer->name));
    set_text(item, "argument", "%s", python_name(self, buffer->name, "self"));
    set_text(item, "number", "%d", number);
    const int count = hyc_count_of(&self->spec->algorithm, number);
    if (count >= 0)
        set_text(add_view(self->names, "lists", item), "count", "%d", count);
    set_text(item, "role", "%s", roles[buffer->role]);
    describe_type(self, item, self->spec->buffers[number].type_name,
                  buffer->type.kind == HYC_OPAQUE);
}

/* In the order of hyc_python_types: the fields of Input, those of Output, and state. */
static void describe_buffers(binding *self) {
    const hyc_buffer *buffers = self->spec->algorithm.buffers;
    int count = self->spec->algorithm.buffer_count;
    for (int b = 0; b < count; b++)
        if (buffers[b].role == HYC_INPUT)
            describe_buffer(self, b);
    for (int b = 0; b < count; b++)
        if (buffers[b].role == HYC_OUTPUT || buffers[b].role == HYC_INOUT)
            describe_buffer(self, b);
    for (int b = 0; b < count; b++)
        if (buffers[b].role == HYC_STATE)
            describe_buffer(self, b);
}

/* Arguments keep the spec's order. Where a buffer has an option's name, the option is renamed. */
static void describe_arguments(const binding *self) {
    static const char *const options[] = {"tolerance", "compare", "seconds", "file", "table"};
    const hyc_algorithm *algorithm = &self->spec->algorithm;
    for (int b = 0; b < algorithm->buffer_count; b++) {
        const hyc_buffer *buffer = &algorithm->buffers[b];
        if (buffer->role != HYC_SCRATCH && buffer->role != HYC_STATE)
            set_text(add_item(self->names, buffer->role == HYC_OUTPUT ? "made" : "given"),
                     "argument", "%s", python_name(self, buffer->name, "self"));
    }
    for (size_t k = 0; k < COUNT_OF(options); k++) {
        const char *name = options[k];
        for (int b = 0; b < algorithm->buffer_count; b++)
            if (!self->spec->buffers[b].imported &&
                strcmp(algorithm->buffers[b].name, options[k]) == 0)
                name = unused_name(self, name);
        set_text(self->names, options[k], "%s", name);
    }
}

/* Whether the data can decide which steps a call runs, and so how long it takes. */
static bool has_branches(const hyc_algorithm *algorithm) {
    for (int k = 0; k < algorithm->step_count; k++)
        if (hyc_tests_flag(&algorithm->steps[k]))
            return true;
    return false;
}

/* FNV-1a of the module, apart from its banner. The spec's fingerprint adds the bodies. */
static uint64_t signature_of(scope *names, const model *spec) {
    set_text(names, "signature", "0");
    uint64_t hash = 0xcbf29ce484222325U ^ spec->algorithm.fingerprint;
    for (const char *at = strchr(fill_skeleton(names, "python/X.py.in"), '\n'); *at; at++)
        hash = (hash ^ (unsigned char)*at) * 0x100000001b3U;
    return hash;
}

scope *describe_python(const description *described) {
    static const char *const lists[] = {"members", "fields",  "states", "given",
                                        "made",    "sampled", "lists"};
    const model *spec = described->spec;
    binding self = {spec, scope_inside(described->names), .type_count = 1};
    for (size_t k = 0; k < COUNT_OF(lists); k++)
        set_list(self.names, lists[k]);
    describe_classes(&self);
    for (int k = 0; k < spec->parameter_count; k++)
        describe_parameter(&self, &spec->parameters[k]);
    describe_buffers(&self);
    describe_arguments(&self);
    set_text(self.names, "size_total", "%d", spec->algorithm.size_count);
    set_flag(self.names, "branches", has_branches(&spec->algorithm));
    set_text(self.names, "signature", "0x%016" PRIX64, signature_of(self.names, spec));
    return self.names;
}
