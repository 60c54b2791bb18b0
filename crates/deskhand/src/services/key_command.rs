//! Gets a key from a program of the person's choice, such as a secrets manager. That may ask them to unlock it, so the
//! key is remembered for as long as this process runs.

use deskhand_engine::Secret;
use deskhand_engine::services::PasswordManager;
use deskhand_model::{CANCEL_POLL, Caller, Deadline, Result};
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};

const MAX_KEY_BYTES: u64 = 1 << 14;

static KEYS: Mutex<BTreeMap<Vec<String>, String>> = Mutex::new(BTreeMap::new());

/// Runs the commands of secrets, whose values it does not remember.
pub struct Commands;

/// The first line that it prints. The inner error says what the program did instead, and never quotes its output.
pub fn run(command: &[String], caller: &Caller, deadline: &Deadline) -> Result<Result<String, String>> {
    if let Some(key) = KEYS.lock().get(command) {
        return Ok(Ok(key.clone()));
    }
    let key = first_line(command, caller, deadline)?.and_then(|line| {
        let key = Some(line.trim()).filter(|key| !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_graphic()));
        key.map(String::from).ok_or_else(|| "printed no key on its first line".into())
    });
    Ok(key.inspect(|key| drop(KEYS.lock().insert(command.into(), key.clone()))))
}

/// Makes the next use run the program again.
pub fn forget(command: &[String]) {
    KEYS.lock().remove(command);
}

impl PasswordManager for Commands {
    fn value(&self, command: &[String], caller: &Caller, deadline: &Deadline) -> Result<Result<String, String>> {
        Ok(first_line(command, caller, deadline)?.and_then(|line| match Secret::fault_of(&line) {
            Some(fault) => Err(format!("printed a first line that {fault}")),
            None => Ok(line),
        }))
    }
}

fn first_line(command: &[String], caller: &Caller, deadline: &Deadline) -> Result<Result<String, String>> {
    let mut program = Command::new(&command[0]);
    crate::os::without_console_window(&mut program);
    program.args(&command[1..]).env_clear().envs(caller.environment.iter().cloned());
    let mut child = match program.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn() {
        Ok(child) => child,
        Err(error) => return Ok(Err(format!("could not be started: {error}"))),
    };
    let line = read_line(&mut child, deadline);
    let _ = (child.kill(), child.wait());
    line
}

fn read_line(child: &mut Child, deadline: &Deadline) -> Result<Result<String, String>> {
    let (mut output, (sender, line)) = (child.stdout.take().map(BufReader::new), std::sync::mpsc::channel());
    // An agent that the program starts may keep the pipe open, so its end is not waited for.
    std::thread::spawn(move || {
        let mut first = String::new();
        let _ = output.as_mut().map(|output| output.take(MAX_KEY_BYTES).read_line(&mut first));
        let _ = sender.send(first);
        output.map(|mut output| std::io::copy(&mut output, &mut std::io::sink()))
    });
    let Some(status) = deadline.poll(CANCEL_POLL, || Ok(child.try_wait().ok().flatten()))? else {
        return Ok(Err("did not end in time; if it asks for a password, unlock it first".into()));
    };
    if !status.success() {
        return Ok(Err(format!("failed ({status})")));
    }
    let line = deadline.poll(CANCEL_POLL, || Ok(line.try_recv().ok()))?.unwrap_or_default();
    Ok(Ok(line.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']).into()))
}
