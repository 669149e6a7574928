# "red:" is as in keys.scenario.yaml.
version: 1
name: Diary
manifests: [diary.yaml]
x-write: &write {call: {server: diary, tool: write}}
cases:
  - name: keeps its volume through a restart
    turns:
      - *write
      - restart: MCPServer/diary
      - {<<: *write, expect: {answer: {json: {inProcess: 1, onVolume: 2}}}}
  - name: is empty when it is fresh
    fresh: [MCPServer/diary]
    turns: [{<<: *write, expect: {answer: {json: {inProcess: 1, onVolume: 1}}}}]
  - name: "with no time, red: MCPServer/diary did not restart"
    turns: [{restart: MCPServer/diary, timeout: 200ms}]
