patches:
  - patch: |-
      apiVersion: controlplane.cluster.x-k8s.io/v1beta1
      kind: RKE2ControlPlane
      spec:
        preRKE2Commands:
          - if true; then date
