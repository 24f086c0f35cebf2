# Adds specs to a Makefile. Stubs lie beside their spec; all that is made lies beside the library.
#
#     include /usr/local/share/hycuda/hycuda.mk
#     all: build/app
#     $(call hycuda_library,build/libheat.a,heat.hycuda)
#     $(call hycuda_program,build/app,main.c,build/libheat.a)
#
# $(call hycuda_library,DIR/libX.a,SPEC[,STUBS[,OPTIONS]])
#     Generates SPEC into DIR and compiles it with its stubs. X is the class name in lower case.
#     The library also follows the specs that SPEC imports, and holds their stubs.
#     `make hycuda-stubs` writes the stubs that are missing. OPTIONS go to hycuda: give
#     --quiet if the routines are in files of other names.
# $(call hycuda_program,PROGRAM,SOURCES,LIBRARIES)
#     Compiles .c, .cpp and .cu files (the last only with CUDA) and links them.
# $(call hycuda_python,DIR/libX.a)
#     The target DIR/libX_python.so, and beside it the Python module X.py.
# $(call hycuda_objects,OBJECTS,LIBRARIES)
#     For objects that your own rules compile: they wait for the headers, and CPPFLAGS finds them.
#     Link them with the libraries and $(HYCUDA_LIBS).
# `make hycuda-compile-commands` writes compile_commands.json, for clangd.
#
# CC, CXX, CPPFLAGS, CFLAGS, CXXFLAGS, NVCCFLAGS, LDFLAGS and LDLIBS mean what they always do;
# toolchain.mk has CUDA, NVCC, CPU_ARCH and GPU_ARCH. SANITIZE=1 adds ASan and UBSan.
ifndef HYCUDA_RULES
HYCUDA_RULES := 1

hycuda_folder = $(patsubst %/,%,$(dir $1))
hycuda_share := $(call hycuda_folder,$(lastword $(MAKEFILE_LIST)))
ifeq ($(wildcard $(hycuda_share)/toolchain.mk),)
$(error make cannot handle a space in the path of hycuda.mk: include it through a symbolic link)
endif
HYCUDA_PREFIX ?= $(patsubst %/share/hycuda/../..,%,$(hycuda_share)/../..)
HYCUDA := $(HYCUDA_PREFIX)/bin/hycuda

ifeq ($(HYCUDA_TOOLCHAIN)$(wildcard $(HYCUDA_PREFIX)/lib/libhycuda_cuda.a),)
ifneq ($(filter-out 0,$(CUDA)),)
$(error CUDA=$(CUDA), but this hycuda was built without CUDA: rebuild it with nvcc at hand, or use \
    CUDA=0)
else ifeq ($(CUDA),)
$(info hycuda: this hycuda was built without CUDA, so this build is for the CPU only (CUDA=0))
override CUDA := 0
endif
endif
include $(wildcard $(hycuda_share)/built-with.mk) $(hycuda_share)/toolchain.mk

# CUDA's functions change their signatures between major versions, and grow in number within one.
ifneq ($(and $(filter 1,$(CUDA)),$(filter-out $(HYCUDA_CUDA_VERSION),$(HYCUDA_BUILT_WITH_CUDA))),)
ifneq ($(shell echo $(HYCUDA_BUILT_WITH_CUDA).$(HYCUDA_CUDA_VERSION) | \
               awk -F. '{ print ($$1 == $$3 && $$2 <= $$4) }'),1)
$(error this hycuda was built with CUDA $(HYCUDA_BUILT_WITH_CUDA), but $(NVCC) is of CUDA \
    $(HYCUDA_CUDA_VERSION): set NVCC=/path/to/nvcc, rebuild hycuda with this one, or use CUDA=0)
endif
endif

# The symbol brings in the sanitizers' default options.
HYCUDA_LIBS = -L$(HYCUDA_PREFIX)/lib $(HYCUDA_LDLIBS) \
              $(if $(hycuda_sanitizers),$(hycuda_sanitizers) -u hyc_sanitizer_defaults)

# For %for bodies; they come after CFLAGS. None of them changes a result, as -ffast-math would.
HYCUDA_LOOP_FLAGS ?= -O3 -fopenmp-simd -fno-math-errno -fno-trapping-math -fcx-fortran-rules $(CPU_ARCH)

