version: "2"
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
    # The floors of docs/development.md, each with those of our packages that it may import. The entry may import any.
    depguard:
      rules:
        values:
          files: ["**/support/{settings,report,known,capability,component,redact,timeouts,trace}/*.go", "**/internal/{kinds,overlay,failure,subset,relocate,tools,verdict,selection}/*.go", "**/internal/plumbing/**", "!$test"]
          list-mode: lax
          deny: [&ours {pkg: github.com/kaos-acceptance/kaos-acceptance/, desc: it is not on this floor's list}, {pkg: k8s.io/client-go, desc: values have no client behind them}]
          allow: [
            &plumbing github.com/kaos-acceptance/kaos-acceptance/internal/plumbing,
            &settings github.com/kaos-acceptance/kaos-acceptance/internal/run/settings,
            &report github.com/kaos-acceptance/kaos-acceptance/internal/report,
            &known github.com/kaos-acceptance/kaos-acceptance/internal/report/known,
            &capability github.com/kaos-acceptance/kaos-acceptance/support/capability,
            &component github.com/kaos-acceptance/kaos-acceptance/support/component,
            &redact github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact,
            &timeouts github.com/kaos-acceptance/kaos-acceptance/support/timeouts,
            &trace github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/trace,
            &kinds github.com/kaos-acceptance/kaos-acceptance/support/cluster/kinds,
            &failure github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/failure,
          ]
        clients:
          files: ["**/support/{cluster,gateway,recorder,script,matchers,evidence,examples}/*.go", "!$test"]
          list-mode: lax
          deny: [*ours]
          allow: [
            *plumbing, *settings, *report, *known, *capability, *component, *redact, *timeouts, *trace, *kinds, *failure,
            &cluster github.com/kaos-acceptance/kaos-acceptance/support/cluster,
            &gateway github.com/kaos-acceptance/kaos-acceptance/support/gateway,
            &recorder github.com/kaos-acceptance/kaos-acceptance/support/recorder,
            &script github.com/kaos-acceptance/kaos-acceptance/support/script,
            &evidence github.com/kaos-acceptance/kaos-acceptance/internal/session/evidence,
            &tools github.com/kaos-acceptance/kaos-acceptance/internal/tools,
            &relocate github.com/kaos-acceptance/kaos-acceptance/support/cluster/relocate,
            &subset github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/subset,
          ]
        targets:
          files: ["**/internal/target/**", "**/internal/sandbox/**", "!$test"]
          list-mode: lax
          deny: [*ours]
          allow: [
            *plumbing, *settings, *report, *known, *capability, *component, *redact, *timeouts, *trace, *kinds, *failure, *cluster, *gateway, *recorder, *script, *evidence, *tools,
            &overlay github.com/kaos-acceptance/kaos-acceptance/support/cluster/overlay,
            &manifests github.com/kaos-acceptance/kaos-acceptance/manifests,
            &sandbox github.com/kaos-acceptance/kaos-acceptance/internal/sandbox,
          ]
        one-process:
          files: ["**/internal/{session,deploy}/*.go", "**/support/suite/*.go", "!$test"]
          list-mode: lax
          deny: [*ours]
          allow: [
            *plumbing, *settings, *report, *known, *capability, *component, *redact, *timeouts, *trace, *kinds, *failure, *cluster, *gateway, *recorder, *script, *evidence, *overlay, *manifests,
            &docs github.com/kaos-acceptance/kaos-acceptance/docs,
            &examples github.com/kaos-acceptance/kaos-acceptance/internal/pages,
            &matchers github.com/kaos-acceptance/kaos-acceptance/support/matchers,
            &target github.com/kaos-acceptance/kaos-acceptance/internal/target,
            &session github.com/kaos-acceptance/kaos-acceptance/internal/session,
            &deploy github.com/kaos-acceptance/kaos-acceptance/internal/session/deploy,
            &verdict github.com/kaos-acceptance/kaos-acceptance/internal/report/verdict,
            &selection github.com/kaos-acceptance/kaos-acceptance/internal/run/selection,
          ]
        specs:
          files: ["**/acceptance/*.go", "**/acceptance/{pinned,internal}/**", "!$test"]
          list-mode: lax
          deny: [*ours]
          allow: [
            *plumbing, *settings, *report, *known, *capability, *component, *redact, *timeouts, *trace, *kinds, *failure, *cluster, *gateway, *recorder, *script, *evidence, *manifests, *matchers,
            &suite github.com/kaos-acceptance/kaos-acceptance/support/suite,
            &acceptance github.com/kaos-acceptance/kaos-acceptance/acceptance,
          ]
        users-specs:
          files: ["**/internal/{scenario,upgrade}/**", "!$test"]
          list-mode: lax
          deny: [*ours]
          allow: [
            *plumbing, *settings, *report, *known, *capability, *component, *redact, *timeouts, *trace, *kinds, *failure, *cluster, *gateway, *recorder, *script, *evidence, *manifests, *matchers, *suite, *session, *deploy, *relocate, *tools, *docs, *target, *sandbox,
            &scenario github.com/kaos-acceptance/kaos-acceptance/internal/scenario,
          ]
        one-run:
          files: ["**/internal/{run,daemon}/*.go", "!$test"]
          list-mode: lax
          deny: [*ours]
          allow: [
            *plumbing, *settings, *report, *known, *capability, *component, *redact, *timeouts, *trace, *kinds, *failure, *gateway, *tools, *sandbox, *target, *suite, *session, *selection, *scenario,
            &upgrade github.com/kaos-acceptance/kaos-acceptance/internal/upgrade,
            &run github.com/kaos-acceptance/kaos-acceptance/internal/run,
          ]
        many-runs:
          files: ["**/internal/{campaign,job}/**", "!$test"]
          list-mode: lax
          deny: [*ours]
          allow: [
            *plumbing, *settings, *report, *known, *capability, *component, *redact, *timeouts, *trace, *kinds, *failure, *cluster, *gateway, *recorder, *script, *evidence, *tools, *overlay, *manifests, *sandbox, *target, *session, *selection, *verdict, *scenario, *upgrade, *run,
            &daemon github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/daemon,
            &campaign github.com/kaos-acceptance/kaos-acceptance/internal/campaign,
          ]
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
