/* Which steps form chains, which of their operands go unstored, and which join the loop kernel. */
#include "tests/parser/load.h"

static const char routines[] = "%% x (i) : int, n; y (io) : int, n; t : int, n; z (io) : int, m\n"
                               "sum (io) : int, 1; bins (io) : int, 8 %%\n"
                               "fill : x (r), t (w) %for (i < n) {}\n"
                               "bump : t (rw) %for (i < n) {}\n"
                               "copy : t (r), y (w) %for (i < n) {}\n"
                               "twice : x (rw) %for (i < n) {}\n"
                               "blur : t (r, whole), y (w) %for (i < n) {}\n"
                               "peek : x (r, whole) %for (i < n) {}\n"
                               "total : y (r), sum (+) %for (i < n) {}\n"
                               "count : y (r), bins (+) %for (i < n) {}\n"
                               "slow : y (rw) %for (i < n) { do {} while (0); }\n"
                               "other : z (rw) %for (i < m) {}\n"
                               "host : y (rw) %cpu %for (i < n) {}\n"
                               "blas : y (rw) %stub cpu %for (i < n) {}\n"
                               "plain : t (r) %% %order: ";

static const model *with_order(const char *order) {
    loaded result = load(text("%s%s", routines, order));
    ck_assert_msg(result.model, "%s", result.messages);
    return result.model;
}

/* Each chain of the order as "[member member -register_only #loop_case]". */
static const char *describe_chains(const model *model) {
    const hyc_algorithm *algorithm = &model->algorithm;
    const char *all = "";
    for (const hyc_step *step = algorithm->steps; step < algorithm->steps + algorithm->step_count;
         step++) {
        const hyc_chain *chain = step->chain;
        if (!chain)
            continue;
        all = text("%s%s%s", all, step->member ? " " : "[", algorithm->routines[step->target].name);
        if (step->member < chain->member_count - 1)
            continue;
        for (int k = 0; chain->register_only && k < chain->operand_count; k++)
            if (chain->register_only[k])
                all = text("%s -%s", all, algorithm->buffers[chain->operands[k].buffer].name);
        all = chain->loop_case ? text("%s #%d]", all, chain->loop_case) : text("%s]", all);
    }
    return all;
}

static const char *const orders[][2] = {
    {"fill", "[fill]"},
    {"fill, bump, bump, copy, total", "[fill bump bump copy total -t]"},
    {"twice, fill, copy", "[twice fill copy -x -t]"},
    {"fill, copy, plain", "[fill copy]"},
    {"fill, copy, %swap (t, y)", "[fill copy]"},
    {"fill, blur", "[fill][blur]"},
    {"fill, peek, twice", "[fill peek -t][twice]"},
    {"total, total", "[total][total]"},
    {"fill, other, copy", "[fill][other][copy]"},
    {"slow, host, host, blas, slow", "[slow][host][host][blas][slow]"},
    {"fill, %if (sum) { bump } %else { bump }, copy", "[fill][bump][bump][copy]"},
    {"%repeat (2) { fill, copy }", "[fill copy -t #1]"},
    {"%repeat (2) { bump, copy }", "[bump copy #1]"},
    {"%repeat (2) { %if (sum) { bump, copy } }", "[bump copy #1]"},
    {"%repeat (2) { other, %if (sum) { count } }", "[other #1][count]"},
    {"%repeat (2) { fill, %swap (t, y), total, %break (sum), blas }",
     "[fill #1][total #2][blas #3]"},
    {"%repeat (2) { other, %repeat (2) { total } }", "[other #1][total #2]"},
    {"%repeat (2) { other, slow }", "[other #1][slow #2]"},
    {"%repeat (2) { other, count }", "[other][count]"},
    {"%repeat (2) { other, host }", "[other][host]"},
};

START_TEST(forms_chains)
{
    ck_assert_str_eq(describe_chains(with_order(orders[_i][0])), orders[_i][1]);
}
END_TEST

START_TEST(equal_chains_are_one)
{
    const model *model = with_order("fill, copy, plain, fill, copy");
    ck_assert_int_eq(model->chain_count, 1);
    ck_assert_ptr_eq(model->algorithm.steps[0].chain, model->algorithm.steps[4].chain);
    ck_assert_ptr_null(model->chains[0].register_only);
}
END_TEST

START_TEST(has_an_operand_for_each_buffer_and_view)
{
    const model *model = with_order("fill, peek, copy");
    static const hyc_access operands[] = {{0, HYC_READ, .view = HYC_ELEMENT},
                                          {2, HYC_WRITE, .view = HYC_ELEMENT},
                                          {0, HYC_READ, .view = HYC_WHOLE},
                                          {1, HYC_WRITE, .view = HYC_ELEMENT}};
    ck_assert_int_eq(model->chains[0].operand_count, COUNT_OF(operands));
    ck_assert_mem_eq(model->chains[0].operands, operands, sizeof operands);
    ck_assert_mem_eq(model->chain_members[0].operands[2], ((int[]){1, 3}), 2 * sizeof(int));
}
END_TEST

START_TEST(chains_have_limits)
{
    const model *long_run = with_order(repeated("", "bump,", HYC_MAX_MEMBERS + 1, ""));
    ck_assert_int_eq(long_run->chains[0].member_count, HYC_MAX_MEMBERS);
    ck_assert_int_eq(long_run->chains[1].member_count, 1);

    for (int count = 63; count <= 64; count++) {
        const char *memory = repeated("%% x : int, 9 ", "b%d : int, 9 ", count, "%% f : ");
        const char *rest = "%for (i < 9) {} g : x (w) %for (i < 9) {} %% %order: f, g";
        ck_assert_int_eq(must_load(repeated(memory, "b%d (w),", count, rest))->chain_count,
                         count - 62);
    }

    const char *many =
        repeated("%% %% ", "f%1$d : %%for (i < %1$d) {}", 65, "%% %order: %repeat (2) {");
    const model *cases = must_load(repeated(many, "f%d,", 65, "}"));
    ck_assert(cases->chains[63].loop_case == 64 && cases->chains[64].loop_case == 0);
}
END_TEST

TEST_GROUP(chains, NEEDS_NOTHING) {
    tcase_add_loop_test(tests, forms_chains, 0, COUNT_OF(orders));
    tcase_add_test(tests, equal_chains_are_one);
    tcase_add_test(tests, has_an_operand_for_each_buffer_and_view);
    tcase_add_test(tests, chains_have_limits);
}
