//! The settings that say how a part merges: `merge_how` in it, then its `Merge-Type` header.

use crate::diagnostic::wording::{self, quote};
use crate::syntax::doc::{Node, Value};

/// Appends lists and merges mappings. The first scalar wins under it.
pub const APPENDING: &str = "list(append)+dict(no_replace,recurse_list)+str()";
/// The nearest that cloud-init has to our own fold: the last string wins, though still the first number or boolean.
pub const APPENDING_LAST_STRING: &str =
    "list(append)+dict(no_replace,recurse_list,recurse_str)+str()";
pub const KEYS: [&str; 2] = ["merge_how", "merge_type"];

const NAMES: [&str; 3] = ["dict", "list", "str"];
const OPTIONS: [&str; 9] = [
    "append",
    "prepend",
    "replace",
    "no_replace",
    "allow_delete",
    "recurse_dict",
    "recurse_list",
    "recurse_array",
    "recurse_str",
];

/// Each merger's name and options. The first of a name counts.
#[derive(Debug, Clone, Default)]
pub struct Mergers(Vec<(String, Vec<String>)>);

#[derive(Clone, Copy)]
pub struct Options<'a>(&'a [String]);

impl Options<'_> {
    pub fn has(self, option: &str) -> bool {
        self.0.iter().any(|given| given == option)
    }
}

impl Mergers {
    /// The error says why cloud-init drops the part.
    pub fn parse(text: &str) -> Result<Self, String> {
        let text = text.to_lowercase().replace('-', "_");
        let merger = |piece: &str| {
            let (name, options) = piece
                .strip_suffix(')')
                .and_then(|inner| inner.split_once('('))
                .filter(|(_, options)| !options.contains('\n'))
                .ok_or_else(|| format!("{} is not `name(options)` on one line", quote(piece)))?;
            let options = options
                .split(',')
                .map(str::trim)
                .filter(|option| !option.is_empty());
            Ok((known_name(name)?, options.map(str::to_owned).collect()))
        };
        text.split('+')
            .map(str::trim)
            .filter(|piece| !piece.is_empty())
            .map(merger)
            .collect::<Result<_, _>>()
            .map(Self)
    }

    pub fn from_node(setting: &Node) -> Result<Self, String> {
        let merger = |item: &Node| {
            let (name, options) = match (&item.value, item.get("settings")) {
                (Value::Map(_), Some(settings)) if settings.is_list() => {
                    (item.get("name"), settings.items())
                }
                (Value::Map(_), Some(settings)) if settings.as_str().is_some() => {
                    (item.get("name"), std::slice::from_ref(settings))
                }
                _ => (
                    item.items().first(),
                    item.items().get(1..).unwrap_or_default(),
                ),
            };
            let name = name
                .and_then(Node::as_str)
                .ok_or("each merger needs `name` and `settings`")?;
            Ok((
                known_name(name.trim())?,
                options.iter().map(Node::label).collect(),
            ))
        };
        match &setting.value {
            // Nothing may be said to be lost under settings that are not known.
            _ if setting.any(&Node::is_unknown) => Self::parse(APPENDING),
            Value::Str(text) => Self::parse(text),
            Value::List(items) => items
                .iter()
                .map(merger)
                .collect::<Result<_, String>>()
                .map(Self),
            _ if setting.is_hollow() => Ok(Self::default()),
            _ => Err("it is neither a string nor a list".into()),
        }
    }

    /// What a part without settings gets: each top-level key is replaced whole.
    pub fn replacing() -> Self {
        Self(vec![("dict".into(), vec!["replace".into()])])
    }

    /// How user-data lies over vendor-data: mappings merge, and the side that is there first keeps the rest.
    pub fn keeping() -> Self {
        Self(vec![
            ("dict".into(), Vec::new()),
            ("list".into(), Vec::new()),
            ("str".into(), Vec::new()),
        ])
    }

    pub fn then(mut self, later: Self) -> Self {
        self.0.extend(later.0);
        self
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn options(&self, name: &str) -> Option<Options<'_>> {
        self.0
            .iter()
            .find(|(known, _)| known == name)
            .map(|(_, options)| Options(options))
    }

    /// Options that cloud-init ignores without a word, each with the one probably meant.
    pub fn unknown_options(&self) -> impl Iterator<Item = (&str, Option<&'static str>)> {
        let given = self
            .0
            .iter()
            .flat_map(|(_, options)| options)
            .map(String::as_str);
        given
            .filter(|option| !OPTIONS.contains(option))
            .map(|option| (option, wording::nearest(option, OPTIONS)))
    }
}

fn known_name(name: &str) -> Result<String, String> {
    let name = name.strip_prefix("m_").unwrap_or(name);
    if NAMES.contains(&name) {
        Ok(name.into())
    } else {
        Err(format!(
            "the merger {} is not `dict`, `list` or `str`",
            quote(name)
        ))
    }
}
