"""A GTK 3 form that appends what happens to it to ~/journal, by which the tests judge the SDK."""

import json
import sys
from pathlib import Path

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk  # noqa: E402


def log(*event):
    with Path.home().joinpath("journal").open("a") as journal:
        print(json.dumps(event), file=journal)


def button(label, then=lambda: None, tag=None):
    own = Gtk.Button(label=label)
    own.connect("clicked", lambda _: (log("clicked", tag or label), then()))
    return own


def entry(name, **properties):
    own = Gtk.Entry(**properties)
    own.get_accessible().set_name(name)
    own.connect("changed", lambda _: log(name, own.get_text()))
    return own


def ask(modal=True):
    dialog = Gtk.MessageDialog(transient_for=window, modal=modal, title="Question", text="Really?")
    dialog.add_button("Proceed", 1)
    dialog.connect("response", lambda *_: (log("answered"), dialog.destroy()))
    dialog.show()


def draw(_, context):
    context.set_font_size(24)
    context.move_to(10, 30)
    context.show_text("Drawn words only")


GLib.set_prgname("form")
window, box, status = Gtk.Window(title="Form"), Gtk.Box(orientation="vertical"), Gtk.Label(label="Idle")
agree = Gtk.CheckButton(label="Agree")
agree.connect("toggled", lambda _: log("agree", agree.get_active()))
locked = button("Locked")
locked.set_sensitive(False)
start = button("Start", lambda: GLib.timeout_add(700, status.set_text, "Finished 42"))
widgets = [status, entry("Name"), entry("Code", max_length=3), entry("Pin", visibility=False), agree, locked, start]
widgets += [button("Ask", ask), button("Suggest", lambda: ask(modal=False))]
for person in ("Ada", "Bob", "Carol"):
    row = Gtk.Box()
    row.add(Gtk.Label(label=person))
    row.add(button("Delete", tag=f"Delete {person}"))
    widgets.append(row)
for argument in sys.argv[1:]:
    if argument == "--canvas":
        widgets.append(Gtk.DrawingArea(height_request=60))
        widgets[-1].connect("draw", draw)
    else:
        widgets.append(button(argument))
for widget in widgets:
    box.add(widget)
window.add(box)
window.show_all()
Gtk.main()
