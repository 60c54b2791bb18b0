//! What lies over a window or belongs to the desktop: menus, dialogs, popovers and the panel.

use crate::args::Target;
use crate::cx::Cx;
use crate::target::{self, Purpose};
use crate::tree::locate::unproven;
use crate::tree::view::View;
use clap::ValueEnum;
use deskhand_model::{Code, Error, Flyout, Kind, Node, Read, Result, Role, States, Window};
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Surface {
    Menu,
    Menubar,
    Sheet,
    Popover,
    Alert,
    Focused,
    Dock,
    StartMenu,
    ActionCenter,
    Spotlight,
    // It gets a pointer to `menubar list`, and not a usage error.
    #[value(hide = true)]
    MenuBarExtras,
}

/// A view, and where in it a surface begins.
pub type Part = (Arc<View>, usize);

impl Surface {
    /// Those of an app, topmost first.
    pub const OVERLAYS: [Self; 4] = [Self::Menu, Self::Popover, Self::Alert, Self::Sheet];

    pub fn name(self) -> String {
        self.to_possible_value().unwrap_or_default().get_name().into()
    }

    /// What it is on a desktop that shows it in a window of its own.
    pub fn flyout(self, cx: &Cx) -> Option<Flyout> {
        let flyout = match self {
            Self::StartMenu => Flyout::StartMenu,
            Self::ActionCenter => Flyout::ActionCenter,
            Self::Spotlight => Flyout::Spotlight,
            _ => return None,
        };
        cx.backend.flyouts().contains(&flyout).then_some(flyout)
    }

    pub fn supported(cx: &Cx) -> Vec<String> {
        let has_panel = cx.windows().is_ok_and(|windows| windows.iter().any(|window| window.kind == Kind::Panel));
        let is_there = |kind: &&Self| match kind {
            Self::Dock => has_panel,
            Self::StartMenu if cx.backend.flyouts().is_empty() => has_panel,
            Self::StartMenu | Self::ActionCenter | Self::Spotlight | Self::MenuBarExtras => kind.flyout(cx).is_some(),
            _ => true,
        };
        Self::value_variants().iter().filter(is_there).map(|kind| kind.name()).collect()
    }

    pub fn unsupported(self, cx: &Cx) -> Error {
        let supported = Self::supported(cx);
        let hint = format!("Use one of: {}. Status items are under `deskhand menubar list`.", supported.join(", "));
        Code::NotSupported
            .error(format!("This desktop has no {} surface.", self.name()), hint)
            .detail("supported", supported)
    }

    /// Where it begins in one window, if it is there.
    pub fn within(self, view: &View) -> Option<usize> {
        let first = |fits: &dyn Fn(&Node) -> bool| {
            (1..view.len()).find(|index| fits(&view[*index]) && !view[*index].is(States::OFFSCREEN))
        };
        let asks_only = |root: &usize| {
            view.descendants(*root).all(|index| {
                !view[index].role.holds_text() && !view[index].role.is_collection() || view[index].is(States::READONLY)
            })
        };
        match self {
            _ if matches!(view.window.kind, Kind::Flyout(_)) => Some(0),
            Self::Menu | Self::StartMenu => {
                let open: Vec<_> = crate::menu::open_items(view, None)
                    .iter()
                    .filter(|item| item.role == Role::MenuItem)
                    .filter_map(|item| view.find(&item.element))
                    .collect();
                view.ancestors(*open.first()?).find(|outer| open.iter().all(|item| view.subtree(*outer).contains(item)))
            }
            Self::Menubar => first(&|node| node.role == Role::MenuBar),
            Self::Popover => {
                first(&|node| node.is(States::OVERLAY) && !matches!(node.role, Role::Tooltip | Role::Menu))
            }
            Self::Sheet => dialog_in(view),
            Self::Alert => dialog_in(view)
                .filter(|root| view.len() > 1 && asks_only(root))
                .or(first(&|node| node.role == Role::Alert).filter(|index| view.is_shown(*index))),
            Self::Focused => Self::OVERLAYS.iter().find_map(|overlay| overlay.within(view)).or(Some(0)),
            Self::Dock => Some(0),
            Self::MenuBarExtras | Self::ActionCenter | Self::Spotlight => None,
        }
    }
}

