//! The clipboard. Formats are MIME types wherever one exists; text is always UTF-8 `text/plain`.

use crate::{App, Code, Deadline, Error, Result, Window};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use std::sync::Arc;
use std::time::Instant;

pub const PLAIN_TEXT: &str = "text/plain";
pub const FILE_LIST: &str = "text/uri-list";

pub trait Clipboard {
    fn offer(&self, deadline: &Deadline) -> Result<Offer>;
    /// `None` if that format is not on offer. More than `max_bytes` bytes are an error.
    fn fetch(&self, format: &str, max_bytes: usize, deadline: &Deadline) -> Result<Option<Clip>>;
    /// Every format, exactly as the platform holds it, for `put` to bring back.
    fn fetch_all(&self, max_bytes: usize, deadline: &Deadline) -> Result<Vec<Clip>>;
    /// With no clips, it empties the clipboard.
    fn put(&self, clips: Vec<Clip>, deadline: &Deadline) -> Result<Box<dyn Lease>>;
    /// What lending the clipboard to a window's app would mean for the others.
    fn lending(&self, _: &Window, _: &Deadline) -> Result<Lending> {
        Ok(Lending::Public)
    }
    /// As `put`, but other processes wait for whatever comes next, unless lending is `Public`.
    fn put_for(&self, _pid: u32, clips: Vec<Clip>, deadline: &Deadline) -> Result<Box<dyn Lease>> {
        self.put(clips, deadline)
    }
    /// Whether the clipboard's content would be lost if this process ended.
    fn holds_clipboard(&self) -> bool;
}

#[derive(Clone, Copy, PartialEq)]
pub enum Lending {
    /// Any app could read what is lent.
    Public,
    /// None could, but the app that has copied something would lose the clipboard.
    Displacing,
    /// None could, and the clipboard is empty or ours.
    Unnoticed,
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

/// The content that one `put` placed on the clipboard.
pub trait Lease: Send {
    /// Whether it is still there.
    fn is_current(&self) -> bool;
    /// Replaces it with these. `None` if somebody has copied since, and it was left alone.
    fn replace(&self, clips: Vec<Clip>) -> Result<Option<Box<dyn Lease>>>;
    /// `None` where the platform does not report who reads the clipboard.
    fn reserve(&self, pid: u32) -> Option<Box<dyn Reservation>>;
}

/// Until it is dropped, one process gets the content of a lease, whatever we put on the clipboard for the others.
pub trait Reservation: Send + Sync {
    /// When the process last finished reading it.
    fn last_read(&self) -> Option<Instant>;
}

impl Clip {
    pub fn of_files(paths: &[String]) -> Self {
        const IN_URI: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');
        let line = |path: &String| {
            let forward = if path.starts_with('/') { path.clone() } else { path.replace('\\', "/") };
            let encoded = utf8_percent_encode(&forward, IN_URI).to_string();
            match path.chars().next() {
                Some('/') => format!("file://{encoded}\r\n"),
                Some('\\') => format!("file:{encoded}\r\n"),
                _ => format!("file:///{}\r\n", encoded.replacen("%3A", ":", 1)),
            }
        };
        Self::new(FILE_LIST, paths.iter().map(line).collect::<String>().into_bytes())
    }

    /// The paths in a list of files.
    pub fn files(&self, platform: crate::Platform) -> Vec<String> {
        let path = |uri: &str| match percent_decode_str(uri).decode_utf8_lossy() {
            path if platform != crate::Platform::Windows => path.into_owned(),
            // It has neither a drive nor a server.
            path if path.starts_with('/') && path.get(2..3) != Some(":") => path.into_owned(),
            path => path.strip_prefix('/').map_or_else(|| format!("//{path}"), String::from).replace('/', "\\"),
        };
        String::from_utf8_lossy(&self.bytes).lines().filter_map(|uri| uri.strip_prefix("file://")).map(path).collect()
    }

    pub fn too_large(max_bytes: usize) -> Error {
        Code::LimitExceeded.error(
            format!("The clipboard holds more than {} MiB.", max_bytes >> 20),
            "Pass --allow-large, which takes up to 512 MiB.",
        )
    }

    pub fn new(format: &str, bytes: impl Into<Arc<[u8]>>) -> Self {
        Self { format: format.into(), bytes: bytes.into(), native: None }
    }
}
