// Package cluster talks to the Kubernetes API: namespaces, manifests and the state of KAOS's resources.
package cluster

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"
)

const fieldOwner = client.FieldOwner("kaos-acceptance")

func init() {
	// The libraries log retries and closed watches. What matters comes back as an error.
	ctrllog.SetLogger(logr.Discard())
	klog.SetLogger(logr.Discard())
}

// A Client reaches one cluster.
type Client struct {
	client.Client
	Typed  kubernetes.Interface
	Config *rest.Config

	last atomic.Value
}

// A Request is the outline of one call to the API server.
type Request struct {
	At time.Time
	// Failed is true if the server did not answer, or answered that it could not serve this user.
	Failed bool
}

// LastRequest tells a failed spec whether its last observation was of the cluster.
func (c *Client) LastRequest() Request {
	last, _ := c.last.Load().(Request)
	return last
}

type noting struct {
	next   http.RoundTripper
	client *Client
}

func (n noting) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := n.next.RoundTrip(request)
	failed := err != nil || response.StatusCode >= http.StatusInternalServerError ||
		response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden
	applies := request.Header.Get("Content-Type") == string(types.ApplyPatchType)
	if failed || applies || request.Method == http.MethodGet { // a heartbeat observes nothing
		n.client.last.Store(Request{At: time.Now(), Failed: failed})
	}
	return response, err
}

// Connect builds the clients. It makes no request.
func Connect(config *rest.Config) (*Client, error) {
	kinds := runtime.NewScheme()
	if err := errors.Join(scheme.AddToScheme(kinds), gatewayv1.Install(kinds)); err != nil {
		return nil, err
	}
	c, noted := &Client{Config: config}, rest.CopyConfig(config)
	noted.Wrap(func(next http.RoundTripper) http.RoundTripper { return noting{next, c} })
	var err error
	if c.Client, err = client.New(noted, client.Options{Scheme: kinds}); err != nil {
		return nil, err
	}
	c.Typed, err = kubernetes.NewForConfig(config)
	return c, err
}

// Decode reads the objects in a YAML stream.
func Decode(manifest []byte) (objects []*unstructured.Unstructured, err error) {
	reader := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(manifest)))
	for {
		document, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return objects, nil
		} else if err != nil {
			return nil, err
		}
		object := &unstructured.Unstructured{}
		if err := utilyaml.UnmarshalStrict(document, &object.Object); err != nil {
			return nil, err
		}
		if len(object.Object) > 0 {
			objects = append(objects, object)
		}
	}
}

// ApplyStrictly applies an object server-side. An unknown field is an error.
func (c *Client) ApplyStrictly(ctx context.Context, object *unstructured.Unstructured, options ...client.PatchOption) error {
	body, err := object.MarshalJSON()
	if err != nil {
		return err
	}
	options = append(options, fieldOwner, client.FieldValidation("Strict"))
	return c.Patch(ctx, object, client.RawPatch(types.ApplyPatchType, body), options...)
}

// InstallCRDs applies the definitions in the manifests, and waits until they are served.
func (c *Client) InstallCRDs(ctx context.Context, manifests ...[]byte) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, manifest := range manifests {
		group.Go(func() error {
			crds, err := Decode(manifest)
			for i := 0; err == nil && i < len(crds); i++ {
				if err = c.installCRD(ctx, crds[i]); err != nil {
					err = fmt.Errorf("installing CRD %s: %w", crds[i].GetName(), err)
				}
			}
			return err
		})
	}
	return group.Wait()
}

func (c *Client) installCRD(ctx context.Context, crd *unstructured.Unstructured) error {
	if err := c.ApplyStrictly(ctx, crd); err != nil {
		return err
	}
	group, _, _ := unstructured.NestedString(crd.Object, "spec", "group")
	plural, _, _ := unstructured.NestedString(crd.Object, "spec", "names", "plural")
	stored, _, _ := unstructured.NestedStringSlice(crd.Object, "status", "storedVersions")
	// Discovery is what clients consult, and it lists a kind only once that is established.
	return wait.PollUntilContextCancel(ctx, 50*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		body, _ := c.Typed.Discovery().RESTClient().Get().AbsPath("/apis", group, stored[len(stored)-1]).DoRaw(ctx)
		return bytes.Contains(body, fmt.Appendf(nil, `"name":%q`, plural)), nil
	})
}
