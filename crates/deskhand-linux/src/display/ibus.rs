//! IBus, the input method of GNOME and of many X11 desktops.

use crate::dbus::{Connection, Target};
use crate::files::xdg_folder;
use deskhand_model::Deadline;
use zbus::Variant;

const IBUS: Target = Target { name: "org.freedesktop.IBus", path: "/org/freedesktop/IBus" };
/// The process that has the engines of plain keyboard layouts.
const LAYOUT_ENGINES: Target = Target { name: "org.freedesktop.IBus.Simple", path: "/org/freedesktop/IBus/Factory" };

pub struct IBus(Connection);

impl IBus {
    /// `display` is the number of an X11 display, or the name of a Wayland one. `None` if IBus does not answer there.
    pub fn connect(display: &str, deadline: &Deadline) -> Option<Self> {
        addresses(display).into_iter().find_map(|address| Connection::to_bus(&address, deadline).ok()).map(Self)
    }

    /// The name of the engine in use.
    pub fn engine(&mut self, deadline: &Deadline) -> Option<String> {
        let name = self.0.ask(deadline, |batch| {
            batch.call_void(IBUS, IBUS.name, "GetGlobalEngine", &()).decode_with(|reply| {
                // The name of its type and its attachments come first.
                match reply.body().deserialize::<Variant>().ok()? {
                    Variant::Structure(engine) => String::try_from(engine.fields().get(2)?).ok(),
                    _ => None,
                }
            })
        });
        name.ok().flatten()
    }

    /// Waits for the keys that it has been given, by a call that takes their way: through the daemon to a layout's
    /// engine, and back. An error for an answer serves as well.
    pub fn await_keys(&mut self, deadline: &Deadline) {
        const PROPERTIES: &str = "org.freedesktop.DBus.Properties";
        let interface = "org.freedesktop.IBus.Factory";
        let _ = self.0.ask(deadline, |batch| batch.call_void(LAYOUT_ENGINES, PROPERTIES, "GetAll", &interface));
    }
}

/// IBus has a bus of its own, whose address is in a file named after the machine and the display.
fn addresses(display: &str) -> Vec<String> {
    let in_files = || {
        let folder = xdg_folder("XDG_CONFIG_HOME", ".config").join("ibus/bus");
        let ending = format!("-unix-{display}");
        let files = std::fs::read_dir(folder).ok()?.flatten();
        let own = files.filter(|file| file.file_name().to_string_lossy().ends_with(&ending));
        let address = |text: String| text.lines().find_map(|line| Some(line.strip_prefix("IBUS_ADDRESS=")?.to_owned()));
        Some(own.filter_map(|file| address(std::fs::read_to_string(file.path()).ok()?)).collect())
    };
    std::env::var("IBUS_ADDRESS").ok().map(|address| vec![address]).or_else(in_files).unwrap_or_default()
}
