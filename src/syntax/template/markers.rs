//! Finds placeholders and directives in text. Whether they make it a template is for `evidence` to say.

use std::ops::Range;

use super::{Engine, terraform};

/// A closing brace is looked for no further than this, which keeps unclosed ones cheap.
const LONGEST_MARKER: usize = 2048;
const TERRAFORM_FUNCTIONS: [&str; 12] = [
    "indent(",
    "base64encode(",
    "base64gzip(",
    "jsonencode(",
    "yamlencode(",
    "filebase64(",
    "file(",
    "join(",
    "templatefile(",
    "trimspace(",
    "chomp(",
    "lookup(",
];
const INSTANCE_DATA: [&str; 9] = [
    "v1.",
    "v1[",
    "ds.",
    "ds[",
    "local_hostname",
    "instance_id",
    "availability_zone",
    "cloud_name",
    "merged_cfg",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Value,
    Open,
    Else,
    Close,
    /// A comment or an assignment, which leaves no text.
    Silent,
}

#[derive(Debug, Clone)]
pub struct Marker {
    pub range: Range<usize>,
    pub role: Role,
    pub engine: Engine,
    /// It means a template wherever it stands.
    pub is_conclusive: bool,
}

impl Marker {
    /// What stands between its delimiters.
    pub fn expression<'a>(&self, text: &'a str) -> &'a str {
        inside(&text[self.range.clone()]).trim_end_matches(['}', '>', '%', '-', '~', '+', ' '])
    }

    /// Of an `if`, an `elif`, or Go's `else if` and `with`.
    pub fn condition<'a>(&self, text: &'a str) -> Option<&'a str> {
        let expression = self.expression(text);
        // Mustache's `{{^name}}` is the opposite of `{{#name}}`.
        if expression.starts_with('^') {
            return Some(expression);
        }
        let mut starts = [
            "if ", "#if ", "elif ", "elsif ", "when ", "else if ", "with .", "#",
        ]
        .iter();
        let condition = starts.find_map(|start| expression.strip_prefix(start))?;
        Some(condition.trim())
    }

    /// Whether an outline has it as the engine would: it only keeps or drops its arm, and trims no text beside it.
    pub fn is_plain(&self, text: &str) -> bool {
        let written = &text[self.range.clone()];
        let trims = written[1..].starts_with("{-")
            || written[1..].starts_with("%-")
            || ["-}}", "-%}", "~}"]
                .iter()
                .any(|end| written.ends_with(end))
            || written[1..].starts_with("{~");
        match self.role {
            Role::Value => true,
            _ if self.engine == Engine::Erb => own_line(text.as_bytes(), &self.range).is_some(),
            Role::Open if !matches!(keyword(written), "if" | "for" | "range" | "with") => false,
            Role::Silent if keyword(written) == "endset" => false,
            _ => !trims || own_line(text.as_bytes(), &self.range).is_some(),
        }
    }
}

/// Whose markers are looked for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sought {
    AnyEngine,
    CloudInit,
}

pub fn scan(text: &str) -> Vec<Marker> {
    scan_for(text, Sought::AnyEngine)
}

/// The markers of a text that cloud-init will render.
pub fn scan_jinja(text: &str) -> Vec<Marker> {
    scan_for(text, Sought::CloudInit)
}

fn scan_for(text: &str, sought: Sought) -> Vec<Marker> {
    let (mut markers, mut at) = (Vec::new(), 0);
    while let Some(next) = text.as_bytes()[at..]
        .iter()
        .position(|byte| matches!(byte, b'$' | b'{' | b'_' | b'<'))
    {
        at += next;
        let marker = match sought {
            Sought::CloudInit => braces(text, at, sought),
            Sought::AnyEngine => marker_at(text, at),
        };
        at = match &marker {
            Some(marker)
                if keyword(&text[marker.range.clone()]) == "raw" && marker.role == Role::Silent =>
            {
                let end = text[at..]
                    .find("endraw")
                    .and_then(|length| text[..at + length].rfind("{%"));
                end.map_or(text.len(), |end| end.max(marker.range.end))
            }
            Some(marker) => marker.range.end,
            None => at + 1,
        };
        markers.extend(marker);
    }
    markers
}

