"""Fail when an include points up or sideways, leads in a circle, or passes by a public face."""

import graphlib
import sys
from collections.abc import Iterator
from pathlib import Path

from sources import TOP_FOLDERS, read_includes

# The parts of each folder that has folders in it, from top to bottom. A part may include only
# those after it, so not one that stands in the same string. `*` is every other loose file, and a
# folder without it may have only the loose files that it names.
ORDER: dict[str, tuple[str, ...]] = {
    "": tuple(f"{top}/" for top in TOP_FOLDERS),
    "tui/": ("app/ sh/", "front/", "keep/", "screen/ lines/", "editing/", "slash/", "shell/", "*"),
    "agent/": (
        "agent",
        "tools/",
        "web/",
        "review/ tasks/",
        "session/",
        "turn/",
        "prompt/",
        "delegation/",
        "hooks/",
        "mcp/",
        "tool_api/",
        "workspace/",
        "merge/",
        "checkpoints/",
        "permissions/",
        "model/",
        "http/",
        "history/",
        "jobs/",
        "context/",
        "events",
    ),
    "worktree/": ("remote/", "*"),
    "sandbox/": (
        "sandbox outbound",
        "scheduler/",
        "services/",
        "network/",
        "report/",
        "boundary/",
        "guest",
        "traits",
        "backends/",
        "unconfined",
        "unconfined/",
        "unconfined_spec approvals",
        "planning/",
        "protect/",
        "private_changes",
        "copies/",
        "project project_record",
        "git/ obeyed_files set_aside skill_folders",
        "plan/",
        "host_question job obeyed service_question",
        "hidden_files",
        "grant hiding remedy secret_names",
        "roots_edit",
        "roots",
        "inputs/",
        "policy_members",
        "host policy",
        "guest_settings",
        "supervisor/",
    ),
    "sandbox/services/": ("remotes/", "*"),
    "sandbox/report/": ("notes", "denial/", "*"),
    "sandbox/backends/": (
        "microvm/",
        "bwrap/ landlock/ seatbelt/ kubernetes/ gate/ off/",
        "linux/",
        "*",
    ),
    "sandbox/planning/": ("planner", "toolchains/", "*"),
}

# From outside, these folders offer only their loose files, and the exceptions below.
CLOSED = ("sandbox/", "agent/", "worktree/")

# Each start of an inner header's path, with the starts of the paths that may include it.
EXCEPTIONS: dict[str, tuple[str, ...]] = {
    "sandbox/plan/plan.h": ("agent/",),
    "sandbox/copies/replaced_settings.h": ("config/",),
    "sandbox/plan/stores.h": ("tui/slash/",),
    "sandbox/plan/sensitive.h": ("agent/mcp/", "agent/permissions/", "config/"),
    "sandbox/git/": ("worktree/", "agent/workspace/"),
    "sandbox/report/": ("tui/",),
    "sandbox/network/dial.h": ("agent/workspace/",),
    "sandbox/backends/kubernetes/pod.h": ("worktree/remote/", "agent/workspace/"),
    "sandbox/backends/kubernetes/manifests.h": ("tui/front/main.c",),
    "worktree/remote/": ("agent/workspace/",),
    "agent/workspace/workspace": ("tui/front/", "tui/app/"),
    "agent/": ("tui/slash/",),
}

# Settings are read before there is a sandbox, so they need only its inputs and a backend's traits.
FOR_CONFIG = (
    "sandbox/copies/replaced_settings.h",
    "sandbox/plan/sensitive.h",
    "sandbox/policy.h",
    "sandbox/hiding.h",
    "sandbox/host.h",
    "sandbox/project.h",
    "sandbox/roots.h",
    "sandbox/traits.h",
)

# The folders that may use each library.
LIBRARIES: dict[str, tuple[str, ...]] = {
    "<jansson.h": ("base/",),
    "<sha2.h": ("base/",),
    "<seccomp.h": ("sandbox/backends/",),
    "<git2.h": ("worktree/",),
    "<sqlite3.h": ("worktree/",),
    "<zstd.h": ("worktree/",),
    "<curl/": ("agent/http/", "sandbox/backends/kubernetes/"),
    "<archive": ("sandbox/backends/kubernetes/",),
    "<pcre2.h": ("agent/",),
    "<yaml.h": ("agent/prompt/",),
    "<cmark.h": ("agent/prompt/",),
    "<gumbo.h": ("agent/web/",),
    "<histedit.h": ("tui/",),
    "<curses.h": ("tui/",),
}


def place_in(folder: str, path: str) -> tuple[int, str] | None:
    """Give the rank and the name of the part of `folder` that holds `path`."""
    name, slash, _ = path.removeprefix(folder).partition("/")
    candidates = [f"{name}/"] if slash else [name.removesuffix(".c").removesuffix(".h"), "*"]
    for part in candidates:
        for rank, parts in enumerate(ORDER.get(folder, ("*",))):
            if part in parts.split():
                return rank, part
    return None


def folders_of(path: str) -> list[str]:
    return ["", *(path[: i + 1] for i, character in enumerate(path) if character == "/")]


def objection(source: str, header: str) -> str | None:
    if header.startswith("<"):
        users = (users for name, users in LIBRARIES.items() if header.startswith(name))
        return None if source.startswith(next(users, "")) else "that library is not for this folder"
    shared = [folder for folder in folders_of(source) if header.startswith(folder)][-1]
    ours, theirs = place_in(shared, source), place_in(shared, header)
    if ".." in header or not theirs:
        return "name it by its path from the top"
    if ours and ours != theirs and ours[0] >= theirs[0]:
        return f"{shared}{theirs[1]} is not below {shared}{ours[1]}"
    is_inner = header.startswith(CLOSED) and header.count("/") > 1
    allowed = (
        source.startswith(to) for start, to in EXCEPTIONS.items() if header.startswith(start)
    )
    is_barred = (
        source.startswith("config/") and header.startswith("sandbox/") and header not in FOR_CONFIG
    )
    if not shared and (is_barred or (is_inner and not any(allowed))):
        return "it is not part of that folder's public face"
    return None


def violations(root: Path) -> Iterator[str]:
    modules: dict[str, set[str]] = {}
    for source, headers in read_includes(root).items():
        for folder in folders_of(source):
            if not place_in(folder, source):
                yield f"{source} has no place in the order of {folder} in .ci/check_includes.py"
        for header in headers:
            if reason := objection(source, header):
                yield f"{source} may not include {header.lstrip('<')}: {reason}"
        # A source and its header are one module.
        modules.setdefault(source[:-2], set()).update({h[:-2] for h in headers} - {source[:-2]})
    try:
        graphlib.TopologicalSorter(modules).prepare()
    except graphlib.CycleError as circle:
        yield f"these include each other in a circle: {' -> '.join(reversed(circle.args[1]))}"


def main() -> int:
    found = list(violations(Path(__file__).resolve().parent.parent))
    for line in found:
        print(line, file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
