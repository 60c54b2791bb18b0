//! A change counts only if it has a reason to be ours, and a failure only if the app has caught up.

use crate::harness::*;
use deskhand_fake::{FakeApp, Ui};
use deskhand_model::{Clock, States};
use serde_json::json;

const FORM: &str = "button Dead\nbutton Live\ncheckbox Wi-Fi\ntextfield Name\ntext Idle\ngroup #noise\n  text Saved";

fn form() -> FakeApp {
    FakeApp::new(FORM).on("press Live", |ui| ui.rename("Idle", "Done"))
}

/// Keeps the app at work for a while, and then responds.
fn work(ui: &mut Ui, time: u64, then: impl FnOnce(&mut Ui) + Send + 'static) {
    ui.behaviour().busy = true;
    ui.after(millis(time), |ui| {
        ui.behaviour().busy = false;
        then(ui);
    });
}

fn progress(ui: &mut Ui) {
    ui.every(millis(2000), |ui, tick| ui.rename("Saved", &format!("{tick}%")));
}

fn autosave(ui: &mut Ui) {
    ui.every(millis(4000), |ui, _| {
        ui.rename("Saved", "Saving");
        ui.after(millis(400), |ui| ui.rename("Saved", "Saved"));
    });
}

fn toast(ui: &mut Ui) {
    ui.every(millis(4000), |ui, _| {
        ui.append("noise", "text Mail\nbutton Dismiss");
        ui.after(millis(2000), |ui| ["Mail", "Dismiss"].into_iter().for_each(|key| ui.remove(key)));
    });
}

fn feed(ui: &mut Ui) {
    ui.every(millis(3000), |ui, tick| ui.append("noise", &format!("text Post{tick}")));
}

#[test]
fn noise_seldom_confirms_a_dead_click_and_never_hides_a_live_one() {
    for (name, noise) in
        [("progress", progress as fn(&mut Ui)), ("autosave", autosave), ("toast", toast), ("feed", feed)]
    {
        let confirmed = |line: &str, step: usize| {
            let is_confirmed = |pause: &u64| {
                let harness = Harness::with(form().on("start", noise));
                harness.desktop.clock.sleep(millis(*pause));
                harness.run(line).effect() == "confirmed"
            };
            (2005..5000).step_by(step).filter(is_confirmed).count()
        };
        assert!(confirmed("click button:Dead", 30) <= 1, "{name}");
        assert_eq!(confirmed("click button:Live", 300), 10, "{name}");
    }
}

#[test]
fn a_fast_feed_is_no_evidence_even_after_one_of_its_rows_has_responded() {
    let app = FakeApp::new("button Dead\ngroup #jobs\n  text Jobs\n  button First").on("start", |ui| {
        ui.every(millis(100), |ui, tick| {
            (0..3).for_each(|part| ui.append("jobs", &format!("text Job{tick}-{part}")));
        });
    });
    let harness = Harness::with(app.clone().on("press First", |ui| ui.remove("First")));
    assert_eq!(harness.run("click button:First").effect(), "confirmed");
    for harness in [harness, Harness::with(app)] {
        assert_eq!(harness.run("click button:Dead").effect(), "unverifiable");
    }
}

#[test]
fn a_full_feed_that_moves_on_just_after_a_dead_click_is_no_evidence() {
    let app = FakeApp::new("button Dead\ngroup #feed\n  text First\n  text Second").on("press Dead", |ui| {
        ui.after(millis(100), |ui| {
            ui.append("feed", "text Third");
            ui.remove("First");
        });
    });
    let harness = Harness::with(app);
    harness.desktop.clock.sleep(millis(2000));
    assert_eq!(harness.run("click button:Dead").effect(), "unverifiable");
}

