package sandbox

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/forkserver"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/images"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/operator"
	"github.com/kaos-acceptance/kaos-acceptance/internal/tools"
	"github.com/kaos-acceptance/kaos-acceptance/support/component"
)

//go:embed python_string.py
var pythonStringRunner string

// olderOllamaImage is what KAOS 0.1 asks for.
const olderOllamaImage = "alpine/ollama"

// A pythonRuntime is a built-in image that forks from a preloaded interpreter.
type pythonRuntime struct {
	component, pins, distribution string
	image                         images.Image
	// needs must import. later is what the runtime otherwise imports at its start or on its first request.
	needs, later string
	warm         string
	// forget are packages that each pod imports anew.
	forget []string
	// source is the folder that they come from. "" is the sandbox's Source.
	source string
	// standIn describes a runtime that is partly ours, with %s for the version of its distribution.
	standIn string
}

// runtimePackages are KAOS's own Python code. Pods import them anew, since pais reads its
// environment at import, and from the sandbox's Source, where they can be changed.
var runtimePackages = []string{"pais", "kaos_identity", "kaos_memory"}

const serverModules = `uvicorn.protocols.http.auto uvicorn.protocols.websockets.auto uvicorn.lifespan.on uvicorn.loops.auto
	uvicorn.loops.asyncio uvicorn.loops.uvloop anyio._backends._asyncio fastapi.telemetry._runtime `

const fastMCPModules = `fastmcp.server.http fastmcp.server.context fastmcp.tools.function_tool key_value.aio.stores.memory griffe jsonschema jsonref
	key_value.aio.adapters.pydantic fastmcp.server.middleware.dereference fastmcp.server.sessions fastmcp.server.transforms.catalog rich.table`

var pythonRuntimes = []pythonRuntime{
	{
		component: component.LiteLLM, pins: "litellm", distribution: "litellm",
		needs: "litellm.proxy.proxy_server",
		// FastAPI builds an included router's routes at the first request that reaches it.
		warm: `from litellm.proxy.proxy_server import app
for route in app.routes: route.matches({"type": "http", "method": "GET", "path": "/-", "headers": []})`,
		later: `litellm.proxy.proxy_cli openai.resources.chat.chat openai.resources.embeddings prometheus_client litellm.litellm_core_utils.logging_worker
			litellm.responses.mcp.chat_completions_handler litellm.proxy.policy_engine.init_policies
			litellm.proxy.hooks.mcp_semantic_filter litellm.llms.litellm_proxy.chat.transformation`,
		image: images.Image{
			Match: operator.LiteLLMImage, Command: []string{"python", "-m", "litellm.proxy.proxy_cli", "--host", "0.0.0.0"},
			Env: map[string]string{"AIOHTTP_TRUST_ENV": "True", "LITELLM_LOCAL_MODEL_COST_MAP": "True", "LITELLM_MODE": "PRODUCTION"},
		},
	},
	{
		component: component.Agent, pins: "agent", distribution: "pydantic-ai-server",
		needs: "pais.server",
		warm: `from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider
OpenAIChatModel("any", provider=OpenAIProvider(base_url="http://model.invalid", api_key="none"))`,
		later: `pais.memory pais.memory_tools kaos_identity.exchange openai.resources.chat.chat genai_prices.data httpcore
			jsonschema pydantic.v1 fastmcp.server.dependencies pais.cli`,
		forget: runtimePackages,
		image: images.Image{
			Match:   operator.AgentImage,
			Command: []string{"python", "-m", "uvicorn", "pais.server:get_app", "--factory", "--host", "0.0.0.0", "--port", "$(PORT)"},
		},
	},
	{
		component: component.PythonString, pins: "fastmcp", distribution: "fastmcp",
		needs:   "fastmcp.server.server",
		later:   fastMCPModules,
		standIn: "real FastMCP %s under a runner of ours",
		image: images.Image{
			Match: operator.PythonStringImage, Command: []string{"python", "-c", pythonStringRunner},
		},
	},
}

// mappableBuiltIns are the images whose entry in a user's map needs no command.
var mappableBuiltIns = []string{operator.AgentImage, operator.PythonStringImage, operator.LiteLLMImage}

func loadImageMap(path string) (images.Map, error) {
	if path == "" {
		return nil, nil
	}
	mapped, err := images.Load(path, mappableBuiltIns)
	if err != nil {
		return nil, fmt.Errorf("E2E_IMAGE_MAP: %w", err)
	}
	return mapped, nil
}

