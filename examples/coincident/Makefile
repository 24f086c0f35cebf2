# Outside this tree, set HYCUDA_PREFIX to where hycuda is installed.
HYCUDA_PREFIX ?= ../../build
include $(HYCUDA_PREFIX)/share/hycuda/hycuda.mk

all: build/coincident
$(call hycuda_library,build/libcoincident.a,coincident.hycuda)
$(call hycuda_program,build/coincident,coincident_main.c ../common/reader.c,build/libcoincident.a)

clean:
	rm -rf build
