//! One tree from three sources: UI Automation, child windows where that gives nothing, and classic menus.

use super::automation::{Automation, Uia};
use super::hwnd::Hwnd;
use super::menus::Entry;
use super::{Win, controls, failed, listing, process};
use crate::classes;
use crate::uia::{self, Call, Facts};
use deskhand_model::*;
use std::time::Duration;
use windows::Win32::UI::WindowsAndMessaging::{GA_PARENT, GA_ROOT};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Part {
    Uia(Uia),
    Control(Hwnd),
    /// An item of a list box.
    Item(Hwnd, usize),
    Menu(Entry),
}

/// All that a worker needs.
struct Reader {
    automation: Option<Automation>,
    window: Window,
    request: Read,
}

/// What goes wrong with one element is no reason to give up on the others.
fn tolerated<T: Default>(result: Result<T>) -> Result<T> {
    match result {
        Err(error) if !matches!(error.code, Code::AppUnresponsive | Code::PermDenied) => Ok(T::default()),
        result => result,
    }
}

impl Reader {
    fn automation(&self) -> Result<&Automation> {
        self.automation.as_ref().ok_or_else(|| uia::error(0))
    }

    /// A window by UI Automation, if that tells more of it than its frame.
    fn top(&self, window: Hwnd) -> Result<Part> {
        let by_automation = |automation: &Automation| {
            let top = automation.of(window, !classes::is_vast(&window.class()))?;
            let tells =
                automation.children(&top)?.iter().any(|child| child.number(uia::CONTROL_TYPE) as i32 != uia::TITLE_BAR);
            Ok(tells.then_some(Part::Uia(top)))
        };
        let found = self
            .automation
            .as_ref()
            .map_or(Ok(None), |automation| tolerated(by_automation(automation).map_err(failed)))?;
        Ok(found.unwrap_or(Part::Control(window)))
    }

    fn read(&self, deadline: &Deadline) -> Result<Reading> {
        /// Chromium builds its tree once it has been asked for it.
        const BUILDING: Duration = Duration::from_millis(600);
        let (own, content) = (Hwnd::of(&self.window), self.window.content());
        let (is_chromium, patience) =
            (own.class().starts_with("Chrome_WidgetWin"), deadline.at_most(BUILDING.min(deadline.left() / 3)));
        let has_page = Hwnd::all_in(Some(own)).iter().any(|child| child.class() == "Chrome_RenderWidgetHostHWND");
        loop {
            let window = walk(self, self.top(own)?, content, &self.request, deadline)?;
            let filled = |node: &Node| node.is(States::PAGE) && node.children.len() + node.off_screen + node.unread > 0;
            if !(is_chromium && has_page && self.request.root.is_none())
                || find(&window, &filled).is_some()
                || patience.sleep(BUILDING / 6).is_err()
            {
                let opaque =
                    |node: &Node| matches!(node.element.native(), Some(Part::Control(_))) && node.role == Role::Group;
                let why =
                    Code::NotSupported.error("The window tells nothing of what it draws.", "Use a picture and --at.");
                let is_empty = find(&window, &|node| node.role != Role::Window && !opaque(node)).is_none()
                    && self.request.root.is_none();
                return Ok(Reading { window, thin: is_empty.then_some(why) });
            }
        }
    }

    /// A standard control is worked by its own messages, whoever described it: its UI Automation proxy takes the focus.
    fn control(part: &Part) -> Option<Hwnd> {
        match part {
            Part::Control(control) => Some(*control),
            Part::Uia(element) => element.window().filter(|control| controls::kind(*control).is_some()),
            _ => None,
        }
    }

    fn afresh(&self, part: &Part) -> Result<Option<Uia>> {
        let Part::Uia(element) = part else { return Ok(None) };
        self.automation()?.afresh(element).map(Some).map_err(failed)
    }

    fn text(&self, part: &Part) -> Result<Option<Text>> {
        if let Some(control) = Self::control(part) {
            return controls::content(control);
        }
        let content = match self.afresh(part)?.filter(|element| !element.is(uia::PASSWORD)) {
            Some(element) if element.is(uia::HAS_VALUE) => element.text(uia::VALUE),
            Some(element) if element.is(uia::HAS_TEXT) => element.document(-1).map_err(failed)?,
            _ => return Ok(None),
        };
        Ok(Some(Text::from_utf16_offsets(&content, None)))
    }

