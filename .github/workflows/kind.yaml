name: Acceptance on KIND or the sandbox
on:
  workflow_call:
    inputs:
      suite-repository:
        description: The repository that holds this suite, as owner/name
        type: string
        required: true
      suite-ref:
        description: Its branch, tag or commit
        type: string
        default: main
      kaos-version:
        description: The release for the chart and the images that are not given below
        type: string
        default: 0.8.4
      chart:
        description: A chart's path in the calling repository
        type: string
        default: ""
      values-file:
        description: A Helm values file in the calling repository
        type: string
        default: ""
      operator-image:
        description: The operator's image, with its tag
        type: string
        default: ""
      agent-image:
        description: The agent runtime's image
        type: string
        default: ""
      python-string-image:
        description: The python-string runtime's image
        type: string
        default: ""
      memory-image:
        description: The memory service's image
        type: string
        default: ""
      code-mode-image:
        description: The code mode runtime's image
        type: string
        default: ""
      litellm-image:
        description: LiteLLM's image
        type: string
        default: ""
      images-artifact:
        description: An artifact of the calling run with *.tar files from docker save
        type: string
        default: ""
      known-failures:
        description: A known-failure list in the calling repository
        type: string
        default: ""
      require:
        description: The capabilities whose absence is a failure
        type: string
        default: a2a,streaming,autonomous-config,task-config,route-timeouts,namespaces
      real-model:
        description: Also run the specs that pull Ollama, whose image needs more disk than a standard runner has
        type: boolean
        default: false
      kind:
        description: Run the specs on KIND
        type: boolean
        default: true
      sandbox:
        description: Run them on the sandbox, with the caller's chart, operator and runtime
        type: boolean
        default: false
      operator-file:
        description: For the sandbox, the operator's binary or image archive in images-artifact. Without it, operator-image is pulled.
        type: string
        default: ""
      agent-folder:
        description: For the sandbox, the agent runtime's folder in the calling repository
        type: string
        default: ""
      python-string-folder:
        description: For the sandbox, the python-string runner's folder in the calling repository
        type: string
        default: ""
      artifact-prefix:
        description: What the artifacts' names begin with. Give each call in one run its own.
        type: string
        default: kaos-acceptance
permissions:
  contents: read

jobs:
  sandbox:
    if: inputs.sandbox
    runs-on: ubuntu-latest
    timeout-minutes: 30
    env:
      E2E_TARGET: sandbox
      E2E_KAOS: ${{ inputs.kaos-version }}
      E2E_OPERATOR: ${{ inputs.operator-file && format('{0}/images/{1}', github.workspace, inputs.operator-file) || inputs.operator-image }}
      E2E_AGENT_PACKAGE: ${{ inputs.agent-folder && format('{0}/caller/{1}', github.workspace, inputs.agent-folder) }}
      E2E_PYTHON_STRING: ${{ inputs.python-string-folder && format('{0}/caller/{1}', github.workspace, inputs.python-string-folder) }}
      E2E_CHART: ${{ inputs.chart && format('{0}/caller/{1}', github.workspace, inputs.chart) }}
      HELM_VALUES_FILE: ${{ inputs.values-file && format('{0}/caller/{1}', github.workspace, inputs.values-file) }}
      E2E_KNOWN_FAILURES: ${{ inputs.known-failures && format('{0}/caller/{1}', github.workspace, inputs.known-failures) }}
    steps:
      - if: >-
          !inputs.kind && (inputs.agent-image || inputs.python-string-image || inputs.memory-image || inputs.code-mode-image || inputs.litellm-image)
        run: |
          echo "::error::Of the image inputs, the sandbox takes only operator-image. Set kind to true, or leave the others out."
          exit 1
      - uses: actions/checkout@v7
        with:
          path: caller
      - uses: actions/checkout@v7
        with:
          repository: ${{ inputs.suite-repository }}
          ref: ${{ inputs.suite-ref }}
          path: suite
      - if: inputs.operator-file != ''
        uses: actions/download-artifact@v8
        with:
          name: ${{ inputs.images-artifact }}
          path: images
      - if: inputs.operator-file != ''
        run: chmod +x "$E2E_OPERATOR" # an artifact loses its mode
      - uses: ./suite
        with:
          version: source
          artifact-name: ${{ inputs.artifact-prefix }}-sandbox

  shard:
    if: inputs.kind
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        shard: [core, mcp, multi-agent]
    env:
      # More cold starts at once trip liveness probes on two cores.
      PROCS: 2
      E2E_REQUIRE: ${{ inputs.require }}
      KAOS_VERSION: ${{ inputs.kaos-version }}
      E2E_CHART: ${{ inputs.chart && format('{0}/caller/{1}', github.workspace, inputs.chart) }}
      HELM_VALUES_FILE: ${{ inputs.values-file && format('{0}/caller/{1}', github.workspace, inputs.values-file) }}
      E2E_KNOWN_FAILURES: ${{ inputs.known-failures && format('{0}/caller/{1}', github.workspace, inputs.known-failures) }}
      OPERATOR_IMAGE: ${{ inputs.operator-image }}
      AGENT_IMAGE: ${{ inputs.agent-image }}
      PYTHON_STRING_IMAGE: ${{ inputs.python-string-image }}
      MEMORY_IMAGE: ${{ inputs.memory-image }}
      CODE_MODE_IMAGE: ${{ inputs.code-mode-image }}
      LITELLM_IMAGE: ${{ inputs.litellm-image }}
    steps:
      - uses: actions/checkout@v7
        with:
          path: caller
      - uses: actions/checkout@v7
        with:
          repository: ${{ inputs.suite-repository }}
          ref: ${{ inputs.suite-ref }}
          path: suite
      - uses: actions/setup-go@v7
        with:
          go-version-file: suite/go.mod
          cache-dependency-path: suite/go.sum
      - uses: helm/kind-action@v1
        with:
          install_only: true
      - if: inputs.images-artifact != ''
        uses: actions/download-artifact@v8
        with:
          name: ${{ inputs.images-artifact }}
          path: images
      - if: inputs.images-artifact != ''
        run: for archive in images/*.tar; do docker load --input "$archive"; done
      - run: make -C suite kind-create kind-load-images kind-e2e-install-kaos
      - uses: ./suite
        with:
          version: source
          label-filter: ${{ matrix.shard }}${{ !inputs.real-model && ' && !real-model' || '' }}
          artifact-name: ${{ inputs.artifact-prefix }}-${{ matrix.shard }}
        env:
          KUBECONFIG: ${{ github.workspace }}/suite/.kind/kubeconfig
          OPERATOR_MANAGED_EXTERNALLY: 1
          E2E_CHART: ""
          HELM_VALUES_FILE: ""

  verdict:
    needs: shard
    if: inputs.kind && !cancelled()
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v7
        with:
          repository: ${{ inputs.suite-repository }}
          ref: ${{ inputs.suite-ref }}
      - uses: actions/setup-go@v7
        with:
          go-version-file: go.mod
      - uses: actions/download-artifact@v8
        with:
          pattern: ${{ inputs.artifact-prefix }}-{core,mcp,multi-agent}
          path: shards
      - run: make build
      # An artifact that is the only one gets no folder of its own.
      - run: shopt -s globstar; bin/kaos-acceptance merge artifacts shards/**/run.json
      - if: always()
        uses: actions/upload-artifact@v7
        with:
          name: ${{ inputs.artifact-prefix }}-verdict
          path: artifacts
