//! UI Automation. Any of these calls may block in the app, so they are made from workers.

use super::hwnd::{Hwnd, rect};
use crate::uia::{self, Call, Facts, Value};
use deskhand_model::{Cells, Grid, OnScreen, Point, Rect};
use std::hash::{Hash, Hasher};
use windows::Win32::Foundation::POINT;
use windows::Win32::System::Com::{CLSCTX_INPROC_SERVER, CoCreateInstance, CoIncrementMTAUsage};
use windows::Win32::System::Ole::SafeArrayGetElement;
use windows::Win32::System::Variant::*;
use windows::Win32::UI::Accessibility::*;
use windows::core::{BSTR, Interface, Result};

const CONNECTING_MS: u32 = 1000;
/// A worker that is stuck keeps its app from being asked anything else for this long.
const TRANSACTION_MS: u32 = 3000;

#[derive(Clone)]
pub struct Automation {
    client: IUIAutomation2,
    /// The same properties: of one element, of its children, and of all below it.
    one: IUIAutomationCacheRequest,
    level: IUIAutomationCacheRequest,
    subtree: IUIAutomationCacheRequest,
}

/// An element with its properties as they were when it was fetched.
#[derive(Clone, Debug)]
pub struct Uia {
    raw: IUIAutomationElement,
    /// A runtime id may be given to another element, so the process and the control type count too.
    identity: Vec<i32>,
    /// Its children were fetched with it.
    whole: bool,
}

// SAFETY: these objects belong to the multithreaded apartment, which `start` keeps alive and which every thread of ours
// is in, since none enters another.
unsafe impl Send for Automation {}
// SAFETY: as above.
unsafe impl Sync for Automation {}
// SAFETY: as above.
unsafe impl Send for Uia {}
// SAFETY: as above.
unsafe impl Sync for Uia {}

impl PartialEq for Uia {
    fn eq(&self, other: &Self) -> bool {
        self.identity == other.identity
    }
}

impl Eq for Uia {}

impl Hash for Uia {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity.hash(state);
    }
}

/// The bindings give "no result" as an error with the code zero.
fn listed(array: Result<IUIAutomationElementArray>, whole: bool) -> Result<Vec<Uia>> {
    match array {
        Err(error) if error.code().is_ok() => Ok(Vec::new()),
        // SAFETY: the indices are below the array's length.
        array => unsafe {
            let array = array?;
            (0..array.Length()?).map(|index| Ok(Uia::new(array.GetElement(index)?, whole))).collect()
        },
    }
}

impl Automation {
    pub fn start() -> Result<Self> {
        // SAFETY: these take interfaces and numbers alone. The apartment's count is never given back, on purpose.
        unsafe {
            CoIncrementMTAUsage()?;
            let client: IUIAutomation2 = CoCreateInstance(&CUIAutomation8, None, CLSCTX_INPROC_SERVER)?;
            // Otherwise nearly every pattern brings the window to the front first.
            client.SetAutoSetFocus(false)?;
            client.SetConnectionTimeout(CONNECTING_MS)?;
            client.SetTransactionTimeout(TRANSACTION_MS)?;
            let one = client.CreateCacheRequest()?;
            uia::CACHED.into_iter().try_for_each(|property| one.AddProperty(UIA_PROPERTY_ID(property)))?;
            let (level, subtree) = (one.Clone()?, one.Clone()?);
            level.SetTreeScope(TreeScope(TreeScope_Element.0 | TreeScope_Children.0))?;
            subtree.SetTreeScope(TreeScope_Subtree)?;
            Ok(Self { client, one, level, subtree })
        }
    }

