# `make` builds and installs nothing. `make run` and `make test` first install what is missing.

BUILD ?= build
CFLAGS ?= -O2 -g -D_FORTIFY_SOURCE=2
PKG_CONFIG ?= pkg-config

SANITIZE_FLAGS := -O0 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
STRICT_FLAGS := $(CFLAGS) -Werror
WARNINGS := -Wall -Wextra
SOURCE_WARNINGS := -Wconversion -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes \
	-Wwrite-strings -Wvla
SYSTEM := $(shell uname -s)
# bwrap and landlock need Linux and libseccomp. `make SECCOMP=no` builds without them.
SECCOMP ?= $(shell [ $(SYSTEM) = Linux ] && $(PKG_CONFIG) --exists libseccomp && echo yes || echo no)
SECCOMP := $(SECCOMP)
FRONT_PACKAGES := jansson $(if $(filter Darwin,$(SYSTEM)),,libmd) $(if $(filter yes,$(SECCOMP)),libseccomp)
SHELL_PACKAGES := $(FRONT_PACKAGES) ncursesw libedit libcurl libgit2 libpcre2-8 libarchive \
	sqlite3 libzstd yaml-0.1 libcmark gumbo

# Asked once, and only when something is compiled.
PACKAGE_FLAGS = $(eval PACKAGE_FLAGS := $$(patsubst -I%,-isystem %,$$(filter -I%,\
	$$(shell $(PKG_CONFIG) --cflags $(SHELL_PACKAGES)))))$(PACKAGE_FLAGS)
LANGUAGE = -std=c11 -D_GNU_SOURCE -D_DARWIN_C_SOURCE -I. $(PACKAGE_FLAGS)
# libmd is linked statically where it can be, since loading it would add 0.1 ms to each `dgc run`.
LIBMD = $(or $(wildcard $(shell $(PKG_CONFIG) --variable=libdir libmd 2>/dev/null)/libmd.a),-lmd)
libraries = $(patsubst -lmd,$(LIBMD),$(shell $(PKG_CONFIG) --libs $(1)))
LINK = $(CC) $(CFLAGS) $(LDFLAGS) $(LINKER_FLAGS) -o $@ $^

ifeq ($(SYSTEM),Darwin)
LINKER_FLAGS := -Wl,-dead_strip_dylibs -liconv
NOT_HERE := %_linux.c
PKG_CONFIG := PKG_CONFIG_PATH='$(shell packaging/keg-path.sh)' $(PKG_CONFIG)
else
LINKER_FLAGS := -Wl,--as-needed,-z,relro
NOT_HERE := %_darwin.c
endif
LINUX_BACKENDS := $(addprefix sandbox/backends/,bwrap/% landlock/% linux/%)
ifeq ($(SECCOMP),yes)
LANGUAGE += -DWITH_LINUX_BACKENDS
else
NOT_HERE += $(LINUX_BACKENDS)
endif

LAYERS := base sandbox config worktree agent tui
ALL_SOURCES := $(sort $(shell find $(LAYERS) -name '*.c'))
SOURCES := $(filter-out $(NOT_HERE),$(ALL_SOURCES))
MAINS := $(filter %/main.c,$(SOURCES))
TEST_SOURCES := $(filter-out tests/toolchains/%,$(sort $(shell find tests -name '*.c')))
C_FILES := $(sort $(shell find $(LAYERS) tests -name '*.[ch]'))
objects = $(patsubst %.c,$(BUILD)/%.o,$(1))

# An archive, so that each program takes, and pays for, only what it uses.
ARCHIVE := $(BUILD)/libdgc.a
# Each is the driver of one backend.
DRIVERS := $(patsubst sandbox/backends/%/main.c,$(BUILD)/dgc-%,$(filter sandbox/backends/%,$(MAINS)))
HELPERS := $(BUILD)/dgc-shell $(BUILD)/dgc-supervisor $(BUILD)/dgc-keeper $(DRIVERS)
SUPPORT := $(call objects,$(filter tests/support/%,$(TEST_SOURCES)))
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(filter tests/unit/%,$(TEST_SOURCES)))
SYSTEM_TESTS := $(patsubst %.c,$(BUILD)/%,$(filter tests/system/%,$(TEST_SOURCES)))
PORTABLE_TESTS := $(patsubst %.c,$(BUILD)/%,$(filter tests/portable/%,$(TEST_SOURCES)))
TESTS := $(PORTABLE_TESTS) $(if $(filter yes,$(SECCOMP)),$(UNIT_TESTS) $(SYSTEM_TESTS))
# Stand-ins for other hosts and for a crash. They are loaded into other programs, so never sanitized.
RIGS := $(if $(filter yes,$(SECCOMP)),$(patsubst %.c,$(BUILD)/%.so,$(filter tests/rigs/%,$(TEST_SOURCES))))

.PHONY: all run test test-unit test-built test-sanitized test-programs bench \
	lint audit format clean libraries check-macos
.DELETE_ON_ERROR:

all: $(BUILD)/dgc $(BUILD)/dgc-sh $(HELPERS)

$(BUILD)/dgc: $(call objects,tui/front/main.c) $(ARCHIVE) | $(HELPERS)
	$(LINK) $(call libraries,$(FRONT_PACKAGES))

$(BUILD)/dgc-sh: $(call objects,tui/sh/main.c) $(ARCHIVE) | $(HELPERS)
	$(LINK) $(call libraries,$(FRONT_PACKAGES))

$(BUILD)/dgc-keeper: $(call objects,tui/keep/main.c) $(ARCHIVE)
	$(LINK) $(call libraries,$(FRONT_PACKAGES))

$(BUILD)/dgc-shell: $(call objects,tui/app/main.c) $(ARCHIVE)
	$(LINK) $(call libraries,$(SHELL_PACKAGES))

