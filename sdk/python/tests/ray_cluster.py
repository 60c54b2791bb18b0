"""Fleets on two Ray nodes. Only test_fleet_ray.py may start this."""

import json
import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
import ray
from deskhand import fleet
from fleet_support import Echo, count_try, manual_examples, tries, wait_for, write_note
from ray.cluster_utils import Cluster

HOME = Path.home()
# Ray would ask a metadata address about a TPU that it found.
NODE = {"num_cpus": 1, "num_gpus": 0, "resources": {"TPU": 0}, "include_dashboard": False}
LOOPBACK = "127.0.0.1"


def processes() -> dict[int, str]:
    found = {}
    for process in Path("/proc").glob("[0-9]*"):
        # One that has ended has no command line.
        with suppress(OSError):
            if int(process.name) not in (1, os.getpid()) and (command := (process / "cmdline").read_text()):
                found[int(process.name)] = command
    return found


def desktops() -> int:
    return sum("Xvfb" in command for command in processes().values())


def ray_is_never_started():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ray, "init", lambda **_: pytest.fail("Ray was started"))
        patch.setenv("RAY_ADDRESS", "local")
        for address in [True, "", "local", "local://", "auto"]:
            with pytest.raises(ValueError, match="Ray cluster"):
                fleet.run(Echo, abs, 1, ray=address)


def a_node_is_lost(cluster, doomed):
    doomed_id = doomed.node_id

    def policy(observation):
        count_try(HOME, "note")
        if ray.get_runtime_context().get_node_id() == doomed_id:
            (HOME / "doomed").touch()
            time.sleep(1000)
        # Otherwise this node might play every episode.
        wait_for((HOME / "lost").exists)
        return write_note(observation)

    def lose():
        wait_for(lambda: (HOME / "doomed").exists() and desktops() == 2)
        cluster.remove_node(doomed, allow_graceful=False)
        (HOME / "lost").touch()

    with ThreadPoolExecutor() as pool:
        lost = pool.submit(lose)
        results = fleet.run("deskhand/WriteNote-v0", policy, 3, results=HOME / "results")
        lost.result()
    assert [(one.seed, one.reward) for one in results] == [(0, 1), (1, 1), (2, 1)], results
    written = [json.loads(line) for line in (HOME / "results").read_text().splitlines()[1:]]
    assert sorted(line["seed"] for line in written) == [0, 1, 2]
    assert tries(HOME, "note") > 3
    wait_for(lambda: desktops() == 0)


def crashes_are_retried_or_reported():
    def policy(seed):
        number = count_try(HOME, seed)
        if (seed, number) == (1, 1):
            os.kill(os.getpid(), signal.SIGKILL)
        if seed == 2 or (seed, number) == (0, 1):
            raise RuntimeError("the model is down")
        return 1

    results = fleet.run(Echo, policy, 3, retries=1)
    assert [one.reward for one in results] == [1, 1, None], results
    assert [tries(HOME, seed) for seed in range(3)] == [2, 2, 2]
    assert "the model is down" in results[2].error
    [hung] = fleet.run(Echo, lambda seed: time.sleep(1000), 1, retries=0, timeout=1)
    assert hung.reward is None and "took more than 1 s" in hung.error, hung


def the_manuals_example_joins_by_address(address):
    [example] = [example for example in manual_examples() if "ray=" in example]
    names = {"fleet": fleet, "policy": write_note, "address": address}
    exec(example, names)
    assert [one.reward for one in names["results"]] == [1, 1], names["results"]
    assert not ray.is_initialized()


def main():
    assert (HOME / "ray_bootstrap_config.yaml").exists()
    assert len(Path("/proc/net/route").read_text().splitlines()) <= 1, "this is not a network namespace of its own"
    ray_is_never_started()
    cluster = Cluster()
    try:
        cluster.add_node(node_ip_address=LOOPBACK, **NODE)
        doomed = cluster.add_node(node_ip_address=LOOPBACK, **NODE)
        ray.init(address=cluster.address, include_dashboard=False, _node_ip_address=LOOPBACK)
        a_node_is_lost(cluster, doomed)
        crashes_are_retried_or_reported()
        ray.shutdown()
        the_manuals_example_joins_by_address(cluster.address)
    finally:
        ray.shutdown()
        cluster.shutdown()
    try:
        wait_for(lambda: all("ray_process_reaper" in command for command in processes().values()))
    except AssertionError:
        raise AssertionError(f"These are left: {processes()}") from None


if __name__ == "__main__":
    main()
