//! The page of `sandbox view`. A person uses it in Chromium on a second desktop, and the watched app's journal is the judge.

use crate::{bounds, desktop};
use deskhand_testkit::{
    Desktop, RunResult, Toolkit, X, chromium_flags, eventually, is_running, processes_with, starts,
};
use serde_json::Value;
use std::io::{Read, Write};
use std::net::TcpStream;
use tungstenite::client::IntoClientRequest;
use tungstenite::{Message, WebSocket};

const SHIFT_KEY: u8 = 50;
const A_KEY: u8 = 38;

struct Page {
    url: String,
    host: String,
    token: String,
}

impl Page {
    fn of(desktop: &Desktop) -> Self {
        let url = desktop.run("sandbox view").ok().data("url").as_str().unwrap().to_owned();
        let parts: Vec<_> = url.split('/').map(String::from).collect();
        Self { host: parts[2].clone(), token: parts[3].clone(), url }
    }

    /// The whole response to a request, in which `TOKEN` and `HOST` stand for the page's own.
    fn ask(&self, request: &str, headers: &str) -> String {
        let request = format!("{request} HTTP/1.1\r\n{headers}\r\nConnection: close\r\n\r\n");
        let (mut stream, mut response) = (TcpStream::connect(&self.host).unwrap(), String::new());
        stream.write_all(request.replace("TOKEN", &self.token).replace("HOST", &self.host).as_bytes()).unwrap();
        stream.read_to_string(&mut response).unwrap();
        response
    }
}

/// A VNC client that sends input whatever the page would allow.
struct Client(WebSocket<TcpStream>);

impl Client {
    fn connect(page: &Page) -> Self {
        let request = format!("ws://{}/{}/vnc", page.host, page.token).into_client_request().unwrap();
        let mut client = Self(tungstenite::client(request, TcpStream::connect(&page.host).unwrap()).unwrap().0);
        // The version, no authentication, and a shared desktop.
        for answer in [&b"RFB 003.008\n"[..], &[1], &[1]] {
            client.0.read().unwrap();
            client.send(answer);
        }
        client.0.read().unwrap();
        client
    }

    fn send(&mut self, bytes: &[u8]) {
        self.0.send(Message::binary(bytes.to_vec())).unwrap();
    }

    /// Holds Shift and the left button. The server answers the request for a pixel after it has handled those.
    fn hold_input(&mut self) {
        self.send(&[4, 1, 0, 0, 0, 0, 0xff, 0xe1, 5, 1, 0, 9, 0, 9, 3, 0, 0, 0, 0, 0, 0, 1, 0, 1]);
        self.0.read().unwrap();
    }
}

fn members(desktop: &Desktop, program: &str) -> Vec<u64> {
    let own = processes_with("environ", &format!("XAUTHORITY={}", desktop.environment["XAUTHORITY"]));
    processes_with("cmdline", program).into_iter().filter(|pid| own.contains(pid)).collect()
}

#[test]
fn the_server_admits_only_its_page_and_takes_input_only_while_paused() {
    let desktop = desktop();
    let without_programs = desktop.command("-j sandbox view").env("PATH", "/none").output().unwrap();
    let missing = RunResult::from("sandbox view", &without_programs).kind("missing_programs");
    assert!(missing.json["error"]["hint"].as_str().unwrap().ends_with("apt install x11vnc"));
    let page = Page::of(&desktop);
    assert!(page.url == Page::of(&desktop).url && page.host.starts_with("127.0.0.1:"));
    assert!(members(&desktop, "x11vnc").is_empty());
    let in_files = desktop.program("grep").args(["-rqs", "-D", "skip", &page.token, "."]).status().unwrap().success();
    assert!(!in_files && ["cmdline", "environ"].iter().all(|file| processes_with(file, &page.token).is_empty()));

    for (request, headers, status) in [
        ("GET /TOKEN/", "Host: HOST", 200),
        ("GET /", "Host: HOST", 403),
        ("GET /TOKEN/state", "Host: site.test", 403),
        ("GET /TOKEN/vnc", "Host: HOST\r\nOrigin: http://127.0.0.1:1", 403),
        ("POST /TOKEN/take-over", "Host: HOST\r\nOrigin: http://site.test", 403),
        ("GET /TOKEN/take-over", "Host: HOST", 404),
        ("GET /TOKEN/novnc/core/rfb.js", "Host: HOST", 200),
        ("GET /TOKEN/novnc/../novnc/core/rfb.js", "Host: HOST", 404),
    ] {
        assert!(page.ask(request, headers).starts_with(&format!("HTTP/1.1 {status}")), "{request} {headers}");
    }

    let (x, mut watcher) = (desktop.x(), Client::connect(&page));
    watcher.hold_input();
    assert!(!x.is_anything_down() && x.pointer() != (9, 9));
    let server = members(&desktop, "x11vnc")[0];
    let ports = ["tcp", "tcp6", "udp", "udp6"].map(|table| std::fs::read_to_string(format!("/proc/net/{table}")));
    for file in deskhand_linux::open_files(server as u32).unwrap() {
        let inode =
            file.to_str().unwrap().strip_prefix("socket:[").map(|rest| format!(" {} ", rest.trim_end_matches(']')));
        assert!(inode.is_none_or(|inode| ports.iter().flatten().all(|table| !table.contains(&inode))));
    }

    desktop.run("pause").ok();
    while watcher.0.read().is_ok() {}
    let mut person = Client::connect(&page);
    person.hold_input();
    eventually("the person's input is held", || x.is_anything_down() && x.pointer() == (9, 9));
    desktop.run("resume").ok();
    while person.0.read().is_ok() {}
    eventually("it is released", || !x.is_anything_down());

    let _open = Client::connect(&page);
    let running = [members(&desktop, "x11vnc"), members(&desktop, "--serve")].concat();
    desktop.run("sandbox stop").ok();
    assert!(running.len() >= 2 && !running.into_iter().any(is_running));
}