# The supervisor forks for each command, which is faster without shared libraries. Not every system
# has a static libc, and the sanitizers cannot use one.
STATIC_LIBC = $(if $(filter -fsanitize%,$(CFLAGS) $(LDFLAGS)),,$(shell echo 'int main(void) {}' | \
	$(CC) $(CFLAGS) $(LDFLAGS) -static-pie -x c -o /dev/null - 2>/dev/null && echo -static-pie))
$(BUILD)/dgc-supervisor: $(call objects,sandbox/supervisor/main.c) $(ARCHIVE)
	$(LINK) $(if $(filter Linux,$(SYSTEM)),$(STATIC_LIBC))

$(DRIVERS): $(BUILD)/dgc-%: $(BUILD)/sandbox/backends/%/main.o $(ARCHIVE)
	$(LINK) $(call libraries,$(SHELL_PACKAGES))

$(ARCHIVE): $(call objects,$(filter-out $(MAINS),$(SOURCES)))
	@rm -f $@
	@$(AR) qcs $@ $^

$(call objects,$(SOURCES)): WARNINGS += $(SOURCE_WARNINGS)
# Its name holds the choice, so that a change of that rebuilds.
CHOICE := $(BUILD)/seccomp-$(SECCOMP)
$(CHOICE):
	@mkdir -p $(@D) && rm -f $(BUILD)/seccomp-* && touch $@

$(BUILD)/%.o: %.c Makefile $(CHOICE) | libraries
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(CC) $(LANGUAGE) $(WARNINGS) -fstack-protector-strong $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

libraries:
	@$(PKG_CONFIG) --exists --print-errors $(SHELL_PACKAGES) || \
		{ echo 'Libraries are missing. `make run` or packaging/setup.sh installs them.' >&2; exit 1; }
	@[ $(SYSTEM)-$(SECCOMP) != Linux-no ] || \
		echo 'Without libseccomp, this dgc has neither bwrap nor landlock.' >&2

$(TESTS): %: %.o $(SUPPORT) $(ARCHIVE)
	@$(LINK) $(call libraries,$(SHELL_PACKAGES) cmocka)

$(BUILD)/tests/support/forge.o: tests/support/forge.py
$(BUILD)/tests/system/agent/mcp/http.o: tests/system/agent/mcp/http_server.py

$(BUILD)/tests/rigs/%.so: tests/rigs/%.c
	@mkdir -p $(@D)
	@$(CC) $(LANGUAGE) $(WARNINGS) -O1 -shared -fPIC -o $@ $< $(call libraries,libseccomp)

$(BUILD)/tests/bench/bench: $(call objects,$(filter tests/bench/%,$(TEST_SOURCES))) $(SUPPORT) $(ARCHIVE)
	@$(LINK) $(call libraries,$(SHELL_PACKAGES) cmocka)

run:
	@packaging/setup.sh build
	@$(MAKE) --no-print-directory all
	@$(BUILD)/dgc $(ARGS)

test:
	@packaging/setup.sh test
	@$(MAKE) --no-print-directory test-built

# ONLY names folders or programs of tests/, such as unit or system/agent/turn.
CHOSEN_TESTS := $(if $(ONLY),\
	$(filter $(foreach name,$(ONLY:%=$(BUILD)/tests/%),$(name) $(name)/%),$(TESTS)),$(TESTS))

test-programs: all $(CHOSEN_TESTS) $(RIGS)

test-built: test-programs
	@tests/run.sh $(BUILD) $(CHOSEN_TESTS)

# These need no sandbox of their own, so they also run inside one.
test-unit: all $(UNIT_TESTS)
	@tests/run.sh $(BUILD) $(UNIT_TESTS)

test-sanitized:
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/sanitized CFLAGS='$(SANITIZE_FLAGS)' test-built

bench: all $(BUILD)/tests/bench/bench
	@DGC_PROGRAM=$(abspath $(BUILD))/dgc $(BUILD)/tests/bench/bench $(ONLY)

lint:
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/strict CFLAGS='$(STRICT_FLAGS)' all
	@echo clang-format; clang-format --dry-run --Werror $(C_FILES)
	@echo clang-tidy; printf '%s\n' $(SOURCES) $(TEST_SOURCES) | \
		xargs -P "$$(getconf _NPROCESSORS_ONLN)" -I{} clang-tidy --quiet {} -- $(LANGUAGE) -fno-caret-diagnostics
	shellcheck -x .ci/run packaging/completions/dgc.bash $(shell find .ci packaging tests -name '*.sh')
	ruff check --no-cache --config .ci/ruff.toml .ci tests
	ruff format --no-cache --config .ci/ruff.toml --check .ci tests
	python3 -B .ci/check_includes.py
	python3 -B .ci/check_reads.py
	python3 -B .ci/check_messages.py
	python3 -B tests/layout/checks.py

# What a reader must trust for the bwrap backend. It fails when that is too much.
audit:
	@python3 -B .ci/audit.py

# Compiles, but cannot link or run. ZIG names conda-forge's zig, if that is not on PATH.
check-macos:
	@packaging/check-macos.sh $(BUILD)/macos '$(PACKAGE_FLAGS)' '$(WARNINGS) $(SOURCE_WARNINGS)' \
		$(filter-out %_linux.c $(LINUX_BACKENDS),$(ALL_SOURCES)) -- \
		$(filter tests/support/% tests/portable/%,$(TEST_SOURCES))

format:
	@clang-format -i $(C_FILES)

clean:
	rm -rf $(BUILD)

# The slow suites, and the packages.
include $(wildcard tests/*/suite.mk packaging/*.mk)

-include $(patsubst %.c,$(BUILD)/%.d,$(SOURCES) $(TEST_SOURCES))
