# `make bench-python` runs the Python benchmark; BENCH holds its arguments. $(BUILD)/bench/python
# gathers all that it needs, so `python3 build/bench/python/main.py` runs it too.
PYTHON ?= python3
PYTHON_BENCH := $(BUILD)/bench/python
PYTHON_BENCH_STUBS := $(foreach name,vectors stream loop until,$(call bench_library,$(name)_stubs))
PYTHON_BENCH_OWN := $(basename $(notdir $(wildcard bench/python/*.hycuda)))
$(foreach name,$(PYTHON_BENCH_OWN),\
    $(call hycuda_library,$(call bench_library,$(name)),bench/python/$(name).hycuda))
PYTHON_BENCH_LIBRARIES := $(PYTHON_BENCH_STUBS) \
    $(foreach name,$(PYTHON_BENCH_OWN),$(call bench_library,$(name))) \
    $(foreach name,vectors stream loop until,$(call bench_library,$(name)_for)) \
    $(foreach name,heat_stubs kmeans_stubs edges_stubs matmul_stubs cg_replay,$(call bench_library,$(name))) \
    $(foreach name,heat kmeans edges matmul coincident cg,$(call example_library,$(name)))

$(foreach library,$(PYTHON_BENCH_LIBRARIES),$(call hycuda_python,$(library)))
PYTHON_BENCH_ROUTINES := $(call bench_object,$(call hycuda_usable,bench/cpu_routines.c bench/kernels.cu))
$(PYTHON_BENCH_STUBS:.a=_python.so): $(PYTHON_BENCH_ROUTINES)
$(PYTHON_BENCH_STUBS:.a=_python.so): LDLIBS += $(PYTHON_BENCH_ROUTINES)
$(patsubst %.a,%_python.so,$(call example_library,matmul) $(call bench_library,matmul_stubs) \
    $(call bench_library,cg_replay)): LDLIBS += $(CUBLAS_LDLIBS)

$(call hycuda_program,$(PYTHON_BENCH)/libc_call.so,bench/python/c_call.c,\
    $(call bench_library,stream_for))
$(PYTHON_BENCH)/libc_call.so: private HYCUDA_LDFLAGS += -shared -Wl,-Bsymbolic

.PHONY: bench-python bench-python-programs bench-python-modules
bench-python-modules: $(wildcard bench/python/*.py) \
    $(foreach library,$(PYTHON_BENCH_LIBRARIES),$(call hycuda_stem,$(library)).py)
	@mkdir -p $(PYTHON_BENCH) && cp $^ $(PYTHON_BENCH)

bench-build: bench-python-programs
bench-python-programs: $(PYTHON_BENCH_LIBRARIES:.a=_python.so) $(PYTHON_BENCH)/libc_call.so bench-python-modules
	@cp $(PYTHON_BENCH_LIBRARIES:.a=_python.so) $(PYTHON_BENCH)

bench-python: bench-python-programs
	$(PYTHON) $(PYTHON_BENCH)/main.py --tsv $(PYTHON_BENCH)/results.tsv $(BENCH)
