//! The command line's part in `capture`: the progress bar and Ctrl-C.

use crate::frontends::{recorded_command, terminal};
use crate::os::signals::Interrupt;
use crate::transport::client::Client;
use deskhand_engine::{Entry, Params, Reply};
use deskhand_model::{Code, Result};
use std::process::Stdio;
use std::sync::Arc;

pub fn call(client: Client, entry: &'static Entry, params: Params) -> Result<Reply> {
    let cancelled = Interrupt::on_ctrl_c().cancelled();
    // With --no-remote the environment must be changed, so no thread may start first.
    match (client.options.no_remote, recorded_command::words(entry, &params)) {
        (true, Some(_)) => {
            Err(Code::InvalidArgs.error("Recording while a command runs needs the daemon.", "Leave out --no-remote."))
        }
        (true, None) => Ok(client.call(entry, params, Some(cancelled))),
        (false, Some(words)) => recorded_command::call(client, entry, params, words, Stdio::inherit(), cancelled),
        (false, None) => {
            let client = Client { on_progress: Some(Arc::new(terminal::progress_bar())), ..client };
            Ok(client.call(entry, params, Some(cancelled)))
        }
    }
}
