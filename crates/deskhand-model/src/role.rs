use serde::{Serialize, Serializer};
use std::fmt;

/// Each role with its name, then the names that other tools and platforms give it.
macro_rules! roles {
    ($($role:ident $name:literal $($folded:literal)*,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Role { $($role,)* }

        impl Role {
            pub const ALL: &[Self] = &[$(Self::$role,)*];

            /// Every word that `parse` takes, once it is folded.
            pub const WORDS: &[&str] = &[$($name, $($folded,)*)*];

            pub const fn name(self) -> &'static str {
                match self { $(Self::$role => $name,)* }
            }

            fn from_folded(word: &str) -> Option<Self> {
                match word { $($name $(| $folded)* => Some(Self::$role),)* _ => None }
            }
        }
    };
}

roles! {
    Alert "alert",
    Button "button" "pushbutton" "togglebutton" "menubutton",
    Canvas "canvas" "drawingarea",
    Cell "cell" "tablecell" "gridcell",
    Checkbox "checkbox",
    ColumnHeader "columnheader",
    Combobox "combobox" "popupbutton" "dropdown",
    Dialog "dialog" "alertdialog",
    Document "document" "webarea" "documentweb",
    Group "group" "panel" "pane",
    Heading "heading",
    Image "image" "img",
    Link "link" "hyperlink",
    List "list" "listbox",
    ListItem "listitem" "option",
    Menu "menu",
    MenuBar "menubar",
    MenuItem "menuitem" "menubaritem" "menuitemcheckbox" "menuitemradio",
    Page "page",
    Progress "progressbar" "progressindicator",
    Radio "radio" "radiobutton",
    Row "row" "tablerow",
    RowHeader "rowheader",
    ScrollArea "scrollarea" "scrollpane",
    ScrollBar "scrollbar",
    Separator "separator",
    Slider "slider",
    SpinButton "spinbutton" "incrementor" "spinbox",
    StatusBar "statusbar",
    Switch "switch",
    Tab "tab" "pagetab" "tabitem",
    TabList "tablist" "tabgroup",
    Table "table" "grid" "datagrid",
    Terminal "terminal",
    Text "text" "statictext" "label",
    TextField "textfield" "textbox" "textarea" "searchfield" "searchbox" "securetextfield" "entry" "passwordtext",
    Toolbar "toolbar",
    Tooltip "tooltip",
    Tree "tree" "outline",
    TreeItem "treeitem",
    Window "window",
}

impl Role {
    /// Reads our own names and those of ARIA, macOS and AT-SPI, in any case and spacing.
    pub fn parse(word: &str) -> Option<Self> {
        let word: String = word.chars().filter(|c| !matches!(c, ' ' | '-' | '_')).collect();
        let word = word.to_ascii_lowercase();
        Self::from_folded(word.strip_prefix("ax").unwrap_or(&word))
    }

    /// Interactive because of its role, whatever its states are.
    pub fn is_control(self) -> bool {
        use Role::*;
        self.is_two_state()
            || matches!(self, Button | Combobox | Link | MenuItem | Slider | SpinButton | Tab | Terminal | TextField)
    }

    pub fn is_two_state(self) -> bool {
        matches!(self, Self::Checkbox | Self::Radio | Self::Switch)
    }

    /// One entry of a collection.
    pub fn is_item(self) -> bool {
        matches!(self, Self::Row | Self::ListItem | Self::TreeItem)
    }

    pub fn is_collection(self) -> bool {
        matches!(self, Self::List | Self::Table | Self::Tree)
    }

    /// What a person reads in it is its value, not its name.
    pub fn holds_text(self) -> bool {
        matches!(self, Self::TextField | Self::Combobox | Self::SpinButton | Self::Terminal | Self::Page)
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl schemars::JsonSchema for Role {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Role".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"type": "string", "enum": Self::ALL})
    }
}

impl Serialize for Role {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}
