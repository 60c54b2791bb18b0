mod desktop;
mod mcp;
mod process;
mod user;
mod wayland;
mod x;

pub use desktop::Desktop;
pub use mcp::Mcp;
pub use process::{is_running, processes_with, signal, usage};
pub use rustix::process::Signal;
pub use user::User;
pub use wayland::Session;
pub use x::X;
