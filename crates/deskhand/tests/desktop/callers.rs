//! Work ends with its caller, whichever way that caller came in and however it leaves.

use crate::remote::{HttpServer, Running, sshd};
use crate::{PROGRAM, Subtests, desktop};
use deskhand_testkit::vendor::Line;
use deskhand_testkit::{App, Desktop, Signal, Toolkit, cpu_ticks, eventually, signal};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};
use std::time::Duration;

/// If it is not cancelled, it clicks Save well within the 5 s for which rmcp lets calls run on.
fn slow_batch(form: &App) -> Value {
    json!({"pid": form.pid, "keep_going": true, "steps": [{"op": "click", "on": "Pad", "hold_ms": 3000}, {"op": "click", "on": "button:Save"}]})
}

fn act(arguments: Value) -> Value {
    json!({"name": "desktop_act", "arguments": arguments})
}

fn hold_button(form: &App) -> Value {
    act(json!({"pid": form.pid, "steps": [{"op": "pointer_down", "on": "Pad"}]}))
}

/// Starts a caller that presses a button, and has it leave while the button is down.
fn assert_stops<Caller>(
    desktop: &Desktop,
    form: &App,
    start: impl FnOnce() -> Caller,
    leave: impl FnOnce(&mut Caller),
) {
    form.clear_journal();
    let mut caller = start();
    eventually("the button is down", || form.has("down"));
    leave(&mut caller);
    eventually("the button is up", || form.has("up") && !desktop.x().is_anything_down());
    // It stops only once its calls have finished.
    desktop.run("daemon stop").ok();
    assert!(!form.has("click"));
}

fn spawn(command: &mut Command) -> Running {
    Running(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap())
}

fn dies_of(sent: Signal) -> impl Fn(&mut Running) {
    move |Running(process)| {
        signal(process.id().into(), sent);
        assert_eq!(process.wait().unwrap().signal(), Some(sent.as_raw()));
    }
}

fn message(id: u64, method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
}

fn initialize() -> Value {
    let client = json!({"name": "test", "version": "1"});
    message(0, "initialize", json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}))
}

#[test]
fn a_command_or_an_agent_stops_at_a_signal() {
    let desktop = desktop();
    let (form, mut subtests) = (desktop.form(Toolkit::Gtk3), Subtests::default());
    let batch = |flags: &str| desktop.interruptible(&format!("{flags} batch '{}'", slow_batch(&form)));
    for sent in [Signal::INT, Signal::TERM, Signal::HUP] {
        subtests.run("without a daemon", || {
            assert_stops(&desktop, &form, || spawn(&mut batch("--no-remote")), dies_of(sent))
        });
    }
    subtests.run("on a host", || {
        let (_sshd, port) = sshd(&desktop);
        let mut command = batch(&format!("--host 127.0.0.1:{port} --sandbox default"));
        command.env("DESKHAND_SSH", crate::remote::ssh(&desktop)).env("DESKHAND_HOST_PROGRAM", PROGRAM);
        assert_stops(&desktop, &form, || spawn(&mut command), dies_of(Signal::INT));
    });
    subtests.run("an agent", || {
        let script = vec![Line::Call(vec![("desktop_act", slow_batch(&form))])];
        let _model = crate::assistant::provide(&desktop, "anthropic", script);
        assert_stops(&desktop, &form, || spawn(&mut desktop.command("agent run task")), dies_of(Signal::TERM));
    });
}

