# Fetches real dependencies, so it needs the network. ONLY names some of run.sh's tests.
.PHONY: test-toolchains
test-toolchains: all
	@tests/toolchains/run.sh $(abspath $(BUILD))/dgc $(ONLY)
