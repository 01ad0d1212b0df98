pub mod codec;
pub mod diagnostic;
pub mod doc;
pub mod format;
pub mod limits;
pub mod provider;
pub mod source;
pub mod wording;
