use super::is::State;
use super::prelude::*;
use crate::picture::{Format, Image};
use crate::tree::locate::{Found, Locator, unproven};
use crate::tree::text_search::{Shown, TextSearch};
use clap::ArgGroup;
use std::path::PathBuf;
use std::time::Instant;

const SAMPLE_EVERY: Duration = Duration::from_millis(100);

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
    #[arg(long, value_name = "VALUE", requires = "on", allow_negative_numbers = true)]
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
    screenshot: Option<PathBuf>,
    #[command(flatten)]
    aim: Aim,
    #[command(flatten)]
    target: Target,
}

fn bounds(text: &str) -> Result<[i32; 5], String> {
    text.parse()
        .map(|Numbers(all)| all)
        .or_else(|_: String| text.parse().map(|Numbers([x, y, width, height])| [x, y, width, height, 1]))
}

#[derive(Clone)]
enum Predicate {
    WindowExists,
    WindowGone,
    WindowBounds([i32; 5]),
    Text,
    Exists,
    Gone,
    Value(String),
    Has(State),
}

/// In the order in which one outweighs another.
#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
enum Status {
    Satisfied,
    Unknown,
    Unsatisfied,
}

/// With what was seen, or why it could not be.
type Finding = (Status, String);

fn judged(holds: bool, seen: impl Into<String>) -> Finding {
    if holds { (Status::Satisfied, String::new()) } else { (Status::Unsatisfied, seen.into()) }
}

fn unknown(why: &Error) -> Finding {
    (Status::Unknown, why.message.lines().next().unwrap_or_default().into())
}

impl Op for Verify {
    const SPEC: Spec = Spec {
        command: "verify",
        touches: Touches::NothingAndJudges,
        offered: Offered::Everywhere,
        timeout: SEARCH_TIME,
        examples: &[
            "verify --text Saved",
            "verify --on textfield:Name --value-equals Ada",
            "verify --app mousepad --window-exists",
        ],
    };

    fn check(&self) -> Result<Duration> {
        if self.aim.describe.is_some() {
            return Err(invalid(
                "A description is a guess, and so proves nothing.",
                "Use --on with a ref or a selector.",
            ));
        }
        self.aim.check().map(|()| Duration::ZERO)
    }

    fn permit(&self, cx: &Cx) -> Result<()> {
        cx.permit_picture_file(self.screenshot.as_deref())
    }

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        let (began, predicates) = (Instant::now(), self.predicates());
        let locator = self.aim.on.as_ref().map(|address| cx.locator(address, &self.aim.within)).transpose()?;
        let (wanted, mut stable, mut samples) = (self.stable_samples.unwrap_or(2), 0, 0);
        let mut search = TextSearch::new(&cx.deadline);
        let (mut findings, mut last_look) = (Vec::new(), Duration::ZERO);
        let overall =
            |findings: &[Finding]| findings.iter().map(|(status, _)| *status).max().unwrap_or(Status::Unknown);
        loop {
            let looked = Instant::now();
            let fresh = self.sample(cx, locator.as_ref(), &predicates, &mut search)?;
            // A look that the deadline cut short says nothing against the whole one before it.
            let cut_short = cx.deadline.passed()
                && samples > 0
                && overall(&fresh) == Status::Unknown
                && looked.elapsed() < 5 * SAMPLE_EVERY + 2 * last_look;
            if !cut_short {
                (findings, last_look) = (fresh, looked.elapsed());
                samples += 1;
                stable = if overall(&findings) == Status::Satisfied { stable + 1 } else { 0 };
            }
            if stable >= wanted || cx.deadline.passed() {
                break;
            }
            cx.deadline.check_cancel()?;
            std::thread::sleep(
                SAMPLE_EVERY.saturating_sub(looked.elapsed()).min(cx.deadline.left() / 2).max(Duration::from_millis(1)),
            );
        }
        let reason = match overall(&findings) {
            Status::Satisfied if stable < wanted => {
                Some(format!("It held for {stable} of {wanted} samples before time ran out."))
            }
            Status::Unknown => {
                findings.iter().find(|(status, _)| *status == Status::Unknown).map(|(_, why)| why.clone())
            }
            _ => None,
        };
        let status = if reason.is_some() { Status::Unknown } else { overall(&findings) };
        let mut text = format!(
            "{}{}",
            status.name(),
            cx.named.as_ref().map(|window| format!(" in {}", target::describe(window))).unwrap_or_default()
        );
        let mut listed = Vec::new();
        for (predicate, (own, detail)) in predicates.iter().zip(&findings) {
            listed.push(json!({"predicate": predicate.name(), "status": own.name()}));
            if *own != Status::Satisfied {
                text.push_str(&format!("\n  {} {}: {detail}", predicate.name(), own.name()));
                listed.last_mut().into_iter().for_each(|json| json["detail"] = detail.as_str().into());
            }
        }
        text.extend(reason.iter().filter(|_| stable > 0).map(|reason| format!("\n  {reason}")));
        let mut data = json!({"status": status.name(), "predicates": listed, "unknown_reason": reason, "samples": samples, "elapsed_ms": began.elapsed().as_millis() as u64});
        self.save_picture(cx, &mut data, &mut text);
        let exit = match status {
            Status::Satisfied => 0,
            Status::Unsatisfied => 1,
            Status::Unknown => 2,
        };
        Ok(Outcome { exit, ..Outcome::new(data, text) })
    }
}