#[test]
fn a_row_that_a_feed_drops_just_after_its_dead_click_is_no_evidence() {
    let rows: String = (0..20).map(|job| format!("\n  group #job{job}\n    text Job{job}\n    button Take")).collect();
    let app = FakeApp::new(&format!("group #jobs{rows}"));
    let feed = app.clone().on("start", |ui| {
        ui.remove("job19");
        (0..19).for_each(|job| ui.after(millis(100 + 350 * job), move |ui| ui.remove(&format!("job{job}"))));
    });
    assert_eq!(Harness::with(feed).run("click button:Take --near Job0").effect(), "unverifiable");
    let live = app.on("press Take", |ui| ui.remove("job0"));
    assert_eq!(Harness::with(live).run("click button:Take --near Job0").effect(), "confirmed");
}

#[test]
fn a_late_change_is_listed_and_is_no_evidence() {
    let reply = Harness::with(form().slow(millis(400))).run("click button:Live");
    assert_eq!((reply.effect(), &reply.data("changes")[0]["name"]), ("unverifiable", &json!("Done")));
}

#[test]
fn a_late_change_counts_if_it_has_a_reason_to_be_ours() {
    let late = |script: fn(&mut Ui)| Harness::with(FakeApp::new(FORM).on("press Live", script).slow(millis(400)));
    let watched = late(|ui| ui.rename("Idle", "Done"));
    watched.desktop.clock.sleep(millis(60_000));
    for (reason, harness) in [
        ("the subject", late(|ui| ui.rename("Live", "Pause"))),
        ("a state", late(|ui| ui.set_state("Dead", States::DISABLED, true))),
        ("a popup", late(|ui| ui.append("window", "dialog Sure?\n  button Yes"))),
        ("much at once", late(|ui| ui.append("window", "button Back\nbutton Next\nbutton Help"))),
        ("a window that has long been quiet", watched),
    ] {
        assert_eq!(harness.run("click button:Live").effect(), "confirmed", "{reason}");
    }
}

#[test]
fn the_time_that_an_app_works_does_not_make_its_response_late() {
    let app = FakeApp::new(FORM).on("press Live", |ui| work(ui, 900, |ui| ui.rename("Idle", "Done")));
    assert_eq!(Harness::with(app).run("click button:Live").effect(), "confirmed");
}

#[test]
fn the_late_effect_of_one_click_does_not_confirm_the_next() {
    let effects: [fn(&mut Ui); 2] =
        [|ui| ui.rename("Idle", "Done"), |ui| ui.append("window", "button Back\nbutton Next\nbutton Help")];
    for (effect, delay) in effects.into_iter().flat_map(|effect| [750, 900, 1100].map(|delay| (effect, delay))) {
        let harness = Harness::with(FakeApp::new(FORM).on("press Live", move |ui| ui.after(millis(delay), effect)));
        assert_eq!(harness.run("click button:Live").effect(), "unverifiable");
        let dead = harness.run("click button:Dead");
        assert_eq!((dead.effect(), dead.data("changes") == &json!([])), ("unverifiable", false), "{delay} ms");
    }
}

#[test]
fn the_end_of_a_flicker_that_began_while_the_pointer_was_aimed_is_no_evidence() {
    for length in (20..100).step_by(10) {
        let harness = Harness::with(form());
        harness.desktop.clock.sleep(millis(3000));
        harness.desktop.script(1, move |ui| {
            ui.after(millis(10), |ui| ui.rename("Saved", "Saving"));
            ui.after(millis(10 + length), |ui| ui.rename("Saved", "Saved"));
        });
        assert_eq!(harness.run("--strategy=pointer click button:Dead").effect(), "unverifiable", "{length} ms");
    }
}

#[test]
fn a_clock_on_a_new_page_is_no_evidence() {
    for pause in (0..1000).step_by(50) {
        let harness = Harness::with(FakeApp::new(FORM).on("press Live", |ui| {
            ui.append("window", "group #page\n  button Back\n  button Next\n  button Help\n  text Tick");
            ui.every(millis(1000), |ui, tick| ui.rename("Tick", &format!("Tick {tick}")));
        }));
        harness.desktop.clock.sleep(millis(5000));
        assert_eq!(harness.run("click button:Live").effect(), "confirmed");
        harness.desktop.clock.sleep(millis(pause));
        assert_eq!(harness.run("click button:Help").effect(), "unverifiable", "after {pause} ms");
    }
}

