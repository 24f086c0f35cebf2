# The spec `invented` has NESTS_COUNT random nests, drawn from NESTS_SEED.
NESTS_SEED ?= 1
NESTS_COUNT ?= 12

NESTS := $(BUILD)/tests/nests.gen
NESTS_SPECS := large matrices products ragged ranges rows shapes windows
NESTS_LIBRARIES := $(patsubst %,$(NESTS)/lib%.a,$(NESTS_SPECS) invented)
$(foreach name,$(NESTS_SPECS),$(call hycuda_library,$(NESTS)/lib$(name).a,tests/nests/$(name).hycuda))
# On any processor, these take the way that is for fast gathers.
$(NESTS)/libragged.a: HYCUDA_CFLAGS += -DHYC_DISPATCH=0 -DHYC_PLAIN_GATHERS=1
$(call hycuda_library,$(NESTS)/libinvented.a,$(NESTS)/invented.hycuda)
$(call hycuda_objects,$(call objects,$(wildcard tests/nests/test_*.c)) $(NESTS)/reference.o,$(NESTS_LIBRARIES))
$(BUILD)/tests/nests: $(NESTS_LIBRARIES) $(NESTS)/reference.o $(call objects,tests/cases/caller_memory.c)

$(NESTS)/write: $(call objects,tests/nests/writer/main.c)
	@mkdir -p $(@D)
	$(LINK) $^ -o $@

ifneq ($(file <$(NESTS)/choice),$(NESTS_SEED) $(NESTS_COUNT))
.PHONY: $(NESTS)/choice
endif
$(NESTS)/choice: | $(NESTS)/write
	@echo $(NESTS_SEED) $(NESTS_COUNT) >$@

$(NESTS)/invented.hycuda: $(NESTS)/write $(NESTS)/choice
	$< spec $(NESTS_SEED) $(NESTS_COUNT) >$@

$(NESTS)/reference.c: $(NESTS)/write $(NESTS)/choice
	$< reference $(NESTS_SEED) $(NESTS_COUNT) >$@

$(NESTS)/reference.o: $(NESTS)/reference.c $(wildcard tests/nests/*.h) $(FLAGS)
	$(COMPILE.c) -O1 $< -o $@
