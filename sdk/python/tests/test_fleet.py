import json
import os
import random
import signal
import subprocess
import sys
import time
import uuid
from functools import partial
from pathlib import Path

import pytest
from deskhand import fleet
from deskhand.fleet._naming import run_name
from deskhand.fleet._results_file import open_for_run
from fleet_support import Echo, count_try, manual_examples, processes_with, tries, wait_for


def double(seed):
    return 2 * seed


def test_each_episode_of_each_task_has_one_result(capfd):
    results = fleet.run({"a": Echo, "b": lambda: Echo()}, lambda seed: seed + 1, [5, 3], workers=2)
    assert [(one.task, one.seed, one.reward) for one in results] == [("a", 5, 6), ("a", 3, 4), ("b", 5, 6), ("b", 3, 4)]
    assert str(results) == "4 of 4 episodes finished, mean reward 5.000"
    assert "4/4" in capfd.readouterr().err


def test_a_class_gives_each_episode_a_new_policy_and_none_gives_up():
    class Counting:
        calls = 0

        def __call__(self, seed):
            self.calls += 1
            return self.calls if seed else None

    results = fleet.run(Echo, Counting, 3, workers=1)
    assert [(one.reward, one.terminated, one.actions) for one in results] == [
        (0, False, []),
        (1, True, ["1"]),
        (1, True, ["1"]),
    ]


def test_a_crash_is_retried_and_then_reported_with_no_reward(tmp_path):
    def policy(seed):
        number = count_try(tmp_path, seed)
        if seed == 0 or (seed, number) == (1, 1):
            raise RuntimeError("the model is down")
        if seed == 2 or (seed, number) == (3, 1):
            os.kill(os.getpid(), signal.SIGKILL)
        if seed == 4:
            sys.exit(0)
        return float("nan") if seed == 5 else 1

    results = fleet.run(Echo, policy, 7, workers=2, retries=1)
    assert [one.reward for one in results] == [None, 1, None, 1, None, None, 1]
    assert [tries(tmp_path, seed) for seed in range(7)] == [2, 2, 2, 2, 2, 2, 1]
    assert "the model is down" in results[0].error and "signal 9" in results[2].error
    assert str(results) == "3 of 7 episodes finished, mean reward 1.000; 4 failed and have no reward"


def test_a_hung_episode_has_no_reward_even_if_the_policy_catches_everything():
    def policy(seed):
        try:
            time.sleep(1000)
        except BaseException:
            if seed == 0:
                raise

    results = fleet.run(Echo, policy, 2, workers=1, retries=0, timeout=1)
    assert all("took more than 1 s" in one.error for one in results)
    assert results.mean_reward is None


def test_a_frozen_worker_is_ended(monkeypatch):
    monkeypatch.setattr("deskhand.fleet._local.GRACE", 0.5)
    [result] = fleet.run(Echo, lambda seed: os.kill(os.getpid(), signal.SIGSTOP), 1, retries=0, timeout=1)
    assert "took more than 1 s" in result.error


def test_a_run_goes_on_with_what_is_missing_torn_or_failed(tmp_path):
    path = tmp_path / "new folder" / "results.jsonl"

    def policy(seed):
        return 1 / 0 if count_try(tmp_path, seed) == seed == 1 else seed

    assert len(fleet.run(Echo, policy, 3, results=path, workers=1, retries=0).failed) == 1
    path.write_bytes(path.read_bytes()[:-9])
    results = fleet.run(Echo, policy, 4, results=path, workers=1)
    assert [one.reward for one in results] == [0, 1, 2, 3]
    assert [tries(tmp_path, seed) for seed in range(4)] == [1, 2, 2, 1]
    assert fleet.load(path) == results == fleet.run(Echo, policy, 4, results=path)
    assert tries(tmp_path, 3) == 1


VERSION_1 = (
    b'{"format": "deskhand-fleet", "version": 1, "name": "run"}\n'
    b'{"task": "a", "seed": 0, "reward": null, "terminated": false, "truncated": false, "seconds": 0.0, "actions": [], '
    b'"error": "down"}\n'
    b'{"task": "a", "seed": 1, "reward": 0.5, "terminated": false, "truncated": true, "seconds": 2.0, '
    b'"actions": ["[]"], "error": null}\n'
    b'{"task": "a", "seed": 0, "reward": 1.0, "terminated": true, "truncated": false, "seconds": 1.0, "actions": [], '
    b'"error": null}\n'
)


@pytest.mark.parametrize(
    "content", [VERSION_1, b"\xef\xbb\xbf" + VERSION_1.replace(b"\n", b"\r\n\r\n"), VERSION_1[:-1]]
)
def test_version_1_is_read(tmp_path, content):
    (tmp_path / "file").write_bytes(content)
    assert fleet.load(tmp_path / "file") == [
        fleet.EpisodeResult("a", 0, 1.0, terminated=True, seconds=1.0),
        fleet.EpisodeResult("a", 1, 0.5, truncated=True, seconds=2.0, actions=["[]"]),
    ]


def test_a_file_that_is_cut_anywhere_keeps_its_whole_lines(tmp_path):
    path, added = tmp_path / "file", fleet.EpisodeResult("b", 0, 1.0, actions=["é\u2028\n"])
    ends = [index for index, byte in enumerate(VERSION_1) if byte == ord("\n")]
    for length in [0, 5, *ends, *random.Random(1).sample(range(len(VERSION_1)), 30)]:
        path.write_bytes(VERSION_1[:length])
        with open_for_run(path, "run") as file:
            file.append(added)
        lines = [json.loads(line) for line in path.read_text().splitlines()]
        assert len(lines) == max(1, sum(end <= length for end in ends)) + 1
        assert fleet.load(path)[-1] == added


