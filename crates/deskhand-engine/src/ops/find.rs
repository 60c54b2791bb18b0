use super::prelude::*;
use crate::surface::Surface;
use crate::text::{contains_ignoring_case, tidy};
use crate::tree::gaps::{Gaps, withholds_rows};
use crate::tree::row::earns_ref;
use crate::tree::select::context;
use clap::ArgGroup;
use std::collections::BTreeSet;

const MOST_MATCHES: u32 = 50;

/// Search a window for elements, off screen too
#[derive(Args)]
#[command(group = ArgGroup::new("filter").args(["role", "name", "value", "text", "description", "identifier"]).required(true).multiple(true))]
pub struct Find {
    /// Role, such as button, textfield, checkbox, link or row
    #[arg(long, value_parser = role)]
    role: Option<Role>,
    /// Part of its name, in any case
    #[arg(long, value_name = "TEXT")]
    name: Option<String>,
    /// Part of its value
    #[arg(long, value_name = "TEXT")]
    value: Option<String>,
    /// Part of its name or value; with --role, also of anything inside it
    #[arg(long)]
    text: Option<String>,
    /// Part of its description or tooltip
    #[arg(long, value_name = "TEXT")]
    description: Option<String>,
    /// Its identifier, exactly
    #[arg(long, value_name = "ID")]
    identifier: Option<String>,
    /// Texts must match whole
    #[arg(long)]
    exact: bool,
    /// Only the first match
    #[arg(long, conflicts_with_all = ["limit", "count_only"])]
    first: bool,
    /// Matches to show [default: 50]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    limit: Option<u32>,
    /// Only how many there are
    #[arg(long)]
    count_only: bool,
    /// Search only inside this ref
    #[arg(long, value_name = "REF", value_parser = Address::only_ref)]
    root: Option<Address>,
    /// Search only this overlay, or the closed menus of the menu bar
    #[arg(long, value_name = "KIND", conflicts_with = "root")]
    surface: Option<Surface>,
    #[command(flatten)]
    target: Target,
}

/// A role that does not exist finds nothing, and the answer lists those that do.
fn role(text: &str) -> Result<Role, String> {
    Ok(Role::parse(text).unwrap_or(Role::Window))
}

impl Op for Find {
    const SPEC: Spec = Spec::read("find", &["find --role button --name save", "find --role row --text Carol"]);

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        let cell = self.name.as_deref().and_then(deskhand_model::parse_cell).filter(|_| self.role == Some(Role::Cell));
        let request = Read {
            reach: Reach::Everything,
            cell,
            details: self.description.is_some() || self.identifier.is_some(),
            scrollback: self.text.is_some() || self.value.is_some(),
            ..Read::default()
        };
        let (view, root) = cx.part(&self.target, self.root.as_ref(), self.surface, request)?;
        let searched = || view.descendants(root).filter(|index| view.is_shown(*index));
        let matches: Vec<_> = view
            .descendants(root)
            .filter(|index| (view.is_shown(*index) || self.identifier.is_some()) && self.fits(&view, *index))
            .collect();
        let matches = if matches.iter().any(|index| view.is_shown(*index)) {
            matches.into_iter().filter(|index| view.is_shown(*index)).collect()
        } else {
            matches
        };
        if let Some(thin) = view.thin.as_ref().filter(|_| matches.is_empty()) {
            return Err(thin.clone());
        }

        let complete = view.is_complete() && !view.has_sheet();
        let mut data = json!({"count": matches.len(), "complete": complete});
        let mut text = format!("window {} matches={}", target::line(&view.window), matches.len());
        if !self.count_only {
            let most = if self.first { 1 } else { self.limit.unwrap_or(MOST_MATCHES) as usize };
            let mut rows = matches.iter().take(most).map(|index| cx.row(&view, *index)).collect::<Result<Vec<_>>>()?;
            for (row, index) in rows.iter_mut().zip(&matches) {
                // With no ref, a point is the way to reach it.
                row.bounds = view[*index].visible.filter(|_| !earns_ref(&view[*index]));
                if let Some(wanted) = self.text.as_ref().or(self.value.as_ref()) {
                    row.show_match(&view[*index], &tidy(wanted).to_lowercase());
                }
                text.push_str(&format!("\n  {row}"));
                if row.name.is_empty() && !view.descendants(*index).is_empty() {
                    text.push_str(&format!(" with {}", brief(&view.text(*index), 80)));
                } else if matches.iter().filter(|other| view[**other].name == row.name).nth(1).is_some() {
                    text.push_str(&format!(" near {}", brief(&context(&view, *index, &matches), 80)));
                }
            }
            if matches.len() > most && !self.first {
                text.push_str(&format!("\n  (+{} more; raise --limit)", matches.len() - most));
            }
            if let Some(snapshot) = cx.snapshot(&mut rows) {
                data["snapshot_id"] = snapshot.into();
            }
            data["matches"] = json!(rows);
        }
        if matches.is_empty() && self.role.is_some() {
            let roles: BTreeSet<_> = searched().map(|index| view[index].role.name()).collect();
            text.push_str(&format!("\nroles present: {}", roles.iter().copied().collect::<Vec<_>>().join(", ")));
            data["roles_present"] = json!(roles);
        }
        if !view.is_complete() {
            text.push_str("\nnote: The window was not searched to the end; use --root, or raise --timeout.");
        } else if !complete {
            text.push_str("\nnote: Only the cells in view of a sheet are searched; use `get --range` for the rest.");
        }
        // There may be more matches in the rest of a document, but a picture is worth taking only if there are none.
        let mut gaps =
            if matches.is_empty() { cx.gaps(&view, root)? } else { Gaps::of_text(&view, root, States::PARTIAL) };
        if matches.iter().any(|found| view.is_within(*found, withholds_rows)) {
            gaps.notes.push("The list has more rows than were searched; `scroll` it and search again.".into());
        }
        gaps.write(&mut data, &mut text);
        Ok(Outcome::new(data, text))
    }
}

impl Find {
    fn fits(&self, view: &View, index: usize) -> bool {
        let has = |own: &str, wanted: &str| {
            let wanted = tidy(wanted).to_lowercase();
            if self.exact { tidy(own).to_lowercase() == wanted } else { contains_ignoring_case(own, &wanted) }
        };
        let says = |node: &Node, wanted: &str| node.texts().any(|own| has(own, wanted));
        let node = &view[index];
        let inside = if self.role.is_some() { view.subtree(index) } else { index..index + 1 };
        self.role.is_none_or(|role| role == node.role)
            && self.name.as_ref().is_none_or(|name| has(&node.name, name))
            && self.value.as_ref().is_none_or(|wanted| node.value.as_ref().is_some_and(|value| has(value, wanted)))
            && self.description.as_ref().is_none_or(|wanted| {
                has(if node.description.is_empty() { &node.name } else { &node.description }, wanted)
            })
            && self.identifier.as_ref().is_none_or(|identifier| node.identifier == *identifier)
            && self.text.as_ref().is_none_or(|text| inside.into_iter().any(|inner| says(&view[inner], text)))
    }
}
