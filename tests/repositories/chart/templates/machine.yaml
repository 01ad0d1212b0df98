apiVersion: kubevirt.io/v1
kind: VirtualMachine
metadata:
  name: {{ .Release.Name }}
  labels:
    {{- include "labels" . | nindent 4 }}
spec:
  volumes:
    - cloudInitNoCloud:
        userData: |
          #cloud-config
          timezone: {{ .Values.zone }}
          {{- if .Values.tools }}
          packages: [git]
          {{- else }}
          pakages: []
          {{- end }}
