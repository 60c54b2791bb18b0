use super::prelude::*;
use crate::action::values::{number_of, select_range, set_number, step_once};
use crate::tree::address::Selector;
use crate::tree::menu::{open_items, open_submenu};
use deskhand_model::Cells;

const STANDARD_ACTIONS: &str =
    "focus, select, toggle, expand, collapse, scroll-into-view, increment, decrement, show-menu";

/// Do a named thing to an element
#[derive(Args)]
#[command(mut_arg("on", |on| on.required_unless_present_any(["describe", "range"])))]
pub struct Perform {
    /// focus, select, toggle, expand, collapse, scroll-into-view, increment, decrement, show-menu, or a native action
    name: Name,
    /// With select: cells of a table or sheet, as in A1:D20; --on may be left out if there is one table
    #[arg(long)]
    range: Option<Cells>,
    #[command(flatten)]
    element: ElementArgs,
    #[command(flatten)]
    action_args: ActionArgs,
    #[command(flatten)]
    target: Target,
}

impl Op for Perform {
    const SPEC: Spec = Spec::action(
        "action",
        &["action expand --on e31", "action scroll-into-view --on 'text:Item 40'", "action select --range A1:D20"],
    );
    type Output = InputReport;

    fn check(&self) -> Result<Duration> {
        if self.range.is_some() && !self.name.eq_ignore_ascii_case("select") {
            return Err(Code::InvalidArgs.error("Only `select` takes a range.", "Leave out --range."));
        }
        Ok(self.action_args.time())
    }

