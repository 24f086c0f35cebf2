# Of the runtime, the generator links only the planner, which it consults, and what lies below it.
SKELETONS := $(sort $(shell find skeletons -type f))
GENERATOR_SOURCES := $(filter-out generator/main.c,$(wildcard generator/*.c generator/*/*.c))

# All but main, for the test suites.
GENERATOR_OBJECTS := $(call objects,$(GENERATOR_SOURCES)) $(BUILD)/obj/skeletons.o $(PARSER_OBJECTS)

all: $(BUILD)/bin/hycuda
$(BUILD)/bin/hycuda: $(call objects,generator/main.c) $(GENERATOR_OBJECTS) $(BUILD)/obj/planner.a
	@mkdir -p $(@D)
	$(LINK) $^ -o $@ -fopenmp -lm

$(BUILD)/obj/planner.a: $(call objects,$(wildcard runtime/base/*.c runtime/plan/*.c))
	rm -f $@ && $(AR) qcs $@ $^

$(BUILD)/obj/skeletons.c: runtime/embed-files $(SKELETONS) $(sort $(dir $(SKELETONS)))
	@mkdir -p $(@D)
	$< generator/skeletons.h 'skeleton skeletons' skeletons $(SKELETONS) >$@

$(BUILD)/obj/skeletons.o: $(BUILD)/obj/skeletons.c $(FLAGS)
	$(COMPILE.c) --embed-dir=. $< -o $@

# The examples, tests and benchmarks build their specs as users do, with this build's hycuda.
HYCUDA_PREFIX := $(BUILD)
HYCUDA_HEADERS := $(HEADERS)
HYCUDA_CFLAGS := $(WARNINGS)
HYCUDA_NVCCFLAGS := -Xcompiler -Wall,-Wextra $(if $(WERROR),-Werror all-warnings)
include runtime/hycuda.mk
