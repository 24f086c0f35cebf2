# `make bench-kit` times the kernel kit's launches and its removal of duplicates.
ifeq ($(CUDA),1)
KIT_BENCHMARKS := $(addprefix $(BUILD)/bench/kit_,launch duplicates)
bench-build: $(KIT_BENCHMARKS)

$(KIT_BENCHMARKS): $(BUILD)/bench/kit_%: $(BUILD)/obj/bench/kit/%.o $(LIBHYCUDA_CUDA) $(LIBHYCUDA)
	@mkdir -p $(@D)
	$(LINK) $< -o $@ -L$(BUILD)/lib $(HYCUDA_LDLIBS)

.PHONY: bench-kit
bench-kit: $(KIT_BENCHMARKS)
	$(foreach program,$^,$(program) &&) true
endif
