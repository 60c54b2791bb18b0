use super::FakeDesktop;
use super::tree::tree;
use crate::world::Ui;
use crate::{outline, widgets};
use deskhand_model::*;

struct Session {
    desktop: FakeDesktop,
    window: WindowId,
    pointer: Point<InWindow>,
    pressed_on: Option<String>,
    modifiers: Vec<Key>,
    has_sent: bool,
}

struct FocusGuard(FakeDesktop, u32);

impl Input for FakeDesktop {
    fn routes(&self, window: &Window, _: Gesture, _: &Deadline) -> Result<Vec<Route>> {
        let routes = self.with_ui(window.id, |ui| ui.behaviour().routes.clone())?;
        let refused = || Code::ForegroundRequired.error("This app takes no background input.", "Pass --foreground.");
        Some(routes).filter(|routes| !routes.is_empty()).ok_or_else(refused)
    }

    fn open_input(&self, window: &Window, _: InputMode, _: bool, _: &Deadline) -> Result<Box<dyn InputSession>> {
        let (desktop, window, pointer) = (self.clone(), window.id, Point::default());
        Ok(Box::new(Session { desktop, window, pointer, pressed_on: None, modifiers: Vec::new(), has_sent: false }))
    }

    fn guard(&self, window: &Window, deadline: &Deadline) -> Result<Box<dyn Guard>> {
        self.guard_process(window.app.pid, deadline)
    }

    fn guard_process(&self, pid: u32, _: &Deadline) -> Result<Box<dyn Guard>> {
        self.world().processes.entry(pid).and_modify(|process| process.disturbances.clear());
        Ok(Box::new(FocusGuard(self.clone(), pid)))
    }
}

impl Guard for FocusGuard {
    fn disturbances(&self) -> Vec<Disturbance> {
        self.0.world().processes.get(&self.1).map(|process| process.disturbances.clone()).unwrap_or_default()
    }
}

impl Session {
    fn under_pointer(&self, ui: &mut Ui) -> String {
        if let Some(run) = ui.hovered() {
            return run.text.clone();
        }
        let root = tree(ui);
        let hit =
            outline::nodes(&root).into_iter().rfind(|node| node.visible.is_some_and(|own| own.contains(self.pointer)));
        outline::key(&hit.unwrap_or(&root).element).into()
    }

    fn deliver(&mut self, ui: &mut Ui, event: InputEvent) {
        match event {
            InputEvent::Move(to) => (self.pointer, ui.world.pointer) = (to, Some((self.window, to))),
            InputEvent::Press(_) => self.pressed_on = Some(self.under_pointer(ui)),
            InputEvent::Release(button) => match (self.pressed_on.take().unwrap(), self.under_pointer(ui)) {
                (from, to) if from != to => ui.receive(format!("drag {from} to {to}"), |_| {}),
                (_, target) if button == Button::Right => ui.receive(format!("right-click {target}"), |_| {}),
                (_, target) if ui.hovered().is_some() => ui.receive(format!("press {target}"), |_| {}),
                (_, target) => {
                    ui.world.log.push("by pointer".into());
                    ui.receive(format!("press {target}"), move |ui| widgets::press(ui, &target))
                }
            },
            InputEvent::Wheel { dy, .. } => ui.receive(format!("wheel {dy}"), move |ui| widgets::scroll(ui, dy)),
            InputEvent::KeyDown(key) if key.is_modifier() => self.modifiers.push(key),
            InputEvent::KeyDown(key) => {
                let name = |key: &Key| match key {
                    Key::Char(character) => character.to_string(),
                    named => format!("{named:?}").to_lowercase(),
                };
                let chord = self.modifiers.iter().chain([&key]).map(name).collect::<Vec<_>>().join("+");
                ui.receive(format!("key {chord}"), if chord == "ctrl+v" { widgets::paste } else { |_: &mut Ui| {} });
            }
            InputEvent::KeyUp(key) => self.modifiers.retain(|own| *own != key),
            InputEvent::Text(text) => {
                let text = text.to_owned();
                ui.receive(format!("type {text}"), move |ui| widgets::insert(ui, &text))
            }
        }
    }
}

impl InputSession for Session {
    fn send(&mut self, event: InputEvent, _: &Deadline) -> Result<()> {
        let delivered = self.desktop.clone().with_ui(self.window, |ui| self.deliver(ui, event));
        self.has_sent |= delivered.is_ok() && !matches!(event, InputEvent::Move(_));
        // A key may have closed the window before it comes up.
        if matches!(event, InputEvent::KeyUp(_)) { Ok(()) } else { delivered }
    }

    fn flush(&mut self, _: &Deadline) -> Result<()> {
        Ok(())
    }

    fn has_sent(&self) -> bool {
        self.has_sent
    }

    fn is_displaced(&self) -> bool {
        false
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        if self.pressed_on.is_some() {
            self.desktop.world().log.push("button released".into());
        }
    }
}
