# Real MCP servers and a real model. It downloads them into REAL_CACHE.
REAL_CACHE ?= $(BUILD)/real

$(BUILD)/tests/real/real: $(BUILD)/tests/real/real.o $(SUPPORT) $(ARCHIVE)
	@$(LINK) $(call libraries,$(SHELL_PACKAGES) cmocka)

.PHONY: test-real
test-real: all $(BUILD)/tests/real/real
	@tests/real/fetch.sh $(abspath $(REAL_CACHE))
	@DGC_REAL=$(abspath $(REAL_CACHE)) DGC_PROGRAM=$(abspath $(BUILD))/dgc DGC_TEST_TIMEOUT=600 \
		$(BUILD)/tests/real/real
