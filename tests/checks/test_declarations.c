/* A bad spec for each check of the directives, the memory, the routines and the order. */
#include "tests/parser/load.h"

#define DIRECTIVES(entries) entries " %% x (io) : float, n %% f : x (rw) %% %order: f"
#define PARAMETERS(members) DIRECTIVES("%parameters: { " members " }")
#define MEMORY(entries)                                                                            \
    "%parameters: { float rate; int *p; } %% x (io) : float, rows " entries                        \
    " %% f : x (rw) %% %order: f"
#define BUFFERS                                                                                    \
    "%include: <p.h> %% x (io) : float, n; y (io) : float, m; square (io) : float, n, n + 1;"      \
    "one (io) : int, 1; real (io) : float, 1; truth (io) : bool, 1; pts (io) : struct p, n %% "
#define ROUTINE(rest) BUFFERS "f : " rest " %% %order: f"
#define PICKING(rest)                                                                              \
    "%% x (i) : int, n; low : int, n; at (o) : int, n %% f : " rest " %% %order: f"
#define ORDER(steps) BUFFERS "scale : x (rw) %% %order: " steps
#define FLOW(steps)                                                                                \
    "%% t : int, 1; u : int, 1; c (i) : int, 1 %% put : t (w); get : t (r); any : t (rw), u "      \
    "(rw), "                                                                                       \
    "c (r) %% %order: " steps

