# `make bench` builds and runs the benchmark; BENCH holds its arguments (try BENCH=--help).
# CCCL is a folder that holds cuda/experimental/stf.cuh. With it CUDASTF joins the peers, and the
# program needs a CUDA driver to start.
BENCH_PROGRAM := $(BUILD)/bench/bench
BENCH_SOURCES := $(filter-out bench/cudastf.cu,$(wildcard bench/*.c bench/*.cu)) examples/common/matrix.c \
                 examples/common/reader.c
BENCH_SPECS := $(basename $(notdir $(wildcard bench/specs/*.hycuda)))
bench_library = $(BUILD)/bench/generated/lib$1.a
bench_object = $(call hycuda_object,$(BENCH_PROGRAM),$1)

ifneq ($(and $(CCCL),$(filter 1,$(CUDA))),)
BENCH_SOURCES += bench/cudastf.cu
$(call bench_object,bench/main.c bench/groups.c): HYCUDA_CFLAGS += -DWITH_CUDASTF
$(call bench_object,bench/cudastf.cu): HYCUDA_NVCCFLAGS := -I. -I$(CCCL) -DNDEBUG \
    --expt-relaxed-constexpr --extended-lambda
$(BENCH_PROGRAM): LDLIBS += $(HYCUDA_CUDA_LIBRARIES:%=-L%/stubs) -lcuda
endif

$(call bench_object,$(filter %.c,$(BENCH_SOURCES))): HYCUDA_CFLAGS += -I. -D_GNU_SOURCE
$(call bench_object,$(filter-out %/cudastf.cu,$(filter %.cu,$(BENCH_SOURCES)))): HYCUDA_NVCCFLAGS += -I. --extended-lambda
# The CPU's peers get the flags that the bodies get. They cannot choose an instruction set when they
# run, as bodies do, so set PEER_ARCH if the benchmark goes to another machine.
PEER_ARCH ?= $(or $(CPU_ARCH),-march=native)
$(call bench_object,bench/cpu_peers.c bench/cpu_routines.c): \
    override CFLAGS += $(HYCUDA_LOOP_FLAGS) $(PEER_ARCH)
$(BENCH_PROGRAM): LDLIBS += $(CUBLAS_LDLIBS)

# Most routines are in cpu_routines.c and kernels.cu, not in stub files: hence --quiet.
$(foreach name,$(BENCH_SPECS),\
    $(call hycuda_library,$(call bench_library,$(name)),bench/specs/$(name).hycuda,,--quiet))
$(call hycuda_program,$(BENCH_PROGRAM),$(BENCH_SOURCES),\
    $(foreach name,$(BENCH_SPECS),$(call bench_library,$(name)))\
    $(foreach name,cg edges heat kmeans matmul coincident,$(call example_library,$(name))))

.PHONY: bench bench-build
bench-build: all $(BENCH_PROGRAM)

bench: bench-build
	$(BENCH_PROGRAM) --tsv $(BUILD)/bench/results.tsv $(BENCH)

include $(wildcard bench/*/module.mk)
