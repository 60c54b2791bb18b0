//! What a caller sends.

use crate::binary::frontends::driver::protocol::{self, Message, Task};
use crate::binary::frontends::view::guard::Guard;
use deskhand_engine::{Params, Reply, Request, Spec, find, quote_text_numbers};
use deskhand_fake::{FakeApp, FakeDesktop};
use deskhand_harness::Harness;
use std::sync::Arc;

/// The engine on a fake desktop, in a temporary folder.
pub fn harness() -> Harness {
    let desktop = FakeDesktop::default();
    desktop.start(FakeApp::new("textfield Name = Ada\nbutton Save"));
    Harness::new(Arc::new(desktop.clone()), desktop.clock.clone())
}

#[track_caller]
fn assert_escaped(said: &str) {
    assert!(!said.contains(|character: char| character.is_control() && character != '\n'), "unescaped: {said:?}");
}

#[track_caller]
pub fn assert_printable(reply: &Reply) {
    assert_escaped(&reply.text);
    assert_escaped(&reply.stderr);
    assert!(reply.envelope["error"]["hint"] != "", "no next step: {}", reply.stderr);
}

fn parse(op: &str, params: Params, is_models: bool) {
    let parsed = find(op, Spec::is_command)
        .and_then(|entry| entry.parse(&if is_models { entry.coerce(params) } else { params }));
    if let Err(error) = parsed {
        assert_printable(&Reply::of("any", Err(error)));
    }
}

pub fn field(op: &str, name: &str, text: &str) {
    parse(op, Params::from_iter([(name.into(), text.into())]), false);
}

pub fn tool(op: &str, arguments: &str) {
    let quoted = serde_json::from_str::<Params>(&quote_text_numbers(arguments));
    assert!(quoted.is_ok() || serde_json::from_str::<Params>(arguments).is_err(), "quoting spoilt the JSON");
    if let Ok(params) = quoted {
        parse(op, params, true);
    }
}

/// An agent under `read_only` can write no file, whatever path the fuzzer makes up.
pub fn batch(flags: &[&str], steps: &str) {
    let start = ["--agent", r#"--config={"policy": {"read_only": true}}"#, "batch", "--app=app", "--timeout=200"];
    if let Ok(line) = shlex::try_join([&start, flags, &["--", steps]].concat()) {
        assert_printable(&harness().run(&line));
    }
}

pub fn wire(line: &str) {
    if let Ok(request) = serde_json::from_str::<Request>(line) {
        parse(&request.op, request.params, false);
    }
}

pub fn driver(line: &str) {
    if let Ok(Message::Request(_, Task::Call { op, params, agent })) = protocol::parse(line.as_bytes()) {
        parse(&op, params, agent);
    }
}

/// A path, in which TOKEN stands for the right one, then a Host, then any number of Origins.
pub fn view(request: &str) {
    let guard = Guard::new().unwrap();
    let url = guard.url(([127, 0, 0, 1], 1).into());
    let token = url.split('/').nth(3).unwrap();
    let [path, host, origins @ ..] = &request.split('\t').collect::<Vec<_>>()[..] else { return };
    let start = hyper::Request::get(path.replace("TOKEN", token)).header("host", *host);
    let Ok(request) = origins.iter().fold(start, |own, origin| own.header("origin", *origin)).body(()) else { return };
    if guard.admit(&request).is_ok() {
        let name = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(*host, |(own, _)| own);
        assert!(["127.0.0.1", "localhost", "[::1]"].contains(&&*name.to_lowercase()));
        assert!(path.contains("/TOKEN") && origins.iter().all(|origin| *origin == format!("http://{host}")));
    }
}
