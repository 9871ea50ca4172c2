package facts

import "github.com/mcpassay/mcpassay/evidence"

// Archive is what a package's files gave.
type Archive struct {
	// Digest is empty when the archive should be tried again next time.
	Digest string
	// Reused is set when the archive was not downloaded, because the record holds what it gave.
	Reused bool
	// Unread is the evidence code that says why the archive gave nothing.
	Unread       string
	Readme       *evidence.Readme
	Tools        []evidence.Tool
	Instructions string
	Cut          bool
	// Documented are the tools that its README lists. Fragment is set when Tools are far fewer.
	Documented []string
	Fragment   bool
	// Unsearched names the declared dependencies that were not read whole, and so count for nothing in Holds.
	Unsearched []string
	// Bundled names the dependencies that it ships, which need not be the public packages of their names.
	Bundled []string
	// Holds says of each sought passage whether a file holds it.
	Holds map[string]bool
	// Locked are the dependencies that the package fixes for its installers, as name and version.
	Locked [][2]string
	// LockedCut is set when they could not all be read.
	LockedCut bool
}

// The evidence codes for an archive that gave nothing.
const (
	ArchiveTooLarge    = "archive_too_large"
	ArchiveUnreadable  = "archive_unreadable"
	ArchiveUnavailable = "archive_unavailable"
	// ArchiveCompiled is one in a language that we do not read.
	ArchiveCompiled = "archive_compiled"
	// ArchiveCrowdedOut is one past the number that a listing may have read.
	ArchiveCrowdedOut = "archive_crowded_out"
)
