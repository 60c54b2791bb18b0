//! Disguises a new window so that the window manager neither focuses it nor raises it, and takes the disguise off.

use super::client::{Client, FROM_PAGER, Id, Property, Try};
use super::ledger::{Entry, Ledger, Undo};
use std::sync::Arc;
use x11rb::protocol::xproto::{Atom, AtomEnum, ConfigureWindowAux, ConnectionExt};

pub struct Disguise {
    /// Refuses the keyboard. Needed only while the window opens: Qt asks for the focus itself once it is mapped.
    pub deaf: Option<Entry>,
    /// Stays under other windows, until the person turns to its app.
    _low: Entry,
    pub modal: bool,
}

/// For a window that is not mapped yet.
pub fn disguise(x: &Client, ledger: &Arc<Ledger>, window: Id) -> Try<Disguise> {
    const INPUT_HINT: u32 = 1;
    let atoms = &x.atoms;
    let change = |changes: Vec<(Atom, Property)>| {
        let original = changes.iter().map(|(name, _)| Ok((*name, x.property(window, *name)?))).collect::<Try<_>>()?;
        let entry = ledger.note_from(x, Undo::Hints { window, original })?;
        changes.iter().try_for_each(|(name, value)| x.put_property(window, *name, value)).map(|()| entry)
    };
    let without = |name: Atom, unwanted: Atom| -> Try<Vec<Atom>> {
        Ok(x.property(window, name)?.words().into_iter().filter(|atom| *atom != unwanted).collect())
    };

    let mut hints = x.property(window, AtomEnum::WM_HINTS)?.words();
    hints.resize(9, 0);
    (hints[0], hints[1]) = (hints[0] | INPUT_HINT, 0);
    let deaf = change(vec![
        (AtomEnum::WM_HINTS.into(), Property::of_words(AtomEnum::WM_HINTS, &hints)),
        (atoms.WM_PROTOCOLS, Property::of_words(AtomEnum::ATOM, &without(atoms.WM_PROTOCOLS, atoms.WM_TAKE_FOCUS)?)),
        (atoms._NET_WM_USER_TIME_WINDOW, Property::default()),
        (atoms._NET_WM_USER_TIME, Property::of_words(AtomEnum::CARDINAL, &[0])),
    ])?;
    let _ = centre_on_parent(x, window);
    // xfwm4 focuses every modal window, and all window managers stack a transient one with its parent, on top.
    let modal = x.property(window, atoms._NET_WM_STATE)?.words().contains(&atoms._NET_WM_STATE_MODAL);
    let mut state = without(atoms._NET_WM_STATE, atoms._NET_WM_STATE_MODAL)?;
    state.push(atoms._NET_WM_STATE_BELOW);
    let low = change(vec![
        (atoms._NET_WM_WINDOW_TYPE, Property::of_words(AtomEnum::ATOM, &[atoms._NET_WM_WINDOW_TYPE_NORMAL])),
        (AtomEnum::WM_TRANSIENT_FOR.into(), Property::default()),
        (atoms._NET_WM_STATE, Property::of_words(AtomEnum::ATOM, &state)),
    ])?;
    Ok(Disguise { deaf: Some(deaf), _low: low, modal })
}

/// Does what the window manager would have done for a dialog that names no place.
fn centre_on_parent(x: &Client, window: Id) -> Try<()> {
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

pub fn restore(x: &Client, window: Id, original: &[(Atom, Property)]) -> Try<()> {
    let atoms = &x.atoms;
    let managed = x.managed()?.unwrap_or_default().contains(&window);
    for (name, value) in original {
        if *name != atoms._NET_WM_STATE {
            x.put_property(window, *name, value)?;
        } else if managed {
            // The state of a managed window is the window manager's to write.
            for state in [atoms._NET_WM_STATE_BELOW, atoms._NET_WM_STATE_MODAL] {
                x.ask_manager(window, *name, [value.words().contains(&state).into(), state, 0, FROM_PAGER, 0])?;
            }
        }
    }
    Ok(())
}
