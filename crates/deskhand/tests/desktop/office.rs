//! LibreOffice Calc, whose sheet has billions of cells.

use crate::background::{UNICODE, unnoticed};
use crate::{Cells, desktop};
use deskhand_testkit::{Toolkit, usage};
use serde_json::json;

#[test]
fn a_sheet_is_read_at_its_top_and_far_down() {
    let desktop = desktop();
    let calc = desktop.form_with(Toolkit::Calc, "", "A200000");
    let seen = desktop.run("see").ok();
    assert_eq!(seen.row("A200000")["value"], "Far down");
    assert_eq!(
        desktop.run("get --range A2:B4").ok().data("rows"),
        &json!([["Tea", "3.5"], ["Café", "12"], ["", "15.5"]])
    );
    assert_eq!(desktop.run("get cell:D4").ok().data("value"), "");
    desktop.run("get --range A1:Z100000").fails("LIMIT_EXCEEDED");

    desktop.run("press ctrl+Home").confirmed();
    assert_eq!(desktop.run("see").ok().row("B4")["value"], "15.5");
    desktop.run("verify --on cell:A200000 --value-equals 'Far down'").ok();
    let before = usage(calc.pid).resident_kb;
    for _ in 0..20 {
        assert!(desktop.run("see").ok().shows("A1"));
    }
    assert_eq!(desktop.run("find --text Café").data("matches")[0]["name"], "A3");
    assert!(
        usage(calc.pid).resident_kb < before + 30_000,
        "Calc grew from {before} to {} kB",
        usage(calc.pid).resident_kb
    );
}

#[test]
#[ignore = "wide"]
fn a_covered_sheet_takes_input() {
    deskhand_testkit::racing(|| {
        let desktop = desktop();
        let calc = desktop.form(Toolkit::Calc);
        let (user, cells) = (&desktop.user_typing_on_top(), &mut Cells::default());
        let cell = |row: usize, column: usize, wanted: serde_json::Value| {
            calc.logs_such("cells", &wanted.to_string(), |cells| cells[row][column] == wanted)
        };
        let name_box = |wanted: &str| drop(desktop.run(&format!("verify --text {wanted}")).ok());

        unnoticed(cells, user, "a number in one cell", || {
            let mut wanted = calc.last("cells");
            (wanted[1][1], wanted[3][1]) = (json!(42.0), json!(54.0));
            desktop.run("action select --on cell:B2").confirmed();
            desktop.run("type '42\n'").confirmed();
            calc.logs("cells", wanted);
        });
        unnoticed(cells, user, "any text", || {
            desktop.run(&format!("set-value '{UNICODE}' --on cell:A6")).confirmed();
            cell(5, 0, json!(UNICODE));
            desktop.run("type '=B2*2\t7\n' --on cell:C1").confirmed();
            cell(0, 2, json!(84.0));
            cell(0, 3, json!(7.0));
        });
        unnoticed(cells, user, "chords", || {
            desktop.run("press ctrl+z").confirmed();
            cell(0, 3, json!(""));
        });
        unnoticed(cells, user, "drag and modifiers", || {
            desktop.run("drag --from cell:A1 --to cell:B2").ok();
            name_box("A1:B2");
            desktop.run("click cell:C3 --modifiers shift").ok();
            name_box("A1:C3");
        });
        unnoticed(cells, user, "context menu", || {
            desktop.run("click cell:A2 --button right").confirmed();
            desktop.run("verify --on 'menuitem:Format Cells...'").ok();
            desktop.run("press Escape").confirmed();
        });
        unnoticed(cells, user, "tooltip", || {
            desktop.run("move button:Bold").ok();
            desktop.run("verify --on tooltip:").ok();
        });
        unnoticed(cells, user, "dialog", || {
            desktop.run("press ctrl+1 --until button:Cancel").confirmed();
            desktop.run("click button:Cancel").confirmed();
        });
        unnoticed(cells, user, "wheel", || {
            desktop.run("scroll --on table: --direction down").confirmed();
            assert!(!desktop.run("see").shows("A1"));
        });
    });
}
