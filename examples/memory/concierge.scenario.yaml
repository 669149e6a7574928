# yaml-language-server: $schema=../../docs/scenario.schema.json
version: 1
name: The concierge
manifests: [manifests.yaml]
secrets:
  provider: {api-key: {env: OPENAI_API_KEY}} # only --live needs it
cases:
  - name: remembers a conversation after a restart
    turns:
      - to: concierge
        user: I am in room 412.
        model: {concierge: [{say: Noted.}]}
      - restart: MemoryStore/guests
      - restart: Agent/concierge
      - to: concierge
        user: Which room am I in?
        model: {concierge: [{say: You told me that.}]}
        expect: {prompts: {concierge: {contains: room 412}}}
