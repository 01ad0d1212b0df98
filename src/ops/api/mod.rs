//! The library. Its types are a promise, so they are its own, and no internal type shows through them.

mod error;
mod finding;
mod input;
mod measuring;
mod packing;
mod unpacking;
mod validating;

pub use error::{Error, ErrorKind};
pub use finding::{Finding, Severity};
#[cfg(feature = "cli")]
pub(crate) use input::InMemory;
pub use input::Input;
pub use measuring::{MeasureRequest, Measurement, measure};
pub use packing::{PackRequest, Packed, pack};
pub use unpacking::{GuestFile, Part, UnpackRequest, Unpacked, unpack};
pub use validating::{ValidateRequest, Validation, validate};
