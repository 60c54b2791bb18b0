//! A connection to a sandbox's X server, made with the sandbox's cookie and not with the caller's.

use deskhand_model::{Error, Result};
use std::collections::BTreeSet;
use std::os::unix::net::UnixStream;
use std::path::Path;
use x11rb::connection::Connection;
use x11rb::protocol::res::{ClientIdMask, ClientIdSpec, ConnectionExt as _};
use x11rb::protocol::xproto::{
    AtomEnum, BUTTON_RELEASE_EVENT, ClientMessageEvent, CloseDown, ConnectionExt, EventMask, KEY_RELEASE_EVENT,
    MapState,
};
use x11rb::protocol::xtest::ConnectionExt as _;
use x11rb::rust_connection::{DefaultStream, RustConnection};

pub const COOKIE_BYTES: usize = 16;
const COOKIE_KIND: &[u8] = b"MIT-MAGIC-COOKIE-1";
const MANAGER_CHECK: &str = "_NET_SUPPORTING_WM_CHECK";

pub struct XServer {
    connection: RustConnection,
    root: u32,
}

/// A top-level window that can be asked to close.
pub struct Closable {
    pub id: u32,
    pub pid: Option<u32>,
    /// The window whose dialog it is, while it is shown.
    pub blocks: Option<u32>,
}

impl XServer {
    pub fn connect(display: &str, authority: &Path) -> Result<Self> {
        let entry = std::fs::read(authority).map_err(Error::internal)?;
        let cookie = entry[entry.len().saturating_sub(COOKIE_BYTES)..].to_vec();
        let socket = UnixStream::connect(format!("/tmp/.X11-unix/X{}", display.trim_start_matches(':')));
        let (stream, _) = socket.and_then(DefaultStream::from_unix_stream).map_err(Error::internal)?;
        let connection = RustConnection::connect_to_stream_with_auth_info(stream, 0, COOKIE_KIND.into(), cookie)
            .map_err(Error::internal)?;
        Ok(Self { root: connection.setup().roots[0].root, connection })
    }

    pub fn has_root_property(&self, name: &str) -> bool {
        self.property(self.root, name).is_some()
    }

    /// A window manager that was killed leaves the root's property behind, but not the window that it names.
    pub fn has_manager(&self) -> bool {
        self.first(self.root, MANAGER_CHECK).is_some_and(|window| self.first(window, MANAGER_CHECK) == Some(window))
    }

    /// Removes the properties by which a dead window manager would make the next one seem ready.
    pub fn forget_manager(&self) {
        for atom in [MANAGER_CHECK, "_NET_WORKAREA"].into_iter().filter_map(|name| self.atom(name)) {
            let _ = self.connection.delete_property(self.root, atom).map(|request| request.check());
        }
    }

    pub fn wait_until_closed(&self) {
        while self.connection.wait_for_event().is_ok() {}
    }

    /// Without a window manager, the windows are children of the root.
    fn windows(&self) -> Vec<u32> {
        let tree = self.connection.query_tree(self.root).ok().and_then(|request| request.reply().ok());
        let mut windows = tree.map(|tree| tree.children).unwrap_or_default();
        windows.retain(|window| self.is_shown(*window));
        windows.extend(self.property(self.root, "_NET_CLIENT_LIST").unwrap_or_default());
        windows
    }

    /// The processes of the managed windows, as the server knows them. A window's own property may hold a pid of another
    /// namespace.
    pub fn window_owners(&self) -> Vec<u32> {
        let owner = |client| {
            let spec = ClientIdSpec { client, mask: ClientIdMask::LOCAL_CLIENT_PID };
            self.connection.res_query_client_ids(&[spec]).ok()?.reply().ok()?.ids.first()?.value.first().copied()
        };
        self.property(self.root, "_NET_CLIENT_LIST").into_iter().flatten().filter_map(owner).collect()
    }

    /// The first id of each client that has a managed window.
    pub fn id_ranges(&self) -> BTreeSet<u32> {
        let windows = self.property(self.root, "_NET_CLIENT_LIST").unwrap_or_default();
        windows.into_iter().map(|window| window & !self.connection.setup().resource_id_mask).collect()
    }

