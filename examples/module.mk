# Each examples/NAME/NAME.hycuda becomes the program $(BUILD)/examples/NAME. A folder's module.mk,
# if any, adds libraries or takes its name out of EXAMPLES; its Makefile builds it on its own.
EXAMPLES := $(basename $(notdir $(wildcard examples/*/*.hycuda)))
example_library = $(BUILD)/examples/generated/$1/lib$1.a
example_sources = $(filter-out %_cpu.c,$(wildcard examples/$1/*.c examples/common/*.c))
CUBLAS_LDLIBS := $(if $(filter 1,$(CUDA)),-lcublas $(HYCUDA_CUDA_RPATH))

include $(wildcard examples/*/module.mk)

$(foreach name,$(EXAMPLES),\
    $(call hycuda_library,$(call example_library,$(name)),examples/$(name)/$(name).hycuda)\
    $(call hycuda_program,$(BUILD)/examples/$(name),$(call example_sources,$(name)),\
        $(call example_library,$(name))))

.PHONY: examples example
examples: $(addprefix $(BUILD)/examples/,$(EXAMPLES))

example: $(BUILD)/examples/vectors
	$<
