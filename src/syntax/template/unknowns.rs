//! What the holes of a text leave unknown in the document that is read from it.

use super::markers;
use crate::source::limits::Budget;
use crate::source::{MissingLines, Source, Span};
use crate::syntax::doc::yaml::{self, Dialect};
use crate::syntax::doc::{Entry, Node, Value};

/// A mapping's indentation is looked for no further than this, which keeps a very long line cheap.
const DEEPEST_INDENT: usize = 256;

/// A scalar that touches a hole becomes unknown. Missing lines leave their list or mapping open.
pub fn mark(node: &mut Node) {
    let source = node.span.source.clone();
    let holes = source.holes();
    let text = source.bytes();
    let start = node.span.start();
    let indent = text[..start]
        .iter()
        .rev()
        .take(DEEPEST_INDENT)
        .take_while(|&&byte| byte == b' ')
        .count();
    // Lines that are missing right behind a value may belong to it.
    let reach = text.len() - text[node.span.end()..].trim_ascii_start().len();
    if !holes.any_in(start - indent..reach) {
        return;
    }
    // Lines that are indented further belong to something inside.
    let (_, column) = node.span.position();
    let nearby = holes.lines_in(start - indent..reach).iter();
    let missing_lines: Vec<MissingLines> = nearby
        .filter(|lines| lines.indent < column)
        .copied()
        .collect();
    let end = source.span(node.span.end()..node.span.end());

    if let Some(items) = node.items_mut() {
        items.iter_mut().for_each(mark);
        *items = with_missing_items(std::mem::take(items), &missing_lines, &end);
    } else if let Some(entries) = node.entries_mut() {
        for entry in entries.iter_mut() {
            mark(&mut entry.key);
            mark(&mut entry.value);
        }
        if !missing_lines.is_empty() {
            let at = missing_lines[0].at.max(end.start());
            let unknown = Node::new(&source.span(at..at), Value::Unknown);
            entries.push(Entry {
                key: unknown.clone(),
                value: unknown,
            });
        }
    } else {
        let may_grow = node.is_null() || matches!(text.get(start), Some(b'|' | b'>'));
        if node.span.touches_hole() || (may_grow && !holes.lines_in(start..reach).is_empty()) {
            node.value = Value::Unknown;
        }
    }
}

/// Puts an unknown item wherever lines are missing between the others.
fn with_missing_items(items: Vec<Node>, missing_lines: &[MissingLines], list: &Span) -> Vec<Node> {
    let unknown = |at: usize| Node::new(&list.source.span(at..at), Value::Unknown);
    let mut missing = missing_lines.iter().map(|lines| lines.at).peekable();
    let mut all = Vec::new();
    for item in items {
        while let Some(at) = missing.next_if(|&at| at < item.span.end()) {
            if at <= item.span.start() {
                all.push(unknown(at));
            }
        }
        all.push(item);
    }
    all.extend(missing.map(unknown));
    all
}

/// Whether a hole is on the line of `span` or next to it, so that another stand-in might mend a syntax error there.
pub fn is_near_hole(span: &Span) -> bool {
    let source = &span.source;
    let (line, _) = span.position();
    let (last_line, _) = source.position(source.len());
    let start = source.line(line.max(2) - 1).start;
    let end = source.line(last_line.min(line + 1)).end;
    source.holes().any_in(start..end)
}

/// Whether the line of a YAML fault is no YAML by itself either, so that no value or directive around it can be the cause.
pub fn is_fault_of_its_line(span: &Span) -> bool {
    let line = span.line();
    let alone = Source::input("", line.bytes().trim_ascii().to_vec());

    // No value is there to close the author's bracket or quote.
    let is_opener = matches!(span.bytes(), b"[" | b"{" | b"\"" | b"'");
    // An alias needs its anchor, which another line has.
    (is_opener || line.source.holes().words_in(line.range()).is_empty())
        && !line.bytes().contains(&b'*')
        && yaml::parse(&alone, Dialect::Go, &mut Budget::default()).is_err()
}

/// Whether the template has no tag on the line of a JSON fault, or on that of the token before it. A comma that an arm
/// leaves out, or leaves over, shows at the very next token.
pub fn is_far_from_tags(span: &Span) -> bool {
    let written = span.in_parent();
    let line = written.line();
    let above = line.source.bytes()[..written.start()]
        .trim_ascii_end()
        .len();
    let start = line.source.span(above..above).line().start();
    markers::scan(&line.source.span(start..line.end()).text()).is_empty()
}
