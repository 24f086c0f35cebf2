LISTS_LIBRARY := $(BUILD)/tests/lists.gen/libpicks.a
$(call hycuda_library,$(LISTS_LIBRARY),tests/lists/picks.hycuda)
$(call hycuda_objects,$(call objects,$(wildcard tests/lists/*.c)),$(LISTS_LIBRARY))
$(BUILD)/tests/lists: $(LISTS_LIBRARY) $(call objects,tests/cases/caller_memory.c)
