"""The include and read checks and the audit, each on a copy of the tree with one fault in it."""

import shutil
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / ".ci"))

import audit  # noqa: E402
import check_includes  # noqa: E402
import check_reads  # noqa: E402
from sources import TOP_FOLDERS  # noqa: E402


class Checks(unittest.TestCase):
    def setUp(self):
        self.root = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.root)
        for folder in (*TOP_FOLDERS, "docs"):
            shutil.copytree(ROOT / folder, self.root / folder)

    def complaints(self, check, path, text):
        file = self.root / path
        file.parent.mkdir(exist_ok=True)
        before = file.read_text() if file.exists() else None
        file.write_text((before or "") + text)
        found = "\n".join(check.violations(self.root))
        if before is None:
            file.unlink()
        else:
            file.write_text(before)
        return found

    def test_an_include_that_points_the_wrong_way_is_named(self):
        for source, header, reason in (
            ("base/path.c", "sandbox/host.h", "is not below"),
            ("sandbox/plan/check.c", "sandbox/git/layout.h", "is not below"),
            ("sandbox/backends/gate/scan.c", "sandbox/backends/bwrap/mounts.h", "is not below"),
            ("sandbox/planning/grants.c", "sandbox/planning/toolchains/table.h", "is not below"),
            ("agent/model/client.c", "agent/turn/turn.h", "is not below"),
            ("agent/turn/turn.c", "sandbox/backends/backend.h", "public face"),
            ("agent/tools/bash.c", "sandbox/backends/kubernetes/pod.h", "public face"),
            ("config/config.c", "sandbox/sandbox.h", "public face"),
            ("tui/screen/draw.c", "agent/turn/turn.h", "public face"),
            ("agent/model/client.c", "../turn/turn.h", "from the top"),
            ("base/memory.c", "base/strings.h", "in a circle: "),
        ):
            with self.subTest(source=source, header=header):
                found = self.complaints(check_includes, source, f'#include "{header}"\n')
                self.assertIn(reason, found)

    def test_a_library_stays_in_its_folder(self):
        found = self.complaints(check_includes, "tui/status.c", "#include <git2.h>\n")
        self.assertIn("that library is not for this folder", found)

    def test_a_new_loose_file_or_folder_needs_a_place(self):
        for path in ("sandbox/new.c", "agent/new.c", "agent/new/new.c", "base/new/new.c"):
            with self.subTest(path=path):
                self.assertIn("has no place", self.complaints(check_includes, path, "\n"))
        self.assertEqual(self.complaints(check_includes, "agent/tools/new.c", "\n"), "")

    def test_a_read_that_no_watcher_sees_is_named(self):
        self.assertEqual(list(check_reads.violations(self.root)), [])
        function = "\nstatic int probe(const char *path)\n{\n    return access(path, F_OK);\n}\n"
        found = self.complaints(check_reads, "sandbox/protect/survey.c", function)
        self.assertIn("survey.c:probe calls access", found)

    def test_the_core_has_a_limit(self):
        self.assertEqual(list(audit.violations(self.root)), [])
        found = self.complaints(audit, "sandbox/plan/check.c", "\n" * audit.MAX_LINES)
        self.assertIn("must have 1 to 3500", found)

    def test_the_core_cannot_lean_on_more_in_silence(self):
        found = self.complaints(audit, "sandbox/plan/check.c", '#include "base/glob.h"\n')
        self.assertIn("includes base/glob.h", found)
        (self.root / "sandbox/plan/check.h").unlink()
        self.assertIn("which does not exist", "\n".join(audit.violations(self.root)))


if __name__ == "__main__":
    unittest.main()
