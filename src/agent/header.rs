//! cloud-init's content types, and the first lines that stand for them.

use crate::syntax::codec::text;

pub const CLOUD_CONFIG: &str = "text/cloud-config";
pub const ARCHIVE: &str = "text/cloud-config-archive";
pub const JSONP: &str = "text/cloud-config-jsonp";
pub const INCLUDE: &str = "text/x-include-url";
pub const INCLUDE_ONCE: &str = "text/x-include-once-url";
pub const SCRIPT: &str = "text/x-shellscript";
pub const BOOTHOOK: &str = "text/cloud-boothook";
pub const JINJA: &str = "text/jinja2";
pub const PART_HANDLER: &str = "text/part-handler";
pub const PLAIN: &str = "text/plain";
pub const MESSAGE: &str = "message/rfc822";
pub const GZIP: &str = "application/gzip";
pub const IGNITION: &str = "application/vnd.coreos.ignition+json";
pub const NODE_CONFIG: &str = "application/node.eks.aws";

/// In the order in which their directories run. No first line stands for these.
pub const SCRIPTS_BY_FREQUENCY: [&str; 3] = [
    "text/x-shellscript-per-once",
    "text/x-shellscript-per-boot",
    "text/x-shellscript-per-instance",
];

/// Longest first, since the longest match decides.
const PREFIXES: [(&str, &str); 9] = [
    ("#cloud-config-archive", ARCHIVE),
    ("#cloud-config-jsonp", JSONP),
    ("## template: jinja", JINJA),
    ("#cloud-boothook", BOOTHOOK),
    ("#cloud-config", CLOUD_CONFIG),
    ("#include-once", INCLUDE_ONCE),
    ("#part-handler", PART_HANDLER),
    ("#include", INCLUDE),
    ("#!", SCRIPT),
];

/// As cloud-init's `type_from_starts_with`: case and leading white space do not count.
pub fn type_of(bytes: &[u8]) -> Option<&'static str> {
    let start = bytes.trim_ascii_start();
    PREFIXES
        .iter()
        .find(|(prefix, _)| text::starts_with_ignoring_case(start, prefix))
        .map(|(_, name)| *name)
}

pub fn handled_types() -> impl Iterator<Item = &'static str> + Clone {
    PREFIXES
        .iter()
        .map(|(_, name)| *name)
        .chain(SCRIPTS_BY_FREQUENCY)
}

pub fn is_handled(content_type: &str) -> bool {
    handled_types().any(|name| name == content_type)
}

pub fn is_script(content_type: &str) -> bool {
    content_type == SCRIPT || SCRIPTS_BY_FREQUENCY.contains(&content_type)
}

/// Whether a part of this type holds other parts.
pub fn is_container(content_type: &str) -> bool {
    content_type.starts_with("multipart/") || content_type == MESSAGE
}

pub fn is_gzip(content_type: &str) -> bool {
    let subtypes = [
        "gzip",
        "gzip-compressed",
        "gzipped",
        "x-compress",
        "x-compressed",
        "x-gunzip",
        "x-gzip",
        "x-gzip-compressed",
    ];
    content_type
        .strip_prefix("application/")
        .is_some_and(|subtype| subtypes.contains(&subtype))
}

/// The type that cloud-init gives a MIME part: only vague types, and plain scripts, are looked at again.
pub fn effective_type(declared: Option<&str>, body: &[u8]) -> String {
    let declared = declared.unwrap_or(PLAIN);
    let is_vague = matches!(declared, PLAIN | SCRIPT | "text/x-not-multipart");
    if !is_vague {
        return declared.to_owned();
    }
    type_of(body).unwrap_or(declared).to_owned()
}

/// The first line that `line` was meant to be, where cloud-init does not recognise it.
pub fn intended_by(line: &str) -> Option<&'static str> {
    let line = line.trim();
    if line.starts_with("# !/")
        || line.starts_with("!#/")
        || line.starts_with("#/bin/")
        || line.starts_with("!/bin/")
    {
        return Some("#!");
    }
    let letters = |text: &str| {
        text.chars()
            .filter(char::is_ascii_alphanumeric)
            .collect::<String>()
            .to_lowercase()
    };
    let written = letters(line.get(..40).map_or(line, |_| ""));
    let is_close = |prefix: &&str| match letters(prefix) {
        wanted if wanted.len() < 11 || wanted.len().abs_diff(written.len()) > 2 => false,
        wanted => {
            strsim::osa_distance(&written, &wanted) <= 2
                && (line.starts_with('#') || written == wanted)
        }
    };
    // A key, such as `include:`, is no header.
    if line.ends_with(':') {
        return None;
    }
    let exact = PREFIXES.iter().map(|(prefix, _)| *prefix).find(is_close);
    exact.or((written == "cloudinit" && line.starts_with('#')).then_some("#cloud-config"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_header_decides_the_type() {
        for (text, expected) in [
            ("#cloud-config-archive\n", Some(ARCHIVE)),
            ("\n#Cloud-ConfigXYZ\n", Some(CLOUD_CONFIG)),
            ("# cloud-config\n", None),
        ] {
            assert_eq!(type_of(text.as_bytes()), expected, "{text:?}");
        }
    }

    #[test]
    fn a_damaged_header_is_told_from_a_comment() {
        for (line, expected) in [
            ("#cloud_config", Some("#cloud-config")),
            ("##template:jinja", Some("## template: jinja")),
            ("# !/bin/sh", Some("#!")),
            ("# cloud config for the web tier", None),
        ] {
            assert_eq!(intended_by(line), expected, "{line}");
        }
    }
}
