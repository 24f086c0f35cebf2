# `make` builds hycuda and its libraries into build/, laid out like an installation.
# Each folder's module.mk has its own rules.
BUILD ?= build
CFLAGS ?= -O2 -g
NVCCFLAGS ?= -O2

include runtime/toolchain.mk

ifneq ($(shell echo __GNUC__ __clang_major__ | $(CC) -E -P - | awk 'NF { print ($$1 >= 16 || $$2 + 0 >= 22) }'),1)
$(error hycuda needs GCC 16 or clang 22, and $(CC) is older: set CC)
endif

# With no GPU to ask, the tests, examples and benchmarks are built for Hopper; only the runtime gets
# HYCUDA_ANY_GPU.
ifeq ($(origin GPU_ARCH)$(HYCUDA_THIS_GPU),file)
GPU_ARCH := -arch=sm_90
endif

# Without CUDA the tests and examples have no reason to go to another machine, and one version of
# each loop compiles in a third of the time. Tracking variables for a debugger would add a third.
ifeq ($(CUDA),0)
$(BUILD)/tests/% $(BUILD)/examples/%: private CPU_ARCH := -march=native
endif
$(BUILD)/tests/% $(BUILD)/examples/% $(BUILD)/bench/%: private HYCUDA_GCC_LOOP_FLAGS += -fno-var-tracking

# WERROR=1 is CI's type check. SANITIZE=1 adds ASan and UBSan; give it a BUILD of its own.
WARNINGS := -Wall -Wextra -Wpedantic $(if $(WERROR),-Werror)
SANITIZERS := $(hycuda_sanitizers)
PROJECT_CPPFLAGS := -D_GNU_SOURCE -I. -Iruntime -Iruntime/include -I$(BUILD)/obj $(HYCUDA_CPPFLAGS)
PROJECT_CFLAGS := -std=c23 -fPIC -fopenmp $(WARNINGS) $(SANITIZERS)
COMPILE.c = $(CC) $(PROJECT_CPPFLAGS) $(CPPFLAGS) $(PROJECT_CFLAGS) $(CFLAGS) -MMD -MP -c
COMPILE.cu = $(NVCC) $(PROJECT_CPPFLAGS) $(CPPFLAGS) -std=c++20 $(GPU_ARCH) -Xcompiler -fPIC,-Wall,-Wextra \
             $(if $(WERROR),-Werror all-warnings) $(NVCCFLAGS) -MMD -MP -c
LINK = $(CC) $(SANITIZERS) $(LDFLAGS)

objects = $(patsubst %,$(BUILD)/obj/%.o,$(basename $(1)))

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SUFFIXES:
.PHONY: all clean
MAKEFLAGS += --no-builtin-rules

# Objects follow the flags that made them.
FLAGS := $(BUILD)/obj/flags
FLAGS_TEXT := $(COMPILE.c) $(COMPILE.cu) $(HYCUDA_CUDA_VERSION) $(HYCUDA_ANY_GPU) $(CPU_ARCH)
ifneq ($(strip $(file <$(FLAGS))),$(strip $(FLAGS_TEXT)))
.PHONY: $(FLAGS)
endif
$(FLAGS): export TEXT := $(FLAGS_TEXT)
$(FLAGS):
	@mkdir -p $(@D) && printf '%s\n' "$$TEXT" >$@

$(BUILD)/obj/%.o: %.c $(FLAGS)
	@mkdir -p $(@D)
	$(COMPILE.c) $< -o $@

$(BUILD)/obj/%.o: %.cu $(FLAGS)
	@mkdir -p $(@D)
	$(COMPILE.cu) $< -o $@

clean:
	rm -rf $(BUILD)

include $(wildcard $(addsuffix /module.mk,runtime parser generator packaging examples tests bench))
include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
