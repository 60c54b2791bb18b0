//! Patterns, messages and posted input.

use crate::Desktop;
use crate::apps::form;
use crate::windows::{Element, Event, World};
use deskhand_model::Clock;
use deskhand_windows::constants::{control_type as kind, property::*, *};
use deskhand_windows::system::{Call, Hwnd, PatternCall};
use std::time::Duration;

/// A desktop with one more window, which is the session's target.
pub fn with_window(class: &str, fill: impl FnOnce(&mut World, Hwnd)) -> (Desktop, Hwnd) {
    let desktop = Desktop::new();
    let pid = desktop.world().spawn(r"C:\App\app.exe");
    let window = desktop.world().open(pid, class, "App", [50, 50, 500, 400]);
    fill(&mut desktop.world(), window);
    desktop.run("see --app app").ok();
    (desktop, window)
}

pub fn log_call(world: &mut World, _: usize, call: &PatternCall) -> Call<()> {
    world.log("call", format!("{call:?}"));
    Ok(())
}

#[test]
fn a_xaml_menu_is_read_and_closed_again_in_the_background() {
    let desktop = Desktop::new();
    desktop.launch("notepad");
    assert!(desktop.run("menu list").ok().json.to_string().contains("Save as"));
    assert_eq!(desktop.world().find("Microsoft.UI.Content.PopupWindowSiteBridge"), None);
    desktop.assert_undisturbed();
}

#[test]
fn a_xaml_button_beside_a_standard_field_is_pressed_by_its_pattern() {
    let desktop = Desktop::new();
    desktop.launch("notepad");
    desktop.run("type a").confirmed();
    desktop.run("click button:Settings").ok();
    desktop.run("click --at 560,50").ok();
    desktop.run("click --at 400,50").refused("FOREGROUND_REQUIRED").kind("toolkit");
    assert_eq!(desktop.logged("click"), ["Settings"; 2]);
    desktop.assert_undisturbed();
}

#[test]
fn keys_go_to_the_field_that_was_named_and_are_not_lost_in_the_frame() {
    let desktop = Desktop::new();
    form::start(&mut desktop.world());
    desktop.run("type lost --app form").refused("FOREGROUND_REQUIRED").kind("not_focused");
    desktop.run("type ab --delay 1ms --on textfield:Code").confirmed();
    desktop.run("press backspace").ok();
    assert_eq!((desktop.last("Code"), desktop.logged("Name").len()), ("a".into(), 0));
    desktop.assert_undisturbed();
}

#[test]
fn the_guard_of_one_action_does_not_undo_the_next_in_the_foreground() {
    let desktop = Desktop::new();
    form::start(&mut desktop.world());
    desktop.run("click button:Save --app form").confirmed();
    desktop.run("type ab --on textfield:Name --foreground").confirmed();
    assert_eq!(desktop.logged("front"), ["conformance form", crate::apps::PERSONS_WINDOW]);
}

#[test]
fn an_editor_that_garbles_packets_and_takes_no_messages_gets_real_keys() {
    let (desktop, window) = with_window("App", |world, window| {
        let editor = world.add(window, "Own.EDIT.Class", "", 0, 1, [0, 0, 200, 24]);
        (world[editor].reads_packets_late, world[window].focus) = (true, Some(editor));
    });
    desktop.run("type 'Hello, World!' --foreground").confirmed();
    let world = desktop.world();
    assert_eq!(world[world[window].children[0]].text, "Hello, World!");
}

#[test]
fn a_classic_menu_is_run_without_being_shown() {
    let desktop = Desktop::new();
    form::start(&mut desktop.world());
    desktop.run("menu click --app form --path 'Tools > Merge'").ok();
    assert_eq!(desktop.logged("menu"), ["Merge"]);
    desktop.assert_undisturbed();
}

#[test]
fn what_has_no_pattern_is_worked_through_msaa() {
    let (desktop, _) = with_window("App", |world, window| {
        let legacy = |kind, name, action| Element::new(kind, name, &[]).with(LEGACY_ACTION, action).on(log_call);
        world.provide(window, None, [0, 0, 80, 30], legacy(kind::CUSTOM, "Print", "Press"));
        let row = legacy(kind::CUSTOM, "Order 7", "Double Click").with(LEGACY_ROLE, ROLE_SYSTEM_ROW as i32);
        let row = world.provide(window, None, [0, 40, 300, 30], row.with(LEGACY_STATE, 0x20_0000));
        world.provide(
            window,
            Some(row),
            [0, 40, 100, 30],
            Element::new(kind::CUSTOM, "Total", &[IS_TABLE_ITEM]).holding("12"),
        );
        let editor = Element::new(kind::DOCUMENT, "Script", &[HAS_TEXT]).on(|world, own, call| {
            let PatternCall::LegacySetValue(text) = call else { return Err(UIA_E_NOTSUPPORTED) };
            world.elements[own].document = Some(text.clone());
            log_call(world, own, call)
        });
        world.provide(window, None, [0, 80, 300, 100], Element { document: Some("old".into()), ..editor });
    });
    desktop.run("get cell:Total").ok();
    desktop.run("click Print").ok();
    desktop.run("click 'row:Order 7'").ok();
    desktop.run("set-value new --on textfield:Script").confirmed();
    assert_eq!(desktop.logged("call"), ["LegacyDefaultAction", "LegacySelect", "LegacySetValue(\"new\")"]);
}

