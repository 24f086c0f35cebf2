streams_library = $(BUILD)/tests/streams.gen/lib$1.a
STREAMS_SPECS := $(basename $(notdir $(wildcard tests/streams/*.hycuda)))
STREAMS_LIBRARIES := $(foreach name,$(STREAMS_SPECS),$(call streams_library,$(name)))

$(foreach name,$(STREAMS_SPECS),\
    $(call hycuda_library,$(call streams_library,$(name)),tests/streams/$(name).hycuda))
$(call hycuda_python,$(call streams_library,tally))
$(call hycuda_objects,$(call objects,$(wildcard tests/streams/*.c)),$(STREAMS_LIBRARIES))

$(BUILD)/tests/streams: $(STREAMS_LIBRARIES) \
                        $(call objects,tests/cases/caller_memory.c tests/cases/heap.c)
$(BUILD)/tests/streams: | $(BUILD)/tests/streams.gen/libtally_python.so
$(BUILD)/tests/streams: private SUITE_LDLIBS = $(WRAP_HEAP)
