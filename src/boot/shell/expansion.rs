//! From words to arguments: variables, substitutions, braces, splitting and patterns.

use super::arguments::{self, Argument, UNKNOWN};
use super::process::FrameKind;
use super::status::Status;
use super::variables::Lookup;
use super::{Shell, UnsetUse, patterns};
use crate::boot::model::{Action, Certainty, Doubt, Reason, Unknown, Weight};
use crate::source::{Quoting, Span, Src, TextBuilder};
use crate::syntax::codec::text::has_word;
use crate::syntax::shell::{Command, Dialect, Kind, List, Word, WordPart};
use crate::syntax::template;

/// What the shell, systemd, `sudo` or cloud-init may have set.
const PROVIDED: &str = "HOME USER LOGNAME SHELL PATH LANG TERM IFS OLDPWD PPID RANDOM SRANDOM SECONDS LINENO HOSTNAME HOSTTYPE OSTYPE \
    MACHTYPE UID EUID GROUPS REPLY OPTARG OPTIND FUNCNAME PIPESTATUS SHLVL EPOCHSECONDS EPOCHREALTIME INSTANCE_ID INVOCATION_ID MAINPID \
    SUDO_USER SUDO_UID SUDO_GID MAIL PS1 PS4 TMPDIR _";

/// The most uses of unset variables that are kept for the rules.
const MOST_UNSET_USES: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Treatment {
    /// Patterns and braces count in it.
    Bare,
    Quoted,
    /// The result of an expansion without quotes.
    Split,
    /// Between two of the words of `"$@"`.
    Break,
}

struct Piece {
    span: Span,
    /// `None` is the text as it is written.
    meaning: Option<String>,
    treatment: Treatment,
}

impl Piece {
    fn text(&self) -> String {
        self.meaning
            .clone()
            .unwrap_or_else(|| arguments::text_of(&self.span))
    }
}

