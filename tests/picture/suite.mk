.PHONY: picture

# Redraws the README's picture. It needs tmux and Debian's python3-pil, python3-rich and
# fonts-dejavu-core.
picture: all
	@python3 -B tests/picture/picture.py $(BUILD)/dgc docs/screen.png
