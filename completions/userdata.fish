# Print an optspec for argparse to handle cmd's options that are independent of any subcommand.
function __fish_userdata_global_optspecs
    string join \n color= h/help V/version
end

function __fish_userdata_needs_command
    # Figure out if the current invocation already has a command.
    set -l cmd (commandline -opc)
    set -e cmd[1]
    argparse -s (__fish_userdata_global_optspecs) -- $cmd 2>/dev/null
    or return
    if set -q argv[1]
        # Also print the command, so this can be used to figure out what it is.
        echo $argv[1]
        return 1
    end
    return 0
end

function __fish_userdata_using_subcommand
    set -l cmd (__fish_userdata_needs_command)
    test -z "$cmd"
    and return 1
    contains -- $cmd[1] $argv
end

complete -c userdata -n "__fish_userdata_needs_command" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c userdata -n "__fish_userdata_needs_command" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c userdata -n "__fish_userdata_needs_command" -s V -l version -d 'Print version'
complete -c userdata -n "__fish_userdata_needs_command" -f -a "pack" -d 'Check fragments and pack them into one payload that fits'
complete -c userdata -n "__fish_userdata_needs_command" -f -a "compress" -d 'Make a payload as small as its guest can still open'
complete -c userdata -n "__fish_userdata_needs_command" -f -a "size-check" -d 'Measure payloads the way each platform counts them'
complete -c userdata -n "__fish_userdata_needs_command" -f -a "unpack" -d 'Take a payload apart'
complete -c userdata -n "__fish_userdata_needs_command" -f -a "validate" -d 'Find what would stop a payload from booting as written'
complete -c userdata -n "__fish_userdata_needs_command" -f -a "inspect" -d 'Show a payload\'s layers, the config that the guest ends up with, what it does at boot, or the machine that results'
complete -c userdata -n "__fish_userdata_needs_command" -f -a "test" -d 'Answer a goss file from the payload alone, without a launch'
complete -c userdata -n "__fish_userdata_needs_command" -f -a "diagnose" -d 'Find the line that failed, from the logs of a boot'
complete -c userdata -n "__fish_userdata_needs_command" -f -a "diff" -d 'Compare what two payloads hold, however they are encoded'
complete -c userdata -n "__fish_userdata_needs_command" -f -a "convert" -d 'Write Ignition, or a cloud-config and its scripts, as Butane'
complete -c userdata -n "__fish_userdata_needs_command" -f -a "terraform" -d 'Answer a query of Terraform\'s `external` data source, on stdin and stdout'
complete -c userdata -n "__fish_userdata_needs_command" -f -a "generate" -d 'Write a pointer payload, a seed image, an LXD profile or an instance storage fragment'
complete -c userdata -n "__fish_userdata_needs_command" -f -a "lsp" -d 'Serve findings, fixes, completion and hover to an editor, on stdin and stdout'
complete -c userdata -n "__fish_userdata_needs_command" -f -a "explain" -d 'Say what a rule means, or list the rules'
complete -c userdata -n "__fish_userdata_needs_command" -f -a "schema" -d 'Print the JSON Schema that the checks use, for editors'
complete -c userdata -n "__fish_userdata_needs_command" -f -a "completions" -d 'Print the completion script for a shell'
complete -c userdata -n "__fish_userdata_needs_command" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c userdata -n "__fish_userdata_using_subcommand pack" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c userdata -n "__fish_userdata_using_subcommand pack" -l file -d 'Put a file or a whole tree on the guest, byte for byte (repeatable)' -r
complete -c userdata -n "__fish_userdata_using_subcommand pack" -l for -d 'What reads those files, where no fragment says [default: cloud-config]' -r -f -a "cloud-config\t''
ignition\t''"
complete -c userdata -n "__fish_userdata_using_subcommand pack" -l provider -d 'The platform: its limit, and what it can carry (`size-check --list` names them)' -r -f -a "aws\t''
aws-launch-configuration\t''
eks\t''
nova\t''
heat\t''
azure\t''
gcp\t''
digitalocean\t''
hetzner\t''
oracle\t''
alibaba\t''
akamai\t''
vultr\t''
exoscale\t''
cloudstack\t''
ibm\t''
scaleway\t''
kubevirt\t''
vmware\t''
lxd\t''
incus\t''
proxmox\t''
nocloud\t''
openstack\t''"
complete -c userdata -n "__fish_userdata_using_subcommand pack" -l limit -d 'The most payload bytes allowed, in place of the platform\'s limit' -r
complete -c userdata -n "__fish_userdata_using_subcommand pack" -s o -l output -d 'Write to this file instead of stdout' -r -F
complete -c userdata -n "__fish_userdata_using_subcommand pack" -l merge-type -d 'Leave merging to cloud-init, with this Merge-Type on each cloud-config' -r
complete -c userdata -n "__fish_userdata_using_subcommand pack" -l ignition-version -d 'Write Ignition in this spec, such as 3.2, and convert spec 2' -r
complete -c userdata -n "__fish_userdata_using_subcommand pack" -l select -d 'Which payload to take from a fragment that holds several, from 1' -r
complete -c userdata -n "__fish_userdata_using_subcommand pack" -l allow -d 'Do not report this rule or group (repeatable)' -r
complete -c userdata -n "__fish_userdata_using_subcommand pack" -l image -d 'The guest\'s image [default: any that the config could be meant for]' -r -f -a "ubuntu\t''
debian\t''
amazon-linux\t''
amazon-linux-2\t''
amazon-linux-2023\t''
rhel\t''
fedora\t''
suse\t''
alpine\t''
fcos\t''
rhcos\t''
flatcar\t''
bottlerocket\t''
windows\t''"
complete -c userdata -n "__fish_userdata_using_subcommand pack" -l cloud-init-version -d 'The image\'s cloud-init release [default: the newest known]' -r
complete -c userdata -n "__fish_userdata_using_subcommand pack" -l schema -d 'A JSON Schema of your own that each cloud-config must also meet' -r -F
complete -c userdata -n "__fish_userdata_using_subcommand pack" -l policy -d 'A JSON Schema of house rules that the machine must meet, as `inspect --state` prints it' -r -F
complete -c userdata -n "__fish_userdata_using_subcommand pack" -l files-dir -d 'The folder that Butane\'s `local` paths are relative to [default: the Butane file\'s own]' -r -F
complete -c userdata -n "__fish_userdata_using_subcommand pack" -l var -d 'Give a template\'s variable, or a host file\'s parameter, its value (repeatable)' -r
complete -c userdata -n "__fish_userdata_using_subcommand pack" -l var-file -d 'Take values from a .tfvars, JSON or YAML file; `--var` wins (repeatable)' -r -F
complete -c userdata -n "__fish_userdata_using_subcommand pack" -l minify -d 'Respell cloud-config for size without changing what it does'
complete -c userdata -n "__fish_userdata_using_subcommand pack" -l minify-scripts -d 'Drop comments and indentation from shell scripts and units, written ones included'
complete -c userdata -n "__fish_userdata_using_subcommand pack" -l raw-gzip -d 'Gzip an Ignition config whole, which stock Ignition reads only on Akamai and VMware'
complete -c userdata -n "__fish_userdata_using_subcommand pack" -l base64 -d 'Write base64: one line, no final newline'
complete -c userdata -n "__fish_userdata_using_subcommand pack" -l force -d 'Write despite errors or size, if a payload can be built at all'
complete -c userdata -n "__fish_userdata_using_subcommand pack" -l gzip -d 'Always compress [default: only when needed to fit]'
complete -c userdata -n "__fish_userdata_using_subcommand pack" -l no-gzip -d 'Never compress'
complete -c userdata -n "__fish_userdata_using_subcommand pack" -l mime -d 'Use MIME even for one fragment'
complete -c userdata -n "__fish_userdata_using_subcommand pack" -l merge -d 'Fold the cloud-configs into one now: lists append, maps merge, the last scalar wins'
complete -c userdata -n "__fish_userdata_using_subcommand pack" -l machine-config -d 'Write a MachineConfig [default: for Butane\'s `openshift` variant]'
complete -c userdata -n "__fish_userdata_using_subcommand pack" -l raw -d 'Write only the Ignition config of Butane\'s `openshift` variant'
complete -c userdata -n "__fish_userdata_using_subcommand pack" -l strict -d 'Fail on warnings too'
complete -c userdata -n "__fish_userdata_using_subcommand pack" -l show-secrets -d 'Do not mask secrets in messages'
complete -c userdata -n "__fish_userdata_using_subcommand pack" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c userdata -n "__fish_userdata_using_subcommand compress" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c userdata -n "__fish_userdata_using_subcommand compress" -l provider -d 'The platform: its limit, and what it can carry (`size-check --list` names them)' -r -f -a "aws\t''
aws-launch-configuration\t''
eks\t''
nova\t''
heat\t''
azure\t''
gcp\t''
digitalocean\t''
hetzner\t''
oracle\t''
alibaba\t''
akamai\t''
vultr\t''
exoscale\t''
cloudstack\t''
ibm\t''
scaleway\t''
kubevirt\t''
vmware\t''
lxd\t''
incus\t''
proxmox\t''
nocloud\t''
openstack\t''"
complete -c userdata -n "__fish_userdata_using_subcommand compress" -l limit -d 'The most payload bytes allowed, in place of the platform\'s limit' -r
complete -c userdata -n "__fish_userdata_using_subcommand compress" -s o -l output -d 'Write to this file instead of stdout' -r -F
complete -c userdata -n "__fish_userdata_using_subcommand compress" -l select -d 'Which payload to take from a document that holds several, from 1' -r
complete -c userdata -n "__fish_userdata_using_subcommand compress" -l files-dir -d 'The folder that Butane\'s `local` paths are relative to [default: the Butane file\'s own]' -r -F
complete -c userdata -n "__fish_userdata_using_subcommand compress" -l var -d 'Give a template\'s variable, or a host file\'s parameter, its value (repeatable)' -r
complete -c userdata -n "__fish_userdata_using_subcommand compress" -l var-file -d 'Take values from a .tfvars, JSON or YAML file; `--var` wins (repeatable)' -r -F
complete -c userdata -n "__fish_userdata_using_subcommand compress" -l minify -d 'Respell cloud-config for size without changing what it does'
complete -c userdata -n "__fish_userdata_using_subcommand compress" -l minify-scripts -d 'Drop comments and indentation from shell scripts and units, written ones included'
complete -c userdata -n "__fish_userdata_using_subcommand compress" -l raw-gzip -d 'Gzip an Ignition config whole, which stock Ignition reads only on Akamai and VMware'
complete -c userdata -n "__fish_userdata_using_subcommand compress" -l base64 -d 'Write base64: one line, no final newline'
complete -c userdata -n "__fish_userdata_using_subcommand compress" -l force -d 'Write despite errors or size, if a payload can be built at all'
complete -c userdata -n "__fish_userdata_using_subcommand compress" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c userdata -n "__fish_userdata_using_subcommand size-check" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c userdata -n "__fish_userdata_using_subcommand size-check" -l provider -d 'The platform to measure for (repeatable) [default: show all, and never fail]' -r -f -a "aws\t''
aws-launch-configuration\t''
eks\t''
nova\t''
heat\t''
azure\t''
gcp\t''
digitalocean\t''
hetzner\t''
oracle\t''
alibaba\t''
akamai\t''
vultr\t''
exoscale\t''
cloudstack\t''
ibm\t''
scaleway\t''
kubevirt\t''
vmware\t''
lxd\t''
incus\t''
proxmox\t''
nocloud\t''
openstack\t''"
complete -c userdata -n "__fish_userdata_using_subcommand size-check" -l limit -d 'A limit of your own, in payload bytes' -r
complete -c userdata -n "__fish_userdata_using_subcommand size-check" -l warn-at -d 'The share of a limit from which a payload is near it' -r
complete -c userdata -n "__fish_userdata_using_subcommand size-check" -l format -d 'How to print the report' -r -f -a "human\t''
json\t''"
complete -c userdata -n "__fish_userdata_using_subcommand size-check" -l select -d 'Which payload to take from a document that holds several, from 1' -r
complete -c userdata -n "__fish_userdata_using_subcommand size-check" -l files-dir -d 'The folder that Butane\'s `local` paths are relative to [default: the Butane file\'s own]' -r -F
complete -c userdata -n "__fish_userdata_using_subcommand size-check" -l var -d 'Give a template\'s variable, or a host file\'s parameter, its value (repeatable)' -r
complete -c userdata -n "__fish_userdata_using_subcommand size-check" -l var-file -d 'Take values from a .tfvars, JSON or YAML file; `--var` wins (repeatable)' -r -F
complete -c userdata -n "__fish_userdata_using_subcommand size-check" -l raw -d 'Measure the bytes as they are, even if they are base64 of user-data'
complete -c userdata -n "__fish_userdata_using_subcommand size-check" -l breakdown -d 'Rank the parts and embedded files by what they cost after compression'
complete -c userdata -n "__fish_userdata_using_subcommand size-check" -l list -d 'Print the limits and their sources'
complete -c userdata -n "__fish_userdata_using_subcommand size-check" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c userdata -n "__fish_userdata_using_subcommand unpack" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c userdata -n "__fish_userdata_using_subcommand unpack" -s o -l output -d 'Write a file per part, and parts.yaml, into this folder; with --part or --ignition, write to this file' -r -F
complete -c userdata -n "__fish_userdata_using_subcommand unpack" -l part -d 'Print one part\'s body, by its number from 1 or its name' -r
complete -c userdata -n "__fish_userdata_using_subcommand unpack" -l heat-metadata -d 'Add Heat\'s cfn-init-data to the config, or remove it [default: leave it as found]' -r -f -a "add\t''
strip\t''"
complete -c userdata -n "__fish_userdata_using_subcommand unpack" -l instance-data -d 'Print a jinja template as it renders against this copy of an instance\'s instance-data.json' -r -F
complete -c userdata -n "__fish_userdata_using_subcommand unpack" -l select -d 'Which payload to take from a document that holds several, from 1' -r
complete -c userdata -n "__fish_userdata_using_subcommand unpack" -l files-dir -d 'The folder that Butane\'s `local` paths are relative to [default: the Butane file\'s own]' -r -F
complete -c userdata -n "__fish_userdata_using_subcommand unpack" -l var -d 'Give a template\'s variable, or a host file\'s parameter, its value (repeatable)' -r
complete -c userdata -n "__fish_userdata_using_subcommand unpack" -l var-file -d 'Take values from a .tfvars, JSON or YAML file; `--var` wins (repeatable)' -r -F
complete -c userdata -n "__fish_userdata_using_subcommand unpack" -l files -d 'Also write the files that the payload would write, under DIR/files/'
complete -c userdata -n "__fish_userdata_using_subcommand unpack" -l ignition -d 'Print the Ignition config, found by content; several are merged in order'
complete -c userdata -n "__fish_userdata_using_subcommand unpack" -l force -d 'Go on with a damaged payload, or a folder that is not empty'
complete -c userdata -n "__fish_userdata_using_subcommand unpack" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c userdata -n "__fish_userdata_using_subcommand validate" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c userdata -n "__fish_userdata_using_subcommand validate" -l type -d 'What the files are, where their content does not say' -r -f -a "cloud-config\t''
network-config\t''
ignition\t''
butane\t''
lxd\t''"
complete -c userdata -n "__fish_userdata_using_subcommand validate" -l include -d 'In a folder, look only at the files that match, written as in .gitignore (repeatable)' -r
complete -c userdata -n "__fish_userdata_using_subcommand validate" -l exclude -d 'In a folder, leave out the files that match (repeatable)' -r
complete -c userdata -n "__fish_userdata_using_subcommand validate" -l provider -d 'Also check that this platform can deliver the payload, and that it fits' -r -f -a "aws\t''
aws-launch-configuration\t''
eks\t''
nova\t''
heat\t''
azure\t''
gcp\t''
digitalocean\t''
hetzner\t''
oracle\t''
alibaba\t''
akamai\t''
vultr\t''
exoscale\t''
cloudstack\t''
ibm\t''
scaleway\t''
kubevirt\t''
vmware\t''
lxd\t''
incus\t''
proxmox\t''
nocloud\t''
openstack\t''"
complete -c userdata -n "__fish_userdata_using_subcommand validate" -l limit -d 'A budget of your own for each whole payload, which holds beside the platform\'s limit' -r
complete -c userdata -n "__fish_userdata_using_subcommand validate" -l baseline -d 'Count the findings that this file records, but neither show them nor fail on them' -r -F
complete -c userdata -n "__fish_userdata_using_subcommand validate" -l write-baseline -d 'Record today\'s findings in this file, and exit 0' -r -F
complete -c userdata -n "__fish_userdata_using_subcommand validate" -l var -d 'Give a template\'s variable, or a host file\'s parameter, its value (repeatable)' -r
complete -c userdata -n "__fish_userdata_using_subcommand validate" -l var-file -d 'Take values from a .tfvars, JSON or YAML file; `--var` wins (repeatable)' -r -F
complete -c userdata -n "__fish_userdata_using_subcommand validate" -l instance-data -d 'Render `## template: jinja` against this copy of an instance\'s instance-data.json' -r -F
complete -c userdata -n "__fish_userdata_using_subcommand validate" -l format -d 'How to print the report [default: human]' -r -f -a "human\t''
json\t''
github\t''
gitlab\t''
sarif\t''"
complete -c userdata -n "__fish_userdata_using_subcommand validate" -l allow -d 'Do not report this rule or group (repeatable)' -r
complete -c userdata -n "__fish_userdata_using_subcommand validate" -l image -d 'The guest\'s image [default: any that the config could be meant for]' -r -f -a "ubuntu\t''
debian\t''
amazon-linux\t''
amazon-linux-2\t''
amazon-linux-2023\t''
rhel\t''
fedora\t''
suse\t''
alpine\t''
fcos\t''
rhcos\t''
flatcar\t''
bottlerocket\t''
windows\t''"
complete -c userdata -n "__fish_userdata_using_subcommand validate" -l cloud-init-version -d 'The image\'s cloud-init release [default: the newest known]' -r
complete -c userdata -n "__fish_userdata_using_subcommand validate" -l schema -d 'A JSON Schema of your own that each cloud-config must also meet' -r -F
complete -c userdata -n "__fish_userdata_using_subcommand validate" -l policy -d 'A JSON Schema of house rules that the machine must meet, as `inspect --state` prints it' -r -F
complete -c userdata -n "__fish_userdata_using_subcommand validate" -l files-dir -d 'The folder that Butane\'s `local` paths are relative to [default: the Butane file\'s own]' -r -F
complete -c userdata -n "__fish_userdata_using_subcommand validate" -l together -d 'The paths are the fragments of one payload, or the LXD profiles of one instance, in order'
complete -c userdata -n "__fish_userdata_using_subcommand validate" -l merge -d 'With `--together`, check them as `pack --merge` folds them'
complete -c userdata -n "__fish_userdata_using_subcommand validate" -l no-baseline -d 'Report every finding, although .userdata.yaml names a baseline'
complete -c userdata -n "__fish_userdata_using_subcommand validate" -l shellcheck -d 'Also run ShellCheck on each script, if it is installed'
complete -c userdata -n "__fish_userdata_using_subcommand validate" -l fix -d 'Apply the fixes that are shown to be safe, in place, and report what is left'
complete -c userdata -n "__fish_userdata_using_subcommand validate" -l diff -d 'Print the fixes as a patch, write nothing, and exit 1 if there is one'
complete -c userdata -n "__fish_userdata_using_subcommand validate" -l unsafe-fixes -d 'With `--fix` or `--diff`, also the fixes that are not shown to be safe'
complete -c userdata -n "__fish_userdata_using_subcommand validate" -l list -d 'Print where user-data was found, in place of the findings'
complete -c userdata -n "__fish_userdata_using_subcommand validate" -l strict -d 'Fail on warnings too'
complete -c userdata -n "__fish_userdata_using_subcommand validate" -l show-secrets -d 'Do not mask secrets in messages'
complete -c userdata -n "__fish_userdata_using_subcommand validate" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c userdata -n "__fish_userdata_using_subcommand inspect" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c userdata -n "__fish_userdata_using_subcommand inspect" -l image -d 'The guest\'s image [default: any that the config could be meant for]' -r -f -a "ubuntu\t''
debian\t''
amazon-linux\t''
amazon-linux-2\t''
amazon-linux-2023\t''
rhel\t''
fedora\t''
suse\t''
alpine\t''
fcos\t''
rhcos\t''
flatcar\t''
bottlerocket\t''
windows\t''"
complete -c userdata -n "__fish_userdata_using_subcommand inspect" -l format -d 'How to print the report' -r -f -a "human\t''
json\t''"
complete -c userdata -n "__fish_userdata_using_subcommand inspect" -l select -d 'Which payload to take from a document that holds several, from 1' -r
complete -c userdata -n "__fish_userdata_using_subcommand inspect" -l files-dir -d 'The folder that Butane\'s `local` paths are relative to [default: the Butane file\'s own]' -r -F
complete -c userdata -n "__fish_userdata_using_subcommand inspect" -l var -d 'Give a template\'s variable, or a host file\'s parameter, its value (repeatable)' -r
complete -c userdata -n "__fish_userdata_using_subcommand inspect" -l var-file -d 'Take values from a .tfvars, JSON or YAML file; `--var` wins (repeatable)' -r -F
complete -c userdata -n "__fish_userdata_using_subcommand inspect" -l merged -d 'Print only the config that the guest ends up with'
complete -c userdata -n "__fish_userdata_using_subcommand inspect" -l boot -d 'Print what the guest does, stage by stage and in order'
complete -c userdata -n "__fish_userdata_using_subcommand inspect" -l state -d 'Print the files, accounts, packages, units and mounts that the guest has once the payload is done'
complete -c userdata -n "__fish_userdata_using_subcommand inspect" -l show-secrets -d 'Do not mask secrets'
complete -c userdata -n "__fish_userdata_using_subcommand inspect" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c userdata -n "__fish_userdata_using_subcommand test" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c userdata -n "__fish_userdata_using_subcommand test" -l spec -d 'The goss file, in YAML or JSON' -r -F
complete -c userdata -n "__fish_userdata_using_subcommand test" -l image -d 'The guest\'s image [default: any that the config could be meant for]' -r -f -a "ubuntu\t''
debian\t''
amazon-linux\t''
amazon-linux-2\t''
amazon-linux-2023\t''
rhel\t''
fedora\t''
suse\t''
alpine\t''
fcos\t''
rhcos\t''
flatcar\t''
bottlerocket\t''
windows\t''"
complete -c userdata -n "__fish_userdata_using_subcommand test" -l allow -d 'With `test/undecided`, what cannot be decided offline does not fail' -r
complete -c userdata -n "__fish_userdata_using_subcommand test" -l format -d 'How to print the report' -r -f -a "human\t''
json\t''
junit\t''"
complete -c userdata -n "__fish_userdata_using_subcommand test" -l select -d 'Which payload to take from a document that holds several, from 1' -r
complete -c userdata -n "__fish_userdata_using_subcommand test" -l files-dir -d 'The folder that Butane\'s `local` paths are relative to [default: the Butane file\'s own]' -r -F
complete -c userdata -n "__fish_userdata_using_subcommand test" -l var -d 'Give a template\'s variable, or a host file\'s parameter, its value (repeatable)' -r
complete -c userdata -n "__fish_userdata_using_subcommand test" -l var-file -d 'Take values from a .tfvars, JSON or YAML file; `--var` wins (repeatable)' -r -F
complete -c userdata -n "__fish_userdata_using_subcommand test" -l assume-success -d 'Take each download and unknown program to succeed, and to change only what it is told of'
complete -c userdata -n "__fish_userdata_using_subcommand test" -l show-secrets -d 'Do not mask secrets'
complete -c userdata -n "__fish_userdata_using_subcommand test" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c userdata -n "__fish_userdata_using_subcommand diagnose" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c userdata -n "__fish_userdata_using_subcommand diagnose" -l log -d 'A log, a status, a console or the archive of `cloud-init collect-logs`; `-` is stdin (repeatable)' -r -F
complete -c userdata -n "__fish_userdata_using_subcommand diagnose" -l image -d 'The guest\'s image [default: any that the config could be meant for]' -r -f -a "ubuntu\t''
debian\t''
amazon-linux\t''
amazon-linux-2\t''
amazon-linux-2023\t''
rhel\t''
fedora\t''
suse\t''
alpine\t''
fcos\t''
rhcos\t''
flatcar\t''
bottlerocket\t''
windows\t''"
complete -c userdata -n "__fish_userdata_using_subcommand diagnose" -l format -d 'How to print the report' -r -f -a "human\t''
json\t''
github\t''
gitlab\t''
sarif\t''"
complete -c userdata -n "__fish_userdata_using_subcommand diagnose" -l select -d 'Which payload to take from a document that holds several, from 1' -r
complete -c userdata -n "__fish_userdata_using_subcommand diagnose" -l files-dir -d 'The folder that Butane\'s `local` paths are relative to [default: the Butane file\'s own]' -r -F
complete -c userdata -n "__fish_userdata_using_subcommand diagnose" -l var -d 'Give a template\'s variable, or a host file\'s parameter, its value (repeatable)' -r
complete -c userdata -n "__fish_userdata_using_subcommand diagnose" -l var-file -d 'Take values from a .tfvars, JSON or YAML file; `--var` wins (repeatable)' -r -F
complete -c userdata -n "__fish_userdata_using_subcommand diagnose" -l show-secrets -d 'Do not mask secrets'
complete -c userdata -n "__fish_userdata_using_subcommand diagnose" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c userdata -n "__fish_userdata_using_subcommand diff" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c userdata -n "__fish_userdata_using_subcommand diff" -l plan -d 'Compare each user-data change in the output of `terraform show -json`' -r -F
complete -c userdata -n "__fish_userdata_using_subcommand diff" -l format -d 'How to print the report' -r -f -a "human\t''
json\t''"
complete -c userdata -n "__fish_userdata_using_subcommand diff" -l select -d 'Which payload to take from a document that holds several, from 1' -r
complete -c userdata -n "__fish_userdata_using_subcommand diff" -l files-dir -d 'The folder that Butane\'s `local` paths are relative to [default: the Butane file\'s own]' -r -F
complete -c userdata -n "__fish_userdata_using_subcommand diff" -l var -d 'Give a template\'s variable, or a host file\'s parameter, its value (repeatable)' -r
complete -c userdata -n "__fish_userdata_using_subcommand diff" -l var-file -d 'Take values from a .tfvars, JSON or YAML file; `--var` wins (repeatable)' -r -F
complete -c userdata -n "__fish_userdata_using_subcommand diff" -l show-secrets -d 'Do not mask secrets'
complete -c userdata -n "__fish_userdata_using_subcommand diff" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c userdata -n "__fish_userdata_using_subcommand convert" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c userdata -n "__fish_userdata_using_subcommand convert" -l to -d 'What to write' -r -f -a "butane\t''"
complete -c userdata -n "__fish_userdata_using_subcommand convert" -l image -d 'The image that it is for' -r -f -a "fcos\t''
flatcar\t''"
complete -c userdata -n "__fish_userdata_using_subcommand convert" -s o -l output -d 'Write to this file instead of stdout' -r -F
complete -c userdata -n "__fish_userdata_using_subcommand convert" -l select -d 'Which payload to take from a document that holds several, from 1' -r
complete -c userdata -n "__fish_userdata_using_subcommand convert" -l files-dir -d 'The folder that Butane\'s `local` paths are relative to [default: the Butane file\'s own]' -r -F
complete -c userdata -n "__fish_userdata_using_subcommand convert" -l var -d 'Give a template\'s variable, or a host file\'s parameter, its value (repeatable)' -r
complete -c userdata -n "__fish_userdata_using_subcommand convert" -l var-file -d 'Take values from a .tfvars, JSON or YAML file; `--var` wins (repeatable)' -r -F
complete -c userdata -n "__fish_userdata_using_subcommand convert" -l force -d 'Keep what has no equal as a comment, and convert the rest'
complete -c userdata -n "__fish_userdata_using_subcommand convert" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c userdata -n "__fish_userdata_using_subcommand terraform" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c userdata -n "__fish_userdata_using_subcommand terraform" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c userdata -n "__fish_userdata_using_subcommand generate; and not __fish_seen_subcommand_from pointer seed lxd-profile instance-storage help" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c userdata -n "__fish_userdata_using_subcommand generate; and not __fish_seen_subcommand_from pointer seed lxd-profile instance-storage help" -s o -l output -d 'Write to this file instead of stdout' -r -F
complete -c userdata -n "__fish_userdata_using_subcommand generate; and not __fish_seen_subcommand_from pointer seed lxd-profile instance-storage help" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c userdata -n "__fish_userdata_using_subcommand generate; and not __fish_seen_subcommand_from pointer seed lxd-profile instance-storage help" -f -a "pointer" -d 'A small payload that fetches a large one: an Ignition `merge` with its hash, or an `#include`'
complete -c userdata -n "__fish_userdata_using_subcommand generate; and not __fish_seen_subcommand_from pointer seed lxd-profile instance-storage help" -f -a "seed" -d 'A seed image for Proxmox, libvirt or QEMU: a NoCloud or config-drive ISO'
complete -c userdata -n "__fish_userdata_using_subcommand generate; and not __fish_seen_subcommand_from pointer seed lxd-profile instance-storage help" -f -a "lxd-profile" -d 'An LXD or Incus profile'
complete -c userdata -n "__fish_userdata_using_subcommand generate; and not __fish_seen_subcommand_from pointer seed lxd-profile instance-storage help" -f -a "instance-storage" -d 'A fragment that stripes, formats and mounts an instance\'s local disks'
complete -c userdata -n "__fish_userdata_using_subcommand generate; and not __fish_seen_subcommand_from pointer seed lxd-profile instance-storage help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c userdata -n "__fish_userdata_using_subcommand generate; and __fish_seen_subcommand_from pointer" -l url -d 'Where a payload will be hosted; give one for each, in order' -r
complete -c userdata -n "__fish_userdata_using_subcommand generate; and __fish_seen_subcommand_from pointer" -l ca -d 'Trust this PEM certificate for the fetch (Ignition only)' -r -F
complete -c userdata -n "__fish_userdata_using_subcommand generate; and __fish_seen_subcommand_from pointer" -l header -d 'Send this header with each request (Ignition only)' -r
complete -c userdata -n "__fish_userdata_using_subcommand generate; and __fish_seen_subcommand_from pointer" -l var -d 'Give a template\'s variable, or a host file\'s parameter, its value (repeatable)' -r
complete -c userdata -n "__fish_userdata_using_subcommand generate; and __fish_seen_subcommand_from pointer" -l var-file -d 'Take values from a .tfvars, JSON or YAML file; `--var` wins (repeatable)' -r -F
complete -c userdata -n "__fish_userdata_using_subcommand generate; and __fish_seen_subcommand_from pointer" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c userdata -n "__fish_userdata_using_subcommand generate; and __fish_seen_subcommand_from pointer" -s o -l output -d 'Write to this file instead of stdout' -r -F
complete -c userdata -n "__fish_userdata_using_subcommand generate; and __fish_seen_subcommand_from pointer" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c userdata -n "__fish_userdata_using_subcommand generate; and __fish_seen_subcommand_from seed" -l user-data -d 'The payload, or its folder' -r -F
complete -c userdata -n "__fish_userdata_using_subcommand generate; and __fish_seen_subcommand_from seed" -l meta-data -d 'YAML for NoCloud, JSON for a config drive [default: an instance id made from the content]' -r -F
complete -c userdata -n "__fish_userdata_using_subcommand generate; and __fish_seen_subcommand_from seed" -l network-config -d 'The network-config (NoCloud only)' -r -F
complete -c userdata -n "__fish_userdata_using_subcommand generate; and __fish_seen_subcommand_from seed" -l vendor-data -d 'The payload for vendor-data, or its folder' -r -F
complete -c userdata -n "__fish_userdata_using_subcommand generate; and __fish_seen_subcommand_from seed" -l format -d 'The layout of the image' -r -f -a "nocloud\t''
config-drive\t''"
complete -c userdata -n "__fish_userdata_using_subcommand generate; and __fish_seen_subcommand_from seed" -l var -d 'Give a template\'s variable, or a host file\'s parameter, its value (repeatable)' -r
complete -c userdata -n "__fish_userdata_using_subcommand generate; and __fish_seen_subcommand_from seed" -l var-file -d 'Take values from a .tfvars, JSON or YAML file; `--var` wins (repeatable)' -r -F
complete -c userdata -n "__fish_userdata_using_subcommand generate; and __fish_seen_subcommand_from seed" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c userdata -n "__fish_userdata_using_subcommand generate; and __fish_seen_subcommand_from seed" -s o -l output -d 'Write to this file instead of stdout' -r -F
complete -c userdata -n "__fish_userdata_using_subcommand generate; and __fish_seen_subcommand_from seed" -l force -d 'Write despite errors'
complete -c userdata -n "__fish_userdata_using_subcommand generate; and __fish_seen_subcommand_from seed" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c userdata -n "__fish_userdata_using_subcommand generate; and __fish_seen_subcommand_from lxd-profile" -l from -d 'A profile to start from; everything but its cloud-init keys is kept' -r -F
complete -c userdata -n "__fish_userdata_using_subcommand generate; and __fish_seen_subcommand_from lxd-profile" -l user-data -d 'The payload for user-data, or its folder' -r -F
complete -c userdata -n "__fish_userdata_using_subcommand generate; and __fish_seen_subcommand_from lxd-profile" -l vendor-data -d 'The payload for vendor-data, or its folder' -r -F
complete -c userdata -n "__fish_userdata_using_subcommand generate; and __fish_seen_subcommand_from lxd-profile" -l network-config -d 'The network-config' -r -F
complete -c userdata -n "__fish_userdata_using_subcommand generate; and __fish_seen_subcommand_from lxd-profile" -l keys -d '`cloud-init.*` keys, the `user.*` keys that Ubuntu 20.04 and older read, or both' -r -f -a "new\t''
legacy\t''
both\t''"
complete -c userdata -n "__fish_userdata_using_subcommand generate; and __fish_seen_subcommand_from lxd-profile" -l var -d 'Give a template\'s variable, or a host file\'s parameter, its value (repeatable)' -r
complete -c userdata -n "__fish_userdata_using_subcommand generate; and __fish_seen_subcommand_from lxd-profile" -l var-file -d 'Take values from a .tfvars, JSON or YAML file; `--var` wins (repeatable)' -r -F
complete -c userdata -n "__fish_userdata_using_subcommand generate; and __fish_seen_subcommand_from lxd-profile" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c userdata -n "__fish_userdata_using_subcommand generate; and __fish_seen_subcommand_from lxd-profile" -s o -l output -d 'Write to this file instead of stdout' -r -F
complete -c userdata -n "__fish_userdata_using_subcommand generate; and __fish_seen_subcommand_from lxd-profile" -l force -d 'Write despite errors'
complete -c userdata -n "__fish_userdata_using_subcommand generate; and __fish_seen_subcommand_from lxd-profile" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c userdata -n "__fish_userdata_using_subcommand generate; and __fish_seen_subcommand_from instance-storage" -l for -d 'What reads the fragment' -r -f -a "cloud-config\t''
ignition\t''"
complete -c userdata -n "__fish_userdata_using_subcommand generate; and __fish_seen_subcommand_from instance-storage" -l mount -d 'Where to mount the disks; several paths share them' -r
complete -c userdata -n "__fish_userdata_using_subcommand generate; and __fish_seen_subcommand_from instance-storage" -l mount-options -d 'Options of the mount, such as `noatime,prjquota`' -r
complete -c userdata -n "__fish_userdata_using_subcommand generate; and __fish_seen_subcommand_from instance-storage" -l provider -d 'Find this cloud\'s local NVMe disks at every boot' -r -f -a "aws\t''
azure\t''
gcp\t''"
complete -c userdata -n "__fish_userdata_using_subcommand generate; and __fish_seen_subcommand_from instance-storage" -l model -d 'Find the disks of exactly this model at every boot' -r
complete -c userdata -n "__fish_userdata_using_subcommand generate; and __fish_seen_subcommand_from instance-storage" -l device -d 'Use the disks behind these stable links' -r
complete -c userdata -n "__fish_userdata_using_subcommand generate; and __fish_seen_subcommand_from instance-storage" -l filesystem -d 'The filesystem to make [default: xfs for Ignition, ext4 for cloud-config]' -r -f -a "xfs\t''
ext4\t''
btrfs\t''"
complete -c userdata -n "__fish_userdata_using_subcommand generate; and __fish_seen_subcommand_from instance-storage" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c userdata -n "__fish_userdata_using_subcommand generate; and __fish_seen_subcommand_from instance-storage" -s o -l output -d 'Write to this file instead of stdout' -r -F
complete -c userdata -n "__fish_userdata_using_subcommand generate; and __fish_seen_subcommand_from instance-storage" -l no-discard -d 'Do not discard the disks\' blocks when formatting, which is quicker'
complete -c userdata -n "__fish_userdata_using_subcommand generate; and __fish_seen_subcommand_from instance-storage" -l force -d 'Write despite findings about the devices'
complete -c userdata -n "__fish_userdata_using_subcommand generate; and __fish_seen_subcommand_from instance-storage" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c userdata -n "__fish_userdata_using_subcommand generate; and __fish_seen_subcommand_from help" -f -a "pointer" -d 'A small payload that fetches a large one: an Ignition `merge` with its hash, or an `#include`'
complete -c userdata -n "__fish_userdata_using_subcommand generate; and __fish_seen_subcommand_from help" -f -a "seed" -d 'A seed image for Proxmox, libvirt or QEMU: a NoCloud or config-drive ISO'
complete -c userdata -n "__fish_userdata_using_subcommand generate; and __fish_seen_subcommand_from help" -f -a "lxd-profile" -d 'An LXD or Incus profile'
complete -c userdata -n "__fish_userdata_using_subcommand generate; and __fish_seen_subcommand_from help" -f -a "instance-storage" -d 'A fragment that stripes, formats and mounts an instance\'s local disks'
complete -c userdata -n "__fish_userdata_using_subcommand generate; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c userdata -n "__fish_userdata_using_subcommand lsp" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c userdata -n "__fish_userdata_using_subcommand lsp" -l stdio -d 'Accepted for editors that pass it; there is no other transport'
complete -c userdata -n "__fish_userdata_using_subcommand lsp" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c userdata -n "__fish_userdata_using_subcommand explain" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c userdata -n "__fish_userdata_using_subcommand explain" -l markdown -d 'Print the whole reference as Markdown'
complete -c userdata -n "__fish_userdata_using_subcommand explain" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c userdata -n "__fish_userdata_using_subcommand schema" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c userdata -n "__fish_userdata_using_subcommand schema" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c userdata -n "__fish_userdata_using_subcommand completions" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c userdata -n "__fish_userdata_using_subcommand completions" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c userdata -n "__fish_userdata_using_subcommand help; and not __fish_seen_subcommand_from pack compress size-check unpack validate inspect test diagnose diff convert terraform generate lsp explain schema completions help" -f -a "pack" -d 'Check fragments and pack them into one payload that fits'
complete -c userdata -n "__fish_userdata_using_subcommand help; and not __fish_seen_subcommand_from pack compress size-check unpack validate inspect test diagnose diff convert terraform generate lsp explain schema completions help" -f -a "compress" -d 'Make a payload as small as its guest can still open'
complete -c userdata -n "__fish_userdata_using_subcommand help; and not __fish_seen_subcommand_from pack compress size-check unpack validate inspect test diagnose diff convert terraform generate lsp explain schema completions help" -f -a "size-check" -d 'Measure payloads the way each platform counts them'
complete -c userdata -n "__fish_userdata_using_subcommand help; and not __fish_seen_subcommand_from pack compress size-check unpack validate inspect test diagnose diff convert terraform generate lsp explain schema completions help" -f -a "unpack" -d 'Take a payload apart'
complete -c userdata -n "__fish_userdata_using_subcommand help; and not __fish_seen_subcommand_from pack compress size-check unpack validate inspect test diagnose diff convert terraform generate lsp explain schema completions help" -f -a "validate" -d 'Find what would stop a payload from booting as written'
complete -c userdata -n "__fish_userdata_using_subcommand help; and not __fish_seen_subcommand_from pack compress size-check unpack validate inspect test diagnose diff convert terraform generate lsp explain schema completions help" -f -a "inspect" -d 'Show a payload\'s layers, the config that the guest ends up with, what it does at boot, or the machine that results'
complete -c userdata -n "__fish_userdata_using_subcommand help; and not __fish_seen_subcommand_from pack compress size-check unpack validate inspect test diagnose diff convert terraform generate lsp explain schema completions help" -f -a "test" -d 'Answer a goss file from the payload alone, without a launch'
complete -c userdata -n "__fish_userdata_using_subcommand help; and not __fish_seen_subcommand_from pack compress size-check unpack validate inspect test diagnose diff convert terraform generate lsp explain schema completions help" -f -a "diagnose" -d 'Find the line that failed, from the logs of a boot'
complete -c userdata -n "__fish_userdata_using_subcommand help; and not __fish_seen_subcommand_from pack compress size-check unpack validate inspect test diagnose diff convert terraform generate lsp explain schema completions help" -f -a "diff" -d 'Compare what two payloads hold, however they are encoded'
complete -c userdata -n "__fish_userdata_using_subcommand help; and not __fish_seen_subcommand_from pack compress size-check unpack validate inspect test diagnose diff convert terraform generate lsp explain schema completions help" -f -a "convert" -d 'Write Ignition, or a cloud-config and its scripts, as Butane'
complete -c userdata -n "__fish_userdata_using_subcommand help; and not __fish_seen_subcommand_from pack compress size-check unpack validate inspect test diagnose diff convert terraform generate lsp explain schema completions help" -f -a "terraform" -d 'Answer a query of Terraform\'s `external` data source, on stdin and stdout'
complete -c userdata -n "__fish_userdata_using_subcommand help; and not __fish_seen_subcommand_from pack compress size-check unpack validate inspect test diagnose diff convert terraform generate lsp explain schema completions help" -f -a "generate" -d 'Write a pointer payload, a seed image, an LXD profile or an instance storage fragment'
complete -c userdata -n "__fish_userdata_using_subcommand help; and not __fish_seen_subcommand_from pack compress size-check unpack validate inspect test diagnose diff convert terraform generate lsp explain schema completions help" -f -a "lsp" -d 'Serve findings, fixes, completion and hover to an editor, on stdin and stdout'
complete -c userdata -n "__fish_userdata_using_subcommand help; and not __fish_seen_subcommand_from pack compress size-check unpack validate inspect test diagnose diff convert terraform generate lsp explain schema completions help" -f -a "explain" -d 'Say what a rule means, or list the rules'
complete -c userdata -n "__fish_userdata_using_subcommand help; and not __fish_seen_subcommand_from pack compress size-check unpack validate inspect test diagnose diff convert terraform generate lsp explain schema completions help" -f -a "schema" -d 'Print the JSON Schema that the checks use, for editors'
complete -c userdata -n "__fish_userdata_using_subcommand help; and not __fish_seen_subcommand_from pack compress size-check unpack validate inspect test diagnose diff convert terraform generate lsp explain schema completions help" -f -a "completions" -d 'Print the completion script for a shell'
complete -c userdata -n "__fish_userdata_using_subcommand help; and not __fish_seen_subcommand_from pack compress size-check unpack validate inspect test diagnose diff convert terraform generate lsp explain schema completions help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
