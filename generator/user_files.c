/* The files that become the user's: the stubs and main. */
#include "generator/job.h"

#include "generator/paths.h"
#include "parser/c_tokens.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct side {
    const char *name, *title, *ending;
    bool gpu;
} side;

static const side sides[] = {{"cpu", "CPU", "_cpu.c", false}, {"gpu", "GPU", "_gpu.cu", true}};

/* The identifiers of a file, sorted. */
typedef struct vocabulary {
    c_token *words;
    size_t count;
} vocabulary;

static int compare_words(const void *first, const void *second) {
    const c_token *a = first, *b = second;
    if (a->length != b->length)
        return a->length < b->length ? -1 : 1;
    return memcmp(a->text, b->text, a->length);
}

static vocabulary read_vocabulary(arena *memory, const char *text) {
    vocabulary self = {};
    c_lexer lexer = {text, text + strlen(text)};
    for (c_token token; (token = c_next_token(&lexer)).kind != C_END;)
        if (token.kind == C_IDENTIFIER)
            *ARENA_APPEND(memory, self.words, self.count) = token;
    if (self.count > 0)
        qsort(self.words, self.count, sizeof *self.words, compare_words);
    return self;
}

static bool has_word(const vocabulary *self, const char *word) {
    c_token key = {C_IDENTIFIER, word, strlen(word)};
    return self->count > 0 && bsearch(&key, self->words, self->count, sizeof key, compare_words);
}

/* The stub's comment shows a loop over its first buffer that is more than one element. */
static void describe_example(const description *self, scope *stub, const hyc_routine *routine) {
    set_flag(stub, "example", false);
    for (int k = 0; k < routine->access_count; k++) {
        int buffer = routine->accesses[k].buffer;
        const char *length = length_in_c(self, buffer, "a->", "a->params.");
        set_text(stub, "example", "%s", self->spec->algorithm.buffers[buffer].name);
        set_text(stub, "length", "%s", length);
        set_text(stub, "kernel_length", "%s", length_in_c(self, buffer, "a.", "a.params."));
        if (strcmp(length, "1") != 0)
            return;
    }
}

enum { NAMED_IN_MESSAGES = 8 };

/* Lists in `names` the stubs that `text` lacks. Returns them for a message, or "" for none. */
static const char *find_missing(job *self, const side *device, const char *text, scope *names) {
    const model *spec = self->described.spec;
    vocabulary present = read_vocabulary(self->memory, text);
    const char *summary = "";
    int count = 0;
    for (int k = 0; k < spec->algorithm.routine_count && !spec->routines[k].import; k++) {
        const hyc_routine *routine = &spec->algorithm.routines[k];
        const char *function =
            arena_printf(self->memory, "%s_%s_%s", spec->prefix, routine->name, device->name);
        bool wanted = device->gpu ? spec->routines[k].gpu_stub : spec->routines[k].cpu_stub;
        bool written = has_word(&present, function);
        if (written && routine->flags & (device->gpu ? HYC_GPU_BODY : HYC_CPU_BODY))
            tell_user(self,
                      "warning: %s is never called: the %%for body runs, unless you add %%stub %s",
                      function, device->name);
        if (!wanted || written)
            continue;
        scope *stub = add_view(names, "missing", self->described.routines[k]);
        set_text(stub, "side", "%s", device->name);
        set_flag(stub, "gpu", device->gpu);
        describe_example(&self->described, stub, routine);
        if (++count <= NAMED_IN_MESSAGES)
            summary = arena_printf(self->memory, "%s%s%s", summary, *summary ? ", " : "", function);
    }
    if (count > NAMED_IN_MESSAGES)
        return arena_printf(self->memory, "%s and %d more", summary, count - NAMED_IN_MESSAGES);
    return summary;
}

/* `addition` after `text`, with the line ends that `text` has. */
static const char *append(arena *memory, const char *text, const char *addition) {
    bool crlf = strstr(text, "\r\n");
    char *whole = hyc_take(memory, strlen(text) + 2 * strlen(addition) + 1);
    for (char *end = stpcpy(whole, text); *addition; *end++ = *addition++)
        if (crlf && *addition == '\n')
            *end++ = '\r';
    return whole;
}

