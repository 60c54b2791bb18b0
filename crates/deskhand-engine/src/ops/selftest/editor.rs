//! Opens a new file in the editor, types into it, and saves it in three ways.

use super::apps;
use super::own_app::OwnApp;
use super::report::Task;
use super::runner::{Checked, Runner, Stop, failed, skipped};
use crate::files;
use crate::ops::prelude::*;
use crate::ops::{dialog, menu, press, see, typing, window};
use crate::protocol::menu::MenuItem;
use deskhand_model::{Chord, Platform};
use std::path::Path;

/// Returns whether the file is closed, so that its folder can go.
pub fn run(runner: &mut Runner, folder: &Path) -> bool {
    let (file, copy) = (folder.join("deskhand-selftest.txt"), folder.join("deskhand-selftest-copy.txt"));
    // No other document has the folder's random name in it.
    let mark = folder.file_name().unwrap_or_default().to_string_lossy();
    // Without a byte order mark, TextEdit and the classic Notepad may save in an encoding that lacks what is typed.
    let order_mark = if runner.cx.platform() == Platform::Linux { "" } else { "\u{feff}" };
    if let Err(error) = files::write(&file, format!("{order_mark}{mark}").as_bytes()) {
        runner.task = Some(Task::Editor);
        runner.record("app_launch", Err(Stop::Skipped(error)));
        return true;
    }
    let Some(mut app) = OwnApp::launch(runner, Task::Editor, Some(&file)) else { return true };
    if app.check("see", |app| shows_file(app, &mark)) {
        let mut menus = Vec::new();
        // No word is typed that an app would correct.
        app.check("type", |app| type_text(app, &mark, " 12 ß€日本 ", &[]));
        app.check("type_keys", |app| type_text(app, &mark, " 3456 ", &["--delay", "10ms"]));
        app.check("screenshot", takes_picture);
        app.check("window_move", moves);
        app.check("menu_list", |app| {
            menus = app.call::<menu::List>(&[])?.items;
            let has_items = menus.iter().any(|menu| !menu.children.is_empty());
            has_items.then(|| "its menus have items".into()).ok_or_else(|| failed("Its menus show no items."))
        });
        let save_item = path_to(&menus, apps::SAVE, app.runner.cx.platform());
        app.check("menu_click", |app| {
            let path = save_item.as_ref().ok_or_else(no_save_item)?;
            saves(app, &mark, &file, " 78 ", || app.call::<menu::Click>(&["--path", path]))
        });
        app.check("press", |app| {
            // Shortcuts are translated too: the Spanish Notepad saves at ctrl+g.
            let tells_shortcuts = menus.iter().flat_map(|menu| &menu.children).any(|item| !item.shortcut.is_empty());
            if tells_shortcuts && save_item.is_none() {
                return Err(no_save_item());
            }
            saves(app, &mark, &file, " 90 ", || app.call::<press::Press>(&[apps::SAVE]))
        });
        app.check("dialog_file", |app| saves_as(app, &menus, &mark, &copy));
    }
    app.quit()
}

fn no_save_item() -> Stop {
    skipped(format!("No menu item has the shortcut {}, by which Save is known in any language.", apps::SAVE), "")
}

/// The ref and the text of the field that holds the test's document.
fn document(app: &OwnApp, mark: &str) -> Checked<(String, String)> {
    let view = app.read()?;
    for index in (1..view.len()).filter(|index| view[*index].role.holds_text() || view[*index].role == Role::Document) {
        // The others may be the person's, so nothing more is asked of them.
        if view[index].value.as_ref().is_some_and(|value| value.contains(mark)) {
            let text = app.runner.cx.desktop.elements().text(&view.window, &view[index].element)?;
            return Ok((app.ref_of(&view, index)?, text.map(|text| text.content).unwrap_or_default()));
        }
    }
    Err(view.degraded.clone().map_or_else(|| failed("No field shows the file's text."), Stop::Failed))
}