/// The markers of the engines that leave jinja's alone.
pub fn around_jinja(text: &str, jinja: &[Marker]) -> Vec<Marker> {
    let is_apart = |range: &Range<usize>| {
        let next = jinja.get(jinja.partition_point(|own| own.range.end <= range.start));
        next.is_none_or(|own| own.range.start >= range.end)
    };
    let mut markers = scan(text);
    markers.retain(|marker| {
        matches!(marker.engine, Engine::Terraform | Engine::Substitution) && is_apart(&marker.range)
    });
    markers
}

fn marker_at(text: &str, at: usize) -> Option<Marker> {
    let before = at.checked_sub(1).map(|before| text.as_bytes()[before]);
    let value = |length: usize, engine| Marker {
        range: at..at + length,
        role: Role::Value,
        engine,
        is_conclusive: false,
    };
    let word = |from: usize| {
        text[from..]
            .bytes()
            .take(200)
            .take_while(|b| b.is_ascii_alphanumeric() || *b == b'_')
            .count()
    };
    match &text.as_bytes()[at..] {
        [b'<', b'%', ..] => erb(text, at),
        [b'$', ..] if before == Some(b'$') => None,
        [b'$', b'{', ..] => {
            let length = shell_marker(text, at)
                .or_else(|| terraform_marker(text, at))?
                .len();
            let expression = text[at + 2..at + length].trim_start_matches([' ', '~']);
            let is_conclusive = TERRAFORM_FUNCTIONS
                .iter()
                .any(|name| expression.starts_with(name));
            Some(Marker {
                is_conclusive,
                ..value(length, Engine::Terraform)
            })
        }
        [b'$', b'A'..=b'Z' | b'a'..=b'z', ..] => {
            Some(value(1 + word(at + 1), Engine::Substitution))
        }
        [b'_', b'_', b'A'..=b'Z' | b'a'..=b'z', ..] if text[at..at + word(at)].ends_with("__") => {
            Some(value(word(at), Engine::Substitution))
        }
        [b'{', ..] if before == Some(b'%') && !text[..at].ends_with("%%") => {
            let range = terraform_marker(text, at - 1)?;
            let role = role_of(keyword(&text[range.clone()]))?;
            Some(Marker {
                range,
                role,
                engine: Engine::Terraform,
                is_conclusive: true,
            })
        }
        _ => braces(text, at, Sought::AnyEngine),
    }
}

fn erb(text: &str, at: usize) -> Option<Marker> {
    let rest = &text.as_bytes()[at..text.len().min(at + LONGEST_MARKER)];
    let range = at..at + 4 + memchr::memmem::find(&rest[2..], b"%>")?;
    let code = text[at + 2..range.end - 2].trim_matches(['-', ' ']);
    let role = match code.split(' ').next().unwrap_or_default() {
        _ if code.starts_with('=') => Role::Value,
        "if" | "unless" | "for" | "case" => Role::Open,
        "else" | "elsif" | "when" => Role::Else,
        "end" | "}" => Role::Close,
        // A lone name is there to be replaced.
        name if name == code
            && name
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') =>
        {
            Role::Value
        }
        _ if code.ends_with(" do")
            || (code.ends_with('|') && (code.contains(" do ") || code.contains('{'))) =>
        {
            Role::Open
        }
        _ => Role::Silent,
    };
    Some(Marker {
        range,
        role,
        engine: Engine::Erb,
        is_conclusive: false,
    })
}

/// Where `close` stands, outside the strings of an action.
fn end_of_action(rest: &[u8], close: &[u8]) -> Option<usize> {
    let mut quote = None;
    let outside = (2..rest.len()).find(|&at| {
        match (quote, rest[at]) {
            (None, byte @ (b'"' | b'`')) => quote = Some(byte),
            (Some(open), byte) if open == byte => quote = None,
            _ => {}
        }
        (quote.is_none() && rest[at..].starts_with(close)) || rest[at] == b'\n'
    });
    let in_one_line = outside.filter(|&at| rest[at] != b'\n');
    in_one_line.or_else(|| Some(2 + memchr::memmem::find(&rest[2..], close)?))
}

/// `${NAME:="a"}`, as `envsubst` reads it. Its quotes need not pair up as Terraform's do.
fn shell_marker(text: &str, start: usize) -> Option<Range<usize>> {
    let rest = &text.as_bytes()[start..text.len().min(start + LONGEST_MARKER)];
    let name = rest[2..]
        .iter()
        .take_while(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || **byte == b'_')
        .count();
    if name == 0 || !b":=-#%".contains(rest.get(2 + name)?) {
        return None;
    }
    let end = memchr::memchr2(b'}', b'\n', rest).filter(|&end| rest[end] == b'}')?;
    Some(start..start + end + 1)
}

