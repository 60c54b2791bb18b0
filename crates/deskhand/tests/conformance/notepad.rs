use crate::somehow;
use crate::stage::{Own, Stage};
use deskhand_testkit::eventually;

#[test]
fn a_file_is_edited_and_saved_through_its_question() {
    let own = Own::take();
    let stage = Stage::set(&own, None);
    std::fs::write(stage.path("a note.txt"), "").unwrap();
    let pid = stage.run("app launch notepad --open 'a note.txt' --wait-ready").confirmed().data("pid").clone();

    assert!(stage.run("see").ok().rows().iter().any(|row| row["role"] == "textfield"));
    somehow(&stage, "type 'one\ntwo'").confirmed();
    stage.run("verify --text two").ok();
    stage.run("window set-bounds 500,80,420,330 --app notepad").confirmed();
    let asked = stage.run(&format!("app quit --pid {pid}")).effect("partial").kind("dialog");
    stage.run(&format!("dialog click {}", if asked.shows("Yes") { "Yes" } else { "Save" })).confirmed();

    eventually("the file is saved", || std::fs::read(stage.path("a note.txt")).unwrap().ends_with(b"one\r\ntwo"));
}
