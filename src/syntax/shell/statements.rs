//! Each simple command of a script, with where it stands.

use std::borrow::Cow;

use super::Script;
use super::tree::{Command, Kind, List, Operator, Word};

#[derive(Clone, Copy, Default)]
pub struct CommandContext {
    /// A pipe or a redirection gives it something to read.
    pub has_input: bool,
    pub feeds_pipe: bool,
    pub is_background: bool,
    /// It may not run, or runs in a shell of its own.
    pub is_conditional: bool,
    /// The script goes by its status.
    pub is_tested: bool,
    pub is_in_function: bool,
}

pub struct Statement<'a> {
    pub command: &'a Command,
    pub words: &'a [Word],
    pub context: CommandContext,
}

impl Statement<'_> {
    /// From the program on, without `sudo` and the like. A word that is not known is `None`.
    pub fn arguments(&self) -> Vec<Option<Cow<'_, str>>> {
        let is_prefix = |word: &Option<Cow<str>>| {
            word.as_deref().is_some_and(|word| {
                matches!(word, "sudo" | "-E" | "-H" | "env" | "nohup" | "time")
                    || word.contains('=')
            })
        };
        self.words
            .iter()
            .map(Word::literal)
            .skip_while(is_prefix)
            .collect()
    }

    /// The first word, as it is written.
    pub fn name(&self) -> &[u8] {
        self.words.first().map_or(&[], |word| word.span.bytes())
    }
}

impl Script {
    /// In the order in which they are written, without those in substitutions.
    pub fn statements(&self) -> Vec<Statement<'_>> {
        let mut found = Vec::new();
        add_list(&self.body, CommandContext::default(), &mut found);
        found
    }
}

fn add_list<'a>(list: &'a List, outer: CommandContext, found: &mut Vec<Statement<'a>>) {
    for chain in list {
        for (turn, pipeline) in chain.pipelines.iter().enumerate() {
            for (place, command) in pipeline.iter().enumerate() {
                let is_redirected = command.redirections.iter().any(|redirection| {
                    matches!(
                        redirection.operator,
                        Operator::Read | Operator::HereDocument(_) | Operator::HereString
                    )
                });
                let context = CommandContext {
                    has_input: outer.has_input || place > 0 || is_redirected,
                    feeds_pipe: place + 1 < pipeline.len(),
                    is_background: outer.is_background || chain.is_background,
                    is_conditional: outer.is_conditional || turn > 0,
                    is_tested: outer.is_tested || turn + 1 < chain.pipelines.len(),
                    ..outer
                };
                add_command(command, context, found);
            }
        }
    }
}

fn add_command<'a>(command: &'a Command, context: CommandContext, found: &mut Vec<Statement<'a>>) {
    let inner = CommandContext {
        is_conditional: true,
        ..context
    };
    let arms = match &command.kind {
        Kind::Simple { words, .. } => {
            return found.push(Statement {
                command,
                words,
                context,
            });
        }
        Kind::Group(body) | Kind::Subshell(body) | Kind::For { body, .. } => {
            return add_list(body, inner, found);
        }
        Kind::Case { arms, .. } => {
            return arms.iter().for_each(|body| add_list(body, inner, found));
        }
        Kind::Function { body, .. } => {
            return add_command(
                body,
                CommandContext {
                    is_in_function: true,
                    ..inner
                },
                found,
            );
        }
        Kind::Test(_) => return,
        Kind::If(arms) => arms,
        Kind::While(arm) => std::slice::from_ref(arm),
    };
    for arm in arms {
        add_list(
            &arm.condition,
            CommandContext {
                is_tested: true,
                ..inner
            },
            found,
        );
        add_list(&arm.body, inner, found);
    }
}
