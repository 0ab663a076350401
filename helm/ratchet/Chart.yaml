apiVersion: v2
name: ratchet
description: Ratchet's control workers, rollout workers and API
type: application
version: 0.1.0
appVersion: 0.1.0
# The sandbox engine is a native sidecar.
kubeVersion: '>=1.29.0-0'
