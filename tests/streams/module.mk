STREAMS_LIBRARY := $(BUILD)/tests/streams.gen/libmill.a
$(call hycuda_library,$(STREAMS_LIBRARY),tests/streams/mill.hycuda)
$(call hycuda_objects,$(call objects,$(wildcard tests/streams/*.c)),$(STREAMS_LIBRARY))
$(BUILD)/tests/streams: $(STREAMS_LIBRARY) $(call objects,tests/cases/caller_memory.c tests/cases/heap.c)
$(BUILD)/tests/streams: private SUITE_LDLIBS = $(WRAP_HEAP)
