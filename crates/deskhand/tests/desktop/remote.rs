//! `--host` through a real sshd, and MCP over HTTP.

use crate::{PROGRAM, desktop, picture};
use deskhand_testkit::{Desktop, RunResult, Toolkit, WAIT_TIMEOUT, within};
use serde_json::json;
use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};

pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

/// It lets in one key, to a login that has no display. Gives its port.
pub fn sshd(desktop: &Desktop) -> (Running, u16) {
    let (home, port) = (
        desktop.path("").display().to_string(),
        TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port(),
    );
    assert!(desktop.program("ssh-keygen").args(["-qt", "ed25519", "-N", "", "-f", "key"]).status().unwrap().success());
    let config = format!(
        "ListenAddress 127.0.0.1:{port}\nHostKey {home}key\nAuthorizedKeysFile {home}key.pub\nStrictModes no\nPidFile none\n\
         PasswordAuthentication no\nKbdInteractiveAuthentication no\nSetEnv HOME={home} DESKHAND_RUNTIME_DIR={home}r\n"
    );
    fs::write(desktop.path("sshd_config"), config).unwrap();
    // As root it insists on this folder, which its service would make.
    let _ = fs::create_dir("/run/sshd");
    let server =
        Running(Command::new("/usr/sbin/sshd").args(["-Dqef", &format!("{home}sshd_config")]).spawn().unwrap());
    assert!(within(WAIT_TIMEOUT, || TcpStream::connect(("127.0.0.1", port)).is_ok()));
    (server, port)
}

/// The ssh command that [`sshd`] lets in.
pub fn ssh(desktop: &Desktop) -> String {
    format!(
        "ssh -F none -i {} -oIdentitiesOnly=yes -oStrictHostKeyChecking=no -oUserKnownHostsFile=/dev/null",
        desktop.path("key").display()
    )
}

pub struct HttpServer {
    pub address: String,
    pub token: String,
    _process: Running,
}

impl HttpServer {
    pub fn start(desktop: &Desktop) -> Self {
        let mut process = Running(desktop.command("mcp serve --http 0").stderr(Stdio::piped()).spawn().unwrap());
        let said = BufReader::new(process.0.stderr.take().unwrap()).lines().next().unwrap().unwrap();
        let address = said.split('/').nth(2).unwrap().to_owned();
        let token = fs::read_to_string(desktop.path(".config/deskhand/mcp-token")).unwrap();
        assert!(address.starts_with("127.0.0.1:") && !said.contains(&token), "{said}");
        Self { address, token, _process: process }
    }
}

#[test]
fn commands_run_on_a_host_and_files_arrive_here() {
    let desktop = desktop();
    let (form, (_sshd, port), here) = (desktop.form(Toolkit::Gtk3), sshd(&desktop), tempfile::tempdir().unwrap());
    let ssh = ssh(&desktop);
    let command = |line: &str| {
        let mut command = desktop.command(&format!("--json --host 127.0.0.1:{port} {line}"));
        command.env_clear().env("PATH", &desktop.environment["PATH"]).env("HOME", here.path()).current_dir(here.path());
        command.env("DESKHAND_SSH", &ssh).env("DESKHAND_HOST_PROGRAM", PROGRAM).env("DESKHAND_SANDBOX", "default");
        command
    };
    let far = |line: &str| RunResult::from(line, &command(line).output().unwrap());

    assert_eq!(far("bridge status").ok().data("transport"), "ssh");
    assert_eq!(far("daemon status").ok().data("pid"), desktop.daemon());
    far(&format!("--session far type '$(id) ; `id` \"é' --on textfield:Name --app {}", form.name)).confirmed();
    form.logs("Name", "$(id) ; `id` \"é");
    fs::write(here.path().join("note.txt"), "carried").unwrap();
    let steps = json!([{"op": "type", "on": "textfield:Name", "clear": true}, {"op": "paste", "on": "textfield:Name", "file": "note.txt"}, {"op": "see", "screenshot": "a b.png"}]);
    let batch = far(&format!("batch '{steps}'")).ok();
    form.logs("Name", "carried");
    assert_eq!(batch.data("steps")[2]["data"]["screenshot"]["path"], here.path().join("a b.png").to_str().unwrap());
    assert_eq!(picture(&here.path().join("a b.png")).0, usize::from(desktop.x().size(form.window).0));
    let sheet = far("capture action -- true").ok().data("contact_sheet").as_str().unwrap().to_owned();
    assert!(sheet.starts_with(here.path().to_str().unwrap()) && picture(sheet.as_ref()).0 > 0);
    let steps = json!([{"op": "clipboard_set", "file": "note.txt"}, {"op": "clipboard_get", "out": "note.txt"}]);
    assert!(far(&format!("batch '{steps}'")).refused("INVALID_ARGS").json.to_string().contains("then written"));
    far("trace export far --out far.html").ok();
    assert!(fs::read_to_string(here.path().join("far.html")).unwrap().contains("confirmed"));

    desktop.configure("[policy]\nread_only = true");
    far("click button:Save").refused("POLICY_DENIED");
    let absent = command("click button:Save").env("DESKHAND_HOST_PROGRAM", "/none/deskhand").output().unwrap();
    assert!(
        RunResult::from("", &absent).refused("DESKTOP_UNAVAILABLE").json.to_string().contains("Install deskhand there")
    );
    drop(_sshd);
    far("click button:Save").refused("DESKTOP_UNAVAILABLE").kind("host");
    assert!(!form.has("click"));
}

#[test]
fn mcp_over_http_needs_its_token_and_no_foreign_page() {
    let desktop = desktop();
    let form = desktop.form(Toolkit::Chromium);
    let HttpServer { address, token, _process } = HttpServer::start(&desktop);
    let status = |headers: String| {
        let mut stream = TcpStream::connect(&address).unwrap();
        write!(stream, "POST /mcp HTTP/1.1\r\n{headers}\r\nConnection: close\r\nContent-Length: 0\r\n\r\n").unwrap();
        let mut head = [0; 12];
        stream.read_exact(&mut head).map(|()| String::from_utf8_lossy(&head[9..]).into_owned()).unwrap()
    };

    assert_eq!(status(format!("Host: {address}")), "401");
    assert_eq!(status(format!("Host: {address}\r\nAuthorization: Bearer {}", "0".repeat(token.len()))), "401");
    for foreign in [
        format!("Host: {address}\r\nOrigin: https://example.org"),
        format!("Host: {address}\r\nOrigin: null"),
        "Host: example.org".into(),
    ] {
        assert_eq!(status(format!("{foreign}\r\nAuthorization: Bearer {token}")), "403", "{foreign}");
    }
    crate::agents::fill_in_with_the_official_client(&desktop, &form, &[&format!("http://{address}/mcp"), &token]);
}
