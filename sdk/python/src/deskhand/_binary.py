"""Finds the deskhand program."""

import os
import shutil
import sysconfig
from pathlib import Path

from .errors import DriverError

VARIABLE = "DESKHAND_BIN"


def find(executable: str | os.PathLike[str] | None = None) -> str:
    """The one that is named, else the one that was installed with this package, else the one on PATH."""
    if named := executable or os.environ.get(VARIABLE):
        found = shutil.which(os.fspath(named))
        problem = f"{os.fspath(named)!r} is not a program that can be run."
    else:
        found = shutil.which("deskhand", path=os.pathsep.join(_script_folders())) or shutil.which("deskhand")
        problem = "The deskhand program is neither beside this package nor on PATH."
    if found is None:
        raise DriverError(problem, f"Install the wheel for this platform, or set {VARIABLE} to the program's path.")
    return os.path.abspath(found)


def _script_folders() -> list[str]:
    """Where an installer puts a wheel's programs, given where it has put this package."""
    site = Path(__file__).resolve().parents[1]
    schemes = [sysconfig.get_paths(), sysconfig.get_paths(sysconfig.get_preferred_scheme("user"))]
    own = [
        paths["scripts"] for paths in schemes if site in (Path(paths[key]).resolve() for key in ("purelib", "platlib"))
    ]
    # `pip install --target` has bin in the same folder. Another prefix, as `uv run --with` makes, has it beside lib.
    others = [site / "bin"]
    if site.name == "site-packages":
        others += [site.parent.parent / "Scripts", site.parent.parent.parent / "bin"]
    return own + [str(folder) for folder in others]
