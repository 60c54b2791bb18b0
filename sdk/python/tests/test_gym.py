import json
import os
import signal
from functools import partial

import gymnasium
import pytest
from deskhand import DeskhandError
from deskhand.gym import DesktopEnv
from fleet_support import processes_with, wait_for, write_note
from gymnasium.utils.env_checker import check_env

TEXT = "Zoë 美咲 😀"
SAVE = {"op": "press", "keys": ["ctrl+s"]}


def open_note(desktop):
    (desktop.home / "note.txt").write_text(TEXT, encoding="utf-8")
    desktop.launch("mousepad", open=desktop.home / "note.txt", timeout=60)


def nothing(desktop):
    return 0


def numbered(desktop, rng, options):
    return f"{TEXT} {rng.integers(10**9)} {options}"


@pytest.fixture(scope="module")
def editor():
    with DesktopEnv(open_note, nothing, max_steps=None, size=(1400, 600)) as env:
        yield env, env.reset()[0]


@pytest.mark.filterwarnings("error")
def test_gymnasiums_checker_passes():
    with DesktopEnv(numbered, nothing, size=(400, 300), render_mode="rgb_array") as env:
        check_env(env)


def test_an_observation_has_the_windows_text_and_the_screen(editor):
    env, observation = editor
    assert TEXT in observation["text"] and observation in env.observation_space
    assert observation["image"].shape == (600, 1400, 3) and observation["image"].std() > 0


@pytest.mark.parametrize(
    "action",
    ["", "click Save", "[", "null", "7", "[]", "[7]", "[NaN]", "\ud800", "\0", "[" * 5000, '[{"op": "fly"}]', None],
    ids=lambda action: ascii(action)[:20],
)
def test_a_malformed_action_is_an_observation(editor, action):
    observation, reward, terminated, truncated, info = editor[0].step(action)
    assert (reward, terminated, truncated, info) == (0, False, False, {"error": "INVALID_ARGS"})
    assert "INVALID_ARGS" in observation["text"] and TEXT in observation["text"]


def test_a_failed_action_is_an_observation(editor):
    steps = [{"op": "click", "on": "button:Missing", "timeout_ms": 2000}]
    observation, *_, info = editor[0].step(json.dumps({"steps": steps, "timeout_ms": 30_000}))
    assert info["error"] in ("ELEMENT_NOT_FOUND", "TIMEOUT")
    assert f"{info['error']}: Step 1" in observation["text"] and "hint:" in observation["text"]


def test_the_policy_may_do_only_what_an_agent_may(editor, tmp_path):
    (tmp_path / "mine.png").write_text("private")
    see = {"op": "see"}
    for batch, code in [
        ([{"op": "app_launch", "name": "touch", "args": [str(tmp_path / "made")]}], "POLICY_DENIED"),
        ([{"op": "app_launch", "name": "mousepad", "open": [str(tmp_path / "mine.png")]}], "POLICY_DENIED"),
        ([{"op": "clipboard_set", "file": [str(tmp_path / "mine.png")]}], "POLICY_DENIED"),
        ([{**see, "screenshot": str(tmp_path / "mine.png")}], "POLICY_DENIED"),
        ([{**see, "sandbox": "other"}], "INVALID_ARGS"),
        ({"steps": [see], "sandbox": "other"}, "INVALID_ARGS"),
        ({"steps": [see], "session": "other"}, "INVALID_ARGS"),
    ]:
        observation, *_, info = editor[0].step(json.dumps(batch))
        assert info["error"] == code and "private" not in observation["text"], batch
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("mine.png", "private")]


def test_an_episode_is_truncated_and_a_long_batch_is_stopped():
    with DesktopEnv(nothing, nothing, max_steps=2, step_timeout=0.2, image=False) as env:
        with pytest.raises(gymnasium.error.ResetNeeded):
            env.step("[]")
        for _ in range(2):
            env.reset()
            assert env.step(json.dumps(20 * [{"op": "sleep", "duration_ms": 5000}]))[3:] == (
                False,
                {"error": "TIMEOUT"},
            )
            assert env.step("[]")[3] is True


def test_a_reward_that_is_no_number_raises():
    verdicts = [(0.5, True), (3, False), None, float("nan")]
    with DesktopEnv(nothing, lambda desktop: verdicts.pop(0), image=False) as env:
        env.reset()
        assert [env.step("[]")[1:3] for _ in range(2)] == [(0.5, True), (3, False)]
        for _ in range(2):
            with pytest.raises(TypeError, match="reward must return"):
                env.step("[]")


@pytest.mark.parametrize("service", ["Xvfb", "dbus-daemon --session"])
def test_a_dead_desktop_raises_until_it_is_reset(service):
    with DesktopEnv(nothing, nothing, image=False) as env:
        env.reset()

        def running():
            inside = processes_with("XAUTHORITY", env.desktop.env["XAUTHORITY"])
            return [pid for pid, command in inside.items() if service in command]

        os.kill(running()[0], signal.SIGTERM)
        wait_for(lambda: not running())
        with pytest.raises(DeskhandError):
            env.step("[]")
        env.reset()
        assert env.step("[]")[1] == 0


@pytest.mark.parametrize("vector", [gymnasium.vector.SyncVectorEnv, gymnasium.vector.AsyncVectorEnv])
def test_vector_environments_have_their_own_seeds_and_texts(vector):
    envs = vector(2 * [partial(DesktopEnv, numbered, nothing, size=(400, 300))])
    try:
        first, second = envs.reset(seed=[1, 2], options={"a": 1})[0]["task"]
        assert first != second and first.startswith(TEXT) and first.endswith("{'a': 1}")
        assert envs.reset(seed=[2, 1], options={"a": 1})[0]["task"] == (second, first)
        observations, *_ = envs.step(('[{"op": "walk"}]', '[{"op": "swim"}]'))
        assert "walk" in observations["text"][0] and "swim" in observations["text"][1]
        assert observations in envs.observation_space
    finally:
        envs.close()


def change_setting(observation):
    old, new = observation["text"].split("port = ")[1][:4], observation["task"].split()[4]
    return json.dumps([{"op": "select_text", "text": old}, {"op": "type", "text": new}, SAVE])


def save_copy(observation):
    name = observation["task"].split('"')[1]
    return json.dumps([{"op": "menu_click", "path": "File > Save As"}, {"op": "dialog_file", "path": f"~/{name}"}])


@pytest.mark.parametrize(
    ("task", "solve"), [("WriteNote", write_note), ("ChangeSetting", change_setting), ("SaveCopy", save_copy)]
)
def test_an_example_task_is_judged_by_its_files(task, solve):
    with gymnasium.make(f"deskhand/{task}-v0", image=False) as env:
        env.reset(seed=1)
        assert env.step(json.dumps([{"op": "type", "text": "wrong"}, SAVE]))[1:3] == (0, False)
        observation, _ = env.reset(seed=1)
        assert "wrong" not in observation["text"]
        observation, reward, terminated, *_ = env.step(solve(observation))
        # The app may write its file a moment after its window has settled.
        assert terminated or wait_for(lambda: env.step("[]")[2], 30), observation["text"]
