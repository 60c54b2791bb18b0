//! What the file of secrets holds. Any part of it may be a password, even a field's name, so no error quotes it.

use super::format::line_at;
use deskhand_engine::Secret;
use serde::{Deserialize, Serialize};
use toml::Spanned;

const VERSION: u32 = 1;

/// Each field, and what it must be.
const FIELDS: [(&str, &str); 7] = [
    ("version", "a number"),
    ("secrets", "a list of [[secrets]] tables"),
    ("name", "text in quotes"),
    ("app", "text in quotes"),
    ("origin", "an address in quotes, as in \"https://example.org\""),
    ("value", "text in quotes; use single quotes if it has a backslash"),
    ("command", "a list of texts in quotes"),
];

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored<Item> {
    version: u32,
    #[serde(default = "Vec::new")]
    secrets: Vec<Item>,
}

/// An error comes with its line.
pub fn parse(text: &str) -> Result<Vec<Secret>, (usize, String)> {
    #[derive(Deserialize)]
    struct Versioned {
        version: Spanned<u32>,
    }
    let explained = |error: toml::de::Error| {
        let line = line_at(text, error.span().map_or(0, |span| span.start));
        (line, explain(error.message(), text.lines().nth(line - 1).unwrap_or_default()))
    };
    // Check the version first: a later format has fields that would be reported as mistakes.
    let Versioned { version } = toml::from_str(text).map_err(explained)?;
    if *version.get_ref() != VERSION {
        return Err((line_at(text, version.span().start), format!("this deskhand reads version {VERSION} only")));
    }
    let checked = |secret: Spanned<Secret>| match secret.get_ref().fault() {
        Some(fault) => Err((line_at(text, secret.span().start), format!("in the secret that starts here, {fault}"))),
        None => Ok(secret.into_inner()),
    };
    toml::from_str::<Stored<_>>(text).map_err(explained)?.secrets.into_iter().map(checked).collect()
}

pub fn write(secrets: Vec<Secret>) -> Result<String, toml::ser::Error> {
    toml::to_string(&Stored { version: VERSION, secrets })
}

/// The parser's own message quotes the file, so it only chooses among ours.
fn explain(message: &str, line: &str) -> String {
    let missing = FIELDS.iter().find(|(field, _)| message == format!("missing field `{field}`"));
    let key = line.split('=').next().unwrap_or_default().trim();
    match (missing, FIELDS.iter().find(|(field, _)| *field == key)) {
        (Some((field, _)), _) => format!("the field `{field}` is missing"),
        _ if message.starts_with("unknown field") => {
            "this field is unknown here. Each secret starts with [[secrets]], and takes name, app, origin, value and command"
                .into()
        }
        (_, Some((field, _))) if message.starts_with("duplicate key") => format!("the field `{field}` is given twice"),
        (_, Some((field, expected))) => format!("the field `{field}` must be {expected}"),
        (None, None) => "it must be a [[secrets]] heading, or a field such as name = \"text\"".into(),
    }
}

#[test]
fn a_mistake_is_named_by_its_line_and_field_and_never_quoted() {
    let start = "version = 1\r\n\r\n[[secrets]]\r\nname = 'mail'\r\napp = 'chromium'\r\n";
    for (rest, line, said) in [
        ("value = 4711", 6, "`value` must be text"),
        ("value = pw4711", 6, "`value` must be text"),
        ("value = \"pw\\4711\"", 6, "single quotes"),
        ("value = \"pw4711", 6, "`value` must be text"),
        ("value = 'a'\nvalue = 'pw4711'", 7, "`value` is given twice"),
        ("value = 'a'\norigin = 'pw4711'", 7, "`origin` must be an address"),
        ("command = 'echo pw4711'", 6, "`command` must be a list"),
        ("pw4711 = 'a'", 6, "unknown"),
        ("pw4711", 6, "or a field"),
        ("", 3, "either `value` or `command`"),
        ("value = \"pw\\t4711\"", 3, "`value` has several lines, a tab"),
        ("value = 'a'\n[[secrets]]\nname = 'b'\nvalue = 'pw4711'", 7, "`app` is missing"),
        ("value = 'a'\n[[secrets]]\nname = 'pw 4711'\napp = 'b'\nvalue = 'c'", 7, "`name` must"),
    ] {
        let (at, why) = parse(&format!("{start}{rest}")).err().unwrap();
        assert!(at == line && why.contains(said) && !why.contains("4711"), "{rest}: line {at}: {why}");
    }
    assert_eq!(parse("\nversion = 2\nlater = 1").err(), Some((2, "this deskhand reads version 1 only".into())));
}
