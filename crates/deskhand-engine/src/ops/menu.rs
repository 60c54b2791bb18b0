use super::prelude::*;
use crate::protocol::menu::MenuItem;
use crate::tree::menu::{self, MenuPath};
use crate::tree::view::incomplete_read;

/// How many menu buttons are opened in search of a path that names none of them.
const MAX_BUTTONS: usize = 4;

/// List a window's menus, or an element's own or context menu, with shortcuts and checked states
#[derive(Args)]
pub struct List {
    /// Only this submenu, as in "File > Recent"
    #[arg(long)]
    path: Option<MenuPath>,
    #[command(flatten)]
    element: ElementArgs,
    /// Borrow the person's pointer, keyboard and focus, if the menu must be opened
    #[arg(long, action = ArgAction::SetTrue, add = NotInSteps)]
    foreground: Foreground,
    #[command(flatten)]
    target: Target,
}

/// Click an item of the menu bar, of a menu button, of the open menu, or of an element's context menu
#[derive(Args)]
pub struct Click {
    /// As in "File > Save As"; case, mnemonics and a trailing ellipsis do not matter
    #[arg(long)]
    path: MenuPath,
    #[command(flatten)]
    element: ElementArgs,
    #[command(flatten)]
    action_args: ActionArgs,
    #[command(flatten)]
    target: Target,
}

/// Where a window's menus begin: an open menu if there is one, then the bar, then menu buttons.
fn top_level(cx: &CallContext, view: &View) -> Result<Vec<Node>> {
    let top = [menu::open_items(view, None), gestures::menu_bar_items(cx, view)?, menu::buttons_of(view)].concat();
    match top.is_empty() {
        true if cx.desktop.trees().is_treeless(&view.window) && cx.desktop.text_reader().is_some() => {
            Err(incomplete_read(view)
                .with_hint("OCR reads its menus: `click` each item of the path by its text, in turn."))
        }
        true if !view.is_complete() => Err(incomplete_read(view)),
        true => Err(Code::NotSupported
            .error(
                format!("{} has no menu bar and no menu button.", WindowRef::of(&view.window)),
                "For a context menu, name its element with --on.",
            )
            .kind(ErrorKind::NoMenu)),
        false => Ok(top),
    }
}

/// Where commands go to the window that has the keyboard, and are disabled without one, gives it to this window. Returns
/// whether that applies, which it does not while a menu is open.
fn enable_commands(action: &mut PendingAction) -> Result<bool> {
    let applies = action.driver.cx.platform().has_app_menu_bar() && !action.driver.window().has_menu_open();
    if applies {
        action.take_keyboard()?;
    }
    Ok(applies)
}

/// Runs work that opens menus, and closes them again if it fails.
fn closing_on_error<T>(driver: &mut Driver, work: impl FnOnce(&mut Driver) -> Result<T>) -> Result<T> {
    work(driver).inspect_err(|_| drop(gestures::close_menus(driver)))
}

/// The level where a path begins. It may leave out a menu button, which often has no name that a person would know.
fn first_level(driver: &mut Driver, path: &MenuPath) -> Result<Vec<Node>> {
    if let Some(subject) = driver.subject() {
        return gestures::require_menu(driver, &subject);
    }
    let top = top_level(driver.cx, driver.view())?;
    let begins = |level: &[Node]| path.0.first().is_none_or(|first| menu::pick(level, first, &[]).is_ok());
    if begins(&top) || !only_buttons(&top) {
        return Ok(top);
    }
    if let Some(Err(error)) = path.0.first().map(|first| menu::pick(&top, first, &[]))
        && error.code == Code::AmbiguousTarget
    {
        let hint = "Name the button with --on, and leave it out of --path; `deskhand find --role button` gives refs.";
        return Err(error.with_hint(hint));
    }
    let mut seen = top.clone();
    for button in top.iter().take(MAX_BUTTONS) {
        let items = gestures::open_menu(driver, &button.element)?;
        if begins(&items) {
            return Ok(items);
        }
        gestures::close_menus(driver)?;
        seen.extend(items);
    }
    Ok(seen)
}

fn only_buttons(top: &[Node]) -> bool {
    top.iter().all(|item| item.role == Role::Button)
}

/// The item at the end of a path, if it can be found without opening a menu.
fn closed_item(top: &[Node], path: &MenuPath) -> Result<Option<Node>> {
    if only_buttons(top) { Ok(None) } else { menu::follow(top, path).map(|item| item.cloned()) }
}

#[derive(Serialize, JsonSchema)]
pub struct MenuList {
    pub items: Vec<MenuItem>,
    #[serde(skip)]
    window: Option<WindowRef>,
}

impl Output for MenuList {
    fn print(&self, out: &mut Printer) {
        out.line("menus of ").push(self.window.as_ref().map(WindowRef::with_app).unwrap_or_default());
        self.items.iter().for_each(|item| item.print(out, 1));
    }
}

impl Op for List {
    const SPEC: Spec = Spec {
        timeout: ACTION_TIMEOUT,
        opens_menus: true,
        ..Spec::read("menu list", &["menu list --app mousepad", "menu list --on e12"])
    };

    type Output = MenuList;

