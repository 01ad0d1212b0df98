//! Checks the fragments that its arguments name, and prints their payload for AWS.
//!
//! `cargo run --example embed -- samples/cloud-init/*`

use std::error::Error;
use std::io::{self, Write};
use std::{env, fs};

use userdata::{Input, MeasureRequest, PackRequest, UnpackRequest, ValidateRequest};

fn main() -> Result<(), Box<dyn Error>> {
    let mut fragments = Vec::new();
    for path in env::args().skip(1) {
        fragments.push(Input::new(&path, fs::read(&path)?));
    }

    let mut checks = ValidateRequest::new(fragments.clone());
    checks.together = true;
    let validation = userdata::validate(&checks)?;
    for finding in &validation.findings {
        eprintln!("{finding}");
    }
    if !validation.passes {
        return Err("the fragments would boot wrong".into());
    }

    let mut packing = PackRequest::new(fragments);
    packing.provider = Some("aws".into());
    let payload = Input::new("user-data", userdata::pack(&packing)?.bytes);

    let size = userdata::measure(&MeasureRequest::new(payload.clone(), "aws"))?;
    let inside = userdata::unpack(&UnpackRequest::new(payload.clone()))?;
    eprintln!("{} parts in {} bytes", inside.parts.len(), size.bytes);
    Ok(io::stdout().write_all(&payload.bytes)?)
}