/// The person's own desktop, with the page in a browser that fills the screen.
struct Person {
    desktop: Desktop,
    x: X,
}

impl Person {
    fn open(page: &Page) -> Self {
        let desktop = desktop();
        let flags = chromium_flags(&desktop.path("profile"));
        desktop.run(&format!("app launch chromium --cdp --timeout 90s -- {flags} {}", page.url)).ok();
        Self { x: desktop.x(), desktop }
    }

    fn eval(&self, script: &str) -> Value {
        self.desktop.run(&format!("browser eval {}", shlex::try_quote(script).unwrap())).data("value").clone()
    }

    #[track_caller]
    fn sees(&self, text: &str) {
        let shown = || self.desktop.text("browser text");
        assert!(starts(|| shown().contains(text)), "{text} is not in {}", shown());
    }

    /// With the real pointer, at a fraction of an element's width and height.
    fn click(&self, element: &str, [across, down]: [f64; 2]) {
        let at = self.eval(&format!(
            "(box => [screenX + box.x + box.width * {across} + (outerWidth - innerWidth) / 2,
                      screenY + box.y + box.height * {down} + outerHeight - innerHeight])
             (document.querySelector('{element}').getBoundingClientRect())"
        ));
        self.x.move_pointer(at[0].as_f64().unwrap() as i32, at[1].as_f64().unwrap() as i32);
        self.x.click();
    }
}

#[test]
fn a_person_watches_takes_over_and_hands_back_in_a_browser() {
    let desktop = desktop();
    let form = desktop.form(Toolkit::Gtk3);
    let origin = desktop.x().place(form.window);
    let middle = |[x, y, width, height]: [i64; 4]| {
        [(i64::from(origin.0) + x + width / 2) as f64 / 1280.0, (i64::from(origin.1) + y + height / 2) as f64 / 800.0]
    };
    let (save, name) = (middle(bounds(&desktop, "button:Save")), middle(bounds(&desktop, "textfield:Name")));
    desktop.run("click button:Save").ok();
    desktop.run("type hunter2 --on textfield:Name").ok();
    desktop.run("click 'button:<img src=x>' --timeout 200ms");
    form.clear_journal();

    let page = Page::of(&desktop);
    let person = Person::open(&page);
    person.sees("The agent has control");
    ["button \"Save\"", "confirmed", "<img src=x>"].into_iter().for_each(|text| person.sees(text));
    assert!(person.eval("document.images.length") == 0 && !person.desktop.text("browser text").contains("hunter2"));
    let pixel = "document.querySelector('#screen div canvas')?.getContext('2d').getImageData(X, Y, 1, 1).data[0] > 128";
    let is_form_drawn = pixel.replace('X', &(origin.0 + 2).to_string()).replace('Y', &(origin.1 + 2).to_string());
    assert!(starts(|| person.eval(&is_form_drawn) == true));
    person.click("#screen", save);

    person.click("#control", [0.5, 0.5]);
    person.sees("You have control");
    desktop.run("see").fails("POLICY_DENIED").kind("paused");
    person.click("#screen", name);
    person.x.key(SHIFT_KEY, true);
    person.x.tap(A_KEY);
    person.x.key(SHIFT_KEY, false);
    form.logs("Name", "hunter2A");
    assert!(!form.has("click"));
    person.click("#screen", save);
    form.logs("click", "Save");

    person.desktop.run("browser navigate about:blank").ok();
    eventually("its VNC server has ended", || members(&desktop, "x11vnc").is_empty());
    desktop.run("see").kind("paused");
    person.desktop.run(&format!("browser navigate {}", page.url)).ok();
    person.sees("You have control");
    person.click("#control", [0.5, 0.5]);
    person.sees("The agent has control");
    assert!(desktop.run("see").ok().json["warnings"].to_string().contains("handed it back"));

    desktop.run("sandbox reset").ok();
    assert!(starts(|| person.eval(&is_form_drawn) == false));
    desktop.run("pause").ok();
    person.sees("You have control");
    desktop.run("sandbox stop").ok();
    person.sees("Disconnected");
}
