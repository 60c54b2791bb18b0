use std::collections::BTreeMap;
use std::ops::Deref;
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::shape::{ConnectionExt as _, SK};
use x11rb::protocol::xinput::{self, ConnectionExt as _};
use x11rb::protocol::xproto::*;
use x11rb::protocol::xtest::ConnectionExt as _;
use x11rb::rust_connection::{DefaultStream, RustConnection};
use x11rb::wrapper::ConnectionExt as _;

/// A second X client, for checking the server's state independently of deskhand.
pub struct X {
    connection: RustConnection,
    pub root: u32,
}

impl Deref for X {
    type Target = RustConnection;
    fn deref(&self) -> &RustConnection {
        &self.connection
    }
}

impl X {
    pub fn connect(environment: &BTreeMap<String, String>) -> Self {
        let authority = std::fs::read(&environment["XAUTHORITY"]).unwrap();
        let stream =
            std::os::unix::net::UnixStream::connect(format!("/tmp/.X11-unix/X{}", &environment["DISPLAY"][1..]))
                .unwrap();
        let (stream, cookie) =
            (DefaultStream::from_unix_stream(stream).unwrap().0, authority[authority.len() - 16..].to_vec());
        let connection =
            RustConnection::connect_to_stream_with_auth_info(stream, 0, b"MIT-MAGIC-COOKIE-1".into(), cookie).unwrap();
        Self { root: connection.setup().roots[0].root, connection }
    }

    /// While it is grabbed, the server serves no other client.
    pub fn grab(&self, grabbed: bool) {
        if grabbed { self.grab_server() } else { self.ungrab_server() }.unwrap().check().unwrap();
    }

    pub fn atom(&self, name: &str) -> u32 {
        self.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom
    }

    pub fn words(&self, window: u32, name: &str) -> Vec<u32> {
        let reply = self.get_property(false, window, self.atom(name), AtomEnum::ANY, 0, 1000).unwrap().reply();
        reply.ok().and_then(|reply| Some(reply.value32()?.collect())).unwrap_or_default()
    }

    pub fn active(&self) -> u32 {
        self.words(self.root, "_NET_ACTIVE_WINDOW").first().copied().unwrap_or(0)
    }

    pub fn stacking(&self) -> Vec<u32> {
        self.words(self.root, "_NET_CLIENT_LIST_STACKING")
    }

    /// Writes a window's hints afresh, as its toolkit does when the icon changes.
    pub fn reset_hints(&self, window: u32) {
        let takes_input = [1, 1, 0, 0, 0, 0, 0, 0, 0];
        let hints = AtomEnum::WM_HINTS;
        self.change_property32(PropMode::REPLACE, window, hints, hints, &takes_input).unwrap().check().unwrap();
    }

    pub fn has_state(&self, window: u32, state: &str) -> bool {
        self.words(window, "_NET_WM_STATE").contains(&self.atom(state))
    }

    /// As a click on the task bar does.
    pub fn activate(&self, window: u32) {
        self.send_to_manager(window, "_NET_ACTIVE_WINDOW", [2, 0, 0, 0, 0]);
    }

    /// As its close button does.
    pub fn close(&self, window: u32) {
        self.send_to_manager(window, "_NET_CLOSE_WINDOW", [0, 2, 0, 0, 0]);
    }

    fn send_to_manager(&self, window: u32, message: &str, data: [u32; 5]) {
        let message = ClientMessageEvent::new(32, window, self.atom(message), data);
        self.send_event(false, self.root, EventMask::SUBSTRUCTURE_REDIRECT | EventMask::SUBSTRUCTURE_NOTIFY, message)
            .unwrap();
        self.sync().unwrap();
    }

    pub fn place(&self, window: u32) -> (i32, i32) {
        let place = self.translate_coordinates(window, self.root, 0, 0).unwrap().reply().unwrap();
        (place.dst_x.into(), place.dst_y.into())
    }

    pub fn size(&self, window: u32) -> (u16, u16) {
        self.get_geometry(window).unwrap().reply().map(|size| (size.width, size.height)).unwrap()
    }

    pub fn is_shown(&self, window: u32) -> bool {
        self.get_window_attributes(window).unwrap().reply().is_ok_and(|own| own.map_state == MapState::VIEWABLE)
    }

