//! `pause` and `resume`, by every way that leads to a desktop.

use crate::remote::{ssh, sshd};
use crate::{PROGRAM, Subtests, desktop};
use deskhand_testkit::{RunResult, Toolkit, eventually, output_in_time};
use serde_json::json;
use std::process::Stdio;

#[test]
fn a_pause_stops_what_runs_and_holds_for_every_caller() {
    let (desktop, mut subtests) = (desktop(), Subtests::default());
    let (form, x) = (desktop.form(Toolkit::Gtk3), desktop.x());
    let target = format!("--pid {}", form.pid);
    let pause = || assert_eq!(desktop.run("pause --timeout 60s").ok().json.get("warnings"), None);
    let interrupted = |line: &str, is_under_way: &dyn Fn() -> bool| {
        let call = desktop.command(&format!("-j {line} {target}")).stdout(Stdio::piped()).spawn().unwrap();
        eventually("the call is under way", is_under_way);
        pause();
        assert!(!x.is_anything_down());
        desktop.run("resume").ok();
        RunResult::from(line, &output_in_time(call)).fails("POLICY_DENIED").kind("paused")
    };

    subtests.run("typing stops", || {
        let line = format!("type {} --on textfield:Name --delay 50ms --return", "a".repeat(2000));
        assert_eq!(interrupted(&line, &|| form.has("Name")).json["error"]["retry_safe"], false);
        assert!(form.last("Name").as_str().unwrap().len() < 2000 && !form.has("submit"));
    });
    subtests.run("a held key comes up without the daemon", || {
        interrupted("press shift --hold 100s --foreground --no-remote", &|| x.is_anything_down());
    });
    subtests.run("a button that was left down comes up", || {
        desktop.run(&format!("pointer down --on textfield:Name --foreground {target}")).ok();
        assert!(x.is_anything_down());
        pause();
        assert!(!x.is_anything_down());
    });

    let mut agents = ["core", "all"].map(|tools| desktop.mcp(&format!("--tools {tools}")));
    subtests.run("it outlasts the daemon and cannot be gone round", || {
        pause();
        desktop.run("daemon stop").ok();
        for way in ["", "--no-remote", "--bridge-socket own.sock", "--sandbox default"] {
            desktop.run(&format!("click button:Save {target} {way}")).refused("POLICY_DENIED").kind("paused");
        }
        assert_eq!(desktop.run("status").ok().data("paused"), true);
        agents[0].call("desktop_driver", json!({"tool": "resume"})).fails("INVALID_ARGS");
        agents[0].call("desktop_act", json!({"steps": [{"op": "resume"}]})).fails("INVALID_ARGS");
        agents[0].call("desktop_observe", json!({"pid": form.pid, "image": true})).fails("paused");
        assert_ne!(agents[1].request("tools/call", json!({"name": "resume"}))["result"]["isError"], false);
        agents[1].call("see", json!({"pid": form.pid})).fails("paused");
        assert!(!form.has("click"));
    });
    subtests.run("each agent is told once, by a new daemon too", || {
        desktop.run("resume").ok();
        desktop.run("daemon stop").ok();
        for (agent, tool) in agents.iter_mut().zip(["desktop_observe", "see"]) {
            let mut is_told = || agent.call(tool, json!({"pid": form.pid})).ok().text().contains("look again");
            assert_eq!([is_told(), is_told()], [true, false]);
        }
    });
    subtests.run("through ssh", || {
        let (_sshd, port) = sshd(&desktop);
        let far = |line: &str| {
            let mut command = desktop.command(&format!("--json --host 127.0.0.1:{port} --sandbox default {line}"));
            command.env("DESKHAND_SSH", ssh(&desktop)).env("DESKHAND_HOST_PROGRAM", PROGRAM).env_remove("DISPLAY");
            RunResult::from(line, &command.output().unwrap())
        };
        far("pause").ok();
        far("window list").kind("paused");
        desktop.run("window list").kind("paused");
    });
    subtests.run("it ends with its sandbox", || {
        pause();
        for line in ["sandbox stop", "sandbox start", "window list --sandbox default"] {
            let output = desktop.command(&format!("-j {line}")).env_remove("XDG_CONFIG_HOME").output().unwrap();
            RunResult::from(line, &output).ok();
        }
    });
}
