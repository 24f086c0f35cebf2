# Outside this tree, set HYCUDA_PREFIX to where hycuda is installed.
HYCUDA_PREFIX ?= ../../build
include $(HYCUDA_PREFIX)/share/hycuda/hycuda.mk

all: build/query
$(call hycuda_library,build/libquery.a,query.hycuda)
$(call hycuda_program,build/query,query_main.c,build/libquery.a)

clean:
	rm -rf build
