"""Multi-step tasks in apps that no test uses. A file is the judge of each, and never deskhand's reply."""

import argparse
import json
import sqlite3
import struct
import subprocess
import sys
import zipfile

from desk import Desk, Failed, comes_true, desk

Step = dict[str, object]


def click(on: str, **more: object) -> Step:
    return {"op": "click", "on": on, **more}


def menu(path: str, **more: object) -> Step:
    return {"op": "menu_click", "path": path, **more}


def typed(text: str, **more: object) -> Step:
    return {"op": "type", "text": text, **more}


def value(on: str, text: str) -> Step:
    return {"op": "set_value", "on": on, "value": text}


def press(*keys: str, **more: object) -> Step:
    return {"op": "press", "keys": keys, **more}


def file(path: str) -> Step:
    return {"op": "dialog_file", "path": path}


def geany(do: Desk) -> bool:
    """Replace a word throughout a file."""
    notes = do.write("notes.txt", "colour one\ncolour two\n")
    do.launch("geany", "--open", "notes.txt")
    do("menu", "click", "--path", "Search > Replace")
    fields = value("combobox:Search for:", "colour"), value("combobox:Replace with:", "färg")
    do.batch(
        *fields, click("button:Replace All"), click("button:In Document"), menu("File > Save"), click("tab:Documents")
    )
    return notes.read_text() == "färg one\nfärg two\n"


def thunar(do: Desk) -> bool:
    """Make a folder, and rename a file."""
    do.write("docs/draft.txt", "text")
    do.launch("thunar", "--open", "docs")
    do.batch(
        menu("View > List View"), menu("File > Create Folder"), typed("Archive", clear=True), click("button:Create")
    )
    do.batch(click("cell:draft.txt"), menu("Edit > Rename"), typed("final.txt", clear=True), click("button:Rename"))
    return comes_true(lambda: sorted(path.name for path in (do.home / "docs").iterdir()) == ["Archive", "final.txt"])


def keepassxc(do: Desk) -> bool:
    """Make a database with a password, and store a login in it."""
    secret = "correct horse battery staple"
    do.launch("keepassxc")
    do("click", "Create new database")
    do.batch(click("button:Continue"), click("button:Continue", until="button:Done"))
    twice = typed(secret, on="textfield:Password field"), typed(secret, on="textfield:Repeat password field")
    do.batch(*twice, click("button:Done"), file("vault.kdbx"))
    do("click", "button:New Entry…", "--app", "keepassxc", "--wait-for", "10s")
    do.batch(
        typed("Bank", on="textfield:Title field"), typed("s3cret", on="textfield:Password field"), click("button:OK")
    )
    show = ["keepassxc-cli", "show", "-qsa", "Password", str(do.home / "vault.kdbx"), "Bank"]
    return comes_true(
        lambda: subprocess.run(show, input=secret, capture_output=True, text=True, check=False).stdout == "s3cret\n"
    )


def sqlitebrowser(do: Desk) -> bool:
    """Open a database, run a statement, and write the change."""
    with sqlite3.connect(do.home / "shop.db") as shop:
        shop.executescript("create table fruit(name, price); insert into fruit values('plum', 2)")
    do.launch("sqlitebrowser")
    do.batch(click("button:Open Database"), file("shop.db"), click("tab:Execute SQL"))
    do.batch(typed("update fruit set price = 3;"), press("ctrl+Return"), click("button:Write Changes"))
    return comes_true(lambda: shop.execute("select price from fruit").fetchall() == [(3,)])


def gimp(do: Desk) -> bool:
    """Scale a picture, and write it back."""
    picture = do.home / "photo.png"
    subprocess.run(
        ["ffmpeg", "-v", "error", "-f", "lavfi", "-i", "testsrc=400x200", "-frames:v", "1", picture], check=True
    )
    do.launch("gimp", "--open", "photo.png")
    do("menu", "click", "--path", "Image > Scale Image")
    do.batch(value("spinbutton:Width:", "200"), click("button:Scale"), menu("File > Overwrite photo.png"))
    return comes_true(lambda: picture.read_bytes()[16:24] == struct.pack(">II", 200, 100))