    fn run(self, cx: &CallContext) -> Result<MenuList> {
        let path = self.path.clone().unwrap_or_default();
        let known = if self.element.is_given() { None } else { self.without_opening(cx, &path)? };
        let items = known.map_or_else(|| self.by_opening(cx, &path), Ok)?;
        Ok(MenuList { items: MenuItem::outline(&items), window: cx.window().as_ref().map(WindowRef::of) })
    }
}

impl List {
    fn without_opening(&self, cx: &CallContext, path: &MenuPath) -> Result<Option<Vec<Node>>> {
        let window = locate::window(cx, &self.target, None, Purpose::Read)?;
        let top = top_level(cx, &*cx.desktop.trees().read_passive(&window, &Read::default())?)?;
        Ok(match path.0.is_empty() {
            true => Some(top).filter(|top| top.iter().any(|item| !item.children.is_empty() || !menu::is_submenu(item))),
            false => closed_item(&top, path)?.map(|item| item.children).filter(|items| !items.is_empty()),
        })
    }

    fn by_opening(&self, cx: &CallContext, path: &MenuPath) -> Result<Vec<Node>> {
        cx.access
            .permit_operation(&Click::SPEC)
            .map_err(|denied| denied.prefixed("This menu must be opened to be read. "))?;
        let action_args = ActionArgs { foreground: self.foreground, ..ActionArgs::default() };
        let target = cx.window().as_ref().map_or(self.target.clone(), Target::of);
        let mut action = PendingAction::begin(cx, &target, &action_args, &self.element, Requirement::Enabled)?;
        enable_commands(&mut action)?;
        gestures::require_closable(&mut action.driver)?;
        let items = closing_on_error(&mut action.driver, |driver| {
            let mut top = first_level(driver, path)?;
            if driver.subject().is_some() || !path.0.is_empty() {
                return gestures::open_submenus(driver, top, &path.0);
            }
            let bar = top.iter().filter(|item| item.role == Role::MenuItem).count();
            for opener in top.iter_mut().take(if bar > 0 { bar } else { MAX_BUTTONS }) {
                opener.children = gestures::open_menu(driver, &opener.element)?;
                gestures::close_menus(driver)?;
            }
            Ok(top)
        })?;
        gestures::close_menus(&mut action.driver).map(|()| items)
    }
}

impl Op for Click {
    const SPEC: Spec = Spec::action(
        "menu click",
        &["menu click --path 'File > Save As'", "menu click --on cell:B2 --path 'Clear Contents'"],
    );

    type Output = InputReport;

    fn check(&self) -> Result<Duration> {
        self.element.check().map(|()| self.action_args.time())
    }

    fn run(self, cx: &CallContext) -> Result<InputReport> {
        let mut action =
            PendingAction::begin(cx, &self.target, &self.action_args, &self.element, Requirement::Enabled)?;
        let is_of_app = enable_commands(&mut action)? && !self.element.is_given();
        let driver = &mut action.driver;
        let menu = if is_of_app { gestures::menu_of_path(cx, driver.view(), &self.path)? } else { None };
        let item = match driver.subject() {
            Some(_) => None,
            None if let Some(Ok(item)) = menu.map(|menu| closed_item(&[menu], &self.path)) => item,
            None => closed_item(&top_level(cx, driver.view())?, &self.path)?,
        };
        let quits = item.as_ref().is_some_and(|item| crate::action::has_quit_shortcut(cx, item));
        // Some apps fill a submenu, or bring an item's state up to date, only when the menu opens.
        let may_change = |item: &Node| item.is(States::DISABLED | States::POPUP) && item.children.is_empty();
        let direct = item.filter(|item| {
            // An app's own bar is up to date once the window has the keyboard.
            let is_ready = is_of_app && self.action_args.foreground.0 && !item.is(States::POPUP);
            !item.children.is_empty()
                || (item.is(States::OFFSCREEN) && (is_ready || !driver.prefers_input(Gesture::Menu, may_change(item))))
        });
        let mut readback = None;
        if let Some(item) = direct {
            driver.pin(menu::clickable(&item, &self.path)?.element.clone())?;
            readback = driver.perform(&item.element, Action::Press)?.then(|| toggle_readback(item));
        }
        if readback.is_none() {
            closing_on_error(driver, |driver| {
                let level = first_level(driver, &self.path)?;
                gestures::click_through(driver, level, &self.path)
            })?;
        }
        action.reset_baseline();
        action.quits = quits;
        let verb = if cx.is_step { "menu".into() } else { format!("menu {}", brief(&self.path.0.join(" > "), 200)) };
        action.conclude(&verb, readback)
    }
}

/// Reads back that an item's check mark has changed. It is tried for every item, as Qt does not say which are checkable.
fn toggle_readback(item: Node) -> Readback {
    Box::new(move |desktop, view| {
        let request = Read { root: Some(item.element.clone()), ..Read::default() };
        let now = desktop.trees().read_after_input(&view.window, &request).ok();
        let is_checked = now.and_then(|now| Some(now.node(&item.element)?.is(States::CHECKED)));
        Ok(Verdict::met_if(is_checked == Some(!item.is(States::CHECKED))))
    })
}