@pytest.mark.parametrize(
    ("content", "why"),
    [
        (b"my notes", "not a fleet's"),
        (b'{"a": 1}\n', "not a fleet's"),
        (b"\xff\x00\n\x01", "not a fleet's"),
        (VERSION_1.replace(b'"version": 1', b'"version": 2'), "version 2"),
        (VERSION_1.replace(b'"run"', b'"other"') + b'{"ta', "holds the run 'other'"),
        (VERSION_1.replace(b"0.5", b"0.5,"), "Line 3"),
        (VERSION_1.replace(b'"down"', b"null"), "Line 2"),
    ],
)
def test_a_file_that_is_not_this_runs_is_refused_and_kept(tmp_path, content, why):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(fleet.ResultsFileError, match=why):
        fleet.run(Echo, double, 1, results=tmp_path / "file", name="run")
    assert (tmp_path / "file").read_bytes() == content


def test_a_second_writer_is_refused(tmp_path):
    with open_for_run(tmp_path / "file", "run"), pytest.raises(fleet.ResultsFileError, match="Another run"):
        fleet.run(Echo, double, 1, results=tmp_path / "file", name="run")


def test_runs_are_told_apart_by_their_policies_and_environments():
    class Model:
        def __init__(self, name):
            self.name, self.me = name, self

    def closure(model):
        return lambda seed: model

    def names():
        policies = [double, partial(max, 1), partial(max, 2), Model("a"), Model("b"), closure("a"), closure("b")]
        policies += [lambda seed: 1, lambda seed: 2, lambda seed: seed + 1, lambda seed: seed - 1]
        envs = [Echo, partial(Echo, size=1), partial(Echo, size=2)]
        return [run_name({"task": env}, policy) for env in envs for policy in policies]

    assert names() == names()
    assert len(set(names())) == len(names())


@pytest.mark.parametrize(
    "wrong",
    [
        {"env": Echo()},
        {"env": [Echo, Echo]},
        {"policy": "model"},
        {"episodes": -1},
        {"episodes": [1, 1]},
        {"episodes": [0.5]},
        {"workers": 0},
        {"retries": -1},
        {"timeout": 0},
    ],
)
def test_a_bad_argument_is_refused_before_anything_is_written(tmp_path, wrong):
    with pytest.raises((TypeError, ValueError)):
        fleet.run(**{"env": Echo, "policy": double, "episodes": 1, **wrong}, results=tmp_path / "file")
    assert not (tmp_path / "file").exists()


def test_a_missing_extra_is_named():
    program = """
import sys, deskhand, deskhand.fleet
assert not {"gymnasium", "numpy", "ray", "tqdm", "cloudpickle", "PIL"} & set(sys.modules)
def without(module, work):
    sys.modules[module] = None
    try:
        work()
    except ImportError as error:
        print(error)
without("ray", lambda: deskhand.fleet.run(dict, print, 1, ray=True))
without("gymnasium", lambda: __import__("deskhand.gym"))
without("cloudpickle", lambda: deskhand.fleet.run(dict, print, 1))
"""
    said = subprocess.run([sys.executable, "-c", program], stdout=subprocess.PIPE, text=True, check=True).stdout
    assert [line.split()[-1] for line in said.splitlines()] == ["'deskhand[ray]'", *2 * ["'deskhand[gym]'"]]


STUCK_RUN = """
import os, pathlib, time
from deskhand import fleet
from deskhand.gym import DesktopEnv
def policy(observation):
    if not pathlib.Path("worker").exists():
        pathlib.Path("worker").write_text(str(os.getpid()))
        time.sleep(1000)
fleet.run(lambda: DesktopEnv(lambda desktop: None, lambda desktop: 0, image=False), policy, 1, results="results")
"""


@pytest.mark.parametrize("blow", ["Ctrl-C", "the run is killed", "the worker is killed"])
def test_no_desktop_is_left(tmp_path: Path, blow):
    mark = ("FLEET_TEST", uuid.uuid4().hex)
    # A shell ignores Ctrl-C for what it runs in the background, and that is inherited.
    program = f"import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n{STUCK_RUN}"
    run = subprocess.Popen(
        [sys.executable, "-c", program], cwd=tmp_path, env=dict([*os.environ.items(), mark]), start_new_session=True
    )
    try:
        worker = int(wait_for(lambda: (tmp_path / "worker").exists() and (tmp_path / "worker").read_text()))
        assert any("Xvfb" in command for command in processes_with(*mark).values())
        if blow == "the worker is killed":
            os.kill(worker, signal.SIGKILL)
        else:
            os.killpg(run.pid, signal.SIGINT if blow == "Ctrl-C" else signal.SIGKILL)
        assert (run.wait(120) == 0) == (blow == "the worker is killed")
    finally:
        run.kill()
    wait_for(lambda: not processes_with(*mark))
    assert len(fleet.load(tmp_path / "results")) == (blow == "the worker is killed")


def test_the_manuals_local_examples_run(tmp_path):
    local = [example for example in manual_examples() if "ray=" not in example]
    assert len(local) == 2
    for example in local:
        subprocess.run([sys.executable, "-c", example], cwd=tmp_path, check=True)
    assert len(fleet.load(tmp_path / "notes.jsonl")) == 3
