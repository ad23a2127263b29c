# Real MCP servers, and real model servers with a small model. It downloads them into REAL_CACHE.
# ONLY=mcp leaves out the model servers.
REAL_CACHE ?= $(BUILD)/real
REAL_TESTS := $(BUILD)/tests/real/mcp $(BUILD)/tests/real/models

$(REAL_TESTS): %: %.o $(SUPPORT) $(ARCHIVE)
	@$(LINK) $(call libraries,$(SHELL_PACKAGES) cmocka)

.PHONY: test-real
test-real: all $(REAL_TESTS)
	@tests/real/fetch.sh $(abspath $(REAL_CACHE)) $(ONLY)
	@for program in $(filter %$(ONLY),$(REAL_TESTS)); do \
		DGC_REAL=$(abspath $(REAL_CACHE)) DGC_PROGRAM=$(abspath $(BUILD))/dgc \
			DGC_TEST_TIMEOUT=1800 $$program || exit 1; \
	done