def inkscape(do: Desk) -> bool:
    """Duplicate a shape, turn the copy into a path, and save."""
    drawing = do.write("a.svg", '<svg xmlns="http://www.w3.org/2000/svg"><rect width="50" height="30"/></svg>')
    do.launch("inkscape", "--open", "a.svg")
    do.batch(menu("Edit > Select All"), menu("Edit > Duplicate"), menu("Path > Object to Path"), menu("File > Save"))
    return comes_true(lambda: all(drawing.read_text().count(tag) == 1 for tag in ("<rect", "<path")))


def writer(do: Desk) -> bool:
    """Write a letter with a heading, and save it."""
    do.launch("libreoffice", "--", "--writer", "--norestore")
    do.batch(menu("Styles > Heading 1"), typed("Dear Zoë\nThe plums are ripe."), {"op": "verify", "text": "Dear Zoë"})
    do.batch(menu("File > Save As"), file("letter.odt"))
    text = zipfile.ZipFile(do.home / "letter.odt").read("content.xml").decode()
    return "Dear Zoë</text:h>" in text and "The plums are ripe.</text:p>" in text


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
    do.launch("thunderbird", "--", "--offline", "--profile", "mail")
    do("see", "-i")
    book = click("button:Address Book (Ctrl+2)", until="treeitem:Personal Address Book")
    do.batch(book, click("button:New Contact", nth=1, until="textfield:First name"))
    do.batch(typed("Ada", on="textfield:First name"), typed("Lovelace", on="textfield:Last name"), click("button:Save"))
    return comes_true(lambda: any(b"Ada Lovelace" in path.read_bytes() for path in do.home.glob("mail/abook.sqlite*")))


def idle(do: Desk) -> bool:
    """In Tk, which has no tree: edit a script and save it."""
    script = do.write("sum.py", "")
    do.launch("idle", "--open", "sum.py")
    do.batch(
        {"op": "click", "at": "200,200"},
        typed("total = 6 * 7  # ünï"),
        press("ctrl+s"),
        {"op": "see", "screenshot": "a.png"},
    )
    return comes_true(lambda: script.read_text() == "total = 6 * 7  # ünï\n")


def jedit(do: Desk) -> bool:
    """In Java: replace a word by a dialog, and save."""
    notes = do.write("notes.txt", "colour one\n")
    do.write("settings/properties", "firstTime=false\ntip.show=false\n")
    do.launch("jedit", "--open", "notes.txt", "--", "-noserver", "-settings=settings")
    do("menu", "click", "--path", "Search > Find")
    do.batch(
        typed("colour", on="textfield:", nth=1), typed("färg", on="textfield:", nth=2), click("button:Replace All")
    )
    do.batch(click("button:Close"), menu("File > Save"))
    return comes_true(lambda: notes.read_text() == "färg one\n")


TASKS = [geany, thunar, keepassxc, sqlitebrowser, gimp, inkscape, writer, thunderbird, idle, jedit]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-v", "--verbose", action="store_true", help="print each call and its result")
    parser.add_argument("only", nargs="*", metavar="TASK", help=", ".join(task.__name__ for task in TASKS))
    options = parser.parse_args()
    chosen = [task for task in TASKS if not options.only or task.__name__ in options.only]
    print("| Task | Passed | Calls | Bytes | Disturbances |\n|---|---|---|---|---|")
    scores = []
    for task in chosen:
        with desk(options.verbose) as do:
            try:
                passed = task(do)
            except (Failed, OSError) as why:
                passed = False
                print(why if not options.verbose else do("see"), file=sys.stderr)
            do.ask_person()
        scores.append((passed, do.calls, do.output, len(do.disturbances)))
        print(
            f"| {task.__name__} | {'yes' if passed else 'no'} | {do.calls} | {do.output} | {len(do.disturbances)} |",
            flush=True,
        )
    totals = [sum(column) for column in zip(*scores, strict=True)]
    print("| All |", " | ".join(map(str, totals)), "|")
    return 0 if chosen and totals[0] == len(chosen) else 1


if __name__ == "__main__":
    sys.exit(main())
