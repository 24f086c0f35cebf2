# The files through which other builds find hycuda, and install, uninstall, dist and deb.
# No installed file names the prefix, so an installation may be moved.
PREFIX ?= /usr/local
VERSION := $(shell sed -n 's/.*define HYC_VERSION "\(.*\)"/\1/p' runtime/include/hycuda/hycuda.h)
DEB_MAINTAINER ?= The hycuda maintainers

PKG_CONFIG_FILES := $(BUILD)/lib/pkgconfig/hycuda.pc \
                    $(if $(LIBHYCUDA_CUDA),$(BUILD)/lib/pkgconfig/hycuda-cuda.pc)
CMAKE_PACKAGE := $(addprefix $(BUILD)/lib/cmake/hycuda/hycuda-config,.cmake -version.cmake)
MAN_PAGE := $(BUILD)/share/man/man1/hycuda.1
MANUAL := $(addprefix $(BUILD)/share/doc/hycuda/,$(wildcard README.md CHANGELOG.md docs/*.*))
BUILT_WITH := $(BUILD)/share/hycuda/built-with.mk
FOR_EDITORS := $(patsubst packaging/%,$(BUILD)/share/hycuda/%,\
                 packaging/compile-commands $(shell find packaging/editors -type f))
PACKAGE_FILES := $(FOR_EDITORS) $(BUILT_WITH) $(PKG_CONFIG_FILES) $(CMAKE_PACKAGE) $(MAN_PAGE) $(MANUAL)
all: $(PACKAGE_FILES)

in_cuda_home = $(patsubst $(HYCUDA_CUDA_ROOT)/%,$${cuda_home}/%,$1)

# FILL_NAME takes the place of @NAME@. The flags for bodies are hycuda.mk's, less the choice of CPU,
# which is their user's to make.
FILL_VERSION = $(VERSION)
FILL_LOOP_FLAGS = $(filter-out $(CPU_ARCH),$(HYCUDA_LOOP_FLAGS))
FILL_GCC_LOOP_FLAGS = $(HYCUDA_GCC_LOOP_FLAGS)
FILL_SANITIZE_FLAGS = $(HYCUDA_SANITIZE_FLAGS)
FILL_OPENMP_LDLIBS = $(hycuda_openmp_of_cc)
FILL_CARDS = $(HYCUDA_CARDS)
FILL_ANY_GPU = $(HYCUDA_ANY_GPU)
FILL_CUDA_VERSION = $(if $(LIBHYCUDA_CUDA),$(HYCUDA_CUDA_VERSION))
FILL_CUDA_HOME = $(HYCUDA_CUDA_ROOT)
FILL_CUDA_CFLAGS = $(addprefix -isystem ,$(call in_cuda_home,$(HYCUDA_CUDA_INCLUDES)))
FILL_CUDA_LDFLAGS = $(addprefix -L,$(call in_cuda_home,$(HYCUDA_CUDA_LIBRARIES)))
fill_in = mkdir -p $(@D) && sed $(foreach name,$(filter FILL_%,$(.VARIABLES)),\
    -e 's|@$(name:FILL_%=%)@|$(strip $($(name)))|') $< >$@
FILLED_FROM := runtime/include/hycuda/hycuda.h runtime/hycuda.mk runtime/toolchain.mk $(FLAGS)

$(PKG_CONFIG_FILES): $(BUILD)/lib/pkgconfig/%: packaging/%.in $(FILLED_FROM)
	@$(fill_in)
$(CMAKE_PACKAGE): $(BUILD)/lib/cmake/hycuda/%: packaging/%.in $(FILLED_FROM)
	@$(fill_in)
$(BUILT_WITH): packaging/built-with.mk.in $(FILLED_FROM)
	@$(fill_in)
$(MAN_PAGE): packaging/hycuda.1.in $(FILLED_FROM)
	@$(fill_in)
$(MANUAL): $(BUILD)/share/doc/hycuda/%: %
	@install -D -m 644 $< $@
$(FOR_EDITORS): $(BUILD)/share/hycuda/%: packaging/%
	@install -D -m 644 $< $@

installed = $(patsubst $(BUILD)/%,%,$1)
INSTALLED_PROGRAMS := $(call installed,$(BUILD)/bin/hycuda $(HYCUDA_DEVICES))
INSTALLED_DATA := $(call installed,$(RUNTIME) $(PACKAGE_FILES))
# An earlier installation may have had CUDA where this build has none.
INSTALLED_WITH_CUDA := lib/libhycuda_cuda.a lib/pkgconfig/hycuda-cuda.pc

# Copies the installation into the folder $TREE. The shell gets that from the environment, so it
# may hold any character.
install_tree = set -e; umask 022; rm -f $(addprefix "$$TREE"/,$(INSTALLED_WITH_CUDA)); \
    for file in $(INSTALLED_PROGRAMS); do install -D -m 755 $(BUILD)/$$file "$$TREE/$$file"; done; \
    for file in $(INSTALLED_DATA); do install -D -m 644 $(BUILD)/$$file "$$TREE/$$file"; done

.PHONY: install uninstall dist deb
# Not every shell expands the ~ of PREFIX=~/.local.
install uninstall: export TREE = \
    $(DESTDIR)$(if $(filter ~/%,$(PREFIX)),$(subst ~/,$(HOME)/,$(PREFIX)),$(PREFIX))

install: all
	@$(install_tree)
	@printf 'hycuda $(VERSION) is installed in %s\n' "$$TREE"

uninstall:
	@cd "$$TREE" && rm -f $(INSTALLED_PROGRAMS) $(INSTALLED_DATA) $(INSTALLED_WITH_CUDA) && \
	for folder in include/hycuda lib/cmake/hycuda share/hycuda share/doc/hycuda; do \
	    test ! -d $$folder || find $$folder -type d -empty -delete; done
	@printf 'hycuda is removed from %s\n' "$$TREE"

# The archive holds the latest commit.
dist:
	@mkdir -p $(BUILD)
	git archive --prefix=hycuda-$(VERSION)/ -o $(BUILD)/hycuda-$(VERSION).tar.gz HEAD

deb: export TREE = $(BUILD)/deb/usr
deb: export MAINTAINER = $(DEB_MAINTAINER)
deb: all
	@rm -rf $(BUILD)/deb
	@$(install_tree); mkdir $(BUILD)/deb/DEBIAN
	@strip $(addprefix $(TREE)/,$(INSTALLED_PROGRAMS))
	@strip --strip-debug $(TREE)/lib/*.a
	@gzip -9n $(TREE)/$(call installed,$(MAN_PAGE))
	@packaging/debian-control $(VERSION) "$$MAINTAINER" $(TREE) >$(BUILD)/deb/DEBIAN/control
	dpkg-deb --root-owner-group --build $(BUILD)/deb $(BUILD)
