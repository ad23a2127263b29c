"""Fail when code that a watcher may skip reads a file in a way that the watcher cannot see.

Such code must read through base/, or call file_note_read in the same function (base/watcher.h).
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

WATCHED = (
    "config/trust.c",
    "sandbox/protect/*.c",
    "sandbox/copies/*.c",
    "sandbox/git/*.c",
    "sandbox/plan/*.c",
    "sandbox/obeyed_files.c",
    "sandbox/roots.c",
)
DIRECT_READ = re.compile(
    r"\b(l?stat|fstatat|statx|access|faccessat|f?open|openat|opendir|readlink|readlinkat"
    r"|realpath|glob)\((?![^;]*O_(WRONLY|RDWR))"
)
FUNCTION = re.compile(r"^\w[^\n(;]*?(\w+)\([^;{]*\)\n\{\n.*?^\}", re.MULTILINE | re.DOTALL)

# Each group says why its functions may read directly.
EXCEPTIONS: dict[str, tuple[str, ...]] = {
    "No watcher ever skips them": (
        "anchors.c:is_entry",
        "backups.c:force_parent",
        "backups.c:read_backup",
        "protection.c:list_controls",
    ),
    "The same entry has just been noted": (
        "folder.c:cut_hard_links",
        "folders.c:examine",
        "folders.c:read_folder",
        "git_state.c:is_sound_link",
        "nested.c:enter_all_below",
    ),
    "They are a part of a write, which is a change itself": (
        "folder.c:folder_write",
        "inspection.c:inspection_unlock",
    ),
    "What they read counts only once in a launch": (
        "git_controls.c:find_enclosing_trees",
        "tips.c:read_entry",
        "tips.c:read_file",
    ),
}


def violations(root: Path) -> Iterator[str]:
    excepted = {name for group in EXCEPTIONS.values() for name in group}
    for path in sorted(path for pattern in WATCHED for path in root.glob(pattern)):
        for function in FUNCTION.finditer(path.read_text(encoding="utf-8")):
            read = DIRECT_READ.search(function[0])
            name = f"{path.name}:{function[1]}"
            if read and "file_note_read(" not in function[0] and name not in excepted:
                yield f"{name} calls {read[1]}: read through base/, or call file_note_read first"


if __name__ == "__main__":
    sys.exit("\n".join(violations(Path(__file__).resolve().parents[1])) or None)
