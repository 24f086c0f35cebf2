# `make bench-spellings` times each workload in several spellings, and `auto` beside both devices.
SPELLING_BENCH := $(BUILD)/bench/spellings
SPELLING_SPECS := $(basename $(notdir $(wildcard bench/spellings/*.hycuda)))

$(foreach name,$(SPELLING_SPECS),\
    $(call hycuda_library,$(call bench_library,$(name)),bench/spellings/$(name).hycuda))
$(call hycuda_program,$(SPELLING_BENCH),$(wildcard bench/spellings/*.c),\
    $(foreach name,$(SPELLING_SPECS),$(call bench_library,$(name))))

.PHONY: bench-spellings
bench-build: $(SPELLING_BENCH)
bench-spellings: $(SPELLING_BENCH)
	$(SPELLING_BENCH) $(BENCH)
