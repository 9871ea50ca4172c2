package policy

import (
	"slices"

	"github.com/mcpassay/mcpassay/evidence"
)

// Flag is a kind of finding.
type Flag struct{ Code, Summary, Help string }

// The codes of the flags. The last seven come from the lock and the policy.
const (
	Critical            = "critical"
	Lookalike           = "lookalike"
	PlainHTTP           = "plain_http"
	Unknown             = "unknown"
	Stale               = "stale"
	Unproven            = "unproven"
	Unpinned            = "unpinned"
	OtherVersion        = "other_version"
	Unchecked           = "unchecked"
	ExtraCode           = "extra_code"
	RemoteScript        = "remote_script"
	UnregisteredArchive = "unregistered_archive"
	Privileged          = "privileged"
	LiteralSecret       = "literal_secret"
	InstallScript       = string(evidence.SignalInstallScript)
	Fresh               = string(evidence.SignalFresh)
	Deprecated          = string(evidence.SignalDeprecated)
	Advisory            = string(evidence.SignalAdvisory)
	ProvenanceLost      = string(evidence.SignalProvenanceLost)
	ToolsUnseen         = string(evidence.SignalToolsUnseen)
	Unapproved          = "unapproved"
	ToolsChanged        = "tools_changed"
	Denied              = "denied"
	LowVerdict          = "verdict"
	LowScore            = "score"
	Link                = "repository_link"
	WaiverExpired       = "waiver_expired"
)

// Flags describes every flag.
var Flags = []Flag{
	{Critical, "The server failed a critical check", "Read the evidence on the server's page before you use it again."},
	{Lookalike, "The package is named like a popular one", "Make sure that this is the package you meant."},
	{PlainHTTP, "The server is reached without encryption", "Use its https address."},
	{Unknown, "The server is not in the directory", "Check it now with --live, or review it yourself."},
	{Stale, "The result is over 21 days old", "Get a newer copy of the evidence."},
	{Unproven, "Nothing proves whose the server is", "Make sure that it is the publisher's."},
	{Unpinned, "What runs can change without notice", "Name an exact version, digest or commit."},
	{OtherVersion, "Another version was checked", "Use the version that was checked, or check this one now with --live."},
	{Unchecked, "The package checks did not cover what runs", "Use a checked release, if the server has one."},
	{ExtraCode, "The command installs or runs something else too", "Review the rest of the command."},
	{RemoteScript, "The command downloads a script and runs it", "Its host can change the script at any time. Run a pinned package instead."},
	{UnregisteredArchive, "The command runs an archive that no registry vouches for", "Run a pinned release from a registry instead."},
	{Privileged, "The container is given the host", "Remove the option or the mount, and give it only the folders that it needs."},
	{LiteralSecret, "The configuration holds a secret", "Refer to a variable instead, and replace the secret if the file was ever shared."},
	{InstallScript, "Installing it runs a script", "Read the script on the server's page."},
	{Fresh, "The release is very new", "Pin the release before it, or wait: most malware is found within days."},
	{Deprecated, "The server is deprecated or its repository archived", "Look for its successor."},
	{Advisory, "It or a dependency has a high advisory", "See the server's page for the path and the fix."},
	{ProvenanceLost, "Its attestation fails or has gone", "Make sure that the publisher made this release."},
	{ToolsUnseen, "Its tools were not seen, or only some", "List its tools in your client, and run 'mcpassay scan' on them."},
	{Unapproved, "The lock file does not approve the server", "Review it, and then run 'mcpassay approve'."},
	{ToolsChanged, "The server's tools have changed since it was approved", "Read the changes on the server's page, and then run 'mcpassay approve' again."},
	{Denied, "The policy denies the server", "Remove the server."},
	{LowVerdict, "The verdict is below the policy's minimum", "Remove the server, or add a waiver."},
	{LowScore, "The score is below the policy's minimum", "Remove the server, or add a waiver."},
	{Link, "The repository link is not confirmed", "Remove the server, or add a waiver."},
	{WaiverExpired, "The server's waiver has expired", "Renew or remove the waiver."},
}

// Describe returns the flag of a code.
func Describe(code string) Flag {
	return Flags[slices.IndexFunc(Flags, func(f Flag) bool { return f.Code == code })]
}