/// The window itself if it is a dialog, or else the last dialog that is drawn inside it.
pub fn dialog_in(view: &View) -> Option<usize> {
    let has_button = |index: usize| view.descendants(index).any(|inner| view[inner].role == Role::Button);
    let is_dialog =
        |index: &usize| view[*index].role == Role::Dialog || (view[*index].role == Role::Alert && has_button(*index));
    let inner = (1..view.len()).filter(|index| view[*index].visible.is_some()).rfind(is_dialog);
    if view.window.is_dialog() { Some(0) } else { inner }
}

impl Cx<'_> {
    /// The panels that can be seen, the one with the task list first.
    pub fn panels(&self) -> Result<Vec<Window>> {
        let mut panels = self.windows()?;
        panels.retain(|window| window.kind == Kind::Panel && window.bounds.width.min(window.bounds.height) > 8);
        panels.sort_by_key(|panel| -panel.bounds.area());
        let none = || {
            Code::NotSupported
                .error("This desktop has no dock or task bar in a window of its own.", "Use `deskhand window list`.")
        };
        if panels.is_empty() { Err(none()) } else { Ok(panels) }
    }

    /// The windows of a target in which a person would look for an overlay, best first.
    pub fn overlaid(&mut self, target: &Target, purpose: Purpose) -> Result<Vec<Window>> {
        let family = self.family(target, purpose, false)?;
        let mut open: Vec<_> =
            family.iter().filter(|window| target::blocker(window, &family).is_none()).cloned().collect();
        open.sort_by_key(|window| {
            (
                !window.has_menu_open(),
                !window.modal,
                !window.is_dialog(),
                self.named.as_ref().is_none_or(|named| named.id != window.id),
            )
        });
        Ok(open)
    }

    pub fn surface(&mut self, target: &Target, kind: Surface, request: &Read) -> Result<Part> {
        let flyout = kind.flyout(self).map(Kind::Flyout);
        let windows = match kind {
            _ if !Surface::supported(self).contains(&kind.name()) => return Err(kind.unsupported(self)),
            _ if flyout.is_some() => self.windows()?.into_iter().filter(|window| Some(window.kind) == flyout).collect(),
            Surface::Dock | Surface::StartMenu => self.panels()?,
            Surface::Menubar => self.family(target, Purpose::Read, false)?,
            _ => self.overlaid(target, Purpose::Read)?,
        };
        let mut doubt = None;
        for window in windows {
            let view = self.look(&window, &Read { menus: kind == Surface::Menubar, ..request.clone() })?;
            if let Some(root) = kind.within(&view) {
                if !target.is_empty() && !window.is_shell() {
                    self.session().target = Some(window.clone());
                }
                self.named = Some(window);
                return Ok((view, root));
            }
            doubt = doubt.or((!view.is_complete()).then(|| unproven(&view)));
        }
        let closed = || {
            Code::WindowNotFound
                .error(format!("No {} is open.", kind.name()), "`deskhand surface list` shows what is.")
                .kind("no_surface")
        };
        Err(doubt.unwrap_or_else(closed))
    }

    /// What `see` and `find` are about: a window, the inside of a ref, or a surface.
    pub fn part(
        &mut self,
        target: &Target,
        root: Option<&crate::tree::address::Address>,
        surface: Option<Surface>,
        request: Read,
    ) -> Result<Part> {
        if let Some(kind) = surface {
            return self.surface(target, kind, &request);
        }
        let root = root.map(|root| self.referent(root, None)).transpose()?.flatten();
        let window = self.window_of(target, root.as_ref(), Purpose::Read)?;
        let view =
            self.look(&window, &Read { root: root.as_ref().map(|(_, root)| root.element.clone()), ..request })?;
        let index = root.map_or(Ok(0), |(number, root)| crate::tree::locate::index_of(&view, number, &root))?;
        Ok((view, index))
    }
}
