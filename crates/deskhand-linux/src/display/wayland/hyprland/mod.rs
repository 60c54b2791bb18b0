//! Hyprland's command socket, which gives each window's position and process. This follows its source from 0.45 to 0.56,
//! and has run only against the fake in `tests.rs`.

#[cfg(test)]
mod tests;

use super::client::COMPOSITOR_TIMEOUT;
use super::error::{of_socket, unsupported};
use super::manager::{ManagedWindow, Manager, app};
use crate::display::socket;
use deskhand_model::*;
use serde_json::Value;
use std::io::{Read as _, Write};
use std::path::{Path, PathBuf};

/// Hyprland cannot minimise, so such windows go to a workspace that is out of view.
const MINIMIZED: &str = "special:minimized";
/// The values of a window's `fullscreen`, apart from 2 for the whole screen.
const WINDOWED: i64 = 0;
const MAXIMIZED: i64 = 1;

pub struct Hyprland(PathBuf);

/// Hyprland's answers of one moment.
struct State {
    /// Back to front.
    clients: Vec<Value>,
    monitors: Vec<Value>,
    /// The ordinary ones, by number.
    workspaces: Vec<Value>,
    active: Value,
    layers: Value,
    is_locked: bool,
}

fn number(value: &Value) -> i32 {
    value.as_i64().unwrap_or_default() as i32
}

fn bounds(client: &Value) -> Rect<OnScreen> {
    let [x, y, width, height] =
        [&client["at"][0], &client["at"][1], &client["size"][0], &client["size"][1]].map(number);
    Rect::new(x, y, width, height)
}

/// An address may be reused, so it serves only in versions that have no other id.
fn id(client: &Value) -> WindowId {
    let hex = client["stableId"].as_str().or(client["address"].as_str()).unwrap_or_default();
    WindowId(u64::from_str_radix(hex.trim_start_matches("0x"), 16).unwrap_or_default())
}

/// A special workspace is shown over an ordinary one.
fn is_special(workspace: &Value) -> bool {
    workspace["name"].as_str().is_some_and(|name| name == "special" || name.starts_with("special:"))
}

fn is_fullscreen(client: &Value) -> bool {
    client["fullscreen"].as_i64().is_some_and(|mode| mode != WINDOWED)
}

/// How a command names a workspace. A named one has a negative number, which would mean a step back.
fn selector(workspace: &Value) -> Result<String> {
    let is_plain = |name: &&str| name.chars().all(|letter| letter.is_alphanumeric() || " -_.:".contains(letter));
    match (number(&workspace["id"]), workspace["name"].as_str().filter(is_plain)) {
        (id @ 1.., _) => Ok(id.to_string()),
        (_, Some(name)) => Ok(format!("name:{name}")),
        _ => {
            Err(Code::NotSupported.error("That workspace cannot be named in a command.", "See `deskhand space list`."))
        }
    }
}

impl State {
    fn is_shown(&self, workspace: &Value) -> bool {
        let shows = |monitor: &Value| {
            ["activeWorkspace", "specialWorkspace"].iter().any(|own| monitor[own]["id"] == workspace["id"])
        };
        self.monitors.iter().any(shows)
    }

    fn is_active(&self, client: &Value) -> bool {
        client["address"] == self.active["address"]
    }

    /// Whether another window fills its workspace, and hides it. `None` for a floating one, in versions that do not tell.
    fn is_under_fullscreen(&self, client: &Value) -> Option<bool> {
        let fills = |other: &Value| is_fullscreen(other) && other["workspace"] == client["workspace"];
        if is_fullscreen(client)
            || client["pinned"] == true
            || self.is_active(client)
            || !self.clients.iter().any(fills)
        {
            return Some(false);
        }
        let is_over = client["allowedOverFullscreen"].as_bool().or(client["overFullscreen"].as_bool());
        if client["floating"] == true { is_over.map(|is_over| !is_over) } else { Some(true) }
    }

    fn is_on_screen(&self, client: &Value) -> bool {
        self.is_shown(&client["workspace"])
            && client["hidden"] != true
            && self.is_under_fullscreen(client) != Some(true)
    }

    /// In the order in which Hyprland looks for the window under the pointer.
    fn front_to_back(&self) -> Vec<&Value> {
        let mut clients: Vec<_> = self.clients.iter().rev().filter(|client| client["mapped"] == true).collect();
        clients.sort_by_key(|own| {
            let is_floating = own["floating"] == true && !is_fullscreen(own);
            (!self.is_on_screen(own), own["pinned"] != true, !is_special(&own["workspace"]), !is_floating)
        });
        clients
    }

    fn space_of(&self, workspace: &Value) -> Option<u32> {
        self.workspaces.iter().position(|own| own["id"] == workspace["id"]).map(|index| index as u32)
    }

    fn current_workspace(&self) -> &Value {
        self.monitors
            .iter()
            .find(|monitor| monitor["focused"] == true)
            .map_or(&Value::Null, |own| &own["activeWorkspace"])
    }

