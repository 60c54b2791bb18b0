//! What standard controls do when no script says otherwise.

use crate::outline::key;
use crate::world::Ui;
use deskhand_model::{Action, Node, PLAIN_TEXT, Role, States, number_text};

/// Responds to an accessibility action. Returns false if the element does not have it.
pub fn perform(ui: &mut Ui, node: &Node, action: Action) -> bool {
    let target = key(&node.element).to_owned();
    let value = |ui: &mut Ui, value: String| {
        let target = target.clone();
        ui.receive(format!("set {target} = {value}"), move |ui| set_text(ui, &target, &value))
    };
    match action {
        Action::Press if node.is_interactive() => ui.receive(format!("press {target}"), move |ui| press(ui, &target)),
        Action::Focus => ui.receive(format!("focus {target}"), move |ui| focus(ui, &target)),
        Action::Select => ui.receive(format!("select {target}"), move |ui| select(ui, &target)),
        Action::Expand(open) => ui.receive(format!("expand {target}"), move |ui| {
            ui.set_state(&target, States::EXPANDED, open);
            ui.set_state(&target, States::COLLAPSED, !open);
        }),
        Action::ScrollIntoView => {
            ui.receive(format!("reveal {target}"), move |ui| ui.set_state(&target, States::OFFSCREEN, false))
        }
        Action::SetNumber(number) => value(ui, number_text(number)),
        Action::SetText(text) | Action::Choose(text) => value(ui, text.into()),
        Action::InsertText(text) => {
            let old = ui.node(&target).value.clone().unwrap_or_default();
            value(ui, old + text)
        }
        Action::SelectText { start, end } => {
            ui.receive(format!("select {start}..{end} of {target}"), move |ui| ui.select_text(&target, start..end))
        }
        Action::Dismiss => ui.receive("dismiss".into(), |ui| ui.close_window()),
        _ => return false,
    }
    true
}

pub fn press(ui: &mut Ui, target: &str) {
    let node = ui.node(target);
    if node.is(States::CHECKABLE) {
        node.states.toggle(States::CHECKED);
    } else if node.is(States::SELECTABLE) {
        select(ui, target);
    } else if node.role == Role::TextField {
        focus(ui, target);
    }
}

fn focus(ui: &mut Ui, target: &str) {
    ui.for_each(|node| node.states.set(States::FOCUSED, key(&node.element) == target));
}

fn select(ui: &mut Ui, target: &str) {
    ui.for_each(|node| node.states.set(States::SELECTED, key(&node.element) == target));
}

fn set_text(ui: &mut Ui, target: &str, text: &str) {
    if !ui.node(target).is(States::SECURE) {
        ui.set_value(target, text);
    }
}

pub fn insert(ui: &mut Ui, text: &str) {
    ui.for_each(|node| {
        if let Some(value) = node.value.as_mut().filter(|_| node.states.contains(States::FOCUSED)) {
            value.push_str(text);
        }
    });
}

pub fn paste(ui: &mut Ui) {
    let clips = match ui
        .world
        .reserved
        .iter_mut()
        .rfind(|own| own.pid == ui.pid)
        .filter(|_| ui.world.clipboard.owner.is_none())
    {
        Some(reserved) => {
            reserved.last_read = Some(ui.now);
            &reserved.clips
        }
        None => &ui.world.clipboard.clips,
    };
    let text = clips.iter().find(|clip| clip.format == PLAIN_TEXT).map(|clip| clip.bytes.clone());
    insert(ui, &String::from_utf8_lossy(&text.unwrap_or_default()));
}

pub fn scroll(ui: &mut Ui, notches: i32) {
    ui.for_each(|node| {
        if let Some(value) = node.value.as_mut().filter(|_| node.role == Role::ScrollBar) {
            *value = (value.parse::<i32>().unwrap() + notches).max(0).to_string();
        }
    });
}
