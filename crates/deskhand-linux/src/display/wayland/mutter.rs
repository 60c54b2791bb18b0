//! The names of mutter's remote desktop service, which gives both input and the clipboard on GNOME.

use crate::dbus::Target;
use zbus::OwnedObjectPath;

pub const MUTTER: Target = Target { name: "org.gnome.Mutter.RemoteDesktop", path: "/org/gnome/Mutter/RemoteDesktop" };
pub const MUTTER_SESSION: &str = "org.gnome.Mutter.RemoteDesktop.Session";

pub fn mutter_session(path: &OwnedObjectPath) -> Target<'_> {
    Target { path: path.as_str(), ..MUTTER }
}
