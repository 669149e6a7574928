package sandbox

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kaos-acceptance/kaos-acceptance/internal/run/settings"
	"github.com/kaos-acceptance/kaos-acceptance/internal/tools"
	"github.com/kaos-acceptance/kaos-acceptance/support/capability"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/component"
)

const descriptionKey = "description.json"

var descriptionName = types.NamespacedName{Namespace: "kube-public", Name: "kaos-sandbox"}

//go:embed description.yaml
var descriptionAccess []byte

// A Description is what a sandbox publishes about itself, so that a run which
// reaches it as a cluster still knows which parts are real.
type Description struct {
	Components component.List `json:"components"`
	// Limits gives the reason for each capability that the sandbox lacks.
	Limits capability.Missing `json:"limits"`
	// ChartValues attach a KAOS chart to the sandbox's gateway.
	ChartValues []string `json:"chartValues"`
	Dir         string   `json:"dir"`
	ControlURL  string   `json:"controlURL"`
	// Isolation is the kind in use. Weaker says why it is not a stronger one, unless the user chose it.
	Isolation settings.Isolation `json:"isolation"`
	Weaker    string             `json:"weaker,omitempty"`
	// Settings holds the Fingerprints of the options that it was started with.
	Settings map[string]string `json:"settings,omitempty"`
}

// Describe returns nil for a cluster that is no sandbox.
func Describe(ctx context.Context, client *cluster.Client) (*Description, error) {
	var published corev1.ConfigMap
	if err := client.Get(ctx, descriptionName, &published); apierrors.IsNotFound(err) || apierrors.IsForbidden(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var description Description
	return &description, json.Unmarshal([]byte(published.Data[descriptionKey]), &description)
}

// Failure names the part that died, or is nil while the sandbox is whole.
func (d Description) Failure() error {
	if reason, err := os.ReadFile(d.failurePath()); err == nil {
		return errors.New(string(reason))
	}
	return nil
}

func (d Description) failurePath() string { return filepath.Join(d.Dir, "failure") }

func (s *Sandbox) publish(client *cluster.Client, options Options) error {
	s.Limits = capability.Missing{}
	if options.OllamaModels == "" {
		s.Limits[capability.RealModel] = "the sandbox runs Ollama only when E2E_OLLAMA_MODELS names a model store"
	}
	if reason := tools.Lacks(string(capability.KubernetesMCP)); reason != "" {
		s.Limits[capability.KubernetesMCP] = reason
	}
	if err := s.serveControl(options); err != nil {
		return err
	}

	access, err := cluster.Decode(descriptionAccess)
	if err != nil {
		return err
	}
	for _, object := range access {
		if err := client.ApplyStrictly(s.life, object); err != nil {
			return err
		}
	}
	return client.Create(s.life, s.published())
}

func (s *Sandbox) published() *corev1.ConfigMap {
	text, _ := json.Marshal(s.Description) // texts alone
	return &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Namespace: descriptionName.Namespace, Name: descriptionName.Name},
		Data:       map[string]string{descriptionKey: string(text)},
	}
}
