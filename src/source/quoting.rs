//! How text must be spelt to stand in the place that it was read from.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Quoting {
    /// As it is, like a part of a message.
    Verbatim,
    /// A YAML scalar or a shell word without quotes.
    Bare,
    /// A YAML block, whose lines are indented.
    Block,
    SingleQuoted,
    /// With backslash escapes, in YAML or JSON.
    DoubleQuoted,
}

impl Quoting {
    /// `None` where the place cannot take this text without a change to what is around it.
    pub fn spell(self, text: &str) -> Option<String> {
        let is_one_line = !text.contains(char::is_control);
        let is_word = text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "_-./".contains(c));
        match self {
            Self::Verbatim => Some(text.to_owned()),
            Self::Bare if is_word => Some(text.to_owned()),
            Self::Block if is_one_line => Some(text.to_owned()),
            Self::SingleQuoted if is_one_line => Some(text.replace('\'', "''")),
            Self::DoubleQuoted if is_one_line => {
                Some(text.replace('\\', "\\\\").replace('"', "\\\""))
            }
            _ => None,
        }
    }
}
