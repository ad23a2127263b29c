"""Has the first release fill a home, and packs that as home.tar.gz. See README.md."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tarfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

HOME = Path("/var/tmp/first-release")
ENVIRONMENT = {"HOME": str(HOME), "PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}
PORT = 18434
replies = []


class Model(BaseHTTPRequestHandler):
    def answer(self, body):
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def do_GET(self):
        if self.headers["Authorization"]:
            self.answer({"data": [{"id": "stored-model"}]})
        else:
            self.send_error(401)

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        reply = replies.pop(0)
        message = reply() if callable(reply) else reply
        if message:
            self.answer({"choices": [{"message": message, "finish_reason": "stop"}]})
        else:
            self.send_error(400)

    def log_message(self, *arguments):
        pass


def says(text):
    return {"role": "assistant", "content": text, "reasoning_content": "an old thought"}


def calls(*pairs):
    """The ids repeat between replies, and have characters that other APIs refuse."""
    listed = [
        {
            "id": f"functions.{name}:{index}",
            "type": "function",
            "function": {"name": name, "arguments": json.dumps(arguments)},
        }
        for index, (name, arguments) in enumerate(pairs)
    ]
    return says("") | {"tool_calls": listed}


def runs(command):
    return calls(("bash", {"command": command}))


def host(script):
    subprocess.run(["bash", "-ec", script], env=ENVIRONMENT, check=True)


def start(*arguments, **variables):
    command = [BUILD / "dgc", *arguments]
    return subprocess.Popen(command, env=ENVIRONMENT | variables, stdin=subprocess.PIPE, text=True)


def dgc(lines, *arguments, **variables):
    process = start(*arguments, **variables)
    process.communicate(lines)
    assert not replies, replies
    return process.returncode


def enter_project(name):
    (HOME / "code" / name).mkdir(parents=True)
    os.chdir(HOME / "code" / name)
    host(
        "git init -q -b main --template=; echo one > file.txt; echo gone > gone; mkdir src\n"
        "echo unchanged > src/kept; ln -s kept src/link; printf '\\0\\1' > src/binary\n"
        "echo '#!/bin/sh' > src/run; chmod +x src/run; echo '*.log' > .gitignore\n"
        "git add .; git commit -qm first"
    )


def on_screen(*steps):
    """Waits for each text, and then types its line."""
    tmux = ["tmux", "-S", str(HOME / "tmux")]
    subprocess.run(
        [*tmux, "new", "-d", shlex.quote(str(BUILD / "dgc"))], env=ENVIRONMENT, check=True
    )
    for text, *keys in steps:
        while text not in subprocess.check_output([*tmux, "capture-pane", "-p"], text=True):
            time.sleep(0.1)
        time.sleep(1)
        subprocess.run([*tmux, "send-keys", *keys, "Enter"], check=True)
    while subprocess.run([*tmux, "has"], capture_output=True).returncode == 0:
        time.sleep(0.1)


def record_settings_and_history():
    host(
        """mkdir -m 700 ~/.dgc ~/data; echo granted > ~/data/file; mkdir .dgc
        echo '{"max_tokens": 777, "sandbox_hide": ["hidden.log"], "theme": "of another program"}' \\
            > ~/.dgc/config.json
        echo '{"mcp_env": {"server": {"TOKEN": "made-up-token"}}}' > ~/.dgc/secrets.json
        echo 'echo the hook ran' > .dgc/hook; chmod +x .dgc/hook
        echo '{"hooks": {"PostToolUse": [{"matcher": "list_dir", "command": ".dgc/hook"}]}}' \\
            > .dgc/config.json
        echo '{"allow": ["Bash(uname)"]}' > .dgc/permissions.json"""
    )
    on_screen(
        ("sandbox on", "/connect"),
        ("Ollama", "another"),
        ("", f"http://127.0.0.1:{PORT}/v1"),
        ("Its key, unseen", "made-up-key"),
        ("stored-model",),
        ("stored-model · ctx", "!echo café", "C-j", "echo second line"),
        ("second line", "/exit"),
    )
    dgc(
        "/trust yes\n/permissions allow Bash(cat *)\n/permissions deny Bash(git push *)\n"
        "/sandbox allow read ~/data save\n/sandbox allow env STORED save\n!exit 7\n"
    )


def record_conversations():
    replies.extend([says("replaced answer"), says("a summary"), None, says("later answer")])
    dgc("replaced prompt\n/compact\ntaken back\nlater prompt\n")
    first = calls(("bash", {"command": "expr 40 + 2"}), ("read_file", {"path": "absent"}))
    replies.extend([first, says("first answer"), runs("expr 50 + 3")])
    replies.append(says("second answer"))
    dgc("first prompt\nsecond prompt\n", "--mode", "auto")


def record_checkpoints():
    """dgc is killed during the last turn."""
    replies.extend([runs("echo two > file.txt; rm gone src/link src/binary src/run"), says("ok")])
    replies.extend([runs("echo three > file.txt; echo new > added"), says("ok")])
    dgc("first\nsecond\n", "--mode", "auto")
    process = start("--mode", "auto", "-p", "third")
    replies.extend([runs("echo four > file.txt; mkdir made; echo new > made/new"), process.kill])
    process.communicate("")


def queue_task(*ending):
    work = (
        "echo two > file.txt; rm gone; mkdir -p new/deep; echo new > new/deep/f; "
        "ln -s file.txt link; chmod +x src/kept; echo wanted > wanted.log"
    )
    task = calls(("task", {"description": "the stored task", "prompt": "work"}))
    replies.extend([task, runs(work), *ending])


def record_kept_task():
    host("echo conflict > file.txt")
    queue_task(says("worked"), says("ok"))
    dgc("go\n", "--mode", "auto")


def record_killed_task():
    process = start("--mode", "auto", "-p", "go")
    queue_task(process.kill)
    process.communicate("")


def record_journal():
    """Kills dgc at ever later steps of a merge, until that has changed two paths."""
    others = set(HOME.glob(".dgc/worktrees/*/*"))
    record_kept_task()
    host("git checkout -q .")
    (task,) = set(HOME.glob(".dgc/worktrees/*/*")) - others
    rig = {"LD_PRELOAD": str(BUILD / "tests/rigs/crash.so"), "STEPS": str(HOME / "steps")}
    for step in range(1, 100):
        (HOME / "steps").write_text("")
        assert dgc(f"/tasks apply {task.name}\n", KILL_AT=str(step), **rig) == -signal.SIGKILL
        if Path("file.txt").read_text() == "two\n" and not Path("gone").exists():
            return
        dgc("")


def without_owner(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


BUILD = Path(sys.argv[1]).resolve()
ARCHIVE = Path(__file__).resolve().with_name("home.tar.gz")
os.umask(0o022)
HOME.mkdir()
(HOME / ".gitconfig").write_text("[user]\n\tname = Tester\n\temail = tester@example.org\n")
server = ThreadingHTTPServer(("127.0.0.1", PORT), Model)
threading.Thread(target=server.serve_forever, daemon=True).start()
enter_project("project")
record_settings_and_history()
record_conversations()
enter_project("turns")
record_checkpoints()
enter_project("task")
record_kept_task()
enter_project("killed-task")
record_killed_task()
enter_project("cut-off")
record_journal()
with tarfile.open(ARCHIVE, "w:gz") as archive:
    for name in (".dgc", "code", "data"):
        archive.add(HOME / name, name, filter=without_owner)
shutil.rmtree(HOME)
