name: KAOS acceptance
description: Runs KAOS's acceptance specs, or your own agents' scenarios, on a built-in sandbox or on your cluster
branding: {icon: check-circle, color: green}
inputs:
  scenarios:
    description: Scenario files or folders, one a line. Without any, the specs run.
    default: ""
  label-filter:
    description: Only the specs or cases of this filter, such as smoke
    default: ""
  focus:
    description: Only those whose text matches this regular expression
    default: ""
  shard:
    description: Only this part, such as 2/3
    default: ""
  flags:
    description: More flags, one a line, such as --live. Settings may also be given as env.
    default: ""
  baseline:
    description: The run.json of an earlier run. What changed goes into the job's summary, and a regression fails the step.
    default: ""
  allow-gone:
    description: With true, a case of the baseline that is gone or renamed is no regression
    default: "false"
  version:
    description: A release, latest, or source to build the Action's own commit
    default: latest
  releases-url:
    description: Where the releases are. By default they are those of the repository that this Action was taken from.
    default: ""
  working-directory:
    description: Where paths start
    default: .
  artifacts:
    description: The folder for the reports
    default: artifacts
  artifact-name:
    description: The name under which they are uploaded. By default it is one that no other step has.
    default: ""
outputs:
  artifacts:
    description: The reports' folder, as an absolute path
    value: ${{ steps.run.outputs.artifacts }}
runs:
  using: composite
  steps:
    - if: inputs.version == 'source'
      uses: actions/setup-go@v7
      with:
        go-version: "1.26"
        cache: false
    - id: install
      shell: bash
      run: '"$GITHUB_ACTION_PATH/hack/action/install.sh"'
      env:
        VERSION: ${{ inputs.version }}
        RELEASES_URL: ${{ inputs.releases-url }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
    # A runner of your own keeps its settings.
    - if: runner.os == 'Linux' && runner.environment == 'github-hosted'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/hack/action/allow-containers.sh"'
    - uses: actions/cache@v5
      with:
        path: |
          ~/.cache/kaos-acceptance
          ~/Library/Caches/kaos-acceptance
        key: kaos-acceptance-${{ runner.os }}-${{ runner.arch }}-${{ github.job }}-${{ steps.install.outputs.pins }}
    - id: run
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: '"$GITHUB_ACTION_PATH/hack/action/run.sh"'
      env:
        VERSION: ${{ inputs.version }}
        SCENARIOS: ${{ inputs.scenarios }}
        LABEL: ${{ inputs.label-filter }}
        FOCUS: ${{ inputs.focus }}
        SHARD: ${{ inputs.shard }}
        FLAGS: ${{ inputs.flags }}
        BASELINE: ${{ inputs.baseline }}
        ALLOW_GONE: ${{ inputs.allow-gone }}
        E2E_ARTIFACTS: ${{ inputs.artifacts }}
    - if: always() && steps.run.outputs.artifacts
      uses: actions/upload-artifact@v7
      with:
        name: ${{ inputs.artifact-name || steps.install.outputs.artifact }}
        path: ${{ steps.run.outputs.artifacts }}
