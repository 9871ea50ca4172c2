package crawler

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/mcpassay/mcpassay/crawler/internal/listings"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/subject"
	"github.com/mcpassay/mcpassay/internal/subject/launch"
	"github.com/mcpassay/mcpassay/internal/subject/live"
)

// maxCarriers bounds the launchers and bridges of one command that are checked too.
const maxCarriers = 4

// pasted is a target with what it was traced to. Its words may hold secrets.
type pasted struct {
	launch.Identity
	words []string
}

var (
	nameInText   = regexp.MustCompile(`@?[\w.~-]+(/[\w.~-]+)?`)
	bareAddress  = regexp.MustCompile(`(?i)^https?://\S+$`)
	clientConfig = regexp.MustCompile(`"(mcpServers|servers|command)"\s*:`)
	bareName     = regexp.MustCompile(`^[a-z]+([.-][a-z]+)*$`)
)

// spelling returns a package's name as it was typed, since OSV knows a removed one by no other.
func (p *pasted) spelling() string {
	for _, name := range nameInText.FindAllString(strings.Join(p.words, " "), -1) {
		if ecosystem.Normalize(p.Kind, name) == p.Name {
			return name
		}
	}
	return p.Name
}

func (p *pasted) untraced() error {
	switch lone := len(p.words) == 1; {
	case p.RemoteScript:
		return errors.New("the command downloads a script and runs it. That can do anything, and cannot be checked")
	case p.UnregisteredArchive:
		return errors.New("the command runs an archive by its address, which no registry vouches for. Download it, and check or scan the file")
	case lone && clientConfig.MatchString(p.words[0]):
		return errors.New("that is a client's config, which may hold several servers; pass it to 'mcpassay audit --live -' on standard input")
	case lone && kindPrefix.MatchString(p.words[0]):
		return fmt.Errorf("what follows %q is not a name that its registry allows", kindPrefix.FindString(p.words[0]))
	case lone && p.words[0] == p.Name && bareName.MatchString(p.Name):
		return fmt.Errorf("%q is no file and no server's name. For a package, give npm:%[1]s or pypi:%[1]s", p.Name)
	case p.Kind == launch.Local && p.Name != "command":
		return fmt.Errorf("%q does not show which published server it runs, so there is nothing to look up. %s", p.Name, targetForms)
	}
	return errors.New("the target names no published server. " + targetForms)
}

func (p *pasted) isBareAddress() bool {
	return len(p.words) == 1 && bareAddress.MatchString(p.words[0])
}

// endpoint leaves out the user and the password. The query, and a part of the path that looks like a token,
// are sent only when the address is all that the user gave.
func (p *pasted) endpoint() (listings.Server, error) {
	address := p.Name
	if p.isBareAddress() {
		address, _, _ = strings.Cut(listings.WithoutPassword(p.words[0]), "#")
		if p.Key == "" { // it is no address that could be asked
			address = p.Name
		}
	} else if strings.Contains(address, launch.Mask) {
		return listings.Server{}, badInput(fmt.Errorf("the command's address, %s, has a variable or what may be a secret, so nothing was sent. "+
			"To have it asked all the same, check the address by itself", p.Name))
	}
	name, _, _ := strings.Cut(address, "?")
	return listings.Server{Name: name, Listing: evidence.Listing{Remotes: []evidence.Remote{{Type: "streamable-http", URL: address}}}}, nil
}

// conceal masks an endpoint's address wherever the record has it, and holds nothing against it that its query might have changed.
func (p *pasted) conceal(record *evidence.Record) (*live.Report, error) {
	report := &live.Report{Record: record}
	if p.Kind != launch.Remote {
		return report, nil
	}
	if len(p.Address.Query) > 0 && !p.isBareAddress() {
		report.Cautions = append(report.Cautions, live.Note("command_query"))
		amend(record.Latest(), func(check evidence.Check) evidence.Check {
			if check.ID == "handshake" && check.Status == evidence.Fail && !check.Critical {
				record.Subjects = nil
				return skipped(check, evidence.Evidence{Code: "endpoint_needs_query", Args: map[string]string{"url": record.Name}})
			}
			return check
		})
	}
	asked, ok := subject.ParseAddress(record.Name)
	if !ok || !strings.Contains(p.Name, launch.Mask) {
		return report, nil
	}
	data, err := json.Marshal(record)
	if err != nil {
		return nil, err
	}
	// The endpoint's own answers, such as its sign-in metadata, may repeat a part.
	_, shown, _ := strings.Cut(p.Name, "://")
	host, path, _ := strings.Cut(shown, "/")
	data = mask(data, strings.Split(asked.Authority, "."), strings.Split(host, "."), "")
	data = mask(data, strings.Split(strings.TrimPrefix(asked.EscapedPath(), "/"), "/"), strings.Split(path, "/"), "/")
	report.Record = &evidence.Record{}
	err = json.Unmarshal(data, report.Record)
	report.Name, report.Slug = p.Name, evidence.Slug(p.Name)
	return report, err
}

// mask replaces each part that is shown masked. A short one could be any word, so it must follow its separator.
func mask(data []byte, parts, shown []string, separator string) []byte {
	const unmistakable = 16
	for i, part := range parts[:min(len(parts), len(shown))] {
		if shown[i] == launch.Mask {
			before := separator
			if len(part) >= unmistakable {
				before = ""
			}
			encoded, _ := json.Marshal(before + part) // a string always encodes
			data = regexp.MustCompile("(?i)"+regexp.QuoteMeta(string(bytes.Trim(encoded, `"`)))).ReplaceAllLiteral(data, []byte(before+launch.Mask))
		}
	}
	return data
}

// commandCautions says what a command does beside running the server that was checked.
func (c *checker) commandCautions(ctx context.Context) (all []live.Remark) {
	p := c.pasted
	if p.RemoteScript {
		all = append(all, live.Say("command_remote_script"))
	} else if p.ExtraCode || p.UnregisteredArchive || len(p.Carriers) > maxCarriers {
		all = append(all, live.Say("command_extra_code"))
	}
	if p.Kind == launch.Git && p.Version != "" {
		all = append(all, live.Say("command_revision", "revision", p.Version))
	}
	if p.Privileged {
		all = append(all, live.Note("command_privileged"))
	}
	for _, carrier := range p.Carriers[:min(len(p.Carriers), maxCarriers)] {
		all = append(all, c.checkCarrier(ctx, &pasted{Identity: carrier})...)
	}
	return all
}

// checkCarrier looks only for critical failures, since a bridge is no server and cannot earn the mark.
func (c *checker) checkCarrier(ctx context.Context, carrier *pasted) (all []live.Remark) {
	var record *evidence.Record
	listed, err := c.fromIdentity(ctx, carrier)
	if err == nil {
		record, err = c.run(ctx, draftOf(listed))
	}
	unchecked := []live.Remark{live.Say("command_carrier_unchecked", "package", carrier.Name)}
	if err != nil || record.Pending != nil {
		return unchecked
	}
	version := ""
	for _, release := range record.Latest().Packages {
		version = release.Version
	}
	for _, check := range record.Latest().Checks {
		if check.Critical {
			all = append(all, live.Word(check.Evidence[0]))
		}
	}
	name := strings.TrimSpace(carrier.Name + " " + version)
	switch {
	case len(all) == 0 && version == "":
		return unchecked
	case len(all) == 0:
		return []live.Remark{live.Note("command_carrier", "package", name)}
	}
	return append([]live.Remark{live.Say("command_carrier_critical", "package", name)}, all...)
}