fn is_name(text: &str) -> bool {
    !text.is_empty()
        && text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

fn names(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        .filter(|name| name.starts_with(|c: char| !c.is_ascii_digit()))
}

fn joined(pieces: Vec<Piece>, span: &Span) -> Argument {
    let mut text: String = pieces.iter().map(Piece::text).collect();
    // Another program has yet to fill it in.
    if let Some(at) = text
        .find(['{', '$', '<', '%', '@'])
        .filter(|_| template::holds_marker(&text))
    {
        let kept = if text[..at].contains('=') {
            text[..at].rfind(['/', '='])
        } else {
            text[..at].rfind('/')
        };
        text.replace_range(
            kept.map_or(0, |end| end + 1)..,
            UNKNOWN.encode_utf8(&mut [0; 1]),
        );
    }
    Argument {
        text,
        span: span.clone(),
        pieces: pieces
            .into_iter()
            .map(|piece| (piece.span, piece.meaning))
            .collect(),
    }
}

impl Shell<'_> {
    pub(super) fn arguments(&mut self, words: &[Word]) -> Vec<Argument> {
        let mut arguments = Vec::with_capacity(words.len());
        for word in words {
            let mut field = Vec::new();
            for piece in self.pieces(word) {
                let text = piece.meaning.as_deref().unwrap_or_default();
                match piece.treatment {
                    Treatment::Break => {
                        self.finish(std::mem::take(&mut field), word, &mut arguments)
                    }
                    Treatment::Split if !self.splits_at_blanks(text) => field.push(Piece {
                        meaning: Some(UNKNOWN.into()),
                        ..piece
                    }),
                    Treatment::Split => {
                        for (index, part) in text.split([' ', '\t', '\n']).enumerate() {
                            if index > 0 {
                                self.finish(std::mem::take(&mut field), word, &mut arguments);
                            }
                            field.extend((!part.is_empty()).then(|| Piece {
                                span: piece.span.clone(),
                                meaning: Some(part.into()),
                                treatment: Treatment::Split,
                            }));
                        }
                    }
                    Treatment::Bare | Treatment::Quoted => field.push(piece),
                }
            }
            self.finish(field, word, &mut arguments);
        }
        arguments
    }

    /// Or else it has nothing that anybody would put into `IFS`.
    fn splits_at_blanks(&self, text: &str) -> bool {
        self.variables.saved("IFS").is_none()
            || text
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "_-./".contains(c))
    }

    /// One value, as in an assignment or a here-document.
    pub(super) fn value(&mut self, word: &Word) -> Argument {
        let mut pieces = self.pieces(word);
        for piece in pieces
            .iter_mut()
            .filter(|piece| piece.treatment == Treatment::Break)
        {
            piece.meaning = Some(" ".into());
        }
        joined(pieces, &word.span)
    }

    fn finish(&mut self, pieces: Vec<Piece>, word: &Word, arguments: &mut Vec<Argument>) {
        if pieces.is_empty() {
            return;
        }
        let holds = |treatment: fn(Treatment) -> bool, signs: &[char]| {
            pieces
                .iter()
                .any(|piece| treatment(piece.treatment) && piece.text().contains(signs))
        };
        let has_signs = word
            .span
            .bytes()
            .iter()
            .any(|byte| b"{*?[($".contains(byte));
        let has_braces = has_signs
            && holds(|own| own == Treatment::Bare, &['{'])
            && holds(|own| own == Treatment::Bare, &[',', '.'])
            && holds(|own| own == Treatment::Bare, &['}']);
        let is_pattern = has_signs
            && (holds(|own| own != Treatment::Quoted, &['*', '?', '('])
                || (holds(|own| own != Treatment::Quoted, &['['])
                    && holds(|own| own != Treatment::Quoted, &[']'])));
        let has_quoted_braces = has_braces && holds(|own| own != Treatment::Bare, &['{', '}', ',']);
        let argument = joined(pieces, &word.span);
        let spellings = match self.process.dialect {
            _ if !has_braces => None,
            Some(Dialect::Sh) => None,
            Some(Dialect::Bash) if !has_quoted_braces => {
                Some(patterns::without_braces(&argument.text))
            }
            _ => Some(None),
        };
        let each = match spellings {
            None => vec![argument],
            Some(Some(words)) => words.into_iter().map(|text| argument.with(text)).collect(),
            Some(None) => vec![argument.with(format!(
                "{}{UNKNOWN}",
                argument.text.split('{').next().unwrap_or_default()
            ))],
        };
        self.spend(each.len());
        for argument in each {
            if is_pattern {
                self.matching(argument, arguments)
            } else {
                arguments.push(argument)
            }
        }
    }

    /// The files that are known to match. Before them stands one unknown word, unless there is no other.
    fn matching(&mut self, pattern: Argument, arguments: &mut Vec<Argument>) {
        let start = pattern
            .text
            .find(['*', '?', '[', '(', UNKNOWN])
            .unwrap_or(0);
        let (folder, name) = pattern
            .text
            .split_at(pattern.text[..start].rfind('/').map_or(0, |at| at + 1));
        // `mysql://host?a=b` and the like match no file.
        if pattern.text.contains("://") {
            return arguments.push(pattern);
        }
        let lead = if folder.is_empty()
            && self.process.directory.is_some()
            && start == 0
            && !name.starts_with(UNKNOWN)
        {
            "./"
        } else {
            &pattern.text[..start]
        };
        let any = pattern.with(format!("{lead}{UNKNOWN}"));
        let machine = self.replay.now();
        let path = arguments::resolve(
            &pattern.with(format!("{folder}.")),
            self.process.directory.as_ref(),
        );
        let path = path.known().and_then(|path| machine.resolve(path, true));
        let Some(path) =
            path.filter(|_| !name.contains(['/', '[', '(', UNKNOWN]) && self.repeats_left > 0)
        else {
            return arguments.push(any);
        };
        let below = machine.named_below(&path);
        let mut is_listed =
            machine.has_others(&path).sure() == Some(&false) && !name.starts_with('.');
        let mut found = Vec::new();
        for child in &below {
            let own = child[path.len()..].trim_start_matches('/');
            if own.contains('/')
                || (own.starts_with('.') && !name.starts_with('.'))
                || patterns::matches(name, own) == Some(false)
            {
                continue;
            }
            match machine.node(child).exists.granting(Weight::None) {
                Some(true) => found.push(pattern.with(format!("{folder}{own}"))),
                Some(false) => {}
                None => is_listed = false,
            }
        }
        self.repeats_left = self.repeats_left.saturating_sub(below.len());
        match is_listed {
            true if found.is_empty() => arguments.push(pattern.clone()),
            true => {}
            false => arguments.push(any),
        }
        arguments.extend(found);
    }

    fn pieces(&mut self, word: &Word) -> Vec<Piece> {
        self.spend(1 + word.span.range().len() / 64);
        let mut pieces = Vec::with_capacity(word.parts.len());
        for part in &word.parts {
            let piece = |span: &Span, meaning, treatment| Piece {
                span: span.clone(),
                meaning,
                treatment,
            };
            match part {
                WordPart::Bare(span)
                    if span.bytes().starts_with(b"~")
                        && (span.start() == word.span.start()
                            || word.span.bytes()[..span.start() - word.span.start()]
                                .ends_with(b"=")) =>
                {
                    let end = span
                        .bytes()
                        .iter()
                        .position(|&byte| byte == b'/')
                        .unwrap_or(span.range().len());
                    pieces.push(piece(
                        &span.part(0..end),
                        Some(self.home(&span.part(1..end).text())),
                        Treatment::Quoted,
                    ));
                    pieces.push(piece(
                        &span.part(end..span.range().len()),
                        None,
                        Treatment::Bare,
                    ));
                }
                WordPart::Bare(span) => pieces.push(piece(span, None, Treatment::Bare)),
                WordPart::Quoted(span) => pieces.push(piece(span, None, Treatment::Quoted)),
                WordPart::Unread(span) => {
                    self.add(Action::Unknown(Unknown::Command), span, Vec::new());
                    pieces.push(piece(span, Some(UNKNOWN.into()), Treatment::Quoted));
                }
                WordPart::Expansion {
                    span, is_quoted, ..
                } if matches!(span.bytes(), b"$@" | b"${@}")
                    && self.process.arguments.is_some() =>
                {
                    let given = self
                        .process
                        .arguments
                        .iter()
                        .flat_map(|all| all.iter().skip(1));
                    // Without arguments, `"$@"` is no word at all.
                    pieces.retain(|earlier: &Piece| !earlier.span.range().is_empty());
                    for (index, text) in given.enumerate() {
                        pieces.extend((index > 0).then(|| piece(span, None, Treatment::Break)));
                        pieces.push(piece(
                            span,
                            Some(text.to_string()),
                            if *is_quoted {
                                Treatment::Quoted
                            } else {
                                Treatment::Split
                            },
                        ));
                    }
                }
                WordPart::Expansion {
                    span,
                    commands,
                    is_quoted,
                } => {
                    let value = self
                        .expansion(span, commands)
                        .filter(|value| self.budget.spend_bytes(value.len()).is_ok());
                    let is_split = !is_quoted && !span.bytes().starts_with(b"$'");
                    pieces.push(piece(
                        span,
                        Some(value.unwrap_or_else(|| UNKNOWN.into())),
                        if is_split {
                            Treatment::Split
                        } else {
                            Treatment::Quoted
                        },
                    ));
                }
            }
        }
        pieces
    }

    /// Without `HOME`, bash looks the account up and dash leaves the `~`.
    fn home(&self, account: &str) -> String {
        let account = match (account, self.variables.get("HOME"), self.process.dialect) {
            ("", Lookup::Set(home), _) => return home.to_string(),
            ("", Lookup::Unset, Some(Dialect::Bash)) => self.process.runner.user.as_deref(),
            ("", ..) => None,
            (account, ..) => Some(account),
        };
        self.home_of(account)
            .map_or_else(|| UNKNOWN.into(), |home| home.to_string())
    }

    pub(super) fn home_of(&self, account: Option<&str>) -> Option<std::rc::Rc<str>> {
        self.replay
            .now()
            .account(account?)
            .home
            .granting(Weight::Failure)
            .cloned()
    }

    fn expansion(&mut self, span: &Span, commands: &List) -> Option<String> {
        let text = span.text();
        let is_substitution =
            text.starts_with('`') || (text.starts_with("$(") && !text.starts_with("$(("));
        if is_substitution {
            let (status, output) = self.capturing(span, |shell| shell.in_substitution(commands));
            self.last_status = status;
            return Some(
                arguments::text_of(&output.whole())
                    .trim_end_matches('\n')
                    .into(),
            );
        }
        if !commands.is_empty() {
            // `${name:-$(command)}` runs its command only if it must.
            let walk = |shell: &mut Self| {
                shell
                    .capturing(span, |shell| shell.in_substitution(commands))
                    .0
            };
            if text.starts_with("${") {
                self.perhaps(Doubt::at(Reason::Condition, span), walk)
            } else {
                walk(self)
            };
        }
        if text.starts_with("$((") || text.starts_with("((") || text.starts_with("$[") {
            self.forget_in_arithmetic(&text);
        }
        let name = text.strip_prefix('$').filter(|_| !span.touches_hole())?;
        match name
            .strip_prefix('{')
            .and_then(|inside| inside.strip_suffix('}'))
        {
            Some(inside) => self.braced(inside, span),
            None => self.required(name, span),
        }
    }

    /// bash does not hand `set -e` on to it.
    fn in_substitution(&mut self, commands: &List) -> Status {
        self.in_subshell(|shell| {
            if shell.process.dialect != Some(Dialect::Sh) {
                shell.process.exits_on_error = Some(false);
            }
            shell.list(commands)
        })
    }

    fn lookup(&self, name: &str) -> Lookup {
        let given = self.process.arguments.as_deref();
        let value = match (name, name.parse::<usize>()) {
            (_, Ok(number)) if let Some(given) = given => {
                return given
                    .get(number)
                    .cloned()
                    .map_or(Lookup::Unset, Lookup::Set);
            }
            ("#", _) => given.map(|given| given.len().saturating_sub(1).to_string()),
            ("*", _) => given.and_then(|given| Some(given.get(1..)?.join(" "))),
            ("PWD", _) => self
                .process
                .directory
                .as_ref()
                .map(|path| path.as_str().into()),
            (_, Err(_)) if is_name(name) => match self.variables.get(name) {
                Lookup::Unset if has_word(PROVIDED, name) || name.starts_with("BASH") => None,
                known => return known,
            },
            _ => None,
        };
        Lookup::Set(value.unwrap_or_else(|| UNKNOWN.into()).into())
    }

    /// What nothing sets is not taken to be empty, since another program may fill it in before the boot.
    fn required(&mut self, name: &str, span: &Span) -> Option<String> {
        if let Lookup::Set(value) = self.lookup(name) {
            return Some(value.to_string());
        }
        let is_fatal = self.process.refuses_unset;
        if !self.is_dead() && self.repeating == 0 && self.names.unset_uses.len() < MOST_UNSET_USES {
            let is_in_here_document = self.reading.script.as_ref().is_some_and(|(script, text)| {
                text.id() == span.source.id() && script.is_in_here_document(span.start())
            });
            let is_conditional = self.certainty() == Certainty::Sometimes;
            self.names.unset_uses.push(UnsetUse {
                is_conditional,
                name: name.into(),
                span: span.clone(),
                is_fatal,
                is_in_here_document,
            });
        }
        if is_fatal {
            self.may_leave(FrameKind::Process, span);
        }
        None
    }

    fn braced(&mut self, inside: &str, span: &Span) -> Option<String> {
        let length = inside
            .find(|c: char| !c.is_ascii_alphanumeric() && c != '_')
            .unwrap_or(inside.len());
        let (name, rest) = inside.split_at(length);
        let operator = [":-", ":=", ":?", "##", "%%", "-", "=", "#", "%", ""]
            .into_iter()
            .find(|operator| rest.starts_with(operator))?;
        let operand = &rest[operator.len()..];
        let is_plain = !operand.contains(['$', '`', '"', '\'', '\\', '~']);
        let value = match self.lookup(name) {
            _ if name.is_empty() => return None,
            _ if rest.is_empty() => return self.required(name, span),
            Lookup::Set(value) if value.is_empty() && operator.starts_with(':') => None,
            Lookup::Set(value) => Some(value),
            Lookup::Unset => None,
        };
        match (operator, value) {
            ("", _) => None,
            ("#" | "##" | "%" | "%%", value) => {
                let value = value.filter(|value| is_plain && !value.contains(UNKNOWN))?;
                patterns::trimmed(&value, operator, operand).map(str::to_owned)
            }
            (_, Some(value)) if !value.trim_matches(UNKNOWN).is_empty() || value.is_empty() => {
                Some(value.to_string())
            }
            (":?", value) => {
                value
                    .is_none()
                    .then(|| self.may_leave(FrameKind::Process, span));
                None
            }
            (_, value) => {
                let default = (value.is_none() && is_plain).then(|| operand.to_owned());
                if operator.ends_with('=') {
                    self.assign(
                        name,
                        Some(
                            default
                                .as_deref()
                                .unwrap_or(UNKNOWN.encode_utf8(&mut [0; 1])),
                        ),
                        span,
                    );
                }
                default
            }
        }
    }

    pub(super) fn assign(&mut self, name: &str, value: Option<&str>, span: &Span) {
        self.variables.set(name, value);
        let mut uses = self.names.unset_uses.iter().rev().take_while(|used| {
            used.span.source.id() == span.source.id() && span.range().contains(&used.span.start())
        });
        if !self.names.assigned.contains_key(name)
            && self.certainty() == Certainty::Always
            && !uses.any(|used| used.name == name)
        {
            self.names.assigned.insert(name.into(), span.clone());
        }
    }

    fn forget_in_arithmetic(&mut self, text: &str) {
        if text.contains('=') || text.contains("++") || text.contains("--") {
            names(text).for_each(|name| self.variables.forget(name));
        }
    }

    /// Whatever this one command may set.
    pub(super) fn forget_assigned(&mut self, command: &Command) {
        let sets_by_name = |name: &Word| {
            has_word(
                "read export local declare let getopts mapfile readarray unset printf",
                &name.span.text(),
            )
        };
        let named: &[Word] = match &command.kind {
            Kind::Simple { words, .. } if words.first().is_some_and(sets_by_name) => &words[1..],
            Kind::Simple { assignments, .. } => assignments,
            _ => &[],
        };
        for word in named.iter().filter(|word| {
            word.span
                .bytes()
                .first()
                .is_some_and(|&byte| byte == b'_' || byte.is_ascii_alphabetic())
        }) {
            names(&word.span.text())
                .take(1)
                .for_each(|name| self.variables.forget(name));
        }
        for text in command
            .words()
            .map(|word| word.span.text())
            .filter(|text| text.contains("(("))
        {
            self.forget_in_arithmetic(&text);
        }
    }

    /// Gives what the commands print, too.
    pub(super) fn capturing(
        &mut self,
        span: &Span,
        walk: impl FnOnce(&mut Self) -> Status,
    ) -> (Status, Src) {
        let outer = self.captured.replace(Vec::new());
        let status = walk(self);
        let mut parts = std::mem::replace(&mut self.captured, outer).unwrap_or_default();
        if parts.len() == 1 {
            return (status, parts.remove(0));
        }
        let mut builder = TextBuilder::new(span, Quoting::Bare);
        parts.iter().for_each(|part| builder.copy(&part.whole()));
        (status, builder.finish())
    }

    /// `None` is text that is not known.
    pub(super) fn print(&mut self, text: Option<Src>, span: &Span) {
        if let Some(captured) = self
            .captured
            .as_mut()
            .filter(|_| !matches!(self.flow, super::Flow::Leaves(..)))
        {
            let text = text.filter(|text| self.budget.spend_bytes(text.len()).is_ok());
            captured.push(text.unwrap_or_else(|| Argument::unknown(span).source()));
        }
    }
}
