# Loads, injected faults and oversized inputs. ONLY is a pattern for the names of tests.
STRESS_TESTS := $(addprefix $(BUILD)/tests/stress/,faults inputs loads)

$(STRESS_TESTS): %: %.o $(BUILD)/tests/stress/watching.o $(SUPPORT) $(ARCHIVE)
	@$(LINK) $(call libraries,$(SHELL_PACKAGES) cmocka)

.PHONY: test-stress
test-stress: all $(STRESS_TESTS)
	@failed=0; for program in $(STRESS_TESTS); do \
		DGC_PROGRAM=$(abspath $(BUILD))/dgc DGC_TEST_TIMEOUT=$${DGC_TEST_TIMEOUT:-600} \
		DGC_TEST_BASE=$${DGC_TEST_BASE:-$(abspath $(BUILD))} $$program '$(or $(ONLY),*)' || failed=1; \
	done; exit $$failed
