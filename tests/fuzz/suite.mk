# libFuzzer on each parser, for SECONDS each. ONLY names some of the targets in tests/fuzz/.
# The corpus, and any input that fails, stay in $(BUILD)/fuzz/.
SECONDS ?= 300
FUZZ_FLAGS := $(SANITIZE_FLAGS) -O1 -fsanitize=fuzzer-no-link
FUZZ_NAMES := $(basename $(notdir $(wildcard tests/fuzz/*.c)))
FUZZ_CHOSEN := $(or $(ONLY),$(FUZZ_NAMES))

.PHONY: fuzz
fuzz:
	@packaging/setup.sh fuzz
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/fuzz CC=clang CFLAGS='$(FUZZ_FLAGS)' \
		$(FUZZ_CHOSEN:%=$(BUILD)/fuzz/tests/fuzz/%)
	@tests/fuzz/run.sh $(BUILD)/fuzz $(SECONDS) $(FUZZ_CHOSEN)

$(FUZZ_NAMES:%=$(BUILD)/tests/fuzz/%): %: %.o $(BUILD)/tests/fuzz/support/fuzz.o $(ARCHIVE)
	@$(LINK) -fsanitize=fuzzer $(STAND_INS:%=-Wl,--wrap=%) $(call libraries,$(SHELL_PACKAGES))

# These parsers follow paths that their input names, so the targets answer for the disk.
$(BUILD)/tests/fuzz/shell: STAND_INS := file_mode file_is_directory file_link_target directory_list access
$(BUILD)/tests/fuzz/config: STAND_INS := file_read
$(BUILD)/tests/fuzz/claude: STAND_INS := file_read route_locate
$(BUILD)/tests/fuzz/trees: STAND_INS := file_read pod_run_checked pod_get_file git_excludes_load_project
# A failed assertion in gumbo becomes a refusal.
$(BUILD)/tests/fuzz/page: STAND_INS := html_tree_parse
