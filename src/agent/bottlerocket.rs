//! Bottlerocket's settings, as of 1.54, over all its variants.

use super::shape::Shape::{Any, Either, Flag, Free, Integer, List, Open, Text};
use super::shape::{Field, MAPPING, Reader, Shape, TEXTS, is_unfilled};
use crate::diagnostic::wording::quote;
use crate::diagnostic::{Report, rules};
use crate::syntax::codec::base64;
use crate::syntax::doc::Node;
use crate::syntax::template;

const API: Reader = Reader {
    unknown: &rules::BOTTLEROCKET_KEY,
    on_unknown: "the boot stops, unless a newer Bottlerocket has it",
    invalid: &rules::BOTTLEROCKET_INVALID,
    on_invalid: "all the settings are refused and the boot stops",
    is_lenient: false,
};

const KUBERNETES: Shape = Open(&[
    Field(
        "api-server authentication-mode bootstrap-token cloud-provider cluster-certificate cluster-domain cluster-name \
         container-log-max-size container-log-monitor-interval cpu-manager-policy cpu-manager-reconcile-period \
         hostname-override hostname-override-source image-maximum-gc-age image-minimum-gc-age memory-manager-policy \
         memory-swap-behavior node-ip pod-infra-container-image provider-id reserved-cpus server-certificate server-key \
         shutdown-grace-period shutdown-grace-period-for-critical-pods topology-manager-policy topology-manager-scope",
        Text,
    ),
    Field(
        "container-log-max-files container-log-max-workers event-burst event-qps eviction-max-pod-grace-period ids-per-pod \
         kube-api-burst kube-api-qps log-level max-parallel-image-pulls max-pods pod-pids-limit registry-burst registry-qps",
        Integer,
    ),
    Field(
        "cpu-cfs-quota-enforced device-ownership-from-security-context fail-cgroupv1 seccomp-default server-tls-bootstrap \
         single-process-oom-kill standalone-mode static-pods-enabled",
        Flag,
    ),
    Field(
        "image-gc-high-threshold-percent image-gc-low-threshold-percent",
        Either(&[Integer, Text]),
    ),
    Field("allowed-unsafe-sysctls cpu-manager-policy-options", TEXTS),
    Field("cluster-dns-ip", Either(&[Text, TEXTS])),
    Field(
        "node-labels eviction-hard eviction-soft eviction-soft-grace-period kube-reserved system-reserved",
        Free(&Text),
    ),
    Field("node-taints", Free(&Either(&[Text, TEXTS]))),
    Field(
        "static-pods",
        Free(&Open(&[Field("enabled", Flag), Field("manifest", Text)])),
    ),
    Field(
        "credential-providers memory-manager-reserved-memory topology-manager-policy-options",
        MAPPING,
    ),
]);

const ECS: Shape = Open(&[
    Field(
        "cluster container-stop-timeout image-cleanup-age image-cleanup-wait image-pull-behavior loglevel task-cleanup-wait",
        Text,
    ),
    Field(
        "image-cleanup-delete-per-cycle metadata-service-burst metadata-service-rps reserved-memory",
        Integer,
    ),
    Field(
        "allow-privileged-containers awsvpc-block-imds enable-container-metadata enable-spot-instance-draining \
         image-cleanup-enabled",
        Flag,
    ),
    Field("logging-drivers", TEXTS),
    Field("instance-attributes", Free(&Text)),
    Field("backend-host", Any),
]);

const SETTINGS: Shape = Open(&[
    Field("motd", Text),
    Field("kubernetes", KUBERNETES),
    Field("ecs", ECS),
    Field(
        "host-containers",
        Free(&Open(&[
            Field("source user-data", Text),
            Field("enabled superpowered", Flag),
            Field("command", TEXTS),
        ])),
    ),
    Field(
        "bootstrap-containers",
        Free(&Open(&[
            Field("source mode user-data", Text),
            Field("essential", Flag),
            Field("command", TEXTS),
        ])),
    ),
    Field(
        "bootstrap-commands",
        Free(&Open(&[
            Field("mode", Text),
            Field("essential", Flag),
            Field("commands", List(&TEXTS)),
        ])),
    ),
    Field(
        "kernel",
        Open(&[
            Field("lockdown", Text),
            Field("sysctl", Free(&Text)),
            Field("modules hugepages", MAPPING),
        ]),
    ),
    Field(
        "network",
        Open(&[
            Field("hostname https-proxy", Text),
            Field("no-proxy", TEXTS),
            Field("hosts", List(&Any)),
        ]),
    ),
    Field("ntp", Open(&[Field("time-servers options", Any)])),
    Field("dns", Open(&[Field("name-servers search-list", TEXTS)])),
    Field(
        "pki",
        Free(&Open(&[Field("data", Text), Field("trusted", Flag)])),
    ),
    Field("autoscaling", Open(&[Field("should-wait", Flag)])),
    Field(
        "aws",
        Open(&[Field("region config credentials profile", Text)]),
    ),
    Field(
        "cloudformation",
        Open(&[
            Field("stack-name logical-resource-id", Text),
            Field("should-signal", Flag),
        ]),
    ),
    Field(
        "metrics",
        Open(&[
            Field("metrics-url", Text),
            Field("send-metrics", Flag),
            Field("service-checks", TEXTS),
        ]),
    ),
    Field(
        "updates",
        Open(&[
            Field("metadata-base-url targets-base-url version-lock", Text),
            Field("ignore-waves", Flag),
            Field("seed", Integer),
        ]),
    ),
    Field(
        "boot container-registry container-runtime container-runtime-plugins image-verifier-plugins kubelet-device-plugins \
         nvidia-container-runtime oci-defaults oci-hooks",
        MAPPING,
    ),
]);

/// Whether these lines, without blanks and comments, are its TOML.
pub fn is_meant<'a>(mut lines: impl Iterator<Item = &'a str>) -> bool {
    let Some(first) = lines.next() else {
        return false;
    };
    first.starts_with("[settings")
        || (first.starts_with("settings.")
            && first.contains('=')
            && is_setting(&first["settings.".len()..]))
        || (first.strip_prefix('[').is_some_and(is_setting)
            && lines.any(|line| line.starts_with("[settings")))
}

fn is_setting(path: &str) -> bool {
    SETTINGS.has_key(path.split(['.', ']', ' ', '=']).next().unwrap_or_default())
}

pub fn check(root: &Node, report: &mut Report) {
    for entry in root.entries() {
        if entry.name() == "settings" {
            API.check(&SETTINGS, "settings", &entry.value, report);
            continue;
        }
        let message = format!(
            "{} is not under `settings`, so Bottlerocket drops it",
            quote(entry.name())
        );
        report.add(
            &rules::BOTTLEROCKET_KEY,
            &entry.key.span,
            message,
            "put `settings.` before its name",
        );
    }
    let containers = ["settings.host-containers", "settings.bootstrap-containers"]
        .into_iter()
        .filter_map(|path| root.at(path));
    let scripts = containers
        .flat_map(Node::entries)
        .filter_map(|container| container.value.get("user-data"));
    for value in scripts
        .chain(root.at("settings.kubernetes.cluster-certificate"))
        .filter(|value| !is_unfilled(value))
    {
        let is_wrong = |text: &str| {
            !template::is_placeholder_for_data(text)
                && base64::decode_pasted(text.as_bytes()).is_none()
        };
        if value.as_str().is_some_and(is_wrong) {
            API.refuse(
                value,
                "this is not base64",
                "write what `base64 -w0` makes of it",
                report,
            );
        }
    }
}