#[test]
fn a_control_of_windows_forms_is_worked_by_its_messages() {
    let (desktop, window) = with_window("WindowsForms10.Window.8.app.0.1", |world, window| {
        world.add(window, "Static", "City", 0, -1, [0, 0, 60, 24]);
        world.add(window, "WindowsForms10.EDIT.app.0.1", "", 0, 1, [70, 0, 200, 24]);
        let check_box = world.add(window, "WindowsForms10.BUTTON.app.0.1", "Express", 0xb, 2, [0, 40, 200, 24]);
        world.on(window, move |world, _, event| {
            world[check_box].control.number ^= isize::from(event == Event::Command(2, 0))
        });
    });
    desktop.run("type Oslo --on textfield:City").confirmed();
    desktop.run("--strategy=accessibility click checkbox:Express").confirmed();
    let world = desktop.world();
    assert_eq!((&*world[world[window].children[1]].text, world[world[window].children[2]].control.number), ("Oslo", 1));
    drop(world);
    desktop.assert_undisturbed();
}

#[test]
fn a_number_that_the_app_finds_out_of_range_is_refused() {
    let (desktop, _) = with_window("App", |world, window| {
        let slider = Element::new(kind::SLIDER, "Zoom", &[HAS_RANGE]).with(MAXIMUM, 100);
        world.provide(window, None, [0, 0, 200, 30], slider.on(|_, _, _| Err(COR_E_ARGUMENTOUTOFRANGE)));
    });
    desktop.run("set-value 50 --on slider:Zoom").refused("INVALID_ARGS").kind("out_of_range");
}

#[test]
fn a_dialog_that_a_pattern_runs_into_stays_modal_and_frees_its_owner() {
    let (desktop, window) = with_window("WinUIDesktopWin32WindowClass", |world, window| {
        let delete = Element::new(kind::BUTTON, "Delete", &[INVOKES]).on(move |world, _, _| {
            let dialog = world.open_dialog(window, "Sure?", |world, _, id| world.log("answer", id));
            world.add(dialog, "Button", "OK", 0, 1, [20, 100, 80, 24]);
            Err(UIA_E_TIMEOUT)
        });
        world.provide(window, None, [0, 0, 80, 30], delete);
    });
    let is_disabled = || desktop.world()[window].style & WS_DISABLED != 0;
    desktop.run("click button:Delete").ok();
    assert!(is_disabled());
    desktop.run("dialog click OK").confirmed();
    desktop.wait(200);
    assert_eq!((desktop.logged("answer"), is_disabled()), (vec![1.into()], false));
}

#[test]
fn a_control_that_refuses_while_its_window_is_disabled_is_still_pressed_once() {
    let (desktop, _) = with_window("WinUIDesktopWin32WindowClass", |world, window| {
        let strict = Element::new(kind::BUTTON, "Go", &[INVOKES]).on(move |world, own, call| {
            if world[window].style & WS_DISABLED == 0 {
                log_call(world, own, call)
            } else {
                Err(UIA_E_ELEMENTNOTENABLED)
            }
        });
        world.provide(window, None, [0, 0, 80, 30], strict);
    });
    desktop.run("click button:Go").ok();
    assert_eq!(desktop.logged("call"), ["Invoke"]);
}

#[test]
fn a_window_that_a_killed_daemon_left_disabled_is_enabled_by_the_next() {
    let (desktop, window) = with_window("WinUIDesktopWin32WindowClass", |world, window| {
        // The window as it is in the middle of the call is what a kill would leave.
        let note = Element::new(kind::BUTTON, "Go", &[INVOKES]).on(move |world, _, _| {
            let (style, properties) = (world[window].style, world[window].properties.clone());
            world.after(20_000, move |world| (world[window].style, world[window].properties) = (style, properties));
            Ok(())
        });
        world.provide(window, None, [0, 0, 80, 30], note);
    });
    desktop.run("click button:Go").ok();
    desktop.wait(20_000);
    assert_ne!(desktop.world()[window].style & WS_DISABLED, 0);
    Desktop::on(desktop.system.clone()).wait(1);
    assert_eq!(desktop.world()[window].style & WS_DISABLED, 0);
}

