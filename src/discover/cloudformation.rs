//! CloudFormation templates, in YAML or JSON, with the short or the long form of each function.

use std::collections::HashSet;

use super::context::Context;
use super::gathered::Gathered;
use super::site::{Host, Site, SitePart};
use super::{guests, text};
use crate::diagnostic::wording::{self, quote};
use crate::diagnostic::{Fix, rules};
use crate::source::{Span, Src};
use crate::syntax::doc::{Entry, Node, Style, Value};
use crate::syntax::shell;
use crate::syntax::template::Choices;

/// A resource type, the properties that lead to its user-data, and its platform. `*` is each item of a list.
const RESOURCES: [(&str, &str, &str); 5] = [
    (
        "AWS::ImageBuilder::ImageRecipe",
        "AdditionalInstanceConfiguration.UserDataOverride",
        "aws",
    ),
    ("AWS::EC2::Instance", "UserData", "aws"),
    (
        "AWS::EC2::LaunchTemplate",
        "LaunchTemplateData.UserData",
        "aws",
    ),
    (
        "AWS::EC2::SpotFleet",
        "SpotFleetRequestConfigData.LaunchSpecifications.*.UserData",
        "aws",
    ),
    (
        "AWS::AutoScaling::LaunchConfiguration",
        "UserData",
        "aws-launch-configuration",
    ),
];

const PSEUDO_PARAMETERS: [&str; 8] = [
    "AWS::AccountId",
    "AWS::NoValue",
    "AWS::NotificationARNs",
    "AWS::Partition",
    "AWS::Region",
    "AWS::StackId",
    "AWS::StackName",
    "AWS::URLSuffix",
];
/// Conditions are followed through this many others.
const DEEPEST_CONDITION: usize = 8;
/// A parameter with more, such as an instance type, is only tried with those that a condition names.
const MOST_ALLOWED_VALUES: usize = 8;

/// With those that `Fn::ForEach` makes, once each.
fn resources(section: &Node) -> Vec<&Entry> {
    let made_by = |entry| match (
        Entry::name(entry).starts_with("Fn::ForEach::"),
        entry.value.items(),
    ) {
        (true, [_, _, inner]) => resources(inner),
        _ => vec![entry],
    };
    section.entries().iter().flat_map(made_by).collect()
}

pub fn is_template(root: &Node) -> bool {
    let is_amazons = |resource: &Node| {
        resource
            .str_at("Type")
            .is_some_and(|name| name.starts_with("AWS::"))
    };
    root.get("Resources").is_some_and(|section| {
        resources(section)
            .iter()
            .any(|entry| is_amazons(&entry.value))
    })
}

pub fn sites(root: &Node, context: &mut Context) -> Vec<Site> {
    let entries = |section| root.get(section).map_or(&[][..], Node::entries);
    let names: HashSet<&str> = entries("Parameters")
        .iter()
        .chain(entries("Resources"))
        .map(|entry| entry.name())
        .chain(PSEUDO_PARAMETERS)
        .collect();
    // A macro or a module may add names, or rewrite the text.
    let is_rewritten = root.get("Transform").is_some()
        || root.get("Modules").is_some()
        || root.get("Rain").is_some()
        || root.get("Constants").is_some();
    for Entry { key, value } in entries("Parameters") {
        if value
            .get("NoEcho")
            .is_some_and(|flag| flag.label().eq_ignore_ascii_case("true"))
        {
            context.hide_parameter(&key.label(), value.get("Default"));
        }
    }
    let is_synthesised = |resource: &Entry| resource.value.at("Metadata.aws:cdk:path").is_some();
    if entries("Resources").iter().any(is_synthesised) || names.contains("BootstrapVersion") {
        // CDK wrote it.
        root.span.source.whole().mark_read_only();
    }
    let mut sites = Vec::new();
    for Entry {
        key,
        value: resource,
    } in root.get("Resources").map(resources).unwrap_or_default()
    {
        let Some((_, path, provider)) = RESOURCES
            .iter()
            .find(|(kind, ..)| resource.str_at("Type") == Some(kind))
        else {
            continue;
        };
        for value in follow(resource.get("Properties"), path) {
            let guests = image_of(resource, root)
                .map(|name| guests::of_image(&name))
                .unwrap_or_default();
            let setting = |key: &str| {
                resource
                    .at(&format!("Properties.{key}"))
                    .or(resource.at(&format!("Properties.LaunchTemplateData.{key}")))
            };
            let tokens = setting("MetadataOptions")
                .map(|options| options.str_at("HttpTokens").unwrap_or_default());
            let instance_type = setting("InstanceType")
                .filter(|name| call(name).is_none())
                .and_then(Node::as_str);
            let guests = guests::on_ec2(guests, instance_type, tokens);
            let mut evaluator = Evaluator {
                root,
                names: (!is_rewritten).then_some(&names),
                context,
                choices: Choices::default(),
            };
            let own = evaluator.variants(|evaluator| evaluator.user_data(&value));
            sites.extend(
                own.into_iter()
                    .map(|site| site.on(provider).for_guests(guests).of(&key.label())),
            );
        }
        for content in started_by_cfn_init(resource) {
            let mut evaluator = Evaluator {
                root,
                names: (!is_rewritten).then_some(&names),
                context,
                choices: Choices::default(),
            };
            let own = evaluator.variants(|evaluator| evaluator.init_script(content));
            sites.extend(
                own.into_iter()
                    .map(|site| site.of(&format!("{}/cfn-init", key.label()))),
            );
        }
    }
    sites
}

