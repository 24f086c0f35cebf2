# `make bench-streams` times the video and radio examples beside hand-written CUDA with streams, and
# what an enqueued call costs the host.
ifeq ($(CUDA),1)
STREAM_BENCH := $(BUILD)/bench/streams

$(call hycuda_library,$(call bench_library,nudge),bench/streams/nudge.hycuda)
$(call hycuda_program,$(STREAM_BENCH),bench/streams/main.cu,\
    $(call bench_library,nudge) $(call example_library,video) $(call example_library,radio))
$(call hycuda_object,$(STREAM_BENCH),bench/streams/main.cu): HYCUDA_NVCCFLAGS += -I. -std=c++20 \
    -Xcompiler -Wno-missing-field-initializers,-fopenmp
$(STREAM_BENCH): LDLIBS += $(CUFFT_LDLIBS)

.PHONY: bench-streams
bench-build: $(STREAM_BENCH)
bench-streams: $(STREAM_BENCH)
	$<
endif
