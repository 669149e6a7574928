package cluster

import (
	"context"
	"encoding/json"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Columns reads the resource's row of kubectl get, by the names of its columns.
func (r Ref) Columns(ctx context.Context) (map[string]any, error) {
	var table metav1.Table
	const asTable = "application/json;as=Table;v=v1;g=meta.k8s.io"
	if err := r.readAPI(ctx, asTable, &table, "namespaces", r.Namespace, r.kind().Plural(), r.Name); err != nil {
		return nil, err
	}
	if len(table.Rows) != 1 {
		return nil, fmt.Errorf("the table for %s has %d rows", r, len(table.Rows))
	}
	columns := map[string]any{}
	for i, cell := range table.Rows[0].Cells {
		columns[table.ColumnDefinitions[i].Name] = cell
	}
	return columns, nil
}

// ShortNames reads those that kubectl takes for the resource's kind.
func (r Ref) ShortNames(ctx context.Context) ([]string, error) {
	var served metav1.APIResourceList
	err := r.readAPI(ctx, "application/json", &served)
	for _, kind := range served.APIResources {
		if kind.Name == r.kind().Plural() {
			return kind.ShortNames, nil
		}
	}
	return nil, err
}

// readAPI reads a path under that of KAOS's API.
func (r Ref) readAPI(ctx context.Context, accept string, into any, path ...string) error {
	request := r.client.Core.RESTClient().Get().AbsPath("/apis", kaosVersion.String()).Suffix(path...)
	body, err := request.SetHeader("Accept", accept).DoRaw(ctx)
	if err != nil {
		return err
	}
	return json.Unmarshal(body, into)
}
