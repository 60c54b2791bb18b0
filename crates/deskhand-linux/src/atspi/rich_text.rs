//! Reads the content of an editable part of a web page as plain text.

use super::app::Link;
use super::object::{HYPERLINK, Object, offers};
use super::text::EMBEDDED;
use crate::toolkits::{PageText, Toolkit, native};
use deskhand_model::Result;

/// The text of rich web content, with each block on a line of its own.
pub fn flattened(link: &mut Link, toolkit: &Toolkit, object: &Object) -> Result<String> {
    const MAX_DEPTH: usize = 12;
    fn gather(link: &mut Link, toolkit: &Toolkit, object: &Object, depth: usize, out: &mut Lines) -> Result<()> {
        let text = link.ask(|batch| object.text(batch, -1))?.unwrap_or_default();
        let children = if depth < MAX_DEPTH { embedded_children(link, toolkit, object, &text)? } else { Vec::new() };
        let roles = link.ask_each(&children, |batch, child| child.role(batch))?;
        let mut embedded = children.into_iter().zip(roles);
        for character in text.chars() {
            if character != EMBEDDED {
                out.text.push(character);
            } else if let Some((child, role)) = embedded.next() {
                out.begin(role);
                gather(link, toolkit, &child, depth + 1, out)?;
            }
        }
        Ok(())
    }
    let mut out = Lines::default();
    gather(link, toolkit, object, 0, &mut out)?;
    Ok(out.text)
}

#[derive(Default)]
struct Lines {
    text: String,
    /// The first block of a list's item shares the line of its bullet.
    item_start: Option<usize>,
}

impl Lines {
    fn begin(&mut self, role: Option<u32>) {
        if !matches!(role, Some(native::PARAGRAPH | native::SECTION | native::HEADING | native::LIST_ITEM)) {
            return;
        }
        let follows_bullet = self.item_start.take().is_some_and(|start| !self.text[start..].trim().contains(' '));
        if (!follows_bullet || role == Some(native::LIST_ITEM)) && !self.text.is_empty() && !self.text.ends_with('\n') {
            self.text.push('\n');
        }
        self.item_start = (role == Some(native::LIST_ITEM)).then_some(self.text.len());
    }
}

/// The children that the placeholders in an object's text stand for.
fn embedded_children(link: &mut Link, toolkit: &Toolkit, object: &Object, text: &str) -> Result<Vec<Object>> {
    if !text.contains(EMBEDDED) {
        return Ok(Vec::new());
    }
    let mut children = link.ask(|batch| object.children(batch))?.unwrap_or_default();
    if toolkit.tree.page_text != PageText::AroundChildren {
        // A child that stands in its parent's text already is no hyperlink, or like a bullet starts at no placeholder.
        let mut offered = link.ask_each(&children, |batch, child| child.interfaces(batch))?.into_iter();
        children.retain(|_| offers(&offered.next().flatten().unwrap_or_default(), HYPERLINK));
        let starts = link.ask_each(&children, |batch, child| child.get::<i32>(batch, HYPERLINK, "StartIndex"))?;
        let (characters, mut starts) = (text.chars().collect::<Vec<_>>(), starts.into_iter());
        let is_inline = |start: i32| characters.get(start as usize).is_some_and(|first| *first != EMBEDDED);
        children.retain(|_| !starts.next().flatten().is_some_and(is_inline));
    }
    Ok(children)
}