impl Verify {
    fn predicates(&self) -> Vec<Predicate> {
        let states = [
            (self.enabled, State::Enabled),
            (self.selected, State::Selected),
            (self.checked, State::Checked),
            (self.focused, State::Focused),
        ];
        let mut of_element: Vec<_> = self.value_equals.clone().map(Predicate::Value).into_iter().collect();
        of_element.extend(states.into_iter().filter_map(|(wanted, state)| wanted.then_some(Predicate::Has(state))));
        let presence = match (&self.aim.on, self.gone) {
            (None, gone) => gone.then_some(Predicate::WindowGone),
            (Some(_), true) => Some(Predicate::Gone),
            (Some(_), false) => (self.exists || of_element.is_empty()).then_some(Predicate::Exists),
        };
        let of_window = [
            self.window_exists.then_some(Predicate::WindowExists),
            self.window_bounds.map(Predicate::WindowBounds),
            self.text.as_ref().map(|_| Predicate::Text),
            presence,
        ];
        of_window.into_iter().flatten().chain(of_element).collect()
    }

    fn sample(
        &self,
        cx: &mut Cx,
        locator: Option<&Locator>,
        predicates: &[Predicate],
        search: &mut TextSearch,
    ) -> Result<Vec<Finding>> {
        let each = |finding: &dyn Fn(&Predicate) -> Finding| Ok(predicates.iter().map(finding).collect());
        let window = match cx.window(&self.target, locator.and_then(Locator::window), Purpose::Read) {
            Ok(window) => window,
            Err(error)
                if matches!(error.code, Code::AppNotFound | Code::WindowNotFound) && !error.is_kind("no_target") =>
            {
                return each(&|predicate| {
                    judged(matches!(predicate, Predicate::WindowGone | Predicate::Gone), "There is no such window.")
                });
            }
            Err(error) if error.code == Code::AmbiguousTarget => {
                return each(&|predicate| match predicate {
                    Predicate::WindowExists | Predicate::WindowGone => {
                        judged(matches!(predicate, Predicate::WindowExists), "There are several such windows.")
                    }
                    _ => (Status::Unknown, "Several windows match; name one by --window-id.".into()),
                });
            }
            Err(error) => return Err(error),
        };
        let found = locator.map(|locator| locator.search(cx, &window, false));
        let shown = self.text.as_ref().map(|text| search.look(cx, &window, text));
        let finding = |predicate: &Predicate| match (predicate, &found) {
            (Predicate::WindowExists, _) => Ok(judged(true, "")),
            (Predicate::WindowGone, _) => Ok(judged(false, "The window is open.")),
            (Predicate::WindowBounds([x, y, width, height, tolerance]), _) => {
                let own = crate::act::placed(&window)?.bounds;
                let near = [(own.x, x), (own.y, y), (own.width, width), (own.height, height)]
                    .iter()
                    .all(|(own, wanted)| (own - *wanted).abs() <= *tolerance);
                Ok(judged(near, format!("They are {own}.")))
            }
            (Predicate::Text, _) if let Some(shown) = &shown => shown.clone().map(|shown| match shown {
                Shown::Yes => judged(true, ""),
                Shown::No(detail) => judged(false, detail),
                Shown::Unknown(why) => (Status::Unknown, why),
            }),
            (_, Some(Ok(found))) => of_element(cx, predicate, found, locator),
            (_, Some(Err(error))) if error.code == Code::StaleRef => {
                Ok(judged(matches!(predicate, Predicate::Gone), &error.message))
            }
            (_, found) => Err(found
                .as_ref()
                .and_then(|found| found.as_ref().err())
                .cloned()
                .unwrap_or_else(|| Error::internal("No element is named."))),
        };
        each(&|predicate| finding(predicate).unwrap_or_else(|error| unknown(&error)))
    }

