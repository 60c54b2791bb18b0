use serde::Serialize;

/// The cause of an error, where its code has several. Callers get it as `details.kind`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ErrorKind {
    // Waiting.
    AppBusy,
    Busy,
    Cancelled,
    Incomplete,
    NotReady,
    Until,

    // Windows.
    Covered,
    Modal,
    NoDialog,
    NoSurface,
    NoTarget,
    NotOnScreen,
    OtherSpace,
    OtherWindow,
    TargetMismatch,

    // Elements.
    Disabled,
    Gone,
    Moved,
    Moving,
    NoBounds,
    NoMenu,
    NoSuchOption,
    NotAField,
    NotFocusable,
    NotInSnapshot,
    Obstructed,
    OffScreen,
    OutOfRange,
    #[serde(rename = "readonly")]
    ReadOnlyField,
    Recycled,
    Renamed,
    Submenu,

    // Points and pictures.
    OutOfReach,
    OutsideImage,
    OutsideWindow,
    StaleImage,

    // Input that cannot be sent.
    ButtonDown,
    Drag,
    Elevated,
    GlobalShortcut,
    Grabbed,
    Hover,
    Locked,
    Menu,
    ModifierHeld,
    NoButtonDown,
    NoSeat,
    NotFocused,
    OutsideLayout,
    Route,
    SameProcess,
    SecondPointerOff,
    Shortcut,
    Toolkit,

    // Input that did not have its effect.
    Dialog,
    Exists,
    NoEffect,
    NotAFileDialog,
    Objection,
    Partial,
    Predicate,
    StillOpen,
    Unanswered,
    Unverifiable,

    // The policy.
    App,
    Clipboard,
    Destructive,
    EndsLogin,
    Files,
    Foreground,
    Launch,
    Mask,
    Operation,
    Paused,
    #[serde(rename = "read_only")]
    ReadOnlyPolicy,
    SafetyCheck,
    Secret,

    // The desktop.
    Accessibility,
    AccessibilityOff,
    Compositor,
    Consent,
    FormulaTruncated,
    NoAccessibilityBus,
    NoDisplay,
    NoSessionBus,
    NoTree,
    Shell,
    Stalled,

    // Browsers.
    Navigation,
    NoCdp,
    NotListening,
    Protocol,
    Script,
    Tab,

    // Models and other services.
    Ffmpeg,
    JevOff,
    JevUnavailable,
    LowConfidence,
    MaxSteps,
    NoFfmpeg,
    NoKey,
    NoModel,
    NoProvider,
    Provider,
    ProviderUnreachable,
    Stopped,
    Twins,

    // deskhand itself.
    Command,
    Config,
    DaemonEnded,
    Host,
    MissingPrograms,
    NoSandbox,
    NoSsh,
    NoTrace,
}
