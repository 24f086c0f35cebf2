NUMBERS := $(BUILD)/tests/numbers.gen
NUMBERS_SPECS := $(basename $(notdir $(wildcard tests/numbers/*.hycuda)))
NUMBERS_LIBRARIES := $(patsubst %,$(NUMBERS)/lib%.a,$(NUMBERS_SPECS))
$(foreach name,$(NUMBERS_SPECS),$(call hycuda_library,$(NUMBERS)/lib$(name).a,tests/numbers/$(name).hycuda))
$(call hycuda_objects,$(call objects,$(wildcard tests/numbers/test_*.c)),$(NUMBERS_LIBRARIES))
$(BUILD)/tests/numbers: $(NUMBERS_LIBRARIES) $(call objects,tests/cases/caller_memory.c tests/nests/fixture.c)
