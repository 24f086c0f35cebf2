# Outside this tree, set HYCUDA_PREFIX to where hycuda is installed.
HYCUDA_PREFIX ?= ../../build
include $(HYCUDA_PREFIX)/share/hycuda/hycuda.mk

all: build/cg
$(call hycuda_library,build/libcg.a,cg.hycuda)
$(call hycuda_program,build/cg,cg_main.c ../common/matrix.c ../common/reader.c,build/libcg.a)

clean:
	rm -rf build
