# Installs the last commit on a minimal Debian. Needs root and debootstrap, and downloads much.
# ONLY names some of readme, deb and clone. DEBIAN_MIRROR replaces the mirror that apt uses here.
INSTALL_CACHE ?= $(BUILD)/install

.PHONY: test-install
test-install: dist
	@tests/install/run.sh $(abspath $(INSTALL_CACHE) $(BUILD)/dgc-$(VERSION).tar.gz) $(ONLY)
