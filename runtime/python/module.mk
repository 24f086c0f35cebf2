# The package hycuda. What all modules share is also in libhycuda.a, with its importer first.
PYTHON_SUPPORT_FOLDER := runtime/python/hycuda/support
PYTHON_SUPPORT := $(PYTHON_SUPPORT_FOLDER)/embedded.py \
                  $(filter-out %/embedded.py,$(sort $(wildcard $(PYTHON_SUPPORT_FOLDER)/*.py)))
PYTHON_PACKAGE := $(patsubst runtime/%,$(BUILD)/share/hycuda/%,\
                    $(wildcard runtime/python/hycuda/*.py runtime/python/hycuda/py.typed) $(PYTHON_SUPPORT))
RUNTIME += $(PYTHON_PACKAGE)
all: $(PYTHON_PACKAGE)

$(PYTHON_PACKAGE): $(BUILD)/share/hycuda/%: runtime/%
	@install -D -m 644 $< $@

$(LIBHYCUDA): $(BUILD)/obj/python_sources.o

$(BUILD)/obj/python_sources.c: runtime/embed-files $(PYTHON_SUPPORT) $(PYTHON_SUPPORT_FOLDER)
	@mkdir -p $(@D)
	$< python/sources.h 'hyc_python_file hyc_python_files' $(PYTHON_SUPPORT_FOLDER) $(PYTHON_SUPPORT) >$@

$(BUILD)/obj/python_sources.o: $(BUILD)/obj/python_sources.c $(FLAGS)
	$(COMPILE.c) --embed-dir=. $< -o $@