    /// The element and the call that would do it.
    fn plan(&self, node: &Node, part: &Part, action: Action) -> Result<Option<(Uia, Call)>> {
        let Some(element) = self.afresh(part)? else { return Ok(None) };
        if action != Action::Dismiss {
            return Ok(uia::plan(&element, node, action, self.window.focused).map(|call| (element, call)));
        }
        let toast = self.read(&Deadline::after(Duration::from_secs(1)))?.window;
        let button =
            find(&toast, &|node| node.identifier == "DismissButton").and_then(|button| button.element.native());
        Ok(if let Some(Part::Uia(button)) = button { Some((button.clone(), Call::Invoke)) } else { None })
    }
}

fn find<'a>(node: &'a Node, fits: &impl Fn(&Node) -> bool) -> Option<&'a Node> {
    if fits(node) { Some(node) } else { node.children.iter().find_map(|child| find(child, fits)) }
}

impl Source for Reader {
    type Handle = Part;

    fn describe(&self, part: &Part, wanted: bool) -> Result<Option<Node>> {
        let (element, window) = (Element::new(part.clone()), &self.window);
        let is_top = |own: Hwnd| own == Hwnd::of(window) && own.exists();
        match part {
            Part::Control(own) if is_top(*own) => Ok(Some(Node::new(element, Role::Window))),
            Part::Uia(own) if own.window().is_some_and(is_top) => Ok(Some(Node::new(element, Role::Window))),
            Part::Control(control) => tolerated(controls::describe(*control, element, window)),
            Part::Item(list, index) => tolerated(controls::describe_item(*list, *index, element, window)),
            Part::Menu(entry) => Ok(entry.describe(element, window, wanted)),
            Part::Uia(own) => Ok(uia::describe(own, element, own.bounds().in_window(window.bounds)).map(|mut node| {
                if Self::control(part).is_some_and(|control| controls::key_target(control) == Some(control)) {
                    node.states |= States::FOCUSED;
                }
                if node.role == Role::TextField && node.value.is_none() && !node.is(States::SECURE) {
                    node.value = own.document(4096).ok().map(|text| Text::from_utf16_offsets(&text, None).content);
                }
                node
            })),
        }
    }

    fn children(&self, part: &Part, node: &mut Node) -> Result<Vec<Part>> {
        let is_top = node.role == Role::Window;
        let bar = Entry::top(Hwnd::of(&self.window)).filter(|_| is_top);
        let mut children: Vec<_> = match part {
            Part::Menu(entry) => entry.children(self.request.menus)?.into_iter().map(Part::Menu).collect(),
            Part::Control(list) if node.role == Role::List => {
                controls::items(*list, node, self.request.reach != Reach::InView)?
                    .map(|index| Part::Item(*list, index))
                    .collect()
            }
            Part::Control(control) => control.children().map(Part::Control).collect(),
            Part::Item(..) => Vec::new(),
            Part::Uia(_) if matches!(node.role, Role::ScrollBar | Role::Slider | Role::Image) => Vec::new(),
            Part::Uia(element) => {
                // A window that it owns is listed by itself, and a classic menu bar tells more than its proxy does.
                let is_apart = |child: &Uia| {
                    child.window().is_some_and(|own| own.ancestor(GA_ROOT) != Some(Hwnd::of(&self.window)) && is_top)
                        || (bar.is_some() && child.number(uia::CONTROL_TYPE) as i32 == uia::MENU_BAR)
                };
                tolerated(self.automation()?.children(element).map_err(failed))?
                    .into_iter()
                    .filter(|child| !is_apart(child))
                    .map(Part::Uia)
                    .collect()
            }
        };
        children.splice(0..0, bar.map(Part::Menu));
        for popup in if is_top { listing::popups(&self.window) } else { Vec::new() } {
            children.push(Entry::top(popup).map_or_else(|| self.top(popup), |menu| Ok(Part::Menu(menu)))?);
        }
        Ok(children)
    }

    fn parent(&self, part: &Part) -> Option<Part> {
        match part {
            Part::Control(control) => control.ancestor(GA_PARENT).map(Part::Control),
            Part::Item(list, _) => Some(Part::Control(*list)),
            Part::Menu(entry) => entry.parent().map(Part::Menu),
            Part::Uia(element) => self.automation.as_ref()?.parent(element).ok().map(Part::Uia),
        }
    }
}

impl Win {
    fn start<T: Send + 'static>(
        &self,
        window: &Window,
        request: Read,
        work: impl FnOnce(&Reader) -> T + Send + 'static,
    ) -> Result<Job<'_, T>> {
        let reader = Reader { automation: self.automation.clone().ok(), window: window.clone(), request };
        self.workers.start(window.app.pid, move || work(&reader))
    }

    fn ask<T: Send + 'static>(
        &self,
        window: &Window,
        element: &Element,
        deadline: &Deadline,
        work: impl FnOnce(&Reader, &Part) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let part: Part = element.native().cloned().ok_or_else(Window::closed)?;
        self.start(window, Read::default(), move |reader| work(reader, &part))?.finish(deadline)?
    }
}