# A body vectorises only if its own short loops are unrolled first, and if each pair of the rows
# that it writes in one buffer is tested for overlap. GCC's own limits are too low for both. The last
# parameter ends an AVX-512 loop with one masked vector, in place of a narrower loop and a scalar one.
# Jump threading turns a row of choices, as in a median or a dilation, into branches that stay.
HYCUDA_GCC_LOOP_FLAGS ?= -fno-thread-jumps --param=max-completely-peel-times=32 \
    --param=max-completely-peeled-insns=2000 --param=vect-max-version-for-alias-checks=512 \
    --param=vect-partial-vector-usage=1
hycuda_loop_flags = $(if $(findstring clang,$(shell $(CC) --version)),,$(HYCUDA_GCC_LOOP_FLAGS)) \
                    $(HYCUDA_LOOP_FLAGS)

# HYCUDA_CFLAGS, HYCUDA_NVCCFLAGS and HYCUDA_LDFLAGS reach only the commands of this file.
hycuda_cppflags = -I$(HYCUDA_PREFIX)/include $(HYCUDA_CPPFLAGS)
hycuda_host_flags = -O2 -fPIC -fopenmp $(addprefix -iquote ,$1) $(hycuda_cppflags) $(CPPFLAGS) \
                    $(HYCUDA_CFLAGS) $(if $(hycuda_sanitizers),-g $(hycuda_sanitizers))
# The check of vtables needs a C++ library that clang links only into C++ programs.
hycuda_nvcc_host_flags = -fPIC -O2 $(addprefix -iquote,$1) \
                         $(if $(hycuda_sanitizers),-g $(hycuda_sanitizers) -fno-sanitize=vptr)
hycuda_compile.c = $(CC) $(hycuda_host_flags) $(CFLAGS)
hycuda_compile.cpp = $(CXX) $(hycuda_host_flags) $(CXXFLAGS)
hycuda_compile.cc = $(hycuda_compile.cpp)
hycuda_compile.cu = $(NVCC) $(GPU_ARCH) $(addprefix -Xcompiler ,$(hycuda_nvcc_host_flags)) \
                    $(hycuda_cppflags) $(CPPFLAGS) $(HYCUDA_NVCCFLAGS) $(NVCCFLAGS)

# What is made on the way to a library or a program.
hycuda_work = $(patsubst ./%,%,$(dir $1).hycuda/$(notdir $1))
hycuda_usable = $(if $(filter 1,$(CUDA)),$1,$(filter-out %.cu,$1))
hycuda_object = $(foreach source,$2,$(call hycuda_work,$1)/$(subst /,-,$(source:./%=%)).o)
hycuda_name = $(patsubst lib%.a,%,$(notdir $1))
hycuda_stem = $(patsubst ./%,%,$(dir $1)$(call hycuda_name,$1))
hycuda_generated = $(addprefix $(call hycuda_stem,$1),.h .c _routines.h _kernels.cu)
hycuda_headers = $(foreach library,$1,$(filter %.h,$(call hycuda_generated,$(library))))
hycuda_folders = $(foreach library,$1,$(hycuda_folders_of_$(library:./%=%)))

.PHONY: hycuda-always

# Adds rules, and leaves the choice of the default goal to the Makefile's own.
hycuda_rules = $(eval hycuda_goal := $(.DEFAULT_GOAL))$(eval $1)$(eval .DEFAULT_GOAL := $(hycuda_goal))

# TARGET is remade when its hycuda_command is not the one in RECORD. With a +, `make -n` and
# `make -q` also see that nothing has changed.
hycuda_same = $(and $(findstring $1,$2),$(findstring $2,$1))
hycuda_record = $(if $(call hycuda_same,$(strip $(file <$@)),$(strip $(hycuda_command))),,\
    mkdir -p $(@D) && printf '%s\n' '$(subst ','\'',$(hycuda_command))' >$@)
define hycuda_follow_command # TARGET, RECORD
$1: $2
$2: hycuda-always
	+@$$(hycuda_record)
endef

define hycuda_object_rule # OBJECT, SOURCE, LIBRARIES, FLAGS
$(call hycuda_follow_command,$1,$1.command)
$1: hycuda_command = $$(call hycuda_compile$(suffix $2),$$(call hycuda_folders,$3)) $4 -c $2
$1: $2 | $(call hycuda_headers,$3) $(HYCUDA_HEADERS)
	$$(strip $$(hycuda_command)) -MMD -MP -MF $1.d -o $1
include $(wildcard $1.d)
hycuda_records += $1.command
endef