    /// A window of the kind that draws the desktop's icons.
    pub fn backdrop(&self) -> u32 {
        let window = self.generate_id().unwrap();
        self.create_window(0, window, self.root, 0, 0, 1280, 800, 0, WindowClass::INPUT_OUTPUT, 0, &Default::default())
            .unwrap();
        let kind = [self.atom("_NET_WM_WINDOW_TYPE_DESKTOP")];
        self.change_property32(PropMode::REPLACE, window, self.atom("_NET_WM_WINDOW_TYPE"), AtomEnum::ATOM, &kind)
            .unwrap();
        self.map_window(window).unwrap();
        crate::eventually("it is managed", || self.stacking().contains(&window));
        window
    }

    pub fn move_window(&self, window: u32, x: i32, y: i32) {
        let before = self.place(window);
        let maximised = ["VERT", "HORZ"].map(|way| self.atom(&format!("_NET_WM_STATE_MAXIMIZED_{way}")));
        self.send_to_manager(window, "_NET_WM_STATE", [0, maximised[0], maximised[1], 2, 0]);
        self.configure_window(window, &ConfigureWindowAux::new().x(x).y(y)).unwrap();
        crate::eventually("the window has moved", || self.place(window) != before);
    }

    /// What the person sees.
    pub fn screen_pixels(&self) -> Vec<[u8; 3]> {
        let (width, height) = self.size(self.root);
        let image = self.get_image(ImageFormat::Z_PIXMAP, self.root, 0, 0, width, height, !0).unwrap().reply().unwrap();
        image.data.as_chunks().0.iter().map(|[blue, green, red, _]| [*red, *green, *blue]).collect()
    }

    /// Where the person's pointer is.
    pub fn pointer(&self) -> (i16, i16) {
        let pointer = self.query_pointer(self.root).unwrap().reply().unwrap();
        (pointer.root_x, pointer.root_y)
    }

    pub fn move_pointer(&self, x: i32, y: i32) {
        self.xtest_fake_input(MOTION_NOTIFY_EVENT, 0, 0, self.root, x as i16, y as i16, 0).unwrap();
        self.sync().unwrap();
    }

    /// The left button of the person's pointer.
    pub fn click(&self) {
        for event in [BUTTON_PRESS_EVENT, BUTTON_RELEASE_EVENT] {
            self.xtest_fake_input(event, 1, 0, 0, 0, 0, 0).unwrap();
        }
        self.sync().unwrap();
    }

    /// A key of the person's keyboard.
    pub fn key(&self, code: u8, down: bool) {
        self.xtest_fake_input(if down { KEY_PRESS_EVENT } else { KEY_RELEASE_EVENT }, code, 0, 0, 0, 0, 0).unwrap();
        self.sync().unwrap();
    }

    /// Down and up in one go, so that no pause in between makes the key repeat.
    pub fn tap(&self, code: u8) {
        self.xtest_fake_input(KEY_PRESS_EVENT, code, 0, 0, 0, 0, 0).unwrap();
        self.key(code, false);
    }

    /// The first two levels of every key of the person's keyboard.
    pub fn keymap(&self) -> Vec<Vec<u32>> {
        let map = self.get_keyboard_mapping(8, 248).unwrap().reply().unwrap();
        map.keysyms.chunks(map.keysyms_per_keycode.into()).map(|symbols| symbols[..2].to_vec()).collect()
    }

    /// The names of the master pointers.
    pub fn pointers(&self) -> Vec<String> {
        self.masters()
            .iter()
            .filter(|device| device.type_ == xinput::DeviceType::MASTER_POINTER)
            .map(|device| String::from_utf8_lossy(&device.name).into())
            .collect()
    }

    fn masters(&self) -> Vec<xinput::XIDeviceInfo> {
        self.xinput_xi_query_version(2, 2).unwrap().reply().unwrap();
        self.xinput_xi_query_device(xinput::Device::ALL_MASTER).unwrap().reply().unwrap().infos
    }

    /// Whether a key or button is down on any pair of devices.
    pub fn is_anything_down(&self) -> bool {
        let pointers = self.masters().into_iter().filter(|device| device.type_ == xinput::DeviceType::MASTER_POINTER);
        let down = |pointer: u16| {
            self.xinput_xi_set_client_pointer(0, pointer).unwrap();
            let buttons = u16::from(self.query_pointer(self.root).unwrap().reply().unwrap().mask) & 0x1f00;
            buttons != 0 || self.query_keymap().unwrap().reply().unwrap().keys != [0; 32]
        };
        let any = pointers.map(|device| device.deviceid).any(down);
        self.xinput_xi_set_client_pointer(0, 2u16).unwrap();
        any
    }

    pub fn client_pointer(&self, window: u32) -> u16 {
        self.masters();
        self.xinput_xi_get_client_pointer(window).unwrap().reply().unwrap().deviceid
    }

