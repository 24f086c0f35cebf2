STUDIO := $(BUILD)/tests/imports.gen/libstudio.a
$(call hycuda_library,$(STUDIO),tests/imports/studio.hycuda)
# Optimising the loops would take most of the time of this suite.
$(STUDIO): HYCUDA_LOOP_FLAGS = -O0 -fopenmp-simd
$(call hycuda_objects,$(call objects,$(wildcard tests/imports/*.c)),$(STUDIO))
$(BUILD)/tests/imports: $(STUDIO)
