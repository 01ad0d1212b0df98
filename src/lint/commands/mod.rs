//! Commands and scripts.

pub mod guests;
pub mod needs;
pub mod order;
pub mod other_names;
mod programs;
mod shebang;
mod spelling;

pub use programs::{not_executable, unread_scripts, with_execute_bits};
pub use shebang::executable;
pub use spelling::spelling;
