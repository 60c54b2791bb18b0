//! The panel, the tray and notifications, with Xfce's own.

use crate::desktop;
use deskhand_testkit::{Desktop, Toolkit, eventually, starts};
use serde_json::json;
use std::fs;

fn with_panel() -> Desktop {
    let desktop = desktop();
    desktop.spawn("env XFCE_PANEL_MIGRATE_DEFAULT=1 xfce4-panel");
    let is_up = || desktop.text("dock list").contains("Applications") && desktop.run("menubar list").status == 0;
    assert!(starts(is_up), "the panel did not start");
    desktop
}

#[test]
fn what_a_desktop_lacks_is_said_to_be_missing() {
    let desktop = desktop();
    for line in ["menubar list", "dock list", "notification list", "see --surface dock", "see --surface action-center"]
    {
        desktop.run(line).fails("NOT_SUPPORTED");
    }
    for line in
        ["menubar click a", "dock hide --foreground", "notification dismiss n1", "surface open start-menu --foreground"]
    {
        desktop.run(line).refused("NOT_SUPPORTED");
    }
    assert_eq!(
        desktop.run("status").data("supported_surfaces"),
        &json!(["menu", "menubar", "sheet", "popover", "alert", "focused"])
    );

    let switch = |method: &str| {
        let call = format!("--print-reply --dest=org.a11y.Bus /org/a11y/bus org.freedesktop.DBus.Properties.{method}");
        String::from_utf8(desktop.program("dbus-send").args(call.split(' ')).output().unwrap().stdout).unwrap()
    };
    switch("Set string:org.a11y.Status string:IsEnabled variant:boolean:false");
    assert_eq!(desktop.run("permissions status").data("granted"), false);
    desktop.run("permissions request").confirmed();
    assert!(switch("Get string:org.a11y.Status string:IsEnabled").contains("true"));
    assert!(switch("Get string:org.a11y.Status string:ScreenReaderEnabled").contains("false"));
}

#[test]
fn a_status_item_is_used_without_showing_its_menu() {
    deskhand_testkit::retry_lost_races(|| {
        let desktop = with_panel();
        let tray = desktop.script("tray.py");
        eventually("it is listed", || desktop.text("menubar list").contains("\"Away\""));
        let user = desktop.user_typing_on_top();
        desktop.run("menubar click syncer --path mute").confirmed();
        assert!(desktop.text("menubar list").contains("\"Mute\" checked"));
        desktop.run("menubar click 'file sync' --path 'Status > Away'").ok().effect("unverifiable");
        desktop.run("menubar click syncer --path 'Status > Busy'").refused("ELEMENT_NOT_FOUND");
        assert!(desktop.run("menubar click syncer --path Settings").confirmed().shows("Tray settings"));
        assert_eq!(tray.all("menu"), ["Mute", "_Away", "Settings…"]);
        user.assert_undisturbed();
        desktop.configure("[policy]\ndenied_apps = ['syncer']");
        assert_eq!(desktop.run("menubar list").data("items"), &json!([]));
        desktop.configure("");
        desktop.run("menubar click syncer --path Hang").ok().effect("unverifiable");
    });
}

#[test]
fn the_task_list_is_listed_clicked_and_hidden() {
    let desktop = with_panel();
    let (form, x) = (desktop.form(Toolkit::Gtk3), desktop.x());
    desktop.run("window minimize").confirmed();
    eventually("it is listed", || desktop.text("dock list").contains(&format!("w-{}", form.window)));
    desktop.run("dock click form").refused("FOREGROUND_REQUIRED");
    desktop.run("dock click form --foreground").confirmed();
    eventually("the window is back", || x.active() == form.window);
    assert_eq!(desktop.run("see").window(), form.window);

    let panel = desktop.run("see --surface dock").ok().window();
    desktop.run("dock hide --foreground").confirmed();
    assert!(x.place(panel).1 < 0);
    desktop.run("dock show --foreground").confirmed();
    assert_eq!(x.place(panel), (0, 0));
    desktop.run("surface open start-menu").refused("FOREGROUND_REQUIRED");
    desktop.run("surface open start-menu --foreground").confirmed();
    assert!(desktop.run("see --surface start-menu").ok().shows("Accessories"));
}

#[test]
fn a_notifications_id_never_shifts_to_another() {
    let desktop = with_panel();
    let user = desktop.user_typing_on_top();
    assert_eq!(desktop.run("notification list").ok().data("notifications"), &json!([]));
    let notify = |title: &str, options: &str| {
        desktop.spawn(&format!(
            "sh -c 'notify-send -t 0 {options} {title} \"a <b>body</b>\" > {title}; echo ended >> {title}'"
        ));
        let mut listed = None;
        eventually("it shows", || {
            let all = desktop.run("notification list").data("notifications").as_array().cloned().unwrap_or_default();
            listed = all.into_iter().find(|own| own["title"] == title);
            listed.is_some()
        });
        listed.unwrap()
    };
    let answer =
        |title: &str, wanted: &str| eventually(title, || fs::read_to_string(desktop.path(title)).unwrap() == wanted);
    let [first, second] = ["First", "Second"].map(|title| notify(title, "-A yes=Accept -A default=Open"));
    assert_eq!((&second["body"], &second["actions"][0]), (&json!("a body"), &json!("Accept")));

    desktop.run(&format!("notification dismiss {}", first["id"])).confirmed();
    answer("First", "ended\n");
    desktop.run(&format!("notification action {} Accept", first["id"])).refused("STALE_REF");
    desktop.run(&format!("notification action {} Acc", second["id"])).refused("ELEMENT_NOT_FOUND");
    desktop.run(&format!("notification action {} accept", second["id"])).confirmed();
    answer("Second", "yes\nended\n");

    let replaced = notify("Third", "-r 77");
    notify("Fourth", "-r 77");
    desktop.run(&format!("notification dismiss {}", replaced["id"])).refused("STALE_REF");
    user.assert_undisturbed();
}
