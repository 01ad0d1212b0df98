//! How a part of a payload is typed and named by what carries it.

use crate::source::Span;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Carrier {
    Mime {
        /// It is base64 or quoted-printable.
        is_encoded: bool,
        /// Only its `Content-Type` names it.
        is_named_by_type: bool,
    },
    Archive,
    /// `FILE:TYPE`, or a part in a Terraform query.
    Argument,
    /// An entry of `parts.yaml`.
    Manifest(Listing),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Listing {
    /// Tells the manifests of one request apart.
    pub folder: usize,
    /// The entry is as `unpack` writes them, so it is a part of a payload that already exists.
    pub is_unpacked: bool,
    /// Its body is exempt from repairs.
    pub verbatim: bool,
}

#[derive(Debug, Clone)]
pub struct PartHeaders {
    pub carrier: Carrier,
    pub declared: Option<String>,
    pub filename: Option<String>,
    /// Those that say more than how the part is typed, named and encoded.
    pub headers: Vec<Header>,
    /// Where its type is declared, or would be.
    pub span: Span,
}

#[derive(Debug, Clone)]
pub struct Header {
    pub name: String,
    pub value: String,
    pub span: Span,
}

impl PartHeaders {
    pub fn listing(&self) -> Option<Listing> {
        match self.carrier {
            Carrier::Manifest(listing) => Some(listing),
            _ => None,
        }
    }

    pub fn launch_index(&self) -> Option<&Header> {
        self.headers
            .iter()
            .find(|header| header.name.eq_ignore_ascii_case("Launch-Index"))
    }

    /// cloud-init looks these names up with their case.
    pub fn merge_type(&self) -> Option<&Header> {
        let named = |name: &str| {
            self.headers
                .iter()
                .rfind(|header| header.name == name && !header.value.is_empty())
        };
        named("Merge-Type").or_else(|| named("X-Merge-Type"))
    }
}
