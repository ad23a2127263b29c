# Against a real cluster, less its node. AGENT_SANDBOX_CRDS names a folder with agent-sandbox's CRDs.
DGC_KUBERNETES_CACHE ?= $(abspath $(BUILD))/kubernetes-cache
KUBERNETES_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/kubernetes/*.c))

.PHONY: test-kubernetes
test-kubernetes: all $(KUBERNETES_TESTS)
	@DGC_KUBERNETES_CACHE='$(DGC_KUBERNETES_CACHE)' DGC_PROGRAM=$(abspath $(BUILD))/dgc \
		tests/kubernetes/bench.sh sh -c 'for test; do "$$test" || failed=1; done; exit $${failed-0}' \
		sh $(KUBERNETES_TESTS)

$(KUBERNETES_TESTS): %: %.o $(SUPPORT) $(ARCHIVE)
	@$(LINK) $(call libraries,$(SHELL_PACKAGES) cmocka)

# The stand-ins for `make test` are built into it.
$(BUILD)/tests/support/cluster.o: $(wildcard tests/support/cluster/*.py)