fn terraform_marker(text: &str, start: usize) -> Option<Range<usize>> {
    let within = &text.as_bytes()[..text.len().min(start + LONGEST_MARKER)];
    Some(start..terraform::marker_end(within, start)? + 1)
}

/// The marker's whole line, if nothing else is on it.
pub fn own_line(text: &[u8], marker: &Range<usize>) -> Option<Range<usize>> {
    let blanks_before = text[..marker.start]
        .iter()
        .rev()
        .take_while(|byte| b" \t".contains(byte))
        .count();
    let blanks_after = text[marker.end..]
        .iter()
        .take_while(|byte| b" \t\r".contains(byte))
        .count();
    let start = marker.start - blanks_before;
    let end = marker.end + blanks_after;
    let is_alone =
        (start == 0 || text[start - 1] == b'\n') && matches!(text.get(end), None | Some(b'\n'));
    is_alone.then(|| start..text.len().min(end + 1))
}

fn inside(marker: &str) -> &str {
    marker
        .get(2..)
        .unwrap_or_default()
        .trim_start_matches(['-', '~', '+', ' '])
}

fn keyword(marker: &str) -> &str {
    inside(marker)
        .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        .next()
        .unwrap_or_default()
}

fn role_of(keyword: &str) -> Option<Role> {
    match keyword {
        "if" | "for" | "range" | "with" | "define" | "block" | "macro" | "filter" | "call" => {
            Some(Role::Open)
        }
        "else" | "elif" => Some(Role::Else),
        "end" | "endif" | "endfor" | "endwith" | "endblock" | "endmacro" | "endfilter"
        | "endcall" => Some(Role::Close),
        _ => None,
    }
}

fn braces(text: &str, at: usize, sought: Sought) -> Option<Marker> {
    let is_jinja = sought == Sought::CloudInit;
    let rest = &text.as_bytes()[at..text.len().min(at + LONGEST_MARKER)];
    let close: &[u8] = match rest {
        [b'{', b'{', ..] => b"}}",
        [b'{', b'%', ..] => b"%}",
        [b'{', b'#', ..] if is_jinja => b"#}",
        _ => return None,
    };
    let range = at..at + 2 + end_of_action(rest, close)?;
    let marker = &text[range.clone()];
    let is_go = !is_jinja && close == b"}}";
    let role = match close[0] {
        b'%' => role_of(keyword(marker)).unwrap_or(if keyword(marker) == "include" {
            Role::Value
        } else {
            Role::Silent
        }),
        b'#' => Role::Silent,
        _ if is_go
            && (inside(marker).starts_with("/*")
                || marker.contains(":=") && inside(marker).starts_with('$')) =>
        {
            Role::Silent
        }
        // Mustache and Handlebars.
        _ if is_go && inside(marker).starts_with(['#', '^']) => Role::Open,
        _ if is_go && inside(marker).starts_with('/') => Role::Close,
        _ if is_go => role_of(keyword(marker)).unwrap_or(Role::Value),
        _ => Role::Value,
    };
    let engine = match is_jinja || reads_instance_data(marker) {
        true => Engine::CloudInit,
        false
            if is_go
                && (role != Role::Value
                    || inside(marker).starts_with(['.', '$'])
                    || marker.contains(" .")) =>
        {
            Engine::Go
        }
        false => Engine::Jinja,
    };
    Some(Marker {
        range,
        role,
        engine,
        is_conclusive: false,
    })
}

fn reads_instance_data(marker: &str) -> bool {
    // Helm writes such an expression out from inside a string.
    if inside(marker).starts_with(['"', '`']) {
        return false;
    }
    let mut words = inside(marker).split([' ', '(']);
    words.any(|word| {
        INSTANCE_DATA.iter().any(|name| {
            word.starts_with(name) && (name.len() == 3 || !word[name.len()..].starts_with('_'))
        })
    })
}

/// The first expression that only cloud-init's jinja could fill in.
pub fn instance_data_marker(text: &str) -> Option<Range<usize>> {
    let is_jinja = |at: usize| {
        braces(text, at, Sought::AnyEngine).filter(|marker| marker.engine == Engine::CloudInit)
    };
    memchr::memchr_iter(b'{', text.as_bytes())
        .find_map(is_jinja)
        .map(|marker| marker.range)
}
