/* What the checks find in bodies, and the sound C that they leave alone. */
#include "tests/parser/load.h"

static const char *with_body(const char *attributes, const char *body) {
    return text(
        "%%include: <p.h> %%parameters: { float rate; float *table; int k; } %%%%\n"
        "x (io) : float, n; all (io) : float, m; row (io) : float, n, 3; one (io) : int, 1\n"
        "pts (io) : point, n; out (io) : float, n; sum (io) : float, 1\n"
        "hist (io) : int, 8; exp (io) : float, n; other (io) : float, n %%%%\n"
        "g : exp (r), other (r)\n"
        "f : x (r), all (r, whole), row (r), one (r), pts (r), out (w), sum (+), hist (+)\n"
        "%s %%for (i < n) {%s} %%%% %%order: f, g",
        attributes, body);
}

static const bad_spec bad_bodies[] = {
    {"@x = 1; x = 2;", "list it as 'x (rw)'"},
    {"if (i) @x *= 2;", "which it may only read"},
    {"if (i) out = 1; else @x--;", "which it may only read"},
    {"out = ++@x;", "which it may only read"},
    {"@all[(int)row[0]] = 0;", "list it as 'all (rw, whole)'"},
    {"*@row = 0;", "list it as 'row (rw)'"},
    {"@one += 1;", "list it as 'one (+)'"},
    {"@pts.at.y = 0;", "list it as 'pts (rw)'"},
    {"hyc_atomic_add(&@all[i], 1);", "list it as 'all (rw, whole)'"},
    {"hyc_atomic_cas(&@all[i], 0, 1);", "list it as 'all (rw, whole)'"},
    {"hyc_atomic_add(@all + i, 1);", "list it as 'all (rw, whole)'"},
    {"hyc_fold(@all, 0, 1);", "give this one such a mode"},
    {"hyc_fold(@sum, 0, 1);", "assign to a one-element reduction"},
    {"(*@hist)++;", "use 'hyc_fold(hist, k, value)'"},
    {"out = *@hist;", "use 'hyc_fold(hist, k, value)'"},
    {"out = @other;", "add 'other (r)'"},
    {"@other = x;", "add 'other (rw)'"},
    {"{ float x; } @x = 1;", "which it may only read"},
    {"float y = 2 * x, z = 1; @x = y;", "which it may only read"},
    {"\n#pragma unroll\n@x = 1;", "which it may only read"},
    {"out = params.@table[i];", "good on one device only"},
    {"@params.rate = 1;", "cannot change the parameters"},
    {"out = @rate;", "write 'params.rate'"},
    {"@n--;", "'n' is a size, which a body cannot change"},
    {"float @out = 0; out += x;", "drop the type to assign to the buffer"},
    {"out = 1; if (x) { const float @out = 2; }", "hides the buffer"},
    {"float a[2] = {1, 2}, @sum = x;", "hides the buffer"},
    {"float (@out) = x;", "hides the buffer"},
    {"__attribute__((aligned(8))) float @out;", "hides the buffer"},
    {"for (point @out = pts;;) break;", "hides the buffer"},
    {"struct { int a; } @out;", "hides the buffer"},
    {"enum { first, @out };", "hides the buffer"},
    {"int @hist[8] = {0};", "hides the buffer"},
    {"float @x; out = 2 * x;", "never reads the buffer"},
    {"out = x; { float @x = 2 * x; }", "in its own initialiser"},
    {"int @n = n / 2;", "hides a size even in its own initialiser"},
    {"int @i = min(i, 3);", "hides an index"},
    {"out = sizeof(@'a');", "an int in C"},
};

START_TEST(refuses)
{
    assert_refused((bad_spec){with_body("", bad_bodies[_i].spec), bad_bodies[_i].message});
}
END_TEST

static const char *const sound_bodies[] = {
    "out = x == 1 || x <= 2 || x != 3 ? all[i] : row[k]; sum += x; hyc_fold(hist, one, 1);",
    "point p; p.x = 1; p.other++; point *q = &p; q->x = p.rate;",
    "point p = {.x = 1, .other = 2};",
    "{ float x = 1; x += 2; } out = x;",
    "float a = 1, other = 2, *rate = &a; other++; *rate = 0;",
    "const unsigned long *const other = 0; out = !other;",
    "for (int other = 0; other < 3; other++) out += row[other];",
    "struct { int x; } other; other.x = 1;",
    "struct pair { int other; } rate; rate.other = 1;",
    "float (*other)[3] = 0; out = other[0][0];",
    "enum { other, rate = 3 }; out = other + rate;",
    "__typeof__(x) other = x; other++;",
    "switch (one) { case 1:; float other = 1; out = other; }",
    "float a[2]; int j = 0; a[one] = x; a[j++] = j++ + x;",
    "float y = 0; if (x) ++y; y-- - x; if (one) y = x;",
    "pts.link->y = 1; *pts.cell = 2; pts.cells[0] = 3;",
    "out = exp(x);",
    "/* x = 1 */ const char *s = \"other = 1\"; // x++\n",
    "goto other; other: out = 1;",
    "\n#define TWICE(other) \\\n (2 * other)\nout = TWICE(x);",
    "hyc_fold(hist, one, x); hyc_atomic_add(&out, x);",
    "struct { float out, sum; } s = {x * out, x * sum}; out = s.out;",
    "for (int j = 0; j * out < 3; j++) { out = (point){j * out}.x; }",
    "int bits = one & 1; out = bits & one; if (x) out = 1; else sum = 1;",
    "for (int i = 0, n = 3; i < n; i++) out += row[i]; { float x = pts.x; } out += x;",
};