#[test]
fn a_clock_that_first_shows_just_after_a_dead_click_is_no_evidence() {
    let start = |ui: &mut Ui| {
        ui.append("noise", "text Tick");
        ui.every(millis(700), |ui, tick| ui.rename("Tick", &format!("Tick {tick}")));
    };
    let app = FakeApp::new(FORM).on("press Dead", start).on("press Live", |ui| ui.append("noise", "text Done"));
    assert_eq!(Harness::with(app.clone()).run("click button:Dead").effect(), "unverifiable");
    assert_eq!(Harness::with(app).run("click button:Live").effect(), "confirmed");
}

#[test]
fn a_failure_is_definite_only_once_the_app_has_caught_up() {
    let busy_for = |time| {
        let check = move |ui: &mut Ui| work(ui, time, |ui| ui.set_state("Wi-Fi", States::CHECKED, true));
        Harness::with(FakeApp::new(FORM).on("press Wi-Fi", check)).run("click checkbox:Wi-Fi")
    };
    assert_eq!(busy_for(5000).effect(), "confirmed");
    let cut_short = busy_for(60_000);
    assert_eq!((cut_short.effect(), &*cut_short.error()), ("unverifiable", "ACTION_FAILED/app_busy"));
}

#[test]
fn text_is_waited_for_while_it_keeps_arriving() {
    let app = FakeApp::new(FORM).on("set Name = Lovelace", |ui| {
        (1..=8).for_each(|end| ui.after(millis(700 * end as u64), move |ui| ui.set_value("Name", &"Lovelace"[..end])));
    });
    assert_eq!(Harness::with(app).run("set-value Lovelace --on textfield:Name").effect(), "confirmed");
}

#[test]
fn a_condition_does_not_outweigh_a_failed_readback() {
    let app = FakeApp::new(FORM).on("press Wi-Fi", |ui| ui.rename("Idle", "Blocked"));
    assert_eq!(Harness::with(app).run("click checkbox:Wi-Fi --until text:Blocked").effect(), "suspected_noop");
}

#[test]
fn a_new_order_is_an_effect() {
    let app = FakeApp::new("button Swap\nlist #list\n  listitem One\n  listitem Two\n  listitem Three").on(
        "press Swap",
        |ui| {
            let rows = &mut ui.node("list").children;
            let places: Vec<_> = rows.iter().map(|row| (row.bounds, row.visible)).collect();
            rows.rotate_left(1);
            rows.iter_mut().zip(places).for_each(|(row, place)| (row.bounds, row.visible) = place);
        },
    );
    let reply = Harness::with(app).run("click button:Swap");
    assert_eq!((reply.effect(), reply.data("changes").as_array().unwrap().len()), ("confirmed", 1));
    assert!(reply.text.contains("\"One\" (moved after \"Three\")"), "{}", reply.text);
}

#[test]
fn what_a_search_passes_over_has_not_changed_by_itself() {
    let harness =
        Harness::with(FakeApp::new("button Save\ntext Far").on("press Save", |ui| ui.append("window", "text Done")));
    harness.desktop.script(1, |ui| {
        ui.set_state("window", States::FILTERED, true);
        ui.remove("Far");
    });
    harness.run("find --role button --name Save");
    harness.desktop.script(1, |ui| {
        ui.set_state("window", States::FILTERED, false);
        ui.append("window", "text Far");
    });
    assert_eq!(harness.run("click button:Save").effect(), "confirmed");
}

#[test]
fn the_late_description_of_a_selection_does_not_confirm_the_next_action() {
    for delay in [100, 200, 300, 400, 500] {
        let describe = move |ui: &mut Ui| {
            ui.set_state("a.txt", States::SELECTED, true);
            ui.after(millis(delay), |ui| ui.rename("Idle", "2 bytes"));
        };
        let app = FakeApp::new("list Files\n  listitem a.txt [selectable]\ntext Idle");
        let harness = Harness::with(app.on("press a.txt", describe).on("select a.txt", describe));
        assert_eq!(harness.run("click listitem:a.txt").effect(), "confirmed");
        assert_eq!(harness.run("press f12").effect(), "unverifiable", "{delay}");
    }
}
