//! Questions about the desktop around the apps. None of them changes anything.

use super::browser::BrowserLink;
use super::handle::Desktop;
use crate::session::memory::Closing;
use deskhand_model::{
    App, Caller, Capability, Code, Element, Exit, Feature, Flyout, Gesture, Guard, Kind, Node, Platform, Program,
    Result, Route, Spaces, StatusItem, Window, WorkMeter,
};
use std::time::Duration;

pub struct System<'a>(pub(super) &'a Desktop<'a>);

impl System<'_> {
    pub fn platform(&self) -> Platform {
        self.0.backend.platform()
    }

    pub fn capabilities(&self) -> Vec<Capability> {
        let configured = |own: Capability| match own.name {
            Feature::SecondPointer if !self.0.settings.input.second_pointer => {
                let off = Code::NotSupported.error("The config switches it off.", "Set input.second_pointer to true.");
                Capability::checked(own.name, Err(off))
            }
            _ => own,
        };
        self.0.backend.capabilities(&self.0.deadline).into_iter().map(configured).collect()
    }

    /// The apps of these windows that do not answer by the deadline.
    pub fn unresponsive_apps<'w>(&self, windows: &'w [Window]) -> Result<Vec<&'w App>> {
        let pids: Vec<_> = windows.iter().map(|window| window.app.pid).collect();
        let mut silent = self.0.backend.unresponsive_apps(&pids, &self.0.deadline)?;
        silent.dedup();
        Ok(silent
            .iter()
            .filter_map(|pid| windows.iter().map(|window| &window.app).find(|app| app.pid == *pid))
            .collect())
    }

    pub fn toolkit_delay(&self, window: &Window) -> Duration {
        self.0.backend.toolkit_delay(window)
    }

    pub fn busy_probe(&self, window: &Window) -> Box<dyn Fn() -> bool> {
        self.0.backend.busy_probe(window)
    }

    pub fn await_input(&self, window: &Window) -> Result<bool> {
        self.0.backend.await_input(window, &self.0.deadline)
    }

    pub fn work_meter(&self, window: &Window) -> Option<WorkMeter> {
        self.0.backend.work_meter(window)
    }

    pub fn permissions(&self) -> Vec<Capability> {
        self.0.backend.permissions(&self.0.deadline)
    }

    pub fn find_app(&self, name: &str) -> Result<Program> {
        self.0.backend.find_app(name, self.0.caller)
    }

    /// Those that the policy permits.
    pub fn installed_apps(&self) -> Result<Vec<Program>> {
        let mut programs = self.0.backend.installed_apps(self.0.caller)?;
        programs.retain(|program| program.installed && self.0.access.permit_app(&program.names).is_ok());
        Ok(programs)
    }

    pub fn command_of(&self, pid: u32) -> Result<(Vec<String>, Caller)> {
        self.0.backend.command_of(pid, self.0.caller)
    }

    /// How to launch an app again once it has ended, and what that will start. Fails if it would not be found.
    pub fn restart_command(&self, app: &App) -> Result<(Vec<String>, Caller, Program)> {
        let (command, caller) = self.0.backend.restart_command(app, self.0.caller)?;
        let found = self.0.backend.find_app(&command[0], &caller);
        Ok((command, caller, found.map_err(|error| error.prefixed("The app could not be started again. "))?))
    }

    pub fn is_running(&self, pid: u32) -> bool {
        self.0.backend.is_running(pid)
    }

    pub fn is_part_of_desktop(&self, pid: u32) -> bool {
        self.0.backend.is_part_of_desktop(pid)
    }

    /// Remembers the process of a window that is about to be closed, in case it goes on without windows.
    pub fn note_closing(&self, window: &Window, related: &[Window]) {
        if let Some(command) = self.running_command(window.app.pid) {
            let windows = related.iter().filter(|own| own.same_app(window)).cloned().collect();
            let closing = &mut self.0.memory.lock().closing;
            closing.retain(|pid, _| self.is_running(*pid));
            closing.insert(window.app.pid, Closing { command, windows });
        }
    }

    /// The last windows of the noted processes that go on without any: the permitted ones, and the denied ones.
    pub fn lingering(&self) -> Result<(Vec<Window>, Vec<Window>)> {
        let (open, mut closing) = (self.0.backend.windows(&self.0.deadline)?, self.0.memory.lock().closing.clone());
        closing.retain(|pid, noted| {
            open.iter().all(|window| window.app.pid != *pid)
                && self.running_command(*pid).as_ref() == Some(&noted.command)
        });
        let windows: Vec<_> = closing.into_values().flat_map(|noted| noted.windows).collect();
        Ok(self.0.access.partition(&windows))
    }

    fn running_command(&self, pid: u32) -> Option<Vec<String>> {
        self.is_running(pid).then(|| self.command_of(pid).ok()).flatten().map(|(command, _)| command)
    }

    /// How the process of a window ended. `None` if it runs, or if deskhand did not launch it.
    pub fn exit_of(&self, window: &Window) -> Option<Exit> {
        if self.is_running(window.app.pid) { None } else { self.0.backend.exit_of(window.app.pid) }
    }

    pub fn unlisted_windows(&self) -> Result<Option<&'static str>> {
        self.0.backend.unlisted_windows(&self.0.deadline)
    }

    pub fn spaces(&self) -> Result<Spaces> {
        self.0.backend.spaces(&self.0.deadline)
    }

    pub fn flyouts(&self) -> &'static [Flyout] {
        self.0.backend.flyouts()
    }

    /// The panels that can be seen, the one with the task list first.
    pub fn panels(&self) -> Result<Vec<Window>> {
        let mut panels = self.0.windows()?;
        panels.retain(|window| window.kind == Kind::Panel && window.bounds.width.min(window.bounds.height) > 8);
        panels.sort_by_key(|panel| -panel.bounds.area());
        let none = || {
            Code::NotSupported
                .error("This desktop has no dock or task bar in a window of its own.", "Use `deskhand window list`.")
        };
        if panels.is_empty() { Err(none()) } else { Ok(panels) }
    }

    /// Those that the policy permits.
    pub fn status_items(&self) -> Result<Vec<StatusItem>> {
        let mut items = self.all_status_items()?;
        let denied = self.0.partition_by_policy()?.1;
        items.retain(|item| {
            let names = [&item.app.aliases[..], std::slice::from_ref(&item.id)].concat();
            self.0.access.permit_app(&names).is_ok() && denied.iter().all(|window| window.app.pid != item.app.pid)
        });
        Ok(items)
    }

    /// An item from [`Self::status_items`] as it is now, unless it has gone.
    pub fn status_item(&self, element: &Element) -> Result<Option<StatusItem>> {
        Ok(self.all_status_items()?.into_iter().find(|item| item.element == *element))
    }

    fn all_status_items(&self) -> Result<Vec<StatusItem>> {
        let (mut items, masks) = (self.0.backend.status_items(&self.0.deadline)?, self.0.masking().masks);
        items.iter_mut().flat_map(|item| [&mut item.title, &mut item.tooltip]).for_each(|text| masks.mask(text));
        Ok(items)
    }

    pub fn status_menu(&self, item: &StatusItem) -> Result<Vec<Node>> {
        let (mut entries, masking) = (self.0.backend.status_menu(item, &self.0.deadline)?, self.0.masking());
        entries.iter_mut().for_each(|entry| masking.tree(entry));
        Ok(entries)
    }

    pub fn check_notifications(&self) -> Result<()> {
        self.0.backend.check_notifications(&self.0.deadline)
    }

    pub fn routes(&self, window: &Window, gesture: Gesture) -> Result<Vec<Route>> {
        self.0.backend.routes(window, gesture, &self.0.deadline)
    }

    /// Keeps the app of a window from disturbing the person.
    pub fn guard(&self, window: &Window) -> Result<Box<dyn Guard>> {
        self.0.backend.guard(window, &self.0.deadline)
    }

    pub fn guard_process(&self, pid: u32) -> Result<Box<dyn Guard>> {
        self.0.backend.guard_process(pid, &self.0.deadline)
    }

    /// The argument that makes a browser offer its remote control.
    pub fn browser_switch(&self) -> Result<String> {
        self.0.shared.browsers.switch()
    }

    pub fn check_browser_switch(&self, command: &[String]) -> Result<()> {
        self.0.shared.browsers.check_switch(command)
    }

    pub fn browser(&self, window: &Window) -> Result<BrowserLink> {
        let (command, _) = self.command_of(window.app.pid)?;
        let browser = self.0.shared.browsers.open(window.app.pid, &command, &self.0.deadline)?;
        Ok(BrowserLink { browser, deadline: self.0.deadline.clone(), masks: self.0.masking().masks })
    }
}
