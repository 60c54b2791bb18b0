"""Locators, assertions and results, on a real app that keeps a journal."""

import pickle
import re
import struct

import deskhand
import pytest
from deskhand import Desktop, expect
from support import LONG, eventually, journal, launch_form


@pytest.fixture
def desktop():
    with Desktop.sandbox() as own:
        yield own


def test_a_form_is_filled_in(desktop):
    name = desktop.app("form").get_by_role("textbox", name="Name")
    app = launch_form(desktop)

    assert name.set_value("Zoë").effect == "confirmed"
    app.get_by_text("Agree").click()
    app.get_by_role("button", name="Ask").click()
    app.get_by_role("button", name="Proceed").click(wait_for=LONG)

    eventually(lambda: journal(desktop)[-4:] == [("Name", "Zoë"), ("agree", True), ("clicked", "Ask"), ("answered",)])
    assert name.value() == name.text() == "Zoë"
    assert app.get_by_text("Agree").is_(property="checked") and not app.is_("Locked", property="enabled")


def test_an_app_keeps_to_its_window_beside_a_dialog(desktop):
    app = launch_form(desktop)
    app.get_by_text("Suggest").click()
    expect(app.window("Question")).to_contain_text("Really?", timeout=LONG)

    for title in ("Form", "Question"):
        app.window_focus(window_title=title, foreground=True)
        assert app.see(timeout=LONG).window.title == "Form"
    app.get_by_text("Agree").click()
    app.get_by_text("Proceed").click()

    eventually(lambda: journal(desktop)[1:] == [("agree", True), ("answered",)])


def test_a_locator_is_strict(desktop):
    delete = launch_form(desktop).get_by_role("button", name="Delete")

    with pytest.raises(deskhand.AmbiguousTargetError) as raised:
        delete.click()
    assert (raised.value.retry_safe, raised.value.effect, journal(desktop)) == (True, "refused", [])
    assert "--near" in raised.value.hint and raised.value.hint in str(raised.value)

    delete.near("Bob").click()
    delete.nth(3).click()
    delete.first.click()
    eventually(lambda: [who for _, who in journal(desktop)] == ["Delete Bob", "Delete Carol", "Delete Ada"])
    assert [own.count() for own in (delete, delete.first, delete.nth(4))] == [3, 1, 0]
    for misuse in (lambda: delete.nth(0), lambda: delete.first.near("Bob"), lambda: delete.near("")):
        with pytest.raises(deskhand.InvalidArgsError):
            misuse()


def test_names_stay_literal(desktop):
    names = ['Say "hi"', "button:Start", "id:x", "e1", "two\nlines", "--help", "a\\b 'c' %s", "保存 🙂", "Total:"]
    app = launch_form(desktop, *names)

    for name in names:
        app.get_by_role("button", name=name).click()
        assert app.get_by_text(name).get(property="role").value == "button"

    eventually(lambda: journal(desktop) == [("clicked", name) for name in names])
    for role, name in [("buton", "Start"), ("name", "Start"), ("button:Start", None), ("button", " "), ("button", "")]:
        with pytest.raises(deskhand.InvalidArgsError):
            app.get_by_role(role, name)


def test_an_action_that_did_not_take_raises(desktop):
    app = launch_form(desktop)

    with pytest.raises(deskhand.ActionFailedError) as raised:
        app.get_by_role("textfield", name="Code").type("abcdef")
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.effect, error.retry_safe, journal(desktop)[-1]) == ("partial", False, ("Code", "abc"))
    assert str(error.result).startswith("partial") and not error.result

    with pytest.raises(deskhand.NotActionableError):
        app.get_by_text("Locked").click(wait_for=0)
    with pytest.raises(deskhand.ElementNotFoundError) as raised:
        app.batch([{"op": "click", "on": "Agree"}, {"op": "click", "on": "Nowhere", "wait_for_ms": 0}])
    assert (raised.value.result.failed_step, raised.value.retry_safe) == (2, False)
    with pytest.raises(deskhand.NotSupportedError):
        app.get_by_text("Pin").text()


