//! Lists, pipelines, simple commands and function definitions.

use super::{Parsed, Parser, name_length};
use crate::syntax::shell::Mistake;
use crate::syntax::shell::tree::{Chain, Command, Joint, Kind, List, Pipeline, Word};

/// The reserved words that end a list.
const CLOSERS: [&str; 8] = ["}", "do", "done", "elif", "else", "esac", "fi", "then"];
/// The commands whose arguments may assign arrays.
const DECLARATIONS: [&[u8]; 8] = [
    b"alias",
    b"declare",
    b"eval",
    b"export",
    b"let",
    b"local",
    b"readonly",
    b"typeset",
];

impl Parser<'_> {
    /// Reads to the end of the text. On an error, `list` keeps the commands before it.
    pub(super) fn whole_text(&mut self, list: &mut List) -> Parsed<()> {
        self.extend_list(list)?;
        match self.peek() {
            None => Ok(()),
            Some(_) => self.unexpected("a command"),
        }
    }

    pub(super) fn list_or_nothing(&mut self) -> Parsed<List> {
        let mut list = Vec::new();
        self.extend_list(&mut list)?;
        Ok(list)
    }

    pub(super) fn list(&mut self) -> Parsed<List> {
        let start = self.at;
        let list = self.list_or_nothing()?;
        // Lines that are filled in later may be its commands.
        if list.is_empty() && self.source.holes().lines_in(start..self.at).is_empty() {
            return self.unexpected("a command");
        }
        Ok(list)
    }

    fn extend_list(&mut self, list: &mut List) -> Parsed<()> {
        loop {
            self.skip_lines()?;
            if self.is_at_end_of_list() {
                return Ok(());
            }
            let (pipelines, joints) = self.chain()?;
            let is_background = self.take("&");
            let is_separated = is_background
                || self.peek() == Some(b'\n')
                || (!self.is_at_end_of_arm() && self.take(";"));
            if !is_separated && !self.is_at_end_of_list() {
                return self.unexpected_as(Mistake::NoSeparator, "a `;` or a line break");
            }
            list.push(Chain {
                pipelines,
                joints,
                is_background,
            });
        }
    }

    fn is_at_end_of_list(&mut self) -> bool {
        let is_closer = self.reserved().is_some_and(|word| CLOSERS.contains(&word));
        is_closer || matches!(self.peek(), None | Some(b')')) || self.is_at_end_of_arm()
    }

    fn is_at_end_of_arm(&self) -> bool {
        self.rest().starts_with(b";;") || (self.is_bash() && self.rest().starts_with(b";&"))
    }

    fn chain(&mut self) -> Parsed<(Vec<Pipeline>, Vec<Joint>)> {
        let (mut pipelines, mut joints) = (Vec::with_capacity(1), Vec::new());
        let mut is_alternative = false;
        loop {
            let mut joint = Joint {
                is_alternative,
                is_negated: false,
            };
            pipelines.push(self.pipeline(&mut joint)?);
            joints.push(joint);
            is_alternative = self.take("||");
            if !is_alternative && !self.take("&&") {
                return Ok((pipelines, joints));
            }
            self.skip_lines()?;
        }
    }

    fn pipeline(&mut self, joint: &mut Joint) -> Parsed<Pipeline> {
        if self.take_prefixes(joint) && matches!(self.peek(), None | Some(b'\n' | b';')) {
            self.count_word()?;
            return Ok(Vec::new());
        }
        let mut commands = vec![self.command()?];
        while self.take_pipe() {
            self.skip_lines()?;
            commands.push(self.command()?);
        }
        Ok(commands)
    }

    /// Passes `!` and `time`, and tells whether the pipeline may then be empty.
    fn take_prefixes(&mut self, joint: &mut Joint) -> bool {
        if !self.is_bash() {
            joint.is_negated = self.take_reserved("!");
            return false;
        }
        let mut has_prefix = false;
        loop {
            if self.take_reserved("time") {
                self.take("-p ");
            } else if self.take_reserved("!") {
                joint.is_negated ^= true;
            } else {
                return has_prefix;
            }
            has_prefix = true;
        }
    }

    fn take_pipe(&mut self) -> bool {
        self.skip_blanks();
        !self.rest().starts_with(b"||") && ((self.is_bash() && self.take("|&")) || self.take("|"))
    }

    pub(super) fn command(&mut self) -> Parsed<Command> {
        self.skip_blanks();
        let start = self.at;
        let Some(kind) = self.compound()? else {
            return self.simple_command();
        };
        self.count_word()?;
        let mut end = self.token_end;
        let mut redirections = Vec::new();
        while let Some(redirection) = self.redirection()? {
            end = redirection.span.end();
            redirections.push(redirection);
        }
        Ok(Command {
            span: self.span(start..end),
            kind,
            redirections,
        })
    }

    fn simple_command(&mut self) -> Parsed<Command> {
        let start = self.at;
        let mut assignments = Vec::new();
        let mut words: Vec<Word> = Vec::new();
        let mut redirections = Vec::new();
        loop {
            if let Some(redirection) = self.redirection()? {
                redirections.push(redirection);
            } else if !self.is_at_word() {
                break;
            } else if words.is_empty()
                && let Some(assignment) = self.assignment()?
            {
                assignments.push(assignment);
            } else if words
                .first()
                .is_some_and(|first| DECLARATIONS.contains(&first.span.bytes()))
                && let Some(assignment) = self.assignment()?
            {
                words.push(assignment);
            } else {
                words.push(self.word()?);
            }
        }
        if self.at == start {
            return self.unexpected("a command");
        }
        let kind = match &words[..] {
            [name] if assignments.is_empty() && redirections.is_empty() && self.take("(") => {
                self.function(name)?
            }
            _ => Kind::Simple { assignments, words },
        };
        Ok(Command {
            span: self.span(start..self.token_end),
            kind,
            redirections,
        })
    }

    /// The rest of `name() body`, behind the opening bracket.
    fn function(&mut self, name: &Word) -> Parsed<Kind> {
        if !self.take(")") {
            return self.unexpected("the `)` of a function's definition");
        }
        let is_plain_name = name_length(name.span.bytes()) == name.span.range().len();
        if !is_plain_name && !self.is_bash() {
            return self.refuse(
                name.span.range(),
                "a function's name has only letters, digits and `_`".into(),
            );
        }
        self.function_body(name)
    }

    pub(super) fn function_body(&mut self, name: &Word) -> Parsed<Kind> {
        self.skip_lines()?;
        let body = self.nested(Self::command)?;
        if self.is_bash() && matches!(body.kind, Kind::Simple { .. } | Kind::Function { .. }) {
            return self.refuse(
                body.span.range(),
                "a function's body needs `{` and `}`".into(),
            );
        }
        Ok(Kind::Function {
            name: name.span.clone(),
            body: body.into(),
        })
    }
}
