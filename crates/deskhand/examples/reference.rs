//! Writes the command reference and the agent skill: `cargo run -p deskhand --example reference`.
//!
//! Its tests check that both are current, that every command in the docs parses, and that every link leads somewhere.

use clap::{Arg, Command};
use deskhand::cli::grammar;
use deskhand_engine::operations;
use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};

fn leaves(command: &Command, path: &str) -> Vec<(String, Command)> {
    let inner = command.get_subcommands().filter(|inner| inner.get_name() != "help" && !inner.is_hide_set());
    let all: Vec<_> =
        inner.flat_map(|inner| leaves(inner, format!("{path} {}", inner.get_name()).trim_start())).collect();
    let own = (!command.is_subcommand_required_set()).then(|| (path.into(), command.clone()));
    own.into_iter().chain(all).collect()
}

fn row(arg: &Arg) -> String {
    let value =
        arg.get_value_names().map_or_else(|| arg.get_id().as_str().to_uppercase(), |names| names[0].to_string());
    let choices: Vec<_> = arg.get_possible_values().iter().map(|choice| choice.get_name().to_owned()).collect();
    let value = if choices.is_empty() { value } else { choices.join("\\|") };
    let short = arg.get_short().map(|short| format!("-{short}, ")).unwrap_or_default();
    let form = match arg.get_long() {
        Some(long) if arg.get_action().takes_values() => format!("--{long} {value}"),
        Some(long) => format!("{short}--{long}"),
        None if arg.is_last_set() => format!("-- {value}…"),
        None => value,
    };
    let default = arg
        .get_default_values()
        .first()
        .filter(|_| arg.get_action().takes_values())
        .map(|value| format!(" [default: {}]", value.display()));
    format!("| `{form}` | {}{} |\n", arg.get_help().unwrap(), default.unwrap_or_default())
}

fn reference() -> String {
    const HEAD: &str = "| Argument | Meaning |\n|---|---|\n";
    const SHARED: [&str; 3] = ["Target", "Action", "Global"];
    let root = grammar::root();
    let mut page = String::from(
        "# Commands\n\nGenerated from the table of operations by `cargo run -p deskhand --example reference`.\n",
    );
    let mut groups = BTreeMap::from([("Global", root.get_arguments().map(row).collect::<String>())]);
    for (path, command) in leaves(&root, "") {
        write!(page, "\n## {path}\n\n{}.\n", command.get_about().unwrap()).unwrap();
        let in_group = |group: &str| {
            command.get_arguments().filter(|arg| arg.get_help_heading() == Some(group)).map(row).collect::<String>()
        };
        let own: String = command
            .get_arguments()
            .filter(|arg| !arg.is_hide_set() && !SHARED.contains(&arg.get_help_heading().unwrap_or_default()))
            .map(row)
            .collect();
        if !own.is_empty() {
            write!(page, "\n{HEAD}{own}").unwrap();
        }
        let shared: Vec<_> = SHARED.into_iter().filter(|group| !in_group(group).is_empty()).collect();
        groups.extend(shared.iter().map(|group| (*group, in_group(group))));
        if !shared.is_empty() {
            let links: Vec<_> =
                shared.iter().map(|group| format!("[{0} flags](#{0}-flags)", group.to_lowercase())).collect();
            write!(page, "\nAlso the {}.\n", links.join(" and ")).unwrap();
        }
        if let Some(entry) = operations().find(|entry| entry.spec.command == path) {
            write!(
                page,
                "\n```shell\n{}```\n",
                entry.spec.examples.iter().map(|example| format!("deskhand {example}\n")).collect::<String>()
            )
            .unwrap();
        }
    }
    for (group, rows) in groups {
        write!(page, "\n## {group} flags\n\n{HEAD}{rows}").unwrap();
    }
    page
}

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn generated() -> [(PathBuf, String); 2] {
    [("docs/commands.md", reference()), ("integrations/pi/skills/desktop/SKILL.md", deskhand::skill())]
        .map(|(path, text)| (repository().join(path), text))
}

fn main() -> std::io::Result<()> {
    generated().into_iter().try_for_each(|(path, text)| std::fs::write(path, text))
}

#[cfg(test)]
mod tests {
    use super::*;
    use deskhand::cli::aliases;
    use deskhand_engine::Entry;
    use std::collections::HashSet;

