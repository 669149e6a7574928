version: "2"
linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, ginkgolinter, gocritic, lll, misspell, nolintlint, revive, unconvert, unparam, usestdlibvars]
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
    # The layers of docs/development.md. A package imports only from its own layer or those below.
    depguard:
      rules:
        values:
          files: ["**/support/{settings,report,known,capability,component,redact,timeouts,trace}/*.go", "**/internal/{kinds,overlay,failure,progress}/*.go", "!$test"]
          deny:
            - &entry {pkg: github.com/kaos-acceptance/kaos-acceptance/internal/cli, desc: the entry is the top layer}
            - &specs {pkg: github.com/kaos-acceptance/kaos-acceptance/acceptance, desc: specs are above this layer}
            - &scenario {pkg: github.com/kaos-acceptance/kaos-acceptance/internal/scenario, desc: specs are above this layer}
            - &suite {pkg: github.com/kaos-acceptance/kaos-acceptance/support/suite, desc: the run is above this layer}
            - &session {pkg: github.com/kaos-acceptance/kaos-acceptance/internal/session, desc: the run is above this layer}
            - &deploy {pkg: github.com/kaos-acceptance/kaos-acceptance/internal/deploy, desc: the run is above this layer}
            - &verdict {pkg: github.com/kaos-acceptance/kaos-acceptance/internal/verdict, desc: the run is above this layer}
            - &target {pkg: github.com/kaos-acceptance/kaos-acceptance/support/target, desc: targets are above this layer}
            - &sandbox {pkg: github.com/kaos-acceptance/kaos-acceptance/support/sandbox, desc: targets are above this layer}
            - &matchers {pkg: github.com/kaos-acceptance/kaos-acceptance/support/matchers, desc: matchers are for specs}
            - {pkg: github.com/kaos-acceptance/kaos-acceptance/support/cluster, desc: values have no client behind them}
            - {pkg: github.com/kaos-acceptance/kaos-acceptance/support/gateway, desc: values have no client behind them}
            - {pkg: github.com/kaos-acceptance/kaos-acceptance/support/recorder, desc: values have no client behind them}
            - {pkg: github.com/kaos-acceptance/kaos-acceptance/support/evidence, desc: values have no client behind them}
            - {pkg: k8s.io/client-go, desc: values have no client behind them}
        clients:
          files: ["**/support/{cluster,gateway,recorder,script,matchers,evidence,examples}/*.go", "!$test"]
          deny: [*entry, *specs, *scenario, *suite, *session, *deploy, *verdict, *target, *sandbox]
        targets:
          files: ["**/support/{target,sandbox}/**", "!$test"]
          deny: [*entry, *specs, *scenario, *suite, *session, *deploy, *verdict, *matchers]
        run:
          files: ["**/internal/{session,deploy,verdict}/*.go", "!$test"]
          deny: [*entry, *specs, *scenario, *suite, {pkg: github.com/onsi/ginkgo, desc: only support/suite joins a session to Ginkgo}]
        join:
          files: ["**/support/suite/*.go"]
          deny: [*entry, *specs, *scenario]
        specs:
          files: ["**/acceptance/*.go", "**/acceptance/{pinned,internal}/**"]
          deny: [*entry, {pkg: github.com/kaos-acceptance/kaos-acceptance/support/sandbox, desc: a spec knows only an API and a gateway}, {pkg: github.com/kaos-acceptance/kaos-acceptance/support/target, desc: a spec knows only an API and a gateway}]
    lll: {line-length: 140, tab-width: 2}
    nolintlint: {require-explanation: true, require-specific: true}
  exclusions:
    presets: [std-error-handling]
    rules: [{linters: [lll], path-except: ^acceptance/}] # people read the specs in reviews and reports
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/kaos-acceptance/kaos-acceptance]
issues: {max-issues-per-linter: 0, max-same-issues: 0}
