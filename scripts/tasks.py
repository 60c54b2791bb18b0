"""Multi-step tasks in apps that no test uses. A file is the judge of each, and never deskhand's reply."""

import argparse
import gzip
import json
import sqlite3
import struct
import subprocess
import sys
import wave
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import replays
from desk import Desk, comes_true
from deskhand import DeskhandError
from drawn_tasks import WITH_OCR, idle, register, stock, xterm
from office_tasks import calc_sort, calc_to_writer, impress, writer, writer_bold
from steps import click, file, menu, press, typed, value

GSETTINGS = "glib-2.0/settings/keyfile"


def geany(do: Desk) -> bool:
    """Replace a word throughout a file."""
    notes = do.write("notes.txt", "colour one\ncolour two\n")
    do.start("geany", open="notes.txt")
    do.menu_click("Search > Replace")
    fields = value("combobox:Search for:", "colour"), value("combobox:Replace with:", "färg")
    do.batch(
        [*fields, click("button:Replace All"), click("button:In Document"), menu("File > Save"), click("tab:Documents")]
    )
    return notes.read_text() == "färg one\nfärg two\n"


def thunar(do: Desk) -> bool:
    """Make a folder, and rename a file."""
    do.write("docs/draft.txt", "text")
    do.start("thunar", open="docs")
    do.batch(
        [menu("View > List View"), menu("File > Create Folder"), typed("Archive", clear=True), click("button:Create")]
    )
    do.batch([click("cell:draft.txt"), menu("Edit > Rename"), typed("final.txt", clear=True), click("button:Rename")])
    return comes_true(lambda: sorted(path.name for path in (do.folder / "docs").iterdir()) == ["Archive", "final.txt"])


def keepassxc(do: Desk) -> bool:
    """Make a database with a password, and store a login in it."""
    secret = "correct horse battery staple"
    do.start("keepassxc")
    do.click("Create new database")
    do.batch([click("button:Continue"), click("button:Continue", until="button:Done")])
    twice = typed(secret, on="textfield:Password field"), typed(secret, on="textfield:Repeat password field")
    do.batch([*twice, click("button:Done"), file("vault.kdbx")])
    do.app("keepassxc").get_by_role("button", "New Entry…").click(wait_for=10)
    do.batch(
        [typed("Bank", on="textfield:Title field"), typed("s3cret", on="textfield:Password field"), click("button:OK")]
    )
    show = ["keepassxc-cli", "show", "-qsa", "Password", str(do.folder / "vault.kdbx"), "Bank"]
    return comes_true(
        lambda: subprocess.run(show, input=secret, capture_output=True, text=True, check=False).stdout == "s3cret\n"
    )


def sqlitebrowser(do: Desk) -> bool:
    """Open a database, run a statement, and write the change."""
    with sqlite3.connect(do.folder / "shop.db") as shop:
        shop.executescript("create table fruit(name, price); insert into fruit values('plum', 2)")
    do.start("sqlitebrowser")
    do.batch([click("button:Open Database"), file("shop.db"), click("tab:Execute SQL")])
    do.batch([typed("update fruit set price = 3;"), press("ctrl+Return"), click("button:Write Changes")])
    return comes_true(lambda: shop.execute("select price from fruit").fetchall() == [(3,)])


def make_photo(do: Desk) -> Path:
    picture = do.folder / "photo.png"
    subprocess.run(
        ["ffmpeg", "-v", "error", "-f", "lavfi", "-i", "testsrc=400x200", "-frames:v", "1", picture], check=True
    )
    return picture


def gimp(do: Desk) -> bool:
    """Scale a picture, write it back, and export it as JPEG."""
    picture = make_photo(do)
    do.configure("GIMP/2.10/gimprc", "(check-updates no)\n")
    do.start("gimp", open="photo.png")
    do.menu_click("Image > Scale Image")
    do.batch([value("spinbutton:Width:", "200"), click("button:Scale"), menu("File > Overwrite photo.png")])
    do.batch([menu("File > Export As"), file("photo.jpg"), {"op": "dialog_click", "label": "Export"}])
    assert do.verify(on="menuitem:File")
    is_scaled = picture.read_bytes()[16:24] == struct.pack(">II", 200, 100)
    return is_scaled and comes_true(lambda: (do.folder / "photo.jpg").read_bytes().startswith(b"\xff\xd8"))


def inkscape(do: Desk) -> bool:
    """Duplicate a shape, turn the copy into a path, and save."""
    drawing = do.write("a.svg", '<svg xmlns="http://www.w3.org/2000/svg"><rect width="50" height="30"/></svg>')
    do.start("inkscape", open="a.svg")
    do.batch([menu("Edit > Select All"), menu("Edit > Duplicate"), menu("Path > Object to Path"), menu("File > Save")])
    return comes_true(lambda: all(drawing.read_text().count(tag) == 1 for tag in ("<rect", "<path")))


