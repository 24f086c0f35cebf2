SAMPLER := $(BUILD)/tests/python.gen/libsampler.a
$(call hycuda_library,$(SAMPLER),tests/python/sampler/sampler.hycuda)
$(call hycuda_python,$(SAMPLER))
TICKER := $(BUILD)/tests/python.gen/libticker.a
$(call hycuda_library,$(TICKER),tests/python/ticker/ticker.hycuda)
$(call hycuda_python,$(TICKER))
$(BUILD)/tests/python: | $(SAMPLER:.a=_python.so) $(TICKER:.a=_python.so)

# The project's Python, generated modules included. It needs mypy, ruff and NumPy.
.PHONY: lint-python
lint-python: hycuda-generate bench-python-modules
	ruff check --no-cache $(wildcard bench/*.py bench/*/*.py tests/python/*.py) runtime/python \
	    packaging/wheel/* $(dir $(SAMPLER))sampler.py
	MYPYPATH=runtime/python:$(dir $(SAMPLER)) mypy --strict --cache-dir $(BUILD)/mypy \
	    runtime/python/hycuda packaging/wheel/hook.py tests/python/*.py $(PYTHON_BENCH)/*.py
	mypy --strict --cache-dir $(BUILD)/mypy bench/stencils/peers.py bench/programs/*.py
