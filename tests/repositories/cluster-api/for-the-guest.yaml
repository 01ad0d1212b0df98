apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfig
spec:
  preKubeadmCommands:
    - docker ps --format "{{.ID}}"
