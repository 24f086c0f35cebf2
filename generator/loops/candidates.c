#include "generator/loops/candidates.h"

#include "generator/loops/nest_method.h"
#include "generator/loops/nests.h"

bool is_first_of_buffer(const model_nest *nest, const model_element *term) {
    for (const model_element *earlier = nest->terms; earlier < term; earlier++)
        if (earlier->access == term->access)
            return false;
    return true;
}

/* A place leaves out the indices that all candidates for one cell share. Where two terms of one
 * point may meet, it ends with the term's number. */
static void describe_place(const model *m, scope *item, int routine, const model_element *term,
                           const char *const *indices) {
    const model_nest *nest = m->routines[routine].nest;
    const unsigned shared = owners_of_cells(m, routine, term->access);
    bool numbered = shared == (1U << nest->index_count) - 1; /* else it would be empty */
    int depth = 0;
    for (const model_element *each = nest->terms; each < nest->terms + nest->term_count; each++)
        numbered |= each->access == term->access && each->indices != shared;
    set_text(item, "place", "%s", "");
    for (int k = 0; k < nest->index_count; k++) {
        if (!(shared >> k & 1)) {
            append_text(item, "place", ", ", "%s", indices[k]);
            depth++;
        }
    }
    if (numbered)
        append_text(item, "place", ", ", "%td", term - nest->terms);
    set_text(item, "depth", "%d", depth + numbered);
}

void describe_candidate(const loop_writer *writer, scope *item, int routine,
                        const model_element *term, const char *const *indices) {
    const model *m = writer->model;
    set_flag(item, "arg", term->arg_of);
    set_text(item, "term_type", "%s", element_type(writer, routine, term));
    if (!term->arg_of)
        return;
    const model_element *peak = &m->routines[routine].nest->terms[term->arg_of - 1];
    const char *name =
        scope_format(item, "hyc_arg_%d_of_%s", term->access, m->algorithm.routines[routine].name);
    set_text(item, "candidate", "%s", name);
    set_text(item, "term_type", "%s", name);
    set_text(item, "peak_op", "%s", element_op(writer, routine, peak));
    set_text(item, "peak_type", "%s", element_type(writer, routine, peak));
    describe_place(m, item, routine, term, indices);
}