static const bad_spec bad_specs[] = {
    {DIRECTIVES("%include: @\"\""), "cannot be empty"},
    {DIRECTIVES("%include: @\"dir\\a.h\""), "backslash"},
    {DIRECTIVES("%class-name: Heat %include: @\"heat.h\""), "hycuda generates a header"},
    {DIRECTIVES("%policy: @gup"), "the devices are cpu, gpu and auto"},
    {DIRECTIVES("%policy: gpu, @cpu"), "one bare device"},
    {DIRECTIVES("%policy: @g = gpu"), "the routines are f"},
    {DIRECTIVES("%policy: f = gpu, @f = cpu"), "places 'f' twice"},
    {"%policy: f = @gpu %% %% f : %cpu %% %order: f", "'f' exists only on the CPU"},
    {DIRECTIVES("%constants: A, @A"), "already the name of a constant"},

    {PARAMETERS("@rate;"), "expected a type and a name"},
    {PARAMETERS("@static int k;"), "drop this word"},
    {PARAMETERS("const int @k = 1;"), "takes no qualifier"},
    {PARAMETERS("int *const @p;"), "takes no qualifier"},
    {PARAMETERS("struct @{ int a; } s;"), "define this type in a header"},
    {PARAMETERS("int k @: 3;"), "bit-field"},
    {PARAMETERS("int k@[];"), "needs its length"},
    {PARAMETERS("int k@(int);"), "cannot be a function"},
    {PARAMETERS("int k@[3;"), "no partner"},
    {PARAMETERS("int k = @(1;"), "no partner"},
    {PARAMETERS("int (*k@;"), "expected ')'"},
    {PARAMETERS("int *@;"), "expected the parameter's name"},
    {PARAMETERS("int @a$b;"), "ASCII letters"},
    {PARAMETERS("int k = @;"), "expected a default"},
    {PARAMETERS("int k = 1 @int m = 2;"), "expected ';' after the default"},
    {PARAMETERS("int k\n@float m;"), "expected ';'"},
    {PARAMETERS("@flaot k;"), "unknown type 'flaot'; did you mean 'float'?"},
    {PARAMETERS("@void k;"), "not a type"},
    {PARAMETERS("int k; float @k;"), "already the name of a parameter"},

    {ROUTINE("one (arg @real) %for (i < n) {}"), "must also list 'real (min)'"},
    {ROUTINE("real (+), one (arg @real) %for (i < n) {}"), "must also list 'real (min)'"},
    {ROUTINE("real (min, keep), one (arg @real) %for (i < n) {}"), "takes no 'keep'"},
    {ROUTINE("real (min), one (arg @real, keep) %for (i < n) {}"), "nothing goes with"},
    {ROUTINE("real (min), one (@arg) %for (i < n) {}"), "as in 'one (arg peak)'"},
    {ROUTINE("x (min), one (arg @x) %for (i < n) {}"), "must have that of 'x'"},
    {ROUTINE("real (min), one (arg @real)"), "needs a %for with an index"},
    {ROUTINE("x (r @whole)"), "expected ',' or ')' before 'whole'"},
    {PICKING("low (min), @at (arg low) %for (i < n) { hyc_fold(low, i, 1); at[i] = 1; }"),
     "must be an index alone or a literal"},
    {PICKING("low (min), at (arg low) %for (i < n, j < n) { low[i] = 1; @at[j] = 1; }"),
     "must also set 'low' with these subscripts"},

    {ROUTINE("@x (scan)"), "a loop of one index"},
    {ROUTINE("@x (scan) %for (1 <= i < n) {}"), "a loop of one index that starts at 0"},
    {ROUTINE("@y (scan) %for (i < n) {}"), "or one more for the total"},
    {ROUTINE("@pts (scan) %for (i < n) {}"), "a scan needs an integer type"},
    {ROUTINE("@x (scan, whole) %for (i < n) {}"), "does not go with 'whole'"},
    {ROUTINE("@x (scan) %stub gpu %for (i < n) {}"), "cannot have a %stub"},
    {ROUTINE("x (scan) %for (i < n) { @x[i + 1] = 1; }"), "two indices could meet"},
    {ROUTINE("@x (scan), real (min), one (arg real) %for (i < n) {}"), "cannot have an arg"},

    {ROUTINE("@%sort"), "list what to sort"},
    {ROUTINE("@x (r) %sort"), "list 'x (rw)'"},
    {ROUTINE("@square (rw) %sort"), "it has one extent"},
    {ROUTINE("@pts (rw) %sort"), "keys are integers, floats or doubles"},
    {ROUTINE("x (rw), @y (rw) %sort"), "but the keys in 'x' have"},
    {ROUTINE("x (rw) %sort @%for (i < n) {}"), "takes no %for"},
    {ROUTINE("x (rw) %sort %stub @gpu"), "takes no %stub"},

    {MEMORY("y (@in) : float, rows"), "the roles are i, o, io and s"},
    {MEMORY("y : @float *, rows"), "cannot hold pointers"},
    {MEMORY("y : @const float, rows"), "no qualifier"},
    {MEMORY("y : @unsigned float, rows"), "'unsigned float' is not a type"},
    {MEMORY("y : @_Bool, rows"), "write 'bool'"},
    {MEMORY("y : @struct point, rows"), "needs its header"},
    {MEMORY("y : @float"), "needs an extent"},
    {MEMORY("y : float, @rws"), "unknown size 'rws'; did you mean 'rows'?"},
    {"%% t (o) : int, 1; y : int, @m %% f : y (w), t (+) %for (i < m) { t = y = 1; } %% %order: f",
     "unknown size 'm'"},
    {MEMORY("y (i) : float, 2 * @k"), "%parameters: { int k; }"},
    {MEMORY("y : float, @x"), "'x' is a buffer, so it cannot be a size"},
    {MEMORY("y : float, @rate"), "no integer"},
    {MEMORY("y : float, @p"), "no integer"},
    {MEMORY("y : float, @2 - 3"), "negative: -1"},
    {MEMORY("k = -4 y : float, @k"), "negative: -4"},
    {MEMORY("y : float, @rows / (2 - 2)"), "divides by zero"},
    {MEMORY("y : float, @4294967296 * 4294967296"), "overflows"},
    {MEMORY("@y : double, 2147483648, rows, 2147483648"), "in bytes overflows"},
    {MEMORY("a = b + 1 b = 2 * @a"), "'a' is defined in terms of itself"},
    {MEMORY("@rate : float, 1"), "already the name of a parameter"},
    {MEMORY("@x = 3"), "already the name of a buffer"},

    {ROUTINE("x (rw) @f : x (r)"), "already a routine"},
    {ROUTINE("@sqare (r)"), "did you mean 'square'?"},
    {ROUTINE("@n (r)"), "'n' is a size, not a buffer"},
    {ROUTINE("@x"), "needs a mode"},
    {ROUTINE("@x (whole)"), "as in 'x (r, whole)'"},
    {ROUTINE("x (@read)"), "unknown mode 'read'"},
    {ROUTINE("x (r, @w)"), "use 'rw'"},
    {ROUTINE("x (r), @x (w)"), "list it once as 'x (rw)'"},
    {ROUTINE("@pts (+)"), "holds 'struct p'"},
    {ROUTINE("@truth (+)"), "a bool cannot hold a sum"},
    {ROUTINE("%cpu @%gpu"), "give neither"},
    {ROUTINE("%cpu @%replay"), "a %cpu routine has none"},
    {ROUTINE("@%over n %for (i < n) {}"), "hand-written routines"},
    {ROUTINE("%stub @gpu"), "%stub goes with %for"},
    {ROUTINE("%for () {} %stub @tpu"), "expected 'cpu' or 'gpu'"},
    {ROUTINE("%cpu %for () {} %stub @gpu"), "does not exist on this device"},
    {ROUTINE("%for () {} %stub @gpu %stub cpu"), "no device is left"},
    {ROUTINE("%for (@x < n) {}"), "already the name of a buffer"},
    {ROUTINE("%for (i < n, @i < m) {}"), "given twice"},
    {ROUTINE("%for (i < n, k < @j) {}"), "unknown size 'j'"},
    {ROUTINE("%for (i < @-1) {}"), "this bound is negative"},
    {ROUTINE("@y (r) %for (i < n) {}"), "list it as 'y (r, whole)'"},
    {ROUTINE("@x (w) %for (i < n, k < m) {}"), "shape [n], but the loop runs over [n, m]"},
    {ROUTINE("@one (w) %for (i < n) {}"), "reduce into it with 'one (+)'"},
    {"%constants: N %% %% f : %over @N %% %order: f", "as in 'n = N'"},
    {ROUTINE("%over @x"), "cannot be a size"},
    {ROUTINE("@y (w) %over n"), "may only be read or reduced"},
    {ROUTINE("@x (rw, whole) %over n"), "may only be read or reduced"},
    {ROUTINE("@square (r) %over n"), "also in a later extent"},

    {ORDER("scale, @scael"), "did you mean 'scale'?"},
    {ORDER("@$0"), "numbered from 1 to 1"},
    {ORDER("@$99999999999999999999"), "there is no routine"},
    {"%% %% f : %% @%order:", "runs no routine"},
    {"%% %% %% @%order: %default", "runs no routine"},
    {ORDER("%repeat (@1 - 2) { scale }"), "this count is negative"},
    {ORDER("%repeat (2) { scale }, %if (one) { @%break (one) }"), "outside any %repeat"},
    {ORDER("%if (@real) { scale }"), "a flag is one integer"},
    {ORDER("%if (!@x) { scale }"), "a flag is one integer"},
    {ORDER("scale, @%swap (x, x)"), "with itself"},
    {ORDER("scale, @%swap (one, real)"), "one type"},
    {ORDER("scale, @%swap (x, y)"), "'x' is [n] and 'y' is [m]"},

    {"%% t : int, 1 %%\nget : @t (r)\n%% %order: %default", "before anything can have written it"},
    {"%% t (o) : int, 1 %% get : @t (r); put : t (w) %% %order: get, put", "the role (io)"},
    {"%% t : int, 1; c (i) : int, 1 %% put : t (w); get : @t (r) %%"
     "%order: %if (c) { put } %else { get }",
     "it runs here"},
    {FLOW("%if (@t) { put }"), "the flag 't' is tested before"},
    {"%% @t (o) : int, 1 %% put : t (w); idle : %% %order: idle", "writes the output 't'"},
};

