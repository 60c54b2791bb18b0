//! Keeps the apps that we work in from taking the keyboard or rising over the person's window.
//!
//! A watched app's new windows are parked under a window of ours before they are mapped, so that the request to map
//! them comes to us. We disguise them and hand them to the window manager. What gets through anyway is undone at
//! once. The disguise comes off when the person turns to the app.

use super::client::{Client, FROM_PAGER, Id, Try};
use super::guard::{Report, Ward};
use super::hints::{Disguise, disguise};
use super::ledger::Ledger;
use super::pair::{CORE_KEYBOARD, CORE_POINTER};
use deskhand_model::Disturbance;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use std::collections::HashMap;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender};
use std::time::{Duration, Instant};
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::sync::ConnectionExt as _;
use x11rb::protocol::xfixes::{ConnectionExt as _, SaveSetMapping, SaveSetMode, SaveSetTarget};
use x11rb::protocol::xinput::{self, ConnectionExt as _, XIEventMask};
use x11rb::protocol::xproto::*;
use x11rb::wrapper::ConnectionExt as _;

/// A dialog may open this long after the action that asked for it has settled.
const LINGER: Duration = Duration::from_secs(3);
/// A change of focus this soon after the person's click or shortcut is their doing.
const DELIBERATE: Duration = Duration::from_millis(700);
/// In a request to the window manager: it comes from the app itself.
const FROM_APP: u32 = 1;

pub enum Order {
    Watch(Watch, Sender<()>),
    Linger(Report, Sender<()>),
    CatchUp(Sender<()>),
}

pub struct Watch {
    ward: Ward,
    report: Report,
    until: Option<Instant>,
}

pub struct Sentry {
    x: Client,
    ledger: Arc<Ledger>,
    pub holder: Id,
    watches: Vec<Watch>,
    /// Unmapped windows under the holder, with their processes.
    parked: HashMap<Id, u32>,
    disguised: HashMap<Id, (u32, Disguise)>,
    /// The window that the person is in, and those that were above it already.
    person: Option<Id>,
    above: Vec<Id>,
    /// When the person last clicked, used a shortcut, or asked for a window from a task bar.
    acted: Option<Instant>,
}

impl Watch {
    pub fn new(ward: Ward, report: Report) -> Self {
        Self { ward, report, until: None }
    }
}

impl Sentry {
    pub fn new(x: Client, ledger: Arc<Ledger>) -> Try<Self> {
        x.xfixes_query_version(2, 0)?.reply()?;
        x.xinput_xi_query_version(2, 2)?.reply()?;
        // The server then takes our requests before those of the app and the window manager, which we race.
        if x.sync_initialize(3, 1).is_ok_and(|asked| asked.reply().is_ok()) {
            x.sync_set_priority(x11rb::NONE, 1000)?;
        }
        let holder =
            x.own_window(WindowClass::INPUT_OUTPUT, EventMask::SUBSTRUCTURE_REDIRECT | EventMask::SUBSTRUCTURE_NOTIFY)?;
        x.sync()?;
        Ok(Self {
            x,
            ledger,
            holder,
            watches: Vec::new(),
            parked: HashMap::new(),
            disguised: HashMap::new(),
            person: None,
            above: Vec::new(),
            acted: None,
        })
    }

    /// Ends with the X server. Windows come and go at any moment, so a failed request is no reason to stop.
    pub fn run(mut self, orders: &Receiver<Order>) {
        crate::process::wake_promptly();
        loop {
            match self.x.poll_for_event() {
                Ok(Some(Event::ClientMessage(bell))) if bell.window == self.holder => {
                    orders.try_iter().for_each(|order| self.obey(order))
                }
                Ok(Some(event)) => drop(self.handle(event)),
                Ok(None) if self.watches.iter().any(Watch::is_over) => drop(self.end_watches()),
                Ok(None) => {
                    let _ = self.x.flush();
                    let next_end = self.watches.iter().filter_map(|watch| watch.until).min();
                    let patience =
                        next_end.and_then(|end| Timespec::try_from(end.saturating_duration_since(Instant::now())).ok());
                    let _ = poll(&mut [PollFd::new(self.x.stream(), PollFlags::IN)], patience.as_ref());
                }
                Err(_) => return,
            }
        }
    }

