/* Imports: what is refused, where the message points, and what the fingerprint follows. */
#include "tests/parser/load.h"

#include <stdlib.h>
#include <string.h>

static const char blur[] =
    "%class-name: blur %parameters: { int width; } %%\n"
    "image (i) : int, n; other (i) : int, n\n"
    "result (o) : int, n - width; t : int, n %%\n"
    "copy : image (r), other (r), t (w) %for (i < n) { t = image + other; }\n"
    "cut : t (r), result (w) %for (i < n - width) { result = t[i]; }\n"
    "%% %order: %default";

static const char halve[] = "%class-name: halve %% x (io) : int, n; t : int, n - 8 %%\n"
                            "f : x (rw), t (w) %% %order: f";

static const char *importer(const char *directives, const char *order) {
    return text("%s %%%% a (i) : int, m; b (io) : int, m - blur.width; c (io) : int, m\n"
                "real (io) : float, m; grid (io) : int, m, m; four (io) : int, 4; s : int, m %%%%\n"
                "own : c (rw) %%%% %%order: %s",
                directives, order);
}

#define IMPORT "%import: \"blur\" "
#define STEP "blur (image = a, other = a, result = b)"

static const struct {
    const char *directives, *order, *message;
} refused[] = {
    {"%import: @\"absent\"", STEP, "cannot import absent: No such file"},
    {"%import: @<blur>", STEP, "a path in quotes"},
    {"%import: @\".\"", STEP, "not a regular file"},
    {"%import: @\"spec\"", STEP, "it is this spec itself"},
    {IMPORT "%import: @\"./blur\"", STEP, "'blur' is imported twice"},
    {"%import: @\"blur\" %class-name: Blur", STEP, "would be named after 'blur'"},
    {"%import: @\"blur\" %parameters: { int blur; }", STEP, "has the name of a parameter"},
    {IMPORT "%include: @\"blur.h\"", STEP, "hycuda generates a header named 'blur.h'"},
    {IMPORT "%policy: @blur.cat = gpu", STEP, "did you mean 'blur.cut'?"},
    {IMPORT "%policy: blur = cpu, @blur = gpu", STEP, "places 'blur' twice"},
    {IMPORT, STEP ", @blurr (image = a)", "did you mean 'blur'?"},
    {IMPORT, STEP ", @cut", "unknown routine 'cut'"},
    {IMPORT, STEP ", @$2", "they are numbered from 1 to 1"},
    {IMPORT, STEP ", %repeat (@blur.n) { own }", "'blur.n' is no parameter of an import"},
    {IMPORT, STEP ", %repeat (@blur.width < 3) { own }", "expected a name here"},
    {IMPORT, "@blur (image = a, result = b)", "gives 'blur' no buffer for 'other'"},
    {IMPORT, "blur (@imagee = a)", "did you mean 'image'?"},
    {IMPORT, "blur (image = @gird)", "did you mean 'grid'?"},
    {IMPORT, "blur (image = a, @image = c)", "'image' is given twice"},
    {IMPORT, "blur (@t = c)", "'blur' keeps 't' to itself"},
    {IMPORT, "blur (image = a, other = b, result = @b)", "would be both 'other' and 'result'"},
    {IMPORT, "blur (image = a, other = @grid, result = b)", "'grid' has 2 extents"},
    {IMPORT, "blur (image = a, other = @real, result = b)", "'real' holds float"},
    {IMPORT, "blur (image = a, other = a, result = @c)", "needs the shape [m - blur.width]"},
    {IMPORT, "blur (image = a, other = @four, result = b)", "blur:2:21: note: it is declared here"},
};

/* What `hycuda --check` says of the file "spec". */
static loaded load_files(const char *spec) {
    static arena memory;
    write_file("blur", blur);
    write_file("halve", halve);
    write_file("spec", spec);
    FILE *stream = fopen("messages", "w");
    if (!stream)
        abort();
    const model *model = model_load(&memory, "spec", nullptr, false, stream);
    fclose(stream);
    return (loaded){model, read_file("messages")};
}

START_TEST(a_bad_import_has_one_error_at_its_place)
{
    const char *marked = importer(refused[_i].directives, refused[_i].order);
    const char *mark = strchr(marked, '@'), *before = text("%.*s", (int)(mark - marked), marked);
    const char *line_end = strrchr(before, '\n');
    const loaded result = load_files(text("%s%s", before, mark + 1));
    ck_assert_msg(!result.model && count_occurrences(result.messages, ": error: ") == 1, "%s",
                  result.messages);
    assert_contains(result.messages,
                    text("spec:%d:%zu: error: ", count_occurrences(before, "\n") + 1,
                         line_end ? strlen(line_end) : strlen(before) + 1));
    assert_contains(result.messages, refused[_i].message);
}
END_TEST

static void assert_says(const char *spec, const char *first, const char *second) {
    const loaded result = load_files(spec);
    ck_assert_ptr_null(result.model);
    assert_contains(result.messages, first);
    assert_contains(strstr(result.messages, first), second);
}

