/* What the checks make of subscripts, ranges, rounds and conditions. */
#include "tests/parser/load.h"

/* The buffers have roles, so any of them may be read or left unused without an error. */
static const char *with_routine(const char *routine, const char *order) {
    return text("%%parameters: { int p; } %%%%\n"
                "x (io) : float, n; y (io) : float, m; a (io) : float, m, n; s (io) : float, n, n\n"
                "v (io) : float, n, 3; starts (io) : int, n + 1; one (io) : int, 1 %%%%\n"
                "all : x (r), y (r), a (r), s (r), v (r), starts (r), one (r)\n"
                "f : %s %%%% %%order: all, %s",
                routine, order);
}

static const bad_spec bad_routines[] = {
    {"x (rw) %for (i < n) { x[i] = @x[i - 1]; }", "two indices could meet in 'x'"},
    {"x (w) %for (i < n) { @x[n - 1 - i] = 1; }", "write to a second buffer"},
    {"x (rw) %for (i < n) { x += @x[0]; }", "list it as 'x (rw, whole)'"},
    {"s (rw) %for (i < n, j < n) { s[i][j] = @s[j][i]; }", "in the same place in every use"},
    {"y (w) %for (i < m, j < n) { @y[i] = 1; }", "'j' must stand alone"},
    {"x (w) %for (i < n) { for (int i = 0; i < 2; i++) @x[i] = 1; }", "could meet"},
    {"x (r) %for (i < m) { @x[i] = 1; }", "which it may only read"},
    {"a (r) %for (i < m) { const float *row = &@a[i][0]; }", "with no address"},
    {"@y (r) %for (i < n) { float t = y[i] + y; }", "give each use of it 1 subscript"},
    {"a (r) %for (i < m, j < n) { float t = @a[i]; }", "give it all 2"},
    {"one (+) %for (i < n) { @one[i] += 1; }", "has one element"},
    {"@one (w) %for (i < n) { one[0] = 1; }", "every index would write"},
    {"x (+) %for (i < n) { @x[i / 2] = 1; }", "by a statement 'x[...] += value;'"},
    {"x (+) %for (i < n) { float t = @x[i / 2] += 1; }", "can only be folded into"},
    {"x (+) %for (i < n) { @x[i] *= 2; x[i / 2] += 1; }", "in every use of the buffer"},
    {"x (min) %for (i < n) { @x[i / 2] = min(x[i / 3], 1); }", "x[...] = min(x[...], value);"},
    {"x (max) %for (i < n) { @x[i / 2] = min(x[i / 2], 1); }", "x[...] = max(x[...], value);"},
    {"x (w) %for (i < n) { @i++; }", "'i' is an index"},
    {"@x (rw, wrap) %for (i < n) {}", "an edge rule goes with 'r' alone"},
    {"x (r, wrap, @zero) %for (i < n) {}", "one edge rule"},
    {"@x (r, wrap)", "is for the subscripts of a %for body"},
    {"@x (w, keep) %for (i < n) {}", "'keep' goes with +, min, max or append"},
    {"x (r, @halo 1)", "a halo goes with %for or %over"},
    {"x (rw, @halo 1) %over n", "a halo goes with 'r' alone"},
    {"x (r, whole, @halo 1) %over n", "give one of them"},
    {"x (r, @halo) %over n", "a halo needs a width"},
    {"x (r, halo @0 - 1) %over n", "this halo is negative"},
    {"x (r, halo 1, @halo 2) %over n", "a buffer has one halo"},
    {"x (r, @whole 1) %for (i < n) {}", "expected ',' or ')' after 'whole'"},
    {"%for (n @> j >= 0) {}", "a range is 'i < hi' or 'lo <= i < hi'"},
    {"%for (@2 < n) {}", "expected a name here"},
    {"%for (0 <= @i + 1 < n) {}", "expected a name here"},
    {"%for (i < @j, j < n) {}", "may only use earlier indices"},
    {"%for (i < n, j < @j) {}", "may only use earlier indices"},
    {"%for (i < n, j < @starts[i]) {}", "lists as 'starts (r)'"},
    {"one (+) %for (i < @one) {}", "lists as 'one (r)'"},
    {"x (r) %for (i < n, j < @x[i]) {}", "a bound is an integer"},
    {"starts (r) %for (i < n, j < @starts) {}", "needs 1 subscript"},
    {"%for (i < @n[0]) {}", "'n' is a size, not a buffer"},
    {"%for (i < @gcd(n, m)) {}", "may use min and max"},
    {"%for (i < @1 << 64) {}", "this expression"},
};

START_TEST(refuses_a_routine)
{
    assert_refused((bad_spec){with_routine(bad_routines[_i].spec, "f"), bad_routines[_i].message});
}
END_TEST