hycuda_compile = $(foreach source,$2,$(call hycuda_rules,\
    $(call hycuda_object_rule,$(call hycuda_object,$1,$(source)),$(source),$3,$4)))

# hycuda leaves a file alone that would not change, so a stamp stands for its run.
define hycuda_generate_rule # LIBRARY, SPEC, STUBS, STAMP, GENERATED, OPTIONS
$(call hycuda_follow_command,$4,$4.command)
$4 $4.stubs: hycuda_command = $(HYCUDA) $2 -o $(call hycuda_folder,$1) --stubs $3 \
                              --expect $(call hycuda_name,$1)$(if $6, $6)
$4: $2 $(hycuda_imported) $(HYCUDA) $(if $(filter-out $(wildcard $5),$5),hycuda-always)
	$$(hycuda_command) --no-stubs --depfile $4
	@touch $$@
include $(wildcard $4.d)
$5: $4
	+@
$(hycuda_imported):
.PHONY: hycuda-stubs $4.stubs
hycuda-stubs: $4.stubs
hycuda-generate: $4
$4.stubs: $(HYCUDA)
	@mkdir -p $(dir $4)
	$$(hycuda_command) --depfile $4
endef

define hycuda_archive_rule # LIBRARY, OBJECTS
$(call hycuda_follow_command,$1,$(call hycuda_work,$1)/command)
$1: hycuda_command = $$(AR) qcs $1 $2
$1: $2
	@rm -f $1
	$$(hycuda_command)
hycuda-targets: $1
endef

define hycuda_link_rule # PROGRAM, OBJECTS AND LIBRARIES
$(call hycuda_follow_command,$1,$(call hycuda_work,$1)/command)
$1: hycuda_command = $(if $(filter %.cpp.o %.cc.o,$2),$$(CXX) $$(CXXFLAGS),$$(CC) $$(CFLAGS)) \
                     $$(HYCUDA_LDFLAGS) $$(LDFLAGS) $2 $$(LDLIBS) $$(HYCUDA_LIBS) \
                     $(if $(filter %.cpp.o %.cc.o,$2),$$(hycuda_openmp_of_cc))
$1: $2 $(patsubst -l%,$(HYCUDA_PREFIX)/lib/lib%.a,$(filter -lhycuda%,$(HYCUDA_LDLIBS)))
	$$(strip $$(hycuda_command)) -o $1
hycuda-targets: $1
endef

# A dry run records each command, with the variables of the targets that it serves.
define hycuda_editor_rule
.PHONY: hycuda-generate hycuda-targets hycuda-compile-commands
hycuda-compile-commands: hycuda-generate
	@$$(MAKE) -f $$(firstword $$(MAKEFILE_LIST)) -n hycuda-targets >/dev/null
	@sh $$(hycuda_share)/compile-commands '$$(HYCUDA_CUDA_ROOT)' $$(hycuda_records) >compile_commands.json
endef
$(call hycuda_rules,$(hycuda_editor_rule))

define hycuda_objects_rule # OBJECTS, LIBRARIES
$1: private override CPPFLAGS += $$(addprefix -I,$$(call hycuda_folders,$2)) $$(hycuda_cppflags)
$1: $(call hycuda_headers,$2) | $(HYCUDA_HEADERS)
endef

# A library's imports are words STEM=PATH. Most specs do not have the keyword, and need no process.
hycuda_may_import = $(findstring mport,$1)$(findstring MPORT,$1)
hycuda_list_imports = $(if $(and $(wildcard $(HYCUDA)),$(wildcard $1),\
    $(call hycuda_may_import,$(file <$1))),$(shell $(HYCUDA) $1 --list-imports))
hycuda_import_stem = $(firstword $(subst =, ,$1))
hycuda_import_path = $(if $(findstring =,$1),$(lastword $(subst =, ,$1)),\
    $(error make cannot handle a space in the path of an imported spec: rename it))
hycuda_imported = $(foreach import,$(hycuda_imports_of_$1),$(call hycuda_import_path,$(import)))

# The stubs of an import lie with the library's own, or beside the imported spec.
hycuda_imported_stubs = $(foreach import,$(hycuda_imports_of_$1),$(foreach ending,_cpu.c _gpu.cu,\
    $(firstword $(wildcard $(addsuffix $(call hycuda_import_stem,$(import))$(ending),\
    $(patsubst ./%,%,$2/ $(dir $(call hycuda_import_path,$(import)))))))))