/// The contents of the files that `cfn-init` writes, and that one of its commands or the user-data then names.
fn started_by_cfn_init(resource: &Node) -> Vec<&Node> {
    let configs = resource
        .get("Metadata")
        .and_then(|all| all.get("AWS::CloudFormation::Init"))
        .map_or(&[][..], Node::entries);
    let sections = |name| {
        configs
            .iter()
            .filter_map(move |config| config.value.get(name))
    };
    let callers = sections("commands")
        .chain(resource.get("Properties"))
        .map(|node| node.span.text().into_owned())
        .collect::<String>();
    let called: HashSet<&str> = callers
        .split(|c: char| !c.is_alphanumeric() && !"._-".contains(c))
        .collect();
    sections("files")
        .flat_map(Node::entries)
        .filter(|file| {
            file.name()
                .rsplit('/')
                .next()
                .is_some_and(|name| called.contains(name))
        })
        // Mustache fills in a file that has a context.
        .filter(|file| file.value.get("context").is_none())
        .filter_map(|file| file.value.get("content"))
        .collect()
}

/// The parameter of Systems Manager that a resource takes its image from.
fn image_of(resource: &Node, root: &Node) -> Option<String> {
    let image = resource
        .at("Properties.ImageId")
        .or(resource.at("Properties.LaunchTemplateData.ImageId"))?;
    match call(image) {
        Some(("Ref", name)) => Some(
            root.get("Parameters")?
                .get(name.as_str()?)?
                .get("Default")?
                .label(),
        ),
        Some(_) => None,
        None => Some(image.label()),
    }
}

fn follow(start: Option<&Node>, path: &str) -> Vec<Node> {
    let step = |nodes: Vec<Node>, step: &str| {
        let members = |node: Node| match step {
            "*" => node.items().to_vec(),
            key => Vec::from_iter(node.get(key).cloned()),
        };
        nodes.iter().flat_map(arms).flat_map(members).collect()
    };
    path.split('.').fold(Vec::from_iter(start.cloned()), step)
}

/// The node, or each arm of its `Fn::If`.
fn arms(node: &Node) -> Vec<Node> {
    match call(node) {
        Some(("If", arguments)) => arguments.items().iter().skip(1).flat_map(arms).collect(),
        _ => vec![node.clone()],
    }
}

/// The function that a node calls, without `Fn::`, and its argument.
fn call(node: &Node) -> Option<(&str, Node)> {
    if let Some(tag) = node.tag().filter(|tag| !tag.starts_with("!!")) {
        return Some((tag.trim_start_matches('!'), node.untagged()));
    }
    let [only] = node.entries() else { return None };
    Some((only.name().trim_start_matches("Fn::"), only.value.clone()))
}

fn is_no_value(node: &Node) -> bool {
    call(node)
        .is_some_and(|(name, argument)| name == "Ref" && argument.as_str() == Some("AWS::NoValue"))
}

