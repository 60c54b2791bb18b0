//! Turns a diff into rows with refs.

use super::Session;
use crate::protocol::changes::{AlikeChanges, ChangeRow, Changes, UpdatedRow};
use crate::tree::condense::{Repeats, label_of, without_rebuilt, without_repeats};
use crate::tree::diff::Change;
use crate::tree::ocr::changes::share_line;
use crate::tree::row::{Row, gets_ref};
use crate::tree::view::View;
use deskhand_model::{Result, States};

/// Adds rows until there are `max_rows`, and returns whether all fitted. Removals get few of the rows, since what is new
/// matters more.
pub fn add_changes(
    session: &Session,
    list: &mut Changes,
    (before, after): (&View, &View),
    changes: &[Change],
    max_rows: usize,
) -> Result<bool> {
    let (changes, rebuilt) = without_rebuilt(changes, before, after);
    let (changes, repeats) = without_repeats(changes, before, after);
    let alike = |Repeats { count, gained, lost }| AlikeChanges { count, gained: gained.names(), lost: lost.names() };
    list.rebuilt += rebuilt;
    list.alike.extend(repeats.into_iter().map(alike));

    let (removals, others): (Vec<Change>, Vec<Change>) =
        changes.iter().partition(|change| matches!(change, Change::Removed(_)));
    let is_one_line = |one: &Change, next: &Change| share_line(*one, *next, before, after);
    let room = max_rows.saturating_sub(list.line_count());
    let removals: Vec<_> = removals.chunk_by(is_one_line).take(room / 4).collect();
    let lines: Vec<_> = others.chunk_by(is_one_line).take(room - removals.len()).chain(removals).collect();
    for (place, change) in lines.iter().flat_map(|line| line.iter().enumerate()) {
        if place > 0 {
            list.continue_line();
        }
        list.rows.push(match *change {
            Change::Added(new) => ChangeRow::Added(session.show(after, new)?),
            Change::Removed(old) => {
                let id = session.memory().refs.known(before, old).filter(|_| gets_ref(&before[old]));
                ChangeRow::Removed(Row::new(&before[old], id, false))
            }
            Change::Moved(_, new) => {
                let previous = after.children(after.parent(new)).take_while(|sibling| *sibling < new).last();
                ChangeRow::Updated(UpdatedRow::moved(session.show(after, new)?, previous.map(|own| after.text(own))))
            }
            Change::Updated(old, new) => {
                let mut row = session.show(after, new)?;
                row.show_edit(&before[old], &after[new]);
                let label = label_of(after, new).filter(|_| !change.is_only(States::PRINTED, before, after));
                let row = UpdatedRow::new(row, &before[old], &after[new], label);
                ChangeRow::Updated(if new == 0 { row.of_window(&after.window) } else { row })
            }
        });
    }
    let omitted = changes.len() - lines.iter().map(|line| line.len()).sum::<usize>();
    list.omitted += omitted;
    Ok(omitted == 0)
}
