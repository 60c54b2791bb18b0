//! One accessible object, and the calls that it answers.

use crate::dbus::{Batch, Pending, Target};
use crate::toolkits::{Coordinates, Extents};
use deskhand_model::{Element, Error, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use std::sync::Arc;
use zbus::{DynamicType, OwnedObjectPath, Signature, Type};

pub const ACCESSIBLE: &str = "org.a11y.atspi.Accessible";
pub const ACTION: &str = "org.a11y.atspi.Action";
pub const APPLICATION: &str = "org.a11y.atspi.Application";
pub const COLLECTION: &str = "org.a11y.atspi.Collection";
pub const COMPONENT: &str = "org.a11y.atspi.Component";
pub const DOCUMENT: &str = "org.a11y.atspi.Document";
pub const EDITABLE_TEXT: &str = "org.a11y.atspi.EditableText";
pub const HYPERLINK: &str = "org.a11y.atspi.Hyperlink";
pub const HYPERTEXT: &str = "org.a11y.atspi.Hypertext";
pub const SELECTION: &str = "org.a11y.atspi.Selection";
pub const TABLE: &str = "org.a11y.atspi.Table";
pub const TEXT: &str = "org.a11y.atspi.Text";
pub const VALUE: &str = "org.a11y.atspi.Value";

/// Stands for a child in the text of its parent.
pub const EMBEDDED: char = '\u{fffc}';

const ROOT: &str = "/org/a11y/atspi/accessible/root";
const NULL: &str = "/org/a11y/atspi/null";

/// A unique bus name and a path, which together stay with an object for its life.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(from = "(String, OwnedObjectPath)")]
pub struct Object {
    pub bus: Arc<str>,
    path: Arc<str>,
}

/// The native value of an `Element`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Handle {
    pub object: Object,
    pub part: Part,
}

/// Which part of an object is meant. Some visible things have no lasting object of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    Whole,
    /// The table row that begins with this cell.
    Row,
    /// A cell of this table, by row and column: Calc's sheets and Qt's trees make a new object at each look-up.
    Cell(i32, i32),
    /// A row of such a table.
    RowAt(i32),
    /// The header of a column of this table, which Qt makes anew at each look-up.
    Header(i32),
    /// The nth run of this object's text between its children.
    Run(usize),
    /// The tooltip that this window shows.
    Tooltip,
}

impl From<(String, OwnedObjectPath)> for Object {
    fn from((bus, path): (String, OwnedObjectPath)) -> Self {
        Self { bus: bus.into(), path: path.as_str().into() }
    }
}

impl Type for Object {
    const SIGNATURE: &'static Signature = <(String, OwnedObjectPath)>::SIGNATURE;
}

impl Part {
    /// The row and column of an element that is identified by its position in a table.
    pub fn place(self) -> Option<(i32, i32)> {
        match self {
            Self::Cell(row, column) => Some((row, column)),
            Self::RowAt(row) => Some((row, 0)),
            _ => None,
        }
    }
}

impl Handle {
    pub fn of(element: &Element) -> Result<&Self> {
        element.native().ok_or_else(|| Error::internal("The element is not an AT-SPI object."))
    }
}

impl Object {
    /// Where Qt starts to number its objects.
    pub const FIRST_NUMBER: u32 = 1 << 31;

    pub fn number(&self) -> Option<u32> {
        self.path.rsplit('/').next()?.parse().ok().filter(|number| *number < u32::MAX - (1 << 16))
    }

    /// The object of the same app that has this number.
    pub fn numbered(&self, number: u32) -> Self {
        Self { bus: self.bus.clone(), path: format!("/org/a11y/atspi/accessible/{number}").into() }
    }

    /// An object of the same app.
    pub fn sibling(&self, path: &Arc<str>) -> Self {
        Self { bus: self.bus.clone(), path: path.clone() }
    }

    pub fn root(bus: &str) -> Self {
        Self { bus: bus.into(), path: ROOT.into() }
    }

    pub fn is_root(&self) -> bool {
        &*self.path == ROOT
    }

    /// Whether this is the root of an embedded process. The host refers to it by a well-known bus name, while the
    /// objects inside use unique names.
    pub fn is_plug(&self) -> bool {
        !self.bus.starts_with(':')
    }

    pub fn exists(&self) -> bool {
        &*self.path != NULL && !self.bus.is_empty()
    }

    pub fn element(&self, part: Part) -> Element {
        Element::new(Handle { object: self.clone(), part })
    }