struct Evaluator<'a, 'b> {
    root: &'a Node,
    /// All that `Fn::Sub` may name, where that is known.
    names: Option<&'a HashSet<&'a str>>,
    context: &'a mut Context<'b>,
    choices: Choices,
}

impl Evaluator<'_, '_> {
    /// A site for each way through the conditions.
    fn variants(&mut self, find: impl Fn(&mut Self) -> Option<Site>) -> Vec<Site> {
        let mut gathered = Gathered::default();
        loop {
            gathered.add(find(self), &self.choices);
            if !self.choices.advance() {
                return gathered.finish(&self.choices);
            }
        }
    }

    /// The node, or the arm of its `Fn::If`.
    fn decided(&mut self, node: &Node) -> Node {
        let Some(("If", arguments)) = call(node) else {
            return node.clone();
        };
        let [condition, then, otherwise] = arguments.items() else {
            return node.clone();
        };
        let arm = if self.holds(&condition.label(), DEEPEST_CONDITION) {
            then
        } else {
            otherwise
        };
        self.decided(arm)
    }

    /// A condition depends on those that it is built from, and on those that compare the same parameter.
    fn holds(&mut self, name: &str, depth: usize) -> bool {
        let definition = self.root.get("Conditions").and_then(|all| all.get(name));
        let decided = definition.and_then(|definition| self.condition(definition, depth));
        decided.unwrap_or_else(|| self.choices.holds(name))
    }

    fn condition(&mut self, node: &Node, depth: usize) -> Option<bool> {
        let (depth, (function, argument)) = (depth.checked_sub(1)?, call(node)?);
        self.context.budget.spend_values(1).ok()?;
        match (function, argument.items()) {
            ("Condition", _) => Some(self.holds(argument.as_str()?, depth)),
            ("Not", [inner]) => self.condition(inner, depth).map(|holds| !holds),
            ("And" | "Or", operands) => {
                let decisive = function == "Or";
                for operand in operands {
                    if self.condition(operand, depth)? == decisive {
                        return Some(decisive);
                    }
                }
                Some(!decisive)
            }
            ("Equals", [left, right]) => {
                let ((Some(("Ref", name)), None, text) | (None, Some(("Ref", name)), text)) = (
                    call(left),
                    call(right),
                    if call(left).is_none() { left } else { right },
                ) else {
                    return None;
                };
                Some(self.equals(&name.label(), &text.label()))
            }
            _ => None,
        }
    }

    /// A parameter with `AllowedValues` has exactly one of them.
    fn equals(&mut self, parameter: &str, text: &str) -> bool {
        let declared = self
            .root
            .get("Parameters")
            .and_then(|all| all.get(parameter));
        match declared.map_or(&[][..], |declared| declared.items_at("AllowedValues")) {
            allowed if (1..=MOST_ALLOWED_VALUES).contains(&allowed.len()) => {
                allowed[self.choices.pick_allowed(parameter, allowed.len())].label() == text
            }
            _ => {
                let condition = format!("{} == {text:?}", parameter.replace(':', "_"));
                self.choices.declare(&condition);
                self.choices.holds(&condition)
            }
        }
    }

    fn user_data(&mut self, value: &Node) -> Option<Site> {
        let node = self.decided(value);
        let (text, is_encoded) = match call(&node) {
            _ if is_no_value(&node) => return None,
            Some(("Base64", plain)) => (self.text(&plain), true),
            _ => (self.text(&node), false),
        };
        if text.bytes().trim_ascii().is_empty() {
            return None;
        }
        if self.names.is_some() {
            super::cloudformation_names::check(&text, self.root, &mut self.context.problems);
        }
        let site = Site::of_text(Host::CloudFormation, &value.span, text.with_missing_lines());
        // No header of user-data is made of base64's characters.
        if !is_encoded && matches!(text.first_line().bytes(), [b'#' | b'<', ..]) {
            let is_plain_block = value.style == Style::Literal && value.tag().is_none();
            self.context
                .problems
                .add(
                    &rules::HOST_ENCODING,
                    &node.span,
                    "EC2 takes `UserData` only as base64, and this is plain text",
                    "put it under `Fn::Base64`",
                )
                .fix(is_plain_block.then(|| Fix::replace(&node.span.part(0..0), "!Base64 ")));
        }
        Some(site)
    }

