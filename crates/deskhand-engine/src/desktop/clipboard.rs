//! Reads the clipboard, if the caller may, and lends it to a paste.

use super::clipboard_keeper::{Audience, ClipboardKeeper, QueuedPaste, Restoration};
use super::handle::Desktop;
use crate::policy::denied;
use crate::session::clipboard::{Author, Contents, Origin};
use deskhand_model::{App, Clip, Code, ErrorKind, KeyedGuard, Lending, Offer, Result, Window};
use std::time::Instant;

pub struct Clipboard<'a>(pub(super) &'a Desktop<'a>);

/// Our content on the clipboard, for one paste. However the call ends, the keeper gives the person's back.
pub struct Loan<'a> {
    keeper: &'a ClipboardKeeper,
    paste: Option<QueuedPaste>,
}

impl<'a> Clipboard<'a> {
    /// Keeps other calls from changing the clipboard.
    pub fn lock(&self) -> Result<KeyedGuard> {
        self.0.shared.clipboard_lock.take(0, &self.0.deadline)
    }

    /// Without the daemon, what we put there would be lost when the command ends.
    pub fn require_daemon(&self) -> Result<()> {
        let missing = || Code::NotSupported.error("The clipboard is kept by the daemon.", "Leave out --no-remote.");
        self.0.memory.lock().refs.is_enabled().then_some(()).ok_or_else(missing)
    }

    pub fn formats(&self) -> Result<Vec<String>> {
        Ok(self.0.backend.offer(&self.0.deadline)?.formats)
    }

    /// The formats on the clipboard. Fails if this caller may not read it.
    pub fn readable_formats(&self) -> Result<Vec<String>> {
        let (formats, origin) = self.offer()?;
        self.permit(&formats, &origin, false).map(|()| formats)
    }

    /// Fails if this caller may not have an app paste what is there. A password field does not show a secret.
    pub fn permit_paste(&self, into_password_field: bool) -> Result<()> {
        self.0.access.permit_clipboard()?;
        if let Some(Contents { clips, origin }) = self.keeper().displaced() {
            return self.permit(&clips, &origin, into_password_field);
        }
        match self.offer() {
            Ok((formats, origin)) => self.permit(&formats, &origin, into_password_field),
            // An app can paste on a desktop whose clipboard we cannot see.
            Err(_) if !self.0.access.restricts_apps() => Ok(()),
            Err(error) => Err(error),
        }
    }

    pub fn is_pasting(&self, window: &Window) -> bool {
        self.keeper().is_pasting(window)
    }

    pub fn mark_rested(&self, window: &Window) {
        self.keeper().mark_rested(window);
    }

    /// Lets an app have the person's content again, for a paste that has been permitted.
    pub fn release_to(&self, window: &Window) {
        self.keeper().release(window);
    }

    /// The caller checks the policy before and after, since somebody may copy in between.
    pub fn fetch(&self, format: &str, max_bytes: usize) -> Result<Option<Clip>> {
        Ok(self.0.backend.fetch(format, max_bytes, &self.0.deadline)?.map(|clip| self.0.masking().clip(clip)))
    }

    /// The person's content in every format, to be put back. It is never shown, and keeps its origin.
    pub fn contents(&self, max_bytes: usize) -> Result<Contents> {
        if let Some(displaced) = self.keeper().displaced() {
            return Ok(displaced);
        }
        let (_, before) = self.offer()?;
        let clips = self.0.backend.fetch_all(max_bytes, &self.0.deadline)?;
        let (_, after) = self.offer()?;
        let author = if before.author == after.author { after.author } else { Author::Unknown };
        Ok(Contents { clips, origin: Origin { author, secret_since: before.secret_since.or(after.secret_since) } })
    }

    pub fn lending(&self, window: &Window) -> Result<Lending> {
        self.0.backend.lending(window, &self.0.deadline)
    }

    /// `previous` goes back afterwards, so this does not count as input.
    pub fn lend(&self, clips: Vec<Clip>, previous: Contents, window: &Window, audience: Audience) -> Result<Loan<'a>> {
        let reservation = self.keeper().lend(clips, previous, window.app.pid, audience, &self.0.deadline)?;
        Ok(Loan {
            keeper: self.keeper(),
            paste: Some(QueuedPaste {
                window: window.clone(),
                sent: self.0.deadline.now(),
                reservation,
                has_rested: false.into(),
            }),
        })
    }

    fn keeper(&self) -> &'a ClipboardKeeper {
        &self.0.shared.clipboard_keeper
    }

    fn offer(&self) -> Result<(Vec<String>, Origin)> {
        let ours = self.keeper().origin();
        let Offer { formats, owner, secret } = self.0.backend.offer(&self.0.deadline)?;
        // A process may have ended, or be another user's.
        let is_known = |app: &App| !app.aliases.is_empty();
        let theirs = || Origin {
            author: owner.filter(is_known).map_or(Author::Unknown, Author::App),
            secret_since: secret.then(|| self.0.deadline.now()),
        };
        Ok((formats, ours.unwrap_or_else(theirs)))
    }

    fn permit<T>(&self, formats: &[T], origin: &Origin, permits_secret: bool) -> Result<()> {
        match &origin.author {
            _ if formats.is_empty() => return Ok(()),
            Author::App(app) if self.0.access.restricts_apps() => {
                self.0.access.permit_process(app, &self.0.backend.windows(&self.0.deadline)?)?
            }
            Author::Unknown if self.0.access.restricts_apps() => {
                return Err(denied(
                    ErrorKind::Clipboard,
                    "The policy restricts apps, and it is not known which app the clipboard's content is from.",
                ));
            }
            _ => {}
        }
        if origin.secret_since.is_some() && !permits_secret {
            return Err(Code::PermDenied
                .error("A password manager has marked the clipboard as secret.", "Ask the person to paste it.")
                .kind(ErrorKind::Secret));
        }
        Ok(())
    }
}

impl Loan<'_> {
    /// Call it just before the keys. An app that watches the clipboard has read it already, and that was no paste.
    pub fn mark_sent(&mut self, now: Instant) {
        self.paste.iter_mut().for_each(|paste| paste.sent = now);
    }

    /// Whether the platform reports when the app reads it.
    pub fn is_watched(&self) -> bool {
        self.paste.as_ref().is_some_and(|paste| paste.reservation.is_some())
    }

    pub fn last_read(&self) -> Option<Instant> {
        self.paste.as_ref()?.last_read()
    }

    pub fn end(&mut self, arrived: bool) -> Result<Restoration> {
        self.paste.take().map_or(Ok(Restoration::Done), |paste| self.keeper.take_back(paste, arrived))
    }
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        // After an error, the keeper tries again.
        let _ = self.end(false);
    }
}
