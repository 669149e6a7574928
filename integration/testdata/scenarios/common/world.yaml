manifests: [../shop.yaml]
secrets:
  provider: {key: {env: NOT_SET_AND_NOT_NEEDED}}
  given: {value: {env: GIVEN_SECRET}}
