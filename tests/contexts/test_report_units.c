/* A .cu file registers itself if its GPU code has an assertion, and not if it has none at all. That
 * rests on which templates nvcc instantiates for the host, so these tests compile small programs.
 */
#include "tests/support/support.h"

static const struct {
    const char *code;
    bool registers;
} files[] = {
    {"__global__ void kernel(int *x) { *x = 1; }\n", false},
    {"__global__ void kernel(int *x) { HYC_ASSERT(*x > 0, \"%d\", *x); }\n", true},
    {"template <class T> __host__ __device__ void check(T x) { HYC_ASSERT(x > 0, \"bad\"); }\n"
     "__global__ void kernel(int *x) { check(*x); }\n",
     true},
};

START_TEST(a_file_registers_if_its_gpu_code_asserts)
{
    skip_unless("test -f \"$BUILD/lib/libhycuda_cuda.a\"");
    write_file("main.cu", text("#include <hycuda/kit/assertion.h>\n"
                               "%s"
                               "extern \"C\" bool hyc_has_report_units(void);\n"
                               "int main() { printf(\"%%d\", hyc_has_report_units()); }\n",
                               files[_i].code));
    write_file("Makefile", "include $(BUILD)/share/hycuda/hycuda.mk\n"
                           "$(call hycuda_program,program,main.cu)\n");
    must_run("make GPU_ARCH=-arch=sm_75 program");
    ck_assert_str_eq(must_run("./program"), files[_i].registers ? "1" : "0");
}
END_TEST

TEST_GROUP(report_units, NEEDS_NOTHING) {
    tcase_add_loop_test(tests, a_file_registers_if_its_gpu_code_asserts, 0,
                        sizeof files / sizeof *files);
}
