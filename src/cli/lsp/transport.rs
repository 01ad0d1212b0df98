//! The protocol's frames. They are read here because lsp-server allocates whatever `Content-Length` says.

use std::io::{self, BufRead, Read, Write};

use serde_json::Value as Json;

use crate::source::limits::INPUT_BYTES;

/// JSON may spell a document of the largest size in about twice its bytes.
const MOST_BYTES: u64 = 2 * INPUT_BYTES as u64;
const LONGEST_HEADER: u64 = 1024;

pub enum Frame {
    Message(Json),
    /// Why it cannot be read. The stream goes on after it.
    Malformed(String),
    End,
}

pub fn read(input: &mut impl BufRead) -> io::Result<Frame> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        if input.take(LONGEST_HEADER).read_until(b'\n', &mut line)? == 0 {
            return Ok(Frame::End);
        }
        let line = String::from_utf8_lossy(&line).trim().to_lowercase();
        if line.is_empty() {
            break;
        }
        // The body of a frame without a length runs into the next header.
        if let Some((_, value)) = line.rsplit_once("content-length:") {
            length = value.trim().parse::<u64>().ok();
        }
    }
    let Some(length) = length else {
        return Ok(Frame::Malformed(
            "the message has no `Content-Length`".into(),
        ));
    };
    if length > MOST_BYTES {
        io::copy(&mut input.take(length), &mut io::sink())?;
        return Ok(Frame::Malformed(format!(
            "the message is over the limit of {MOST_BYTES} bytes"
        )));
    }
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body)?;
    Ok(serde_json::from_slice(&body)
        .map_or_else(|error| Frame::Malformed(error.to_string()), Frame::Message))
}

pub fn write(output: &mut impl Write, message: &Json) -> io::Result<()> {
    let body = message.to_string();
    write!(output, "Content-Length: {}\r\n\r\n{body}", body.len())?;
    output.flush()
}
