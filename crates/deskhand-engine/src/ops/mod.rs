//! The table of operations. To add one, write its file and give it a line here.

mod prelude;

use crate::op::Entry;

/// Declares each file as a module, and lists its operations in the order that help and tools show them.
macro_rules! operations {
    ($($file:ident: $($op:ident),+;)*) => {
        $(pub mod $file;)*
        pub static TABLE: &[Entry] = &[$($(Entry::of::<$file::$op>()),+),*];
    };
}

operations! {
    see: See;
    find: Find;
    get: Get;
    is: Is;
    verify: Verify;
    click: Click;
    typing: Type;
    press: Press;
    paste: Paste;
    set_value: SetValue;
    select_text: SelectText;
    action: Perform;
    scroll: Scroll;
    hover: Move;
    drag: Drag;
    pointer: Down, Up, Position;
    sleep: Sleep;
    read_more: ReadMore;
    app: List, Launch, Quit, Relaunch, Focus, Hide, Unhide;
    window: List, Focus, Move, Resize, SetBounds, Minimize, Maximize, Restore, Close;
    menu: List, Click;
    dialog: List, Click, Input, File, Dismiss;
    clipboard: Get, Set, Clear, Save, Restore;
    screen: List;
    space: List, Switch, MoveWindow;
    surface: List, Open;
    menubar: List, Click;
    dock: List, Click, Show, Hide;
    notification: List, Dismiss, Perform;
    browser: List, Navigate, Text, Eval, Upload, Dialog, Console;
    capture: Live, During, Video;
    permissions: Status, Request;
    status: Status;
    pause: Pause, Resume;
    selftest: Selftest;
    session: Start, List, End;
    trace: Show, Export;
    clean: Clean;
    visualizer: Visualizer;
}