    /// A window's element: with `whole`, all its tree from one call.
    pub fn of(&self, window: Hwnd, whole: bool) -> Result<Uia> {
        // SAFETY: it takes a handle and an interface.
        let fetch = |request| unsafe { self.client.ElementFromHandleBuildCache(window.raw(), request) };
        match fetch(if whole { &self.subtree } else { &self.one }) {
            // An element that goes during the call fails all of it, and a large tree may take too long.
            Err(error) if whole || error.code().0 as u32 == uia::TRANSIENT => Ok(Uia::new(fetch(&self.one)?, false)),
            raw => Ok(Uia::new(raw?, whole)),
        }
    }

    pub fn afresh(&self, element: &Uia) -> Result<Uia> {
        // SAFETY: it takes an interface.
        Ok(Uia::new(unsafe { element.raw.BuildUpdatedCache(&self.one) }?, false))
    }

    /// In the control view, which is what a cache request filters by unless it is told otherwise.
    pub fn children(&self, element: &Uia) -> Result<Vec<Uia>> {
        // SAFETY: these take interfaces alone.
        let array = unsafe {
            match element.whole {
                true => element.raw.GetCachedChildren(),
                false => element.raw.BuildUpdatedCache(&self.level)?.GetCachedChildren(),
            }
        };
        listed(array, element.whole)
    }

    pub fn parent(&self, element: &Uia) -> Result<Uia> {
        // SAFETY: these take interfaces alone.
        Ok(Uia::new(
            unsafe { self.client.ControlViewWalker()?.GetParentElementBuildCache(&element.raw, &self.one) }?,
            false,
        ))
    }

    /// What the screen shows at a point.
    pub fn at(&self, point: Point<OnScreen>) -> Result<Uia> {
        // SAFETY: it takes numbers and an interface.
        Ok(Uia::new(
            unsafe { self.client.ElementFromPointBuildCache(POINT { x: point.x, y: point.y }, &self.one) }?,
            false,
        ))
    }

    pub fn cells(&self, table: &Uia, range: &Cells) -> Result<Grid> {
        let grid: IUIAutomationGridPattern = table.pattern(UIA_GridPatternId)?;
        // SAFETY: these take numbers and interfaces alone.
        unsafe {
            let cut = |wanted: &std::ops::Range<u32>, count: i32| wanted.start as i32..count.min(wanted.end as i32);
            let columns = cut(&range.columns, grid.CurrentColumnCount()?);
            let cell = |row, column| {
                let cell = Uia::new(grid.GetItem(row, column)?.BuildUpdatedCache(&self.one)?, false);
                Ok(if cell.is(uia::PASSWORD) {
                    String::new()
                } else {
                    cell.text(if cell.is(uia::HAS_VALUE) { uia::VALUE } else { uia::NAME })
                })
            };
            cut(&range.rows, grid.CurrentRowCount()?)
                .map(|row| columns.clone().map(|column| cell(row, column)).collect())
                .collect()
        }
    }
}

impl Uia {
    fn new(raw: IUIAutomationElement, whole: bool) -> Self {
        let mut this = Self { raw, identity: Vec::new(), whole };
        // SAFETY: the array is read only if it is one of 32-bit numbers, and the call checks each index.
        let parts: Vec<_> = unsafe {
            let id = this.raw.GetCachedPropertyValue(UIA_PROPERTY_ID(uia::RUNTIME_ID)).unwrap_or_default();
            let part = |index: i32| {
                let mut part = 0;
                (id.vt() == VT_ARRAY | VT_I4).then_some(())?;
                SafeArrayGetElement(id.Anonymous.Anonymous.Anonymous.parray, &index, (&raw mut part).cast())
                    .ok()
                    .map(|()| part)
            };
            (0..64).map_while(part).collect()
        };
        // Some providers give no id. Such an element is known by its place, and its ref goes stale when it moves.
        let Rect { x, y, width, height, .. } = this.bounds();
        let kind = [uia::PROCESS, uia::CONTROL_TYPE].map(|property| this.number(property) as i32);
        this.identity =
            kind.into_iter().chain(if parts.is_empty() { vec![x, y, width, height] } else { parts }).collect();
        this
    }

