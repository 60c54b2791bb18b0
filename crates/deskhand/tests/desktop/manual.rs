//! The examples in the docs. A block marked `sh` is run. One marked `shell` needs a host, a model or an install, so its
//! commands are only parsed, by a test beside the grammar.

use crate::{PROGRAM, desktop};
use std::path::Path;

fn run_examples(page: &str) {
    let text = std::fs::read_to_string(format!("{}/../../{page}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let script: String = text.split("```sh\n").skip(1).map(|block| block.split("```").next().unwrap()).collect();
    let desktop = desktop();
    let path = format!("{}:{}", Path::new(PROGRAM).parent().unwrap().display(), desktop.environment["PATH"]);

    let ran = desktop.program("bash").args(["-exc", &script]).env("PATH", path).output().unwrap();

    let said = String::from_utf8_lossy(&[ran.stdout, ran.stderr].concat()).into_owned();
    assert!(ran.status.success() && said.contains("+ deskhand"), "{page}:\n{said}");
}

#[test]
fn every_page_with_examples_runs() {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs")).unwrap();
    let has_examples = |path: &Path| std::fs::read_to_string(path).is_ok_and(|text| text.contains("```sh\n"));
    let pages = folder.map(|entry| entry.unwrap().path()).filter(|path| has_examples(path));
    let pages = pages.map(|path| format!("docs/{}", path.file_name().unwrap().display()));
    pages.chain(["README.md".into()]).for_each(|page| run_examples(&page));
}
