# What each agent can do, as its model sees it. kaos-acceptance test --update writes this file.
version: 1
agents:
  billing:
    model: gpt-4o-mini
    modelAPI: openai
    instructions: You refund orders. You never close an account.
    tools:
      balance:
        server: ledger
        description: How often an order was paid back.
        parameters:
          properties:
            order:
              type: integer
          required:
            - order
          type: object
      close_account:
        server: ledger
        description: Close an account for good.
        parameters:
          properties:
            customer:
              type: string
          required:
            - customer
          type: object
      refund:
        server: ledger
        description: Pay an order back.
        parameters:
          properties:
            order:
              type: integer
          required:
            - order
          type: object
  desk:
    model: gpt-4o-mini
    modelAPI: openai
    instructions: You answer for a parcel shop. Send refunds to billing.
    memory:
      maxReadScope: user
      memoryStore: customers
    peers:
      - billing
    tools:
      price:
        server: catalog
      track:
        server: tracking
        description: Where a parcel is.
        parameters:
          properties:
            parcel:
              type: integer
          required:
            - parcel
          type: object
    notSeen:
      - the real tools of catalog, since it is stubbed
