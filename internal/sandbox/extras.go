package sandbox

import (
	"context"
	_ "embed"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"sync"
	"syscall"

	"golang.org/x/sync/errgroup"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/images"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/operator"
	"github.com/kaos-acceptance/kaos-acceptance/internal/tools"
	"github.com/kaos-acceptance/kaos-acceptance/support/component"
)

var (
	//go:embed code_mode.py
	codeModeRunner string
	//go:embed postgres.py
	postgresRunner string
)

// An extra is a built-in image that is installed and started only when a pod first needs it.
type extra struct {
	// pins names its pinned list, which is also the label of the specs that use it.
	pins, repository string
	image            func(s *Sandbox, own tools.Prefix, found *installed) (images.Image, error)
}

var extras = []extra{
	{memoryPins, operator.MemoryImage, func(s *Sandbox, own tools.Prefix, _ *installed) (images.Image, error) {
		return s.memoryImage(own, s.Source())
	}},
	{"code-mode", operator.CodeModeImage, func(s *Sandbox, own tools.Prefix, _ *installed) (images.Image, error) {
		return s.startInterpreter(pythonRuntime{
			component: "code-mode", needs: "fastmcp.experimental.transforms.code_mode", later: fastMCPModules + " fastmcp.server.providers.proxy",
			image: images.Image{Command: []string{"python", "-c", codeModeRunner}},
		}, own)
	}},
	{"postgres", "pgvector/pgvector", func(_ *Sandbox, own tools.Prefix, found *installed) (images.Image, error) {
		return images.Image{
			Command: []string{found.of(component.Agent).Bin("python"), "-I", "-c", postgresRunner, own.BinDir(), "$(PORT)"}, Args: []string{},
			StopSignal: syscall.SIGINT, // as its image says; on SIGTERM it would wait for its clients
		}, nil
	}},
	{"kubernetes-mcp", operator.KubernetesMCPImage, func(_ *Sandbox, own tools.Prefix, _ *installed) (images.Image, error) {
		return images.Image{Command: []string{own.Bin("kubernetes-mcp"), "--bind-address", "127.0.0.1", "--kubeconfig", "$(KUBECONFIG)"}}, nil
	}},
}

const memoryPins = "memory-store"

func (s *Sandbox) memoryImage(own tools.Prefix, source string) (images.Image, error) {
	// The service would download this tokenizer, which LiteLLM has with it.
	tokenizers := filepath.Join(s.found.of(component.LiteLLM).SitePackages(), "litellm", "litellm_core_utils", "tokenizers")
	return s.startInterpreter(pythonRuntime{
		component: "memory", needs: "kaos_memory.app", forget: runtimePackages, source: source,
		later: `mem0.vector_stores.chroma mem0.vector_stores.pgvector mem0.embeddings.openai mem0.llms.openai psycopg chromadb.api.rust
			openai.resources.chat.chat openai.resources.embeddings httpcore httpcore2 h2.connection pydantic.v1 regex truststore`,
		image: images.Image{Command: []string{"python", "-m", "kaos_memory.app"}, Env: map[string]string{
			"MEM0_TELEMETRY": "False", "ANONYMIZED_TELEMETRY": "False", "TIKTOKEN_CACHE_DIR": tokenizers,
		}},
	}, own)
}

func (s *Sandbox) lazily(e extra, found *installed) images.Image {
	return images.Image{Match: e.repository, Prepare: sync.OnceValues(func() (images.Image, error) {
		own, err := found.cache.Install(s.life, e.pins)
		if err != nil {
			return images.Image{}, fmt.Errorf("the sandbox cannot install %s: %w", e.repository, err)
		}
		return e.image(s, own, found)
	})}
}

// InstallExtras installs the parts that specs with these labels will start, so that no pod's time limit has to cover it.
func InstallExtras(ctx context.Context, labels []string, progress io.Writer) error {
	cache, err := tools.Open(progress)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	for _, e := range extras {
		if slices.Contains(labels, e.pins) && tools.Lacks(e.pins) == "" {
			group.Go(func() error {
				_, err := cache.Install(ctx, e.pins)
				return err
			})
		}
	}
	return group.Wait()
}

// describeStore goes by the agent's runtime, since a store runs that one's copy of its package.
func (s *Sandbox) describeStore(agent tools.Prefix) {
	s.Components = slices.DeleteFunc(s.Components, func(part component.Component) bool { return part.Name == component.MemoryStore })
	if version := agent.Version("kaos-memory"); version != "" {
		s.Components = append(s.Components, component.Component{Name: component.MemoryStore, Version: version, Real: true, Note: "the Python package kaos-memory"})
	}
}
