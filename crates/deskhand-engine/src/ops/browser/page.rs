//! The tab that a `browser` operation is about.

use super::super::prelude::*;
use deskhand_model::{Browser, Evaluated, Grip, Guard, Hand, Route, Tab, Turn};
use std::sync::Arc;

/// Enough of a tab's id to tell it from the others.
const SHORT_ID: usize = 8;

#[derive(Args)]
pub struct Which {
    /// The tab: its id from `browser list`, or a part of its title or address [default: the one that the window shows]
    #[arg(long)]
    tab: Option<String>,
    #[command(flatten)]
    pub target: Target,
}

pub struct Page {
    pub browser: Arc<dyn Browser>,
    pub tab: Tab,
    /// For an action: what keeps the app from disturbing the person, and other actions out.
    acting: Option<Holding>,
}

struct Holding {
    /// It sends nothing. A browser that believes itself focused does not ask for the focus when a page opens a dialog.
    _hand: Option<Box<dyn Hand>>,
    guard: Box<dyn Guard>,
    _turn: Turn,
}

impl Cx<'_> {
    pub fn browser(&self, window: &Window) -> Result<Arc<dyn Browser>> {
        let (command, _) = self.backend.command_of(window.app.pid, &self.request.caller)?;
        self.engine.browsers.open(window.app.pid, &command, &self.deadline)
    }
}

impl Which {
    pub fn open(&self, cx: &mut Cx, purpose: Purpose) -> Result<Page> {
        let window = cx.window(&self.target, None, purpose)?;
        let browser = cx.browser(&window)?;
        let acting = match purpose {
            Purpose::Read => None,
            Purpose::Act => {
                let _turn = cx.engine.turns.take(crate::act::turn_key(&window), &cx.deadline)?;
                cx.engine.parking.take(&window, &cx.request.session)?;
                let guard = cx.backend.guard(&window, &cx.deadline)?;
                let routes = cx.backend.routes(&window, Gesture::Keys, &cx.deadline).unwrap_or_default();
                let events = routes.into_iter().find(|route| *route == Route::Events).map(Grip::Background);
                let _hand = events.and_then(|grip| cx.backend.hand(&window, grip, false, &cx.deadline).ok());
                Some(Holding { _hand, guard, _turn })
            }
        };
        let tabs = browser.tabs(&cx.deadline)?;
        let those = |fits: &dyn Fn(&Tab) -> bool| {
            Some(tabs.iter().filter(|tab| fits(tab)).collect::<Vec<_>>()).filter(|found| !found.is_empty())
        };
        let found = match self.tab.as_deref().map(str::to_lowercase) {
            Some(wanted) => those(&|tab| wanted.len() >= SHORT_ID && tab.id.to_lowercase().starts_with(&wanted))
                .or_else(|| those(&|tab| tab.title.to_lowercase() == wanted))
                .or_else(|| {
                    those(&|tab| [&tab.title, &tab.url].iter().any(|text| text.to_lowercase().contains(&wanted)))
                }),
            // A window's title is its tab's, and then the browser's name.
            None => those(&|tab| {
                window.title == tab.title || window.title.rsplit_once(" - ").is_some_and(|(own, _)| own == tab.title)
            })
            .or_else(|| those(&|_| true)),
        };
        let listing = |code: Code, message: &str| {
            let lines: String = tabs.iter().map(|tab| format!("\n  {}", line(tab))).collect();
            code.error(format!("{message}{lines}"), "Name one with --tab ID.").kind("tab")
        };
        match found.as_deref() {
            Some([tab]) => Ok(Page { tab: (*tab).clone(), browser, acting }),
            Some(_) => Err(listing(Code::AmbiguousTarget, "More than one tab fits. There are:")),
            None => Err(listing(Code::WindowNotFound, "No tab fits. There are:")),
        }
    }
}

pub fn line(tab: &Tab) -> String {
    let dialog =
        tab.dialog.as_ref().map(|dialog| format!(" shows {} {}", word(&dialog.kind), brief(&dialog.message, 300)));
    let id = crate::text::cut(&tab.id, SHORT_ID).0;
    format!("tab {} {} {}{}", word(id), brief(&tab.title, 120), brief(&tab.url, 200), dialog.unwrap_or_default())
}

impl Page {
    /// Refuses while a dialog holds the page up, so that nothing waits to run once it is answered.
    pub fn unblocked(self) -> Result<Self> {
        match self.tab.dialog {
            None => Ok(self),
            Some(_) => Err(Code::NotActionable
                .error(
                    format!("The {}.", line(&self.tab)),
                    "Answer it with `deskhand browser dialog accept` or `dismiss`.",
                )
                .kind("dialog")),
        }
    }

    /// Runs a script of ours.
    pub fn ask(&self, cx: &Cx, script: &str) -> Result<Value> {
        match self.browser.evaluate(&self.tab.id, script, false, &cx.deadline)? {
            Evaluated::Gave(value) => Ok(value),
            Evaluated::Threw(why) => Err(invalid(
                format!("The page says: {}", brief(why.lines().next().unwrap_or_default(), 300)),
                "Check --selector.",
            )),
            Evaluated::NotHarmless => Err(Error::internal("The browser refused a script.")),
        }
    }

    /// A script that gives the one element that a CSS selector matches.
    pub fn element(&self, cx: &Cx, selector: &str) -> Result<String> {
        let all = format!("document.querySelectorAll({})", json!(selector));
        match self.ask(cx, &format!("{all}.length"))?.as_u64().unwrap_or_default() {
            1 => Ok(format!("{all}[0]")),
            0 => Err(Code::ElementNotFound.error(
                format!("Nothing on the page matches {}.", brief(selector, 80)),
                "Give another --selector; frames are not searched.",
            )),
            count => Err(Code::AmbiguousTarget
                .error(format!("{count} elements match {}.", brief(selector, 80)), "Give a narrower --selector.")),
        }
    }

    /// The tab as it is now, unless it has closed.
    pub fn now(&self, cx: &Cx) -> Result<Option<Tab>> {
        Ok(self.browser.tabs(&cx.deadline)?.into_iter().find(|tab| tab.id == self.tab.id))
    }

    /// `more` follows the first line. Without `evidence`, the action was only sent.
    pub fn conclude(self, cx: &Cx, verb: &str, more: &str, mut data: Value, evidence: Option<&str>) -> Result<Outcome> {
        let now = self.now(cx)?;
        let asked = now.as_ref().is_some_and(|now| now.dialog.is_some() && now.dialog != self.tab.dialog);
        let evidence = evidence.or((asked || now.is_none()).then_some("window_change"));
        let effect = if evidence.is_some() { Effect::Confirmed } else { Effect::Unverifiable };
        let mut text = format!("{effect}: {verb} {}{more}", now.as_ref().map_or("a tab that has closed".into(), line));
        (data["tab"], data["evidence"]) = (json!(now), json!(Vec::from_iter(evidence)));
        crate::act::disturbed(
            self.acting.map(|holding| holding.guard.disturbances()).unwrap_or_default(),
            &mut data,
            &mut text,
        );
        Ok(Outcome::new(data, text).with_effect(effect, None))
    }
}
