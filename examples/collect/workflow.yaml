# A workflow for actor-IaC that runs the collector on every node. Put the
# script where the nodes can read it, and change the path below to match:
#
#   gpureport collect --script > /shared/gpureport-collect.sh
#
# Then report on the run with `gpureport --workflow workflow.yaml LOG`.
name: gpu-fleet-report
description: Inventory, health and usage of every GPU in the cluster

steps:
  - states: ["0", "end"]
    note: Collect GPU information
    actions:
      - actor: nodeGroup
        method: apply
        arguments:
          actor: "node-*"
          method: executeCommand
          arguments: ["sh /shared/gpureport-collect.sh"]