    pub fn bounds(&self) -> Rect<OnScreen> {
        // SAFETY: it takes no argument.
        rect(unsafe { self.raw.CachedBoundingRectangle() }.unwrap_or_default())
    }

    /// The window that it is, if it is one.
    pub fn window(&self) -> Option<Hwnd> {
        Some(Hwnd(self.number(uia::WINDOW) as i32 as u32 as usize)).filter(|window| window.0 != 0)
    }

    fn pattern<T: Interface>(&self, id: UIA_PATTERN_ID) -> Result<T> {
        // SAFETY: the call asks for the interface by its own id, and fails if the pattern is another.
        unsafe { self.raw.GetCurrentPatternAs(id) }
    }

    /// For a document that has no value. With -1, all of it.
    pub fn document(&self, most: i32) -> Result<String> {
        // SAFETY: these take a number alone.
        Ok(unsafe { self.pattern::<IUIAutomationTextPattern>(UIA_TextPatternId)?.DocumentRange()?.GetText(most) }?
            .to_string())
    }

    pub fn call(&self, call: &Call) -> Result<()> {
        let step = |notches: i32| {
            [ScrollAmount_SmallDecrement, ScrollAmount_NoAmount, ScrollAmount_SmallIncrement]
                [(notches.signum() + 1) as usize]
        };
        // SAFETY: these take numbers alone, but for a string that outlives its call.
        unsafe {
            match call {
                Call::Invoke => self.pattern::<IUIAutomationInvokePattern>(UIA_InvokePatternId)?.Invoke(),
                Call::Toggle => self.pattern::<IUIAutomationTogglePattern>(UIA_TogglePatternId)?.Toggle(),
                Call::Select => self.pattern::<IUIAutomationSelectionItemPattern>(UIA_SelectionItemPatternId)?.Select(),
                Call::Expand(open) => {
                    let pattern: IUIAutomationExpandCollapsePattern = self.pattern(UIA_ExpandCollapsePatternId)?;
                    if *open { pattern.Expand() } else { pattern.Collapse() }
                }
                Call::SetValue(text) => {
                    self.pattern::<IUIAutomationValuePattern>(UIA_ValuePatternId)?.SetValue(&BSTR::from(text))
                }
                Call::SetNumber(number) => {
                    self.pattern::<IUIAutomationRangeValuePattern>(UIA_RangeValuePatternId)?.SetValue(*number)
                }
                Call::ScrollIntoView => {
                    self.pattern::<IUIAutomationScrollItemPattern>(UIA_ScrollItemPatternId)?.ScrollIntoView()
                }
                Call::Scroll { dx, dy } => {
                    let pattern: IUIAutomationScrollPattern = self.pattern(UIA_ScrollPatternId)?;
                    pattern.Scroll(step(*dx), step(*dy))?;
                    // A notch is three steps. One past the end fails, and by then something was sent.
                    let rest = |notches: i32, done: i32| if done < 3 * notches.abs() { notches } else { 0 };
                    let _ = (1..3 * dx.abs().max(dy.abs()))
                        .try_for_each(|done| pattern.Scroll(step(rest(*dx, done)), step(rest(*dy, done))));
                    Ok(())
                }
                Call::SetFocus => self.raw.SetFocus(),
            }
        }
    }
}

impl Facts for Uia {
    fn get(&self, property: i32) -> Value {
        // SAFETY: each field of the union is read only under its own tag.
        unsafe {
            let value = self.raw.GetCachedPropertyValue(UIA_PROPERTY_ID(property)).unwrap_or_default();
            let union = &value.Anonymous.Anonymous.Anonymous;
            match value.vt() {
                VT_BOOL => Value::Flag(union.boolVal.as_bool()),
                VT_I4 => Value::Number(union.lVal.into()),
                VT_R8 => Value::Number(union.dblVal),
                VT_BSTR => Value::Text(union.bstrVal.to_string()),
                _ => Value::None,
            }
        }
    }
}
