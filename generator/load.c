/* Reads a spec and the files that it imports. Each of those is first checked by itself. */
#include "generator/analysis/composition.h"

#include "generator/paths.h"
#include "parser/cpp_spellings.h"
#include "parser/spec_limits.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct known_file {
    spec_file file;
    const char *resolved;
    bool is_open; /* its imports are being read */
} known_file;

typedef struct loader {
    arena *arena;
    FILE *messages;
    const spec_text *texts; /* if not null, these take the place of the file system */
    int text_count;
    known_file **files;
    int file_count, depth;
    size_t bytes;           /* of all the files */
    bool stays_after_edits; /* as for model_load */
} loader;

/* Each of these returns null, or why the file cannot be read. */
static const char *read_from_disk(const loader *l, spec_file *file) {
    /* One byte more shows that the file is too long. Pages that are not read into cost nothing. */
    char *bytes = malloc(MAX_SPEC_BYTES + 1);
    FILE *stream = bytes ? fopen(file->path, "rb") : nullptr;
    file->length = stream ? fread(bytes, 1, MAX_SPEC_BYTES + 1, stream) : 0;
    const char *problem = stream && !ferror(stream) ? nullptr : strerror(errno);
    if (!problem)
        file->bytes = hyc_duplicate(l->arena, bytes, file->length);
    if (stream)
        fclose(stream);
    free(bytes);
    return problem;
}

static const char *read_from_texts(const loader *l, spec_file *file) {
    for (const spec_text *each = l->texts; each < l->texts + l->text_count; each++) {
        if (strcmp(each->path, file->path) == 0) {
            file->bytes = each->text;
            file->length = each->length;
            return nullptr;
        }
    }
    return strerror(ENOENT);
}

static const char *read_file(loader *l, spec_file *file) {
    struct stat status;
    /* An import is read again by each tool of a build, which a pipe would not allow. */
    if (!l->texts && l->depth > 0 && stat(file->path, &status) == 0 && !S_ISREG(status.st_mode))
        return "it is not a regular file";
    const char *problem = l->texts ? read_from_texts(l, file) : read_from_disk(l, file);
    l->bytes += file->length;
    if (!problem && l->depth > 0 && l->bytes > MAX_SPEC_BYTES)
        return arena_printf(l->arena, "with it the spec is larger than the limit of %d MiB",
                            MAX_SPEC_BYTES >> 20);
    return problem;
}

/* `is_new` says that it has yet to be read. */
static known_file *look_up(loader *l, const char *path, bool *is_new) {
    const char *resolved = l->texts ? path : path_resolve(l->arena, path);
    *is_new = false;
    for (int k = 0; k < l->file_count; k++)
        if (strcmp(l->files[k]->resolved, resolved) == 0)
            return l->files[k];
    known_file *added = ARENA_NEW(l->arena, known_file, 1);
    *added = (known_file){{.path = path}, .resolved = resolved};
    *is_new = true;
    return *ARENA_APPEND(l->arena, l->files, l->file_count) = added;
}

/* An import lies beside the spec that names it. */
static const char *path_of_import(const loader *l, const spec_file *importer, word quoted) {
    return path_join(l->arena, path_folder(l->arena, importer->path),
                     arena_copy(l->arena, quoted.text + 1, strlen(quoted.text) - 2));
}

static void load(loader *l, known_file *known, const char *class_name);

static const spec_file *load_import(loader *l, diagnostics *sink, const spec_file *importer,
                                    word quoted) {
    const char *path = path_of_import(l, importer, quoted), *problem = nullptr;
    if (quoted.text[0] != '"') {
        report_error(sink, quoted.at, "an import is a path in quotes, from the spec's own folder");
        return nullptr;
    }
    bool is_new;
    known_file *known = look_up(l, path, &is_new);
    if (known->is_open)
        problem = &known->file == importer ? "it is this spec itself"
                                           : "it imports this spec, so they form a cycle";
    else if (is_new && l->file_count > MAX_IMPORTS + 1)
        problem = arena_printf(l->arena, "the limit is %d different files", MAX_IMPORTS);
    else if (is_new && l->depth > MAX_NESTING)
        problem = arena_printf(l->arena, "the limit is %d levels of imports", MAX_NESTING);
    else if (is_new && !(problem = read_file(l, &known->file)))
        load(l, known, nullptr);
    if (!problem && !known->file.model)
        problem = "it has errors";
    if (problem)
        report_error(sink, quoted.at, "cannot import %s: %s", path, problem);
    return &known->file;
}

