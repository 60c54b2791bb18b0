//! The state of the fake desktop, and what scripts can do to it.

use crate::lettering::{self, Lettering};
use crate::outline;
use deskhand_model::{
    App, Clip, Disturbance, Element, Exit, InWindow, Kind, Node, OnScreen, Point, Rect, Route, States, Window, WindowId,
};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub type Script = Arc<dyn Fn(&mut Ui) + Send + Sync>;
type Task = Box<dyn FnOnce(&mut Ui) + Send>;

#[derive(Clone)]
pub struct Behaviour {
    pub(crate) scripts: HashMap<String, Script>,
    pub response_time: Duration,
    pub ignores_input: bool,
    pub acknowledges: bool,
    /// It answers no request, and its callers wait out their deadlines.
    pub hung: bool,
    /// It is at work, and still answers, as a browser does while a page computes.
    pub busy: bool,
    pub work: Work,
    /// How long a read goes on for each element after it has seen them all. They may change meanwhile.
    pub read_time: Duration,
    /// Reads of it end early, as when time runs out.
    pub read_in_part: bool,
    /// It is unknown to accessibility, as a Tk app is.
    pub has_no_tree: bool,
    pub routes: Vec<Route>,
    /// How far the decoration of its windows reaches beyond their content.
    pub border: i32,
}

/// What the backend can tell of the time for which an app has run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Work {
    Measured,
    /// It changes on another thread than the one that is measured.
    Missed,
    Unknown,
}

pub struct Process {
    pub app: App,
    pub behaviour: Behaviour,
    pub disturbances: Vec<Disturbance>,
}

#[derive(Default)]
pub struct Clipboard {
    pub clips: Vec<Clip>,
    pub owner: Option<App>,
    pub secret: bool,
    /// Counts the copies made.
    pub generation: usize,
}

/// What a process gets in place of the clipboard, and when it last read that.
pub struct Reserved {
    pub pid: u32,
    pub generation: usize,
    pub clips: Vec<Clip>,
    pub last_read: Option<Instant>,
}

#[derive(Default)]
pub struct World {
    pub processes: BTreeMap<u32, Process>,
    /// Front to back, each with its tree.
    pub windows: Vec<(Window, Node)>,
    /// The selected characters of each field that has had any.
    pub selections: HashMap<Element, Range<usize>>,
    /// The text that each window draws and does not describe.
    pub drawn: HashMap<WindowId, Vec<Lettering>>,
    /// Where the pointer was last moved to. Drawn text is highlighted under it.
    pub pointer: Option<(WindowId, Point<InWindow>)>,
    pub clipboard: Clipboard,
    pub reserved: Vec<Reserved>,

    pub is_secretive: bool,
    pub space: u32,
    /// What the latest launch was to open.
    pub documents: Vec<String>,
    pub log: Vec<String>,
    pub overlays: Vec<Rect<OnScreen>>,
    /// The processes that have had input.
    pub touched: HashSet<u32>,
    pub exits: HashMap<u32, Exit>,
    /// How many tasks each process has run.
    pub tasks_run: HashMap<u32, u64>,
    pub reads: usize,
    windows_opened: u64,
    tasks: Vec<(Instant, u32, WindowId, Task)>,
}

/// What a script works on: one window of its app, at one moment.
pub struct Ui<'a> {
    pub(crate) world: &'a mut World,
    pub(crate) pid: u32,
    pub(crate) window: WindowId,
    pub(crate) now: Instant,
}

impl Default for Behaviour {
    fn default() -> Self {
        Self {
            scripts: HashMap::new(),
            response_time: Duration::ZERO,
            ignores_input: false,
            acknowledges: true,
            hung: false,
            busy: false,
            work: Work::Measured,
            read_time: Duration::ZERO,
            read_in_part: false,
            has_no_tree: false,
            routes: vec![Route::Events, Route::Pointer],
            border: 0,
        }
    }
}

impl World {
    /// Runs the tasks that are due, in order.
    pub fn advance_to(&mut self, now: Instant) {
        while let Some(next) =
            (0..self.tasks.len()).filter(|at| self.tasks[*at].0 <= now).min_by_key(|at| self.tasks[*at].0)
        {
            let (now, pid, window, task) = self.tasks.remove(next);
            if self.processes.contains_key(&pid) {
                *self.tasks_run.entry(pid).or_default() += 1;
                task(&mut Ui { world: self, pid, window, now });
            }
        }
    }

    pub fn open_window(&mut self, pid: u32, title: &str, content: &str) -> &mut Window {
        self.windows_opened += 1;
        let (id, offset) = (WindowId(self.windows_opened), 10 * self.windows_opened as i32);
        let window =
            Window::new(id, title.into(), self.processes[&pid].app.clone(), Rect::new(offset, offset, 120, 560));
        self.windows.insert(0, (Window { space: Some(self.space), ..window }, outline::parse(id, content)));
        &mut self.windows[0].0
    }

    pub fn window(&mut self, id: WindowId) -> Option<&mut (Window, Node)> {
        self.windows.iter_mut().find(|(window, _)| window.id == id)
    }

    pub fn end_process(&mut self, pid: u32) {
        self.processes.remove(&pid);
        self.windows.retain(|(window, _)| window.app.pid != pid);
    }
}

