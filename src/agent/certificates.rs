//! Bundles of certificate authorities, as Ignition reads them with Go's `pem` and `x509`.

use crate::syntax::codec::base64;

/// The version, which may be missing, comes before these six.
const LEAST_FIELDS: usize = 6;
const SEQUENCE: u8 = 0x30;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    NoBlock,
    BrokenBlock,
    NotACertificate,
    TextAfterLast,
}

impl Fault {
    pub fn cause(self) -> &'static str {
        match self {
            Self::NoBlock => "is not a PEM certificate",
            Self::BrokenBlock => "has a PEM block that is indented, folded or cut short",
            Self::NotACertificate => "has a PEM block that is not one whole certificate",
            Self::TextAfterLast => "has text or an empty line after its last PEM block",
        }
    }

    pub fn remedy(self) -> &'static str {
        match self {
            Self::NoBlock => {
                "convert it with `openssl x509 -inform DER -outform PEM`, or paste it from `-----BEGIN CERTIFICATE-----` on"
            }
            Self::BrokenBlock | Self::NotACertificate => {
                "embed the certificate again, exactly as `openssl x509 -in FILE` prints it"
            }
            Self::TextAfterLast => "end it right after the last `-----END CERTIFICATE-----` line",
        }
    }
}

pub fn fault(bundle: &[u8]) -> Option<Fault> {
    let text = String::from_utf8_lossy(bundle);
    // What would be wrong if the bundle ended here. Go passes over anything that a sound block follows.
    let mut pending = None;
    let mut has_block = false;
    let mut open: Option<(&str, String)> = None;
    for line in text.lines().map(|line| line.trim_end_matches([' ', '\t'])) {
        let label = |word| line.strip_prefix(word)?.strip_suffix("-----");
        if line.contains("-----BEGIN") {
            pending = Some(Fault::BrokenBlock);
        }
        pending.get_or_insert(if has_block {
            Fault::TextAfterLast
        } else {
            Fault::NoBlock
        });
        if let Some(name) = label("-----BEGIN ") {
            open = Some((name, String::new()));
        } else if let Some(name) = label("-----END ") {
            let Some((_, digits)) = open.take().filter(|(opened, _)| *opened == name) else {
                continue;
            };
            let Some(der) = base64::decode_strict(digits.as_bytes()) else {
                continue;
            };
            if !is_certificate(&der) {
                return Some(Fault::NotACertificate);
            }
            (pending, has_block) = (None, true);
        } else if let Some((_, digits)) = &mut open
            && !(digits.is_empty() && line.contains(':'))
        {
            digits.extend(line.split([' ', '\t']));
        }
    }
    pending
}

/// By its outline only, so that nothing that Go accepts is refused.
fn is_certificate(der: &[u8]) -> bool {
    let Some([(SEQUENCE, certificate)]) = elements(der)
        .as_deref()
        .and_then(|all| <[_; 1]>::try_from(all).ok())
    else {
        return false;
    };
    match elements(certificate).as_deref() {
        Some([(SEQUENCE, signed), (SEQUENCE, _), _, ..]) => {
            elements(signed).is_some_and(|fields| fields.len() >= LEAST_FIELDS)
        }
        _ => false,
    }
}

/// The tag and content of each DER element, if they fill the bytes exactly.
fn elements(mut bytes: &[u8]) -> Option<Vec<(u8, &[u8])>> {
    let mut found = Vec::new();
    while let [tag, first, rest @ ..] = bytes {
        let (digits, rest) = match first {
            0..=0x7f => (std::slice::from_ref(first), rest),
            0x81..=0x84 => rest.split_at_checked(usize::from(first & 0x7f))?,
            _ => return None,
        };
        let (content, after) = rest.split_at_checked(
            digits
                .iter()
                .fold(0, |length, &digit| length << 8 | usize::from(digit)),
        )?;
        found.push((*tag, content));
        bytes = after;
    }
    bytes.is_empty().then_some(found)
}
