apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
nodeGroups:
  - preBootstrapCommands:
      - echo "open
  - amiFamily: WindowsServer2022CoreContainer
    preBootstrapCommands:
      - if ($true) { date }
