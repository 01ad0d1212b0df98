//! Rules for sudo and doas.

use crate::boot::Boot;
use crate::boot::model::{Account, Fact, User};
use crate::diagnostic::wording::quote;
use crate::diagnostic::{Fix, Report, rules};
use crate::source::Span;
use crate::syntax::sudoers;
use crate::syntax::template;

const DOAS_OPTIONS: [&str; 4] = ["nolog", "nopass", "persist", "keepenv"];

/// cloud-init writes each rule after the account's name, and checks nothing.
pub fn sudo_rules(boot: &Boot, report: &mut Report) {
    for (_, account) in boot.accounts() {
        for rule in &account.sudo {
            let Fact::Known(text, span) = rule else {
                continue;
            };
            if text.is_empty() || template::is_placeholder(text) {
                continue;
            }
            if let Some(fault) = sudoers::faults(&format!("name {text}")).first() {
                let help = "write it like `ALL=(ALL) NOPASSWD:ALL`, without the account's name, with each command's full path, and with `\\:` for a colon in a command";
                report
                    .add(
                        &rules::SUDO_RULE,
                        span,
                        format!("{}, so this rule grants nothing", fault.message),
                        help,
                    )
                    .fix(without_name(account, text, span));
            }
        }
    }
}

/// The fix of a rule that was copied from sudoers, with the account's name in front.
fn without_name(account: &Account, rule: &str, span: &Span) -> Option<Fix> {
    let name = format!("{} ", account.user.known()?.name());
    sudoers::faults(&format!("name {}", rule.strip_prefix(&name)?))
        .is_empty()
        .then(|| Fix::swap(span, &name, ""))?
}

pub fn doas_rules(boot: &Boot, report: &mut Report) {
    for (_, account) in boot.accounts() {
        let Some(User::Named(name)) = account.user.known() else {
            continue;
        };
        for rule in &account.doas {
            let Fact::Known(text, span) = rule else {
                continue;
            };
            let (fault, help) = if name.contains(['-', '.']) {
                (
                    "cloud-init takes no doas rule for a name with `-` or `.`",
                    "write the rules to `/etc/doas.d/` with `write_files`".into(),
                )
            } else if identity(text) != Some(name) && !template::is_placeholder(text) {
                (
                    "this rule does not name its own account",
                    format!("write it like {}", quote(&format!("permit nopass {name}"))),
                )
            } else {
                continue;
            };
            report.add(
                &rules::SUDO_RULE,
                span,
                format!("{fault}, so all of that account's doas rules are dropped"),
                help,
            );
        }
    }
}

/// Whom a doas rule is about.
fn identity(rule: &str) -> Option<&str> {
    let rest = rule.strip_prefix("permit").or(rule.strip_prefix("deny"))?;
    let rest = match rest.split_once('}') {
        Some((before, after)) if before.contains("setenv {") => after,
        _ => rest,
    };
    rest.split_whitespace()
        .find(|word| !DOAS_OPTIONS.contains(word))
}
