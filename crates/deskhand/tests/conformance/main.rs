//! What every backend must do, through the real binary, judged by the form's own journal.

#[cfg(windows)]
mod notepad;
mod stage;
#[cfg(target_os = "linux")]
mod wayland;

use deskhand_testkit::{Ran, Toolkit, eventually};
use stage::{Place, Stage};

const PROGRAM: &str = env!("CARGO_BIN_EXE_deskhand");

/// Each story gets a new form, and is told even if one before it has failed.
fn conforms(place: &dyn Place, toolkit: Option<Toolkit>) {
    let told = [reading_and_accessibility, keys_and_pointer, the_desktop_around_it].map(|story| {
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| story(&Stage::set(place, toolkit)))).is_ok()
    });
    assert_eq!(told, [true; 3]);
}

#[test]
#[cfg(target_os = "linux")]
fn x11() {
    conforms(&deskhand_testkit::Desktop::start(PROGRAM, ""), Some(Toolkit::Gtk3));
}

#[test]
#[cfg(windows)]
fn win32() {
    conforms(&stage::Own::take(), None);
}

/// Wine has no UI Automation, and so `scripts/cross` leaves this one out.
#[test]
#[cfg(not(target_os = "linux"))]
fn qt() {
    conforms(&stage::Own::take(), Some(Toolkit::Qt6));
}

/// In the background, unless that is refused with nothing sent.
#[track_caller]
fn somehow(stage: &Stage, line: &str) -> Ran {
    let ran = stage.run(line);
    if ran.json["error"]["code"] != "FOREGROUND_REQUIRED" {
        return ran;
    }
    ran.refused("FOREGROUND_REQUIRED");
    stage.run(&format!("{line} --foreground"))
}

fn reading_and_accessibility(stage: &Stage) {
    let form = &stage.form;
    let seen = stage.run("see").ok();
    let roles = ["Name", "Wi-Fi", "Colour", "Volume", "Save"].map(|name| seen.row(name)["role"].as_str().unwrap());
    assert_eq!(roles, ["textfield", "checkbox", "combobox", "slider", "button"]);
    assert_eq!(seen.row("Apply")["states"][0], "disabled");

    assert_eq!(
        stage.run(&format!("type 'Zoë 日本語' --on {}", seen.id("Name"))).confirmed().data("delivery"),
        "background"
    );
    form.logs("Name", "Zoë 日本語");
    stage.run("verify --on textfield:Name --value-equals 'Zoë 日本語'").ok();
    stage.run("type 123456 --on textfield:Code").effect("partial");
    form.logs("Code", "1234");
    somehow(stage, "set-value hunter2 --on textfield:Password").ok().effect("unverifiable");
    form.logs("Password", "hunter2");
    assert!(!stage.run("see").ok().json.to_string().contains("hunter2"));

    somehow(stage, "click checkbox:Wi-Fi").confirmed();
    form.logs("Wi-Fi", true);
    stage.run("set-value 40 --on slider:Volume").confirmed();
    form.logs("Volume", 40);
    stage.run("click button:Apply --wait-for 0").refused("NOT_ACTIONABLE");
    stage.run("click button:Nothing").ok().effect("unverifiable");
    assert!(stage.run("click button:Save").confirmed().shows("Saved 1"));
    assert_eq!(form.all("click"), ["Nothing", "Save"]);

    let yes = stage.run("click button:Ask").confirmed().id("Yes");
    stage.run(&format!("click {}", seen.id("Save"))).refused("NOT_ACTIONABLE").kind("modal");
    stage.run("dialog click Yes").confirmed();
    form.logs("answer", "Yes");
    stage.run(&format!("click {yes}")).refused("STALE_REF");
    somehow(stage, "set-value Blue --on combobox:Colour").confirmed();
    form.logs("Colour", "Blue");
}

fn keys_and_pointer(stage: &Stage) {
    let form = &stage.form;
    let pad = stage.run("get Pad --property bounds").ok().data("value").clone();
    let [x, y] = ["x", "y"].map(|side| pad[side].as_i64().unwrap());
    let lands = |held: &'static str, across: i64| {
        move |down: &serde_json::Value| {
            down[0] == held
                && down[1].as_i64().unwrap().abs_diff(across) <= 2
                && down[2].as_i64().unwrap().abs_diff(40) <= 2
        }
    };
    let command = if cfg!(target_os = "macos") { "cmd" } else { "ctrl" };
    for (flag, across, text) in [("", 30, "é😀 a"), ("--foreground", 70, "ß€ B")] {
        form.forget();
        somehow(stage, &format!("click --at {},{} --modifiers shift {flag}", x + across, y + 40)).ok();
        form.logs_such("down", "shift+1 at that point", lands("shift+1", across));
        let typed = |text| somehow(stage, &format!("type '{text}' --clear --delay 1ms --on textfield:Name {flag}"));
        typed("aB1! ~").confirmed();
        form.logs("Name", "aB1! ~");
        // Where only the person's layout can be typed, the rest is refused before the field is cleared.
        let foreign = typed(text);
        let is_refused = foreign.json["error"]["details"]["kind"] == "outside_layout";
        form.logs("Name", if is_refused { "aB1! ~" } else { text });
        if is_refused {
            foreign.refused("NOT_SUPPORTED")
        } else {
            foreign.confirmed()
        };
        somehow(stage, &format!("press {command}+shift+y {flag}")).ok();
        form.logs("key", "ctrl+shift+y");
    }
    stage.run("click --at 5000,5000").refused("INVALID_ARGS");
}

fn the_desktop_around_it(stage: &Stage) {
    let form = &stage.form;
    let pid = stage.run("daemon status").ok().data("pid").clone();
    let listed = stage.run("window list --window-title 'conformance form'").ok().data("windows")[0].clone();
    assert_eq!(
        (&listed["pid"], stage.run("screen list").ok().data("screens")[0]["primary"].as_bool()),
        (&form.pid.into(), Some(true))
    );

    stage.run("see --no-elements --screenshot form.png").ok();
    let mut reader =
        png::Decoder::new(std::io::Cursor::new(std::fs::read(stage.path("form.png")).unwrap())).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let width = u64::from(reader.next_frame(&mut pixels).unwrap().width);
    assert_eq!(width % listed["bounds"]["width"].as_u64().unwrap(), 0);
    assert!(
        pixels.iter().any(|shade| *shade < 80)
            && pixels.iter().filter(|shade| **shade > 180).count() > pixels.len() / 2
    );

    stage.run("clipboard set 'theirs é'").confirmed();
    somehow(stage, "paste 'ours ü' --on textfield:Name").confirmed();
    form.logs("Name", "ours ü");
    assert_eq!(stage.run("clipboard get").ok().data("text"), "theirs é");
    somehow(stage, "paste --on textfield:Name").ok();
    form.logs("Name", "ours ütheirs é");
    stage.run("clipboard set '<b>é</b>' --mime text/html").confirmed();
    stage.run("clipboard set --file form.png").confirmed();
    stage.run("clipboard set --files form.png").confirmed();
    assert!(std::path::Path::new(stage.run("clipboard get").ok().data("files")[0].as_str().unwrap()).is_file());

    assert_eq!(stage.run("daemon status").ok().data("pid"), &pid);
    stage.run("daemon stop").ok();
    stage.run("click e1").refused("STALE_REF");
    stage.run(&format!("app quit --pid {}", form.pid)).confirmed();
    eventually("the window has gone", || {
        stage.run("verify --window-title 'conformance form' --window-exists --timeout 0").status == 1
    });
}