    fn workspace(&self, index: u32) -> Result<&Value> {
        let gone = || Code::InvalidArgs.error("That workspace no longer exists.", "See `deskhand space list`.");
        self.workspaces.get(index as usize).ok_or_else(gone)
    }

    fn is_minimized(&self, client: &Value) -> bool {
        is_special(&client["workspace"]) && !self.is_shown(&client["workspace"])
    }

    fn window(&self, client: &Value) -> ManagedWindow {
        let app = app(&[&client["class"], &client["initialClass"]], number(&client["pid"]).max(0) as u32);
        let window = Window {
            // Keys would go to the lock screen.
            focused: self.is_active(client) && !self.is_locked,
            on_screen: self.is_on_screen(client),
            minimized: self.is_minimized(client),
            maximized: is_fullscreen(client),
            space: self.space_of(&client["workspace"]).filter(|_| client["pinned"] != true),
            ..Window::new(id(client), client["title"].as_str().unwrap_or_default().into(), app, bounds(client))
        };
        ManagedWindow { window, x11_id: (client["xwayland"] == true).then_some(None) }
    }

    /// Whether a bar, a notification or a launcher is over the windows there.
    fn has_layer_at(&self, point: Point<OnScreen>) -> bool {
        let monitors = self.layers.as_object().into_iter().flat_map(|all| all.values());
        let upper = monitors.flat_map(|monitor| ["2", "3"].map(|level| &monitor["levels"][level]));
        upper.filter_map(Value::as_array).flatten().any(|layer| {
            let [x, y, width, height] = ["x", "y", "w", "h"].map(|side| number(&layer[side]));
            Rect::new(x, y, width, height).contains(point)
        })
    }

    /// A special workspace takes all clicks on its monitor.
    fn is_under_special(&self, client: &Value) -> bool {
        let covers = |monitor: &Value| monitor["id"] == client["monitor"] && is_special(&monitor["specialWorkspace"]);
        client["pinned"] != true && !is_special(&client["workspace"]) && self.monitors.iter().any(covers)
    }
}

impl Hyprland {
    /// Finds the instance by the compositor's pid, since `HYPRLAND_INSTANCE_SIGNATURE` may be unset or out of date.
    pub fn find(runtime: &Path, pid: u32) -> Option<Self> {
        let is_its = |folder: &PathBuf| {
            let lock = std::fs::read_to_string(folder.join("hyprland.lock")).unwrap_or_default();
            lock.lines().next().and_then(|line| line.parse().ok()) == Some(pid)
        };
        let mut instances = std::fs::read_dir(runtime.join("hypr")).ok()?.flatten().map(|entry| entry.path());
        instances.find(is_its).map(|folder| Self(folder.join(".socket.sock")))
    }

    fn ask(&self, request: &str, deadline: &Deadline) -> Result<String> {
        let exchange = || {
            let (mut stream, mut reply) = (socket::connect(&self.0)?, Vec::new());
            stream.set_read_timeout(Some(deadline.left().clamp(CANCEL_POLL, COMPOSITOR_TIMEOUT)))?;
            stream.write_all(request.as_bytes())?;
            stream.read_to_end(&mut reply).map(|_| reply)
        };
        let reply = exchange().map_err(of_socket)?;
        // A title need not be UTF-8.
        Ok(String::from_utf8_lossy(&reply).into())
    }

    fn state(&self, deadline: &Deadline) -> Result<State> {
        let reply =
            self.ask("[[BATCH]]j/clients;j/monitors;j/workspaces;j/activewindow;j/layers;j/locked", deadline)?;
        let answers: Vec<Value> =
            serde_json::Deserializer::from_str(&reply).into_iter().map_while(Result::ok).collect();
        let Ok([Value::Array(clients), Value::Array(monitors), Value::Array(mut workspaces), active, layers, lock]) =
            <[Value; 6]>::try_from(answers)
        else {
            let hint = "Use Hyprland 0.45 or later, or a newer deskhand.";
            return Err(unsupported("Hyprland's list of windows is not in the expected form.", hint));
        };
        workspaces.retain(|own| !is_special(own));
        workspaces.sort_by_key(|own| (number(&own["id"]) < 0, number(&own["id"]).abs()));
        Ok(State { clients, monitors, workspaces, active, layers, is_locked: lock["locked"] == true })
    }

    /// With a config in Lua, which 0.55 brought, Hyprland takes only `lua`, and otherwise only `words`. The Lua goes first:
    /// as words it is merely unknown, while words as Lua are an error that Hyprland may show to the person.
    fn dispatch(&self, lua: &str, words: Result<String>, deadline: &Deadline) -> Result<()> {
        let mut reply = self.ask(&format!("dispatch hl.dsp.{lua}"), deadline)?;
        if reply.trim() == "Invalid dispatcher" {
            reply = self.ask(&format!("dispatch {}", words?), deadline)?;
        }
        match reply.trim() {
            "ok" => Ok(()),
            why => {
                Err(Code::ActionFailed.error(format!("Hyprland refused: {why}"), "Look with `deskhand window list`."))
            }
        }
    }
}