#[test]
fn an_mcp_server_stops_when_a_pipe_closes_or_at_a_signal() {
    let desktop = desktop();
    let (form, mut subtests) = (desktop.form(Toolkit::Gtk3), Subtests::default());
    let start = |calls: &[Value]| {
        let server = spawn(&mut desktop.command("mcp serve"));
        let calls = calls.iter().zip(1..).map(|(call, id)| message(id, "tools/call", call.clone()));
        for message in [initialize()].into_iter().chain(calls) {
            writeln!(server.0.stdin.as_ref().unwrap(), "{message}").unwrap();
        }
        server
    };
    let queued = act(json!({"pid": form.pid, "steps": [{"op": "click", "on": "button:Save"}]}));
    let calls = [act(slow_batch(&form)), queued];
    let exits = |server: &mut Running| eventually("it has exited", || server.0.try_wait().unwrap().is_some());
    subtests.run("its input closes", || {
        assert_stops(
            &desktop,
            &form,
            || start(&calls),
            |server| {
                server.0.stdin = None;
                exits(server);
            },
        )
    });
    subtests.run("its output closes", || {
        assert_stops(
            &desktop,
            &form,
            || start(&calls),
            |server| {
                server.0.stdout = None;
                exits(server);
            },
        )
    });
    subtests.run("a signal releases a held button", || {
        assert_stops(
            &desktop,
            &form,
            || start(&[hold_button(&form)]),
            |server| {
                BufReader::new(server.0.stdout.as_mut().unwrap()).lines().nth(1).unwrap().unwrap();
                signal(server.0.id().into(), Signal::TERM);
                exits(server);
            },
        )
    });
}

#[test]
fn pipelined_mcp_calls_run_in_order_while_pings_and_cancels_get_through() {
    let desktop = desktop();
    let (form, mut mcp) = (desktop.form(Toolkit::Gtk3), desktop.mcp("--tools all"));
    let hold = json!({"pid": form.pid, "on": "Pad", "hold_ms": 60_000});
    let blocking = mcp.send("tools/call", json!({"name": "click", "arguments": hold}));
    eventually("the button is down", || form.has("down"));
    let mut send = |tool: &str, mut arguments: Value| {
        arguments["pid"] = form.pid.into();
        arguments["on"] = "textfield:Name".into();
        mcp.send("tools/call", json!({"name": tool, "arguments": arguments}))
    };
    let mut texts: Vec<_> = (0..16).map(|number| format!("{number},")).collect();
    let ids: Vec<_> = texts.iter().map(|text| send("type", json!({"text": text}))).collect();
    let read = send("get", json!({}));

    mcp.notify("cancelled", json!({"requestId": ids[7]}));
    texts.remove(7);
    assert_eq!(mcp.request("ping", json!({}))["result"], json!({}));
    assert!(!form.has("up") && !form.has("Name"));
    mcp.notify("cancelled", json!({"requestId": blocking}));

    let answer = std::iter::repeat_with(|| mcp.read()).find(|answer| answer["id"] == read).unwrap();
    form.logs("Name", texts.concat());
    assert!(answer.to_string().contains(&texts.concat()), "{answer}");
}

impl HttpServer {
    fn send(&self, method: &str, session: &str, body: Value) -> TcpStream {
        let (Self { address, token, .. }, body) = (self, body.to_string());
        let session = if session.is_empty() { String::new() } else { format!("Mcp-Session-Id: {session}\r\n") };
        let request = format!(
            "{method} /mcp HTTP/1.1\r\nHost: {address}\r\nAuthorization: Bearer {token}\r\nConnection: close\r\n{session}\
             Accept: application/json, text/event-stream\r\nContent-Type: application/json\r\n\
             Content-Length: {}\r\n\r\n{body}",
            body.len()
        );
        let mut stream = TcpStream::connect(address).unwrap();
        stream.write_all(request.as_bytes()).unwrap();
        stream
    }

    fn ask(&self, method: &str, session: &str, body: Value) -> String {
        let mut response = String::new();
        self.send(method, session, body).read_to_string(&mut response).unwrap();
        response
    }

    fn open_session(&self) -> String {
        let response = self.ask("POST", "", initialize());
        response.lines().find_map(|line| line.strip_prefix("mcp-session-id: ")).unwrap().into()
    }

    fn has_session(&self, session: &str) -> bool {
        self.ask("POST", session, message(9, "ping", json!({}))).starts_with("HTTP/1.1 200")
    }
}

