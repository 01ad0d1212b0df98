//! Writes YAML that PyYAML and Go both read back as the same values.

use super::{is_printable, resolve};
use crate::syntax::codec::base64;
use crate::syntax::doc::{Entry, Node, Style, Value};

const PLACEHOLDER_STARTS: &str = "${<_";

/// Which collections are written in brackets.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Flow {
    /// Lists of scalars that the author wrote so.
    AsWritten,
    Never,
    /// Lists of one-line scalars.
    Leaves,
    /// Everything below the top level.
    Always,
}

#[derive(Debug, Clone, Copy)]
pub struct Layout {
    pub flow: Flow,
    /// The least indentation and no spare blanks.
    pub tight: bool,
    /// Text of several lines goes in `|` blocks where it can, not in double quotes.
    pub blocks: bool,
    /// Other characters are escaped, so that a MIME part needs no transfer encoding.
    pub ascii: bool,
    /// The tree was read in the Go dialect, where an unquoted `2` or `true` is text that must stay unquoted.
    pub keeps_plain: bool,
}

impl Layout {
    pub const READABLE: Self = Self {
        flow: Flow::AsWritten,
        tight: false,
        blocks: true,
        ascii: false,
        keeps_plain: false,
    };
    /// The spellings worth measuring when size is all that counts.
    pub const COMPACT: [Self; 5] = [
        Self::tight(Flow::Never, true),
        Self::tight(Flow::Leaves, true),
        Self::tight(Flow::Never, false),
        Self::tight(Flow::Leaves, false),
        Self::tight(Flow::Always, false),
    ];

    pub const fn tight(flow: Flow, blocks: bool) -> Self {
        Self {
            flow,
            tight: true,
            blocks,
            ascii: false,
            keeps_plain: false,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Top,
    BelowKeys,
    InItem,
}

/// Gives the comment for a top-level key, or for a list item that is not inside another.
type Annotate<'a> = &'a dyn Fn(&Node) -> Option<String>;

pub fn write(root: &Node, layout: &Layout) -> String {
    write_annotated(root, layout, &|_| None)
}

/// What follows a `key:` that stands at `indent`, up to the end of its last line.
pub fn write_value(node: &Node, indent: usize, layout: &Layout) -> String {
    let mut writer = Writer {
        out: String::new(),
        layout,
        annotate: &|_| None,
        comment: None,
    };
    writer.value(node, indent);
    writer.out
}

pub fn write_annotated(root: &Node, layout: &Layout, annotate: Annotate) -> String {
    let mut writer = Writer {
        out: String::new(),
        layout,
        annotate,
        comment: None,
    };
    if root.entries().is_empty() && root.items().is_empty() {
        writer.inline(root, false);
        writer.end_line();
    } else {
        writer.block(root, 0, Level::Top);
    }
    writer.out
}

struct Writer<'a> {
    out: String,
    layout: &'a Layout,
    annotate: Annotate<'a>,
    /// Waits for the end of the current line.
    comment: Option<String>,
}

impl Writer<'_> {
    fn end_line(&mut self) {
        if let Some(comment) = self.comment.take() {
            self.out.extend(["  # ", &comment]);
        }
        self.out.push('\n');
    }

    fn pad(&mut self, width: usize) {
        self.out.extend(std::iter::repeat_n(' ', width));
    }

    fn is_inline(&self, node: &Node) -> bool {
        let is_short = |item: &Node| {
            !item.is_list()
                && !item.is_map()
                && !item.as_str().is_some_and(|text| text.contains('\n'))
        };
        let is_leaf = || node.is_list() && node.items().iter().all(is_short);
        (node.items().is_empty() && node.entries().is_empty())
            || match self.layout.flow {
                Flow::AsWritten => node.style == Style::Flow && is_leaf(),
                Flow::Never => false,
                Flow::Leaves => is_leaf(),
                Flow::Always => true,
            }
    }

    /// The first member continues the current line, which is already at `indent`.
    fn block(&mut self, node: &Node, indent: usize, level: Level) {
        for (index, item) in node.items().iter().enumerate() {
            self.pad(if index > 0 { indent } else { 0 });
            if level < Level::InItem {
                self.comment = (self.annotate)(item);
            }
            self.out.push('-');
            if self.is_inline(item) {
                self.value(item, indent);
            } else {
                self.out.push(' ');
                self.block(item, indent + 2, Level::InItem);
            }
        }
        for (index, Entry { key, value }) in node.entries().iter().enumerate() {
            self.pad(if index > 0 { indent } else { 0 });
            if level == Level::Top {
                self.comment = (self.annotate)(key);
            }
            self.key(key, Some(indent));
            if self.is_inline(value) {
                self.value(value, indent);
            } else {
                let deeper = indent
                    + if self.layout.tight {
                        usize::from(value.is_map())
                    } else {
                        2
                    };
                self.end_line();
                self.pad(deeper);
                self.block(value, deeper, level.max(Level::BelowKeys));
            }
        }
    }

    /// A key too long for YAML to find its colon takes the explicit `?` form.
    fn key(&mut self, key: &Node, block_indent: Option<usize>) {
        let start = self.out.len();
        self.inline(key, block_indent.is_none());
        if self.out.len() - start > 1000 {
            self.out.insert_str(start, "? ");
            self.out.push('\n');
            self.pad(block_indent.unwrap_or(1));
        }
        self.out.push(':');
    }

