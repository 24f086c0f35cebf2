# Outside this tree, set HYCUDA_PREFIX to where hycuda is installed.
HYCUDA_PREFIX ?= ../../build
include $(HYCUDA_PREFIX)/share/hycuda/hycuda.mk

LDLIBS += $(if $(filter 1,$(CUDA)),-lcublas $(HYCUDA_CUDA_RPATH))

all: build/matmul
$(call hycuda_library,build/libmatmul.a,matmul.hycuda)
$(call hycuda_program,build/matmul,matmul_main.c,build/libmatmul.a)

clean:
	rm -rf build
