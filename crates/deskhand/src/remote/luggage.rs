//! The caller's files in a call to another machine. Each gets a slot there, and the result speaks of the caller's path.

use super::wire::{File, MOST_FILE_BYTES, Slot, is_plain};
use crate::config::Place;
use base64::prelude::{BASE64_STANDARD, Engine as _};
use deskhand_engine::files::{self, Shelf};
use deskhand_engine::{Entry, Front, Params, Reply, escaped};
use deskhand_model::{Code, Error, Result};
use serde_json::Value;
use std::path::PathBuf;

/// Paths that an app opens, such as `open` and a file dialog's `path`, are that machine's.
const READ: [&str; 2] = ["file", "files"];
const WRITTEN: [&str; 3] = ["screenshot", "out", "video"];

pub struct Luggage {
    transfers: String,
    name: String,
    /// An agent that may not name our files here may not do so by way of another machine.
    barred: bool,
    pub slots: Vec<Slot>,
    /// For each slot, the path here and the path there.
    paths: Vec<(PathBuf, String)>,
}

impl Luggage {
    pub fn pack(entry: &Entry, params: &mut Params, front: Front, transfers: &str) -> Result<Self> {
        let (place, name) = (Place::own(), files::fresh_name());
        let barred = front != Front::CommandLine && !place.read()?.policy.allow_files;
        let mut luggage = Self { transfers: transfers.into(), name, barred, slots: Vec::new(), paths: Vec::new() };
        luggage.search(params)?;
        // That machine would refuse an agent a folder, and sends it the contact sheet anyway.
        if entry.spec.records() && !params.contains_key("out") && front == Front::CommandLine {
            let folder = Shelf::Captures.within(&place.state).join(&luggage.name);
            params.insert("out".into(), luggage.stow("out", &folder.to_string_lossy())?.into());
        }
        Ok(luggage)
    }

    fn search(&mut self, params: &mut Params) -> Result<()> {
        for (name, value) in params {
            self.rewrite(name, value)?;
        }
        Ok(())
    }

    fn rewrite(&mut self, name: &str, value: &mut Value) -> Result<()> {
        match value {
            Value::String(path) if READ.contains(&name) || WRITTEN.contains(&name) => *path = self.stow(name, path)?,
            Value::String(text) if ["steps", "verify"].contains(&name) => {
                *value = serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(Error::internal)?;
                self.rewrite(name, value)?;
            }
            Value::Array(items) => items.iter_mut().try_for_each(|item| self.rewrite(name, item))?,
            Value::Object(fields) => self.search(fields)?,
            _ => {}
        }
        Ok(())
    }

    /// Gives the path on the other machine.
    fn stow(&mut self, param: &str, path: &str) -> Result<String> {
        if self.barred && param != "screenshot" {
            return Err(Code::PolicyDenied
                .error("An agent needs policy.allow_files to name a file here.", "Only the person can change that.")
                .kind("files"));
        }
        let here = std::path::absolute(path)
            .map_err(|_| Code::InvalidArgs.error(format!("The field {param} is no path."), "Name a file."))?;
        // A batch may read what an earlier step of it wrote.
        if let Some((_, there)) = self.paths.iter().find(|(own, _)| *own == here) {
            return Ok(there.clone());
        }
        let content = match READ.contains(&param) {
            true if here.metadata().is_ok_and(|file| file.len() as usize > MOST_FILE_BYTES) => {
                return Err(Code::LimitExceeded.error(
                    format!("{} is larger than 256 MiB.", files::shown(&here)),
                    "Copy it with scp, and run the command there.",
                ));
            }
            true => {
                Some(BASE64_STANDARD.encode(std::fs::read(files::existing(here.clone())?).map_err(Error::internal)?))
            }
            false if !files::entries(&here).is_empty() => {
                return Err(Code::InvalidArgs
                    .error(format!("{} is a folder with files in it.", files::shown(&here)), "Name a new one."));
            }
            false => None,
        };
        let file_name =
            here.file_name().map(|name| name.to_string_lossy().replace([':', '\\'], "_")).filter(|name| is_plain(name));
        let parts = [self.name.clone(), self.slots.len().to_string(), file_name.unwrap_or("file".into())];
        let separator = &self.transfers[self.transfers.floor_char_boundary(self.transfers.len().saturating_sub(1))..];
        let there = format!("{}{}", self.transfers, parts.join(separator));
        self.slots.push(Slot { parts, content });
        self.paths.push((here, there.clone()));
        Ok(there)
    }

    /// Writes only where the caller asked for something to be written.
    pub fn unpack(&self, reply: &mut Reply, returned: Vec<Vec<File>>) {
        for (here, there) in &self.paths {
            let here = here.to_string_lossy();
            rename(&mut reply.envelope, there, &here);
            for text in [&mut reply.text, &mut reply.complaint] {
                *text = text.replace(&escaped(there, true), &escaped(&here, true));
            }
        }
        let wanted = self.paths.iter().zip(&self.slots).zip(returned).filter(|((_, slot), _)| slot.content.is_none());
        let write = |here: &PathBuf, File { name, content }| {
            let path = match name {
                None => here.clone(),
                Some(name) if is_plain(&name) => files::make_folder(here).map(|()| here.join(name))?,
                Some(_) => return Err(Error::internal("The other machine named a file outside its folder.")),
            };
            files::write(&path, &BASE64_STANDARD.decode(content).map_err(Error::internal)?)
        };
        for (((here, _), _), own) in wanted {
            if let Err(error) = own.into_iter().try_for_each(|file| write(here, file)) {
                reply.fail(error);
            }
        }
    }
}

fn rename(value: &mut Value, from: &str, to: &str) {
    match value {
        Value::String(text) if text.contains(from) => *text = text.replace(from, to),
        Value::Array(items) => items.iter_mut().for_each(|item| rename(item, from, to)),
        Value::Object(fields) => fields.values_mut().for_each(|field| rename(field, from, to)),
        _ => {}
    }
}
