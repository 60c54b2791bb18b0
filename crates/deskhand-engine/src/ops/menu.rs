use super::prelude::*;
use crate::menu::{self, Path};
use crate::tree::locate::unproven;

/// A path that names no menu button is looked for behind this many.
const MOST_BUTTONS: usize = 4;

/// List a window's menus, or an element's own or context menu, with shortcuts and checked states
#[derive(Args)]
pub struct List {
    /// Only this submenu, as in "File > Recent"
    #[arg(long)]
    path: Option<Path>,
    #[command(flatten)]
    aim: Aim,
    #[command(flatten)]
    target: Target,
}

/// Click an item of the menu bar, of a menu button, of the open menu, or of an element's context menu
#[derive(Args)]
pub struct Click {
    /// As in "File > Save As"; case, mnemonics and a trailing ellipsis do not matter
    #[arg(long)]
    path: Path,
    #[command(flatten)]
    aim: Aim,
    #[command(flatten)]
    acting: Acting,
    #[command(flatten)]
    target: Target,
}

/// Where a window's menus begin: an open menu if there is one, then the bar, then menu buttons.
fn top_level(cx: &Cx, view: &View) -> Result<Vec<Node>> {
    let top = [menu::open_items(view, None), menu::bar_of(cx, view)?, menu::buttons_of(view)].concat();
    match top.is_empty() {
        true if !view.is_complete() => Err(unproven(view)),
        true => Err(Code::NotSupported
            .error(
                format!("{} has no menu bar and no menu button.", target::describe(&view.window)),
                "For a context menu, name its element with --on.",
            )
            .kind("no_menu")),
        false => Ok(top),
    }
}

/// Runs what opens menus, and closes them again if it fails.
fn tidily<T>(act: &mut Act, work: impl FnOnce(&mut Act) -> Result<T>) -> Result<T> {
    work(act).inspect_err(|_| drop(act.close_menus()))
}

/// The level where a path begins. It may leave out a menu button, which often has no name that a person would know.
fn entrance(act: &mut Act, path: &Path) -> Result<Vec<Node>> {
    if let Some(subject) = act.subject.clone() {
        return act.open_menu(&subject);
    }
    let top = top_level(act.cx, &act.view)?;
    let begins = |level: &[Node]| path.0.first().is_none_or(|first| menu::pick(level, first, &[]).is_ok());
    if begins(&top) || !only_buttons(&top) {
        return Ok(top);
    }
    let mut seen = top.clone();
    for button in top.iter().take(MOST_BUTTONS) {
        let items = act.open_menu(&button.element)?;
        if begins(&items) {
            return Ok(items);
        }
        act.close_menus()?;
        seen.extend(items);
    }
    Ok(seen)
}

fn only_buttons(top: &[Node]) -> bool {
    top.iter().all(|item| item.role == Role::Button)
}

/// The item at the end of a path, if it can be told without opening a menu.
fn closed_item(top: &[Node], path: &Path) -> Result<Option<Node>> {
    if only_buttons(top) { Ok(None) } else { menu::follow(top, path).map(|item| item.cloned()) }
}

impl Op for List {
    const SPEC: Spec =
        Spec { timeout: ACTION_TIME, ..Spec::read("menu list", &["menu list --app mousepad", "menu list --on e12"]) };

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        let path = self.path.clone().unwrap_or_default();
        let known = if self.aim.is_given() { None } else { self.without_opening(cx, &path)? };
        let items = known.map_or_else(|| self.by_opening(cx, &path), Ok)?;
        let (json, lines) = menu::outline(&items, 1);
        Ok(Outcome::new(
            json!({"items": json}),
            format!("menus of {}{lines}", cx.named.as_ref().map(target::line).unwrap_or_default()),
        ))
    }
}

impl List {
    fn without_opening(&self, cx: &mut Cx, path: &Path) -> Result<Option<Vec<Node>>> {
        let window = cx.window(&self.target, None, Purpose::Read)?;
        let top = top_level(cx, &*cx.look(&window, &Read::default())?)?;
        Ok(match path.0.is_empty() {
            true => Some(top).filter(|top| top.iter().any(|item| !item.children.is_empty() || !menu::is_submenu(item))),
            false => closed_item(&top, path)?.map(|item| item.children).filter(|items| !items.is_empty()),
        })
    }

    fn by_opening(&self, cx: &mut Cx, path: &Path) -> Result<Vec<Node>> {
        cx.permit(&Click::SPEC, false).map_err(|denied| denied.prefixed("This menu must be opened to be read. "))?;
        let (acting, target) = (Acting::default(), cx.named.as_ref().map_or(self.target.clone(), Target::of));
        let mut act = Act::begin(cx, &target, &acting, &self.aim, Need::Enabled)?;
        let items = tidily(&mut act, |act| {
            let mut top = entrance(act, path)?;
            if act.subject.is_some() || !path.0.is_empty() {
                return act.descend(top, &path.0);
            }
            let bar = top.iter().filter(|item| item.role == Role::MenuItem).count();
            for opener in top.iter_mut().take(if bar > 0 { bar } else { MOST_BUTTONS }) {
                opener.children = act.open_menu(&opener.element)?;
                act.close_menus()?;
            }
            Ok(top)
        })?;
        act.close_menus().map(|()| items)
    }
}

impl Op for Click {
    const SPEC: Spec = Spec::action(
        "menu click",
        &["menu click --path 'File > Save As'", "menu click --on cell:B2 --path 'Clear Contents'"],
    );

    fn check(&self) -> Result<Duration> {
        self.aim.check().map(|()| self.acting.time())
    }

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        let mut act = Act::begin(cx, &self.target, &self.acting, &self.aim, Need::Enabled)?;
        let (verb, found) = (format!("menu {}", brief(&self.path.0.join(" > "), 200)), act.view.clone());
        let item = if act.subject.is_some() { None } else { closed_item(&top_level(act.cx, &act.view)?, &self.path)? };
        // Some apps fill a submenu, or bring an item's state up to date, only when the menu opens.
        let may_change = |item: &Node| item.is(States::DISABLED | States::POPUP) && item.children.is_empty();
        let direct = item.filter(|item| {
            !item.children.is_empty()
                || (item.is(States::OFFSCREEN) && !act.wants_hand(Gesture::Menu, may_change(item)))
        });
        let mut check = None;
        if let Some(item) = direct {
            act.include(menu::clickable(&item, &self.path)?.element.clone())?;
            check = act.perform(&item.element, Action::Press)?.then(|| flips(item));
        }
        if check.is_none() {
            tidily(&mut act, |act| entrance(act, &self.path).and_then(|level| act.click_through(level, &self.path)))?;
        }
        act.judge_against(found);
        act.conclude(&verb, check)
    }
}

/// Any item may turn out to have a tick: Qt does not say which can.
fn flips<'a>(item: Node) -> Check<'a> {
    Box::new(move |cx, view| {
        let now =
            cx.backend.read(&view.window, &Read { root: Some(item.element.clone()), ..Read::default() }, &cx.deadline);
        let now = now.map(|reading| View::new(view.window.clone(), reading)).ok();
        let flipped =
            now.and_then(|now| Some(now.node(&item.element)?.is(States::CHECKED) != item.is(States::CHECKED)));
        Ok(if flipped == Some(true) { Verdict::Met } else { Verdict::Unknown })
    })
}