def thunderbird(do: Desk) -> bool:
    """Add a contact to the address book."""
    # A profile with no account would open on the wizard that makes one.
    settings = {
        "network.dns.disabled": True,
        "datareporting.policy.dataSubmissionEnabled": False,
        "mail.shell.checkDefaultClient": False,
        "mail.accountmanager.accounts": "account1",
        "mail.account.account1.server": "server1",
        "mail.account.account1.identities": "id1",
        "mail.identity.id1.useremail": "me@example.invalid",
        "mail.identity.id1.valid": True,
        "mail.server.server1.type": "pop3",
        "mail.server.server1.hostname": "example.invalid",
        "mail.server.server1.userName": "me",
    }
    do.write("mail/user.js", "".join(f'user_pref("{name}", {json.dumps(own)});\n' for name, own in settings.items()))
    do.start("thunderbird", "--offline", "--profile", "mail")
    do.see(interactive=True)
    book = click("button:Address Book (Ctrl+2)", until="treeitem:Personal Address Book")
    do.batch([book, click("button:New Contact", nth=1, until="textfield:First name")])
    do.batch(
        [typed("Ada", on="textfield:First name"), typed("Lovelace", on="textfield:Last name"), click("button:Save")]
    )
    return comes_true(
        lambda: any(b"Ada Lovelace" in path.read_bytes() for path in do.folder.glob("mail/abook.sqlite*"))
    )


def jedit(do: Desk) -> bool:
    """In Java: replace a word by a dialog, and save."""
    notes = do.write("notes.txt", "colour one\n")
    do.write("settings/properties", "firstTime=false\ntip.show=false\n")
    do.start("jedit", "-noserver", "-settings=settings", open="notes.txt")
    do.menu_click("Search > Find")
    do.batch(
        [typed("colour", on="textfield:", nth=1), typed("färg", on="textfield:", nth=2), click("button:Replace All")]
    )
    do.batch([click("button:Close"), menu("File > Save")])
    return comes_true(lambda: notes.read_text() == "färg one\n")


def gnucash(do: Desk) -> bool:
    """Add an account to a new book, and save it."""
    dialogs = "org/gnucash/GnuCash/dialogs"
    do.configure(GSETTINGS, f"[{dialogs}/new-user]\nfirst-startup=false\n")
    do.start("gnucash")
    do.menu_click("View > New Accounts Page")
    do.menu_click("Actions > New Account")
    do.batch([typed("Holiday", on="textfield:Account name"), click("button:OK")])
    do.batch([menu("File > Save As"), file("book.gnucash")])
    return b"<act:name>Holiday</act:name>" in gzip.decompress((do.folder / "book.gnucash").read_bytes())


def audacity(do: Desk) -> bool:
    """Reverse a recording, and export it."""
    with wave.open(str(do.folder / "ramp.wav"), "wb") as sound:
        sound.setparams((1, 2, 44100, 0, "NONE", ""))
        sound.writeframes(struct.pack("<20000h", *range(20000)))
    # Its usual folder for unsaved projects is shared, and it would offer to recover another run's.
    own_folder = f"PrefsVersion=1.1.1r1\n[Directories]\nTempDir={do.folder}/unsaved\n"
    do.configure("audacity/audacity.cfg", f"{own_folder}[Update]\nDefaultUpdatesChecking=0\nUpdateNoticeShown=1\n")
    do.start("audacity", open="ramp.wav")
    do.batch([menu("Select > All"), menu("Effect > Pitch and Tempo > Reverse")])
    do.batch([menu("File > Export > Export as WAV"), file("back.wav"), {"op": "dialog_click", "label": "OK"}])

    def starts_loud() -> bool:
        with wave.open(str(do.folder / "back.wav")) as sound:
            return sound.getnframes() == 20000 and int.from_bytes(sound.readframes(1), "little", signed=True) > 19900

    return comes_true(starts_loud)


def krita(do: Desk) -> bool:
    """Turn a picture on its side, and export it."""
    make_photo(do)
    do.configure("kritarc", "FetchNews=false\n")
    do.start("krita", open="photo.png")
    do.menu_click("Image > Rotate > Rotate Image 90° to the Right")
    do.batch([menu("File > Export"), file("tall.png"), {"op": "dialog_click", "label": "OK"}])
    return comes_true(lambda: (do.folder / "tall.png").read_bytes()[16:24] == struct.pack(">II", 200, 400))


