# With CUDA the benchmark takes minutes to compile, so its tests then wait for `make bench-build`.
$(BUILD)/tests/examples: | examples $(if $(filter 0,$(CUDA)),$(BUILD)/bench/bench)
$(call objects,tests/examples/test_examples.c): private CPPFLAGS += -DSANITIZERS='"$(SANITIZERS)"'

# Each example once more, with the saboteur between it and P_process. Two never call that.
SABOTAGED := $(patsubst %,$(BUILD)/tests/sabotaged_%,$(filter-out radio video,$(EXAMPLES)))
$(BUILD)/tests/examples: | $(SABOTAGED)
$(SABOTAGED): $(BUILD)/tests/sabotaged_%: $(BUILD)/examples/% \
                  $(call objects,tests/examples/saboteur/saboteur.c tests/cases/heap.c)
	@mkdir -p $(@D)
	$(LINK) $(call hycuda_object,$<,$(call example_sources,$*)) $(filter %.o,$^) -o $@ \
	    $(call example_library,$*) -Wl,--wrap=hyc_process $(WRAP_HEAP) $(CUBLAS_LDLIBS) \
	    -L$(BUILD)/lib $(HYCUDA_LDLIBS)
