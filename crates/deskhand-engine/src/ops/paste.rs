use super::prelude::*;
use crate::action::arrival::await_text;
use crate::action::earlier_input::lock_clipboard;
use crate::action::pasting;
use crate::action::typing::prepare_paste;
use crate::desktop::{Audience, Restoration};
use crate::protocol::content::ContentArgs;
use crate::protocol::effect::Delivered;
use deskhand_model::{Chord, Clip, PLAIN_TEXT, Role, States};

/// Paste text, HTML, an image or files, and put the person's clipboard back; with none of them, paste what is there
#[derive(Args)]
pub struct Paste {
    #[command(flatten)]
    content: ContentArgs,
    /// How long after the app has taken it the clipboard is put back [default: 150ms; 700ms off X11]
    #[arg(long, value_name = "TIME", value_parser = duration, add = NotInSteps)]
    restore_delay: Option<Duration>,
    #[command(flatten)]
    element: ElementArgs,
    #[command(flatten)]
    action_args: ActionArgs,
    #[command(flatten)]
    target: Target,
}

#[derive(Serialize, JsonSchema)]
pub struct PasteDetails {
    #[serde(flatten)]
    input: InputDetails,
    /// Whether the person's clipboard was put back; absent if it was not replaced
    #[serde(skip_serializing_if = "Option::is_none")]
    restored: Option<bool>,
    #[serde(skip)]
    restoration: Option<Restoration>,
}

impl Op for Paste {
    const SPEC: Spec = Spec::action(
        "paste",
        &["paste 'a long text' --on textfield:Notes", "paste '<b>bold</b>' --mime text/html", "paste --file chart.png"],
    )
    .on(SubjectKind::HoldsText);

    type Output = ActionReport<PasteDetails>;

    fn check(&self) -> Result<Duration> {
        self.element.check().map(|()| self.action_args.time() + self.restore_delay.unwrap_or_default())
    }

    fn permit(&self, cx: &CallContext) -> Result<()> {
        if !self.content.is_given() {
            cx.access.permit_clipboard()?;
        }
        cx.desktop.clipboard().require_daemon()
    }

    fn run(self, cx: &CallContext) -> Result<Self::Output> {
        let clips = self.content.clips(&cx.request.caller)?;
        let mut action =
            PendingAction::begin(cx, &self.target, &self.action_args, &self.element, Requirement::Enabled)?;
        let (report, restoration) = if clips.is_empty() {
            action.driver.permit_paste()?;
            let (keys, _) = prepare_paste(&mut action.driver, None)?;
            let readback = unchanged_text_readback(&action.driver)?;
            action.driver.after_focusing(|driver| gestures::press_chord(driver, &Chord(keys), Duration::ZERO))?;
            (action.conclude(self.verb(), readback)?, None)
        } else {
            self.paste_clips(action, clips).map(|(report, restoration)| (report, Some(restoration)))?
        };
        let restored = restoration.map(|restoration| restoration == Restoration::Done);
        Ok(report.map_details(|input| PasteDetails { input, restored, restoration }))
    }
}

impl Paste {
    fn verb(&self) -> &'static str {
        if self.element.is_given() { "paste into" } else { "paste" }
    }

    fn paste_clips(&self, mut action: PendingAction, clips: Vec<Clip>) -> Result<(InputReport, Restoration)> {
        let (driver, max_bytes) = (&mut action.driver, self.content.size.max_bytes());
        let desktop = &driver.cx.desktop;
        let _lock = lock_clipboard(driver.cx, driver.window())?;
        // Nothing is sent unless what the person has copied can be put back.
        let mut previous = desktop.clipboard().contents(max_bytes)?;
        let text = clips
            .first()
            .filter(|clip| clip.format == PLAIN_TEXT)
            .map(|clip| String::from_utf8_lossy(&clip.bytes).replace("\r\n", "\n"));
        let (keys, expectation) = prepare_paste(driver, text.as_deref())?;
        // Giving the field the focus takes a moment, in which the person may have copied something.
        if desktop.has_sent() {
            previous = desktop.clipboard().contents(max_bytes)?;
        }
        let loan = desktop.clipboard().lend(clips, previous, driver.window(), Audience::All)?;
        let mut loan = driver.after_focusing(|driver| pasting::send(driver, loan, &keys))?;
        let may_have_read = pasting::await_read(driver, &loan, self.restore_delay)?;
        if let Some(expectation) = &expectation {
            await_text(driver, expectation, pasting::ARRIVAL_TIMEOUT)?;
        }
        let readback = expectation.map(|expectation| expectation.into_readback());
        let ignored: Readback = Box::new(|_, _| {
            Ok(Verdict::Unmet(Effect::SuspectedNoop, "The app has not asked for what was to be pasted.".into()))
        });
        let report = action.conclude(self.verb(), readback.or((!may_have_read).then_some(ignored)))?;
        // Where the person has to do without their clipboard meanwhile, any response counts.
        let arrived =
            report.evidence.contains(&Evidence::Readback) || (!loan.is_watched() && report.effect == Effect::Confirmed);
        Ok((report, loan.end(arrived)?))
    }
}

/// What is pasted is not known, but while the focused field is as it was, no other change shows that anything was. An
/// app may enable its Paste button, for one, only when it gets the keyboard.
fn unchanged_text_readback(driver: &Driver) -> Result<Option<Readback>> {
    let focused = driver.view().focused().map(|index| &driver.view()[index]);
    let Some(field) = focused.filter(|node| node.role == Role::TextField && !node.is(States::SECURE)) else {
        return Ok(None);
    };
    let element = field.element.clone();
    let Some(before) = driver.cx.desktop.elements().text(driver.window(), &element)? else { return Ok(None) };
    Ok(Some(Box::new(move |desktop, view| {
        let now = view.node(&element).map(|_| desktop.elements().text(&view.window, &element)).transpose()?.flatten();
        let unchanged = Verdict::Unmet(Effect::Unverifiable, "The field is as it was.".into());
        Ok(if now.as_ref() == Some(&before) { unchanged } else { Verdict::Unknown })
    })))
}

impl Details for PasteDetails {
    fn print_suffix(&self, out: &mut Printer) {
        self.input.print_suffix(out);
    }

    fn print_lines(&self, out: &mut Printer) {
        self.input.print_lines(out);
        out.notes(match self.restoration {
            Some(Restoration::Superseded) => Some("Something else was copied meanwhile, and is left on the clipboard."),
            Some(Restoration::Deferred) => {
                Some("The app may still ask for the content, so the clipboard is put back later.")
            }
            Some(Restoration::Done) | None => None,
        });
    }

    fn delivered(&self) -> Option<Delivered> {
        self.input.delivered()
    }
}
