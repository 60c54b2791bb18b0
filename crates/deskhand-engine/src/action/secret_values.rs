//! Gets the values of secrets, and has them masked from then on.

use crate::context::CallContext;
use crate::files;
use crate::protocol::spec::PauseRule;
use crate::secrets::Secret;
use crate::text::word;
use deskhand_model::{Code, ErrorKind, Result};

/// For typing. A command is run each time, since it may print a one-time code.
pub fn fetch(cx: &CallContext, secret: &Secret) -> Result<String> {
    let value = secret.value.clone().map_or_else(|| run_command(cx, secret), Ok)?;
    if let Some(folder) = cx.settings.secrets.typed.as_ref().filter(|_| secret.value.is_none()) {
        files::make_folder(folder)?;
        files::write(&folder.join(&secret.name), &[])?;
    }
    cx.desktop.masking().add_value(&secret.name, &value);
    Ok(value)
}

/// Fetches the values that an earlier process has typed from a command. Nothing may be read until they can be masked.
pub fn recall(cx: &CallContext) -> Result<()> {
    let secrets = &cx.settings.secrets;
    // What runs on a paused desktop shows nothing of an app.
    for secret in secrets.all().filter(|secret| secret.value.is_none() && cx.spec.pause == PauseRule::Obeys) {
        let was_typed = || secrets.typed.as_ref().is_some_and(|folder| folder.join(&secret.name).exists());
        if !cx.desktop.masking().knows(&secret.name) && was_typed() {
            let unmasked = "A secret that was typed earlier may still show, and cannot be masked. ";
            let value = run_command(cx, secret).map_err(|error| error.prefixed(unmasked))?;
            cx.desktop.masking().add_value(&secret.name, &value);
        }
    }
    Ok(())
}

fn run_command(cx: &CallContext, secret: &Secret) -> Result<String> {
    let value = cx.services.password_manager.value(&secret.command, cx.request.outside_sandbox(), cx.deadline())?;
    value.map_err(|what| {
        let message = format!("{}, the command of the secret {}, {what}.", word(&secret.command[0]), secret.name);
        let hint = "The person can unlock their password manager, or run `deskhand config secret remove`.";
        Code::PermDenied.error(message, hint).kind(ErrorKind::Secret)
    })
}
