/* The routines: their accesses, attributes and loops. */
#include "generator/analysis/code.h"

#include <string.h>

static hyc_device stub_device(word name) {
    static const char *const names[] = {[HYC_CPU] = "cpu", [HYC_GPU] = "gpu"};
    int device = find_keyword(name.text, names, COUNT_OF(names));
    return device == NOT_FOUND ? HYC_DEFAULT : device;
}

static void lower_devices(const routine_syntax *syntax, hyc_routine *routine,
                          model_routine *details) {
    bool on_cpu = !syntax->gpu.text, on_gpu = !syntax->cpu.text;
    const bool by_hand = !syntax->loop.text && !syntax->sort.text;
    details->cpu_stub = on_cpu && by_hand;
    details->gpu_stub = on_gpu && by_hand;
    for (int i = 0; i < syntax->stubs.count; i++) {
        details->cpu_stub |= stub_device(syntax->stubs.items[i]) == HYC_CPU;
        details->gpu_stub |= stub_device(syntax->stubs.items[i]) == HYC_GPU;
    }
    routine->flags = (on_gpu ? 0 : HYC_CPU_ONLY) | (on_cpu ? 0 : HYC_GPU_ONLY) |
                     (syntax->replay.text ? HYC_REPLAY : 0) |
                     (syntax->unordered.text ? HYC_UNORDERED : 0);
    if (syntax->sort.text && !syntax->loop.text)
        routine->flags |= HYC_SORT;
    else
        routine->flags |= (on_cpu && !details->cpu_stub ? HYC_CPU_BODY : 0) |
                          (on_gpu && !details->gpu_stub ? HYC_GPU_BODY : 0);
}

static void lower_loop(analysis *a, int number) {
    const routine_syntax *syntax = &a->spec->routines[number];
    hyc_routine *routine = &a->routines[number];
    model_routine *details = &a->routine_details[number];
    if (syntax->loop.text) {
        lower_ranges(a, number);
        details->body = quote_code(a, syntax->body);
    } else if (syntax->over.text) {
        expression size = {.name = syntax->over_size.text, .at = syntax->over_size.at};
        routine->flags |= HYC_OVER;
        routine->rank = 1;
        routine->bounds[0] = lower_count(a, &size, "this size");
        a->loops[number].unsound |= routine->bounds[0] == NOT_FOUND;
        details->over = size.name;
        const symbol *named = find_symbol(a, syntax->over_size);
        if (named && named->kind == SYMBOL_CONSTANT)
            report_error(a->sink, size.at,
                         "a constant cannot become the slice's length; define a size, as in 'n = "
                         "%s', and use '%%over n'",
                         size.name);
    }
}

/* Takes a word that may follow a mode, and says whether it is one. */
static bool lower_option(analysis *a, word typed, hyc_access *access, model_access *details) {
    static const char *const edges[] = {[HYC_EDGE_CLAMP] = "clamp",
                                        [HYC_EDGE_WRAP] = "wrap",
                                        [HYC_EDGE_MIRROR] = "mirror",
                                        [HYC_EDGE_ZERO] = "zero"};
    const int edge = find_keyword(typed.text, edges, COUNT_OF(edges));
    if (edge != NOT_FOUND && details->edge != HYC_EDGE_FAIL)
        report_error(a->sink, typed.at, "a buffer has one edge rule");
    if (edge != NOT_FOUND)
        details->edge = edge;
    else if (strcasecmp(typed.text, "whole") == 0)
        details->whole = true;
    else if (strcasecmp(typed.text, "keep") == 0)
        access->keep = true;
    else
        return false;
    return true;
}

static bool check_options(analysis *a, const access_syntax *syntax, const hyc_access *access,
                          const model_access *details) {
    const word measured = syntax->measured;
    if (measured.text && strcasecmp(measured.text, "halo") != 0)
        report_error(a->sink, measured.at, "expected ',' or ')' after '%s'", measured.text);
    else if (syntax->again.text)
        report_error(a->sink, syntax->again.at, "a buffer has one halo, which serves every axis");
    else if (measured.text && access->mode != HYC_READ)
        report_error(a->sink, measured.at, "a halo goes with 'r' alone; write to a second buffer");
    else if (measured.text && details->whole)
        report_error(a->sink, measured.at,
                     "'whole' lets a routine read anywhere, and a halo promises that it does not; "
                     "give one of them");
    else if (access->keep && !hyc_reduces(access->mode))
        report_error(a->sink, syntax->buffer.at,
                     "'keep' goes with +, min, max or append; to keep what a routine does not "
                     "assign, use 'rw'");
    else if (details->edge != HYC_EDGE_FAIL && access->mode != HYC_READ)
        report_error(a->sink, syntax->buffer.at,
                     "an edge rule goes with 'r' alone; write to a second buffer");
    else
        return true;
    return false;
}

