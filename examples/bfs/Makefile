# Outside this tree, set HYCUDA_PREFIX to where hycuda is installed.
HYCUDA_PREFIX ?= ../../build
include $(HYCUDA_PREFIX)/share/hycuda/hycuda.mk

all: build/bfs
$(call hycuda_library,build/libbfs.a,bfs.hycuda)
$(call hycuda_program,build/bfs,bfs_main.c ../common/matrix.c ../common/reader.c,build/libbfs.a)

clean:
	rm -rf build
