# The generator links the parser and the CPU runtime, whose planner it consults, but never CUDA.
SKELETONS := $(sort $(shell find skeletons -type f))
GENERATOR_SOURCES := $(filter-out generator/main.c,$(wildcard generator/*.c generator/*/*.c))

# All but main, for the test suites.
GENERATOR_OBJECTS := $(call objects,$(GENERATOR_SOURCES)) $(BUILD)/obj/skeletons.o $(PARSER_OBJECTS)

all: $(BUILD)/bin/hycuda
$(BUILD)/bin/hycuda: $(call objects,generator/main.c) $(GENERATOR_OBJECTS) $(LIBHYCUDA)
	@mkdir -p $(@D)
	$(LINK) $^ -o $@ -fopenmp -lm

$(BUILD)/obj/skeletons.c: generator/embed-skeletons $(SKELETONS) $(sort $(dir $(SKELETONS)))
	@mkdir -p $(@D)
	$< $(SKELETONS) >$@

$(BUILD)/obj/skeletons.o: $(BUILD)/obj/skeletons.c $(FLAGS)
	$(COMPILE.c) $< -o $@

# The examples, tests and benchmarks build their specs as users do, with this build's hycuda.
HYCUDA_PREFIX := $(BUILD)
HYCUDA_HEADERS := $(HEADERS)
HYCUDA_CFLAGS := $(WARNINGS)
HYCUDA_NVCCFLAGS := -Xcompiler -Wall,-Wextra $(if $(WERROR),-Werror all-warnings)
include runtime/hycuda.mk
