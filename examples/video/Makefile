# Outside this tree, set HYCUDA_PREFIX to where hycuda is installed.
HYCUDA_PREFIX ?= ../../build
include $(HYCUDA_PREFIX)/share/hycuda/hycuda.mk

all: build/video
$(call hycuda_library,build/libvideo.a,video.hycuda)
$(call hycuda_program,build/video,video_main.c film.c,build/libvideo.a)

clean:
	rm -rf build