    pub fn target(&self) -> Target<'_> {
        Target { name: &self.bus, path: &self.path }
    }

    pub fn call<T>(
        &self,
        batch: &mut Batch,
        interface: &str,
        member: &str,
        body: &(impl Serialize + DynamicType),
    ) -> Pending<T>
    where
        T: DeserializeOwned + Type,
    {
        batch.call(self.target(), interface, member, body)
    }

    pub fn get<T: DeserializeOwned + Type>(&self, batch: &mut Batch, interface: &str, property: &str) -> Pending<T> {
        batch.get(self.target(), interface, property)
    }

    pub fn name(&self, batch: &mut Batch) -> Pending<String> {
        self.get(batch, ACCESSIBLE, "Name")
    }

    pub fn parent(&self, batch: &mut Batch) -> Pending<Object> {
        self.get(batch, ACCESSIBLE, "Parent")
    }

    pub fn index(&self, batch: &mut Batch) -> Pending<i32> {
        self.call(batch, ACCESSIBLE, "GetIndexInParent", &())
    }

    pub fn child_count(&self, batch: &mut Batch) -> Pending<i32> {
        self.get(batch, ACCESSIBLE, "ChildCount")
    }

    /// Never for an object that may have very many: Calc would build two billion cells.
    pub fn children(&self, batch: &mut Batch) -> Pending<Vec<Object>> {
        self.call(batch, ACCESSIBLE, "GetChildren", &())
    }

    pub fn child(&self, batch: &mut Batch, index: i32) -> Pending<Object> {
        self.call(batch, ACCESSIBLE, "GetChildAtIndex", &index)
    }

    pub fn role(&self, batch: &mut Batch) -> Pending<u32> {
        self.call(batch, ACCESSIBLE, "GetRole", &())
    }

    pub fn state(&self, batch: &mut Batch) -> Pending<Vec<u32>> {
        self.call(batch, ACCESSIBLE, "GetState", &())
    }

    pub fn interfaces(&self, batch: &mut Batch) -> Pending<Vec<String>> {
        self.call(batch, ACCESSIBLE, "GetInterfaces", &())
    }

    pub fn attributes(&self, batch: &mut Batch) -> Pending<HashMap<String, String>> {
        self.call(batch, ACCESSIBLE, "GetAttributes", &())
    }

    pub fn relations(&self, batch: &mut Batch) -> Pending<Vec<(u32, Vec<Object>)>> {
        self.call(batch, ACCESSIBLE, "GetRelationSet", &())
    }

    pub fn extents(&self, batch: &mut Batch, coordinates: Coordinates) -> Pending<Extents> {
        self.call(batch, COMPONENT, "GetExtents", &(coordinates as u32))
    }

    pub fn contains_centre(
        &self,
        batch: &mut Batch,
        (x, y, width, height): Extents,
        coordinates: Coordinates,
    ) -> Pending<bool> {
        self.call(
            batch,
            COMPONENT,
            "Contains",
            &(x.saturating_add(width / 2), y.saturating_add(height / 2), coordinates as u32),
        )
    }

    pub fn at_point(&self, batch: &mut Batch, (x, y): (i32, i32), coordinates: Coordinates) -> Pending<Object> {
        self.call(batch, COMPONENT, "GetAccessibleAtPoint", &(x, y, coordinates as u32))
    }

    pub fn action_count(&self, batch: &mut Batch) -> Pending<i32> {
        self.get(batch, ACTION, "NActions")
    }

    /// One at a time: `GetActions` gives translated or empty names.
    pub fn action_name(&self, batch: &mut Batch, index: i32) -> Pending<String> {
        self.call(batch, ACTION, "GetName", &index)
    }

    pub fn text_length(&self, batch: &mut Batch) -> Pending<i32> {
        self.get(batch, TEXT, "CharacterCount")
    }

    /// Pass the real length where possible: GTK 4 returns nothing for an end of -1.
    pub fn text(&self, batch: &mut Batch, length: i32) -> Pending<String> {
        batch
            .call_void(self.target(), TEXT, "GetText", &(0, length))
            .decode_with(|reply| reply.body().deserialize().ok().map(unpadded))
    }

    pub fn value(&self, batch: &mut Batch, property: &str) -> Pending<f64> {
        self.get(batch, VALUE, property)
    }

    pub fn column_header(&self, batch: &mut Batch, column: i32) -> Pending<Object> {
        self.call(batch, TABLE, "GetColumnHeader", &column)
    }

    pub fn cell_at(&self, batch: &mut Batch, row: i32, column: i32) -> Pending<Object> {
        self.call(batch, TABLE, "GetAccessibleAt", &(row, column))
    }
}

/// Firefox follows each character beyond 16 bits with U+FEFF, to keep its offsets in UTF-16 units.
fn unpadded(mut text: String) -> String {
    let mut wide = false;
    text.retain(|character| !(std::mem::replace(&mut wide, character.len_utf16() == 2) && character == '\u{feff}'));
    text
}

pub fn offers(interfaces: &[String], interface: &str) -> bool {
    interfaces.iter().any(|offered| offered == interface)
}
