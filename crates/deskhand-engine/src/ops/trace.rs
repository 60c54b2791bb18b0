use super::prelude::*;
use crate::files;
use crate::trace::{Trace, page};
use std::path::PathBuf;

/// Print what a named session has done: each operation with its effect, route and time
#[derive(Args)]
pub struct Show {
    /// The session [default: that of --session]
    name: Option<String>,
    /// Only the last so many operations
    #[arg(long, value_name = "N", default_value_t = 200)]
    limit: u32,
}

/// Write a named session's trace as one HTML page, with its pictures inside
#[derive(Args)]
pub struct Export {
    /// The session [default: that of --session]
    name: Option<String>,
    /// The file to write
    #[arg(long, value_name = "PATH")]
    out: PathBuf,
}

impl Op for Show {
    const SPEC: Spec = Spec::managing("trace show", Touches::OwnFiles, &["trace show invoices"]);

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        let name = self.name.as_ref().unwrap_or(&cx.request.session);
        let (records, damaged) = Trace::read(&cx.settings.state, name)?;
        let omitted = records.len().saturating_sub(self.limit as usize);
        let mut text = format!("trace {}: {}", word(name), page::heading(&records, damaged));
        text.extend((omitted > 0).then(|| format!("\n({omitted} earlier; raise --limit)")));
        text.extend(page::lines(&records).skip(omitted).map(|line| format!("\n{line}")));
        let data = json!({"session": name, "operations": records[omitted..], "omitted": omitted, "damaged": damaged});
        Ok(Outcome::new(data, text))
    }
}

impl Op for Export {
    const SPEC: Spec =
        Spec::managing("trace export", Touches::OwnFiles, &["trace export invoices --out invoices.html"]);

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        let (name, state) = (self.name.as_ref().unwrap_or(&cx.request.session), &cx.settings.state);
        let (records, damaged) = Trace::read(state, name)?;
        let path = cx.request.caller.folder.join(self.out);
        if path.is_file() && path.extension().is_none_or(|ending| ending != "html" && ending != "htm") {
            return Err(invalid(
                format!("{} exists, and is no page.", files::shown(&path)),
                "Give --out a name that ends in .html.",
            ));
        }
        files::write(&path, page::html(&Trace::of(state, name), name, &records, damaged).as_bytes())?;
        let data = json!({"session": name, "path": path.to_string_lossy(), "count": records.len(), "damaged": damaged});
        Ok(Outcome::new(data, format!("wrote {}: {}", files::shown(&path), page::heading(&records, damaged))))
    }
}
