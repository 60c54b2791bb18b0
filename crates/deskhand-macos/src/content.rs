//! Queries on a single element that a tree read does not cover.

use crate::ax::{Ax, Value};
use crate::tree::{Reader, custom_label, has_unread};
use deskhand_model::*;

pub fn text(ax: &impl Ax) -> Result<Option<Text>> {
    if ax.read(["AXRole", "AXSubrole"])?.iter().any(|role| role.text() == "AXSecureTextField") {
        return Ok(None);
    }
    let [value, selection] = ax.read(["AXValue", "AXSelectedTextRange"])?;
    let selection = if let Value::Range(range) = selection { Some(range) } else { None };
    Ok(if let Value::Text(content) = value { Some(Text::from_utf16_offsets(&content, selection)) } else { None })
}

pub fn limits(ax: &impl Ax) -> Result<Option<Limits>> {
    let [minimum, maximum, step] =
        ax.read(["AXMinValue", "AXMaxValue", "AXValueIncrement"])?.map(|value| value.number());
    Ok(minimum.zip(maximum).map(|(minimum, maximum)| Limits { minimum, maximum, step: step.unwrap_or(0.0) }))
}

pub fn actions(ax: &impl Ax) -> Result<Vec<String>> {
    Ok(ax.actions()?.iter().map(|action| custom_label(action).unwrap_or(action).into()).collect())
}

pub fn cells<A: Ax>(window: &Window, table: &A, range: &Cells, deadline: &Deadline) -> Result<Option<Grid>> {
    let count = match table.count("AXRows") {
        Err(error) if !error.is_fatal() => return Ok(None),
        count => count?,
    };
    let wanted = range.rows.start as usize..count.min(range.rows.end as usize);
    let rows = if wanted.is_empty() { Vec::new() } else { table.slice("AXRows", wanted)? };
    let texts = |root: A| {
        let request = Read { reach: Reach::Everything, ..Read::default() };
        let row = Reader::new(window, root, &request).read(deadline)?;
        deadline.check()?;
        // A cell that was not read would pass for an empty one.
        if has_unread(&row) {
            return Err(Error::unresponsive());
        }
        let cells = row.children.iter().skip(range.columns.start as usize).take(range.columns.len());
        Ok(cells.map(Node::all_text).collect())
    };
    rows.into_iter().map(texts).collect::<Result<_>>().map(Some)
}

/// Whether a hit test finds an element that is neither its descendant nor its ancestor.
pub fn is_obstructed<A: Ax>(ax: &A, point: Point<OnScreen>) -> bool {
    let is_in = |inner: &A, outer: &A| inner.ancestors().any(|ancestor| ancestor == *outer);
    ax.application().at(point).is_some_and(|hit| !is_in(&hit, ax) && !is_in(ax, &hit))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sim::{long_deadline, sample_window, window};

    #[test]
    fn offsets_count_characters_and_a_secret_is_not_asked_for() {
        let field = window().add("AXTextField").text("AXValue", "a😀b").with("AXSelectedTextRange", Value::Range(3..4));
        assert_eq!(text(&field).unwrap().unwrap().selection, Some(2..3));
        assert_eq!(text(&field.text("AXSubrole", "AXSecureTextField")).unwrap(), None);
    }

    #[test]
    fn a_cell_that_fails_is_not_given_as_empty() {
        let table = window().add("AXTable");
        let row = table.add("AXRow");
        row.add("AXCell").fails(crate::ax::AxError::FAILURE);
        let table = table.with("AXRows", Value::List(vec![row]));
        let grid = cells(&sample_window(), &table, &"A1:A1".parse().unwrap(), &long_deadline());
        assert_eq!(grid.unwrap_err().code, Code::AppUnresponsive);
    }

    #[test]
    fn a_range_is_cut_to_the_table() {
        let table = window().add("AXTable");
        let row = |texts: [&str; 2]| {
            let row = table.add("AXRow");
            texts.iter().for_each(|text| drop(row.add("AXCell").add("AXStaticText").text("AXValue", text)));
            row
        };
        let rows = Value::List(vec![row(["bolt", "3"]), row(["nut", "5"])]);
        let grid = cells(&sample_window(), &table.with("AXRows", rows), &"B1:F9".parse().unwrap(), &long_deadline());
        assert_eq!(grid.unwrap().unwrap(), [["3"], ["5"]]);
    }
}
