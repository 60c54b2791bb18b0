//! The remote end of `--host`. It is an ordinary client of its machine's daemon, so that machine's policy applies.

use super::client::Client;
use super::json_lines;
use super::options::CallOptions;
use super::ssh::protocol::{
    self, BridgeRequest, BridgeResponse, Hello, MAX_FILE_BYTES, ProcessOutput, ReturnedFile, StagedFile,
    is_safe_file_name,
};
use crate::config::ConfigPaths;
use crate::os::{self, environment};
use base64::prelude::{BASE64_STANDARD, Engine as _};
use deskhand_engine::files::{self, StateDir};
use deskhand_engine::{Params, Reply};
use deskhand_model::{Cancelled, Code, Error, Result};
use std::io::{Write, stdin, stdout};
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

fn hello() -> Hello {
    let caller = environment::caller();
    Hello {
        deskhand_bridge: protocol::VERSION,
        version: env!("CARGO_PKG_VERSION").into(),
        platform: std::env::consts::OS.into(),
        transfers: format!("{}{MAIN_SEPARATOR}", StateDir::Transfers.within(&ConfigPaths::current().state).display()),
        display: caller.variable("WAYLAND_DISPLAY").or(caller.variable("DISPLAY")).map(String::from),
    }
}

/// Changes the environment, so it must be called before any thread starts.
pub fn serve() -> Result<()> {
    if hello().display.is_none() {
        for (name, value) in os::login_environment() {
            environment::set(&name, Some(&value))?;
        }
    }
    json_lines::write(stdout(), &hello()).map_err(Error::internal)?;
    let (requests, receiver) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        let mut cancel = Arc::<AtomicBool>::default();
        for request in json_lines::read(stdin().lock()).map(|line| serde_json::from_slice(&line)) {
            if matches!(request, Ok(BridgeRequest::Cancel)) {
                cancel.store(true, SeqCst);
            } else {
                cancel = Arc::default();
                let _ = requests.send((request, cancel.clone()));
            }
        }
        cancel.store(true, SeqCst);
    });
    for (request, cancel) in receiver {
        let response = match request {
            Ok(BridgeRequest::Call { options, op, params, staged }) => {
                call(*options, &op, params, &staged, Arc::new(move || cancel.load(SeqCst)))
            }
            Ok(BridgeRequest::Run(arguments)) => run(&arguments, ""),
            Ok(BridgeRequest::RunWithInput(arguments, input)) => run(&arguments, &input),
            Ok(BridgeRequest::Cancel) => continue,
            Err(error) => Err(Code::InvalidArgs
                .error(format!("The request cannot be read: {error}."), "Install the same version on both machines.")),
        };
        let response =
            response.unwrap_or_else(|error| BridgeResponse::Reply(Reply::of("bridge", Err(error)), Vec::new()));
        json_lines::write(stdout(), &response).map_err(Error::internal)?;
    }
    Ok(())
}

fn call(
    options: CallOptions,
    op: &str,
    params: Params,
    staged: &[StagedFile],
    cancelled: Cancelled,
) -> Result<BridgeResponse> {
    let (entry, transfers) =
        (deskhand_engine::find(op, |_| true)?, StateDir::Transfers.within(&ConfigPaths::current().state));
    let prepare = |StagedFile { parts, content }: &StagedFile| {
        if !parts.iter().all(|part| is_safe_file_name(part)) {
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
    let paths = staged.iter().map(prepare).collect::<Result<Vec<_>>>()?;
    let report = Arc::new(|advance| drop(json_lines::write(stdout(), &BridgeResponse::Progress(advance))));
    let client = Client {
        options: CallOptions { no_remote: false, ..options },
        host: None,
        on_progress: Some(report),
        starts_daemon: true,
    };
    let mut reply = client.call(entry, params, Some(cancelled));
    // Uploaded files stay until `clean`, because a browser reads an upload only when its form is submitted.
    let mut bytes_left = MAX_FILE_BYTES;
    let fetch = |(staged_file, path): (&StagedFile, &PathBuf)| {
        if staged_file.content.is_some() { Ok(Vec::new()) } else { collect(path, &mut bytes_left) }
    };
    let returned = staged.iter().zip(&paths).map(fetch).collect::<Result<_>>().unwrap_or_else(|error| {
        reply.fail(error);
        Vec::new()
    });
    Ok(BridgeResponse::Reply(reply, returned))
}

/// Reads and deletes what the call wrote at a staged path.
fn collect(staged_file: &Path, bytes_left: &mut usize) -> Result<Vec<ReturnedFile>> {
    let inside = files::entries(staged_file).into_iter().map(|(name, path)| (Some(name), path));
    let mut found = Vec::new();
    for (name, path) in inside.chain(staged_file.is_file().then(|| (None, staged_file.into()))) {
        let bytes = std::fs::read(path).map_err(Error::internal)?;
        *bytes_left = bytes_left.checked_sub(bytes.len()).ok_or_else(|| {
            Code::LimitExceeded
                .error("The files are larger than 256 MiB.", format!("Fetch {} with scp.", files::shown(staged_file)))
        })?;
        found.push(ReturnedFile { name, content: BASE64_STANDARD.encode(bytes) });
    }
    if let Some(folder) = staged_file.parent() {
        let _ = (std::fs::remove_dir_all(folder), folder.parent().map(std::fs::remove_dir));
    }
    Ok(found)
}

fn run(arguments: &[String], input: &str) -> Result<BridgeResponse> {
    let mut child = Command::new(os::executable()?)
        .args(arguments)
        .env_remove("DESKHAND_HOST")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .map_err(Error::internal)?;
    // A command that fails before it reads has its own error.
    let _ = child.stdin.take().map(|mut pipe| pipe.write_all(input.as_bytes()));
    let output = child.wait_with_output().map_err(Error::internal)?;
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    Ok(BridgeResponse::Exited(ProcessOutput {
        stdout: text(&output.stdout),
        stderr: text(&output.stderr),
        status: output.status.code().map_or(1, |code| code as u8),
    }))
}
