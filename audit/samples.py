"""Fills an app's home folder with settings and sample documents."""

import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

from .catalog import COMMON_FILES, App

PDF_PAGES = (("Harbour timetable", "The morning ferry leaves at seven."), ("Winter service", "No boats on Sundays."))


def pdf(pages: tuple[tuple[str, ...], ...]) -> bytes:
    kids = " ".join(f"{4 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} /MediaBox [0 0 595 842] >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ]
    for lines in pages:
        stream = "BT /F 18 Tf 30 TL 72 780 Td " + " ".join(f"({line}) '" for line in lines) + " ET"
        resources = "/Resources << /Font << /F 3 0 R >> >>"
        objects.append(f"<< /Type /Page /Parent 2 0 R {resources} /Contents {len(objects) + 2} 0 R >>")
        objects.append(f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream")
    body, offsets = "%PDF-1.4\n", ""
    for number, content in enumerate(objects, 1):
        offsets += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    size = len(objects) + 1
    trailer = f"trailer\n<< /Size {size} /Root 1 0 R >>\nstartxref\n{len(body)}\n%%EOF\n"
    return f"{body}xref\n0 {size}\n0000000000 65535 f \n{offsets}{trailer}".encode()


def fill_home(home: Path, app: App) -> None:
    for name, text in (COMMON_FILES | app.files).items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text)
    (home / "timetable.pdf").write_bytes(pdf(PDF_PAGES))
    with zipfile.ZipFile(home / "bundle.zip", "w") as archive:
        for name in ("notes.txt", "prices.csv"):
            archive.write(home / name, name)
    with closing(sqlite3.connect(home / "fleet.db")) as database:
        database.executescript("CREATE TABLE boats (name TEXT, seats INT); INSERT INTO boats VALUES ('Puffin', 40);")
