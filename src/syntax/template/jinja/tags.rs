//! The tags of a template, as minijinja's tokens.

use std::ops::Range;

use minijinja::machinery::{Token, tokenize};
use minijinja::syntax::SyntaxConfig;

const KEYWORDS: &str = "and or not in is if else true false none True False None recursive";

pub struct Tag<'a> {
    /// With its delimiters.
    pub range: Range<usize>,
    /// The first word of a statement. It is empty for `{{ … }}`.
    pub keyword: &'a str,
    /// After the keyword.
    pub tokens: Vec<Lexeme<'a>>,
}

pub struct Lexeme<'a> {
    pub token: Token<'a>,
    pub range: Range<usize>,
}

pub fn syntax() -> SyntaxConfig {
    SyntaxConfig::builder()
        .trim_blocks(true)
        .build()
        .unwrap_or_default()
}

pub fn of(text: &str) -> Vec<Tag<'_>> {
    let mut tags: Vec<Tag> = Vec::new();
    let mut wants_keyword = false;
    for (token, span) in tokenize(text, false, syntax()).map_while(Result::ok) {
        let range = span.start_offset as usize..span.end_offset as usize;
        let is_first = std::mem::replace(&mut wants_keyword, matches!(token, Token::BlockStart));
        match (token, tags.last_mut()) {
            (Token::BlockStart | Token::VariableStart, _) => tags.push(Tag {
                range,
                keyword: "",
                tokens: Vec::new(),
            }),
            (Token::BlockEnd | Token::VariableEnd, Some(tag)) => tag.range.end = range.end,
            (Token::Ident(word), Some(tag)) if is_first => tag.keyword = word,
            (Token::TemplateData(_), _) | (_, None) => {}
            (token, Some(tag)) => tag.tokens.push(Lexeme { token, range }),
        }
    }
    tags
}

impl<'a> Lexeme<'a> {
    pub fn word(&self) -> Option<&'a str> {
        match self.token {
            Token::Ident(word) => Some(word),
            _ => None,
        }
    }

    pub fn text(&self) -> Option<&str> {
        match &self.token {
            Token::Str(text) => Some(text),
            Token::String(text) => Some(text),
            _ => None,
        }
    }
}

impl<'a> Tag<'a> {
    /// The names that it sets, and the expression that it works out.
    pub fn sides(&self) -> (&[Lexeme<'a>], &[Lexeme<'a>]) {
        let sign = match self.keyword {
            "for" => self
                .tokens
                .iter()
                .position(|lexeme| lexeme.word() == Some("in")),
            "set" | "with" => self
                .tokens
                .iter()
                .position(|lexeme| matches!(lexeme.token, Token::Assign)),
            "" | "if" | "elif" | "do" => return (&[], &self.tokens),
            _ => None,
        };
        sign.map_or((&self.tokens, &[]), |at| {
            (&self.tokens[..at], &self.tokens[at + 1..])
        })
    }
}

/// A variable, with the keys that follow it.
pub struct Path<'a> {
    pub name: &'a str,
    pub keys: Vec<String>,
    /// Among the tokens.
    pub tokens: Range<usize>,
    pub range: Range<usize>,
    /// The method that is called on it.
    pub method: Option<&'a str>,
}

pub fn paths<'a>(expression: &[Lexeme<'a>]) -> Vec<Path<'a>> {
    let token = |at: usize| expression.get(at).map(|lexeme| &lexeme.token);
    let word_before = |at: usize, back: usize| expression.get(at.checked_sub(back)?)?.word();
    let mut paths = Vec::new();
    for (at, name) in expression
        .iter()
        .enumerate()
        .filter_map(|(at, lexeme)| Some((at, lexeme.word()?)))
    {
        let is_test = word_before(at, 1) == Some("is")
            || (word_before(at, 1), word_before(at, 2)) == (Some("not"), Some("is"));
        let is_other = matches!(token(at.wrapping_sub(1)), Some(Token::Dot | Token::Pipe))
            || matches!(token(at + 1), Some(Token::Assign));
        if is_test || is_other || KEYWORDS.split(' ').any(|keyword| keyword == name) {
            continue;
        }
        let (mut keys, mut end, mut method) = (Vec::new(), at + 1, None);
        loop {
            match (token(end), token(end + 1), token(end + 2)) {
                (Some(Token::Dot), Some(Token::Ident(name)), Some(Token::ParenOpen)) => {
                    method = Some(*name);
                    break;
                }
                (Some(Token::Dot), Some(Token::Ident(key)), _) => {
                    keys.push((*key).to_owned());
                    end += 2;
                }
                (Some(Token::BracketOpen), Some(Token::Str(key)), Some(Token::BracketClose)) => {
                    keys.push((*key).to_owned());
                    end += 3;
                }
                _ => break,
            }
        }
        paths.push(Path {
            name,
            keys,
            tokens: at..end,
            range: expression[at].range.start..expression[end - 1].range.end,
            method,
        });
    }
    paths
}

/// Each name after a `|`.
pub fn filters<'t, 'a>(
    expression: &'t [Lexeme<'a>],
) -> impl Iterator<Item = (&'a str, &'t Range<usize>)> {
    let pairs = expression
        .windows(2)
        .filter(|pair| matches!(pair[0].token, Token::Pipe));
    pairs.filter_map(|pair| Some((pair[1].word()?, &pair[1].range)))
}
