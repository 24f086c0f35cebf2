# `make bench-sorts` times filters, scans, sorts and args beside CUB and OpenMP.
ifeq ($(CUDA),1)
SORT_BENCH := $(BUILD)/bench/sorts
SORT_BENCH_SPECS := $(basename $(notdir $(wildcard bench/sorts/*.hycuda)))

$(foreach name,$(SORT_BENCH_SPECS),\
    $(call hycuda_library,$(call bench_library,$(name)),bench/sorts/$(name).hycuda))
$(call hycuda_program,$(SORT_BENCH),$(addprefix bench/sorts/,main.cpp cpu_peers.cpp gpu_peers.cu),\
    $(foreach name,$(SORT_BENCH_SPECS),$(call bench_library,$(name))))
$(call hycuda_object,$(SORT_BENCH),bench/sorts/main.cpp bench/sorts/cpu_peers.cpp): \
    HYCUDA_CFLAGS += -I. -std=c++23
$(call hycuda_object,$(SORT_BENCH),bench/sorts/cpu_peers.cpp): override CXXFLAGS += -O3 $(PEER_ARCH)
$(call hycuda_object,$(SORT_BENCH),bench/sorts/gpu_peers.cu): HYCUDA_NVCCFLAGS += -I. -std=c++20

.PHONY: bench-sorts
bench-build: $(SORT_BENCH)
bench-sorts: $(SORT_BENCH)
	$(SORT_BENCH)
endif