    fn run(self, cx: &CallContext) -> Result<InputReport> {
        if let Some(range) = self.range {
            let mut table = self.element;
            if !table.is_given() {
                table.on = Some(Address::Selector(Selector::Role(Role::Table, String::new())));
            }
            let action = PendingAction::begin(cx, &self.target, &self.action_args, &table, Requirement::Enabled)?;
            return select_range(action, range);
        }
        let name = self.name.to_lowercase().replace('_', "-");
        let requirement = if name == "scroll-into-view" { Requirement::Present } else { Requirement::Enabled };
        let mut action = PendingAction::begin(cx, &self.target, &self.action_args, &self.element, requirement)?;
        let driver = &mut action.driver;
        let (element, node) = driver.required()?;
        // Where whole rows are selected or expanded, the state is on the row and not on its cells.
        let view = driver.view();
        let row = view.find(&element).filter(|_| node.role == Role::Cell).and_then(|index| view.row_of(index));
        let row = row.map_or(&node, |row| &view[row]).clone();
        let cannot = |what: &str| {
            Err(Code::NotSupported.error(
                format!("This {} {what}.", node.role),
                "`deskhand get --property actions` lists its native actions.",
            ))
        };
        let readback = match name.as_str() {
            "focus" => return focus(action, element, &name),
            // A sheet's cursor is its focus; only a range of cells is selected.
            "select" if node.role == Role::Cell && driver.view().has_sheet() => return focus(action, element, &name),
            "select" if node.role == Role::Radio && node.is(States::CHECKED) => return action.already_so(&name),
            "select" if node.is(States::SELECTED) || row.is(States::SELECTED) => return action.already_so(&name),
            "select" if node.is(States::SELECTABLE) => {
                let by_click = node.is(States::WANTS_INPUT | States::SELECTS_BY_CLICK);
                driver.try_routes(&element, Action::Select, Gesture::Click, by_click, |driver| {
                    gestures::click_with_pointer(driver, &element, Gesture::Click)
                })?;
                let mut own = state_readback(element, States::SELECTED, true, true);
                let readback: Readback = Box::new(move |desktop, view| match view.node(&row.element) {
                    Some(row) if row.is(States::SELECTED) => Ok(Verdict::Met),
                    _ => own(desktop, view),
                });
                Some(readback)
            }
            "select" if node.role != Role::Radio && node.role != Role::MenuItem => return cannot("cannot be selected"),
            "toggle" if node.is(States::TOGGLES_BY_KEY) && !node.is(States::EXPANDED | States::COLLAPSED) => {
                gestures::toggle(driver, &element)?;
                Some(state_readback(element, States::CHECKED, !node.is(States::CHECKED), true))
            }
            "toggle" if !node.is(States::CHECKABLE | States::EXPANDED | States::COLLAPSED) => {
                return cannot("cannot be toggled");
            }
            "select" | "toggle" => gestures::click(driver, &element).map(|()| click_readback(node))?,
            "expand" | "collapse" if row.is(States::EXPANDED | States::COLLAPSED) => {
                return expand(action, row, name == "expand");
            }
            "expand" | "collapse" if !node.is(States::EXPANDED | States::COLLAPSED | States::POPUP) => {
                return cannot("does not expand");
            }
            "expand" | "collapse" => return expand(action, node, name == "expand"),
            "scroll-into-view" if !node.is(States::OFFSCREEN) => return action.already_so(&name),
            "scroll-into-view" => gestures::reveal(driver, &element)
                .map(|()| Some(state_readback(element, States::OFFSCREEN, false, true)))?,
            "increment" | "decrement" => {
                let limits = cx.desktop.elements().limits(driver.window(), &element)?;
                if limits.is_none() && node.role == Role::SpinButton && number_of(&node).is_some() {
                    return step_once(action, node, name == "increment", &name);
                }
                let Some((now, limits)) = number_of(&node).zip(limits) else {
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
                return set_number(action, node, bounded, &name);
            }
            "show-menu" if node.is(States::POPUP) && node.role != Role::TextField => {
                gestures::click(driver, &element).map(|()| None)?
            }
            "show-menu" => {
                let right_click = |driver: &mut Driver| {
                    gestures::point_at(driver, &element, Gesture::Menu)
                        .and_then(|_| gestures::tap(driver, Button::Right, Duration::ZERO))
                };
                driver.try_routes(&element, Action::ShowMenu, Gesture::Menu, true, right_click).map(|()| None)?
            }
            _ if driver.perform(&element, Action::Native(&self.name))? => None,
            _ => {
                let native = cx.desktop.elements().native_actions(driver.window(), &element)?;
                let own: String = native.iter().map(|action| format!(", {}", word(action))).collect();
                let message = format!("This {} has no action {}.", node.role, brief(&self.name, 60));
                return Err(Code::NotSupported
                    .error(message, format!("Use one of: {STANDARD_ACTIONS}{own}."))
                    .detail("actions", native));
            }
        };
        action.conclude(&word(&name), readback)
    }
}

fn focus(mut action: PendingAction, element: Element, verb: &str) -> Result<InputReport> {
    let driver = &mut action.driver;
    if gestures::has_focus(driver.view(), &element) {
        return action.already_so(verb);
    }
    if driver.can_send(Gesture::Keys) || !driver.perform(&element, Action::Focus)? {
        // The gesture has read it back already. Once the input session closes, the window no longer shows its focus.
        let moved = gestures::focus(driver, &element, Gesture::Keys)?;
        return if moved {
            action.conclude(verb, Some(Box::new(|_, _| Ok(Verdict::Met))))
        } else {
            action.already_so(verb)
        };
    }
    action.conclude(verb, Some(state_readback(element, States::FOCUSED, true, false)))
}

fn expand(mut action: PendingAction, node: Node, open: bool) -> Result<InputReport> {
    let driver = &mut action.driver;
    let (element, verb) = (node.element.clone(), if open { "expand" } else { "collapse" });
    if open && node.is(States::POPUP) && gestures::is_page_menu_item(driver, &element) && driver.can_send(Gesture::Menu)
    {
        return expand_page_submenu(action, element);
    }
    let has_state = node.is(States::EXPANDED | States::COLLAPSED);
    let is_open = if has_state { node.is(States::EXPANDED) } else { driver.window().has_menu_open() };
    if is_open == open {
        return action.already_so(verb);
    }
    if node.is(States::POPUP) && !open {
        driver.open_session(Gesture::Menu)?;
        gestures::press_keys(driver, &[Key::Escape])?;
    } else if (node.role.is_item() || node.role == Role::Cell) && !node.is(States::POPUP) {
        // A click on a row of a tree only selects it.
        gestures::expand_row(driver, &element, open)?;
    } else if node.is(States::POPUP) || !driver.perform(&element, Action::Expand(open))? {
        gestures::click(driver, &element)?;
    }
    action.conclude(verb, has_state.then(|| state_readback(element, States::EXPANDED, open, !node.is(States::POPUP))))
}

fn expand_page_submenu(mut action: PendingAction, item: Element) -> Result<InputReport> {
    let is_open = |view: &View, item: &Element| {
        view.find(item).is_some_and(|index| view[index].is(States::EXPANDED) || !open_submenu(view, index).is_empty())
    };
    let before = action.driver.view().clone();
    if is_open(&before, &item) {
        return action.already_so("expand");
    }
    gestures::open_page_submenu(&mut action.driver, &item)?;
    let readback: Readback = Box::new(move |_, view| {
        Ok(Verdict::met_if(is_open(view, &item) || !open_items(view, Some(&before)).is_empty()))
    });
    action.conclude("expand", Some(readback))
}
