//! A connection to the X server, with the requests that the rest of this module shares.

use super::capture::Segment;
use crate::process;
use deskhand_model::{CANCEL_POLL, Code, Deadline, Error, OnScreen, Point, Rect, Result};
use parking_lot::Mutex;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use serde::{Deserialize, Serialize};
use std::ops::Deref;
use std::time::Duration;
use x11rb::connection::Connection;
use x11rb::cookie::Cookie;
use x11rb::errors::{ConnectionError, ReplyError, ReplyOrIdError};
use x11rb::protocol::res::{self, ConnectionExt as _};
use x11rb::protocol::xproto::*;
use x11rb::protocol::xtest::ConnectionExt as _;
use x11rb::protocol::{ErrorKind, Event};
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;

/// An X window.
pub type Id = u32;

x11rb::atom_manager! {
    pub Atoms: AtomsCookie {
        AT_SPI_BUS,
        WM_CHANGE_STATE,
        WM_DELETE_WINDOW,
        WM_PROTOCOLS,
        WM_STATE,
        WM_TAKE_FOCUS,
        _DESKHAND_CLOCK,
        _GTK_APPLICATION_ID,
        _GTK_FRAME_EXTENTS,
        _NET_ACTIVE_WINDOW,
        _NET_CLIENT_LIST,
        _NET_CLIENT_LIST_STACKING,
        _NET_CURRENT_DESKTOP,
        _NET_DESKTOP_NAMES,
        _NET_FRAME_EXTENTS,
        _NET_MOVERESIZE_WINDOW,
        _NET_NUMBER_OF_DESKTOPS,
        _NET_RESTACK_WINDOW,
        _NET_SUPPORTING_WM_CHECK,
        _NET_WM_DESKTOP,
        _NET_WM_NAME,
        _NET_WM_PID,
        _NET_WM_PING,
        _NET_WM_STATE,
        _NET_WM_STATE_BELOW,
        _NET_WM_STATE_HIDDEN,
        _NET_WM_STATE_FULLSCREEN,
        _NET_WM_STATE_MAXIMIZED_HORZ,
        _NET_WM_STATE_MAXIMIZED_VERT,
        _NET_WM_STATE_MODAL,
        _NET_WM_STATE_SKIP_TASKBAR,
        _NET_WM_USER_TIME,
        _NET_WM_USER_TIME_WINDOW,
        _NET_WM_WINDOW_TYPE,
        _NET_WM_WINDOW_TYPE_DESKTOP,
        _NET_WM_WINDOW_TYPE_DIALOG,
        _NET_WM_WINDOW_TYPE_DND,
        _NET_WM_WINDOW_TYPE_DOCK,
        _NET_WM_WINDOW_TYPE_NORMAL,
        _NET_WM_WINDOW_TYPE_NOTIFICATION,
        _NET_WM_WINDOW_TYPE_SPLASH,
        _NET_WM_WINDOW_TYPE_TOOLTIP,
    }
}

/// In a request to the window manager: it comes from a tool that acts for the user, not from an app.
pub const FROM_PAGER: u32 = 2;

/// Our `Error`, in a form that `?` can make from x11rb's.
#[derive(Debug)]
pub struct Trouble(Error);

pub type Try<T> = Result<T, Trouble>;

pub struct Client {
    connection: RustConnection,
    pub name: String,
    pub root: Id,
    pub screen: usize,
    pub atoms: Atoms,
    pub segment: Mutex<Option<Segment>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Property {
    /// Zero if the property is absent.
    pub kind: Atom,
    format: u8,
    bytes: Vec<u8>,
}

/// No other client is served until this is dropped, so that a check and what depends on it are one step.
pub struct Alone<'a>(&'a Client);

impl Client {
    pub fn connect(name: &str) -> Result<Self> {
        let (connection, screen) = open(name)?;
        let atoms = Atoms::new(&connection).map_err(Trouble::from)?.reply().map_err(Trouble::from)?;
        Ok(Self {
            root: connection.setup().roots[screen].root,
            connection,
            name: name.into(),
            screen,
            atoms,
            segment: Mutex::default(),
        })
    }

    /// Another connection to the same server.
    pub fn sibling(&self) -> Result<Self> {
        Ok(Self { connection: open(&self.name)?.0, name: self.name.clone(), segment: Mutex::default(), ..*self })
    }

