mod output;
mod predicate;

pub use output::VerifyOutput;

use super::prelude::*;
use crate::locate::Locator;
use crate::picture::{Format, Image, SavedImage};
use crate::protocol::effect::Status;
use crate::protocol::request::Params;
use crate::tree::state::ElementState;
use clap::ArgGroup;
use output::PredicateResult;
use predicate::{Checker, Finding, Predicate, Sample};

const SAMPLE_INTERVAL: Duration = Duration::from_millis(100);

/// Wait until the window is in a state, and say satisfied (exit 0), unsatisfied (1) or unknown (2). Sends no input
#[derive(Args)]
#[command(mut_arg("describe", |describe| describe.hide(true)))]
#[command(group = ArgGroup::new("predicate").args(["window_exists", "window_bounds", "on", "gone", "text"]).required(true).multiple(true))]
pub struct Verify {
    /// The window exists
    #[arg(long)]
    window_exists: bool,
    /// The window has these bounds on the screen, within the tolerance (default 1)
    #[arg(long, value_name = "X,Y,W,H[,TOLERANCE]", allow_hyphen_values = true, value_parser = bounds)]
    window_bounds: Option<[i32; 5]>,
    /// The window shows this text, or a document or terminal in it has it
    #[arg(long, allow_negative_numbers = true)]
    text: Option<String>,
    /// The element exists (the default with --on)
    #[arg(long, requires = "on")]
    exists: bool,
    /// The element, or without --on the window, does not exist
    #[arg(long, conflicts_with_all = ["exists", "value_equals", "enabled", "selected", "checked", "focused"])]
    gone: bool,
    /// The element's value is exactly this
    #[arg(long, value_name = "VALUE", requires = "on", allow_negative_numbers = true, add = EmptyIsAValue)]
    value_equals: Option<String>,
    /// The element is enabled
    #[arg(long, requires = "on")]
    enabled: bool,
    /// The element is selected
    #[arg(long, requires = "on")]
    selected: bool,
    /// The element is checked
    #[arg(long, requires = "on")]
    checked: bool,
    /// The element has the focus
    #[arg(long, requires = "on")]
    focused: bool,
    /// Satisfied samples in a row that it takes [default: 2]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=100))]
    stable_samples: Option<u32>,
    /// Save a last picture of the window
    #[arg(long, value_name = "PATH")]
    screenshot: Option<PictureFile>,
    #[command(flatten)]
    element: ElementArgs,
    #[command(flatten)]
    target: Target,
}

fn bounds(text: &str) -> Result<[i32; 5], String> {
    text.parse()
        .map(|NumberList(all)| all)
        .or_else(|_: String| text.parse().map(|NumberList([x, y, width, height])| [x, y, width, height, 1]))
}

/// The outcome of sampling.
#[derive(Default)]
struct Samples {
    last: Sample,
    count: u32,
    /// How many of the last ones were satisfied, and of the same window.
    stable: u32,
}

impl Op for Verify {
    const SPEC: Spec = Spec {
        kind: OpKind::Assertion,
        ..Spec::read(
            "verify",
            &[
                "verify --text Saved",
                "verify --on textfield:Name --value-equals Ada",
                "verify --app mousepad --window-exists",
            ],
        )
    };
    type Output = VerifyOutput;

    /// A switch that is off asks for nothing, but one who writes `"checked": false` may expect the opposite to be checked.
    fn expand(params: Params) -> Result<Params> {
        let is = |field: &str, on: bool| params.get(field).is_some_and(|value| *value == on);
        let of_element = ["exists", "enabled", "selected", "checked", "focused"];
        let mut switches = of_element.into_iter().filter(|_| params.contains_key("on")).chain(["window_exists"]);
        let Some(field) = switches.find(|field| is(field, false) && !is("gone", true)) else { return Ok(params) };
        let message = format!("{field}: false may mean that it must not be so, or that it does not matter.");
        let hint = "If it does not matter, leave it out. Check absence with --gone, and a state with `deskhand is`.";
        Err(Code::InvalidArgs.error(message, hint).detail("field", field))
    }

    fn check(&self) -> Result<Duration> {
        if self.element.describe.is_some() {
            return Err(Code::InvalidArgs
                .error("A description is a guess, and so proves nothing.", "Use --on with a ref or a selector."));
        }
        if self.gone && self.text.is_some() && self.element.on.is_none() {
            let hint = "For a text that must be gone, give --on text:TEXT. For the window, leave out --text.";
            return Err(Code::InvalidArgs.error("A window that is gone shows no text, so this can never hold.", hint));
        }
        self.element.check().map(|()| Duration::ZERO)
    }

