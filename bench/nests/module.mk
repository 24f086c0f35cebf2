# `make bench-nests` times reductions along an index beside cuBLAS, cuSPARSE and plain kernels.
ifeq ($(CUDA),1)
NEST_BENCH := $(BUILD)/bench/nests
NEST_BENCH_SPECS := $(basename $(notdir $(wildcard bench/nests/*.hycuda)))

$(foreach name,$(NEST_BENCH_SPECS),\
    $(call hycuda_library,$(call bench_library,$(name)),bench/nests/$(name).hycuda))
$(call hycuda_program,$(NEST_BENCH),bench/nests/main.cu,\
    $(foreach name,$(NEST_BENCH_SPECS),$(call bench_library,$(name))))
$(call hycuda_object,$(NEST_BENCH),bench/nests/main.cu): HYCUDA_NVCCFLAGS += -I. -std=c++20
$(NEST_BENCH): LDLIBS += -lcusparse $(CUBLAS_LDLIBS)

.PHONY: bench-nests
bench-build: $(NEST_BENCH)
bench-nests: $(NEST_BENCH)
	$(NEST_BENCH)
endif
