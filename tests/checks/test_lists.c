/* What the checks make of lists, counts and appends. */
#include "tests/parser/load.h"

static const char *with_parts(const char *memory, const char *routine, const char *order) {
    return text("%%%%\n"
                "x (io) : int, n; c (io) : int, 1; d (io) : int, 1; a (io) : int, c <= n\n"
                "b (io) : int, c <= n; e (io) : int, d <= n; rows (io) : int, d <= n, 2; %s %%%%\n"
                "all : x (r), a (r), b (r), e (r), rows (r)\n"
                "f : %s %%%% %%order: all, %s",
                memory, routine, order);
}

static const struct {
    const char *memory, *routine, *order, *message;
} bad_lists[] = {
    {"z : int, @x <= n", "", "f", "a count is one integer"},
    {"k : float, 1; z : int, @k <= n", "", "f", "a count is one integer"},
    {"z : int, @n <= 5", "", "f", "'n' is a size, not a buffer"},
    {"z : int, 2, @c <= n", "", "f", "as its first extent"},
    {"z : int, @c < n", "", "f", "as its first extent"},
    {"z : int, @c <= n + 1", "", "f", "need one capacity"},
    {"k : int, 1; z (i) : int, @k <= n", "", "f", "the role (i) or (io)"},
    {"z (s) : int, @c <= n", "", "f", "must be state too"},
    {"", "@x (append) %for (i < n) {}", "f", "'append' takes a list of one extent"},
    {"", "@rows (append) %for (i < n) {}", "f", "'append' takes a list of one extent"},
    {"", "@a (append), c (r) %for (i < n) {}", "f", "cannot otherwise use that count"},
    {"", "a (append), @b (r) %for (i < n) {}", "f", "cannot otherwise use that count"},
    {"", "a (append), @b (append, keep) %for (i < n) {}", "f", "all keep their items"},
    {"", "@a (append) %stub cpu %for (i < n) {}", "f", "cannot have a %stub"},
    {"", "@a (append), c (r)", "f", "also sets the count"},
    {"", "@a (+), c (+) %for (i < n) {}", "f", "cannot reduce into its list"},
    {"", "a (append) %for (i < n) { hyc_append(a, @a[0]); }", "f", "cannot read that list"},
    {"", "a (append) %for (i < n) { hyc_append(a, @c); }", "f", "or its count"},
    {"", "a (rw) %for (j < c) { hyc_append(@a, 1); }", "f", "has as 'a (append)'"},
    {"", "a (append) %for (j < @c) {}", "f", "lists as 'c (r)'"},
    {"", "@a (r) %for (i < n) { int t = a; }", "f", "has the shape [c <= n]"},
    {"", "a (r) %for (j < c) { @c = 0; }", "f", "which it may only read"},
    {"", "", "@%swap (a, e), f", "so 'b' must swap with a list of 'd' too"},
    {"", "", "@%swap (a, x), f", "a list swaps only with another list"},
    {"k (io) : int, 1", "", "%swap (@c, k), f", "swaps along with its lists"},
    {"", "", "%swap (a, b, @a, b), f", "is in this swap twice"},
    {"", "a (r)", "f (a = @x)", "cannot stand for 'a'"},
    {"k (io) : char, 1; z (io) : int, k <= n", "a (r)", "@f (a = z)", "cannot stand for 'c'"},
    {"", "a (r), b (r)", "@f (a = e)", "needs the shape [d <= n] for 'b'"},
};

START_TEST(refuses_a_list)
{
    assert_refused(
        (bad_spec){with_parts(bad_lists[_i].memory, bad_lists[_i].routine, bad_lists[_i].order),
                   bad_lists[_i].message});
}

START_TEST(an_append_fuses_with_earlier_bodies_only)
{
    const model *m =
        must_load("%% x (i) : int, n; y (o) : int, n; c (o) : int, 1; a (o) : int, c <= n %%\n"
                  "first : x (r), y (w) %for (i < n) { y = x; }\n"
                  "pick : y (r), a (append) %for (i < n) { hyc_append(a, y); }\n"
                  "again : y (rw) %for (i < n) { y++; }\n"
                  "up : a (rw) %for (j < c) { a++; } down : a (rw) %for (j < c) { a--; }\n"
                  "%% %order: %default");
    const int members[] = {0, 1, 0, 0, 1};
    for (int s = 0; s < m->algorithm.step_count; s++)
        ck_assert_int_eq(m->algorithm.steps[s].member, members[s]);
}

TEST_GROUP(list_checks, NEEDS_NOTHING) {
    tcase_add_loop_test(tests, refuses_a_list, 0, COUNT_OF(bad_lists));
    tcase_add_test(tests, an_append_fuses_with_earlier_bodies_only);
}