static const char *with_stubs(job *self, const side *device, const char *text, scope *names) {
    const char *header = file_path(self, ".", "_routines.h");
    bool needs_includes = !strstr(text, header);
    set_flag(names, "needs_includes", needs_includes);
    set_flag(names, "gpu", device->gpu);
    set_text(names, "SIDE", "%s", device->title);

    const char *opening = "";
    if (!*text)
        opening = fill_skeleton(names, "stub-file.in");
    else if (needs_includes || text[strlen(text) - 1] != '\n')
        opening = needs_includes ? "\n\n" : "\n";
    return append(self->memory, text,
                  scope_format(names, "%s%s", opening, fill_skeleton(names, "stubs.in")));
}

static bool find_user_file(job *self, const char *ending, file *found) {
    if (!find_file(&self->changes, file_path(self, self->stubs, ending), found))
        return false;
    return !found->text || strlen(found->text) == found->length ||
           complain("%s has NUL bytes, as UTF-16 does; save it as UTF-8", found->path);
}

static bool write_afresh(job *self, const file *old, const char *text) {
    if (!old->text) {
        tell_user(self, "wrote %s, which is yours to edit", old->path);
    } else if (strcmp(old->text, text) != 0) {
        file backup;
        int number = 0;
        do {
            const char *path = arena_printf(self->memory, "%s.bak.%d", old->path, ++number);
            if (!find_file(&self->changes, path, &backup))
                return false;
        } while (backup.text);
        backup.mode = old->mode;
        change_file(&self->changes, &backup, old->text);
        tell_user(self, "wrote %s afresh; what it held is in %s", old->path, backup.path);
    }
    change_file(&self->changes, old, text);
    return true;
}

static bool plan_stubs(job *self, const side *device) {
    file old;
    if (!find_user_file(self, device->ending, &old))
        return false;
    bool afresh = !old.text || self->asked->regenerate;
    const char *kept = afresh ? "" : old.text;
    scope *names = scope_inside(self->described.names);
    const char *missing = find_missing(self, device, kept, names);
    if (!*missing)
        return true;

    if (self->asked->no_stubs) {
        tell_user(self, "warning: %s lacks %s; `hycuda %s -o %s --stubs %s` adds the stubs",
                  old.path, missing, self->asked->spec, self->asked->output, self->stubs);
        return true;
    }
    const char *text = with_stubs(self, device, kept, names);
    if (afresh)
        return write_afresh(self, &old, text);
    change_file(&self->changes, &old, text);
    tell_user(self, "appended %s to %s", missing, old.path);
    return true;
}

static bool plan_main(job *self) {
    file old;
    if (!find_user_file(self, "_main.c", &old))
        return false;
    if (old.text && !self->asked->regenerate)
        return true;
    return write_afresh(self, &old,
                        fill_skeleton(describe_sample(&self->described), "X_main.c.in"));
}

/* An import's stubs are its author's, so they are only looked for. */
void look_for_imported_stubs(job *self) {
    const model *spec = self->described.spec;
    for (const side *device = sides; device < sides + COUNT_OF(sides); device++) {
        bool wanted = false;
        for (int k = 0; k < spec->algorithm.routine_count && !spec->routines[k].import; k++)
            wanted |= device->gpu ? spec->routines[k].gpu_stub : spec->routines[k].cpu_stub;
        const char *folder = path_folder(self->memory, spec->path);
        const char *beside = file_path(self, folder, device->ending);
        if (wanted && access(beside, F_OK) != 0 &&
            access(file_path(self, self->stubs, device->ending), F_OK) != 0)
            tell_user(self, "warning: an import needs %s; `hycuda %s -o %s --stubs %s` writes it",
                      beside, spec->path, self->asked->output, folder);
    }
}

bool plan_user_files(job *self) {
    for (size_t k = 0; k < COUNT_OF(sides); k++)
        if (!plan_stubs(self, &sides[k]))
            return false;
    return !self->asked->main || plan_main(self);
}
