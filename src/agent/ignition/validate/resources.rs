//! Sources, compression, hashes, headers and proxies.

use super::{Check, text};
use crate::agent::ignition::resource::{self, Resource, Role};
use crate::agent::ignition::{Spec, url};
use crate::diagnostic::rules;
use crate::syntax::doc::Node;

pub fn check(check: &mut Check, root: &Node) {
    for resource in resource::all(root) {
        source(check, resource);
        hash(check, resource);
        headers(check, resource.node);
        if resource
            .node
            .str_at("compression")
            .is_some_and(|method| !matches!(method, "" | "gzip"))
        {
            check.invalid(
                resource.node,
                "compression",
                "can only be `gzip`",
                "use `gzip`, or remove it",
            );
        }
    }
    let Some(proxy) = root.at("ignition.proxy") else {
        return;
    };
    for key in ["httpProxy", "httpsProxy"] {
        match proxy.str_at(key).map(url::scheme) {
            Some(Ok(scheme)) if scheme == "http" && key == "httpsProxy" => {
                check.report.add(
                    &rules::PLAIN_PROXY,
                    proxy.span_of(key),
                    "`httpsProxy` is reached over plain HTTP",
                    "use an `https://` proxy if there is one",
                );
            }
            Some(Ok(scheme)) if matches!(scheme.as_str(), "http" | "https") => {}
            Some(_) => check.invalid(
                proxy,
                key,
                "must be an HTTP or HTTPS URL",
                "write it like `https://proxy.example.com:3128`",
            ),
            None => {}
        }
    }
}

fn source(check: &mut Check, Resource { role, node, .. }: Resource) {
    if role == Role::Authority || (role == Role::Merge && check.spec >= Spec(1)) {
        check.required(node, "source", "this entry");
    }
    if let Some(problem) = node
        .filled("source")
        .and_then(Node::as_str)
        .and_then(|source| url::source_problem(source, check.spec))
    {
        let help =
            "use an http, https, tftp, s3, gs or arn URL, or `data:,` and percent-encoded text";
        check.invalid(
            node,
            "source",
            format!("is not a URL that Ignition accepts: {problem}"),
            help,
        );
    }
}

fn hash(check: &mut Check, Resource { role, node, .. }: Resource) {
    const HASH: &str = "verification.hash";
    let Some(hash) = node.str_at(HASH) else {
        return;
    };
    if node.get("source").is_none() && !node.is_open() && (role.is_file() || check.spec >= Spec(1))
    {
        check.conflict(
            node,
            HASH,
            "there is a hash but no `source` to check",
            "add `source`, or remove `verification`",
        );
    }
    match hash.split_once('-') {
        Some(("sha256", _)) if check.spec < Spec(1) => check.invalid(
            node,
            HASH,
            "needs spec 3.1.0 for sha256",
            "use sha512, or raise the version",
        ),
        Some(("sha256", digest)) if digest.len() == 64 => {}
        Some(("sha512", digest)) if digest.len() == 128 => {}
        _ => check.invalid(
            node,
            HASH,
            "is malformed",
            "write `sha512-` and 128 hex digits, or `sha256-` and 64",
        ),
    }
}

fn headers(check: &mut Check, resource: &Node) {
    let headers = resource.items_at("httpHeaders");
    let is_open = resource
        .get("source")
        .map_or(resource.is_open(), Node::is_unknown);
    if !headers.is_empty() && !is_open && !text(resource, "source").is_some_and(url::is_http) {
        check.conflict(
            resource,
            "httpHeaders",
            "`httpHeaders` needs an HTTP or HTTPS `source`",
            "remove the headers",
        );
    }
    for header in headers {
        check.required(header, "name", "a header");
        if header.str_at("value") == Some("") {
            check.invalid(
                header,
                "value",
                "cannot be empty",
                "give the header a value, or remove it",
            );
        }
    }
}
