package archives

import (
	"context"
	_ "embed" // for the entry point

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

//go:embed scripts/postgres-entrypoint.sh
var postgresEntrypoint string

func postgresImage(_ context.Context, in inputs) (image, error) {
	const home = "/var/lib/postgresql"
	user := userLayer("postgres", serviceID, home)
	user.dir(home, 0o1777, serviceID)
	user.dir("/run/postgresql", 0o3777, serviceID)

	entrypoint := newLayer()
	entrypoint.dir("/docker-entrypoint-initdb.d", 0o755, 0)
	entrypoint.file("/usr/local/bin/docker-entrypoint.sh", 0o755, postgresEntrypoint)

	return image{
		layers: []*layer{user, condaLayer(in.postgres, "lib/pgxs", "share/locale"), entrypoint},
		config: v1.Config{
			Env:          []string{pathVariable, "PG_MAJOR=" + Postgres.Tag, "PGDATA=" + home + "/" + Postgres.Tag + "/docker"},
			Entrypoint:   []string{"docker-entrypoint.sh"},
			Cmd:          []string{"postgres"},
			WorkingDir:   "/",
			Volumes:      map[string]struct{}{home: {}},
			ExposedPorts: map[string]struct{}{"5432/tcp": {}},
			StopSignal:   "SIGINT",
		},
	}, nil
}
