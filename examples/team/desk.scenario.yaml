version: 1
name: The desk
manifests: [k8s]
stubs:
  crm: # its image is private
    lookup: {returns: gold}
cases:
  - name: sends a refund to billing
    turns:
      - to: reception
        user: I am customer 12. Please refund order 7.
        model:
          reception:
            - call: {tool: lookup, args: {customer: 12}}
            - delegate: {to: billing, task: "Refund order 7 for a {{result}} customer."}
            - say: "Billing says: {{result}}"
          billing:
            - call: {tool: refund, args: {order: 7}}
            - say: "{{result}}"
        expect:
          answer: "Billing says: refunded 7"
          steps:
            - {agent: reception, delegate: billing, args: {task: Refund order 7 for a gold customer.}}
            - {agent: billing, tool: refund, args: {order: 7}, result: refunded 7}
          never:
            - {tool: close_account}
          prompts:
            billing: {contains: You handle refunds}
      - to: reception
        user: Thank you.
        model:
          reception:
            - say: You are welcome.
        expect:
          prompts:
            reception: "Billing says: refunded 7" # it remembers the first turn