static const struct {
    const char *routine, *order, *message;
} bad_orders[] = {
    {"x (w) %for (i < n) { x = @k; }", "%repeat (k < n) { f }, f", "'k' has no value here"},
    {"%for (@k < i < n) {}", "f, %repeat (k < n) { all }", "routines that run nowhere else"},
    {"", "%repeat (k < n) { f }, %repeat (@k) { f }", "has no value here"},
    {"", "%repeat (k < n) { f }, %if (@k) { f }", "has no value here"},
    {"", "%repeat (k < @k) { f }", "has no value here"},
    {"", "%repeat (k < n) { %repeat (@k < n) { f } }", "already the name of a round"},
    {"", "%repeat (@m < n) { f }", "already the name of a size"},
    {"%for (@k < n) {}", "%repeat (k < n) { f }", "already the name of a round"},
    {"", "%repeat (@errno < n) { f }", "choose another name"},
    {"", "%if (n > 1 @&& n < 4) { f }", "a condition is one comparison"},
    {"", "%if (@one > 0) { f }", "is a buffer, so it cannot be a size"},
};

START_TEST(refuses_an_order)
{
    assert_refused((bad_spec){with_routine(bad_orders[_i].routine, bad_orders[_i].order),
                              bad_orders[_i].message});
}
END_TEST

START_TEST(a_round_is_no_extent)
{
    assert_refused((bad_spec){"%% x : int, @k + 1 %% f : x (w) %% %order: %repeat (k < 3) { f }",
                              "no extent or size can be made of it"});
}
END_TEST

START_TEST(warns_of_zeros_where_the_rest_is_likely_wanted)
{
    assert_contains(load(with_routine("x (w) %for (1 <= i < n) { x = 1; }", "f")).messages,
                    "list it as 'x (rw)'");
    assert_contains(
        load(with_routine("a (w) %for (j < n) { a[k][j] = 1; }", "%repeat (k < m) { f }")).messages,
        "list it as 'a (rw)'");
}
END_TEST

START_TEST(warns_of_an_operation_that_is_not_the_mode)
{
    static const char *const routines[] = {"x (+) %for (i < n, j < m) { x[i] *= 2; }",
                                           "x (+) %for (i < n, j < m) { x[i] = max(x[i], 2); }",
                                           "x (max) %for (i < n, j < m) { x[i] += 2; }"};
    for (size_t k = 0; k < COUNT_OF(routines); k++)
        assert_contains(load(with_routine(routines[k], "f")).messages, "starts afresh");
    must_load(with_routine("x (+) %for (i < n, j < m) { x[i] = max(j, 2); x[i] *= 2; }", "f"));
    must_load(with_routine("x (max) %for (i < n, j < m) { x[i] = max(x[i], 2); }", "f"));
}
END_TEST

/* Whether the last subscripts in the body are proved to be in range. */
static const struct {
    const char *routine;
    bool proved;
} proofs[] = {
    {"x (r) %for (i < n) { x[n - 1 - i]; }", true},
    {"x (r) %for (i < n) { x[n - i]; }", false},
    {"x (r) %for (i < n) { x[0]; }", true},
    {"x (r) %for (i < m) { x[0]; }", false},
    {"x (r) %for (i < n) { x[i + p]; }", false},
    {"x (r) %for (i < n) { x[i / 2]; }", true},
    {"x (r) %for (i < n) { int i = 1; x[i]; }", false},
    {"x (r) %for (i < n) { x[i ? i : 0]; }", false},
    {"x (r) %for (0 < i < n - 1) { x[i + 1]; }", true},
    {"x (r) %for (0 < i <= n - 1) { x[i + 1]; }", false},
    {"x (r) %for (0 < i < n) { x[i - 2]; }", false},
    {"x (r) %for (i < n / 2) { x[2 * i + 1]; }", true},
    {"x (r) %for (i < n / 2) { x[2 * i + 2]; }", false},
    {"x (r) %for (i < (n + 1) / 2) { x[2 * i + 1]; }", false},
    {"x (r) %for (i < 2 * n) { x[(i + 1) / 2]; }", false},
    {"x (r) %for (i < min(m, n)) { x[i]; }", true},
    {"x (r) %for (i < max(m, n)) { x[i]; }", false},
    {"x (r) %for (i < n, max(i - 2, 0) <= j < min(i + 3, n)) { x[j]; }", true},
    {"x (r) %for (i < n, j <= i) { x[i - j]; }", true},
    {"s (r) %for (k < i < n, k < j < n) { s[k][j]; }", true},
    {"y (r) %for (i < n) { y[k]; }", false},
    {"starts (r) %for (i < n) { starts[i + 1]; }", true},
    {"v (r) %for (i < n) { for (int q = 0; q < 3; q++) { v[i][2 - q]; } }", true},
    {"v (r) %for (i < n) { for (int q = 0; q <= 3; q++) { v[i][q]; } }", false},
    {"v (r) %for (i < n) { for (int q = 0; q < 3; q++) { v[i][1 - q]; } }", false},
    {"v (r) %for (i < n) { for (int q = -2; q < 1; ++q) { v[i][q * -1]; } }", true},
    {"v (r) %for (i < n) { for (int q = 0; q < 3; q++) { v[i][q * q]; } }", false},
    {"v (r) %for (i < n) { for (int q = 0; q < 3; q++) { q++; v[i][q]; } }", false},
    {"v (r) %for (i < n) { for (int q = 0; q < 3; q--) { v[i][q]; } }", false},
    {"v (r) %for (i < n) { for (int q = 0; q < 3; q++) { int q = 5; v[i][q]; } }", false},
    {"v (r) %for (i < n) { int q = 5; for (int q = 0; q < 3; q++) t = 1; v[i][q]; }", false},
    {"v (r) %for (i < n) { goto in; for (int q = 0; q < 3; q++) { in: v[i][q]; } }", false},
    {"x (r) %for (i < n) { for (long j = i; j < n; j += 2) for (long l = 0; l <= j; l++) t += "
     "x[l]; }",
     true},
    {"x (r) %for (i < n) { for (int j = i; j < n; j++) t += x[j]; }", false},
    {"x (r), starts (r) %for (i < n, j < starts[i]) { x[j]; }", false},
};

