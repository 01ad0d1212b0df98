apiVersion: node.eks.aws/v1alpha1
kind: NodeConfig
spec:
  featureGates: {FastImagePull: true}
