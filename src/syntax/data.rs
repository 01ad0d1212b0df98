//! JSON, TOML and YAML, which a program refuses as a whole.

use super::fault::Fault;
use crate::source::Src;
use crate::source::limits::Budget;
use crate::syntax::doc::yaml::{self, Dialect};
use crate::syntax::doc::{json, toml};

pub fn json(source: &Src) -> Option<Fault> {
    let fault = json::parse(source)
        .err()
        .filter(|fault| fault.limit.is_none())?;
    // Some programs take comments, or one value on each line.
    let text = source.text()?;
    let is_dialect = text
        .lines()
        .any(|line| line.trim_start().starts_with(['/', '#']) || line.contains(" // "))
        || text.contains("}\n{");
    (!is_dialect).then(|| {
        Fault::new(
            fault.range,
            format!("this file is not JSON: {}", fault.message),
            fault.help,
        )
        .suggesting(fault.suggestion)
    })
}

pub fn toml(source: &Src) -> Option<Fault> {
    source.text()?;
    let fault = toml::parse(source).err()?;
    Some(Fault::new(
        fault.range,
        format!("this file is not TOML: {}", fault.message),
        fault.help,
    ))
}

/// It is not known which reader the program has, so both must refuse it.
pub fn yaml(source: &Src) -> Option<Fault> {
    let fault = |dialect| {
        yaml::parse_all(source, dialect, &mut Budget::default())
            .fault
            .filter(|fault| fault.limit.is_none())
    };
    // Both readers must refuse it.
    let (fault, _) = (fault(Dialect::Go)?, fault(Dialect::PyYaml)?);
    Some(Fault::new(
        fault.range,
        format!("this file is not YAML: {}", fault.message),
        fault.help,
    ))
}
