# The CUDA back end, run against the mock in cuda/mock.c. With CUDA=0 the suite says it is skipped.
ifeq ($(CUDA),1)
CONTEXTS_OBJECTS := $(call objects,$(filter-out %_cpu.c,$(wildcard tests/contexts/cuda/*.c)))
LEDGER := $(BUILD)/tests/contexts.gen/libledger.a
SIFT := $(BUILD)/tests/contexts.gen/libsift.a
MOCK_DRIVER := $(BUILD)/tests/contexts.gen/libcuda.so.1

$(call hycuda_library,$(LEDGER),tests/contexts/cuda/ledger.hycuda)
$(call hycuda_library,$(SIFT),tests/contexts/cuda/sift.hycuda)
$(call hycuda_objects,$(CONTEXTS_OBJECTS),$(LEDGER) $(SIFT))

$(MOCK_DRIVER): $(call objects,tests/contexts/driver/libcuda.c)
	@mkdir -p $(@D)
	$(LINK) -shared -Xlinker -soname=$(@F) $< -o $@

$(BUILD)/tests/contexts: $(CONTEXTS_OBJECTS) $(call objects,tests/cases/heap.c) $(LEDGER) $(SIFT) \
                         | $(MOCK_DRIVER) $(RUNTIME)
$(BUILD)/tests/contexts: private SUITE_LDLIBS = $(WRAP_HEAP) $(addprefix -Xlinker --wrap=,\
    $(shell sed -n 's/^[a-z].*__wrap_\([A-Za-z0-9]*\).*/\1/p' tests/contexts/cuda/mock.c))
endif