    /// Releases the keys and buttons that are down, as when a person's connection ends in the middle of a drag.
    pub fn release_input(&self) {
        let keys = self.connection.query_keymap().ok().and_then(|request| request.reply().ok()).map(|down| down.keys);
        let pointer = self.connection.query_pointer(self.root).ok().and_then(|request| request.reply().ok());
        let is_key_down = |code: &u8| keys.is_some_and(|keys| keys[usize::from(code / 8)] >> (code % 8) & 1 == 1);
        let is_button_down =
            |button: &u8| pointer.as_ref().is_some_and(|at| u16::from(at.mask) >> (7 + button) & 1 == 1);
        let buttons = (1..=5).filter(is_button_down).map(|button| (BUTTON_RELEASE_EVENT, button));
        for (event, detail) in buttons.chain((8..=255).filter(is_key_down).map(|code| (KEY_RELEASE_EVENT, code))) {
            let _ = self.connection.xtest_fake_input(event, detail, 0, 0, 0, 0, 0).map(|request| request.check());
        }
    }

    pub fn closable_windows(&self) -> Vec<Closable> {
        let closable = |id| {
            self.property(id, "WM_PROTOCOLS")?.contains(&self.atom("WM_DELETE_WINDOW")?).then(|| Closable {
                id,
                pid: self.first(id, "_NET_WM_PID"),
                blocks: self.first(id, "WM_TRANSIENT_FOR").filter(|_| self.is_shown(id)),
            })
        };
        self.windows().into_iter().filter_map(closable).collect()
    }

    /// As by its close button.
    pub fn ask_to_close(&self, window: u32) {
        if let Some((protocols, delete)) = self.atom("WM_PROTOCOLS").zip(self.atom("WM_DELETE_WINDOW")) {
            let message = ClientMessageEvent::new(32, window, protocols, [delete, 0, 0, 0, 0]);
            let _ =
                self.connection.send_event(false, window, EventMask::NO_EVENT, message).map(|request| request.check());
        }
    }

    /// Menus and tooltips do not count.
    fn is_shown(&self, window: u32) -> bool {
        let attributes = self.connection.get_window_attributes(window).ok().and_then(|request| request.reply().ok());
        attributes.is_some_and(|own| own.map_state == MapState::VIEWABLE && !own.override_redirect)
    }

    fn atom(&self, name: &str) -> Option<u32> {
        Some(self.connection.intern_atom(false, name.as_bytes()).ok()?.reply().ok()?.atom)
    }

    /// `None` if it is not set, and empty if it is not a list of numbers.
    fn property(&self, window: u32, name: &str) -> Option<Vec<u32>> {
        let reply =
            self.connection.get_property(false, window, self.atom(name)?, AtomEnum::ANY, 0, 4096).ok()?.reply().ok()?;
        (reply.format != 0).then(|| reply.value32().into_iter().flatten().collect())
    }

    fn first(&self, window: u32, name: &str) -> Option<u32> {
        self.property(window, name)?.first().copied()
    }
}

/// Keeps a fresh server from giving these ranges of ids to anyone. It gives each client the lowest range that is free, so
/// an app would get the very window id that its predecessor had, and an old target would name the new window.
pub fn retire_id_ranges(display: &str, authority: &Path, ranges: &[u32]) -> Result<()> {
    let (mut held, mut reached) = (Vec::new(), 0);
    while ranges.iter().any(|range| *range > reached) {
        let connection = XServer::connect(display, authority)?.connection;
        reached = connection.setup().resource_id_base;
        if ranges.contains(&reached) {
            let retained = connection.set_close_down_mode(CloseDown::RETAIN_PERMANENT).map_err(Error::internal)?;
            retained.check().map_err(Error::internal)?;
        }
        held.push(connection);
    }
    Ok(())
}

/// The contents of an Xauthority file. They end with the cookie.
pub fn authority_entry(display: &str, cookie: &[u8]) -> Vec<u8> {
    const LOCAL: u16 = 256;
    let host = rustix::system::uname();
    let mut entry = LOCAL.to_be_bytes().to_vec();
    for field in [host.nodename().to_bytes(), display.as_bytes(), COOKIE_KIND, cookie] {
        entry.extend((field.len() as u16).to_be_bytes());
        entry.extend(field);
    }
    entry
}
