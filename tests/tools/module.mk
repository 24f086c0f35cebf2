FAULTY := $(BUILD)/tests/tools.gen/libfaulty.a
$(call hycuda_library,$(FAULTY),tests/tools/faulty.hycuda)
$(call hycuda_objects,$(call objects,$(wildcard tests/tools/*.c)),$(FAULTY))
$(BUILD)/tests/tools: $(FAULTY)