START_TEST(proves_what_holds_and_no_more)
{
    const model *m = must_load(with_routine(proofs[_i].routine, "%repeat (k < n - 1) { f }"));
    const model_use *use = &m->routines[1].uses[m->routines[1].use_count - 1];
    bool proved = true;
    for (int axis = 0;
         axis < m->algorithm.buffers[m->algorithm.routines[1].accesses[use->access].buffer].rank;
         axis++)
        proved = proved && use->subscripts[axis].never_below && use->subscripts[axis].never_above;
    ck_assert_int_eq(proved, proofs[_i].proved);
}
END_TEST

/* Of the routine's first buffer. */
static const struct {
    const char *routine;
    hyc_view view;
    bool nest, stores, cleared;
} views[] = {
    {"x (w) %for (i < n) { x[i] = 1; }", .view = HYC_ELEMENT},
    {"x (r) %for (i < n) { x[i] + x[i / 2]; }", .view = HYC_WHOLE},
    {"v (rw) %for (i < n) { v[i][p] = 1; }", .view = HYC_ROW},
    {"a (w) %for (j < n, i < m) { a[i][j] = 1; }", .view = HYC_WHOLE},
    {"y (w) %for (i < n) { y[i] = 1; }", HYC_WHOLE, .cleared = true},
    {"one (+) %for (i < n) { one[0] += 1; }", .view = HYC_SINGLE},
    {"x (+) %for (i < n) { x[i / 2] += 1; }", .view = HYC_WHOLE},
    {"x (rw) %for (0 <= i < n) { x = 1; }", .view = HYC_ELEMENT},
    {"x (rw) %for (1 <= i < n) { x = 1; }", HYC_ROW, .nest = true},
    {"y (+) %for (i < m, j < n) { y[i] += 1; }", HYC_ROW, .nest = true, .stores = true},
    {"y (+, keep) %for (i < m, j < n) { y[i] += 1; }", HYC_ROW, .nest = true},
    {"x (+) %for (i < m, j < n) { x[j] += 1; }", HYC_WHOLE, .nest = true, .stores = true},
    {"a (+) %for (j < n, i < m) { a[i][j] += 1; }", HYC_WHOLE, .nest = true},
    {"x (+) %for (i < n, j < i) { x[j] += 1; }", HYC_WHOLE, .nest = true},
    {"x (+) %for (i < n, j < n) { x[i] += 1; x[j] += 1; }", HYC_WHOLE, .nest = true},
    {"s (+) %for (i < n, j < n) { s[i][i] += 1; }", HYC_ROW, .nest = true},
    {"v (+) %for (i < n, j < n) { v[i][0] += 1; v[i][1] += 1; }", HYC_ROW, .nest = true},
    {"v (+) %for (i < n, j < n) { v[i][0]++, v[i][1]++, v[i][2]++; }", HYC_ROW, .nest = true,
     .stores = true},
};

START_TEST(gives_each_buffer_its_narrowest_view)
{
    const model *m = must_load(with_routine(views[_i].routine, "f"));
    const hyc_access access = m->algorithm.routines[1].accesses[0];
    ck_assert_int_eq(access.view, views[_i].view);
    ck_assert_int_eq(m->routines[1].nest != nullptr, views[_i].nest);
    ck_assert_int_eq(access.stores, views[_i].stores);
    ck_assert_int_eq(access.cleared, views[_i].cleared);
}
END_TEST

