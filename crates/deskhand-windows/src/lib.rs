//! The Windows backend. All that decides anything works on plain data, so that it is tested on every platform. `native`
//! holds the calls to the system.

#![cfg_attr(not(windows), allow(dead_code))]

/// Constants of the Windows headers. A build for Windows checks each against its binding.
macro_rules! constants {
    ($module:path, $kind:ty: $($name:ident = $value:literal is $binding:expr,)*) => {
        $(pub const $name: $kind = $value;)*
        #[cfg(windows)]
        const _: () = {
            use $module as bindings;
            use bindings::*;
            $(assert!($name == $binding.0 as $kind);)*
        };
    };
}

mod classes;
mod command_line;
mod formats;
mod keys;
#[cfg(windows)]
mod native;
mod uia;

#[cfg(windows)]
pub use native::{Win, detached, pipe, session};