    fn parses(line: &str) -> &'static Entry {
        let words = shlex::split(&format!("deskhand {line}")).unwrap();
        let matches = grammar::root().try_get_matches_from(words).unwrap_or_else(|error| panic!("{line}: {error}"));
        let (path, own) = grammar::leaf(&matches);
        let entry = operations().find(|entry| entry.spec.command == path).unwrap();
        assert!(entry.parse(&entry.params(own)).is_ok(), "{line}");
        entry
    }

    fn pages() -> impl Iterator<Item = PathBuf> {
        let docs = std::fs::read_dir(repository().join("docs")).unwrap().map(|entry| entry.unwrap().path());
        docs.filter(|path| path.extension().is_some_and(|own| own == "md")).chain([repository().join("README.md")])
    }

    /// A page without its code blocks.
    fn prose(page: &Path) -> String {
        std::fs::read_to_string(page).unwrap().split("\n```").step_by(2).collect()
    }

    /// The anchor that GitHub gives a line, if that is a heading.
    fn anchor(line: &str) -> Option<String> {
        let heading = line.strip_prefix('#')?.trim_start_matches('#').trim().to_lowercase();
        Some(heading.replace(' ', "-").replace(|own: char| !own.is_alphanumeric() && !"-_".contains(own), ""))
    }

    #[test]
    fn every_relative_link_leads_to_a_file_and_a_heading() {
        let packages = ["integrations/pi/README.md", "sdk/typescript/README.md"].map(|path| repository().join(path));
        let (mut count, mut broken) = (0, Vec::new());
        for page in pages().chain(packages) {
            let text = prose(&page);
            let links = text.split("](").skip(1).filter_map(|rest| rest.split(')').next());
            for link in links.filter(|link| !link.contains("://")) {
                let (file, heading) = link.split_once('#').unwrap_or((link, ""));
                let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
                let has_heading = || prose(&target).lines().filter_map(anchor).any(|own| own == heading);
                if !(target.exists() && (heading.is_empty() || has_heading())) {
                    broken.push(format!("{}: {link}", page.display()));
                }
                count += 1;
            }
        }
        assert!(count > 0 && broken.is_empty(), "{broken:#?}");
    }

    #[test]
    fn what_is_generated_is_current() {
        for (path, text) in generated() {
            assert!(std::fs::read_to_string(path).unwrap() == text, "run `cargo run -p deskhand --example reference`");
        }
    }

    #[test]
    fn every_operation_has_its_own_name_and_examples_that_parse() {
        grammar::root().debug_assert();
        assert_eq!(operations().map(|entry| entry.spec.name()).collect::<HashSet<_>>().len(), operations().count());
        for entry in operations() {
            assert_eq!(entry.spec.examples.is_empty(), !entry.spec.is_command());
            for example in entry.spec.examples {
                assert_eq!(parses(example).spec.command, entry.spec.command);
            }
        }
    }

    #[test]
    fn every_command_that_the_docs_show_parses() {
        for text in pages().map(|page| std::fs::read_to_string(page).unwrap()) {
            let blocks = text.split("```shell\n").skip(1).flat_map(|block| block.split("```").next().unwrap().lines());
            let in_tables =
                text.lines().filter(|line| line.starts_with('|')).flat_map(|line| line.split('`').skip(1).step_by(2));
            for line in blocks.chain(in_tables).filter(|line| line.starts_with("deskhand ")) {
                grammar::root()
                    .try_get_matches_from(shlex::split(line).unwrap())
                    .unwrap_or_else(|error| panic!("{line}: {error}"));
            }
        }
    }

    #[test]
    fn every_replacement_for_another_tools_command_parses() {
        for (theirs, ours) in aliases::COMMANDS {
            let words = shlex::split(&format!("deskhand {ours}")).unwrap();
            let (path, _) = grammar::leaf(&grammar::root().try_get_matches_from(words).unwrap());
            if operations().any(|entry| entry.spec.command == path) {
                parses(ours);
            }
            assert!(theirs.split(' ').all(|name| grammar::root().find_subcommand(name).is_none()), "{theirs}");
        }
    }

    #[test]
    fn the_other_tools_words_in_the_docs_get_an_error_that_shows_ours() {
        let page = std::fs::read_to_string(repository().join("docs/migrating.md")).unwrap();
        let of_commands = page.split("## pi-cua").next().unwrap().split("### ");
        let rows = of_commands.filter(|section| !section.starts_with("Same words")).flat_map(str::lines);
        let cells = rows.filter(|row| row.starts_with("| `")).map(|row| row.split(" | ").next().unwrap());
        let (root, mut unexplained) = (grammar::root(), Vec::new());
        for theirs in cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)) {
            let words = shlex::split(theirs).unwrap();
            let arguments = std::iter::once("deskhand").chain(words.iter().map(String::as_str));
            let error = root.clone().try_get_matches_from(arguments).err().unwrap_or_else(|| panic!("{theirs} parses"));
            let hint = aliases::explain(&error, &grammar::intended_command(&words).0, &words).hint.to_string();
            if hint.ends_with("--help`.") && !hint.starts_with("The element goes in --on") {
                unexplained.push(theirs);
            }
        }
        assert_eq!(unexplained, [""; 0]);
    }
}
