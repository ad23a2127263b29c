"""setup.sh and the Makefile on a stand-in for a Mac, whose libraries are only in their kegs."""

import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


class Homebrew(unittest.TestCase):
    PROGRAMS = (
        ("uname", "echo Darwin"),
        ("brew", 'if [ "$1" = --prefix ]; then echo /brew; else echo "brew $*"; fi'),
        (
            "pkg-config",
            "case $PKG_CONFIG_PATH in '/my own:'*/brew/opt/libarchive/*) ;; *) exit 1 ;; esac",
        ),
    )

    def setUp(self):
        self.bin = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.bin)
        for name, script in self.PROGRAMS:
            (self.bin / name).write_text(f"#!/bin/sh\n{script}\n")
            (self.bin / name).chmod(0o755)
        for name in ("cat", "cut", "uniq", "grep", "sort", "id", "dirname", "find", "make"):
            (self.bin / name).symlink_to(shutil.which(name))

    def run_with(self, own_path, *command):
        variables = {"PATH": str(self.bin), "PKG_CONFIG_PATH": own_path}
        return subprocess.run(
            command, cwd=ROOT, env=variables, capture_output=True, text=True, check=False
        )

    def test_setup_looks_in_the_kegs_and_in_the_users_path(self):
        found = self.run_with("/my own", "packaging/setup.sh")
        self.assertEqual((found.returncode, found.stdout), (0, ""))
        self.assertIn("libarchive", self.run_with("", "packaging/setup.sh").stdout)

    def test_make_looks_in_the_kegs_and_in_the_users_path(self):
        self.assertEqual(self.run_with("/my own", "make", "libraries").returncode, 0)
        self.assertIn("Libraries are missing", self.run_with("", "make", "libraries").stderr)


if __name__ == "__main__":
    unittest.main()
