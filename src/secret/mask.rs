//! The one place that decides what output hides.

use std::collections::HashSet;
use std::ops::Range;

use super::{scan, suspects};
use crate::doc::{Node, Value};
use crate::source::SpanId;

pub const MASK: &str = "********";

/// Whether output may show secrets.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Secrets {
    #[default]
    Masked,
    Shown,
}

impl Secrets {
    pub fn shown_if(is_asked_for: bool) -> Self {
        if is_asked_for {
            Self::Shown
        } else {
            Self::Masked
        }
    }

    pub fn in_text(self, text: &str) -> String {
        match self {
            Self::Masked => mask_text(text),
            Self::Shown => text.to_owned(),
        }
    }
}

/// In order, and without overlaps.
pub fn hidden_ranges(text: &[u8]) -> Vec<Range<usize>> {
    let mut ranges = suspects::find(text);
    ranges.extend(scan::find(text).into_iter().map(|found| found.range));
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let touches = next.start <= kept.end;
        if touches {
            kept.end = kept.end.max(next.end);
        }
        touches
    });
    ranges
}

/// `text` with its secrets masked. Line breaks stay, so the lines still pair up with the original's.
pub fn mask_text(text: &str) -> String {
    let bytes = text.as_bytes();
    let (mut masked, mut shown) = (Vec::new(), 0);
    for range in hidden_ranges(bytes) {
        masked.extend(&bytes[shown..range.start]);
        shown = range.end;
        let lines = bytes[range].split(|&byte| byte == b'\n');
        masked.extend(lines.map(|_| MASK).collect::<Vec<_>>().join("\n").bytes());
    }
    masked.extend(&bytes[shown..]);
    String::from_utf8_lossy(&masked).into_owned()
}

/// A copy of `node` with the values at `hidden` replaced whole, and secrets inside other strings masked.
pub fn mask(node: &Node, hidden: &HashSet<SpanId>) -> Node {
    let mut masked = node.clone();
    match &node.value {
        Value::List(_) | Value::Map(_) => {
            masked
                .children_mut()
                .into_iter()
                .for_each(|child| *child = mask(child, hidden));
            // A command that YAML took for a key is still a command.
            masked
                .entries_mut()
                .into_iter()
                .flatten()
                .for_each(|entry| entry.key = mask(&entry.key, &HashSet::new()));
        }
        Value::Str(text) if text.is_empty() => {}
        _ if hidden.contains(&node.span.id()) => masked.value = Value::Str(MASK.into()),
        Value::Str(text) => masked.value = Value::Str(mask_text(text).into()),
        _ => {}
    }
    masked
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_masked_and_their_neighbours_are_not() {
        for (text, expected) in [
            (
                "password: two words\nnext: 1",
                "password: ********\nnext: 1",
            ),
            (
                "{\"secret_access_key\": \"a\\\"b\", \"x\": 1}",
                "{\"secret_access_key\": \"********\", \"x\": 1}",
            ),
            (
                "export DB_PASSWORD=hunter2; run",
                "export DB_PASSWORD=********; run",
            ),
            (
                "echo 'root:hunter2' | sudo chpasswd",
                "echo '********' | sudo chpasswd",
            ),
            (
                "curl https://me:hunter2@example.com",
                "curl https://me:********@example.com",
            ),
            (
                "join --token abcdef.0123456789 now",
                "join --token ******** now",
            ),
            (
                "-----BEGIN EC PRIVATE KEY-----\nMHcCAQEE\nIB\n-----END",
                "-----BEGIN EC PRIVATE KEY-----\n********\n********\n-----END",
            ),
        ] {
            assert_eq!(mask_text(text), expected);
        }
        for text in [
            "sudo: ALL=(ALL) NOPASSWD:ALL",
            "lock_passwd: false",
            "PasswordAuthentication no",
            "http://a:80/b@c",
        ] {
            assert_eq!(mask_text(text), text);
        }
    }

    #[test]
    fn a_secret_is_masked_in_every_layout() {
        for text in [
            "password     = S3",
            "password: >-\n  S3",
            "password:\n  S3",
            "password: [S3]",
            "password: *S3",
            "password: !S3",
            "[a, --token, S3]",
            "- --token\n- S3",
            "[\"--api-key\", \"S3\"]",
            "a --password \\\n  S3",
            "SECRET_KEY_BASE=S3",
            "$db_password_2 = 'S3'",
            "os.environ['API_TOKEN'] = \"S3\"",
            "'password' => 'S3'",
            "chpasswd:\n  list: |\n    root:S3",
            "list:\n- root: S3",
            "chpasswd <<E\nroot:S3\nE",
            "curl -u me:S3 x",
            "mysql -u a -pS3",
            "mariadb -pS3",
            "sshpass -p S3 ssh",
            "redis-cli -a S3",
            "ldapadd -w S3",
            "CREATE USER a IDENTIFIED BY 'S3'",
            "ALTER USER a WITH PASSWORD 'S3'",
            "password S3",
            "requirepass S3",
            "openssl enc -pass pass:S3",
            "htpasswd -bc f me S3",
            "echo S3 | passwd --stdin a",
            "chpasswd <<<'a:S3'",
            "ConvertTo-SecureString \"S3\"",
            "net user a S3",
            "rabbitmqctl add_user a S3",
            "pro attach S3",
            "Bearer S3",
            "vault login S3",
            "wpa_passphrase net S3",
        ] {
            assert!(!mask_text(text).contains("S3"), "{text}");
        }
        assert_eq!(
            mask_text("echo REJfUEFTU1dPUkQ9aHVudGVyMmh1bnRlcjIK"),
            "echo ********"
        );
        for text in [
            "passwd:\n  users:\n    - name: a",
            "TOKEN_FILE=/run/a",
            "a --password-stdin b",
            "mkdir -p /a",
            "chpasswd:\n  expire: false",
        ] {
            assert_eq!(mask_text(text), text);
        }
    }
}
