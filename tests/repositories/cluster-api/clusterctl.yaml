apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfig
metadata:
  name: ${CLUSTER_NAME}
spec:
  files:
    - path: /etc/address
      content: |
        interface=${INTERFACE=""}
        host={{ ds.meta_data.hostname }}
  users:
    - name: ops
      primaryGroup: users
      sshAuthorizedKeys:
        - ${SSH_KEY}
