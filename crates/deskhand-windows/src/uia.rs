//! What UI Automation's properties mean, and which pattern does what.

use deskhand_model::*;

constants! {
    windows::Win32::UI::Accessibility, i32:
    RUNTIME_ID = 30000 is UIA_RuntimeIdPropertyId,
    BOUNDS = 30001 is UIA_BoundingRectanglePropertyId,
    PROCESS = 30002 is UIA_ProcessIdPropertyId,
    CONTROL_TYPE = 30003 is UIA_ControlTypePropertyId,
    NAME = 30005 is UIA_NamePropertyId,
    ACCELERATOR = 30006 is UIA_AcceleratorKeyPropertyId,
    FOCUSED = 30008 is UIA_HasKeyboardFocusPropertyId,
    ENABLED = 30010 is UIA_IsEnabledPropertyId,
    AUTOMATION_ID = 30011 is UIA_AutomationIdPropertyId,
    HELP = 30013 is UIA_HelpTextPropertyId,
    PASSWORD = 30019 is UIA_IsPasswordPropertyId,
    WINDOW = 30020 is UIA_NativeWindowHandlePropertyId,
    OFFSCREEN = 30022 is UIA_IsOffscreenPropertyId,
    FRAMEWORK = 30024 is UIA_FrameworkIdPropertyId,
    EXPANDS = 30028 is UIA_IsExpandCollapsePatternAvailablePropertyId,
    INVOKES = 30031 is UIA_IsInvokePatternAvailablePropertyId,
    HAS_RANGE = 30033 is UIA_IsRangeValuePatternAvailablePropertyId,
    SCROLLS = 30034 is UIA_IsScrollPatternAvailablePropertyId,
    SCROLLS_INTO_VIEW = 30035 is UIA_IsScrollItemPatternAvailablePropertyId,
    SELECTS = 30036 is UIA_IsSelectionItemPatternAvailablePropertyId,
    HAS_TEXT = 30040 is UIA_IsTextPatternAvailablePropertyId,
    TOGGLES = 30041 is UIA_IsTogglePatternAvailablePropertyId,
    HAS_VALUE = 30043 is UIA_IsValuePatternAvailablePropertyId,
    VALUE = 30045 is UIA_ValueValuePropertyId,
    READ_ONLY = 30046 is UIA_ValueIsReadOnlyPropertyId,
    NUMBER = 30047 is UIA_RangeValueValuePropertyId,
    MINIMUM = 30049 is UIA_RangeValueMinimumPropertyId,
    MAXIMUM = 30050 is UIA_RangeValueMaximumPropertyId,
    STEP = 30052 is UIA_RangeValueSmallChangePropertyId,
    EXPANSION = 30070 is UIA_ExpandCollapseExpandCollapseStatePropertyId,
    SELECTED = 30079 is UIA_SelectionItemIsSelectedPropertyId,
    TOGGLE = 30086 is UIA_ToggleToggleStatePropertyId,
    FIRST_TYPE = 50000 is UIA_ButtonControlTypeId,
    MENU_BAR = 50010 is UIA_MenuBarControlTypeId,
    THUMB = 50027 is UIA_ThumbControlTypeId,
    TITLE_BAR = 50037 is UIA_TitleBarControlTypeId,
    LAST_TYPE = 50038 is UIA_SeparatorControlTypeId,
}

/// What one cache request asks of each element.
pub const CACHED: [i32; 32] = [
    RUNTIME_ID,
    BOUNDS,
    PROCESS,
    CONTROL_TYPE,
    NAME,
    ACCELERATOR,
    FOCUSED,
    ENABLED,
    AUTOMATION_ID,
    HELP,
    PASSWORD,
    WINDOW,
    OFFSCREEN,
    FRAMEWORK,
    EXPANDS,
    INVOKES,
    HAS_RANGE,
    SCROLLS,
    SCROLLS_INTO_VIEW,
    SELECTS,
    HAS_TEXT,
    TOGGLES,
    HAS_VALUE,
    VALUE,
    READ_ONLY,
    NUMBER,
    MINIMUM,
    MAXIMUM,
    STEP,
    EXPANSION,
    SELECTED,
    TOGGLE,
];

