name: Acceptance on KIND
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
permissions:
  contents: read

jobs:
  shard:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        shard: [core, mcp, multi-agent]
    env:
      # More cold starts at once trip liveness probes on two cores.
      PROCS: 2
      LABEL: ${{ matrix.shard }}${{ !inputs.real-model && ' && !real-model' || '' }}
      E2E_REQUIRE: ${{ inputs.require }}
      KAOS_VERSION: ${{ inputs.kaos-version }}
      E2E_CHART: ${{ inputs.chart && format('{0}/caller/{1}', github.workspace, inputs.chart) }}
      HELM_VALUES_FILE: ${{ inputs.values-file && format('{0}/caller/{1}', github.workspace, inputs.values-file) }}
      E2E_KNOWN_FAILURES: ${{ inputs.known-failures && format('{0}/caller/{1}', github.workspace, inputs.known-failures) }}
      OPERATOR_IMAGE: ${{ inputs.operator-image }}
      AGENT_IMAGE: ${{ inputs.agent-image }}
      PYTHON_STRING_IMAGE: ${{ inputs.python-string-image }}
      LITELLM_IMAGE: ${{ inputs.litellm-image }}
    steps:
      - uses: actions/checkout@v4
        with:
          path: caller
      - uses: actions/checkout@v4
        with:
          repository: ${{ inputs.suite-repository }}
          ref: ${{ inputs.suite-ref }}
          path: suite
      - uses: actions/setup-go@v5
        with:
          go-version-file: suite/go.mod
          cache-dependency-path: suite/go.sum
      - uses: helm/kind-action@v1
        with:
          install_only: true
      - if: inputs.images-artifact != ''
        uses: actions/download-artifact@v4
        with:
          name: ${{ inputs.images-artifact }}
          path: images
      - if: inputs.images-artifact != ''
        run: for archive in images/*.tar; do docker load --input "$archive"; done
      - run: make -C suite kind-create
      - run: make -C suite kind-e2e-run-tests
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: kaos-acceptance-${{ matrix.shard }}
          path: suite/artifacts
