use super::prelude::*;
use crate::act::typing::{Manner, checked};
use crate::text::tidy;
use deskhand_model::number_text;

/// How long a list may take to open, or a checkbox to leave its mixed state.
const REACTION: Duration = Duration::from_millis(1500);

/// Set a field's text, a slider's number, a checkbox to true or false, or a combobox to an option
#[derive(Args)]
#[command(mut_arg("on", |on| on.required_unless_present("describe")))]
pub struct SetValue {
    /// The text, number, true or false, or the option's label
    #[arg(allow_negative_numbers = true)]
    value: String,
    #[command(flatten)]
    aim: Aim,
    #[command(flatten)]
    acting: Acting,
    #[command(flatten)]
    target: Target,
}

impl Op for SetValue {
    const SPEC: Spec = Spec::action(
        "set-value",
        &[
            "set-value 75 --on slider:Volume",
            "set-value true --on checkbox:Wi-Fi",
            "set-value Green --on combobox:Colour",
        ],
    );

    fn check(&self) -> Result<Duration> {
        Ok(self.acting.time() + checked(&self.value, Duration::ZERO)?.1)
    }

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        let act = Act::begin(cx, &self.target, &self.acting, &self.aim, Need::Enabled)?;
        let (element, node) = act.required()?;
        let text = checked(&self.value, Duration::ZERO)?.0;
        match node.role {
            _ if node.is(States::CHECKABLE) => set_checked(act, node, &text),
            Role::Slider | Role::SpinButton => {
                let number = text.trim().parse().ok().filter(|number: &f64| number.is_finite());
                set_number(
                    act,
                    node,
                    number.ok_or_else(|| {
                        invalid(format!("{} is no number.", brief(&text, 40)), "Give one such as 75 or 0.5.")
                    })?,
                    "set",
                )
            }
            Role::Combobox => choose(act, element, &text),
            Role::TextField | Role::Cell if !node.is(States::MULTILINE) && text.contains(['\n', '\t']) => {
                Err(invalid("That field holds one line, with no tabs.", "Use `type` to press Return or Tab."))
            }
            Role::TextField => act.type_text("set", &text, Manner::Set, Duration::ZERO),
            Role::Cell if node.is(States::SELECTABLE) && !text.is_empty() => {
                act.type_text("set", &format!("{text}\n"), Manner::Set, Duration::ZERO)
            }
            role => {
                Err(Code::NotSupported
                    .error(format!("A {role} has no value to set."), "Use `click`, `press` or `action`."))
            }
        }
    }
}

fn set_checked(mut act: Act, node: Node, text: &str) -> Result<Outcome> {
    let wanted = match text.trim().to_lowercase().as_str() {
        "true" | "1" | "on" | "yes" | "checked" => true,
        "false" | "0" | "off" | "no" | "unchecked" => false,
        _ => return Err(invalid(format!("A {} is true or false.", node.role), "Give one of those.")),
    };
    let element = node.element.clone();
    if node.is(States::CHECKED) == wanted && !node.is(States::MIXED) {
        return act.unchanged("set");
    }
    if node.role == Role::Radio && !wanted {
        return Err(Code::NotActionable
            .error("A radio button goes off only when another goes on.", "Set another one of its group to true."));
    }
    act.click(&element)?;
    // From mixed, a click may lead either way.
    if node.is(States::MIXED)
        && act.await_view(REACTION, |act| act.node(&element).is_ok_and(|node| !node.is(States::MIXED)))?
        && act.node(&element)?.is(States::CHECKED) != wanted
    {
        act.click(&element)?;
    }
    act.conclude("set", Some(state_check(element, States::CHECKED, wanted, true)))
}

pub fn number_of(node: &Node) -> Option<f64> {
    node.value.as_ref()?.trim().parse().ok()
}

