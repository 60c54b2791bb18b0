//! The secrets that have been typed. They stay masked even if they are removed, or their command prints another value.

use deskhand_model::Element;

const MAX_REMEMBERED: usize = 256;

#[derive(Default)]
pub struct TypedSecrets {
    /// Names and values.
    values: Vec<(String, String)>,
    /// With the name of the secret that each has had.
    fields: Vec<(Element, String)>,
}

impl TypedSecrets {
    pub fn values(&self) -> impl Iterator<Item = (&str, &str)> {
        self.values.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    pub fn typed_into(&self, field: &Element) -> Option<&str> {
        self.fields.iter().rfind(|(own, _)| own == field).map(|(_, name)| name.as_str())
    }

    pub fn add_value(&mut self, name: &str, value: &str) {
        remember(&mut self.values, (name.into(), value.into()));
    }

    pub fn add_field(&mut self, field: &Element, name: &str) {
        remember(&mut self.fields, (field.clone(), name.into()));
    }
}

fn remember<T: PartialEq>(list: &mut Vec<T>, item: T) {
    list.retain(|own| *own != item);
    list.push(item);
    list.drain(..list.len().saturating_sub(MAX_REMEMBERED));
}
