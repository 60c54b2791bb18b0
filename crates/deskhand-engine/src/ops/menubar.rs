use super::prelude::*;
use crate::action::report_new_window;
use crate::locate::label::one_of;
use crate::protocol::changes::Changes;
use crate::protocol::menu::MenuItem;
use crate::tree::menu::{MenuPath, clickable, follow};
use crate::tree::windows::contains;
use deskhand_model::StatusItem;

/// List the status items of the tray, with their menus
#[derive(Args)]
pub struct List {}

/// Click a status item, or an entry of its menu, without showing the menu
#[derive(Args)]
pub struct Click {
    /// Its title or id, or a part that no other has
    name: Name,
    /// The entry, as in "Status > Away"
    #[arg(long)]
    path: Option<MenuPath>,
    /// Let a window that it opens take the focus
    #[arg(long, action = ArgAction::SetTrue)]
    foreground: Foreground,
}

#[derive(Serialize, JsonSchema)]
pub struct StatusItemList {
    items: Vec<StatusItemInfo>,
}

#[derive(Serialize, JsonSchema)]
struct StatusItemInfo {
    id: String,
    name: String,
    tooltip: String,
    app: String,
    pid: u32,
    /// Null if it could not be read
    menu: Option<Vec<MenuItem>>,
}

impl Output for StatusItemList {
    fn print(&self, out: &mut Printer) {
        for StatusItemInfo { id, name, tooltip, pid, menu, .. } in &self.items {
            out.line(format_args!("{} id={} pid={pid}", brief(name, 120), word(id)));
            out.push_if(!tooltip.is_empty(), format_args!(" = {}", brief(tooltip, 200)));
            out.lines(menu.is_none().then_some("  (its menu could not be read)"));
            menu.iter().flatten().for_each(|entry| entry.print(out, 1));
        }
        out.or("The tray has no status items.");
    }
}

impl Op for List {
    const SPEC: Spec = Spec::read("menubar list", &["menubar list"]);

    type Output = StatusItemList;

    fn run(self, cx: &CallContext) -> Result<StatusItemList> {
        /// For each menu, so that a hung app does not use up the others' time.
        const MENU_TIMEOUT: Duration = Duration::from_millis(700);
        let info = |item: StatusItem| {
            let entries = cx.desktop.within(MENU_TIMEOUT).system().status_menu(&item);
            let menu = entries.ok().map(|entries| MenuItem::outline(&entries));
            let StatusItem { id, title, tooltip, app, .. } = item;
            StatusItemInfo { id, name: title, tooltip, app: app.name, pid: app.pid, menu }
        };
        Ok(StatusItemList { items: cx.desktop.system().status_items()?.into_iter().map(info).collect() })
    }
}

impl Op for Click {
    const SPEC: Spec = Spec::action("menubar click", &["menubar click Nextcloud --path 'Pause sync'"]);

    type Output = ActionReport;

    fn run(self, cx: &CallContext) -> Result<ActionReport> {
        let system = cx.desktop.system();
        let items = system.status_items()?;
        let item = one_of(&items, &self.name, "status item", |item| {
            [&item.title, &item.id].into_iter().filter(|name| !name.is_empty()).collect()
        })?;
        let _lock = cx.desktop.lock_process(item.app.pid)?;
        let entries = match system.status_menu(item) {
            Err(error) if error.code == Code::NotSupported && self.path.is_none() => Vec::new(),
            entries => entries?,
        };
        let empty =
            || Code::ElementNotFound.error("A submenu on that path is empty.", "Look with `deskhand menubar list`.");
        let entry =
            self.path.as_ref().map(|path| clickable(follow(&entries, path)?.ok_or_else(empty)?, path)).transpose()?;
        let before = windows_of(cx, item)?;
        let guard = (!self.foreground.0).then(|| system.guard_process(item.app.pid)).transpose()?;
        cx.desktop.send().click_status_item(item, entry.map(|entry| &entry.element))?;

        let evidence = self.wait_for_evidence(cx, item, &entries, &before)?;
        let (mut changes, now) = (Changes::default(), windows_of(cx, item)?);
        before.iter().filter(|old| !contains(&now, old)).for_each(|closed| changes.closed(closed));
        for opened in now.iter().filter(|window| !contains(&before, window)) {
            report_new_window(cx, opened, &mut changes)?;
            cx.session.set_target(opened);
        }
        let of_entry = entry.map(|entry| format!("{} of ", brief(&entry.name, 80))).unwrap_or_default();
        Ok(ActionReport {
            changes: Some(changes),
            disturbed: guard.map(|guard| guard.disturbances()).unwrap_or_default(),
            ..ActionReport::by_evidence(format!("click {of_entry}status item {}", word(&item.id)), evidence)
        })
    }
}

impl Click {
    /// Waits until a window opens or closes, the entry's state changes, or the item goes. A title or a tooltip may be
    /// counting something, so neither is evidence.
    fn wait_for_evidence(
        &self,
        cx: &CallContext,
        item: &StatusItem,
        entries: &[Node],
        before: &[Window],
    ) -> Result<Option<Evidence>> {
        const RESPONSE_TIMEOUT: Duration = Duration::from_millis(1000);
        const POLL: Duration = Duration::from_millis(40);
        let entry_states = |entries: &[Node]| Some(follow(entries, self.path.as_ref()?).ok()??.states);
        let has_toggled = |now: &StatusItem| {
            let fresh = cx.desktop.within(RESPONSE_TIMEOUT).system().status_menu(now);
            // An item that does not answer has no menu.
            fresh.is_ok_and(|fresh| !fresh.is_empty() && entry_states(&fresh) != entry_states(entries))
        };
        cx.deadline().at_most(RESPONSE_TIMEOUT).poll(POLL, || {
            let windows = windows_of(cx, item)?;
            if windows.len() != before.len() || !windows.iter().all(|window| contains(before, window)) {
                return Ok(Some(Evidence::WindowChange));
            }
            let now = cx.desktop.system().status_item(&item.element)?;
            Ok(now.is_none_or(|now| has_toggled(&now)).then_some(Evidence::Readback))
        })
    }
}

fn windows_of(cx: &CallContext, item: &StatusItem) -> Result<Vec<Window>> {
    Ok(cx.desktop.windows()?.into_iter().filter(|window| window.app.pid == item.app.pid).collect())
}
