# Outside this tree, set HYCUDA_PREFIX to where hycuda is installed.
HYCUDA_PREFIX ?= ../../build
include $(HYCUDA_PREFIX)/share/hycuda/hycuda.mk

all: build/option
$(call hycuda_library,build/liboption.a,option.hycuda)
$(call hycuda_program,build/option,option_main.c,build/liboption.a)

clean:
	rm -rf build
