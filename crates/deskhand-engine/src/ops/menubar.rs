use super::prelude::*;
use crate::act::{disturbed, introduce};
use crate::menu::{self, Path};
use crate::tree::diff::Report;
use deskhand_model::StatusItem;

/// List the status items of the tray, with their menus
#[derive(Args)]
pub struct List {}

/// Click a status item, or an entry of its menu, without showing the menu
#[derive(Args)]
pub struct Click {
    /// Its title or id, or a part that no other has
    name: String,
    /// The entry, as in "Status > Away"
    #[arg(long)]
    path: Option<Path>,
    /// Let a window that it opens take the focus
    #[arg(long)]
    foreground: bool,
}

fn permitted(cx: &Cx) -> Result<Vec<StatusItem>> {
    let mut items = cx.backend.status_items(&cx.deadline)?;
    let denied = cx.all_windows()?.1;
    items.retain(|item| {
        let names = [&item.app.aliases[..], std::slice::from_ref(&item.id)].concat();
        cx.permit_app(&names).is_ok() && denied.iter().all(|window| window.app.pid != item.app.pid)
    });
    Ok(items)
}

impl Op for List {
    const SPEC: Spec = Spec::read("menubar list", &["menubar list"]);

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        /// For each menu, so that a hung app does not use up the others' time.
        const PATIENCE: Duration = Duration::from_millis(700);
        let row = |item: StatusItem| {
            let entries = cx.backend.status_menu(&item, &cx.deadline.at_most(PATIENCE));
            let (menu, lines) = entries
                .map_or((Value::Null, "\n  (its menu could not be read)".into()), |entries| menu::outline(&entries, 1));
            let tip = if item.tooltip.is_empty() { String::new() } else { format!(" = {}", brief(&item.tooltip, 200)) };
            let line = format!("{} id={} pid={}{tip}{lines}", brief(&item.title, 120), word(&item.id), item.app.pid);
            (
                json!({"id": item.id, "name": item.title, "tooltip": item.tooltip, "app": item.app.name, "pid": item.app.pid, "menu": menu}),
                line,
            )
        };
        let (items, lines): (Vec<_>, Vec<_>) = permitted(cx)?.into_iter().map(row).unzip();
        Ok(Outcome::new(json!({"items": items}), listed(lines, "The tray has no status items.")))
    }
}

impl Op for Click {
    const SPEC: Spec = Spec::action("menubar click", &["menubar click Nextcloud --path 'Pause sync'"]);

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        const PATIENCE: Duration = Duration::from_millis(1000);
        const POLL: Duration = Duration::from_millis(40);
        let items = permitted(cx)?;
        let item = one_of(&items, &self.name, "status item", |item| {
            [&item.title, &item.id].into_iter().filter(|name| !name.is_empty()).collect()
        })?;
        let _turn = cx.engine.turns.take(item.app.pid.into(), &cx.deadline)?;
        let entries = match cx.backend.status_menu(item, &cx.deadline) {
            Err(error) if error.code == Code::NotSupported && self.path.is_none() => Vec::new(),
            entries => entries?,
        };
        let unfilled =
            || Code::ElementNotFound.error("A submenu on that path is empty.", "Look with `deskhand menubar list`.");
        let entry = self
            .path
            .as_ref()
            .map(|path| menu::clickable(menu::follow(&entries, path)?.ok_or_else(unfilled)?, path))
            .transpose()?;
        let own_windows = |cx: &Cx| -> Result<Vec<_>> {
            Ok(cx.windows()?.into_iter().filter(|window| window.app.pid == item.app.pid).collect())
        };
        let before = own_windows(cx)?;
        let guard = (!self.foreground).then(|| cx.backend.guard_process(item.app.pid, &cx.deadline)).transpose()?;
        cx.backend.click_status_item(item, entry.map(|entry| &entry.element), &cx.deadline)?;
        cx.sent = true;

        // A title or a tooltip may be counting something, so they are no evidence.
        let ticks = |entries: &[Node]| {
            self.path.as_ref().map(|path| menu::follow(entries, path).ok().flatten().map(|entry| entry.states))
        };
        let ids =
            |windows: &[Window]| windows.iter().map(|window| window.id).collect::<std::collections::BTreeSet<_>>();
        let evidence = cx.deadline.at_most(PATIENCE).poll(POLL, || {
            if ids(&own_windows(cx)?) != ids(&before) {
                return Ok(Some("window_change"));
            }
            let now = cx.backend.status_items(&cx.deadline)?.into_iter().find(|now| now.element == item.element);
            let flipped = |now: &StatusItem| {
                cx.backend
                    .status_menu(now, &cx.deadline.at_most(PATIENCE))
                    .is_ok_and(|fresh| ticks(&fresh) != ticks(&entries))
            };
            Ok(now.is_none_or(|now| flipped(&now)).then_some("readback"))
        })?;
        let (mut report, now) = (Report::default(), own_windows(cx)?);
        before.iter().filter(|old| !ids(&now).contains(&old.id)).for_each(|closed| report.window(closed, false));
        for opened in now.iter().filter(|window| !ids(&before).contains(&window.id)) {
            report.window(opened, true);
            introduce(cx, opened, &mut report)?;
            cx.session().target = Some(opened.clone());
        }
        let effect = if evidence.is_some() { Effect::Confirmed } else { Effect::Unverifiable };
        let of_entry = entry.map(|entry| format!("{} of ", brief(&entry.name, 80))).unwrap_or_default();
        let (mut data, mut text) = (
            json!({"evidence": evidence.as_slice()}),
            format!("{effect}: click {of_entry}status item {}", word(&item.id)),
        );
        report.write(&mut data, &mut text);
        disturbed(guard.map(|guard| guard.disturbances()).unwrap_or_default(), &mut data, &mut text);
        Ok(Outcome::new(data, text).with_effect(effect, None))
    }
}
