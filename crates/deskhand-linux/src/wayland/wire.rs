//! A connection to the compositor on which every wait has a deadline, and all that it has been told.

use deskhand_model::{CANCEL_POLL, Code, Deadline, Error, OnScreen, Rect, Result};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::Path;
use wayland_client::backend::WaylandError;
use wayland_client::protocol::{wl_callback, wl_keyboard, wl_output, wl_registry, wl_seat};
use wayland_client::{Connection, Dispatch, EventQueue, Proxy, QueueHandle, WEnum, event_created_child};
use wayland_protocols::xdg::xdg_output::zv1::client::zxdg_output_v1;
use wayland_protocols_wlr::data_control::v1::client::{
    zwlr_data_control_device_v1 as device, zwlr_data_control_offer_v1 as offer, zwlr_data_control_source_v1 as source,
};
use wayland_protocols_wlr::screencopy::v1::client::zwlr_screencopy_frame_v1 as frame;

pub struct Wire {
    connection: Connection,
    queue: EventQueue<Heard>,
    registry: wl_registry::WlRegistry,
    pub heard: Heard,
    /// The compositor's process.
    pub pid: u32,
}

#[derive(Default)]
pub struct Heard {
    /// Each with its number and version.
    globals: Vec<(String, u32, u32)>,
    synced: bool,
    pub seats: Vec<(wl_seat::WlSeat, String)>,
    pub outputs: Vec<Output>,
    pub keymap: Option<(OwnedFd, u32)>,
    pub frame: Vec<frame::Event>,
    pub formats: Vec<(offer::ZwlrDataControlOfferV1, String)>,
    pub selection: Option<offer::ZwlrDataControlOfferV1>,
    /// Apps that want what we have copied, each in a format.
    pub wishes: Vec<(String, OwnedFd)>,
    pub displaced: bool,
}

#[derive(Default)]
pub struct Output {
    pub name: String,
    pub bounds: Rect<OnScreen>,
    pub pixels_across: i32,
    pub turned: bool,
}

/// Marks an object whose events tell us nothing.
pub struct Ignored;

pub fn gone() -> Error {
    Code::DesktopUnavailable.error("The Wayland compositor has gone.", "Run `deskhand status`.").kind("no_display")
}

impl Wire {
    pub fn open(socket: &Path, deadline: &Deadline) -> Result<Self> {
        let stream = UnixStream::connect(socket).map_err(|error| {
            let message = format!("The Wayland display {} cannot be opened: {error}.", socket.display());
            Code::DesktopUnavailable.error(message, "Check WAYLAND_DISPLAY and XDG_RUNTIME_DIR.").kind("no_display")
        })?;
        let pid = rustix::net::sockopt::socket_peercred(&stream).map_or(0, |peer| peer.pid.as_raw_pid() as u32);
        let connection = Connection::from_socket(stream).map_err(|_| gone())?;
        let queue = connection.new_event_queue();
        let registry = connection.display().get_registry(&queue.handle(), ());
        let mut wire = Self { connection, queue, registry, heard: Heard::default(), pid };
        wire.sync(deadline).map(|()| wire)
    }

    pub fn handle(&self) -> QueueHandle<Heard> {
        self.queue.handle()
    }

    pub fn offers(&self, interface: &str) -> bool {
        self.heard.globals.iter().any(|(own, ..)| own == interface)
    }

    /// Every global of a kind, each with the data that `data` gives for its place among them.
    pub fn bind_all<I: Proxy + 'static, U: Send + Sync + 'static>(
        &self,
        newest: u32,
        data: impl Fn(usize) -> U,
    ) -> Vec<I>
    where
        Heard: Dispatch<I, U>,
    {
        let own = self.heard.globals.iter().filter(|(interface, ..)| interface == I::interface().name).enumerate();
        own.map(|(index, (_, number, version))| {
            self.registry.bind(*number, newest.min(*version), &self.handle(), data(index))
        })
        .collect()
    }

