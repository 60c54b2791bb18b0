//! Carries the caller's files to and from another machine. Each is staged at a path there, and the result is rewritten
//! to show the caller's path. Paths that an app opens, such as that of a file dialog, are the remote machine's own.

use super::protocol::{MAX_FILE_BYTES, ReturnedFile, StagedFile, is_safe_file_name};
use crate::config::ConfigPaths;
use crate::os::environment;
use base64::prelude::{BASE64_STANDARD, Engine as _};
use deskhand_engine::files::{self, StateDir};
use deskhand_engine::{Access, CallerKind, Entry, ParamRole, Params, Reply, escaped, for_each_file, quoted};
use deskhand_model::{Caller, Code, Error, Result};
use serde_json::Value;
use std::path::PathBuf;

pub struct FileTransfer {
    transfers: String,
    name: String,
    pub staged: Vec<StagedFile>,
    /// The local and remote path of each staged file.
    paths: Vec<(PathBuf, String)>,
    /// How many more bytes may be sent.
    room: usize,
}

impl FileTransfer {
    pub fn stage(entry: &Entry, params: &mut Params, caller_kind: CallerKind, transfers: &str) -> Result<Self> {
        let (paths, name) = (ConfigPaths::current(), files::fresh_name());
        let mut transfer =
            Self { transfers: transfers.into(), name, staged: Vec::new(), paths: Vec::new(), room: MAX_FILE_BYTES };
        // An agent that the policy bars from local files must not reach them through another machine.
        let policy = caller_kind.is_agent().then(|| paths.read()).transpose()?.map(|config| config.policy);
        let access = Access { policies: policy.as_slice(), caller: caller_kind, installed: &[] };
        // The path may stay relative, since this process is the caller.
        let caller = Caller { folder: PathBuf::new(), ..environment::caller() };
        for_each_file(entry, params, &mut |role, path| {
            access.permit_param(role, path, &caller)?;
            transfer.stage_file(role, &caller.resolve(&*path).to_string_lossy()).map(|remote| *path = remote)
        })?;
        // Not for an agent: the remote machine would refuse it a folder, and sends it the contact sheet anyway.
        let folder_param =
            entry.param_with(ParamRole::OutputFile).filter(|_| entry.spec.records && !caller_kind.is_agent());
        if let Some(param) = folder_param.filter(|param| !params.contains_key(param)) {
            let folder = StateDir::Captures.within(&paths.state).join(&transfer.name);
            params.insert(param, transfer.stage_file(ParamRole::OutputFile, &folder.to_string_lossy())?.into());
        }
        Ok(transfer)
    }

    /// Returns the path on the remote machine.
    fn stage_file(&mut self, role: ParamRole, path: &str) -> Result<String> {
        let local = std::path::absolute(path)
            .map_err(|_| Code::InvalidArgs.error(format!("{} is not a valid path.", quoted(path)), "Name a file."))?;
        // A batch may read what an earlier step of it wrote.
        if let Some(index) = self.paths.iter().position(|(staged, _)| *staged == local) {
            // What was sent there never comes back.
            if role != ParamRole::InputFile && self.staged[index].content.is_some() {
                let message = format!("{} is read and then written, which --host cannot do.", files::shown(&local));
                return Err(Code::InvalidArgs.error(message, "Write to another path."));
            }
            return Ok(self.paths[index].1.clone());
        }
        let content = match role == ParamRole::InputFile {
            true => {
                let size = local.metadata().map_or(0, |file| file.len() as usize);
                self.room = self.room.checked_sub(size).ok_or_else(|| {
                    let message = format!("With {}, the files to send are larger than 256 MiB.", files::shown(&local));
                    Code::LimitExceeded.error(message, "Copy it with scp, and run the command there.")
                })?;
                Some(BASE64_STANDARD.encode(std::fs::read(files::existing(local.clone())?).map_err(Error::internal)?))
            }
            false if !files::entries(&local).is_empty() => {
                return Err(Code::InvalidArgs
                    .error(format!("{} is a folder with files in it.", files::shown(&local)), "Name a new one."));
            }
            false => None,
        };
        let file_name = local
            .file_name()
            .map(|name| name.to_string_lossy().replace([':', '\\'], "_"))
            .filter(|name| is_safe_file_name(name));
        let parts = [self.name.clone(), self.staged.len().to_string(), file_name.unwrap_or("file".into())];
        let separator = &self.transfers[self.transfers.floor_char_boundary(self.transfers.len().saturating_sub(1))..];
        let remote = format!("{}{}", self.transfers, parts.join(separator));
        self.staged.push(StagedFile { parts, content });
        self.paths.push((local, remote.clone()));
        Ok(remote)
    }

    /// Restores the local paths in the reply, and writes the returned files, but only to the paths that the caller
    /// named as outputs.
    pub fn finish(&self, reply: &mut Reply, returned: Vec<Vec<ReturnedFile>>) {
        for (local, remote) in &self.paths {
            let local = local.to_string_lossy();
            rename(&mut reply.envelope, remote, &local);
            for text in [&mut reply.text, &mut reply.stderr] {
                *text = text.replace(&escaped(remote, true), &escaped(&local, true));
            }
        }
        let wanted = self
            .paths
            .iter()
            .zip(&self.staged)
            .zip(returned)
            .filter(|((_, staged_file), _)| staged_file.content.is_none());
        let write = |local: &PathBuf, ReturnedFile { name, content }| {
            let path = match name {
                None => local.clone(),
                Some(name) if is_safe_file_name(&name) => files::make_folder(local).map(|()| local.join(name))?,
                Some(_) => return Err(Error::internal("The other machine named a file outside its folder.")),
            };
            files::write(&path, &BASE64_STANDARD.decode(content).map_err(Error::internal)?)
        };
        for (((local, _), _), returned) in wanted {
            if let Err(error) = returned.into_iter().try_for_each(|file| write(local, file)) {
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