/* Reads what is in an access's brackets; false after an error. */
static bool lower_modes(analysis *a, const access_syntax *syntax, hyc_access *access,
                        model_access *details) {
    static const char *const names[] = {[HYC_READ] = "r", [HYC_WRITE] = "w", [HYC_UPDATE] = "rw",
                                        [HYC_SUM] = "+",  [HYC_MIN] = "min", [HYC_MAX] = "max"};
    int found = NOT_FOUND;
    if (syntax->arg_of.text) {
        access->mode = HYC_MIN; /* until link_arg */
        if (syntax->modes.count == 0 && !syntax->measure)
            return true;
        report_error(a->sink, syntax->arg_of.at, "nothing goes with 'arg %s'", syntax->arg_of.text);
        return false;
    }
    for (int i = 0; i < syntax->modes.count; i++) {
        word typed = syntax->modes.items[i];
        int meant = strcasecmp(typed.text, "wr") == 0
                        ? HYC_UPDATE
                        : find_keyword(typed.text, names, COUNT_OF(names));
        if (strcasecmp(typed.text, "append") == 0) {
            meant = HYC_WRITE;
            access->appends = true;
        }
        if (strcasecmp(typed.text, "scan") == 0) {
            meant = HYC_WRITE;
            access->scans = true;
        }
        if (lower_option(a, typed, access, details))
            continue;
        if (strcasecmp(typed.text, "halo") == 0) {
            report_error(a->sink, typed.at, "a halo needs a width, as in '%s (r, halo 1)'",
                         syntax->buffer.text);
            return false;
        }
        if (strcasecmp(typed.text, "arg") == 0) {
            report_error(a->sink, typed.at,
                         "'arg' stands alone before a reduction's name, as in '%s (arg peak)'",
                         syntax->buffer.text);
            return false;
        }
        if (meant == NOT_FOUND) {
            report_error(a->sink, typed.at,
                         "unknown mode '%s'; the modes are r, w, rw, append, scan, +, min, max and "
                         "arg, and 'whole', "
                         "'keep', 'halo', 'clamp', 'wrap', 'mirror' or 'zero' may follow",
                         typed.text);
            return false;
        }
        if (found != NOT_FOUND) {
            report_error(a->sink, typed.at,
                         "a buffer has one mode; to read and write it, use 'rw'");
            return false;
        }
        found = meant;
    }
    if (found == NOT_FOUND) {
        report_error(a->sink, syntax->buffer.at, "'%s' needs a mode, as in '%s (r%s)'",
                     syntax->buffer.text, syntax->buffer.text, details->whole ? ", whole" : "");
        return false;
    }
    access->mode = access->appends && access->keep ? HYC_UPDATE : found;
    access->keep &= !access->appends;
    return check_options(a, syntax, access, details);
}

static void check_reduction(analysis *a, word name, hyc_access access) {
    const char *type_name = a->buffer_details[access.buffer].type_name;
    if (!may_be_arithmetic(a->buffers[access.buffer].type, type_name))
        report_error(a->sink, name.at,
                     "a reduction needs an integer, float or double, but '%s' holds '%s'",
                     name.text, type_name);
    else if (access.mode != HYC_SUM && a->buffers[access.buffer].type.kind == HYC_COMPLEX)
        report_error(a->sink, name.at, "complex numbers have no order, so only '+' reduces '%s'",
                     name.text);
    else if (access.mode == HYC_SUM && strcmp(type_name, "bool") == 0)
        report_error(a->sink, name.at, "a bool cannot hold a sum; use 'max', or an integer type");
}

static void check_listed_once(analysis *a, const routine_syntax *syntax, const hyc_access *accesses,
                              int latest) {
    for (int k = 0; k < latest; k++) {
        if (accesses[k].buffer == accesses[latest].buffer) {
            word name = syntax->accesses[latest].buffer;
            report_error(a->sink, name.at,
                         "'%s' is listed twice; to read and write it, list it once as '%s (rw)'",
                         name.text, name.text);
            report_note(a->sink, syntax->accesses[k].buffer.at, "the first is here");
            return;
        }
    }
}

static void lower_halo(analysis *a, const routine_syntax *routine, const access_syntax *syntax,
                       model_access *details) {
    if (!routine->loop.text && !routine->over.text) {
        report_error(a->sink, syntax->measured.at,
                     "a halo goes with %%for or %%over; any other routine gets the whole buffer");
        return;
    }
    details->halo = lower_count(a, syntax->measure, "this halo");
    details->has_halo = details->halo != NOT_FOUND;
}

