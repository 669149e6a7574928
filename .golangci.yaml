version: "2"
run: {build-tags: [command, kustomize_disable_go_plugin_support]}
linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, forbidigo, ginkgolinter, gocritic, lll, misspell, nolintlint, revive, unconvert, unparam, usestdlibvars]
  settings:
    staticcheck:
      checks: [
        all, -ST1000, -ST1003, -ST1016, -ST1020, -ST1021, -ST1022, # the default
        -S1011, -SA4017, -SA4018, -SA4023, -SA5012, # these analyse the code of every dependency, which doubles a first run
      ]
      dot-import-whitelist: &dotImports
        - github.com/onsi/ginkgo/v2
        - github.com/onsi/gomega
        - github.com/kaos-acceptance/kaos-acceptance/support/matchers
    revive:
      enable-default-rules: true
      rules:
        - name: dot-imports
          arguments: [{allowed-packages: *dotImports}]
    # Which parts of the tree may import which.
    depguard:
      rules:
        plumbing:
          files: ["**/internal/plumbing/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/kaos-acceptance/kaos-acceptance/, desc: plumbing knows nothing of the product}]
          allow: [&plumbing github.com/kaos-acceptance/kaos-acceptance/internal/plumbing]
        clients:
          files: ["**/support/**", "**/acceptance/*.go", "!**/support/suite/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/kaos-acceptance/kaos-acceptance/internal, desc: only support/suite reaches in for more than plumbing}]
          allow: [*plumbing]
        machinery:
          files: ["**/internal/**", "!**/acceptance/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/kaos-acceptance/kaos-acceptance/support/suite, desc: it is the specs' front; use internal/session/worker}]
        sources:
          files: ["**/internal/{run,session,target,sandbox,report}/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/kaos-acceptance/kaos-acceptance/internal/scenario, desc: a run knows only a run.Source}
            - {pkg: github.com/kaos-acceptance/kaos-acceptance/internal/upgrade, desc: a run knows only a run.Source}
        compile-time:
          files: [$all, "!$test"]
          list-mode: lax
          deny:
            - {pkg: k8s.io/client-go/informers, desc: &slow it brings in the clients of every API group; use cluster.Client}
            - {pkg: k8s.io/client-go/kubernetes$, desc: *slow}
            - {pkg: sigs.k8s.io/controller-runtime$, desc: *slow}
            - {pkg: sigs.k8s.io/controller-runtime/pkg/handler, desc: *slow}
            - {pkg: sigs.k8s.io/controller-runtime/pkg/manager, desc: *slow}
    forbidigo: {forbid: [{pattern: ^os\.Setenv$, msg: pass a value}]}
    lll: {line-length: 140, tab-width: 2}
    nolintlint: {require-explanation: true, require-specific: true}
  exclusions:
    presets: [std-error-handling]
    rules:
      - {linters: [lll], path-except: ^acceptance/} # people read the specs in reviews and reports
      - {linters: [forbidigo], path: _test\.go$}
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/kaos-acceptance/kaos-acceptance]
issues: {max-issues-per-linter: 0, max-same-issues: 0}
