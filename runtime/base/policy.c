/* Policies: their text form, and which of the program, the environment and the spec decides. */
#include "base/error.h"
#include "base/rules.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct word {
    const char *text;
    int length;
} word;

static word trimmed(const char *text, const char *end) {
    while (text < end && isspace((unsigned char)*text))
        text++;
    while (end > text && isspace((unsigned char)end[-1]))
        end--;
    return (word){text, (int)(end - text)};
}

static bool is(word w, const char *name, int (*compare)(const char *, const char *, size_t)) {
    return compare(w.text, name, w.length) == 0 && name[w.length] == '\0';
}

static hyc_device only_device(const hyc_routine *routine) {
    return routine->flags & HYC_CPU_ONLY   ? HYC_CPU
           : routine->flags & HYC_GPU_ONLY ? HYC_GPU
                                           : HYC_DEFAULT;
}

static hyc_status check_entry(const hyc_routine *routine, hyc_device device) {
    hyc_device only = only_device(routine);
    if ((unsigned)device > HYC_AUTO)
        return hyc_error(
            HYC_ERROR_POLICY,
            "routine '%s' has device %d; it can be HYC_DEFAULT, HYC_CPU, HYC_GPU or HYC_AUTO",
            routine->name, (int)device);
    if (only && (device == HYC_CPU || device == HYC_GPU) && device != only)
        return hyc_error(HYC_ERROR_POLICY, "routine '%s' exists only on the %s", routine->name,
                         only == HYC_CPU ? "CPU" : "GPU");
    return HYC_OK;
}

static hyc_status parse_device(word w, hyc_device *device) {
    static const char *const names[] = {"default", "cpu", "gpu", "auto"};
    for (*device = HYC_DEFAULT; *device <= HYC_AUTO; ++*device)
        if (is(w, names[*device], strncasecmp))
            return HYC_OK;
    return hyc_error(HYC_ERROR_POLICY, "'%.*s' is not a device; the devices are cpu, gpu and auto",
                     w.length, w.text);
}

static hyc_status unknown_routine(const hyc_algorithm *algorithm, word w) {
    hyc_set_error("%s has no routine '%.*s'; its routines are", algorithm->name, w.length, w.text);
    for (int r = 0; r < algorithm->routine_count && r < HYC_MESSAGE_BYTES; r++)
        hyc_append_error("%s %s", r ? "," : "", algorithm->routines[r].name);
    return HYC_ERROR_POLICY;
}

/* As `blur.across` is in `blur`. */
static bool is_in_import(const hyc_routine *routine, word name) {
    return strncmp(name.text, routine->name, name.length) == 0 && routine->name[name.length] == '.';
}

static bool is_import(word name, const hyc_algorithm *algorithm) {
    for (int r = 0; r < algorithm->routine_count; r++)
        if (is_in_import(&algorithm->routines[r], name))
            return true;
    return false;
}

/* An import's device is for those of its routines that have a choice, */
static hyc_status place(const hyc_algorithm *algorithm, word name, hyc_device device,
                        hyc_device *policy) {
    for (int r = 0; r < algorithm->routine_count; r++) {
        const hyc_routine *routine = &algorithm->routines[r];
        if (is(name, routine->name, strncmp)) {
            policy[r] = device;
            return check_entry(routine, device);
        }
        if (is_in_import(routine, name) && !only_device(routine))
            policy[r] = device;
    }
    return is_import(name, algorithm) ? HYC_OK : unknown_routine(algorithm, name);
}

/* One reading of a policy's text. It applies the entries whose names have `depth` dots, so that
 * `blur.across` overrides `blur` in any order. */
typedef struct reading {
    hyc_device *policy, bare;
    int depth, deepest;
} reading;

/* An entry is `device` or `routine=device`, after an optional `class.`. An import may stand for the
 * class or the routine. */
static hyc_status parse_entry(const hyc_algorithm *algorithm, word entry, reading *r) {
    const char *end = entry.text + entry.length, *dot = memchr(entry.text, '.', entry.length);
    const word first = trimmed(entry.text, dot ? dot : entry.text);
    const bool is_own = dot && is(first, algorithm->name, strncmp);
    if (dot && !is_own && !is_import(first, algorithm))
        return HYC_OK;
    const char *start = is_own ? dot + 1 : entry.text, *equals = memchr(start, '=', end - start);
    hyc_device device;
    HYC_RETURN_IF_ERROR(parse_device(trimmed(equals ? equals + 1
                                             : dot  ? dot + 1
                                                    : start,
                                             end),
                                     &device));
    if (!equals && (!dot || is_own)) {
        r->bare = device;
        return HYC_OK;
    }
    const word name = equals ? trimmed(start, equals) : first;
    int depth = 0;
    for (int k = 0; k < name.length; k++)
        depth += name.text[k] == '.';
    r->deepest = depth > r->deepest ? depth : r->deepest;
    return depth == r->depth ? place(algorithm, name, device, r->policy) : HYC_OK;
}

static hyc_status parse(const hyc_algorithm *algorithm, hyc_device *policy, const char *text) {
    reading state = {.policy = policy};
    for (int r = 0; r < algorithm->routine_count; r++)
        policy[r] = HYC_DEFAULT;
    for (; state.depth <= state.deepest; state.depth++) {
        for (const char *rest = text; *rest;) {
            const char *end = rest + strcspn(rest, ",");
            word entry = trimmed(rest, end);
            if (entry.length > 0)
                HYC_RETURN_IF_ERROR(parse_entry(algorithm, entry, &state));
            rest = *end ? end + 1 : end;
        }
    }
    for (int r = 0; r < algorithm->routine_count; r++)
        if (policy[r] == HYC_DEFAULT && !only_device(&algorithm->routines[r]))
            policy[r] = state.bare;
    return HYC_OK;
}

hyc_status hyc_parse_policy(const hyc_algorithm *algorithm, hyc_device *policy, const char *text) {
    if (!policy || !text)
        return hyc_error(HYC_ERROR_ARGUMENT, "the %s is NULL", policy ? "policy's text" : "policy");
    size_t bytes = algorithm->routine_count * sizeof *policy;
    hyc_device *parsed = malloc(bytes + 1);
    if (!parsed)
        return hyc_no_memory();
    hyc_status status = parse(algorithm, parsed, text);
    if (status == HYC_OK)
        memcpy(policy, parsed, bytes);
    free(parsed);
    return status;
}

hyc_status hyc_resolve_policy(const hyc_algorithm *algorithm, const hyc_device *policy,
                              hyc_device *resolved) {
    bool open = !policy;
    for (int r = 0; policy && r < algorithm->routine_count; r++) {
        HYC_RETURN_IF_ERROR(check_entry(&algorithm->routines[r], policy[r]));
        open |= policy[r] == HYC_DEFAULT;
    }
    const char *text = open ? getenv("HYCUDA_POLICY") : nullptr;
    if (parse(algorithm, resolved, text ? text : "") != HYC_OK)
        return hyc_prefix_error(HYC_ERROR_POLICY, "HYCUDA_POLICY");
    for (int r = 0; r < algorithm->routine_count; r++) {
        if (only_device(&algorithm->routines[r]))
            resolved[r] = only_device(&algorithm->routines[r]);
        else if (policy && policy[r])
            resolved[r] = policy[r];
        else if (!resolved[r])
            resolved[r] = algorithm->policy[r];
    }
    return HYC_OK;
}