// preload starts an interpreter for each runtime, and returns the built-in image map.
func (s *Sandbox) preload(found *installed, mapped images.Map, options Options) (builtIn images.Map, err error) {
	if err := fillSource(s.Source(), found.of(component.Agent), options.AgentPackage); err != nil {
		return nil, err
	} else if err := s.noteLoaded(options.AgentPackage); err != nil {
		return nil, err
	}
	for i, runtime := range pythonRuntimes {
		if runtime.component == component.PythonString && options.PythonString != "" {
			runtime = runtime.runBy(options.PythonString)
		}
		image, err := s.startInterpreter(runtime, found.python[i])
		if err != nil {
			return nil, err
		}
		builtIn, s.Components = append(builtIn, image), append(s.Components, runtime.describe(found.python[i], mapped))
	}
	for _, repository := range []string{operator.OllamaImage, olderOllamaImage} {
		builtIn = append(builtIn, ollamaImage(repository, found.ollama, options.OllamaModels))
	}
	if options.OllamaModels != "" {
		s.Components = append(s.Components, component.Component{Name: "ollama", Version: found.ollama.Version("ollama"), Real: true})
	}
	s.Components = append(s.Components, component.Component{Name: component.CodeMode, Version: standInVersion, Note: "real FastMCP under a runner of ours"})
	s.describeStore(found.of(component.Agent))
	s.markLocal(options.AgentPackage)
	for _, e := range extras {
		builtIn = append(builtIn, s.lazily(e, found))
	}
	next, err := s.preloadNext(found)
	return append(builtIn, next...), err
}

func ollamaImage(repository string, ollama tools.Prefix, models string) images.Image {
	if models == "" {
		return images.Image{Match: repository, Prepare: func() (images.Image, error) {
			return images.Image{}, errors.New("the sandbox runs Ollama only when E2E_OLLAMA_MODELS names a model store")
		}}
	}
	return images.Image{
		Match: repository, Command: []string{ollama.Bin("ollama"), "serve"}, Reads: []string{models},
		// The pod network reaches no registry, so the user's store takes the place of the pull.
		InitCommand: []string{ollama.Bin("ollama"), "--version"},
		Env:         map[string]string{"OLLAMA_HOST": "127.0.0.1:$(PORT)", "OLLAMA_MODELS": models, "OLLAMA_NOPRUNE": "1"},
	}
}

// runBy serves the FastMCP server in a file, as the command of KAOS's image does.
func (r pythonRuntime) runBy(server string) pythonRuntime {
	const serve = `import runpy, sys; runpy.run_path(sys.argv[1])["mcp"].run(transport="streamable-http", host="0.0.0.0", port=8000, show_banner=False)`
	r.image.Command, r.standIn, r.distribution = []string{"python", "-c", serve, strings.ReplaceAll(server, "$", "$$")}, "", ""
	return r
}

func (s *Sandbox) startInterpreter(runtime pythonRuntime, prefix tools.Prefix) (image images.Image, err error) {
	launch := s.runtime.Outside()
	launch.Dir = filepath.Join(s.Dir, "homes", runtime.component)
	if err := os.MkdirAll(launch.Dir, 0o700); err != nil {
		return image, err
	}
	launch.Env["HOME"] = launch.Dir
	launch.Env["PYTHON_DOTENV_DISABLED"] = "1"
	maps.Copy(launch.Env, runtime.image.Env)
	config := forkserver.Config{Python: prefix.Bin("python"), Launch: launch, Log: s.logPath(runtime.component + runtime.image.Tag), Preload: forkserver.Preload{
		Needs: runtime.needs, Later: strings.Fields(serverModules + runtime.later), Warm: runtime.warm, Forget: runtime.forget, Source: cmp.Or(runtime.source, s.Source()),
		Mend: "delete " + string(prefix) + " to have it installed again",
	}}
	if runtime.forget != nil {
		config.Preload.Trace = s.options.TraceDir
	}
	if runtime.component == component.Agent && s.options.agentPackage() != "" {
		config.Preload.Mend = "E2E_AGENT_PACKAGE must name a working " + runtime.distribution
	}
	image = runtime.image
	if image.Interpreter, err = forkserver.Start(config); err != nil {
		return image, fmt.Errorf("starting the %s runtime: %w", runtime.component, err)
	}
	s.watch(runtime.component+" runtime", image.Interpreter.Process, config.Log)
	return image, nil
}

func (r pythonRuntime) describe(prefix tools.Prefix, mapped images.Map) component.Component {
	if image, _ := mapped.Find(r.image.Match); image.Archive != "" {
		return component.Component{Name: r.component, Version: component.Unknown, Real: true, Note: "an archive in E2E_IMAGE_MAP"}
	} else if image.Command != nil {
		version := tools.Prefix(filepath.Dir(filepath.Dir(image.Command[0]))).Version(r.distribution)
		if r.standIn != "" {
			version = "" // the library's version says nothing about the user's runner
		}
		return component.Component{Name: r.component, Version: cmp.Or(version, component.Unknown), Real: true, Note: "run by E2E_IMAGE_MAP"}
	}
	if r.distribution == "" {
		return component.Component{Name: r.component, Version: component.Unknown, Real: true, Note: "run by E2E_PYTHON_STRING"}
	}
	version := cmp.Or(prefix.Version(r.distribution), component.Unknown)
	if r.standIn != "" {
		return component.Component{Name: r.component, Version: standInVersion, Note: fmt.Sprintf(r.standIn, version)}
	}
	note := "the Python package " + r.distribution
	if prefix.AsOf() != "" {
		note += ", with its dependencies as of " + prefix.AsOf()
	}
	return component.Component{Name: r.component, Version: version, Real: true, Note: note}
}
