//! How text must be spelt to stand in the place that it was read from.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Quoting {
    /// As it is, like a part of a message.
    Verbatim,
    /// A shell word, or a value of a host's own, where only a word is sure to stay as it is.
    Bare,
    /// A YAML scalar without quotes.
    Plain,
    /// A YAML block or a heredoc, whose lines are indented.
    Block,
    /// A YAML block whose lines are joined.
    Folded,
    SingleQuoted,
    /// With backslash escapes, in YAML or JSON.
    DoubleQuoted,
}

impl Quoting {
    pub fn keeps_lines(self) -> bool {
        matches!(self, Self::Verbatim | Self::Block)
    }

    /// `None` where the place cannot take this text without a change to what is around it.
    pub fn spell(self, text: &str) -> Option<String> {
        let is_one_line = !text.contains(char::is_control);
        let is_word = text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "_-./".contains(c));
        match self {
            Self::Verbatim => Some(text.to_owned()),
            Self::Bare if is_word => Some(text.to_owned()),
            Self::Plain if is_one_line && is_plain(text) => Some(text.to_owned()),
            Self::Block | Self::Folded if is_one_line => Some(text.to_owned()),
            Self::SingleQuoted if is_one_line => Some(text.replace('\'', "''")),
            Self::DoubleQuoted if is_one_line => {
                Some(text.replace('\\', "\\\\").replace('"', "\\\""))
            }
            _ => None,
        }
    }
}

/// Whether it has nothing that ends a YAML scalar, in a block or in brackets.
fn is_plain(text: &str) -> bool {
    !text.contains(['#', ',', '[', ']', '{', '}', '"', '\''])
        && !text.contains(": ")
        && !text.ends_with(':')
}
