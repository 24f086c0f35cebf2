#include "generator/loops/fold_edits.h"

#include <stdlib.h>
#include <string.h>

/* A call of hyc_fold. Its buffer and its index, less any `+ offset`, are the tokens [first, end).
 */
typedef struct fold {
    int first, end;
    long offset;
} fold;

static bool is_fold(const code *body, int place) {
    return code_has(body, place, "hyc_fold") && code_has(body, place + 1, "(") &&
           code_has(body, place + 3, ",");
}

static fold read_fold(const code *body, int place) {
    enum { MOST_DIGITS = 4 };
    int comma = next_outside_brackets(body, place + 4, ", )");
    const c_token last = code_token(body, comma - 1);
    if (last.kind != C_NUMBER || last.length > MOST_DIGITS || !code_has(body, comma - 2, "+"))
        return (fold){place + 2, comma, 0};
    char digits[MOST_DIGITS + 1] = {};
    return (fold){place + 2, comma - 2, strtol(memcpy(digits, last.text, last.length), nullptr, 0)};
}

static bool have_same_base(const code *body, fold a, fold b) {
    const int count = a.end - a.first;
    return count == b.end - b.first && code_has_same_tokens(body, a.first, b.first, count);
}

static void group_folds(const loop_writer *writer, token_edit *edits, const code *body) {
    for (int place = 0; place < body->count; place++) {
        if (!is_fold(body, place))
            continue;
        const fold own = read_fold(body, place);
        long least = own.offset, most = own.offset;
        for (int k = 0; k < body->count; k++) {
            const fold other = is_fold(body, k) ? read_fold(body, k) : own;
            if (!have_same_base(body, own, other))
                continue;
            least = other.offset < least ? other.offset : least;
            most = other.offset > most ? other.offset : most;
        }
        if (least == most)
            continue;
        edits[place].instead = "HYC_FOLD_IN_GROUP";
        edits[place + 1].instead =
            scope_format(writer->names, "(%ld, %ld, ", own.offset - least, most - least);
    }
}

static void join_loop(const loop_writer *writer, token_edit *edits, const code *body,
                      const model_joint_loop *loop) {
    static const char *const kinds[] = {
        [BORROWED_VALUE] = "VALUE", [BORROWED_INDEX] = "INDEX", [BORROWED_ROW] = "ROW"};
    scope *names = writer->names;
    const char *types = "int", *rows = "";
    const char *turn = "HYC_JOINT_TURN ";
    for (int k = 0; k < loop->borrowed_count; k++) {
        const model_borrowed each = loop->borrowed[k];
        turn = scope_format(names, "%sHYC_BORROW_%s(%s) ", turn, kinds[each.kind], each.name);
        if (each.kind == BORROWED_VALUE)
            types = scope_format(names, "%s, __typeof__(%s)", types, each.name);
        if (each.kind == BORROWED_ROW)
            rows = scope_format(names, "%sHYC_LEND_ROW(%s) ", rows, each.name);
    }
    surround(writer, edits, body, loop->keyword,
             scope_format(names, "HYC_JOIN(%s, %s, %s) %s", loop->lower, loop->upper, types, rows),
             "");
    surround(writer, edits, body, loop->first,
             scope_format(names, "%sHYC_JOINT_ROUND(%s) ", turn, loop->counter), "");
    surround(writer, edits, body, loop->end - 1, "", " HYC_END_JOINT_TURN");
    edits[loop->end].before = " HYC_END_JOIN ";
}

void rewrite_folds(const loop_writer *writer, token_edit *edits, const code *body, int routine) {
    const model_routine *source = &writer->model->routines[routine];
    group_folds(writer, edits, body);
    for (int k = 0; k < source->joint_loop_count; k++)
        join_loop(writer, edits, body, &source->joint_loops[k]);
}