/* Gives null after an error, which has been printed if the source is still empty. */
static const spec_syntax *parse_file(const loader *l, diagnostics *sink, source *source,
                                     const spec_file *file) {
    *sink = (diagnostics){.arena = l->arena, .source = source};
    const char *problem =
        source_add(source, l->arena, (source_part){.path = file->path}, file->bytes, file->length);
    if (problem && l->messages)
        fprintf(l->messages, "%s: error: %s\n", file->path, problem);
    return problem ? nullptr : parse_with_cpp_spellings(sink, source);
}

/* Messages about the name point at the directive that it overrides, or else at the spec's start. */
static const spec_syntax *with_class_name(arena *arena, const spec_syntax *spec, const char *name) {
    spec_syntax *renamed = hyc_duplicate(arena, spec, sizeof *spec);
    renamed->class_name.text = name ? name : spec->class_name.text;
    return renamed;
}

static void load(loader *l, known_file *known, const char *class_name) {
    spec_file *file = &known->file;
    source *source = ARENA_NEW(l->arena, struct source, 1);
    diagnostics sink;
    const spec_syntax *spec = parse_file(l, &sink, source, file);
    if (spec) {
        file->imports = ARENA_NEW(l->arena, const spec_file *, spec->imports.count);
        known->is_open = true;
        l->depth++;
        /* After one error the rest are not read, which keeps the messages few. */
        for (int k = 0; k < spec->imports.count && !sink.errors; k++)
            file->imports[k] = load_import(l, &sink, file, spec->imports.items[k]);
        l->depth--;
        known->is_open = false;
    }
    const composition *whole =
        spec && !sink.errors
            ? compose(&sink, source, with_class_name(l->arena, spec, class_name), file)
            : nullptr;
    file->model = whole ? analyse(&sink, whole, l->stays_after_edits) : nullptr;
    if (source->part_count)
        diagnostics_print(&sink, l->messages);
}

static const model *load_first(loader *l, const char *path, const char *class_name) {
    bool is_new;
    known_file *known = look_up(l, path, &is_new);
    const char *problem = read_file(l, &known->file);
    if (problem)
        fprintf(l->messages, "%s: error: cannot read the spec: %s\n", path, problem);
    else
        load(l, known, class_name);
    return known->file.model;
}

const model *model_load(arena *arena, const char *path, const char *class_name,
                        bool stays_after_edits, FILE *messages) {
    return load_first(&(loader){arena, messages, .stays_after_edits = stays_after_edits}, path,
                      class_name);
}

const model *model_from_texts(arena *arena, const spec_text *texts, int count, FILE *messages) {
    return load_first(&(loader){arena, messages, texts, .text_count = count}, texts->path, nullptr);
}

const model *model_from_text(arena *arena, const char *path, const char *text, size_t length,
                             FILE *messages) {
    return model_from_texts(arena, &(spec_text){path, text, length}, 1, messages);
}

void list_imports(arena *arena, const char *path, FILE *out) {
    loader l = {.arena = arena};
    bool is_new;
    look_up(&l, path, &is_new);
    for (int next = 0; next < l.file_count && next <= MAX_IMPORTS; next++, l.depth = 1) {
        spec_file *file = &l.files[next]->file;
        source source = {};
        diagnostics sink;
        const spec_syntax *spec =
            read_file(&l, file) ? nullptr : parse_file(&l, &sink, &source, file);
        for (int k = 0; spec && k < spec->imports.count; k++)
            look_up(&l, path_of_import(&l, file, spec->imports.items[k]), &is_new);
        if (next > 0)
            fprintf(out, "%s=%s\n", spec ? stem_of(arena, spec->class_name.text) : "", file->path);
    }
}
