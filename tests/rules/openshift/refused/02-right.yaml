apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
spec:
  config: {ignition: {version: 3.2.0}}
  kernelArguments: [nosmt]
