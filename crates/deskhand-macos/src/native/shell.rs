//! Menu bar extras, the Dock's setting, and the grants that macOS gives to the app that started us.

use super::element::Ui;
use super::{Mac, apps, hand, private};
use crate::ax::{Ax, sent};
use crate::census::CONTROL_CENTRE;
use crate::perform;
use crate::tree::{Handle, Reader};
use deskhand_model::*;
use objc2_application_services::{AXIsProcessTrusted, AXIsProcessTrustedWithOptions, kAXTrustedCheckOptionPrompt};
use objc2_core_foundation::{CFBoolean, CFDictionary};
use objc2_core_graphics::{
    CGPreflightPostEventAccess, CGPreflightScreenCaptureAccess, CGRequestPostEventAccess, CGRequestScreenCaptureAccess,
};
use std::time::Duration;

pub fn is_trusted() -> bool {
    // SAFETY: it takes no argument and has no precondition.
    unsafe { AXIsProcessTrusted() }
}

fn granted(granted: bool, pane: &str) -> Result<String> {
    let holder =
        private::responsible_process().and_then(apps::running).and_then(|(app, _)| app.aliases.into_iter().next());
    let holder = holder.unwrap_or("the app that started the daemon".into());
    let hint = format!(
        "Switch on {holder} in System Settings > Privacy & Security > {pane}, then run `deskhand daemon stop`."
    );
    granted
        .then(|| format!("granted to {holder}"))
        .ok_or_else(|| Code::PermDenied.error(format!("{pane} is not granted to {holder}."), hint))
}

pub fn may_capture() -> Result<String> {
    granted(CGPreflightScreenCaptureAccess(), "Screen Recording")
}

pub fn grants() -> Vec<Capability> {
    vec![
        Capability::checked("accessibility", granted(is_trusted(), "Accessibility")),
        Capability::checked("screenshots", may_capture()),
        Capability::checked("foreground_input", granted(CGPreflightPostEventAccess(), "Accessibility")),
    ]
}

fn extras(app: App) -> Vec<StatusItem> {
    let bar = Ui::app(app.pid).get("AXExtrasMenuBar").element();
    let item = |ax: Ui| {
        let [id, title, description, help] =
            ax.read(["AXIdentifier", "AXTitle", "AXDescription", "AXHelp"]).ok()?.map(|value| value.text().to_owned());
        let first = |texts: Vec<String>| texts.into_iter().find(|text| !text.is_empty()).unwrap_or(app.name.clone());
        Some(StatusItem {
            element: Element::new(Handle::new(ax)),
            id: first(vec![id]),
            title: first(vec![title, description]),
            tooltip: help,
            app: app.clone(),
        })
    };
    bar.into_iter().flat_map(|bar| bar.get("AXChildren").list()).filter_map(item).collect()
}

/// Without the untitled menu that lies between an item and its entries, and without separators.
fn entries(node: Node) -> Vec<Node> {
    let of = |child: Node| match child.role {
        Role::MenuItem if child.name.is_empty() => Vec::new(),
        Role::MenuItem => vec![Node { children: entries(child.clone()), ..child }],
        _ => entries(child),
    };
    node.children.into_iter().flat_map(of).collect()
}

impl Shell for Mac {
    fn status_items(&self, deadline: &Deadline) -> Result<Vec<StatusItem>> {
        granted(is_trusted(), "Accessibility")?;
        let (workers, patience) = (Workers::default(), deadline.at_most(Duration::from_millis(1200)));
        let jobs: Vec<_> =
            apps::all().into_iter().filter_map(|app| workers.start(app.pid, || extras(app)).ok()).collect();
        Ok(jobs.into_iter().filter_map(|job| job.finish(&patience).ok()).flatten().collect())
    }

    fn status_menu(&self, item: &StatusItem, deadline: &Deadline) -> Result<Vec<Node>> {
        let window =
            &Window { kind: Kind::Panel, ..Window::new(WindowId(0), String::new(), item.app.clone(), Rect::default()) };
        let request = Read { menus: true, reach: Reach::Everything, ..Read::default() };
        let root = Handle::<Ui>::of(&item.element)?.ax.clone();
        Reader { window, root, reach: request.reach }.read(&request, deadline).map(entries)
    }

    fn click_status_item(&self, item: &StatusItem, entry: Option<&Element>, _: &Deadline) -> Result<()> {
        match perform::named(&Handle::<Ui>::of(entry.unwrap_or(&item.element))?.ax, &["AXPress"])? {
            Sent::No => Err(crate::ax::Fault::NO_ACTION.into()),
            _ => Ok(()),
        }
    }

    fn check_notifications(&self, _: &Deadline) -> Result<()> {
        granted(is_trusted(), "Accessibility").map(drop)
    }

    fn flyouts(&self) -> &'static [Flyout] {
        &[Flyout::ActionCenter, Flyout::Spotlight]
    }

    fn open_flyout(&self, flyout: Flyout, deadline: &Deadline) -> Result<()> {
        if flyout == Flyout::Spotlight {
            return hand::system_chord(&self.turns, &[Key::Super, Key::Char(' ')], deadline);
        }
        let owners = apps::all().into_iter().filter(|app| app.aliases.iter().any(|alias| alias == CONTROL_CENTRE));
        let item = owners.flat_map(extras).find(|item| item.id == "com.apple.menuextra.controlcenter");
        let item = item.ok_or_else(|| {
            Code::NotSupported.error("The menu bar has no Control Center.", "See `deskhand menubar list`.")
        })?;
        sent(Handle::<Ui>::of(&item.element)?.ax.perform("AXPress")).map(drop)
    }

    fn hide_panel(&self, _: &Window, hidden: bool, _: &Deadline) -> Result<()> {
        private::hide_dock(hidden)
            .ok_or_else(|| Code::NotSupported.error("This version of macOS cannot do that.", "Use System Settings."))
    }

    fn permissions(&self, _: &Deadline) -> Vec<Capability> {
        grants()
    }

    fn request_permissions(&self, _: &Deadline) -> Result<String> {
        // SAFETY: the key is the framework's constant, and its value is a boolean, as documented.
        unsafe {
            let prompt = CFDictionary::from_slices(&[kAXTrustedCheckOptionPrompt], &[CFBoolean::new(true)]);
            AXIsProcessTrustedWithOptions(Some(prompt.as_opaque()));
        }
        CGRequestPostEventAccess();
        CGRequestScreenCaptureAccess();
        Ok("macOS asks the person once. Afterwards run `deskhand daemon stop`, since a process may not see a new grant.".into())
    }
}
