//! What a parameter is for, which follows from its type.
//!
//! The policy, file transfer, redaction and batches ask for a parameter's role, and never go by its name.

use super::values::*;
use crate::tree::address::Address;
use crate::tree::menu::MenuPath;
use clap::builder::ArgExt;
use clap::{Arg, ArgAction};
use deskhand_model::{Cells, Chord, Key, Role, WindowId};
use std::any::TypeId;
use std::path::PathBuf;
use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParamRole {
    InputFile,
    OutputFile,
    PictureFile,
    TypedText,
    /// Chords, which may spell a text.
    Keys,
    Foreground,
    Command,
    /// Steps or predicates, which have parameters of their own.
    Nested,
    Screen,
    Root,
    Element,
    Point,
    /// An element or a point.
    Place,
    /// Any other value that carries no content: a name, a number, a switch or a choice.
    Public,
    /// Free text. A parameter of an unknown type is private.
    Private,
}

/// Leaves a flag out of the schema of a batch step, where it would cost every conversation more than it gives. Steps
/// take it all the same.
#[derive(Clone, Debug)]
pub struct NotInSteps;

/// Leaves a flag out of the schemas of the default MCP tools, in the same way.
#[derive(Clone, Debug)]
pub struct NotInCoreTools;

/// Lists a flag of a shared group in the schema of a batch's predicates.
#[derive(Clone, Debug)]
pub struct InPredicates;

/// Marks a flag of a read that sends what is on the screen to another party.
#[derive(Clone, Debug)]
pub struct Discloses;

/// An empty text is a value of this flag, as it is of typed text. Elsewhere a model means by it that it gives none.
#[derive(Clone, Debug)]
pub struct EmptyIsAValue;

impl ArgExt for Discloses {}
impl ArgExt for EmptyIsAValue {}
impl ArgExt for NotInSteps {}
impl ArgExt for NotInCoreTools {}
impl ArgExt for InPredicates {}

pub fn has_type<T: 'static>(arg: &Arg) -> bool {
    arg.get_value_parser().type_id() == TypeId::of::<T>()
}

pub fn is_integer(arg: &Arg) -> bool {
    has_type::<Duration>(arg) || has_type::<u32>(arg) || has_type::<i32>(arg) || has_type::<ScreenIndex>(arg)
}

/// Whether it is a number, a switch or a choice.
pub fn is_plain(arg: &Arg) -> bool {
    is_integer(arg)
        || matches!(arg.get_action(), ArgAction::SetTrue)
        || arg.get_value_parser().possible_values().is_some()
}

impl ParamRole {
    pub fn of(arg: &Arg) -> Self {
        let roles = [
            (TypeId::of::<InputFile>(), Self::InputFile),
            (TypeId::of::<OutputFile>(), Self::OutputFile),
            (TypeId::of::<PictureFile>(), Self::PictureFile),
            (TypeId::of::<TypedText>(), Self::TypedText),
            (TypeId::of::<Chord>(), Self::Keys),
            (TypeId::of::<Foreground>(), Self::Foreground),
            (TypeId::of::<CommandWord>(), Self::Command),
            (TypeId::of::<Json>(), Self::Nested),
            (TypeId::of::<ScreenIndex>(), Self::Screen),
            (TypeId::of::<RootRef>(), Self::Root),
            (TypeId::of::<Address>(), Self::Element),
            (TypeId::of::<NumberList<2>>(), Self::Point),
            (TypeId::of::<Place>(), Self::Place),
            (TypeId::of::<Name>(), Self::Public),
            (TypeId::of::<Condition>(), Self::Public),
            (TypeId::of::<PathBuf>(), Self::Public),
            (TypeId::of::<MenuPath>(), Self::Public),
            (TypeId::of::<WindowId>(), Self::Public),
            (TypeId::of::<Role>(), Self::Public),
            (TypeId::of::<Cells>(), Self::Public),
            (TypeId::of::<Key>(), Self::Public),
            (TypeId::of::<NumberList<4>>(), Self::Public),
            (TypeId::of::<[i32; 5]>(), Self::Public),
        ];
        let parser = arg.get_value_parser();
        let known = roles.into_iter().find(|(id, _)| parser.type_id() == *id);
        known.map_or_else(|| if is_plain(arg) { Self::Public } else { Self::Private }, |(_, role)| role)
    }

    pub fn is_file(self) -> bool {
        matches!(self, Self::InputFile | Self::OutputFile | Self::PictureFile)
    }
}