    pub fn alone(&self) -> Try<Alone<'_>> {
        self.grab_server()?;
        Ok(Alone(self))
    }

    pub fn ask_property(&self, window: Id, name: impl Into<Atom>) -> Try<Cookie<'_, RustConnection, GetPropertyReply>> {
        const MOST_WORDS: u32 = 1 << 18;
        Ok(self.get_property(false, window, name, AtomEnum::ANY, 0, MOST_WORDS)?)
    }

    pub fn property(&self, window: Id, name: impl Into<Atom>) -> Try<Property> {
        Ok(self.ask_property(window, name)?.reply()?.into())
    }

    /// Sets a property, or deletes it if `value` is that of an absent one.
    pub fn put_property(&self, window: Id, name: Atom, value: &Property) -> Try<()> {
        match value.format {
            0 => self.delete_property(window, name)?,
            format => self.change_property(
                PropMode::REPLACE,
                window,
                name,
                value.kind,
                format,
                (value.bytes.len() * 8 / usize::from(format)) as u32,
                &value.bytes,
            )?,
        };
        Ok(())
    }

    pub fn listen(&self, window: Id, events: EventMask) -> Try<()> {
        self.change_window_attributes(window, &ChangeWindowAttributesAux::new().event_mask(events))?;
        Ok(())
    }

    /// Sends an event to the client that made a window, whatever events it has selected.
    pub fn post(&self, window: Id, event: impl Into<[u8; 32]>) -> Try<()> {
        self.send_event(false, window, EventMask::NO_EVENT, event.into())?;
        Ok(self.flush()?)
    }

    pub fn tell(&self, window: Id, message: Atom, data: [u32; 5]) -> Try<()> {
        self.post(window, ClientMessageEvent::new(32, window, message, data))
    }

    pub fn ask_manager(&self, window: Id, message: Atom, data: [u32; 5]) -> Try<()> {
        let manager = EventMask::SUBSTRUCTURE_REDIRECT | EventMask::SUBSTRUCTURE_NOTIFY;
        self.send_event(false, self.root, manager, ClientMessageEvent::new(32, window, message, data))?;
        Ok(self.flush()?)
    }

    pub fn feign_visibility(&self, window: Id) -> Try<()> {
        self.post(
            window,
            VisibilityNotifyEvent {
                response_type: VISIBILITY_NOTIFY_EVENT,
                sequence: 0,
                window,
                state: Visibility::UNOBSCURED,
            },
        )
    }

    /// Tells an app that its window has gained or lost the keyboard, though it has not.
    pub fn feign_focus(&self, window: Id, gained: bool) -> Try<()> {
        let response_type = if gained { FOCUS_IN_EVENT } else { FOCUS_OUT_EVENT };
        self.post(
            window,
            FocusInEvent {
                response_type,
                detail: NotifyDetail::NONLINEAR,
                sequence: 0,
                event: window,
                mode: NotifyMode::NORMAL,
            },
        )
    }

    pub fn is_managed(&self) -> Try<bool> {
        Ok(self.property(self.root, self.atoms._NET_SUPPORTING_WM_CHECK)?.word().is_some())
    }

    /// The window manager's windows, bottom first. xfwm4 has no stacking list until it has restacked some.
    pub fn managed(&self) -> Try<Option<Vec<Id>>> {
        let lists = [self.atoms._NET_CLIENT_LIST_STACKING, self.atoms._NET_CLIENT_LIST];
        let [stacked, all] = lists.map(|list| self.ask_property(self.root, list));
        let (mut stacked, all) = (Property::from(stacked?.reply()?).words(), Property::from(all?.reply()?).words());
        let newer: Vec<_> = all.into_iter().filter(|window| !stacked.contains(window)).collect();
        stacked.extend(newer);
        Ok((!stacked.is_empty() || self.is_managed()?).then_some(stacked))
    }

    /// The window that the person's keys go to.
    pub fn active(&self) -> Try<Option<Id>> {
        const POINTER_ROOT: Id = 1;
        let active = self.property(self.root, self.atoms._NET_ACTIVE_WINDOW)?;
        if active.kind != 0 || self.is_managed()? {
            return Ok(active.word().filter(|window| *window != 0));
        }
        let focus = self.get_input_focus()?.reply()?.focus;
        Ok(if focus > POINTER_ROOT && focus != self.root { self.top_level(focus).ok() } else { None })
    }

    pub fn is_shown(&self, window: Id) -> bool {
        let attributes = self.get_window_attributes(window).ok().and_then(|asked| asked.reply().ok());
        attributes.is_some_and(|own| own.map_state == MapState::VIEWABLE)
    }

    pub fn activate(&self, window: Id) -> Try<()> {
        if self.is_managed()? {
            return self.ask_manager(window, self.atoms._NET_ACTIVE_WINDOW, [FROM_PAGER, x11rb::CURRENT_TIME, 0, 0, 0]);
        }
        self.configure_window(window, &ConfigureWindowAux::new().stack_mode(StackMode::ABOVE))?;
        self.set_input_focus(InputFocus::POINTER_ROOT, window, x11rb::CURRENT_TIME)?;
        Ok(self.flush()?)
    }

    /// The window and its ancestors below the root, innermost first.
    pub fn lineage(&self, window: Id) -> Try<Vec<Id>> {
        let mut lineage = vec![window];
        loop {
            match self.query_tree(lineage[lineage.len() - 1])?.reply()?.parent {
                parent if parent == self.root || parent == x11rb::NONE => return Ok(lineage),
                parent => lineage.push(parent),
            }
        }
    }

    /// The window manager's frame around a window, or the window itself.
    pub fn top_level(&self, window: Id) -> Try<Id> {
        Ok(self.lineage(window)?.pop().unwrap_or(window))
    }

    pub fn bounds(&self, window: Id) -> Try<Rect<OnScreen>> {
        let (size, place) = (self.get_geometry(window)?, self.translate_coordinates(window, self.root, 0, 0)?);
        Ok(rect(&size.reply()?, &place.reply()?))
    }

    pub fn whole_screen(&self) -> Try<Rect<OnScreen>> {
        self.bounds(self.root)
    }

    pub fn is_composited(&self) -> Try<bool> {
        let selection = self.intern_atom(false, format!("_NET_WM_CM_S{}", self.screen).as_bytes())?.reply()?.atom;
        Ok(self.get_selection_owner(selection)?.reply()?.owner != 0)
    }

    /// The mapped children of the root, bottom first, but for our overlays.
    pub fn stack(&self) -> Try<Vec<Layer>> {
        let children = self.query_tree(self.root)?.reply()?.children;
        let attributes =
            children.iter().map(|child| self.get_window_attributes(*child)).collect::<Result<Vec<_>, _>>()?;
        let mapped = children.into_iter().zip(attributes).filter_map(|(id, attributes)| {
            let own = attributes.reply().ok()?;
            (own.map_state == MapState::VIEWABLE && own.backing_pixel != super::overlay::MARK).then_some((id, own))
        });
        let asked =
            mapped.map(|(id, attributes)| Ok((id, attributes, self.get_geometry(id)?))).collect::<Try<Vec<_>>>()?;
        let layers = asked.into_iter().filter_map(|(id, attributes, geometry)| {
            let at = geometry.reply().ok()?;
            let border = i32::from(at.border_width);
            let bounds = Rect::new(
                at.x.into(),
                at.y.into(),
                i32::from(at.width) + 2 * border,
                i32::from(at.height) + 2 * border,
            );
            Some(Layer {
                id,
                bounds,
                border,
                unmanaged: attributes.override_redirect,
                drawn: attributes.class == WindowClass::INPUT_OUTPUT,
            })
        });
        Ok(layers.collect())
    }

    /// What is drawn over an area of a top-level window.
    pub fn covers(&self, top_level: Id, area: Rect<OnScreen>) -> Try<Vec<Layer>> {
        let above = self.stack()?.into_iter().skip_while(|layer| layer.id != top_level).skip(1);
        Ok(above.filter(|layer| layer.drawn && layer.bounds.intersect(area).is_some()).collect())
    }

    /// Whether one connection made both windows.
    pub fn same_client(&self, a: Id, b: Id) -> bool {
        (a ^ b) & !self.setup().resource_id_mask == 0
    }

    /// The topmost menu or list of a window's app at a point.
    pub fn popup_at(&self, window: Id, point: Point<OnScreen>) -> Try<Option<Id>> {
        let passive = [self.atoms._NET_WM_WINDOW_TYPE_TOOLTIP, self.atoms._NET_WM_WINDOW_TYPE_DND];
        let takes_input = |popup: &Id| {
            self.property(*popup, self.atoms._NET_WM_WINDOW_TYPE)
                .is_ok_and(|kinds| !kinds.words().iter().any(|kind| passive.contains(kind)))
        };
        let there = self
            .stack()?
            .into_iter()
            .rev()
            .filter(|layer| self.is_popup_of(layer, window) && layer.drawn && layer.bounds.contains(point));
        Ok(there.map(|layer| layer.id).find(takes_input))
    }

    pub fn is_popup_of(&self, layer: &Layer, window: Id) -> bool {
        layer.unmanaged && self.same_client(layer.id, window)
    }

    /// Has the server make an event as if from this connection's pointer or keyboard.
    pub fn fake(&self, kind: u8, detail: u8) -> Try<()> {
        self.xtest_fake_input(kind, detail, 0, x11rb::NONE, 0, 0, 0)?;
        Ok(())
    }

    pub fn fake_move(&self, to: Point<OnScreen>) -> Try<()> {
        self.xtest_fake_input(MOTION_NOTIFY_EVENT, 0, 0, self.root, to.x as i16, to.y as i16, 0)?;
        Ok(())
    }

    pub fn ask_pid(&self, window: Id) -> Option<Cookie<'_, RustConnection, res::QueryClientIdsReply>> {
        self.res_query_client_ids(&[res::ClientIdSpec { client: window, mask: res::ClientIdMask::LOCAL_CLIENT_PID }])
            .ok()
    }

    pub fn pid(&self, window: Id) -> Option<u32> {
        pid_in(self.ask_pid(window))
    }

    pub fn pointer(&self) -> Try<(Point<OnScreen>, Id)> {
        let pointer = self.query_pointer(self.root)?.reply()?;
        Ok((Point::new(pointer.root_x.into(), pointer.root_y.into()), pointer.child))
    }

    /// A window that is never shown by the window manager, and ends with this connection.
    pub fn own_window(&self, class: WindowClass, events: EventMask) -> Try<Id> {
        let id = self.generate_id()?;
        self.create_window(
            0,
            id,
            self.root,
            -1,
            -1,
            1,
            1,
            0,
            class,
            0,
            &CreateWindowAux::new().override_redirect(1).event_mask(events),
        )?;
        Ok(id)
    }

    /// The server's time, which toolkits check synthetic events against.
    pub fn time(&self, deadline: &Deadline) -> Try<u32> {
        let clock = self.own_window(WindowClass::INPUT_ONLY, EventMask::PROPERTY_CHANGE)?;
        self.change_property8(PropMode::APPEND, clock, self.atoms._DESKHAND_CLOCK, AtomEnum::STRING, &[])?;
        self.destroy_window(clock)?;
        let time =
            self.await_event(
                deadline,
                |event| if let Event::PropertyNotify(event) = event { Some(event.time) } else { None },
            )?;
        Ok(time.ok_or_else(Deadline::timeout)?)
    }

    /// Gives the first event that `pick` takes, and drops those before it. `None` if time runs out.
    pub fn await_event<T>(&self, deadline: &Deadline, mut pick: impl FnMut(Event) -> Option<T>) -> Try<Option<T>> {
        self.flush()?;
        loop {
            while let Some(event) = self.poll_for_event()? {
                if let Some(picked) = pick(event) {
                    return Ok(Some(picked));
                }
            }
            if deadline.passed() {
                return Ok(None);
            }
            deadline.check_cancel()?;
            let patience = Timespec::try_from(deadline.left().min(CANCEL_POLL)).ok();
            let _ = poll(&mut [PollFd::new(self.stream(), PollFlags::IN)], patience.as_ref());
        }
    }

    /// For apps that cannot be asked, such as xterm: one that has not run for a while has no events waiting.
    fn await_idle(&self, window: Id, deadline: &Deadline) -> Try<()> {
        const STILL: Duration = Duration::from_millis(15);
        /// An animated app is never idle, but by now it has looked at its events.
        const MOST: Duration = Duration::from_millis(1000);
        let Some(pid) = self.pid(window) else { return Ok(deadline.sleep(4 * STILL)?) };
        let mut last = None;
        deadline.at_most(MOST).until(STILL, || {
            // It may be waiting for the server, which then keeps us waiting too.
            self.sync().map_err(Trouble::from)?;
            let now = process::asleep_after(pid);
            Ok(std::mem::replace(&mut last, now) == now && now.is_some())
        })?;
        Ok(())
    }

    /// Waits until an app has taken in every event sent to it so far. False if it did not answer in time.
    pub fn catch_up(&self, window: Id, deadline: &Deadline) -> Try<bool> {
        let atoms = &self.atoms;
        let Ok(protocols) = self.property(window, atoms.WM_PROTOCOLS) else { return Ok(true) };
        if !protocols.words().contains(&atoms._NET_WM_PING) {
            return self.await_idle(window, deadline).map(|()| true);
        }
        // Qt sends its answer with another mask than the others do.
        self.listen(self.root, EventMask::SUBSTRUCTURE_NOTIFY | EventMask::STRUCTURE_NOTIFY)?;
        let stamp = self.time(deadline)?;
        if self
            .change_window_attributes(
                window,
                &ChangeWindowAttributesAux::new().event_mask(EventMask::STRUCTURE_NOTIFY),
            )?
            .check()
            .is_err()
        {
            return Ok(true);
        }
        self.tell(window, atoms.WM_PROTOCOLS, [atoms._NET_WM_PING, stamp, window, 0, 0])?;
        let answered = self.await_event(deadline, |event| match event {
            Event::ClientMessage(pong) => (pong.data.as_data32()[..2] == [atoms._NET_WM_PING, stamp]).then_some(()),
            // What we sent may have closed it.
            Event::DestroyNotify(DestroyNotifyEvent { window: gone, .. })
            | Event::UnmapNotify(UnmapNotifyEvent { window: gone, .. }) => (gone == window).then_some(()),
            _ => None,
        });
        self.listen(self.root, EventMask::NO_EVENT)?;
        Ok(answered?.is_some())
    }
}

