package archives

import (
	"context"
	_ "embed" // for the scripts

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

var (
	//go:embed scripts/redis-entrypoint.sh
	redisEntrypoint string
	//go:embed scripts/redis-server.sh
	redisServer string
)

func redisImage(_ context.Context, in inputs) (image, error) {
	user := userLayer("redis", serviceID, "/data")
	user.dir("/data", 0o755, serviceID)

	programs := condaLayer(in.redis, "bin/redis-server", "bin/redis-benchmark", "bin/redis-check-*", "bin/redis-sentinel")
	programs.copyFile("/usr/local/libexec/redis-server", in.redis.Bin("redis-server"))
	programs.file("/usr/local/bin/redis-server", 0o755, redisServer)

	entrypoint := newLayer()
	entrypoint.file("/usr/local/bin/docker-entrypoint.sh", 0o755, redisEntrypoint)

	return image{
		layers: []*layer{user, programs, entrypoint},
		config: v1.Config{
			Env:          []string{pathVariable},
			Entrypoint:   []string{"docker-entrypoint.sh"},
			Cmd:          []string{"redis-server"},
			WorkingDir:   "/data",
			Volumes:      map[string]struct{}{"/data": {}},
			ExposedPorts: map[string]struct{}{"6379/tcp": {}},
		},
	}, nil
}