def evince(do: Desk) -> bool:
    """Find the page that speaks of a harbour, and print only that to a file."""
    pages = "".join(
        f"{number} 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents {number + 3} 0 R>>endobj\n"
        f"{number + 3} 0 obj<</Length 0>>stream\nBT/F 24 Tf 72 720 Td(The {word})Tj ET\nendstream endobj\n"
        for number, word in enumerate(["orchard", "harbour", "station"], 3)
    )
    font = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    tree = f"1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Count 3/Kids[3 0 R 4 0 R 5 0 R]{font}>>"
    do.write("docs/guide.pdf", f"%PDF-1.4\n{tree}endobj\n{pages}trailer<</Root 1 0 R>>\n")
    do.configure("gtk-3.0/settings.ini", "[Settings]\ngtk-print-backends=file\n")
    do.start("evince", open="docs/guide.pdf")
    assert "Page 2" in str(do.find(text="harbour"))
    do.press("ctrl+p")
    do.batch(
        [click("cell:Print to File"), click("radio:Pages:"), typed("2", on="textfield:Pages"), click("button:Print")]
    )
    show = ["pdftotext", str(do.home / "guide.pdf"), "-"]
    return comes_true(
        lambda: subprocess.run(show, capture_output=True, check=False).stdout.split() == [b"The", b"harbour"]
    )


def epiphany(do: Desk) -> bool:
    """Fill in a form, and send it to a server that writes it down."""

    class Shop(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if self.path.startswith("/order?"):
                do.write("order.txt", self.path)
            self.send_response(200)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            self.wfile.write(
                b"<title>Shop</title><form action=/order><label>Name <input name=name></label>"
                b"<label>Fruit <select name=fruit><option>Pear<option>Plum</select></label>"
                b"<label><input type=checkbox name=gift> Gift</label><button>Order</button></form>"
            )

        def log_message(self, *_: object) -> None:
            pass

    offline = "ask-for-default=false\ncontent-filters=@as []\n"
    web = "enable-adblock=false\nenable-safe-browsing=false\n"
    do.configure(GSETTINGS, f"[org/gnome/epiphany]\n{offline}[org/gnome/epiphany/web]\n{web}")
    with ThreadingHTTPServer(("127.0.0.1", 0), Shop) as shop:
        Thread(target=shop.serve_forever, daemon=True).start()
        try:
            do.start("epiphany", open=f"http://127.0.0.1:{shop.server_port}/")
            do.get_by_role("textfield", "Name").type("Zoë", wait_for=20)
            do.batch([value("combobox:Fruit", "Plum"), click("checkbox:Gift"), click("button:Order")])
            return comes_true(
                lambda: (do.folder / "order.txt").read_text() == "/order?name=Zo%C3%AB&fruit=Plum&gift=on"
            )
        finally:
            shop.shutdown()


def german(do: Desk) -> bool:
    """In a German Mousepad: save a text in place of another file."""
    old = do.write("brief.txt", "alt")
    subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", do.home / "de_DE.UTF-8"], check=True)
    do.start("mousepad")
    do.batch([typed("Schöne Grüße"), menu("Datei > Speichern unter"), file("brief.txt", overwrite=True)])
    return old.read_text().strip() == "Schöne Grüße"


TASKS = [
    *(geany, thunar, keepassxc, sqlitebrowser, gimp, inkscape, writer, thunderbird, jedit),
    *(gnucash, audacity, krita, evince, impress, epiphany, calc_sort, writer_bold, calc_to_writer, german),
    *(stock, idle, register, xterm),
]
# Mousepad starts in its home, where `german` puts the locale.
ENVIRONMENTS = {german: {"LOCPATH": ".", "LANG": "de_DE.UTF-8"}} | dict.fromkeys(TASKS[-4:], WITH_OCR)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-v", "--verbose", action="store_true", help="print each call and its result")
    parser.add_argument("--replay", type=int, metavar="N", help="record each task once, and replay it N times")
    parser.add_argument("only", nargs="*", metavar="TASK", help=", ".join(task.__name__ for task in TASKS))
    options = parser.parse_args()
    known = {task.__name__: task for task in TASKS if options.replay is None or task.__name__ in replays.INPUTS}
    if set(options.only) - set(known):
        parser.error(f"choose among {', '.join(known)}")
    chosen = [known[name] for name in options.only or known]
    if options.replay is not None:
        return (
            0
            if replays.main({task: ENVIRONMENTS.get(task, {}) for task in chosen}, options.replay, options.verbose)
            else 1
        )
    print("| Task | Passed | Calls | Bytes | Disturbances |\n|---|---|---|---|---|")
    scores = []
    for task in chosen:
        with Desk.new(options.verbose, ENVIRONMENTS.get(task)) as do:
            try:
                passed = task(do)
            except (DeskhandError, AssertionError, OSError) as why:
                passed = False
                print(f"{type(why).__name__}: {why}", file=sys.stderr)
                if options.verbose:
                    with suppress(DeskhandError):
                        do.see()
            do.ask_person()
            scores.append((passed, do.calls, do.output, do.disturbances))
        print(f"| {task.__name__} | {'yes' if passed else 'no'} |", *(f"{own} |" for own in scores[-1][1:]), flush=True)
    totals = [sum(column) for column in zip(*scores, strict=True)]
    print("| All |", " | ".join(map(str, totals)), "|")
    return 0 if totals[0] == len(chosen) else 1


if __name__ == "__main__":
    sys.exit(main())
