apiVersion: node.eks.aws/v1alpha1
kind: NodeConfig
spec:
  cluster: {certificateAuthority: /etc/kubernetes/pki/ca.crt}
