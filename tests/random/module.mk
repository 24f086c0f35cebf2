# Random specs of each of RANDOM_FAMILIES: RANDOM_COUNT of them, from RANDOM_FIRST on. Compiling them
# is what takes the time, so by default only some get kernels; the rest skip the real GPU.
# RANDOM_SEEDS names the specs outright, and RANDOM_KERNELS those among them that get kernels.
RANDOM_FAMILIES ?= general stencils nests ranks lists
RANDOM_FIRST ?= 0

# $(call random_seeds,FAMILY,its number in spec.h,its usual count)
random_seeds = $(if $(filter $1,$(RANDOM_FAMILIES)),$(shell \
    first=$$(($2 * 10000 + $(RANDOM_FIRST))); seq $$first $$((first + $(or $(RANDOM_COUNT),$3) - 1))))
RANDOM_SEEDS := $(call random_seeds,general,0,16) $(call random_seeds,stencils,1,3) \
                $(call random_seeds,nests,2,2) $(call random_seeds,ranks,3,2) $(call random_seeds,lists,4,2)
RANDOM_KERNELS := $(filter-out $(if $(RANDOM_COUNT),,10002 20001 30000 30001 40000 40001),$(RANDOM_SEEDS))

RANDOM := $(BUILD)/tests/random.specs
RANDOM_STAMPS := $(RANDOM_SEEDS:%=$(RANDOM)/r%.stamp)
RANDOM_OBJECTS := $(RANDOM_KERNELS:%=$(RANDOM)/r%.o) $(RANDOM)/stubs.o \
                  $(patsubst %,$(RANDOM)/r%.cpu.o,$(filter-out $(RANDOM_KERNELS),$(RANDOM_SEEDS)))
ifeq ($(CUDA),1)
RANDOM_OBJECTS += $(RANDOM)/kernels.o $(call objects,tests/random/launch.cu)
endif

$(BUILD)/tests/random: $(RANDOM_OBJECTS) $(call objects,tests/cases/caller_memory.c)

$(RANDOM)/write: $(call objects,$(wildcard tests/random/writer/*.c tests/random/invent*.c) \
                                tests/random/spec.c)
	@mkdir -p $(@D)
	$(LINK) $^ -o $@

$(RANDOM_STAMPS): $(RANDOM)/r%.stamp: $(RANDOM)/write $(BUILD)/bin/hycuda
	$< spec $* >$(@:.stamp=.hycuda)
	$(BUILD)/bin/hycuda $(@:.stamp=.hycuda) -o $(@D) --no-stubs 2>$@ || { cat $@; false; }

$(RANDOM_SEEDS:%=$(RANDOM)/r%.o): %.o: %.stamp $(FLAGS) $(HEADERS) tests/random/arithmetic.h
	$(COMPILE.c) -g1 $(HYCUDA_LOOP_FLAGS) $*.c -o $@

$(RANDOM_SEEDS:%=$(RANDOM)/r%.cpu.o): %.cpu.o: %.stamp $(FLAGS) $(HEADERS) tests/random/arithmetic.h
	$(COMPILE.c) -g1 $(HYCUDA_LOOP_FLAGS) -UHYC_WITH_CUDA $*.c -o $@

# The stubs and the kernels are each one file for all the specs, written anew when the seeds change.
ifneq ($(file <$(RANDOM)/seeds),$(strip $(RANDOM_SEEDS) / $(RANDOM_KERNELS)))
.PHONY: $(RANDOM)/seeds
endif
$(RANDOM)/seeds: | $(RANDOM)/write
	@echo $(RANDOM_SEEDS) / $(RANDOM_KERNELS) >$@

$(RANDOM)/stubs.c: $(RANDOM)/write $(RANDOM)/seeds
	$< stubs $(RANDOM_SEEDS) >$@

# Each spec's kernels go into a namespace, so the headers that they include must come first.
$(RANDOM)/kernels.cu: $(RANDOM)/write $(RANDOM)/seeds $(RANDOM_STAMPS)
	echo '#define HYC_BODY_KERNELS' >$@
	sed -n '/^#include <hycuda.*\.cuh>/p' /dev/null $(RANDOM_KERNELS:%=$(RANDOM)/r%_kernels.cu) >>$@
	$< kernels $(RANDOM_KERNELS) >>$@

$(RANDOM)/stubs.o: $(RANDOM)/stubs.c $(RANDOM_STAMPS) $(FLAGS) $(HEADERS) $(wildcard tests/random/*.h)
	$(COMPILE.c) -O0 $< -o $@

$(RANDOM)/kernels.o: $(RANDOM)/kernels.cu $(FLAGS) $(HEADERS) tests/random/arithmetic.h
	$(COMPILE.cu) $< -o $@
