"""Stands in for a cluster: api.py DIRECTORY. It keeps claims, and runs a pod for each.

kubectl.py sends it one line of JSON for each request. It has one thread, as bubblewrap's
--die-with-parent goes by the thread that started it.
"""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
import uuid
from pathlib import Path

VOLUMES = {
    "workspace": "/workspace",
    "uploads": "/uploads",
    "outputs": "/outputs",
    "home": "/home/dgc",
    "tmp": "/tmp",
}


class Refusal(Exception):
    pass


class Pod:
    def __init__(self, claim):
        self.uid = str(uuid.uuid4())
        self.directory = Path("pods", claim).resolve()
        argv = ["bwrap", "--unshare-user", "--unshare-pid", "--die-with-parent"]
        argv += ["--uid", "1000", "--gid", "1000", "--proc", "/proc", "--dev", "/dev"]
        for path in ("/usr", "/etc", "/bin", "/lib", "/lib64"):
            argv += ["--ro-bind-try", path, path]
        for name, path in VOLUMES.items():
            (self.directory / name).mkdir(parents=True)
            argv += ["--bind", str(self.directory / name), path]
        for name in ("sandboxd.py", "faults"):
            argv += ["--ro-bind", os.path.abspath(name), f"/opt/dgc/{name}"]
        self.socket = f"{self.uid}.sock"
        with socket.create_server(self.socket, family=socket.AF_UNIX) as listener:
            self.process = subprocess.Popen(
                [*argv, "/usr/bin/python3", "-IS", "/opt/dgc/sandboxd.py"],
                stdin=listener,
                env={"PATH": "/home/dgc/bin:/usr/bin:/bin", "HOME": "/home/dgc"},
            )

    def end(self):
        self.process.kill()
        self.process.wait()
        subprocess.run(["chmod", "-Rf", "u+rwX", self.directory], check=False)
        shutil.rmtree(self.directory, ignore_errors=True)


class Cluster:
    def __init__(self):
        self.pods = {}

    def load(self, name):
        try:
            return json.loads(Path("claims", name).read_text())
        except FileNotFoundError:
            raise Refusal(f'(NotFound): sandboxclaims "{name}" not found') from None

    def save(self, claim):
        Path("claim.new").write_text(json.dumps(claim))
        os.rename("claim.new", Path("claims", claim["metadata"]["name"]))

    def create(self, claim):
        name = claim["metadata"]["name"]
        if name in self.pods:
            raise Refusal(f'(AlreadyExists): sandboxclaims "{name}" already exists')
        self.pods[name] = Pod(name)
        self.save(claim)

    def patch(self, name, change):
        claim = self.load(name)
        claim["spec"]["lifecycle"].update(change["spec"]["lifecycle"])
        self.save(claim)

    def delete(self, name):
        if name in self.pods:
            self.pods.pop(name).end()
            Path("claims", name).unlink()

    def evict(self, name):
        self.pods[name].end()
        self.pods[name] = Pod(name)

    def claim(self, name):
        waiting = Path("faults/waiting")
        reason = waiting.read_text() if waiting.exists() else None
        condition = {
            "type": "Ready",
            "status": "False" if reason else "True",
            "reason": reason or "DependenciesReady",
            "message": "from the stand-in",
        }
        status = {"conditions": [condition], "sandbox": {"name": f"box-{name}"}}
        return {**self.load(name), "status": status}

    def sandbox(self, name):
        pod = "pod-" + name.removeprefix("box-")
        return {"metadata": {"annotations": {"agents.x-k8s.io/pod-name": pod}}}

    def pod(self, name):
        pod = name.startswith("pod-") and self.pods.get(name.removeprefix("pod-"))
        if not pod:
            raise Refusal(f'(NotFound): pods "{name}" not found')
        return {"metadata": {"uid": pod.uid}, "spec": {}, "socket": pod.socket}

    def pool(self, name):
        if name != "dgc":
            raise Refusal(f'(NotFound): sandboxwarmpools "{name}" not found')
        return {"spec": {"sandboxTemplateRef": {"name": "template"}}}

    def template(self, _name):
        return {"spec": json.loads(Path("template.json").read_text())}

    def expire(self):
        if os.path.exists("faults/expiry"):
            return
        now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
        for name in list(self.pods):
            lifecycle = self.load(name)["spec"]["lifecycle"]
            if lifecycle["shutdownPolicy"] == "Delete" and lifecycle["shutdownTime"] <= now:
                self.delete(name)

    def answer(self, line):
        verb, *arguments = json.loads(line)
        try:
            return {"result": getattr(self, verb)(*arguments)}
        except Refusal as refusal:
            return {"error": f"Error from server {refusal}"}


def main():
    os.chdir(sys.argv[1])
    for name in ("claims", "pods", "faults"):
        os.makedirs(name, exist_ok=True)
    cluster = Cluster()
    server = socket.create_server("api.sock", family=socket.AF_UNIX)
    server.settimeout(0.1)
    print("listens", flush=True)
    while True:
        cluster.expire()
        try:
            client, _ = server.accept()
            with client, client.makefile() as lines:
                if line := lines.readline():
                    client.sendall(json.dumps(cluster.answer(line)).encode())
        except (TimeoutError, ConnectionError):
            continue


main()
