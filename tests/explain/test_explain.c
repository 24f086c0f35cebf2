#include "tests/support/support.h"

#include <string.h>

#define RELAY "hycuda $ROOT/tests/explain/relay.hycuda "

START_TEST(gives_transfers_with_their_reasons)
{
    char *output = must_run(RELAY "--explain --policy gpu --set n=100");
    assert_contains(output, "to GPU  x, 400 bytes: double_it reads it\n"
                            "to GPU  y, 400 bytes: add reads it\n"
                            "GPU     double_it + add, fused\n");
    assert_contains(output, "to CPU  spare, 400 bytes: look reads it, as y\n");
    assert_contains(output, "to CPU  total, 8 bytes: it is a result\n");
    assert_contains(output, "bytes to the GPU: 800\nbytes to the CPU: 408\n");
}
END_TEST

START_TEST(says_why_neighbours_do_not_fuse)
{
    char *output = must_run(RELAY "--explain --policy gpu");
    assert_contains(output, "not fused with reverse: y is written, and is not the same element");
    assert_contains(output, "not fused with look: they are on different devices");
    assert_contains(output, "assumed, for want of --set: n=1000\n");
    assert_contains(must_run(RELAY "--explain"), "not fused with look: look is hand-written");
}
END_TEST

START_TEST(counts_no_memory_for_fused_scratch)
{
    assert_contains(must_run(RELAY "--explain --set n=1024"),
                    "0 bytes on the GPU, 0 pinned, 4096 plain");
    char *output = must_run(RELAY "--explain --policy gpu --set n=1024 x=gpu y=gpu total=gpu");
    assert_contains(output, "bytes to the GPU: 0\nbytes to the CPU: 4096\n");
    assert_contains(output, "4096 bytes on the GPU");
}
END_TEST

START_TEST(shows_footprints_rounds_and_conditions)
{
    write_file("a.hycuda", "%% u (i) : float, m, n  at (i) : int, n  y (io) : float, m %%\n"
                           "sum : u (r, wrap), at (r), y (+) %for (i < m, k < j < n) {\n"
                           "    y[i] += u[i][j + 1] * u[i][at[j]]; }\n"
                           "halve : y (rw) %for (i < m) { y /= 2; } %%\n"
                           "%order: %repeat (k < n) { sum, halve, %break (k >= 3) }");
    char *output = must_run("hycuda a.hycuda --explain");
    assert_contains(output, "%repeat (k < n)\n");
    assert_contains(output, "%break (k >= 3)\n");
    assert_contains(output, "not fused with halve: sum is a nest\n");
    assert_contains(output, "sum (i < m, k < j < n), a nest\n"
                            "    u[i][j + 1], u[i][?]: the index's row, wrapped\n"
                            "    at[j]: the whole array, always in range\n");
    assert_contains(output, "    on the GPU: teams of threads to rows\n");
}
END_TEST

START_TEST(shows_loops_and_what_changes_in_them)
{
    write_file("a.hycuda", "%include: <cell.h> %parameters: { int rounds = 7; } %policy: gpu %%\n"
                           "u (io) : struct cell, n\nstop : int, 1\n%%\n"
                           "step : u (rw), stop (w)\n%%\n"
                           "%order: %repeat (rounds) { step, %break (stop) }");
    char *output = must_run("hycuda a.hycuda --explain --set n=10 'sizeof(struct cell)=12'");
    assert_contains(output, "rounds=7");
    assert_contains(output, "        %repeat (rounds)\n          the host queues each round: step "
                            "cannot be in a graph\n"
                            "to GPU      u, 120 bytes: step reads it\n");
    assert_contains(output, "what crosses here is stop to the CPU\n");
}
END_TEST

START_TEST(says_how_the_gpu_runs_a_loop)
{
    const char *heat = "hycuda \"$ROOT/examples/heat/heat.hycuda\" --explain --policy gpu --set";
    char *output = must_run("%s rows=64 cols=64", heat);
    assert_contains(output, "the GPU runs this loop by itself, as one kernel");
    assert_contains(output, "since it tests the flag itself");
    assert_contains(must_run("%s rows=4096 cols=4096", heat), "by itself, as a graph");
    assert_contains(must_run("hycuda \"$ROOT/examples/bfs/bfs.hycuda\" --explain --policy gpu"),
                    "by itself, as one kernel");
    assert_contains(
        must_run("hycuda \"$ROOT/examples/bfs/bfs.hycuda\" --explain --plan --policy gpu"),
        "from here as one kernel");
}
END_TEST

START_TEST(plans_for_elements_of_unknown_size)
{
    write_file("a.hycuda", "%class-name: a %include: <cell.h> %policy: gpu %%\n"
                           "x (i) : cell, 100000000\ny (o) : cell, 100000000\n%%\n"
                           "copy : x (r), y (w) %for (i < 100000000) { y = x; }\n%%\n"
                           "%order: copy");
    must_run("hycuda a.hycuda");
    assert_contains(must_run("hycuda a.hycuda --explain"), "to GPU  x, 800000000 bytes");
}
END_TEST

START_TEST(draws_a_graph)
{
    char *output = must_run(RELAY "--dot --policy gpu --set n=100 | tee a.dot");
    assert_contains(output, "0 [label=\"double_it + add\\nGPU, fused\"");
    assert_contains(output, "2 -> 5 [label=\" y\\n 400 bytes to the CPU\"");
    skip_unless("command -v dot");
    assert_contains(must_run("dot -Tsvg a.dot"), "400 bytes to the CPU");
}
END_TEST

