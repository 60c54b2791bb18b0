//! sway's IPC socket, which gives each window's position and process.

use super::client::{COMPOSITOR_TIMEOUT, SEAT};
use super::error::of_socket;
use super::manager::{ManagedWindow, Manager, app};
use crate::apps::process::Process;
use crate::display::socket;
use deskhand_model::*;
use serde_json::Value;
use std::io::{Read as _, Write};
use std::path::{Path, PathBuf};

const SCRATCHPAD: &str = "__i3_scratch";
const RUN: u32 = 0;
const TREE: u32 = 4;
const CONFIG: u32 = 9;
const SEATS: u32 = 101;

pub struct Sway(PathBuf);

fn list<'a>(node: &'a Value, field: &str) -> &'a [Value] {
    node[field].as_array().map_or(&[], Vec::as_slice)
}

fn rect(json: &Value) -> Rect<OnScreen> {
    let [x, y, width, height] =
        ["x", "y", "width", "height"].map(|side| json[side].as_i64().unwrap_or_default() as i32);
    Rect::new(x, y, width, height)
}

/// Each workspace, with whether its output is showing it.
fn workspaces(tree: &Value) -> impl Iterator<Item = (&Value, bool)> {
    let outputs = list(tree, "nodes").iter();
    let all = outputs.flat_map(|output| {
        list(output, "nodes").iter().map(move |own| (own, own["name"] == output["current_workspace"]))
    });
    let (scratchpad, real): (Vec<_>, Vec<_>) = all.partition(|(own, _)| own["name"] == SCRATCHPAD);
    real.into_iter().chain(scratchpad)
}

/// Front to back.
fn views(node: &Value) -> Vec<&Value> {
    if node["pid"].is_u64() {
        return vec![node];
    }
    let mut inner: Vec<_> =
        list(node, "floating_nodes").iter().rev().chain(list(node, "nodes")).flat_map(views).collect();
    inner.sort_by_key(|view| view["fullscreen_mode"] == 0);
    inner
}

impl Sway {
    /// Finds the socket by the compositor's pid, since `SWAYSOCK` may be unset or left from an earlier login.
    pub fn find(runtime: &Path, pid: u32) -> Option<Self> {
        let own = runtime.join(format!("sway-ipc.{}.{pid}.sock", rustix::process::geteuid().as_raw()));
        let is_its = |path: &PathBuf| {
            let peer = socket::connect(path).ok().and_then(|stream| rustix::net::sockopt::socket_peercred(stream).ok());
            peer.is_some_and(|peer| peer.pid.as_raw_pid() as u32 == pid)
        };
        [own].into_iter().chain(std::env::var_os("SWAYSOCK").map(PathBuf::from)).find(is_its).map(Self)
    }

    fn ask(&self, kind: u32, text: &str, deadline: &Deadline) -> Result<Value> {
        let timeout = Some(deadline.left().clamp(CANCEL_POLL, COMPOSITOR_TIMEOUT));
        let exchange = || {
            let mut stream = socket::connect(&self.0)?;
            stream.set_read_timeout(timeout)?;
            stream.write_all(
                &[b"i3-ipc", &(text.len() as u32).to_ne_bytes()[..], &kind.to_ne_bytes(), text.as_bytes()].concat(),
            )?;
            let mut header = [0; 14];
            stream.read_exact(&mut header)?;
            let mut body = vec![0; u32::from_ne_bytes([header[6], header[7], header[8], header[9]]) as usize];
            stream.read_exact(&mut body).map(|()| body)
        };
        // A title need not be UTF-8.
        serde_json::from_str(&String::from_utf8_lossy(&exchange().map_err(of_socket)?)).map_err(Error::internal)
    }

    fn run(&self, command: &str, deadline: &Deadline) -> Result<()> {
        match self
            .ask(RUN, command, deadline)?
            .as_array()
            .into_iter()
            .flatten()
            .find(|result| result["success"] != true)
        {
            Some(failed) => Err(Code::ActionFailed
                .error(format!("sway refused: {}", failed["error"]), "Look with `deskhand window list`.")),
            None => Ok(()),
        }
    }

    /// A workspace's name, quoted for a command.
    fn workspace(&self, index: u32, deadline: &Deadline) -> Result<String> {
        let name = self
            .spaces(deadline)?
            .names
            .into_iter()
            .nth(index as usize)
            .filter(|name| !name.contains(['"', '\\', '$']));
        let unnamed =
            || Code::NotSupported.error("That workspace cannot be named in a command.", "See `deskhand space list`.");
        name.map(|name| format!("\"{name}\"")).ok_or_else(unnamed)
    }

    /// Adds our seat. The person's devices stay on their own seat, including any that they plug in later.
    pub fn add_seat(&self, deadline: &Deadline) -> Result<()> {
        let command = match self.ask(SEATS, "", deadline)?.as_array().map(Vec::as_slice) {
            Some(seats) if seats.iter().any(|seat| seat["name"] == SEAT) => return Ok(()),
            Some([only]) => format!("seat {} fallback true; seat {SEAT} fallback false", only["name"]),
            _ => format!("seat {SEAT} fallback false"),
        };
        self.run(&command, deadline)?;
        let now = rustix::time::clock_gettime(rustix::time::ClockId::Boottime);
        std::fs::write(self.seat_record(), (now.tv_sec * 100 + now.tv_nsec / 10_000_000).to_string())
            .map_err(Error::internal)
    }

    /// The file that records when we added the seat, for later daemons too. It does not exist if sway's config defines
    /// the seat.
    fn seat_record(&self) -> PathBuf {
        self.0.with_extension(SEAT)
    }

