# An actor-IaC run whose last step reports on the run itself.
#
# It takes the place of the engine's report builder. The inventory needs the machine that runs the
# engine as the node "localhost", and the other nodes need the collector:
#
#   gpureport collect --script > /shared/gpureport-collect.sh
name: gpu-fleet-report
description: Collect from every node, then publish the report and fail if a node needs attention

steps:
  - states: ["0", "1"]
    note: Collect GPU information
    actions:
      - actor: nodeGroup
        method: apply
        arguments:
          actor: "node-gpu*"
          method: executeCommand
          arguments: ["sh /shared/gpureport-collect.sh"]

  # The engine comes here if a node failed, which is when the report matters most.
  - states: ["0", "1"]
    note: Carry on after node failures
    actions:
      - actor: nodeGroup
        method: doNothing
        arguments: ["continue"]

  - states: ["1", "end"]
    note: Write the report
    actions:
      - actor: nodeGroup
        method: apply
        arguments:
          actor: "node-localhost"
          method: executeCommand
          # The session is still RUNNING, and the engine's newest rows may still be in its queue.
          arguments:
            - >-
              sleep 1;
              gpureport actor-iac-logs.mv.db --h2-jar "$H2_JAR" --allow-running
              --workflow report.yaml --fail-on fail -o report.html -o report.txt
