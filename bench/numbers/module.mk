# `make bench-numbers` times random, complex and 16-bit numbers beside cuRAND, kernels and OpenMP.
ifeq ($(CUDA),1)
NUMBER_BENCH := $(BUILD)/bench/numbers
NUMBER_BENCH_SPECS := $(basename $(notdir $(wildcard bench/numbers/*.hycuda)))

$(foreach name,$(NUMBER_BENCH_SPECS),\
    $(call hycuda_library,$(call bench_library,$(name)),bench/numbers/$(name).hycuda))
$(call hycuda_program,$(NUMBER_BENCH),bench/numbers/main.cu bench/numbers/cpu_peers.c,\
    $(foreach name,$(NUMBER_BENCH_SPECS),$(call bench_library,$(name))))
$(call hycuda_object,$(NUMBER_BENCH),bench/numbers/main.cu): HYCUDA_NVCCFLAGS += -I. -std=c++20
$(call hycuda_object,$(NUMBER_BENCH),bench/numbers/cpu_peers.c): \
    override CFLAGS += -I. -D_GNU_SOURCE -O3 -ffast-math $(PEER_ARCH) -mprefer-vector-width=512

.PHONY: bench-numbers
bench-build: $(NUMBER_BENCH)
bench-numbers: $(NUMBER_BENCH)
	$(NUMBER_BENCH) $(BENCH)
endif
