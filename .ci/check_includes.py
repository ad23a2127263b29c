"""Fail when a source file includes something from a layer that is not below its own."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# What each layer may include besides itself. Entries are prefixes of the included path.
LAYERS: dict[str, tuple[str, ...]] = {
    "base": (),
    "sandbox": ("base/",),
    "config": ("base/", "sandbox/policy.h", "sandbox/host.h"),
    "worktree": ("base/", "sandbox/"),
    "agent": ("base/", "sandbox/", "config/", "worktree/"),
    "tui": ("base/", "sandbox/", "config/", "worktree/", "agent/"),
}

# The layers that may use each library.
LIBRARIES: dict[str, tuple[str, ...]] = {
    "jansson.h": ("base",),
    "seccomp.h": ("sandbox",),
    "git2.h": ("worktree",),
    "curl/": ("agent", "sandbox"),
    "archive": ("sandbox",),
    "pcre2.h": ("agent",),
    "histedit.h": ("tui",),
    "curses.h": ("tui",),
}

INCLUDE = re.compile(r'^\s*#\s*include\s*(["<])([^">]+)', re.MULTILINE)


def is_allowed(layer: str, quote: str, header: str) -> bool:
    if quote == '"' or header.split("/")[0] in LAYERS:
        return ".." not in header and header.startswith((f"{layer}/", *LAYERS[layer]))
    return all(layer in users for name, users in LIBRARIES.items() if header.startswith(name))


def violations(root: Path) -> Iterator[str]:
    for layer in LAYERS:
        for path in sorted((root / layer).rglob("*.[ch]")):
            for quote, header in INCLUDE.findall(path.read_text(encoding="utf-8")):
                if not is_allowed(layer, quote, header):
                    yield f"{path.relative_to(root)}: {layer}/ may not include {header}"


def main() -> int:
    found = list(violations(Path(__file__).resolve().parent.parent))
    for line in found:
        print(line, file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
