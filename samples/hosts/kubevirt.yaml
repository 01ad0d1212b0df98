apiVersion: kubevirt.io/v1
kind: VirtualMachineInstance
metadata: {name: web}
spec:
  volumes:
    - name: setup
      cloudInitNoCloud:
        userData: |
          #cloud-config
          packages: [nginx]