/// By control type, from the first to the last.
const ROLES: [Role; (LAST_TYPE - FIRST_TYPE + 1) as usize] = {
    use Role::*;
    [
        Button,
        Group,
        Checkbox,
        Combobox,
        TextField,
        Link,
        Image,
        ListItem,
        List,
        Menu,
        MenuBar,
        MenuItem,
        Progress,
        Radio,
        ScrollBar,
        Slider,
        SpinButton,
        StatusBar,
        TabList,
        Tab,
        Text,
        Toolbar,
        Tooltip,
        Tree,
        TreeItem,
        Group,
        Group,
        Group,
        Table,
        Row,
        Document,
        Button,
        Dialog,
        Group,
        Row,
        ColumnHeader,
        Table,
        Group,
        Separator,
    ]
};

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    None,
    Flag(bool),
    Number(f64),
    Text(String),
}

/// An element's properties. One whose pattern is missing has a default that means nothing: an element that cannot
/// be toggled says that it is indeterminate.
pub trait Facts {
    fn get(&self, property: i32) -> Value;

    fn is(&self, property: i32) -> bool {
        self.get(property) == Value::Flag(true)
    }

    fn number(&self, property: i32) -> f64 {
        if let Value::Number(number) = self.get(property) { number } else { 0.0 }
    }

    fn text(&self, property: i32) -> String {
        if let Value::Text(text) = self.get(property) { text } else { String::new() }
    }
}

/// `None` for what a person would not count: the frame, a part of a control, and what is hidden.
pub fn describe(facts: &impl Facts, element: Element, bounds: Rect<InWindow>) -> Option<Node> {
    let kind = facts.number(CONTROL_TYPE) as i32;
    let mut role =
        usize::try_from(kind - FIRST_TYPE).ok().and_then(|index| ROLES.get(index).copied()).unwrap_or(Role::Group);
    let offscreen = facts.is(OFFSCREEN);
    let hidden = offscreen && bounds.is_empty() && !facts.is(SCROLLS_INTO_VIEW);
    if hidden || matches!(kind, THUMB | TITLE_BAR) {
        return None;
    }
    let is_web = matches!(&*facts.text(FRAMEWORK), "Chrome" | "Gecko");
    let writable = facts.is(HAS_VALUE) && !facts.is(READ_ONLY);
    let mut states = States::empty();
    match role {
        Role::Document if is_web => states |= States::PAGE,
        Role::Document if facts.is(HAS_TEXT) || writable => (role, states) = (Role::TextField, States::MULTILINE),
        // A data item with a value is a spreadsheet's cell.
        Role::Row if facts.is(HAS_VALUE) => role = Role::Cell,
        Role::Group if facts.is(SCROLLS) => role = Role::ScrollArea,
        Role::Menu | Role::Tooltip => states |= States::OVERLAY,
        _ => {}
    }
    let (toggle, expansion) = (facts.number(TOGGLE), facts.number(EXPANSION));
    let (toggles, expands) = (facts.is(TOGGLES), facts.is(EXPANDS) && expansion < 3.0);
    let selected = facts.is(SELECTS) && facts.is(SELECTED);
    let is_radio = role == Role::Radio;
    for (state, holds) in [
        (States::DISABLED, !facts.is(ENABLED)),
        (States::FOCUSED, facts.is(FOCUSED)),
        (States::SECURE, facts.is(PASSWORD)),
        (States::OFFSCREEN, offscreen && bounds.is_empty()),
        (States::READONLY, role == Role::TextField && facts.is(HAS_VALUE) && !writable),
        (States::EDITABLE, role == Role::Combobox && writable),
        (States::CHECKABLE, toggles || is_radio),
        (States::CHECKED, (toggles && toggle == 1.0) || (is_radio && selected)),
        (States::MIXED, toggles && toggle == 2.0),
        (States::SELECTABLE | States::WANTS_ACTION, facts.is(SELECTS) && !is_radio),
        (States::SELECTED, selected && !is_radio),
        (States::COLLAPSED, expands && expansion == 0.0),
        (States::EXPANDED, expands && expansion > 0.0),
        (States::POPUP, expands && matches!(role, Role::Combobox | Role::MenuItem)),
        (States::CLICKABLE | States::WANTS_ACTION, facts.is(INVOKES) && !role.is_control() && role != Role::Text),
        (States::SCROLLS, facts.is(SCROLLS)),
        // XAML and WPF hand a row's container to other content as it scrolls.
        (States::RECYCLES, role.is_collection() && !is_web),
    ] {
        states |= if holds { state } else { States::empty() };
    }
    let name = facts.text(NAME);
    let value = match role {
        _ if states.contains(States::SECURE) => None,
        Role::Link | Role::Document => None,
        _ if facts.is(HAS_RANGE) => Some(number_text(facts.number(NUMBER))),
        _ if facts.is(HAS_VALUE) => Some(Text::from_utf16_offsets(&facts.text(VALUE), None).content),
        _ => None,
    };
    Some(Node {
        value: value.filter(|value| role.holds_text() || !(value.is_empty() || *value == name)),
        name,
        states,
        bounds: Some(bounds),
        identifier: facts.text(AUTOMATION_ID),
        description: facts.text(HELP),
        shortcut: facts.text(ACCELERATOR).to_lowercase(),
        ..Node::new(element, role)
    })
}