/// A mapped child of the root.
#[derive(Clone, Copy, Debug)]
pub struct Layer {
    pub id: Id,
    pub bounds: Rect<OnScreen>,
    pub border: i32,
    /// A menu, a tooltip or the like, which the window manager leaves alone.
    pub unmanaged: bool,
    pub drawn: bool,
}

fn open(name: &str) -> Result<(RustConnection, usize)> {
    RustConnection::connect(Some(name)).map_err(|error| {
        let hint = "Check DISPLAY and XAUTHORITY, or make a private desktop with `deskhand sandbox start`.";
        Code::DesktopUnavailable.error(format!("The display {name} cannot be opened: {error}"), hint).kind("no_display")
    })
}

pub fn rect(size: &GetGeometryReply, place: &TranslateCoordinatesReply) -> Rect<OnScreen> {
    Rect::new(place.dst_x.into(), place.dst_y.into(), size.width.into(), size.height.into())
}

pub fn pid_in(asked: Option<Cookie<RustConnection, res::QueryClientIdsReply>>) -> Option<u32> {
    asked?.reply().ok()?.ids.first()?.value.first().copied()
}

impl Deref for Client {
    type Target = RustConnection;
    fn deref(&self) -> &RustConnection {
        &self.connection
    }
}

impl Drop for Alone<'_> {
    fn drop(&mut self) {
        let _ = self.0.ungrab_server();
        let _ = self.0.flush();
    }
}

