"""Tells where a build runs, from the file itself: the machine that packs it may be newer, or be emulated."""

import re
import struct
import subprocess
from dataclasses import dataclass
from pathlib import Path

# Those of the libraries that manylinux allows which a Rust program links.
MANYLINUX_LIBRARIES = re.compile(r"lib(c|m|dl|rt|util|pthread|gcc_s)\.so\.\d+|ld-linux.*")


@dataclass(frozen=True)
class Binary:
    path: Path
    # These three are in npm's words.
    os: str
    cpu: str
    libc: str | None
    wheel_tag: str

    @property
    def platform(self) -> str:
        return f"{self.os}-{self.cpu}"

    @property
    def file_name(self) -> str:
        return "deskhand.exe" if self.os == "win32" else "deskhand"


def inspect(path: Path) -> Binary:
    with path.open("rb") as file:
        header = file.read(4096)
    try:
        if header.startswith(b"\x7fELF"):
            return _linux(path, header)
        if header.startswith(b"\xcf\xfa\xed\xfe"):
            return _macos(path, header)
        if header.startswith(b"MZ"):
            return _windows(path, header)
    except KeyError:
        pass
    raise SystemExit(f"{path} is not a program for Linux, macOS or Windows on x86-64 or Arm64.")


def _linux(path: Path, header: bytes) -> Binary:
    cpu, arch = {62: ("x64", "x86_64"), 183: ("arm64", "aarch64")}[struct.unpack_from("<H", header, 18)[0]]
    needs = subprocess.check_output(["readelf", "--wide", "--dynamic", "--version-info", path], text=True)
    glibc = max(map(int, re.findall(r"GLIBC_2\.(\d+)", needs)), default=None)
    libraries = re.findall(r"\(NEEDED\).*\[(.+)\]", needs)
    is_portable = glibc is not None and all(map(MANYLINUX_LIBRARIES.fullmatch, libraries))
    # The plain tag promises nothing. pip installs such a file, and PyPI refuses it.
    tag = f"manylinux_2_{glibc}_{arch}" if is_portable else f"linux_{arch}"
    return Binary(path, "linux", cpu, "glibc" if glibc else None, tag)


def _macos(path: Path, header: bytes) -> Binary:
    cpu, arch = {0x1000007: ("x64", "x86_64"), 0x100000C: ("arm64", "arm64")}[struct.unpack_from("<I", header, 4)[0]]
    commands = subprocess.check_output(["otool", "-l", path], text=True)
    oldest = re.search(r"(?:minos|LC_VERSION_MIN_MACOSX\s+cmdsize \d+\s+version) (\d+)\.(\d+)", commands)
    if not oldest:
        raise SystemExit(f"{path} does not say which macOS it needs.")
    major, minor = map(int, oldest.groups())
    # From macOS 11 on, installers know only whole versions.
    if major >= 11 and minor > 0:
        major, minor = major + 1, 0
    return Binary(path, "darwin", cpu, None, f"macosx_{major}_{minor}_{arch}")


def _windows(path: Path, header: bytes) -> Binary:
    machine = struct.unpack_from("<H", header, struct.unpack_from("<I", header, 60)[0] + 4)[0]
    cpu, tag = {0x8664: ("x64", "win_amd64"), 0xAA64: ("arm64", "win_arm64")}[machine]
    return Binary(path, "win32", cpu, None, tag)
