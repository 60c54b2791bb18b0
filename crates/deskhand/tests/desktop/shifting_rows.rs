//! A press on a button in a list becomes a click only once that button is seen to be still under the pointer.

use crate::{desktop, for_each_toolkit};
use deskhand_testkit::{App, Desktop, Signal, Toolkit, eventually, is_running, signal, starts};
use std::process::Stdio;

for_each_toolkit!(a_press_that_cannot_be_checked_is_no_click: gtk3 gtk4; wide: qt5 qt6);

fn a_press_that_cannot_be_checked_is_no_click(toolkit: Toolkit) {
    let desktop = &desktop();
    let start = || {
        let mut app = desktop.script(&format!("jobs.py {} jobs stop", toolkit.name()));
        assert!(starts(|| desktop.run("get 'checkbox:Box a' --app jobs").status == 0));
        app.pid = app.last("pid").as_u64().unwrap();
        app
    };
    for strategy in ["pointer", "events"].into_iter().filter(|own| toolkit != Toolkit::Gtk4 || *own != "events") {
        let click = format!("click button:Take --near=-5. --app jobs --input-strategy {strategy}");

        let app = start();
        assert_ne!(desktop.run(&format!("{click} --timeout 4000")).status, 0);
        assert!(app.has("press"));
        signal(app.pid, Signal::CONT);
        takes_only_the_next_click(desktop, &app, &click);

        let app = start();
        let mut caller = desktop.command(&click).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let daemon = desktop.daemon();
        eventually("the button is down", || app.has("press"));
        signal(daemon, Signal::KILL);
        caller.wait().unwrap();
        // The next daemon undoes whatever the watchdog has not yet.
        eventually("the daemon is dead", || !is_running(daemon));
        desktop.run("window list").ok();
        signal(app.pid, Signal::CONT);
        takes_only_the_next_click(desktop, &app, &click);
    }
}

/// The job is still there to be taken, and its button is not left half pressed.
#[track_caller]
fn takes_only_the_next_click(desktop: &Desktop, app: &App, click: &str) {
    desktop.run(click).ok();
    eventually("a job is taken", || app.has("take"));
    let taken = app.all("take");
    assert!(taken.len() == 1 && taken[0].as_str().unwrap().ends_with("-5."), "{taken:?}");
    signal(app.pid, Signal::KILL);
    eventually("the app has ended", || !is_running(app.pid));
}
