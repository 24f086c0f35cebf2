SORTS := $(BUILD)/tests/sorts.gen
SORTS_SPECS := $(basename $(notdir $(wildcard tests/sorts/*.hycuda)))
SORTS_LIBRARIES := $(patsubst %,$(SORTS)/lib%.a,$(SORTS_SPECS))
$(foreach name,$(SORTS_SPECS),$(call hycuda_library,$(SORTS)/lib$(name).a,tests/sorts/$(name).hycuda))
$(call hycuda_objects,$(call objects,$(wildcard tests/sorts/test_*.c)),$(SORTS_LIBRARIES))
$(BUILD)/tests/sorts: $(SORTS_LIBRARIES) $(call objects,tests/cases/caller_memory.c tests/nests/fixture.c)
