# `make bench-programs` times well-known programs as plain specs, beside hand-written CUDA and OpenMP.
# `make bench-programs-python` also calls the specs from Python. BENCH holds the arguments.
#
# A program's folder has its spec, unless an example's serves; cuda.cuh; and program.hpp, with its
# data and its OpenMP loop. cuda.cu and programs.cpp include them all, which compiles faster.
ifeq ($(CUDA),1)
PYTHON ?= python3
SUITE := $(BUILD)/bench/programs
SUITE_SPECS := $(wildcard bench/programs/*/*.hycuda)
suite_library = $(call bench_library,$(basename $(notdir $1)))
suite_object = $(call hycuda_object,$(SUITE)/libsuite.so,$(addprefix bench/programs/,$1))
SUITE_LIBRARIES := $(foreach spec,$(SUITE_SPECS),$(call suite_library,$(spec))) \
                   $(call example_library,bfs) $(call example_library,kmeans)

$(foreach spec,$(SUITE_SPECS),$(call hycuda_library,$(call suite_library,$(spec)),$(spec)))
$(call hycuda_program,$(SUITE)/libsuite.so,\
    $(addprefix bench/programs/,suite.cpp race.cpp programs.cpp cuda.cu),$(SUITE_LIBRARIES))
$(call suite_object,suite.cpp race.cpp programs.cpp): HYCUDA_CFLAGS += -I. -std=c++23 $(WARNINGS)
# -ffast-math gives the OpenMP loops glibc's vector maths, and lets them reorder sums.
$(call suite_object,programs.cpp): \
    override CXXFLAGS += -O3 -ffast-math $(PEER_ARCH) -mprefer-vector-width=512
$(call suite_object,cuda.cu): HYCUDA_NVCCFLAGS += -std=c++20
$(SUITE)/libsuite.so: private HYCUDA_LDFLAGS += -shared -Wl,-Bsymbolic,-soname=libsuite.so
$(SUITE)/libsuite.so: private LDLIBS += -lcusparse $(CUBLAS_LDLIBS)

$(SUITE)/suite: $(call objects,bench/programs/main.c) $(SUITE)/libsuite.so
	$(LINK) $^ -Wl,-rpath,'$$ORIGIN' -o $@

# bench/python has the rules for k-means' module.
$(foreach library,$(filter-out %/libkmeans.a,$(SUITE_LIBRARIES)),$(call hycuda_python,$(library)))

.PHONY: bench-programs bench-programs-python bench-programs-modules
bench-programs-modules: bench/programs/main.py $(SUITE_LIBRARIES:.a=_python.so) | $(SUITE)/suite
	@cp $^ $(foreach library,$(SUITE_LIBRARIES),$(call hycuda_stem,$(library)).py) $(SUITE)

bench-build: bench-programs-modules
bench-programs: $(SUITE)/suite
	$< --tsv $(SUITE)/results.tsv $(BENCH)

bench-programs-python: bench-programs-modules
	$(PYTHON) $(SUITE)/main.py --tsv $(SUITE)/results.tsv $(BENCH)
endif
