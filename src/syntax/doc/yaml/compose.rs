//! Builds the tree from tokens: collections, aliases, merge keys and repeated keys.

use std::collections::HashMap;
use std::collections::hash_map::Entry as Slot;
use std::ops::Range;

use super::tokens::{Kind, Token, Tokens};
use super::{Dialect, Document, resolve};
use crate::diagnostic::wording::quote;
use crate::source::limits::{Budget, Limit, NESTING};
use crate::source::{Span, Src};
use crate::syntax::doc::node::Syntax;
use crate::syntax::doc::{Entry, Node, Parsed, Style, Value, fault, over};

/// What a node costs each time an alias repeats it.
#[derive(Clone, Copy, Default)]
struct Weight {
    nodes: usize,
    bytes: usize,
    depth: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Item,
    Key,
    /// A mapping's list may stand at the indentation of its key.
    BlockValue,
}

pub struct Composer<'a> {
    source: &'a Src,
    tokens: Tokens<'a>,
    dialect: Dialect,
    budget: &'a mut Budget,
    anchors: HashMap<String, Option<(Node, Weight)>>,
    repeated_keys: Vec<(Node, Span)>,
    /// Running totals, with the greatest depth since the innermost open anchor.
    weight: Weight,
    depth: usize,
    /// Where the last token with any text ended.
    end: usize,
}

impl<'a> Composer<'a> {
    pub fn new(source: &'a Src, text: &'a str, dialect: Dialect, budget: &'a mut Budget) -> Self {
        Self {
            source,
            tokens: Tokens::new(text, dialect),
            dialect,
            budget,
            anchors: HashMap::new(),
            repeated_keys: Vec::new(),
            weight: Weight::default(),
            depth: 0,
            end: 0,
        }
    }

    /// Reads the next document, up to the line that ends it.
    pub fn document(&mut self) -> Parsed<Document> {
        self.anchors.clear();
        let root = self.root()?;
        Ok(Document {
            root,
            repeated_keys: std::mem::take(&mut self.repeated_keys),
            lossy: self.tokens.lossy,
        })
    }

    /// Whether another document follows the one that was read.
    pub fn has_more(&mut self) -> Parsed<bool> {
        while self.skip(Kind::DocumentEnd)? {}
        Ok(self.peek()? != Kind::End)
    }

    pub fn refuse_more(&mut self) -> Parsed<()> {
        if !self.has_more()? {
            return Ok(());
        }
        if self.peek()? != Kind::DocumentStart {
            return self.stray();
        }
        self.unexpected(
            "a second YAML document starts here",
            "remove the `---`, or split the file",
        )
    }

    fn stray<T>(&mut self) -> Parsed<T> {
        self.unexpected(
            "this does not belong to the document above",
            "check the indentation and the quotes",
        )
    }

    fn peek(&mut self) -> Parsed<Kind> {
        Ok(self.tokens.peek()?.kind)
    }