/* Each is "scale/divisor -before +after", where "p" stands for a multiple of the parameter. */
static const struct {
    const char *routine, *window;
} windows[] = {
    {"x (r) %for (i < n) { x[i - 1] + x[i + 2]; }", "1/1 -1 +2"},
    {"x (r, mirror) %for (i < n) { x[i - 3]; }", "1/1 -3 +3"},
    {"x (r, wrap) %for (i < n) { x[i + 1]; }", "1/1 -0 +1 wraps"},
    {"x (r, wrap) %for (i < m) { x[i + 1]; }", "none"},
    {"x (r) %for (i < m) { x[2 * i + 1]; }", "2/1 -0 +1"},
    {"x (r) %for (i < m) { x[(i + 3) / 2]; }", "1/2 -0 +2"},
    {"x (r) %for (i < m) { x[i] + x[2 * i]; }", "none"},
    {"x (r) %for (i < m) { x[m - 1 - i]; }", "none"},
    {"x (r) %for (i < m) { x[i] + x[0]; }", "none"},
    {"x (r) %for (i < m) { x[i - p] + x[i + 2 * p]; }", "1/1 -0+2p +0+2p"},
    {"x (r) %for (i < m, k < 5) { x[i - k]; }", "1/1 -4 +0"},
    {"x (r) %for (i < n, max(0, i - 2) <= j < min(n, i + 4)) { x[j]; }", "1/1 -2 +3"},
    {"a (r) %for (j < n, i < m) { a[i][j]; }", "none"},
    {"a (r, whole) %for (i < m) { a[i][0]; }", "none"},
    {"starts (r) %for (i < n, starts[i] <= k < starts[i + 1]) {}", "1/1 -0 +1"},
    {"x (r, halo 3) %for (i < m) { x[2 * i + f(i)]; }", "2/1 -3 +3"},
    {"x (r, halo 3) %for (i < m) { x[f(i) + i]; }", "none"},
    {"x (r, halo 3) %for (j < m) { for (int j = 0;;) x[j + f(0)]; }", "none"},
    {"x (r, halo p) %over n", "1/1 -0+1p +0+1p"},
};

static const char *spell_reach(hyc_reach reach) {
    return reach.factor ? text("%d+%dp", (int)reach.rows, (int)reach.factor)
                        : text("%d", (int)reach.rows);
}

START_TEST(finds_the_rows_that_an_index_reads)
{
    const model *m = must_load(with_routine(windows[_i].routine, "f"));
    const hyc_window w = m->algorithm.routines[1].accesses[0].window;
    ck_assert_str_eq(w.scale ? text("%d/%d -%s +%s%s", w.scale, w.divisor, spell_reach(w.before),
                                    spell_reach(w.after), w.wraps ? " wraps" : "")
                             : "none",
                     windows[_i].window);
}
END_TEST

static uint64_t fingerprint(const char *routine, const char *order) {
    return must_load(with_routine(routine, order))->algorithm.fingerprint;
}

START_TEST(the_fingerprint_covers_each_new_word)
{
    ck_assert(fingerprint("x (r, wrap) %for (i < n) { x[i - 1]; }", "f") !=
              fingerprint("x (r, zero) %for (i < n) { x[i - 1]; }", "f"));
    ck_assert(fingerprint("x (r, halo 1) %over n", "f") != fingerprint("x (r) %over n", "f"));
    ck_assert(fingerprint("one (+)", "f") != fingerprint("one (+, keep)", "f"));
    ck_assert(fingerprint("%for (i < n, j < i) {}", "f") !=
              fingerprint("%for (i < n, i <= j < n) {}", "f"));
    ck_assert(fingerprint("", "%if (n < m) { f }") != fingerprint("", "%if (n >= m) { f }"));
}
END_TEST

TEST_GROUP(subscripts, NEEDS_NOTHING) {
    tcase_add_loop_test(tests, refuses_a_routine, 0, COUNT_OF(bad_routines));
    tcase_add_loop_test(tests, refuses_an_order, 0, COUNT_OF(bad_orders));
    tcase_add_test(tests, warns_of_an_operation_that_is_not_the_mode);
    tcase_add_test(tests, a_round_is_no_extent);
    tcase_add_test(tests, warns_of_zeros_where_the_rest_is_likely_wanted);
    tcase_add_loop_test(tests, proves_what_holds_and_no_more, 0, COUNT_OF(proofs));
    tcase_add_loop_test(tests, gives_each_buffer_its_narrowest_view, 0, COUNT_OF(views));
    tcase_add_loop_test(tests, finds_the_rows_that_an_index_reads, 0, COUNT_OF(windows));
    tcase_add_test(tests, the_fingerprint_covers_each_new_word);
}
