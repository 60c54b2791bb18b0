//! Wayland. No protocol is common to all compositors, so each job goes to whatever this one offers: the socket of sway
//! or Hyprland, wlroots' protocols, GNOME's services, KWin's, the portals, or accessibility.

mod capture;
mod client;
mod clipboard;
mod consent;
mod data_control;
mod devices;
mod dialogs;
mod error;
mod extension;
mod focus_guard;
mod foreign_toplevel;
mod gnome;
mod gnome_clipboard;
mod hyprland;
mod identity;
mod input;
mod key_release;
mod keymap;
mod kwin;
mod manager;
mod mutter;
mod pairing;
mod portal;
mod raw_pixels;
mod remote;
mod screens;
mod server;
mod sway;
mod transfer;
mod virtual_devices;
mod windows;

use super::ibus::IBus;
use super::x11::{Display, X11};
use crate::apps::process;
use crate::atspi::{Accessibility, WindowList};
use crate::files::runtime_dir;
use client::Client;
use deskhand_backend_util::LastPress;
use deskhand_model::*;
use foreign_toplevel::{FOREIGN_TOPLEVELS, ForeignToplevels};
use parking_lot::Mutex;
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

pub struct Wayland {
    this: Weak<Self>,
    socket: PathBuf,
    name: String,
    compositor: Compositor,
    /// For queries. Anything that must outlast a call has its own connection.
    client: Mutex<Client>,
    accessibility: Arc<Accessibility>,
    window_list: Arc<WindowList>,
    xwayland: Mutex<Option<Arc<Display>>>,
    /// The Xwayland windows, each with its X11 id if that is known.
    xwayland_ids: Mutex<HashMap<WindowId, Option<u32>>>,
    /// The process that was last acted in, which may have a menu open.
    last_target_pid: Mutex<u32>,
    last_press: LastPress,
    /// When we last gave each window the keyboard, so that no focus guard takes it for a thief.
    focus_requests: Mutex<HashMap<WindowId, Instant>>,
    /// Virtual devices, by seat. They are kept, since apps take a while to notice new ones.
    seats: Mutex<HashMap<bool, Arc<Mutex<virtual_devices::Seat>>>>,
    copied: Mutex<Option<transfer::Copied>>,
    remote_session: remote::KeptSession,
    input_locks: KeyedLock,
}

enum Compositor {
    Sway(sway::Sway),
    Hyprland(hyprland::Hyprland),
    /// Any other that has wlroots' list of windows.
    Wlroots(Box<ForeignToplevels>),
    Gnome(gnome::Shell),
    KWin(kwin::KWin),
    Other,
}

pub fn socket_path() -> PathBuf {
    let runtime = runtime_dir();
    // Agent hosts pass DISPLAY on, and little else.
    let named = std::env::var_os("WAYLAND_DISPLAY").filter(|name| !name.is_empty()).map(|name| runtime.join(name));
    let usual = || ["wayland-0", "wayland-1"].map(|name| runtime.join(name)).into_iter().find(|path| path.exists());
    named.or_else(usual).unwrap_or_else(|| runtime.join("wayland-0"))
}

impl Wayland {
    pub fn open(accessibility: Arc<Accessibility>, deadline: &Deadline) -> Result<Arc<Self>> {
        let socket = socket_path();
        let client = Client::open(&socket, deadline)?;
        let name = process::names(client.pid).into_iter().next().unwrap_or("an unknown compositor".into());
        let window_list = Arc::<WindowList>::default();
        let sway = sway::Sway::find(&runtime_dir(), client.pid).map(Compositor::Sway);
        let compositor =
            match sway.or_else(|| hyprland::Hyprland::find(&runtime_dir(), client.pid).map(Compositor::Hyprland)) {
                Some(compositor) => compositor,
                // Wayfire has GTK's protocol too.
                None if client.offers(FOREIGN_TOPLEVELS) => Compositor::Wlroots(
                    ForeignToplevels::open(&socket, accessibility.clone(), window_list.clone(), deadline)?.into(),
                ),
                None if client.offers("gtk_shell1") => Compositor::Gnome(gnome::Shell::default()),
                // KWin 5, whose scripts have another interface, lacks the second of these.
                None if client.offers("org_kde_plasma_shell") && client.offers("wp_cursor_shape_manager_v1") => {
                    Compositor::KWin(kwin::KWin::default())
                }
                None => Compositor::Other,
            };
        Ok(Arc::new_cyclic(|this| Self {
            this: this.clone(),
            socket,
            name,
            compositor,
            client: client.into(),
            accessibility,
            window_list,
            xwayland: Mutex::default(),
            xwayland_ids: Mutex::default(),
            last_target_pid: Mutex::default(),
            last_press: LastPress::default(),
            focus_requests: Mutex::default(),
            seats: Mutex::default(),
            copied: Mutex::default(),
            remote_session: remote::KeptSession::default(),
            input_locks: KeyedLock::default(),
        }))
    }

    fn shared(&self) -> Result<Arc<Self>> {
        self.this.upgrade().ok_or_else(error::gone)
    }

    fn note_focus_request(&self, window: WindowId) {
        /// Longer than a guard lasts.
        const KEPT: Duration = Duration::from_secs(3600);
        let mut requests = self.focus_requests.lock();
        requests.retain(|_, at| at.elapsed() < KEPT);
        requests.insert(window, Instant::now());
    }

    fn ibus(&self, deadline: &Deadline) -> Option<IBus> {
        IBus::connect(&self.socket.file_name()?.to_string_lossy(), deadline)
    }

    fn offers(&self, interface: &str) -> bool {
        self.client.lock().offers(interface)
    }

    /// It may start on demand, and end when no app needs it.
    fn xwayland(&self) -> Result<X11> {
        let mut slot = self.xwayland.lock();
        let display = slot.take().filter(|display| display.is_alive()).map_or_else(Display::open, Ok)?;
        let display = slot.insert(display).clone();
        drop(slot);
        display.ping().map(|()| X11(display))
    }
}
