//! `generate`: small payloads and fragments that are tedious to get right by hand.

pub mod instance_storage;
pub mod lxd_profile;
pub mod pointer;
pub mod seed;

use crate::source::Source;
use crate::syntax::doc::Node;

fn tree(json: &serde_json::Value) -> Node {
    Node::from_json(&Source::input("", "").whole(), json)
}
