//! The one place that decides what output hides.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::marked::{self, Marked};
use super::scan;
use crate::source::{SourceId, Span, SpanId};
use crate::syntax::codec::base64;
use crate::syntax::doc::{Node, Value};

pub const MASK: &str = "********";
/// A snippet hides a longer run of base64 anyway.
const LONGEST_ENCODED: usize = 300;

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
}

/// What the text itself gives away, in order and without overlaps.
pub fn hidden_ranges(text: &[u8]) -> Vec<Range<usize>> {
    Mask::default().ranges(text, Vec::new())
}

/// Hides the secrets of some inputs. The default knows nothing of them, and goes by the text alone.
#[derive(Default)]
pub struct Mask {
    secrets: Secrets,
    /// The values that their place makes secret as a whole.
    values: HashSet<SpanId>,
    marked: Option<Marked>,
    by_source: RefCell<HashMap<SourceId, Vec<Range<usize>>>>,
}

impl Mask {
    /// `sensitive` are the texts that their host marks as secret.
    pub fn new(secrets: Secrets, values: HashSet<SpanId>, sensitive: &[Span]) -> Self {
        let spellings = |span: &Span| {
            let encoded =
                (span.range().len() <= LONGEST_ENCODED).then(|| base64::encode(span.bytes()));
            [Some(span.text().into_owned()), encoded]
        };
        let texts: HashSet<String> = sensitive.iter().flat_map(spellings).flatten().collect();
        Self {
            secrets,
            values,
            marked: Marked::new(texts.iter().map(AsRef::as_ref)),
            by_source: RefCell::default(),
        }
    }

    pub fn is_off(&self) -> bool {
        self.secrets == Secrets::Shown
    }

    pub fn also_hiding(mut self, values: impl IntoIterator<Item = SpanId>) -> Self {
        self.values.extend(values);
        self
    }

    /// What to hide of `text`, with the ranges that are `known` already. They are in order, and do not overlap.
    pub fn ranges(&self, text: &[u8], known: Vec<Range<usize>>) -> Vec<Range<usize>> {
        if self.is_off() {
            return Vec::new();
        }
        let mut ranges = known;
        ranges.extend(scan::suspects(text));
        ranges.extend(self.marked.iter().flat_map(|marked| marked.find(text)));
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

    /// Line breaks stay, so the lines still pair up with the original's.
    pub fn text(&self, text: &str) -> String {
        let bytes = text.as_bytes();
        let (mut masked, mut shown) = (Vec::new(), 0);
        for range in self.ranges(bytes, Vec::new()) {
            masked.extend(&bytes[shown..range.start]);
            shown = range.end;
            let lines = bytes[range].split(|&byte| byte == b'\n');
            masked.extend(lines.map(|_| MASK).collect::<Vec<_>>().join("\n").bytes());
        }
        masked.extend(&bytes[shown..]);
        String::from_utf8_lossy(&masked).into_owned()
    }

    /// A piece of a longer text, with each hole as its placeholder. The rest of a pipeline may be what gives it away.
    pub fn span(&self, span: &Span) -> String {
        let source = &span.source;
        let mut by_source = self.by_source.borrow_mut();
        let hidden = by_source
            .entry(source.id())
            .or_insert_with(|| self.ranges(source.bytes(), Vec::new()));
        let touching = hidden[hidden.partition_point(|range| range.end <= span.start())..]
            .iter()
            .take_while(|range| range.start < span.end());
        let (mut text, mut shown) = (String::new(), span.start());
        for range in touching {
            text += &source
                .span(shown..range.start.max(shown))
                .with_placeholders();
            text += MASK;
            shown = range.end.min(span.end());
        }
        self.text(&(text + &source.span(shown..span.end()).with_placeholders()))
    }

    /// A message of ours, in which the user's words stand in backticks. `nearby` are the secrets at its place, which it
    /// may quote in pieces.
    pub fn message(&self, message: &str, nearby: &[String]) -> String {
        if self.is_off() {
            return message.to_owned();
        }
        let is_example = |piece: &str| {
            let last = piece.rsplit([' ', ':']).next();
            piece == "user:password" || matches!(last, Some("true" | "false" | "RANDOM"))
        };
        let mask = |(index, piece): (usize, &str)| {
            // Backticks in the user's own words put some of them outside ours.
            let is_quoted =
                index % 2 == 1 || (index > 0 && piece.starts_with(char::is_alphanumeric));
            if !is_quoted || is_example(piece) {
                return piece.to_owned();
            }
            let without = nearby
                .iter()
                .fold(piece.to_owned(), |text, secret| text.replace(secret, MASK));
            if nearby
                .iter()
                .any(|secret| marked::shares_word(&without, secret))
            {
                return MASK.into();
            }
            self.text(&without)
        };
        Vec::from_iter(message.split('`').enumerate().map(mask)).join("`")
    }

    pub fn hides_whole(&self, node: &Node) -> bool {
        !self.is_off() && self.values.contains(&node.span.id())
    }

    /// A copy with the values that are secret replaced whole, and the secrets inside other values masked.
    pub fn node(&self, node: &Node) -> Node {
        let mut masked = node.clone();
        match &node.value {
            _ if self.is_off() => {}
            Value::List(_) | Value::Map(_) => {
                for child in masked.children_mut() {
                    *child = self.node(child);
                }
                // A command that YAML took for a key is still a command.
                for entry in masked.entries_mut().into_iter().flatten() {
                    // Beside a value, a key has the secret's place only because a translation made it.
                    if entry.value.is_null() || !self.hides_whole(&entry.key) {
                        entry.key = self.node(&entry.key);
                    }
                }
            }
            Value::Str(text) if text.is_empty() => {}
            _ if self.hides_whole(node) => masked.value = Value::Str(MASK.into()),
            Value::Str(text) => masked.value = Value::Str(self.text(text).into()),
            // YAML may have made a number of it, and spells that anew.
            _ if self.is_marked(node) => masked.value = Value::Str(MASK.into()),
            _ => {}
        }
        masked
    }

    fn is_marked(&self, node: &Node) -> bool {
        let text = match &node.value {
            Value::Bytes(content) => content.bytes(),
            _ => node.span.bytes(),
        };
        self.marked
            .as_ref()
            .is_some_and(|marked| !marked.find(text).is_empty())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mask_text(text: &str) -> String {
        Mask::default().text(text)
    }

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
            "docker run -e 'DB_PASSWORD=a&S3' x",
            "run \"--token=a;S3\"",
            "TOKEN=a\\&S3",
            "TOKEN=a'|'S3",
            "curl -u 'me:a;S3' x",
            "postgres://me:a@S3@db/x",
            "echo S3 >/etc/app/db_password",
            "printf %s S3 | sudo tee ~/.vault-token",
            "cat >/etc/app/api.key <<E\na\nS3\nE",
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
