//! Actions in a Tk window and on canvases, which only pixels can confirm.

use crate::desktop;
use deskhand_testkit::{App, Desktop, eventually, starts};
use serde_json::json;

const LIVE: [(&str, &str); 2] = [("Add item", "160,155"), ("lamp", "60,235")];
const DEAD: [(&str, &str); 3] = [("Dead", "270,155"), ("Tipped", "380,155"), ("pad", "160,235")];

pub fn tk_form(desktop: &Desktop, options: &str) -> App {
    let app = desktop.script(&format!("tk_form.py {options}"));
    eventually("it is ready", || app.has("ready"));
    desktop.await_window("--window-title 'Tk form'", "--window-exists");
    app
}

fn is_confirmed(desktop: &Desktop, app: &App, (name, point): (&str, &str)) -> bool {
    app.clear_journal();
    let clicked = desktop.run(&format!("click --at {point}")).ok();
    app.logs("click", name);
    let is_confirmed = clicked.json["effect"] == "confirmed";
    assert_eq!(clicked.data("evidence"), &if is_confirmed { json!(["pixel_change"]) } else { json!([]) }, "{name}");
    is_confirmed
}

#[test]
fn pixels_confirm_live_clicks_and_no_dead_ones() {
    let desktop = desktop();
    let app = tk_form(&desktop, "");
    for live in LIVE {
        // On a loaded machine a response may come too late to count, and then the next does not count either.
        assert!(starts(|| is_confirmed(&desktop, &app, live)), "{live:?}");
    }
    for dead in [DEAD[0], DEAD[2]] {
        assert!(!is_confirmed(&desktop, &app, dead), "{dead:?}");
    }
    // A caret and a focus ring.
    desktop.run("click --at 200,52").effect("unverifiable");
}

#[test]
fn a_drawing_among_controls_is_judged_by_its_pixels() {
    let desktop = desktop();
    let app = desktop.script("gtk_canvas.py");
    desktop.await_window("--window-title Drawing", "--on button:Print");
    assert!(starts(|| is_confirmed(&desktop, &app, ("live", "100,80"))));
    assert!(!is_confirmed(&desktop, &app, ("dead", "260,35")));
}

#[test]
#[ignore = "wide"]
fn pixels_confirm_no_dead_click_beside_animation_or_under_a_cover() {
    const ROUNDS: usize = 5;
    for (options, is_covered) in [("", false), ("noisy", false), ("", true), ("noisy", true)] {
        let desktop = desktop();
        let app = tk_form(&desktop, options);
        let _cover = is_covered.then(|| desktop.user_idle_on_top());
        let (mut live, mut dead) = (Vec::new(), Vec::new());
        for _ in 0..ROUNDS {
            live.extend(LIVE.into_iter().filter(|own| is_confirmed(&desktop, &app, *own)));
            dead.extend(DEAD.into_iter().filter(|own| is_confirmed(&desktop, &app, *own)));
        }
        println!(
            "{options:?}, covered {is_covered}: {} live and {} dead clicks were confirmed",
            live.len(),
            dead.len()
        );
        assert!(dead.is_empty() && live.len() > ROUNDS, "{dead:?} {live:?}");
    }
}
