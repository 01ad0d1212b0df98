//! The library's `unpack`.

use std::num::NonZeroUsize;

use super::error::{self, Error};
use super::input::{InMemory, Input, path_of};
use crate::boot::guest_files;
use crate::ops::finding::with_messages;
use crate::ops::input::{self, OnDamage, Selection};
use crate::ops::unpack::opened_parts;
use crate::payload::Delivered;

/// What [`unpack`] is to take apart.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct UnpackRequest {
    /// A payload in any encoding, or a document that holds payloads.
    pub payload: Input,
    /// Which payload to take from a document that holds several, from 1. `None` takes the first.
    pub select: Option<NonZeroUsize>,
}

impl UnpackRequest {
    /// Takes this apart.
    pub fn new(payload: Input) -> Self {
        Self {
            payload,
            select: None,
        }
    }
}

/// What [`unpack`] found inside. Nothing in it is masked.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unpacked {
    /// The parts of the payload in order, or its one bare document.
    pub parts: Vec<Part>,
    /// The files and units that the payload writes on the guest, as far as their content is inside it.
    pub files: Vec<GuestFile>,
    /// How many payloads the input holds.
    pub payloads: usize,
}

/// One part of a payload.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Part {
    /// The name in its header. It is the payload's own text, so do not use it as a path unchecked.
    pub filename: Option<String>,
    /// Its MIME type, such as `text/cloud-config`.
    pub content_type: String,
    /// Its body, decoded.
    pub bytes: Vec<u8>,
}

/// A file that a payload writes.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct GuestFile {
    /// Its absolute path on the guest. It is the payload's own text, so do not write to it unchecked.
    pub path: String,
    /// Its content, decoded.
    pub bytes: Vec<u8>,
}

/// Takes a payload apart, through any stack of base64, gzip and MIME.
///
/// ```
/// use userdata::{Input, PackRequest, UnpackRequest};
///
/// let config = "#cloud-config\nwrite_files: [{path: /etc/motd, content: hello}]\n";
/// let mut request = PackRequest::new([Input::new("web.yaml", config)]);
/// request.gzip = Some(true);
/// let payload = Input::new("user-data", userdata::pack(&request)?.bytes);
///
/// let unpacked = userdata::unpack(&UnpackRequest::new(payload))?;
/// assert_eq!(unpacked.parts[0].bytes, config.as_bytes());
/// assert_eq!(unpacked.files[0].path, "/etc/motd");
/// assert_eq!(unpacked.files[0].bytes, b"hello");
/// # Ok::<(), userdata::Error>(())
/// ```
///
/// # Errors
///
/// The call fails with [`ErrorKind::Data`](crate::ErrorKind::Data) if the payload is damaged or past a limit on
/// input, or if `select` names one that is not there.
pub fn unpack(request: &UnpackRequest) -> Result<Unpacked, Error> {
    error::run(|| {
        let files = InMemory::of([&request.payload])?;
        let selection = Selection {
            number: request.select,
            ..Selection::default()
        };
        let done = with_messages(|messages| {
            let root = selection.load_with(
                &input::Input::File(path_of(&request.payload)),
                input::ParseOptions::new(&files),
                messages,
            )?;
            let payload = selection.choose_sound(&root, OnDamage::Refuse, messages)?;
            Ok(Unpacked {
                parts: opened_parts(payload).iter().map(part).collect(),
                files: guest_files(payload)
                    .into_iter()
                    .map(|(path, bytes)| GuestFile { path, bytes })
                    .collect(),
                payloads: root.payloads().len(),
            })
        })?;
        Ok(done.result)
    })
}

fn part(part: &Delivered) -> Part {
    Part {
        filename: part.filename().map(str::to_owned),
        content_type: part.content_type().into(),
        bytes: part.layer.raw().bytes().to_vec(),
    }
}
