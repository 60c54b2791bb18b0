"""Tasks in what has no accessibility tree, done by words alone: no step has a picture or a point."""

import json
from pathlib import Path

from desk import Desk, comes_true
from steps import click, menu, press, typed, value

ROOT = Path(__file__).resolve().parent.parent
WITH_OCR = {"DESKHAND_OCR_MODELS": str(ROOT / "target/ocr-models")}


def stock(do: Desk) -> bool:
    """In a Tk form: fill in fields by their labels, add the item, and choose a row of a table."""
    do.start("/usr/bin/python3", str(ROOT / "crates/deskhand-testkit/fixtures/tk_stock.py"), "stock.json")
    do.see()
    fields = typed("BY-7", on="Part number"), typed("42", on="textfield:Quantity"), value("Supplier", "Acme Ltd")
    do.batch([*fields, click("Add item"), {"op": "verify", "text": "Added 1"}, click("AX-1054")])
    wanted = {"added": 1, "chosen": "AX-1054"}
    return comes_true(lambda: json.loads((do.folder / "stock.json").read_text()) == wanted)


def idle(do: Desk) -> bool:
    """In IDLE: replace a word by its dialog, add a line, and save by its menu."""
    script = do.write("sum.py", "colour = 6 * 7\n")
    do.start("idle", open="sum.py")
    do.batch([press("ctrl+End"), typed("print(colour)\n")])
    do.batch([click("Edit"), click("Replace...")])
    do.batch([value("textfield:Find", "colour"), value("Replace with", "total"), click("Replace All")])
    do.batch([click("File"), click("Save")])
    return comes_true(lambda: script.read_text() == "total = 6 * 7\nprint(total)\n")


def account(number: int, name: str, kind: str) -> str:
    held = "<act:commodity><cmdty:space>CURRENCY</cmdty:space><cmdty:id>USD</cmdty:id></act:commodity>"
    parent = f'{held}<act:commodity-scu>100</act:commodity-scu><act:parent type="guid">{1:032}</act:parent>'
    return (
        f'<gnc:account version="2.0.0"><act:name>{name}</act:name><act:id type="guid">{number:032}</act:id>'
        f"<act:type>{kind}</act:type>{'' if kind == 'ROOT' else parent}</gnc:account>\n"
    )


def register(do: Desk) -> bool:
    """In GnuCash's register, which draws itself: enter a payment, go back to its row to amend it, and save."""
    accounts = account(1, "Root", "ROOT") + account(2, "Wallet", "CASH") + account(3, "Groceries", "EXPENSE")
    spaces = " ".join(f'xmlns:{own}="http://www.gnucash.org/XML/{own}"' for own in ("gnc", "act", "book", "cmdty"))
    content = f'<gnc:book version="2.0.0"><book:id type="guid">{9:032}</book:id>\n{accounts}</gnc:book>'
    book = do.write("book.gnucash", f'<?xml version="1.0" encoding="utf-8" ?>\n<gnc-v2 {spaces}>\n{content}</gnc-v2>\n')
    own = "org/gnucash/GnuCash"
    quiet = f"[{own}/dialogs/tip-of-the-day]\nshow-at-startup=false\n"
    do.configure("glib-2.0/settings/keyfile", f"{quiet}[{own}/general]\nfile-compression=false\n")
    do.start("gnucash", open="book.gnucash")
    do.get_by_role("cell", "Wallet").click(count=2)
    do.batch([press("Tab", "Tab"), typed("Market\tGroceries\t\t12.50\n")])
    do.see()
    do.batch([click("Market"), press("End"), typed(" stall\n"), menu("File > Save")])
    parts = "<trn:description>Market stall<", "<split:value>-1250/100<", f'<split:account type="guid">{3:032}<'
    return comes_true(lambda: all(part in book.read_text() for part in parts))


def xterm(do: Desk) -> bool:
    """In xterm: run a command, read its answer, and use that in the next."""
    do.write("orders.txt", "pear\n" * 37)
    do.start("xterm", "-e", "env", "PS1=$ ", "sh")
    answer = str(do.type("echo Orders: $(grep -c pear orders.txt)", return_=True))
    count = answer.rpartition("Orders: ")[2].partition('"')[0]
    do.type(f"echo {count} > count.txt", return_=True)
    return comes_true(lambda: (do.folder / "count.txt").read_text() == "37\n")
