//! `runcmd` and `bootcmd`, each of which becomes one script.

use crate::source::{Quoting, Span, Src, TextBuilder};
use crate::syntax::doc::{Node, Value};
use crate::syntax::shell;

/// The script as cloud-init's `shellify` writes it, without its `#!` line. `None` where that raises,
/// or the whole list is a placeholder.
pub fn script(commands: &Node) -> Option<Src> {
    if !commands.is_list() && !commands.is_null() {
        return None;
    }
    let mut builder = TextBuilder::new(&commands.span, Quoting::Verbatim);
    for item in commands.items() {
        match (&item.value, item.content()) {
            (Value::Null, _) => continue,
            (Value::List(words), _) => add_words(words, &mut builder)?,
            (Value::Str(_) | Value::Unknown, Some(line)) => builder.copy(&line.whole()),
            (Value::Unknown, None) => builder.missing_lines(&item.span, 0),
            _ => return None,
        }
        builder.escape("\n", &end_of(&item.span));
    }
    Some(builder.finish())
}

fn add_words(words: &[Node], builder: &mut TextBuilder) -> Option<()> {
    for (index, word) in words.iter().enumerate() {
        if index > 0 {
            builder.escape(" ", &word.span.part(0..0));
        }
        match (&word.value, word.content()) {
            (Value::List(_) | Value::Map(_) | Value::Unknown, None) => {
                builder.hole("value_", &word.span)
            }
            (_, Some(text)) => add_quoted(&text, &word.span, builder),
            (Value::Bool(flag), _) => {
                builder.escape(if *flag { "True" } else { "False" }, &word.span)
            }
            (Value::Null, _) => builder.escape("None", &word.span),
            _ => builder.escape(&word.label(), &word.span),
        }
    }
    Some(())
}

/// cloud-init quotes every word. A word that needs no quotes means the same without them, and reads better.
fn add_quoted(text: &Src, word: &Span, builder: &mut TextBuilder) {
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-./:,+@".contains(byte);
    if text.len() > 0 && text.bytes().iter().all(is_plain) && !shell::is_reserved(text.bytes()) {
        // A fix may not put a blank into it: it is one argument, however it reads here.
        let mut word = TextBuilder::new(&text.whole(), Quoting::Bare);
        word.copy(&text.whole());
        return builder.copy(&word.finish().whole());
    }
    builder.escape("'", &word.part(0..0));
    let mut from = 0;
    for quote in memchr::memchr_iter(b'\'', text.bytes()) {
        builder.copy(&text.span(from..quote));
        from = quote + 1;
        builder.escape(r"'\''", &text.span(quote..from));
    }
    builder.copy(&text.span(from..text.len()));
    builder.escape("'", &end_of(word));
}

fn end_of(span: &Span) -> Span {
    span.source.span(span.end()..span.end())
}
