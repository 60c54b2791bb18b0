"""Runs ray_cluster.py where Ray can reach nothing but itself.

At its start Ray 2.61 asks the cloud providers' metadata addresses where it runs, even with usage statistics and the
dashboard off, unless ~/ray_bootstrap_config.yaml exists. Its other look outside, for the machine's address, is switched
off by RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from fleet_support import TESTS

# In a new network namespace an X server cannot see which displays are taken, and would replace their sockets.
PREPARE = 'ip link set lo up && mkdir -p /tmp/.X11-unix && mount -t tmpfs x /tmp/.X11-unix && "$@"'


def test_a_fleet_on_two_nodes_survives_the_loss_of_one():
    # Ray's sockets need a short path.
    with tempfile.TemporaryDirectory(dir="/tmp") as home:
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        variables = {name: value for name, value in os.environ.items() if not name.startswith(("RAY_", "XDG_"))} | {
            "HOME": home,
            "RAY_TMPDIR": home,
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_USAGE_STATS_REPORT_URL": "http://127.0.0.1:9",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
            "DESKHAND_RUNTIME_DIR": f"{home}/run",
            "PATH": f"{os.environ['PATH']}:/usr/sbin",
            "PYTHONPATH": os.pathsep.join(os.path.abspath(folder) for folder in [TESTS, *sys.path]),
        }
        user = [] if os.geteuid() == 0 else ["--map-root-user"]
        # With process ids of its own, it can list all that is left, and a failure leaves nothing.
        isolated = [
            "unshare",
            *user,
            "--net",
            "--pid",
            "--mount-proc",
            "--kill-child",
            "sh",
            "-c",
            f"{PREPARE}; exit",
            "sh",
        ]
        program = [sys.executable, str(TESTS / "ray_cluster.py")]
        subprocess.run([*isolated, *program], env=variables, cwd=home, check=True, timeout=600)
