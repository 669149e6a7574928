version: "2"
run: {build-tags: [faulty]}
linters:
  default: standard
  enable: [bodyclose, errorlint, ginkgolinter, gocritic, misspell, nolintlint, revive, unconvert, unparam, usestdlibvars]
  settings:
    staticcheck:
      dot-import-whitelist: &dotImports
        - github.com/onsi/ginkgo/v2
        - github.com/onsi/gomega
        - github.com/kaos-acceptance/kaos-acceptance/support/matchers
    revive:
      enable-default-rules: true
      rules:
        - name: dot-imports
          arguments: [{allowed-packages: *dotImports}]
    nolintlint: {require-explanation: true, require-specific: true}
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/kaos-acceptance/kaos-acceptance]
issues: {max-issues-per-linter: 0, max-same-issues: 0}
