use super::prelude::*;
use crate::files::{self, Shelf, is_fresh_name};
use crate::trace::Trace;
use std::fs;
use std::path::{Path, PathBuf};

/// Remove old traces, recordings and agent conversations from deskhand's own folder; other files there stay
#[derive(Args)]
pub struct Clean {
    /// Only what has not changed for this long, as in 30m, 12h or 7d
    #[arg(long, value_name = "AGE", default_value = "7d", value_parser = age)]
    older_than: Duration,
    /// Whatever its age
    #[arg(long, conflicts_with = "older_than")]
    all: bool,
    /// Only list it
    #[arg(long)]
    dry_run: bool,
}

fn age(text: &str) -> Result<Duration, String> {
    let in_unit =
        |(unit, seconds): (char, u64)| Some(u64::from(text.strip_suffix(unit)?.parse::<u32>().ok()?) * seconds);
    let long = [('s', 1), ('m', 60), ('h', 3600), ('d', 86400)].into_iter().find_map(in_unit).map(Duration::from_secs);
    // A bare number would be milliseconds, where people mean days.
    long.or((text == "0").then_some(Duration::ZERO)).ok_or("an age looks like 30m, 12h or 7d".into())
}

impl Op for Clean {
    const SPEC: Spec = Spec::managing("clean", Touches::OwnFiles, &["clean --dry-run", "clean --older-than 1d"]);

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        let (mut paths, mut lines, mut bytes, mut newer) = (Vec::new(), String::new(), 0, 0);
        for shelf in Shelf::ALL {
            for (name, item) in files::entries(&shelf.within(&cx.settings.state)) {
                let own = own_files(shelf, &name, &item);
                let facts: Vec<_> = own.iter().filter_map(|file| file.symlink_metadata().ok()).collect();
                let is_old = |file: &fs::Metadata| {
                    file.modified().is_ok_and(|at| at.elapsed().is_ok_and(|age| age >= self.older_than))
                };
                if own.is_empty() || !(self.all || facts.iter().all(is_old)) {
                    newer += usize::from(!own.is_empty());
                    continue;
                }
                if !self.dry_run {
                    for file in &own {
                        fs::remove_file(file).map_err(|error| files::unwritable(file, &error))?;
                        // A folder goes only if that has emptied it.
                        let folders = file.ancestors().skip(1).take_while(|folder| folder.starts_with(&item));
                        folders.for_each(|folder| drop(fs::remove_dir(folder)));
                    }
                }
                bytes += facts.iter().map(fs::Metadata::len).sum::<u64>();
                lines.push_str(&format!("\n  {}", files::shown(&item)));
                paths.push(item.to_string_lossy().into_owned());
            }
        }
        lines.extend((newer > 0).then(|| format!("\n{} kept; --all takes those too", plural(newer, "newer item"))));
        let verb = if self.dry_run { "would remove" } else { "removed" };
        let text = format!("{verb} {}, {} kB{lines}", plural(paths.len(), "item"), bytes.div_ceil(1000));
        Ok(Outcome::new(json!({"dry_run": self.dry_run, "paths": paths, "bytes": bytes}), text))
    }
}

/// The files that we made at or below this item of a shelf. A link is never ours, and is not followed.
fn own_files(shelf: Shelf, name: &str, item: &Path) -> Vec<PathBuf> {
    let inside = |folder: &Path| if folder.is_symlink() { Vec::new() } else { files::entries(folder) };
    let those = |is_own: fn(&str) -> bool| {
        inside(item).into_iter().filter(|(name, _)| is_own(name)).map(|(_, path)| path).collect()
    };
    let mut own: Vec<PathBuf> = match shelf {
        Shelf::Traces => those(Trace::is_own_file),
        Shelf::Captures if is_fresh_name(name) => those(crate::film::is_own_file),
        Shelf::Conversations if name.strip_suffix(".json").is_some_and(is_fresh_name) => vec![item.into()],
        Shelf::Transfers if is_fresh_name(name) => {
            inside(item).iter().flat_map(|(_, slot)| inside(slot)).map(|(_, path)| path).collect()
        }
        _ => Vec::new(),
    };
    own.retain(|file| file.symlink_metadata().is_ok_and(|file| file.is_file()));
    own
}
