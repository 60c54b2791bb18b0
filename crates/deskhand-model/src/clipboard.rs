//! The clipboard. Formats are MIME types wherever one exists; text is always UTF-8 `text/plain`.

use crate::{App, Deadline, Result};
use std::sync::Arc;
use std::time::Instant;

pub const PLAIN_TEXT: &str = "text/plain";
pub const FILE_LIST: &str = "text/uri-list";

pub trait Clipboard {
    fn offer(&self, deadline: &Deadline) -> Result<Offer>;
    /// `None` if that format is not on offer. More than `most` bytes are an error.
    fn fetch(&self, format: &str, most: usize, deadline: &Deadline) -> Result<Option<Clip>>;
    /// Every format, exactly as the platform holds it, for `put` to bring back.
    fn fetch_all(&self, most: usize, deadline: &Deadline) -> Result<Vec<Clip>>;
    /// With no clips, it empties the clipboard.
    fn put(&self, clips: Vec<Clip>, deadline: &Deadline) -> Result<Box<dyn Lease>>;
    /// Whether the clipboard's content would be lost if this process ended.
    fn holds_clipboard(&self) -> bool;
}

#[derive(Default)]
pub struct Offer {
    pub formats: Vec<String>,
    /// The app that copied it, where that is known.
    pub owner: Option<App>,
    /// A password manager has marked it.
    pub secret: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Clip {
    pub format: String,
    pub bytes: Arc<[u8]>,
    /// The platform's own type and unit size, if it came from there.
    pub native: Option<(u32, u8)>,
}

/// What one `put` has on the clipboard.
pub trait Lease: Send {
    /// When this process last finished taking it.
    fn fetched_by(&self, pid: u32) -> Option<Instant>;
    /// Puts these in its place, unless somebody has copied since. Tells whether it did.
    fn replace(&self, clips: Vec<Clip>) -> Result<bool>;
}

impl Clip {
    pub fn new(format: &str, bytes: impl Into<Arc<[u8]>>) -> Self {
        Self { format: format.into(), bytes: bytes.into(), native: None }
    }
}
