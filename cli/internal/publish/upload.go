package publish

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

const (
	// marker is the file by which a build knows its own folder. It tells the same of a bucket.
	marker = ".mcpassay-site"
	// A badge must follow its verdict within minutes, and its page must not disagree with it for longer.
	cacheControl = "Cache-Control: public, max-age=300, must-revalidate"
	// rclone's exit code for a folder that does not exist.
	exitNoFolder = 3
)

// Upload makes an rclone destination equal to the site, sending only the files whose checksums differ.
// It refuses a destination that holds anything but an earlier site, since what the site lacks is deleted there.
func (s Site) Upload(ctx context.Context, destination string) error {
	dir, err := filepath.Abs(s.Dir) // rclone would take "a:b" for a remote
	if err != nil {
		return err
	}
	listing, err := rclone(ctx, "lsf", "--", destination)
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.ExitCode() != exitNoFolder) {
		return err
	}
	if listing != "" && !slices.Contains(strings.Split(listing, "\n"), marker) {
		return fmt.Errorf("%w: the destination holds files that are no mcpassay site; name an empty bucket or folder", ErrRefused)
	}
	// The marker goes first, so that an upload that is cut short can be resumed.
	if _, err := rclone(ctx, "copy", "--checksum", "--", filepath.Join(dir, marker), destination); err != nil {
		return err
	}
	_, err = rclone(ctx, "sync", "--checksum", "--fast-list", "--delete-after", "--transfers=32", "--checkers=32",
		"--exclude=/.git/**", "--header-upload="+cacheControl, "--", dir, destination)
	return err
}

func rclone(ctx context.Context, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "rclone", args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		// A failed sync logs a line for each file, and ends with the cause.
		log := bytes.TrimSpace(stderr.Bytes())
		return "", fmt.Errorf("rclone %s: %w\n%s", args[0], err, log[max(0, len(log)-2000):])
	}
	return string(out), nil
}
