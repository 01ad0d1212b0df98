- op: add
  path: /spec/kubeadmConfigSpec/preKubeadmCommands/-
  value: date
