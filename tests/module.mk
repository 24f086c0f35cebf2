# Each folder of tests/ with a test_*.c is one check program, $(BUILD)/tests/NAME, made of the
# folder's C files and tests/support. Its module.mk, if any, adds prerequisites, objects and flags.
# Set SUITES to build and run only some.
SUITES := $(sort $(notdir $(patsubst %/,%,$(dir $(wildcard tests/*/test_*.c)))))
TEST_PROGRAMS := $(addprefix $(BUILD)/tests/,$(SUITES))

# Static, so that the programs also run on a GPU machine that has no check.
CHECK_LDLIBS := -l:libcheck_pic.a -l:libsubunit.a -lrt

define suite
$(BUILD)/tests/$(1): $(call objects,$(wildcard tests/$(1)/*.c tests/support/*.c))
endef
$(foreach name,$(SUITES),$(eval $(call suite,$(name))))

$(TEST_PROGRAMS): $(LIBHYCUDA) $(LIBHYCUDA_CUDA)
	@mkdir -p $(@D)
	$(LINK) $(filter %.o,$^) $(filter-out $(BUILD)/lib/%,$(filter %.a,$^)) -o $@ -L$(BUILD)/lib \
	    $(SUITE_LDLIBS) $(CHECK_LDLIBS) $(HYCUDA_LDLIBS)

include $(wildcard tests/*/module.mk)

.PHONY: test-programs test test-all test-gpu
test-programs: all $(TEST_PROGRAMS)

# These spend minutes on building whole projects as a user would.
SLOW_PROGRAMS := $(filter %/packaging %/examples %/docs,$(TEST_PROGRAMS))
QUICK_PROGRAMS := $(filter-out $(SLOW_PROGRAMS),$(TEST_PROGRAMS))

test: all $(QUICK_PROGRAMS)
	@tests/run $(QUICK_PROGRAMS)

test-all: test-programs
	@tests/run $(SLOW_PROGRAMS) $(QUICK_PROGRAMS)

test-gpu: test-programs
	@tests/run --gpu $(TEST_PROGRAMS)

# `make test-NAME` runs one suite.
$(addprefix test-,$(SUITES)): test-%: all $(BUILD)/tests/%
	@tests/run $(BUILD)/tests/$*