    fn run(self, cx: &CallContext) -> Result<VerifyOutput> {
        let (began, predicates, wanted) = (cx.deadline().now(), self.predicates(), self.stable_samples.unwrap_or(2));
        let locator =
            self.element.on.as_ref().map(|address| Locator::new(cx, address, &self.element.scope)).transpose()?;
        let mut checker = Checker::new(cx, &self.target, locator.clone(), &predicates);
        let Samples { last: Sample { findings, .. }, count, stable } = sample_until_stable(cx, &mut checker, wanted)?;
        let elapsed_ms = cx.deadline().since(began).as_millis() as u64;

        locator.iter().for_each(|locator| locate::sighting::note_again(cx, locator));

        let is_unstable = overall(&findings) == Status::Satisfied && stable < wanted;
        let status = if is_unstable { Status::Unknown } else { overall(&findings) };
        let unknown_reason = match status {
            _ if is_unstable => Some(format!("It held for {stable} of {wanted} samples before time ran out.")),
            Status::Unknown => findings.iter().find(|own| own.status == status).and_then(|own| own.detail.clone()),
            _ => None,
        };
        let result = |(predicate, Finding { status, detail }): (&Predicate, _)| PredicateResult {
            predicate: predicate.name(),
            status,
            detail,
        };
        // A failed screenshot does not fail the assertion.
        let screenshot = self.screenshot.as_ref().map(|file| save_screenshot(cx, file));
        Ok(VerifyOutput {
            status,
            predicates: predicates.iter().zip(findings).map(result).collect(),
            unknown_reason,
            samples: count,
            elapsed_ms,
            screenshot_error: screenshot.as_ref().and_then(|saved| Some(saved.as_ref().err()?.message.clone())),
            screenshot: screenshot.and_then(Result::ok),
            window: cx.window().as_ref().map(WindowRef::of),
            is_unstable,
        })
    }
}

impl Verify {
    fn predicates(&self) -> Vec<Predicate> {
        let states = [
            (self.enabled, ElementState::Enabled),
            (self.selected, ElementState::Selected),
            (self.checked, ElementState::Checked),
            (self.focused, ElementState::Focused),
        ];
        let mut of_element: Vec<_> = self.value_equals.clone().map(Predicate::Value).into_iter().collect();
        of_element.extend(states.into_iter().filter_map(|(wanted, state)| wanted.then_some(Predicate::State(state))));
        let presence = match (&self.element.on, self.gone) {
            (None, gone) => gone.then_some(Predicate::WindowGone),
            (Some(_), true) => Some(Predicate::Gone),
            (Some(_), false) => (self.exists || of_element.is_empty()).then_some(Predicate::Exists),
        };
        let of_window = [
            self.window_exists.then_some(Predicate::WindowExists),
            self.window_bounds.map(Predicate::WindowBounds),
            self.text.clone().map(Predicate::Text),
            presence,
        ];
        of_window.into_iter().flatten().chain(of_element).collect()
    }
}

fn overall(findings: &[Finding]) -> Status {
    findings.iter().map(|finding| finding.status).max().unwrap_or(Status::Unknown)
}

/// Samples until `wanted` samples in a row are satisfied, or time is out.
fn sample_until_stable(cx: &CallContext, checker: &mut Checker, wanted: u32) -> Result<Samples> {
    let (deadline, mut samples, mut last_duration) = (cx.deadline(), Samples::default(), Duration::ZERO);
    loop {
        let began = deadline.now();
        let last = checker.sample()?;
        let (status, duration) = (overall(&last.findings), deadline.since(began));
        // A sample that the deadline cut short does not replace the complete one before it.
        let is_cut_short = deadline.passed()
            && samples.count > 0
            && status == Status::Unknown
            && duration < 5 * SAMPLE_INTERVAL + 2 * last_duration;
        if !is_cut_short {
            let before = if last.subject == samples.last.subject { samples.stable } else { 0 };
            let stable = if status == Status::Satisfied { before + 1 } else { 0 };
            (samples, last_duration) = (Samples { last, count: samples.count + 1, stable }, duration);
        }
        if samples.stable >= wanted || deadline.passed() {
            return Ok(samples);
        }
        deadline.check_cancel()?;
        let pause = SAMPLE_INTERVAL.saturating_sub(duration).min(deadline.left() / 2).max(Duration::from_millis(1));
        let _ = deadline.detached(2 * SAMPLE_INTERVAL).sleep(pause);
    }
}

fn save_screenshot(cx: &CallContext, file: &PictureFile) -> Result<SavedImage> {
    /// The call's own time may be used up by now.
    const CAPTURE_TIMEOUT: Duration = Duration::from_secs(1);
    let (path, id) = (file.resolve(&cx.request.caller), cx.window().map(|window| window.id));
    let window = cx.desktop.windows()?.into_iter().find(|window| Some(window.id) == id).ok_or_else(Window::closed)?;
    let picture = cx.desktop.with_deadline(cx.deadline().detached(CAPTURE_TIMEOUT)).capture().window(&window)?;
    Image::encode(&picture, Format::of_path(&path).unwrap_or_default())?.save(&path)
}
