# Outside this tree, set HYCUDA_PREFIX to where hycuda is installed.
HYCUDA_PREFIX ?= ../../build
include $(HYCUDA_PREFIX)/share/hycuda/hycuda.mk

all: build/multigrid
$(call hycuda_library,build/libmultigrid.a,multigrid.hycuda)
$(call hycuda_program,build/multigrid,multigrid_main.c,build/libmultigrid.a)

clean:
	rm -rf build