#[test]
fn a_hung_owner_of_the_clipboard_is_not_waited_for() {
    let (desktop, window) = with_window("Sheet", |world, window| world.board.offer_on_demand(window, "cells"));
    assert_eq!(desktop.run("clipboard get").ok().data("text"), "cells");
    let pid = desktop.world()[window].pid;
    desktop.world().process(pid).hung = true;
    form::start(&mut desktop.world());
    let began = desktop.system.now();
    desktop.run("clipboard get").fails("APP_UNRESPONSIVE");
    desktop.run("paste ours --app form --on textfield:Name").fails("APP_UNRESPONSIVE");
    assert!(desktop.system.now() - began < Duration::from_secs(3));
    assert_eq!(desktop.world().board.text(), "cells");
    desktop.run("clipboard set new").confirmed();
}

#[test]
fn a_handler_that_throws_is_not_run_again_by_the_pointer() {
    let (desktop, _) = with_window("App", |world, window| {
        let pay = Element::new(kind::BUTTON, "Pay", &[INVOKES]).on(|world, _, _| {
            world.log("click", "Pay");
            Err(UIA_E_INVALIDOPERATION)
        });
        world.provide(window, None, [0, 0, 80, 30], pay);
        world.on(window, |world, _, event| _ = matches!(event, Event::Down(..)).then(|| world.log("click", "Pay")));
    });
    desktop.run("click button:Pay").effect("unverifiable");
    assert_eq!(desktop.logged("click"), ["Pay"]);
}

#[test]
fn a_combo_box_that_does_not_tell_its_options_is_not_said_to_lack_one() {
    for (style, options) in [(LBS_OWNERDRAWFIXED, vec!["Blue".into()]), (0, Vec::new())] {
        let (desktop, _) = with_window("App", |world, window| {
            let combo_box = world.add(window, "ComboBox", "Red", 3 | style, 1, [0, 0, 200, 24]);
            world[combo_box].control.options = options;
        });
        desktop.run("set-value Blue --on combobox:").fails("FOREGROUND_REQUIRED");
    }
}

#[test]
fn an_option_whose_label_repeats_and_an_item_of_a_disabled_list_are_refused() {
    let (desktop, _) = with_window("App", |world, window| {
        let combo_box = world.add(window, "ComboBox", "Red", 3, 1, [0, 0, 200, 24]);
        world[combo_box].control.options = ["Red", "Blue", "Blue"].map(String::from).into();
        world.has_automation = false;
        let list = world.add(window, "ListBox", "", WS_DISABLED, 2, [0, 40, 200, 80]);
        world[list].control.options = vec!["Pear".into()];
    });
    desktop.run("set-value Blue --on combobox:").fails("AMBIGUOUS_TARGET");
    desktop.run("click Pear --wait-for 0").refused("NOT_ACTIONABLE");
}

#[test]
fn a_stretched_window_is_neither_printed_nor_clicked_in_the_background() {
    let desktop = Desktop::new();
    form::start(&mut desktop.world());
    let window = desktop.world().find("Form").unwrap();
    desktop.world().dpi = 144;
    desktop.run("click --at 150,400 --app form").ok();
    desktop.world()[window].ignores_dpi = true;

    desktop.run("click --at 150,400").refused("FOREGROUND_REQUIRED");
    desktop.run("click --at 150,400 --foreground").ok();
    assert_eq!(desktop.logged("down").len(), 2);
    desktop.run("type ab --delay 1ms --on textfield:Name").confirmed();
    assert_eq!(desktop.shade_at(350, 470), 240);
}

#[test]
fn two_clicks_make_no_double_click() {
    // A click that changes the window is reported sooner than one that does not.
    let (desktop, _) = with_window("Counter", |world, window| {
        let tally = world.provide(window, None, [0, 0, 80, 30], Element::new(kind::BUTTON, "Tally", &[]));
        world.on(window, move |world, _, event| {
            if matches!(event, Event::Down(..)) {
                world.log("down", true);
                world.set(tally, NAME, &*format!("Tally {}", world.journal.len()));
            }
        });
    });
    for _ in 0..2 {
        desktop.run("click button: --foreground").confirmed();
    }
    assert_eq!((desktop.logged("down").len(), desktop.logged("double").len()), (2, 0));
    desktop.run("click button: --foreground --count 2").ok();
    assert_eq!(desktop.logged("double").len(), 1);
}