    /// Other steps of `cfn-init` come before it, so it is read as some of the lines of a script.
    fn init_script(&mut self, content: &Node) -> Option<Site> {
        let text = self.text(content).with_missing_lines();
        let is_shell = shell::interpreter(&text.first_line().text())
            .is_some_and(|name| matches!(name, "sh" | "bash"));
        is_shell.then(|| {
            Site::new(
                Host::CloudFormation,
                &content.span,
                vec![SitePart::commands(&text)],
            )
            .drafted()
        })
    }

    fn text(&mut self, node: &Node) -> Src {
        let node = &self.decided(node);
        let known = match call(node) {
            _ if is_no_value(node) => Some(text::filled("", &node.span)),
            Some(("Ref", name)) => Some(self.reference(&name.label(), &node.span)),
            Some(("Join", arguments)) => self.join(&arguments),
            Some(("Rain::Embed", path)) => self.embedded(&path),
            Some(("Sub", arguments)) => self.substitute(&arguments),
            Some(_) => None,
            None if matches!(node.value, Value::Int(_) | Value::Bool(_)) => {
                Some(node.span.to_source())
            }
            None => node.content(),
        };
        known.unwrap_or_else(|| text::unknown(&node.span))
    }

    /// AWS's `rain` puts the file's text here before it deploys.
    fn embedded(&mut self, path: &Node) -> Option<Src> {
        self.context.read(path.as_str()?)
    }

    fn reference(&self, name: &str, marker: &Span) -> Src {
        self.context.variables.text(name).map_or_else(
            || text::unknown(marker),
            |value| text::filled(&value, marker),
        )
    }

    fn join(&mut self, arguments: &Node) -> Option<Src> {
        let [separator, list] = arguments.items() else {
            return None;
        };
        let list = self.decided(list);
        if !list.is_list() || call(&list).is_some() {
            return None;
        }
        let mut items = Vec::new();
        for item in list.items() {
            let item = self.decided(item);
            if !is_no_value(&item) {
                items.push(self.text(&item));
            }
        }
        Some(text::with_separator(
            &arguments.span,
            &separator.content()?,
            &items,
            &mut self.context.budget,
        ))
    }

    fn substitute(&mut self, arguments: &Node) -> Option<Src> {
        let (template, own) = match arguments.items() {
            [template, own] => (template, Some(own)),
            _ => (arguments, None),
        };
        let source = match call(template) {
            Some(("Rain::Embed", path)) => self.embedded(&path)?,
            Some(_) => return None,
            None => template.content()?,
        };
        let written = source.text()?;
        let (mut pieces, mut from) = (Vec::new(), 0);
        while let Some(start) = written[from..].find("${").map(|offset| from + offset) {
            let Some(end) = written[start..].find('}').map(|offset| start + offset + 1) else {
                break;
            };
            let name = written[start + 2..end - 1].trim();
            if name.starts_with('!') {
                pieces.push(source.span(from..start + 2));
                from = start + 3;
                continue;
            }
            let marker = source.span(start..end);
            let value = match own.and_then(|own| own.get(name)) {
                Some(value) => self.text(value),
                None => {
                    self.check_name(name, &marker);
                    self.reference(name, &marker)
                }
            };
            pieces.extend([source.span(from..start), value.whole()]);
            from = end;
        }
        pieces.push(source.span(from..source.len()));
        Some(text::joined(
            &template.span,
            pieces,
            &mut self.context.budget,
        ))
    }

    fn check_name(&mut self, name: &str, marker: &Span) {
        let Some(names) = self.names else { return };
        let resource = name.split('.').next().unwrap_or(name);
        if names.contains(resource) {
            return;
        }
        let escape = format!(
            "for the shell's own variable, write {}",
            quote(&format!("${{!{name}}}"))
        );
        let mut known: Vec<&str> = names.iter().copied().collect();
        known.sort_unstable();
        let help = match wording::nearest(name, known) {
            Some(near) => format!("did you mean `{near}`? Or {escape}"),
            None => escape,
        };
        let message = format!(
            "`Fn::Sub` takes {} for its own, and the template has no such name, so it is refused",
            quote(name)
        );
        self.context
            .problems
            .add(&rules::HOST_VARIABLE, marker, message, help)
            .fix(Fix::swap(marker, "${", "${!"));
    }
}
