//! What the engine needs from outside the desktop. The binary implements these, so the engine knows no protocol and
//! starts no program.

use crate::picture::InlineImage;
use crate::protocol::request::Progress;
use crate::settings::JevSettings;
use deskhand_model::{Caller, Deadline, Error, Picture, Result, TextReader};
use std::path::{Path, PathBuf};
use std::time::Duration;

pub struct Services<'a> {
    pub classifier: &'a dyn Classifier,
    pub analyzer: &'a dyn Analyzer,
    pub video: &'a dyn Video,
    pub password_manager: &'a dyn PasswordManager,
    pub text_reader: &'a dyn TextReader,
    /// Hears how far a long call has come.
    pub progress: &'a dyn Fn(Progress),
}

/// Picks the control that a description means, for `--describe`.
pub trait Classifier: Sync {
    /// The gateway's key, if the person has given one.
    fn key(
        &self,
        settings: &JevSettings,
        caller: &Caller,
        deadline: &Deadline,
    ) -> Result<Option<String>, ClassifierError>;

    fn classify(&self, question: &ControlQuestion, deadline: &Deadline) -> Result<Ranking, ClassifierError>;
}

#[derive(Clone)]
pub struct ControlQuestion<'a> {
    pub settings: &'a JevSettings,
    pub key: Option<&'a str>,
    pub app: &'a str,
    pub window: &'a str,
    pub operation: &'a str,
    pub description: &'a str,
    /// Each control's number, and what is known of it.
    pub controls: Vec<(usize, String)>,
}

#[derive(Default)]
pub struct Ranking {
    pub choice: Option<usize>,
    pub confidence: f64,
    /// The probability of each control.
    pub probabilities: Vec<(f64, usize)>,
}

pub enum ClassifierError {
    /// The service rejects the key, so asking again is pointless.
    Rejected(String),
    Unavailable(String),
    Interrupted(Error),
}

/// Answers a question about a picture, for `see --analyze`.
pub trait Analyzer {
    fn analyze(&self, question: String, image: InlineImage, caller: &Caller, deadline: &Deadline) -> Result<String>;
}

pub trait PasswordManager {
    /// The value of a secret that a command prints. The inner error says what it did instead, and never quotes its output.
    fn value(&self, command: &[String], caller: &Caller, deadline: &Deadline) -> Result<Result<String, String>>;
}

pub trait Video {
    /// Fails if videos can be neither read nor written for this caller.
    fn check(&self, caller: &Caller) -> Result<()>;

    /// How long a video is, if it says.
    fn length(&self, caller: &Caller, video: &Path, deadline: &Deadline) -> Result<Option<Duration>>;

    /// `fps` frames of each second, from `start` on, with no side longer than `max_side`.
    fn decode(
        &self,
        caller: &Caller,
        video: &Path,
        start: Duration,
        fps: u32,
        max_side: u32,
    ) -> Result<Box<dyn Frames>>;

    /// Shows each picture for its time, on a background of this size.
    fn encode(
        &self,
        caller: &Caller,
        pictures: &[(PathBuf, Duration)],
        size: (u32, u32),
        video: &Path,
        deadline: &Deadline,
    ) -> Result<()>;
}

pub trait Frames {
    fn next(&mut self, deadline: &Deadline) -> Result<Option<Picture>>;
}
