"""The tasks in LibreOffice."""

import re
import zipfile

from desk import Desk
from steps import click, file, menu, press, typed, value

PRICES = "Fruit,Price,Pair\nPlum,3,=B2*2\nPear,1,=B3*2\nFig,2,=B4*2\n"


def launch(do: Desk, *arguments: str, open: str | None = None) -> None:
    """With no tip of the day and no notice of a new version. Debian's build does not look for updates."""
    settings = ("Office.Common/Misc", "ShowTipOfTheDay", "false"), ("Setup/Product", "ooSetupLastVersion", "99.9")
    items = "".join(
        f'<item oor:path="/org.openoffice.{path}"><prop oor:name="{name}"><value>{own}</value></prop></item>'
        for path, name, own in settings
    )
    profile = f'<oor:items xmlns:oor="http://openoffice.org/2001/registry">{items}</oor:items>'
    do.configure("libreoffice/4/user/registrymodifications.xcu", profile)
    do.start("libreoffice", *arguments, open=open)


def content(do: Desk, name: str) -> str:
    with zipfile.ZipFile(do.folder / name) as document:
        return document.read("content.xml").decode()


def paragraphs(xml: str) -> list[str]:
    return [re.sub("<.*?>", "", own) for own in re.findall("<text:p(?: [^>/]*)?>(.*?)</text:p>", xml)]


def open_prices(do: Desk) -> None:
    do.write("prices.csv", PRICES)
    launch(do, open="prices.csv")
    do.batch([value("checkbox:Evaluate formulas", "true"), click("button:OK")])


def writer(do: Desk) -> bool:
    """Write a letter with a heading, and save it."""
    launch(do, "--writer", "--norestore")
    do.batch([menu("Styles > Heading 1"), typed("Dear Zoë\nThe plums are ripe."), {"op": "verify", "text": "Dear Zoë"}])
    do.batch([menu("File > Save As"), file("letter.odt")])
    text = content(do, "letter.odt")
    return "Dear Zoë</text:h>" in text and "The plums are ripe.</text:p>" in text


def writer_bold(do: Desk) -> bool:
    """Make one word of a text bold."""
    do.write("note.txt", "The plums are ripe.\nDo not eat them all.\n")
    launch(do, open="note.txt")
    do.select_text("not")
    do.batch([click("button:Bold"), menu("File > Save As"), file("note.odt")])
    text = content(do, "note.odt")
    return 'fo:font-weight="bold"' in text and re.findall("<text:span .*?>(.*?)</text:span>", text) == ["not"]


def calc_sort(do: Desk) -> bool:
    """Sort a table by its second column, and read its formulas back."""
    open_prices(do)
    do.get_by_role("table").action("select", range="A1:C4", wait_for=20)
    do.menu_click("Data > Sort")
    do.get_by_role("combobox").first.set_value("Price")
    do.dialog_click("OK")
    formulas = do.get_by_role("table").get(range="A2:C4", property="formula").rows or []
    do.batch([menu("File > Save As"), file("sorted.ods")])
    cells = paragraphs(content(do, "sorted.ods"))
    is_read = [row[::2] for row in formulas] == [["Pear", "=B2*2"], ["Fig", "=B3*2"], ["Plum", "=B4*2"]]
    return is_read and cells[3:] == ["Pear", "1", "2", "Fig", "2", "4", "Plum", "3", "6"]


def calc_to_writer(do: Desk) -> bool:
    """Copy cells into a new letter, in the same running instance."""
    open_prices(do)
    do.get_by_role("table").action("select", range="A1:B3", wait_for=20)
    do.press("ctrl+c")
    do.start("libreoffice", "--writer")
    do.batch([typed("Our prices\n"), press("ctrl+v")])
    do.batch([menu("File > Save As"), file("letter.odt")])
    with zipfile.ZipFile(do.folder / "letter.odt") as letter:
        text = "".join(letter.read(name).decode() for name in letter.namelist() if name.endswith("content.xml"))
    return {"Our prices", "Fruit", "Plum", "Pear"} <= set(paragraphs(text))


def impress(do: Desk) -> bool:
    """Make two slides, one with a list."""
    launch(do, "--impress")
    do.dialog_dismiss(wait_for=20)
    do.get_by_role("textfield", "PresentationTitle").type("Harvest", clear=True)
    do.menu_click("Slide > New Slide")
    do.get_by_role("textfield", "PresentationOutliner").type("Plums\nPears", clear=True)
    do.batch([menu("File > Save As"), file("talk.odp")])
    return [paragraphs(slide) for slide in content(do, "talk.odp").split("<draw:page ")[1:]] == [
        ["Harvest"],
        ["Plums", "Pears"],
    ]
