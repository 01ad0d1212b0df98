#cloud-config
write_files: [{path: /etc/sshd_config, append: true, content: "MaxAuthTries 3\n"}]
