version: 1
name: Postage
manifests: [manifests.yaml]
cases:
  - name: is what the tool computes
    turns:
      - to: shop
        user: What does 1200 g cost?
        model:
          shop:
            - call: {tool: postage, args: {grams: 1200}}
            - say: "That is {{result}}."
        expect:
          answer: That is 5 euros.
          prompts:
            shop: {contains: You quote postage}
  - name: is refused for a heavy parcel
    turns:
      - to: shop
        user: What does a piano cost?
        model:
          shop:
            - call: {tool: postage, args: {grams: 300000}}
            - say: We cannot send that.
        expect:
          steps:
            - {tool: postage, error: {contains: too heavy}}
