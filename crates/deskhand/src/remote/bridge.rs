//! The far end of `--host`. It is one more client of its machine's daemon, so that machine's policy holds.

use super::wire::{self, Answer, Ask, File, Hello, MOST_FILE_BYTES, Slot, is_plain};
use crate::calling::Calling;
use crate::config::Place;
use crate::desktop;
use base64::prelude::{BASE64_STANDARD, Engine as _};
use deskhand_engine::files::{self, Shelf};
use deskhand_engine::{Entry, Params, Reply, Spec};
use deskhand_model::{Cancelled, Code, Error, Result};
use std::io::{stdin, stdout};
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

pub fn hello() -> Hello {
    let caller = desktop::caller();
    Hello {
        deskhand_bridge: wire::VERSION,
        version: env!("CARGO_PKG_VERSION").into(),
        platform: std::env::consts::OS.into(),
        transfers: format!("{}{MAIN_SEPARATOR}", Shelf::Transfers.within(&Place::own().state).display()),
        display: caller.variable("WAYLAND_DISPLAY").or(caller.variable("DISPLAY")).map(String::from),
    }
}

/// Only for a process that has one thread.
pub fn serve() -> Result<()> {
    if hello().display.is_none() {
        for (name, value) in crate::os::login_environment() {
            // SAFETY: no other thread exists yet to read the environment meanwhile.
            unsafe { std::env::set_var(name, value) };
        }
    }
    wire::write(stdout(), &hello()).map_err(Error::internal)?;
    let (asks, inbox) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        let mut cancel = Arc::<AtomicBool>::default();
        for ask in wire::lines(stdin().lock()).map(|line| serde_json::from_slice(&line)) {
            if matches!(ask, Ok(Ask::Cancel)) {
                cancel.store(true, SeqCst);
            } else {
                cancel = Arc::default();
                let _ = asks.send((ask, cancel.clone()));
            }
        }
        cancel.store(true, SeqCst);
    });
    for (ask, cancel) in inbox {
        let answer = match ask {
            Ok(Ask::Call { calling, op, params, slots }) => {
                call(*calling, &op, params, &slots, Arc::new(move || cancel.load(SeqCst)))
            }
            Ok(Ask::Run(arguments)) => run(&arguments),
            Ok(Ask::Cancel) => continue,
            Err(error) => Err(Code::InvalidArgs
                .error(format!("The request cannot be read: {error}."), "Install the same version on both machines.")),
        };
        let answer = answer.unwrap_or_else(|error| Answer::Reply(Reply::failure("bridge", None, error), Vec::new()));
        wire::write(stdout(), &answer).map_err(Error::internal)?;
    }
    Ok(())
}

fn call(calling: Calling, op: &str, params: Params, slots: &[Slot], cancelled: Cancelled) -> Result<Answer> {
    let (entry, transfers) = (Entry::named(op, Spec::is_command)?, Shelf::Transfers.within(&Place::own().state));
    let prepare = |Slot { parts, content }: &Slot| {
        if !parts.iter().all(|part| is_plain(part)) {
            return Err(Error::internal("The other machine named a file outside its folder."));
        }
        let path = transfers.join(PathBuf::from_iter(parts));
        path.parent().map(files::make_folder).transpose()?;
        content
            .as_ref()
            .map(|content| files::write(&path, &BASE64_STANDARD.decode(content).map_err(Error::internal)?))
            .transpose()?;
        Ok(path)
    };
    let paths = slots.iter().map(prepare).collect::<Result<Vec<_>>>()?;
    let report = Arc::new(|advance| drop(wire::write(stdout(), &Answer::Advance(advance))));
    let mut reply = Calling { report: Some(report), no_remote: false, ..calling }.call(entry, params, Some(cancelled));
    // What was sent stays until `clean`, since a browser reads an upload only when its form is submitted.
    let mut room = MOST_FILE_BYTES;
    let fetch = |(slot, path): (&Slot, &PathBuf)| {
        if slot.content.is_some() { Ok(Vec::new()) } else { collect(path, &mut room) }
    };
    let returned = slots.iter().zip(&paths).map(fetch).collect::<Result<_>>().unwrap_or_else(|error| {
        reply.fail(error);
        Vec::new()
    });
    Ok(Answer::Reply(reply, returned))
}

/// Takes away what the call has written in a slot.
fn collect(slot: &Path, room: &mut usize) -> Result<Vec<File>> {
    let inside = files::entries(slot).into_iter().map(|(name, path)| (Some(name), path));
    let mut found = Vec::new();
    for (name, path) in inside.chain(slot.is_file().then(|| (None, slot.into()))) {
        let bytes = std::fs::read(path).map_err(Error::internal)?;
        *room = room.checked_sub(bytes.len()).ok_or_else(|| {
            Code::LimitExceeded
                .error("The files are larger than 256 MiB.", format!("Fetch {} with scp.", files::shown(slot)))
        })?;
        found.push(File { name, content: BASE64_STANDARD.encode(bytes) });
    }
    if let Some(own) = slot.parent() {
        let _ = (std::fs::remove_dir_all(own), own.parent().map(std::fs::remove_dir));
    }
    Ok(found)
}

fn run(arguments: &[String]) -> Result<Answer> {
    let ran = Command::new(desktop::program()?)
        .args(arguments)
        .env_remove("DESKHAND_HOST")
        .stdin(Stdio::null())
        .output()
        .map_err(Error::internal)?;
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    Ok(Answer::Ran {
        output: text(&ran.stdout),
        errors: text(&ran.stderr),
        status: ran.status.code().map_or(1, |code| code as u8),
    })
}