    /// GTK and Qt listen only to the seats that they found when they started.
    pub fn has_seat_for(&self, pid: u32, deadline: &Deadline) -> Result<bool> {
        let made = std::fs::read_to_string(self.seat_record()).ok().and_then(|time| time.parse().ok()).unwrap_or(0);
        let exists = self.ask(SEATS, "", deadline)?.as_array().into_iter().flatten().any(|seat| seat["name"] == SEAT);
        Ok(exists && Process::find(pid).is_some_and(|process| process.started() >= made))
    }

    /// The window that our seat's keys go to.
    pub fn second_focus(&self, deadline: &Deadline) -> Result<Option<WindowId>> {
        let seats = self.ask(SEATS, "", deadline)?;
        Ok(seats
            .as_array()
            .into_iter()
            .flatten()
            .find(|seat| seat["name"] == SEAT)
            .and_then(|seat| seat["focus"].as_u64())
            .map(WindowId))
    }

    /// Whether the person's shortcuts may be on Alt.
    pub fn binds_alt(&self, deadline: &Deadline) -> Result<bool> {
        let config = self.ask(CONFIG, "", deadline)?;
        let mut lines =
            config["config"].as_str().unwrap_or_default().lines().filter(|line| !line.trim_start().starts_with('#'));
        Ok(lines.any(|line| line.contains("Mod1") || line.contains("Alt")))
    }
}

impl Manager for Sway {
    fn windows(&self, deadline: &Deadline) -> Result<Vec<ManagedWindow>> {
        let (tree, mut all) = (self.ask(TREE, "", deadline)?, Vec::new());
        for (index, (workspace, _)) in (0..).zip(workspaces(&tree)) {
            for view in views(workspace) {
                let (outer, title_bar) = (rect(&view["rect"]), rect(&view["deco_rect"]).height);
                let app = app(
                    &[&view["app_id"], &view["window_properties"]["class"]],
                    view["pid"].as_u64().unwrap_or_default() as u32,
                );
                let (id, title) =
                    (WindowId(view["id"].as_u64().unwrap_or_default()), view["name"].as_str().unwrap_or_default());
                let minimized = workspace["name"] == SCRATCHPAD;
                let window = Window {
                    frame: Rect::new(outer.x, outer.y - title_bar, outer.width, outer.height + title_bar),
                    focused: view["focused"] == true,
                    on_screen: view["visible"] == true,
                    maximized: view["fullscreen_mode"] != 0,
                    minimized,
                    space: (!minimized).then_some(index),
                    ..Window::new(id, title.into(), app, rect(&view["window_rect"]).moved(outer.x, outer.y))
                };
                all.push(ManagedWindow { window, x11_id: view["window"].as_u64().map(|id| Some(id as u32)) });
            }
        }
        all.sort_by_key(|listed| !listed.window.on_screen);
        Ok(all)
    }

    fn window_at(&self, point: Point<OnScreen>, deadline: &Deadline) -> Result<Option<WindowId>> {
        let mut windows = self.windows(deadline)?.into_iter().map(|listed| listed.window);
        Ok(windows.find(|window| window.on_screen && window.frame.contains(point)).map(|window| window.id))
    }

    fn arrange(&self, window: &Window, change: Arrange, deadline: &Deadline) -> Result<()> {
        let run = |command: &str| self.run(&format!("[con_id={}] {command}", window.id.0), deadline);
        match change {
            Arrange::Focus => run("focus"),
            Arrange::Close => run("kill"),
            Arrange::Minimize | Arrange::Hide => run("move scratchpad"),
            Arrange::Maximize => run("fullscreen enable"),
            Arrange::Restore if window.minimized => {
                run(&format!("move to workspace {}", self.workspace(self.spaces(deadline)?.current, deadline)?))
            }
            Arrange::Restore => run("fullscreen disable"),
            Arrange::MoveToSpace(index) => run(&format!("move to workspace {}", self.workspace(index, deadline)?)),
            // Only a floating window can be positioned, and floating may change its borders.
            Arrange::Place(wanted) => {
                /// A window that begins to float picks a size of its own, which would replace ours.
                const FLOAT_DELAY: std::time::Duration = std::time::Duration::from_millis(250);
                run("fullscreen disable, floating enable")?;
                deadline.sleep(FLOAT_DELAY)?;
                let now = self
                    .windows(deadline)?
                    .into_iter()
                    .find(|own| own.window.id == window.id)
                    .ok_or_else(Window::closed)?
                    .window;
                let sides = |Rect { x, y, width, height, .. }: Rect<OnScreen>| [x, y, width, height];
                let (before, inner, outer) = (sides(window.bounds), sides(now.bounds), sides(now.frame));
                let [x, y, width, height] = std::array::from_fn(|side| {
                    wanted[side].unwrap_or(before[side]).saturating_add(outer[side] - inner[side])
                });
                run(&format!("resize set {width} px {height} px, move absolute position {x} px {y} px"))
            }
        }
    }

    fn spaces(&self, deadline: &Deadline) -> Result<Spaces> {
        let tree = self.ask(TREE, "", deadline)?;
        let real: Vec<_> = workspaces(&tree).filter(|(own, _)| own["name"] != SCRATCHPAD).collect();
        let has_focus =
            |(own, _): &(&Value, bool)| own["focused"] == true || views(own).iter().any(|view| view["focused"] == true);
        let current =
            real.iter().position(has_focus).or(real.iter().position(|(_, shown)| *shown)).unwrap_or_default() as u32;
        Ok(Spaces {
            names: real.iter().map(|(own, _)| own["name"].as_str().unwrap_or_default().into()).collect(),
            current,
        })
    }

    fn switch_space(&self, index: u32, deadline: &Deadline) -> Result<()> {
        self.run(&format!("workspace --no-auto-back-and-forth {}", self.workspace(index, deadline)?), deadline)
    }
}
