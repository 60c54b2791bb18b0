//! Changes a window's hints so that the window manager neither focuses nor raises it. Dropping them restores the
//! originals.

use crate::display::x11::client::{Client, FROM_PAGER, Id, Property};
use crate::display::x11::error::X11Result;
use crate::display::x11::undo_log::{Undo, UndoEntry, UndoLog};
use std::sync::Arc;
use x11rb::protocol::xproto::{Atom, AtomEnum, ConfigureWindowAux, ConnectionExt};

pub struct NoFocusHints {
    /// Makes the window refuse the focus. Needed only while it opens, since Qt requests the focus itself once it is
    /// mapped.
    pub no_input_hint: Option<UndoEntry>,
    /// Keeps the window below others, until the person switches to its app.
    _keep_below: UndoEntry,
    pub modal: bool,
    /// The window was there before, so all of this lasts only as long as the watch.
    pub was_mapped: bool,
}

impl NoFocusHints {
    /// Puts back the hint that was dropped when an earlier watch ended, or that the app has overwritten. GTK 3.24 writes
    /// all of `WM_HINTS` whenever the icon changes, as LibreOffice's does once a document has opened.
    pub fn refuse_focus(&mut self, x: &Client, undo_log: &Arc<UndoLog>, window: Id) -> X11Result<()> {
        let changes = refusing_focus(x, window)?;
        if self.no_input_hint.is_some() {
            return changes.iter().try_for_each(|(name, value)| x.put_property(window, *name, value));
        }
        self.no_input_hint = Some(change(x, undo_log, window, changes)?);
        Ok(())
    }
}

/// For a window that is not mapped yet.
pub fn apply(x: &Client, undo_log: &Arc<UndoLog>, window: Id) -> X11Result<NoFocusHints> {
    let atoms = &x.atoms;
    let mut changes = refusing_focus(x, window)?;
    changes.extend([
        (atoms._NET_WM_USER_TIME_WINDOW, Property::default()),
        (atoms._NET_WM_USER_TIME, Property::of_words(AtomEnum::CARDINAL, &[0])),
    ]);
    let no_input_hint = change(x, undo_log, window, changes)?;
    let _ = centre_on_parent(x, window);
    // xfwm4 focuses every modal window, and all window managers stack a transient one with its parent, on top.
    let modal = x.property(window, atoms._NET_WM_STATE)?.words().contains(&atoms._NET_WM_STATE_MODAL);
    let mut state = without(x, window, atoms._NET_WM_STATE, atoms._NET_WM_STATE_MODAL)?;
    state.push(atoms._NET_WM_STATE_BELOW);
    let changes = vec![
        (atoms._NET_WM_WINDOW_TYPE, Property::of_words(AtomEnum::ATOM, &[atoms._NET_WM_WINDOW_TYPE_NORMAL])),
        (AtomEnum::WM_TRANSIENT_FOR.into(), Property::default()),
        (atoms._NET_WM_STATE, Property::of_words(AtomEnum::ATOM, &state)),
    ];
    let keep_below = change(x, undo_log, window, changes)?;
    Ok(NoFocusHints { no_input_hint: Some(no_input_hint), _keep_below: keep_below, modal, was_mapped: false })
}

/// For a window that is mapped, and is about to ask for the focus.
pub fn apply_to_mapped(x: &Client, undo_log: &Arc<UndoLog>, window: Id) -> X11Result<NoFocusHints> {
    const ADD: u32 = 1;
    let no_input_hint = change(x, undo_log, window, refusing_focus(x, window)?)?;
    let state = x.atoms._NET_WM_STATE;
    let original = vec![(state, x.property(window, state)?)];
    let keep_below = undo_log.record_from(x, Undo::Hints { window, original })?;
    x.send_to_manager(window, state, [ADD, x.atoms._NET_WM_STATE_BELOW, 0, FROM_PAGER, 0])?;
    Ok(NoFocusHints { no_input_hint: Some(no_input_hint), _keep_below: keep_below, modal: false, was_mapped: true })
}

fn refusing_focus(x: &Client, window: Id) -> X11Result<Vec<(Atom, Property)>> {
    const INPUT_HINT: u32 = 1;
    let mut hints = x.property(window, AtomEnum::WM_HINTS)?.words();
    hints.resize(9, 0);
    (hints[0], hints[1]) = (hints[0] | INPUT_HINT, 0);
    let protocols = without(x, window, x.atoms.WM_PROTOCOLS, x.atoms.WM_TAKE_FOCUS)?;
    Ok(vec![
        (AtomEnum::WM_HINTS.into(), Property::of_words(AtomEnum::WM_HINTS, &hints)),
        (x.atoms.WM_PROTOCOLS, Property::of_words(AtomEnum::ATOM, &protocols)),
    ])
}

fn without(x: &Client, window: Id, name: Atom, unwanted: Atom) -> X11Result<Vec<Atom>> {
    Ok(x.property(window, name)?.words().into_iter().filter(|atom| *atom != unwanted).collect())
}

fn change(x: &Client, undo_log: &Arc<UndoLog>, window: Id, changes: Vec<(Atom, Property)>) -> X11Result<UndoEntry> {
    let original = changes.iter().map(|(name, _)| Ok((*name, x.property(window, *name)?))).collect::<X11Result<_>>()?;
    let entry = undo_log.record_from(x, Undo::Hints { window, original })?;
    changes.iter().try_for_each(|(name, value)| x.put_property(window, *name, value)).map(|()| entry)
}

/// Does what the window manager would have done for a dialog that requests no position.
fn centre_on_parent(x: &Client, window: Id) -> X11Result<()> {
    const PLACED: u32 = 0b101;
    let mut hints = x.property(window, AtomEnum::WM_NORMAL_HINTS)?.words();
    if let Some(parent) = x.property(window, AtomEnum::WM_TRANSIENT_FOR)?.word().filter(|parent| *parent != x.root)
        && let Some(flags) = hints.first_mut().filter(|flags| **flags & PLACED == 0)
    {
        let (centre, own) = (x.bounds(parent)?.centre(), x.bounds(window)?);
        let place =
            ConfigureWindowAux::new().x((centre.x - own.width / 2).max(0)).y((centre.y - own.height / 2).max(0));
        *flags |= PLACED;
        x.configure_window(window, &place)?;
        x.put_property(window, AtomEnum::WM_NORMAL_HINTS.into(), &Property::of_words(AtomEnum::WM_SIZE_HINTS, &hints))?;
    }
    Ok(())
}
