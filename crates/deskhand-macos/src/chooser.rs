//! Open and save panels have no field for a path, but for the sheet that Go to Folder opens.

use crate::ax::{Ax, Value};
use deskhand_model::*;
use std::path::Path;
use std::time::Duration;

const SLIDING: Duration = Duration::from_secs(3);
const POLL: Duration = Duration::from_millis(50);

/// `press` sends a chord to the panel. Leaves it with the file chosen, or its name filled in.
pub fn go_to<A: Ax>(
    panel: &A,
    path: &str,
    mut press: impl FnMut(&[Key]) -> Result<()>,
    deadline: &Deadline,
) -> Result<Sent> {
    let name_field = panel.below().find(|part| part.get("AXIdentifier").text() == "saveAsNameTextField");
    let (place, name) = match (&name_field, Path::new(path).parent(), Path::new(path).file_name()) {
        (Some(_), Some(folder), Some(name)) => (folder.to_string_lossy(), name.to_string_lossy()),
        _ => (path.into(), "".into()),
    };
    press(&[Key::Super, Key::Shift, Key::Char('g')])?;
    let mut rest = || -> Option<()> {
        let field = || panel.child("AXSheet")?.below().find(|part| part.is("AXTextField") || part.is("AXComboBox"));
        let field = deadline.at_most(SLIDING).poll(POLL, || Ok(field())).ok()??;
        field.set("AXValue", Value::Text(place.to_string())).ok()?;
        // Without the sheet, or with another path in it, Return would accept the wrong file.
        (field.get("AXValue").text() == place).then_some(())?;
        press(&[Key::Return]).ok()?;
        deadline.at_most(SLIDING).until(POLL, || Ok(panel.child("AXSheet").is_none())).ok()?.then_some(())?;
        name_field.as_ref().map_or(Some(()), |field| field.set("AXValue", Value::Text(name.to_string())).ok())
    };
    Ok(if rest().is_some() { Sent::Yes } else { Sent::Maybe })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fake::{patience, window};

    #[test]
    fn a_save_panel_goes_to_the_folder_and_takes_the_name() {
        let panel = window();
        let name =
            panel.add("AXGroup").add("AXTextField").text("AXIdentifier", "saveAsNameTextField").settable("AXValue");
        let (without_sheet, mut field) = (panel.get("AXChildren"), None);
        let press = |keys: &[Key]| {
            match keys {
                [Key::Return] => drop(panel.clone().with("AXChildren", without_sheet.clone())),
                _ => field = Some(panel.add("AXSheet").add("AXTextField").settable("AXValue")),
            }
            Ok(())
        };

        assert_eq!(go_to(&panel, "/Users/a/b.txt", press, &patience()).unwrap(), Sent::Yes);
        assert_eq!([field.unwrap().get("AXValue").text(), name.get("AXValue").text()], ["/Users/a", "b.txt"]);
    }

    #[test]
    fn return_is_withheld_if_the_sheet_never_opens() {
        let mut chords = 0;
        let press = |_: &[Key]| {
            chords += 1;
            Ok(())
        };
        assert_eq!(go_to(&window(), "/a", press, &Deadline::after(POLL)).unwrap(), Sent::Maybe);
        assert_eq!(chords, 1);
    }
}