START_TEST(accepts)
{
    must_load(with_body("", sound_bodies[_i]));
}
END_TEST

START_TEST(a_body_on_one_device_may_follow_a_pointer)
{
    must_load(with_body("%cpu", "out = params.table[i];"));
    must_load(with_body("%stub cpu", "out = params.table[i];"));
}
END_TEST

static bool is_heavy(const char *body) {
    return must_load(with_body("", body))->algorithm.routines[1].flags & HYC_HEAVY;
}

static unsigned cost_of(const char *body) {
    return must_load(with_body("", body))->algorithm.routines[1].flags &
           (HYC_COSTLY | HYC_MAY_LOOP);
}

START_TEST(only_a_body_without_loops_and_calls_is_known_to_be_cheap)
{
    ck_assert_uint_eq(cost_of("while (out < x) out++;"), HYC_COSTLY | HYC_MAY_LOOP);
    ck_assert_uint_eq(cost_of("out = helper(x);"), HYC_COSTLY | HYC_MAY_LOOP);
    ck_assert_uint_eq(cost_of("out = exp(x);"), HYC_COSTLY);
    ck_assert_uint_eq(cost_of("HYC_ASSERT(x > 0, \"none\"); out = max(x, 1) * 2;"), 0);
}
END_TEST

START_TEST(a_loop_makes_a_body_heavy)
{
    ck_assert(is_heavy("while (out < x) out++;"));
    ck_assert(is_heavy("again: goto again;"));
    ck_assert(!is_heavy("out = x; /* for */"));
}
END_TEST

static const struct {
    const char *header;
    unsigned cost;
} helpers[] = {
    {"static inline float f(float x) { return 2 * x; }", 0},
    {"enum { K = 2 };\n#define L 3\nfloat g(float x) { return K * L; } float f(float x) { return "
     "g(x); }",
     0},
    {"float f(float x) { return expf(x); }", HYC_COSTLY},
    {"float f(float x) { while (x > 1) x /= 2; return x; }", HYC_COSTLY | HYC_MAY_LOOP},
    {"float f(float x) { return x < 1 ? x : f(x / 2); }", HYC_COSTLY | HYC_MAY_LOOP},
    {"float g(float); float f(float x) { return g(x); }", HYC_COSTLY | HYC_MAY_LOOP},
    {"#define K 2 * g(x)\nfloat f(float x) { return K; }", HYC_COSTLY | HYC_MAY_LOOP},
    {"#define f(x) g(x)\n", HYC_COSTLY | HYC_MAY_LOOP},
    {"#if A\nfloat f(float x) { return x; }\n#else\nfloat f(float x) { for (;;); }\n#endif",
     HYC_COSTLY | HYC_MAY_LOOP}};

static const model *load_with_header(const char *body) {
    return must_load(
        text("%%include: \"f.h\" %%%% u (i) : float, n; v (o) : float, n; w (i) : float, m %%%%\n"
             "g : u (r, whole), w (r, whole), v (w) %%for (i < n) { v = %s; } %%%% %%order: g",
             body));
}

START_TEST(a_helper_beside_the_spec_counts_as_part_of_the_body)
{
    write_file("f.h", helpers[_i].header);
    const unsigned flags = load_with_header("f(u[i])")->algorithm.routines[0].flags;
    ck_assert_uint_eq(flags & (HYC_COSTLY | HYC_MAY_LOOP), helpers[_i].cost);
}
END_TEST

static int count_wraps(const char *body) {
    return load_with_header(body)->routines[0].wrap_count;
}

START_TEST(a_remainder_needs_no_division_only_below_twice_the_modulus)
{
    ck_assert_int_eq(count_wraps("u[(i + 1) % n] + u[(i + n - 1) % n] + u[(2 * i + 1) % n]"), 3);
    ck_assert_int_eq(count_wraps("u[(i + 2) % n] + u[(i - 1) % n] + u[(i + n + 1) % n]"), 0);
    ck_assert_int_eq(count_wraps("w[(i + 1) % m] + u[3 * (i + 1) % n] + u[f(i + 1) % n]"), 0);
    ck_assert_int_eq(count_wraps("u[(char)(i + 1) % n]; { int i = 9; v += u[(i + 1) % n]; }"), 0);
}
END_TEST

TEST_GROUP(bodies, NEEDS_NOTHING) {
    tcase_add_loop_test(tests, refuses, 0, COUNT_OF(bad_bodies));
    tcase_add_loop_test(tests, accepts, 0, COUNT_OF(sound_bodies));
    tcase_add_test(tests, a_body_on_one_device_may_follow_a_pointer);
    tcase_add_test(tests, a_loop_makes_a_body_heavy);
    tcase_add_test(tests, only_a_body_without_loops_and_calls_is_known_to_be_cheap);
    tcase_add_loop_test(tests, a_helper_beside_the_spec_counts_as_part_of_the_body, 0,
                        COUNT_OF(helpers));
    tcase_add_test(tests, a_remainder_needs_no_division_only_below_twice_the_modulus);
}
