# libhycuda.a is all of the runtime that needs no CUDA. Whatever lies in a folder named cuda is in
# libhycuda_cuda.a, which a program links first.
CUDA_SOURCES := $(wildcard runtime/*/cuda/*.c runtime/*/cuda/*.cu)
RUNTIME_SOURCES := $(filter-out $(CUDA_SOURCES) runtime/kit/programs/%,\
                     $(wildcard runtime/*/*.c runtime/*/*/*.c))

LIBHYCUDA := $(BUILD)/lib/libhycuda.a
LIBHYCUDA_CUDA := $(if $(filter 1,$(CUDA)),$(BUILD)/lib/libhycuda_cuda.a)
HEADERS := $(patsubst runtime/%,$(BUILD)/%,$(shell find runtime/include -type f))
MAKE_INCLUDES := $(patsubst runtime/%,$(BUILD)/share/hycuda/%,\
                   $(filter-out %/module.mk,$(wildcard runtime/*.mk)))

# Everything that a user's build needs beside the generator.
RUNTIME := $(LIBHYCUDA) $(LIBHYCUDA_CUDA) $(HEADERS) $(MAKE_INCLUDES)
all: $(RUNTIME)

$(LIBHYCUDA): $(call objects,$(RUNTIME_SOURCES))
$(BUILD)/lib/libhycuda_cuda.a: $(call objects,$(CUDA_SOURCES))
$(BUILD)/lib/%.a:
	@mkdir -p $(@D) && rm -f $@
	$(AR) qcs $@ $^

# An installed library serves any card, not just the builder's.
ifeq ($(origin GPU_ARCH),file)
$(call objects,$(CUDA_SOURCES)): private GPU_ARCH := $(HYCUDA_ANY_GPU)
endif

$(BUILD)/include/%: runtime/include/%
	@install -D -m 644 $< $@

$(BUILD)/share/hycuda/%.mk: runtime/%.mk
	@install -D -m 644 $< $@

-include runtime/kit/module.mk
include runtime/python/module.mk