    fn take(&mut self) -> Parsed<Token<'a>> {
        let token = self.tokens.take()?;
        if token.end > token.start {
            self.end = token.end;
        }
        Ok(token)
    }

    fn take_if(&mut self, kind: Kind) -> Parsed<Option<Token<'a>>> {
        if self.peek()? == kind {
            self.take().map(Some)
        } else {
            Ok(None)
        }
    }

    fn skip(&mut self, kind: Kind) -> Parsed<bool> {
        Ok(self.take_if(kind)?.is_some())
    }

    fn unexpected<T>(&mut self, message: &str, help: &str) -> Parsed<T> {
        let token = self.tokens.peek()?;
        fault(token.start..token.end.max(token.start + 1), message, help)
    }

    fn root(&mut self) -> Parsed<Node> {
        let mut has_directive = false;
        while self.skip(Kind::Directive)? {
            has_directive = true;
        }
        let is_explicit = self.skip(Kind::DocumentStart)?;
        if has_directive && !is_explicit {
            return self.unexpected(
                "a line that starts with `%` is a directive",
                "quote it, or add `---` after it",
            );
        }
        let root = match self.peek()? {
            Kind::End => self.empty(),
            Kind::Directive | Kind::DocumentStart | Kind::DocumentEnd if is_explicit => {
                self.empty()
            }
            _ => self.node(Place::Item)?,
        };
        match self.peek()? {
            Kind::End | Kind::DocumentStart | Kind::DocumentEnd => Ok(root),
            _ => self.stray(),
        }
    }

    fn empty(&self) -> Node {
        Node::styled(
            self.source.span(self.end..self.end),
            Value::Null,
            Style::Plain,
        )
    }

    /// A node, or null if one of `closers` comes first.
    fn optional(&mut self, place: Place, closers: &[Kind]) -> Parsed<Node> {
        if closers.contains(&self.peek()?) {
            Ok(self.empty())
        } else {
            self.node(place)
        }
    }

    fn node(&mut self, place: Place) -> Parsed<Node> {
        if let Some(alias) = self.take_if(Kind::Alias)? {
            return self.alias(&alias);
        }
        let mut tag = self.take_if(Kind::Tag)?;
        let Some(anchor) = self.take_if(Kind::Anchor)? else {
            return self.content(place, tag, None);
        };
        if tag.is_none() {
            tag = self.take_if(Kind::Tag)?;
        }
        if self.anchors.insert(anchor.text.to_string(), None).is_some()
            && self.dialect == Dialect::PyYaml
        {
            return fault(
                anchor.start..anchor.end,
                "this anchor name is already in use",
                "give it another name",
            );
        }
        let before = self.weight;
        self.weight.depth = self.depth;
        let node = self.content(place, tag, Some(&anchor))?;
        let Weight {
            nodes,
            bytes,
            depth,
        } = self.weight;
        let own = Weight {
            nodes: nodes - before.nodes,
            bytes: bytes - before.bytes,
            depth: depth - self.depth,
        };
        self.weight.depth = depth.max(before.depth);
        self.anchors
            .insert(anchor.text.into_owned(), Some((node.clone(), own)));
        Ok(node)
    }

    fn alias(&mut self, alias: &Token) -> Parsed<Node> {
        let range = alias.start..alias.end;
        let Some(Some((node, weight))) = self.anchors.get(alias.text.as_ref()) else {
            let message = format!(
                "no complete anchor {} comes before this alias",
                quote(&alias.text)
            );
            return fault(
                range,
                message,
                "define it with `&` above, or put the value in quotes",
            );
        };
        let spent = self
            .budget
            .spend_alias_nodes(weight.nodes)
            .and_then(|()| self.budget.spend_bytes(weight.bytes));
        spent.map_err(|limit| over(limit, alias.start))?;
        if self.depth + weight.depth > NESTING {
            return Err(over(Limit::Nesting, alias.start));
        }
        self.weight.nodes += weight.nodes;
        self.weight.bytes += weight.bytes;
        self.weight.depth = self.weight.depth.max(self.depth + weight.depth);
        node.span.mark_read_only();
        // A scalar keeps the place of its text, which is where a mistake in it is.
        let is_scalar = !node.is_list() && !node.is_map();
        Ok(if is_scalar {
            node.clone()
        } else {
            Node {
                span: self.source.span(range),
                style: Style::Alias,
                ..node.clone()
            }
        })
    }

    fn content(
        &mut self,
        place: Place,
        tag: Option<Token>,
        anchor: Option<&Token>,
    ) -> Parsed<Node> {
        self.weight.nodes += 1;
        let (kind, start) = self.tokens.peek().map(|token| (token.kind, token.start))?;
        self.budget
            .spend_values(1)
            .map_err(|limit| over(limit, start))?;
        let is_collection = matches!(
            kind,
            Kind::BlockList | Kind::BlockMap | Kind::FlowList | Kind::FlowMap
        ) || (kind == Kind::Dash && place == Place::BlockValue);
        let mut node = match kind {
            _ if is_collection => self.nested(start, |composer| composer.collection(kind))?,
            Kind::Scalar(style) => {
                let token = self.take()?;
                self.scalar(&token, style, tag.as_ref(), place)?
            }
            _ if tag.is_some() || anchor.is_some() => {
                let nothing = Token::new(kind, self.end, self.end, "");
                self.scalar(&nothing, Style::Plain, tag.as_ref(), place)?
            }
            _ => {
                let help = "add it, or quote text that starts with punctuation";
                return self.unexpected("a value is missing here", help);
            }
        };
        let Some(tag) = tag else { return Ok(node) };
        if is_collection && self.dialect == Dialect::PyYaml {
            self.tokens.lossy |= resolve::collection_tag(&tag, &node)?;
        }
        node.spelling.tag_offset = tag.start as u32 + 1;
        Ok(node)
    }

    fn scalar(
        &mut self,
        token: &Token,
        style: Style,
        tag: Option<&Token>,
        place: Place,
    ) -> Parsed<Node> {
        self.weight.bytes += token.text.len().max(token.end - token.start);
        let span = self.source.span(token.start..token.end);
        let value = match token.text.as_ref() {
            // These are reserved only as values.
            text @ ("<<" | "=") if place == Place::Key && tag.is_none() => Value::Str(text.into()),
            text => resolve::scalar(text, &span, style, tag, self.dialect)?,
        };
        // A tag, like quotes, keeps the text from being typed by its look.
        let style = if tag.is_some() && style == Style::Plain {
            Style::Quoted
        } else {
            style
        };
        let mut node = Node::styled(span, value, style);
        node.spelling.syntax = Syntax::YamlScalar;
        node.spelling.parent_indent = token.parent_indent.try_into().unwrap_or(i16::MAX);
        Ok(node)
    }

    fn nested(
        &mut self,
        start: usize,
        read: impl FnOnce(&mut Self) -> Parsed<(Value, Style)>,
    ) -> Parsed<Node> {
        if self.depth >= NESTING {
            return Err(over(Limit::Nesting, start));
        }
        self.depth += 1;
        self.weight.depth = self.weight.depth.max(self.depth);
        let (value, style) = read(self)?;
        self.depth -= 1;
        Ok(Node::styled(
            self.source.span(start..self.end),
            value,
            style,
        ))
    }

    fn collection(&mut self, kind: Kind) -> Parsed<(Value, Style)> {
        Ok(match kind {
            Kind::BlockMap => (self.block_map()?, Style::Plain),
            Kind::FlowList => (
                Value::List(self.flow(Kind::FlowListEnd, Self::flow_item)?.into()),
                Style::Flow,
            ),
            Kind::FlowMap => {
                let entries = self.flow(Kind::FlowMapEnd, |composer| {
                    composer.flow_entry(Kind::FlowMapEnd)
                })?;
                (self.finish_map(entries)?, Style::Flow)
            }
            _ => (self.block_list()?, Style::Plain),
        })
    }

    fn close_block(&mut self) -> Parsed<()> {
        match self.peek()? {
            Kind::BlockEnd => self.take().map(drop),
            Kind::BlockList | Kind::BlockMap | Kind::Key | Kind::Dash => self.unexpected(
                "this line does not fit the indentation of those above",
                "line it up with its siblings; one level holds either keys or list items",
            ),
            _ => self.unexpected(
                "text follows a value that is already complete",
                "put the whole value in quotes if it starts with `[`, `{` or a quote; else check the indentation",
            ),
        }
    }

    fn block_list(&mut self) -> Parsed<Value> {
        let is_indented = self.skip(Kind::BlockList)?;
        let closers: &[Kind] = if is_indented {
            &[Kind::Dash, Kind::BlockEnd]
        } else {
            &[Kind::Dash, Kind::BlockEnd, Kind::Key, Kind::Colon]
        };
        let mut items = Vec::new();
        while self.skip(Kind::Dash)? {
            items.push(self.optional(Place::Item, closers)?);
        }
        if is_indented {
            self.close_block()?;
        }
        Ok(Value::List(items.into()))
    }

    fn block_map(&mut self) -> Parsed<Value> {
        const CLOSERS: &[Kind] = &[Kind::Key, Kind::Colon, Kind::BlockEnd];
        self.take()?;
        let mut entries = Vec::new();
        while self.skip(Kind::Key)? {
            let key = self.optional(Place::Key, CLOSERS)?;
            let value = if self.skip(Kind::Colon)? {
                self.optional(Place::BlockValue, CLOSERS)?
            } else {
                self.empty()
            };
            entries.push(Entry { key, value });
        }
        self.close_block()?;
        self.finish_map(entries)
    }

    fn flow<T>(
        &mut self,
        close: Kind,
        member: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let open = self.take()?;
        let open = open.start..open.end;
        self.members(close, &open, member).or_else(|found| {
            // Whatever stops the reader on a later line, the cause is the bracket.
            let rest = &self.source.bytes()[open.start..];
            let count =
                |brackets: &[u8]| rest.iter().filter(|byte| brackets.contains(byte)).count();
            let is_on_later_line =
                self.source.bytes()[open.start..found.range.start.max(open.start)].contains(&b'\n');
            match found.limit.is_none() && is_on_later_line && count(b"[{") > count(b"]}") {
                true => never_closed(open),
                false => Err(found),
            }
        })
    }

    fn members<T>(
        &mut self,
        close: Kind,
        open: &Range<usize>,
        mut member: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut members = Vec::new();
        loop {
            let is_separated = members.is_empty() || self.skip(Kind::Comma)?;
            match self.peek()? {
                kind if kind == close => return self.take().map(|_| members),
                Kind::End => return never_closed(open.clone()),
                _ if is_separated => members.push(member(self)?),
                _ => {
                    let help = "add the comma or bracket, or quote an item that contains `?`, `:`, brackets or braces";
                    return self.unexpected("a comma or a closing bracket is missing here", help);
                }
            }
        }
    }

    fn flow_item(&mut self) -> Parsed<Node> {
        let (kind, start) = self.tokens.peek().map(|token| (token.kind, token.start))?;
        if kind != Kind::Key {
            return self.node(Place::Item);
        }
        self.nested(start, |composer| {
            let entry = composer.flow_entry(Kind::FlowListEnd)?;
            Ok((composer.finish_map(vec![entry])?, Style::Plain))
        })
    }

    fn flow_entry(&mut self, close: Kind) -> Parsed<Entry> {
        if !self.skip(Kind::Key)? {
            return Ok(Entry {
                key: self.node(Place::Key)?,
                value: self.empty(),
            });
        }
        let key = self.optional(Place::Key, &[Kind::Colon, Kind::Comma, close])?;
        let value = if self.skip(Kind::Colon)? {
            self.optional(Place::Item, &[Kind::Comma, close])?
        } else {
            self.empty()
        };
        Ok(Entry { key, value })
    }

    /// Own keys win over merged ones, earlier merge sources over later ones, and later repeats over earlier ones.
    fn finish_map(&mut self, mut written: Vec<Entry>) -> Parsed<Value> {
        if let Some(entry) = written
            .iter()
            .find(|entry| entry.key.is_list() || entry.key.is_map())
        {
            let help = "quote a value that starts with `{` or `[`; `{{ … }}` needs `## template: jinja` as line 1";
            return fault(
                entry.key.span.range(),
                "a list or mapping cannot be a key",
                help,
            );
        }
        let is_merge = |entry: &Entry| entry.name() == "<<" && entry.key.style == Style::Plain;
        let is_distinct = |(index, entry): (usize, &Entry)| {
            !is_merge(entry)
                && written[..index]
                    .iter()
                    .all(|earlier| earlier.name() != entry.name())
        };
        if self.dialect != Dialect::PyYaml
            || (written.len() <= 16 && written.iter().enumerate().all(is_distinct))
        {
            written.shrink_to_fit();
            return Ok(Value::Map(written.into()));
        }
        let (merges, own): (Vec<_>, Vec<_>) = written.into_iter().partition(is_merge);
        let mut inherited = Vec::new();
        for Entry { value, .. } in &merges {
            let sources = if value.is_list() {
                value.items()
            } else {
                std::slice::from_ref(value)
            };
            if !sources.iter().all(Node::is_map) {
                return fault(
                    value.span.range(),
                    "`<<` takes a mapping or a list of them",
                    "point it at a mapping's anchor",
                );
            }
            inherited.extend(sources.iter().rev().flat_map(Node::entries).cloned());
        }
        let mut entries: Vec<Entry> = Vec::new();
        let mut seen = HashMap::new();
        for (entry, is_own) in inherited
            .into_iter()
            .map(|e| (e, false))
            .chain(own.into_iter().map(|e| (e, true)))
        {
            match seen.entry(entry.key.identity()) {
                Slot::Vacant(slot) => {
                    slot.insert((entries.len(), is_own));
                    entries.push(entry);
                }
                Slot::Occupied(mut slot) => {
                    let (index, was_own) = slot.insert((slot.get().0, is_own));
                    let earlier = std::mem::replace(&mut entries[index], entry);
                    if was_own {
                        self.repeated_keys
                            .push((earlier.key, entries[index].key.span.clone()));
                    }
                }
            }
        }
        Ok(Value::Map(entries.into()))
    }
}

fn never_closed<T>(bracket: Range<usize>) -> Parsed<T> {
    fault(
        bracket,
        "this bracket is never closed",
        "close it, or quote the value",
    )
}
