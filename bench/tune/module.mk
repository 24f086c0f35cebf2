# `make bench-tune` holds the tuner's choice against every policy.
TUNE_BENCH := $(BUILD)/bench/tune
TUNE_SPECS := $(basename $(notdir $(wildcard bench/tune/*.hycuda)))

$(foreach name,$(TUNE_SPECS),\
    $(call hycuda_library,$(call bench_library,$(name)),bench/tune/$(name).hycuda))
$(call hycuda_program,$(TUNE_BENCH),bench/tune/main.c,\
    $(foreach name,$(TUNE_SPECS),$(call bench_library,$(name))))

.PHONY: bench-tune
bench-build: $(TUNE_BENCH)
bench-tune: $(TUNE_BENCH)
	$(TUNE_BENCH)
