//! Functions that Apple does not document. They are looked up when used, so a system without one loses only that.

use super::cf;
use crate::spaces::{self, Space};
use objc2_application_services::AXUIElement;
use objc2_core_foundation::{CFArray, CFNumber, CGPoint};
use objc2_core_graphics::CGEvent;
use std::ffi::c_void;
use std::sync::OnceLock;

/// Calls a function with the given signature, if the system has it.
macro_rules! call {
    ($name:literal($($argument:expr => $kind:ty),*) $(-> $result:ty)?) => {{
        static ADDRESS: OnceLock<usize> = OnceLock::new();
        let address = *ADDRESS.get_or_init(|| look_up($name));
        // SAFETY: a pointer to a function has the size of an address, and `None` is address zero.
        let function = unsafe { std::mem::transmute::<usize, Option<extern "C" fn($($kind),*) $(-> $result)?>>(address) };
        // Apple states no signatures. These are the ones that open-source window managers declare.
        function.map(|function| function($($argument),*))
    }};
}

fn look_up(name: &std::ffi::CStr) -> usize {
    // SAFETY: both strings end in a zero, and the library is never unloaded.
    unsafe {
        libc::dlopen(
            c"/System/Library/PrivateFrameworks/SkyLight.framework/SkyLight".as_ptr(),
            libc::RTLD_LAZY | libc::RTLD_GLOBAL,
        );
        libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) as usize
    }
}

pub fn window_id(element: &AXUIElement) -> Option<u32> {
    let mut id = 0;
    let status = call!(c"_AXUIElementGetWindow"(element => &AXUIElement, &raw mut id => *mut u32) -> i32)?;
    (status == 0 && id != 0).then_some(id)
}

/// The process whose grants count for this one.
pub fn responsible_process() -> Option<u32> {
    let pid = call!(c"responsibility_get_pid_responsible_for_pid"(std::process::id() as i32 => i32) -> i32)?;
    pid.try_into().ok()
}

pub fn hide_dock(hidden: bool) -> Option<()> {
    call!(c"CoreDockSetAutoHideEnabled"(hidden.into() => u8))
}

pub fn set_window_location(event: &CGEvent, point: CGPoint) {
    call!(c"CGEventSetWindowLocation"(event => &CGEvent, point => CGPoint));
}

/// Chromium takes a click only by this way.
pub fn post_to_pid(pid: i32, event: &CGEvent) -> Option<()> {
    call!(c"SLEventPostToPid"(pid => i32, event => &CGEvent))
}

fn connection() -> Option<i32> {
    call!(c"SLSMainConnectionID"() -> i32)
}

fn list_of(window: u32) -> objc2_core_foundation::CFRetained<CFArray<CFNumber>> {
    CFArray::from_retained_objects(&[CFNumber::new_i32(window as i32)])
}

pub fn spaces() -> Option<Vec<Space>> {
    let connection = connection()?;
    let list = call!(c"SLSCopyManagedDisplaySpaces"(connection => i32) -> *const c_void)?;
    // SAFETY: it is the result of a Copy function.
    let list = unsafe { cf::owned(list) }?;
    Some(spaces::parse(&cf::json(&list)))
}

/// `None` too for a window that is on several.
pub fn space_of(window: u32) -> Option<u64> {
    const ALL_SPACES: i32 = 7;
    let (connection, windows) = (connection()?, list_of(window));
    let list = call!(c"SLSCopySpacesForWindows"(connection => i32, ALL_SPACES => i32, windows.as_opaque() => &CFArray) -> *const c_void)?;
    // SAFETY: it is the result of a Copy function.
    let list = unsafe { cf::owned(list) }?;
    if let [only] = &cf::json(&list).as_array()?[..] { only.as_f64().map(|id| id as u64) } else { None }
}

/// From macOS 14.5 this does nothing to another app's window, which reading back shows.
pub fn move_to_space(window: u32, space: u64) -> Option<()> {
    let (connection, windows) = (connection()?, list_of(window));
    call!(c"SLSMoveWindowsToManagedSpace"(connection => i32, windows.as_opaque() => &CFArray, space => u64))
}
