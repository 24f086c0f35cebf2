LOOPS_SPECS := $(basename $(notdir $(wildcard tests/loops/*.hycuda)))
LOOPS_LIBRARIES := $(LOOPS_SPECS:%=$(BUILD)/tests/loops.gen/lib%.a)
$(foreach name,$(LOOPS_SPECS),\
    $(call hycuda_library,$(BUILD)/tests/loops.gen/lib$(name).a,tests/loops/$(name).hycuda))
$(call hycuda_objects,$(call objects,$(wildcard tests/loops/*.c)),$(LOOPS_LIBRARIES))
$(BUILD)/tests/loops: $(LOOPS_LIBRARIES)