#[test]
fn an_http_call_ends_with_its_connection_or_session_and_abandoned_sessions_end() {
    let desktop = desktop();
    let (form, server, mut subtests) = (desktop.form(Toolkit::Gtk3), HttpServer::start(&desktop), Subtests::default());
    let start = |session: &str| Some(server.send("POST", session, message(1, "tools/call", act(slow_batch(&form)))));
    subtests.run("the connection closes", || {
        let session = server.open_session();
        assert_stops(&desktop, &form, || start(&session), |connection| *connection = None);
        assert!(server.has_session(&session));
    });
    subtests.run("the session is ended", || {
        let session = server.open_session();
        assert_stops(&desktop, &form, || start(&session), |_| drop(server.ask("DELETE", &session, json!({}))));
    });
    subtests.run("only abandoned sessions end", || {
        let [listening, active, abandoned] = [(); 3].map(|()| server.open_session());
        let mut stream = server.send("GET", &listening, json!({}));
        stream.read_exact(&mut [0]).unwrap();
        let hold = || server.ask("POST", &abandoned, message(1, "tools/call", hold_button(&form)));
        assert_stops(&desktop, &form, hold, |_| {
            for _ in 0..200 {
                server.open_session();
                assert!(server.has_session(&active));
            }
        });
        assert!(server.has_session(&listening) && !server.has_session(&abandoned));
    });
}

#[test]
fn a_stop_does_not_wait_for_the_daemon_that_another_caller_starts() {
    let desktop = desktop();
    let form = desktop.form(Toolkit::Gtk3);
    let mut holder = spawn(&mut desktop.interruptible("click Pad --hold 60s --timeout 90s"));
    eventually("the button is down", || form.has("down"));
    let mut stop = spawn(&mut desktop.command("daemon stop"));
    eventually("it takes no more calls", || desktop.run("bridge status").data("running") == false);
    let mut next = spawn(&mut desktop.command(&format!("click button:Save --pid {} --timeout 60s", form.pid)));
    // Time for a successor to start and queue for the lock. If it is too short, the test is only weaker.
    std::thread::sleep(Duration::from_secs(1));

    dies_of(Signal::INT)(&mut holder);

    assert!(stop.0.wait().unwrap().success());
    assert!(next.0.wait().unwrap().success());
    form.logs("click", "Save");
}

#[test]
fn the_end_of_an_mcp_server_starts_no_daemon() {
    let desktop = desktop();
    desktop.run("daemon stop").ok();
    assert!(desktop.command("mcp serve").stdin(Stdio::null()).status().unwrap().success());
    assert_eq!(desktop.run("bridge status").data("running"), false);
}

#[test]
fn a_long_read_of_a_sheet_stops_with_its_caller() {
    let desktop = desktop();
    let calc = desktop.form(Toolkit::Calc);
    let calls = || desktop.run("daemon status").data("bus_calls").as_u64().unwrap();
    let before = calls();
    let mut reader = spawn(&mut desktop.interruptible("get --range A1:A100000"));
    eventually("cells are being read", || calls() > before + 6000);

    dies_of(Signal::INT)(&mut reader);

    let at_signal = calls();
    eventually("Calc is idle", || {
        let before = cpu_ticks(calc.pid);
        std::thread::sleep(Duration::from_secs(1));
        cpu_ticks(calc.pid) < before + 10
    });
    // A batch is counted when it begins, even if none of it is sent.
    assert!(calls() <= at_signal + 1024, "{} calls followed the signal", calls() - at_signal);
    desktop.run("daemon stop").ok();
}

#[test]
fn requests_that_a_script_pipes_in_are_answered() {
    let desktop = desktop();
    let form = desktop.form(Toolkit::Gtk3);
    let hello =
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
    let steps = format!(r#"[{{"op":"type","pid":{},"on":"textfield:Name","text":12345678901234567890123}}]"#, form.pid);
    let requests = [
        format!(r#"{{"jsonrpc":"2.0","id":1,"method":"initialize","params":{hello}}}"#),
        format!(
            r#"{{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{{"name":"desktop_act","arguments":{{"steps":{steps}}}}}}}"#
        ),
    ];
    std::fs::write(desktop.path("requests"), requests.join("\n")).unwrap();
    let output = desktop.command("mcp serve").stdin(std::fs::File::open(desktop.path("requests")).unwrap()).output();
    assert!(String::from_utf8(output.unwrap().stdout).unwrap().contains("confirmed: batch"));
    assert_eq!(form.last("Name"), "12345678901234567890123");
}
