"""Makes the README's picture: picture.py DGC PICTURE.

The model's replies are scripted. The tools, the sandbox and the screen are dgc's own.
"""

import json
import re
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from render import render
from stage import Model, Pane, call

COLUMNS = 88
ROWS = 30
FILES = {
    "total.py": '''\
def total(path):
    """Adds up a file with one number on each line."""
    with open(path) as file:
        lines = file.read().splitlines()
    return sum(int(line) for line in lines[1:])
''',
    "test.sh": """\
sum=$(python3 -B -c 'from total import total; print(total("sales.txt"))')
[ "$sum" = 60 ] && echo "1 test passed" && exit
echo "FAIL: expected 60, got $sum"
exit 1
""",
    "sales.txt": "10\n20\n30\n",
}
REPLIES = [
    [call("bash", command="sh test.sh")],
    [
        call("grep", pattern="def total"),
        call("read_file", path="total.py"),
        call("read_file", path="sales.txt"),
    ],
    [
        call(
            "edit_file", path="total.py", old_string="in lines[1:])", new_string="in lines if line)"
        )
    ],
    [call("bash", command="sh test.sh")],
    "`total` skipped the first line as a header, but `sales.txt` has none. The test passes now.",
]


def play(dgc, home):
    project = home / "shop"
    project.mkdir()
    for name, text in FILES.items():
        (project / name).write_text(text)
    settings = {"base_url": Model(REPLIES).url, "model": "scripted", "context_size": 128000}
    (home / ".dgc").mkdir(mode=0o700)
    (home / ".dgc/config.json").write_text(json.dumps(settings))
    with closing(Pane(home, project, [dgc, "--mode", "confined"], COLUMNS, ROWS)) as pane:
        pane.wait_for("sandbox on")
        pane.enter("Fix the failing test")
        pane.wait_for("/undo to take back")
        return pane.capture()


def main():
    dgc, picture = sys.argv[1:]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        screen = play(Path(dgc).resolve(), Path(home))
    if home in screen or re.search(r"· \d+s", screen):
        raise SystemExit(f"The screen shows a path or a duration of this run. Try again:\n{screen}")
    render(screen, COLUMNS).save(picture, optimize=True)


if __name__ == "__main__":
    main()
