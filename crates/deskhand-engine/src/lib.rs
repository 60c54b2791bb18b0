//! Everything that the platforms have in common. It prints nothing, and of the OS it uses only files.
//!
//! The modules are declared in the order of their layers, and each imports only those before it. docs/architecture.md
//! follows a call through them.

mod text;

pub mod files;

mod activity;

mod pause;

mod picture;

mod tree;

mod secrets;

mod protocol;

mod policy;

pub mod settings;

pub mod services;

mod session;

mod overlay;

mod desktop;

mod context;

mod locate;

mod action;

mod recording;

mod trace;

mod op;

mod ops;

mod dispatch;

pub use activity::Activity;
pub use dispatch::{
    Engine, KnownOperation, Reply, find, for_each_file, operations, quote_text_numbers, schema, word_hint,
};
pub use op::Entry;
pub use pause::Pause;
pub use picture::InlineImage;
pub use policy::{Access, Policy};
pub use protocol::output::Outcome;
pub use protocol::params::{left_to_input, usage};
pub use protocol::request::{CallerKind, Params, Progress, Request, Strategy};
pub use protocol::role::ParamRole;
pub use protocol::spec::{Exposure, OpKind, PauseRule, Spec};
pub use protocol::values::duration;
pub use secrets::{Origin, Secret, Secrets};
pub use session::refs::RefNumbers;
pub use text::{brief, escaped, indented, nearest, plural, quoted};
