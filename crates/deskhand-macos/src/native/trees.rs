use super::element::Ui;
use super::{Mac, apps};
use crate::ax::Ax;
use crate::tree::{self, Handle, Reader};
use crate::{chooser, content, perform};
use deskhand_model::*;
use std::time::Duration;

/// How long Chromium may take to build its tree.
const BUILDING: Duration = Duration::from_millis(1500);

fn ax(element: &Element) -> Result<&Ui> {
    Ok(&Handle::of(element)?.ax)
}

impl Tree for Mac {
    fn read(&self, window: &Window, request: &Read, deadline: &Deadline) -> Result<Reading> {
        let root = match self.census.element(window) {
            Ok(root) => root,
            Err(why) => {
                return Ok(Reading { window: Node::new(Element::new(window.id), Role::Window), thin: Some(why) });
            }
        };
        let pid = window.app.pid;
        let is_new = self.switched_on.lock().insert(pid);
        let building = is_new && tree::switch_on(&root.application(), apps::is_chromium(pid));
        let (reader, patience) =
            (Reader { window, root, reach: request.reach }, deadline.at_most(BUILDING.min(deadline.left() / 2)));
        loop {
            let node = reader.read(request, deadline)?;
            if !building || tree::has_page(&node) || patience.sleep(BUILDING / 15).is_err() {
                return Ok(Reading { window: node, thin: None });
            }
        }
    }

    fn text(&self, _: &Window, element: &Element, _: &Deadline) -> Result<Option<Text>> {
        content::text(ax(element)?)
    }

    fn limits(&self, _: &Window, element: &Element, _: &Deadline) -> Result<Option<Limits>> {
        content::limits(ax(element)?)
    }

    fn native_actions(&self, _: &Window, element: &Element, _: &Deadline) -> Result<Vec<String>> {
        content::actions(ax(element)?)
    }

    fn cells(&self, window: &Window, table: &Element, range: &Cells, deadline: &Deadline) -> Result<Option<Grid>> {
        content::cells(window, ax(table)?, range, deadline)
    }

    fn is_obstructed(&self, window: &Window, node: &Node, at: Point<InWindow>, _: &Deadline) -> Result<bool> {
        Ok(content::is_obstructed(ax(&node.element)?, at.on_screen(window.bounds)))
    }

    fn perform(&self, window: &Window, node: &Node, action: Action, deadline: &Deadline) -> Result<Sent> {
        let Action::GoTo(path) = action else { return perform::perform::<Ui>(node, action, deadline) };
        self.routes(window, Gesture::Keys, deadline)?;
        let mut hand = self.hand(window, Grip::Background(Route::Events), false, deadline)?;
        let press = |keys: &[Key]| {
            let ups = keys.iter().rev().copied().map(Stroke::KeyUp);
            keys.iter().copied().map(Stroke::KeyDown).chain(ups).try_for_each(|stroke| hand.send(stroke, deadline))
        };
        chooser::go_to(ax(&node.element)?, path, press, deadline)
    }
}