START_TEST(an_error_in_an_import_says_what_led_there)
{
    assert_says(importer(IMPORT, "blur (image = s, other = a, result = b)"),
                "blur:4:1: error: 'blur.copy' reads 's' before", "spec:3:25: note: in this step");
    assert_says(importer(IMPORT "%import: \"halve\"", STEP ", halve (x = four)"),
                "halve:1:49: error: this extent is negative: -4", "spec:3:66: note: in this step");
    write_file("broken", "%% x (io) : int, n %%\nf : y (rw) %% %order: f");
    assert_says(importer("%import: \"broken\"", "own"), "broken:2:5: error: unknown buffer 'y'",
                "spec:1:10: error: cannot import broken: it has errors");
    write_file("back", "\n%import: \"spec\" %% %% %% %order:");
    assert_says(importer("%import: \"back\"", "own"),
                "back:2:10: error: cannot import spec: ", "they form a cycle");
}
END_TEST

START_TEST(a_list_needs_a_list_and_its_count)
{
    static const char start[] = "%import: \"lists\" %% a (io) : int, c <= n; b (io) : int, n\n"
                                "c (io) : int, 1; d (io) : int, 1 %% %% %order: ";
    write_file("lists", "%class-name: l %% x (i) : int, k <= m; k (i) : int, 1 %%\n"
                        "f : x (rw) %% %order: f");
    assert_says(text("%sl (x = b)", start), "spec:2:55: error", "'b' is no list");
    assert_says(text("%sl (x = a, k = d)", start), "spec:2:55: error", "the count of 'a' is 'c'");
    assert_says(text("%sl (x = a)", start), "give 'x' the role (io)", "in this step");
}
END_TEST

START_TEST(headers_of_one_name_are_refused)
{
    must_run("mkdir other && touch sizes.h other/sizes.h");
    write_file("other/blur", text("%%include: \"sizes.h\" %s", blur));
    assert_says(importer("%include: \"sizes.h\" %import: \"other/blur\"", STEP),
                "would be both sizes.h and other/sizes.h", "it is imported here");
}
END_TEST

static const char *write_levels(int count, const char *order) {
    write_file("l0", "%class-name: l0 %% x (io) : int, n %% f : x (rw) %% %order: f");
    for (int k = 1; k <= count; k++)
        write_file(text("l%d", k),
                   text("%%class-name: l%d %%import: \"l%d\" %%%% x (io) : int, n %%%% %%%% "
                        "%%order: %s",
                        k, k - 1, text(order, k - 1, k - 1)));
    return text("%%import: \"l%d\" %%%% x (io) : int, n %%%% %%%% %%order: l%d (x = x)", count,
                count);
}

START_TEST(expansion_stops_at_the_limits)
{
    assert_says(write_levels(60, "l%d (x = x), l%d (x = x)"), "too many imports and steps", "1024");
    assert_says(write_levels(70, "l%d (x = x)"), "the limit is 64 levels of imports", "has errors");
    assert_says(write_levels(40, "%%repeat (2) { %%repeat (2) { l%d (x = x) } }"),
                "too many levels of nesting", "in this step");
    ck_assert_ptr_nonnull(load_files(write_levels(60, "l%d (x = x)")).model);
}
END_TEST

static uint64_t fingerprint_of(const char *imported, const char *order) {
    write_file("edited", imported);
    return load_files(importer("%import: \"edited\"", order)).model->algorithm.fingerprint;
}

START_TEST(the_fingerprint_follows_meaning_across_files)
{
    const uint64_t usual = fingerprint_of(blur, STEP);
    char *changed = text("%s", blur);
    *strchr(changed, '+') = '-';
    ck_assert(usual == fingerprint_of(text("// A comment.\n%%policy: gpu %s", blur), STEP));
    ck_assert(usual != fingerprint_of(changed, STEP));
    ck_assert(usual != fingerprint_of(blur, "blur (image = a, other = c, result = b)"));
}
END_TEST

START_TEST(steps_share_the_code_of_an_import)
{
    const loaded result = load_files(importer(IMPORT "%import: \"halve\"", STEP
                                              ", blur (image = c, other = a, result = b), " STEP));
    assert_contains(result.messages, "warning: the import 'halve' is left out");
    ck_assert_int_eq(result.model->algorithm.routine_count, 3);
    ck_assert_int_le(result.model->chain_count, 3); /* two accesses share a buffer, or do not */
}
END_TEST

TEST_GROUP(imports, NEEDS_NOTHING) {
    tcase_add_loop_test(tests, a_bad_import_has_one_error_at_its_place, 0, COUNT_OF(refused));
    tcase_add_test(tests, an_error_in_an_import_says_what_led_there);
    tcase_add_test(tests, a_list_needs_a_list_and_its_count);
    tcase_add_test(tests, headers_of_one_name_are_refused);
    tcase_add_test(tests, expansion_stops_at_the_limits);
    tcase_add_test(tests, the_fingerprint_follows_meaning_across_files);
    tcase_add_test(tests, steps_share_the_code_of_an_import);
}
