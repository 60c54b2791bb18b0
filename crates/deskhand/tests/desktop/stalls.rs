//! deskhand is ended in mid-action, or a part of the desktop stops answering.

use crate::{bounds, desktop};
use deskhand_testkit::{
    App, Desktop, RunResult, Signal, Stopped, Toolkit, eventually, is_running, output_in_time, processes_with, signal,
};
use std::process::{Child, Stdio};

/// Starts a foreground drag that holds Shift and a button for far longer than any test waits.
fn start_drag(desktop: &Desktop, form: &App, options: &str) -> Child {
    let [x, y, ..] = bounds(desktop, "Pad");
    form.clear_journal();
    let way = format!("--from {},{} --to {},{}", x + 10, y + 10, x + 150, y + 90);
    let line = format!("-j drag {way} --modifiers shift --duration 60s --foreground --pid {} {options}", form.pid);
    let client = desktop.interruptible(&line).stdout(Stdio::piped()).spawn().unwrap();
    eventually("the button is down", || form.has("down"));
    client
}

/// The processes of this desktop that have these words in their command line.
fn members(desktop: &Desktop, words: &str) -> Vec<u64> {
    let all =
        processes_with("environ", &format!("DESKHAND_RUNTIME_DIR={}", desktop.environment["DESKHAND_RUNTIME_DIR"]));
    processes_with("cmdline", words).into_iter().filter(|pid| all.contains(pid)).collect()
}

fn stop(desktop: &Desktop, words: &str) -> Stopped {
    let found = members(desktop, words);
    assert_eq!(found.len(), 1, "{words}");
    Stopped::new(found[0])
}

#[track_caller]
fn run(desktop: &Desktop, line: &str) -> RunResult {
    RunResult::from(
        line,
        &output_in_time(desktop.command(&format!("-j {line}")).stdout(Stdio::piped()).spawn().unwrap()),
    )
}

#[track_caller]
fn assert_names_the_server(result: RunResult) {
    assert_eq!(result.fails("DESKTOP_UNAVAILABLE").json["error"]["message"], "The X server does not answer.");
}

#[test]
fn a_signal_in_a_foreground_drag_leaves_nothing_down() {
    let desktop = desktop();
    let (form, x) = (desktop.form(Toolkit::Gtk3), desktop.x());
    for no_remote in [false, true] {
        for ending in [Signal::TERM, Signal::INT, Signal::HUP, Signal::KILL] {
            let what = format!("{ending:?}, --no-remote: {no_remote}");
            desktop.run("daemon stop").ok();
            desktop.interruptible("daemon start").output().unwrap();
            desktop.run(&format!("see --pid {}", form.pid)).ok();
            let (daemon, pointer) = (desktop.daemon(), x.pointer());
            let client = start_drag(&desktop, &form, if no_remote { "--no-remote" } else { "" });
            let victim = if no_remote { client.id().into() } else { daemon };
            assert!(x.is_anything_down());

            signal(victim, ending);

            let output = output_in_time(client);
            eventually(&format!("all is released ({what})"), || !x.is_anything_down());
            eventually(&format!("no process is left ({what})"), || {
                !is_running(victim) && members(&desktop, "deskhand-watchdog").is_empty()
            });
            // Only the call itself knows where the pointer was, so this shows that it was cancelled.
            assert!(ending == Signal::KILL || x.pointer() == pointer, "{what}");
            if !no_remote && ending != Signal::KILL {
                RunResult::from(&what, &output).fails("TIMEOUT").kind("cancelled");
            }
        }
    }
}

