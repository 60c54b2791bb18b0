use clap::ValueEnum;
use deskhand_model::Caller;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// An operation's arguments.
pub type Params = Map<String, Value>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Request {
    pub op: String,
    pub params: Params,
    pub session: String,
    /// Whether the session keeps a trace. Sessions that the user has named do.
    pub traced: bool,
    /// The client's process id, which tells apart the programs that share the default session.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub process: Option<u32>,
    pub strategy: Strategy,
    #[serde(rename = "front")]
    pub caller_kind: CallerKind,
    pub caller: Caller,
    /// The caller as it is, if `caller` has been given a sandbox's environment.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outside: Option<Caller>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum CallerKind {
    /// Someone who has a shell anyway.
    #[default]
    CommandLine,
    /// A model that has only our tools, and reads text that anyone may have put on the screen.
    Agent { foreground: bool },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Strategy {
    #[default]
    Auto,
    Accessibility,
    Events,
    Pointer,
}

/// How far a long call has come, in steps of a batch, or in milliseconds of what it records or reads.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Progress {
    pub done: u64,
    pub total: u64,
    pub note: String,
}

impl Request {
    /// For the person's own programs, such as a password manager, which need their home and must ask on their screen.
    pub fn outside_sandbox(&self) -> &Caller {
        self.outside.as_ref().unwrap_or(&self.caller)
    }
}

impl CallerKind {
    pub fn is_agent(self) -> bool {
        self != Self::CommandLine
    }
}