impl Property {
    pub fn of_words(kind: impl Into<Atom>, words: &[u32]) -> Self {
        Self { kind: kind.into(), format: 32, bytes: words.iter().flat_map(|word| word.to_ne_bytes()).collect() }
    }

    pub fn of_bytes(bytes: Vec<u8>) -> Self {
        Self { kind: AtomEnum::STRING.into(), format: 8, bytes }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn words(&self) -> Vec<u32> {
        self.bytes.as_chunks().0.iter().filter(|_| self.format == 32).map(|word| u32::from_ne_bytes(*word)).collect()
    }

    pub fn word(&self) -> Option<u32> {
        self.words().first().copied()
    }

    /// Old properties are Latin-1.
    pub fn text(&self) -> Option<String> {
        let latin = |_| self.bytes.iter().copied().map(char::from).collect();
        (self.format == 8).then(|| String::from_utf8(self.bytes.clone()).unwrap_or_else(latin))
    }
}

impl From<GetPropertyReply> for Property {
    fn from(reply: GetPropertyReply) -> Self {
        Self { kind: reply.type_, format: reply.format, bytes: reply.value }
    }
}

impl From<Error> for Trouble {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl From<Trouble> for Error {
    fn from(trouble: Trouble) -> Self {
        trouble.0
    }
}

impl From<ConnectionError> for Trouble {
    fn from(error: ConnectionError) -> Self {
        let message = format!("The X server failed us: {error}.");
        Self(Code::DesktopUnavailable.error(message, "Run `deskhand status`.").kind("no_display"))
    }
}

impl From<ReplyError> for Trouble {
    fn from(error: ReplyError) -> Self {
        match error {
            ReplyError::ConnectionError(error) => error.into(),
            // A window that is closing has no pixels some time before it is gone.
            ReplyError::X11Error(error)
                if matches!(
                    (error.error_kind, error.request_name),
                    (ErrorKind::Window | ErrorKind::Drawable, _) | (ErrorKind::Match, Some("NameWindowPixmap"))
                ) =>
            {
                Self(deskhand_model::Window::closed())
            }
            ReplyError::X11Error(error) => {
                Self(Error::internal(format!("The X server refused {:?}: {:?}.", error.request_name, error.error_kind)))
            }
        }
    }
}

impl From<ReplyOrIdError> for Trouble {
    fn from(error: ReplyOrIdError) -> Self {
        Self(Error::internal(error))
    }
}
