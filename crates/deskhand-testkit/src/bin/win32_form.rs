#![windows_subsystem = "windows"]

fn main() {
    #[cfg(windows)]
    deskhand_testkit::win32_form::run();
}
