//! A value that a config gives, or that it leaves open.

use crate::source::Span;
use crate::syntax::doc::Node;
use crate::syntax::template;

/// A key that is absent is known, as its default. There is no way to the value without meeting the other case.
#[derive(Debug, Clone)]
pub enum Fact<T> {
    Known(T, Span),
    Unknown(Span),
}

impl<T> Fact<T> {
    pub fn new(value: Option<T>, span: &Span) -> Self {
        match value {
            Some(value) => Self::Known(value, span.clone()),
            None => Self::Unknown(span.clone()),
        }
    }

    pub fn known(&self) -> Option<&T> {
        match self {
            Self::Known(value, _) => Some(value),
            Self::Unknown(_) => None,
        }
    }

    pub fn span(&self) -> &Span {
        let (Self::Known(_, span) | Self::Unknown(span)) = self;
        span
    }

    /// Another fact at the same place, which is unknown if this one is or if `read` gives nothing.
    pub fn and_then<U>(&self, read: impl FnOnce(&T) -> Option<U>) -> Fact<U> {
        Fact::new(self.known().and_then(read), self.span())
    }

    pub fn map<U>(&self, convert: impl FnOnce(&T) -> U) -> Fact<U> {
        self.and_then(|value| Some(convert(value)))
    }
}

impl Fact<String> {
    pub fn text(node: &Node) -> Self {
        Self::new(node.as_str().map(str::to_owned), &node.span)
    }

    /// A name or a device, which nothing expands on the guest: a marker in it is yet to be filled in.
    pub fn name(node: &Node) -> Self {
        Self::text(node).unless_marked()
    }

    pub fn unless_marked(self) -> Self {
        match self {
            Self::Known(text, span) if template::holds_marker(&text) => Self::Unknown(span),
            other => other,
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        self.known().map(String::as_str)
    }
}

/// A mapping of a config, read as facts.
#[derive(Clone, Copy)]
pub struct Fields<'a> {
    pub node: &'a Node,
    /// Something that we cannot see may set the keys that are absent.
    pub is_open: bool,
}

impl<'a> Fields<'a> {
    pub fn of(node: &'a Node) -> Self {
        Self {
            node,
            is_open: node.is_open(),
        }
    }

    /// What `read` makes of the value at `key`, or else `default`.
    pub fn value<T>(
        &self,
        key: &str,
        default: T,
        read: impl FnOnce(&'a Node) -> Option<T>,
    ) -> Fact<T> {
        match self.get(key) {
            Some(value) => Fact::new(read(value), &value.span),
            None if self.is_open => Fact::Unknown(self.node.span.clone()),
            None => Fact::Known(default, self.node.span.clone()),
        }
    }

    pub fn flag(&self, key: &str, default: bool) -> Fact<bool> {
        self.value(key, default, Node::as_bool)
    }

    /// A uid or gid, which is `None` if it is left to useradd. That of a system account is not known.
    pub fn id(&self, key: &str) -> Fact<Option<i64>> {
        match self.get(key).filter(|id| !id.is_null()) {
            Some(id) if id.is_unknown() => Fact::Unknown(id.span.clone()),
            Some(id) => Fact::new(id.label().parse().ok().map(Some), &id.span),
            None => self
                .flag("system", false)
                .and_then(|&is_system| (!is_system).then_some(None)),
        }
    }

    /// A name that has no default.
    pub fn name(&self, key: &str) -> Fact<String> {
        match self.get(key) {
            Some(value) => Fact::name(value),
            None => Fact::Unknown(self.node.span.clone()),
        }
    }

    /// The value under this key, or under its older spelling with dashes.
    pub fn get(&self, key: &str) -> Option<&'a Node> {
        let is_same =
            |(written, wanted): (u8, u8)| written == wanted || (written, wanted) == (b'-', b'_');
        let is_key =
            |name: &str| name.len() == key.len() && name.bytes().zip(key.bytes()).all(is_same);
        let entry = self
            .node
            .entries()
            .iter()
            .rfind(|entry| is_key(entry.name()))?;
        Some(&entry.value)
    }

    /// The items of a list. A placeholder for the whole list is one unknown item.
    pub fn items(&self, key: &str) -> &'a [Node] {
        match self.get(key) {
            Some(value) if value.is_unknown() => std::slice::from_ref(value),
            Some(value) => value.items(),
            None => &[],
        }
    }
}
