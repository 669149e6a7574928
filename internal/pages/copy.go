package pages

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

const (
	maxFiles = 20_000
	maxBytes = 512 << 20
)

// walk visits the files and folders that a page may use. It follows a link to a file.
func walk(folder fs.FS, visit func(path string, info fs.FileInfo) error) error {
	var files, size int64
	return fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		} else if name := entry.Name(); path != "." && entry.IsDir() && (name == ".git" || name == ".venv" || name == "node_modules") {
			return fs.SkipDir
		}
		info, err := fs.Stat(folder, path)
		switch {
		case errors.Is(err, fs.ErrNotExist): // a link to nothing
			return nil
		case err != nil:
			return err
		case info.IsDir() && !entry.IsDir():
			return copyLinkedFolder(folder, path, visit)
		}
		if files, size = files+1, size+info.Size(); files > maxFiles || size > maxBytes {
			return fmt.Errorf("the folder holds more than %d files or %d MiB, and each page gets a copy of it; name a smaller one", maxFiles, maxBytes>>20)
		}
		return visit(path, info)
	})
}

// copyLinkedFolder passes on a link that stays inside the folder. Through any other a page would reach the original.
func copyLinkedFolder(folder fs.FS, path string, visit func(string, fs.FileInfo) error) error {
	target, readErr := fs.ReadLink(folder, path)
	link, err := fs.Lstat(folder, path)
	if err := errors.Join(readErr, err); err != nil {
		return err
	} else if filepath.IsAbs(target) || !filepath.IsLocal(filepath.Join(filepath.Dir(path), target)) {
		return fmt.Errorf("%s is a link to the folder %s, which a page could change through it; make it a copy, or a relative link inside the examples", path, target)
	}
	return visit(path, link)
}

// Copy writes a folder of pages to dir. A linked file becomes a file, so that no page can reach an original.
func Copy(dir string, folder fs.FS) error {
	return walk(folder, func(path string, info fs.FileInfo) error {
		switch to := filepath.Join(dir, path); {
		case info.IsDir():
			return os.MkdirAll(to, 0o700)
		case info.Mode()&fs.ModeSymlink != 0:
			target, _ := fs.ReadLink(folder, path) // read a moment ago
			return os.Symlink(target, to)
		case !info.Mode().IsRegular():
			return nil
		default:
			return copyFile(to, folder, path, info.Mode().Perm()|0o600)
		}
	})
}

func copyFile(to string, folder fs.FS, path string, mode fs.FileMode) error {
	source, err := folder.Open(path)
	if err != nil {
		return err
	}
	defer source.Close()
	duplicate, err := os.OpenFile(to, os.O_CREATE|os.O_EXCL|os.O_WRONLY, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(duplicate, source)
	return errors.Join(err, duplicate.Close())
}
