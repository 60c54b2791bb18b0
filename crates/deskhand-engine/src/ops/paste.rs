use super::clipboard::{Content, TURN, readable, require_daemon};
use super::prelude::*;
use crate::arranging::POLL;
use deskhand_model::{Clip, Deadline, Lease, PLAIN_TEXT};

/// How long an app may take to ask for what it is told to paste.
const FETCHING: Duration = Duration::from_millis(2000);
/// An app may come back for a second format.
const RESTORE_DELAY: Duration = Duration::from_millis(150);
/// Where it cannot be told when the app has taken it. Too soon, and the app would paste what the person had copied.
const BLIND_DELAY: Duration = Duration::from_millis(700);

/// Paste text, HTML, an image or files, and put the person's clipboard back; with none of them, paste what is there
#[derive(Args)]
pub struct Paste {
    #[command(flatten)]
    content: Content,
    /// How long after the app has taken it the clipboard is put back [default: 150ms; 700ms off X11]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    restore_delay: Option<Duration>,
    #[command(flatten)]
    aim: Aim,
    #[command(flatten)]
    acting: Acting,
    #[command(flatten)]
    target: Target,
}

/// Puts the person's clipboard back, however the paste ends.
struct Borrowed {
    lease: Box<dyn Lease>,
    theirs: Option<Vec<Clip>>,
}

impl Borrowed {
    /// Waits until the app is done with it. False if it is known never to have asked.
    fn await_fetch(&self, pid: u32, delay: Option<Duration>, deadline: &Deadline) -> Result<bool> {
        if !self.lease.is_watched() {
            return deadline.sleep(delay.unwrap_or(BLIND_DELAY)).map(|()| true);
        }
        let fetched = deadline.at_most(FETCHING).until(POLL, || Ok(self.lease.fetched_by(pid).is_some()))?;
        let delay = delay.unwrap_or(RESTORE_DELAY);
        deadline.until(POLL, || Ok(self.lease.fetched_by(pid).is_none_or(|last| last.elapsed() >= delay)))?;
        Ok(fetched)
    }

    fn give_back(&mut self) -> Result<bool> {
        self.theirs.take().map_or(Ok(false), |theirs| self.lease.replace(theirs))
    }
}

impl Drop for Borrowed {
    fn drop(&mut self) {
        let _ = self.give_back();
    }
}

impl Op for Paste {
    const SPEC: Spec = Spec::action(
        "paste",
        &["paste 'a long text' --on textfield:Notes", "paste '<b>bold</b>' --mime text/html", "paste --file chart.png"],
    );

    fn check(&self) -> Result<Duration> {
        self.aim.check().map(|()| self.acting.time() + self.restore_delay.unwrap_or_default())
    }

    fn permit(&self, cx: &Cx) -> Result<()> {
        require_daemon(cx).and(self.content.permit(cx))
    }

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        let clips = self.content.clips(&cx.request.caller.folder)?;
        let mut act = Act::begin(cx, &self.target, &self.acting, &self.aim, Need::Enabled)?;
        let verb = if self.aim.is_given() { "paste into" } else { "paste" };
        if clips.is_empty() {
            readable(act.cx)?;
            let (keys, _) = act.ready_to_paste(None)?;
            act.keys(&keys)?;
            return act.conclude(verb, None);
        }
        let (backend, deadline, pid) = (act.cx.backend, act.cx.deadline.clone(), act.window().app.pid);
        let turn = act.cx.engine.turns.take(TURN, &deadline)?;
        // Nothing is sent unless what the person has copied can be put back.
        let mut theirs = backend.fetch_all(self.content.size.most(), &deadline)?;
        let plain = Some(&clips[0])
            .filter(|clip| clip.format == PLAIN_TEXT)
            .map(|clip| String::from_utf8_lossy(&clip.bytes).replace("\r\n", "\n"));
        let (keys, check) = act.ready_to_paste(plain.as_deref())?;
        // Giving the field the focus takes a moment, in which the person may have copied.
        if act.cx.sent {
            theirs = backend.fetch_all(self.content.size.most(), &deadline)?;
        }
        let mut borrowed = Borrowed { lease: backend.put(clips, &deadline)?, theirs: Some(theirs) };
        act.flush()?;
        act.keys(&keys)?;
        act.flush()?;
        let fetched = borrowed.await_fetch(pid, self.restore_delay, &deadline)?;
        let restored = borrowed.give_back()?;
        drop(turn);

        let ignored: Check = Box::new(|_, _| {
            Ok(Verdict::Unmet(Effect::SuspectedNoop, "The app did not ask for what was to be pasted.".into()))
        });
        let mut outcome = act.conclude(verb, check.or((!fetched).then_some(ignored)))?;
        outcome.data["restored"] = restored.into();
        outcome.text.push_str(if restored {
            ""
        } else {
            "\nnote: Something else was copied meanwhile, and is left on the clipboard."
        });
        Ok(outcome)
    }
}
