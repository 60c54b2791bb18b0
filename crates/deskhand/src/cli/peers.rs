//! Usage errors. Where a word is what another tool calls something, the error shows what we call it.

use clap::error::{ContextKind, ErrorKind};
use deskhand_engine::{quoted, usage};
use deskhand_model::{Code, Error};

/// Other tools' commands, between spaces, and ours.
pub const COMMANDS: &[(&str, &str)] = &[
    ("snapshot inspect-ui get-window-state tree", "see"),
    ("screenshot image", "see --no-elements --screenshot FILE"),
    ("zoom", "see --no-elements --screenshot FILE --region 0,0,400,300"),
    ("hotkey key keypress press-key", "press ctrl+s"),
    ("key-down key-up hold-key", "press shift --hold 500ms"),
    ("list-windows windows", "window list"),
    ("list-apps apps list", "app list"),
    ("list-displays list-screens screens", "screen list"),
    ("launch launch-app open", "app launch NAME"),
    ("close-app quit kill-app", "app quit --app NAME"),
    ("sleep wait verify-state", "verify --text TEXT"),
    ("double-click dblclick", "click ADDRESS --count 2"),
    ("triple-click", "click ADDRESS --count 3"),
    ("right-click", "click ADDRESS --button right"),
    ("mouse-click left-click", "click --at 10,20"),
    ("hover mouse-move move-cursor", "move ADDRESS"),
    ("mouse-down", "pointer down --at 10,20"),
    ("mouse-up", "pointer up"),
    ("mouse-wheel", "scroll --at 10,20 --dy 3"),
    ("swipe", "drag --from 10,20 --to 30,40"),
    ("perform-action", "action NAME --on ADDRESS"),
    ("type-text", "type TEXT"),
    ("fill select", "set-value VALUE --on ADDRESS"),
    ("clear", "type --clear --on ADDRESS"),
    ("check", "set-value true --on ADDRESS"),
    ("uncheck", "set-value false --on ADDRESS"),
    ("focus", "action focus --on ADDRESS"),
    ("toggle", "action toggle --on ADDRESS"),
    ("expand", "action expand --on ADDRESS"),
    ("collapse", "action collapse --on ADDRESS"),
    ("scroll-to", "action scroll-into-view --on ADDRESS"),
    ("doctor", "status"),
    ("focus-window bring-to-front", "window focus --foreground"),
    ("move-window", "window move --x 10 --y 20"),
    ("resize-window", "window resize --width 800 --height 600"),
    ("minimize", "window minimize"),
    ("maximize", "window maximize"),
    ("restore", "window restore"),
    ("close-window", "window close --window-id 123"),
    ("invoke-menu", "menu click --path 'File > Save'"),
    ("clipboard-get clipboard-read", "clipboard get"),
    ("clipboard-set clipboard-write", "clipboard set TEXT"),
    ("clipboard-clear", "clipboard clear"),
    ("list-surfaces", "surface list"),
    ("open-system-surface", "surface open dock --foreground"),
    ("list-notifications", "notification list"),
    ("dismiss-notification", "notification dismiss ID"),
    ("notification-action", "notification action ID LABEL"),
    ("check-permissions", "permissions status"),
    ("run", "batch '[{\"op\":\"click\",\"on\":\"e12\"}]'"),
];

const FLAGS: &[(&str, &str)] = &[
    ("--xy --coordinate --position", "Use --at X,Y."),
    ("--headed", "Use --foreground."),
    ("--compact --focus-background --background --headless", "Leave it out: that is the default."),
    ("--timeout-ms --timeout-seconds", "Use --timeout, as in --timeout 500ms or --timeout 2s."),
    ("--hold-duration", "Use --hold, as in --hold 500ms."),
    ("--json-output", "Use --json."),
    ("--id --ref --element --index", "Use --on ADDRESS."),
    ("--path --image-path --output", "Use --screenshot PATH."),
    ("--app-target --bundle-id", "Use --app NAME."),
    ("--double", "Use --count 2."),
    ("--right", "Use --button right."),
    ("--count", "In `find`, use --count-only."),
    ("--interactive-only", "Use --interactive."),
    ("--native-id", "Use --identifier."),
    ("--from-xy --to-xy --from-coords --to-coords", "Use --from X,Y and --to X,Y."),
    ("--enter", "Use --return."),
    ("--url", "For a provider, use --base-url; `browser navigate` takes the address by itself."),
    ("--name --role --label", "Name an element by its address, as in button:Save or Save."),
];

/// `command` is as much of a command as the line named.
pub fn explain(error: &clap::Error, command: &str, words: &[String]) -> Error {
    let look_up = |table: &[(&str, &'static str)], kind| {
        let word = error.get(kind)?.to_string();
        let theirs = word.replace('_', "-");
        table.iter().find(|(names, _)| names.split(' ').any(|name| name == theirs)).map(|(_, ours)| (word, *ours))
    };
    let plain = usage(error);
    let help =
        format!("Run `deskhand {}--help`.", if command.is_empty() { String::new() } else { format!("{command} ") });
    match error.kind() {
        ErrorKind::InvalidSubcommand
            if command.is_empty()
                && let Some((word, ours)) = look_up(COMMANDS, ContextKind::InvalidSubcommand) =>
        {
            let pause = if word == "sleep" {
                " It waits until that holds; for a fixed pause, use the shell's `sleep`."
            } else {
                ""
            };
            Code::InvalidArgs
                .error(format!("There is no command {}.", quoted(&word)), format!("Use `deskhand {ours}`.{pause}"))
                .detail("replacement", ours)
        }
        ErrorKind::UnknownArgument if let Some((word, hint)) = look_up(FLAGS, ContextKind::InvalidArg) => {
            Code::InvalidArgs.error(format!("There is no flag {word} here."), hint)
        }
        // Other tools put the element first.
        ErrorKind::UnknownArgument
            if matches!(command, "type" | "set-value" | "action" | "scroll")
                && words.iter().any(|word| word.starts_with("@e") || word.starts_with("@s")) =>
        {
            Code::InvalidArgs.error(&plain.message, format!("The element goes in --on, as in `--on e12`. {help}"))
        }
        ErrorKind::UnknownArgument
            if error.get(ContextKind::InvalidArg).is_some_and(|word| !word.to_string().starts_with('-')) =>
        {
            let usage = error
                .get(ContextKind::Usage)
                .map(|usage| usage.to_string().lines().next().unwrap_or_default().to_owned());
            let hint = format!("{}. Quote a text that has spaces. {help}", usage.unwrap_or_default());
            Code::InvalidArgs.error(&plain.message, hint)
        }
        _ if plain.hint.is_empty() => Code::InvalidArgs.error(&plain.message, help),
        _ => Code::InvalidArgs.error(&plain.message, format!("{}. {help}", plain.hint.trim_end_matches('.'))),
    }
}
