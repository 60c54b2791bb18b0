//! A browser's own remote control, which reaches what accessibility cannot: scripts, uploads and the console.

use crate::{Deadline, Result};
use serde::Serialize;
use serde_json::Value;
use std::path::PathBuf;
use std::sync::Arc;

pub trait Browsers: Send + Sync {
    /// The argument that makes a browser offer its remote control.
    fn switch(&self) -> Result<String>;

    /// Connects to the process that was started with this command.
    fn open(&self, pid: u32, command: &[String], deadline: &Deadline) -> Result<Arc<dyn Browser>>;
}

/// While a tab shows a dialog, its page stands still: a call that needs the page fails with the kind `dialog`.
pub trait Browser {
    fn tabs(&self, deadline: &Deadline) -> Result<Vec<Tab>>;
    /// Gives the id of a new, empty tab, which stays behind the others.
    fn open_tab(&self, deadline: &Deadline) -> Result<String>;
    /// Returns once the tab has left its old page. Gives why the new one failed, if it did.
    fn navigate(&self, tab: &str, url: &str, deadline: &Deadline) -> Result<Option<String>>;
    /// With `harmless`, a script that would change anything is not run.
    fn evaluate(&self, tab: &str, script: &str, harmless: bool, deadline: &Deadline) -> Result<Evaluated>;
    /// `input` is a script that gives a file input.
    fn upload(&self, tab: &str, input: &str, files: &[PathBuf], deadline: &Deadline) -> Result<()>;
    fn answer(&self, tab: &str, accept: bool, text: Option<&str>, deadline: &Deadline) -> Result<()>;
    /// Oldest first, since the page loaded.
    fn console(&self, tab: &str, deadline: &Deadline) -> Result<Vec<Logged>>;
}

#[derive(Clone, Debug, Serialize)]
pub struct Tab {
    pub id: String,
    pub title: String,
    pub url: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dialog: Option<PageDialog>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PageDialog {
    /// `alert`, `confirm`, `prompt` or `beforeunload`.
    pub kind: String,
    pub message: String,
}

pub enum Evaluated {
    Gave(Value),
    Threw(String),
    NotHarmless,
}

#[derive(Serialize)]
pub struct Logged {
    pub level: String,
    pub text: String,
}
