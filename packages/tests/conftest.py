"""A user's machine: no Rust, no checkout, and no network but a registry on loopback that has the npm tarballs."""

import base64
import hashlib
import json
import os
import subprocess
import tarfile
import tempfile
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
DIST = ROOT / "target/dist"


def only(pattern):
    found = list(DIST.glob(pattern))
    assert len(found) == 1, f"target/dist has {found} for {pattern}. Run scripts/dist."
    return found[0]


def package_json(tarball):
    with tarfile.open(tarball) as archive:
        return json.load(archive.extractfile("package/package.json"))


@dataclass
class User:
    home: Path
    env: dict

    def run(self, *command, cwd=None, status=0, **env):
        options = {"cwd": cwd or self.home, "env": self.env | env, "stdin": subprocess.DEVNULL, "timeout": 300}
        ran = subprocess.run(command, capture_output=True, text=True, **options)
        assert ran.returncode == status, ran.stdout + ran.stderr
        return ran

    def start(self, *command, cwd=None):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        return subprocess.Popen(command, cwd=cwd or self.home, env=self.env, text=True, **pipes)

    def npm_project(self, name, *install):
        folder = self.home / name
        folder.mkdir()
        (folder / "package.json").write_text('{"type": "module"}')
        self.run("npm", "install", *install, cwd=folder)
        return folder


@pytest.fixture(scope="session")
def registry():
    files = {}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = files.get(self.path)
            self.send_response(200 if body else 404)
            self.end_headers()
            self.wfile.write(body or b"{}")

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        url = f"http://127.0.0.1:{server.server_port}"
        for tarball in DIST.glob("*.tgz"):
            package, content = package_json(tarball), tarball.read_bytes()
            digest = base64.b64encode(hashlib.sha512(content).digest()).decode()
            package["dist"] = {"tarball": f"{url}/{tarball.name}", "integrity": f"sha512-{digest}"}
            name, version = package["name"], package["version"]
            index = {"name": name, "dist-tags": {"latest": version}, "versions": {version: package}}
            files |= {f"/{name}": json.dumps(index).encode(), f"/{tarball.name}": content}
        threading.Thread(target=server.serve_forever).start()
        yield url
        server.shutdown()


@pytest.fixture(scope="session")
def user(registry):
    # Short, since it holds sockets. The space is there because people's paths have them.
    with tempfile.TemporaryDirectory(prefix="dh-") as folder:
        programs, home, runtime = (Path(folder, name) for name in ("bin", "a user", "run"))
        for made in programs, home, runtime:
            made.mkdir(mode=0o700)
        node = ROOT / "target/node/bin"
        offered = {path.name: path for path in Path("/usr/bin").iterdir()}
        offered |= {"node": node / "node", "npm": node / "npm", "npx": (node / "npm").resolve().with_name("npx-cli.js")}
        offered |= {name: ROOT / "target/venv/bin" / name for name in ("uv", "uvx")}
        for name, path in offered.items():
            if not name.startswith(("cargo", "rust", "deskhand")):
                (programs / name).symlink_to(path)
        env = {
            "PATH": str(programs),
            "HOME": str(home),
            "LANG": "C.UTF-8",
            "LANGUAGE": "en",
            "USER": os.environ.get("USER", "user"),
            "XDG_RUNTIME_DIR": str(runtime),
            "NPM_CONFIG_REGISTRY": registry,
            "NPM_CONFIG_GLOBALCONFIG": str(home / "no-npmrc"),
            "NPM_CONFIG_AUDIT": "false",
            "NPM_CONFIG_FUND": "false",
            "NPM_CONFIG_UPDATE_NOTIFIER": "false",
            "PIP_NO_INDEX": "1",
            "PIP_DISABLE_PIP_VERSION_CHECK": "1",
            "UV_OFFLINE": "1",
            "UV_NO_CONFIG": "1",
            "UV_PYTHON_DOWNLOADS": "never",
        }
        yield User(home, env)
