//! systemd units.

mod contents;
mod cycles;
pub mod enabling;

use super::written::Written;
use crate::boot::Boot;
use crate::diagnostic::Report;

pub fn check(boot: &Boot, written: &[Written], report: &mut Report) {
    for file in written {
        contents::lines(boot, file, report);
    }
    let units = contents::by_unit(written);
    for (name, pieces) in &units {
        contents::whole(boot, name, pieces, report);
    }
    cycles::cycles(&units, report);
}
