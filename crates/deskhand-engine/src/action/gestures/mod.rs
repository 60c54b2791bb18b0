//! What a person does with pointer and keyboard, built on the driver's primitives.

mod aim;
mod click;
mod focus;
mod keyboard;
mod leave;
mod menu;
mod pointer;
mod pointer_click;
mod scroll;
mod toggle;

pub use aim::{clear_point, ensure_reachable, obstructed, point_at, target_point};
pub use click::{click, press_instead};
pub use focus::{focus, has_focus, simulate_focus};
pub use keyboard::{holding_keys, press_chord, press_keys, send_text};
pub use leave::close_completions;
pub use menu::{
    click_in_menu, click_through, close_menus, menu_bar_items, menu_of_path, open_menu, open_page_submenu,
    open_submenus, require_closable, require_menu,
};
pub use pointer::{DRAG_TIME, beside, drop_at, glide, hover, tap, tap_repeatedly, to_window_point};
pub use pointer_click::{click_with_pointer, default_hold, is_page_menu_item, steady};
pub use scroll::{reveal, turn_wheel};
pub use toggle::{expand_row, toggle};
