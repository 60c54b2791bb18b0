from pathlib import Path

from deskhand import Desktop, expect

with Desktop.sandbox() as desktop:
    app = desktop.launch("gnome-calculator")
    for key in "12×34=":
        app.get_by_role("button", name=key).click()
    expect(app).to_contain_text("408", timeout=30)
    print(desktop.see())
    Path("python.png").write_bytes(app.screenshot())