/// A call of a pattern.
#[derive(Clone, Debug, PartialEq)]
pub enum Call {
    Invoke,
    Toggle,
    Select,
    Expand(bool),
    SetValue(String),
    SetNumber(f64),
    ScrollIntoView,
    Scroll { dx: i32, dy: i32 },
    SetFocus,
}

/// Each native action that needs no argument, with the property that tells whether an element has it.
pub const NATIVE: [(&str, i32, Call); 3] =
    [("Invoke", INVOKES, Call::Invoke), ("Toggle", TOGGLES, Call::Toggle), ("SelectItem", SELECTS, Call::Select)];

/// `None` if no pattern does it. Nothing may be tried after a call, so each must be sure to mean what was asked.
pub fn plan(facts: &impl Facts, node: &Node, action: Action, in_front: bool) -> Option<Call> {
    let with = |pattern, call| facts.is(pattern).then_some(call);
    let writable = |text: String| with(HAS_VALUE, Call::SetValue(text)).filter(|_| !facts.is(READ_ONLY));
    match action {
        // Invoking a list's item opens it, as a double click does.
        Action::Press if node.role != Role::TextField => with(TOGGLES, Call::Toggle)
            .or(with(SELECTS, Call::Select))
            .or(with(INVOKES, Call::Invoke))
            .or(with(EXPANDS, Call::Expand(!node.is(States::EXPANDED)))),
        Action::Select => with(SELECTS, Call::Select),
        // It brings the window to the front.
        Action::Focus => in_front.then_some(Call::SetFocus),
        Action::Expand(open) => with(EXPANDS, Call::Expand(open)),
        Action::ScrollIntoView => with(SCROLLS_INTO_VIEW, Call::ScrollIntoView),
        Action::Scroll { dx, dy } => with(SCROLLS, Call::Scroll { dx, dy }),
        Action::SetNumber(number) => with(HAS_RANGE, Call::SetNumber(number)),
        Action::SetText(text) => writable(text.into()),
        // There is no call that inserts. Writing a document anew would lose its formatting, and a secret is not told.
        Action::InsertText(text) => {
            let old = facts.text(VALUE);
            let is_safe = !node.is(States::SECURE) && (old.is_empty() || !node.is(States::MULTILINE));
            writable(old + text).filter(|_| is_safe)
        }
        Action::Native(name) => NATIVE
            .into_iter()
            .find(|(own, pattern, _)| own.eq_ignore_ascii_case(name) && facts.is(*pattern))
            .map(|(.., call)| call),
        _ => None,
    }
}

const GONE: u32 = 0x8004_0201;
const DISABLED: u32 = 0x8004_0200;
const UNSUPPORTED: u32 = 0x8004_0204;
const TIMED_OUT: u32 = 0x8013_1505;
const INVALID_OPERATION: u32 = 0x8013_1509;
const DENIED: u32 = 0x8007_0005;
const NOT_IMPLEMENTED: u32 = 0x8000_4001;
pub const TRANSIENT: u32 = 0x8000_4005;

pub fn error(code: u32) -> Error {
    match code {
        GONE => Code::StaleRef.error("The element has gone.", "Run `deskhand see`.").kind("gone"),
        DISABLED => {
            Code::NotActionable.error("It has just been disabled.", "Do what enables it first.").kind("disabled")
        }
        TIMED_OUT => Error::unresponsive(),
        DENIED => elevated(),
        // The bindings give "no result" as an error with the code zero.
        0 | UNSUPPORTED | NOT_IMPLEMENTED | INVALID_OPERATION => {
            Code::NotSupported.error("The app does not offer that through UI Automation.", "Use a picture and --at.")
        }
        _ => Code::ActionFailed.error(format!("Windows answered with the error {code:#010x}."), "Try again."),
    }
}