impl Manager for Hyprland {
    fn windows(&self, deadline: &Deadline) -> Result<Vec<ManagedWindow>> {
        let state = self.state(deadline)?;
        Ok(state.front_to_back().into_iter().map(|client| state.window(client)).collect())
    }

    /// It tells where a window is going and not where an animation has it, and windows are often translucent.
    fn tells_what_is_drawn(&self) -> bool {
        false
    }

    fn window_at(&self, point: Point<OnScreen>, deadline: &Deadline) -> Result<Option<WindowId>> {
        let state = self.state(deadline)?;
        let front =
            state.front_to_back().into_iter().find(|own| state.is_on_screen(own) && bounds(own).contains(point));
        let is_reached = |own: &&Value| state.is_under_fullscreen(own).is_some() && !state.is_under_special(own);
        Ok(front.filter(is_reached).filter(|_| !state.is_locked && !state.has_layer_at(point)).map(id))
    }

    fn arrange(&self, window: &Window, change: Arrange, deadline: &Deadline) -> Result<()> {
        let state = self.state(deadline)?;
        let client = state.clients.iter().find(|own| id(own) == window.id).ok_or_else(Window::closed)?;
        let it = format!("address:{}", client["address"].as_str().unwrap_or_default());
        let run = |function: &str, fields: &str, words: Result<String>| {
            self.dispatch(&format!("{function}({{ {fields}window = \"{it}\" }})"), words, deadline)
        };
        let send_to = |workspace: &str| {
            let fields = format!("workspace = \"{workspace}\", follow = false, ");
            run("window.move", &fields, Ok(format!("movetoworkspacesilent {workspace},{it}")))
        };
        // In words it is a toggle, and takes no window.
        let fill = |action: &str, is_maximized: bool| {
            let unfocused = || {
                let message = "Without a config in Lua, Hyprland maximises and restores only the focused window.";
                Code::ForegroundRequired
                    .error(message, "Run `deskhand window focus --foreground` first.")
                    .kind(ErrorKind::NotFocused)
            };
            let mode = if is_maximized { "maximized" } else { "fullscreen" };
            let words = state.is_active(client).then(|| format!("fullscreen {}", u8::from(is_maximized)));
            run(
                "window.fullscreen",
                &format!("mode = \"{mode}\", action = \"{action}\", "),
                words.ok_or_else(unfocused),
            )
        };
        let unfill = || if is_fullscreen(client) { fill("unset", client["fullscreen"] == MAXIMIZED) } else { Ok(()) };
        match change {
            Arrange::Focus => {
                run("focus", "", Ok(format!("focuswindow {it}")))?;
                let raise = || run("window.alter_zorder", "mode = \"top\", ", Ok(format!("alterzorder top,{it}")));
                if client["floating"] == true { raise() } else { Ok(()) }
            }
            Arrange::Close => run("window.close", "", Ok(format!("closewindow {it}"))),
            Arrange::Minimize | Arrange::Hide => send_to(MINIMIZED),
            Arrange::Maximize if is_fullscreen(client) => Ok(()),
            Arrange::Maximize => fill("set", true),
            Arrange::Restore if state.is_minimized(client) => send_to(&selector(state.current_workspace())?),
            Arrange::Restore => unfill(),
            Arrange::MoveToSpace(index) => send_to(&selector(state.workspace(index)?)?),
            // Only a floating window can be positioned. Resizing may move it, so that comes first.
            Arrange::Place(wanted) => {
                let Rect { x, y, width, height, .. } = window.bounds;
                let [x, y, width, height] =
                    std::array::from_fn(|side| wanted[side].unwrap_or([x, y, width, height][side]));
                unfill()?;
                run("window.float", "action = \"enable\", ", Ok(format!("setfloating {it}")))?;
                let words = format!("resizewindowpixel exact {width} {height},{it}");
                run("window.resize", &format!("x = {width}, y = {height}, "), Ok(words))?;
                run("window.move", &format!("x = {x}, y = {y}, "), Ok(format!("movewindowpixel exact {x} {y},{it}")))
            }
        }
    }

    fn spaces(&self, deadline: &Deadline) -> Result<Spaces> {
        let state = self.state(deadline)?;
        let names = state.workspaces.iter().map(|own| own["name"].as_str().unwrap_or_default().into()).collect();
        Ok(Spaces { names, current: state.space_of(state.current_workspace()).unwrap_or_default() })
    }

    fn switch_space(&self, index: u32, deadline: &Deadline) -> Result<()> {
        let state = self.state(deadline)?;
        // With `workspace_back_and_forth`, a switch to the current workspace goes to the previous one.
        if state.space_of(state.current_workspace()) == Some(index) {
            return Ok(());
        }
        let workspace = selector(state.workspace(index)?)?;
        self.dispatch(
            &format!("focus({{ workspace = \"{workspace}\" }})"),
            Ok(format!("workspace {workspace}")),
            deadline,
        )
    }
}
