//! Restates a call that has succeeded, without what means nothing on another desktop.

use super::checks;
use super::inputs::Inputs;
use super::selector::Query;
use super::step::{Restated, SLEEP, fields};
use super::target::Naming;
use crate::protocol::args::{AppArgs, Target};
use crate::protocol::changes::ChangeRow;
use crate::protocol::effect::Evidence;
use crate::protocol::output::Summary;
use crate::protocol::params::{self, Given, items, items_mut, word_of};
use crate::protocol::request::{Params, Strategy};
use crate::protocol::role::{ParamRole, has_type, is_plain};
use crate::protocol::spec::{OpKind, Spec, SubjectKind};
use crate::protocol::values::{Condition, NumberList};
use crate::secrets::has_mark;
use crate::session::refs::Referent;
use crate::session::scene::{ReplayMemory, Scene, Sighting};
use crate::text::contains_ignoring_case;
use crate::trace::redact::Redactor;
use crate::tree::address::{Address, Selector};
use crate::tree::view::View;
use crate::tree::windows::contains;
use clap::{Arg, ArgAction, Args, Command};
use deskhand_model::{InWindow, Node, Point, Role, States, Window, WindowId};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

/// The parameters that only help to find the element or the point, and are replaced along with that.
pub const OF_THE_PLACE: [&str; 6] = ["describe", "root", "near", "nth", "snapshot", "coords"];
const MAX_TARGETS: usize = 64;

pub struct Call<'a> {
    pub spec: &'a Spec,
    pub command: &'a Command,
    pub given: &'a Params,
    /// The same, as the trace keeps them.
    pub kept: &'a Params,
    pub summary: &'a Summary,
    pub scene: &'a Scene,
    pub window: Option<&'a Window>,
    pub strategy: Strategy,
    /// The caller's home folder. A replay may well have another, as in a new sandbox.
    pub home: Option<&'a str>,
}

struct Recorder<'a> {
    call: &'a Call<'a>,
    inputs: Inputs<'a>,
    step: Restated,
    target: Params,
    /// The element that the step is about, and how it names that.
    subject: Option<(&'a Node, Query)>,
}

pub fn restate(call: &Call, redactor: &Redactor, memory: &mut ReplayMemory) -> Restated {
    let ReplayMemory { inputs, targets, last_view, has_slept } = memory;
    let inputs = Inputs { redactor, known: inputs };
    let mut recorder = Recorder { call, inputs, step: Restated::default(), target: Params::new(), subject: None };
    recorder.copy_values();
    if call.spec.command == SLEEP {
        *has_slept = true;
        return recorder.step;
    }
    recorder.name_window(targets);
    recorder.name_places();
    recorder.name_conditions();
    let was_pause = std::mem::take(has_slept);
    if let Some(now) = &call.scene.before {
        let before = last_view.take().filter(|view| view.window.id == now.window.id);
        let is_ready = |view: &View| {
            let subject = recorder.subject.as_ref().map(|(node, _)| node);
            subject.is_none_or(|now| {
                view.node(&now.element).is_some_and(|old| old.name == now.name && !old.is(States::DISABLED))
            })
        };
        recorder.step.was_ready = before.as_deref().is_some_and(is_ready);
        // A step that names no element has nothing of its own to wait for.
        if was_pause || (before.is_some() && recorder.subject.is_none()) {
            let is_telling = |node: &Node| node.role == Role::Text || node.is_interactive();
            let kind = if was_pause { is_telling } else { Node::is_interactive };
            let arrival = checks::arrival(before.as_deref(), now, kind, &mut recorder.inputs);
            let wait = arrival.map(|own| recorder.in_window(own));
            recorder.step.waits.extend(wait);
        }
        last_view.clone_from(&call.scene.after);
    }
    recorder.add_checks();
    if call.strategy != Strategy::Auto && call.summary.delivered.is_some() {
        recorder.step.notes.push("It had an --input-strategy, which no step can have.".into());
    }
    recorder.step.params.extend(recorder.target);
    recorder.step
}

/// Whether a parameter is another form of the target, as the name in `app quit NAME` is.
pub fn is_target(command: &Command, name: &str) -> bool {
    let names_app = || command.get_groups().any(|group| Some(group.get_id()) == AppArgs::group_id().as_ref());
    Target::FIELDS.contains(&name) || (name == "name" && names_app())
}

