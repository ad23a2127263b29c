"""Check that no message names a setting's key in the place of the command that changes it.

The keys are those of the table in sandbox/remedy.c. A message is a string with a space in
it. One that reports on a setting may name the key, if it names a slash command too.
"""

import re
import sys
from pathlib import Path

from sources import TOP_FOLDERS

TABLE = "sandbox/remedy.c"
ROW = re.compile(r'\{"(\w+)", "/')
LITERAL = r'"(?:[^"\\\n]|\\.)*"'
# Comments and character constants are matched only so that their quotes are passed over.
TOKEN = re.compile(rf"/\*.*?\*/|'(?:[^'\\\n]|\\.)+'|((?:{LITERAL}\s*)+)", re.DOTALL)
COMMAND = re.compile(r"/(sandbox|connect)\b")


def faults_in(source: str, keys: list[str]) -> list[tuple[int, str]]:
    """Return the line and the key of each message that breaks the rule."""
    faults: list[tuple[int, str]] = []
    for token in TOKEN.finditer(source):
        text = "".join(piece[1:-1] for piece in re.findall(LITERAL, token[1] or ""))
        if " " in text and not COMMAND.search(text):
            line = source.count("\n", 0, token.start()) + 1
            faults += [(line, key) for key in keys if re.search(rf"\b{key}\b", text)]
    return faults


def main() -> int:
    """Print each fault, and return the exit status."""
    root = Path(__file__).resolve().parent.parent
    keys = ROW.findall((root / TABLE).read_text(encoding="utf-8"))
    if not keys:
        print(f"{TABLE}: no table of commands was found")
        return 1
    faults = [
        f"{path.relative_to(root)}:{line}: name the command to type, and not only {key}"
        for top in TOP_FOLDERS
        for path in sorted((root / top).rglob("*.[ch]"))
        for line, key in faults_in(path.read_text(encoding="utf-8"), keys)
    ]
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