pub fn set_number(mut act: Act, node: Node, wanted: f64, verb: &str) -> Result<Outcome> {
    let limits = act
        .cx
        .backend
        .limits(act.window(), &node.element, &act.cx.deadline)?
        .filter(|limits| limits.minimum < limits.maximum);
    if let Some(limits) = limits.filter(|limits| !(limits.minimum..=limits.maximum).contains(&wanted)) {
        let range = format!("{} to {}", number_text(limits.minimum), number_text(limits.maximum));
        return Err(invalid(
            format!("{} is outside its range, {range}.", number_text(wanted)),
            "Give a number in that range.",
        )
        .kind("out_of_range"));
    }
    let (before, same) = (number_of(&node), move |own: f64| number_text(own) == number_text(wanted));
    if before.is_some_and(same) {
        return act.unchanged(verb);
    }
    // A browser's number field takes keys alone.
    if node.role == Role::SpinButton
        && (act.insists_on_hand() || !act.perform(&node.element, Action::SetNumber(wanted))?)
    {
        return act.type_text(verb, &number_text(wanted), Manner::Set, Duration::ZERO);
    }
    if node.role != Role::SpinButton && !act.perform(&node.element, Action::SetNumber(wanted))? {
        return Err(Code::NotSupported.error("The slider does not take a number.", "Move it with `press` or `drag`."));
    }
    let check: Check = Box::new(move |_, view| {
        Ok(match view.node(&node.element).and_then(number_of) {
            None => Verdict::Unknown,
            Some(now) if same(now) => Verdict::Met,
            Some(now) if Some(now) == before => {
                Verdict::Unmet(Effect::SuspectedNoop, format!("It still stands at {}.", number_text(now)))
            }
            Some(now) => Verdict::Unmet(Effect::Partial, format!("It went to {} instead.", number_text(now))),
        })
    });
    act.conclude(verb, Some(check))
}

fn choose(mut act: Act, element: Element, label: &str) -> Result<Outcome> {
    let index = act.view.find(&element).unwrap_or_default();
    let before = act.view[index].value.clone().unwrap_or_default();
    if tidy(&before) == tidy(label) && !act.view[index].is(States::OPAQUE) {
        return act.unchanged("set");
    }
    if act.insists_on_hand() || !act.perform(&element, Action::Choose(label))? {
        if act.view[index].is(States::EDITABLE)
            || act.view.children(index).any(|child| act.view[child].role == Role::TextField)
        {
            return act.type_text("set", label, Manner::Set, Duration::ZERO);
        }
        pick_from_list(&mut act, &element, &tidy(label))?;
    }
    let label = tidy(label);
    let check: Check = Box::new(move |_, view| {
        Ok(match view.node(&element).and_then(|node| node.value.as_ref()) {
            Some(now) if tidy(now) == label => Verdict::Met,
            Some(now) => Verdict::Unmet(
                if *now == before { Effect::SuspectedNoop } else { Effect::Partial },
                format!("It shows {}.", brief(now, 80)),
            ),
            None => Verdict::Unknown,
        })
    });
    act.conclude("set", Some(check))
}

/// Opens the list and clicks the option, as a person does.
fn pick_from_list(act: &mut Act, combobox: &Element, label: &str) -> Result<()> {
    let closed = act.view.clone();
    let options = |view: &View| -> Vec<Node> {
        let is_option = |index: &usize| {
            view.is_shown(*index) && matches!(view[*index].role, Role::MenuItem | Role::ListItem | Role::Cell)
        };
        let own = view.find(combobox).map_or(0..0, |index| view.descendants(index));
        // Some lists are no part of their combobox, and are known only by being new.
        let fresh = |index: &usize| {
            own.contains(index) || (closed.find(&view[*index].element).is_none() && !view[*index].is(States::OFFSCREEN))
        };
        (0..view.len()).filter(is_option).filter(fresh).map(|index| view[index].clone()).collect()
    };
    act.click(combobox)?;
    act.release_elements();
    let opened = act.await_view(REACTION, |act| !options(&act.view).is_empty())?;
    let mut listed = options(&act.view);
    if opened && listed.iter().all(|option| option.name != label) {
        listed = options(&*act.cx.read(act.window(), &Read { reach: Reach::Everything, ..Read::default() }, true)?);
    }
    let fitting: Vec<_> = listed.iter().filter(|option| option.name == label && !option.is(States::DISABLED)).collect();
    if let [option] = fitting[..] {
        act.include(option.element.clone())?;
        let is_placed = option.visible.is_some() || option.is(States::OFFSCREEN);
        return if is_placed { act.click(&option.element) } else { act.click_in_menu(&option.element) };
    }
    if act.await_view(REACTION / 5, |act| act.window().has_menu_open())? && act.take_hand(Gesture::Menu).is_ok() {
        act.keys(&[Key::Escape])?;
        act.flush()?;
    }
    if !fitting.is_empty() {
        return Err(Error::ambiguous_option(label, fitting.len()));
    }
    let names: Vec<_> = listed.iter().take(30).map(|option| brief(&option.name, 40)).collect();
    let (message, hint) = if opened {
        (
            format!("There is no option {} to choose. There are: {}.", brief(label, 80), names.join(", ")),
            "Give an option's exact label.",
        )
    } else {
        (
            "The list did not open, or does not describe its options.".into(),
            "Click it, look with `deskhand see --screenshot FILE`, and choose with `press Down` and `press Return`.",
        )
    };
    Err(Code::ElementNotFound.error(message, hint).kind("no_such_option"))
}
