/* Steps with arguments: what is refused, and what shares code. */
#include "tests/parser/load.h"

static const char routines[] = "%constants: BINS\n"
                               "%% x (i) : int, n; y (io) : int, n; t : int, n; w : int, n\n"
                               "p (i) : int, m; q (io) : int, m; real (io) : float, n\n"
                               "grid (io) : int, n, n; wide (io) : int, n + 2\n"
                               "bins (io) : int, BINS; more (io) : int, 8 %%\n"
                               "copy : x (r), y (w) %for (i < n) { y = x; }\n"
                               "pad : x (r), wide (w)\n"
                               "count : bins (rw) %% %order: ";

static const bad_spec bad_steps[] = {
    {"copy (@yy = t)", "'copy' lists no buffer 'yy'"},
    {"copy (@t = y)", "'copy' lists no buffer 't'"},
    {"copy (y = @gird)", "unknown buffer 'gird'; did you mean 'grid'?"},
    {"copy (y = @m)", "'m' is a size, not a buffer"},
    {"copy (y = t, @y = w)", "'y' is given twice"},
    {"@cpy (y = t)", "unknown routine 'cpy'"},
    {"copy (y = @real)", "'real' holds float, so it cannot stand for 'y', which holds int"},
    {"copy (y = @grid)", "'grid' is [n, n], so it cannot stand for 'y', which is [n]"},
    {"@copy (y = q)", "needs the shape [m] for 'x', but 'x' is [n]; give it an argument too"},
    {"copy (x = p, y = @t)", "its arguments make 'n' stand for 'm'"},
    {"pad (wide = @q)", "needs the shape [n + 2] for 'wide', but 'q' is [m]"},
    {"pad (x = p, wide = @q)", "needs the shape [n + 2 in pad (x = p, wide = q)]"},
    {"count (bins = @more)", "'BINS' is a constant"},
    {"copy (x = @y)", "'y' would be both 'x' and 'y' of 'copy', which writes 'y'"},
    {"copy (x = t, y = @t)", "only if both are 'r'"},
    {"@copy (x = t)", "'copy' reads 't' before anything can have written it"},
    {"copy (y@)", "expected '='"},
    {"copy (@)", "expected a name"},
};

START_TEST(refuses)
{
    assert_refused((bad_spec){text("%s%s", routines, bad_steps[_i].spec), bad_steps[_i].message});
}
END_TEST

static const model *with_order(const char *order) {
    const loaded result = load(text("%s%s", routines, order));
    ck_assert_msg(result.model, "%s", result.messages);
    return result.model;
}

START_TEST(steps_share_code_and_a_policy_entry)
{
    const model *m = with_order("copy, count, $1 (x = p, y = q), count, copy (y = q, x = p,), "
                                "count, copy (x = y, y = x), count, copy (x = x)");
    ck_assert_int_eq(m->algorithm.routine_count, 3);
    ck_assert_int_eq(m->algorithm.variant_count, 2);
    ck_assert_int_eq(m->chain_count, 1);
}
END_TEST

START_TEST(arguments_are_in_the_fingerprint)
{
    const uint64_t plain = with_order("copy")->algorithm.fingerprint;
    ck_assert(with_order("copy (y = y)")->algorithm.fingerprint == plain);
    ck_assert(with_order("copy (y = t)")->algorithm.fingerprint != plain);
}
END_TEST

START_TEST(variants_are_limited)
{
    const char *buffers =
        repeated("%% x (io) : int, n\n", "b%d : int, n\n", 1025, "%% f : x (w) %%");
    const loaded result = load(repeated(text("%s %%order: ", buffers), "f (x = b%d), ", 1025, ""));
    assert_contains(result.messages,
                    "too many different steps with arguments or in imports: the limit is 1024");
}
END_TEST

TEST_GROUP(arguments, NEEDS_NOTHING) {
    tcase_add_loop_test(tests, refuses, 0, sizeof bad_steps / sizeof *bad_steps);
    tcase_add_test(tests, steps_share_code_and_a_policy_entry);
    tcase_add_test(tests, arguments_are_in_the_fingerprint);
    tcase_add_test(tests, variants_are_limited);
}
