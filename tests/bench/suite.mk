# Downloads other agents' sandboxes into PEERS, and times only those.
PEERS ?= $(BUILD)/peers

.PHONY: bench-peers
bench-peers: all $(BUILD)/tests/bench/bench
	@DGC_PROGRAM=$(abspath $(BUILD))/dgc tests/bench/peers.sh $(abspath $(PEERS)) \
		$(abspath $(BUILD))/tests/bench/bench