static void lower_accesses(analysis *a, int number) {
    const routine_syntax *syntax = &a->spec->routines[number];
    int count = syntax->access_count;
    if (count > HYC_MAX_ACCESSES) {
        report_error(a->sink, syntax->accesses[HYC_MAX_ACCESSES].buffer.at,
                     "too many buffers in one routine: the limit is %d", HYC_MAX_ACCESSES);
        count = HYC_MAX_ACCESSES;
    }
    loop_facts *loop = &a->loops[number];
    hyc_access *accesses = loop->table = ARENA_NEW(a->arena, hyc_access, count);
    loop->accesses = ARENA_NEW(a->arena, model_access, count);
    loop->sound = ARENA_NEW(a->arena, bool, count);
    for (int i = 0; i < count; i++) {
        word name = syntax->accesses[i].buffer;
        hyc_access *access = &accesses[i];
        *access = (hyc_access){resolve_buffer(a, name), HYC_UPDATE, .view = HYC_WHOLE};
        if (!lower_modes(a, &syntax->accesses[i], access, &loop->accesses[i]) ||
            access->buffer == NOT_FOUND)
            continue;
        loop->sound[i] = a->buffers[access->buffer].rank > 0;
        check_listed_once(a, syntax, accesses, i);
        if (hyc_reduces(access->mode))
            check_reduction(a, name, *access);
        if (loop->accesses[i].edge != HYC_EDGE_FAIL && !syntax->loop.text)
            report_error(a->sink, name.at, "an edge rule is for the subscripts of a %%for body");
        if (syntax->accesses[i].measure)
            lower_halo(a, syntax, &syntax->accesses[i], &loop->accesses[i]);
    }
    a->routines[number].accesses = accesses;
    a->routines[number].access_count = count;
    a->routine_details[number].accesses = loop->accesses;
    for (int i = 0; i < count; i++)
        if (syntax->accesses[i].arg_of.text)
            link_arg(a, number, i);
}

/* A stub may use any round that it is given. */
static void give_rounds_to_stubs(analysis *a, int number) {
    model_routine *details = &a->routine_details[number];
    model_round *rounds = nullptr;
    for (int k = 0; k < a->round_count && (details->cpu_stub || details->gpu_stub); k++) {
        const symbol *round = &a->rounds[k].symbol;
        if (a->loops[number].rounds >> k & 1) {
            *ARENA_APPEND(a->arena, rounds, details->stub_round_count) =
                (model_round){round->name.text, round->number};
            a->routines[number].flags |= HYC_SEES_ROUND;
            a->routines[number].held_rounds |= (uint64_t)details->gpu_stub << k;
        }
    }
    details->stub_rounds = rounds;
}

void lower_routines(analysis *a) {
    a->routines = ARENA_NEW(a->arena, hyc_routine, a->spec->routine_count);
    a->routine_details = ARENA_NEW(a->arena, model_routine, a->spec->routine_count);
    for (int i = 0; i < a->spec->routine_count; i++) {
        const routine_syntax *syntax = &a->spec->routines[i];
        a->routines[i].name = routine_label(a, syntax->name);
        a->routine_details[i].import = part_at(a, syntax->name.at)->import;
        a->routine_details[i].line = source_position(a->source, syntax->name.at.start).line;
        lower_devices(syntax, &a->routines[i], &a->routine_details[i]);
        give_rounds_to_stubs(a, i);
        lower_accesses(a, i);
        check_list_accesses(a, i);
        lower_loop(a, i);
        choose_views(a, i);
    }
}

static void check_stubs(analysis *a, const routine_syntax *syntax, const hyc_routine *routine) {
    for (int i = 0; i < syntax->stubs.count; i++) {
        word name = syntax->stubs.items[i];
        hyc_device device = stub_device(name);
        if (!device)
            report_error(a->sink, name.at, "expected 'cpu' or 'gpu' after %%stub");
        else if (syntax->sort.text)
            report_error(a->sink, name.at, "%%sort is a whole routine, and takes no %%stub");
        else if (!syntax->loop.text)
            report_error(a->sink, name.at,
                         "%%stub goes with %%for; a routine with no body gets its stubs anyway");
        else if (routine->flags & (device == HYC_CPU ? HYC_GPU_ONLY : HYC_CPU_ONLY))
            report_error(a->sink, name.at, "'%s' does not exist on this device", routine->name);
        else if (!(routine->flags & (HYC_CPU_BODY | HYC_GPU_BODY)))
            report_error(a->sink, name.at, "with this stub no device is left to run the body");
        else
            continue;
        return;
    }
}

void check_attributes(analysis *a) {
    for (int i = 0; i < a->spec->routine_count; i++) {
        const routine_syntax *syntax = &a->spec->routines[i];
        if (syntax->cpu.text && syntax->gpu.text)
            report_error(a->sink, syntax->gpu.at,
                         "%%cpu and %%gpu each mean that device only; for both, give neither");
        if (syntax->over.text && syntax->loop.text)
            report_error(a->sink, syntax->over.at,
                         "%%over is for hand-written routines; a %%for is sliced anyway");
        if (syntax->replay.text && syntax->cpu.text)
            report_error(a->sink, syntax->replay.at,
                         "%%replay is about the GPU function, and a %%cpu routine has none");
        check_stubs(a, syntax, &a->routines[i]);
        if (syntax->sort.text)
            check_sort(a, i);
    }
}