START_TEST(refuses)
{
    assert_refused(bad_specs[_i]);
}
END_TEST

static const char *const sound_specs[] = {
    FLOW("put, get, any"),
    FLOW("any, get, put"),
    FLOW("%swap (t, u), get, put, any"),
    FLOW("%if (c) { put } %else { %if (c) { any } }, get"),
    FLOW("%if (c) { put } %else { }, get, any"),
    FLOW("%repeat (2) { get, %repeat (2) { put } }, any"),
    FLOW("%repeat (2) { %if (c) { put } %else { get } }, any"),
    "%% t (s) : int, n; u (io) : int, n %% get : t (r), u (r) %% %order: get",
    "%% a (s) : unsigned, n, n + 1; b : int unsigned, n, 1 + n %% f : %% %order: f, %swap (a, b)",
};

START_TEST(accepts)
{
    must_load(sound_specs[_i]);
}
END_TEST

START_TEST(warns_of_what_is_never_used)
{
    loaded result = load("%%\nx : int, 1\n%%\nf :\ng : x (w)\n%% %order: f");
    ck_assert_ptr_nonnull(result.model);
    assert_contains(result.messages, "spec:2:1: warning: the buffer 'x' is never used");
    assert_contains(result.messages, "spec:5:1: warning: the routine 'g' is never used");
}
END_TEST

TEST_GROUP(declarations, NEEDS_NOTHING) {
    tcase_add_loop_test(tests, refuses, 0, COUNT_OF(bad_specs));
    tcase_add_loop_test(tests, accepts, 0, COUNT_OF(sound_specs));
    tcase_add_test(tests, warns_of_what_is_never_used);
}