def test_expect_waits_and_then_says_what_it_saw(desktop):
    app = launch_form(desktop)
    agree, name = app.get_by_text("Agree"), app.get_by_text("Name")
    app.get_by_text("Start").click()
    expect(app).to_contain_text("Finished", timeout=LONG)
    name.type("Ada")
    status = app.get_by_role("text").first

    cases = [
        (app, "to_contain_text", ["Finished"], ["Idle"]),
        (name, "to_have_value", ["Ada"], ["Ad"]),
        (status, "to_have_text", [re.compile(r"Finished \d+")], ["Finished"]),
        (status, "to_contain_text", ["42"], ["4."]),
    ]
    for subject, assertion, true, false in cases:
        holds(expect(subject), assertion, *true)
        holds(expect(subject), f"not_{assertion}", *false)
    holds(expect(agree), "not_to_be_checked")
    holds(expect(agree), "to_be_enabled")
    holds(expect(agree), "to_be_visible")
    holds(expect(app.get_by_text("Locked")), "to_be_disabled")
    holds(expect(app.get_by_text("Idle")), "to_be_hidden")
    expect(app.get_by_text("Delete")).to_have_count(3, timeout=LONG)
    with pytest.raises(AssertionError, match="It matches 3"):
        expect(app.get_by_text("Delete")).to_have_count(2, timeout=0)
    assert app.verify(text="Idle", timeout=0.3).status != "satisfied" and not app.verify(text="Idle", timeout=0.3)


def holds(assertions, name, *arguments):
    """The assertion passes, and its opposite fails."""
    getattr(assertions, name)(*arguments, timeout=LONG)
    with pytest.raises(AssertionError, match="Expected"):
        opposite = name.removeprefix("not_") if name.startswith("not_") else f"not_{name}"
        getattr(assertions, opposite)(*arguments, timeout=0)


def test_an_app_that_has_closed_or_is_only_installed_is_hidden(desktop):
    launch_form(desktop).window_close(timeout=LONG)
    for name in ("form", "mousepad"):
        holds(expect(desktop.app(name)), "to_be_hidden")


def test_what_is_unknown_passes_neither_way(desktop):
    app = launch_form(desktop, "--canvas")
    eventually(lambda: "opaque" in str(app.see()))
    drawn, pin, twins = app.get_by_text("Drawn words only"), app.get_by_text("Pin"), app.get_by_text("Delete")
    cases = [
        (app, "to_contain_text", "Drawn words"),
        (drawn, "to_be_visible"),
        (pin, "to_have_value", "1234"),
        (pin, "to_have_text", "1234"),
        (twins, "to_be_enabled"),
        (app.get_by_text("Start"), "to_be_checked"),
        (desktop.app("no-such-app"), "to_contain_text", "Idle"),
        (desktop.app("no-such-app"), "to_be_hidden"),
        (desktop.app("no-such-app").get_by_text("Idle"), "to_be_hidden"),
    ]
    for subject, assertion, *arguments in cases:
        for name in (assertion, f"not_{assertion}"):
            with pytest.raises(AssertionError):
                getattr(expect(subject), name)(*arguments, timeout=0)
    with pytest.raises(AssertionError):
        expect(drawn).to_have_count(0, timeout=0)


def test_results_are_typed_and_pictures_are_bytes(desktop, tmp_path, monkeypatch):
    app = launch_form(desktop)
    monkeypatch.chdir(tmp_path)

    seen = app.see(image=True, include_bounds=True, screenshot="a picture.png", timeout=LONG)

    start = next(row for row in seen.ui_elements if row.name == "Start")
    assert f'{start.id} button "Start"' in str(seen) and (start.value, start.children, start.source) == ("", [], None)
    assert seen.image.data[:4] == (tmp_path / "a picture.png").read_bytes()[:4] == b"\x89PNG"
    assert struct.unpack(">II", app.screenshot()[16:24]) == (seen.screenshot.width, seen.screenshot.height)
    assert struct.unpack(">II", desktop.screenshot()[16:24]) == (1280, 800)
    app.click(at=(start.bounds.x + 9, start.bounds.y + 9))
    eventually(lambda: journal(desktop) == [("clicked", "Start")])


def test_documents_of_one_process_are_kept_apart(desktop):
    files = [desktop.home / name for name in ("first one.txt", "second.txt")]
    for file in files:
        file.write_text("")
    first = desktop.launch("mousepad", open=files[0], timeout=LONG)
    second = desktop.launch("mousepad", ["--opening-mode=window", files[1]], timeout=LONG)
    assert first.pid == second.pid

    for app, text in ((first, "one"), (second, "two")):
        app.get_by_role("textfield").type(text)
        app.press("ctrl+s")

    eventually(lambda: [file.read_text().strip() for file in files] == ["one", "two"])
