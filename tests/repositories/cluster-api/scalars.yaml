apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfig
spec:
  files:
    - {path: /etc/a, permissions: 0600, append: y}
