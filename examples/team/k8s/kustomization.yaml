namespace: desk
resources: [desk.yaml]