pub fn takes(command: &Command, name: &str) -> bool {
    params::of(command).any(|arg| params::name(arg) == name)
}

impl<'a> Recorder<'a> {
    fn given(&self, name: &str) -> Option<&'a Value> {
        self.call.given.get(name).filter(|value| !value.is_null())
    }

    /// The parameters that were given, in the order of their flags.
    fn args(&self) -> impl Iterator<Item = (&'a Arg, String, &'a Value)> + use<'a> {
        let given = self.call.given;
        params::of(self.call.command).filter_map(move |arg| {
            let name = params::name(arg);
            given.get(&name).filter(|value| !value.is_null()).map(|value| (arg, name, value))
        })
    }

    fn in_window(&self, mut predicate: Params) -> Params {
        predicate.extend(self.target.clone());
        predicate
    }

    fn has_evidence(&self, evidence: Evidence) -> bool {
        self.call.summary.evidence.iter().flatten().any(|own| *own == evidence)
    }

    /// Copies the parameters that name no window, element or point.
    fn copy_values(&mut self) {
        for (arg, name, value) in self.args() {
            let role = ParamRole::of(arg);
            let is_place = matches!(role, ParamRole::Element | ParamRole::Point | ParamRole::Place)
                || OF_THE_PLACE.contains(&name.as_str())
                || has_type::<Condition>(arg);
            if is_place || is_target(self.call.command, &name) || role == ParamRole::PictureFile {
                continue;
            }
            // The trace has a mark where the call had a secret's value, and the app must not get that mark.
            let is_masked = self.call.spec.acts() && has_mark(&value.to_string());
            let is_private = is_masked
                || role == ParamRole::TypedText
                || (role == ParamRole::Private && !self.inputs.redactor.keeps_text);
            let mut restate = |item: &Value| match is_private {
                true => self.inputs.hide(&word_of(item)),
                false => self.inputs.spell_or_hide("", &word_of(item)),
            };
            let restated = match value {
                // A number or a choice that happens to have been typed too says nothing of that text.
                _ if (self.call.kept.get(&name) == Some(value) && !is_masked) || is_plain(arg) => value.clone(),
                _ if role == ParamRole::Keys => self.inputs.hide(&Vec::from_iter(Given::words_of(value)).join(" ")),
                Value::Array(list) => list.iter().map(restate).collect(),
                _ => restate(value),
            };
            let restated = self.leave_home(arg, restated);
            self.step.params.insert(name, restated);
        }
    }

    /// Has a path in the home begin with `~`. Any other text that names the home stays as it is, with a note.
    fn leave_home(&mut self, arg: &Arg, mut value: Value) -> Value {
        const NOTE: &str = "It names the home folder of the recording, which the replay may not have.";
        let Some(home) = self.call.home.filter(|home| Path::new(home).parent().is_some()) else { return value };
        let is_path =
            has_type::<PathBuf>(arg) || matches!(ParamRole::of(arg), ParamRole::InputFile | ParamRole::OutputFile);
        for item in items_mut(&mut value) {
            let Some(text) = item.as_str().filter(|text| text.contains(home)) else { continue };
            match Path::new(text).strip_prefix(home) {
                Ok(rest) if is_path => *item = Path::new("~").join(rest).to_string_lossy().into(),
                _ => self.step.notes.push(NOTE.into()),
            }
        }
        value
    }

    fn name_window(&mut self, used: &mut Vec<(Window, Params)>) {
        let Call { spec, scene, command, .. } = self.call;
        let window = scene.before.as_ref().map(|view| &view.window).or(self.call.window);
        let Some(window) = window.filter(|_| self.given("gone").is_none_or(|gone| *gone != true)) else {
            return self.name_absent_window(used);
        };
        let (naming, inputs) = (Naming { window, windows: &scene.windows }, &mut self.inputs);
        let is_of_app = spec.command.starts_with("app ") && naming.siblings().iter().all(|own| own.same_app(window));
        let target = if is_of_app { naming.params(None, inputs) } else { naming.shortest(inputs) };
        if takes(command, "window_id") {
            let has_used = |fits: &dyn Fn(&Window) -> bool| used.iter().any(|(own, _)| fits(own));
            if !is_of_app && !window.is_stand_in() && spec.acts() && !has_used(&|own| own.id == window.id) {
                // Only its title tells a window from the one that it takes over from.
                let title = naming.title(inputs).filter(|_| has_used(&|own| own.same_app(window)));
                let mut wait = fields(json!({"window_exists": true}));
                wait.extend(title.map_or_else(|| target.clone(), |title| naming.params(Some(title), inputs)));
                self.step.waits.push(wait);
            }
            if target.contains_key("window_index") {
                self.step.notes.push("Its window has no title of its own, so it goes by the order of windows.".into());
            }
            self.target = target.clone();
        }
        // A dialog that was hidden comes back under the same id, and must be waited for again.
        used.retain(|(own, _)| own.id != window.id && (!own.is_dialog() || contains(&scene.windows, own)));
        used.push((window.clone(), target));
        used.drain(..used.len().saturating_sub(MAX_TARGETS));
    }

    /// For a call that found no window, or waited for something to go.
    fn name_absent_window(&mut self, used: &[(Window, Params)]) {
        if !takes(self.call.command, "window_id") {
            return;
        }
        let word = |name| self.given(name).map(word_of);
        let app = word("app").or(word("name").filter(|_| is_target(self.call.command, "name")));
        let pid = word("pid").or_else(|| Some(app.as_ref()?.to_lowercase().strip_prefix("pid:")?.into()));
        let (id, title) = (word("window_id").and_then(|id| id.parse::<WindowId>().ok()), word("window_title"));
        let scene = self.call.scene;
        let is_open = self.call.window.filter(|window| self.given("on").is_some() && contains(&scene.windows, window));
        if let Some(window) = is_open {
            self.target = Naming { window, windows: &scene.windows }.shortest(&mut self.inputs);
        } else if pid.is_none() && id.is_none() && app.iter().chain(&title).next().is_some() {
            let mut spell = |text: Option<String>| text.map(|text| self.inputs.spell_or_hide("", &text));
            self.target = fields(json!({"app": spell(app), "window_title": spell(title)}));
        } else {
            let id = id.or(scene.referents.first().map(|referent| referent.window));
            let fits = |(own, _): &&(Window, Params)| {
                id.is_none_or(|id| id == own.id) && pid.as_ref().is_none_or(|pid| *pid == own.app.pid.to_string())
            };
            match used.iter().rfind(fits) {
                Some((_, target)) => self.target = target.clone(),
                None => self.step.todo = Some("Its window had closed, and no earlier step tells which it was.".into()),
            }
            if pid.is_some() {
                self.target.retain(|name, _| name == "app");
            }
        }
    }

    fn name_places(&mut self) {
        let scene = self.call.scene;
        let mut points = scene.points.iter();
        if self.given("describe").is_some() {
            self.name_subject("on", scene.subject.as_ref());
        }
        for (arg, name, value) in self.args() {
            let is_point = |item: &Value| item.as_str().is_none_or(|text| text.parse::<NumberList<2>>().is_ok());
            match ParamRole::of(arg) {
                ParamRole::Place if !is_point(value) && name == "to" => self.name_end(&name),
                ParamRole::Place if !is_point(value) => self.name_subject(&name, scene.subject.as_ref()),
                ParamRole::Element => self.name_subject(&name, scene.subject.as_ref()),
                ParamRole::Point if matches!(arg.get_action(), ArgAction::Append) => {
                    let own = points.by_ref().take(items(value).len()).map(|(point, _)| self.position(*point));
                    let own: Value = own.collect();
                    self.step.params.insert(name, own);
                }
                ParamRole::Point | ParamRole::Place => match points.next() {
                    Some((_, Some(control))) if self.find(control).is_some_and(|own| own.nth.is_none()) => {
                        self.name_subject("on", Some(control))
                    }
                    Some((point, _)) => {
                        let position = self.position(*point);
                        self.step.params.insert(name, position);
                    }
                    None => self.step.todo = Some("Its point could not be placed in a window.".into()),
                },
                _ => {}
            }
        }
    }

    fn find(&self, Sighting { view, index, .. }: &Sighting) -> Option<Query> {
        Query::find(view, *index, &self.inputs)
    }

    fn position(&mut self, Point { x, y, .. }: Point<InWindow>) -> Value {
        self.step.size =
            self.call.scene.before.as_ref().map(|view| [view.window.bounds.width, view.window.bounds.height]);
        format!("{x},{y}").into()
    }

    /// Names an element by its middle, in the parameter `field`.
    fn name_by_position(&mut self, field: &str, sighting: Option<&Sighting>) {
        let middle = sighting.and_then(|own| own.view[own.index].visible).map(|visible| visible.centre());
        match middle.filter(|_| takes(self.call.command, field)) {
            Some(middle) => {
                let position = self.position(middle);
                self.step.params.insert(field.into(), position);
            }
            None => self.step.todo = Some("No selector could be found for its element.".into()),
        }
    }

    fn name_subject(&mut self, field: &str, sighting: Option<&'a Sighting>) {
        let given = Query::given(self.call.given, field);
        let query = given.clone().filter(|own| own.can_be_spelt(&self.inputs)).or_else(|| {
            let Some(sighting) = sighting else { return self.of_absent_element(field) };
            let found = self.find(sighting)?;
            let doubts = [
                (found.nth.is_some(), "Nothing tells its element from others like it, so it goes by their order."),
                (!sighting.is_whole, "The window could not be read whole, so its selector may fit other elements too."),
            ];
            self.step.notes.extend(doubts.into_iter().filter(|(holds, _)| *holds).map(|(_, note)| note.into()));
            Some(found)
        });
        let Some(query) = query.or(given) else {
            return self.name_by_position(if field == "on" { "at" } else { field }, sighting);
        };
        self.step.params.extend(query.to_params(field, &mut self.inputs));
        self.subject = sighting.map(|own| (&own.view[own.index], query));
    }

    fn referent(&self, value: &Value) -> Option<&'a Referent> {
        let Ok(Address::Ref { number, .. }) = word_of(value).parse() else { return None };
        self.call.scene.referents.iter().find(|own| own.number == number)
    }

    /// For a ref whose element has gone, by what it was last shown as.
    fn of_absent_element(&self, field: &str) -> Option<Query> {
        let Referent { role, name, anchor, .. } = self.referent(self.given(field)?)?;
        let near = anchor.iter().find(|text| *text != name && self.inputs.may_add(text)).cloned();
        Some(Query { selector: Selector::Role(*role, name.clone()), near, nth: None })
    }

    /// `near` and `nth` are about the start of a drag, so its end needs a selector that does without them.
    fn name_end(&mut self, field: &str) {
        let end = self.call.scene.end.as_ref();
        let given = self.given(field).and_then(selector_in).map(Query::plain);
        match given.or_else(|| self.find(end?)).filter(Query::is_plain) {
            Some(query) => drop(self.step.params.insert(field.into(), query.address(&mut self.inputs))),
            None => self.name_by_position(field, end),
        }
    }

    fn name_conditions(&mut self) {
        for (_, name, value) in self.args().filter(|(arg, ..)| has_type::<Condition>(arg)) {
            let by_ref = || {
                let (view, referent) = (self.call.scene.before.as_ref()?, self.referent(value)?);
                Query::find(view, view.find(&referent.element)?, &self.inputs)
            };
            match selector_in(value).map(Query::plain).or_else(by_ref) {
                Some(query) if query.is_plain() => drop(self.step.params.insert(name, query.address(&mut self.inputs))),
                Some(query) if query.nth.is_none() => {
                    let mut check = query.to_params("on", &mut self.inputs);
                    check.extend((name == "until_gone").then(|| ("gone".into(), true.into())));
                    self.step.checks.push(self.in_window(check));
                }
                _ => self.step.notes.push(format!("No selector could be found for its {name}, which is left out.")),
            }
        }
    }

    fn add_checks(&mut self) {
        let Call { spec, command, .. } = self.call;
        // How far there is to scroll depends on the size of the window.
        if spec.kind != OpKind::Action || spec.subject == SubjectKind::Scrolls {
            return;
        }
        let was_read_back = self.has_evidence(Evidence::Readback);
        let of_element = self.check_of_element(was_read_back);
        if of_element.is_none() && was_read_back && takes(command, "strict") {
            // The action then does the reading back, and fails if it cannot.
            self.step.params.insert("strict".into(), true.into());
        }
        let check = of_element.or_else(|| self.check_of_closing()).or_else(|| self.check_of_text());
        let check = check.map(|own| self.in_window(own));
        self.step.checks.extend(check);
    }

    /// The window before and after the action, if the step's target still leads to it.
    fn views(&self) -> Option<(&'a View, &'a View)> {
        let Call { scene, summary, .. } = self.call;
        let (before, after) = scene.before.as_deref().zip(scene.after.as_deref())?;
        let title = Naming { window: &before.window, windows: &scene.windows }.title(&self.inputs);
        let keeps_title = !self.target.contains_key("window_title") || after.window.title.contains(title?);
        (keeps_title && summary.changes.iter().all(|change| change.opened_window().is_none()))
            .then_some((before, after))
    }

    fn check_of_element(&mut self, was_read_back: bool) -> Option<Params> {
        let (before, after) = self.views()?;
        let typed = self
            .args()
            .find(|(arg, ..)| ParamRole::of(arg) == ParamRole::TypedText)
            .filter(|(.., value)| was_read_back && !has_mark(&word_of(value)));
        let text = typed.as_ref().map(|(.., value)| word_of(value));
        let (old, query) = self.subject.clone().or_else(|| {
            // It was typed where the focus was.
            let text = text.as_ref()?;
            let has_changed = |node: &Node| before.node(&node.element).is_some_and(|old| old.value != node.value);
            let index = (1..after.len()).find(|own| checks::holds(&after[*own], text) && has_changed(&after[*own]))?;
            let is_whole = (0..after.len()).all(|own| after[own].off_screen == 0);
            let query = Query::find(after, index, &self.inputs).filter(|own| is_whole && own.nth.is_none())?;
            Some((before.node(&after[index].element)?, query))
        })?;
        let new = after.node(&old.element)?;
        let predicate = match typed.zip(text) {
            // The trace shows a checkbox's state anyway, so that needs no input.
            Some(((_, name, _), _))
                if new.is(States::CHECKABLE) && self.call.spec.subject == SubjectKind::HoldsValue =>
            {
                self.step.params.insert(name, new.is(States::CHECKED).to_string().into());
                checks::state(old, new, true)?
            }
            Some(((_, name, _), text)) => {
                fields(json!({"value_equals": self.step.params.get(&name).filter(|_| checks::holds(new, &text))?}))
            }
            None => checks::state(old, new, was_read_back)?,
        };
        let mut check =
            query.still_means(&old.element, before, after).then(|| query.to_params("on", &mut self.inputs))?;
        check.extend(predicate);
        Some(check)
    }

    /// For an action that has closed its dialog.
    fn check_of_closing(&self) -> Option<Params> {
        let Call { scene, summary, .. } = self.call;
        let window = scene.before.as_ref().map(|view| &view.window).or(self.call.window)?;
        let title = Naming { window, windows: &scene.windows }.title(&self.inputs)?.to_lowercase();
        let is_closing = |change: &ChangeRow| matches!(change, ChangeRow::Closed(closed) if closed.id == window.id);
        // The next page of a wizard may be a new window with the same title, and a document gives its name to another.
        let is_alike =
            |change: &ChangeRow| matches!(change, ChangeRow::Opened(new) if contains_ignoring_case(&new.name, &title));
        let is_alone =
            scene.windows.iter().all(|own| own.id == window.id || !contains_ignoring_case(&own.title, &title));
        let has_closed = summary.changes.iter().any(is_closing) && !summary.changes.iter().any(is_alike);
        let is_titled = window.is_dialog() && self.target.contains_key("window_title");
        (has_closed && is_alone && is_titled && window.parent.is_some()).then(|| fields(json!({"gone": true})))
    }

    /// For an action that has brought up a text, such as "Saved".
    fn check_of_text(&mut self) -> Option<Params> {
        let (before, after) = self.views()?;
        let is_due = self.has_evidence(Evidence::TreeChange) && !self.has_evidence(Evidence::WindowChange);
        is_due.then(|| checks::arrival(Some(before), after, |node| node.role == Role::Text, &mut self.inputs))?
    }
}

fn selector_in(value: &Value) -> Option<Selector> {
    match word_of(value).parse().ok()? {
        Address::Selector(selector) => Some(selector),
        Address::Ref { .. } => None,
    }
}
