# `make bench-imports` times two imported specs beside the same routines in one.
ifeq ($(CUDA),1)
IMPORT_BENCH := $(BUILD)/bench/imports

$(foreach name,composed together,\
    $(call hycuda_library,$(call bench_library,$(name)),bench/imports/$(name).hycuda))
$(call hycuda_program,$(IMPORT_BENCH),bench/imports/main.cu,\
    $(call bench_library,composed) $(call bench_library,together))
$(call hycuda_object,$(IMPORT_BENCH),bench/imports/main.cu): HYCUDA_NVCCFLAGS += -I. -std=c++20

.PHONY: bench-imports
bench-build: $(IMPORT_BENCH)
bench-imports: $(IMPORT_BENCH)
	$<
endif