pub fn elevated() -> Error {
    let hint = "Start the app, or deskhand's daemon, so that both have the same rights.";
    Code::PermDenied
        .error("The app runs with more rights than deskhand, so Windows keeps us out.", hint)
        .kind("elevated")
}

/// What a pattern's failure says about the input. A call that opens a modal dialog runs, and then times out.
pub fn sent(code: u32) -> Result<Sent> {
    match code {
        0 | UNSUPPORTED | NOT_IMPLEMENTED | INVALID_OPERATION => Ok(Sent::No),
        DISABLED | DENIED => Err(error(code)),
        _ => Ok(Sent::Maybe),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// With the defaults that UI Automation gives for missing patterns.
    struct Fake(Vec<(i32, Value)>);

    impl Facts for Fake {
        fn get(&self, property: i32) -> Value {
            let defaults = [
                (TOGGLE, Value::Number(2.0)),
                (EXPANSION, Value::Number(3.0)),
                (READ_ONLY, Value::Flag(true)),
                (ENABLED, Value::Flag(true)),
            ];
            self.0
                .iter()
                .cloned()
                .chain(defaults)
                .find(|(own, _)| *own == property)
                .map_or(Value::None, |(_, value)| value)
        }
    }

    fn fake(kind: i32, flags: &[i32]) -> Fake {
        Fake(
            flags
                .iter()
                .map(|flag| (*flag, Value::Flag(true)))
                .chain([(CONTROL_TYPE, Value::Number(kind.into()))])
                .collect(),
        )
    }

    fn field(kind: i32, text: &str, flags: &[i32]) -> Fake {
        let mut field = fake(kind, &[flags, &[HAS_VALUE]].concat());
        field.0.extend([(READ_ONLY, Value::Flag(false)), (VALUE, Value::Text(text.into()))]);
        field
    }

    fn node(fake: &Fake) -> Node {
        describe(fake, Element::new(0), Rect::new(0, 0, 9, 9)).unwrap()
    }

    #[test]
    fn the_default_of_a_missing_pattern_is_no_state() {
        assert_eq!(node(&fake(50000, &[INVOKES])).states, States::empty());
        assert_eq!(node(&fake(50002, &[TOGGLES])).states.names(), ["mixed"]);
        assert_eq!(node(&fake(50013, &[SELECTS, SELECTED])).states.names(), ["checked"]);
        assert_eq!(node(&fake(50024, &[EXPANDS])).states.names(), [""; 0]);
        assert_eq!(node(&fake(59999, &[])).role, Role::Group);
    }

    #[test]
    fn a_password_has_no_value_and_is_never_written_over_by_an_insert() {
        let password = field(50004, "hunter2", &[PASSWORD]);
        assert_eq!(node(&password).value, None);
        assert_eq!(plan(&password, &node(&password), Action::InsertText("x"), false), None);
    }

    #[test]
    fn a_call_means_what_was_asked_or_is_not_made() {
        let planned = |fake: Fake, action| plan(&fake, &node(&fake), action, false);
        assert_eq!(planned(fake(50007, &[INVOKES, SELECTS]), Action::Press), Some(Call::Select));
        assert_eq!(planned(field(50004, "Ad", &[]), Action::InsertText("a")), Some(Call::SetValue("Ada".into())));
        assert_eq!(planned(field(50030, "rich", &[]), Action::InsertText("a")), None);
        assert_eq!(planned(fake(50004, &[HAS_VALUE]), Action::SetText("a")), None);
        assert_eq!(planned(fake(50000, &[INVOKES]), Action::Focus), None);
    }

    #[test]
    fn an_invoke_that_times_out_or_closes_its_window_may_have_run() {
        assert_eq!(
            [TIMED_OUT, GONE, UNSUPPORTED, 0].map(|code| sent(code).unwrap()),
            [Sent::Maybe, Sent::Maybe, Sent::No, Sent::No]
        );
        assert_eq!(sent(DENIED).unwrap_err().code, Code::PermDenied);
    }
}
