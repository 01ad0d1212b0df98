//! The content that a `write_files` entry puts on disk.

use crate::source::limits::{Budget, Limit};
use crate::source::{Source, Src};
use crate::syntax::codec::{base64, gzip};
use crate::syntax::doc::{Node, Value};

pub enum Error {
    Over(Limit),
    /// What is wrong, and the fix.
    Undecodable(String, &'static str),
}

/// How an entry's content is stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    Plain,
    Base64,
    Gzip,
    Base64OfGzip,
}

impl Encoding {
    pub fn of(file: &Node) -> Self {
        let Some(name) = file.str_at("encoding") else {
            return Self::Plain;
        };
        match name.trim().to_lowercase().as_str() {
            "b64" | "base64" => Self::Base64,
            "gz" | "gzip" => Self::Gzip,
            "gz+base64" | "gzip+base64" | "gz+b64" | "gzip+b64" => Self::Base64OfGzip,
            _ => Self::Plain,
        }
    }

    pub fn has_base64(self) -> bool {
        matches!(self, Self::Base64 | Self::Base64OfGzip)
    }

    pub fn has_gzip(self) -> bool {
        matches!(self, Self::Gzip | Self::Base64OfGzip)
    }
}

/// `None` where the content is absent or a placeholder.
pub fn content(file: &Node, budget: &mut Budget) -> Result<Option<Src>, Error> {
    let Some((node, written)) = file
        .get("content")
        .and_then(|node| Some((node, node.known_content()?)))
    else {
        return Ok(None);
    };
    if file.get("encoding").is_some_and(Node::is_unknown) {
        return Ok(None);
    }
    let encoding = Encoding::of(file);
    let (is_base64, is_gzip) = (encoding.has_base64(), encoding.has_gzip());
    let mut content = written.clone();
    if is_base64 {
        let decoded = if written.bytes().is_ascii() {
            base64::decode_like_python(written.bytes())
        } else {
            None
        };
        let bytes = decoded.ok_or_else(|| {
            Error::Undecodable(
                "it is not padded base64".into(),
                "encode the content, or remove `encoding` if it is plain text",
            )
        })?;
        budget.spend_bytes(bytes.len()).map_err(Error::Over)?;
        content = Source::decoded(&node.span, "base64", bytes);
    }
    if is_gzip {
        let bytes = match gzip::decompress(content.bytes(), gzip::Reader::Python, budget) {
            Ok(bytes) => bytes,
            Err(gzip::Error::Over(limit)) => return Err(Error::Over(limit)),
            Err(gzip::Error::Damaged(cause)) => {
                let help = help_for_gzip(file, content.bytes(), encoding);
                return Err(Error::Undecodable(format!("it is not gzip: {cause}"), help));
            }
        };
        content = Source::decoded(
            &node.span,
            if is_base64 { "base64 and gzip" } else { "gzip" },
            bytes,
        );
    }
    Ok(Some(content))
}

/// Whether an entry declares plain `gzip` for what is base64 of gzip.
pub fn lacks_base64(file: &Node) -> bool {
    !Encoding::of(file).has_base64()
        && file
            .str_at("content")
            .is_some_and(|text| text.starts_with("H4sI"))
}

fn help_for_gzip(file: &Node, bytes: &[u8], encoding: Encoding) -> &'static str {
    if gzip::has_magic(bytes) {
        "compress the content again"
    } else if encoding.has_base64() {
        "compress the content first, or use `encoding: b64`"
    } else if lacks_base64(file) {
        "this is base64 of gzip; use `encoding: gz+b64`"
    } else {
        "plain `gzip` takes a `!!binary` value; use `gz+b64`, or remove `encoding`"
    }
}

/// The mode that a value of `permissions` gives, unless it is unreadable.
pub fn mode(permissions: &Node) -> Option<u32> {
    let mode = match &permissions.value {
        Value::Int(number) => u32::try_from(*number).ok()?,
        Value::Str(text) => u32::from_str_radix(text.trim().trim_start_matches("0o"), 8).ok()?,
        _ => return None,
    };
    (mode <= 0o7777).then_some(mode)
}

/// `root` with each file that can be decoded spelled as `value` of its content, and without its `encoding`.
pub fn decoded(root: &Node, value: impl Fn(&Src) -> Value) -> Node {
    let (mut root, mut budget) = (root.clone(), Budget::default());
    for file in root
        .get_mut("write_files")
        .and_then(Node::items_mut)
        .into_iter()
        .flatten()
    {
        if let Ok(Some(content)) = content(file, &mut budget) {
            file.set(
                "content",
                Node::new(&file.span_of("content").clone(), value(&content)),
            );
            file.remove("encoding");
        }
    }
    root
}
