/* How messages look, and how many there are. */
#include "tests/parser/load.h"

#include <string.h>

START_TEST(looks_like_gcc)
{
    ck_assert_str_eq(load("%%\n"
                          "grid (io) : float, n\n"
                          "\tgrid : int, 1\n"
                          "%%\n"
                          "/* \xC3\xA9 */ f : gird (rw)\n"
                          "%%\n"
                          "%order: f")
                         .messages,
                     "spec:3:2: error: 'grid' is already the name of a buffer\n"
                     "    3 |  grid : int, 1\n"
                     "      |  ^~~~\n"
                     "spec:2:1: note: it is declared here\n"
                     "    2 | grid (io) : float, n\n"
                     "      | ^~~~\n"
                     "spec:5:14: error: unknown buffer 'gird'; did you mean 'grid'?\n"
                     "    5 | /* \xC3\xA9 */ f : gird (rw)\n"
                     "      |             ^~~~\n");
}
END_TEST

START_TEST(recovers_in_every_section)
{
    const char *messages = load("%class-name heat\n"
                                "%polcy: gpu\n"
                                "%%\n"
                                "x (io) float, n\n"
                                "y : float, n +\n"
                                "z : float, n\n"
                                "%%\n"
                                "f : x (r y (w)\n"
                                "g : y (r) %over\n"
                                "h : z (w)\n"
                                "%%\n"
                                "%order: %repeat () { f, g }, h,\n"
                                "        %swap (x y), f")
                               .messages;
    static const int lines[] = {1, 2, 4, 6, 8, 10, 12, 13};
    ck_assert_msg(count_occurrences(messages, ": error: ") == COUNT_OF(lines), "%s", messages);
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        assert_contains(messages, text("spec:%d:", lines[i]));
}
END_TEST

START_TEST(messages_come_in_the_order_of_the_spec)
{
    const char *messages =
        load("%policy: tpu\n%%\nx (q) : float, n\n%%\nf : x (r)\n%%\n%order: g").messages;
    const char *policy = strstr(messages, "spec:1:"), *role = strstr(messages, "spec:3:");
    ck_assert(policy && role > policy && strstr(messages, "spec:7:") > role);
}
END_TEST

START_TEST(clips_a_long_line)
{
    const char *tail = repeated("oops", ", f", 1000, "");
    const char *messages = load(repeated("%% %% f : %% %order: ", "f, ", 1000, tail)).messages;
    ck_assert_uint_lt(strlen(messages), 400);
    const char *excerpt = strstr(messages, "    1 | ..."), *caret = strstr(messages, "      | ");
    ck_assert_int_eq(strstr(excerpt, "oops") - excerpt, strstr(caret, "^~~~\n") - caret);
    assert_contains(excerpt, "...\n");
}
END_TEST

START_TEST(keeps_control_characters_from_the_terminal)
{
    const char *messages = load("%include: \"\033[2J\" %% %% f : %% %order: f").messages;
    assert_contains(messages, "control character");
    ck_assert_ptr_null(strchr(messages, '\033'));
}
END_TEST

START_TEST(stops_after_twenty)
{
    const char *messages = load(repeated("%% %% f : %% %order: f", ",\ng%d", 5000, "")).messages;
    ck_assert_int_eq(count_occurrences(messages, ": error: "), 20);
    assert_contains(messages, "stopped after 20 errors");

    loaded unused = load(repeated("%% %% ", "f%d :\n", 31, "%% %order: f0"));
    ck_assert_ptr_nonnull(unused.model);
    ck_assert_int_eq(count_occurrences(unused.messages, ": warning: "), 20);
    assert_contains(unused.messages, "10 more warnings");
}
END_TEST

START_TEST(says_why_a_file_cannot_be_read)
{
    arena memory = {};
    FILE *messages = fopen("messages", "w");
    ck_assert_ptr_nonnull(messages);
    ck_assert_ptr_null(model_load(&memory, "absent", nullptr, false, messages));
    ck_assert_ptr_null(model_load(&memory, ".", nullptr, false, messages));
    fclose(messages);
    hyc_arena_free(&memory);
    ck_assert_str_eq(read_file("messages"),
                     "absent: error: cannot read the spec: No such file or directory\n"
                     ".: error: cannot read the spec: Is a directory\n");
}
END_TEST

TEST_GROUP(diagnostics, NEEDS_NOTHING) {
    tcase_add_test(tests, looks_like_gcc);
    tcase_add_test(tests, recovers_in_every_section);
    tcase_add_test(tests, messages_come_in_the_order_of_the_spec);
    tcase_add_test(tests, clips_a_long_line);
    tcase_add_test(tests, keeps_control_characters_from_the_terminal);
    tcase_add_test(tests, stops_after_twenty);
    tcase_add_test(tests, says_why_a_file_cannot_be_read);
}
