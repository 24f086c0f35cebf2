/* C++'s spellings give the model that C's do. */
#include "tests/parser/load.h"

static const model *spelled_with(const char *std, const char *header) {
    return must_load(
        text("%%include: <%s> %%parameters: { %ssize_t count = 3; const %sint32_t *p; }\n"
             "%%%% x (io) : %suint8_t, count // std::string\n"
             "%%%% f : x (rw) %%for (i < count) { %ssize_t k = i; x = %smin(x, k); }\n"
             "%%%% %%order: f",
             header, std, std, std, std, std));
}

START_TEST(mean_what_c_does)
{
    const model *c = spelled_with("", "stdint.h"),
                *cpp = spelled_with(_i ? "std :: " : "std::", "cstdint");
    ck_assert(c->algorithm.fingerprint == cpp->algorithm.fingerprint);
    ck_assert_str_eq(cpp->includes[0].path, "stdint.h");
    ck_assert_str_eq(cpp->parameters[1].declaration, "const int32_t *p");
    ck_assert_uint_eq(cpp->algorithm.buffers[0].type.bytes, 1);
}
END_TEST

START_TEST(leave_the_rest_alone)
{
    const model *m =
        must_load("%include: \"cmath\" %parameters: { const char *s = \"std::size_t\"; }"
                  "%% x (io) : float, n %% f : x (rw) %gpu %for (i < n) {x = std::abs(x);}"
                  "%% %order: f");
    ck_assert_str_eq(m->includes[0].path, "cmath");
    ck_assert_str_eq(m->parameters[0].initial.text, "\"std::size_t\"");
    ck_assert_str_eq(m->routines[0].body.text, "x = std::abs(x);");
}
END_TEST

START_TEST(messages_quote_what_was_typed)
{
    assert_contains(load("%% x (q) : std::size_t, n %% f : x (rw) %% %order: f").messages,
                    "x (q) : std::size_t, n");
    assert_refused((bad_spec){"%% x (io) : @std::complex<int>, n %% f : x (rw) %% %order: f",
                              "'std::complex' is C++"});
    assert_refused((bad_spec){"%parameters: { @std::string name; } %% %% f : %% %order: f",
                              "'std::string' is C++"});
}
END_TEST

TEST_GROUP(cpp_spellings, NEEDS_NOTHING) {
    tcase_add_loop_test(tests, mean_what_c_does, 0, 2);
    tcase_add_test(tests, leave_the_rest_alone);
    tcase_add_test(tests, messages_quote_what_was_typed);
}
