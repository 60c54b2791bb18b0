use super::prelude::*;
use super::{click, set_value};
use crate::act::has_focus;

const STANDARD: &str = "focus, select, toggle, expand, collapse, scroll-into-view, increment, decrement, show-menu";

/// Do a named thing to an element
#[derive(Args)]
#[command(mut_arg("on", |on| on.required_unless_present("describe")))]
pub struct Perform {
    /// focus, select, toggle, expand, collapse, scroll-into-view, increment, decrement, show-menu, or a native action
    name: String,
    #[command(flatten)]
    aim: Aim,
    #[command(flatten)]
    acting: Acting,
    #[command(flatten)]
    target: Target,
}

impl Op for Perform {
    const SPEC: Spec =
        Spec::action("action", &["action expand --on e31", "action scroll-into-view --on 'text:Item 40'"]);

    fn check(&self) -> Result<Duration> {
        Ok(self.acting.time())
    }

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        let name = self.name.to_lowercase().replace('_', "-");
        let need = if name == "scroll-into-view" { Need::Present } else { Need::Enabled };
        let mut act = Act::begin(cx, &self.target, &self.acting, &self.aim, need)?;
        let (element, node) = act.required()?;
        let cannot = |what: &str| {
            Err(Code::NotSupported.error(
                format!("This {} {what}.", node.role),
                "`deskhand get --property actions` lists its native actions.",
            ))
        };
        let check = match name.as_str() {
            "focus" => return focus(act, element, &name),
            // A sheet's cursor is its focus; only a range of cells is selected.
            "select" if node.role == Role::Cell && act.view.has_sheet() => return focus(act, element, &name),
            "select" if node.role == Role::Radio && node.is(States::CHECKED) => return act.unchanged(&name),
            "select" if node.is(States::SELECTED) => return act.unchanged(&name),
            "select" if node.is(States::SELECTABLE) => {
                let by_click = node.is(States::WANTS_INPUT);
                act.climb(&element, Action::Select, Gesture::Click, by_click, |act| {
                    act.click_by_hand(&element, Gesture::Click)
                })?;
                Some(state_check(element, States::SELECTED, true, true))
            }
            "select" if node.role != Role::Radio && node.role != Role::MenuItem => return cannot("cannot be selected"),
            "toggle" if !node.is(States::CHECKABLE | States::EXPANDED | States::COLLAPSED) => {
                return cannot("has no two states");
            }
            "select" | "toggle" => act.click(&element).map(|()| click::expected(node))?,
            "expand" | "collapse" if !node.is(States::EXPANDED | States::COLLAPSED | States::POPUP) => {
                return cannot("does not expand");
            }
            "expand" | "collapse" => return expand(act, node, name == "expand"),
            "scroll-into-view" if !node.is(States::OFFSCREEN) => return act.unchanged(&name),
            "scroll-into-view" => {
                act.reveal(&element).map(|()| Some(state_check(element, States::OFFSCREEN, false, true)))?
            }
            "increment" | "decrement" => {
                let limits = act.cx.backend.limits(act.window(), &element, &act.cx.deadline)?;
                let Some((now, limits)) = set_value::number_of(&node).zip(limits) else {
                    return cannot("has no number");
                };
                let step = if limits.step > 0.0 {
                    limits.step
                } else {
                    ((limits.maximum - limits.minimum) / 10.0).clamp(f64::EPSILON, 1.0)
                };
                let wanted = if name == "increment" { now + step } else { now - step };
                let bounded =
                    if limits.minimum < limits.maximum { wanted.clamp(limits.minimum, limits.maximum) } else { wanted };
                return set_value::set_number(act, node, bounded, &name);
            }
            "show-menu" if node.is(States::POPUP) && node.role != Role::TextField => {
                act.click(&element).map(|()| None)?
            }
            "show-menu" => {
                let right_click = |act: &mut Act| {
                    act.point_at(&element, Gesture::Menu).and_then(|_| act.tap(Button::Right, Duration::ZERO))
                };
                act.climb(&element, Action::ShowMenu, Gesture::Menu, true, right_click).map(|()| None)?
            }
            _ if act.perform(&element, Action::Native(&self.name))? => None,
            _ => {
                let native = act.cx.backend.native_actions(act.window(), &element, &act.cx.deadline)?;
                let own: String = native.iter().map(|action| format!(", {}", word(action))).collect();
                let message = format!("This {} has no action {}.", node.role, brief(&self.name, 60));
                return Err(Code::NotSupported
                    .error(message, format!("Use one of: {STANDARD}{own}."))
                    .detail("actions", native));
            }
        };
        act.conclude(&word(&name), check)
    }
}

fn focus(mut act: Act, element: Element, verb: &str) -> Result<Outcome> {
    if has_focus(&act.view, &element) {
        return act.unchanged(verb);
    }
    if act.has_hand(Gesture::Keys) || !act.perform(&element, Action::Focus)? {
        // `focus` has read it back. The window shows no focus once our hand has left, though it remembers.
        let moved = act.focus(&element, Gesture::Keys)?;
        return if moved { act.conclude(verb, Some(Box::new(|_, _| Ok(Verdict::Met)))) } else { act.unchanged(verb) };
    }
    act.conclude(verb, Some(state_check(element, States::FOCUSED, true, false)))
}

fn expand(mut act: Act, node: Node, open: bool) -> Result<Outcome> {
    let (element, verb) = (node.element.clone(), if open { "expand" } else { "collapse" });
    let tells = node.is(States::EXPANDED | States::COLLAPSED);
    let is_open = if tells { node.is(States::EXPANDED) } else { act.window().has_menu_open() };
    if is_open == open {
        return act.unchanged(verb);
    }
    if node.is(States::POPUP) && !open {
        act.take_hand(Gesture::Menu)?;
        act.keys(&[Key::Escape])?;
    } else if node.is(States::POPUP) || !act.perform(&element, Action::Expand(open))? {
        // A click on a row of a tree only selects it.
        if node.role.is_item() || node.role == Role::Cell {
            act.focus(&element, Gesture::Keys)?;
            act.keys(&[if open { Key::Right } else { Key::Left }])?;
        } else {
            act.click(&element)?;
        }
    }
    act.conclude(verb, tells.then(|| state_check(element, States::EXPANDED, open, !node.is(States::POPUP))))
}
