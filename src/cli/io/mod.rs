//! All access to files and the standard streams.

mod files;
mod git_index;
mod output;
mod replace;
mod streams;
mod walk;

pub use files::LocalFiles;
pub use output::{refuse_unless_empty, write, write_folder, write_shared};
pub use replace::replace;
pub use streams::{
    print, print_json, print_messages, set_colour, stdin_is_terminal, stdout_is_terminal, tell,
    tell_error, tell_messages, tell_notes,
};
