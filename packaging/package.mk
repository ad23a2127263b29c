# Installing, the source archive and the Debian package.
PREFIX ?= /usr/local
# Below PREFIX. Debian's zsh has another name for it under /usr.
ZSH_COMPLETIONS ?= share/zsh/site-functions

VERSION = $(shell sed -n 's/.*define DGC_VERSION "\(.*\)"/\1/p' base/program.h)
# dash and zsh leave the tilde in PREFIX=~/.local, and it is quoted below.
from_home = $(if $(filter ~ ~/%,$(firstword $(1))),$(HOME)$(patsubst ~%,%,$(1)),$(1))
INSTALL_ROOT = $(call from_home,$(DESTDIR))$(call from_home,$(PREFIX))

# Each is MODE:SOURCE:PLACE. `install` and `uninstall` read the same list, so they cannot differ.
INSTALLED = \
	$(foreach file,$(HELPERS),755:$(file):libexec/dgc/$(notdir $(file))) \
	755:$(BUILD)/dgc:bin/dgc \
	755:$(BUILD)/dgc-sh:bin/dgc-sh \
	644:packaging/dgc.1:share/man/man1/dgc.1 \
	644:packaging/dgc-sh.1:share/man/man1/dgc-sh.1 \
	644:packaging/completions/dgc.bash:share/bash-completion/completions/dgc \
	644:packaging/completions/dgc.zsh:$(ZSH_COMPLETIONS)/_dgc \
	644:packaging/completions/dgc.fish:share/fish/vendor_completions.d/dgc.fish \
	$(foreach file,README.md LICENSE $(wildcard docs/*.md docs/*.png),644:$(file):share/doc/dgc/$(file))
INSTALLED_PLACES = $(foreach entry,$(INSTALLED),$(lastword $(subst :, ,$(entry))))
# The deepest first. The other folders are shared with other programs, so they stay.
OWN_FOLDERS := libexec/dgc share/doc/dgc/docs share/doc/dgc

.PHONY: install uninstall dist deb

# Not `install -d`, which would change the mode of a folder that is there already.
install: all
	@umask 022 && mkdir -p $(patsubst %,'$(INSTALL_ROOT)/%',$(sort $(dir $(INSTALLED_PLACES))))
	@printf '%s\n' $(INSTALLED) | while IFS=: read -r mode source place; do \
		install -m "$$mode" "$$source" '$(INSTALL_ROOT)'/"$$place" || exit; done

uninstall:
	@for place in $(INSTALLED_PLACES); do rm -f '$(INSTALL_ROOT)'/"$$place" || exit; done
	@for folder in $(OWN_FOLDERS); do \
		[ ! -d '$(INSTALL_ROOT)'/$$folder ] || rmdir '$(INSTALL_ROOT)'/$$folder || true; done

dist:
	@[ -e .git ] || { echo 'make dist packs the last commit, so it needs a git checkout.' >&2; exit 1; }
	@[ -z "$$(git status --porcelain)" ] || echo 'What is not committed is left out.' >&2
	@mkdir -p $(BUILD)
	git -c tar.umask=022 archive --prefix=dgc-$(VERSION)/ -o $(BUILD)/dgc-$(VERSION).tar.gz HEAD

deb:
	@packaging/maintainer.sh >/dev/null
	@packaging/setup.sh deb
	@rm -rf $(BUILD)/deb
	@$(MAKE) --no-print-directory install DESTDIR=$(BUILD)/deb/debian/dgc PREFIX=/usr \
		ZSH_COMPLETIONS=share/zsh/vendor-completions
	@packaging/deb.sh $(BUILD)/deb $(VERSION)
