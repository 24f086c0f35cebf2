GRIDS := $(BUILD)/tests/arguments.gen/libgrids.a
$(call hycuda_library,$(GRIDS),tests/arguments/grids.hycuda)
# Optimising the loops would take most of the time of this suite.
$(GRIDS): HYCUDA_LOOP_FLAGS = -O0 -fopenmp-simd
$(call hycuda_objects,$(call objects,$(wildcard tests/arguments/*.c)),$(GRIDS))
$(BUILD)/tests/arguments: $(GRIDS)
