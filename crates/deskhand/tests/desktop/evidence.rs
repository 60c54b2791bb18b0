//! What counts as the effect of an action, beside things that change by themselves and in apps that are busy.

use crate::{Subtests, desktop, for_each_toolkit};
use deskhand_testkit::{App, Desktop, Toolkit};
use std::sync::RwLock;
use std::time::Duration;

const NOISES: [&str; 4] = ["progress", "autosave", "toast", "feed"];

/// A noise test starts several browsers at once, which starves any app whose busy time another test depends on. So it
/// waits for the tests that hold this.
static CALM: RwLock<()> = RwLock::new(());

fn start(desktop: &Desktop, toolkit: &str, noise: &str) -> App {
    let app = match toolkit {
        "gtk3" => desktop.script(&format!("noisy.py {noise}")),
        browser => desktop.script(&format!("web_form.py {browser} {noise} page=noisy.html")),
    };
    desktop.await_window(&format!("--window-title 'Noisy {noise}'"), "--on button:Live");
    app
}

#[test]
fn a_busy_app_is_not_called_hung() {
    let _calm = CALM.read();
    let desktop = desktop();
    let app = start(&desktop, "gtk3", "progress");
    desktop.run("click button:Compute --timeout 1s").effect("unverifiable");
    app.logs("click", "Compute");
    let error = desktop.run("see --timeout 1500ms").fails("TIMEOUT").json["error"].clone();
    assert!(error["details"]["kind"] == "app_busy" && !error.to_string().contains("quit"), "{error}");
    assert!(desktop.run("see").ok().shows("Computed"));
}

fn effects_in_a_page_are_seen(toolkit: deskhand_testkit::Toolkit) {
    let _calm = CALM.read();
    let desktop = desktop();
    let (page, mut subtests) = (start(&desktop, &toolkit.name(), "nothing"), Subtests::default());
    subtests.run("a response that takes work is waited for", || {
        assert!(desktop.run("click button:Compute").confirmed().shows("Computed"));
    });
    subtests.run("a state that takes longer than any patience is not called a failure", || {
        desktop.run("click checkbox:Heavy --timeout 30s").confirmed();
        page.logs("click", "heavy");
    });
    subtests.run("a selection is an effect", || {
        assert_eq!(desktop.run("press ctrl+a --on textfield:Line").confirmed().data("selected"), "one two three");
        page.logs("selected", "one two three");
    });
    subtests.run("a new order is listed", || {
        let text = desktop.text("click button:Swap");
        // Firefox 153 makes a new element for a node that has moved.
        let change = if toolkit == deskhand_testkit::Toolkit::Firefox { "\n- listitem \"One\"" } else { "(moved " };
        assert!(text.starts_with("confirmed") && text.contains(change), "{text}");
        page.logs("click", "Swap");
    });
}
crate::for_each_toolkit!(effects_in_a_page_are_seen: chromium; wide: firefox);

/// Each click is the first of a new daemon, 2 to 5 s after its one read.
fn first_clicks(toolkit: &str, noise: &str, rounds: usize) -> (usize, usize) {
    let desktop = desktop();
    let (app, mut chance) = (start(&desktop, toolkit, noise), fastrand::Rng::with_seed(1));
    let mut confirms = |button: &str| {
        desktop.run("daemon stop").ok();
        desktop.run("see --window-title Noisy").ok();
        std::thread::sleep(Duration::from_millis(chance.u64(2000..5000)));
        let clicked = desktop.run(&format!("click button:{button}")).ok();
        app.logs("click", button);
        let is_confirmed = clicked.json["effect"] == "confirmed";
        if is_confirmed != (button == "Live") {
            println!("{toolkit} {noise} {button}: {}", clicked.json);
        }
        usize::from(is_confirmed)
    };
    (0..rounds).fold((0, 0), |(dead, live), _| (dead + confirms("Dead"), live + confirms("Live")))
}

for_each_toolkit!(noise_confirms_one_dead_click_in_a_hundred_at_most: ; wide: gtk3 chromium);
fn noise_confirms_one_dead_click_in_a_hundred_at_most(toolkit: Toolkit) {
    const ROUNDS: usize = 50;
    drop(CALM.write());
    let toolkit = &toolkit.name();
    let counts = std::thread::scope(|scope| {
        NOISES.map(|noise| scope.spawn(move || first_clicks(toolkit, noise, ROUNDS))).map(|run| run.join().unwrap())
    });
    let (dead, live) = counts.iter().fold((0, 0), |all, own| (all.0 + own.0, all.1 + own.1));
    let clicks = ROUNDS * NOISES.len();
    println!("{toolkit}: of {clicks} clicks each, {dead} dead and {live} live ones were confirmed");
    assert!(100 * dead <= clicks && 100 * live >= 98 * clicks, "{counts:?}");
}