START_TEST(refuses_what_does_not_fit_the_spec)
{
    static const struct {
        const char *arguments;
        int status;
        const char *message;
    } cases[] = {
        {"--explain --set m=1", 1,
         "'m' is no size, buffer or sizeof(type) of this spec; its sizes are n"},
        {"--explain --set n=many", 1, "'many' is not an integer"},
        {"--explain --set n=-1", 1, "buffer 'x': 'n' is negative"},
        {"--explain --set x=moon", 1, "'x' can be plain, pinned or gpu"},
        {"--explain --policy ad=gpu", 1, "its routines are double_it, add"},
        {"--explain --policy look=gpu", 1, "exists only on the CPU"},
        {"--set n=1", 2, "go with --explain"},
    };
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        outcome result = run(RELAY "%s", cases[k].arguments);
        ck_assert_int_eq(result.status, cases[k].status);
        assert_contains(result.output, cases[k].message);
    }
}
END_TEST

START_TEST(leaves_out_no_block_of_a_huge_order)
{
    must_run("{ echo '%%class-name: big %%%% f (i): int, 1'; seq -f 'b%%g (io): int, 1' 1500; "
             "echo %%%%; seq 1500 | sed 's/.*/r&: b& (rw)/'; echo '%%%% %%order:'; "
             "seq -f '%%%%if (f) { r%%g }' 1500; } >a.hycuda");
    ck_assert_str_eq(must_run("hycuda a.hycuda --explain | grep -c 'CPU  *r[0-9]'"), "1500\n");
}
END_TEST

/* Strips would fill the cells outside the triangle too. */
START_TEST(a_window_over_a_triangle_gets_no_strips)
{
    const char *said = must_run("hycuda $ROOT/tests/explain/windows.hycuda --explain --policy gpu "
                                "--set n=500 --set taps=16");
    assert_contains(said, "on the GPU: strips of neighbouring cells\n\nlower (");
    assert_contains(said, "on the GPU: teams of threads to rows\n");
}
END_TEST

START_TEST(the_gpu_stages_what_the_loop_of_a_search_reads)
{
    assert_contains(must_run("hycuda $ROOT/examples/kmeans/kmeans.hycuda --explain"),
                    "on the GPU: the body's loop in lockstep, with its reads staged\n");
}
END_TEST

START_TEST(teams_share_only_loops_whose_rounds_are_independent)
{
    static const struct {
        const char *round;
        bool is_shared;
    } loops[] = {{"s += a[j] * a[j];", true},
                 {"if (a[j] > s) s = a[j];", true},
                 {"{ b[j] = a[j]; s = fmaxf(s, b[j]); }", true},
                 {"count += j % 3;", true},
                 {"count += a[j];", false},
                 {"s += s * a[j];", false},
                 {"s = s + a[j] + 1;", false},
                 {"s = max(s + 1, a[j]);", false},
                 {"{ s += a[j]; s += 1; }", false},
                 {"b[j] = s += a[j];", false},
                 {"b[j] = j ? b[j - 1] : 0;", false},
                 {"b[0] += a[j];", false},
                 {"{ s += a[j]; j++; }", false},
                 {"if (a[j] > s) { s = a[j]; count = j; }", false},
                 {"{ if (a[j] < 0) break; s += a[j]; }", false},
                 {"{ float *p = &s; *p += a[j]; }", false}};
    for (size_t k = 0; k < sizeof loops / sizeof *loops; k++) {
        write_file("a.hycuda",
                   text("%%%% a (i) : float, m, n  b (o) : float, m, n %%%%\n"
                        "f : a (r), b (w) %%for (i < m) { float s = 0; int count = 0;\n"
                        "    for (int j = 0; j < n; j++) %s b[0] = s + count; } %%%% %%order: f",
                        loops[k].round));
        const bool is_shared = strstr(must_run("hycuda a.hycuda --explain"), "a team of lanes");
        ck_assert_msg(is_shared == loops[k].is_shared, "%s", loops[k].round);
    }
}
END_TEST

START_TEST(steps_along_the_same_rows_form_a_train)
{
    write_file("a.hycuda",
               "%policy: gpu %% a (i) : float, m, n  s : float, m  b (o) : float, m, n\n"
               "c (o) : float, m, n %%\n"
               "add : a (r), s (+) %for (i < m, j < n) { s[i] += a[i][j]; }\n"
               "own : a (r), s (r), b (w) %for (i < m, j < n) { b = a / s[i]; }\n"
               "next : b (r), c (w) %for (i < m, j < n) { c = b[i / 2][j]; }\n"
               "%% %order: add, own, next");
    const char *said = must_run("hycuda a.hycuda --explain --set a=gpu b=gpu c=gpu");
    assert_contains(said, "in a train with own");
    assert_contains(said, "not fused with next");
}
END_TEST

TEST_GROUP(explain, NEEDS_NOTHING) {
    tcase_add_test(tests, the_gpu_stages_what_the_loop_of_a_search_reads);
    tcase_add_test(tests, teams_share_only_loops_whose_rounds_are_independent);
    tcase_add_test(tests, steps_along_the_same_rows_form_a_train);
    tcase_add_test(tests, a_window_over_a_triangle_gets_no_strips);
    tcase_add_test(tests, gives_transfers_with_their_reasons);
    tcase_add_test(tests, says_why_neighbours_do_not_fuse);
    tcase_add_test(tests, counts_no_memory_for_fused_scratch);
    tcase_add_test(tests, shows_footprints_rounds_and_conditions);
    tcase_add_test(tests, shows_loops_and_what_changes_in_them);
    tcase_add_test(tests, leaves_out_no_block_of_a_huge_order);
    tcase_add_test(tests, plans_for_elements_of_unknown_size);
    tcase_add_test(tests, says_how_the_gpu_runs_a_loop);
    tcase_add_test(tests, draws_a_graph);
    tcase_add_test(tests, refuses_what_does_not_fit_the_spec);
}
