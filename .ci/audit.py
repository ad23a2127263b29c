"""Print the files that a reader must trust for the bwrap backend, and fail if they are too many.

The list is the table under "The audited core" in docs/architecture.md, so the two cannot differ.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from sources import read_includes

MAX_LINES = 3500

# The core may include only itself and these headers. Each group says why it is not counted.
NOT_COUNTED: dict[str, tuple[str, ...]] = {
    "They build the plan, which the check then judges": (
        "sandbox/plan/edit.h",
        "sandbox/planning/planner.h",
        "sandbox/planning/system_paths.h",
    ),
    "They find and watch git's control files, a promise beyond the check's rules": (
        "sandbox/protect/protection.h",
    ),
    "They only refuse or limit more, or put things into words": (
        "sandbox/backends/bwrap/description.h",
        "sandbox/backends/capability.h",
        "sandbox/backends/refusals.h",
        "sandbox/boundary/limits.h",
    ),
    "It picks the options that bubblewrap goes without, so arguments.c must hold without any": (
        "sandbox/backends/bwrap/diagnosis.h",
    ),
    "The core calls it only to remove kept files; saving them is a promise beyond the check": (
        "sandbox/boundary/tool_store.h",
    ),
    "Only other backends use them": ("sandbox/boundary/home_links.h", "sandbox/guest_settings.h"),
    "They speak to the supervisor, which is already confined": ("sandbox/supervisor/protocol.h",),
    "They are general plumbing, which knows nothing of the sandbox": (
        *(f"base/{name}.h" for name in ("buffer", "error", "file", "file_real", "loop", "memory")),
        *(f"base/{name}.h" for name in ("os", "program", "random", "stream", "strings", "text")),
        *(f"base/{name}.h" for name in ("sha256", "variables")),
    ),
}


def core_files(root: Path) -> list[str]:
    manual = (root / "docs/architecture.md").read_text(encoding="utf-8")
    section = manual.partition("\n## The audited core\n")[2].partition("\n## ")[0]
    cells = re.findall(r"^\| \d+ \|([^|]+)\|", section, re.MULTILINE)
    names = [name for cell in cells for name in re.findall(r"`([^`]+)`", cell)]
    return [
        path
        for name in names
        for path in ([f"{name[:-4]}h", f"{name[:-4]}c"] if name.endswith("[ch]") else [name])
    ]


def count_lines(root: Path, path: str) -> int:
    return (root / path).read_bytes().count(b"\n")


def violations(root: Path) -> Iterator[str]:
    core = core_files(root)
    includes = read_includes(root)
    known = {*core, *(header for group in NOT_COUNTED.values() for header in group)}
    for path in core:
        if path not in includes:
            yield f"docs/architecture.md lists {path}, which does not exist"
        for header in includes.get(path, []):
            if not header.startswith("<") and header not in known:
                yield f"{path} includes {header}: count it, or say in .ci/audit.py why not"
    total = sum(count_lines(root, path) for path in core if path in includes)
    if not 0 < total <= MAX_LINES:
        yield f"the audited core has {total} lines, and must have 1 to {MAX_LINES}"


def print_report(root: Path) -> None:
    core = [path for path in core_files(root) if (root / path).exists()]
    for path in core:
        print(f"{count_lines(root, path):6}  {path}")
    total = sum(count_lines(root, path) for path in core)
    print(f"{total:6}  lines in {len(core)} files, comments included; the limit is {MAX_LINES}")
    print("\nThe core also includes these headers, whose modules are not counted.")
    for reason, headers in NOT_COUNTED.items():
        print(f"{reason}:\n    {' '.join(headers)}")


def main() -> int:
    root = Path(__file__).resolve().parent.parent
    print_report(root)
    found = list(violations(root))
    for line in found:
        print(line, file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
