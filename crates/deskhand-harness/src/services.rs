//! Stand-ins for the services that the binary gives the engine.

use deskhand_engine::InlineImage;
use deskhand_engine::services::*;
use deskhand_engine::settings::JevSettings;
use deskhand_model::{Caller, Deadline, Picture, Rect, Result};
use std::path::{Path, PathBuf};
use std::time::Duration;

pub struct FakeServices;

/// Picks the first control whose text has the description in it.
impl Classifier for FakeServices {
    fn key(&self, _: &JevSettings, _: &Caller, _: &Deadline) -> Result<Option<String>, ClassifierError> {
        Ok(None)
    }

    fn classify(&self, question: &ControlQuestion, _: &Deadline) -> Result<Ranking, ClassifierError> {
        let choice = question.controls.iter().find(|(_, text)| text.contains(question.description));
        Ok(Ranking { choice: choice.map(|(number, _)| *number), confidence: 0.9, ..Ranking::default() })
    }
}

impl Analyzer for FakeServices {
    fn analyze(&self, question: String, _: InlineImage, _: &Caller, _: &Deadline) -> Result<String> {
        Ok(format!("{} lines\nwere shown", question.lines().count()))
    }
}

/// Only `echo` is a program.
impl PasswordManager for FakeServices {
    fn value(&self, command: &[String], _: &Caller, _: &Deadline) -> Result<Result<String, String>> {
        Ok(if command[0] == "echo" { Ok(command[1..].join(" ")) } else { Err("failed (exit status: 1)".into()) })
    }
}

/// Every video has two frames of one grey each.
impl Video for FakeServices {
    fn check(&self, _: &Caller) -> Result<()> {
        Ok(())
    }

    fn length(&self, _: &Caller, _: &Path, _: &Deadline) -> Result<Option<Duration>> {
        Ok(None)
    }

    fn decode(&self, _: &Caller, _: &Path, _: Duration, _: u32, _: u32) -> Result<Box<dyn Frames>> {
        Ok(Box::new(Greys(vec![122, 97])))
    }

    fn encode(&self, _: &Caller, _: &[(PathBuf, Duration)], _: (u32, u32), _: &Path, _: &Deadline) -> Result<()> {
        Ok(())
    }
}

struct Greys(Vec<u8>);

impl Frames for Greys {
    fn next(&mut self, _: &Deadline) -> Result<Option<Picture>> {
        Ok(self.0.pop().map(|grey| Picture { area: Rect::new(0, 0, 8, 8), width: 8, height: 8, rgba: vec![grey; 256] }))
    }
}