    /// Whether any top-level window has a hole in its input shape.
    pub fn has_holes(&self) -> bool {
        let shape = |window| {
            self.shape_get_rectangles(window, SK::INPUT).unwrap().reply().map_or(0, |shape| shape.rectangles.len())
        };

        self.query_tree(self.root)
            .unwrap()
            .reply()
            .unwrap()
            .children
            .into_iter()
            .any(|window| self.is_shown(window) && shape(window) > 1)
    }

    pub fn delete_root_property(&self, name: &str) {
        self.delete_property(self.root, self.atom(name)).unwrap().check().unwrap();
    }

    /// Opens one more window over everything.
    pub fn open_intruding_window(&self) {
        self.plain_window((4000, 4000), 0, EventMask::KEY_PRESS | EventMask::BUTTON_PRESS, true);
    }

    /// Fills the screen with pixels that do not compress.
    pub fn show_noise(&self) {
        let screen = &self.setup().roots[0];
        let (width, height) = (screen.width_in_pixels, screen.height_in_pixels);
        let (window, context) =
            (self.plain_window((width, height), 0, EventMask::NO_EVENT, true), self.generate_id().unwrap());
        self.create_gc(context, window, &CreateGCAux::new()).unwrap();
        let next = |state: &u32| Some(state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223));
        let mut noise = std::iter::successors(Some(1), next).map(|state| (state >> 31) as u8 * 255);
        // Blocks, since single pixels would average out when the picture is scaled down.
        for top in (0..height).step_by(4) {
            let line: Vec<u8> =
                (0..width / 4).flat_map(|_| [(); 4].map(|()| noise.next().unwrap()).repeat(4)).collect();
            self.put_image(ImageFormat::Z_PIXMAP, window, context, width, 4, 0, top as i16, 0, 24, &line.repeat(4))
                .unwrap();
        }
        self.sync().unwrap();
    }

    /// The keys and clicks that this client's windows have got.
    pub fn inputs(&self) -> usize {
        self.sync().unwrap();
        let events = std::iter::from_fn(|| self.poll_for_event().unwrap());
        events.filter(|event| matches!(event, Event::KeyPress(_) | Event::ButtonPress(_))).count()
    }

    /// Does what a screen locker does, until this connection closes.
    pub fn lock_screen(&self) {
        let screen = &self.setup().roots[0];
        let window =
            self.plain_window((screen.width_in_pixels, screen.height_in_pixels), 0, EventMask::KEY_PRESS, true);
        let grab = self.grab_keyboard(true, window, 0u32, GrabMode::ASYNC, GrabMode::ASYNC).unwrap();
        assert_eq!(grab.reply().unwrap().status, GrabStatus::SUCCESS);
    }

    pub(crate) fn cover(&self, events: EventMask) -> u32 {
        let screen = &self.setup().roots[0];
        let window = self.plain_window((screen.width_in_pixels, screen.height_in_pixels), 0xff00ff, events, false);
        crate::eventually("the person's window is in front", || {
            self.activate(window);
            self.active() == window
                && self.stacking().last() == Some(&window)
                && self.get_input_focus().unwrap().reply().unwrap().focus == window
        });
        window
    }

    /// A window of one colour, without a frame. The window manager is bypassed if it is `unmanaged`.
    fn plain_window(&self, size: (u16, u16), colour: u32, events: EventMask, unmanaged: bool) -> u32 {
        let window = self.generate_id().unwrap();
        let values =
            CreateWindowAux::new().background_pixel(colour).event_mask(events).override_redirect(u32::from(unmanaged));
        self.create_window(0, window, self.root, 0, 0, size.0, size.1, 0, WindowClass::INPUT_OUTPUT, 0, &values)
            .unwrap();
        let motif = self.atom("_MOTIF_WM_HINTS");
        self.change_property32(PropMode::REPLACE, window, motif, motif, &[2, 0, 0, 0, 0]).unwrap();
        self.change_property32(
            PropMode::REPLACE,
            window,
            AtomEnum::WM_NORMAL_HINTS,
            AtomEnum::WM_SIZE_HINTS,
            &[&[3][..], &[0; 17]].concat(),
        )
        .unwrap();
        self.change_property8(PropMode::REPLACE, window, AtomEnum::WM_NAME, AtomEnum::STRING, b"The person's").unwrap();
        self.change_property8(PropMode::REPLACE, window, AtomEnum::WM_CLASS, AtomEnum::STRING, b"person\0Person\0")
            .unwrap();
        self.map_window(window).unwrap();
        self.sync().unwrap();
        window
    }
}
