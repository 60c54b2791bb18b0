//! A search reads only what may match, and must answer as a read of everything would.

use crate::{desktop, for_each_toolkit};
use deskhand_testkit::{Desktop, Toolkit, starts};
use serde_json::Value;
use std::collections::BTreeMap;

/// The bus calls that a command makes.
fn calls(desktop: &Desktop, line: &str) -> u64 {
    let total = || desktop.run("daemon status").data("bus_calls").as_u64().unwrap();
    let before = total();
    desktop.run(&format!("{line} --timeout 60s")).ok();
    total() - before
}

for_each_toolkit!(a_search_finds_what_a_whole_read_has: chromium; wide: firefox);
fn a_search_finds_what_a_whole_read_has(toolkit: Toolkit) {
    const WHOLE: &str = "see --offscreen --max-elements 9999";
    let desktop = desktop();
    let page = desktop.script(&format!("{} names page=names.html", toolkit.script()));
    let read = || desktop.run(&format!("{WHOLE} --window-title names --timeout 60s"));
    assert!(starts(|| {
        let seen = read();
        page.has("ready")
            && seen.status == 0
            && seen.data("complete") == true
            && seen.rows().iter().filter(|row| row["name"] == "Framed").count() == 2
    }));
    let whole = read().ok();
    let text = |row: &Value, field: &str| row[field].as_str().unwrap_or_default().to_owned();
    let mut counts = BTreeMap::<_, usize>::new();
    for row in whole.rows() {
        *counts.entry((text(row, "role"), text(row, "name"))).or_default() += 1;
    }
    // A search that finds the twin in view has no reason to read again, so it cannot make up for missing the other.
    let is_far = |row: &&Value| row["states"].as_array().is_some_and(|all| all.contains(&"offscreen".into()));
    let far: Vec<_> = whole.rows().into_iter().filter(is_far).map(|row| text(row, "name")).collect();
    let twins: Vec<_> = counts.iter().filter(|((_, name), count)| **count == 2 && far.contains(name)).collect();
    assert!(twins.len() >= 24, "{twins:?}");
    let found =
        |flags: &str| desktop.run(&format!("find {flags} --count-only --timeout 60s")).ok().data("count").clone();
    for ((role, name), _) in twins.into_iter().filter(|((_, name), _)| !name.is_empty()) {
        assert_eq!(found(&format!("--role {role} --name '{name}' --exact")), 2, "{role} {name}");
        let in_any_role = counts.iter().filter(|((_, own), _)| own.contains(name)).map(|(_, count)| count);
        assert!(found(&format!("--name '{name}'")).as_u64() >= Some(in_any_role.sum::<usize>() as u64), "{name}");
    }
    for (flags, count) in [("--text 'kept val'", 2), ("--text 'rich words'", 2), ("--name 'entry 10'", 11)] {
        assert_eq!(found(flags), count, "{flags}");
    }

    let across_a_link = "'to our rules, and'";
    assert_eq!(found(&format!("--text {across_a_link}")), 2);
    assert!(desktop.run(&format!("see --query {across_a_link} --timeout 60s")).ok().shows("our rules"));
    desktop.run(&format!("verify --text {across_a_link} --timeout 10s")).ok();
    desktop.run(&format!("get button:Onward --near {across_a_link} --timeout 60s")).fails("AMBIGUOUS_TARGET");

    let exists = |selector: &str| desktop.run(&format!("verify --on '{selector}' --exists --timeout 10s")).ok();
    ["listitem:Entry 107", "Entry 108", "id:far", "far"].into_iter().for_each(|selector| drop(exists(selector)));
    for selector in ["button:Unchosen", "button:Plai", "link:Plain", "id:FAR"] {
        desktop.run(&format!("verify --on '{selector}' --gone --timeout 10s")).ok();
    }
    for selector in ["button:Hidden", "button:保存", "button:Use --near Part"] {
        desktop.run(&format!("get {selector} --timeout 60s")).fails("AMBIGUOUS_TARGET");
    }
    let missed = desktop.text("get 'listitem:Entri 109' --timeout 60s");
    assert!(missed.contains("Entry 109"), "{missed}");
    desktop.run("click button:Use --near 'Part 17' --timeout 60s").ok();
    for other_row in ["button:Drop --near 'Lot 8'", "button:Remove --near Kim"] {
        desktop.run(&format!("click {other_row} --wait-for 0 --timeout 60s")).refused("ELEMENT_NOT_FOUND");
    }
    desktop.run("click button:Drop --near 'Lot 7' --timeout 60s").ok();
    desktop.run("click button:Remove --near Eve --timeout 60s").ok();
    page.logs("click", "Eve");
    assert_eq!(page.all("click"), ["17", "lot 7", "Eve"]);
    assert!(2 * calls(&desktop, "find --role link --name styled --count-only") < calls(&desktop, WHOLE));
}

for_each_toolkit!(a_selector_passes_over_other_widgets: gtk3; wide: gtk4 qt6 chromium firefox);
fn a_selector_passes_over_other_widgets(toolkit: Toolkit) {
    let desktop = desktop();
    let _form = desktop.form(toolkit);
    let whole = desktop.run("see --offscreen --max-elements 9999 --timeout 60s").ok();
    let open = whole.rows().iter().filter(|row| row["name"] == "Open").count();
    let refusal = desktop.text("get button:Open --timeout 60s");
    assert!(refusal.contains(&format!("matches {open} elements")), "{refusal}");
    desktop.run("get button:Save --timeout 60s").ok();
    let (one, many) = (calls(&desktop, "get button:Save"), calls(&desktop, "get button:Open --nth 1"));
    // GTK 4.18 does not list the rows that are scrolled far away, which leaves nothing to pass over.
    let lists_all = toolkit != Toolkit::Gtk4 || open > 20;
    assert!(one < many || (one == many && !lists_all), "{one} calls for one match, and {many} for {open}");
}

for_each_toolkit!(a_huge_list_is_searched_row_by_row: ; wide: chromium firefox);
fn a_huge_list_is_searched_row_by_row(toolkit: Toolkit) {
    for shape in ["table", "list", "divs"] {
        let desktop = desktop();
        let page = desktop.script(&format!("{} long page=long.html rows=1200 below shape={shape}", toolkit.script()));
        let last = "verify --window-title rows --on 'button:Edit 1200' --exists --timeout 10s";
        assert!(starts(|| desktop.run(last).status == 0));
        desktop.run("click 'button:Edit 1100' --window-title rows --timeout 60s").ok();
        desktop.run("click button:Delete --near 'Order 777' --timeout 60s").ok();
        desktop.run("get button:Delete --near 'Order 1201' --timeout 60s").fails("ELEMENT_NOT_FOUND");
        page.logs("click", "Delete 777");
        assert_eq!(page.all("click"), ["Edit 1100", "Delete 777"]);
    }
}
