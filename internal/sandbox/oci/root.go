package oci

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	securejoin "github.com/cyphar/filepath-securejoin"
	v1 "github.com/google/go-containerregistry/pkg/v1"
)

// A Root is an image's files on disk, with how they are run.
type Root struct {
	Dir    string
	Config v1.Config
	// DataOwner is the user who owns the first of the image's volumes that is not root's, or 0.
	DataOwner int
}

// Unpack gives the files of an archive, by its absolute path, or of a reference. They stay in the cache folder.
func Unpack(ctx context.Context, source, cache string, progress io.Writer) (Root, error) {
	return take(ctx, source, cache, progress, product[Root]{
		suffix:  ".root.json",
		isWhole: func(root Root) bool { return isFolder(root.Dir) },
		takeFrom: func(image v1.Image) (Root, error) {
			root, err := unpackRoot(image, cache)
			if err != nil {
				return root, fmt.Errorf("unpacking the image %s: %w", source, err)
			}
			return root, nil
		},
	})
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func unpackRoot(image v1.Image, cache string) (Root, error) {
	id, idErr := image.ConfigName()
	config, err := image.ConfigFile()
	if err := errors.Join(idErr, err); err != nil {
		return Root{}, err
	}
	draft, err := os.MkdirTemp(cache, "unpacking-")
	if err != nil {
		return Root{}, err
	}
	defer os.RemoveAll(draft)
	files := unpacking{dir: draft, owners: map[string]int{}}
	if err := walk(image, files.add); err != nil {
		return Root{}, err
	}
	if err := files.addLinks(); err != nil {
		return Root{}, err
	}
	root := Root{Dir: filepath.Join(cache, id.Hex+".root"), Config: config.Config}
	for _, volume := range slices.Backward(slices.Sorted(maps.Keys(config.Config.Volumes))) {
		if owner := files.owners[path.Clean(volume)]; owner != 0 {
			root.DataOwner = owner
		}
	}
	if err := os.Rename(draft, root.Dir); err != nil && !isFolder(root.Dir) { // another run may have been quicker
		return Root{}, err
	}
	return root, nil
}

// An unpacking writes files as the user's own, since only one user id can be mapped.
type unpacking struct {
	dir    string
	bytes  int64
	owners map[string]int
	// links come last, so that no file is written through one and each finds its target.
	links []*tar.Header
}

func (u *unpacking) add(name string, header *tar.Header, content io.Reader) error {
	if u.bytes += header.Size; u.bytes > maxBytes {
		return fmt.Errorf("it holds more than %d GiB", maxBytes>>30)
	}
	local := filepath.Join(u.dir, name)
	mode := fs.FileMode(header.Mode).Perm()
	switch header.Typeflag {
	case tar.TypeDir:
		if _, known := u.owners[name]; known { // from a later layer
			return nil
		}
		u.owners[name] = header.Uid
		return errors.Join(os.MkdirAll(local, 0o755), os.Chmod(local, mode|0o700))
	case tar.TypeReg:
		if err := writeFile(local, content); err != nil {
			return err
		}
		// Python trusts compiled code only while its source has the same time.
		return errors.Join(os.Chmod(local, mode|0o600), os.Chtimes(local, header.ModTime, header.ModTime))
	case tar.TypeSymlink, tar.TypeLink:
		u.links = append(u.links, header)
	}
	return nil
}

func (u *unpacking) addLinks() error {
	for _, link := range u.links {
		folder, err := securejoin.SecureJoin(u.dir, path.Dir(link.Name))
		if err != nil {
			return err
		}
		if err := os.MkdirAll(folder, 0o755); err != nil {
			return err
		}
		if err := u.addLink(link, filepath.Join(folder, path.Base(link.Name))); err != nil {
			return err
		}
	}
	return nil
}

func (u *unpacking) addLink(link *tar.Header, local string) error {
	if link.Typeflag == tar.TypeSymlink {
		return os.Symlink(link.Linkname, local)
	}
	target, err := securejoin.SecureJoin(u.dir, link.Linkname)
	if err != nil {
		return err
	}
	if err := os.Link(target, local); !errors.Is(err, fs.ErrNotExist) { // a later layer may have deleted it
		return err
	}
	return nil
}
