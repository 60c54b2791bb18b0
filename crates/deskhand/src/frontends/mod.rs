//! The ways in which a model or a person uses the operations, apart from the command line's grammar.

pub mod agent;
pub mod driver;
pub mod guide;
pub mod mcp;
pub mod recorded_command;
pub mod terminal;
mod token;
pub mod tools;
pub mod view;