#[test]
fn calls_end_while_the_x_server_is_stopped_or_grabbed() {
    let desktop = desktop();
    let (form, x) = (desktop.form(Toolkit::Gtk3), desktop.x());
    let (daemon, save) = (desktop.daemon(), desktop.run("see").id("Save"));
    desktop.run("clipboard set kept").ok();

    let stopped = stop(&desktop, "Xvfb");
    // This one reads the shared connection first, so that the others wait behind it.
    let patient = desktop.command("-j window list --timeout 60s").stdout(Stdio::piped()).spawn().unwrap();
    for line in ["window list", &format!("click {save}"), "clipboard get", "window list --no-remote"] {
        assert_names_the_server(run(&desktop, &format!("{line} --timeout 1s")));
    }
    assert_names_the_server(RunResult::from("patient", &output_in_time(patient)));
    drop(stopped);

    eventually("the server is back", || desktop.run("window list").status == 0);
    assert_eq!(desktop.run("clipboard get --no-remote").ok().data("text"), "kept");
    assert!(!form.has("click"));
    desktop.run(&format!("click {save}")).confirmed();

    x.grab(true);
    assert_names_the_server(run(&desktop, "see --timeout 1s"));
    run(&desktop, "daemon stop").ok();
    eventually("the daemon has exited", || !is_running(daemon));
    assert_names_the_server(run(&desktop, "window list --timeout 1s"));
    x.grab(false);
    eventually("the server is back", || desktop.run("window list").status == 0);
}

#[test]
fn what_a_stalled_server_holds_down_is_released_when_it_resumes() {
    let desktop = desktop();
    let (form, x) = (desktop.form(Toolkit::Gtk3), desktop.x());
    for options in ["", "--no-remote"] {
        let client = start_drag(&desktop, &form, options);

        let stopped = stop(&desktop, "Xvfb");
        let result = RunResult::from("drag", &output_in_time(client));
        assert_eq!(result.json["error"]["retry_safe"], false);
        assert_names_the_server(result);
        drop(stopped);

        eventually(&format!("all is released {options}"), || !x.is_anything_down());
        eventually("the server is back", || desktop.run("window list").status == 0);
    }
}

#[test]
fn status_names_what_hangs() {
    let desktop = desktop();
    let form = desktop.form_with(Toolkit::Gtk3, "", "hangs");
    let detail = |status: &RunResult, name: &str| {
        let capabilities = status.data("capabilities").as_array().unwrap();
        capabilities.iter().find(|own| own["name"] == name).unwrap()["detail"].as_str().unwrap().to_owned()
    };
    let session_bus = format!("--address={}", desktop.environment["DBUS_SESSION_BUS_ADDRESS"]);
    let parts = [("Xvfb", "display"), (&session_bus, "session_bus"), ("accessibility.conf", "accessibility")];

    for (process, hung) in parts {
        let stopped = stop(&desktop, process);
        for line in ["status --timeout 2s", "status --timeout 2s --no-remote"] {
            let status = run(&desktop, line).ok();
            for (_, name) in parts {
                assert_eq!(detail(&status, name).contains("not answer"), name == hung, "{line}: {}", status.json);
            }
        }
        drop(stopped);
        eventually("all works again", || desktop.run("status").data("missing") == &serde_json::json!([]));
    }

    signal(form.pid, Signal::USR1);
    form.logs("hung", true);
    let named = detail(&run(&desktop, "status").ok(), "accessibility");
    assert!(named.contains("not answering") && named.contains(&format!("(pid {})", form.pid)), "{named}");
    desktop.configure(&format!("[policy]\ndenied_apps = ['{}']", form.name));
    assert!(!detail(&run(&desktop, "status").ok(), "accessibility").contains("not answering"));
    signal(form.pid, Signal::USR2);
}

#[test]
fn keys_that_an_app_has_yet_to_handle_do_not_follow_the_next_actions_focus() {
    let desktop = desktop();
    let app = desktop.script("gtk_held_events.py");
    desktop.await_window("--window-title 'Held events'", "--on textfield:First");
    desktop.run("type abc --on textfield:First --input-strategy pointer --timeout 4s").fails("TIMEOUT");

    let next = desktop.run("press F7 --on textfield:Second --timeout 3s");
    signal(app.last("pid").as_u64().unwrap(), Signal::USR1);

    app.logs("First", "abc");
    assert_eq!(next.refused("TIMEOUT").json["error"]["details"]["kind"], "app_busy");
    desktop.run("type xyz --on textfield:Second").confirmed();
    app.logs("Second", "xyz");
}
