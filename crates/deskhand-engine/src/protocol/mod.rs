//! What callers send and get: requests, the flags and values that operations share, and the shared parts of results.

pub mod args;
pub mod capabilities;
pub mod changes;
pub mod coerce;
pub mod content;
pub mod effect;
pub mod menu;
mod misnomers;
pub mod named_windows;
pub mod output;
pub mod params;
pub mod placeholder;
pub mod printer;
pub mod report;
pub mod request;
pub mod role;
pub mod spec;
pub mod values;
pub mod window;