    /// The rest of the line after `key:` or `-`.
    fn value(&mut self, node: &Node, indent: usize) {
        match node.as_str().filter(|text| {
            self.layout.blocks && node.style != Style::Escaped && self.fits_block(text)
        }) {
            Some(text) => return self.literal(text, indent),
            None if node.is_null() && self.layout.tight => {}
            None => {
                self.out.push(' ');
                self.inline(node, false);
            }
        }
        self.end_line();
    }

    fn needs_no_escape(&self, character: char) -> bool {
        let is_break = matches!(
            character,
            '\r' | '\n' | '\u{85}' | '\u{2028}' | '\u{2029}' | '\u{feff}'
        );
        is_printable(character) && !is_break && (character.is_ascii() || !self.layout.ascii)
    }

    fn fits_block(&self, text: &str) -> bool {
        text.contains('\n')
            && !text.trim().is_empty()
            && text.chars().all(|c| c == '\n' || self.needs_no_escape(c))
    }

    fn literal(&mut self, text: &str, indent: usize) {
        let step = if self.layout.tight { 1 } else { 2 };
        self.out += " |";
        if text.trim_start_matches('\n').starts_with([' ', '\t']) {
            self.out += &step.to_string();
        }
        if text.ends_with("\n\n") {
            self.out.push('+');
        } else if !text.ends_with('\n') {
            self.out.push('-');
        }
        self.end_line();
        for line in text.split_terminator('\n') {
            self.pad(if line.is_empty() { 0 } else { indent + step });
            self.out.extend([line, "\n"]);
        }
    }

    fn inline(&mut self, node: &Node, in_flow: bool) {
        let comma = if self.layout.tight { "," } else { ", " };
        match &node.value {
            Value::Str(text)
                if self.layout.keeps_plain
                    && node.style == Style::Plain
                    && !resolve::is_plain_string(text) =>
            {
                self.out += text
            }
            Value::Str(text) if node.style == Style::Escaped => {
                self.double_quoted(text, PLACEHOLDER_STARTS)
            }
            Value::Str(text) => self.string(text, in_flow),
            Value::Unknown => self.string(&node.span.written().text(), in_flow),
            Value::Bytes(source) => {
                self.out
                    .extend(["!!binary \"", &base64::encode(source.bytes()), "\""])
            }
            Value::Float(number) => self.out += &float(*number),
            Value::List(items) => {
                self.out.push('[');
                for (index, item) in items.iter().enumerate() {
                    self.out += if index > 0 { comma } else { "" };
                    self.inline(item, true);
                }
                self.out.push(']');
            }
            Value::Map(entries) => {
                self.out.push('{');
                for (index, entry) in entries.iter().enumerate() {
                    self.out += if index > 0 { comma } else { "" };
                    self.key(&entry.key, None);
                    self.out.push(' ');
                    self.inline(&entry.value, true);
                }
                self.out.push('}');
            }
            _ => self.out += &node.label(),
        }
    }

    fn string(&mut self, text: &str, in_flow: bool) {
        let is_clean = text
            .chars()
            .all(|character| character != '\t' && self.needs_no_escape(character));
        if is_clean && can_be_plain(text, in_flow) {
            self.out += text;
        } else if is_clean && (!text.contains('\'') || text.contains(['"', '\\'])) {
            self.out.extend(["'", &text.replace('\'', "''"), "'"]);
        } else {
            self.double_quoted(text, "");
        }
    }

    fn double_quoted(&mut self, text: &str, also_escaped: &str) {
        self.out.push('"');
        for character in text.chars() {
            match u32::from(character) {
                0x22 | 0x5c => self.out.extend(['\\', character]),
                0x0a => self.out += "\\n",
                0x0d => self.out += "\\r",
                0x09 if !self.layout.tight => self.out += "\\t",
                _ if self.needs_no_escape(character) && !also_escaped.contains(character) => {
                    self.out.push(character)
                }
                code @ ..=0xff => self.out += &format!("\\x{code:02x}"),
                code @ ..=0xffff => self.out += &format!("\\u{code:04x}"),
                code => self.out += &format!("\\U{code:08x}"),
            }
        }
        self.out.push('"');
    }
}

fn can_be_plain(text: &str, in_flow: bool) -> bool {
    let is_option = text.starts_with('-')
        && text.len() > 1
        && !text.starts_with("- ")
        && !text.starts_with("---");
    let starts_badly = text.starts_with(|c| " -?:,[]{}#&*!|>'\"%@`".contains(c)) && !is_option;
    // Go's reader takes more spellings for numbers than PyYAML does.
    let is_number_elsewhere = text.parse::<f64>().is_ok() || text.starts_with("0o");
    let breaks_up = text.contains(": ")
        || text.contains(" #")
        || (in_flow && text.contains([',', '?', '[', ']', '{', '}']));
    !(starts_badly
        || is_number_elsewhere
        || breaks_up
        || text.starts_with("...")
        || text.ends_with([' ', ':']))
        && resolve::is_plain_string(text)
}

/// YAML 1.1 wants a dot, and a sign in the exponent.
fn float(number: f64) -> String {
    let text = format!("{number:?}");
    match text.split_once('e') {
        _ if !number.is_finite() => text.replace("inf", ".inf").replace("NaN", ".nan"),
        Some((digits, power)) => {
            format!(
                "{digits}{}e{}{power}",
                if digits.contains('.') { "" } else { ".0" },
                if power.starts_with('-') { "" } else { "+" }
            )
        }
        None => text,
    }
}