    fn obey(&mut self, order: Order) {
        let done = match order {
            Order::Watch(watch, done) => {
                let _ = self.begin(watch);
                done
            }
            Order::Linger(report, done) => {
                for watch in self.watches.iter_mut().filter(|watch| Arc::ptr_eq(&watch.report, &report)) {
                    watch.until = Some(Instant::now() + LINGER);
                }
                done
            }
            Order::CatchUp(done) => done,
        };
        let _ = done.send(());
    }

    fn begin(&mut self, watch: Watch) -> Try<()> {
        let idle = self.watches.is_empty();
        // A window manager may go on naming a window that has closed, whose number the next app will get.
        let person = self.x.active()?.filter(|active| self.x.is_shown(*active));
        // With nobody to disturb, or the person in the very window, the app behaves as it always does.
        let joined = matches!(&watch.ward, Ward::Window(window) if [Some(window.id), window.parent].iter().flatten().any(|id| Some(id.0 as Id) == person));
        if person.is_none() || joined {
            return Ok(());
        }
        self.watches.push(watch);
        self.listen()?;
        if idle {
            self.follow(person)?;
        }
        // Toolkits keep dialogs that they have used, and show them again.
        let managed = self.stacking()?;
        let children = self.x.query_tree(self.x.root)?.reply()?.children;
        let pids: Vec<_> = children.iter().map(|child| self.x.ask_pid(*child)).collect();
        let pids: Vec<_> = pids.into_iter().map(super::client::pid_in).collect();
        let mut verdicts = HashMap::new();
        for (child, pid) in children.into_iter().zip(pids).filter(|(child, _)| !managed.contains(child)) {
            if let Some(pid) = pid.filter(|pid| *verdicts.entry(*pid).or_insert_with(|| self.is_watched(*pid)))
                && self.x.property(child, self.x.atoms.WM_PROTOCOLS).is_ok_and(|protocols| protocols.kind != 0)
            {
                let _ = self.park(child, Some(pid));
            }
        }
        Ok(self.x.sync()?)
    }

    /// Nothing wakes this thread while there is nothing to watch.
    fn listen(&self) -> Try<()> {
        let (x, watching) = (&self.x, !self.watches.is_empty());
        let wanted = watching || !self.disguised.is_empty();
        x.listen(
            x.root,
            if wanted { EventMask::SUBSTRUCTURE_NOTIFY | EventMask::PROPERTY_CHANGE } else { EventMask::NO_EVENT },
        )?;
        let raw = |deviceid, mask: XIEventMask| xinput::EventMask {
            deviceid,
            mask: vec![if watching { mask } else { 0u32.into() }],
        };
        x.xinput_xi_select_events(
            x.root,
            &[raw(CORE_POINTER, XIEventMask::RAW_BUTTON_PRESS), raw(CORE_KEYBOARD, XIEventMask::RAW_KEY_RELEASE)],
        )?;
        Ok(())
    }

    fn end_watches(&mut self) -> Try<()> {
        self.watches.retain(|watch| !watch.is_over());
        for (window, _) in self.parked.clone().into_iter().filter(|(_, pid)| !self.is_watched(*pid)).collect::<Vec<_>>()
        {
            let _ = self.unpark(window);
        }
        let watches = &self.watches;
        for (_, disguise) in
            self.disguised.values_mut().filter(|(pid, _)| !watches.iter().any(|watch| watch.ward.includes(*pid)))
        {
            disguise.deaf = None;
        }
        self.listen()
    }

    fn is_watched(&self, pid: u32) -> bool {
        self.watches.iter().any(|watch| watch.ward.includes(pid))
    }

