# The compilers and flags for code that uses hycuda. Every variable with ?= is yours to set, and so
# are CUDA and SANITIZE.
ifndef HYCUDA_TOOLCHAIN
HYCUDA_TOOLCHAIN := 1

hycuda_comma := ,
hycuda_commas = $(subst $() ,$(hycuda_comma),$(strip $1))

# Environments often have the toolkit's folder in CUDA.
ifneq ($(filter-out 0 1,$(CUDA)),)
ifeq ($(wildcard $(CUDA)/bin/nvcc),)
$(error CUDA is "$(CUDA)", but must be 1, 0 for the CPU only, or a folder that holds bin/nvcc)
endif
NVCC ?= $(abspath $(CUDA))/bin/nvcc
export NVCC := $(NVCC)
override CUDA := 1
endif
NVCC ?= $(firstword $(shell command -v nvcc) \
                    $(wildcard $(CUDA_HOME:=/bin/nvcc) /usr/local/cuda/bin/nvcc))
NVCC := $(NVCC)

ifneq ($(strip $(CUDA)),0)
HYCUDA_CUDA_VERSION := $(if $(NVCC),$(shell $(NVCC) --version 2>/dev/null | \
                                            sed -n 's/.*release \([0-9]*\.[0-9]*\).*/\1/p'))
ifeq ($(HYCUDA_CUDA_VERSION),)
hycuda_obstacle := no nvcc is found
else ifneq ($(filter $(addsuffix .%,7 8 9 10 11),$(HYCUDA_CUDA_VERSION)),)
hycuda_obstacle := $(NVCC) is of CUDA $(HYCUDA_CUDA_VERSION), older than 12.0
endif

ifndef hycuda_obstacle
override CUDA := 1
else ifneq ($(CUDA),)
$(error CUDA=1 needs nvcc, but $(hycuda_obstacle): install the CUDA Toolkit, set \
    NVCC=/path/to/nvcc, or build with CUDA=0)
else
$(info hycuda: $(hycuda_obstacle), so this build is for the CPU only (CUDA=0))
override CUDA := 0
endif
endif

# Empty, because loops choose their instruction set when they run: see hycuda/loops/dispatch.h.
CPU_ARCH ?=

HYCUDA_CPPFLAGS :=
HYCUDA_LDLIBS := -lhycuda $(HYCUDA_OPENMP_LDLIBS) -fopenmp -lpthread -ldl -lm

# What clang compiles needs LLVM's OpenMP library, which gcc does not link by itself, and which
# serves gcc's code too. These flags link it, if that is what CC would do.
hycuda_dry_run := -\#\#\#
hycuda_openmp_of_cc = $(call hycuda_openmp_in,\
    $(subst ",,$(shell $(CC) $(LDFLAGS) -fopenmp '$(hycuda_dry_run)' -x c /dev/null 2>&1)))
hycuda_openmp_in = $(if $(filter -lomp,$1),$(foreach folder,$(abspath $(dir $(firstword $(wildcard \
    $(patsubst -L%,%/libomp.so,$(filter -L%,$1)))))),-L$(folder) -Wl$(hycuda_comma)-rpath=$(folder)) -lomp)

# gcc leaves float-cast-overflow out of `undefined`, and the devices disagree on its result.
HYCUDA_SANITIZE_FLAGS := -fsanitize=address -fsanitize=undefined -fsanitize=float-cast-overflow \
                         -fno-sanitize-recover=all -fno-omit-frame-pointer
hycuda_sanitizers := $(if $(filter-out 0,$(SANITIZE)),$(HYCUDA_SANITIZE_FLAGS))

# The cards that get native code, of those that the toolkit knows.
HYCUDA_CARDS := 70 75 80 86 89 90 100 120
hycuda_before_hopper := 7% 8%

ifeq ($(CUDA),1)
# nvcc knows where its headers and libraries are, whatever the layout. /usr/include is searched
# anyway, and naming it would break the #include_next of the C++ library.
hycuda_profile := $(subst ",,$(shell $(NVCC) --dryrun -E -x cu /dev/null 2>&1 | \
                             sed -n 's/^.. _HERE_=/-B/p; s/^.. \(INCLUDES\|LIBRARIES\)=//p'))
hycuda_named = $(abspath $(patsubst $1%,%,$(filter $1%,$(hycuda_profile))))
HYCUDA_CUDA_ROOT := $(abspath $(addsuffix /..,$(call hycuda_named,-B)))
CUDA_HOME ?= $(HYCUDA_CUDA_ROOT)
HYCUDA_CUDA_INCLUDES := $(filter-out /usr/include,$(call hycuda_named,-I))
# Some packages put in lib what nvcc expects in lib64.
HYCUDA_CUDA_LIBRARIES := $(foreach folder,$(filter-out %/stubs,$(call hycuda_named,-L)),\
                             $(firstword $(wildcard $(folder) $(folder:%/lib64=%/lib))))

HYCUDA_CPPFLAGS += -DHYC_WITH_CUDA $(addprefix -isystem ,$(HYCUDA_CUDA_INCLUDES))
HYCUDA_LDLIBS := -lhycuda_cuda $(HYCUDA_LDLIBS) \
                 $(addprefix -L,$(HYCUDA_CUDA_LIBRARIES)) -lcudart_static -lstdc++ -ldl -lrt
# For programs that link the toolkit's shared libraries, such as cuBLAS.
HYCUDA_CUDA_RPATH := $(addprefix -Xlinker -rpath=,$(HYCUDA_CUDA_LIBRARIES))

# A driver loads native code from a newer toolkit, but not its PTX, which serves only cards that are
# not in the list. The cards before Hopper share one pass of nvcc's front end, and the rest another.
hycuda_known := $(patsubst sm_%,%,$(shell $(NVCC) --list-gpu-code))
hycuda_cards := $(filter $(hycuda_known),$(HYCUDA_CARDS))
hycuda_gencode = -gencode arch=compute_$1,code=[$(call hycuda_commas,$2)]
HYCUDA_ANY_GPU := -Wno-deprecated-gpu-targets \
    $(call hycuda_gencode,$(firstword $(hycuda_cards)),\
        $(addprefix sm_,$(filter $(hycuda_before_hopper),$(hycuda_cards)))) \
    $(call hycuda_gencode,90,\
        $(addprefix sm_,$(filter-out $(hycuda_before_hopper),$(hycuda_cards))) compute_90)

# This machine's cards, less any that is too old for hycuda or unknown to the toolkit.
hycuda_find_cards = $(filter-out 3% 5% 6%,$(sort $(subst 0$(hycuda_comma), ,$(shell \
    $(NVCC) -arch=native --dryrun -E -x cu /dev/null 2>&1 | \
    sed -n '/Cannot find valid GPU/q; s/.*__CUDA_ARCH_LIST__=\([0-9,]*\).*/\1,/p'))))
hycuda_gencode_each = $(if $1,-Wno-deprecated-gpu-targets \
    $(foreach card,$1,$(call hycuda_gencode,$(card),sm_$(card) compute_$(card))))
ifeq ($(origin GPU_ARCH),undefined)
HYCUDA_THIS_GPU := $(call hycuda_gencode_each,$(hycuda_find_cards))
endif
GPU_ARCH ?= $(or $(HYCUDA_THIS_GPU),$(HYCUDA_ANY_GPU))
endif

endif
