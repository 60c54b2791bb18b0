//! Foreground input to a window on another workspace.

use super::{Act, POLL};
use crate::target;
use deskhand_model::{Arrange, Backend, Code, Deadline, Result};
use std::time::Duration;

/// A workspace may slide in.
const SWITCHING: Duration = Duration::from_millis(1500);

/// Takes the person back to their workspace when it is dropped.
pub struct Visit<'a> {
    backend: &'a dyn Backend,
    home: u32,
}

impl Act<'_, '_> {
    pub(super) fn visit_space(&mut self) -> Result<()> {
        let (window, backend, deadline) = (self.window().clone(), self.cx.backend, &self.cx.deadline);
        let Some(space) = window.space.filter(|_| self.flags.foreground && !window.on_screen) else { return Ok(()) };
        let home = backend.spaces(deadline)?.current;
        if space == home {
            return Ok(());
        } else if self.flags.bring_to_current_space {
            backend.arrange(&window, Arrange::MoveToSpace(home), deadline)?;
        } else if self.flags.space_switch {
            self.visit = Some(Visit { backend, home });
            backend.switch_space(space, deadline)?;
        } else {
            let message = format!("{} is on another workspace.", target::describe(&window));
            return Err(Code::NotActionable
                .error(message, "Add --space-switch or --bring-to-current-space.")
                .kind("other_space"));
        }
        deadline
            .at_most(SWITCHING)
            .until(POLL, || Ok(self.cx.window_now(window.id)?.is_none_or(|now| now.on_screen || now.minimized)))?;
        self.refresh()?;
        self.first = self.view.clone();
        Ok(())
    }
}

impl Drop for Visit<'_> {
    fn drop(&mut self) {
        let deadline = Deadline::after(SWITCHING);
        let is_home = || Ok(self.backend.spaces(&deadline)?.current == self.home);
        let _ = self.backend.switch_space(self.home, &deadline).and_then(|()| deadline.until(POLL / 4, is_home));
    }
}