    fn handle(&mut self, event: Event) -> Try<()> {
        let (x, atoms) = (&self.x, &self.x.atoms);
        match event {
            Event::CreateNotify(new) if new.parent == x.root && !new.override_redirect && !self.watches.is_empty() => {
                self.park(new.window, None)?
            }
            Event::ConfigureRequest(wish) => drop(x.configure_window(
                wish.window,
                &ConfigureWindowAux::from_configure_request(&wish).sibling(None).stack_mode(None),
            )?),
            Event::MapRequest(wish) => self.hand_over(wish.window)?,
            // It became a popup after it was made, and so was mapped without asking.
            Event::MapNotify(mapped) if mapped.event == self.holder => self.unpark(mapped.window)?,
            Event::MapNotify(mapped) if mapped.override_redirect => self.lower_popup(mapped.window)?,
            Event::ReparentNotify(moved) if moved.event == self.holder && moved.parent != self.holder => {
                self.parked.remove(&moved.window);
            }
            Event::DestroyNotify(gone) => drop((self.parked.remove(&gone.window), self.disguised.remove(&gone.window))),
            // The window manager deletes this when an app hides a window, which it may show again by itself.
            Event::PropertyNotify(change)
                if change.atom == atoms.WM_STATE
                    && x.property(change.window, atoms.WM_STATE)?.word().is_none_or(|state| state == 0) =>
            {
                self.disguised.remove(&change.window);
            }
            Event::PropertyNotify(change) if change.atom == atoms._NET_ACTIVE_WINDOW => self.focus_moved()?,
            Event::PropertyNotify(change) if change.atom == atoms._NET_CLIENT_LIST_STACKING => self.restacked()?,
            Event::ClientMessage(wish)
                if wish.type_ == atoms._NET_ACTIVE_WINDOW
                    && wish.data.as_data32()[0] != FROM_APP
                    && Some(wish.window) != self.person =>
            {
                self.chose(wish.window)?
            }
            Event::ClientMessage(wish) if wish.type_ == atoms._NET_CURRENT_DESKTOP => self.acted = Some(Instant::now()),
            Event::XinputRawButtonPress(_) => {
                let under = x.pointer()?.1;
                let clicked = self
                    .disguised
                    .keys()
                    .copied()
                    .find(|window| x.top_level(*window).is_ok_and(|frame| frame == under));
                self.chose(clicked.unwrap_or(under))?;
            }
            // Alt and Super switch windows; plain typing does not.
            Event::XinputRawKeyRelease(_)
                if x.query_pointer(x.root)?.reply()?.mask.intersects(KeyButMask::MOD1 | KeyButMask::MOD4) =>
            {
                self.acted = Some(Instant::now())
            }
            _ => {}
        }
        Ok(())
    }

    /// The grab comes first: the app is about to map the window, and this is a race.
    fn park(&mut self, window: Id, pid: Option<u32>) -> Try<()> {
        let x = &self.x;
        let _alone = x.alone()?;
        let (attributes, place, family) =
            (x.get_window_attributes(window)?, x.get_geometry(window)?, x.query_tree(window)?);
        let Some(pid) = pid.or_else(|| x.pid(window).filter(|pid| self.is_watched(*pid))) else { return Ok(()) };
        let (attributes, place) = (attributes.reply()?, place.reply()?);
        let unmapped = attributes.map_state == MapState::UNMAPPED && family.reply()?.parent == x.root;
        if unmapped && !attributes.override_redirect && attributes.class == WindowClass::INPUT_OUTPUT {
            // If we die, the server puts it back as it was.
            x.xfixes_change_save_set(SaveSetMode::INSERT, SaveSetTarget::ROOT, SaveSetMapping::UNMAP, window)?;
            x.reparent_window(window, self.holder, place.x, place.y)?;
            self.parked.insert(window, pid);
        }
        Ok(())
    }

    fn unpark(&mut self, window: Id) -> Try<()> {
        self.parked.remove(&window);
        let place = self.x.get_geometry(window)?.reply()?;
        self.x.reparent_window(window, self.x.root, place.x, place.y)?;
        self.x.change_save_set(SetMode::DELETE, window)?;
        Ok(())
    }

    fn hand_over(&mut self, window: Id) -> Try<()> {
        if let Some(pid) = self.parked.get(&window).copied() {
            if self.is_watched(pid)
                && let Ok(disguise) = disguise(&self.x, &self.ledger, window)
            {
                self.x.listen(window, EventMask::STRUCTURE_NOTIFY | EventMask::PROPERTY_CHANGE)?;
                self.disguised.insert(window, (pid, disguise));
            }
            self.unpark(window)?;
        }
        self.x.map_window(window)?;
        Ok(())
    }

