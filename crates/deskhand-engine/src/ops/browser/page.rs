//! The tab that a `browser` operation is about.

use super::print::{SHORT_ID, tab_line};
use crate::desktop::{BrowserLink, HeldInput};
use crate::ops::prelude::*;
use deskhand_model::{Evaluated, Guard, InputMode, KeyedGuard, Route, Tab};
use serde::de::DeserializeOwned;
use serde_json::Value;

#[derive(Args)]
pub struct TabArgs {
    /// The tab: its id from `browser list`, or a part of its title or address [default: the one that the window shows]
    #[arg(long)]
    tab: Option<Name>,
    #[command(flatten)]
    target: Target,
}

pub struct Page {
    pub browser: BrowserLink,
    pub tab: Tab,
    guards: Option<ActionGuards>,
}

/// Held during an action. They keep the browser from disturbing the person, and other actions out of it.
struct ActionGuards {
    /// It sends no events, but makes the browser believe that it has the focus. It would otherwise ask for the focus
    /// when a page opens a dialog.
    _input: Option<HeldInput>,
    focus: Box<dyn Guard>,
    _lock: KeyedGuard,
}

impl ActionGuards {
    fn take(cx: &CallContext, window: &Window) -> Result<Self> {
        let _lock = cx.desktop.lock_app(window)?;
        // Ends input that an earlier action left open in this window, such as a hover.
        cx.desktop.held_inputs().resume(window, cx.session.name)?;
        let focus = cx.desktop.system().guard(window)?;
        let routes = cx.desktop.system().routes(window, Gesture::Keys).unwrap_or_default();
        let mode = routes.contains(&Route::Events).then_some(InputMode::Background(Route::Events));
        let _input = mode.and_then(|mode| cx.desktop.send().open_input(window, mode, false).ok());
        Ok(Self { _input, focus, _lock })
    }
}

impl TabArgs {
    pub fn open(&self, cx: &CallContext, purpose: Purpose) -> Result<Page> {
        let window = locate::window(cx, &self.target, None, purpose)?;
        let browser = cx.desktop.system().browser(&window)?;
        let guards = match purpose {
            Purpose::Read => None,
            Purpose::Act => Some(ActionGuards::take(cx, &window)?),
        };
        let tab = choose_tab(&browser.tabs()?, self.tab.as_deref(), &window.title)?.clone();
        Ok(Page { browser, tab, guards })
    }
}

/// The tab that `wanted` names, or else the one that the window shows.
fn choose_tab<'a>(tabs: &'a [Tab], wanted: Option<&str>, window_title: &str) -> Result<&'a Tab> {
    let matching = |fits: &dyn Fn(&Tab) -> bool| {
        Some(tabs.iter().filter(|tab| fits(tab)).collect::<Vec<_>>()).filter(|found| !found.is_empty())
    };
    let found = match wanted.map(str::to_lowercase) {
        Some(wanted) => matching(&|tab| wanted.len() >= SHORT_ID && tab.id.to_lowercase().starts_with(&wanted))
            .or_else(|| matching(&|tab| tab.title.to_lowercase() == wanted))
            .or_else(|| {
                matching(&|tab| [&tab.title, &tab.url].iter().any(|text| text.to_lowercase().contains(&wanted)))
            }),
        // A window's title is that of its tab, followed by the browser's name.
        None => matching(&|tab| {
            window_title == tab.title || window_title.rsplit_once(" - ").is_some_and(|(own, _)| own == tab.title)
        })
        .or_else(|| matching(&|_| true)),
    };
    let listing = |code: Code, message: &str| {
        let lines: String = tabs.iter().map(|tab| format!("\n  {}", tab_line(tab))).collect();
        code.error(format!("{message}{lines}"), "Name one with --tab ID.").kind(ErrorKind::Tab)
    };
    match found.as_deref() {
        Some([tab]) => Ok(tab),
        Some(_) => Err(listing(Code::AmbiguousTarget, "More than one tab fits. There are:")),
        None => Err(listing(Code::WindowNotFound, "No tab fits. There are:")),
    }
}

impl Page {
    /// Fails while a dialog blocks the page. A request would otherwise be queued, and run when the dialog is answered.
    pub fn require_no_dialog(self) -> Result<Self> {
        match self.tab.dialog {
            None => Ok(self),
            Some(_) => Err(Code::NotActionable
                .error(
                    format!("The {}.", tab_line(&self.tab)),
                    "Answer it with `deskhand browser dialog accept` or `dismiss`.",
                )
                .kind(ErrorKind::Dialog)),
        }
    }

    /// Runs a script of ours that changes nothing. Returns `None` if its value is not a `T`.
    pub fn query<T: DeserializeOwned>(&self, script: &str) -> Result<Option<T>> {
        match self.browser.query(&self.tab, script)? {
            Evaluated::Gave(value) => Ok(serde_json::from_value(value).ok()),
            Evaluated::Threw(why) => {
                let message = format!("The page says: {}", brief(why.lines().next().unwrap_or_default(), 300));
                Err(Code::InvalidArgs.error(message, "Check --selector."))
            }
            Evaluated::NotHarmless => Err(Error::internal("The browser refused a script.")),
        }
    }

    /// A JavaScript expression for the one element that a CSS selector matches.
    pub fn element(&self, selector: &str) -> Result<String> {
        // A page may copy what a field holds into its attribute `value`, and a few of these would then spell it out.
        let (lower, has_escape) = (selector.to_lowercase(), selector.contains('\\'));
        let tests_value = lower
            .split('[')
            .skip(1)
            .any(|rest| has_escape || rest.split('=').next().is_some_and(|name| name.contains("value")));
        if tests_value && selector.contains('=') && self.browser.has_secrets() {
            let message = "While secrets are stored, a selector may not test a value.";
            return Err(Code::PolicyDenied.error(message, "Select it by its id or name.").kind(ErrorKind::Secret));
        }
        let all = format!("document.querySelectorAll({})", Value::from(selector));
        match self.query::<u64>(&format!("{all}.length"))?.unwrap_or_default() {
            1 => Ok(format!("{all}[0]")),
            0 => Err(Code::ElementNotFound.error(
                format!("Nothing on the page matches {}.", brief(selector, 80)),
                "Give another --selector; frames are not searched.",
            )),
            count => Err(Code::AmbiguousTarget
                .error(format!("{count} elements match {}.", brief(selector, 80)), "Give a narrower --selector.")),
        }
    }

    /// Ends an action. Its details are the tab as it is now, unless that has closed. A new dialog or a closed tab counts
    /// as evidence if there is no other.
    pub fn conclude(self, verb: &str, evidence: Option<Evidence>) -> Result<ActionReport<Option<Tab>>> {
        let now = self.browser.tabs()?.into_iter().find(|tab| tab.id == self.tab.id);
        let has_new_dialog = now.as_ref().is_some_and(|now| now.dialog.is_some() && now.dialog != self.tab.dialog);
        let evidence = evidence.or((has_new_dialog || now.is_none()).then_some(Evidence::WindowChange));
        let description = format!("{verb} {}", now.as_ref().map_or("a tab that has closed".into(), tab_line));
        let disturbed = self.guards.map(|guards| guards.focus.disturbances()).unwrap_or_default();
        Ok(ActionReport { disturbed, ..ActionReport::by_evidence(description, evidence) }.with_details(now))
    }
}