fn shows_file(app: &OwnApp, mark: &str) -> Checked {
    app.runner.wait_for(|| Ok(document(app, mark).ok()))?;
    let (id, _) = document(app, mark)?;
    let rows = app.call::<see::See>(&[])?.outline.and_then(|outline| outline.rows?.ui_elements).unwrap_or_default();
    let is_shown = rows.iter().any(|row| row.id.is_some_and(|own| own.to_string() == id) && row.value.contains(mark));
    is_shown
        .then(|| "the outline has the file's text".into())
        .ok_or_else(|| failed("The outline lacks the file's text."))
}

fn type_text(app: &OwnApp, mark: &str, text: &str, flags: &[&str]) -> Checked {
    app.call::<typing::Type>(&[&[text, "--on", &document(app, mark)?.0], flags].concat())?;
    let has_once = |(_, now): (String, String)| now.matches(text).count() == 1;
    app.runner
        .expect("The field does not have the text exactly once.", || Ok(document(app, mark).is_ok_and(has_once)))?;
    Ok(format!("the field has {}", quoted(text.trim())))
}

fn takes_picture(app: &OwnApp) -> Checked {
    let (cx, window) = (&app.runner.cx, app.current()?);
    cx.access.permit_operation(&see::See::SPEC)?;
    let picture = cx.desktop.within(ACTION_TIMEOUT).capture().window(&window)?;
    (!picture.is_blank()).then(|| "its picture is not blank".into()).ok_or_else(|| failed("Its picture is blank."))
}

/// It moves the window back, since an app may remember its place.
fn moves(app: &OwnApp) -> Checked {
    let from = app.current()?.require_placed()?.bounds.x;
    for x in [from + 16, from] {
        app.call::<window::Move>(&["--x", &x.to_string()])?;
        app.runner.expect("The window is elsewhere.", || Ok(app.current().is_ok_and(|now| now.bounds.x == x)))?;
    }
    Ok("it moved, and moved back".into())
}

fn has_text(file: &Path, text: &str) -> bool {
    std::fs::read_to_string(file).is_ok_and(|content| content.contains(text))
}

/// Types something new, and has `save` bring it to the disk with all that was typed before.
fn saves(app: &OwnApp, mark: &str, file: &Path, text: &str, save: impl Fn() -> Checked<InputReport>) -> Checked {
    type_text(app, mark, text, &[])
        .map_err(|_| skipped("Nothing new could be typed, so there is nothing to save.", ""))?;
    if has_text(file, text) {
        return Err(skipped("The app has saved by itself, so the command would prove nothing.", ""));
    }
    let (_, shown) = document(app, mark)?;
    app.runner.begin_proper();
    save()?;
    let whole = shown.trim_matches(['\u{feff}', '\n']);
    app.runner.expect("The file on the disk does not have what the field shows.", || Ok(has_text(file, whole)))?;
    Ok("it saved the text to the disk".into())
}

fn saves_as(app: &OwnApp, menus: &[MenuItem], mark: &str, copy: &Path) -> Checked {
    let platform = app.runner.cx.platform();
    match path_to(menus, apps::save_as(platform), platform) {
        Some(path) => app.call::<menu::Click>(&["--path", &path])?,
        None => app.call::<press::Press>(&[apps::save_as(platform)])?,
    };
    let no_dialog = || skipped(format!("No dialog opened at {}.", apps::save_as(platform)), "");
    app.runner.wait_for(|| app.dialog())?.ok_or_else(no_dialog)?;
    app.runner.begin_proper();
    app.call::<dialog::File>(&["--path", &copy.to_string_lossy()])?;
    app.runner.expect("No file with the text is at that path.", || Ok(has_text(copy, mark)))?;
    Ok("it saved a copy at the path that was given".into())
}

/// The path of the menu item that has a shortcut.
fn path_to(items: &[MenuItem], shortcut: &str, platform: Platform) -> Option<String> {
    let keys = |text: &str| {
        Some(text.parse::<Chord>().ok()?.0.into_iter().map(|key| platform.resolve(key)).collect::<Vec<_>>())
    };
    let wanted = keys(shortcut)?;
    items.iter().find_map(|item| match keys(&item.shortcut) {
        Some(own) if own.len() == wanted.len() && wanted.iter().all(|key| own.contains(key)) => Some(item.name.clone()),
        _ => Some(format!("{} > {}", item.name, path_to(&item.children, shortcut, platform)?)),
    })
}
