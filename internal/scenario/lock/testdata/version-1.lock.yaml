# What each agent can do, as its model sees it. kaos-acceptance test --update writes this file.
version: 1
agents:
  coder:
    model: large
    modelAPI: llm
    instructions: It is [now], and you serve user-[id] in [namespace].
    tools:
      execute:
        server: code
      roll:
        description: Rolls a die.
        parameters:
          type: object
      s_sell:
        server: shop
        through: code
        description: Sells a book in [namespace].
        parameters:
          properties:
            api_key:
              default: '[redacted]'
            copies:
              maximum: 9007199254740993
            title:
              type: string
          required:
            - copies
            - title
    notSeen:
      - the tools of far behind code, since the manifests lack it
  desk:
    model: small
    modelAPI: llm
    description: The front desk
    systemPrompt: '[from secretKeyRef vault prompt]'
    instructions: |
      You answer customers.
      The till opens with [redacted].
    memory:
      maxReadScope: agent
      memoryStore: customers
      tools: all
    limits:
      reasoningLoopMaxSteps: 8
      taskConfig.maxToolCalls: 7
    peers:
      - coder
      - night
    tools:
      lookup:
        server: crm
      sell:
        server: shop
        description: Sells a book in [namespace].
        parameters:
          properties:
            api_key:
              default: '[redacted]'
            copies:
              maximum: 9007199254740993
            title:
              type: string
          required:
            - copies
            - title
    notSeen:
      - the real tools of crm, since it is stubbed
  night:
    model: small
    modelAPI: llm
    goal: Tidy up.
    expose: false
    limits:
      autonomous.intervalSeconds: 3600
    peers:
      - desk
    tools:
      sell:
        server: shop
        description: Sells a book in [namespace].
        parameters:
          properties:
            api_key:
              default: '[redacted]'
            copies:
              maximum: 9007199254740993
            title:
              type: string
          required:
            - copies
            - title
    notSeen:
      - what it has beyond its manifest, since nothing can reach it
