# Outside this tree, set HYCUDA_PREFIX to where hycuda is installed.
HYCUDA_PREFIX ?= ../../build
include $(HYCUDA_PREFIX)/share/hycuda/hycuda.mk

LDLIBS += $(if $(filter 1,$(CUDA)),-lcufft $(HYCUDA_CUDA_RPATH))

all: build/radio
$(call hycuda_library,build/libradio.a,radio.hycuda)
$(call hycuda_program,build/radio,radio_main.c,build/libradio.a)

clean:
	rm -rf build
