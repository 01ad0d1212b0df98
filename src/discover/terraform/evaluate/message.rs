//! The parts of a `cloudinit_config`.

use super::{Evaluator, Scope};
use crate::discover::site::SitePart;
use crate::discover::terraform::block::Block;
use crate::discover::terraform::value::{Data, Value};

pub fn parts(message: &Block, scope: &Scope, evaluator: &mut Evaluator) -> Vec<SitePart> {
    let mut parts = Vec::new();
    for block in &message.blocks {
        let (Some(collection), Some(body)) = (block.get("for_each"), block.blocks.first()) else {
            parts.extend(part(block, scope, evaluator));
            continue;
        };
        let collection = evaluator.value(collection, scope);
        let pairs = match collection.pairs() {
            Ok(pairs) if pairs.is_empty() && evaluator.wakes_loop() => vec![collection.any_pair()],
            Ok(pairs) => pairs,
            Err(_) if evaluator.guess(&collection.span.text()) == Ok(true) => {
                vec![collection.any_pair()]
            }
            Err(_) => Vec::new(),
        };
        for (key, value) in pairs {
            let mut inner = scope.clone();
            inner.names.push((
                block.label(0).into(),
                Value::map_of([("key", key), ("value", value)], &collection.span),
            ));
            parts.extend(part(body, &inner, evaluator));
        }
    }
    parts
}

fn part(block: &Block, scope: &Scope, evaluator: &mut Evaluator) -> Option<SitePart> {
    let content = evaluator.value(block.get("content")?, scope);
    let mut setting = |name| match block.get(name).map(|expr| evaluator.value(expr, scope)) {
        None
        | Some(Value {
            data: Data::Null(_),
            ..
        }) => Some(None),
        Some(value) => value
            .known_text()
            .map(|text| (!text.is_empty()).then_some(text)),
    };
    let settings = ["content_type", "merge_type", "filename"].map(&mut setting);
    let [Some(declared), Some(merge_type), filename] = settings else {
        return Some(SitePart::unknown(&content.span));
    };
    Some(SitePart {
        text: content.text().with_missing_lines(),
        span: content.span,
        declared: declared.as_deref().map(without_parameters),
        merge_type,
        filename: filename.flatten(),
    })
}

/// The provider's output, less what is not known and less the headers that it does not always write.
pub fn least_text(message: &Block, scope: &Scope, evaluator: &mut Evaluator) -> Vec<u8> {
    let mut text =
        b"Content-Type: multipart/mixed; boundary=\"\"\nMIME-Version: 1.0\r\n\r\n".to_vec();
    for part in parts(message, scope, evaluator) {
        let declared = part.declared.as_deref().unwrap_or("text/plain");
        text.extend(format!("--\r\nContent-Transfer-Encoding: 7bit\r\nContent-Type: {declared}\r\nMime-Version: 1.0\r\n\r\n").bytes());
        if evaluator
            .context
            .budget
            .spend_bytes(part.text.len())
            .is_ok()
        {
            text.extend(part.text.bytes());
        }
    }
    text
}

fn without_parameters(content_type: &str) -> String {
    content_type
        .split(';')
        .next()
        .unwrap_or_default()
        .trim()
        .to_lowercase()
}
