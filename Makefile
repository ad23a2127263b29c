# `make` builds and installs nothing. `make run` and `make test` first install what is missing.

PREFIX ?= /usr/local
BUILD ?= build
CFLAGS ?= -O2 -g -D_FORTIFY_SOURCE=2
PKG_CONFIG ?= pkg-config

SANITIZE_FLAGS := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
STRICT_FLAGS := -O2 -Werror
WARNINGS := -Wall -Wextra
SOURCE_WARNINGS := -Wconversion -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes \
	-Wwrite-strings -Wvla
FRONT_PACKAGES := jansson libseccomp
SHELL_PACKAGES := $(FRONT_PACKAGES) ncursesw libedit libcurl libgit2 libpcre2-8

# Asked once, and only when something is compiled.
PACKAGE_FLAGS = $(eval PACKAGE_FLAGS := $$(patsubst -I%,-isystem %,$$(filter -I%,\
	$$(shell $(PKG_CONFIG) --cflags $(SHELL_PACKAGES)))))$(PACKAGE_FLAGS)
LANGUAGE = -std=c11 -D_GNU_SOURCE -I. $(PACKAGE_FLAGS)
libraries = $(shell $(PKG_CONFIG) --libs $(1))
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -Wl,--as-needed,-z,relro -o $@ $^

LAYERS := base sandbox config worktree agent tui
SOURCES := $(sort $(shell find $(LAYERS) -name '*.c'))
MAINS := $(filter %/main.c,$(SOURCES))
TEST_SOURCES := $(sort $(shell find tests -name '*.c'))
C_FILES := $(sort $(shell find $(LAYERS) tests -name '*.[ch]'))
objects = $(patsubst %.c,$(BUILD)/%.o,$(1))

# An archive, so that each program takes, and pays for, only what it uses.
ARCHIVE := $(BUILD)/libdgc.a
HELPERS := $(BUILD)/dgc-shell $(BUILD)/dgc-supervisor
SUPPORT := $(call objects,$(filter tests/support/%,$(TEST_SOURCES)))
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(filter tests/unit/%,$(TEST_SOURCES)))
SYSTEM_TESTS := $(patsubst %.c,$(BUILD)/%,$(filter tests/system/%,$(TEST_SOURCES)))
TESTS := $(UNIT_TESTS) $(SYSTEM_TESTS)

.PHONY: all run test test-unit test-built test-sanitized test-programs bench lint format install \
	clean libraries
.DELETE_ON_ERROR:

all: $(BUILD)/dgc $(HELPERS)

$(BUILD)/dgc: $(call objects,tui/front/main.c) $(ARCHIVE) | $(HELPERS)
	$(LINK) $(call libraries,$(FRONT_PACKAGES))

$(BUILD)/dgc-shell: $(call objects,tui/shell/main.c) $(ARCHIVE)
	$(LINK) $(call libraries,$(SHELL_PACKAGES))

$(BUILD)/dgc-supervisor: $(call objects,sandbox/supervisor/main.c) $(ARCHIVE)
	$(LINK)

$(ARCHIVE): $(call objects,$(filter-out $(MAINS),$(SOURCES)))
	@rm -f $@
	@$(AR) qcs $@ $^

$(call objects,$(SOURCES)): WARNINGS += $(SOURCE_WARNINGS)
$(BUILD)/%.o: %.c Makefile | libraries
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(CC) $(LANGUAGE) $(WARNINGS) -fstack-protector-strong $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

libraries:
	@$(PKG_CONFIG) --exists --print-errors $(SHELL_PACKAGES) || \
		{ echo 'Libraries are missing. `make run` or packaging/setup.sh installs them.' >&2; exit 1; }

$(TESTS): %: %.o $(SUPPORT) $(ARCHIVE)
	@$(LINK) $(call libraries,$(SHELL_PACKAGES) cmocka)

$(BUILD)/tests/bench/bench: $(call objects,$(filter tests/bench/%,$(TEST_SOURCES))) $(SUPPORT) $(ARCHIVE)
	@$(LINK) $(call libraries,$(SHELL_PACKAGES) cmocka)

run:
	@packaging/setup.sh build
	@$(MAKE) --no-print-directory all
	@$(BUILD)/dgc $(ARGS)

test:
	@packaging/setup.sh test
	@$(MAKE) --no-print-directory test-built

test-programs: all $(TESTS)

test-built: test-programs
	@tests/run.sh $(BUILD) $(TESTS)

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
	shellcheck .ci/run packaging/*.sh tests/*.sh
	ruff check --no-cache --config .ci/ruff.toml .ci
	ruff format --no-cache --config .ci/ruff.toml --check .ci
	python3 .ci/check_includes.py

format:
	@clang-format -i $(C_FILES)

install: all
	install -d '$(DESTDIR)$(PREFIX)/bin' '$(DESTDIR)$(PREFIX)/libexec/dgc'
	install -m 755 $(HELPERS) '$(DESTDIR)$(PREFIX)/libexec/dgc'
	install -m 755 $(BUILD)/dgc '$(DESTDIR)$(PREFIX)/bin'

clean:
	rm -rf $(BUILD)

-include $(patsubst %.c,$(BUILD)/%.d,$(SOURCES) $(TEST_SOURCES))