    /// A menu or tooltip opens above everything. Ours belongs just above the window that it is for.
    fn lower_popup(&self, popup: Id) -> Try<()> {
        let x = &self.x;
        let Some(pid) = x.pid(popup) else { return Ok(()) };
        let owner = self.watches.iter().rev().find_map(|watch| match &watch.ward {
            Ward::Window(window) if window.app.pid == pid => Some(window.id.0 as Id),
            _ => None,
        });
        // After the action, a popup of the app that the person is in is theirs.
        let theirs = self.watches.iter().all(|watch| watch.until.is_some())
            && self.person.is_some_and(|person| x.pid(person) == Some(pid));
        let Some(owner) = owner.filter(|_| !theirs) else { return Ok(()) };
        let frame = x.top_level(owner)?;
        let stack = x.stack()?;
        let earlier = stack
            .iter()
            .skip_while(|layer| layer.id != frame)
            .skip(1)
            .take_while(|layer| layer.id != popup && x.is_popup_of(layer, owner));
        let below = earlier.last().map_or(frame, |layer| layer.id);
        x.configure_window(popup, &ConfigureWindowAux::new().sibling(below).stack_mode(StackMode::ABOVE))?;
        Ok(())
    }

    fn stacking(&self) -> Try<Vec<Id>> {
        Ok(self.x.managed()?.unwrap_or_default())
    }

    fn above(&self, person: Option<Id>) -> Try<Vec<Id>> {
        Ok(self.stacking()?.into_iter().skip_while(|window| Some(*window) != person).skip(1).collect())
    }

    fn follow(&mut self, person: Option<Id>) -> Try<()> {
        (self.person, self.above) = (person, self.above(person)?);
        Ok(())
    }

    /// The person has picked a window. One that refuses the keyboard would not get it without our help.
    fn chose(&mut self, window: Id) -> Try<()> {
        self.acted = Some(Instant::now());
        if let Some(pid) = self.disguised.get(&window).map(|(pid, _)| *pid) {
            self.turned_to(pid)?;
            self.x.activate(window)?;
        }
        Ok(())
    }

    fn is_deliberate(&self) -> bool {
        self.acted.is_some_and(|acted| acted.elapsed() < DELIBERATE)
    }

    fn focus_moved(&mut self) -> Try<()> {
        let Some(active) = self.x.active()?.filter(|active| Some(*active) != self.person) else { return Ok(()) };
        let pid = self.x.pid(active).unwrap_or_default();
        // When the person's window closes or is put away, the focus has to go somewhere.
        if let Some(person) = self.person.filter(|person| self.x.is_shown(*person))
            && self.is_watched(pid)
            && !self.is_deliberate()
        {
            self.report(pid, Disturbance::Focus);
            return self.x.activate(person);
        }
        self.follow(Some(active))?;
        self.turned_to(pid)
    }

    fn restacked(&mut self) -> Try<()> {
        let above = self.above(self.person)?;
        let risen = above.iter().filter(|window| !self.above.contains(window) && !self.is_deliberate());
        let risen: Vec<_> = risen
            .filter_map(|window| Some((*window, self.x.pid(*window).filter(|pid| self.is_watched(*pid))?)))
            .collect();
        for (window, pid) in &risen {
            self.report(*pid, Disturbance::Stacking);
            self.x.ask_manager(
                *window,
                self.x.atoms._NET_RESTACK_WINDOW,
                [FROM_PAGER, self.person.unwrap_or_default(), StackMode::BELOW.into(), 0, 0],
            )?;
        }
        self.above = above.into_iter().filter(|window| risen.iter().all(|(own, _)| own != window)).collect();
        Ok(())
    }

    fn report(&self, pid: u32, disturbance: Disturbance) {
        for watch in self.watches.iter().filter(|watch| watch.ward.includes(pid)) {
            let mut report = watch.report.lock();
            if !report.contains(&disturbance) {
                report.push(disturbance);
            }
        }
    }

    /// From now on the app is the person's: its dialogs become ordinary, and a modal one gets the keyboard.
    fn turned_to(&mut self, pid: u32) -> Try<()> {
        let ours: Vec<_> = self
            .stacking()?
            .into_iter()
            .filter(|window| self.disguised.get(window).is_some_and(|(own, _)| *own == pid))
            .collect();
        let mut modal = None;
        for window in ours {
            modal = self.disguised.remove(&window).filter(|(_, disguise)| disguise.modal).map(|_| window).or(modal);
        }
        for watch in self.watches.iter_mut().filter(|watch| watch.ward.includes(pid)) {
            watch.until = Some(Instant::now());
        }
        self.end_watches()?;
        modal.map_or(Ok(()), |dialog| self.x.activate(dialog))
    }
}

impl Watch {
    fn is_over(&self) -> bool {
        self.until.is_some_and(|until| until <= Instant::now())
    }
}
