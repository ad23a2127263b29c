"""The C sources of a checkout, and what each includes."""

import re
from pathlib import Path

TOP_FOLDERS = ("tui", "agent", "worktree", "config", "sandbox", "base")
INCLUDE = re.compile(r'^\s*#\s*include\s*(["<])([^">]+)', re.MULTILINE)


def read_includes(root: Path) -> dict[str, list[str]]:
    """Map each source's path to its includes, with `<` before those of the system."""
    includes: dict[str, list[str]] = {}
    for top in TOP_FOLDERS:
        for path in sorted((root / top).rglob("*.[ch]")):
            includes[path.relative_to(root).as_posix()] = [
                header if quote == '"' or header.split("/")[0] in TOP_FOLDERS else f"<{header}"
                for quote, header in INCLUDE.findall(path.read_text(encoding="utf-8"))
            ]
    return includes