hycuda_sources = $(call hycuda_usable,$(call hycuda_stem,$1)_kernels.cu $(hycuda_imported_stubs) \
    $(wildcard $(addprefix $(patsubst ./%,%,$2/)$(call hycuda_name,$1),_cpu.c _gpu.cu)))

hycuda_special := % $$ \# : ; = , ' " ` ( ) & | < > * ? [ \ !
hycuda_check_path = $(if $(strip $(word 2,$1) $(foreach c,$(hycuda_special),$(findstring $c,$1))),\
    $(error make cannot handle the path "$1": rename it, or reach it through a symbolic link))

define hycuda_add_library # LIBRARY, SPEC, STUBS, OPTIONS
$(call hycuda_check_path,$1)$(call hycuda_check_path,$2)$(call hycuda_check_path,$3)
$(if $(filter lib%.a,$(notdir $1)),,\
    $(error hycuda_library: "$1" should be DIR/libX.a, where X is the class name in lower case))
$(eval hycuda_imports_of_$1 := $$(call hycuda_list_imports,$2))
$(foreach path,$(hycuda_imported),$(call hycuda_check_path,$(path)))
$(eval hycuda_folders_of_$1 := $(call hycuda_folder,$1) \
    $(filter-out $(call hycuda_folder,$1),$(sort $(call hycuda_folder,$2 $(hycuda_imported)) $3)))
$(call hycuda_rules,\
    $(call hycuda_generate_rule,$1,$2,$3,$(call hycuda_work,$1)/stamp,$(hycuda_generated),$4))
$(call hycuda_compile,$1,$(hycuda_stem).c,$1,$$(hycuda_loop_flags))
$(call hycuda_compile,$1,$(call hycuda_sources,$1,$3),$1)
$(call hycuda_rules,\
    $(call hycuda_archive_rule,$1,$(call hycuda_object,$1,$(hycuda_stem).c $(call hycuda_sources,$1,$3))))
endef

hycuda_library = $(strip $(call hycuda_add_library,$(patsubst ./%,%,$1),$(strip $2),$(or \
    $(strip $3),$(call hycuda_folder,$2)),$4))

hycuda_program = $(strip $(call hycuda_compile,$1,$(call hycuda_usable,$2),$3) $(call hycuda_rules,\
    $(call hycuda_link_rule,$1,$(call hycuda_object,$1,$(call hycuda_usable,$2)) $3)))

hycuda_objects = $(call hycuda_rules,$(hycuda_objects_rule))

# clang leaves the sanitizers' symbols to the program that loads a shared library.
define hycuda_python_rule # STAMP, GENERATED, SHARED LIBRARY
$1 $1.stubs: hycuda_command += --python
$1: $(if $(filter-out $(wildcard $2),$2),hycuda-always)
$2: $1
	+@
$3: private HYCUDA_LDFLAGS += -shared -Wl,-Bsymbolic $(if $(hycuda_sanitizers),,-Xlinker --no-undefined)
$3: | $2
endef

hycuda_shared = $(patsubst ./%,%,$(1:.a=_python.so))
hycuda_python = $(strip $(call hycuda_rules,$(call hycuda_python_rule,$(hycuda_work)/stamp,\
    $(hycuda_stem).py $(hycuda_stem)_python.c,$(hycuda_shared)))\
    $(call hycuda_program,$(hycuda_shared),$(hycuda_stem)_python.c,$1))

# `all` and `clean` for a generated X.mk.
define hycuda_folder_rules # LIBRARY, PROGRAM IF ANY
.PHONY: all clean clean-$1
all: $1 $2
clean: clean-$1
clean-$1:
	rm -f $1 $2
	rm -rf $(foreach target,$1 $2,$(call hycuda_work,$(target)))
endef

hycuda_main = $(wildcard $(patsubst ./%,%,$3/$(hycuda_name)_main.c))
# A program named like one of those targets is reached by a detour.
hycuda_own = $(if $(filter all clean,$(hycuda_stem)),.hycuda/../)$(hycuda_stem)
hycuda_folder_targets = $(eval $(call hycuda_folder_rules,$1,$(if $(hycuda_main),$(hycuda_own))))\
    $(hycuda_library)$(if $(hycuda_main),$(call hycuda_program,$(hycuda_own),$(hycuda_main),$1))
hycuda_folder_python = $(eval $(call hycuda_folder_rules,$(hycuda_shared)))$(hycuda_python)

endif
