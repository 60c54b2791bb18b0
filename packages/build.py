"""The part of scripts/dist that packs a build for PyPI, npm and MCP clients. Usage: build.py PROGRAM VERSION FOLDER"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from binary import Binary, inspect

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
# What .github/workflows/release.yml builds.
PLATFORMS = ["darwin-arm64", "darwin-x64", "linux-arm64", "linux-x64", "win32-arm64", "win32-x64"]

Json = dict[str, Any]


@dataclass(frozen=True)
class Release:
    binary: Binary
    version: str
    out: Path
    # OWNER/NAME. The registries check it against the workflow that publishes.
    repository: str | None

    def template(self, name: str) -> Json:
        text = (HERE / name).read_text("utf-8")
        for key, value in {"VERSION": self.version, "PROGRAM": self.binary.file_name, "OS": self.binary.os}.items():
            text = text.replace(f"@{key}@", value)
        return dict(json.loads(text))

    @property
    def server(self) -> Json:
        """The entry for the MCP registry, which looks for its name in each package that it lists."""
        server = self.template("server.json")
        if self.repository:
            server["name"] = f"io.github.{self.repository}"
            server["repository"] = {"url": f"https://github.com/{self.repository}", "source": "github"}
        return server


def wheel(release: Release, work: Path) -> None:
    """The Python SDK, with the program where installers put it on PATH, so that it starts with no Python."""
    run(sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", work, cwd=ROOT / "sdk/python")
    (pure,) = work.glob("*.whl")
    name = pure.name.removesuffix("-py3-none-any.whl")
    run(sys.executable, "-m", "wheel", "unpack", "--dest", work, pure)
    folder = work / name
    install(release.binary, folder / f"{name}.data/scripts")

    info = folder / f"{name}.dist-info"
    (info / "licenses").mkdir(exist_ok=True)
    shutil.copy(ROOT / "LICENSE", info / "licenses")
    tags = (info / "WHEEL").read_text("utf-8").replace("Root-Is-Purelib: true", "Root-Is-Purelib: false")
    write(info / "WHEEL", tags.replace("py3-none-any", f"py3-none-{release.binary.wheel_tag}"))
    metadata = (info / "METADATA").read_text("utf-8").rstrip()
    write(info / "METADATA", f"{metadata}\n\n<!-- mcp-name: {release.server['name']} -->\n")
    run(sys.executable, "-m", "wheel", "pack", "--dest-dir", release.out, folder)


def npm_program(release: Release, work: Path) -> None:
    binary = release.binary
    install(binary, work / "bin")
    package = {
        "name": f"deskhand-{binary.platform}",
        "description": f"The program of the package deskhand, for {binary.platform}",
        "license": "MIT",
        "os": [binary.os],
        "cpu": [binary.cpu],
        **({"libc": [binary.libc]} if binary.libc else {}),
        # Yarn would otherwise leave it in a zip file, where it cannot run.
        "preferUnplugged": True,
    }
    npm_pack(release, work, package)


def npm_sdk(release: Release, work: Path) -> None:
    source = ROOT / "sdk/typescript"
    run(
        "node",
        source / "node_modules/typescript/bin/tsc",
        "-p",
        source / "tsconfig.build.json",
        "--outDir",
        work / "dist",
    )
    shutil.copy(source / "README.md", work)
    # A checkout runs the sources, and Node runs no TypeScript from node_modules.
    package = json.loads(re.sub(r'src/(\w+)\.ts"', r'dist/\1.js"', (source / "package.json").read_text("utf-8")))
    package["optionalDependencies"] = {f"deskhand-{platform}": release.version for platform in PLATFORMS}
    package["mcpName"] = release.server["name"]
    npm_pack(release, work, package)


def npm_pi(release: Release, work: Path) -> None:
    source = ROOT / "integrations/pi"
    shutil.copytree(source, work, ignore=shutil.ignore_patterns("node_modules"), dirs_exist_ok=True)
    package = json.loads((source / "package.json").read_text("utf-8"))
    package["dependencies"]["deskhand"] = release.version
    npm_pack(release, work, package)


def npm_pack(release: Release, folder: Path, package: Mapping[str, Any]) -> None:
    published = {key: value for key, value in package.items() if key not in ("private", "devDependencies")}
    published["version"] = release.version
    if release.repository:
        published["repository"] = {"type": "git", "url": f"git+https://github.com/{release.repository}.git"}
    write_json(folder / "package.json", published)
    shutil.copy(ROOT / "LICENSE", folder)
    run(
        "npm",
        "pack",
        "--offline",
        "--no-update-notifier",
        "--loglevel=error",
        "--pack-destination",
        release.out,
        cwd=folder,
    )


def mcp(release: Release, work: Path) -> None:
    write_json(release.out / "server.json", release.server)
    write_json(work / "manifest.json", release.template("manifest.json"))
    program = install(release.binary, work / "server")
    name = f"deskhand-{release.version}-{release.binary.platform}.mcpb"
    with zipfile.ZipFile(release.out / name, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as bundle:
        bundle.write(work / "manifest.json", "manifest.json")
        bundle.write(ROOT / "LICENSE", "LICENSE")
        bundle.write(program, f"server/{program.name}")


def install(binary: Binary, folder: Path) -> Path:
    folder.mkdir(parents=True)
    program = shutil.copyfile(binary.path, folder / binary.file_name)
    program.chmod(0o755)
    return program


def write(path: Path, text: str) -> None:
    path.write_text(text, "utf-8", newline="\n")


def write_json(path: Path, value: Json) -> None:
    write(path, json.dumps(value, indent=2) + "\n")


def run(program: str, *args: str | Path, cwd: Path | None = None) -> None:
    # On Windows npm is npm.cmd, which only a search finds.
    ran = subprocess.run([shutil.which(program) or program, *args], cwd=cwd, capture_output=True, text=True)
    if ran.returncode != 0:
        raise SystemExit(f"{program} {' '.join(map(str, args))} failed:\n{ran.stdout}{ran.stderr}")


def main(program: str, version: str, folder: str) -> None:
    release = Release(inspect(Path(program)), version, Path(folder).resolve(), os.environ.get("GITHUB_REPOSITORY"))
    release.out.mkdir(parents=True, exist_ok=True)
    # Nearly all the time goes into compressing the program.
    with tempfile.TemporaryDirectory() as work, ThreadPoolExecutor() as pool:
        steps = [npm_program, wheel, mcp, npm_sdk, npm_pi]
        list(pool.map(lambda step: step(release, Path(tempfile.mkdtemp(dir=work))), steps))


if __name__ == "__main__":
    main(*sys.argv[1:])
