# The real msb and real microVMs. Downloads once, into $(BUILD)/microvm.
# ONLY holds patterns of names, with commas between them.
.PHONY: test-microvm
test-microvm:
	@packaging/setup.sh microvm
	@$(MAKE) --no-print-directory all $(BUILD)/tests/microvm/real
	@tests/microvm/run.sh $(BUILD) $(BUILD)/tests/microvm/real '$(ONLY)'

$(BUILD)/tests/microvm/real: $(BUILD)/tests/microvm/real.o $(BUILD)/tests/microvm/table.o \
		$(SUPPORT) $(ARCHIVE)
	@$(LINK) $(call libraries,$(SHELL_PACKAGES) cmocka)