    /// A picture that fails does not take the verdict with it.
    fn save_picture(&self, cx: &Cx, data: &mut Value, text: &mut String) {
        let Some(path) = self.screenshot.as_ref().map(|path| cx.request.caller.folder.join(path)) else { return };
        let window = cx.windows().and_then(|all| {
            all.into_iter()
                .find(|window| Some(window.id) == cx.named.as_ref().map(|named| named.id))
                .ok_or_else(Window::closed)
        });
        let picture = window.and_then(|window| {
            cx.backend.capture_window(&window, &deskhand_model::Deadline::after(Duration::from_secs(1)))
        });
        match picture
            .and_then(|picture| Image::encode(&picture, Format::of_path(&path).unwrap_or_default())?.save(&path))
        {
            Ok(saved) => {
                text.push_str(&format!("\nscreenshot {}", quoted(&path.to_string_lossy())));
                data["screenshot"] = saved;
            }
            Err(error) => {
                text.push_str(&format!("\nnote: No screenshot was saved. {}", error.message));
                data["screenshot_error"] = error.message.as_str().into();
            }
        }
    }
}

fn of_element(
    cx: &Cx,
    predicate: &Predicate,
    Found { view, matches }: &Found,
    locator: Option<&Locator>,
) -> Result<Finding> {
    let (by_ref, is_words) = (locator.is_some_and(Locator::is_ref), locator.is_some_and(Locator::is_for_text));
    let index = match (predicate, &matches[..]) {
        (Predicate::Exists | Predicate::Gone, [_, ..]) => {
            return Ok(judged(matches!(predicate, Predicate::Exists), "It is there."));
        }
        (_, []) if !view.is_complete() => return Err(unproven(view)),
        (_, []) if is_words && let Some(gap) = cx.gaps(view, 0)?.notes.pop() => return Ok((Status::Unknown, gap)),
        (_, []) => return Ok(judged(matches!(predicate, Predicate::Gone), "There is no such element.")),
        (_, [only]) => *only,
        _ => return Ok((Status::Unknown, format!("{} elements match; add --near or --nth.", matches.len()))),
    };
    let node = &view[index];
    let finding = match predicate {
        Predicate::Value(_) if node.is(States::SECURE) => (Status::Unknown, "A secure field is never read.".into()),
        Predicate::Value(wanted) => {
            let value = cx.whole_value(view, index)?.unwrap_or_else(|| view.text(index));
            let numeric = matches!(node.role, Role::Slider | Role::SpinButton | Role::Progress)
                && value.parse::<f64>().is_ok_and(|number| wanted.parse() == Ok(number));
            judged(value == *wanted || numeric, format!("It is {}.", brief(&value, 120)))
        }
        Predicate::Has(state) => match state.of(node) {
            Some(holds) => judged(holds, format!("It is not {}.", state.name())),
            None => (Status::Unknown, format!("A {} has no such state.", node.role)),
        },
        _ => return Err(Error::internal("That predicate is not about an element.")),
    };
    // The unread part may hold a twin. Only an identifier, and only with the wanted value, rules that out.
    let identified =
        matches!(predicate, Predicate::Value(_)) && finding.0 == Status::Satisfied && !node.identifier.is_empty();
    if view.is_complete() || by_ref || identified { Ok(finding) } else { Err(unproven(view)) }
}

impl Predicate {
    fn name(&self) -> String {
        match self {
            Self::WindowExists => "window_exists",
            Self::WindowGone | Self::Gone => "gone",
            Self::WindowBounds(_) => "window_bounds",
            Self::Text => "text",
            Self::Exists => "exists",
            Self::Value(_) => "value_equals",
            Self::Has(state) => return state.name(),
        }
        .into()
    }
}

impl Status {
    fn name(self) -> &'static str {
        match self {
            Self::Satisfied => "satisfied",
            Self::Unsatisfied => "unsatisfied",
            Self::Unknown => "unknown",
        }
    }
}