impl Ui<'_> {
    /// An element of any window of the app.
    pub fn node(&mut self, key: &str) -> &mut Node {
        let mut own = self.world.windows.iter_mut().filter(|(window, _)| window.app.pid == self.pid);
        own.find_map(|(_, root)| outline::find_mut(root, key)).unwrap_or_else(|| panic!("no element {key}"))
    }

    pub fn window(&mut self) -> &mut Window {
        &mut self.world.window(self.window).expect("the window has closed").0
    }

    /// The same moment in another window of the app.
    pub fn in_window(&mut self, window: WindowId) -> Ui<'_> {
        Ui { world: self.world, pid: self.pid, window, now: self.now }
    }

    /// What the latest launch was to open.
    pub fn documents(&self) -> &[String] {
        &self.world.documents
    }

    pub fn behaviour(&mut self) -> &mut Behaviour {
        &mut self.world.processes.get_mut(&self.pid).unwrap().behaviour
    }

    pub fn rename(&mut self, key: &str, name: &str) {
        self.node(key).name = name.into();
    }

    /// Replaces the text that the window draws, which is laid out as in a terminal. Two spaces end a run, and a run that
    /// ends with `¿` is read with doubt. A click on a run is the input `press TEXT`.
    pub fn draw(&mut self, text: &str) {
        self.world.drawn.insert(self.window, lettering::lay_out(text));
    }

    /// The run of drawn text under the pointer.
    pub(crate) fn hovered(&self) -> Option<&Lettering> {
        let (_, point) = self.world.pointer.filter(|(window, _)| *window == self.window)?;
        self.world.drawn.get(&self.window)?.iter().find(|own| own.bounds.contains(point))
    }

    pub fn set_value(&mut self, key: &str, value: &str) {
        self.node(key).value = Some(value.into());
    }

    pub fn select_text(&mut self, key: &str, range: Range<usize>) {
        let element = self.node(key).element.clone();
        self.world.selections.insert(element, range);
    }

    pub fn set_state(&mut self, key: &str, state: States, on: bool) {
        self.node(key).states.set(state, on);
    }

    /// Adds elements at the end of a container. The window's own key is `window`.
    pub fn append(&mut self, key: &str, content: &str) {
        let added = outline::parse(self.window, content).children;
        self.node(key).children.extend(added);
    }

    pub fn remove(&mut self, key: &str) {
        self.for_each(|node| node.children.retain(|child| outline::key(&child.element) != key));
    }

    pub(crate) fn for_each(&mut self, mut change: impl FnMut(&mut Node)) {
        if let Some((_, root)) = self.world.window(self.window) {
            outline::for_each(root, &mut change);
        }
    }

    pub fn open_window(&mut self, title: &str, content: &str) -> &mut Window {
        self.world.open_window(self.pid, title, content)
    }

    pub fn open_dialog(&mut self, title: &str, content: &str) {
        let parent = Some(self.window);
        let dialog = self.open_window(title, content);
        (dialog.kind, dialog.modal, dialog.parent) = (Kind::Dialog, true, parent);
    }

    /// The app ends with its last window.
    pub fn close_window(&mut self) {
        self.destroy_window();
        if self.world.windows.iter().all(|(window, _)| window.app.pid != self.pid) {
            self.exit();
        }
    }

    /// Dying: the process ends, as at a crash.
    pub fn exit(&mut self) {
        self.world.end_process(self.pid);
    }

    /// It crashes, and another process shows a window with the same id, as happens on X11.
    pub fn restart(&mut self, content: &str) {
        let (mut process, pid) = (self.world.processes.remove(&self.pid).unwrap(), self.pid + 1000);
        process.app.pid = pid;
        let (window, root) = self.world.window(self.window).expect("the window has closed");
        (window.app.pid, *root) = (pid, outline::parse(self.window, content));
        self.world.processes.insert(pid, process);
    }

    /// It ends in a way that its parent process can tell.
    pub fn exit_with(&mut self, exit: Exit) {
        self.world.exits.insert(self.pid, exit);
        self.exit();
    }

    /// The app goes on, even with no window.
    pub fn destroy_window(&mut self) {
        self.world.windows.retain(|(window, _)| window.id != self.window);
    }

    pub fn disturb(&mut self, how: Disturbance) {
        self.world.processes.get_mut(&self.pid).unwrap().disturbances.push(how);
    }

    /// What ctrl+v does.
    pub fn paste(&mut self) {
        crate::widgets::paste(self);
    }

    pub fn copy(&mut self, clips: Vec<Clip>, secret: bool) {
        let (owner, generation) =
            (Some(self.world.processes[&self.pid].app.clone()), self.world.clipboard.generation + 1);
        self.world.clipboard = Clipboard { clips, owner, secret, generation };
    }

    pub fn after(&mut self, delay: Duration, task: impl FnOnce(&mut Ui) + Send + 'static) {
        self.world.tasks.push((self.now + delay, self.pid, self.window, Box::new(task)));
    }

    /// Repeats a task for ever, with the number of the turn, from 1.
    pub fn every(&mut self, period: Duration, task: impl Fn(&mut Ui, usize) + Send + 'static) {
        fn repeat(ui: &mut Ui, period: Duration, tick: usize, task: impl Fn(&mut Ui, usize) + Send + 'static) {
            ui.after(period, move |ui| {
                task(ui, tick);
                repeat(ui, period, tick + 1, task);
            });
        }
        repeat(self, period, 1, task);
    }

    /// Logs an input, and responds with the app's script for it, or else with `standard`.
    pub(crate) fn receive(&mut self, input: String, standard: impl FnOnce(&mut Ui) + Send + 'static) {
        let Behaviour { scripts, response_time, ignores_input, .. } = self.behaviour();
        let (script, delay) = (scripts.get(&input).cloned(), *response_time);
        if !*ignores_input {
            self.after(delay, move |ui| match script {
                Some(script) => script(ui),
                None => standard(ui),
            });
        }
        self.world.log.push(input);
        self.world.touched.insert(self.pid);
    }
}