impl Tree for Win {
    fn read(&self, window: &Window, request: &Read, deadline: &Deadline) -> Result<Reading> {
        if !Hwnd::of(window).exists() {
            return Err(Window::closed());
        }
        if process::outranks_us(window.app.pid) {
            return Ok(Reading {
                window: Node::new(Element::new(window.id), Role::Window),
                thin: Some(uia::elevated()),
            });
        }
        let own = deadline.clone();
        self.start(window, request.clone(), move |reader| reader.read(&own))?.finish(deadline)?
    }

    fn text(&self, window: &Window, element: &Element, deadline: &Deadline) -> Result<Option<Text>> {
        self.ask(window, element, deadline, Reader::text)
    }

    fn limits(&self, window: &Window, element: &Element, deadline: &Deadline) -> Result<Option<Limits>> {
        self.ask(window, element, deadline, |reader, part| match Reader::control(part) {
            Some(control) => controls::limits(control),
            None => Ok(reader.afresh(part)?.filter(|own| own.is(uia::HAS_RANGE)).map(|own| {
                let [minimum, maximum, step] =
                    [uia::MINIMUM, uia::MAXIMUM, uia::STEP].map(|property| own.number(property));
                // A step that is unknown is not a number.
                Limits { minimum, maximum, step: step.max(0.0) }
            })),
        })
    }

    fn native_actions(&self, window: &Window, element: &Element, deadline: &Deadline) -> Result<Vec<String>> {
        self.ask(window, element, deadline, |reader, part| {
            let own = reader.afresh(part)?;
            Ok(uia::NATIVE
                .iter()
                .filter(|(_, pattern, _)| own.as_ref().is_some_and(|own| own.is(*pattern)))
                .map(|(name, ..)| (*name).into())
                .collect())
        })
    }

    fn cells(&self, window: &Window, table: &Element, range: &Cells, deadline: &Deadline) -> Result<Option<Grid>> {
        let range = range.clone();
        self.ask(window, table, deadline, move |reader, part| {
            let Part::Uia(table) = part else { return Ok(None) };
            match reader.automation()?.cells(table, &range).map_err(failed) {
                Err(error) if error.code == Code::NotSupported => Ok(None),
                grid => grid.map(Some),
            }
        })
    }

    /// A hit test sees only what is on top of the screen, so it tells nothing of a covered window.
    fn is_obstructed(&self, window: &Window, node: &Node, at: Point<InWindow>, deadline: &Deadline) -> Result<bool> {
        self.ask(window, &node.element, deadline, move |reader, part| {
            let point = at.on_screen(reader.window.bounds);
            let hit = match part {
                Part::Control(_) => super::posted::under(Hwnd::of(&reader.window), point).map(Part::Control),
                Part::Uia(_) if reader.window.focused => reader.automation()?.at(point).ok().map(Part::Uia),
                _ => None,
            };
            let is_in = |inner: &Part, outer: &Part| {
                std::iter::successors(Some(inner.clone()), |own| reader.parent(own)).take(60).any(|own| own == *outer)
            };
            Ok(hit.is_some_and(|hit| !is_in(&hit, part) && !is_in(part, &hit)))
        })
    }

    fn perform(&self, window: &Window, node: &Node, action: Action, deadline: &Deadline) -> Result<Sent> {
        /// A pattern that opens a modal dialog may not return until that has closed.
        const ANSWERING: Duration = Duration::from_millis(1500);
        let Some(part) = node.element.native::<Part>() else { return Ok(Sent::No) };
        deadline.check()?;
        let by_message = match (part, Reader::control(part)) {
            (Part::Menu(entry), _) if action == Action::Press => entry.press()?,
            (Part::Item(list, index), _) => controls::perform_on_item(*list, *index, action)?,
            (_, Some(control)) => controls::perform(control, node, action)?,
            _ => Sent::No,
        };
        if by_message != Sent::No {
            return Ok(by_message);
        }
        // An action borrows its text, so it is planned here. That takes one call, which has a timeout of its own.
        let reader =
            Reader { automation: self.automation.clone().ok(), window: window.clone(), request: Read::default() };
        let Some((element, call)) = reader.plan(node, part, action)? else { return Ok(Sent::No) };
        deadline.check()?;
        // Nothing waits for this worker, so that the dialog can be read meanwhile.
        match Workers::default()
            .start(window.app.pid, move || element.call(&call).map_err(|error| error.code().0 as u32))?
            .finish(&deadline.at_most(ANSWERING))
        {
            Ok(Ok(())) => Ok(Sent::Yes),
            Ok(Err(code)) => uia::sent(code),
            Err(_) => Ok(Sent::Maybe),
        }
    }
}
