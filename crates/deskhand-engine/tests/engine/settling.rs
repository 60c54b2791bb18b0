use crate::harness::*;
use deskhand_fake::{FakeApp, Work};
use deskhand_model::{Clock, States};

const FORM: &str = "button Save\ncheckbox Wi-Fi\ntext Idle\ntext Clock";

fn saving() -> FakeApp {
    FakeApp::new(FORM).on("press Save", |ui| ui.rename("Idle", "Saved"))
}

#[test]
fn a_change_in_a_place_that_is_known_to_be_stable_is_reported_quickly() {
    let harness = Harness::with(saving().on("press Wi-Fi", |ui| ui.rename("Idle", "Connecting")));
    harness.run("click checkbox:Wi-Fi");
    let (reply, time) = harness.timed("click button:Save");
    assert_eq!(reply.effect(), "confirmed");
    assert!(time < millis(150), "{time:?}");
}

#[test]
fn a_slow_response_is_waited_for() {
    assert_eq!(Harness::with(saving().slow(millis(120))).run("click button:Save").effect(), "confirmed");
    assert_eq!(Harness::with(saving().slow(millis(1500))).run("click checkbox:Wi-Fi").effect(), "confirmed");
}

#[test]
fn a_very_slow_response_needs_a_condition() {
    let app = || saving().slow(millis(4000));
    assert_eq!(Harness::with(app()).run("click button:Save").effect(), "unverifiable");
    assert_eq!(Harness::with(app()).run("click button:Save --until text:Saved").effect(), "confirmed");
}

#[test]
fn a_response_in_stages_is_reported_when_it_is_over() {
    let app = FakeApp::new(FORM).on("press Save", |ui| {
        for (delay, name) in [(0, "Checking"), (30, "Writing"), (60, "Flushing"), (90, "Saved")] {
            ui.after(millis(delay), |ui| ui.rename("Idle", name));
        }
    });
    let text = Harness::with(app).run("click button:Save").text;
    assert!(text.contains("\"Saved\""), "{text}");
}

#[test]
fn a_value_that_the_app_reverts_is_not_confirmed() {
    let app = FakeApp::new(FORM).on("press Wi-Fi", |ui| {
        ui.set_state("Wi-Fi", States::CHECKED, true);
        ui.after(millis(100), |ui| ui.set_state("Wi-Fi", States::CHECKED, false));
    });
    assert_eq!(Harness::with(app).run("click checkbox:Wi-Fi").effect(), "suspected_noop");
}

#[test]
fn a_clock_is_no_evidence() {
    for period in [20, 100, 500, 1000] {
        let harness = Harness::with(FakeApp::new(FORM).ticking("Clock", millis(period)));
        harness.desktop.clock.sleep(millis(1700));
        assert_eq!(harness.run("click button:Save").effect(), "unverifiable", "every {period} ms");
    }
}

#[test]
fn a_real_change_counts_beside_a_clock_that_never_rests() {
    let (reply, time) = Harness::with(saving().ticking("Clock", millis(20))).timed("click button:Save");
    assert_eq!(reply.effect(), "confirmed");
    assert!(time < millis(2000), "{time:?}");
}

#[test]
fn settling_ends_within_the_timeout() {
    let (reply, time) = Harness::with(saving().ignoring_input()).timed("click checkbox:Wi-Fi --timeout 500");
    assert_eq!(reply.exit, 1);
    assert!(time <= millis(500), "{time:?}");
}

#[test]
fn the_late_effect_of_a_call_that_was_cut_short_is_not_the_next_ones() {
    let harness = Harness::with(
        FakeApp::new("button Save\nbutton Dead")
            .on("press Save", |ui| ui.append("window", "button Undo"))
            .slow(millis(400)),
    );
    harness.run("click button:Save --timeout 200");
    assert_eq!(harness.run("click button:Dead").effect(), "unverifiable");
}

#[test]
fn a_clock_that_stood_still_while_its_app_hung_is_no_evidence() {
    let harness = Harness::with(FakeApp::new(FORM));
    harness.desktop.script(1, |ui| ui.behaviour().hung = true);
    harness.run("see");
    harness.desktop.script(1, |ui| {
        ui.behaviour().hung = false;
        ui.every(millis(300), |ui, tick| ui.rename("Clock", &format!("Tick {tick}")));
    });
    assert_eq!(harness.run("click button:Save").effect(), "unverifiable");
}

#[test]
fn after_typing_the_pointer_is_not_aimed_into_a_list_that_changes_by_itself() {
    let route = |app: FakeApp| {
        let harness = Harness::with(app);
        harness.run("batch '[{\"op\":\"sleep\",\"duration_ms\":2000},{\"op\":\"see\"}]'");
        harness.run("type Ada --on textfield:Name");
        harness.run("click button:Take").data("route").clone()
    };
    let app = || FakeApp::new("textfield Name [focused]\ngroup Jobs\n  button Take");
    assert_ne!(route(app()), "accessibility");
    assert_eq!(route(app().ticking("Jobs", millis(1000))), "accessibility");
}

fn measured(app: FakeApp, work: Work) -> Harness {
    let harness = Harness::with(app);
    harness.desktop.script(1, |ui| ui.behaviour().work = work);
    harness
}

#[test]
fn an_app_that_does_nothing_is_seldom_read() {
    let reads = |work, line| {
        let harness = measured(saving().on("press Wi-Fi", |ui| ui.set_state("Wi-Fi", States::CHECKED, true)), work);
        harness.desktop.take_reads();
        assert_eq!(harness.run(line).effect(), "confirmed");
        harness.desktop.take_reads()
    };
    // One before the input, one that shows the effect, and one that shows that it has stayed.
    assert_eq!(reads(Work::Measured, "click checkbox:Wi-Fi"), 3);
    // A text that has not been watched must stay for over a second.
    assert!(3 * reads(Work::Measured, "click button:Save") < reads(Work::Unknown, "click button:Save"));
}

#[test]
fn a_late_change_is_read_as_soon_as_the_app_has_made_it() {
    let app =
        FakeApp::new(FORM).on("press Save", |ui| ui.after(millis(330), |ui| ui.open_dialog("Sure?", "button Yes")));
    let time = |work| measured(app.clone(), work).timed("click button:Save").1;
    assert!(time(Work::Measured) + millis(50) < time(Work::Missed));
    assert!(time(Work::Measured) < time(Work::Unknown) + millis(20));
}

#[test]
fn fewer_reads_let_no_later_change_count() {
    let responses: [(fn(&mut deskhand_fake::Ui), _); 2] =
        [(|ui| ui.rename("Idle", "Saved"), 150), (|ui| ui.append("window", "button Undo"), 0)];
    for (response, limit) in responses {
        for work in [Work::Measured, Work::Missed, Work::Unknown] {
            let effect = |delay| {
                let harness = measured(FakeApp::new(FORM).on("press Save", response).slow(millis(delay)), work);
                harness.run("click button:Save").effect().to_owned()
            };
            assert_eq!(effect(limit), "confirmed", "{work:?}");
            assert_eq!([20, 60, 200].map(|excess| effect(limit + excess)), ["unverifiable"; 3], "{work:?}");
        }
    }
}
