# `make bench-stencils` times plain stencils beside a copy, textbook CUDA, an OpenMP loop and, where
# they are installed, jax.jit and torch.compile.
ifeq ($(CUDA),1)
PYTHON ?= python3
STENCIL_BENCH := $(BUILD)/bench/stencils
STENCIL_BENCH_SPECS := $(basename $(notdir $(wildcard bench/stencils/*.hycuda)))
stencil_bench_object = $(call hycuda_object,$(STENCIL_BENCH),bench/stencils/$1)

$(foreach name,$(STENCIL_BENCH_SPECS),\
    $(call hycuda_library,$(call bench_library,$(name)),bench/stencils/$(name).hycuda))
$(call hycuda_program,$(STENCIL_BENCH),bench/stencils/main.cu bench/stencils/cpu_peer.c,\
    $(foreach name,$(STENCIL_BENCH_SPECS),$(call bench_library,$(name))))
$(call stencil_bench_object,main.cu): HYCUDA_NVCCFLAGS += -I. -std=c++20 \
    -Xcompiler -Wno-missing-field-initializers
$(call stencil_bench_object,cpu_peer.c): HYCUDA_CFLAGS += -I.
$(call stencil_bench_object,cpu_peer.c): override CFLAGS += $(HYCUDA_LOOP_FLAGS) $(PEER_ARCH)

.PHONY: bench-stencils
bench-build: $(STENCIL_BENCH)
bench-stencils: $(STENCIL_BENCH)
	$(STENCIL_BENCH)
	$(PYTHON) bench/stencils/peers.py
endif