    pub fn bind<I: Proxy + 'static>(&self, newest: u32) -> Result<I> {
        let missing =
            || super::unsupported(&format!("The compositor lacks {}.", I::interface().name), "See `deskhand status`.");
        self.bind_all(newest, |_| Ignored).pop().ok_or_else(missing)
    }

    /// The person's seat, or with `second` ours.
    pub fn seat(&mut self, second: bool, deadline: &Deadline) -> Result<wl_seat::WlSeat> {
        self.heard.seats.clear();
        self.bind_all::<wl_seat::WlSeat, _>(2, |_| ());
        self.sync(deadline)?;
        let found = self.heard.seats.iter().find(|(_, name)| (name == super::sway::SEAT) == second);
        found
            .map(|(seat, _)| seat.clone())
            .ok_or_else(|| super::unsupported("The compositor has no such seat.", "See `deskhand status`."))
    }

    /// Sends what is waiting, and takes in what comes within `patience`, or without one whenever it comes.
    pub fn exchange(&mut self, patience: Option<Timespec>) -> Result<()> {
        let tolerated = |result: Result<(), WaylandError>| match result {
            Err(WaylandError::Io(error)) if error.kind() == std::io::ErrorKind::WouldBlock => Ok(()),
            result => result.map_err(|_| gone()),
        };
        tolerated(self.queue.flush())?;
        if let Some(reading) = self.queue.prepare_read() {
            let _ = poll(&mut [PollFd::new(&reading.connection_fd(), PollFlags::IN)], patience.as_ref());
            tolerated(reading.read().map(drop))?;
        }
        self.queue.dispatch_pending(&mut self.heard).map(drop).map_err(|_| gone())
    }

    pub fn is_alive(&mut self) -> bool {
        self.exchange(Some(Timespec::default())).is_ok()
    }

    pub fn until(&mut self, deadline: &Deadline, holds: impl Fn(&Heard) -> bool) -> Result<()> {
        while !holds(&self.heard) {
            deadline.check()?;
            self.exchange(Timespec::try_from(deadline.left().min(CANCEL_POLL)).ok())?;
        }
        Ok(())
    }

    /// Waits until the compositor has dealt with all that was sent.
    pub fn sync(&mut self, deadline: &Deadline) -> Result<()> {
        self.heard.synced = false;
        self.connection.display().sync(&self.handle(), ());
        self.until(deadline, |heard| heard.synced)
    }
}

impl<I: Proxy> Dispatch<I, Ignored> for Heard {
    fn event(_: &mut Self, _: &I, _: I::Event, _: &Ignored, _: &Connection, _: &QueueHandle<Self>) {}
}

/// For each interface: the names that its handler has for the state, the object and its data, then its events.
macro_rules! hear {
    ($($interface:ty, $kind:ty, |$heard:pat_param, $object:pat_param, $data:pat_param| { $($event:pat => $then:expr,)* } $(+ $extra:item)?)*) => {$(
        impl Dispatch<$interface, $kind> for Heard {
            #[allow(unreachable_patterns)]
            fn event($heard: &mut Self, $object: &$interface, event: <$interface as Proxy>::Event, $data: &$kind, _: &Connection, _: &QueueHandle<Self>) {
                match event { $($event => $then,)* _ => {} }
            }
            $($extra)?
        }
    )*};
}

hear! {
    wl_registry::WlRegistry, (), |heard, _, _| {
        wl_registry::Event::Global { name, interface, version } => heard.globals.push((interface, name, version)),
        wl_registry::Event::GlobalRemove { name } => heard.globals.retain(|(_, own, _)| *own != name),
    }
    wl_callback::WlCallback, (), |heard, _, _| {
        wl_callback::Event::Done { .. } => heard.synced = true,
    }
    wl_seat::WlSeat, (), |heard, seat, _| {
        wl_seat::Event::Name { name } => heard.seats.push((seat.clone(), name)),
    }
    wl_keyboard::WlKeyboard, (), |heard, _, _| {
        wl_keyboard::Event::Keymap { fd, size, .. } => heard.keymap = Some((fd, size)),
    }
    wl_output::WlOutput, usize, |heard, _, index| {
        wl_output::Event::Mode { width, .. } => heard.outputs[*index].pixels_across = width,
        wl_output::Event::Geometry { transform, .. } => {
            heard.outputs[*index].turned = transform != WEnum::Value(wl_output::Transform::Normal)
        },
    }
    zxdg_output_v1::ZxdgOutputV1, usize, |heard, _, index| {
        zxdg_output_v1::Event::Name { name } => heard.outputs[*index].name = name,
        zxdg_output_v1::Event::LogicalPosition { x, y } => {
            let bounds = &mut heard.outputs[*index].bounds;
            (bounds.x, bounds.y) = (x, y);
        },
        zxdg_output_v1::Event::LogicalSize { width, height } => {
            let bounds = &mut heard.outputs[*index].bounds;
            (bounds.width, bounds.height) = (width, height);
        },
    }
    frame::ZwlrScreencopyFrameV1, (), |heard, _, _| {
        event => heard.frame.push(event),
    }
    offer::ZwlrDataControlOfferV1, (), |heard, own, _| {
        offer::Event::Offer { mime_type } => heard.formats.push((own.clone(), mime_type)),
    }
    source::ZwlrDataControlSourceV1, (), |heard, _, _| {
        source::Event::Send { mime_type, fd } => heard.wishes.push((mime_type, fd)),
        source::Event::Cancelled => heard.displaced = true,
    }
    device::ZwlrDataControlDeviceV1, (), |heard, _, _| {
        device::Event::Selection { id } => heard.selection = id,
    } + event_created_child!(Heard, device::ZwlrDataControlDeviceV1, [
        device::EVT_DATA_OFFER_OPCODE => (offer::ZwlrDataControlOfferV1, ()),
    ]);
}
