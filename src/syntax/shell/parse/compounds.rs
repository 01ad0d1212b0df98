//! The commands that hold other commands.

use std::ops::Range;

use super::{Parsed, Parser, ends_word, name_length};
use crate::source::Span;
use crate::syntax::shell::tree::{Arm, Chain, Joint, Kind, List, Word};

impl Parser<'_> {
    /// `None` if a simple command comes next.
    pub(super) fn compound(&mut self) -> Parsed<Option<Kind>> {
        let keyword = match self.reserved() {
            // Inside a pipeline, `time` is the program of that name.
            Some("time") => return Ok(None),
            Some(word) => word,
            None if self.peek() == Some(b'(') => "(",
            None => return Ok(None),
        };
        self.nested(|parser| parser.starting_with(keyword))
            .map(Some)
    }

    fn starting_with(&mut self, keyword: &str) -> Parsed<Kind> {
        if self.is_bash() && self.is_at_arithmetic()? {
            return Ok(Kind::Test(vec![self.arithmetic_word()?]));
        }
        let opening = self.at..self.at + keyword.len();
        let read = match keyword {
            "(" => |parser: &mut Self, opening| parser.list_until(")", opening).map(Kind::Subshell),
            "{" => |parser: &mut Self, opening| parser.list_until("}", opening).map(Kind::Group),
            "if" => Self::conditional,
            "while" | "until" => Self::while_loop,
            "for" | "select" => Self::for_loop,
            "case" => Self::case,
            "[[" => Self::test,
            "function" => Self::named_function,
            "coproc" => Self::coprocess,
            _ => return self.unexpected("a command"),
        };
        self.advance(keyword.len());
        read(self, opening)
    }

    fn list_until(&mut self, closer: &str, opening: Range<usize>) -> Parsed<List> {
        let list = self.list()?;
        self.expect(closer, opening)?;
        Ok(list)
    }

    fn conditional(&mut self, opening: Range<usize>) -> Parsed<Kind> {
        let mut arms = Vec::new();
        while arms.is_empty() || self.take_reserved("elif") {
            let condition = self.list_until("then", opening.clone())?;
            arms.push(Arm {
                condition,
                body: self.list()?,
            });
        }
        if self.take_reserved("else") {
            arms.push(Arm {
                condition: Vec::new(),
                body: self.list()?,
            });
        }
        self.expect("fi", opening)?;
        Ok(Kind::If(arms))
    }

    fn while_loop(&mut self, opening: Range<usize>) -> Parsed<Kind> {
        let condition = self.list_until("do", opening.clone())?;
        let body = self.list_until("done", opening)?;
        Ok(Kind::While(Arm { condition, body }))
    }

    fn for_loop(&mut self, opening: Range<usize>) -> Parsed<Kind> {
        self.skip_blanks();
        let (variable, words) = if self.is_bash() && self.rest().starts_with(b"((") {
            (None, vec![self.arithmetic_word()?])
        } else {
            self.loop_values()?
        };
        self.take(";");
        self.skip_lines()?;
        if self.is_bash() && self.take_reserved("{") {
            let body = self.list_until("}", opening)?;
            return Ok(Kind::For {
                variable,
                words,
                body,
            });
        }
        self.expect("do", opening.clone())?;
        let body = self.list_until("done", opening)?;
        Ok(Kind::For {
            variable,
            words,
            body,
        })
    }

    /// `name`, and perhaps `in` and words.
    fn loop_values(&mut self) -> Parsed<(Option<Span>, Vec<Word>)> {
        let variable = self.required_word("a variable's name")?.span;
        if !self.is_bash() && name_length(variable.bytes()) != variable.range().len() {
            return self.refuse(
                variable.range(),
                "a variable's name has only letters, digits and `_`".into(),
            );
        }
        self.skip_lines()?;
        let mut words = Vec::new();
        if self.take_reserved("in") {
            while self.is_at_word() {
                words.push(self.word()?);
            }
        }
        Ok((Some(variable), words))
    }

    fn case(&mut self, opening: Range<usize>) -> Parsed<Kind> {
        let subject = self.required_word("a word")?;
        self.skip_lines()?;
        self.expect("in", opening.clone())?;
        let (mut patterns, mut arms) = (Vec::new(), Vec::new());
        loop {
            self.skip_lines()?;
            if self.peek().is_none() || self.reserved() == Some("esac") {
                break;
            }
            patterns.push(self.patterns()?);
            arms.push(self.list_or_nothing()?);
            let goes_on = self.is_bash() && (self.take(";;&") || self.take(";&"));
            if !goes_on && !self.take(";;") {
                break;
            }
        }
        self.expect("esac", opening)?;
        Ok(Kind::Case {
            subject,
            patterns,
            arms,
        })
    }

    fn patterns(&mut self) -> Parsed<Vec<Word>> {
        self.take("(");
        let mut patterns = vec![self.required_word("a pattern")?];
        while self.take("|") {
            patterns.push(self.required_word("a pattern")?);
        }
        if !self.take(")") {
            return self.unexpected("the `)` behind a pattern");
        }
        Ok(patterns)
    }

    /// The inside of `[[ … ]]`, where `<`, `&&` and brackets are the test's own.
    fn test(&mut self, opening: Range<usize>) -> Parsed<Kind> {
        let mut words: Vec<Word> = Vec::new();
        let mut open_brackets = 0;
        // No test has more than an operator and two operands, so more mean that its end is missing.
        let mut operands = 0;
        loop {
            self.skip_lines()?;
            if !words.is_empty() && open_brackets == 0 && self.take_reserved("]]") {
                return Ok(Kind::Test(words));
            }
            if words.last().is_some_and(|word| word.span.bytes() == b"=~")
                && operands == 2
                && self.peek().is_some()
            {
                words.push(self.regular_expression()?);
                operands += 1;
            } else if self.take("&&")
                || self.take("||")
                || (operands == 0 && self.take_reserved("!"))
            {
                operands = 0;
            } else if self.take("(") {
                open_brackets += 1;
            } else if open_brackets > 0 && self.take(")") {
                open_brackets -= 1;
            } else if operands < 3 && self.reserved() != Some("]]") && self.is_at_word() {
                words.push(self.word()?);
                operands += 1;
            } else if operands == 1 && (self.take("<") || self.take(">")) {
                operands += 1;
            } else if self.peek().is_none() {
                return self.never_closed(opening, "]]");
            } else {
                return self.unexpected("the rest of a test, or its `]]`");
            }
        }
    }

    /// `function name`, with or without brackets.
    fn named_function(&mut self, _: Range<usize>) -> Parsed<Kind> {
        let name = self.required_word("a function's name")?;
        self.skip_blanks();
        let has_brackets = self
            .rest()
            .strip_prefix(b"(")
            .is_some_and(|rest| rest.trim_ascii_start().starts_with(b")"));
        if has_brackets {
            self.take("(");
            self.take(")");
        }
        self.function_body(&name)
    }

    fn coprocess(&mut self, _: Range<usize>) -> Parsed<Kind> {
        self.skip_blanks();
        // A name stands only before a compound command.
        let name = name_length(self.rest());
        let is_named = matches!(
            self.rest()[name..].trim_ascii_start(),
            [b'(', ..] | [b'{', b' ' | b'\t' | b'\n', ..]
        );
        if is_named && self.rest().get(name).is_some_and(|&byte| ends_word(byte)) {
            self.advance(name);
        }
        let pipelines = vec![vec![self.command()?]];
        Ok(Kind::Subshell(vec![Chain {
            pipelines,
            joints: vec![Joint::default()],
            is_background: true,
        }]))
    }
}
