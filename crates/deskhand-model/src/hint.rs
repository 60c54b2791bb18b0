use std::fmt;

/// The next step after an error. Our own words are kept apart from the values in it, so that each front end can spell
/// the flags and commands in its own way.
///
/// A string literal is our own writing: `--flag` in it is a flag, and `` `deskhand see` `` a command. A `String` may
/// hold text from an app, and stays as it is. [`Hint::with`] combines the two.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Hint(Vec<HintPart>);

#[derive(Clone, Debug, PartialEq)]
pub enum HintPart {
    Template(&'static str),
    Value(String),
}

impl Hint {
    /// Fills each `{}` of a template with a value, which stays text.
    pub fn with<const N: usize>(template: &'static str, values: [&dyn fmt::Display; N]) -> Self {
        let values = values.iter().map(ToString::to_string).chain([String::new()]);
        template.split("{}").zip(values).fold(Self::default(), |hint, (part, value)| hint.then(part).then(value))
    }

    pub fn then(mut self, more: impl Into<Self>) -> Self {
        self.0.extend(more.into().0);
        self
    }

    pub(crate) fn values_mut(&mut self) -> impl Iterator<Item = &mut String> {
        self.0.iter_mut().filter_map(|part| if let HintPart::Value(value) = part { Some(value) } else { None })
    }

    pub fn parts(&self) -> &[HintPart] {
        &self.0
    }
}

impl From<&'static str> for Hint {
    fn from(template: &'static str) -> Self {
        Self(vec![HintPart::Template(template)])
    }
}

impl From<String> for Hint {
    fn from(text: String) -> Self {
        Self(if text.is_empty() { Vec::new() } else { vec![HintPart::Value(text)] })
    }
}

/// As on the command line.
impl fmt::Display for Hint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|part| match part {
            HintPart::Template(text) => f.write_str(text),
            HintPart::Value(text) => f.write_str(text),
        })
    }
}
